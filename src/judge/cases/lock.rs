//! `cases.lock`: the files that `gen` made, with their digests.
//!
//! The lock tells generated files from hand-written ones, and pins the cases that are not
//! committed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::problem::Problem;
use crate::support::content::{self, Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Digest;
use crate::support::{folder, text};

pub const FILE: &str = "cases.lock";
/// The supported format lines, newest last.
const FORMAT_LINES: [&str; 2] = ["format 1", "format 2"];
const SOURCES: &str = "sources ";
const PREAMBLE: &str =
    "# Written by `juror gen`: the files that it made, with their BLAKE3 digests.";

#[derive(Default, PartialEq, Eq)]
pub struct Lock {
    /// The digests by file name. A file has two while `gen` is replacing it, and after a merge that
    /// kept both sides' lines.
    digests: HashMap<String, Vec<Digest>>,
    /// The digest of the cases and everything that they were made from, when `gen` last ran.
    pub sources: Option<Digest>,
}

impl Lock {
    pub fn path(problem: &Problem) -> PathBuf {
        problem.folder.join(FILE)
    }

    /// The lock file's content, if the file exists.
    pub fn saved(problem: &Problem) -> Result<Option<Content>> {
        let path = Self::path(problem);
        if !path.exists() {
            return Ok(None);
        }
        folder::require_inside(&path, &problem.boundary)?;
        Content::load(&path, ReadMode::Lines).map(Some)
    }

    pub fn read(problem: &Problem) -> Result<Self> {
        let mut lock = Self::default();
        let Some(saved) = Self::saved(problem)? else {
            return Ok(lock);
        };
        let path = Self::path(problem);
        let lines = std::io::BufRead::split(saved.reader().map_err(content::unreadable)?, b'\n');
        for (number, line) in (1..).zip(lines) {
            let line = line.map_err(content::unreadable)?;
            let line = String::from_utf8_lossy(&line);
            let line = line.trim();
            if line.is_empty() || line.starts_with('#') || FORMAT_LINES.contains(&line) {
                continue;
            }
            if let Some(digest) = line.strip_prefix(SOURCES).and_then(Digest::from_hex) {
                lock.sources = Some(digest);
                continue;
            }
            let entry = line.split_once("  ");
            let Some((digest, name)) =
                entry.and_then(|(hex, name)| Some((Digest::from_hex(hex)?, name)))
            else {
                let help = if line.starts_with("format") {
                    "a newer juror wrote it; upgrade juror"
                } else {
                    "restore it from version control; after a merge, keep both sides' lines \
                              and remove the conflict markers, then run `juror gen`"
                };
                let message = format!("cannot understand line {number} of {}", text::path(&path));
                return Err(Diagnostic::bad_input(message).file(&path).help(help));
            };
            lock.digests
                .entry(name.to_owned())
                .or_default()
                .push(digest);
        }
        Ok(lock)
    }

    pub fn is_empty(&self) -> bool {
        self.digests.is_empty()
    }

    pub fn has_the_files_of(&self, other: &Self) -> bool {
        self.digests == other.digests
    }

    /// Whether `gen` made this file, which is relative to the problem's folder.
    pub fn lists(&self, file: &Path) -> bool {
        self.digests.contains_key(&text::name(file))
    }

    /// Whether `gen` made this file with this content.
    pub fn has_digest(&self, file: &Path, content: &Content) -> bool {
        let digests = self.digests.get(&text::name(file));
        digests.is_some_and(|digests| digests.contains(&content.digest()))
    }

    pub fn record(&mut self, file: &Path, content: &Content) {
        self.digests
            .insert(text::name(file), vec![content.digest()]);
    }

    pub fn to_content(&self) -> Content {
        let mut entries: Vec<_> = self.digests.iter().collect();
        entries.sort_by(|a, b| text::natural_order(a.0, b.0));
        let mut file = format!("{PREAMBLE}\n{}\n", FORMAT_LINES[1]);
        file.extend(self.sources.map(|digest| format!("{SOURCES}{digest}\n")));
        for (name, digests) in entries {
            file.extend(digests.iter().map(|digest| format!("{digest}  {name}\n")));
        }
        Content::from_bytes(file.as_bytes())
    }
}
