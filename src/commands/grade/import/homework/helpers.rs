//! The files that go with a student's program for one problem of a homework.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::sorting::{Attribution, FileSorter, SortedFile};
use crate::program::syntax::TokenKind;
use crate::program::{self, SavedFile};
use crate::support::text;

impl FileSorter<'_> {
    /// A problem's own files and the helpers and data that they may use. Also returns the names of those that
    /// a resubmission replaces.
    pub(super) fn files_for<'f>(
        &self,
        problem: usize,
        files: &'f [SortedFile<'f>],
    ) -> (Vec<&'f SortedFile<'f>>, Vec<PathBuf>) {
        let is_own = |sorted: &SortedFile| sorted.attribution == Attribution::Problem(problem);
        let own = Vec::from_iter(files.iter().filter(|sorted| is_own(sorted)));
        if own.is_empty() {
            return Default::default();
        }
        let mut kept = own.clone();
        let texts = Vec::from_iter(own.iter().filter_map(|own| self.code_of(own.file)));
        let is_mentioned = |part: Option<&OsStr>| {
            part.is_some_and(|part| texts.iter().any(|code| code.contains(&text::name(part))))
        };
        // Each problem's export may have a `util.py` of its own.
        let own_names =
            HashSet::<_>::from_iter(own.iter().map(|own| program::original(&own.file.name)));
        let is_lacking =
            |sorted: &SortedFile| !own_names.contains(&program::original(&sorted.file.name));
        let may_help = |sorted: &&SortedFile| {
            let name = &sorted.file.name;
            let is_beside = own
                .iter()
                .any(|own| own.file.name.parent() == name.parent());
            // A program may use the library in another problem's folder, as `../q1/list.h`.
            let is_in_reach = is_beside
                || sorted.attribution == Attribution::Unknown
                || is_mentioned(name.parent().and_then(Path::file_name));
            is_lacking(sorted) && self.source_options.is_code(name) && is_in_reach
        };
        let is_data = |sorted: &&SortedFile| {
            let name = &sorted.file.name;
            is_lacking(sorted)
                && !self.source_options.is_code(name)
                && name.extension().is_some()
                && is_mentioned(name.file_name())
        };
        kept.extend(files.iter().filter(is_data));
        let mut others = Vec::from_iter(files.iter().filter(may_help));
        let starts = self.starts(files.iter());
        // A compiled language links files that nothing names. Any other helper must be named in code.
        kept.extend(others.extract_if(.., |sorted| {
            let language = self.source_options.language_of(&sorted.file.name);
            sorted.attribution == Attribution::Unknown
                && !starts.contains(&sorted.file.name)
                && language.is_none_or(|language| !language.is_script)
        }));
        let declared = HashSet::<_>::from_iter(
            own.iter()
                .flat_map(|own| self.source_options.classes_in(own.file)),
        );
        let mut next = 0;
        while let Some(user) = kept.get(next).filter(|_| !others.is_empty()) {
            let names = self.modules_named_in(user.file);
            kept.extend(others.extract_if(.., |sorted| {
                let mut classes = self.source_options.classes_in(sorted.file).into_iter();
                is_module_among(&sorted.file.name, &names)
                    || classes.any(|class| names.contains(&class) && !declared.contains(&class))
            }));
            next += 1;
        }
        (kept, replaced_versions(&own))
    }

    /// A source without its comments.
    fn code_of(&self, file: &SavedFile) -> Option<String> {
        let syntax = self.source_options.language_of(&file.name)?.syntax;
        Some(syntax.blank(&file.lossy_text(), &[TokenKind::Comment]))
    }

    /// The words of a script's imports, or of any other source's code.
    fn modules_named_in(&self, file: &SavedFile) -> HashSet<String> {
        let Some(language) = self.source_options.language_of(&file.name) else {
            return HashSet::new();
        };
        let mut code = self.code_of(file).unwrap_or_default();
        if language.is_script {
            code = program::imports(&code, language).join(" ");
        }
        let words = code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
        words.map(String::from).collect()
    }
}

/// Whether a file, or a package's folder around it, has one of these names.
fn is_module_among(file: &Path, names: &HashSet<String>) -> bool {
    let module = file.with_file_name(program::stem(&program::original(file)));
    let package = file.parent().and_then(Path::file_name);
    module
        .file_name()
        .into_iter()
        .chain(package)
        .any(|name| names.contains(&*name.to_string_lossy()))
}

/// The files that a later one replaces, as `digits-1.py` replaces `digits.py`. Canvas's own
/// uploads are left to their attachment numbers.
fn replaced_versions(files: &[&SortedFile]) -> Vec<PathBuf> {
    let mut versions = HashMap::<_, Vec<_>>::new();
    for sorted in files
        .iter()
        .filter(|sorted| sorted.part.attachment.is_none())
    {
        let name = &sorted.file.name;
        // `digits (1).py` is a second download as often as a second version.
        if !program::stem(name).ends_with(')') {
            versions
                .entry(program::original(name))
                .or_default()
                .push(name);
        }
    }
    let mut replaced = Vec::new();
    for mut names in versions.into_values() {
        names.sort_by_key(|name| program::copy_number(name));
        if names
            .iter()
            .zip(0..)
            .all(|(name, number)| program::copy_number(name) == number)
        {
            names.pop();
            replaced.extend(names.into_iter().cloned());
        }
    }
    replaced.sort();
    replaced
}
