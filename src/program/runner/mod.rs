//! What every use case works with: the cache, the sandbox, toolchains, settings and a listener.

mod pauses;
mod toolchains;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::program::language::{Languages, Toolchain};
use crate::sandbox::{self, Sandbox};
use crate::support::cache::{Cache, Lease, Table};
use crate::support::diagnostic::Result;
use crate::support::digest::{Digest, Key};
use crate::support::limits::{Limits, Override};
use crate::support::verdict::Verdict;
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

/// Progress, for whoever is watching.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Building(&'a str),
    /// This many more cases are about to be judged.
    CasesQueued(usize),
    /// This many were judged, or will not be after all.
    CasesSettled(usize),
    Judged {
        problem: &'a str,
        submission: &'a str,
        verdict: Verdict,
    },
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

pub type Listener<'a> = &'a (dyn Fn(Event) + Sync);

pub struct Runner<'a> {
    pub cache: &'a Cache,
    pub languages: &'a Languages,
    pub sandbox: Sandbox,
    pub settings: RunOptions,
    pub listener: Listener<'a>,
    pub pauses: PauseBudget,
    toolchains: HashMap<String, OnceLock<Result<Toolchain>>>,
    underway: Mutex<HashMap<Digest, Arc<Mutex<()>>>>,
    held: Mutex<HashMap<Digest, Arc<Lease>>>,
}

impl<'a> Runner<'a> {
    pub fn new(
        cache: &'a Cache,
        languages: &'a Languages,
        sandbox: Sandbox,
        settings: RunOptions,
        listener: Listener<'a>,
    ) -> Self {
        let ids = languages.all().iter().map(|language| language.id.clone());
        Self {
            cache,
            languages,
            sandbox,
            settings,
            listener,
            pauses: PauseBudget::new(),
            toolchains: ids.map(|id| (id, OnceLock::new())).collect(),
            underway: Mutex::default(),
            held: Mutex::default(),
        }
    }

    /// A large cache entry that many builds use. It is checked once, and then cannot be evicted.
    pub fn hold(&self, key: Digest) -> Option<Arc<Lease>> {
        Some(Arc::clone(match self.held.lock().unwrap().entry(key) {
            Entry::Occupied(held) => held.into_mut(),
            Entry::Vacant(place) => place.insert(Arc::new(self.cache.lease(key)?)),
        }))
    }

    /// A table of results. What a program does can depend on what the sandbox lets it do.
    pub fn results<V: Serialize + DeserializeOwned>(&self, key: &mut Key) -> Table<'a, V> {
        self.results_afresh_if(false, key)
    }

    /// The same, and empty if `is_fresh`.
    pub fn results_afresh_if<V: Serialize + DeserializeOwned>(
        &self,
        is_fresh: bool,
        key: &mut Key,
    ) -> Table<'a, V> {
        key.part(self.sandbox.mode().name())
            .setting(&sandbox::hard_limits());
        self.cache.table(key, is_fresh || self.settings.fresh)
    }

    /// A lock for making the cache entry `key`, so that two workers do not both make it.
    pub fn lock_for(&self, key: Digest) -> Arc<Mutex<()>> {
        let mut underway = self.underway.lock().unwrap();
        underway.retain(|_, lock| Arc::strong_count(lock) > 1);
        Arc::clone(underway.entry(key).or_default())
    }

    pub fn scaled(&self, limits: Limits) -> Limits {
        let micros = limits.time.as_micros() as f64 * self.settings.time_factor;
        Limits {
            time: std::time::Duration::from_micros(micros.round() as u64),
            ..limits
        }
    }
}
