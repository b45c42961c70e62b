//! The store of builds, generated data and results, addressed by content.
//!
//! ```text
//! store-1/entries/<key>/    files, and their digests
//! store-1/tables/<key>      small results, many to a file
//! store-1/sessions/<name>/  one running juror's scratch space, locked while it lives
//! ```
//!
//! Everything lands by rename and is checked when read, so a killed juror, a full disk or a second
//! juror can cost work but cannot give a wrong result. There is no global lock.

mod entry;
mod prune;
mod table;

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

pub use entry::Lease;
pub use table::Table;

use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::{GIB, Size};
use crate::support::{folder, text};

/// Holds the version of the layout, and keeps `clean` away from anything else in the folder.
const STORE: &str = "store-1";
const DEFAULT_BOUND: u64 = 2 * GIB;

pub struct Cache {
    store: PathBuf,
    session: PathBuf,
    _session_lock: File,
    bound: u64,
    /// Bytes stored since the size was last checked.
    growth: AtomicU64,
    next_name: AtomicU64,
    /// The first failure to store something that the command could do without.
    trouble: Mutex<Option<Diagnostic>>,
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

impl Cache {
    /// Opens the cache where the environment says that it is.
    pub fn open() -> Result<Self> {
        let root = variable("JUROR_CACHE")
            .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("juror")))
            .or_else(|| Some(std::env::home_dir()?.join(".cache/juror")))
            .ok_or_else(|| {
                Diagnostic::harness_error("there is no home folder to keep the cache in")
                    .help("set JUROR_CACHE to a folder that you can write to")
            })?;
        let bound = match variable("JUROR_CACHE_LIMIT") {
            Some(limit) => limit.to_string_lossy().parse().map_err(|why: String| {
                Diagnostic::bad_input(format!("JUROR_CACHE_LIMIT: {why}"))
                    .help("correct the variable, or unset it")
            })?,
            None => Size(DEFAULT_BOUND),
        };
        Self::at(&root, bound.0).map_err(|error| unwritable(&root, &error))
    }

    pub fn at(root: &Path, bound: u64) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let store = root.canonicalize()?.join(STORE);
        for part in ["entries", "tables", "sessions"] {
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(store.join(part))?;
        }
        prune::abandoned_sessions(&store.join("sessions"));
        let (session, lock) = loop {
            let session = tempfile::tempdir_in(store.join("sessions"))?.keep();
            // Another juror can take the folder for abandoned before it is locked.
            let locked = File::open(&session).and_then(|lock| lock.lock().map(|()| lock));
            if session.exists() {
                break (session, locked?);
            }
        };
        Ok(Self {
            store,
            session,
            _session_lock: lock,
            bound,
            growth: AtomicU64::new(0),
            next_name: AtomicU64::new(0),
            trouble: Mutex::new(None),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.store
    }

    /// Scratch space that goes when this process does, or soon after if it is killed.
    pub fn temp_folder(&self) -> &Path {
        &self.session
    }

    /// A path in the session that nothing else uses.
    pub fn fresh_path(&self) -> PathBuf {
        self.session
            .join(self.next_name.fetch_add(1, Relaxed).to_string())
    }

    pub fn unwritable(&self, error: &io::Error) -> Diagnostic {
        unwritable(&self.store, error)
    }

    /// A warning if some results could not be kept.
    pub fn take_trouble(&self) -> Option<Diagnostic> {
        self.trouble.lock().unwrap().take()
    }

    fn note_trouble(&self, error: &io::Error) {
        let mut warning = self.unwritable(error);
        warning.severity = crate::support::diagnostic::Severity::Warning;
        self.trouble.lock().unwrap().get_or_insert(warning);
    }

    fn note_growth(&self, bytes: u64) {
        if self.growth.fetch_add(bytes, Relaxed) + bytes > self.bound / 10 {
            self.enforce_bound();
        }
    }

    fn enforce_bound(&self) {
        if self.growth.swap(0, Relaxed) > 0 {
            self.shrink_to(self.bound);
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.enforce_bound();
        let _ = folder::remove(&self.session);
    }
}

/// Marks something as recently used. Times decide what is evicted, never what is valid.
fn touch(file: &File) {
    let _ = file.set_modified(SystemTime::now());
}

fn unwritable(folder: &Path, error: &io::Error) -> Diagnostic {
    let message = format!(
        "cannot write to the cache in {}: {error}",
        text::path(folder)
    );
    Diagnostic::harness_error(message).file(folder).help(
        "free some disk space (`juror clean` empties the cache), or set JUROR_CACHE to a folder \
         that you can write to",
    )
}
