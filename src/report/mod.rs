//! Reports of what a command found, with one module for each output format.

mod board_cell;
pub mod csv;
mod destination;
mod earlier_marks;
mod feedback;
mod feedback_folder;
pub mod github;
mod gradescope;
pub mod html;
pub mod json;
mod junit;
mod location;
mod markdown;
mod stored_json;
pub mod student_view;
mod tally;
pub mod text;
mod typed_cells;
pub mod upload;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use destination::{Destination, JsonFile, try_writing};
pub use feedback::Secrets;

use crate::commands::grade::homework::Homework;
use crate::judge::outcome::ProblemOutcome;
use crate::program::runner::Runner;
use crate::support::diagnostic::{Diagnostic, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Command")]
pub enum ReportCommand {
    Verify,
    Gen,
    Judge,
    Grade,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Report {
    pub command: ReportCommand,
    /// `namespaces`, `landlock` or `none`; null if the command got no further than `error`.
    pub sandbox: Option<&'static str>,
    /// Whether the command exits 0.
    pub ok: bool,
    pub problems: Vec<ProblemOutcome>,
    /// Each student's total, when `grade` is given a contest file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub homework: Option<Homework>,
    /// What stopped the command as a whole.
    pub error: Option<Diagnostic>,
}

impl ReportCommand {
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }
}

impl Report {
    pub fn new(command: ReportCommand, runner: &Runner, problems: Vec<ProblemOutcome>) -> Self {
        Self {
            command,
            sandbox: Some(runner.sandbox().mode().name()),
            ok: problems
                .iter()
                .all(|problem| problem.severity() == Severity::FINE),
            problems,
            homework: None,
            error: None,
        }
    }

    pub fn stopped(command: ReportCommand, error: Diagnostic) -> Self {
        Self {
            command,
            sandbox: None,
            ok: false,
            problems: Vec::new(),
            homework: None,
            error: Some(error),
        }
    }

    pub fn severity(&self) -> Severity {
        self.problems
            .iter()
            .map(ProblemOutcome::severity)
            .chain(self.error.iter().map(|error| error.severity))
            .max()
            .unwrap_or(Severity::Warning)
    }
}
