//! Emptying folders that untrusted programs wrote to.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, Seek};
use std::mem::MaybeUninit;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Whether an open folder is empty. This is fast enough to call after every run.
pub fn is_empty(mut folder: &File) -> io::Result<bool> {
    folder.rewind()?;
    let mut buffer = [MaybeUninit::uninit(); 1024];
    let mut entries = rustix::fs::RawDir::new(folder, &mut buffer);
    while let Some(entry) = entries.next() {
        if !matches!(entry?.file_name().to_bytes(), b"." | b"..") {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Removes everything in a folder that an untrusted program wrote to, except the entries in `kept`.
/// The program must have ended.
///
/// No link is followed. Nested folders are moved to the top instead of entered, so any depth and
/// any permissions can be handled.
pub fn empty(folder: &Path, kept: &[OsString]) -> io::Result<()> {
    let unlock_if_folder = |entry: &fs::DirEntry| -> io::Result<bool> {
        let is_folder = entry.file_type()?.is_dir();
        if is_folder {
            fs::set_permissions(entry.path(), Permissions::from_mode(0o700))?;
        }
        Ok(is_folder)
    };
    let mut names = (0_u64..).map(|n| folder.join(format!(".lifted-{n}")));
    loop {
        let mut has_moved_folder = false;
        for entry in fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()? {
            if kept.contains(&entry.file_name()) {
                continue;
            }
            if !unlock_if_folder(&entry)? {
                fs::remove_file(entry.path())?;
                continue;
            }
            for inner in fs::read_dir(entry.path())? {
                let inner = inner?;
                if unlock_if_folder(&inner)? {
                    let free = names.find(|name| name.symlink_metadata().is_err());
                    fs::rename(inner.path(), free.expect("the names never run out"))?;
                    has_moved_folder = true;
                } else {
                    fs::remove_file(inner.path())?;
                }
            }
            fs::remove_dir(entry.path())?;
        }
        if !has_moved_folder {
            return Ok(());
        }
    }
}

/// Removes a folder as [`empty`] does.
pub fn remove(folder: &Path) -> io::Result<()> {
    empty(folder, &[])?;
    fs::remove_dir(folder)
}
