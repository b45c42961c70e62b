//! A worker: it takes the jobs that it has the languages for, and outlasts the database's absences.
//!
//! It keeps nothing that matters, so it needs no orderly end: the queue takes back what it held.

mod heartbeat;
mod job;
mod problem_cache;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::db::{self, Database, Job, News, Queue, Setting};
use super::{Log, Notice};
use crate::program::language::{LANGUAGES_FILE, Languages};
use crate::program::runner::{Harness, Settings};
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::parallel;

use heartbeat::Pulse;
use problem_cache::Shelf;

/// How often the queue is looked at when there is no news.
const POLL: Duration = Duration::from_millis(250);
const RETRY: Duration = Duration::from_millis(500);
/// A connection that was cut without a word would otherwise be waited on for good.
const LONGEST_REQUEST: Duration = Duration::from_secs(600);

pub struct Worker {
    pub database: Database,
    pub cache: Arc<Cache>,
    pub runtime: Handle,
    pub log: Log,
    /// How many jobs it works on at once, and how many programs run at once.
    pub slots: usize,
    pub settings: Settings,
    /// What programs must not see, as resolved paths.
    pub secrets: Vec<PathBuf>,
}

/// A worker's time under one `languages.toml`.
struct Shift<'a, 'h> {
    worker: &'a Worker,
    harness: &'h Harness<'h>,
    threads: &'a rayon::ThreadPool,
    shelf: Shelf<'h>,
    pulse: Arc<Pulse>,
}

impl Worker {
    /// Blocks for good, unless this machine cannot do the work. `ready` is called once it can.
    pub fn run(&self, ready: impl FnOnce()) -> Result<()> {
        let threads = parallel::pool(self.slots)?;
        let mut ready = Some(ready);
        loop {
            let definitions = self.insist(|| self.database.setting(Setting::Languages));
            let languages = self.languages(definitions.as_deref())?;
            let mut sandbox = super::sandbox(&self.cache)?;
            sandbox.protect(self.secrets.iter().cloned());
            let harness = Harness::new(&self.cache, &languages, sandbox, self.settings, &|_| {});
            let installed = threads.install(|| {
                parallel::map(languages.all(), |own| {
                    harness.toolchain(own).ok().map(|_| own.id.clone())
                })
            });
            let pulse = Arc::new(Pulse::new(self, installed.into_iter().flatten().collect())?);
            self.insist(|| pulse.beat());
            (self.log)(Notice::Working {
                slots: self.slots,
                languages: &pulse.languages,
                sandbox: harness.sandbox.mode().name(),
            });
            ready.take().into_iter().for_each(|ready| ready());
            let beating = self.runtime.spawn(Arc::clone(&pulse).keep_beating());
            let shift = Shift {
                worker: self,
                harness: &harness,
                threads: &threads,
                shelf: Shelf::default(),
                pulse,
            };
            shift.work_while(definitions.as_deref());
            beating.abort();
        }
    }

    fn languages(&self, definitions: Option<&str>) -> Result<Languages> {
        let unwritable = |error| self.cache.unwritable(&error);
        let folder = tempfile::tempdir_in(self.cache.session()).map_err(unwritable)?;
        if let Some(text) = definitions.filter(|text| !text.is_empty()) {
            std::fs::write(folder.path().join(LANGUAGES_FILE), text).map_err(unwritable)?;
        }
        Languages::of_workspace(Some(folder.path()))
    }

    /// Tries until the database answers. Its absence is never a submission's result.
    fn insist<T, F: Future<Output = db::Result<T>>>(&self, request: impl Fn() -> F) -> T {
        let mut has_complained = false;
        loop {
            let limited = async { tokio::time::timeout(LONGEST_REQUEST, request()).await };
            match self
                .runtime
                .block_on(limited)
                .unwrap_or(Err(sqlx::Error::PoolTimedOut))
            {
                Ok(answer) => return answer,
                Err(error) if !std::mem::replace(&mut has_complained, true) => {
                    let warning = Diagnostic::warning(format!("the database failed: {error}"));
                    (self.log)(Notice::Trouble(
                        &warning.help("the worker goes on once it answers"),
                    ));
                }
                Err(_) => {}
            }
            std::thread::sleep(RETRY);
        }
    }
}

impl Shift<'_, '_> {
    /// Returns once the server has other definitions of languages, and all jobs in hand are done.
    fn work_while(&self, definitions: Option<&str>) {
        let worker = self.worker;
        let database = &self.worker.database;
        // A job is taken only when a slot is free. One taken sooner would pass a more urgent one
        // that arrives meanwhile.
        let slots = Semaphore::new(worker.slots);
        let mut ear = database.listen();
        let take = |count: usize| {
            let slots = worker.runtime.block_on(slots.acquire_many(count as u32));
            slots.expect("it is never closed")
        };
        let mut last_served = HashMap::new();
        std::thread::scope(|scope| {
            loop {
                let mut held = take(1);
                if worker
                    .insist(|| database.setting(Setting::Languages))
                    .as_deref()
                    != definitions
                {
                    return;
                }
                let Some(job) = self.next_job(&mut last_served) else {
                    worker.runtime.block_on(ear.wait_for(News::Queued, POLL));
                    continue;
                };
                // If it is what killed its last worker, it must take no other job with it again.
                if job.is_orphan {
                    held.merge(take(worker.slots - 1));
                }
                scope.spawn(move || self.carry_out(&job, held));
            }
        })
    }

    /// The most urgent one. Queues that are level take turns.
    fn next_job(&self, last_served: &mut HashMap<Queue, Instant>) -> Option<Job> {
        let worker = self.worker;
        let pulse = &self.pulse;
        let mut queues = worker.insist(|| worker.database.busy_queues());
        queues.retain(|(queue, _)| {
            queue
                .languages()
                .all(|id| pulse.languages.iter().any(|own| own == id))
        });
        queues
            .sort_by_key(|(queue, priority)| (Reverse(*priority), last_served.get(queue).copied()));
        queues.into_iter().find_map(|(queue, _)| {
            pulse.join(&queue);
            let job = worker.insist(|| worker.database.claim(&queue, &pulse.name));
            last_served.insert(queue, Instant::now());
            job
        })
    }
}
