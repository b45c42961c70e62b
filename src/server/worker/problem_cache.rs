//! The editions that a worker has ready to judge on.

use std::sync::{Arc, Mutex};

use super::Shift;
use crate::judge::Docket;
use crate::server::Notice;
use crate::server::snapshot::{self, Unpacked};
use crate::support::diagnostic::Result;

/// Each holds its cases, and a supervisor of its checker for each core.
const MOST_READY: usize = 16;

pub struct Ready<'h> {
    pub docket: Docket<'h>,
    pub files: Unpacked,
}

type Place<'h> = Arc<Mutex<Option<Arc<Ready<'h>>>>>;

/// The latest used is last.
#[derive(Default)]
pub struct Shelf<'h>(Mutex<Vec<(String, Place<'h>)>>);

impl<'h> Shelf<'h> {
    fn place_of(&self, digest: &str) -> Place<'h> {
        let mut places = self.0.lock().unwrap();
        let found = places.iter().position(|(own, _)| own == digest);
        let place = found.map(|at| places.remove(at).1).unwrap_or_default();
        if places.len() == MOST_READY {
            places.remove(0);
        }
        places.push((digest.into(), Arc::clone(&place)));
        place
    }
}

impl<'h> Shift<'_, 'h> {
    /// Not to be called on the pool, where a thread that waits could pick up a job that needs the lock.
    pub(super) fn ready(&self, digest: &str) -> Result<Arc<Ready<'h>>> {
        let place = self.shelf.place_of(digest);
        let mut place = place
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(ready) = &*place {
            return Ok(Arc::clone(ready));
        }
        let worker = self.worker;
        let cache = self.harness.cache;
        let unwritable = |error| cache.unwritable(&error);
        let file = tempfile::tempfile_in(cache.session()).map_err(unwritable)?;
        worker
            .insist(|| worker.database.fetch_edition(digest, &file))
            .map_err(unwritable)?;
        let files = snapshot::unpack(digest, file, cache, self.harness.languages)?;
        let docket = self
            .threads
            .install(|| Docket::prepare(self.harness, &files.problem))?;
        docket
            .warnings()
            .for_each(|warning| (worker.log)(Notice::Trouble(&warning)));
        Ok(Arc::clone(place.insert(Arc::new(Ready { docket, files }))))
    }
}
