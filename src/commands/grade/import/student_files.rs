//! All the files that count for one student, and the upload that each came from.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::tree::Contents;
use super::unreadable::refused_zips;
use super::upload::{StudentUpload, UploadPart};
use crate::program::{self, SavedFile, Source, SourceOptions};

/// All of one student's current files, under names that differ.
#[derive(Default)]
pub struct StudentFiles<'a> {
    pub contents: Contents,
    pub origins: HashMap<PathBuf, (&'a StudentUpload, &'a UploadPart)>,
    /// The files of other attempts.
    superseded: Vec<(&'a UploadPart, &'a SavedFile)>,
    pub is_late: bool,
}

impl<'a> StudentFiles<'a> {
    pub fn gather(
        uploads: &[&'a StudentUpload],
        source_options: SourceOptions,
        is_for_another_problem: impl Fn(&StudentUpload, &Path) -> bool,
    ) -> Self {
        let mut work = Self::default();
        for upload in uploads {
            let (current, superseded) =
                upload.current_parts(source_options, |file| is_for_another_problem(upload, file));
            for part in current {
                work.add(upload, part);
            }
            for part in superseded {
                let files = part.contents.files.iter();
                work.superseded.extend(files.map(|file| (part, file)));
            }
        }
        work
    }

    fn add(&mut self, upload: &'a StudentUpload, part: &'a UploadPart) {
        let added = &part.contents;
        let clashes = added
            .files
            .iter()
            .any(|file| self.origins.contains_key(&file.name));
        let folder = match (clashes, &upload.export) {
            (false, _) => PathBuf::new(),
            (true, None) => upload.name.replace('/', "_").into(),
            (true, Some(_)) => format!("copy {}", self.contents.files.len() + 1).into(),
        };
        for file in &added.files {
            let name = folder.join(&file.name);
            self.origins.insert(name.clone(), (upload, part));
            self.contents.files.push(file.renamed(name));
        }
        self.origins
            .extend(refused_zips(added).map(|name| (name, (upload, part))));
        self.contents.ignored.extend(added.ignored.iter().cloned());
        self.contents
            .refusals
            .extend(added.refusals.iter().cloned());
        self.is_late |= part.is_late;
    }

    pub fn superseded_names(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.superseded.iter().map(|(_, file)| file.name.clone()))
    }

    /// The earlier files that may still count. Only a new version in a later download replaces a file for
    /// certain. Any other upload may answer another question, or be of the same attempt.
    pub fn maybe_current(&self, entry: &Path) -> impl Iterator<Item = &SavedFile> {
        let download = |part: &UploadPart| (part.download, part.is_late);
        let own = self.origins.get(entry).map(|(_, part)| download(part));
        let may_count = move |(part, old): &&(&UploadPart, &SavedFile)| {
            let first = without_copy_numbers(&old.name);
            let mut current = self.contents.files.iter();
            // Without a `hw.py`, the student may have numbered `hw-1.py` and `hw-2.py`.
            let is_replaced = self.superseded.iter().any(|(_, file)| file.name == first)
                && current.any(|new| without_copy_numbers(&new.name) == first);
            !is_replaced || Some(download(part)) == own
        };
        self.superseded
            .iter()
            .filter(may_count)
            .map(|&(_, old)| old)
    }

    /// A file that a helper of the program has replaced, though both came in one download. Each may be
    /// for another program.
    pub fn replaced_helper(&self, source: &Source) -> Option<&Path> {
        let helpers = source.files[1..].iter().flat_map(|file| &file.real_name);
        let helpers = Vec::from_iter(helpers.filter_map(|name| self.origins.get_key_value(name)));
        let (_, file) = self.superseded.iter().find(|(part, old)| {
            helpers.iter().any(|(name, (_, own))| {
                own.may_be_of_same_attempt(part)
                    && program::original(name) == program::original(&old.name)
            })
        })?;
        Some(&file.name)
    }

    /// Whether `rival` may have been uploaded after `chosen`, to replace it.
    pub fn may_replace(&self, rival: &Path, chosen: &Path) -> bool {
        let Some((rival, chosen)) = self.origins.get(rival).zip(self.origins.get(chosen)) else {
            return false;
        };
        !std::ptr::eq(rival.0, chosen.0)
            || rival.1.download != chosen.1.download
            || rival.1.attachment > chosen.1.attachment
    }

    /// A helper that was uploaded apart from the program, and that its build would not use: a
    /// corrected copy, or a module that the program's folder lacks.
    pub fn stray_helper(&self, source: &Source, source_options: SourceOptions) -> Option<&Path> {
        let entry = source.entry().real_name.as_deref()?;
        let home = entry.parent()?;
        let part_of = |name: &Path| {
            self.origins
                .get(name)
                .map(|(_, part)| std::ptr::from_ref(*part))
        };
        let is_used = |file: &SavedFile| {
            let mut helpers = source.files[1..].iter();
            helpers.any(|helper| helper.real_name.as_ref() == Some(&file.name))
        };
        let sources = || {
            let files = self.contents.files.iter();
            files.filter(|file| source.language.can_use(&file.name))
        };
        let own = Vec::from_iter(sources().filter(|file| {
            is_used(file)
                && (part_of(&file.name) == part_of(entry) || file.name.parent() == Some(home))
        }));
        let plain_name = |file: &SavedFile| {
            program::original(&file.name)
                .file_name()
                .map(OsStr::to_owned)
        };
        let is_stray = |file: &&SavedFile| {
            let mut namesakes = own
                .iter()
                .filter(|helper| plain_name(helper) == plain_name(file))
                .peekable();
            if namesakes.peek().is_none() {
                return source.language.is_script && is_used(file) && !file.name.starts_with(home);
            }
            namesakes.any(|helper| {
                self.may_replace(&file.name, &helper.name) && !file.is_same_as(helper)
            })
        };
        let apart = sources().filter(|file| part_of(&file.name) != part_of(entry));
        let strays = Vec::from_iter(apart.filter(is_stray));
        if strays.is_empty() {
            return None;
        }
        // A helper that came with a program of its own belongs to that attempt.
        let starts = Source::starts(&self.contents.files, source_options).unwrap_or_default();
        let mut names = strays.into_iter().map(|file| file.name.as_path());
        names.find(|name| {
            starts
                .iter()
                .all(|start| part_of(&start.name) != part_of(name))
        })
    }
}

fn without_copy_numbers(path: &Path) -> PathBuf {
    path.iter()
        .map(|part| program::original(part.as_ref()))
        .collect()
}
