//! Joins a homework's uploads into students when there is no roster to name them.

use std::collections::{BTreeSet, HashMap};

use super::names::HomeworkNames;
use crate::commands::grade::import::rows::PendingRow;
use crate::commands::grade::import::upload::StudentUpload;
use crate::commands::grade::import::words::words;
use crate::judge::outcome::{GradeRow, RowStatus};
use crate::program::Source;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

/// Uploads whose names differ only in the problem, and in words for the work, are one student's.
pub fn rows<'a>(
    uploads: &'a [StudentUpload],
    names: &HomeworkNames,
    root: &str,
) -> Result<Vec<PendingRow<'a>>> {
    refuse_numbered_students(uploads, names)?;
    let mut indices = HashMap::new();
    let mut rows: Vec<PendingRow> = Vec::new();
    for upload in uploads {
        let rest = names.without_problems(&upload.owner);
        // Files that are named after the problems alone are the work of whoever has their folder.
        let is_bare_label = upload.inner_names.is_empty()
            && rest == upload.owner
            && names.of_folder(&rest).is_some();
        let name = match &upload.export {
            Some(_) => upload.name.clone(),
            None if upload.problem.is_none() && (rest.is_empty() || is_bare_label) => {
                format!("{}{root}", upload.section)
            }
            None if rest.is_empty() => upload.stem.clone(),
            None => format!("{}{rest}", upload.section),
        };
        let index = *indices
            .entry((name.clone(), upload.site_id()))
            .or_insert(rows.len());
        match rows.get_mut(index) {
            Some(row) => row.uploads.push(upload),
            None => rows.push(PendingRow::of_owner(&name, upload)),
        }
    }
    Ok(rows)
}

/// Leaves the totals of two rows open, if their names differ only in separators or in the order of their words,
/// and each has problems that the other lacks. `students` has the rows for each entry of `pending`.
pub fn doubt_respelled_names(
    pending: &[PendingRow],
    students: &mut [Vec<(GradeRow, Option<Source>)>],
) {
    let mut by_spelling = HashMap::<_, Vec<_>>::new();
    let mut pairs = BTreeSet::new();
    for (index, pending) in pending.iter().enumerate() {
        if pending.uploads[0].export.is_some() {
            continue;
        }
        let mut name = words(pending.row().name());
        for _ in 0..name.len() {
            name.rotate_left(1);
            let alike = by_spelling.entry(name.concat()).or_default();
            pairs.extend(alike.last().map(|&other| (other, index)));
            alike.push(index);
        }
    }
    for (first, second) in pairs {
        let is_missing = |(row, _): &(GradeRow, _)| row.status() == RowStatus::Missing;
        let mut cells = students[first].iter().zip(&students[second]);
        if first == second || !cells.all(|(a, b)| is_missing(a) || is_missing(b)) {
            continue;
        }
        for (own, other) in [(first, second), (second, first)] {
            let note = format!(
                "`{}` may be the same student; spell the names alike, or pass --roster",
                pending[other].row().name()
            );
            for (row, _) in &mut students[own] {
                row.may_have_more = true;
                row.notes.push(note.clone());
            }
        }
    }
}

/// With three problems, the folders `P1` to `P4` may be four students, or one student's tasks.
fn refuse_numbered_students(uploads: &[StudentUpload], names: &HomeworkNames) -> Result<()> {
    let folders = uploads.iter().filter(|upload| {
        upload.export.is_none() && upload.problem.is_none() && !upload.inner_names.is_empty()
    });
    let (tasks, others): (Vec<_>, Vec<_>) =
        folders.partition(|upload| names.without_problems(&upload.owner).is_empty());
    let series = |upload: &StudentUpload| {
        let letters = upload.owner.trim_end_matches(|c: char| c.is_ascii_digit());
        (upload.section.clone(), letters.to_lowercase())
    };
    let tasks =
        HashMap::<_, _>::from_iter(tasks.into_iter().rev().map(|task| (series(task), task)));
    let mut pairs = others
        .into_iter()
        .filter_map(|other| Some((tasks.get(&series(other))?, other)));
    let Some((task, other)) = pairs.next() else {
        return Ok(());
    };
    let message = format!(
        "{} is named like a problem, and {} beside it is not, so they may be students",
        text::inline(&task.name),
        text::inline(&other.name)
    );
    Err(Diagnostic::bad_input(message)
        .help("rename the students' folders, or pass --one-per path if this is one student's work"))
}
