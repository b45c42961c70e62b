//! The job queue: apalis's tables and operations, run inside juror's transactions.
//!
//! apalis's own worker is not used. It serves one queue, where a machine's cores must be shared by
//! those of all its languages, and it stops at the database's first error.

use std::time::Duration;

use apalis_core::backend::{TaskResult, WorkerFilter};
use apalis_core::task::builder::TaskBuilder;
use apalis_core::task::status::Status;
use apalis_core::task::task_id::TaskId;
use apalis_core::worker::context::WorkerContext;
use {apalis_postgres as postgres, apalis_sqlite as sqlite};

use super::sql::{Connection, Transaction, values};
use super::{Database, DbResult, Notification};

/// A worker that has been silent for this long is taken for dead.
pub const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);

/// There is one for each set of languages that some work needs, and it is named after them.
#[derive(Clone, PartialEq, Eq, Hash, sqlx::FromRow)]
pub struct Queue {
    pub(super) name: String,
}

pub struct Job {
    id: TaskId,
    /// The worker, as the queue knows it.
    holder: String,
    pub task: i64,
    /// Whether a worker that held it went silent.
    pub is_orphan: bool,
}

impl Queue {
    pub fn needing<'a>(languages: impl IntoIterator<Item = &'a str>) -> Self {
        let languages = std::collections::BTreeSet::from_iter(languages);
        let name = Vec::from_iter(languages).join(" ");
        Self { name }
    }

    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.name.split(' ')
    }

    fn holder(&self, worker: &str) -> WorkerContext {
        WorkerContext::new(&format!("{worker} {}", self.name))
    }

    fn for_sqlite(&self) -> sqlite::Config {
        sqlite::Config::default().queue(&self.name).batch_size(1)
    }
}

fn failure(error: impl std::error::Error + Send + Sync + 'static) -> sqlx::Error {
    sqlx::Error::AnyDriverError(error.into())
}

impl Transaction<'_> {
    /// Of two jobs, the one with the higher priority is taken first, else the older.
    pub(super) async fn push(&mut self, queue: &Queue, task: i64, priority: usize) -> DbResult<()> {
        let sql = "INSERT INTO queues VALUES ($1) ON CONFLICT DO NOTHING";
        self.write(sql, values![&queue.name]).await?;
        let job = TaskBuilder::new(task.to_string().into_bytes()).priority(priority);
        let name = &queue.name;
        let jobs = vec![job.build()];
        self.announce(Notification::Queued);
        match &mut self.connection {
            Connection::Sqlite(own) => sqlite::queries::push_tasks(&mut **own, name, &jobs)
                .await
                .map_err(failure),
            Connection::Postgres(own) => postgres::queries::push_tasks(&mut **own, name, jobs)
                .await
                .map_err(failure),
        }
    }

    pub(super) async fn acknowledge(&mut self, job: &Job) -> DbResult<()> {
        let done = TaskResult {
            task_id: job.id.clone(),
            attempt: 1,
            status: Status::Done,
            result: Ok(serde_json::Value::Null),
        };
        let acknowledged = match &mut self.connection {
            Connection::Sqlite(own) => {
                sqlite::queries::ack_tasks(&mut **own, &[&done], &job.holder).await
            }
            Connection::Postgres(own) => {
                let done = [&done];
                postgres::queries::handle_results(&mut **own, &done, &job.holder)
                    .await
                    .map_err(failure)
            }
        };
        acknowledged.map(drop)
    }

    /// Tells the queue that the worker lives, and introduces it if need be.
    pub(super) async fn keep_alive(&mut self, queue: &Queue, worker: &str) -> DbResult<()> {
        let holder = queue.holder(worker);
        let name = &queue.name;
        match &mut self.connection {
            Connection::Sqlite(own) => {
                use sqlite::queries::{keep_alive, register_worker};
                let config = queue.for_sqlite();
                if keep_alive(&mut **own, &config, &holder).await.is_err() {
                    register_worker(&mut **own, &config, &holder, "juror").await?;
                }
            }
            Connection::Postgres(own) => {
                use postgres::queries::{keep_alive, register_worker};
                if keep_alive(&mut **own, name, &holder).await.is_err() {
                    let registered =
                        register_worker(&mut **own, name, &holder, &0.into(), "juror").await;
                    registered.map_err(failure)?;
                    // This goes by the database's clock, as the search for orphans does.
                    keep_alive(&mut **own, name, &holder)
                        .await
                        .map_err(failure)?;
                }
            }
        }
        Ok(())
    }
}

impl Database {
    fn jobs_table(&self) -> &'static str {
        if self.is_shared() {
            "apalis.jobs"
        } else {
            "Jobs"
        }
    }

    /// Those that have a job waiting, each with its highest priority.
    pub async fn busy_queues(&self) -> DbResult<Vec<(Queue, i64)>> {
        let sql = format!(
            "SELECT name, CAST((SELECT priority FROM {}
                 WHERE job_type = name AND status = 'Pending' AND lock_by IS NULL
                 ORDER BY priority DESC LIMIT 1) AS BIGINT)
             FROM queues",
            self.jobs_table()
        );
        let rows: Vec<(String, Option<i64>)> = self.rows(&sql, &[]).await?;
        let busy = |(name, priority): (_, Option<_>)| Some((Queue { name }, priority?));
        Ok(rows.into_iter().filter_map(busy).collect())
    }

    pub async fn claim(&self, queue: &Queue, worker: &str) -> DbResult<Option<Job>> {
        let mut transaction = self.begin().await?;
        let holder = queue.holder(worker);
        transaction.keep_alive(queue, worker).await?;
        let mut fetched = match &mut transaction.connection {
            Connection::Sqlite(own) => {
                let config = queue.for_sqlite();
                sqlite::queries::fetch_next(&mut **own, &config, &holder)
                    .await
                    .map_err(failure)?
            }
            Connection::Postgres(own) => {
                let config = postgres::Config::default().queue(&queue.name).batch_size(1);
                postgres::queries::fetch_next(&mut **own, &config, &holder)
                    .await
                    .map_err(failure)?
            }
        };
        // A commit that fails may yet have happened, and then nobody else would take the job.
        // If it did not, the job is done twice and only one result counts.
        let _ = transaction.commit().await;
        Ok(fetched.pop().and_then(|job| {
            Some(Job {
                id: job.task_id()?.clone(),
                holder: holder.name().to_owned(),
                task: str::from_utf8(&job.args).ok()?.parse().ok()?,
                is_orphan: job.attempt() > 0,
            })
        }))
    }

    /// Puts back the jobs of workers that have gone silent, and drops those that are done.
    pub async fn tidy_queues(&self) -> DbResult<()> {
        let queues: Vec<Queue> = self.rows("SELECT name FROM queues", &[]).await?;
        let mut transaction = self.begin().await?;
        let seconds = HEARTBEAT_TIMEOUT.as_secs();
        for Queue { name } in &queues {
            let orphans = match &mut transaction.connection {
                Connection::Sqlite(own) => {
                    let seconds = seconds as i64;
                    let all = WorkerFilter::None;
                    sqlite::queries::reenqueue_orphaned(&mut **own, seconds, name, &all).await?
                }
                Connection::Postgres(own) => {
                    postgres::queries::reenqueue_orphaned(&mut **own, name, seconds)
                        .await
                        .map_err(failure)?
                }
            };
            if orphans > 0 {
                transaction.announce(Notification::Queued);
            }
        }
        let sql = format!(
            "DELETE FROM {} WHERE lock_by IS NOT NULL AND status = 'Done'",
            self.jobs_table()
        );
        transaction.write(&sql, &[]).await?;
        transaction.commit().await
    }
}
