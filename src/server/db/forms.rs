//! Remembers the teacher's processed forms, so that a form that is sent again does not act twice.

use super::sql::values;
use super::{Database, DbResult, SESSION_SECONDS};

impl Database {
    /// The note that the form was answered with, if it was carried out.
    pub async fn form_note(&self, hash: &str) -> DbResult<Option<String>> {
        let sql = "SELECT note FROM forms WHERE hash = $1";
        Ok(self.column(sql, values![hash]).await?.pop())
    }

    /// Records a form, and deletes the records that are older than any session can be.
    pub async fn record_form(&self, hash: &str, note: &str) -> DbResult<()> {
        let mut transaction = self.begin().await?;
        let sql = "DELETE FROM forms WHERE sent < {now} - $1";
        transaction
            .write(sql, values![SESSION_SECONDS * 1000])
            .await?;
        let sql = "INSERT INTO forms VALUES ($1, $2, {now})";
        transaction.write(sql, values![hash, note]).await?;
        transaction.commit().await
    }
}
