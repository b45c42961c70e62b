//! Reading `[expect]`: the verdicts and the score that a solution must get.

use std::path::PathBuf;

use super::NativeLoader;
use super::manifest::{ExpectEntry, ExpectTable, OneOrMore};
use crate::problem::expectations::Glob;
use crate::problem::{Expectation, Problem};
use crate::support::diagnostic::Result;
use crate::support::text;
use crate::support::text_file::Spanned;
use crate::support::verdict::Verdict;

/// What the manifest expects of one solution.
#[derive(Debug)]
pub struct ExpectedResult {
    /// The overall verdicts, if they are not those of the solution's folder.
    pub permitted: Option<Vec<Verdict>>,
    pub expectations: Vec<Expectation>,
}

/// Reads one entry. Also returns the solution's name.
pub fn read(
    loader: &NativeLoader,
    problem: &Problem,
    name: &Spanned<String>,
    entry: ExpectEntry,
) -> Result<(String, ExpectedResult)> {
    let origin = loader.origin(name);
    let path = loader.existing(&problem.solutions, name.get_ref(), &origin)?;
    let parts: PathBuf = path.iter().skip(problem.solutions.iter().count()).collect();
    let table = match entry {
        ExpectEntry::Verdicts(verdicts) => ExpectTable {
            verdicts: Some(verdicts),
            ..ExpectTable::default()
        },
        ExpectEntry::Table(table) => table,
    };
    let permitted = table.verdicts.map(OneOrMore::into_vec);
    let groups = Vec::from_iter(
        table
            .groups
            .into_iter()
            .map(|(group, verdicts)| (group, verdicts.into_vec())),
    );
    let mut lists = permitted
        .iter()
        .chain(groups.iter().map(|(_, verdicts)| verdicts));
    if lists.any(Vec::is_empty) || parts.iter().count() != 2 {
        let help = "write it like \"accepted/slow.py\" = [\"AC\", \"TLE\"]";
        return Err(origin
            .error("this permits no solution any verdict")
            .help(help));
    }
    let mut expectations = Vec::new();
    for (group, verdicts) in groups {
        let no_group = || {
            origin
                .error(format!("`{}` is not a group's name", text::inline(&group)))
                .help("name a folder of cases")
        };
        expectations.push(Expectation {
            cases: Some(Glob::new(&group).ok_or_else(no_group)?),
            verdicts: Some(verdicts),
            ..Expectation::default()
        });
    }
    if let Some(score) = table.score.map(OneOrMore::into_vec) {
        let possible = 0.0..=problem.scoring.full_marks();
        if !(matches!(score.len(), 1 | 2)
            && score.is_sorted()
            && score.iter().all(|points| possible.contains(points)))
        {
            let message = format!("a score here is from 0 to {}", possible.end());
            return Err(origin
                .error(message)
                .help("write score = 30, or score = [30, 60] for a range"));
        }
        expectations.push(Expectation {
            score: Some(score[0]..=score[score.len() - 1]),
            ..Expectation::default()
        });
    }
    Ok((
        text::name(parts),
        ExpectedResult {
            permitted,
            expectations,
        },
    ))
}
