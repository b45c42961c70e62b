//! Where the links in a folder may lead. A stranger's folder must not be able to name the user's
//! files.

use std::path::Path;

use super::{is_junk, resolve};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

const GIT: &str = ".git";
/// The kinds of source file that the problems of one repository may share.
const SHARED_EXTENSIONS: [&str; 10] =
    ["h", "hpp", "hh", "c", "cc", "cpp", "py", "java", "kt", "rs"];

#[derive(Clone, Copy)]
pub struct Boundary<'a> {
    pub folder: &'a Path,
    /// The git repository around `folder`. A source file may be a link to another one in it.
    pub repository: Option<&'a Path>,
}

impl<'a, P: AsRef<Path> + ?Sized> From<&'a P> for Boundary<'a> {
    fn from(folder: &'a P) -> Self {
        Self {
            folder: folder.as_ref(),
            repository: None,
        }
    }
}

/// The nearest folder, from `folder` upwards, that holds `marker`. The search never leaves an
/// archive that juror has unpacked.
pub fn enclosing<'a>(folder: &'a Path, marker: &str) -> Option<&'a Path> {
    let mut above = folder
        .ancestors()
        .take_while(|folder| !folder.ends_with(text::UNPACKED));
    above.find(|folder| folder.join(marker).exists())
}

/// The git repository around a folder. One inside an archive does not count.
pub fn repository_around(folder: &Path) -> Option<&Path> {
    enclosing(folder, GIT).filter(|_| !folder.iter().any(|part| part == text::UNPACKED))
}

/// Fails if `path`, with its links followed, is outside `boundary` or in git's own files.
pub fn require_inside<'a>(path: &Path, boundary: impl Into<Boundary<'a>>) -> Result<()> {
    let boundary = boundary.into();
    let real = resolve(path)?;
    let below = real.strip_prefix(resolve(boundary.folder)?);
    let is_source = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        SHARED_EXTENSIONS.iter().any(|known| extension == *known)
    };
    let is_shared = |repository: &Path| {
        let below = real.strip_prefix(repository);
        below.is_ok_and(|below| !below.iter().any(is_junk))
            && real.is_file()
            && is_source(&real)
            && is_source(path)
    };
    if below.is_ok_and(|below| below.iter().all(|part| part != GIT))
        || boundary.repository.is_some_and(is_shared)
    {
        return Ok(());
    }
    let name = text::path(path);
    let folder = text::path(boundary.folder);
    let message = if real.iter().any(|part| part == GIT) {
        format!("{name} leads into `{GIT}`")
    } else {
        format!("{name} leads outside the folder `{folder}`")
    };
    Err(Diagnostic::bad_input(message)
        .file(path)
        .help("put a copy of the file there instead"))
}
