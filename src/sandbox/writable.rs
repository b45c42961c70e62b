//! The folders that a confined program can write to, as juror and a supervisor hold them.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::path::PathBuf;

use crate::support::folder;

pub struct WritableFolders {
    scratch: File,
    /// The instance's own `/tmp`, if the mode gives it one.
    tmp: Option<File>,
    /// How many more files fit while both are as they were made.
    free_inodes: u64,
}

fn path_of(folder: &File) -> PathBuf {
    format!("/proc/self/fd/{}/.", folder.as_raw_fd()).into()
}

impl WritableFolders {
    /// No program may have run yet.
    pub fn new(scratch: File, tmp: Option<File>) -> io::Result<Self> {
        let free_inodes = rustix::fs::fstatfs(&scratch)?.f_ffree;
        Ok(Self {
            scratch,
            tmp,
            free_inodes,
        })
    }

    pub fn handles(&self) -> Vec<BorrowedFd<'_>> {
        let all = std::iter::once(&self.scratch).chain(&self.tmp);
        all.map(File::as_fd).collect()
    }

    pub fn scratch(&self) -> PathBuf {
        path_of(&self.scratch)
    }

    /// Whether no run has left a file. This is fast enough to call after every run.
    pub fn are_empty(&self) -> io::Result<bool> {
        match self.tmp {
            // Both are on one file system that holds nothing else.
            Some(_) => Ok(rustix::fs::fstatfs(&self.scratch)?.f_ffree == self.free_inodes),
            None => folder::is_empty(&self.scratch),
        }
    }

    /// The entries of `/tmp` that lead to what the sandbox shows. No program may have run yet.
    pub fn shown_in_tmp(&self) -> io::Result<Vec<OsString>> {
        let entries = self.tmp.as_ref().map(|tmp| fs::read_dir(path_of(tmp)));
        let entries = entries.transpose()?.into_iter().flatten();
        entries.map(|entry| Ok(entry?.file_name())).collect()
    }

    pub fn empty(&self, shown_in_tmp: &[OsString]) -> io::Result<()> {
        folder::empty(&self.scratch(), &[])?;
        let tmp = self.tmp.as_ref();
        tmp.map_or(Ok(()), |tmp| folder::empty(&path_of(tmp), shown_in_tmp))
    }
}
