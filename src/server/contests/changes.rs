//! What the staff can change while a contest runs. Each change is a row in the record.

use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::overrides::GivenPoints;
use super::{Register, now};
use crate::contest::{Extension, ScoreRule, to_hundredths};
use crate::server::access::Caller;
use crate::server::app::App;
use crate::server::db::{ChangeRow, Student};
use crate::server::error::{HttpError, HttpResult};
use crate::server::view::format_time;
use crate::support::text;

const MAX_REASON_LEN: usize = 1000;
const MAX_POINTS: f64 = 1e6;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// Needs `contest` and `student`.
    Extension,
    /// Needs `problem`, `student` and `reason`.
    Override,
    /// Needs `contest`.
    Unfreeze,
    /// Declares a contest's results final, for resolvers. Needs `contest`.
    Finalize,
    /// Something about accounts, which is recorded and has no other effect.
    #[serde(skip)]
    Account,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewChange {
    pub kind: ChangeKind,
    pub contest: Option<String>,
    pub problem: Option<String>,
    /// The student's number.
    pub student: Option<i64>,
    /// An extension's deadline or length, written as in a contest file. Null withdraws it.
    pub extension: Option<String>,
    /// An override's points. Null withdraws it.
    pub points: Option<f64>,
    #[serde(default)]
    pub reason: String,
    /// Give or withdraw an extension even if the student then loses points.
    #[serde(default)]
    pub change_grades: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct RecordedChange {
    pub id: i64,
    pub made_at: String,
    pub author: String,
    /// `extension`, `override`, `unfreeze`, `finalize` or `account`.
    pub kind: String,
    /// The change in words.
    pub summary: String,
    pub reason: String,
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Extension => "extension",
            Self::Override => "override",
            Self::Unfreeze => "unfreeze",
            Self::Finalize => "finalize",
            Self::Account => "account",
        }
    }
}

impl From<ChangeRow> for RecordedChange {
    fn from(row: ChangeRow) -> Self {
        Self {
            id: row.id,
            made_at: format_time(row.made),
            author: row.author,
            kind: row.kind,
            summary: row.summary,
            reason: row.reason,
        }
    }
}

fn conflict(message: String, help: &str) -> HttpError {
    HttpError::new(StatusCode::CONFLICT, message, help)
}

impl NewChange {
    fn required<'a, T>(value: &'a Option<T>, what: &str) -> HttpResult<&'a T> {
        let missing =
            || HttpError::bad_request(format!("no {what} is given"), format!("choose the {what}"));
        value.as_ref().ok_or_else(missing)
    }

    fn student<'a>(&self, register: &'a Register) -> HttpResult<&'a Student> {
        let found = register.account(*Self::required(&self.student, "student")?);
        found
            .filter(|account| !account.is_assistant)
            .ok_or_else(|| HttpError::no_such("student"))
    }

    fn extension(&self, register: &Register) -> HttpResult<ChangeRow> {
        let roll = register.contest(Self::required(&self.contest, "contest")?)?;
        let rules = roll.rules();
        let student = self.student(register)?;
        let contestant = roll
            .contestant(student.number)
            .ok_or_else(|| not_in_a_team(student))?;
        let written = self
            .extension
            .as_deref()
            .map(|written| rules.parse_extension(written));
        let extension = written.transpose()?;
        let what = match extension {
            Some(Extension::Until(_))
                if rules.window.is_some() && !contestant.schedule.awaits_start =>
            {
                return Err(conflict(
                    format!(
                        "{} has started their window, and a date does not lengthen it",
                        student.title()
                    ),
                    "give a length of time, such as `30 minutes`",
                ));
            }
            Some(Extension::Until(until)) if rules.window.is_some() => {
                format!("can use their window until {}", rules.show(until))
            }
            Some(Extension::Until(until)) => format!("has until {}", rules.show(until)),
            Some(length) => format!("has {length} more"),
            None => "no longer has the extension that was given here".into(),
        };
        // The file's own extension is stored on a second line, to tell later whether it was edited.
        let value = extension.map(|extension| match contestant.listed_extension {
            Some(listed) => format!("{extension}\n{listed}"),
            None => extension.to_string(),
        });
        let who = if rules.teams.is_empty() {
            student.title()
        } else {
            contestant.name.clone()
        };
        Ok(ChangeRow {
            contest: Some(rules.name.clone()),
            student: Some(student.number),
            team: roll.team_of(student.number),
            value,
            summary: format!("{who} {what} for {}", rules.title),
            ..ChangeRow::default()
        })
    }

    fn score_override(&self, register: &Register) -> HttpResult<ChangeRow> {
        let student = self.student(register)?;
        let problem = Self::required(&self.problem, "problem")?;
        let (problem, roll) = match &self.contest {
            Some(contest) => (problem, Some(register.contest(contest)?)),
            None if register.contest_of(problem).is_some() => {
                (problem, register.contest_of(problem))
            }
            None => {
                let name = &register.catalogue.find(problem)?.name;
                (name, register.contest_of(name))
            }
        };
        let mut who = student.title();
        let out_of = match roll {
            Some(roll) => {
                let position = roll
                    .contest
                    .position_of(problem)
                    .ok_or_else(|| HttpError::no_such("problem"))?;
                let contestant = roll
                    .contestant(student.number)
                    .ok_or_else(|| not_in_a_team(student))?;
                if roll.rules().rule == ScoreRule::Icpc {
                    return Err(conflict(
                        "ICPC rules count verdicts, and not points".into(),
                        "correct the problem, and rejudge",
                    ));
                }
                if !roll.rules().teams.is_empty() {
                    who.clone_from(&contestant.name);
                }
                Some(roll.contest.problems[position].1.out_of)
            }
            None => register.catalogue.find(problem)?.out_of,
        };
        let max_points = out_of.unwrap_or(MAX_POINTS);
        if self
            .points
            .is_some_and(|points| !(0.0..=max_points).contains(&points))
        {
            return Err(HttpError::bad_request(
                "the points are out of range",
                format!("give 0 to {max_points}"),
            ));
        }
        if self.reason.trim().is_empty() {
            return Err(HttpError::bad_request(
                "an override needs a reason",
                "say why, for the record",
            ));
        }
        let points = self.points.map(to_hundredths);
        Ok(ChangeRow {
            contest: roll.map(|roll| roll.rules().name.clone()),
            problem: Some(problem.clone()),
            student: Some(student.number),
            team: roll.and_then(|roll| roll.team_of(student.number)),
            value: points.map(|points| GivenPoints { points, out_of }.to_string()),
            summary: match points {
                Some(points) => format!("{who} gets {points} for {problem}"),
                None => format!("{who} gets the judged score for {problem} again"),
            },
            ..ChangeRow::default()
        })
    }

    /// An unfreeze or a finalization.
    fn after_the_end(&self, register: &Register) -> HttpResult<ChangeRow> {
        let roll = register.contest(Self::required(&self.contest, "contest")?)?;
        let rules = roll.rules();
        if !roll.is_over(now()) {
            return Err(conflict(
                format!("{} is not over", rules.title),
                "wait until everybody's time is up",
            ));
        }
        let what = match self.kind {
            ChangeKind::Unfreeze => "scoreboard is unfrozen",
            _ => "results are final",
        };
        Ok(ChangeRow {
            contest: Some(rules.name.clone()),
            summary: format!("{}: the {what}", rules.title),
            ..ChangeRow::default()
        })
    }
}

fn not_in_a_team(student: &Student) -> HttpError {
    conflict(
        format!("{} is in no team of this contest", student.title()),
        "add them under [teams], and reload",
    )
}

impl App {
    pub async fn change(&self, caller: &Caller, new: &NewChange) -> HttpResult<RecordedChange> {
        caller.require_staff()?;
        if new.reason.len() > MAX_REASON_LEN {
            return Err(HttpError::bad_request(
                "the reason is too long",
                format!("keep it within {MAX_REASON_LEN} bytes"),
            ));
        }
        let register = self.register().await?;
        let row = match new.kind {
            ChangeKind::Extension => {
                let row = new.extension(&register)?;
                if !new.change_grades {
                    self.refuse_costly_extension(&register, &row).await?;
                }
                row
            }
            ChangeKind::Override => new.score_override(&register)?,
            _ => {
                caller.require_teacher()?;
                new.after_the_end(&register)?
            }
        };
        let reason = text::inline(new.reason.trim());
        self.record(caller, new.kind, ChangeRow { reason, ..row })
            .await
    }

    /// Records a change to the accounts.
    pub async fn record_account_change(&self, caller: &Caller, summary: String) -> HttpResult<()> {
        let row = ChangeRow {
            summary,
            ..ChangeRow::default()
        };
        self.record(caller, ChangeKind::Account, row)
            .await
            .map(drop)
    }

    async fn record(
        &self,
        caller: &Caller,
        kind: ChangeKind,
        mut row: ChangeRow,
    ) -> HttpResult<RecordedChange> {
        row.made = now().as_millisecond();
        row.author = caller.name().into();
        row.kind = kind.name().into();
        let _outdates = self.register.outdate_when_dropped();
        row.id = self.database.record_change(&row).await?;
        Ok(row.into())
    }

    /// The newest first.
    pub async fn changes(&self, caller: &Caller) -> HttpResult<Vec<RecordedChange>> {
        caller.require_staff()?;
        let register = self.register().await?;
        Ok(register
            .changes
            .iter()
            .rev()
            .cloned()
            .map(RecordedChange::from)
            .collect())
    }
}
