//! A problem's solutions, and the verdicts that each may get.

use std::path::{Path, PathBuf};

use super::{Bound, Expectation, Problem};
use crate::program::language::Languages;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::verdict::Verdict;
use crate::support::{folder, text};

/// The folders of solutions, and the verdicts that each permits.
const KINDS: [(&str, &[Verdict]); 6] = {
    use Verdict::*;
    [
        ("accepted", &[Accepted]),
        ("wrong_answer", &[WrongAnswer]),
        ("time_limit_exceeded", &[TimeLimitExceeded]),
        ("run_time_error", &[RunTimeError]),
        ("memory_limit_exceeded", &[MemoryLimitExceeded]),
        (
            "rejected",
            &[
                WrongAnswer,
                TimeLimitExceeded,
                MemoryLimitExceeded,
                OutputLimitExceeded,
                RunTimeError,
            ],
        ),
    ]
};

#[derive(Clone, Debug)]
pub struct Solution {
    /// The path below the solutions folder.
    pub name: String,
    pub path: PathBuf,
    /// The overall verdicts that the solution may get.
    pub permitted: Vec<Verdict>,
    pub expectations: Vec<Expectation>,
    /// The language, by any name that `--language` takes.
    pub language: Option<String>,
    pub entry: Option<String>,
    /// The source with `main`, if the solution is only a function.
    pub driver: Option<PathBuf>,
}

impl Solution {
    /// Whether the solution sets this bound on the time limit, on any case.
    pub fn has_bound(&self, bound: Bound) -> bool {
        self.expectations
            .iter()
            .any(|expectation| expectation.bound == Some(bound))
    }

    /// The path of the accepted solution that is likely to write answers soonest.
    pub(super) fn quickest_accepted(solutions: &[Self], languages: &Languages) -> Option<PathBuf> {
        let is_known = |name: &String| languages.named(name).is_ok();
        let accepted = solutions.iter().filter(|solution| {
            solution.permitted == [Verdict::Accepted] && solution.language.iter().all(is_known)
        });
        // The languages that are compiled to machine code come first in the catalogue.
        let ranked = accepted.filter_map(|solution| {
            let mut all = languages.all().iter();
            let rank = all.position(|language| language.owns(&solution.path))?;
            Some(((solution.language.is_some(), rank), &solution.path))
        });
        ranked
            .min_by_key(|(rank, _)| *rank)
            .map(|(_, path)| path.clone())
    }

    /// A solution whose permitted overall verdicts follow from its expectations.
    pub(super) fn with_expectations(
        name: String,
        path: PathBuf,
        expectations: Vec<Expectation>,
    ) -> Self {
        let mut permitted = Verdict::OF_A_RUN.to_vec();
        for expectation in &expectations {
            let on_each_case = expectation.permitted.as_ref();
            let required = expectation.required.as_ref();
            let must_fail = required.is_some_and(|required| !required.contains(&Verdict::Accepted));
            permitted.retain(|verdict| {
                let is_ruled_out = expectation.cases.is_none()
                    && on_each_case.is_some_and(|on_each_case| !on_each_case.contains(verdict));
                !(is_ruled_out || must_fail && *verdict == Verdict::Accepted)
            });
        }
        Self {
            name,
            path,
            permitted,
            expectations,
            language: None,
            entry: None,
            driver: None,
        }
    }
}

impl Problem {
    /// A program's name in reports: its path below the solutions folder, or else its file name.
    pub fn name_of_program(&self, given: &Path) -> String {
        let path = folder::resolve(given).unwrap_or_else(|_| given.to_owned());
        // A problem with no folder has the empty path, which is a prefix of every path.
        let below_solutions = path.strip_prefix(&self.solutions).ok();
        let below_solutions = below_solutions.filter(|below| below.is_relative());
        let file_name = given.file_name().or(path.file_name()).unwrap_or_default();
        text::name(below_solutions.unwrap_or(file_name.as_ref()))
    }

    /// The jury's solutions, grouped by expected verdict.
    pub fn list_solutions(&self, languages: &Languages) -> Result<Vec<Solution>> {
        if let Some(listed) = &self.listed_solutions {
            return Ok(listed.clone());
        }
        let mut ranked = Vec::new();
        for kind in folder::children(&self.solutions)? {
            let kind_name = kind.file_name().unwrap_or_default();
            let rank = KINDS
                .iter()
                .position(|(name, _)| kind_name.eq_ignore_ascii_case(name));
            let Some(rank) = rank.filter(|_| kind.is_dir()) else {
                // Other files are ignored, but a misplaced solution would silently never run.
                if kind.is_dir() || languages.of_file(&kind).is_some() {
                    return Err(misplaced(&kind));
                }
                continue;
            };
            let is_notes = |path: &PathBuf| {
                path.extension()
                    .is_some_and(|end| end.eq_ignore_ascii_case("md"))
            };
            for path in folder::children(&kind)?
                .into_iter()
                .filter(|path| !is_notes(path))
            {
                folder::require_inside(&path, &self.boundary)?;
                let name =
                    text::name(Path::new(kind_name).join(path.file_name().unwrap_or_default()));
                let overridden = self
                    .expected
                    .get(&name)
                    .and_then(|expected| expected.permitted.as_deref());
                let permitted = overridden.unwrap_or(KINDS[rank].1).to_vec();
                let bound = match permitted[..] {
                    [Verdict::Accepted] => Some(Bound::Lower),
                    [Verdict::TimeLimitExceeded] => Some(Bound::Upper),
                    _ => None,
                };
                let mut expectations = vec![Expectation {
                    bound,
                    ..Expectation::default()
                }];
                expectations.extend(
                    self.expected
                        .get(&name)
                        .iter()
                        .flat_map(|expected| expected.expectations.clone()),
                );
                ranked.push((
                    rank,
                    Solution {
                        permitted,
                        ..Solution::with_expectations(name, path, expectations)
                    },
                ));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        Ok(ranked.into_iter().map(|(_, solution)| solution).collect())
    }
}

fn misplaced(path: &Path) -> Diagnostic {
    let kinds: Vec<_> = KINDS.iter().map(|(name, _)| *name).collect();
    let message = format!("{} does not say which verdict to expect", text::path(path));
    Diagnostic::bad_input(message).file(path).help(format!(
        "keep each solution in a folder called one of: {}",
        kinds.join(", ")
    ))
}
