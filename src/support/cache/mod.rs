//! The store of builds, generated data and results, addressed by content.
//!
//! ```text
//! store-1/entries/<key>/    files, and their digests
//! store-1/tables/<key>      small results, many to a file
//! store-1/sessions/<name>/  one running juror's scratch space, locked while it lives
//! ```
//!
//! Every file is published by a rename and checked when it is read. A killed juror, a full disk or
//! a second juror can therefore cost work, but cannot cause a wrong result. There is no global
//! lock.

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

use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::limits::{GIB, Size};
use crate::support::{folder, text};

/// The subfolder that holds the store. Its name has the layout's version, and `juror clean` touches
/// nothing outside it.
const STORE: &str = "store-1";
const DEFAULT_MAX_BYTES: u64 = 2 * GIB;

pub struct Cache {
    store: PathBuf,
    session: PathBuf,
    _session_lock: File,
    max_bytes: u64,
    /// Bytes stored since the size was last checked.
    growth: AtomicU64,
    next_name: AtomicU64,
    /// The first failure to store something that the command could do without.
    store_failure: Mutex<Option<Diagnostic>>,
}

fn path_from_env(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

impl Cache {
    /// Opens the cache in `JUROR_CACHE`, or else in the user's cache folder.
    pub fn open() -> Result<Self> {
        let root = path_from_env("JUROR_CACHE")
            .or_else(|| Some(path_from_env("XDG_CACHE_HOME")?.join("juror")))
            .or_else(|| Some(std::env::home_dir()?.join(".cache/juror")))
            .ok_or_else(|| {
                Diagnostic::harness_error("there is no home folder to keep the cache in")
                    .help("set JUROR_CACHE to a folder that you can write to")
            })?;
        let max_bytes = match path_from_env("JUROR_CACHE_LIMIT") {
            Some(limit) => limit.to_string_lossy().parse().map_err(|why: String| {
                Diagnostic::bad_input(format!("JUROR_CACHE_LIMIT: {why}"))
                    .help("correct the variable, or unset it")
            })?,
            None => Size(DEFAULT_MAX_BYTES),
        };
        Self::at(&root, max_bytes.0).map_err(|error| unwritable(&root, &error))
    }

    pub fn at(root: &Path, max_bytes: u64) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let store = root.canonicalize()?.join(STORE);
        for part in ["entries", "tables", "sessions"] {
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(store.join(part))?;
        }
        prune::remove_abandoned_sessions(&store.join("sessions"));
        let (session, lock) = loop {
            let session = tempfile::tempdir_in(store.join("sessions"))?.keep();
            // Another juror may remove the folder as abandoned before it is locked.
            let locked = File::open(&session).and_then(|lock| lock.lock().map(|()| lock));
            if session.exists() {
                break (session, locked?);
            }
        };
        Ok(Self {
            store,
            session,
            _session_lock: lock,
            max_bytes,
            growth: AtomicU64::new(0),
            next_name: AtomicU64::new(0),
            store_failure: Mutex::new(None),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.store
    }

    /// A temporary folder that is removed when the cache is dropped, or by the next juror if this
    /// one is killed.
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
        self.store_failure.lock().unwrap().take()
    }

    fn record_store_failure(&self, error: &io::Error) {
        let mut warning = self.unwritable(error);
        warning.severity = Severity::Warning;
        self.store_failure.lock().unwrap().get_or_insert(warning);
    }

    fn record_growth(&self, bytes: u64) {
        if self.growth.fetch_add(bytes, Relaxed) + bytes > self.max_bytes / 10 {
            self.enforce_size_limit();
        }
    }

    fn enforce_size_limit(&self) {
        if self.growth.swap(0, Relaxed) > 0 {
            self.shrink_to(self.max_bytes);
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.enforce_size_limit();
        let _ = folder::remove(&self.session);
    }
}

/// Marks a file as recently used. The time decides only what is evicted first.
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
