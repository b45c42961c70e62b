//! What the times inside Moodle's zips show. They are in an unknown zone, and are either all the time of
//! the download, or each that of its file's upload.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use jiff::civil::DateTime;
use jiff::{SignedDuration, Timestamp};

use super::archive::OUTER_BUDGET;
use super::exports::{self, CourseSite};
use super::unreadable::is_online_text;
use crate::support::archive::Archive;
use crate::support::spool::FileSlice;

const MAX_DOWNLOAD_TIME: SignedDuration = SignedDuration::from_hours(1);

#[derive(Default)]
pub struct ExportTimes {
    /// `None` if a path is a folder, which may hold a newer export.
    pub newest: Option<DateTime>,
    /// The last upload under each of Moodle's ids, from the zips that have the times of uploads. In a zip
    /// that was saved well after the worksheet, an upload may be as late as the download.
    pub uploads: HashMap<String, DateTime>,
    /// For each of Moodle's ids, the last time in the earliest zip that has work under it.
    pub first_seen: HashMap<String, DateTime>,
}

impl ExportTimes {
    pub fn read(paths: &[PathBuf], worksheet: &Path) -> Self {
        let mut all = Self::default();
        for path in paths {
            let entries = times_in(path).unwrap_or_default();
            let times = || entries.iter().map(|&(_, time)| time);
            let Some((first, last)) = times().min().zip(times().max()) else {
                continue;
            };
            all.newest = all.newest.max(Some(last));
            for id in entries.iter().filter_map(|(id, _)| id.clone()) {
                let known = all.first_seen.entry(id).or_insert(last);
                *known = last.min(*known);
            }
            let is_newer = saved_at(path)
                .zip(saved_at(worksheet))
                .is_some_and(|(zip, sheet)| zip.duration_since(sheet) > MAX_DOWNLOAD_TIME);
            if is_newer || last.duration_since(first) > MAX_DOWNLOAD_TIME {
                for (id, time) in entries
                    .into_iter()
                    .filter_map(|(id, time)| Some((id?, time)))
                {
                    let known = all.uploads.entry(id).or_insert(time);
                    *known = time.max(*known);
                }
            }
        }
        all.newest
            .take_if(|_| paths.iter().any(|path| path.is_dir()));
        all
    }
}

fn saved_at(file: &Path) -> Option<Timestamp> {
    file.metadata().ok()?.modified().ok()?.try_into().ok()
}

/// The id and the time of each file. An online text has no id here, since it was never a file with a time.
fn times_in(path: &Path) -> Option<Vec<(Option<String>, DateTime)>> {
    let file = FileSlice::whole(File::open(path).ok()?).ok()?;
    let entries = Archive::open(file, OUTER_BUDGET.entries)
        .ok()?
        .entries()
        .ok()?;
    let files = entries.iter().filter(|entry| !entry.is_folder());
    let timed = files.filter_map(|entry| {
        let mut labels = entry.parts().filter_map(exports::label);
        let label = labels.find(|label| label.site == CourseSite::Moodle)?;
        Some((
            Some(label.id).filter(|_| !is_online_text(entry.name.as_ref())),
            entry.modified?,
        ))
    });
    Some(timed.collect())
}
