//! The editions that a worker has ready to judge on.

use std::sync::{Arc, Mutex};

use super::WorkerLoop;
use crate::judge::PreparedProblem;
use crate::server::Notice;
use crate::server::snapshot::{self, ProblemSnapshot};
use crate::support::diagnostic::Result;

/// Each holds its cases, and a supervisor of its checker for each core.
const MAX_CACHED_PROBLEMS: usize = 16;

pub struct CachedProblem {
    pub prepared: PreparedProblem,
    pub files: ProblemSnapshot,
}

type CacheSlot = Arc<Mutex<Option<Arc<CachedProblem>>>>;

/// The latest used is last.
#[derive(Default)]
pub struct ProblemCache(Mutex<Vec<(String, CacheSlot)>>);

impl ProblemCache {
    fn place_of(&self, digest: &str) -> CacheSlot {
        let mut places = self.0.lock().unwrap();
        let found = places.iter().position(|(own, _)| own == digest);
        let place = found.map(|at| places.remove(at).1).unwrap_or_default();
        if places.len() == MAX_CACHED_PROBLEMS {
            places.remove(0);
        }
        places.push((digest.into(), Arc::clone(&place)));
        place
    }
}

impl WorkerLoop<'_> {
    /// Not to be called on the pool, where a thread that waits could pick up a job that needs the lock.
    pub(super) fn ready(&self, digest: &str) -> Result<Arc<CachedProblem>> {
        let place = self.shelf.place_of(digest);
        let mut place = place
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(ready) = &*place {
            return Ok(Arc::clone(ready));
        }
        let worker = self.worker;
        let cache = self.runner.cache();
        let unwritable = |error| cache.unwritable(&error);
        let file = tempfile::tempfile_in(cache.temp_folder()).map_err(unwritable)?;
        worker
            .retry(|| worker.database.fetch_edition(digest, &file))
            .map_err(unwritable)?;
        let files = snapshot::unpack(digest, file, cache, self.runner.languages())?;
        let prepared = self
            .runner
            .install(|| PreparedProblem::prepare(&self.runner, &files.problem))?;
        prepared
            .warnings()
            .for_each(|warning| (worker.log)(Notice::Trouble(&warning)));
        Ok(Arc::clone(
            place.insert(Arc::new(CachedProblem { prepared, files })),
        ))
    }
}
