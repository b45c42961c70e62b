//! A task's life: ordered, started, and finished exactly once.
//!
//! The queue may hand a job out twice. Only the worker that deletes the task's row writes a result.

use super::sql::{Transaction, values};
use super::{Database, DbResult, Job, Notification, Queue};
use crate::server::results::Finished;

/// A job's priority is this, less the work that its asker already has waiting.
pub(super) const TOP_PRIORITY: i64 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskKind {
    Judge,
    Hack,
}

impl TaskKind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Judge => "judge",
            Self::Hack => "hack",
        }
    }
}

/// What is to be done with a submission, and on which edition of its problem.
pub struct NewTask<'a> {
    pub kind: TaskKind,
    pub edition: &'a str,
    pub queue: Queue,
    /// Whether every case is run, whatever a worker's cache holds.
    pub is_fresh: bool,
}

#[derive(sqlx::FromRow)]
pub struct Task {
    pub submission: i64,
    kind: String,
    pub edition: String,
    /// This one included.
    pub tries: i64,
    pub is_fresh: bool,
    pub filename: String,
    pub language: String,
    pub source: Vec<u8>,
}

impl Task {
    pub fn kind(&self) -> TaskKind {
        if self.kind == TaskKind::Hack.name() {
            TaskKind::Hack
        } else {
            TaskKind::Judge
        }
    }
}

impl Transaction<'_> {
    /// `waiting` is how much the asker has ordered before and not yet got.
    pub(super) async fn order(
        &mut self,
        submission: i64,
        order: &NewTask<'_>,
        (asker, waiting): (i64, i64),
    ) -> DbResult<()> {
        let sql = "INSERT INTO tasks (submission, kind, asker, edition, queue, is_fresh)
                   VALUES ($1, $2, $3, $4, $5, $6) RETURNING id";
        let kind = order.kind.name();
        let queue = &order.queue;
        let task = self
            .number(
                sql,
                values![
                    submission,
                    kind,
                    asker,
                    order.edition,
                    &queue.name,
                    order.is_fresh
                ],
            )
            .await?;
        self.push(queue, task, (TOP_PRIORITY - waiting).max(0) as usize)
            .await
    }
}

impl Database {
    /// `None` if the task was finished or withdrawn meanwhile.
    pub async fn start(&self, job: &Job) -> DbResult<Option<Task>> {
        let mut transaction = self.begin().await?;
        let sql = "UPDATE tasks SET tries = tries + 1, cases_done = 0 WHERE id = $1";
        transaction.write(sql, values![job.task]).await?;
        let sql = "SELECT t.submission, kind, t.edition, tries, is_fresh = 1 AS is_fresh, filename,
                       language, bytes AS source
                   FROM tasks t JOIN submissions s ON s.id = t.submission
                   JOIN sources ON sources.submission = s.id WHERE t.id = $1";
        let task: Option<Task> = transaction.rows(sql, values![job.task]).await?.pop();
        match &task {
            Some(task) => transaction.announce(Notification::Changed(task.submission)),
            None => transaction.acknowledge(job).await?,
        }
        transaction.commit().await.map(|()| task)
    }

    pub async fn record_progress(&self, task: i64, done: usize, total: usize) -> DbResult<()> {
        let mut transaction = self.begin().await?;
        let sql =
            "UPDATE tasks SET cases_done = $2, case_count = $3 WHERE id = $1 RETURNING submission";
        for (submission,) in transaction
            .rows(sql, values![task, done as i64, total as i64])
            .await?
        {
            transaction.announce(Notification::Changed(submission));
        }
        transaction.commit().await
    }

    /// It may be called again, by this worker or another: the first result stands.
    pub async fn finish(&self, job: &Job, task: &Task, result: &Finished) -> DbResult<()> {
        let mut transaction = self.begin().await?;
        let id = task.submission;
        if transaction
            .write("DELETE FROM tasks WHERE id = $1", values![job.task])
            .await?
            == 1
        {
            let json =
                serde_json::to_string(result).map_err(|error| sqlx::Error::Encode(error.into()))?;
            match result {
                Finished::Judged(judged) => transaction.add_judging(task, judged, &json).await?,
                Finished::Searched(_) => {
                    let sql = "INSERT INTO hacks VALUES ($1, $2, 0)
                               ON CONFLICT (submission) DO UPDATE SET json = $2, is_outdated = 0";
                    transaction.write(sql, values![id, &json]).await?;
                }
            }
            transaction.announce(Notification::Changed(id));
        }
        transaction.acknowledge(job).await?;
        transaction.commit().await
    }
}
