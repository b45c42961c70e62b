//! Protects the marks in the feedback zip that an upload is about to replace.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::report::feedback::StudentPage;
use crate::support::archive::Archive;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::MIB;
use crate::support::spool::FileSlice;
use crate::support::text;

const MAX_PAGES: usize = 100_000;
const MAX_PAGE_BYTES: u64 = 16 * MIB;

/// Refuses to replace a mark whose work this run lacks. `pages` have their names in the new zip.
pub fn refuse_to_erase_marks(path: &Path, pages: &[(String, &StudentPage)]) -> Result<()> {
    // The name and the id come first. Canvas's number of the file changes with each attempt.
    let owner = |name: &str| Vec::from_iter(name.split('_').take(2)).join("_");
    let pages = HashMap::<_, _>::from_iter(pages.iter().map(|(name, page)| (owner(name), *page)));
    let find = || -> io::Result<_> {
        let mut zip = Archive::open(FileSlice::whole(File::open(path)?)?, MAX_PAGES)?;
        for entry in zip.entries()? {
            let mut earlier = String::new();
            zip.reader(&entry, MAX_PAGE_BYTES)?
                .read_to_string(&mut earlier)?;
            let page = pages.get(&owner(&entry.name));
            if let Some(page) = page.filter(|page| {
                page.would_erase_mark_in(&earlier) || page.lacks_attempt_in(&earlier)
            }) {
                return Ok(Some(page.row.title()));
            }
        }
        Ok(None)
    };
    let Ok(Some(student)) = find() else {
        return Ok(());
    };
    let message = format!(
        "{} has a mark of {} for work that is not in this run",
        text::path(path),
        text::inline(student)
    );
    Err(Diagnostic::bad_input(message)
        .file(path)
        .help("name the earlier download too; if that mark no longer holds, remove the file"))
}
