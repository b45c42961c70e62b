//! A submission's judgings. They are only ever added, and the newest that is not JE counts.

use std::collections::HashSet;

use super::sql::{Transaction, values};
use super::tasks::TOP_PRIORITY;
use super::{Database, DbResult, NewTask, TEACHER, Task, TaskKind, now};
use crate::server::results::Judged;
use crate::support::verdict::Verdict;

/// How many submissions one transaction looks at.
const REJUDGE_BATCH: i64 = 200;

#[derive(sqlx::FromRow)]
pub struct JudgingRow {
    pub edition: String,
    pub judged: i64,
    pub verdict: String,
    pub points: Option<f64>,
    pub json: String,
    pub counts: bool,
}

/// Which submissions are rejudged besides those of an outdated edition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Also {
    Nothing,
    /// Those whose latest judging was JE.
    JudgeErrors,
    /// All, with no earlier run reused.
    Everything,
}

#[derive(sqlx::FromRow)]
struct RejudgeCandidate {
    id: i64,
    language: String,
    /// The one that it is waiting to be judged on, or else was judged on.
    edition: String,
    has_failed: bool,
}

impl Transaction<'_> {
    pub(super) async fn add_judging(
        &mut self,
        task: &Task,
        judged: &Judged,
        json: &str,
    ) -> DbResult<()> {
        let time = now();
        let verdict = judged.verdict.code();
        let points = judged.score.as_ref().map(|score| score.points);
        let sql = "INSERT INTO judgings (submission, edition, judged, verdict, points, json)
                   VALUES ($1, $2, $3, $4, $5, $6) RETURNING id";
        let row = values![task.submission, &task.edition, time, verdict, points, json];
        let judging = self.number(sql, row).await?;
        let sql = "UPDATE submissions
                   SET edition = $2, judged = $3, verdict = $4, points = $5, judging = $6, is_outdated = 0
                   WHERE id = $1 AND ($7 = 1 OR verdict IS NULL OR verdict = 'JE')";
        let is_sound = judged.verdict != Verdict::JudgeError;
        let row = values![
            task.submission,
            &task.edition,
            time,
            verdict,
            points,
            judging,
            is_sound
        ];
        self.write(sql, row).await.map(drop)
    }

    /// Orders a submission again, behind all other work. Its result stands until there is a new one.
    async fn reorder(&mut self, id: i64, order: &NewTask<'_>, has_changed: bool) -> DbResult<()> {
        // Tasks go first: a worker that is finishing one holds its row until it has written.
        let sql = "DELETE FROM tasks WHERE submission = $1 AND (kind = $2 OR $3 = 1)";
        self.write(sql, values![id, TaskKind::Judge.name(), has_changed])
            .await?;
        if has_changed {
            let sql = "UPDATE hacks SET is_outdated = 1 WHERE submission = $1";
            self.write(sql, values![id]).await?;
        }
        let sql = "UPDATE submissions
                   SET is_outdated = 1, edition = CASE WHEN verdict IS NULL THEN $2 ELSE edition END
                   WHERE id = $1";
        self.write(sql, values![id, order.edition]).await?;
        self.order(id, order, (TEACHER, TOP_PRIORITY)).await
    }
}

impl Database {
    /// The newest first.
    pub async fn judgings(&self, submission: i64) -> DbResult<Vec<JudgingRow>> {
        let sql =
            "SELECT j.edition, j.judged, j.verdict, j.points, json, j.id = s.judging AS counts
                   FROM judgings j JOIN submissions s ON s.id = submission
                   WHERE submission = $1 ORDER BY j.id DESC";
        self.rows(sql, values![submission]).await
    }

    /// The editions that a problem's submissions were judged on, or are waiting to be.
    pub async fn editions_in_use(&self, problem: &str) -> DbResult<Vec<String>> {
        let sql = "SELECT edition FROM submissions WHERE problem = $1
                   UNION SELECT t.edition FROM tasks t JOIN submissions s ON s.id = submission
                   WHERE problem = $1";
        let rows: Vec<(String,)> = self.rows(sql, values![problem]).await?;
        Ok(rows.into_iter().map(|(edition,)| edition).collect())
    }

    /// Rejudges a problem's submissions that are on an `outdated` edition, and `also` these. Returns
    /// how many.
    pub async fn rejudge<'a>(
        &self,
        problem: &str,
        outdated: &HashSet<String>,
        also: Also,
        order_for: impl Fn(&str) -> NewTask<'a>,
    ) -> DbResult<u64> {
        let sql = "SELECT s.id, language, coalesce(t.edition, s.edition) AS edition,
                       t.id IS NULL AND (verdict = 'JE' OR is_outdated = 1) AS has_failed
                   FROM submissions s LEFT JOIN tasks t ON submission = s.id AND kind = 'judge'
                   WHERE problem = $1 AND s.id > $2 ORDER BY s.id LIMIT $3";
        let mut count = 0;
        let mut after = 0;
        loop {
            let mut transaction = self.begin().await?;
            transaction.wait_for_slot(TEACHER).await?;
            let batch: Vec<RejudgeCandidate> = transaction
                .rows(sql, values![problem, after, REJUDGE_BATCH])
                .await?;
            let Some(last) = batch.last() else {
                return Ok(count);
            };
            after = last.id;
            for candidate in batch {
                let has_changed = outdated.contains(&candidate.edition);
                let is_fresh = also == Also::Everything;
                if has_changed || is_fresh || (also == Also::JudgeErrors && candidate.has_failed) {
                    let order = NewTask {
                        is_fresh,
                        ..order_for(&candidate.language)
                    };
                    transaction
                        .reorder(candidate.id, &order, has_changed)
                        .await?;
                    count += 1;
                }
            }
            transaction.commit().await?;
        }
    }
}
