//! The problem formats, and the table that picks a loader for a folder.

pub mod archive;
mod kattis;
mod library_checker;
pub mod native;
mod polygon;
pub mod testcase_ac;

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

pub use kattis::GENERATED_NAME;

use super::{MANIFEST, Policy, Problem};
use crate::program::language::Languages;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text_file::TextFile;
use crate::support::{folder, text};

/// The hidden files in a problem's folder that a loader reads.
#[cfg(feature = "server")]
pub const HIDDEN_FILES: [&str; 1] = [kattis::TIME_LIMIT_FILE];

/// The files in a problem's folder that spell out its cases, or say how to make them.
#[cfg(feature = "server")]
pub const RECIPE_FILES: [&str; 4] = [
    MANIFEST,
    kattis::generators::FILE,
    library_checker::MANIFEST,
    polygon::MANIFEST,
];

#[derive(Clone, Copy)]
pub struct LoadOptions<'a> {
    pub languages: &'a Languages,
    /// Whether the folder is a snapshot, whose case files are known to be up to date.
    pub is_frozen: bool,
}

pub struct Loader {
    /// The file that describes a problem in this format.
    pub manifest: &'static str,
    /// Whether a folder is in this format, where having the manifest does not settle that.
    detect: Option<fn(&Path) -> bool>,
    /// Whether a problem in this format may come as a zip.
    pub reads_archives: bool,
    load: fn(&Path, LoadOptions) -> Result<Problem>,
}

/// A folder with several manifests is read by the first loader that matches.
pub const LOADERS: &[Loader] = &[
    Loader {
        manifest: MANIFEST,
        detect: None,
        reads_archives: false,
        load: |folder, options| native::load(folder, options.languages),
    },
    Loader {
        manifest: kattis::MANIFEST,
        detect: None,
        reads_archives: true,
        load: kattis::load,
    },
    Loader {
        manifest: polygon::MANIFEST,
        detect: None,
        reads_archives: true,
        load: polygon::load,
    },
    Loader {
        manifest: library_checker::MANIFEST,
        detect: Some(library_checker::detect),
        reads_archives: true,
        load: library_checker::load,
    },
    Loader {
        manifest: testcase_ac::MANIFEST,
        detect: Some(testcase_ac::detect),
        reads_archives: true,
        load: testcase_ac::load,
    },
];

/// The loader for this folder. `None` if it has no manifest.
pub fn detect(folder: &Path) -> Option<&'static Loader> {
    LOADERS.iter().find(|loader| match loader.detect {
        Some(detect) => detect(folder),
        None => folder.join(loader.manifest).symlink_metadata().is_ok(),
    })
}

/// Reads the problem in a folder. One without a manifest is a plain folder of cases.
pub fn load(folder: &Path, options: LoadOptions) -> Result<Problem> {
    let mut problem = match detect(folder) {
        Some(loader) => (loader.load)(folder, options)?,
        None if options.is_frozen => Problem::in_folder(folder)?,
        None => {
            refuse_problems_inside(folder)?;
            refuse_misnamed_manifest(folder)?;
            Problem::in_folder(folder)?
        }
    };
    problem.is_frozen = options.is_frozen;
    Ok(problem)
}

/// Refuses a folder of problems. As a plain folder of cases it would mix their cases, and lose their
/// checkers and limits.
fn refuse_problems_inside(folder: &Path) -> Result<()> {
    let walk = WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let mut folders = walk
        .filter_entry(|entry| entry.file_type().is_dir() && !folder::is_junk(entry.file_name()))
        .flatten();
    let Some(inner) = folders.find(|entry| detect(entry.path()).is_some()) else {
        return Ok(());
    };
    let message = format!(
        "{} is not a problem, but holds one: {}",
        text::path(folder),
        text::path(inner.path())
    );
    Err(Diagnostic::bad_input(message)
        .file(folder)
        .help("name the problem's own folder; to grade or serve several together, list them with `juror new week.toml FOLDER...`"))
}

/// Refuses a manifest under another name, such as Notepad's `problem.toml.txt`. Its checker would be lost.
fn refuse_misnamed_manifest(folder: &Path) -> Result<()> {
    const KEYS: [&str; 6] = [
        "checker",
        "tolerance",
        "function",
        "limits",
        "[limits]",
        "[score]",
    ];
    let is_manifest = |path: &PathBuf| {
        let name = text::name(path.file_name().unwrap_or_default()).to_lowercase();
        let name = name.trim_end_matches(".txt");
        let sets_a_key = |file: TextFile| {
            let mut keys = file
                .text()
                .lines()
                .flat_map(|line| line.split([' ', '=']).next());
            keys.any(|key| KEYS.contains(&key))
        };
        name == MANIFEST || name.ends_with(".toml") && TextFile::read(path).is_ok_and(sets_a_key)
    };
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries
        .map(|entry| entry.path())
        .filter(|path| path.is_file());
    let Some(path) = files.filter(is_manifest).min() else {
        return Ok(());
    };
    let message = format!(
        "{} looks like a manifest, and is not read under that name",
        text::path(&path)
    );
    Err(Diagnostic::bad_input(message)
        .file(&path)
        .help(format!("call it {MANIFEST}, or move it out of the folder")))
}

fn contains_text(file: &Path, wanted: &str) -> bool {
    file.is_file() && TextFile::read(file).is_ok_and(|file| file.text().contains(wanted))
}

/// The starting point for a package's loader. Outside its folder, a package reaches only the source
/// files of its repository.
fn new_package(folder: &Path) -> Result<Problem> {
    let mut problem = Problem::in_folder(folder)?;
    problem.boundary = problem.folder.clone();
    problem.repository = folder::repository_around(&problem.folder).map(Path::to_owned);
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
