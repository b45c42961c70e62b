//! Holding the validator and the checker to the problem's own good and bad examples.

use crate::cases::Toolkit;
use crate::content::Content;
use crate::diagnostic::{Diagnostic, Result};
use crate::problem::{InputExample, OutputExample, Problem};
use crate::verdict::Verdict;
use crate::{parallel, text};

pub fn mistakes(problem: &Problem, toolkit: &Toolkit) -> Result<Vec<Diagnostic>> {
    let examples = &problem.examples;
    let on_inputs = parallel::try_map(&examples.inputs, |example| {
        validator_mistake(toolkit, example)
    })?;
    let on_outputs = parallel::try_map(&examples.outputs, |example| {
        checker_mistake(toolkit, example)
    })?;
    Ok(on_inputs.into_iter().chain(on_outputs).flatten().collect())
}

fn validator_mistake(toolkit: &Toolkit, example: &InputExample) -> Result<Option<Diagnostic>> {
    let input = Content::from_bytes(example.input.as_bytes());
    let objection = toolkit.validator.objection("an example", &input, None)?;
    let mistake = match (example.is_valid, objection) {
        (true, Some(reason)) => {
            Diagnostic::failure("the validator refuses a valid input").detail(reason)
        }
        (false, None) => Diagnostic::failure("the validator accepts an invalid input"),
        _ => return Ok(None),
    };
    Ok(Some(
        example
            .origin
            .locate(mistake)
            .help("correct the validator, or the example"),
    ))
}

fn checker_mistake(toolkit: &Toolkit, example: &OutputExample) -> Result<Option<Diagnostic>> {
    let name = format!(
        "the example `{}`",
        text::shorten(&text::inline(example.input.trim_end()), 40)
    );
    let input = Content::from_bytes(example.input.as_bytes());
    if let Some(error) = toolkit.validator.refusal(&name, &input, None)? {
        return Err(example
            .origin
            .locate(error)
            .help("correct the example's input"));
    }
    let answer = toolkit.maker.answer(&name, &input)?.ok_or_else(|| {
        let error = Diagnostic::bad_input("there is no reference solution to answer this example");
        example
            .origin
            .locate(error)
            .help("name one with `reference`")
    })?;
    let ruling = toolkit.checker.check(
        &input,
        &answer,
        &Content::from_bytes(example.output.as_bytes()),
    )?;
    let unsaid = example
        .message
        .as_ref()
        .filter(|words| !ruling.message.contains(*words));
    let mistake = match (ruling.verdict, example.is_right, unsaid) {
        (Verdict::JudgeError, ..) => Diagnostic::harness("the checker fails on an example"),
        (Verdict::Accepted, false, _) => Diagnostic::failure("the checker accepts a wrong output"),
        (Verdict::WrongAnswer, true, _) => {
            Diagnostic::failure("the checker rejects a right output")
        }
        (.., Some(words)) => {
            Diagnostic::failure(format!("the checker's reason does not say `{words}`"))
        }
        _ => return Ok(None),
    };
    Ok(Some(
        example
            .origin
            .locate(mistake)
            .detail(ruling.message)
            .help("correct the checker, or the example"),
    ))
}
