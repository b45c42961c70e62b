//! Finding the inputs and answers in a problem's folder, and the order that cases run in.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{CaseSource, ListedCase, Problem, Visibility, pairing};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{folder, text};

/// The folder in a problem's own that holds its solutions, and no cases.
pub(super) const SOLUTIONS: &str = "solutions";
/// The folder of files for students, which holds no cases.
pub const ATTACHMENTS: &str = "attachments";

/// The files of one case. Paths are relative to the problem's folder.
pub struct CaseFiles {
    pub name: String,
    pub input: PathBuf,
    pub answer: Option<PathBuf>,
    pub visibility: Visibility,
}

pub struct CaseListing {
    pub cases: Vec<CaseFiles>,
    /// Answers that have no input.
    pub strays: Vec<PathBuf>,
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

/// Whether a case runs before the others. Its [`Visibility`] is decided separately.
pub(super) fn starts_with_sample(name: &str) -> bool {
    let start = name.get(..6);
    start.is_some_and(|start| start.eq_ignore_ascii_case("sample"))
}

/// The first folder in a case's name. Empty if the case is in no folder.
pub fn group_of(name: &str) -> &str {
    name.split_once('/').map_or("", |(group, _)| group)
}

impl Problem {
    /// Whether the cases are files under any of the usual names. A snapshot has given them the names
    /// of juror's own format.
    pub fn has_loose_tests(&self) -> bool {
        matches!(self.cases, CaseSource::Folder) && self.case_settings.is_none() && !self.is_frozen
    }

    /// Lists the case files. Beside a manifest, each `.in` is paired with its `.ans`, or else its `.out`.
    pub fn list_cases(&self) -> Result<CaseListing> {
        if !matches!(self.cases, CaseSource::Folder) {
            let files = |case: &ListedCase| CaseFiles {
                name: case.name.clone(),
                input: case.input.clone(),
                answer: Some(case.answer.clone()),
                visibility: case.visibility,
            };
            let cases = self.listed_cases().iter().map(files).collect();
            let strays = Vec::new();
            return Ok(CaseListing { cases, strays });
        }
        let mut files = folder::files(&self.folder, &self.boundary)?;
        files.retain(|path| !path.starts_with(ATTACHMENTS));
        if self.has_loose_tests() {
            files.retain(|path| {
                let is_a_tools = path.iter().rev().skip(1).any(folder::is_made_by_tools);
                !is_a_tools
                    || ["in", "ans", "out"]
                        .iter()
                        .any(|end| has_extension(path, end))
            });
            return pairing::pair(&self.folder, &files);
        }
        files.retain(|path| !path.starts_with(SOLUTIONS));
        let mut answers = HashMap::new();
        for extension in ["out", "ans"] {
            let found = files.extract_if(.., |path| has_extension(path, extension));
            answers.extend(found.map(|path| (path.with_extension("").into_os_string(), path)));
        }
        let inputs = Vec::from_iter(files.extract_if(.., |path| has_extension(path, "in")));

        let mut names = HashSet::new();
        let mut cases = Vec::with_capacity(inputs.len());
        for input in inputs {
            let stem = input.with_extension("");
            let name = text::name(&stem);
            if !names.insert(name.clone()) {
                let path = self.folder.join(input);
                let message = format!(
                    "{} is a second input for the case {name}",
                    text::path(&path)
                );
                return Err(Diagnostic::bad_input(message)
                    .file(&path)
                    .help("rename or remove one"));
            }
            let answer = answers.remove(stem.as_os_str());
            cases.push(CaseFiles {
                visibility: Visibility::from_name(&name),
                name,
                input,
                answer,
            });
        }
        if !self.is_frozen {
            files.extend(answers.values().cloned());
            files.sort();
            pairing::refuse_loose_pair(&self.folder, &files, &cases)?;
        }
        // A lone `.out` may be a compiled program, unless the other answers are named that way too.
        let mut paired = cases.iter().filter_map(|case| case.answer.as_ref());
        let answers_end_in_out = paired.any(|path| has_extension(path, "out"));
        let is_answer = |path: &PathBuf| {
            has_extension(path, "ans") || answers_end_in_out && !path.ends_with("a.out")
        };
        let mut strays = Vec::from_iter(answers.into_values().filter(is_answer));
        strays.sort();
        Ok(CaseListing { cases, strays })
    }

    /// Sorts cases into judging order. Names that start with `sample` come first, then groups in
    /// the manifest's order, then the rest by name. Within a group, the manifest's cases come
    /// first, in the manifest's order, and then the others by name.
    pub fn sort_cases<T>(&self, cases: &mut [T], name: impl Fn(&T) -> &str) {
        let mut group_positions = HashMap::new();
        let mut case_positions = HashMap::new();
        for (position, recipe) in self.recipes.iter().enumerate() {
            group_positions
                .entry(group_of(&recipe.name))
                .or_insert(position);
            case_positions.insert(recipe.name.as_str(), position);
        }
        cases.sort_by(|a, b| text::natural_order(name(a), name(b)));
        cases.sort_by_cached_key(|case| {
            let name = name(case);
            let position =
                |positions: &HashMap<_, _>, key| positions.get(key).copied().unwrap_or(usize::MAX);
            (
                !starts_with_sample(name),
                position(&group_positions, group_of(name)),
                position(&case_positions, name),
            )
        });
    }
}
