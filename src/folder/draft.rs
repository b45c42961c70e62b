//! Writing a file so that it is whole or not there.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::diagnostic::{Diagnostic, Result};
use crate::text;

/// A file that is complete on disk but does not have its name yet. Dropping it removes it.
pub struct Draft {
    written: TempPath,
    target: PathBuf,
}

impl Draft {
    /// A file that is there keeps its permissions. A link is replaced: it may be anyone's.
    pub fn write(target: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> Result<Self> {
        let attempt = || {
            let file = tempfile::Builder::new()
                .prefix(".juror-")
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(target.parent().unwrap_or(Path::new(".")))?;
            if let Some(old) = target.symlink_metadata().ok().filter(|old| old.is_file()) {
                file.as_file().set_permissions(old.permissions())?;
            }
            fill(file.as_file())?;
            Ok(file.into_temp_path())
        };
        Ok(Self {
            written: attempt().map_err(|error| Diagnostic::io("write", target, &error))?,
            target: target.to_owned(),
        })
    }

    /// For a path that the user named, which may be a link to their file, or a device.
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

    pub fn publish(self) -> Result<()> {
        self.written
            .persist(&self.target)
            .map_err(|failure| Diagnostic::io("write", &self.target, &failure.error))
    }
}
