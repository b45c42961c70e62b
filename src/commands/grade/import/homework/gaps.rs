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
        let all = || 0..rows.len();
        let is_handed_in = |&index: &usize| rows[index].0.status() != RowStatus::Missing;
        let is_judged = |&index: &usize| rows[index].1.is_some();
        let mut sets = vec![
            Vec::from_iter(all().filter(is_handed_in)),
            Vec::from_iter(all().filter(is_judged)),
        ];
        // Code that names no problem, or that cannot be run, may be for any one.
        if pending.uploads[0].may_hold_code(options) {
            let open = all().filter(|index| is_handed_in(index) && !is_judged(index));
            sets.extend(open.map(|index| vec![index]));
        }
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
