//! Finds two of a student's files that could each be the same helper of their program.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::program_names::{is_in_leftover_place, is_revision_of};
use crate::program::{self, SavedFile, Source, SourceOptions};

/// A helper that the program uses, and a different file that may be meant in its place.
pub struct RivalHelpers {
    pub helper: PathBuf,
    pub rival: PathBuf,
}

impl RivalHelpers {
    /// The first such pair among the `files` that `source` was assembled from.
    pub fn find(
        files: &[SavedFile],
        source: &Source,
        source_options: SourceOptions,
    ) -> Option<Self> {
        let language = &source.language;
        let entry = source.entry().real_name.as_ref()?;
        let used: HashSet<_> = source.files[1..]
            .iter()
            .flat_map(|file| &file.real_name)
            .collect();
        if used.is_empty() {
            return None;
        }
        // A header that juror made names no student's folder.
        let uploaded = source.files.iter().filter(|file| file.real_name.is_some());
        let texts =
            Vec::from_iter(uploaded.map(|file| (&file.real_name, naming_code(&file.text()))));
        let is_named = |word: &str, file: &Path| {
            let mut others = texts
                .iter()
                .filter(|(name, _)| name.as_deref() != Some(file));
            others.any(|(_, text)| {
                text.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .any(|own| own == word)
            })
        };
        let programs = Source::starts(files, source_options).unwrap_or_default();
        let programs = Vec::from_iter(
            programs
                .iter()
                .filter(|_| !language.is_script)
                .map(|start| &start.name),
        );
        let others = files
            .iter()
            .filter(|file| language.can_use(&file.name) && file.name != *entry);
        let others = Vec::from_iter(others.map(|file| (file, file.functions(language))));
        // A header that the program does not use, or another `main` nearer by, claims a file.
        let belongs_elsewhere = |file: &Path| {
            let is_its_header = |(other, _): &(&SavedFile, _)| {
                other.name.with_extension("") == file.with_extension("")
                    && !language.owns(&other.name)
                    && other.name != file
                    && !used.contains(&other.name)
            };
            let shared = |other: &Path| crate::program::shared_parts(file, other);
            others.iter().any(is_its_header)
                || programs.iter().any(|other| shared(other) > shared(entry))
        };
        for (helper, functions) in others.iter().filter(|(file, _)| used.contains(&file.name)) {
            let is_rival = |(file, own_functions): &&(&SavedFile, HashSet<String>)| {
                let name = &file.name;
                let is_unnamed = || !is_named(&program::stem(name), name);
                let [own_name, helper_name] =
                    [name, &helper.name].map(|name| program::original(name));
                let folder = name.parent().and_then(Path::file_name).unwrap_or_default();
                // A program can use two modules of one name only by naming their folders.
                let is_namesake = || {
                    own_name.file_name() == helper_name.file_name()
                        && language
                            .index_file
                            .as_ref()
                            .is_none_or(|index| !name.ends_with(index))
                        && name.parent() != entry.parent()
                        && name.parent() != helper.name.parent()
                        && !is_named(&folder.to_string_lossy(), name)
                };
                // Linked files clash even if the program names both.
                let does_the_same = || {
                    !functions.is_disjoint(own_functions)
                        && (language.build.uses("{sources}")
                            || !used.contains(name) && own_functions.is_superset(functions))
                };
                (is_revision_of(name, &helper.name) && is_unnamed()
                    || is_namesake()
                    || does_the_same())
                    && *name != helper.name
                    && !file.is_same_as(helper)
                    && !belongs_elsewhere(name)
                    && !belongs_elsewhere(&helper.name)
            };
            if let Some((rival, _)) = others.iter().find(is_rival) {
                return Some(Self {
                    helper: helper.name.clone(),
                    rival: rival.name.clone(),
                });
            }
        }
        None
    }

    /// The one of the two whose name or folder says that it is old, if only one's does and none of the `files`
    /// asks for it.
    pub fn leftover(&self, files: &[SavedFile], problem_names: &[String]) -> Option<&PathBuf> {
        let pairs = [(&self.helper, &self.rival), (&self.rival, &self.helper)];
        let (old, other) =
            match pairs.map(|(file, other)| is_in_leftover_place(file, other, problem_names)) {
                [true, false] => pairs[0],
                [false, true] => pairs[1],
                _ => return None,
            };
        let part = old.iter().nth(program::shared_parts(old, other))?;
        let part = regex_lite::escape(&program::stem(part.as_ref()));
        let asks = Regex::new(&format!(
            r#"\b{part}(?:[/"']|\.\w)|(?m:^\s*(?:import|from) ){part}\b"#
        ))
        .ok()?;
        let is_new = |file: &&SavedFile| !is_in_leftover_place(&file.name, other, problem_names);
        let mut texts = files.iter().filter(is_new).map(SavedFile::lossy_text);
        (!texts.any(|text| asks.is_match(&text))).then_some(old)
    }
}

/// The code that can name a folder of the upload. `#include` names none. Nor does a relative path in `sys.path`,
/// since a run has a working folder of its own.
fn naming_code(code: &str) -> String {
    let lines = code
        .lines()
        .filter(|line| !line.contains("sys.path") || line.contains("__file__"));
    Vec::from_iter(lines).join("\n").replace("#include", "")
}
