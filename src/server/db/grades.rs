//! The gradebook's queries: its columns, and each student's standing on each problem.

use schemars::JsonSchema;
use serde::Serialize;

use super::sql::{placeholders, values};
use super::{Database, DbResult};

const MAX_OWNERS_PER_QUERY: usize = 500;

#[derive(Clone, Default, Serialize, JsonSchema, sqlx::FromRow)]
pub struct Standing {
    #[serde(skip)]
    pub owner: i64,
    pub problem: String,
    pub submissions: i64,
    pub accepted: i64,
    /// How many submissions are waiting to be judged or rejudged, or got JE at their latest
    /// judging. While there are any, the points may change.
    pub ungraded: i64,
    /// The best score of any of the submissions. In a contest it follows the contest's rules.
    pub points: Option<f64>,
    /// The points that were taken off for lateness.
    #[sqlx(skip)]
    pub penalty: f64,
    /// Whether the staff set the points.
    #[sqlx(skip)]
    pub overridden: bool,
    /// How many of a contest's allowed attempts are used.
    #[serde(skip)]
    #[sqlx(skip)]
    pub attempts: u32,
    #[serde(skip)]
    pub fewest_points: Option<f64>,
}

/// A problem's column in the gradebook.
#[derive(sqlx::FromRow)]
pub struct Column {
    pub name: String,
    pub out_of: Option<f64>,
    pub lower_is_better: bool,
}

impl Database {
    /// Records a problem's column. If its maximum is new, the results that wait to be rejudged on
    /// `edition` are scaled to it.
    pub async fn record_column(
        &self,
        name: &str,
        edition: &str,
        lower_is_better: bool,
        out_of: Option<f64>,
    ) -> DbResult<()> {
        let mut transaction = self.begin().await?;
        if out_of.is_some_and(|out_of| out_of > 0.0) {
            let sql = "UPDATE submissions
                       SET points = round(points * $3 * 100 / (SELECT out_of FROM problems WHERE name = $1)) / 100
                       WHERE problem = $1 AND (edition <> $2 OR is_outdated = 1)
                       AND EXISTS (SELECT 1 FROM problems WHERE name = $1 AND out_of > 0 AND out_of <> $3)";
            transaction
                .write(sql, values![name, edition, out_of])
                .await?;
        }
        let sql = "INSERT INTO problems VALUES ($1, $2, $3)
                   ON CONFLICT (name) DO UPDATE SET lower_is_better = $2, out_of = $3";
        transaction
            .write(sql, values![name, lower_is_better, out_of])
            .await?;
        transaction.commit().await
    }

    /// Each problem that a student has sent something for, with the digest of the snapshot that the
    /// latest such submission is on.
    pub async fn latest_snapshots_of_students(&self) -> DbResult<Vec<(String, String)>> {
        let sql = "SELECT problem, edition FROM submissions WHERE id IN
                   (SELECT max(id) FROM submissions WHERE owner <> $1 GROUP BY problem)
                   ORDER BY problem";
        self.rows(sql, values![super::TEACHER]).await
    }

    /// The problems for which the staff have given points.
    pub async fn overridden_problems(&self) -> DbResult<Vec<String>> {
        let sql = "SELECT DISTINCT problem FROM changes WHERE kind = 'override'";
        self.column(sql, &[]).await
    }

    /// The problems that have a student's submission or an override, in order of name.
    pub async fn columns(&self) -> DbResult<Vec<Column>> {
        let sql = "SELECT name, out_of, lower_is_better = 1 AS lower_is_better FROM problems
                   WHERE EXISTS (SELECT 1 FROM submissions WHERE problem = name AND owner <> $1)
                   OR name IN (SELECT problem FROM changes WHERE kind = 'override')
                   ORDER BY name";
        self.rows(sql, values![super::TEACHER]).await
    }

    /// The problems that have submissions and no column, each with the digest of the snapshot that
    /// its latest submission is on.
    pub async fn problems_without_a_column(&self) -> DbResult<Vec<(String, String)>> {
        let sql = "SELECT problem, edition FROM submissions WHERE id IN
                   (SELECT max(id) FROM submissions GROUP BY problem)
                   AND problem NOT IN (SELECT name FROM problems)";
        self.rows(sql, &[]).await
    }

    /// One standing for each of these owners and each problem that they have submitted to.
    pub async fn standings(&self, owners: &[i64]) -> DbResult<Vec<Standing>> {
        let mut standings = Vec::new();
        for owners in owners.chunks(MAX_OWNERS_PER_QUERY) {
            let sql = format!(
                "SELECT owner, problem, count(*) AS submissions, max(points) AS points,
                     count(*) FILTER (WHERE verdict = 'AC') AS accepted,
                     min(points) FILTER (WHERE verdict = 'AC') AS fewest_points,
                     count(*) FILTER (WHERE verdict IS NULL OR verdict = 'JE' OR is_outdated = 1) AS ungraded
                 FROM submissions WHERE owner IN ({}) GROUP BY owner, problem",
                placeholders(1..=owners.len())
            );
            let values = Vec::from_iter(owners.iter().map(|&owner| owner.into()));
            standings.extend(self.rows(&sql, &values).await?);
        }
        Ok(standings)
    }
}
