//! The loader for Polygon packages: a folder with a `problem.xml`, and programs on testlib's protocol.

mod scoring;
mod testset;
mod xml;

use std::path::Path;
use std::sync::Arc;

use crate::problem::format::{LoadOptions, ignored_warning, new_package};
use crate::problem::{
    Bound, CaseList, CaseSource, CheckerKind, Expectation, InputExample, OutputExample, Problem,
    Protocol, Solution, SubmissionRules, Tool,
};
use crate::program::SavedFile;
use crate::support::content::{Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::{Size, Time};
use crate::support::text_file::{Origin, TextFile};
use crate::support::verdict::Verdict::{self, *};
use crate::support::{folder, text};
use xml::Element;

pub const MANIFEST: &str = "problem.xml";
const MAIN_TESTS: &str = "tests";

/// Each tag, and the failures that it permits. With `true`, one of them is required.
const TAGS: [(&str, &[Verdict], bool); 10] = [
    ("main", &[], false),
    ("accepted", &[], false),
    (
        "time-limit-exceeded-or-accepted",
        &[TimeLimitExceeded],
        false,
    ),
    ("wrong-answer", &[WrongAnswer], true),
    ("presentation-error", &[WrongAnswer], true),
    ("time-limit-exceeded", &[TimeLimitExceeded], true),
    ("memory-limit-exceeded", &[MemoryLimitExceeded], true),
    (
        "time-limit-exceeded-or-memory-limit-exceeded",
        &[TimeLimitExceeded, MemoryLimitExceeded],
        true,
    ),
    ("runtime-error", &[RunTimeError], true),
    ("rejected", Verdict::FAILURES_OF_A_RUN, true),
];

pub fn load(folder: &Path, _: LoadOptions) -> Result<Problem> {
    let mut problem = new_package(folder)?;
    let root = problem.folder.clone();
    let path = folder.join(MANIFEST);
    folder::require_inside(&path, &root)?;
    let file = Arc::new(TextFile::read(&path)?);
    let document = xml::parse(&file)?;
    let top = Element::top(&file, &root, &document);

    let names = top.all("names/name");
    let english = names
        .iter()
        .find(|name| name.attribute("language") == Some("english"));
    let title = english
        .or(names.first())
        .and_then(|name| name.attribute("value"));
    problem.title = title.map_or(problem.title, text::inline);
    problem.solutions = root.join("solutions");

    let judging = top.required("judging")?;
    if judging
        .attribute("run-count")
        .is_some_and(|count| count != "1")
    {
        let help = "juror runs a solution again only on the Kattis protocol";
        return Err(judging.error("juror does not support a run-count above 1", help));
    }
    if let Some(scorer) = top.first("assets/scorer") {
        let help = "score the problem by points and groups alone";
        return Err(scorer.error("juror does not support a scorer program", help));
    }
    let sets = judging.all("testset");
    let set = sets
        .iter()
        .find(|set| set.attribute("name") == Some(MAIN_TESTS));
    let set = set
        .copied()
        .map_or_else(|| judging.required("testset"), Ok)?;
    let limit = |name, unit: f64| {
        let element = set.required(name)?;
        Ok::<_, Diagnostic>((
            (element.number(element.text())? / unit).to_string(),
            element,
        ))
    };
    let refusal = |at: Element, why| at.error(why, "correct the limit");
    let (time, time_at) = limit("time-limit", 1e3)?;
    let (memory, memory_at) = limit("memory-limit", 1048576.0)?;
    problem.limits.time = time.parse::<Time>().map_err(|why| refusal(time_at, why))?.0;
    problem.limits.memory = memory
        .parse::<Size>()
        .map_err(|why| refusal(memory_at, why))?
        .0;

    let tool = |element: Element| -> Result<_> {
        let path = element.required("source")?.file()?;
        let protocol = Protocol::Testlib;
        Ok(Tool { path, protocol })
    };
    problem.checker = CheckerKind::Programs(vec![tool(top.required("assets/checker")?)?]);
    problem.interactor = top.first("assets/interactor").map(tool).transpose()?;
    let validators = [
        top.all("assets/validators/validator"),
        top.all("assets/validator"),
    ]
    .concat();
    problem.validators = validators
        .iter()
        .copied()
        .map(tool)
        .collect::<Result<_>>()?;
    validators
        .iter()
        .try_for_each(|&validator| add_input_examples(&mut problem, validator))?;
    add_output_examples(&mut problem, top.required("assets/checker")?)?;

    let cases = testset::read(top, judging, set, &mut problem)?;
    problem.format = "polygon".into();
    let mut cases = CaseList::new(cases);
    cases.may_lack_answers = true;
    problem.cases = CaseSource::Listed(cases);
    problem.rules = included(top)?;
    for other in sets
        .iter()
        .filter(|other| other.attribute("name") != set.attribute("name"))
    {
        let warning = Diagnostic::warning("this set of tests is not judged");
        problem.warnings.push(
            other
                .origin()
                .locate(warning)
                .help("juror takes the one called `tests`"),
        );
    }
    let mut solutions = Vec::new();
    for element in top.all("assets/solutions/solution") {
        add_solution(&mut problem, &mut solutions, element)?;
    }
    solutions.sort_by_key(|solution| solution.permitted != [Accepted]);
    problem.listed_solutions = Some(solutions);
    Ok(problem)
}

fn add_solution(
    problem: &mut Problem,
    solutions: &mut Vec<Solution>,
    element: Element,
) -> Result<()> {
    let source = element.required("source")?;
    let tag = element.attribute("tag").unwrap_or_default();
    let path = source.file()?;
    let Some(&(_, failures, must_fail)) = TAGS.iter().find(|(known, ..)| *known == tag) else {
        let what = format!("was not run, as its tag is `{}`", text::inline(tag));
        problem.warnings.push(ignored_warning(
            &path,
            &what,
            "give it a tag that names a verdict",
        ));
        return Ok(());
    };
    if element.first("extra-tags/extra-tag").is_some() {
        let help = "juror checks only its tag for all the tests";
        problem.warnings.push(ignored_warning(
            &path,
            "has tags for single groups, which are not checked",
            help,
        ));
    }
    if tag == "main" {
        problem.reference = Some(path.clone());
    }
    let expectation = Expectation {
        permitted: Some([&[Accepted], failures].concat()),
        required: must_fail.then(|| failures.to_vec()),
        bound: match (failures, must_fail) {
            ([], _) => Some(Bound::Lower),
            ([TimeLimitExceeded], true) => Some(Bound::Upper),
            _ => None,
        },
        ..Expectation::default()
    };
    let name = text::name(
        path.strip_prefix(&problem.solutions)
            .unwrap_or(path.file_name().unwrap_or_default().as_ref()),
    );
    let language = match source.attribute("type").unwrap_or_default() {
        "python.2" | "python.pypy2" => Some("python2"),
        kind if kind.starts_with("python.pypy") => Some("pypy"),
        _ => None,
    };
    solutions.push(Solution {
        language: language.map(String::from),
        ..Solution::with_expectations(name, path, vec![expectation])
    });
    Ok(())
}

/// The resources that are built with every solution in their language, such as a grader.
fn included(top: Element) -> Result<SubmissionRules> {
    let mut rules = SubmissionRules::default();
    for resource in top.all("files/resources/file") {
        let assets = resource.all("assets/asset");
        if assets
            .iter()
            .all(|asset| asset.attribute("name") != Some("solution"))
        {
            continue;
        }
        let path = resource.file()?;
        let file = SavedFile::on_disk(path.file_name().unwrap_or_default().into(), path);
        for kind in resource
            .attribute("for-types")
            .unwrap_or_default()
            .split([';', ','])
        {
            let language = Some(
                kind.trim()
                    .chars()
                    .take_while(char::is_ascii_alphabetic)
                    .collect::<String>(),
            );
            match rules
                .included
                .iter_mut()
                .find(|(known, _)| *known == language)
            {
                Some((_, files)) if files.iter().any(|known| known.name == file.name) => {}
                Some((_, files)) => files.push(file.clone()),
                None => rules.included.push((language, vec![file.clone()])),
            }
        }
    }
    Ok(rules)
}

/// A file of the test with this number, in a set of tests for a checker or a validator.
fn example_file(set: Element, kind: &str, number: usize) -> Result<(Content, Origin)> {
    let path = testset::numbered(set.required(&format!("{kind}-path-pattern"))?, number)?;
    Ok((
        Content::load(&path, ReadMode::Text)?,
        Origin::of_file(&path),
    ))
}

fn add_input_examples(problem: &mut Problem, validator: Element) -> Result<()> {
    let Some(set) = validator.first("testset") else {
        return Ok(());
    };
    for (number, test) in (1..).zip(set.all("tests/test")) {
        let (input, origin) = example_file(set, "input", number)?;
        problem.examples.inputs.push(InputExample {
            input,
            setup: testset::setup_for_validators(
                test.attribute("testset"),
                test.attribute("group"),
            )
            .into(),
            is_valid: test.attribute("verdict") == Some("valid"),
            origin,
        });
    }
    Ok(())
}

fn add_output_examples(problem: &mut Problem, checker: Element) -> Result<()> {
    let Some(set) = checker
        .first("testset")
        .filter(|_| problem.interactor.is_none())
    else {
        return Ok(());
    };
    for (number, test) in (1..).zip(set.all("tests/test")) {
        // A test that is meant to crash the checker is not an example of an output.
        let is_right = match test.attribute("verdict") {
            Some("ok") => true,
            Some("wrong-answer" | "presentation-error") => false,
            _ => continue,
        };
        let (output, origin) = example_file(set, "output", number)?;
        problem.examples.outputs.push(OutputExample {
            input: example_file(set, "input", number)?.0,
            answer: Some(example_file(set, "answer", number)?.0),
            output,
            setup: Arc::default(),
            is_right,
            needs_valid_input: false,
            message: None,
            origin,
        });
    }
    Ok(())
}
