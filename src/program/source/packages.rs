//! Letting a Python program import its own packages from the project's root.
//!
//! Python looks for a package beside the script, while an IDE also looks in the project's root. So
//! `src/main.py` may say `from src.util import f`.

use std::path::{Path, PathBuf};

use super::{SourceFile, names, survey};
use crate::program::language::Language;

/// Copies of the helpers that are imported through a package above the entry, placed beside the entry.
pub fn copies_beside_entry(files: &[SourceFile], language: &Language) -> Vec<SourceFile> {
    let Some(entry) = &files[0].real_name else {
        return Vec::new();
    };
    let imports = files
        .iter()
        .flat_map(|file| survey::imports(&file.text(), language));
    let packages = Vec::from_iter(imports.filter_map(|line| package_of(&line)));
    let home = names::folder(&files[0].name);
    let mut copies = Vec::<SourceFile>::new();
    for root in names::folder(entry).ancestors().skip(1) {
        let is_taken = |name: &Path, all: &[SourceFile]| {
            let module = name.with_extension("py");
            all.iter()
                .any(|file| file.name.starts_with(name) || file.name == module)
        };
        let mut missing = packages.clone();
        missing.retain(|package| {
            !is_taken(&home.join(package), files) && !is_taken(&home.join(package), &copies)
        });
        copies.extend(files[1..].iter().filter_map(|file| {
            let real = file.real_name.as_ref()?.strip_prefix(root).ok()?;
            let folder = real.parent()?;
            let is_imported = missing.iter().any(|package| folder.starts_with(package));
            is_imported.then(|| SourceFile {
                name: home.join(folder).join(names::last_part(&file.name)),
                real_name: None,
                content: file.content.clone(),
            })
        }));
    }
    copies
}

/// The first part of the name in an import: `src` for `from src.util import f`.
fn package_of(import: &str) -> Option<PathBuf> {
    let name = import.split_whitespace().nth(1)?.split(['.', ',']).next()?;
    (!name.is_empty()).then(|| name.into())
}
