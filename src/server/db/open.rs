//! Connecting to a database, and bringing its tables up to date.

use std::fs::OpenOptions;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::Duration;

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, SqlSafeStr};

use super::{Database, DbResult, HEARTBEAT_TIMEOUT, Pools};
use crate::support::diagnostic::{self, Diagnostic};
use crate::support::text;

/// The database's format version is the number of migrations.
const SQLITE_MIGRATIONS: [&str; 4] = [
    include_str!("1.sql"),
    concat!(include_str!("2.sql"), include_str!("2.sqlite.sql")),
    concat!(include_str!("3.sql"), include_str!("3.sqlite.sql")),
    include_str!("4.sql"),
];
const POSTGRES_MIGRATIONS: [&str; 4] = [
    include_str!("1.sql"),
    concat!(include_str!("2.sql"), include_str!("2.postgres.sql")),
    concat!(include_str!("3.sql"), include_str!("3.postgres.sql")),
    include_str!("4.sql"),
];
const MAX_CONNECTIONS: u32 = 8;
const SQLITE_TIMEOUT: Duration = Duration::from_secs(30);
const POSTGRES_TIMEOUT: Duration = Duration::from_secs(5);
/// The key of an advisory lock. The other keys in use are senders' numbers, which are not negative.
const MIGRATION_LOCK: i64 = -1;
/// Makes PostgreSQL use the index that every statement has. The queue grows and drains faster than
/// its statistics are updated, so the planner would otherwise scan the whole queue for each job.
const PLANNER_SETTINGS: &str = "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off";
const MAX_UNREAD_NOTIFICATIONS: usize = 4096;

/// Where the database is: an SQLite file or a PostgreSQL server.
#[derive(Clone)]
pub enum Location {
    File(PathBuf),
    Server(Box<PgConnectOptions>),
}

impl Location {
    /// Reads the value of `--database`. An error never repeats a URL, which may hold a password.
    pub fn parse(given: &str) -> diagnostic::Result<Self> {
        let help = "pass a file's path, or a URL like postgres://user:password@host/database";
        let refuse = |why: String| Diagnostic::bad_input(why).help(help);
        let scheme = given
            .split_once("://")
            .map(|(scheme, rest)| (scheme.to_lowercase(), rest));
        match scheme.as_ref().map(|(scheme, rest)| (&**scheme, *rest)) {
            Some(("postgres" | "postgresql", _)) => match given.parse() {
                Ok(options) => Ok(Self::Server(Box::new(options))),
                Err(error) => Err(refuse(format!("the database's URL is not valid: {error}"))),
            },
            Some(("sqlite", path)) => Ok(Self::File(path.into())),
            Some((other, _)) => Err(refuse(format!(
                "juror cannot use a `{}` database",
                text::inline(other)
            ))),
            None if given.is_empty() => Err(refuse("the database's name is empty".into())),
            None => Ok(Self::File(given.into())),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::File(path) => text::path(path),
            Self::Server(options) => format!(
                "the PostgreSQL database {} on {}",
                options.get_database().unwrap_or(options.get_username()),
                options.get_host()
            ),
        }
    }

    /// Makes the file if there is none, readable only by its owner, since it will hold the secret cases.
    pub fn create(&self) -> diagnostic::Result<()> {
        let Self::File(path) = self else {
            return Ok(());
        };
        let created = OpenOptions::new()
            .append(true)
            .create(true)
            .mode(0o600)
            .open(path);
        created
            .map(drop)
            .map_err(|error| Diagnostic::io("write", path, &error))
    }

    pub async fn open(&self) -> diagnostic::Result<Database> {
        let pools = match self {
            Self::File(path) => open_sqlite(path).await,
            Self::Server(options) => open_postgres(options).await,
        };
        let database = Database {
            pools: pools.map_err(|error| self.explain(&error))?,
            notifications: tokio::sync::broadcast::Sender::new(MAX_UNREAD_NOTIFICATIONS),
        };
        tokio::spawn(database.clone().relay_notifications());
        Ok(database)
    }

    pub fn explain(&self, error: &sqlx::Error) -> Diagnostic {
        let name = self.name();
        if let sqlx::Error::Migrate(error) = error
            && let MigrateError::VersionMissing(_) = **error
        {
            return Diagnostic::bad_input(format!("{name} was written by a newer juror"))
                .help("upgrade juror, or restore a backup from before the upgrade");
        }
        let message = format!("cannot use {name}: {}", text::inline(error.to_string()));
        match self {
            Self::File(path) => Diagnostic::bad_input(message).file(path).help(
                "pass --database with a file that `juror serve` made, or a new name for it to make",
            ),
            Self::Server(_) => Diagnostic::harness_error(message)
                .help("check that it runs, and that the URL names a database which that user owns"),
        }
    }
}

/// The types are the engine's replacements for `{id}` and `{bytes}` in the migrations.
fn migrator(migrations: &[&str], id_type: &str, bytes_type: &str) -> Migrator {
    let migration = |(version, sql): (i64, &&str)| {
        let sql = AssertSqlSafe(sql.replace("{id}", id_type).replace("{bytes}", bytes_type));
        Migration::new(
            version,
            "juror".into(),
            MigrationType::Simple,
            sql.into_sql_str(),
            false,
        )
    };
    let mut migrator = Migrator::with_migrations((1..).zip(migrations).map(migration).collect());
    migrator.dangerous_set_table_name("juror_migrations");
    migrator
}

async fn open_sqlite(path: &PathBuf) -> DbResult<Pools> {
    let options = SqliteConnectOptions::new()
        .filename(path)
        .busy_timeout(SQLITE_TIMEOUT);
    let pool = |size| {
        SqlitePoolOptions::new()
            .max_connections(size)
            .test_before_acquire(false)
    };
    let readers = pool(MAX_CONNECTIONS).connect_with(options.clone()).await?;
    let tables: Vec<String> = sqlx::query_scalar("SELECT name FROM sqlite_master")
        .fetch_all(&readers)
        .await?;
    if !tables.is_empty() && !tables.iter().any(|table| table == "juror_migrations") {
        return Err(std::io::Error::other("it holds another program's tables").into());
    }
    // Full syncing makes a commit durable, so an acknowledged submission survives a power cut.
    let options = options
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full);
    let writer = pool(1).connect_with(options).await?;
    // AUTOINCREMENT never reuses an id, so a late result cannot be stored for a newer job.
    migrator(
        &SQLITE_MIGRATIONS,
        "INTEGER PRIMARY KEY AUTOINCREMENT",
        "BLOB",
    )
    .run(&writer)
    .await?;
    Ok(Pools::Sqlite { writer, readers })
}

async fn open_postgres(options: &PgConnectOptions) -> DbResult<Pools> {
    // A single connection migrates: unlike a pool it says why it failed, and closing it frees the lock.
    let connecting = tokio::time::timeout(POSTGRES_TIMEOUT, PgConnection::connect_with(options));
    let mut first = connecting.await.map_err(|_| sqlx::Error::PoolTimedOut)??;
    set_session_timeouts(&mut first).await?;
    let lock = sqlx::query("SELECT pg_advisory_lock($1)").bind(MIGRATION_LOCK);
    lock.execute(&mut first).await?;
    migrator(
        &POSTGRES_MIGRATIONS,
        "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
        "BYTEA",
    )
    .run(&mut first)
    .await?;
    first.close().await?;
    let pool = PgPoolOptions::new()
        .max_connections(MAX_CONNECTIONS)
        .acquire_timeout(POSTGRES_TIMEOUT)
        .after_connect(|connection, _| {
            Box::pin(async move {
                connection.execute(PLANNER_SETTINGS).await?;
                set_session_timeouts(connection).await
            })
        });
    Ok(Pools::Postgres(pool.connect_lazy_with(options.clone())))
}

/// Has PostgreSQL end the session, and so free its locks, if this process is cut off or frozen.
/// Otherwise the worker that takes over its job would wait on the job's row for hours.
async fn set_session_timeouts(connection: &mut PgConnection) -> DbResult<()> {
    let seconds = HEARTBEAT_TIMEOUT.as_secs();
    let settings = format!(
        "SET idle_in_transaction_session_timeout = '{seconds}s'; SET tcp_user_timeout = '{seconds}s';
         SET tcp_keepalives_idle = {seconds}; SET tcp_keepalives_interval = 2"
    );
    connection.execute(AssertSqlSafe(settings)).await.map(drop)
}
