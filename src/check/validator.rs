//! A problem's input validator, on the Kattis protocol: `validator < input` exits 42 if it is valid.

use super::{ACCEPT, REJECT};
use crate::cache::Table;
use crate::content::{self, Content};
use crate::diagnostic::{Diagnostic, Result};
use crate::digest::Key;
use crate::excerpt;
use crate::harness::Harness;
use crate::limits::Limits;
use crate::problem::Problem;
use crate::program::{Breach, Program};
use crate::sandbox::Run;

pub struct Validator<'h> {
    program: Program<'h>,
    limits: Limits,
    objections: Table<'h, Option<String>>,
}

impl<'h> Validator<'h> {
    /// `None` if the problem has none.
    pub fn build(harness: &'h Harness<'h>, problem: &Problem) -> Result<Option<Self>> {
        let Some(path) = &problem.validator else {
            return Ok(None);
        };
        let program = problem.build_tool(harness, path)?;
        let limits = harness.scaled(problem.limits.validator);
        Ok(Some(Self {
            objections: harness.results(Key::new("validator").part(program.key).setting(&limits)),
            program,
            limits,
        }))
    }

    /// The error, without a place or a fix, if the input called `name` is not valid.
    pub fn refusal(&self, name: &str, input: &Content) -> Result<Option<Diagnostic>> {
        let Some(reason) = self.objection(name, input)? else {
            return Ok(None);
        };
        let start = excerpt::Excerpt::start(input)
            .map_err(content::unreadable)?
            .text;
        let lines: String = start
            .lines()
            .map(|line| excerpt::visible(line) + "↵\n")
            .collect();
        let error = Diagnostic::bad_input(format!("{name} is not a valid input"));
        Ok(Some(error.detail(format!(
            "{reason}\nthe input, with its line ends shown:\n{lines}"
        ))))
    }

    /// Why the input called `name` is not valid, or `None` if it is.
    pub fn objection(&self, name: &str, input: &Content) -> Result<Option<String>> {
        if let Some(known) = self.objections.get(input.digest()) {
            return Ok(known);
        }
        let execution = self.program.run(Run::new(input, self.limits))?;
        let objection = match self.program.breach(&execution, &self.limits, &[ACCEPT]) {
            None => None,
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
                reasons.into_iter().find(|reason| !reason.is_empty())
            }
            Some(breach) => {
                let help = format!(
                    "a validator exits {ACCEPT} for a valid input and {REJECT} for an invalid one, \
                     within [limits.validator]"
                );
                return Err(self
                    .program
                    .fault(&format!("failed on {name}"), &breach, &execution)
                    .help(help));
            }
        };
        self.objections.insert(input.digest(), objection.clone());
        Ok(objection)
    }
}
