//! The files and folders that a problem is read from.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Problem;
use crate::support::folder;

impl Problem {
    /// Every path at or below which a change can affect the problem: its own folders, shared headers,
    /// and where its links lead. A path need not exist.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        let own = [&self.folder, &self.solutions]
            .into_iter()
            .chain(&self.location);
        let mut paths = Vec::from_iter(own.chain(&self.include_paths.folders).cloned());
        paths.extend(self.composed_programs.values().flatten().cloned());
        let mut walked = 0;
        while let Some(path) = paths.get(walked).cloned() {
            walked += 1;
            let entries = WalkDir::new(path)
                .follow_root_links(false)
                .into_iter()
                .flatten();
            for link in entries.filter(|entry| entry.path_is_symlink()) {
                let target = std::fs::read_link(link.path()).unwrap_or_default();
                let target =
                    folder::normalize(&link.path().parent().unwrap_or(Path::new("/")).join(target));
                let allowed = self.repository.as_ref().unwrap_or(&self.boundary);
                if target.starts_with(allowed)
                    && !paths.iter().any(|known| target.starts_with(known))
                {
                    paths.push(target);
                }
            }
        }
        paths.retain(|path| !path.as_os_str().is_empty());
        paths
    }
}
