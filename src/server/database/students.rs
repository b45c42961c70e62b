//! Students, the hashes of their tokens, and browsers' sessions.

use schemars::JsonSchema;
use serde::Serialize;

use super::sql::values;
use super::{Database, Result, now};
use crate::handins::roster;
use crate::text;

pub const SESSION_SECONDS: i64 = 30 * 24 * 3600;
const MOST_SESSIONS_PER_TOKEN: i64 = 20;
const COLUMNS: &str = "number, name, id, token_hash IS NOT NULL AS can_sign_in";

#[derive(Clone, Serialize, JsonSchema, sqlx::FromRow)]
pub struct Student {
    /// Given by the server.
    pub number: i64,
    pub name: String,
    /// From the roster.
    pub id: Option<String>,
    /// False once their link is revoked.
    pub can_sign_in: bool,
}

impl Database {
    /// Each comes with the hash of a token, and with whether they are new and so got that token.
    pub async fn enrol(
        &self,
        class: &[(&roster::Student, String)],
    ) -> Result<Vec<(Student, bool)>> {
        let (mut transaction, mut enrolled) = (self.begin().await?, Vec::new());
        let sql = format!(
            "INSERT INTO students (known_as, name, id, token_hash) VALUES ($1, $2, $3, $4)
             ON CONFLICT (known_as) DO UPDATE SET name = $2 RETURNING {COLUMNS}"
        );
        for (student, token_hash) in class {
            let id = student.ids.first().map(text::inline);
            let name = Some(text::inline(&student.name)).filter(|name| !name.is_empty());
            let name = name.or(id.clone()).unwrap_or_default();
            let known_as = id.as_ref().unwrap_or(&name).to_lowercase();
            let count = "SELECT count(*) FROM students WHERE known_as = $1";
            let is_new = transaction.number(count, values![&known_as]).await? == 0;
            let rows = transaction
                .rows(&sql, values![&known_as, &name, id.as_deref(), token_hash])
                .await?;
            enrolled.extend(rows.into_iter().map(|student| (student, is_new)));
        }
        transaction.commit().await.map(|()| enrolled)
    }

    /// In order of name.
    pub async fn students(&self) -> Result<Vec<Student>> {
        let sql = format!("SELECT {COLUMNS} FROM students ORDER BY number");
        let mut students: Vec<Student> = self.rows(&sql, &[]).await?;
        students.sort_by(|a, b| text::natural_order(&a.name, &b.name));
        Ok(students)
    }

    pub async fn student_with(&self, token_hash: &str) -> Result<Option<Student>> {
        let sql = format!("SELECT {COLUMNS} FROM students WHERE token_hash = $1");
        self.row(&sql, values![token_hash]).await
    }

    /// Their earlier token stops working, and with it its sessions.
    pub async fn set_token(
        &self,
        number: i64,
        token_hash: Option<&str>,
    ) -> Result<Option<Student>> {
        let mut transaction = self.begin().await?;
        let sql =
            format!("UPDATE students SET token_hash = $2 WHERE number = $1 RETURNING {COLUMNS}");
        let student = transaction
            .rows(&sql, values![number, token_hash])
            .await?
            .pop();
        transaction.commit().await.map(|()| student)
    }

    /// Only one who cannot sign in and has sent nothing, so that no work is lost.
    pub async fn remove_student(&self, number: i64) -> Result<bool> {
        let sql = "DELETE FROM students WHERE number = $1 AND token_hash IS NULL
                   AND NOT EXISTS (SELECT 1 FROM submissions WHERE owner = $1)";
        Ok(self.write(sql, values![number]).await? == 1)
    }

    pub async fn start_session(&self, hash: &str, token_hash: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        let sql = "DELETE FROM sessions WHERE token_hash = $1 AND hash NOT IN
                   (SELECT hash FROM sessions WHERE token_hash = $1 ORDER BY started DESC LIMIT $2)";
        (transaction.write(sql, values![token_hash, MOST_SESSIONS_PER_TOKEN - 1])).await?;
        let sql = "INSERT INTO sessions VALUES ($1, $2, $3)";
        transaction
            .write(sql, values![hash, token_hash, now()])
            .await?;
        transaction.commit().await
    }

    /// The hash of the token that it was started with.
    pub async fn session(&self, hash: &str) -> Result<Option<String>> {
        let sql = "SELECT token_hash FROM sessions WHERE hash = $1 AND started > $2";
        let row = self
            .row(sql, values![hash, now() - SESSION_SECONDS * 1000])
            .await?;
        Ok(row.map(|(token_hash,)| token_hash))
    }

    pub async fn end_session(&self, hash: &str) -> Result<()> {
        (self
            .write("DELETE FROM sessions WHERE hash = $1", values![hash])
            .await)
            .map(drop)
    }
}
