//! The problems embedded in the binary.

use std::path::Path;
use std::{fs, io};

use include_dir::{Dir, DirEntry, include_dir};

use super::format::native;
use super::format::native::manifest::{self, Manifest};
use super::{MANIFEST, Problem, Storage};
use crate::program::language::Languages;
use crate::support::cache::Cache;
use crate::support::diagnostic::Result;
use crate::support::text;
use crate::support::text_file::TextFile;

static CASES: Dir = include_dir!("$CARGO_MANIFEST_DIR/cases");
static SOLUTIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/solutions");

pub fn names() -> impl Iterator<Item = &'static str> {
    CASES.dirs().filter_map(|problem| problem.path().to_str())
}

pub fn aliases(name: &str) -> Vec<String> {
    let read = |file: &include_dir::File| {
        TextFile::new(file.path(), file.contents())?.parse::<Manifest>(manifest::FORMAT)
    };
    let manifest = CASES
        .get_file(Path::new(name).join(MANIFEST))
        .and_then(|file| read(file).ok());
    manifest
        .map(|manifest| manifest.aliases)
        .unwrap_or_default()
}

/// Unpacks a bundled problem into a temporary folder, and loads it like any other.
pub fn load(name: &str, cache: &Cache, languages: &Languages) -> Result<Problem> {
    let workspace = cache.fresh_path().join(text::UNPACKED);
    for (embedded, part) in [(&CASES, "cases"), (&SOLUTIONS, "solutions")] {
        if let Some(folder) = embedded.get_dir(name) {
            unpack(folder, &workspace.join(part)).map_err(|error| cache.unwritable(&error))?;
        }
    }
    let mut problem = native::load(&workspace.join("cases").join(name), languages)?;
    problem.storage = Storage::Bundled;
    problem.is_frozen = true;
    Ok(problem)
}

fn unpack(folder: &Dir, root: &Path) -> io::Result<()> {
    fs::create_dir_all(root.join(folder.path()))?;
    folder.entries().iter().try_for_each(|entry| match entry {
        DirEntry::Dir(inner) => unpack(inner, root),
        DirEntry::File(file) => fs::write(root.join(file.path()), file.contents()),
    })
}
