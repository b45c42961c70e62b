//! Whether an input is valid: by the problem's description of it, and then by its validator program.
//!
//! The program follows the Kattis protocol: `validator < input` exits 42 if the input is valid.

use std::sync::Arc;

use super::{ACCEPT, REJECT};
use crate::cache::Table;
use crate::content::{self, Content};
use crate::diagnostic::{Diagnostic, Result};
use crate::digest::{Digest, Key};
use crate::excerpt;
use crate::harness::Harness;
use crate::input::{self, Description};
use crate::limits::{Limits, Size};
use crate::problem::Problem;
use crate::program::{Breach, Program};
use crate::sandbox::Run;

pub struct Validator<'h> {
    description: Option<Arc<Description>>,
    program: Option<ValidatorProgram<'h>>,
    objections: Table<'h, Option<String>>,
}

pub struct ValidatorProgram<'h> {
    program: Program<'h>,
    limits: Limits,
}

impl<'h> Validator<'h> {
    /// With neither a description nor a program, every input is valid.
    pub fn build(harness: &'h Harness<'h>, problem: &Problem) -> Result<Self> {
        let program = ValidatorProgram::build(harness, problem)?;
        let mut key = Key::new("validator");
        key.setting(&program.as_ref().map(ValidatorProgram::key))
            .setting(&problem.description());
        Ok(Self {
            description: problem.description().cloned(),
            program,
            objections: harness.results(&mut key),
        })
    }

    /// The error, without a place or a fix, if the input called `name` is not valid. `narrowed` is
    /// the description for its group of cases.
    pub fn refusal(
        &self,
        name: &str,
        input: &Content,
        narrowed: Option<&Arc<Description>>,
    ) -> Result<Option<Diagnostic>> {
        let Some(reason) = self.objection(name, input, narrowed)? else {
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
    ) -> Result<Option<String>> {
        let description = narrowed.or(self.description.as_ref());
        let described = || description.map_or(Ok(None), |own| objection_of(own, input));
        if self.program.is_none() && (description.is_none() || input.inline().is_some()) {
            return described();
        }
        let is_narrower =
            |own: &&Arc<_>| !self.description.iter().any(|whole| Arc::ptr_eq(whole, own));
        let mut key = Key::new("input");
        let key = key
            .part(input.digest())
            .setting(&narrowed.filter(is_narrower))
            .finish();
        if let Some(known) = self.objections.get(key) {
            return Ok(known);
        }
        let objection = match (described()?, &self.program) {
            (None, Some(program)) => program.objection(name, input)?,
            (objection, _) => objection,
        };
        self.objections.insert(key, objection.clone());
        Ok(objection)
    }
}

pub fn objection_of(description: &Description, input: &Content) -> Result<Option<String>> {
    if input.len() > input::MOST_BYTES {
        let most = Size(input::MOST_BYTES);
        return Ok(Some(format!(
            "an input that has a description is at most {most}"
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

impl<'h> ValidatorProgram<'h> {
    /// `None` if the problem has none.
    pub fn build(harness: &'h Harness<'h>, problem: &Problem) -> Result<Option<Self>> {
        let limits = harness.scaled(problem.limits.validator);
        let build = |path| {
            problem
                .build_tool(harness, path)
                .map(|program| Self { program, limits })
        };
        problem.validator.as_deref().map(build).transpose()
    }

    pub fn key(&self) -> Digest {
        (Key::new("validator")
            .part(self.program.key)
            .setting(&self.limits))
        .finish()
    }

    pub fn objection(&self, name: &str, input: &Content) -> Result<Option<String>> {
        let execution = self.program.run(Run::new(input, self.limits))?;
        match self.program.breach(&execution, &self.limits, &[ACCEPT]) {
            None => Ok(None),
            // A failed assertion is the usual way for a validator to object.
            Some(breach)
                if breach.is_crash()
                    && breach != Breach::ExitCode(0)
                    && !breach.may_be_the_machines_doing() =>
            {
                let printed =
                    excerpt::last_lines(&execution.stdout).map_err(content::unreadable)?;
                let reasons = [
                    self.program.last_words(&execution)?,
                    printed,
                    format!("the validator {breach}"),
                ];
                Ok(reasons.into_iter().find(|reason| !reason.is_empty()))
            }
            Some(breach) => {
                let help = format!(
                    "a validator exits {ACCEPT} for a valid input and {REJECT} for an invalid one, \
                     within [limits.validator]"
                );
                Err(self
                    .program
                    .fault(&format!("failed on {name}"), &breach, &execution)
                    .help(help))
            }
        }
    }
}
