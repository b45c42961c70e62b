//! One upload: an entry at the class's root, or all of one student's entries in an export.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::exports::CourseSite;
use super::tree::Contents;
use super::unreadable::{has_code_outside, may_hold_a_program};
use super::words::says_late;
use crate::program::{self, Source, SourceOptions};

#[derive(Default)]
pub struct StudentUpload {
    /// The name of the upload's row.
    pub name: String,
    /// The only name that decides whose upload this is: the entry's name without its extension, or
    /// the student's name in an export.
    pub owner: String,
    /// Whether `owner` comes from a name that was not UTF-8, and so may have been misread.
    pub is_name_guessed: bool,
    /// The section folders above the upload, each followed by `/`.
    pub section: String,
    /// The section and the name without its extension. These stay the same when the student uploads
    /// again.
    pub stem: String,
    /// The site that the upload was exported from, and the id in its name.
    pub export: Option<(CourseSite, String)>,
    pub parts: Vec<UploadPart>,
    /// The names inside the upload. They suggest candidates, but never decide whose it is.
    pub inner_names: Vec<String>,
    /// Whether the entries inside look like several students' work.
    pub looks_like_class: bool,
    pub note: Option<&'static str>,
    /// The last part of the path on the command line that led to it.
    pub root: String,
    /// Whether any part of that path says that the work is late.
    pub is_in_late_folder: bool,
    /// The homework's problem, if the upload lies in that problem's own folder.
    pub problem: Option<usize>,
}

/// One entry of the class's folder. An upload from an export may have several.
#[derive(Default)]
pub struct UploadPart {
    pub contents: Contents,
    /// Numbers the export or folder that the entry came from. Two downloads may hold different attempts.
    pub download: usize,
    pub is_late: bool,
    pub attachment: Option<u64>,
}

impl StudentUpload {
    /// The name of this upload in `--assign`.
    pub fn key(&self) -> String {
        match self.site_id() {
            Some(id) => format!("{}_{id}", self.name),
            None => self.name.clone(),
        }
    }

    /// The upload with other contents in each part. `None` if nothing is left.
    pub fn narrowed(&self, contents_of: impl Fn(&UploadPart) -> Contents) -> Option<Self> {
        let parts = self.parts.iter().map(|part| UploadPart {
            contents: contents_of(part),
            ..*part
        });
        let parts =
            Vec::from_iter(parts.filter(|part| {
                !(part.contents.files.is_empty() && part.contents.refusals.is_empty())
            }));
        (!parts.is_empty()).then(|| Self {
            name: self.name.clone(),
            owner: self.owner.clone(),
            export: self.export.clone(),
            looks_like_class: self.looks_like_class,
            problem: self.problem,
            root: self.root.clone(),
            is_in_late_folder: self.is_in_late_folder,
            parts,
            ..Self::default()
        })
    }

    /// Whether it has a source, or a file that juror cannot run and that may hold one.
    pub fn may_hold_code(&self, source_options: SourceOptions) -> bool {
        self.parts.iter().any(|part| {
            let mut files = part.contents.files.iter();
            !part.contents.refusals.is_empty()
                || files.any(|file| {
                    source_options.is_code(&file.name)
                        || may_hold_a_program(file, source_options)
                        || has_code_outside(file, &[], source_options)
                })
        })
    }

    pub fn is_called_late(&self) -> bool {
        self.export.is_none() && (self.is_in_late_folder || says_late(&self.name))
    }

    pub fn site_id(&self) -> Option<&str> {
        let (_, id) = self.export.as_ref()?;
        Some(id.as_str()).filter(|id| !id.is_empty())
    }

    /// Splits the parts into those that count and those of other attempts.
    ///
    /// One download from Canvas holds one attempt, whose files are all late or all on time. Anything
    /// else is a mix of attempts. The newest attempt with a program for this problem then counts,
    /// together with what was uploaded after it, such as a corrected helper.
    pub fn current_parts(
        &self,
        source_options: SourceOptions,
        is_for_another_problem: impl Fn(&Path) -> bool,
    ) -> (Vec<&UploadPart>, Vec<&UploadPart>) {
        let numbered = Vec::from_iter(self.parts.iter().filter(|part| part.attachment.is_some()));
        if numbered.is_empty() || self.parts.len() == 1 {
            return (self.parts.iter().collect(), Vec::new());
        }
        // Only beside the other attempts' files can a helper or a test be told from a program.
        let files = numbered.iter().flat_map(|part| &part.contents.files);
        let starts = Source::starts(&Vec::from_iter(files.cloned()), source_options);
        let programs: HashSet<_> = starts
            .into_iter()
            .flatten()
            .map(|start| start.name)
            .filter(|name| !is_for_another_problem(name))
            .collect();
        let rank = |part: &&UploadPart| {
            let names = || part.contents.files.iter().map(|file| &file.name);
            let has_program = names().any(|name| programs.contains(name));
            let has_source = names().any(|name| source_options.language_of(name).is_some());
            (has_program, has_source, part.attachment)
        };
        let newest = numbered.into_iter().max_by_key(rank);
        let is_current = |part: &&UploadPart| {
            newest.is_some_and(|newest| {
                part.may_be_of_same_attempt(newest) || part.attachment > newest.attachment
            })
        };
        let current: Vec<_> = self.parts.iter().filter(is_current).collect();
        let versions = newest_versions(&current);
        self.parts.iter().partition(|part| {
            let original = part.file_name().map(program::original);
            let newest = original.and_then(|name| versions.get(&name));
            is_current(part) && newest.is_none_or(|newest| *newest == part.attachment)
        })
    }
}

impl UploadPart {
    /// One attempt comes in one download, and is all late or all on time.
    pub fn may_be_of_same_attempt(&self, other: &Self) -> bool {
        self.download == other.download && self.is_late == other.is_late
    }

    /// Only Canvas's numbers say which came later.
    pub fn is_of_later_attempt_than(&self, other: &Self) -> bool {
        !self.may_be_of_same_attempt(other)
            && other.attachment.is_some()
            && self.attachment > other.attachment
    }

    /// The file's name, if the part is a single file.
    fn file_name(&self) -> Option<&Path> {
        match &self.contents.files[..] {
            [only] => Some(&only.name),
            _ => None,
        }
    }
}

/// The newest attachment number of each file. Canvas calls a second `main.c` `main-1.c`, and a third
/// `main-2.c`. Files that are numbered in any other way were named by the student, and all stay.
fn newest_versions(parts: &[&UploadPart]) -> HashMap<PathBuf, Option<u64>> {
    let mut copies = HashMap::<_, Vec<_>>::new();
    for &part in parts {
        if let Some(name) = part.file_name() {
            let same = copies.entry(program::original(name)).or_default();
            same.push((program::copy_number(name), part));
        }
    }
    let follows = |&(before, old): &(u32, &UploadPart), &(after, new): &(u32, &UploadPart)| {
        // The attempts between two downloads may have used up numbers.
        before <= after && (after - before <= 1 || !old.may_be_of_same_attempt(new))
    };
    let newest = |(name, mut same): (PathBuf, Vec<(u32, &UploadPart)>)| {
        same.sort_by_key(|(_, part)| part.attachment);
        let are_versions = same[0].0 == 0 && same.is_sorted_by(follows);
        let (_, last) = same.pop().filter(|_| are_versions)?;
        Some((name, last.attachment))
    };
    copies.into_iter().filter_map(newest).collect()
}
