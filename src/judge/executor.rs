//! The interface through which judging runs a submission. [`Program`] is the real executor, and the
//! tests of retries and scoring use a scripted one.

use super::check::{Checker, CheckerResult};
use crate::problem::{Case, Problem};
use crate::program::{Program, RunFailure};
use crate::sandbox::{Execution, Run, Scheduling};
use crate::support::diagnostic::Result;
use crate::support::digest::Digest;
use crate::support::limits::Limits;

pub trait Executor: Send + Sync {
    /// A digest of everything in the program that can change a result.
    fn key(&self) -> Digest;

    /// Runs the program once on the batch's first case. It may go on to the cases that follow, if
    /// that is cheaper than another call. The results are in the order of the cases.
    fn execute(&self, batch: CaseBatch) -> Result<Vec<TimedRun>>;

    /// The end of a run's standard error, naming files as the build does.
    fn stderr_tail(&self, execution: &Execution) -> Result<String>;

    /// A program's message, without the folder that it was built in.
    fn without_build_folder(&self, text: &str) -> String {
        text.to_owned()
    }

    /// Frees what is only needed between one run and the next.
    fn release(&self);
}

/// Cases to run under the same limits.
#[derive(Clone, Copy)]
pub struct CaseBatch<'a> {
    pub problem: &'a Problem,
    /// The checker, which takes part in the run if the problem is interactive or multi-pass.
    pub checker: &'a Checker,
    /// The cases to run. Never empty.
    pub cases: &'a [&'a Case],
    pub limits: Limits,
    pub scheduling: Scheduling,
    /// Whether the run must not be a fork of a warm interpreter.
    pub is_cold: bool,
}

/// What happened when a program ran on a case.
pub struct TimedRun {
    pub execution: Execution,
    /// How the run failed, or else the checker's result if the checker took part in it.
    pub result: Result<Option<CheckerResult>, RunFailure>,
    pub transcript: Option<Vec<u8>>,
    /// How many times the case was run to get this result.
    pub runs: u8,
    /// False if another run might end differently. Such a result is not cached.
    pub is_reliable: bool,
}

impl TimedRun {
    pub fn new(execution: Execution, failure: Option<RunFailure>) -> Self {
        Self {
            execution,
            result: failure.map_or(Ok(None), Err),
            transcript: None,
            runs: 1,
            is_reliable: true,
        }
    }
}

impl Executor for Program {
    fn key(&self) -> Digest {
        self.key
    }

    fn execute(&self, batch: CaseBatch) -> Result<Vec<TimedRun>> {
        let CaseBatch {
            problem,
            checker,
            cases,
            limits,
            scheduling,
            is_cold,
        } = batch;
        let first = cases[0];
        let setup = problem.setup(&first.name);
        let run = Run {
            stop_at_cpu: super::retries::stop_at(limits.time),
            scheduling,
            is_cold,
            ..Run::new(&first.input, limits)
        };
        if problem.is_interactive_or_multi_pass() {
            let interaction =
                checker.interact_and_check(self, run, &first.answer, setup, problem.passes)?;
            return Ok(vec![TimedRun {
                result: interaction.result.map(Some),
                transcript: Some(interaction.transcript),
                ..TimedRun::new(interaction.execution, None)
            }]);
        }
        let executions = if setup.is_plain() {
            let plain = cases[1..]
                .iter()
                .take_while(|case| problem.setup(&case.name).is_plain());
            self.run_series(run, &Vec::from_iter(plain.map(|case| &case.input)))?
        } else {
            vec![setup.run(self, run)?]
        };
        let timed = |execution| {
            let failure = self.run_failure(&execution, &limits, &[0]);
            TimedRun::new(execution, failure)
        };
        Ok(executions.into_iter().map(timed).collect())
    }

    fn stderr_tail(&self, execution: &Execution) -> Result<String> {
        self.raw_stderr_tail(execution)
    }

    fn without_build_folder(&self, text: &str) -> String {
        Program::without_build_folder(self, text)
    }

    fn release(&self) {
        self.release_instances();
    }
}
