//! Keeps one student's `1.py`, `2.py` and `3.py` from going to the students with those ids.

use std::collections::{HashMap, HashSet};

use super::index::RosterIndex;
use super::{Doubt, Match};
use crate::commands::grade::import::upload::StudentUpload;
use crate::commands::grade::import::words::words;
use crate::program;

/// A larger number is seldom a task's.
const MAX_TASK: u64 = 9;

/// What the uploads of one folder show about its numbers.
#[derive(Default)]
struct FolderNumbers {
    small: HashSet<u64>,
    has_larger: bool,
    /// Whether it has other uploads, or may be named after a student.
    is_mixed: bool,
}

/// Withdraws the credit from each upload that has only a small number for a name, unless its folder
/// also has larger numbers, or has just one for every student.
pub fn withdraw(uploads: &[StudentUpload], roster: &RosterIndex, matches: &mut [Match]) {
    let folder_of = |upload: &StudentUpload| {
        let download = upload.parts.first().map(|part| part.download);
        (upload.problem, download)
    };
    let mut folders = HashMap::<_, FolderNumbers>::new();
    for (upload, found) in uploads.iter().zip(&*matches) {
        let folder = folders.entry(folder_of(upload)).or_default();
        match number_of(upload).filter(|_| found.is_ok()) {
            Some(number @ ..=MAX_TASK) => _ = folder.small.insert(number),
            Some(_) => folder.has_larger = true,
            None => folder.is_mixed = true,
        }
        let path = words(&format!("{} {}", upload.root, upload.name));
        folder.is_mixed |= path
            .iter()
            .any(|word| roster.with_name_word(word).is_some());
    }
    for (upload, found) in uploads.iter().zip(matches) {
        let folder = &folders[&folder_of(upload)];
        let is_whole_class = !folder.is_mixed && folder.small.len() == roster.entries.len();
        if let Ok(credit) = found
            && number_of(upload).is_some_and(|number| number <= MAX_TASK)
            && !folder.has_larger
            && !is_whole_class
        {
            let why = "its name may be the number of a task";
            *found = Err(Doubt {
                may_name_nobody: true,
                ..Doubt::new(why, credit.students.clone())
            });
        }
    }
}

fn number_of(upload: &StudentUpload) -> Option<u64> {
    let name = program::without_copy_number(&upload.owner);
    name.parse().ok().filter(|_| upload.export.is_none())
}
