//! `judge`: one submission on a problem's cases.

use crate::judge::outcome::{self, ProblemOutcome, SubmissionEntry};
use crate::judge::{PreparedProblem, StopPolicy, Submission};
use crate::problem::Problem;
use crate::program::Source;
use crate::program::runner::{Event, Runner};
use crate::support::diagnostic::Result;
use crate::support::verdict::Verdict;

pub fn judge(
    runner: &Runner,
    problem: &Problem,
    source: Source,
    stop_policy: StopPolicy,
    keeps_stderr: bool,
) -> Result<ProblemOutcome> {
    let name = problem.name_of_program(&source.path);
    let build = || Submission::build(runner, problem, name, source);
    let (submission, prepared) = PreparedProblem::prepare_with(runner, problem, build);
    let prepared = prepared?;
    let mut submission = submission?.explained();
    // The cache keeps standard error only for a case that failed.
    submission.is_fresh = keeps_stderr;
    submission.keeps_stderr = keeps_stderr;
    runner.notify(Event::CasesQueued(prepared.cases.len()));
    let entry = SubmissionEntry {
        judgement: prepared.judge(problem, stop_policy).judge(&submission)?,
        expected: vec![Verdict::Accepted],
        unmet: Vec::new(),
    };
    let mut outcome = ProblemOutcome::new(problem);
    outcome.record_cases(&prepared.cases);
    outcome.findings = prepared.warnings().collect();
    outcome
        .findings
        .extend(outcome::judge_error(&entry.judgement, problem));
    outcome.submissions.push(entry);
    Ok(outcome)
}
