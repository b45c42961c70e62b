//! The folders of installed modules that a program may import, such as a virtual environment's.
//!
//! These folders can be edited in place, so their state must be in a result's key. They can also
//! hold gigabytes, so the state is only each file's size and change time, and it is read only for a
//! program that names one of the modules.

use std::collections::HashSet;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use crate::support::digest::{Digest, Key};

/// How long a state is reused. A class's programs share one scan, and a long-running worker still
/// sees an edit.
const MAX_AGE: Duration = Duration::from_secs(2);
/// Python loads this module without an import.
const ALWAYS_LOADED: &str = "sitecustomize";

#[derive(Debug, Default)]
pub struct Libraries {
    folders: Vec<PathBuf>,
    state: Mutex<Option<(Instant, Digest)>>,
}

impl Libraries {
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self {
            folders,
            state: Mutex::default(),
        }
    }

    /// A digest of the folders' state, if any of `texts` names a module in them.
    pub fn state_for(&self, mut texts: impl Iterator<Item = String>) -> Option<Digest> {
        let entries = self
            .folders
            .iter()
            .flat_map(std::fs::read_dir)
            .flatten()
            .flatten();
        let module = |entry: std::fs::DirEntry| {
            Some(entry.file_name().to_str()?.split('.').next()?.to_owned())
        };
        let modules: HashSet<_> = entries
            .filter_map(module)
            .filter(|name| !name.is_empty())
            .collect();
        let names_a_module = |text: String| {
            text.split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|word| modules.contains(word))
        };
        let is_used =
            !modules.is_empty() && (modules.contains(ALWAYS_LOADED) || texts.any(names_a_module));
        is_used.then(|| self.state())
    }

    fn state(&self) -> Digest {
        let mut state = self.state.lock().unwrap();
        if let Some((_, digest)) = state.filter(|(seen, _)| seen.elapsed() < MAX_AGE) {
            return digest;
        }
        let mut key = Key::new("libraries");
        for folder in &self.folders {
            let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
            let entries = walk
                .filter_entry(|entry| entry.file_name() != "__pycache__")
                .flatten();
            for entry in entries {
                let Some(file) = entry.path().metadata().ok().filter(|file| file.is_file()) else {
                    continue;
                };
                key.part(entry.path().as_os_str().as_bytes())
                    .part(file.len().to_le_bytes());
                key.part(file.ctime().to_le_bytes())
                    .part(file.ctime_nsec().to_le_bytes());
            }
        }
        state.insert((Instant::now(), key.finish())).1
    }
}
