//! Reads zip archives that anyone may have made: problem packages and students' uploads.
//!
//! This module never writes a file. Each caller sets its own limits, and decides what to do with
//! links and with entries that lead outside the archive.

use std::fmt;
use std::io::{self, Read, Write};

use jiff::civil::DateTime;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::support::encoding;
use crate::support::spool::FileSlice;

/// How many bytes of entry names are used to guess their encoding.
const MAX_NAME_SAMPLE_LEN: usize = 64 * 1024;

/// An open zip archive. Clones are cheap, and each reads independently.
#[derive(Clone)]
pub struct Archive(ZipArchive<FileSlice>);

/// A file, folder or link in an archive.
#[derive(Clone)]
pub struct ArchiveEntry {
    index: usize,
    /// The path in the archive, with `/` between its parts.
    pub name: String,
    /// Whether the name is not UTF-8, so that it may have been misread.
    pub is_name_guessed: bool,
    /// The unpacked size that the archive claims.
    pub size: u64,
    /// In the zone of whoever made the archive. `None` if they left the time out.
    pub modified: Option<DateTime>,
    pub is_symlink: bool,
    pub is_encrypted: bool,
}

#[derive(Debug)]
pub enum ArchiveError {
    TooManyEntries,
    /// Two entries have one name, and only the last of them could be read.
    DuplicateNames,
    /// An entry does not unpack to the size that the archive claims.
    WrongSize,
    /// The archive needs a feature that juror lacks, such as an unusual compression method.
    Unsupported(String),
    /// The archive is damaged, or the file is not a zip.
    Corrupt(String),
    /// The operating system could not read or write a file.
    System(io::Error),
}

impl Archive {
    pub fn open(file: FileSlice, max_entries: usize) -> Result<Self, ArchiveError> {
        let zip = ZipArchive::new(file)?;
        if zip.len() > max_entries {
            return Err(ArchiveError::TooManyEntries);
        }
        if zip.has_duplicate_names() {
            return Err(ArchiveError::DuplicateNames);
        }
        Ok(Self(zip))
    }

    /// Lists the entries without unpacking any.
    pub fn entries(&mut self) -> Result<Vec<ArchiveEntry>, ArchiveError> {
        // One name is too short for a good guess, so all that are not UTF-8 are guessed together.
        let mut sample = Vec::new();
        for index in 0..self.0.len() {
            let file = self.0.by_index_raw(index)?;
            if sample.len() < MAX_NAME_SAMPLE_LEN && str::from_utf8(file.name_raw()).is_err() {
                sample.extend(file.name_raw().iter().chain(b"\n"));
            }
        }
        let guessed = encoding::guess(&sample);

        let mut entries = Vec::new();
        for index in 0..self.0.len() {
            let file = self.0.by_index_raw(index)?;
            let utf8_name = str::from_utf8(file.name_raw());
            let name = utf8_name.map_or_else(|_| guessed.decode(file.name_raw()).0, Into::into);
            entries.push(ArchiveEntry {
                index,
                name: name.replace('\\', "/"),
                is_name_guessed: utf8_name.is_err(),
                size: file.size(),
                modified: file.last_modified().and_then(civil_time),
                is_symlink: file.is_symlink(),
                is_encrypted: file.encrypted(),
            });
        }
        Ok(entries)
    }

    /// Reads at most `max_bytes` from the start of an entry.
    pub fn reader(
        &mut self,
        entry: &ArchiveEntry,
        max_bytes: u64,
    ) -> Result<impl Read, ArchiveError> {
        Ok(self.0.by_index(entry.index)?.take(max_bytes))
    }

    /// Unpacks a whole entry, and checks its size and checksum.
    pub fn copy(&mut self, entry: &ArchiveEntry, to: &mut impl Write) -> Result<(), ArchiveError> {
        let mut reader = self.reader(entry, entry.size.saturating_add(1))?;
        if io::copy(&mut reader, to)? != entry.size {
            return Err(ArchiveError::WrongSize);
        }
        Ok(())
    }
}

/// A writer with no time to give uses the format's first year.
fn civil_time(time: zip::DateTime) -> Option<DateTime> {
    let [month, day, hour, minute] =
        [time.month(), time.day(), time.hour(), time.minute()].map(u8::cast_signed);
    let civil = DateTime::new(time.year().cast_signed(), month, day, hour, minute, 0, 0);
    civil.ok().filter(|civil| civil.year() > 1980)
}

impl ArchiveEntry {
    pub fn is_folder(&self) -> bool {
        self.name.ends_with('/')
    }

    /// The parts of the path, without empty parts and `.`.
    pub fn parts(&self) -> impl Iterator<Item = &str> {
        let parts = self.name.split('/');
        parts.filter(|part| !["", "."].contains(part))
    }

    /// Whether unpacking the entry would write outside the target folder.
    pub fn leads_outside(&self) -> bool {
        self.name.starts_with('/') || self.parts().any(|part| part == "..")
    }
}

impl From<ZipError> for ArchiveError {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => error.into(),
            ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
                Self::Unsupported(error.to_string())
            }
            _ => Self::Corrupt(error.to_string()),
        }
    }
}

impl From<io::Error> for ArchiveError {
    fn from(error: io::Error) -> Self {
        // The decompressor reports damage as an I/O error that has no error number.
        if error.raw_os_error().is_some() {
            Self::System(error)
        } else {
            Self::Corrupt(error.to_string())
        }
    }
}

impl From<ArchiveError> for io::Error {
    fn from(error: ArchiveError) -> Self {
        match error {
            ArchiveError::System(error) => error,
            ArchiveError::WrongSize => Self::other(format!("it is corrupt: {error}")),
            _ => Self::other(error.to_string()),
        }
    }
}

impl fmt::Display for ArchiveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManyEntries => f.write_str("it has too many entries"),
            Self::DuplicateNames => f.write_str("two of its entries have the same name"),
            Self::WrongSize => f.write_str("a size is wrong"),
            Self::Unsupported(why) | Self::Corrupt(why) => f.write_str(why),
            Self::System(error) => error.fmt(f),
        }
    }
}
