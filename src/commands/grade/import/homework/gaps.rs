//! A problem that a student seems to have left out, and that an upload of nobody's would fill.

use std::collections::BTreeMap;

use crate::commands::grade::import::rows::PendingRow;
use crate::judge::outcome::{GradeRow, RowStatus};
use crate::program::{Source, SourceOptions};
use crate::support::text;

/// Keeps such a problem from counting as 0. `students` has the rows for each entry of `pending`.
pub fn put_in_doubt(
    pending: &[PendingRow],
    students: &mut [Vec<(GradeRow, Option<Source>)>],
    options: SourceOptions,
) {
    // One upload for each set of problems is enough.
    let mut strays = BTreeMap::new();
    for (pending, rows) in pending.iter().zip(&*students) {
        if !pending.is_anybodys {
            continue;
        }
        let handed_in =
            (0..rows.len()).filter(|&index| rows[index].0.status() != RowStatus::Missing);
        let mut sets = vec![Vec::from_iter(handed_in)];
        // A program that names no problem may be for any one.
        let is_misnamed = |&index: &usize| {
            let row = &rows[index].0;
            let mut files = row.all_files.iter();
            row.status() == RowStatus::Misnamed && files.any(|file| options.is_code(&file.name))
        };
        sets.extend((0..rows.len()).filter(is_misnamed).map(|index| vec![index]));
        sets.push(Vec::from_iter(
            (0..rows.len()).filter(|&index| rows[index].1.is_some()),
        ));
        for problems in sets.into_iter().filter(|problems| !problems.is_empty()) {
            strays.entry(problems).or_insert(pending.uploads[0].key());
        }
    }
    for (pending, rows) in pending.iter().zip(students) {
        if pending.uploads.is_empty() || rows[0].0.unmatched {
            continue;
        }
        let is_missing = |&index: &usize| rows[index].0.status() == RowStatus::Missing;
        let fitting = strays
            .iter()
            .find(|(problems, _)| problems.iter().all(is_missing));
        let Some((_, upload)) = fitting else { continue };
        let note = format!(
            "`{}` may be this student's; --assign gives it to a student or to nobody",
            text::inline(upload)
        );
        for (row, _) in rows {
            row.may_have_more = true;
            row.notes.push(note.clone());
        }
    }
}
