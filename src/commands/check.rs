//! `check`: whether one output is right for one input.

use std::path::Path;

use serde::Serialize;

use crate::judge::FailureDetail;
use crate::judge::cases::{self, CaseBuilder};
use crate::judge::check::{Checker, CheckerInput, Validator};
use crate::problem::{Case, Problem, Visibility};
use crate::program::runner::Runner;
use crate::support::content::{self, Content, with_last_newline};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;
use crate::support::verdict::Verdict;

#[derive(Serialize)]
pub struct CheckOutcome {
    pub problem: String,
    pub sandbox: &'static str,
    pub verdict: Verdict,
    pub message: String,
    pub failure: Option<FailureDetail>,
}

/// Checks one output. `input_path` names the input in messages. Without `answer`, the answer comes
/// from the case with this input, or from the reference solution.
pub fn check(
    runner: &Runner,
    problem: &Problem,
    input_path: &Path,
    input: Content,
    answer: Option<Content>,
    output: &Content,
) -> Result<CheckOutcome> {
    if problem.is_interactive_or_multi_pass() {
        let error = Diagnostic::bad_input(format!(
            "an output alone cannot be judged in {}",
            problem.name
        ));
        return Err(error.help("pass the program to `juror judge`"));
    }
    let name = text::path(input_path);
    let known = if answer.is_none() || problem.has_setup_per_case() {
        case_with(runner, problem, &input)?
    } else {
        None
    };
    let setup = problem.setup(known.as_ref().map_or("", |case| &case.name));
    let (checker, validator) = rayon::join(
        || Checker::build(runner, problem),
        || Validator::build(runner, problem),
    );
    if let Some(error) = validator?.refusal(&name, &with_last_newline(&input)?, None, setup)? {
        return Err(error
            .file(input_path)
            .help("give an input that the problem allows, then the output"));
    }
    let scored_as = known.as_ref().map_or(&name, |case| &case.name).clone();
    // A given answer was made from the exact input, so no final newline is added.
    let (input, answer) = match (answer, known) {
        (Some(answer), _) => (input, Some(answer)),
        (None, Some(case)) => (case.input, Some(case.answer)),
        (None, None) => (with_last_newline(&input)?, None),
    };
    let answer = answer.map_or_else(|| answer_for(runner, problem, &name, &input), Ok)?;
    let checker = checker?;
    let case = Case {
        name,
        input,
        answer,
        visibility: Visibility::Secret,
    };
    let checker_result = checker.check(CheckerInput {
        input: &case.input,
        answer: &case.answer,
        output,
        arguments: &setup.checker_arguments,
    })?;
    let checker_result = if problem.policy.check_applies_scoring {
        checker_result.scored(&problem.scoring, &scored_as)
    } else {
        checker_result
    };
    let failure = (checker_result.verdict != Verdict::Accepted)
        .then(|| FailureDetail::gather(&case, &checker, output, &checker_result, String::new()));
    Ok(CheckOutcome {
        problem: problem.name.clone(),
        sandbox: runner.sandbox().mode().name(),
        failure: failure.transpose().map_err(content::unreadable)?,
        verdict: checker_result.verdict,
        message: checker_result.message,
    })
}

fn case_with(runner: &Runner, problem: &Problem, input: &Content) -> Result<Option<Case>> {
    match cases::load(runner, problem) {
        Ok(loaded) => {
            let whole = with_last_newline(input)?;
            let is_the_same = |case: &&Case| case.input == *input;
            let ends_otherwise = |case: &&Case| {
                case.input.len().abs_diff(input.len()) == 1
                    && with_last_newline(&case.input).is_ok_and(|other| other == whole)
            };
            let cases = loaded.cases.iter();
            Ok(cases
                .clone()
                .find(is_the_same)
                .or_else(|| cases.clone().find(ends_otherwise))
                .cloned())
        }
        Err(_) if problem.reference.is_some() => Ok(None),
        Err(error) => Err(error),
    }
}

/// The reference solution's answer for `input`.
fn answer_for(runner: &Runner, problem: &Problem, name: &str, input: &Content) -> Result<Content> {
    let answer =
        CaseBuilder::build(runner, problem, &[])?.answer_in(name, input, problem.setup(name));
    answer
        .map_err(Diagnostic::into_harness_error)?
        .ok_or_else(|| {
            let message = format!(
                "{name} is none of the cases of {}, which has no reference solution",
                problem.name
            );
            Diagnostic::bad_input(message).help("pass the right output with --answer FILE")
        })
}
