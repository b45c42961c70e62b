//! Entries: sets of files stored under a key.
//!
//! No entry is used in place. A reader gets hard links to the entry's files in its own session
//! folder, so an entry can be evicted at any moment without a lock.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{Cache, touch};
use crate::support::content::{Content, ReadMode};
use crate::support::diagnostic::Result;
use crate::support::digest::Digest;
use crate::support::folder;

/// The file that lists an entry's files and their digests. The dot keeps its name apart from
/// theirs.
const INDEX: &str = ".index";
const BLOB: &str = "content";

type EntryIndex = Vec<(std::ffi::OsString, Digest)>;

/// An entry's files, in a folder that stays until this is dropped.
#[derive(Debug)]
pub struct Lease(PathBuf);

impl Lease {
    pub fn folder(&self) -> &Path {
        &self.0
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let _ = folder::remove(&self.0);
    }
}

/// Creates the folders above `root/name`, readable by the user that a sandbox runs as.
fn create_parents(root: &Path, name: &Path) -> io::Result<PathBuf> {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap_or(root))?;
    for folder in name.ancestors().skip(1) {
        fs::set_permissions(root.join(folder), Permissions::from_mode(0o755))?;
    }
    Ok(path)
}

fn link_all(index: &EntryIndex, from: &Path, to: &Path) -> io::Result<()> {
    for (name, _) in index {
        let source = from.join(name);
        let target = create_parents(to, name.as_ref())?;
        // Some file systems have no hard links.
        fs::hard_link(&source, &target).or_else(|_| fs::copy(&source, &target).map(drop))?;
    }
    Ok(())
}

impl Cache {
    fn entry_path(&self, key: Digest) -> PathBuf {
        self.store.join("entries").join(key.to_string())
    }

    /// Leases the entry under `key`. A damaged entry is evicted, and counts as missing.
    pub fn lease(&self, key: Digest) -> Option<Lease> {
        let entry = self.entry_path(key);
        let handle = File::open(&entry).ok()?;
        let lease = Lease(self.fresh_path());
        let index = fs::read(entry.join(INDEX)).ok();
        let index = index.and_then(|bytes| postcard::from_bytes::<EntryIndex>(&bytes).ok());
        let is_intact = |index: &EntryIndex| {
            let matches = |(name, digest): &(_, Digest)| {
                Content::load(&lease.0.join(name), ReadMode::Raw)
                    .is_ok_and(|file| file.digest() == *digest)
            };
            !index.is_empty()
                && link_all(index, &entry, &lease.0).is_ok()
                && index.iter().all(matches)
        };
        if !index.as_ref().is_some_and(is_intact) {
            self.evict(&entry);
            return None;
        }
        touch(&handle);
        Some(lease)
    }

    /// Stores files under `key`, read-only and executable, and leases them.
    pub fn store(&self, key: Digest, files: &[(PathBuf, Content)]) -> Result<Lease> {
        let lease = Lease(self.fresh_path());
        let mut index = EntryIndex::new();
        for (name, content) in files {
            let write = || {
                let file = File::create_new(create_parents(&lease.0, name)?)?;
                content.copy_to(&file)?;
                file.set_permissions(Permissions::from_mode(0o555))
            };
            write().map_err(|error| self.unwritable(&error))?;
            index.push((name.into(), content.digest()));
        }
        match self.publish(key, &index, &lease) {
            Ok(()) => self.record_growth(files.iter().map(|(_, content)| content.len()).sum()),
            // Another juror stored the same thing first.
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {}
            Err(error) => self.record_store_failure(&error),
        }
        Ok(lease)
    }

    fn publish(&self, key: Digest, index: &EntryIndex, lease: &Lease) -> io::Result<()> {
        let draft = Lease(self.fresh_path());
        link_all(index, &lease.0, &draft.0)?;
        let bytes = postcard::to_stdvec(index).map_err(io::Error::other)?;
        fs::write(draft.0.join(INDEX), bytes)?;
        fs::rename(&draft.0, self.entry_path(key))
    }

    /// Stores content under its digest, and returns it backed by the stored file.
    pub fn store_content(&self, content: &Content) -> Result<Content> {
        let lease = self.store(content.digest(), &[(BLOB.into(), content.clone())])?;
        self.keep(lease, content.digest())
    }

    pub fn content(&self, digest: Digest) -> Option<Content> {
        self.keep(self.lease(digest)?, digest).ok()
    }

    /// Keeps stored content for the rest of the session, in one folder for each digest.
    fn keep(&self, lease: Lease, digest: Digest) -> Result<Content> {
        let kept = self.session.join(digest.to_string());
        match fs::rename(&lease.0, &kept) {
            Err(error) if !kept.exists() => Err(self.unwritable(&error)),
            _ => Content::load(&kept.join(BLOB), ReadMode::Raw),
        }
    }

    /// The path of stored content, which is valid until the content is evicted.
    pub fn content_path(&self, digest: Digest) -> PathBuf {
        self.entry_path(digest).join(BLOB)
    }
}
