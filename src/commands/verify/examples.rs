//! Testing the validator and the checker on the problem's good and bad examples.

use crate::judge::cases::CaseBuilder;
use crate::judge::check::{Checker, CheckerInput, Validator};
use crate::problem::{InputExample, OutputExample, Problem};
use crate::support::content::{self, Content};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::verdict::Verdict;
use crate::support::{parallel, text};

/// A finding for each example that is misjudged. `builder` answers the examples that have no
/// answer.
pub fn mistakes(
    problem: &Problem,
    validator: &Validator,
    checker: &Checker,
    builder: Option<&CaseBuilder>,
) -> Result<Vec<Diagnostic>> {
    // If a validator cannot be run here, skip the invalid inputs: it may be the one to refuse them.
    let has_every_validator = !problem.lacks_a_validator;
    let inputs = Vec::from_iter(
        problem
            .examples
            .inputs
            .iter()
            .filter(|example| example.is_valid || has_every_validator),
    );
    let on_inputs = parallel::try_map(&inputs, |example| validator_mistake(validator, example))?;
    let on_outputs = parallel::try_map(&problem.examples.outputs, |example| {
        let answer = answer_for(example, validator, builder)?;
        checker_mistake(checker, example, &answer)
    })?;
    Ok(on_inputs.into_iter().chain(on_outputs).flatten().collect())
}

fn validator_mistake(validator: &Validator, example: &InputExample) -> Result<Option<Diagnostic>> {
    let objection = validator.objection("an example", &example.input, None, &example.setup)?;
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

/// The answer for an output example. It is an error if the example's input must be valid and is
/// not.
fn answer_for(
    example: &OutputExample,
    validator: &Validator,
    builder: Option<&CaseBuilder>,
) -> Result<Content> {
    let start = example.input.head(200).map_err(content::unreadable)?;
    let name = format!(
        "the example `{}`",
        text::shorten(&text::inline(start.trim_ascii_end()), 40)
    );
    if let Some(error) = validator
        .refusal(&name, &example.input, None, &example.setup)?
        .filter(|_| example.needs_valid_input)
    {
        return Err(example
            .origin
            .locate(error)
            .help("correct the example's input"));
    }
    let answer = match (&example.answer, builder) {
        (None, Some(builder)) => builder.answer(&name, &example.input)?,
        (given, _) => given.clone(),
    };
    answer.ok_or_else(|| {
        example
            .origin
            .error("there is no reference solution to answer this example")
            .help("name one with `reference`")
    })
}

fn checker_mistake(
    checker: &Checker,
    example: &OutputExample,
    answer: &Content,
) -> Result<Option<Diagnostic>> {
    let checker_result = checker.check(CheckerInput {
        input: &example.input,
        answer,
        output: &example.output,
        arguments: &example.setup.checker_arguments,
    })?;
    let missing_phrase = example
        .message
        .as_ref()
        .filter(|words| !checker_result.message.contains(*words));
    let mistake = match (checker_result.verdict, example.is_right, missing_phrase) {
        (Verdict::JudgeError, ..) => Diagnostic::harness_error("the checker fails on an example"),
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
            .detail(checker_result.message)
            .help("correct the checker, or the example"),
    ))
}
