//! Writes a file atomically: it is either complete or absent.

use std::collections::BTreeSet;
use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempPath;
use walkdir::{DirEntry, WalkDir};

use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

const PREFIX: &str = ".juror-";
const RANDOM_LEN: usize = 6;

/// The paths of this process's drafts, so that they can be removed on Ctrl-C.
static UNPUBLISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A file that is complete on disk but does not have its name yet. Dropping it removes it.
pub struct Draft {
    written: TempPath,
    target: PathBuf,
    _registration: DraftRegistration,
}

/// Keeps a draft's path in `UNPUBLISHED` until it is dropped.
struct DraftRegistration(PathBuf);

impl Drop for DraftRegistration {
    fn drop(&mut self) {
        UNPUBLISHED.lock().unwrap().remove(&self.0);
    }
}

impl Draft {
    /// Drafts a replacement for `target`. An existing file keeps its permissions. A link is
    /// replaced and not followed, because anyone may have made it.
    pub fn write(target: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> Result<Self> {
        let attempt = || {
            let mut unpublished = UNPUBLISHED.lock().unwrap();
            let file = tempfile::Builder::new()
                .prefix(PREFIX)
                .rand_bytes(RANDOM_LEN)
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(target.parent().unwrap_or(Path::new(".")))?;
            unpublished.insert(file.path().to_owned());
            drop(unpublished);
            let registration = DraftRegistration(file.path().to_owned());
            if let Some(old) = target.symlink_metadata().ok().filter(|old| old.is_file()) {
                file.as_file().set_permissions(old.permissions())?;
            }
            fill(file.as_file())?;
            Ok(Self {
                written: file.into_temp_path(),
                target: target.to_owned(),
                _registration: registration,
            })
        };
        attempt().map_err(|error| Diagnostic::io("write", target, &error))
    }

    /// As [`Self::write`], but follows a link and refuses a device. Use it for a path that the user
    /// named.
    pub fn write_through(
        target: &Path,
        fill: impl FnOnce(&File) -> io::Result<()>,
    ) -> Result<Self> {
        match target.metadata() {
            Ok(old) if old.is_dir() => Err(Diagnostic::io(
                "write",
                target,
                &io::ErrorKind::IsADirectory.into(),
            )),
            Ok(old) if !old.is_file() => {
                let error =
                    Diagnostic::bad_input(format!("{} is no ordinary file", text::path(target)));
                Err(error
                    .file(target)
                    .help("name a file; `--format json` prints to standard output"))
            }
            Ok(_) if target.is_symlink() => Self::write(&super::resolve(target)?, fill),
            _ => Self::write(target, fill),
        }
    }

    /// Removes this process's drafts and blocks new ones. Call it only just before the process
    /// exits.
    pub fn discard_all() {
        let unpublished = UNPUBLISHED.lock().unwrap();
        unpublished
            .iter()
            .for_each(|path| _ = std::fs::remove_file(path));
        std::mem::forget(unpublished);
    }

    /// Removes the drafts that a juror which was killed left below `folder`.
    pub fn remove_abandoned(folder: &Path) {
        let is_draft = |entry: &DirEntry| {
            let random = entry
                .file_name()
                .to_str()
                .and_then(|name| name.strip_prefix(PREFIX));
            let is_random = |part: &str| {
                part.len() == RANDOM_LEN && part.chars().all(|c| c.is_ascii_alphanumeric())
            };
            entry.file_type().is_file() && random.is_some_and(is_random)
        };
        let walk = WalkDir::new(folder).max_depth(super::MAX_DEPTH).into_iter();
        let entries = walk.filter_entry(|entry| {
            entry.depth() == 0 || is_draft(entry) || !super::is_junk(entry.file_name())
        });
        let unpublished = UNPUBLISHED.lock().unwrap().clone();
        for draft in entries.flatten().filter(is_draft) {
            let is_ours = unpublished
                .iter()
                .any(|path| path.file_name() == Some(draft.file_name()));
            if !is_ours {
                let _ = std::fs::remove_file(draft.path());
            }
        }
    }

    pub fn publish(self) -> Result<()> {
        self.written
            .persist(&self.target)
            .map_err(|failure| Diagnostic::io("write", &self.target, &failure.error))
    }
}
