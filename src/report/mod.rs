//! What a command found, and one file per way of writing that down.

pub mod csv;
mod destination;
mod feedback;
mod feedback_folder;
mod gradescope;
pub mod html;
pub mod json;
mod junit;
pub mod student_view;
mod tally;
pub mod text;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use destination::{Destination, JsonFile, try_writing};
pub use feedback::Secrets;

use crate::judge::outcome::Outcome;
use crate::program::runner::Harness;
use crate::support::diagnostic::{Diagnostic, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Verify,
    Gen,
    Judge,
    Grade,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Report {
    pub command: Command,
    /// `namespaces`, `landlock` or `none`; null if the command got no further than `error`.
    pub sandbox: Option<&'static str>,
    /// Whether the command exits 0.
    pub ok: bool,
    pub problems: Vec<Outcome>,
    /// What stopped the command as a whole.
    pub error: Option<Diagnostic>,
}

impl Command {
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }
}

impl Report {
    pub fn new(command: Command, harness: &Harness, problems: Vec<Outcome>) -> Self {
        Self {
            command,
            sandbox: Some(harness.sandbox.mode().name()),
            ok: problems
                .iter()
                .all(|problem| problem.severity() == Severity::Warning),
            problems,
            error: None,
        }
    }

    pub fn stopped(command: Command, error: Diagnostic) -> Self {
        Self {
            command,
            sandbox: None,
            ok: false,
            problems: Vec::new(),
            error: Some(error),
        }
    }

    pub fn severity(&self) -> Severity {
        self.problems
            .iter()
            .map(Outcome::severity)
            .chain(self.error.iter().map(|error| error.severity))
            .max()
            .unwrap_or(Severity::Warning)
    }
}
