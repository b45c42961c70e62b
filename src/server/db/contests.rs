//! The contests that were served, the starts of their windows, and the submissions to their problems.

use super::sql::{SqlValue, placeholders, values};
use super::{Database, DbResult, TEACHER};

const MAX_IDS_PER_QUERY: usize = 500;

#[derive(Clone)]
pub struct StoredContest {
    pub name: String,
    /// The file's text.
    pub source: String,
    /// The name and the maximum score of each problem.
    pub problems: Vec<(String, f64)>,
}

impl StoredContest {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.problems.iter().map(|(name, _)| name)
    }
}

/// What scoring needs to know of a submission.
#[derive(sqlx::FromRow)]
pub struct AttemptRow {
    pub id: i64,
    pub owner: i64,
    pub problem: String,
    pub language: String,
    pub submitted: i64,
    pub judging: Option<i64>,
    pub judged: Option<i64>,
    pub verdict: Option<String>,
    pub points: Option<f64>,
    pub is_outdated: i64,
    pub was_practice: i64,
    /// Whether any of its judgings was CE. It is read only for a contest that limits attempts.
    pub was_free: bool,
}

/// The condition that a submission has had a compile error. It uses no attempt even if a rejudge builds
/// it, since its sender has gone on to use that attempt.
pub(super) const WAS_FREE: &str =
    "EXISTS (SELECT 1 FROM judgings j WHERE j.submission = submissions.id AND j.verdict = 'CE')";

impl Database {
    /// The most recently served first.
    pub async fn contests(&self) -> DbResult<Vec<StoredContest>> {
        let sql = "SELECT name, source FROM contests ORDER BY stored DESC, name";
        let mut contests = Vec::new();
        for (name, source) in self.rows::<(String, String)>(sql, &[]).await? {
            let sql = "SELECT problem, full_marks FROM contest_problems WHERE contest = $1 ORDER BY position";
            let problems = self.rows(sql, values![&name]).await?;
            contests.push(StoredContest {
                name,
                source,
                problems,
            });
        }
        Ok(contests)
    }

    /// Stores these contests in place of any with their names, and deletes those to `forget`.
    pub async fn store_contests(
        &self,
        contests: &[StoredContest],
        forget: &[String],
    ) -> DbResult<()> {
        let mut transaction = self.begin().await?;
        for name in contests.iter().map(|contest| &contest.name).chain(forget) {
            for sql in [
                "DELETE FROM contests WHERE name = $1",
                "DELETE FROM contest_problems WHERE contest = $1",
            ] {
                transaction.write(sql, values![name]).await?;
            }
        }
        for contest in contests {
            let sql = "INSERT INTO contests VALUES ($1, $2, {now})";
            transaction
                .write(sql, values![&contest.name, &contest.source])
                .await?;
            for (position, (problem, full_marks)) in (0_i64..).zip(&contest.problems) {
                let sql = "INSERT INTO contest_problems VALUES ($1, $2, $3, $4)";
                transaction
                    .write(
                        sql,
                        values![&contest.name, position, problem, Some(*full_marks)],
                    )
                    .await?;
            }
        }
        transaction.commit().await
    }

    /// Each start's contest, student and time.
    pub async fn starts(&self) -> DbResult<Vec<(String, i64, i64)>> {
        self.rows("SELECT contest, student, started FROM starts", &[])
            .await
    }

    /// A second start changes nothing.
    /// Keeps an earlier start, unless it is from before the contest `opens`.
    pub async fn start_window(
        &self,
        contest: &str,
        student: i64,
        started: i64,
        opens: i64,
    ) -> DbResult<()> {
        let sql = "INSERT INTO starts VALUES ($1, $2, $3)
                   ON CONFLICT (contest, student) DO UPDATE SET started = $3 WHERE starts.started < $4";
        self.write(sql, values![contest, student, started, opens])
            .await
            .map(drop)
    }

    /// The submissions to these problems, in the order in which they were received. Without
    /// `owners`, they are everybody's but the teacher's.
    pub async fn attempts(
        &self,
        problems: &[&str],
        owners: Option<&[i64]>,
        has_limit: bool,
    ) -> DbResult<Vec<AttemptRow>> {
        let mut values = Vec::from_iter(problems.iter().map(|&problem| SqlValue::from(problem)));
        let whose = match owners {
            Some(owners) => {
                values.extend(owners.iter().map(|&owner| SqlValue::from(owner)));
                format!("IN ({})", placeholders(problems.len() + 1..=values.len()))
            }
            None => format!("<> {TEACHER}"),
        };
        let was_free = if has_limit { WAS_FREE } else { "1 = 0" };
        let sql = format!(
            "SELECT id, owner, problem, language, submitted, judging, judged, verdict, points, is_outdated,
             was_practice, {was_free} AS was_free
             FROM submissions WHERE problem IN ({}) AND owner {whose}",
            placeholders(1..=problems.len())
        );
        let mut rows: Vec<AttemptRow> = self.rows(&sql, &values).await?;
        rows.sort_by_key(|row| (row.submitted, row.id));
        Ok(rows)
    }

    /// The id and the report of each of these judgings.
    pub async fn reports(&self, judgings: &[i64]) -> DbResult<Vec<(i64, String)>> {
        let mut reports = Vec::new();
        for ids in judgings.chunks(MAX_IDS_PER_QUERY) {
            let sql = format!(
                "SELECT id, json FROM judgings WHERE id IN ({})",
                placeholders(1..=ids.len())
            );
            let values = Vec::from_iter(ids.iter().map(|&id| id.into()));
            reports.extend(self.rows(&sql, &values).await?);
        }
        Ok(reports)
    }
}
