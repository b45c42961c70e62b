//! How each student stands on each problem.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Database, Result};

const OWNERS_AT_ONCE: usize = 500;

#[derive(Clone, Default, Serialize, JsonSchema, sqlx::FromRow)]
pub struct Standing {
    #[serde(skip)]
    pub owner: i64,
    pub problem: String,
    pub submissions: i64,
    pub accepted: i64,
    /// Those that are waiting, or got JE. While there are any, the points may yet rise.
    pub ungraded: i64,
    /// The most that any one earned.
    pub points: Option<f64>,
    #[serde(skip)]
    pub fewest_points: Option<f64>,
}

impl Database {
    pub async fn standings(&self, owners: &[i64]) -> Result<Vec<Standing>> {
        let mut standings = Vec::new();
        for owners in owners.chunks(OWNERS_AT_ONCE) {
            let places = Vec::from_iter((1..=owners.len()).map(|place| format!("${place}")));
            let sql = format!(
                "SELECT owner, problem, count(*) AS submissions, max(points) AS points,
                     count(*) FILTER (WHERE verdict = 'AC') AS accepted,
                     min(points) FILTER (WHERE verdict = 'AC') AS fewest_points,
                     count(*) FILTER (WHERE verdict IS NULL OR verdict = 'JE') AS ungraded
                 FROM submissions WHERE owner IN ({}) GROUP BY owner, problem",
                places.join(", ")
            );
            let values = Vec::from_iter(owners.iter().map(|&owner| owner.into()));
            standings.extend(self.rows(&sql, &values).await?);
        }
        Ok(standings)
    }
}
