//! A worker's signs of life: heartbeats and progress. It also looks after the dead's jobs.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Worker;
use crate::server::access::Secret;
use crate::server::db::{self, Database, HEARTBEAT_TIMEOUT, Queue};
use crate::support::diagnostic::Result;

const BEAT: Duration = Duration::from_secs(2);
const PROGRESS: Duration = Duration::from_millis(300);

pub struct Heartbeat {
    pub name: String,
    pub languages: Vec<String>,
    database: Database,
    slots: usize,
    queues: Mutex<HashSet<Queue>>,
    /// By task.
    running: Mutex<HashMap<i64, JobProgress>>,
}

struct JobProgress {
    done: Arc<AtomicUsize>,
    total: usize,
    told: usize,
    told_at: Instant,
}

impl Heartbeat {
    pub fn new(worker: &Worker, languages: Vec<String>) -> Result<Self> {
        let host = rustix::system::uname();
        Ok(Self {
            name: format!(
                "{}-{}",
                host.nodename().to_string_lossy(),
                &Secret::new()?.0[..12]
            ),
            languages,
            database: worker.database.clone(),
            slots: worker.slots,
            queues: Mutex::default(),
            running: Mutex::default(),
        })
    }

    pub fn join(&self, queue: &Queue) {
        self.queues.lock().unwrap().insert(queue.clone());
    }

    pub fn watch(&self, task: i64, done: Arc<AtomicUsize>, total: usize) {
        let told = 0;
        let told_at = Instant::now();
        let progress = JobProgress {
            done,
            total,
            told,
            told_at,
        };
        self.running.lock().unwrap().insert(task, progress);
    }

    pub fn unwatch(&self, task: i64) {
        self.running.lock().unwrap().remove(&task);
    }

    pub async fn beat(&self) -> db::DbResult<()> {
        let queues = Vec::from_iter(self.queues.lock().unwrap().iter().cloned());
        self.database
            .heartbeat(&self.name, &self.languages, self.slots, &queues)
            .await
    }

    pub async fn keep_beating(self: Arc<Self>) {
        tokio::join!(self.beat_and_tidy(), self.tell_progress());
    }

    async fn beat_and_tidy(&self) {
        let mut heard_since = Instant::now();
        let mut last_heard = Instant::now();
        loop {
            tokio::time::sleep(BEAT).await;
            if !matches!(
                tokio::time::timeout(HEARTBEAT_TIMEOUT, self.beat()).await,
                Ok(Ok(()))
            ) {
                continue;
            }
            // After an outage every worker looks dead, so the others get time to come back.
            if std::mem::replace(&mut last_heard, Instant::now()).elapsed() > 2 * BEAT {
                heard_since = last_heard;
            }
            if heard_since.elapsed() > HEARTBEAT_TIMEOUT / 2 {
                let tidy = async {
                    self.database
                        .tidy_queues()
                        .await
                        .and(self.database.forget_the_dead().await)
                };
                let _ = tokio::time::timeout(BEAT, tidy).await;
            }
        }
    }

    async fn tell_progress(&self) {
        loop {
            tokio::time::sleep(PROGRESS / 3).await;
            let news = |(&task, own): (&i64, &mut JobProgress)| {
                let done = own.done.load(Relaxed).min(own.total);
                (done != own.told && own.told_at.elapsed() > PROGRESS).then(|| {
                    own.told = done;
                    own.told_at = Instant::now();
                    (task, done, own.total)
                })
            };
            let moved = Vec::from_iter(self.running.lock().unwrap().iter_mut().filter_map(news));
            for (task, done, total) in moved {
                let _ = self.database.record_progress(task, done, total).await;
            }
        }
    }
}
