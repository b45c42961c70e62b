//! One way to run a statement on either engine. Values are always bound, never written in.

use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, FromRow, Postgres, Sqlite};

use super::{Database, DbResult, Pools};

#[derive(Clone, Copy)]
pub enum SqlValue<'a> {
    Whole(Option<i64>),
    Real(Option<f64>),
    Text(Option<&'a str>),
    Bytes(&'a [u8]),
}

macro_rules! value_from {
    ($($type:ty => $make:expr),+) => {$(
        impl<'a> From<$type> for SqlValue<'a> {
            fn from(value: $type) -> Self {
                $make(value)
            }
        }
    )+};
}
value_from! {
    i64 => |value| SqlValue::Whole(Some(value)),
    bool => |value: bool| SqlValue::Whole(Some(value.into())),
    Option<f64> => SqlValue::Real,
    &'a str => |value| SqlValue::Text(Some(value)),
    &'a String => |value: &'a String| SqlValue::Text(Some(value)),
    Option<&'a str> => SqlValue::Text,
    &'a [u8] => SqlValue::Bytes
}

macro_rules! values {
    ($($value:expr),*) => { &[$($crate::server::db::sql::SqlValue::from($value)),*] };
}
pub(super) use values;

pub trait FromAnyRow:
    for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin
{
}
impl<T> FromAnyRow for T where
    T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> + Send + Unpin
{
}

/// Expanded once for each engine, whose types have nothing in common.
macro_rules! bound {
    ($make:path, $sql:expr, $values:expr) => {
        ($values.iter()).fold($make(AssertSqlSafe($sql)), |query, value| match *value {
            SqlValue::Whole(value) => query.bind(value),
            SqlValue::Real(value) => query.bind(value),
            SqlValue::Text(value) => query.bind(value),
            SqlValue::Bytes(value) => query.bind(value),
        })
    };
}

pub enum Connection {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    Postgres(sqlx::Transaction<'static, Postgres>),
}

pub struct Transaction<'a> {
    pub(super) connection: Connection,
    database: &'a Database,
    news: Vec<super::Notification>,
}

impl Database {
    pub(super) async fn rows<T: FromAnyRow>(
        &self,
        sql: &str,
        values: &[SqlValue<'_>],
    ) -> DbResult<Vec<T>> {
        match &self.pools {
            Pools::Sqlite { readers, .. } => {
                bound!(sqlx::query_as, sql, values).fetch_all(readers).await
            }
            Pools::Postgres(pool) => bound!(sqlx::query_as, sql, values).fetch_all(pool).await,
        }
    }

    pub(super) async fn row<T: FromAnyRow>(
        &self,
        sql: &str,
        values: &[SqlValue<'_>],
    ) -> DbResult<Option<T>> {
        Ok(self.rows(sql, values).await?.pop())
    }

    /// One statement as a transaction of its own. Returns how many rows it changed.
    pub(super) async fn write(&self, sql: &str, values: &[SqlValue<'_>]) -> DbResult<u64> {
        let mut transaction = self.begin().await?;
        let changed = transaction.write(sql, values).await?;
        transaction.commit().await.map(|()| changed)
    }

    pub(super) async fn begin(&self) -> DbResult<Transaction<'_>> {
        let connection = match &self.pools {
            // One that began as a reader could not wait for another process's write.
            Pools::Sqlite { writer, .. } => {
                Connection::Sqlite(writer.begin_with("BEGIN IMMEDIATE").await?)
            }
            Pools::Postgres(pool) => Connection::Postgres(pool.begin().await?),
        };
        Ok(Transaction {
            connection,
            database: self,
            news: Vec::new(),
        })
    }
}

impl Transaction<'_> {
    pub async fn rows<T: FromAnyRow>(
        &mut self,
        sql: &str,
        values: &[SqlValue<'_>],
    ) -> DbResult<Vec<T>> {
        match &mut self.connection {
            Connection::Sqlite(own) => {
                bound!(sqlx::query_as, sql, values)
                    .fetch_all(&mut **own)
                    .await
            }
            Connection::Postgres(own) => {
                bound!(sqlx::query_as, sql, values)
                    .fetch_all(&mut **own)
                    .await
            }
        }
    }

    pub async fn number(&mut self, sql: &str, values: &[SqlValue<'_>]) -> DbResult<i64> {
        let (number,) = self
            .rows(sql, values)
            .await?
            .pop()
            .ok_or(sqlx::Error::RowNotFound)?;
        Ok(number)
    }

    /// Returns how many rows it changed.
    pub async fn write(&mut self, sql: &str, values: &[SqlValue<'_>]) -> DbResult<u64> {
        Ok(match &mut self.connection {
            Connection::Sqlite(own) => bound!(sqlx::query, sql, values)
                .execute(&mut **own)
                .await?
                .rows_affected(),
            Connection::Postgres(own) => bound!(sqlx::query, sql, values)
                .execute(&mut **own)
                .await?
                .rows_affected(),
        })
    }

    /// Waits for any other transaction that holds this key. SQLite has one writer anyway.
    pub async fn wait_for_slot(&mut self, key: i64) -> DbResult<()> {
        if let Connection::Postgres(_) = self.connection {
            self.write("SELECT pg_advisory_xact_lock($1)", values![key])
                .await?;
        }
        Ok(())
    }

    /// It goes out once the transaction has committed.
    pub fn announce(&mut self, news: super::Notification) {
        if self.news.last() != Some(&news) {
            self.news.push(news);
        }
    }

    pub async fn commit(self) -> DbResult<()> {
        match self.connection {
            Connection::Sqlite(own) => own.commit().await?,
            Connection::Postgres(mut own) => {
                for news in &self.news {
                    news.send_through(&mut own).await?;
                }
                own.commit().await?;
            }
        }
        self.news
            .into_iter()
            .for_each(|news| self.database.spread(news));
        Ok(())
    }
}
