//! All that the server keeps, in SQLite or PostgreSQL. Each file has the statements of one subject.

mod forms;
mod grades;
mod judgings;
mod notifications;
mod open;
mod queue;
mod snapshots;
mod sql;
mod students;
mod submissions;
mod tasks;
mod workers;

use sqlx::{PgPool, SqlitePool};
use tokio::sync::broadcast;

pub use grades::{Column, Standing};
pub use judgings::{Also, JudgingRow};
pub use notifications::{Notification, Subscriber};
pub use open::Location;
pub use queue::{HEARTBEAT_TIMEOUT, Job, Queue};
use sql::values;
pub use students::{SESSION_SECONDS, Student};
pub use submissions::{Admission, Filter, NewSubmission, Quota, SubmissionRow};
pub use tasks::{NewTask, Task, TaskKind};
pub use workers::Backlog;

pub type DbResult<T> = std::result::Result<T, sqlx::Error>;

/// In place of a student's number.
pub const TEACHER: i64 = 0;

#[derive(Clone)]
pub struct Database {
    pools: Pools,
    news: broadcast::Sender<Notification>,
}

#[derive(Clone)]
enum Pools {
    /// Writers wait in line for the one connection, which is fairer than SQLite's retrying.
    Sqlite {
        writer: SqlitePool,
        readers: SqlitePool,
    },
    Postgres(PgPool),
}

#[derive(Clone, Copy)]
pub enum Setting {
    TeacherTokenHash,
    /// The text of the workspace's `languages.toml`, for workers elsewhere.
    Languages,
}

impl Setting {
    fn name(self) -> &'static str {
        match self {
            Self::TeacherTokenHash => "teacher_token_hash",
            Self::Languages => "languages",
        }
    }
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

impl Database {
    /// Whether workers on other machines can reach it.
    pub fn is_shared(&self) -> bool {
        matches!(self.pools, Pools::Postgres(_))
    }

    pub async fn setting(&self, setting: Setting) -> DbResult<Option<String>> {
        let sql = "SELECT value FROM settings WHERE name = $1";
        let row: Option<(String,)> = self.row(sql, values![setting.name()]).await?;
        Ok(row.map(|(value,)| value))
    }

    pub async fn set(&self, setting: Setting, value: &str) -> DbResult<()> {
        let sql =
            "INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
        self.write(sql, values![setting.name(), value])
            .await
            .map(drop)
    }
}
