//! Pairs the inputs and the answers in a folder of tests that has no manifest.
//!
//! An input and its answer have the same path but for words such as `in` and `out`. The input may
//! lack such a word, as Polygon's `01` does beside `01.a`.

mod names;
mod overlooked;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::files::SOLUTIONS;
use super::{CaseFiles, CaseListing, Visibility};
use crate::support::content::{Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{folder, text};
use names::{Side, TestName};
pub use overlooked::refuse_loose_pair;

/// The name of a case whose files are just `input.txt` and `output.txt`.
const UNNAMED: &str = "test";
const NOT_TESTS: [&str; 5] = ["readme", "license", "makefile", "statement", "notes"];

struct TestFile {
    path: PathBuf,
    name: TestName,
}

struct Pair {
    name: String,
    input: TestFile,
    answer: Option<TestFile>,
}

struct Pairing<'a> {
    root: &'a Path,
    pairs: Vec<Pair>,
}

/// Pairs `files`, which are relative to `root`.
pub fn pair(root: &Path, paths: &[PathBuf]) -> Result<CaseListing> {
    overlooked::refuse_unopened(root)?;
    let tests = paths.iter().filter(|path| !path.starts_with(SOLUTIONS));
    let files = tests.cloned().filter_map(|path| {
        let name = TestName::of(&text::name(&path))?;
        Some(TestFile { path, name })
    });
    let mut pairing = Pairing {
        root,
        pairs: Vec::new(),
    };
    let left = pairing.pair_by(files.collect(), |name| name.case.clone(), |name| &name.case)?;
    let left = pairing.pair_by(left, TestName::loose_key, |name| &name.bare)?;
    let strays = pairing.account_for(left)?;
    let cases = pairing.into_cases()?;
    let listing = CaseListing { cases, strays };
    if listing.strays.is_empty() && 2 * listing.cases.len() < paths.len() {
        overlooked::refuse(root, paths, &listing)?;
    }
    Ok(listing)
}

/// Whether the file is a compiled program, which may well be called `main` or `a.out`.
fn is_executable(file: &Path) -> bool {
    folder::read_up_to(file, 4).is_ok_and(|start| start == b"\x7fELF")
}

impl Pairing<'_> {
    /// Pairs the files that have the same key, and returns the others.
    fn pair_by(
        &mut self,
        files: Vec<TestFile>,
        key: impl Fn(&TestName) -> String,
        case_name: impl Fn(&TestName) -> &String,
    ) -> Result<Vec<TestFile>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for file in files {
            groups.entry(key(&file.name)).or_default().push(file);
        }
        let mut left = Vec::new();
        for mut group in groups.into_values() {
            let is_usual =
                matches!(&group[..], [a, b] if a.name.side().zip(b.name.side()).is_some());
            if !is_usual {
                group.retain(|file| !is_executable(&self.root.join(&file.path)));
            }
            let mut take =
                |side| Vec::from_iter(group.extract_if(.., |file| file.name.side() == side));
            let mut answers = take(Some(Side::Answer));
            let mut inputs = take(Some(Side::Input));
            if inputs.is_empty() {
                inputs = group;
            }
            if inputs.is_empty() || answers.is_empty() {
                left.extend(inputs.into_iter().chain(answers));
                continue;
            }
            if let [first, second, ..] = &inputs[..] {
                return Err(self.second_input(first, second));
            }
            let input = inputs.remove(0);
            let answer = answers.remove(0);
            for other in &answers {
                self.require_same_answer(&input, &answer, other)?;
            }
            self.pairs.push(Pair {
                name: case_name(&input.name).clone(),
                input,
                answer: Some(answer),
            });
        }
        Ok(left)
    }

    /// Keeps each unpaired input as a case without an answer. Returns the unpaired answers.
    fn account_for(&mut self, left: Vec<TestFile>) -> Result<Vec<PathBuf>> {
        if left.is_empty() {
            return Ok(Vec::new());
        }
        let kind = |file: &TestFile| {
            let extension = file.path.extension().map(ToOwned::to_owned);
            (file.path.parent().map(Path::to_owned), extension)
        };
        let mut unmarked_kinds = BTreeSet::new();
        let mut answer_markers = BTreeSet::from(["ans"]);
        let mut by_key = BTreeMap::new();
        for pair in &self.pairs {
            if pair.input.name.marker.is_none() {
                unmarked_kinds.insert(kind(&pair.input));
            }
            let markers = pair.answer.iter().flat_map(|answer| &answer.name.marker);
            answer_markers.extend(markers.map(|(_, word)| word.as_str()));
            by_key.insert(pair.input.name.loose_key(), pair);
        }
        let mut strays = Vec::new();
        let mut unanswered = Vec::new();
        for file in left
            .into_iter()
            .filter(|file| !is_executable(&self.root.join(&file.path)))
        {
            match &file.name.marker {
                Some((Side::Input, _)) => unanswered.push(file),
                // A file with another word, or an `a.out`, may be what some program wrote.
                Some((Side::Answer, word)) => {
                    if answer_markers.contains(word.as_str()) && !file.path.ends_with("a.out") {
                        strays.push(file.path);
                    } else if let Some(pair) = by_key.get(&file.name.loose_key())
                        && let Some(answer) = &pair.answer
                    {
                        self.require_same_answer(&pair.input, answer, &file)?;
                    }
                }
                None => {
                    let stem = file.path.file_stem().unwrap_or_default();
                    let is_document = NOT_TESTS.iter().any(|name| stem.eq_ignore_ascii_case(name));
                    if unmarked_kinds.contains(&kind(&file)) && !is_document {
                        unanswered.push(file);
                    }
                }
            }
        }
        self.pairs.extend(unanswered.into_iter().map(|input| Pair {
            name: input.name.case.clone(),
            input,
            answer: None,
        }));
        Ok(strays)
    }

    fn into_cases(mut self) -> Result<Vec<CaseFiles>> {
        for pair in self.pairs.iter_mut().filter(|pair| pair.name.is_empty()) {
            pair.name = UNNAMED.into();
        }
        self.pairs.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some(same) = self.pairs.windows(2).find(|two| two[0].name == two[1].name) {
            return Err(self.second_input(&same[0].input, &same[1].input));
        }
        // The folder that was named, or the only one in a zip, is no part of a case's name.
        let root = text::name(self.root.file_name().unwrap_or_default());
        let are_all_secret = Visibility::is_folder_of_secrets(&root);
        let case = |pair: Pair| CaseFiles {
            visibility: if are_all_secret {
                Visibility::Secret
            } else {
                Visibility::from_name(&pair.name)
            },
            name: pair.name,
            input: pair.input.path,
            answer: pair.answer.map(|answer| answer.path),
        };
        Ok(self.pairs.into_iter().map(case).collect())
    }

    fn second_input(&self, first: &TestFile, second: &TestFile) -> Diagnostic {
        let [first, second] = [first, second].map(|file| self.root.join(&file.path));
        let message = format!(
            "{} is a second input for the case of {}",
            text::path(&second),
            text::path(&first)
        );
        Diagnostic::bad_input(message)
            .file(&second)
            .help("rename or remove one")
    }

    fn require_same_answer(&self, input: &TestFile, a: &TestFile, b: &TestFile) -> Result<()> {
        let [input, a, b] = [input, a, b].map(|file| self.root.join(&file.path));
        if Content::load(&a, ReadMode::Lines)? == Content::load(&b, ReadMode::Lines)? {
            return Ok(());
        }
        let message = format!(
            "{} has two answers that differ: {} and {}",
            text::path(&input),
            text::path(&a),
            text::path(&b)
        );
        Err(Diagnostic::bad_input(message)
            .file(&input)
            .help("remove the one that is not the answer, or move it out of the folder"))
    }
}
