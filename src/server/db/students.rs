//! Students, the hashes of their tokens, and browsers' sessions.

use schemars::JsonSchema;
use serde::Serialize;

use super::sql::{Transaction, values};
use super::{Database, DbResult};
use crate::server::access::StudentTokens;
use crate::server::enrolment::PlannedAccount;
use crate::support::text;

pub const SESSION_SECONDS: i64 = 30 * 24 * 3600;
const MAX_SESSIONS_PER_TOKEN: i64 = 20;
const COLUMNS: &str = "number, name, id, token_hash, token_hash IS NOT NULL AS can_sign_in, is_assistant = 1 AS is_assistant";

#[derive(Clone, Default, Serialize, JsonSchema, sqlx::FromRow)]
pub struct Student {
    /// The number that the server gave the student.
    pub number: i64,
    pub name: String,
    /// The student's id in the roster.
    pub id: Option<String>,
    /// False once their link is revoked.
    pub can_sign_in: bool,
    #[serde(skip)]
    pub token_hash: Option<String>,
    #[serde(skip)]
    pub is_assistant: bool,
    /// Whether another student has the same name. Only `Database::students` sets it.
    #[serde(skip)]
    #[sqlx(skip)]
    pub has_namesake: bool,
}

impl Student {
    /// Their name with their id.
    pub fn title(&self) -> String {
        match self.id.as_ref().filter(|id| **id != self.name) {
            Some(id) => format!("{} ({id})", self.name),
            None => self.label(),
        }
    }

    /// Their name, with their number if nothing else tells them from a namesake.
    pub fn label(&self) -> String {
        if self.has_namesake && self.id.is_none() {
            format!("{} #{}", self.name, self.number)
        } else {
            self.name.clone()
        }
    }
}

impl Transaction<'_> {
    async fn update_student(
        &mut self,
        number: i64,
        account: &PlannedAccount,
    ) -> DbResult<Option<Student>> {
        let sql =
            format!("UPDATE students SET name = $2, id = $3 WHERE number = $1 RETURNING {COLUMNS}");
        Ok(self
            .rows(&sql, values![number, &account.name, account.id.as_deref()])
            .await?
            .pop())
    }

    async fn set_token(
        &mut self,
        number: i64,
        tokens: Option<&StudentTokens>,
    ) -> DbResult<Option<Student>> {
        let hash = tokens.map(|tokens| tokens.hash_for(number));
        let sql =
            format!("UPDATE students SET token_hash = $2 WHERE number = $1 RETURNING {COLUMNS}");
        Ok(self
            .rows(&sql, values![number, hash.as_deref()])
            .await?
            .pop())
    }
}

impl Database {
    /// Adds the accounts that have no number, each with a token, and updates the others, in one
    /// transaction. One whose link was revoked gets a new one.
    pub async fn enrol(
        &self,
        accounts: &[PlannedAccount],
        tokens: &StudentTokens,
    ) -> DbResult<Vec<Student>> {
        let mut transaction = self.begin().await?;
        let mut enrolled = Vec::new();
        for account in accounts {
            let student = match account.number {
                Some(number) => match transaction.update_student(number, account).await? {
                    Some(student) if !student.can_sign_in => {
                        transaction.set_token(number, Some(tokens)).await?
                    }
                    student => student,
                },
                None => {
                    let sql = "INSERT INTO students (name, id) VALUES ($1, $2) RETURNING number";
                    let number = transaction
                        .number(sql, values![&account.name, account.id.as_deref()])
                        .await?;
                    transaction.set_token(number, Some(tokens)).await?
                }
            };
            enrolled.extend(student);
        }
        transaction.commit().await.map(|()| enrolled)
    }

    pub async fn update_student(
        &self,
        number: i64,
        account: &PlannedAccount,
    ) -> DbResult<Option<Student>> {
        let mut transaction = self.begin().await?;
        let student = transaction.update_student(number, account).await?;
        transaction.commit().await.map(|()| student)
    }

    /// The numbers of the students who have a link, but no session and no submission.
    pub async fn students_not_seen(&self) -> DbResult<Vec<i64>> {
        let sql = "SELECT number FROM students s WHERE token_hash IS NOT NULL AND is_assistant = 0
                   AND NOT EXISTS (SELECT 1 FROM sessions WHERE token_hash = s.token_hash)
                   AND NOT EXISTS (SELECT 1 FROM submissions WHERE owner = number)";
        self.column(sql, &[]).await
    }

    /// All students, in order of name.
    pub async fn students(&self) -> DbResult<Vec<Student>> {
        let sql = format!("SELECT {COLUMNS} FROM students WHERE is_assistant = 0 ORDER BY number");
        let mut students: Vec<Student> = self.rows(&sql, &[]).await?;
        students.sort_by_cached_key(|student| text::alphabetical_key(&student.name));
        for namesakes in students
            .chunk_by_mut(|a, b| a.name == b.name)
            .filter(|same| same.len() > 1)
        {
            namesakes
                .iter_mut()
                .for_each(|student| student.has_namesake = true);
        }
        Ok(students)
    }

    pub async fn assistants(&self) -> DbResult<Vec<Student>> {
        let sql = format!("SELECT {COLUMNS} FROM students WHERE is_assistant = 1 ORDER BY number");
        self.rows(&sql, &[]).await
    }

    pub async fn add_assistant(&self, name: &str, tokens: &StudentTokens) -> DbResult<Student> {
        let mut transaction = self.begin().await?;
        let sql = "INSERT INTO students (name, is_assistant) VALUES ($1, 1) RETURNING number";
        let number = transaction.number(sql, values![name]).await?;
        let assistant = transaction.set_token(number, Some(tokens)).await?;
        transaction.commit().await?;
        assistant.ok_or(sqlx::Error::RowNotFound)
    }

    pub async fn student_with_token_hash(&self, token_hash: &str) -> DbResult<Option<Student>> {
        let sql = format!("SELECT {COLUMNS} FROM students WHERE token_hash = $1");
        self.row(&sql, values![token_hash]).await
    }

    /// Gives each student a new token, or with `None` no token. Their earlier tokens and sessions
    /// stop working. If a number is unknown, nothing changes and the result is `None`.
    pub async fn set_tokens(
        &self,
        numbers: &[i64],
        tokens: Option<&StudentTokens>,
    ) -> DbResult<Option<Vec<Student>>> {
        let mut transaction = self.begin().await?;
        let mut students = Vec::new();
        for &number in numbers {
            let Some(student) = transaction.set_token(number, tokens).await? else {
                return Ok(None);
            };
            students.push(student);
        }
        transaction.commit().await.map(|()| Some(students))
    }

    /// Removes a student who cannot sign in and has no submissions or overrides, so no mark is lost.
    /// Returns whether the student was removed.
    pub async fn remove_student(&self, number: i64) -> DbResult<bool> {
        let sql = "DELETE FROM students WHERE number = $1 AND token_hash IS NULL
                   AND NOT EXISTS (SELECT 1 FROM submissions WHERE owner = $1)
                   AND NOT EXISTS (SELECT 1 FROM changes WHERE student = $1 AND kind = 'override')";
        Ok(self.write(sql, values![number]).await? == 1)
    }

    pub async fn start_session(&self, hash: &str, token_hash: &str) -> DbResult<()> {
        let mut transaction = self.begin().await?;
        let sql = "DELETE FROM sessions WHERE token_hash = $1 AND hash NOT IN
                   (SELECT hash FROM sessions WHERE token_hash = $1 ORDER BY started DESC LIMIT $2)";
        transaction
            .write(sql, values![token_hash, MAX_SESSIONS_PER_TOKEN - 1])
            .await?;
        let sql = "INSERT INTO sessions VALUES ($1, $2, {now})";
        transaction.write(sql, values![hash, token_hash]).await?;
        transaction.commit().await
    }

    /// The hash of the token that a session was started with, unless the session has expired.
    pub async fn session(&self, hash: &str) -> DbResult<Option<String>> {
        let sql = "SELECT token_hash FROM sessions WHERE hash = $1 AND started > {now} - $2";
        Ok(self
            .column(sql, values![hash, SESSION_SECONDS * 1000])
            .await?
            .pop())
    }

    pub async fn end_session(&self, hash: &str) -> DbResult<()> {
        self.write("DELETE FROM sessions WHERE hash = $1", values![hash])
            .await
            .map(drop)
    }
}
