//! A student's row of the matrix, as a few SVG paths: an element for each case would make a large
//! class's page too heavy to use.

use std::collections::HashMap;
use std::fmt::Write;

use crate::judge::Judgement;
use crate::problem::group_of;
use crate::support::verdict::Verdict;

/// Each case's column.
pub type CaseColumns<'a> = HashMap<&'a str, usize>;

pub fn columns(case_names: &[String]) -> CaseColumns<'_> {
    case_names.iter().map(String::as_str).zip(0..).collect()
}

/// The heading: each group, and how many columns it takes.
pub fn groups(case_names: &[String]) -> Vec<(&str, usize)> {
    let runs = case_names.chunk_by(|a, b| group_of(a) == group_of(b));
    runs.map(|run| (group_of(&run[0]), run.len())).collect()
}

/// For each verdict, a line through the columns that got it.
pub fn paths(judgement: &Judgement, columns: &CaseColumns) -> Vec<(Verdict, String)> {
    let verdicts: Vec<_> = judgement
        .cases
        .iter()
        .map(|case| (columns[case.name.as_str()], case.run_result.verdict))
        .collect();
    let mut paths = Verdict::ALL.map(|verdict| (verdict, String::new()));
    for run in verdicts.chunk_by(|a, b| *b == (a.0 + 1, a.1)) {
        if let Some((_, path)) = paths.iter_mut().find(|(verdict, _)| *verdict == run[0].1) {
            _ = write!(path, "M{} 0h{}", run[0].0, run.len());
        }
    }
    paths
        .into_iter()
        .filter(|(_, path)| !path.is_empty())
        .collect()
}
