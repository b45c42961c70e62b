//! A worker claims and runs the jobs for which it has the languages.
//!
//! It waits out a database outage. It can be killed at any time, since other workers then put its
//! jobs back in the queue.

mod execution;
mod heartbeat;
mod job;
mod problem_cache;
mod versions;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::db::{self, Database, Notification, Setting};
use super::{Log, Notice};
use crate::program::language::{LANGUAGES_FILE, Languages};
use crate::program::runner::{RunOptions, Runner, RunnerConfig};
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};

use execution::RecentPrograms;
use heartbeat::Heartbeat;
use problem_cache::ProblemCache;

/// How often an idle worker reads the queue when no notification comes.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const RETRY_DELAY: Duration = Duration::from_millis(500);
/// Ends a request whose connection was cut silently, which would otherwise wait for ever.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(600);
const LANGUAGE_SETTINGS: [Setting; 2] = [Setting::Languages, Setting::NewestToolchains];

pub struct Worker {
    pub database: Database,
    pub cache: Arc<Cache>,
    pub runtime: Handle,
    pub log: Log,
    /// How many jobs it works on at once, and how many programs run at once.
    pub slots: usize,
    pub options: RunOptions,
    /// Files and folders that programs must not see.
    pub secrets: Vec<PathBuf>,
}

/// The state that a worker builds again whenever the server's `languages.toml` changes, or
/// another worker brings a newer toolchain.
struct WorkerLoop<'a> {
    worker: &'a Worker,
    runner: Runner,
    problems: ProblemCache,
    recent_programs: RecentPrograms,
    heartbeat: Arc<Heartbeat>,
}

impl Worker {
    /// Runs jobs, and returns only if this machine cannot. Calls `on_ready` before the first claim.
    pub fn run(&self, on_ready: impl FnOnce()) -> Result<()> {
        let mut on_ready = Some(on_ready);
        loop {
            let definitions = self.retry(|| self.database.setting(Setting::Languages));
            let languages = self.languages(definitions.as_deref())?;
            let runner = Runner::new(RunnerConfig {
                cache: Arc::clone(&self.cache),
                languages,
                sandbox: super::sandbox(&self.cache)?,
                secrets: self.secrets.clone(),
                jobs: Some(self.slots),
                options: self.options,
            })?;
            let usable = self.usable_languages(&runner);
            let heartbeat = Arc::new(Heartbeat::new(self, usable.ids)?);
            self.retry(|| heartbeat.send());
            (self.log)(Notice::Working {
                slots: self.slots,
                languages: &heartbeat.languages,
                sandbox: runner.sandbox().mode().name(),
            });
            if let Some(on_ready) = on_ready.take() {
                on_ready();
            }
            let heartbeat_task = self.runtime.spawn(Arc::clone(&heartbeat).run());
            let worker_loop = WorkerLoop {
                worker: self,
                runner,
                problems: ProblemCache::default(),
                recent_programs: RecentPrograms::default(),
                heartbeat,
            };
            worker_loop.run_until_languages_change(&[definitions, usable.newest]);
            heartbeat_task.abort();
        }
    }

    /// The built-in languages, and those that the text of a `languages.toml` defines.
    fn languages(&self, definitions: Option<&str>) -> Result<Languages> {
        let unwritable = |error| self.cache.unwritable(&error);
        let folder = tempfile::tempdir_in(self.cache.temp_folder()).map_err(unwritable)?;
        if let Some(text) = definitions.filter(|text| !text.is_empty()) {
            std::fs::write(folder.path().join(LANGUAGES_FILE), text).map_err(unwritable)?;
        }
        Languages::of_workspace(Some(folder.path()))
    }

    /// Repeats a request until the database answers, so that an outage never becomes a verdict.
    fn retry<T, F: Future<Output = db::DbResult<T>>>(&self, request: impl Fn() -> F) -> T {
        let mut has_warned = false;
        loop {
            let limited = async { tokio::time::timeout(REQUEST_TIMEOUT, request()).await };
            match self
                .runtime
                .block_on(limited)
                .unwrap_or(Err(sqlx::Error::PoolTimedOut))
            {
                Ok(answer) => return answer,
                Err(error) if !has_warned => {
                    has_warned = true;
                    let warning = Diagnostic::warning(format!("the database failed: {error}"));
                    (self.log)(Notice::Trouble(
                        &warning.help("the worker goes on once it answers"),
                    ));
                }
                Err(_) => {}
            }
            std::thread::sleep(RETRY_DELAY);
        }
    }
}

impl WorkerLoop<'_> {
    /// Claims and runs jobs for as long as the [`LANGUAGE_SETTINGS`] have these values, and then
    /// waits for the running jobs to end.
    fn run_until_languages_change(&self, settings: &[Option<String>; 2]) {
        let worker = self.worker;
        let database = &worker.database;
        let heartbeat = &self.heartbeat;
        let mut subscriber = database.subscribe();
        let slots = Semaphore::new(worker.slots);
        let acquire_slots = |count: usize| {
            let permit = worker.runtime.block_on(slots.acquire_many(count as u32));
            permit.expect("the semaphore is never closed")
        };
        std::thread::scope(|scope| {
            loop {
                // A job is claimed only when a slot is free. One claimed sooner would run before a
                // more urgent one that arrives meanwhile.
                let mut permit = acquire_slots(1);
                if worker.retry(|| database.settings(LANGUAGE_SETTINGS)) != *settings {
                    return;
                }
                let claim =
                    worker.retry(|| database.claim(&heartbeat.worker_name, &heartbeat.languages));
                let Some(claim) = claim else {
                    worker
                        .runtime
                        .block_on(subscriber.wait_for(Notification::Queued, POLL_INTERVAL));
                    continue;
                };
                // The job may be what killed its last worker, so it runs with no other job beside it.
                if claim.is_retry {
                    permit.merge(acquire_slots(worker.slots - 1));
                }
                scope.spawn(move || self.run_job(&claim, permit));
            }
        })
    }
}
