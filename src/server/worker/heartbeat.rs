//! A worker's background work while it runs jobs.
//!
//! It sends heartbeats and progress, cancels the jobs that were taken from this worker, and puts the
//! jobs of dead workers back in the queue.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};

use super::Worker;
use crate::sandbox::CancelToken;
use crate::server::db::{Database, DbResult, HEARTBEAT_TIMEOUT};
use crate::support::diagnostic::Result;
use crate::support::random;

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(2);
/// The least time between two reports of one job's progress. A quicker job sends none.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(300);

pub struct Heartbeat {
    /// The worker's name in the database: the host's name and a random suffix.
    pub worker_name: String,
    /// The ids of the languages that are installed.
    pub languages: Vec<String>,
    database: Database,
    slots: usize,
    running: Mutex<Vec<Weak<RunningJob>>>,
}

/// What a job's thread shares with the heartbeat, which watches the job until this is dropped.
pub struct RunningJob {
    id: i64,
    /// Is cancelled when the worker no longer holds the job.
    pub cancel_token: CancelToken,
    progress: Mutex<Option<JobProgress>>,
}

struct JobProgress {
    cases_done: Arc<AtomicUsize>,
    case_count: usize,
    reported: usize,
    reported_at: Instant,
}

impl RunningJob {
    /// Has the heartbeat report the value of `cases_done` from now on.
    pub fn track_progress(&self, cases_done: Arc<AtomicUsize>, case_count: usize) {
        *self.progress.lock().unwrap() = Some(JobProgress {
            cases_done,
            case_count,
            reported: 0,
            reported_at: Instant::now(),
        });
    }

    /// The number of cases done and the number in all, if a report of them is due.
    fn take_due_progress(&self) -> Option<(usize, usize)> {
        let mut progress = self.progress.lock().unwrap();
        let progress = progress.as_mut()?;
        let cases_done = progress.cases_done.load(Relaxed).min(progress.case_count);
        if cases_done == progress.reported || progress.reported_at.elapsed() <= PROGRESS_INTERVAL {
            return None;
        }
        progress.reported = cases_done;
        progress.reported_at = Instant::now();
        Some((cases_done, progress.case_count))
    }
}

impl Heartbeat {
    pub fn new(worker: &Worker, languages: Vec<String>) -> Result<Self> {
        let system = rustix::system::uname();
        let host = system.nodename().to_string_lossy();
        Ok(Self {
            worker_name: format!("{host}-{}", random::hex::<6>()?),
            languages,
            database: worker.database.clone(),
            slots: worker.slots,
            running: Mutex::default(),
        })
    }

    /// Starts to watch a job that this worker holds.
    pub fn watch(&self, job_id: i64) -> Arc<RunningJob> {
        let job = Arc::new(RunningJob {
            id: job_id,
            cancel_token: CancelToken::default(),
            progress: Mutex::default(),
        });
        self.running.lock().unwrap().push(Arc::downgrade(&job));
        job
    }

    fn running_jobs(&self) -> Vec<Arc<RunningJob>> {
        let mut running = self.running.lock().unwrap();
        running.retain(|job| job.strong_count() > 0);
        running.iter().filter_map(Weak::upgrade).collect()
    }

    /// Sends one heartbeat.
    pub async fn send(&self) -> DbResult<()> {
        self.database
            .record_heartbeat(&self.worker_name, &self.languages, self.slots)
            .await
    }

    /// Does the background work until the future is dropped.
    pub async fn run(self: Arc<Self>) {
        tokio::join!(self.send_heartbeats(), self.report_progress());
    }

    async fn send_heartbeats(&self) {
        let mut connected_since = Instant::now();
        let mut last_sent = Instant::now();
        loop {
            sleep(HEARTBEAT_INTERVAL).await;
            let Ok(Ok(())) = timeout(HEARTBEAT_TIMEOUT, self.send()).await else {
                continue;
            };
            if last_sent.elapsed() > 2 * HEARTBEAT_INTERVAL {
                connected_since = Instant::now();
            }
            last_sent = Instant::now();
            let _ = timeout(HEARTBEAT_INTERVAL, self.cancel_lost_jobs()).await;
            // After an outage every worker looks dead, so the others get time to reconnect.
            if connected_since.elapsed() > HEARTBEAT_TIMEOUT / 2 {
                let _ = timeout(HEARTBEAT_INTERVAL, self.clean_up_after_dead_workers()).await;
            }
        }
    }

    /// Stops the jobs that a rejudging has replaced, or that were requeued while this worker was
    /// silent.
    async fn cancel_lost_jobs(&self) -> DbResult<()> {
        // The jobs are listed before the query, so that one claimed meanwhile does not look lost.
        let running = self.running_jobs();
        let claimed = self.database.claimed_jobs(&self.worker_name).await?;
        for job in running.iter().filter(|job| !claimed.contains(&job.id)) {
            job.cancel_token.cancel();
        }
        Ok(())
    }

    async fn clean_up_after_dead_workers(&self) -> DbResult<()> {
        self.database.requeue_abandoned_jobs().await?;
        self.database.remove_dead_workers().await
    }

    async fn report_progress(&self) {
        loop {
            sleep(PROGRESS_INTERVAL / 3).await;
            for job in self.running_jobs() {
                if let Some((cases_done, case_count)) = job.take_due_progress() {
                    let _ = self
                        .database
                        .record_progress(job.id, &self.worker_name, cases_done, case_count)
                        .await;
                }
            }
        }
    }
}
