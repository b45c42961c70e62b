//! The problems that a worker has unpacked and prepared, by the digest of their snapshot.

use std::sync::{Arc, Mutex, PoisonError};

use super::WorkerLoop;
use crate::judge::PreparedProblem;
use crate::server::Notice;
use crate::server::snapshot::{self, ProblemSnapshot};
use crate::support::diagnostic::Result;

/// A cached problem holds its cases, and for each core a sandbox supervisor for its checker.
const MAX_CACHED_PROBLEMS: usize = 16;

pub struct CachedProblem {
    pub prepared: PreparedProblem,
    pub snapshot: ProblemSnapshot,
}

/// Stays locked while its problem is prepared, so that only one job does that work.
type CacheSlot = Arc<Mutex<Option<Arc<CachedProblem>>>>;

/// The slots by digest, with the most recently used one last.
#[derive(Default)]
pub struct ProblemCache(Mutex<Vec<(String, CacheSlot)>>);

impl ProblemCache {
    fn slot_for(&self, digest: &str) -> CacheSlot {
        let mut slots = self.0.lock().unwrap();
        let found = slots.iter().position(|(cached, _)| cached == digest);
        let slot = found.map(|index| slots.remove(index).1).unwrap_or_default();
        if slots.len() == MAX_CACHED_PROBLEMS {
            slots.remove(0);
        }
        slots.push((digest.into(), Arc::clone(&slot)));
        slot
    }
}

impl WorkerLoop<'_> {
    /// Fetches and prepares a snapshot, unless it is cached. Jobs share the result, so cancelling
    /// one of them does not stop this work.
    ///
    /// Do not call it on the runner's threads: a thread that waits there while it holds the slot's
    /// lock could pick up other work that needs the same lock.
    pub(super) fn prepared_problem(&self, digest: &str) -> Result<Arc<CachedProblem>> {
        let slot = self.problems.slot_for(digest);
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(cached) = &*slot {
            return Ok(Arc::clone(cached));
        }
        let worker = self.worker;
        let cache = self.runner.cache();
        let unwritable = |error| cache.unwritable(&error);
        let file = tempfile::tempfile_in(cache.temp_folder()).map_err(unwritable)?;
        worker
            .retry(|| worker.database.fetch_snapshot(digest, &file))
            .map_err(unwritable)?;
        let snapshot = snapshot::unpack(digest, file, cache, self.runner.languages())?;
        let prepared = self
            .runner
            .install(|| PreparedProblem::prepare(&self.runner, &snapshot.problem))?;
        for warning in prepared.warnings() {
            (worker.log)(Notice::Trouble(&warning));
        }
        let cached = Arc::new(CachedProblem { prepared, snapshot });
        *slot = Some(Arc::clone(&cached));
        Ok(cached)
    }
}
