//! Without a roster, a student whose uploads are not all named alike has several rows. None of them
//! gets a total.

use std::collections::{BTreeMap, HashMap};

use super::names::HomeworkNames;
use crate::commands::grade::import::rows::PendingRow;
use crate::commands::grade::import::upload::StudentUpload;
use crate::commands::grade::import::words::{joined, words};
use crate::judge::outcome::{GradeRow, RowStatus};
use crate::program::Source;

/// The most words of a row's name that are compared.
const MAX_WORDS: usize = 12;
/// Each row with a gap is compared with every other.
const MAX_ROWS_WITH_GAPS: usize = 1000;
/// Shorter names are one letter away from too many others.
const MIN_NAME_LEN: usize = 6;

/// A row that is not from an export, whose ids would tell students apart.
struct LooseRow {
    index: usize,
    name: String,
    is_handed_in: Vec<bool>,
    /// Whether an upload of it is for one problem, so that there should be more.
    comes_in_pieces: bool,
}

impl LooseRow {
    fn shares_a_problem_with(&self, other: &Self) -> bool {
        let mut problems = self.is_handed_in.iter().zip(&other.is_handed_in);
        problems.any(|(&one, &other)| one && other)
    }
}

/// `students` has the rows for each entry of `pending`.
pub fn put_in_doubt(
    pending: &[PendingRow],
    students: &mut [Vec<(GradeRow, Option<Source>)>],
    names: &HomeworkNames,
) {
    let is_a_piece = |upload: &&StudentUpload| {
        upload.problem.is_some() || names.without_problems(&upload.owner) != upload.owner
    };
    let has_work = |(row, _): &(GradeRow, _)| row.status() != RowStatus::Missing;
    let loose = pending.iter().enumerate();
    let loose = loose.filter(|(_, pending)| pending.uploads[0].export.is_none());
    let rows = Vec::from_iter(loose.map(|(index, pending)| LooseRow {
        index,
        name: pending.row().name().to_owned(),
        is_handed_in: students[index].iter().map(has_work).collect(),
        comes_in_pieces: pending.uploads.iter().any(is_a_piece),
    }));
    let mut others = BTreeMap::new();
    for (row, other) in [
        with_nested_names(&rows),
        with_matching_gaps(&rows),
        with_typos(&rows),
    ]
    .concat()
    {
        others.entry(row.index).or_insert(other);
        others.entry(other.index).or_insert(row);
    }
    for (index, other) in others {
        let note = format!(
            "`{}` may be the same student; pass --roster, or name their uploads alike",
            other.name
        );
        for ((row, _), &is_there_too) in students[index].iter_mut().zip(&other.is_handed_in) {
            row.may_have_more = true;
            row.has_misfiled_work = is_there_too;
            row.notes.push(note.clone());
        }
    }
}

/// The pairs in which one name is a part of the other, and a problem is missing.
fn with_nested_names(rows: &[LooseRow]) -> Vec<(&LooseRow, &LooseRow)> {
    let by_name = HashMap::<_, _>::from_iter(rows.iter().map(|row| (joined(&row.name), row)));
    let mut pairs = Vec::new();
    for row in rows {
        let mut name = words(&row.name);
        name.truncate(MAX_WORDS);
        // The family name may come first or last.
        let twice = [&name[..], &name[..]].concat();
        let parts = (1..=name.len()).flat_map(|len| twice.windows(len));
        let others = parts.filter_map(|part| by_name.get(&part.concat()));
        pairs.extend(others.map(|&other| (row, other)));
    }
    pairs.retain(|(row, other)| {
        row.index != other.index
            && [row, other]
                .iter()
                .any(|row| row.is_handed_in.contains(&false))
    });
    pairs
}

/// The pairs with no problem in common, of which one row comes in pieces.
fn with_matching_gaps(rows: &[LooseRow]) -> Vec<(&LooseRow, &LooseRow)> {
    // One row of each kind is enough.
    let kinds = rows
        .iter()
        .map(|row| ((&row.is_handed_in, row.comes_in_pieces), row));
    let kinds = BTreeMap::from_iter(kinds);
    let fit = |(row, other): &(&LooseRow, &LooseRow)| {
        row.index != other.index
            && (row.comes_in_pieces || other.comes_in_pieces)
            && !row.shares_a_problem_with(other)
    };
    let first_fit = |row| kinds.values().map(|&other| (row, other)).find(fit);
    rows.iter().filter_map(first_fit).collect()
}

/// The pairs with no problem in common, whose names differ by a slip in a letter.
fn with_typos(rows: &[LooseRow]) -> Vec<(&LooseRow, &LooseRow)> {
    let with_gaps = rows.iter().filter(|row| row.is_handed_in.contains(&false));
    let spelled = with_gaps.take(MAX_ROWS_WITH_GAPS).map(|row| {
        let (letters, digits): (String, String) =
            joined(&row.name).chars().partition(|c| c.is_alphabetic());
        (row, letters, digits)
    });
    let spelled = Vec::from_iter(spelled.filter(|(_, letters, _)| letters.len() >= MIN_NAME_LEN));
    let mut pairs = Vec::new();
    for (at, (row, letters, digits)) in spelled.iter().enumerate() {
        let near = spelled[..at].iter().filter(|other| {
            !row.shares_a_problem_with(other.0)
                && *digits == other.2
                && strsim::osa_distance(letters, &other.1) <= 1
        });
        pairs.extend(near.map(|other| (*row, other.0)));
    }
    pairs
}
