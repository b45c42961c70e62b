//! Summary figures for a class: counts of results, the mean score, and the most common failures.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::judge::outcome::GradeRow;
use crate::support::verdict::Verdict;

/// How many rows have each result: verdicts in their usual order, then the rest.
pub fn results(rows: &[GradeRow]) -> Vec<(&'static str, usize)> {
    let mut counts: Vec<_> = Verdict::ALL.map(|verdict| (verdict.code(), 0)).into();
    for result in rows.iter().map(GradeRow::result) {
        match counts.iter_mut().find(|(known, _)| *known == result) {
            Some((_, count)) => *count += 1,
            None => counts.push((result, 1)),
        }
    }
    counts.retain(|(_, count)| *count > 0);
    counts
}

/// "72.5 of 100", over the students who have a score.
pub fn mean_score(rows: &[GradeRow]) -> Option<String> {
    let scores: Vec<_> = rows
        .iter()
        .filter(|row| !row.unmatched)
        .filter_map(|row| row.judgement()?.score.as_ref())
        .collect();
    let out_of = scores.first()?.out_of;
    let mean = scores.iter().map(|score| score.points).sum::<f64>() / scores.len() as f64;
    Some(crate::judge::points_of(
        (mean * 10.0).round() / 10.0,
        out_of,
    ))
}

/// The indices of the rows, grouped by first failing case, with the most common case first. `None`
/// stands for a failed build.
pub fn by_first_failure(rows: &[GradeRow]) -> Vec<(Option<&str>, Vec<usize>)> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for (index, row) in rows.iter().enumerate() {
        let has_failed = |verdict| !matches!(verdict, Verdict::Accepted | Verdict::JudgeError);
        if let Some(judgement) = row
            .judgement()
            .filter(|judgement| has_failed(judgement.verdict))
        {
            let case = judgement.first_failure().map(|case| case.name.as_str());
            groups.entry(case).or_default().push(index);
        }
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, indices)| (Reverse(indices.len()), indices[0]));
    groups
}
