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

/// The most that is kept in memory, so that 100,000 cases stay small.
const INLINE: usize = 256;
const BUFFER: usize = 64 * 1024;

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
    Saved(Arc<Saved>),
}

#[derive(Debug)]
struct Saved {
    path: PathBuf,
    /// `Raw` when the file needs no tidying.
    form: ReadMode,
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

    /// All of an unnamed file that nobody writes to any more.
    pub fn from_file(file: File) -> io::Result<Self> {
        let mut head = [0; INLINE + 1];
        let read = file.read_at(&mut head, 0)?;
        if read <= INLINE {
            return Ok(Self::from_bytes(&head[..read]));
        }
        let file = Arc::new(file);
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader(Reread::new(&file))?;
        Ok(Self {
            digest: hasher.finalize().into(),
            len: hasher.count(),
            body: Body::Open(file),
        })
    }

    /// What a stream holds, which can be read only once.
    pub fn from_stream(mut stream: impl Read, form: ReadMode) -> io::Result<Self> {
        let mut file = BufWriter::with_capacity(BUFFER, tempfile::tempfile()?);
        tidy::copy(&mut stream, &mut file, form)?;
        Self::from_file(file.into_inner()?)
    }

    pub fn load(path: &Path, form: ReadMode) -> Result<Self> {
        Self::read(path, form).map_err(|error| Diagnostic::io("read", path, &error))
    }

    fn read(path: &Path, form: ReadMode) -> io::Result<Self> {
        let mut file = File::open(path)?;
        // Most cases are tiny, and asking for the size first would add a third to their cost.
        let mut head = [0; INLINE + 1];
        if let Ok(read @ ..=INLINE) = file.read_at(&mut head, 0) {
            return Ok(Self::from_bytes(&tidy::bytes(&head[..read], form)));
        }
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Self::from_stream(file, form);
        }
        let mut hasher = BufWriter::with_capacity(BUFFER, blake3::Hasher::new());
        let changed = tidy::copy(&mut file, &mut hasher, form)?;
        let hasher = hasher.into_inner()?;
        Ok(Self {
            digest: hasher.finalize().into(),
            len: hasher.count(),
            body: Body::Saved(Arc::new(Saved {
                path: path.to_owned(),
                form: if changed { form } else { ReadMode::Raw },
                modified: metadata.modified()?,
            })),
        })
    }

    /// The content as it would be read back from a file in `form`.
    pub fn tidied(&self, form: ReadMode) -> io::Result<Self> {
        if let Body::Bytes(bytes) = &self.body {
            return Ok(Self::from_bytes(&tidy::bytes(bytes, form)));
        }
        if tidy::copy(&mut self.reader()?, &mut io::sink(), form)? {
            return Self::from_stream(self.reader()?, form);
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
            Body::Bytes(bytes) if bytes.len() <= INLINE => Some(bytes),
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
            Body::Saved(saved) if saved.form == ReadMode::Raw => {
                io::copy(&mut saved.open()?, &mut to).map(drop)
            }
            Body::Saved(saved) => {
                let mut to = BufWriter::with_capacity(BUFFER, to);
                tidy::copy(&mut saved.open()?, &mut to, saved.form)?;
                to.flush()
            }
        }
    }

    pub fn reader(&self) -> io::Result<Box<dyn BufRead + '_>> {
        let file = match &self.body {
            Body::Bytes(bytes) => return Ok(Box::new(&bytes[..])),
            Body::Open(file) => {
                return Ok(Box::new(BufReader::with_capacity(
                    BUFFER,
                    Reread::new(file),
                )));
            }
            Body::Saved(saved) if saved.form == ReadMode::Raw => saved.open()?,
            Body::Saved(_) => {
                let mut file = tempfile::tempfile()?;
                self.copy_to(&file)?;
                file.rewind()?;
                file
            }
        };
        Ok(Box::new(BufReader::with_capacity(BUFFER, file)))
    }

    /// The first `most` bytes.
    pub fn head(&self, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader()?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The last `most` bytes.
    pub fn tail(&self, most: u64) -> io::Result<Vec<u8>> {
        let mut reader = self.reader()?;
        let skipped = self.len.saturating_sub(most);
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

impl Saved {
    /// Refuses a file edited since it was hashed: its results would be cached under the old digest.
    fn open(&self) -> io::Result<File> {
        let lost = |why: &dyn std::fmt::Display| {
            io::Error::other(format!("{}: {why}", self.path.display()))
        };
        let file = File::open(&self.path).map_err(|error| lost(&error))?;
        if file.metadata()?.modified()? != self.modified {
            return Err(lost(&"it changed while juror was running"));
        }
        Ok(file)
    }
}

/// Reads a shared file from its start without moving the file's own position.
struct Reread<'a> {
    file: &'a File,
    position: u64,
}

impl<'a> Reread<'a> {
    fn new(file: &'a File) -> Self {
        Self { file, position: 0 }
    }
}

impl Read for Reread<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read_at(buffer, self.position)?;
        self.position += read as u64;
        Ok(read)
    }
}

/// An input as a validator gets it. A case that came without a final newline is judged as it is,
/// and is not invalid for that.
pub fn with_last_newline(input: &Content) -> Result<Content> {
    input.tidied(ReadMode::Lines).map_err(unreadable)
}

/// Turns a failure to stream content into the harness's error.
pub fn unreadable(error: io::Error) -> Diagnostic {
    Diagnostic::harness_error(format!("cannot read a case or an output: {error}"))
        .help("check that there is free memory and disk space, and run the command again")
}
