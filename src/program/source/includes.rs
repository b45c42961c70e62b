//! Reading a C or C++ program together with the files that its `#include` lines reach.
//!
//! An archive of problems keeps headers such as `testlib.h` in one place for all its problems.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::saved::{SavedFile, SourceReader};
use super::stage::resolve_include;
use super::{Source, SourceFile, names, survey};
use crate::program::language::Language;
use crate::support::content::Content;
use crate::support::diagnostic::Result;
use crate::support::folder;

/// Where a program's headers are, apart from beside the file that includes them.
#[derive(Clone, Debug, Default)]
pub struct IncludePaths {
    /// Folders to search, in order.
    pub folders: Vec<PathBuf>,
    /// Headers that are made and not stored, each with the path that it would have.
    pub made: Vec<(PathBuf, String)>,
}

impl Source {
    /// Reads the `sources` of one program. The first is the entry. All files are below `root`, and
    /// keep their paths from there.
    pub fn read_with_includes(
        sources: &[&Path],
        language: &Arc<Language>,
        root: &Path,
        include_paths: &IncludePaths,
    ) -> Result<Self> {
        let relative = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        let made = |name: &Path| {
            let mut all = include_paths.made.iter();
            all.find(|(path, _)| *path == root.join(name))
        };
        let exists = |name: &PathBuf| made(name).is_some() || root.join(name).is_file();
        let linked = Vec::from_iter(sources.iter().map(|path| relative(path)));
        let mut reader = SourceReader::new(root);
        let mut files = Vec::new();
        let mut forwarders = Vec::new();
        let mut waiting = linked.clone();
        let mut seen: HashSet<_> = waiting.iter().cloned().collect();
        while let Some(name) = waiting.get(files.len()).cloned() {
            let text = match made(&name) {
                Some((_, text)) => text.clone(),
                None => {
                    let path = root.join(&name);
                    folder::require_inside(&path, root)?;
                    reader.text(&SavedFile::on_disk(name.clone(), path), language.syntax)?
                }
            };
            let imports = survey::imports(&text, language);
            for written in imports.iter().filter_map(|line| line.split('"').nth(1)) {
                let Some(beside) = resolve_include(names::folder(&name), written) else {
                    continue;
                };
                let folders = include_paths.folders.iter();
                let elsewhere =
                    folders.flat_map(|folder| resolve_include(&relative(folder), written));
                let Some(found) = std::iter::once(beside.clone())
                    .chain(elsewhere)
                    .find(exists)
                else {
                    continue;
                };
                if found != beside && seen.insert(beside.clone()) {
                    forwarders.push(SourceFile::forwarding(&beside, &found));
                }
                if seen.insert(found.clone()) {
                    waiting.push(found);
                }
            }
            files.push(SourceFile {
                real_name: files.is_empty().then(|| names::last_part(&name).into()),
                name,
                content: Content::from_bytes(text.as_bytes()),
            });
        }
        files.append(&mut forwarders);
        Ok(Self {
            path: sources[0].to_owned(),
            language: Arc::clone(language),
            main_class: String::new(),
            link_choices: vec![linked],
            files,
            sees_its_files: false,
        })
    }
}
