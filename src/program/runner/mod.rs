//! The runner: everything that is needed to build and run programs, set up once and then shared.

mod pauses;
mod toolchains;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::program::language::{Languages, Toolchain};
use crate::sandbox::{self, CancelToken, Sandbox};
use crate::support::cache::{Cache, Lease, Table};
use crate::support::diagnostic::Result;
use crate::support::digest::{Digest, Key};
use crate::support::limits::{Limits, Override};
use crate::support::verdict::Verdict;
use crate::support::{folder, parallel};
pub use pauses::PauseBudget;

#[derive(Clone, Copy, Debug)]
pub struct RunOptions {
    /// Reuse no earlier run. Builds are still reused.
    pub fresh: bool,
    /// Multiplies time limits, for a slow machine.
    pub time_factor: f64,
    /// Limits for submissions that take the place of the problem's, with nothing added.
    pub exact: Override,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            fresh: false,
            time_factor: 1.0,
            exact: Override::default(),
        }
    }
}

/// A report of progress, sent to the runner's listener.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Building(&'a str),
    /// This many more cases are about to be judged.
    CasesQueued(usize),
    /// This many cases were judged or skipped.
    CasesSettled(usize),
    Judged {
        problem: &'a str,
        submission: &'a str,
        verdict: Verdict,
    },
    /// The command is about to wait for what the user types.
    Waiting,
    /// A search has come to this stage.
    Searching(&'a str),
    /// How far a long job is, and how long the rest may take.
    Advanced {
        done: u64,
        total: u64,
        unit: &'a str,
        left: Option<std::time::Duration>,
    },
}

/// What a [`Runner`] is made from.
pub struct RunnerConfig {
    pub cache: Arc<Cache>,
    pub languages: Languages,
    pub sandbox: Sandbox,
    /// Files and folders that programs must not see. The cache is always one of them.
    pub secrets: Vec<PathBuf>,
    /// How many programs run at once. By default, the number of cores.
    pub jobs: Option<usize>,
    pub options: RunOptions,
}

/// A cheap handle on the cache, the sandbox, the toolchains and the threads, which clones share.
///
/// Each clone has its own options, listener and cancel token, so one runner can serve many jobs.
#[derive(Clone)]
pub struct Runner {
    pub options: RunOptions,
    listener: Arc<dyn Fn(Event) + Send + Sync>,
    cancel_token: CancelToken,
    shared: Arc<RunnerState>,
}

struct RunnerState {
    /// Dropped before the cache, in whose temporary folder it works.
    sandbox: Arc<Sandbox>,
    languages: Languages,
    threads: rayon::ThreadPool,
    pauses: Arc<PauseBudget>,
    toolchains: HashMap<String, OnceLock<Result<Arc<Toolchain>>>>,
    /// A lock for each cache entry that is being made.
    build_locks: Mutex<HashMap<Digest, Arc<Mutex<()>>>>,
    held_leases: Mutex<HashMap<Digest, Arc<Lease>>>,
    cache: Arc<Cache>,
}

impl Runner {
    pub fn new(config: RunnerConfig) -> Result<Self> {
        let RunnerConfig {
            cache,
            languages,
            mut sandbox,
            mut secrets,
            jobs,
            options,
        } = config;
        secrets.push(cache.folder().to_owned());
        sandbox.protect(secrets.iter().flat_map(|path| folder::resolve(path)));
        let ids = languages.all().iter().map(|language| language.id.clone());
        let shared = RunnerState {
            sandbox: Arc::new(sandbox),
            threads: parallel::pool(jobs.unwrap_or_else(parallel::cores))?,
            pauses: Arc::new(PauseBudget::new()),
            toolchains: ids.map(|id| (id, OnceLock::new())).collect(),
            build_locks: Mutex::default(),
            held_leases: Mutex::default(),
            languages,
            cache,
        };
        Ok(Self {
            options,
            listener: Arc::new(|_| {}),
            cancel_token: CancelToken::default(),
            shared: Arc::new(shared),
        })
    }

    /// A clone that reports its progress to `listener`.
    pub fn with_listener(&self, listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self {
            listener: Arc::new(listener),
            ..self.clone()
        }
    }

    /// A clone whose builds and runs stop when `cancel_token` is cancelled.
    #[cfg(any(test, feature = "server"))]
    pub fn with_cancel_token(&self, cancel_token: CancelToken) -> Self {
        Self {
            cancel_token,
            ..self.clone()
        }
    }

    /// Does `work` on the runner's threads, and blocks until it is done. All parallel work inside
    /// it shares those threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.shared.threads.install(work)
    }

    pub fn cache(&self) -> &Arc<Cache> {
        &self.shared.cache
    }

    pub fn languages(&self) -> &Languages {
        &self.shared.languages
    }

    pub fn sandbox(&self) -> &Arc<Sandbox> {
        &self.shared.sandbox
    }

    pub fn pauses(&self) -> &Arc<PauseBudget> {
        &self.shared.pauses
    }

    pub fn cancel_token(&self) -> &CancelToken {
        &self.cancel_token
    }

    pub fn notify(&self, event: Event) {
        (self.listener)(event);
    }

    /// Leases a large cache entry that many builds use. It is checked once, and kept for as long as
    /// the runner lives.
    pub fn hold(&self, key: Digest) -> Option<Arc<Lease>> {
        Some(Arc::clone(
            match self.shared.held_leases.lock().unwrap().entry(key) {
                Entry::Occupied(held_leases) => held_leases.into_mut(),
                Entry::Vacant(vacant) => vacant.insert(Arc::new(self.cache().lease(key)?)),
            },
        ))
    }

    /// A table of results. Its key includes the sandbox, because that can change what a program
    /// does.
    pub fn results<V: Serialize + DeserializeOwned>(&self, key: &mut Key) -> Table<V> {
        self.results_afresh_if(false, key)
    }

    /// As [`Self::results`], but the table starts empty if `is_fresh`.
    pub fn results_afresh_if<V: Serialize + DeserializeOwned>(
        &self,
        is_fresh: bool,
        key: &mut Key,
    ) -> Table<V> {
        key.part(self.sandbox().mode().name())
            .value(&sandbox::hard_limits());
        self.cache().table(key, is_fresh || self.options.fresh)
    }

    /// A lock for making the cache entry `key`, so that two workers do not both make it.
    pub fn lock_for(&self, key: Digest) -> Arc<Mutex<()>> {
        let mut build_locks = self.shared.build_locks.lock().unwrap();
        build_locks.retain(|_, lock| Arc::strong_count(lock) > 1);
        Arc::clone(build_locks.entry(key).or_default())
    }

    /// Multiplies the time limit by the time factor.
    pub fn scaled(&self, limits: Limits) -> Limits {
        let micros = limits.time.as_micros() as f64 * self.options.time_factor;
        Limits {
            time: std::time::Duration::from_micros(micros.round() as u64),
            ..limits
        }
    }
}
