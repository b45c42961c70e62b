//! A set of tests: where each comes from, and its group.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::xml::Element;
use crate::problem::files::starts_with_sample;
use crate::problem::{CaseSetup, GeneratorCommand, InputRecipe, ListedCase, Problem, Visibility};
use crate::support::diagnostic::Result;
use crate::support::text;

const MAX_NUMBER_LEN: usize = 9;

/// The path of test `number`, from a pattern like `tests/%02d`.
pub fn numbered(pattern: Element, number: usize) -> Result<PathBuf> {
    let parts = pattern.text().split_once('%').and_then(|(before, rest)| {
        let (width, after) = rest.split_once('d')?;
        let width = if width.is_empty() {
            0
        } else {
            width.parse().ok()?
        };
        (width <= MAX_NUMBER_LEN).then(|| format!("{before}{number:0width$}{after}"))
    });
    pattern.path(
        &parts.ok_or_else(|| pattern.error("this is not a pattern", "write it like tests/%02d"))?,
    )
}

pub fn setup_for_validators(set: Option<&str>, group: Option<&str>) -> CaseSetup {
    let options = [("--testset", set), ("--group", group)].into_iter();
    let words = options.filter_map(|(option, value)| Some([option.to_owned(), value?.to_owned()]));
    CaseSetup {
        validator_arguments: vec![(None, words.flatten().collect())],
        ..CaseSetup::default()
    }
}

pub fn read(
    top: Element,
    judging: Element,
    set: Element,
    problem: &mut Problem,
) -> Result<Vec<ListedCase>> {
    let stream = |name, standard| {
        let file = judging
            .attribute(name)
            .filter(|file| *file != standard && problem.interactor.is_none());
        file.map(|file| judging.path(file).map(|_| file.to_owned()))
            .transpose()
    };
    let input_file = stream("input-file", "stdin")?;
    let output_file = stream("output-file", "stdout")?;
    let tests = set.all("tests/test");
    let generators = top.all("files/executables/executable/source");
    let inputs = set.required("input-path-pattern")?;
    let answers = set.required("answer-path-pattern")?;
    let mut cases = Vec::new();
    let mut setups = HashMap::new();
    for (number, &test) in (1..).zip(&tests) {
        let input = numbered(inputs, number)?;
        let group = test.attribute("group");
        let recipe = test
            .attribute("cmd")
            .map(|command| recipe(test, command, &generators));
        let recipe = match recipe {
            Some(Ok(recipe)) => Some(recipe),
            // An input that exists needs no generator.
            _ if input.is_file() => None,
            Some(Err(error)) => return Err(error),
            None => {
                let message = format!("{} does not exist", text::path(&input));
                return Err(test.error(message, "download the package again"));
            }
        };
        let is_sample = test.attribute("sample") == Some("true");
        let folder = match group {
            _ if is_sample => "sample".to_owned(),
            // A name must not say that a secret test is a sample.
            Some(group) if starts_with_sample(group) => {
                format!("group-{}", text::inline(group))
            }
            group => text::inline(group.unwrap_or("tests")),
        };
        let setup = setups.entry(group).or_insert_with(|| {
            Arc::new(CaseSetup {
                input_file: input_file.clone(),
                output_file: output_file.clone(),
                ..setup_for_validators(set.attribute("name"), group)
            })
        });
        cases.push(ListedCase {
            recipe,
            setup: Arc::clone(setup),
            visibility: Visibility::new(is_sample, is_sample),
            ..ListedCase::new(
                format!("{folder}/{number:02}"),
                input,
                numbered(answers, number)?,
            )
        });
    }
    // Without a validator, nothing could tell whether a guessed command made a valid input.
    if !problem.validators.is_empty() {
        problem.generators = seeded_commands(&cases);
    }
    let in_percent = judging.attribute("treat-points-from-checker-as-percent") == Some("true");
    problem.scoring = super::scoring::read(set, &tests, &cases, in_percent)?;
    Ok(cases)
}

/// The tests' commands, each with a seed as one more argument. testlib seeds its random numbers from
/// all the arguments.
fn seeded_commands(cases: &[ListedCase]) -> Vec<GeneratorCommand> {
    let commands = cases.iter().filter_map(|case| match &case.recipe {
        Some(InputRecipe::Run {
            generator,
            arguments,
            file: None,
        }) => Some((generator, arguments)),
        _ => None,
    });
    let seeded = |(generator, arguments): (&Arc<Path>, &Vec<String>)| GeneratorCommand {
        may_fail: true,
        ..GeneratorCommand::new(
            Arc::clone(generator),
            [&arguments[..], &["{seed}".into()]].concat(),
        )
    };
    BTreeSet::from_iter(commands)
        .into_iter()
        .map(seeded)
        .collect()
}

fn recipe(test: Element, command: &str, generators: &[Element]) -> Result<InputRecipe> {
    let mut arguments =
        GeneratorCommand::split(command).map_err(|error| test.origin().locate(error))?;
    let name = arguments.remove(0);
    let is_generator = |source: &&Element| {
        let path = PathBuf::from(source.attribute("path").unwrap_or_default());
        path.file_stem().is_some_and(|stem| *stem == *name)
    };
    let source = generators.iter().find(is_generator).ok_or_else(|| {
        test.error(
            format!("there is no generator `{}`", text::inline(&name)),
            "download the package again",
        )
    })?;
    let file = test.attribute("from-file");
    file.map(|file| test.path(file)).transpose()?;
    Ok(InputRecipe::Run {
        generator: source.file()?.into(),
        arguments,
        file: file.map(String::from),
    })
}
