//! Listing folders, and keeping paths inside them.

mod boundary;
mod draft;
mod emptying;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

pub use boundary::{Boundary, enclosing, repository_around, require_inside};
pub use draft::Draft;
pub use emptying::{empty, is_empty, remove};

use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

pub const MAX_DEPTH: usize = 32;
pub const MAX_FILES: usize = 1_000_000;

/// Whether a name is hidden, or something that a tool left behind.
pub fn is_junk(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX" || name == "__pycache__"
}

/// Whether a folder in a submission holds libraries or build output, and none of its author's source.
pub fn is_made_by_tools(name: &std::ffi::OsStr) -> bool {
    const NAMES: [&str; 5] = [
        "node_modules",
        "site-packages",
        "venv",
        "CMakeFiles",
        "target",
    ];
    NAMES.iter().any(|known| name == *known) || name.as_encoded_bytes().starts_with(b"cmake-build-")
}

/// As [`files`], without the folders that tools made.
pub fn files_of_program<'a>(
    root: &Path,
    boundary: impl Into<Boundary<'a>>,
) -> Result<Vec<PathBuf>> {
    files_except(root, boundary.into(), |name| {
        is_junk(name) || is_made_by_tools(name)
    })
}

/// The files below `root`, as sorted relative paths, without junk.
///
/// A link is followed only if it stays inside `boundary`.
pub fn files<'a>(root: &Path, boundary: impl Into<Boundary<'a>>) -> Result<Vec<PathBuf>> {
    files_except(root, boundary.into(), is_junk)
}

fn files_except(
    root: &Path,
    boundary: Boundary,
    is_unwanted: impl Fn(&std::ffi::OsStr) -> bool,
) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(root)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_unwanted(entry.file_name()));
    let mut found = Vec::new();
    for entry in walk {
        let entry = match entry {
            Ok(entry) => entry,
            // An editor's lock is a hidden link to nowhere.
            Err(error) if error.path().and_then(Path::file_name).is_some_and(is_junk) => {
                continue;
            }
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                let looped = io::Error::new(io::ErrorKind::NotFound, "its links form a loop");
                let error = error.into_io_error().unwrap_or(looped);
                return Err(Diagnostic::io("read", &path, &error));
            }
        };
        if entry.depth() > 0 && entry.path_is_symlink() {
            require_inside(entry.path(), boundary)?;
        }
        if entry.depth() > MAX_DEPTH || found.len() == MAX_FILES {
            let message = format!(
                "{} holds more than {MAX_FILES} files or {MAX_DEPTH} levels of folders",
                text::path(root)
            );
            let help = "name the folder that holds only what juror needs";
            return Err(Diagnostic::bad_input(message).file(root).help(help));
        }
        if entry.file_type().is_file() {
            found.push(entry.relative_path().to_owned());
        }
    }
    found.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(found)
}

/// The files and folders directly in `folder`, sorted and without junk. Empty if the folder does
/// not exist.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = fs::read_dir(folder).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
    let mut paths: Vec<_> = match listed {
        Ok(entries) => entries
            .iter()
            .filter(|entry| !is_junk(&entry.file_name()))
            .map(fs::DirEntry::path)
            .collect(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(error) => return Err(Diagnostic::io("read", folder, &error)),
    };
    // Within one folder, bytes give the same order as path components, and much sooner.
    paths.sort_unstable_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
    Ok(paths)
}

/// Reads at most `max_bytes` from the start of a file.
pub fn read_up_to(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn resolve(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path).map_err(|error| Diagnostic::io("read", path, &error))
}

/// The path without `..`. No link is followed.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for part in path.components() {
        match part {
            std::path::Component::ParentDir => _ = normalized.pop(),
            part => normalized.push(part),
        }
    }
    normalized
}
