//! When a Moodle export was downloaded, as far as its zip shows.

use std::fs::File;
use std::path::{Path, PathBuf};

use jiff::civil::DateTime;

use super::archive::OUTER_BUDGET;
use super::exports::{self, CourseSite};
use crate::support::archive::Archive;
use crate::support::spool::FileSlice;

/// The newest time in the exports among `paths`, in an unknown zone. It is either the time of the download
/// or that of the last upload. `None` if a path is a folder, which may hold a newer export.
pub fn newest_in_moodle_exports(paths: &[PathBuf]) -> Option<DateTime> {
    if paths.iter().any(|path| path.is_dir()) {
        return None;
    }
    paths.iter().filter_map(|path| newest_in(path)).max()
}

fn newest_in(path: &Path) -> Option<DateTime> {
    let file = FileSlice::whole(File::open(path).ok()?).ok()?;
    let mut entries = Archive::open(file, OUTER_BUDGET.entries)
        .ok()?
        .entries()
        .ok()?;
    entries.retain(|entry| {
        let mut labels = entry.parts().filter_map(exports::label);
        labels.any(|label| label.site == CourseSite::Moodle)
    });
    entries.iter().filter_map(|entry| entry.modified).max()
}
