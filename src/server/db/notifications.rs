//! Telling those who wait that something changed. News only saves time: it can be lost, so
//! whoever waits for it also looks for themselves now and then.

use std::time::Duration;

use sqlx::postgres::{PgConnection, PgListener};
use tokio::sync::broadcast;

use super::{Database, DbResult, Pools};

const CHANNEL: &str = "juror";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notification {
    Queued,
    /// This submission's work has moved on.
    Changed(i64),
}

pub struct Subscriber(broadcast::Receiver<Notification>);

impl Notification {
    pub(super) async fn send_through(self, connection: &mut PgConnection) -> DbResult<()> {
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

impl Subscriber {
    /// Returns when this news has come since the last call, or may have, or after `patience`.
    pub async fn wait_for(&mut self, wanted: Notification, patience: Duration) {
        let heard = async { while self.0.recv().await.is_ok_and(|news| news != wanted) {} };
        let _ = tokio::time::timeout(patience, heard).await;
        // The caller is about to look, and will see all that has happened by now.
        self.0 = self.0.resubscribe();
    }
}

impl Database {
    pub fn listen(&self) -> Subscriber {
        Subscriber(self.news.subscribe())
    }

    pub(super) fn spread(&self, news: Notification) {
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
                    self.spread(
                        heard
                            .payload()
                            .parse()
                            .map_or(Notification::Queued, Notification::Changed),
                    );
                }
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}
