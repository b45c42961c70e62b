//! Trying a problem's reference solution before any student's grade depends on the answers.

use super::{Judge, StopPolicy, Submission};
use crate::problem::{Problem, Storage};
use crate::program::SourceOptions;
use crate::program::runner::Event;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;
use crate::support::verdict::Verdict;

impl Judge<'_> {
    /// Refuses a problem whose reference solution gets one of the `refused` verdicts. A WA means that either
    /// it or an answer is wrong. The check is skipped if this machine lacks its language, which judging
    /// does not need.
    pub fn require_reference_passes(self, refused: &[Verdict]) -> Result<()> {
        let Self {
            runner, problem, ..
        } = self;
        // A bundled problem was verified before the release.
        let reference = problem.reference.as_ref();
        let Some(path) = reference.filter(|_| problem.storage != Storage::Bundled) else {
            return Ok(());
        };
        let source = problem.read_program(path, SourceOptions::none(runner.languages()));
        let Some(source) = source
            .ok()
            .filter(|source| runner.toolchain(&source.language).is_ok())
        else {
            return Ok(());
        };
        runner.notify(Event::CasesQueued(self.cases.len()));
        let judge = Self {
            stop_policy: StopPolicy::FirstFailure,
            ..self
        };
        let judgement = judge.judge_unattributed(&Submission::new(
            runner,
            problem,
            text::path(path),
            source,
        ))?;
        if !refused.contains(&judgement.verdict) {
            return Ok(());
        }
        let mut cases = judgement.cases.iter();
        let failed = cases.find(|case| case.run_result.verdict != Verdict::Accepted);
        let place = failed.map_or(String::new(), |case| format!(" on {}", case.name));
        let message = format!(
            "the reference solution {} gets {}{place}: {}",
            text::path(path),
            judgement.verdict,
            judgement.message
        );
        Err(self.broken_problem(message))
    }

    /// The error for a problem that nobody should be graded on.
    pub fn broken_problem(self, message: String) -> Diagnostic {
        let Problem { name, folder, .. } = self.problem;
        let help = format!("correct the problem; `juror verify {name}` shows more");
        Diagnostic::bad_input(message).file(folder).help(help)
    }
}
