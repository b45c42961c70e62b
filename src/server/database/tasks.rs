//! A task's life: ordered, started, and finished exactly once.
//!
//! The queue may hand a job out twice. Only the worker that deletes the task's row writes a result.

use super::sql::{Transaction, values};
use super::{Database, Job, News, Queue, Result, TEACHER, now};
use crate::server::results::Finished;

/// A job's priority is this, less the work that its asker already has waiting.
const TOP_PRIORITY: i64 = 100;
const REJUDGED_AT_ONCE: i64 = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Judge,
    Hack,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Judge => "judge",
            Self::Hack => "hack",
        }
    }
}

/// What is to be done with a submission, and on which edition of its problem.
pub struct Order<'a> {
    pub kind: Kind,
    pub edition: &'a str,
    pub queue: Queue,
}

#[derive(sqlx::FromRow)]
pub struct Task {
    pub submission: i64,
    kind: String,
    pub edition: String,
    /// This one included.
    pub tries: i64,
    pub filename: String,
    pub language: String,
    pub source: Vec<u8>,
}

impl Task {
    pub fn kind(&self) -> Kind {
        if self.kind == Kind::Hack.name() {
            Kind::Hack
        } else {
            Kind::Judge
        }
    }
}

impl Transaction<'_> {
    /// `waiting` is how much the asker has ordered before and not yet got.
    pub(super) async fn order(
        &mut self,
        submission: i64,
        order: &Order<'_>,
        (asker, waiting): (i64, i64),
    ) -> Result<()> {
        let sql = "INSERT INTO tasks (submission, kind, asker, edition, queue)
                   VALUES ($1, $2, $3, $4, $5) RETURNING id";
        let (kind, queue) = (order.kind.name(), &order.queue);
        let task = (self.number(
            sql,
            values![submission, kind, asker, order.edition, &queue.name],
        ))
        .await?;
        (self.push(queue, task, (TOP_PRIORITY - waiting).max(0) as usize)).await
    }
}

impl Database {
    /// `None` if the task was finished or withdrawn meanwhile.
    pub async fn start(&self, job: &Job) -> Result<Option<Task>> {
        let mut transaction = self.begin().await?;
        let sql = "UPDATE tasks SET tries = tries + 1, cases_done = 0 WHERE id = $1";
        transaction.write(sql, values![job.task]).await?;
        let sql = "SELECT t.submission, kind, t.edition, tries, filename, language, bytes AS source
                   FROM tasks t JOIN submissions s ON s.id = t.submission
                   JOIN sources ON sources.submission = s.id WHERE t.id = $1";
        let task: Option<Task> = transaction.rows(sql, values![job.task]).await?.pop();
        match &task {
            Some(task) => transaction.announce(News::Changed(task.submission)),
            None => transaction.acknowledge(job).await?,
        }
        transaction.commit().await.map(|()| task)
    }

    pub async fn record_progress(&self, task: i64, done: usize, total: usize) -> Result<()> {
        let mut transaction = self.begin().await?;
        let sql =
            "UPDATE tasks SET cases_done = $2, case_count = $3 WHERE id = $1 RETURNING submission";
        for (submission,) in
            (transaction.rows(sql, values![task, done as i64, total as i64])).await?
        {
            transaction.announce(News::Changed(submission));
        }
        transaction.commit().await
    }

    /// It may be called again, by this worker or another: the first result stands.
    pub async fn finish(&self, job: &Job, task: &Task, result: &Finished) -> Result<()> {
        let mut transaction = self.begin().await?;
        let id = task.submission;
        if (transaction.write("DELETE FROM tasks WHERE id = $1", values![job.task])).await? == 1 {
            let json =
                serde_json::to_string(result).map_err(|error| sqlx::Error::Encode(error.into()))?;
            let sql = "INSERT INTO reports VALUES ($1, $2, $3)";
            transaction
                .write(sql, values![id, &task.kind, &json])
                .await?;
            if let Finished::Judged(judged) = result {
                let sql =
                    "UPDATE submissions SET judged = $2, verdict = $3, points = $4 WHERE id = $1";
                let points = judged.score.as_ref().map(|score| score.points);
                (transaction.write(sql, values![id, now(), judged.verdict.code(), points])).await?;
            }
            transaction.announce(News::Changed(id));
        }
        transaction.acknowledge(job).await?;
        transaction.commit().await
    }

    /// Orders a problem's submissions again, behind all other work: those that were judged on
    /// another edition or got JE, or else all. Returns how many.
    pub async fn rejudge<'a>(
        &self,
        (problem, edition): (&str, &str),
        takes_all: bool,
        order_for: impl Fn(&str) -> Order<'a>,
    ) -> Result<u64> {
        let (mut count, mut after) = (0, 0);
        loop {
            let mut transaction = self.begin().await?;
            transaction.take_turn(TEACHER).await?;
            let sql = "SELECT id, language FROM submissions WHERE problem = $1 AND id > $2
                       AND (edition <> $3 OR verdict = 'JE' OR $4 = 1) ORDER BY id LIMIT $5";
            let values = values![
                problem,
                after,
                edition,
                i64::from(takes_all),
                REJUDGED_AT_ONCE
            ];
            let stale: Vec<(i64, String)> = transaction.rows(sql, values).await?;
            if stale.is_empty() {
                return Ok(count);
            }
            for (id, language) in stale {
                // Tasks go first: a worker that is finishing one holds its row until it has written.
                for table in ["tasks", "reports"] {
                    let sql = format!("DELETE FROM {table} WHERE submission = $1");
                    transaction.write(&sql, values![id]).await?;
                }
                let sql = "UPDATE submissions SET edition = $2, judged = NULL, verdict = NULL, points = NULL
                           WHERE id = $1";
                transaction.write(sql, values![id, edition]).await?;
                (transaction.order(id, &order_for(&language), (TEACHER, TOP_PRIORITY))).await?;
                (count, after) = (count + 1, id);
            }
            transaction.commit().await?;
        }
    }
}
