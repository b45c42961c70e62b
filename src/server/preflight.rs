//! Trying a problem's checker or interactor before any student's grade depends on it.

use crate::judge::check::{Checker, CheckerInput};
use crate::judge::{Judge, StopPolicy, Submission};
use crate::problem::{Case, CheckerKind, Problem};
use crate::program::SourceOptions;
use crate::program::runner::Runner;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::verdict::Verdict;
use crate::support::{parallel, text};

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
    if problem.interactor.is_none() && !matches!(problem.checker, CheckerKind::Programs(_)) {
        return Ok(());
    }
    // In a package or an interactive problem, an answer file need not be a right output.
    if !problem.policy.answers_are_outputs || problem.is_interactive_or_multi_pass() {
        check_reference_solution(judge)
    } else {
        parallel::try_map(cases, |case| check_answer(judge, case)).map(drop)
    }
}

fn broken_problem(problem: &Problem, message: String) -> Diagnostic {
    let help = format!(
        "correct the problem; `juror verify {}` shows more",
        problem.name
    );
    Diagnostic::bad_input(message)
        .file(&problem.folder)
        .help(help)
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
    Err(broken_problem(judge.problem, message))
}

/// Judges the reference solution, and fails only on WA or JE. Exceeding a limit is allowed, since
/// this machine may be slower than the workers. The check is skipped if this machine lacks the
/// solution's language, which judging does not need.
fn check_reference_solution(judge: Judge) -> Result<()> {
    let Judge {
        runner, problem, ..
    } = judge;
    let Some(path) = &problem.reference else {
        return Ok(());
    };
    let source = problem.read_program(path, SourceOptions::none(runner.languages()));
    let Some(source) = source
        .ok()
        .filter(|source| runner.toolchain(&source.language).is_ok())
    else {
        return Ok(());
    };
    let judgement = judge.judge(&Submission::new(runner, problem, text::path(path), source))?;
    let (Verdict::WrongAnswer | Verdict::JudgeError) = judgement.verdict else {
        return Ok(());
    };
    let message = format!(
        "the reference solution {} gets {}: {}",
        judgement.name, judgement.verdict, judgement.message
    );
    Err(broken_problem(problem, message))
}
