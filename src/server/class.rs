//! Managing the class: enrolling, correcting and removing students, and replacing their tokens.

use std::collections::HashSet;
use std::slice;

use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::access::{self, Caller, StudentTokens};
use super::app::App;
use super::db::Student;
use super::enrolment::{self, Enrolment, PlannedAccount};
use super::error::{HttpError, HttpResult};
use crate::commands::grade::import::roster;
use crate::support::text;

const MAX_NAME_LEN: usize = 200;

#[derive(Serialize, JsonSchema)]
pub struct Invitation {
    #[serde(flatten)]
    pub student: Student,
    /// The token, for scripts. It is shown only this once, and is null for a student who was
    /// enrolled before.
    pub token: Option<String>,
    /// The sign-in link, for a browser. It is null whenever the token is.
    pub link: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Correction {
    /// The new name. By default it is unchanged.
    pub name: Option<String>,
    /// The new id. By default it is unchanged.
    pub id: Option<String>,
}

impl Invitation {
    /// The invitation has a token and a link only if the student's token is one of `tokens`. `site`
    /// is the server's address.
    pub fn new(student: Student, tokens: &StudentTokens, site: &str) -> Self {
        let token = tokens
            .is_token_of(&student)
            .then(|| tokens.token_for(student.number));
        let link = token.as_deref().map(|token| access::link(site, token));
        Self {
            student,
            token,
            link,
        }
    }
}

fn validate(typed: &Option<String>) -> HttpResult<Option<String>> {
    match typed.as_deref().map(str::trim) {
        Some(typed) if typed.is_empty() || typed.len() > MAX_NAME_LEN => {
            Err(HttpError::bad_request(
                "the name or the id is not usable",
                format!("give 1 to {MAX_NAME_LEN} bytes"),
            ))
        }
        typed => Ok(typed.map(text::inline)),
    }
}

impl App {
    /// Adds the rosters' new students, removes nobody, and returns every student that they list.
    /// Each roster is its name for error messages, and its bytes.
    pub async fn enrol(
        &self,
        caller: &Caller,
        rosters: &[(&str, &[u8])],
        tokens: &StudentTokens,
    ) -> HttpResult<Vec<Student>> {
        caller.require_teacher()?;
        let _one_at_a_time = self.enrolling.lock().await;
        let _outdates = self.register.outdate_when_dropped();
        let class = self.class(caller).await?;
        let mut enrolment = Enrolment::new(class.clone());
        for (name, file) in rosters {
            let mut rows = roster::of_bytes(name.as_ref(), file)?;
            // An account keeps the first id, and Moodle numbers a student anew in each assignment.
            for row in &mut rows {
                row.ids.sort_by_key(|id| roster::is_participant_id(id));
            }
            enrolment.enrol(&rows)?;
        }
        let accounts = enrolment.into_listed_accounts();
        self.refuse_to_break_contests(&class, &accounts).await?;
        Ok(self.database.enrol(&accounts, tokens).await?)
    }

    /// Changes a student's name or id. Their link and their submissions stay theirs.
    pub async fn correct_student(
        &self,
        caller: &Caller,
        number: i64,
        correction: &Correction,
    ) -> HttpResult<Student> {
        caller.require_teacher()?;
        let _one_at_a_time = self.enrolling.lock().await;
        let _outdates = self.register.outdate_when_dropped();
        let class = self.class(caller).await?;
        let student = class.iter().find(|student| student.number == number);
        let student = student.ok_or_else(|| HttpError::no_such("student"))?;
        let name = validate(&correction.name)?.unwrap_or_else(|| student.name.clone());
        let id = validate(&correction.id)?.or_else(|| student.id.clone());
        if let Some(id) = &id {
            let has_this_id = |other: &&Student| {
                other.number != number
                    && other
                        .id
                        .as_ref()
                        .is_some_and(|held| held.to_lowercase() == id.to_lowercase())
            };
            if let Some(holder) = class.iter().find(has_this_id) {
                return Err(enrolment::id_in_use(id, &holder.name, &name));
            }
        }
        let account = PlannedAccount {
            number: Some(number),
            name,
            id,
        };
        self.refuse_to_break_contests(&class, slice::from_ref(&account))
            .await?;
        let corrected = self.database.update_student(number, &account).await?;
        let corrected = corrected.ok_or_else(|| HttpError::no_such("student"))?;
        let summary = format!("{} is now {}", student.title(), corrected.title());
        self.record_account_change(caller, summary).await?;
        Ok(corrected)
    }

    /// Refuses new or corrected accounts that would cost a student their team or their extension.
    async fn refuse_to_break_contests(
        &self,
        class: &[Student],
        accounts: &[PlannedAccount],
    ) -> HttpResult<()> {
        let corrected: HashSet<_> = accounts
            .iter()
            .filter_map(|account| account.number)
            .collect();
        let mut class = class.to_vec();
        class.retain(|student| !corrected.contains(&student.number));
        // A new account has no number yet, and no real one is negative.
        class.extend(
            accounts
                .iter()
                .zip(1_i64..)
                .map(|(account, place)| Student {
                    number: account.number.unwrap_or(-place),
                    name: account.name.clone(),
                    id: account.id.clone(),
                    ..Student::default()
                }),
        );
        for roll in &self.register().await?.rolls {
            if let Some(finding) = roll.broken_by(&class) {
                let message = format!(
                    "this would break {}: {}",
                    roll.rules().name,
                    finding.message
                );
                return Err(HttpError::new(
                    StatusCode::CONFLICT,
                    message,
                    "in that file, give the student by an id or a name that stays theirs alone; reload, and try again",
                ));
            }
        }
        Ok(())
    }

    pub async fn add_assistant(
        &self,
        caller: &Caller,
        name: String,
        tokens: &StudentTokens,
    ) -> HttpResult<Student> {
        caller.require_teacher()?;
        let name = validate(&Some(name))?.unwrap_or_default();
        let assistant = self.database.add_assistant(&name, tokens).await?;
        self.record_account_change(caller, format!("{name} is an assistant"))
            .await?;
        Ok(assistant)
    }

    /// Revokes these students' tokens. With `tokens`, each gets a new one.
    pub async fn replace_tokens(
        &self,
        caller: &Caller,
        numbers: &[i64],
        tokens: Option<&StudentTokens>,
    ) -> HttpResult<Vec<Student>> {
        caller.require_teacher()?;
        let _outdates = self.register.outdate_when_dropped();
        let students = self.database.set_tokens(numbers, tokens).await?;
        let students = students.ok_or_else(|| HttpError::no_such("student"))?;
        for assistant in students.iter().filter(|account| account.is_assistant) {
            let action = if tokens.is_some() {
                "replaced"
            } else {
                "revoked"
            };
            let summary = format!("the link of the assistant {} is {action}", assistant.name);
            self.record_account_change(caller, summary).await?;
        }
        Ok(students)
    }

    pub async fn remove_student(&self, caller: &Caller, number: i64) -> HttpResult<Student> {
        caller.require_teacher()?;
        let found = self.register().await?.account(number).cloned();
        let student = found.ok_or_else(|| HttpError::no_such("student"))?;
        if self.database.remove_student(number).await? {
            self.record_account_change(caller, format!("{} is removed", student.title()))
                .await?;
            return Ok(student);
        }
        Err(HttpError::new(
            StatusCode::CONFLICT,
            "this student can sign in, or has submissions or overrides",
            "revoke their link first; one with submissions or overrides stays",
        ))
    }

    pub async fn class(&self, caller: &Caller) -> HttpResult<Vec<Student>> {
        caller.require_staff()?;
        Ok(self.database.students().await?)
    }
}
