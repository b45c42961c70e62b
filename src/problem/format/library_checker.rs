//! The loader for the problems of Library Checker, whose cases are all generated and have checksums.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::{LoadOptions, contains_text, new_package};
use crate::problem::{
    Bound, CaseList, CaseSource, CheckerKind, Checksums, Expectation, GeneratorCommand,
    InputRecipe, ListedCase, Policy, Problem, Protocol, Solution, Tool, Visibility,
};
use crate::support::content::{self, Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::{GIB, Time};
use crate::support::text_file::{Spanned, TextFile};
use crate::support::verdict::Verdict;
use crate::support::{folder, text};

pub const MANIFEST: &str = "info.toml";
const CHECKSUMS: &str = "hash.json";
const TESTLIB: &str = "common/testlib.h";
const REFERENCE: &str = "correct.cpp";
const MAX_CASES: usize = 10_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Info {
    title: Option<String>,
    timelimit: Time,
    #[serde(rename = "forum")]
    _forum: Option<String>,
    checker: Option<String>,
    verifier: Option<String>,
    tests: Vec<TestTable>,
    #[serde(default)]
    solutions: Vec<SolutionTable>,
    #[serde(default)]
    params: BTreeMap<String, Spanned<toml::Value>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TestTable {
    name: Spanned<String>,
    number: usize,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct SolutionTable {
    name: String,
    expect: Option<Expected>,
    allow_wa: bool,
    allow_re: bool,
    allow_tle: bool,
    /// Whether the solution is a function, to be linked with the problem's grader.
    function: bool,
    /// Library Checker no longer reads this key, but some problems still have it.
    #[serde(rename = "wrong")]
    _wrong: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Expected {
    Ac,
    Wa,
    Re,
    Tle,
}

pub fn detect(folder: &Path) -> bool {
    contains_text(&folder.join(MANIFEST), "[[tests]]")
}

pub fn load(folder: &Path, _: LoadOptions) -> Result<Problem> {
    let mut problem = new_package(folder)?;
    let root = problem.folder.clone();
    let checkout = folder::enclosing(&root, TESTLIB).ok_or_else(|| {
        let message = format!(
            "{} is not in a checkout of Library Checker",
            text::path(&root)
        );
        Diagnostic::bad_input(message)
            .file(&root)
            .help(format!("keep it in a folder that has {TESTLIB}"))
    })?;
    problem.format = "library-checker".into();
    problem.policy = Policy::LIBRARY_CHECKER;
    problem.boundary = checkout.to_owned();
    problem.solutions = root.join("sol");
    let manifest = TextFile::read(&file_in(&problem, MANIFEST)?)?;
    let info: Info = manifest.parse_foreign()?;
    problem.title = info.title.as_ref().map_or(problem.title, text::inline);
    problem.limits.time = info.timelimit.0;
    problem.limits.memory = GIB;
    problem.include_paths.folders = vec![checkout.join("common"), root.join("grader")];
    let header = parameters_header(&manifest, &info)?;
    problem.include_paths.made = vec![(root.join("params.h"), header)];

    let tool = |name: &Option<String>, default| -> Result<_> {
        Ok(Tool {
            path: file_in(&problem, name.as_deref().unwrap_or(default))?,
            protocol: Protocol::Testlib,
        })
    };
    let checker = tool(&info.checker, "checker.cpp")?;
    problem.validators = vec![tool(&info.verifier, "verifier.cpp")?];
    problem.checker = CheckerKind::Programs(vec![checker]);

    let reference = SolutionTable {
        name: REFERENCE.into(),
        ..SolutionTable::default()
    };
    let others = info
        .solutions
        .iter()
        .filter(|table| table.name != REFERENCE);
    let tables = std::iter::once(&reference).chain(others);
    let solutions: Vec<_> = tables
        .map(|table| solution(&problem, table))
        .collect::<Result<_>>()?;
    problem.reference = Some(solutions[0].path.clone());
    problem.listed_solutions = Some(solutions);

    let mut cases = CaseList::new(read_cases(&manifest, &info.tests, &mut problem)?);
    cases.may_lack_answers = true;
    problem.cases = CaseSource::Listed(cases);
    Ok(problem)
}

/// A file of the problem, which must exist.
fn file_in(problem: &Problem, name: impl AsRef<Path>) -> Result<PathBuf> {
    let path = problem.folder.join(&name);
    let is_name = |part| matches!(part, Component::Normal(_));
    if !name.as_ref().components().all(is_name) {
        let message = format!("`{}` is not in the problem's folder", text::name(name));
        return Err(Diagnostic::bad_input(message)
            .file(&problem.folder.join(MANIFEST))
            .help("write a path from that folder, without `..`"));
    }
    folder::require_inside(&path, &problem.boundary)?;
    Ok(path)
}

/// The text of `params.h`.
fn parameters_header(manifest: &TextFile, info: &Info) -> Result<String> {
    let define = |(name, value): (&String, &Spanned<toml::Value>)| match value.get_ref() {
        toml::Value::Integer(number) => Ok(format!("#define {name} (long long){number}\n")),
        toml::Value::Float(number) => Ok(format!("#define {name} {number:?}\n")),
        toml::Value::String(text) => Ok(format!("#define {name} \"{text}\"\n")),
        _ => Err(manifest
            .error(value.span(), "a parameter is a number or a string")
            .help("write it like 100_000")),
    };
    info.params.iter().map(define).collect()
}

fn solution(problem: &Problem, table: &SolutionTable) -> Result<Solution> {
    let verdicts = |expected| match expected {
        Expected::Ac => &[Verdict::Accepted][..],
        Expected::Wa => &[Verdict::WrongAnswer, Verdict::OutputLimitExceeded],
        Expected::Re => &[Verdict::RunTimeError, Verdict::MemoryLimitExceeded],
        Expected::Tle => &[Verdict::TimeLimitExceeded],
    };
    let allowed = [
        Some(Expected::Ac),
        table.expect,
        table.allow_wa.then_some(Expected::Wa),
        table.allow_re.then_some(Expected::Re),
        table.allow_tle.then_some(Expected::Tle),
    ];
    let permitted: Vec<_> = allowed
        .into_iter()
        .flatten()
        .flat_map(verdicts)
        .copied()
        .collect();
    let expectation = Expectation {
        bound: match table.expect {
            Some(Expected::Tle) => Some(Bound::Upper),
            _ => (permitted == [Verdict::Accepted]).then_some(Bound::Lower),
        },
        permitted: Some(permitted),
        required: table.expect.map(|expected| verdicts(expected).to_vec()),
        ..Expectation::default()
    };
    let path = file_in(problem, Path::new("sol").join(&table.name))?;
    let driver = table
        .function
        .then(|| file_in(problem, "grader/grader.cpp"));
    Ok(Solution {
        driver: driver.transpose()?,
        ..Solution::with_expectations(text::inline(&table.name), path, vec![expectation])
    })
}

/// The SHA-256 of each case file, by its name. `None` if the problem has no such list yet.
fn read_checksums(problem: &Problem) -> Result<Option<BTreeMap<String, String>>> {
    if !problem.folder.join(CHECKSUMS).exists() {
        return Ok(None);
    }
    let path = file_in(problem, CHECKSUMS)?;
    serde_json::from_str(TextFile::read(&path)?.text()).map_err(|error| {
        let message = format!("{} is not a list of checksums: {error}", text::path(&path));
        Diagnostic::bad_input(text::inline(message))
            .file(&path)
            .help("restore it from the repository")
    })
}

fn read_cases(
    manifest: &TextFile,
    tests: &[TestTable],
    problem: &mut Problem,
) -> Result<Vec<ListedCase>> {
    let mut checksums = read_checksums(problem)?;
    let stale_checksums = |what: String| {
        Diagnostic::bad_input(format!("{CHECKSUMS} {what}"))
            .file(&problem.folder.join(CHECKSUMS))
            .help("write it again with Library Checker's `generate.py --dev`")
    };
    let mut generators = Vec::new();
    let mut names = HashSet::new();
    let mut cases = Vec::new();
    for test in tests {
        let written = Path::new(test.name.get_ref());
        let error = |message: &str, help| manifest.error(test.name.span(), message).help(help);
        if test.number > MAX_CASES - cases.len() {
            return Err(error(
                &format!("there are more than {MAX_CASES} cases"),
                "make fewer",
            ));
        }
        let generator = match written.extension().and_then(|end| end.to_str()) {
            Some("in") => None,
            Some("cpp") => Some(Arc::from(file_in(problem, Path::new("gen").join(written))?)),
            _ => return Err(error("this is no .cpp or .in file", "name a file in gen/")),
        };
        // A generator's argument is its seed, though some take only the numbers that they are given.
        generators.extend(generator.iter().map(|generator| GeneratorCommand {
            may_fail: true,
            ..GeneratorCommand::new(Arc::clone(generator), vec!["{seed}".into()])
        }));
        let stem = text::name(written.file_stem().unwrap_or_default());
        for index in 0..test.number {
            let name = format!("{stem}_{index:02}");
            if !names.insert(name.clone()) {
                return Err(error(
                    "another entry makes cases of this name",
                    "rename one",
                ));
            }
            let recipe = match &generator {
                Some(generator) => InputRecipe::Run {
                    generator: Arc::clone(generator),
                    arguments: vec![index.to_string()],
                    file: None,
                },
                None => {
                    let folder = written.parent().unwrap_or(written);
                    let path = file_in(
                        problem,
                        Path::new("gen").join(folder).join(format!("{name}.in")),
                    )?;
                    let bytes = Content::load(&path, ReadMode::Text)?.head(u64::MAX);
                    InputRecipe::Text(
                        String::from_utf8_lossy(&bytes.map_err(content::unreadable)?).into(),
                    )
                }
            };
            let [input, answer] = ["in", "out"].map(|side| {
                let file = format!("{name}.{side}");
                let checksum = checksums.as_mut().map(|all| {
                    let checksum = all.remove(&file);
                    checksum.ok_or_else(|| stale_checksums(format!("does not list {file}")))
                });
                (problem.folder.join(side).join(file), checksum.transpose())
            });
            let is_sample = stem == "example";
            cases.push(ListedCase {
                recipe: Some(recipe),
                checksums: input
                    .1?
                    .zip(answer.1?)
                    .map(|(input, answer)| Checksums { input, answer }),
                visibility: Visibility::new(is_sample, is_sample),
                ..ListedCase::new(name, input.0, answer.0)
            });
        }
    }
    if let Some(file) = checksums.iter().flat_map(BTreeMap::keys).next() {
        return Err(stale_checksums(format!(
            "lists {}, which no test makes",
            text::inline(file)
        )));
    }
    for side in ["in", "out"].map(|side| problem.folder.join(side)) {
        if side.symlink_metadata().is_ok() {
            folder::require_inside(&side, &problem.folder)?;
            folder::files(&side, &problem.folder)?;
        }
    }
    problem.generators = generators;
    Ok(cases)
}
