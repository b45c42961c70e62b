//! Validating an input, first against the problem's description and then with its validator
//! programs.

use std::sync::Arc;

use super::REJECT;
use crate::problem::input::{self, Description};
use crate::problem::{CaseSetup, Problem, Tool};
use crate::program::runner::Runner;
use crate::program::{Program, RunFailure};
use crate::sandbox::Run;
use crate::support::cache::Table;
use crate::support::content::{self, Content};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};
use crate::support::limits::{Limits, Size};
use crate::support::{excerpt, parallel, text};

pub struct Validator {
    description: Option<Arc<Description>>,
    program: Option<ValidatorProgram>,
    objections: Table<Option<String>>,
}

/// All of a problem's validator programs, which must all accept an input.
pub struct ValidatorProgram {
    programs: Vec<(Tool, Program)>,
    limits: Limits,
}

impl Validator {
    /// Builds the validator. With neither a description nor a program, every input is valid.
    pub fn build(runner: &Runner, problem: &Problem) -> Result<Self> {
        let program = ValidatorProgram::build(runner, problem)?;
        let mut key = Key::new("validator");
        key.value(&program.as_ref().map(ValidatorProgram::key))
            .value(&problem.description());
        Ok(Self {
            description: problem.description().cloned(),
            program,
            objections: runner.results(&mut key),
        })
    }

    /// An error that shows the input, if the input called `name` is not valid. The caller adds the
    /// location and the help. `narrowed` is the description for the input's group.
    pub fn refusal(
        &self,
        name: &str,
        input: &Content,
        narrowed: Option<&Arc<Description>>,
        setup: &CaseSetup,
    ) -> Result<Option<Diagnostic>> {
        let Some(reason) = self.objection(name, input, narrowed, setup)? else {
            return Ok(None);
        };
        let error = Diagnostic::bad_input(format!("{name} is not a valid input"));
        Ok(Some(error.detail(format!("{reason}\n{}", shown(input)?))))
    }

    /// Why the input called `name` is not valid, or `None` if it is.
    pub fn objection(
        &self,
        name: &str,
        input: &Content,
        narrowed: Option<&Arc<Description>>,
        setup: &CaseSetup,
    ) -> Result<Option<String>> {
        let description = narrowed.or(self.description.as_ref());
        let described =
            || description.map_or(Ok(None), |description| objection_of(description, input));
        if self.program.is_none() && (description.is_none() || input.inline().is_some()) {
            return described();
        }
        let is_narrower = |description: &&Arc<_>| {
            !self
                .description
                .iter()
                .any(|whole| Arc::ptr_eq(whole, description))
        };
        let mut key = Key::new("input");
        setup.add_to(&mut key);
        let key = key
            .part(input.digest())
            .value(&narrowed.filter(is_narrower))
            .finish();
        if let Some(known) = self.objections.get(key) {
            return Ok(known);
        }
        let objection = match (described()?, &self.program) {
            (None, Some(program)) => program.objection(name, input, setup)?,
            (objection, _) => objection,
        };
        self.objections.insert(key, objection.clone());
        Ok(objection)
    }
}

pub fn objection_of(description: &Description, input: &Content) -> Result<Option<String>> {
    if input.len() > input::MAX_INPUT_BYTES {
        let max_size = Size(input::MAX_INPUT_BYTES);
        return Ok(Some(format!(
            "an input that has a description is at most {max_size}"
        )));
    }
    Ok(description.objection(&input.head(u64::MAX).map_err(content::unreadable)?))
}

fn shown(input: &Content) -> Result<String> {
    let start = excerpt::Excerpt::start(input).map_err(content::unreadable)?;
    let lines = start
        .text
        .lines()
        .map(|line| excerpt::visible(line) + "↵\n");
    Ok(format!(
        "the input, with its line ends shown:\n{}",
        String::from_iter(lines)
    ))
}

impl ValidatorProgram {
    /// Builds the problem's validator programs. `None` if it has none.
    pub fn build(runner: &Runner, problem: &Problem) -> Result<Option<Self>> {
        let build = |tool: &Tool| {
            Ok((
                tool.clone(),
                problem.build_tool_with_data(runner, &tool.path)?,
            ))
        };
        let programs = parallel::try_map(&problem.validators, build)?;
        Ok((!programs.is_empty()).then(|| Self {
            programs,
            limits: runner.scaled(problem.limits.validator),
        }))
    }

    pub fn key(&self) -> Digest {
        let mut key = Key::new("validator");
        for (tool, program) in &self.programs {
            key.part(program.key)
                .value(&(tool.protocol, tool.path.file_name()));
        }
        key.value(&self.limits).finish()
    }

    /// The reason given by the first program that refuses the input, if any does.
    pub fn objection(
        &self,
        name: &str,
        input: &Content,
        setup: &CaseSetup,
    ) -> Result<Option<String>> {
        for (tool, program) in &self.programs {
            if let Some(reason) = self.objection_of(tool, program, name, input, setup)? {
                let prefix =
                    (self.programs.len() > 1).then(|| format!("{}: ", text::path(&tool.path)));
                return Ok(Some(prefix.unwrap_or_default() + &reason));
            }
        }
        Ok(None)
    }

    fn objection_of(
        &self,
        tool: &Tool,
        program: &Program,
        name: &str,
        input: &Content,
        setup: &CaseSetup,
    ) -> Result<Option<String>> {
        let valid = tool.protocol.accepts_with()[0];
        let execution = program.with_work_dir(|work_dir| {
            setup.lay_out(work_dir)?;
            work_dir.run(Run {
                arguments: &setup.arguments_for(tool),
                ..Run::new(input, self.limits)
            })
        })?;
        match program.run_failure(&execution, &self.limits, &[valid]) {
            None => Ok(None),
            // A failed assertion is the usual way for a validator to object.
            Some(run_failure)
                if run_failure.is_crash()
                    && run_failure != RunFailure::ExitCode(0)
                    && !run_failure.may_be_host_fault() =>
            {
                let printed =
                    excerpt::last_lines(&execution.stdout).map_err(content::unreadable)?;
                let reasons = [
                    program.stderr_tail(&execution)?,
                    printed,
                    format!("the validator {run_failure}"),
                ];
                Ok(reasons.into_iter().find(|reason| !reason.is_empty()))
            }
            Some(run_failure) => {
                let help = format!(
                    "a validator exits {valid} for a valid input and {REJECT} for an invalid one, \
                     within [limits.validator]"
                );
                Err(program
                    .fault(&format!("failed on {name}"), &run_failure, &execution)
                    .help(help))
            }
        }
    }
}
