//! Storing submissions within the quotas, and looking them up.

use super::contests::WAS_FREE;
use super::queue::priority_after;
use super::sql::{SqlValue, Transaction, placeholders, values};
use super::{Database, DbResult, JobKind, NewJob, Queue, TEACHER};
use crate::support::digest::Key;

const SELECT: &str = "
    SELECT s.id, owner, students.name AS student_name, students.id AS student_id, problem, s.edition, was_practice,
        filename, language, submitted, judging, judged, verdict, points, queue, tries, cases_done,
        case_count
    FROM submissions s LEFT JOIN students ON number = owner
    LEFT JOIN tasks t ON t.submission = s.id AND kind = 'judge'";

pub struct NewSubmission<'a> {
    pub problem: &'a str,
    pub filename: String,
    pub language: String,
    pub source: Vec<u8>,
    pub idempotency_key: Option<String>,
    /// Whether the key holds only until the sender's next submission. The Back button can bring up
    /// one form for a program, for another, and for the first again.
    pub is_from_form: bool,
    pub job: NewJob<'a>,
    pub limit: Option<AttemptLimit>,
    /// Whether its problem is in a contest, and it does not count there.
    pub is_practice: bool,
}

/// How many submissions to a problem a team may make from a time on. A CE does not count, and
/// nor does what was sent as practice.
pub struct AttemptLimit {
    pub owners: Vec<i64>,
    pub since: i64,
    pub max: u32,
}

/// How many jobs may be unfinished.
#[derive(Clone, Copy)]
pub struct Quota {
    pub per_student: i64,
    /// The limit for all the students together. The teacher has a separate limit of the same size.
    pub in_all: i64,
}

/// Whether new jobs were queued.
pub enum Admission {
    /// They were, for the submissions with these ids.
    Taken(Vec<i64>),
    /// This idempotency key was used for another submission.
    KeyInUse(String),
    /// All of this many attempts are used.
    NoAttemptsLeft(u32),
    TooMuchWaiting,
    QueueFull,
}

#[derive(Default)]
pub struct Filter<'a> {
    /// If it is empty, they are everybody's.
    pub owners: Vec<i64>,
    pub problem: Option<&'a str>,
    pub verdict: Option<&'a str>,
    pub before: Option<i64>,
    pub limit: i64,
}

#[derive(sqlx::FromRow)]
pub struct SubmissionRow {
    pub id: i64,
    pub owner: i64,
    pub student_name: Option<String>,
    pub student_id: Option<String>,
    pub problem: String,
    pub edition: String,
    pub filename: String,
    pub language: String,
    pub submitted: i64,
    pub was_practice: i64,
    pub judged: Option<i64>,
    pub verdict: Option<String>,
    pub points: Option<f64>,
    /// This field and the next three are set while the submission has a job to judge it.
    queue: Option<String>,
    pub tries: Option<i64>,
    pub cases_done: Option<i64>,
    pub case_count: Option<i64>,
    #[sqlx(default)]
    pub report: Option<String>,
    #[sqlx(default)]
    pub hack_tries: Option<i64>,
    #[sqlx(default)]
    pub hack_report: Option<String>,
    #[sqlx(default)]
    pub is_hack_outdated: Option<bool>,
}

impl NewSubmission<'_> {
    pub(super) fn fingerprint(&self) -> String {
        let mut key = Key::new("submission");
        key.part(self.problem)
            .part(&self.filename)
            .part(&self.language);
        key.part(&self.source).finish().to_string()
    }
}

impl Transaction<'_> {
    /// Counts a sender's unfinished jobs. No other transaction adds to them until this one ends.
    pub(super) async fn lock_and_count_jobs(&mut self, sender: i64) -> DbResult<i64> {
        self.lock_sender(sender).await?;
        self.number(
            "SELECT count(*) FROM tasks WHERE asker = $1",
            values![sender],
        )
        .await
    }

    async fn count_attempts(&mut self, problem: &str, limit: &AttemptLimit) -> DbResult<i64> {
        let mut values = vec![problem.into(), limit.since.into()];
        values.extend(limit.owners.iter().map(|&owner| SqlValue::from(owner)));
        let sql = format!(
            "SELECT count(*) FROM submissions WHERE problem = $1 AND submitted >= $2 AND owner IN ({})
             AND NOT {WAS_FREE} AND was_practice = 0",
            placeholders(3..=values.len())
        );
        self.number(&sql, &values).await
    }

    /// Commits, unless the sender's `waiting` jobs, the new ones included, exceed a quota.
    pub(super) async fn commit_within(
        mut self,
        quota: Quota,
        sender: i64,
        waiting: i64,
        ids: Vec<i64>,
    ) -> DbResult<Admission> {
        let in_all = match sender {
            TEACHER => waiting,
            _ if waiting > quota.per_student => return Ok(Admission::TooMuchWaiting),
            _ => {
                self.number(
                    "SELECT count(*) FROM tasks WHERE asker > $1",
                    values![TEACHER],
                )
                .await?
            }
        };
        if in_all > quota.in_all {
            Ok(Admission::QueueFull)
        } else {
            self.commit().await.map(|()| Admission::Taken(ids))
        }
    }
}

impl Database {
    /// Stores the whole batch or none of it. The submissions and their jobs commit together.
    pub async fn submit(
        &self,
        owner: i64,
        batch: &[NewSubmission<'_>],
        received: i64,
        quota: Quota,
    ) -> DbResult<Admission> {
        let mut transaction = self.begin().await?;
        let before = transaction.lock_and_count_jobs(owner).await?;
        let mut waiting = before;
        let mut ids = Vec::new();
        for new in batch {
            let key = new.idempotency_key.as_deref();
            let fingerprint = new.fingerprint();
            if let Some(key) = key {
                if new.is_from_form {
                    let sql = "UPDATE submissions SET idempotency_key = NULL
                               WHERE owner = $1 AND idempotency_key = $2
                               AND id < (SELECT max(id) FROM submissions WHERE owner = $1 AND problem = $3)";
                    transaction
                        .write(sql, values![owner, key, new.problem])
                        .await?;
                }
                let sql = "SELECT id, fingerprint FROM submissions WHERE owner = $1 AND idempotency_key = $2";
                match transaction
                    .row::<(i64, String)>(sql, values![owner, key])
                    .await?
                {
                    Some((id, earlier)) if earlier == fingerprint => {
                        ids.push(id);
                        continue;
                    }
                    Some(_) => return Ok(Admission::KeyInUse(key.into())),
                    None => {}
                }
            }
            if let Some(limit) = &new.limit
                && transaction.count_attempts(new.problem, limit).await? >= limit.max.into()
            {
                return Ok(Admission::NoAttemptsLeft(limit.max));
            }
            let sql = "INSERT INTO submissions
                       (owner, problem, edition, filename, language, submitted, idempotency_key, fingerprint,
                        was_practice)
                       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id";
            let edition = new.job.edition;
            let values = values![
                owner,
                new.problem,
                edition,
                &new.filename,
                &new.language,
                received,
                key,
                &fingerprint,
                i64::from(new.is_practice)
            ];
            let id = transaction.number(sql, values).await?;
            transaction
                .write(
                    "INSERT INTO sources VALUES ($1, $2)",
                    values![id, &new.source[..]],
                )
                .await?;
            transaction
                .enqueue(id, &new.job, owner, priority_after(waiting))
                .await?;
            waiting += 1;
            ids.push(id);
        }
        if waiting == before {
            Ok(Admission::Taken(ids))
        } else {
            transaction.commit_within(quota, owner, waiting, ids).await
        }
    }

    /// Queues a search for a submission's smallest failing input, unless one is unfinished. The
    /// result replaces that of an earlier search.
    pub async fn enqueue_hack(
        &self,
        sender: i64,
        id: i64,
        job: &NewJob<'_>,
        quota: Quota,
    ) -> DbResult<Admission> {
        let mut transaction = self.begin().await?;
        let waiting = transaction.lock_and_count_jobs(sender).await?;
        let sql = "SELECT count(*) FROM tasks WHERE submission = $1 AND kind = $2";
        if transaction
            .number(sql, values![id, JobKind::Hack.name()])
            .await?
            > 0
        {
            return Ok(Admission::Taken(vec![id]));
        }
        transaction
            .enqueue(id, job, sender, priority_after(waiting))
            .await?;
        transaction
            .commit_within(quota, sender, waiting + 1, vec![id])
            .await
    }

    /// A submission with its reports. One statement reads them all, so that they are consistent.
    pub async fn submission(&self, id: i64) -> DbResult<Option<SubmissionRow>> {
        let sql = format!(
            "SELECT found.*,
                 (SELECT json FROM judgings WHERE id = found.judging) AS report,
                 (SELECT json FROM hacks WHERE submission = $1) AS hack_report,
                 (SELECT is_outdated = 1 FROM hacks WHERE submission = $1) AS is_hack_outdated,
                 (SELECT tries FROM tasks WHERE submission = $1 AND kind = 'hack') AS hack_tries
             FROM ({SELECT} WHERE s.id = $1) found"
        );
        self.row(&sql, values![id]).await
    }

    /// The submissions that match, newest first and without their reports.
    pub async fn submissions(&self, filter: &Filter<'_>) -> DbResult<Vec<SubmissionRow>> {
        let conditions = [
            ("s.id <", Some(filter.before.unwrap_or(i64::MAX).into())),
            ("problem =", filter.problem.map(SqlValue::from)),
            ("verdict =", filter.verdict.map(SqlValue::from)),
        ];
        let mut clauses = Vec::new();
        let mut values = vec![filter.limit.into()];
        for (comparison, value) in conditions {
            if let Some(value) = value {
                values.push(value);
                clauses.push(format!("{comparison} ${}", values.len()));
            }
        }
        if !filter.owners.is_empty() {
            let first = values.len() + 1;
            values.extend(filter.owners.iter().map(|&owner| SqlValue::from(owner)));
            clauses.push(format!("owner IN ({})", placeholders(first..=values.len())));
        }
        let sql = format!(
            "{SELECT} WHERE {} ORDER BY s.id DESC LIMIT $1",
            clauses.join(" AND ")
        );
        self.rows(&sql, &values).await
    }

    pub async fn source(&self, id: i64) -> DbResult<Vec<u8>> {
        let sql = "SELECT bytes FROM sources WHERE submission = $1";
        let (bytes,) = self
            .row(sql, values![id])
            .await?
            .ok_or(sqlx::Error::RowNotFound)?;
        Ok(bytes)
    }
}

impl SubmissionRow {
    pub fn queue(&self) -> Option<Queue> {
        self.queue.clone().map(|name| Queue { name })
    }
}
