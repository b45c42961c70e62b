//! Keeps the cache within its size limit, and cleans up after jurors that were killed.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use walkdir::WalkDir;

use super::Cache;
use crate::support::folder;

/// Tables count as this much newer than they are, so that builds are evicted before results. A
/// large class makes gigabytes of builds, and does not need them again.
const TABLE_GRACE: Duration = Duration::from_secs(7 * 24 * 3600);

fn listing(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// Removes the session folders that no process has locked.
pub fn remove_abandoned_sessions(sessions: &Path) {
    for session in listing(sessions) {
        if let Ok(lock) = File::open(&session)
            && lock.try_lock().is_ok()
        {
            let _ = folder::remove(&session);
        }
    }
}

fn size_on_disk(path: &Path) -> u64 {
    let below = WalkDir::new(path).into_iter().flatten();
    below
        .filter_map(|entry| entry.path().symlink_metadata().ok())
        .map(|metadata| metadata.blocks() * 512)
        .sum()
}

impl Cache {
    /// Evicts what was used longest ago until at most `max_bytes` are left. Returns the bytes freed.
    pub fn shrink_to(&self, max_bytes: u64) -> u64 {
        let mut stored: Vec<_> = ["entries", "tables"]
            .iter()
            .flat_map(|part| listing(&self.store.join(part)))
            .filter_map(|path| {
                let metadata = path.metadata().ok()?;
                let grace = if metadata.is_file() {
                    TABLE_GRACE
                } else {
                    Duration::ZERO
                };
                Some((metadata.modified().ok()?.checked_add(grace)?, path))
            })
            .collect();
        stored.sort_by(|a, b| b.cmp(a));
        let mut kept = 0;
        let mut freed = 0;
        for (_, path) in stored {
            let size = size_on_disk(&path).max(1);
            if kept + size <= max_bytes {
                kept += size;
            } else {
                self.evict(&path);
                freed += size;
            }
        }
        freed
    }

    /// Renames an entry or a table, so that it disappears at once, and then deletes it.
    pub(super) fn evict(&self, path: &Path) {
        let hidden = self.fresh_path();
        // On a full disk even a rename can fail. A half-deleted entry reads as missing.
        let to_remove = fs::rename(path, &hidden).map_or(path, |()| &hidden);
        let _ = fs::remove_file(to_remove).or_else(|_| folder::remove(to_remove));
    }
}
