//! Joins a homework's uploads into students when there is no roster to name them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::names::HomeworkNames;
use crate::commands::grade::import::rows::PendingRow;
use crate::commands::grade::import::upload::StudentUpload;
use crate::commands::grade::import::words::{is_work_word, words};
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

/// Two folders with the same inner folders may be two batches of the same students. In a template that
/// students fill in, each inner folder would be for the same problems.
pub fn refuse_batches(uploads: &[StudentUpload], names: &HomeworkNames) -> Result<()> {
    let mut first_holders = HashMap::new();
    for upload in uploads.iter().filter(|upload| upload.export.is_none()) {
        let mut problems_in = BTreeMap::<_, HashSet<_>>::new();
        for file in upload.parts.iter().flat_map(|part| &part.contents.files) {
            let mut parts = file.name.iter().map(text::name);
            if let (Some(folder), Some(name)) = (parts.next(), parts.next_back())
                && !words(&folder).iter().any(|word| is_work_word(word))
                && names.of_folder(&folder).is_none()
                && let Some(problem) = names.of_file("", name.as_ref(), &[], &[])
            {
                problems_in.entry(folder).or_default().insert(problem);
            }
        }
        if problems_in.len() < 2 {
            continue;
        }
        for (folder, problems) in problems_in {
            let (first, earlier) = first_holders
                .entry(folder.clone())
                .or_insert((upload, problems.clone()));
            if problems.is_disjoint(earlier) {
                let message = format!(
                    "{} and {} both have a folder {folder}, so each may hold several students",
                    text::inline(&first.name),
                    text::inline(&upload.name)
                );
                return Err(Diagnostic::bad_input(message)
                    .help("pass --roster, or say with --one-per what one student's work is"));
            }
        }
    }
    Ok(())
}
