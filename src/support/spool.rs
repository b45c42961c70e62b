//! Slices of files, and one unnamed file that holds many of them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

/// An unnamed file that holds every archive found inside a folder or another archive. Thousands of
/// archives then take one descriptor, and none of their names reaches the disk.
pub struct Spool(Arc<File>);

/// A range of bytes in a file. Each clone has its own read position.
#[derive(Clone)]
pub struct FileSlice {
    file: Arc<File>,
    start: u64,
    len: u64,
    position: u64,
}

impl Spool {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self(Arc::new(tempfile::tempfile_in(folder)?)))
    }

    pub fn append(&self, mut from: impl Read) -> io::Result<FileSlice> {
        let mut file = &*self.0;
        let start = file.stream_position()?;
        Ok(FileSlice {
            len: io::copy(&mut from, &mut file)?,
            file: Arc::clone(&self.0),
            start,
            position: 0,
        })
    }
}

impl FileSlice {
    pub fn whole(file: File) -> io::Result<Self> {
        Ok(Self {
            len: file.metadata()?.len(),
            file: Arc::new(file),
            start: 0,
            position: 0,
        })
    }
}

impl Read for FileSlice {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self
            .len
            .saturating_sub(self.position)
            .min(buffer.len() as u64);
        if length == 0 {
            return Ok(0);
        }
        let read = self
            .file
            .read_at(&mut buffer[..length as usize], self.start + self.position)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for FileSlice {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
