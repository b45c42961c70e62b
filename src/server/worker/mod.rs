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

use super::db::{self, Database, Job, Notification, Queue, Setting};
use super::{Log, Notice};
use crate::program::language::{LANGUAGES_FILE, Languages};
use crate::program::runner::{RunOptions, Runner, RunnerConfig};
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::parallel;

use heartbeat::Heartbeat;
use problem_cache::ProblemCache;

/// How often the queue is looked at when there is no news.
const POLL: Duration = Duration::from_millis(250);
const RETRY: Duration = Duration::from_millis(500);
/// A connection that was cut without a word would otherwise be waited on for good.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(600);

pub struct Worker {
    pub database: Database,
    pub cache: Arc<Cache>,
    pub runtime: Handle,
    pub log: Log,
    /// How many jobs it works on at once, and how many programs run at once.
    pub slots: usize,
    pub settings: RunOptions,
    /// What programs must not see.
    pub secrets: Vec<PathBuf>,
}

/// A worker's time under one `languages.toml`.
struct WorkerLoop<'a> {
    worker: &'a Worker,
    runner: Runner,
    shelf: ProblemCache,
    heartbeat: Arc<Heartbeat>,
}

impl Worker {
    /// Blocks for good, unless this machine cannot do the work. `ready` is called once it can.
    pub fn run(&self, ready: impl FnOnce()) -> Result<()> {
        let mut ready = Some(ready);
        loop {
            let definitions = self.retry(|| self.database.setting(Setting::Languages));
            let languages = self.languages(definitions.as_deref())?;
            let runner = Runner::new(RunnerConfig {
                cache: Arc::clone(&self.cache),
                languages,
                sandbox: super::sandbox(&self.cache)?,
                secrets: self.secrets.clone(),
                jobs: Some(self.slots),
                options: self.settings,
            })?;
            let installed = runner.install(|| {
                parallel::map(runner.languages().all(), |own| {
                    runner.toolchain(own).ok().map(|_| own.id.clone())
                })
            });
            let heartbeat = Arc::new(Heartbeat::new(
                self,
                installed.into_iter().flatten().collect(),
            )?);
            self.retry(|| heartbeat.beat());
            (self.log)(Notice::Working {
                slots: self.slots,
                languages: &heartbeat.languages,
                sandbox: runner.sandbox().mode().name(),
            });
            ready.take().into_iter().for_each(|ready| ready());
            let beating = self.runtime.spawn(Arc::clone(&heartbeat).keep_beating());
            let shift = WorkerLoop {
                worker: self,
                runner,
                shelf: ProblemCache::default(),
                heartbeat,
            };
            shift.work_while(definitions.as_deref());
            beating.abort();
        }
    }

    fn languages(&self, definitions: Option<&str>) -> Result<Languages> {
        let unwritable = |error| self.cache.unwritable(&error);
        let folder = tempfile::tempdir_in(self.cache.temp_folder()).map_err(unwritable)?;
        if let Some(text) = definitions.filter(|text| !text.is_empty()) {
            std::fs::write(folder.path().join(LANGUAGES_FILE), text).map_err(unwritable)?;
        }
        Languages::of_workspace(Some(folder.path()))
    }

    /// Tries until the database answers. Its absence is never a submission's result.
    fn retry<T, F: Future<Output = db::DbResult<T>>>(&self, request: impl Fn() -> F) -> T {
        let mut has_complained = false;
        loop {
            let limited = async { tokio::time::timeout(REQUEST_TIMEOUT, request()).await };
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

impl WorkerLoop<'_> {
    /// Returns once the server has other definitions of languages, and all jobs in hand are done.
    fn work_while(&self, definitions: Option<&str>) {
        let worker = self.worker;
        let database = &self.worker.database;
        // A job is taken only when a slot is free. One taken sooner would pass a more urgent one
        // that arrives meanwhile.
        let slots = Semaphore::new(worker.slots);
        let mut subscriber = database.listen();
        let take = |count: usize| {
            let slots = worker.runtime.block_on(slots.acquire_many(count as u32));
            slots.expect("it is never closed")
        };
        let mut last_served = HashMap::new();
        std::thread::scope(|scope| {
            loop {
                let mut held = take(1);
                if worker
                    .retry(|| database.setting(Setting::Languages))
                    .as_deref()
                    != definitions
                {
                    return;
                }
                let Some(job) = self.next_job(&mut last_served) else {
                    worker
                        .runtime
                        .block_on(subscriber.wait_for(Notification::Queued, POLL));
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
        let heartbeat = &self.heartbeat;
        let mut queues = worker.retry(|| worker.database.busy_queues());
        queues.retain(|(queue, _)| {
            queue
                .languages()
                .all(|id| heartbeat.languages.iter().any(|own| own == id))
        });
        queues
            .sort_by_key(|(queue, priority)| (Reverse(*priority), last_served.get(queue).copied()));
        queues.into_iter().find_map(|(queue, _)| {
            heartbeat.join(&queue);
            let job = worker.retry(|| worker.database.claim(&queue, &heartbeat.name));
            last_served.insert(queue, Instant::now());
            job
        })
    }
}
