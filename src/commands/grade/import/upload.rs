//! One upload: an entry at the class's root, or all of one student's entries in an export.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::exports::CourseSite;
use super::tree::Contents;
use crate::program::{self, SourceOptions};

#[derive(Default)]
pub struct StudentUpload {
    /// What its row is called.
    pub name: String,
    /// The one name that says whose it is: its own, without an extension, or the one in an export.
    pub owner: String,
    /// Whether `owner` comes from a name that was not UTF-8, and so may have been misread.
    pub is_name_guessed: bool,
    /// The sections that it lies in, each followed by `/`.
    pub section: String,
    /// Its section and name without an extension, which stay the same when it is handed in again.
    pub stem: String,
    /// The site that it was exported from, and the id in its name.
    pub export: Option<(CourseSite, String)>,
    pub parts: Vec<UploadPart>,
    /// The names of its entries. They suggest candidates, and never decide.
    pub inner_names: Vec<String>,
    /// Whether its entries look like several students' work.
    pub looks_like_class: bool,
    pub note: Option<&'static str>,
}

/// One entry of the class's folder.
#[derive(Default)]
pub struct UploadPart {
    pub contents: Contents,
    /// Tells apart the folders of exports. Two downloads may hold different attempts.
    pub download: usize,
    pub is_late: bool,
    pub attachment: Option<u64>,
}

impl StudentUpload {
    /// What `--assign` knows it by.
    pub fn key(&self) -> String {
        match self.site_id() {
            Some(id) => format!("{}_{id}", self.name),
            None => self.name.clone(),
        }
    }

    pub fn site_id(&self) -> Option<&str> {
        let (_, id) = self.export.as_ref()?;
        Some(id.as_str()).filter(|id| !id.is_empty())
    }

    /// The uploads that count, and those of other attempts.
    ///
    /// One download from Canvas holds one attempt, whose files are all late or all on time. Anything
    /// else is a mix of attempts, of which the newest with a source counts.
    pub fn current_parts(
        &self,
        source_options: SourceOptions,
    ) -> (Vec<&UploadPart>, Vec<&UploadPart>) {
        let has_source = |part: &UploadPart| {
            let mut files = part.contents.files.iter();
            files.any(|file| source_options.language_of(&file.name).is_some())
        };
        let numbered = self.parts.iter().filter(|own| own.attachment.is_some());
        let Some(newest) = numbered.max_by_key(|own| (has_source(own), own.attachment)) else {
            return (self.parts.iter().collect(), Vec::new());
        };
        let is_in_attempt =
            |own: &&UploadPart| own.download == newest.download && own.is_late == newest.is_late;
        let attempt: Vec<_> = self.parts.iter().filter(is_in_attempt).collect();
        let versions = newest_versions(&attempt);
        self.parts.iter().partition(|own| {
            let original = own.file_name().map(program::original);
            let newest = original.and_then(|name| versions.get(&name));
            is_in_attempt(own) && newest.is_none_or(|newest| *newest == own.attachment)
        })
    }
}

impl UploadPart {
    /// Its name, if it is one file.
    fn file_name(&self) -> Option<&Path> {
        match &self.contents.files[..] {
            [only] => Some(&only.name),
            _ => None,
        }
    }
}

/// The newest upload of each file. Canvas calls a second `main.c` `main-1.c`.
fn newest_versions(parts: &[&UploadPart]) -> HashMap<PathBuf, Option<u64>> {
    let named = || {
        let parts = parts.iter();
        parts.filter_map(|own| Some((own.file_name()?, own.attachment)))
    };
    let mut newest: HashMap<_, _> = named().map(|(name, at)| (name.to_owned(), at)).collect();
    for (name, attachment) in named() {
        if let Some(known) = newest.get_mut(&program::original(name)) {
            *known = attachment.max(*known);
        }
    }
    newest
}
