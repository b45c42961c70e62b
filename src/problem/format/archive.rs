//! A package in a .zip or .kpp, unpacked into a temporary folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use zip::ZipArchive;

use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::{GIB, KIB, Size};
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

/// The folder that holds the package. In messages it goes by the archive's name.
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

pub fn extract(file: File, root: &Path) -> io::Result<()> {
    let mut zip = ZipArchive::new(io::BufReader::new(file))?;
    let sizes = (0..zip.len().min(MAX_ENTRIES)).map(|index| Ok(zip.by_index_raw(index)?.size()));
    let sizes = sizes.collect::<io::Result<Vec<_>>>()?;
    if zip.len() > MAX_ENTRIES
        || sizes.iter().fold(0, |sum, &size| size.saturating_add(sum)) > MAX_BYTES
    {
        let most = format!("{} or {MAX_ENTRIES} files", Size(MAX_BYTES));
        return Err(io::Error::other(format!("it unpacks to more than {most}")));
    }
    fs::create_dir_all(root)?;
    let mut links = Vec::new();
    for (index, size) in sizes.into_iter().enumerate() {
        let mut entry = zip.by_index(index)?;
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let parts = Path::new(&name).components();
        if !parts.clone().all(is_plain) || parts.count() > folder::MAX_DEPTH {
            let name = text::shorten(&name, 100);
            return Err(io::Error::other(format!(
                "its entry `{name}` leads outside it, or too deep"
            )));
        }
        let path = root.join(&name);
        if name.ends_with('/') {
            fs::create_dir_all(path)?;
            continue;
        }
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        if entry.is_symlink() {
            let mut target = String::new();
            entry.take(MAX_LINK_LEN).read_to_string(&mut target)?;
            links.push((target, path));
        } else if io::copy(&mut entry.by_ref().take(size + 1), &mut File::create(path)?)? != size {
            return Err(io::Error::other("it is corrupt: a size is wrong"));
        }
    }
    // They come last, so that nothing is written through one. Where they lead is checked on reading.
    links
        .into_iter()
        .try_for_each(|(target, path)| std::os::unix::fs::symlink(target, path))
}
