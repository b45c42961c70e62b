//! Trying a problem's checker or interactor before any student's grade depends on it.

use crate::judge::check::{Checker, CheckerInput};
use crate::judge::{Judge, StopPolicy};
use crate::problem::{Case, CheckerKind, Problem};
use crate::program::runner::Runner;
use crate::support::diagnostic::Result;
use crate::support::parallel;
use crate::support::verdict::Verdict;

/// Refuses a problem whose checker or interactor does not build, fails, or rejects what is right.
pub fn require_working_checker(runner: &Runner, problem: &Problem, cases: &[Case]) -> Result<()> {
    let checker = &Checker::build(runner, problem)?;
    let judge = Judge {
        runner,
        problem,
        checker,
        cases,
        stop_policy: StopPolicy::FirstFailure,
    };
    // In a package or an interactive problem, an answer file need not be a right output.
    if matches!(problem.checker, CheckerKind::Programs(_))
        && problem.policy.answers_are_outputs
        && !problem.is_interactive_or_multi_pass()
    {
        parallel::try_map(cases, |case| check_answer(judge, case))?;
    }
    // It may exceed a limit, since this machine may be slower than the workers.
    judge.require_reference_passes(&[Verdict::WrongAnswer, Verdict::JudgeError])
}

fn check_answer(judge: Judge, case: &Case) -> Result<()> {
    let checker_result = judge.checker.check(CheckerInput::of_answer(case))?;
    if checker_result.verdict == Verdict::Accepted {
        return Ok(());
    }
    let message = format!(
        "the answer for {} does not pass the checker: {}",
        case.name, checker_result.message
    );
    Err(judge.broken_problem(message))
}
