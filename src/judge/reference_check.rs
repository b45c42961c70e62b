//! Trying a problem's reference solution before any student's grade depends on the answers.

use super::{Judge, StopPolicy, Submission};
use crate::problem::{Case, Problem, Storage};
use crate::program::SourceOptions;
use crate::program::runner::Event;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;
use crate::support::verdict::Verdict;

/// `None`, with a line end.
const MAX_NONE_LEN: u64 = 8;

impl Judge<'_> {
    /// Refuses a problem whose reference solution gets one of the `refused` verdicts. A WA means that either
    /// it or an answer is wrong. The check is skipped if this machine lacks its language, which judging
    /// does not need.
    pub fn require_reference_passes(self, refused: &[Verdict]) -> Result<()> {
        let Self {
            runner, problem, ..
        } = self;
        self.require_results()?;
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
        let submission = Submission::new(runner, problem, text::path(path), source);
        let judgement = judge.judge_unattributed(&submission)?;
        if !refused.contains(&judgement.verdict) {
            if !judge.depends_on_set_order(&submission, &judgement)? {
                return Ok(());
            }
            let message = format!(
                "the answers of the reference solution {} depend on the order of a set, so a right program may fail",
                text::path(path)
            );
            let help = "sort the result, or use a checker that takes any order";
            return Err(Diagnostic::bad_input(message).file(path).help(help));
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

    /// Refuses a function that must always return `None`, as one that prints or works in place does.
    pub fn require_results(self) -> Result<()> {
        let is_none = |case: &Case| {
            let answer = case.answer.tail(MAX_NONE_LEN);
            case.answer.len() <= MAX_NONE_LEN
                && answer.is_ok_and(|text| text.trim_ascii() == b"None")
        };
        if self.problem.function.is_none() || !self.cases.iter().all(is_none) {
            return Ok(());
        }
        let message = "every call must return `None`, so an empty function would pass";
        let help =
            "ask for a function that returns its result; what it prints or changes is not compared";
        Err(Diagnostic::bad_input(message)
            .file(&self.problem.folder)
            .help(help))
    }

    /// The error for a problem that nobody should be graded on.
    pub fn broken_problem(self, message: String) -> Diagnostic {
        let Problem { name, folder, .. } = self.problem;
        let help = format!("correct the problem; `juror verify {name}` shows more");
        Diagnostic::bad_input(message).file(folder).help(help)
    }
}
