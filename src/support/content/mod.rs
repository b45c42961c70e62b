//! The bytes of an input, an answer or an output: known by digest, and streamed when large.

pub mod tidy;

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

pub use tidy::ReadMode;

use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Digest;

/// Longer content stays in a file, so that 100,000 cases take little memory.
const MAX_INLINE_LEN: usize = 256;
const BUFFER_LEN: usize = 64 * 1024;

#[derive(Clone, Debug)]
pub struct Content {
    digest: Digest,
    len: u64,
    body: Body,
}

#[derive(Clone, Debug)]
enum Body {
    Bytes(Arc<[u8]>),
    Open(Arc<File>),
    OnDisk(Arc<OnDisk>),
}

#[derive(Debug)]
struct OnDisk {
    path: PathBuf,
    /// `Raw` when the file needs no tidying.
    mode: ReadMode,
    modified: SystemTime,
}

impl Content {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self {
            digest: Digest::of(bytes),
            len: bytes.len() as u64,
            body: Body::Bytes(bytes.into()),
        }
    }

    /// Takes over an unnamed file. Nothing may write to the file afterwards.
    pub fn from_file(file: File) -> io::Result<Self> {
        let mut head = [0; MAX_INLINE_LEN + 1];
        let read = file.read_at(&mut head, 0)?;
        if read <= MAX_INLINE_LEN {
            return Ok(Self::from_bytes(&head[..read]));
        }
        let file = Arc::new(file);
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader(PositionalReader::new(&file))?;
        Ok(Self {
            digest: hasher.finalize().into(),
            len: hasher.count(),
            body: Body::Open(file),
        })
    }

    /// Copies a stream to a temporary file, so that it can be read more than once.
    pub fn from_stream(mut stream: impl Read, mode: ReadMode) -> io::Result<Self> {
        let mut file = BufWriter::with_capacity(BUFFER_LEN, tempfile::tempfile()?);
        tidy::copy(&mut stream, &mut file, mode)?;
        Self::from_file(file.into_inner()?)
    }

    pub fn load(path: &Path, mode: ReadMode) -> Result<Self> {
        Self::read(path, mode).map_err(|error| Diagnostic::io("read", path, &error))
    }

    fn read(path: &Path, mode: ReadMode) -> io::Result<Self> {
        let mut file = File::open(path)?;
        // Most cases are tiny, and asking for the size first would add a third to their cost.
        let mut head = [0; MAX_INLINE_LEN + 1];
        if let Ok(read @ ..=MAX_INLINE_LEN) = file.read_at(&mut head, 0) {
            return Ok(Self::from_bytes(&tidy::bytes(&head[..read], mode)));
        }
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Self::from_stream(file, mode);
        }
        let mut hasher = BufWriter::with_capacity(BUFFER_LEN, blake3::Hasher::new());
        let changed = tidy::copy(&mut file, &mut hasher, mode)?;
        let hasher = hasher.into_inner()?;
        Ok(Self {
            digest: hasher.finalize().into(),
            len: hasher.count(),
            body: Body::OnDisk(Arc::new(OnDisk {
                path: path.to_owned(),
                mode: if changed { mode } else { ReadMode::Raw },
                modified: metadata.modified()?,
            })),
        })
    }

    /// The content as it would be read back from a file in `mode`.
    pub fn tidied(&self, mode: ReadMode) -> io::Result<Self> {
        if let Body::Bytes(bytes) = &self.body {
            return Ok(Self::from_bytes(&tidy::bytes(bytes, mode)));
        }
        if tidy::copy(&mut self.reader()?, &mut io::sink(), mode)? {
            return Self::from_stream(self.reader()?, mode);
        }
        Ok(self.clone())
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// The bytes, if they are few enough to pass around by the thousand.
    pub fn inline(&self) -> Option<&[u8]> {
        match &self.body {
            Body::Bytes(bytes) if bytes.len() <= MAX_INLINE_LEN => Some(bytes),
            _ => None,
        }
    }

    /// The unnamed file that holds the bytes, if one does.
    pub fn open_file(&self) -> Option<&File> {
        match &self.body {
            Body::Open(file) => Some(file),
            _ => None,
        }
    }

    pub fn copy_to(&self, mut to: &File) -> io::Result<()> {
        match &self.body {
            Body::Bytes(bytes) => to.write_all(bytes),
            Body::Open(_) => io::copy(&mut self.reader()?, &mut to).map(drop),
            Body::OnDisk(on_disk) if on_disk.mode == ReadMode::Raw => {
                io::copy(&mut on_disk.open()?, &mut to).map(drop)
            }
            Body::OnDisk(on_disk) => {
                let mut to = BufWriter::with_capacity(BUFFER_LEN, to);
                tidy::copy(&mut on_disk.open()?, &mut to, on_disk.mode)?;
                to.flush()
            }
        }
    }

    pub fn reader(&self) -> io::Result<Box<dyn BufRead + '_>> {
        let file = match &self.body {
            Body::Bytes(bytes) => return Ok(Box::new(&bytes[..])),
            Body::Open(file) => {
                return Ok(Box::new(BufReader::with_capacity(
                    BUFFER_LEN,
                    PositionalReader::new(file),
                )));
            }
            Body::OnDisk(on_disk) if on_disk.mode == ReadMode::Raw => on_disk.open()?,
            Body::OnDisk(_) => {
                let mut file = tempfile::tempfile()?;
                self.copy_to(&file)?;
                file.rewind()?;
                file
            }
        };
        Ok(Box::new(BufReader::with_capacity(BUFFER_LEN, file)))
    }

    /// The first `max_bytes` bytes.
    pub fn head(&self, max_bytes: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader()?.take(max_bytes).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The last `max_bytes` bytes.
    pub fn tail(&self, max_bytes: u64) -> io::Result<Vec<u8>> {
        let mut reader = self.reader()?;
        let skipped = self.len.saturating_sub(max_bytes);
        io::copy(&mut reader.by_ref().take(skipped), &mut io::sink())?;
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl OnDisk {
    /// Opens the file, unless it was edited after it was hashed: its results would be cached under
    /// the old digest.
    fn open(&self) -> io::Result<File> {
        let read_error = |why: &dyn std::fmt::Display| {
            io::Error::other(format!("{}: {why}", self.path.display()))
        };
        let file = File::open(&self.path).map_err(|error| read_error(&error))?;
        if file.metadata()?.modified()? != self.modified {
            return Err(read_error(&"it changed while juror was running"));
        }
        Ok(file)
    }
}

/// Reads a shared file from its start without moving the file's own position.
struct PositionalReader<'a> {
    file: &'a File,
    position: u64,
}

impl<'a> PositionalReader<'a> {
    fn new(file: &'a File) -> Self {
        Self { file, position: 0 }
    }
}

impl Read for PositionalReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read_at(buffer, self.position)?;
        self.position += read as u64;
        Ok(read)
    }
}

/// Adds the final newline to an input, for a validator. A case without one is still valid, and
/// submissions get it unchanged.
pub fn with_last_newline(input: &Content) -> Result<Content> {
    input.tidied(ReadMode::Lines).map_err(unreadable)
}

/// Whether the first bytes of a file are UTF-8. They may end inside a character.
pub fn starts_as_utf_8(head: &[u8]) -> bool {
    let error = str::from_utf8(head).err();
    error.is_none_or(|error| error.error_len().is_none())
}

/// The error for content that cannot be read.
pub fn unreadable(error: io::Error) -> Diagnostic {
    Diagnostic::harness_error(format!("cannot read a case or an output: {error}"))
        .help("check that there is free memory and disk space, and run the command again")
}
