//! Reads the files of a submission, whether they are on disk, in an archive or in memory.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use crate::program::syntax::Syntax;
use crate::support::content::{ReadMode, tidy};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::encoding;
use crate::support::limits::{MIB, Size};
use crate::support::{folder, text};

pub const MAX_SOURCE_BYTES: u64 = 16 * MIB;
const MAX_FILES: usize = 1000;

/// Reads at most the given number of bytes from the start of a file.
type ReadFn = dyn Fn(u64) -> io::Result<Vec<u8>> + Send + Sync;

#[derive(Clone)]
pub struct SavedFile {
    /// Its path within the submission.
    pub name: PathBuf,
    read: Arc<ReadFn>,
}

impl fmt::Debug for SavedFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name.fmt(f)
    }
}

impl SavedFile {
    pub fn new(
        name: PathBuf,
        read: impl Fn(u64) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        let read = Arc::new(read);
        Self { name, read }
    }

    pub fn on_disk(name: PathBuf, path: PathBuf) -> Self {
        Self::new(name, move |max_bytes| folder::read_up_to(&path, max_bytes))
    }

    pub fn holding(name: PathBuf, bytes: Vec<u8>) -> Self {
        Self::new(name, move |max_bytes| {
            Ok(bytes[..bytes.len().min(max_bytes as usize)].to_vec())
        })
    }

    /// Empty if the file cannot be read, or is larger than a source may be.
    pub fn bytes(&self) -> Vec<u8> {
        SourceReader::new(&self.name)
            .bytes(self)
            .unwrap_or_default()
    }

    /// The file's text, as far as it can be read.
    pub fn lossy_text(&self) -> String {
        encoding::decode_file(&self.bytes())
    }

    /// Whether it is in a legacy encoding, which only a guess can name.
    pub fn has_guessed_encoding(&self) -> bool {
        str::from_utf8(&tidy::bytes(&self.bytes(), ReadMode::Text)).is_err()
    }

    pub fn renamed(&self, name: PathBuf) -> Self {
        let read = Arc::clone(&self.read);
        Self { name, read }
    }

    pub fn starts_with_any(&self, signatures: &[&[u8]]) -> bool {
        let longest = signatures.iter().map(|one| one.len() as u64).max();
        let head = (self.read)(longest.unwrap_or(0)).unwrap_or_default();
        signatures.iter().any(|one| head.starts_with(one))
    }

    /// Whether both can be read, and hold the same bytes.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|file| (file.read)(MAX_SOURCE_BYTES).ok());
        own.is_some() && own == other
    }
}

/// Reads the files of one program, up to the limits on them all.
pub struct SourceReader<'a> {
    program: &'a Path,
    files: usize,
    bytes: u64,
}

impl<'a> SourceReader<'a> {
    pub fn new(program: &'a Path) -> Self {
        Self {
            program,
            files: 0,
            bytes: 0,
        }
    }

    pub fn bytes(&mut self, file: &SavedFile) -> Result<Vec<u8>> {
        let bytes_left = MAX_SOURCE_BYTES - self.bytes;
        let bytes = (file.read)(bytes_left + 1).map_err(|error| {
            let is_the_file = self.program.ends_with(&file.name);
            let inner = Some(&file.name).filter(|_| !is_the_file);
            let path: PathBuf = [self.program]
                .into_iter()
                .chain(inner.map(AsRef::as_ref))
                .collect();
            Diagnostic::io("read", &path, &error)
        })?;
        if self.files == MAX_FILES || bytes.len() as u64 > bytes_left {
            let name = text::path(self.program);
            let max_bytes = Size(MAX_SOURCE_BYTES);
            let message =
                format!("{name} holds more than {max_bytes} or {MAX_FILES} files of source");
            let error = Diagnostic::bad_input(message).file(self.program);
            return Err(error.help("name just the program's source"));
        }
        self.files += 1;
        self.bytes += bytes.len() as u64;
        Ok(bytes)
    }

    /// The file as UTF-8, whatever it was saved as.
    pub fn text(&mut self, file: &SavedFile, syntax: Syntax) -> Result<String> {
        let bytes = self.bytes(file)?;
        let mut text = encoding::decode_file(&bytes);
        if let Some(label) = declared_encoding(&text).filter(|_| syntax == Syntax::Python) {
            // Editors save as UTF-8 whatever the comment says.
            if str::from_utf8(&bytes).is_err()
                && let Some(declared) = encoding::decode_file_as(&bytes, &text[label])
            {
                text = declared;
            }
            // Python obeys the comment, but the source is now UTF-8.
            if let Some(label) = declared_encoding(&text) {
                text.replace_range(label, "utf-8");
            }
        }
        // DOS ends a text file with Ctrl-Z, which compilers on Linux reject.
        if let Some(code) = text.trim_end().strip_suffix('\x1a') {
            text.truncate(code.trim_end_matches('\x1a').len());
        }
        Ok(text)
    }
}

/// Where a comment such as `# coding: cp949` names the encoding.
fn declared_encoding(source: &str) -> Option<Range<usize>> {
    let mut start = 0;
    let declared = source.split_inclusive('\n').take(2).find_map(|line| {
        start += line.len();
        let comment = line.trim_start().strip_prefix('#')?;
        let (_, rest) = comment
            .split_once("coding:")
            .or(comment.split_once("coding="))?;
        let name = rest.trim_start_matches([' ', '\t']);
        let rest =
            name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_.".contains(c));
        Some(start - name.len()..start - rest.len())
    });
    declared.filter(|name| !name.is_empty())
}
