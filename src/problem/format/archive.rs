//! Unpacks a package in a .zip or .kpp file into a temporary folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::support::archive::{Archive, ArchiveError};
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::{GIB, KIB, Size};
use crate::support::spool::FileSlice;
use crate::support::{folder, text};

const MAX_BYTES: u64 = 8 * GIB;
const MAX_ENTRIES: usize = 200_000;
const MAX_LINK_LEN: u64 = 4 * KIB;

pub fn is_archive(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["zip", "kpp"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// Unpacks a package and returns its folder. Messages show that folder under the archive's name.
pub fn unpack(archive: &Path, cache: &Cache) -> Result<PathBuf> {
    let root = cache
        .fresh_path()
        .join(text::UNPACKED)
        .join(archive.file_name().unwrap_or_default());
    let file = File::open(archive).map_err(|error| Diagnostic::io("read", archive, &error))?;
    extract(file, &root).map_err(|error| match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => cache.unwritable(&error),
        _ => {
            let message = format!(
                "{} was refused: {}",
                text::path(archive),
                text::inline(error.to_string())
            );
            Diagnostic::bad_input(message)
                .file(archive)
                .help("make it again from inside the package's folder, or unpack it yourself")
        }
    })?;
    Ok(match &folder::children(&root)?[..] {
        [only] if only.is_dir() && !only.is_symlink() => only.clone(),
        _ => root,
    })
}

/// Unpacks an archive into the folder `root`, within the limits on a package.
pub fn extract(file: File, root: &Path) -> io::Result<()> {
    let mut archive = match Archive::open(FileSlice::whole(file)?, MAX_ENTRIES) {
        Err(ArchiveError::TooManyEntries) => return Err(too_large()),
        opened => opened?,
    };
    let entries = archive.entries()?;
    let sizes = entries.iter().map(|entry| entry.size);
    if sizes.fold(0, u64::saturating_add) > MAX_BYTES {
        return Err(too_large());
    }
    fs::create_dir_all(root)?;
    let mut links = Vec::new();
    for entry in entries {
        if entry.leads_outside() || entry.parts().count() > folder::MAX_DEPTH {
            let name = text::shorten(&entry.name, 100);
            return Err(io::Error::other(format!(
                "its entry `{name}` leads outside it, or too deep"
            )));
        }
        let path = root.join(&entry.name);
        if entry.is_folder() {
            fs::create_dir_all(path)?;
            continue;
        }
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        if entry.is_symlink {
            let mut target = String::new();
            archive
                .reader(&entry, MAX_LINK_LEN)?
                .read_to_string(&mut target)?;
            links.push((target, path));
        } else {
            archive.copy(&entry, &mut File::create(path)?)?;
        }
    }
    // Links are made last, so that nothing is written through one. The loaders check where they lead.
    links
        .into_iter()
        .try_for_each(|(target, path)| std::os::unix::fs::symlink(target, path))
}

fn too_large() -> io::Error {
    let max_size = Size(MAX_BYTES);
    io::Error::other(format!(
        "it unpacks to more than {max_size} or {MAX_ENTRIES} files"
    ))
}
