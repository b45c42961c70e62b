//! Differences between a problem's files and what they should be, and putting them right.

use std::fs;
use std::path::PathBuf;

use super::lock;
use crate::cache::Cache;
use crate::content::Content;
use crate::diagnostic::{Diagnostic, Result};
use crate::folder::Draft;
use crate::{excerpt, text};

#[derive(Clone, Debug)]
pub struct Change {
    pub path: PathBuf,
    old: Option<Content>,
    new: Option<Content>,
    /// Whether somebody has edited the file since `gen` made it.
    pub(super) undoes_an_edit: bool,
}

impl Change {
    pub(super) fn new(path: PathBuf, old: Option<Content>, new: Option<Content>) -> Self {
        Self {
            path,
            old,
            new,
            undoes_an_edit: false,
        }
    }

    pub fn action(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "add",
            (_, None) => "remove",
            _ => "update",
        }
    }

    /// From the file on disk to what it should be.
    pub fn diff(&self) -> String {
        let nothing = Content::from_bytes(b"");
        let side = |content: &Option<Content>| match content {
            Some(content) => (text::path(&self.path), content.clone()),
            None => ("(no file)".to_owned(), nothing.clone()),
        };
        let ((old_name, old), (new_name, new)) = (side(&self.old), side(&self.new));
        let lines = excerpt::diff_at_first_difference(&old, &new)
            .unwrap_or_else(|error| format!("({error})\n"));
        format!("--- {old_name}\n+++ {new_name}\n{lines}")
    }
}

/// Writes every new file in full before it renames or removes any. Returns a warning for each edit
/// that it undid.
pub fn apply(cache: &Cache, changes: &[Change]) -> Result<Vec<Diagnostic>> {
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
    // Removals, the lock, then the rest: wherever this is cut short, the lock knows every file of ours.
    let mut steps: Vec<_> = changes.iter().zip(drafts).collect();
    steps.sort_by_key(|(change, draft)| (draft.is_some(), !change.path.ends_with(lock::FILE)));
    for (change, draft) in steps {
        let path = &change.path;
        if let Some(draft) = draft {
            draft.publish()?;
            continue;
        }
        fs::remove_file(path).map_err(|error| Diagnostic::io("remove", path, &error))?;
        // A group's folder goes with its last case, unless a draft is waiting in it.
        let _ = path.parent().map(fs::remove_dir);
    }
    Ok(warnings)
}
