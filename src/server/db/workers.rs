//! Which workers are alive, which languages they have, and how much work there is.
//!
//! The table `crew` has a row for each worker, with the time of its latest heartbeat.

use std::time::Duration;

use super::sql::values;
use super::{Database, DbResult, Setting};

/// A worker that has been silent for this long is taken for dead.
pub const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default, sqlx::FromRow)]
pub struct Backlog {
    pub queued: i64,
    pub running: i64,
}

#[derive(sqlx::FromRow)]
struct WorkerRow {
    /// The languages' ids, separated by spaces.
    languages: String,
    slots: i64,
}

pub struct LiveWorkers(Vec<WorkerRow>);

impl LiveWorkers {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many jobs the workers can run at once.
    pub fn slots(&self) -> i64 {
        self.0.iter().map(|worker| worker.slots).sum()
    }

    /// The `needed` languages that are missing on the worker that misses the fewest. With no live
    /// worker, all are missing.
    pub fn missing_languages<'a>(&self, needed: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        let needed = Vec::from_iter(needed);
        let missing_on = |worker: &WorkerRow| {
            let is_missing = |id: &&str| {
                !worker
                    .languages
                    .split(' ')
                    .any(|installed| installed == *id)
            };
            Vec::from_iter(needed.iter().copied().filter(is_missing))
        };
        let fewest = self.0.iter().map(missing_on).min_by_key(Vec::len);
        fewest.unwrap_or(needed)
    }
}

/// The SQL condition that a row of `crew` belongs to a live worker.
pub(super) fn alive_condition() -> String {
    format!("seen >= {{now}} - {}", HEARTBEAT_TIMEOUT.as_millis())
}

impl Database {
    pub async fn record_heartbeat(
        &self,
        worker: &str,
        languages: &[String],
        slots: usize,
    ) -> DbResult<()> {
        let sql = "INSERT INTO crew VALUES ($1, $2, $3, {now})
                   ON CONFLICT (name) DO UPDATE SET seen = excluded.seen";
        self.write(sql, values![worker, &languages.join(" "), slots as i64])
            .await
            .map(drop)
    }

    pub async fn remove_dead_workers(&self) -> DbResult<()> {
        let sql = format!("DELETE FROM crew WHERE NOT ({})", alive_condition());
        self.write(&sql, &[]).await.map(drop)
    }

    pub async fn live_workers(&self) -> DbResult<LiveWorkers> {
        let sql = format!(
            "SELECT languages, slots FROM crew WHERE {}",
            alive_condition()
        );
        self.rows(&sql, &[]).await.map(LiveWorkers)
    }

    /// Lets older toolchains judge again.
    pub async fn forget_toolchains_if_no_worker(&self) -> DbResult<()> {
        if self.live_workers().await?.is_empty() {
            self.set(Setting::NewestToolchains, "{}").await?;
        }
        Ok(())
    }

    pub async fn backlog(&self) -> DbResult<Backlog> {
        let sql = "SELECT count(*) FILTER (WHERE tries = 0) AS queued,
                       count(*) FILTER (WHERE tries > 0) AS running FROM tasks";
        Ok(self.row(sql, &[]).await?.unwrap_or_default())
    }

    pub async fn verdict_counts(&self) -> DbResult<Vec<(String, i64)>> {
        let sql =
            "SELECT verdict, count(*) FROM submissions WHERE verdict IS NOT NULL GROUP BY verdict";
        self.rows(sql, &[]).await
    }
}
