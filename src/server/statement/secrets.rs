//! Recognises an attachment that is a copy of a secret case's input, or a zip that has one.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::problem::CaseFiles;
use crate::support::archive::Archive;
use crate::support::spool::FileSlice;

const MAX_ZIP_ENTRIES: usize = 500_000;

/// The input files of each size, each with whether it is secret.
pub struct SecretInputs(HashMap<u64, Vec<(PathBuf, bool)>>);

impl SecretInputs {
    pub fn new(folder: &Path, cases: &[CaseFiles]) -> Self {
        let mut by_size = HashMap::<_, Vec<_>>::new();
        for case in cases {
            let path = folder.join(&case.input);
            let size = path.metadata().map_or(0, |metadata| metadata.len());
            let is_shown = case.visibility.is_sample() || case.visibility.has_full_feedback();
            by_size.entry(size).or_default().push((path, !is_shown));
        }
        by_size.remove(&0);
        Self(by_size)
    }

    pub fn are_in(&self, attachment: &Path) -> bool {
        let size = attachment.metadata().map_or(0, |metadata| metadata.len());
        self.is_secret(size, || std::fs::read(attachment))
            || self.are_in_zip(attachment).unwrap_or(false)
    }

    fn are_in_zip(&self, path: &Path) -> io::Result<bool> {
        let mut zip = Archive::open(FileSlice::whole(File::open(path)?)?, MAX_ZIP_ENTRIES)?;
        Ok(zip.entries()?.iter().any(|entry| {
            self.is_secret(entry.size, || {
                let mut bytes = Vec::new();
                zip.reader(entry, entry.size)?.read_to_end(&mut bytes)?;
                Ok(bytes)
            })
        }))
    }

    /// An input that a sample repeats is no secret.
    fn is_secret(&self, size: u64, read: impl FnOnce() -> io::Result<Vec<u8>>) -> bool {
        let Some((inputs, Ok(bytes))) = self.0.get(&size).map(|inputs| (inputs, read())) else {
            return false;
        };
        let mut equal = inputs
            .iter()
            .filter(|(path, _)| std::fs::read(path).is_ok_and(|input| input == bytes))
            .peekable();
        equal.peek().is_some() && equal.all(|&(_, is_secret)| is_secret)
    }
}
