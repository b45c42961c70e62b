//! The server's storage, in SQLite or PostgreSQL. Each file has the statements of one subject.
//!
//! A column called `edition` holds the digest of a problem's snapshot.

mod changes;
mod clarifications;
mod contests;
mod executions;
mod forms;
mod grades;
mod jobs;
mod judgings;
mod notifications;
mod open;
mod queue;
mod renames;
mod run_tokens;
mod runs;
mod snapshots;
mod sql;
mod students;
mod submissions;
mod workers;

use sqlx::{PgPool, SqlitePool};
use tokio::sync::broadcast;

pub use changes::ChangeRow;
pub use clarifications::ClarificationRow;
pub use contests::{AttemptRow, StoredContest};
pub use executions::ExecutionRow;
pub use grades::{Column, Standing};
pub use jobs::{Job, JobKind, NewJob};
pub use judgings::{JudgingRow, RejudgeScope};
pub use notifications::{Notification, Subscriber};
pub use open::Location;
pub use queue::{Claim, Queue};
pub use renames::Editions;
use sql::values;
pub use students::{SESSION_SECONDS, Student};
pub use submissions::{Admission, AttemptLimit, Filter, NewSubmission, Quota, SubmissionRow};
pub use workers::{Backlog, HEARTBEAT_TIMEOUT};

pub type DbResult<T> = std::result::Result<T, sqlx::Error>;

/// Stands for the teacher where a student's number is expected.
pub const TEACHER: i64 = 0;

const SET_SETTING: &str =
    "INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";

#[derive(Clone)]
pub struct Database {
    pools: Pools,
    notifications: broadcast::Sender<Notification>,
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
    /// The text of the workspace's `languages.toml`, for workers on other machines.
    Languages,
    /// The newest version of each language's toolchain that a worker has had, as JSON.
    NewestToolchains,
    /// [`Editions`] as JSON.
    ServedEditions,
    /// The folder or archive that each problem was last served from, as JSON.
    ServedPlaces,
    /// The digests of the served problems' secret cases, with a space between them.
    SecretCases,
}

impl Setting {
    fn name(self) -> &'static str {
        match self {
            Self::TeacherTokenHash => "teacher_token_hash",
            Self::Languages => "languages",
            Self::NewestToolchains => "newest_toolchains",
            Self::ServedEditions => "served_editions",
            Self::ServedPlaces => "served_places",
            Self::SecretCases => "secret_cases",
        }
    }
}

impl Database {
    /// Only PostgreSQL can be reached by workers on other machines.
    pub fn is_postgres(&self) -> bool {
        matches!(self.pools, Pools::Postgres(_))
    }

    pub async fn setting(&self, setting: Setting) -> DbResult<Option<String>> {
        let sql = "SELECT value FROM settings WHERE name = $1";
        Ok(self.column(sql, values![setting.name()]).await?.pop())
    }

    /// Several settings in one request, in the order given.
    pub async fn settings<const N: usize>(
        &self,
        settings: [Setting; N],
    ) -> DbResult<[Option<String>; N]> {
        let names = settings
            .map(|setting| format!("'{}'", setting.name()))
            .join(", ");
        let sql = format!("SELECT name, value FROM settings WHERE name IN ({names})");
        let rows: Vec<(String, String)> = self.rows(&sql, &[]).await?;
        let mut values = std::collections::HashMap::<_, _>::from_iter(rows);
        Ok(settings.map(|setting| values.remove(setting.name())))
    }

    pub async fn set(&self, setting: Setting, value: &str) -> DbResult<()> {
        self.write(SET_SETTING, values![setting.name(), value])
            .await
            .map(drop)
    }
}
