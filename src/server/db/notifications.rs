//! Telling those who wait that something changed. News only saves time: it can be lost, so
//! whoever waits for it also looks for themselves now and then.

use std::time::Duration;

use sqlx::postgres::{PgConnection, PgListener};
use tokio::sync::broadcast;

use super::{Database, Pools, Result};

const CHANNEL: &str = "juror";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum News {
    Queued,
    /// This submission's work has moved on.
    Changed(i64),
}

pub struct Ear(broadcast::Receiver<News>);

impl News {
    pub(super) async fn send_through(self, connection: &mut PgConnection) -> Result<()> {
        let payload = match self {
            Self::Queued => String::new(),
            Self::Changed(id) => id.to_string(),
        };
        let notify = sqlx::query("SELECT pg_notify($1, $2)");
        notify
            .bind(CHANNEL)
            .bind(payload)
            .execute(connection)
            .await
            .map(drop)
    }
}

impl Ear {
    /// Returns when this news has come since the last call, or may have, or after `patience`.
    pub async fn wait_for(&mut self, wanted: News, patience: Duration) {
        let heard = async { while self.0.recv().await.is_ok_and(|news| news != wanted) {} };
        let _ = tokio::time::timeout(patience, heard).await;
        // The caller is about to look, and will see all that has happened by now.
        self.0 = self.0.resubscribe();
    }
}

impl Database {
    pub fn listen(&self) -> Ear {
        Ear(self.news.subscribe())
    }

    pub(super) fn spread(&self, news: News) {
        let _ = self.news.send(news);
    }

    /// Passes on the news of other machines, for good.
    pub(super) async fn relay_news(self) {
        let Pools::Postgres(pool) = &self.pools else {
            return;
        };
        loop {
            if let Ok(mut listener) = PgListener::connect_with(pool).await
                && listener.listen(CHANNEL).await.is_ok()
            {
                while let Ok(heard) = listener.recv().await {
                    self.spread(heard.payload().parse().map_or(News::Queued, News::Changed));
                }
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}
