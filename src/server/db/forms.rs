//! The teacher's forms that have been carried out.

use super::sql::values;
use super::{Database, DbResult, SESSION_SECONDS, now};

impl Database {
    /// What the form was answered with, if it was carried out.
    pub async fn form_note(&self, hash: &str) -> DbResult<Option<String>> {
        let sql = "SELECT note FROM forms WHERE hash = $1";
        let row = self.row(sql, values![hash]).await?;
        Ok(row.map(|(note,)| note))
    }

    /// Also forgets the forms that no session is old enough to send again.
    pub async fn record_form(&self, hash: &str, note: &str) -> DbResult<()> {
        let mut transaction = self.begin().await?;
        let sql = "DELETE FROM forms WHERE sent < $1";
        transaction
            .write(sql, values![now() - SESSION_SECONDS * 1000])
            .await?;
        let sql = "INSERT INTO forms VALUES ($1, $2, $3)";
        transaction.write(sql, values![hash, note, now()]).await?;
        transaction.commit().await
    }
}
