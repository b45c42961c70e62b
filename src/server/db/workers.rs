//! Which workers are alive, what they can do, and how much there is to do.

use super::sql::values;
use super::{Database, DbResult, HEARTBEAT_TIMEOUT, Queue, now};

#[derive(Default, sqlx::FromRow)]
pub struct Backlog {
    pub queued: i64,
    pub running: i64,
}

pub struct LiveWorkers {
    /// Each live worker's languages, and how many jobs it takes at once.
    pub workers: Vec<(Vec<String>, i64)>,
}

impl LiveWorkers {
    /// Those of `needed` that the best-placed worker lacks. With no worker, all.
    pub fn lacking<'a>(&self, needed: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let needed = Vec::from_iter(needed);
        let lacks = |(own, _): &(Vec<String>, _)| {
            let is_missing = |id: &&str| !own.iter().any(|own| own == id);
            Vec::from_iter(needed.iter().copied().filter(is_missing))
        };
        let least = self.workers.iter().map(lacks).min_by_key(Vec::len);
        least.unwrap_or(needed)
    }
}

fn alive_since() -> i64 {
    now() - HEARTBEAT_TIMEOUT.as_millis() as i64
}

impl Database {
    /// `queues` are those that it has taken jobs from.
    pub async fn heartbeat(
        &self,
        worker: &str,
        languages: &[String],
        slots: usize,
        queues: &[Queue],
    ) -> DbResult<()> {
        let mut transaction = self.begin().await?;
        let sql =
            "INSERT INTO crew VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO UPDATE SET seen = $4";
        transaction
            .write(
                sql,
                values![worker, &languages.join(" "), slots as i64, now()],
            )
            .await?;
        for queue in queues {
            transaction.keep_alive(queue, worker).await?;
        }
        transaction.commit().await
    }

    pub async fn forget_the_dead(&self) -> DbResult<()> {
        self.write("DELETE FROM crew WHERE seen < $1", values![alive_since()])
            .await
            .map(drop)
    }

    pub async fn census(&self) -> DbResult<LiveWorkers> {
        let sql = "SELECT languages, slots FROM crew WHERE seen >= $1";
        let rows: Vec<(String, i64)> = self.rows(sql, values![alive_since()]).await?;
        let worker =
            |(ids, slots): (String, _)| (ids.split(' ').map(String::from).collect(), slots);
        let workers = rows.into_iter().map(worker).collect();
        Ok(LiveWorkers { workers })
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
