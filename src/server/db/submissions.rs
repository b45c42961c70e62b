//! Taking submissions in, within quotas, and looking them up.

use super::sql::{SqlValue, Transaction, values};
use super::{Database, DbResult, NewTask, Queue, TEACHER, TaskKind, now};
use crate::support::digest::Key;

const SELECT: &str = "
    SELECT s.id, owner, students.name AS student_name, students.id AS student_id, problem, s.edition,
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
    pub order: NewTask<'a>,
}

/// How much may be waiting.
#[derive(Clone, Copy)]
pub struct Quota {
    pub per_student: i64,
    /// For all the students together, and as much again for the teacher.
    pub in_all: i64,
}

pub enum Admission {
    Taken(Vec<i64>),
    /// This key came before with another submission.
    KeyInUse(String),
    TooMuchWaiting,
    QueueFull,
}

#[derive(Default)]
pub struct Filter<'a> {
    pub owner: Option<i64>,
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
    pub judged: Option<i64>,
    pub verdict: Option<String>,
    pub points: Option<f64>,
    /// These four are there while it waits to be judged, or rejudged.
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
    fn fingerprint(&self) -> String {
        let mut key = Key::new("submission");
        key.part(self.problem)
            .part(&self.filename)
            .part(&self.language);
        key.part(&self.source).finish().to_string()
    }
}

impl Transaction<'_> {
    async fn waiting_for(&mut self, asker: i64) -> DbResult<i64> {
        self.wait_for_slot(asker).await?;
        self.number(
            "SELECT count(*) FROM tasks WHERE asker = $1",
            values![asker],
        )
        .await
    }

    /// Commits unless the asker, who now has `waiting`, is over a quota.
    async fn commit_within(
        mut self,
        quota: Quota,
        (asker, waiting): (i64, i64),
        ids: Vec<i64>,
    ) -> DbResult<Admission> {
        let in_all = match asker {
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
    /// Takes all of them or none. Those taken are durable, each together with its job.
    pub async fn submit(
        &self,
        owner: i64,
        batch: &[NewSubmission<'_>],
        quota: Quota,
    ) -> DbResult<Admission> {
        let mut transaction = self.begin().await?;
        let before = transaction.waiting_for(owner).await?;
        let mut waiting = before;
        let mut ids = Vec::new();
        for new in batch {
            let key = new.idempotency_key.as_deref();
            let fingerprint = new.fingerprint();
            if let Some(key) = key {
                let sql = "SELECT id, fingerprint FROM submissions WHERE owner = $1 AND idempotency_key = $2";
                match transaction
                    .rows::<(i64, String)>(sql, values![owner, key])
                    .await?
                    .pop()
                {
                    Some((id, earlier)) if earlier == fingerprint => {
                        ids.push(id);
                        continue;
                    }
                    Some(_) => return Ok(Admission::KeyInUse(key.into())),
                    None => {}
                }
            }
            let sql = "INSERT INTO submissions
                       (owner, problem, edition, filename, language, submitted, idempotency_key, fingerprint)
                       VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id";
            let edition = new.order.edition;
            let values = values![
                owner,
                new.problem,
                edition,
                &new.filename,
                &new.language,
                now(),
                key,
                &fingerprint
            ];
            let id = transaction.number(sql, values).await?;
            transaction
                .write(
                    "INSERT INTO sources VALUES ($1, $2)",
                    values![id, &new.source[..]],
                )
                .await?;
            transaction.order(id, &new.order, (owner, waiting)).await?;
            waiting += 1;
            ids.push(id);
        }
        if waiting == before {
            Ok(Admission::Taken(ids))
        } else {
            transaction
                .commit_within(quota, (owner, waiting), ids)
                .await
        }
    }

    /// Its result will take the place of an earlier search's. If one is under way, nothing is ordered.
    pub async fn order_hack(
        &self,
        asker: i64,
        id: i64,
        order: &NewTask<'_>,
        quota: Quota,
    ) -> DbResult<Admission> {
        let mut transaction = self.begin().await?;
        let waiting = transaction.waiting_for(asker).await?;
        let own = values![id, TaskKind::Hack.name()];
        let sql = "SELECT count(*) FROM tasks WHERE submission = $1 AND kind = $2";
        if transaction.number(sql, own).await? > 0 {
            return Ok(Admission::Taken(vec![id]));
        }
        transaction.order(id, order, (asker, waiting)).await?;
        transaction
            .commit_within(quota, (asker, waiting + 1), vec![id])
            .await
    }

    /// With its reports. It is one statement, so that they agree with its state.
    pub async fn submission(&self, id: i64) -> DbResult<Option<SubmissionRow>> {
        let sql = format!(
            "SELECT own.*,
                 (SELECT json FROM judgings WHERE id = own.judging) AS report,
                 (SELECT json FROM hacks WHERE submission = $1) AS hack_report,
                 (SELECT is_outdated = 1 FROM hacks WHERE submission = $1) AS is_hack_outdated,
                 (SELECT tries FROM tasks WHERE submission = $1 AND kind = 'hack') AS hack_tries
             FROM ({SELECT} WHERE s.id = $1) own"
        );
        self.row(&sql, values![id]).await
    }

    /// The newest first, without their reports.
    pub async fn submissions(&self, filter: &Filter<'_>) -> DbResult<Vec<SubmissionRow>> {
        let conditions = [
            ("s.id <", Some(filter.before.unwrap_or(i64::MAX).into())),
            ("owner =", filter.owner.map(SqlValue::from)),
            ("problem =", filter.problem.map(SqlValue::from)),
            ("verdict =", filter.verdict.map(SqlValue::from)),
        ];
        let mut tests = Vec::new();
        let mut values = vec![filter.limit.into()];
        for (test, value) in conditions {
            if let Some(value) = value {
                values.push(value);
                tests.push(format!("{test} ${}", values.len()));
            }
        }
        let sql = format!(
            "{SELECT} WHERE {} ORDER BY s.id DESC LIMIT $1",
            tests.join(" AND ")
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
