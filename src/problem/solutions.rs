//! A problem's reference solutions, and the verdicts that each may get.

use std::path::{Path, PathBuf};

use super::Problem;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::Languages;
use crate::verdict::Verdict;
use crate::{folder, text};

/// The folders of reference solutions, and the verdicts that each permits.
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

pub struct Solution {
    /// Its path below the solutions folder.
    pub name: String,
    pub path: PathBuf,
    pub permitted: Vec<Verdict>,
}

impl Problem {
    /// Its path below the problem's solutions, or else its file's name.
    pub fn name_of_program(&self, given: &Path) -> String {
        let path = folder::resolve(given).unwrap_or_else(|_| given.to_owned());
        let below_solutions = path.strip_prefix(&self.solutions).ok();
        let own_name = given.file_name().or(path.file_name()).unwrap_or_default();
        text::name(below_solutions.unwrap_or(own_name.as_ref()))
    }

    /// The reference solutions, kind by kind.
    pub fn list_solutions(&self, languages: &Languages) -> Result<Vec<Solution>> {
        let mut ranked = Vec::new();
        for kind in folder::children(&self.solutions)? {
            let kind_name = kind.file_name().unwrap_or_default();
            let rank = KINDS
                .iter()
                .position(|(name, _)| kind_name.eq_ignore_ascii_case(name));
            let Some(rank) = rank.filter(|_| kind.is_dir()) else {
                // Notes may lie here, but a solution that would never be run may not.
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
                let own = self.expectations.get(&name).map(Vec::as_slice);
                let permitted = own.unwrap_or(KINDS[rank].1).to_vec();
                ranked.push((
                    rank,
                    Solution {
                        name,
                        path,
                        permitted,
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
