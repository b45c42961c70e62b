//! The changes that bring a problem's case files up to date, and how they are applied.

use std::fs;
use std::path::{Path, PathBuf};

use super::lock;
use crate::support::cache::Cache;
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder::Draft;
use crate::support::{excerpt, text};

#[derive(Clone, Debug)]
pub struct PlannedChange {
    pub path: PathBuf,
    old: Option<Content>,
    new: Option<Content>,
    /// Whether somebody has edited the file since `gen` made it.
    pub(super) undoes_an_edit: bool,
}

impl PlannedChange {
    pub(super) fn new(path: PathBuf, old: Option<Content>, new: Option<Content>) -> Self {
        Self {
            path,
            old,
            new,
            undoes_an_edit: false,
        }
    }

    /// The file's new content. `None` if the file is to be removed.
    #[cfg(feature = "server")]
    pub fn content(&self) -> Option<&Content> {
        self.new.as_ref()
    }

    pub(super) fn is_addition(&self) -> bool {
        self.old.is_none()
    }

    pub fn action(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "add",
            (_, None) => "remove",
            _ => "update",
        }
    }

    /// A diff from the file on disk to its new content.
    pub fn diff(&self) -> String {
        let nothing = Content::from_bytes(b"");
        let side = |content: &Option<Content>| match content {
            Some(content) => (text::path(&self.path), content.clone()),
            None => ("(no file)".to_owned(), nothing.clone()),
        };
        let (old_name, old) = side(&self.old);
        let (new_name, new) = side(&self.new);
        let lines = excerpt::diff_at_first_difference(&old, &new)
            .unwrap_or_else(|error| format!("({error})\n"));
        format!("--- {old_name}\n+++ {new_name}\n{lines}")
    }
}

/// Applies the changes in the problem's `folder`. Every new file is written in full before any file
/// is renamed or removed. Returns a warning for each manual edit that was overwritten.
pub fn apply(cache: &Cache, folder: &Path, changes: &[PlannedChange]) -> Result<Vec<Diagnostic>> {
    // Lock the folder, or one `gen` would remove another's drafts as abandoned.
    let _one_at_a_time = fs::File::open(folder).and_then(|handle| handle.lock().map(|()| handle));
    Draft::remove_abandoned(folder);
    let mut warnings = Vec::new();
    let mut drafts = Vec::new();
    for change in changes {
        let path = &change.path;
        if let Some(edited) = change.old.as_ref().filter(|_| change.undoes_an_edit) {
            cache.store_content(edited)?;
            let copy = cache.content_path(edited.digest());
            let message = format!("{} is generated, and had been edited", text::path(path));
            warnings.push(Diagnostic::warning(message).file(path).help(format!(
                "make the change in problem.toml instead; the edited file is kept for now as {}",
                text::path(&copy)
            )));
        }
        if let Some(folder) = path.parent().filter(|_| change.old.is_none()) {
            fs::create_dir_all(folder).map_err(|error| Diagnostic::io("create", folder, &error))?;
        }
        let draft = change
            .new
            .as_ref()
            .map(|new| Draft::write(path, |file| new.copy_to(file)));
        drafts.push(draft.transpose()?);
    }
    // The final lock is written last. Until then the lock lists both the old and the new files, so
    // that after an interruption `gen` still recognises every file that it made.
    let is_lock = |change: &PlannedChange| change.path == folder.join(lock::FILE);
    if let Some(lock) = changes.iter().find(|change| is_lock(change)) {
        let write_old_and_new = |file: &fs::File| {
            [&lock.old, &lock.new]
                .into_iter()
                .flatten()
                .try_for_each(|lines| lines.copy_to(file))
        };
        Draft::write(&lock.path, write_old_and_new)?.publish()?;
    }
    let mut steps: Vec<_> = changes.iter().zip(drafts).collect();
    steps.sort_by_key(|(change, draft)| (is_lock(change), draft.is_some()));
    for (change, draft) in steps {
        let path = &change.path;
        if let Some(draft) = draft {
            draft.publish()?;
            continue;
        }
        fs::remove_file(path).map_err(|error| Diagnostic::io("remove", path, &error))?;
        // Remove a group's folder with its last case. This fails if a draft is still in it.
        let _ = path.parent().map(fs::remove_dir);
    }
    Ok(warnings)
}
