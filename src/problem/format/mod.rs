//! The problem formats, and the table that picks a loader for a folder.

pub mod archive;
mod kattis;
pub mod native;
mod polygon;

use std::path::Path;

use super::{MANIFEST, Policy, Problem};
use crate::program::language::Languages;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

pub struct Loader {
    /// The file that marks a folder as being in this format.
    pub manifest: &'static str,
    /// Whether a problem in this format may come as a zip.
    pub reads_archives: bool,
    pub load: fn(&Path, &Languages) -> Result<Problem>,
}

/// A folder with several manifests is read by the first loader that matches.
pub const LOADERS: &[Loader] = &[
    Loader {
        manifest: MANIFEST,
        reads_archives: false,
        load: native::load,
    },
    Loader {
        manifest: kattis::MANIFEST,
        reads_archives: true,
        load: kattis::load,
    },
    Loader {
        manifest: polygon::MANIFEST,
        reads_archives: true,
        load: polygon::load,
    },
];

/// The loader for this folder. `None` if it has no manifest.
pub fn detect(folder: &Path) -> Option<&'static Loader> {
    LOADERS
        .iter()
        .find(|loader| folder.join(loader.manifest).symlink_metadata().is_ok())
}

/// Reads the problem in a folder. One without a manifest is a plain folder of cases.
pub fn load(folder: &Path, languages: &Languages) -> Result<Problem> {
    match detect(folder) {
        Some(loader) => (loader.load)(folder, languages),
        None => Problem::in_folder(folder),
    }
}

/// The starting point for a package's loader. A package reads nothing outside its own folder.
fn new_package(folder: &Path) -> Result<Problem> {
    let mut problem = Problem::in_folder(folder)?;
    problem.boundary = problem.folder.clone();
    problem.limits.are_exact = true;
    problem.policy = Policy::PACKAGE;
    Ok(problem)
}

/// The warning for a part of a package that juror ignores, and that cannot change a verdict.
fn ignored_warning(path: &Path, what_happens: &str, help: &str) -> Diagnostic {
    Diagnostic::warning(format!("{} {what_happens}", text::path(path)))
        .file(path)
        .help(help)
}
