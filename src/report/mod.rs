//! What a command found, and one file per way of writing that down.

pub mod json;
mod junit;
pub mod text;

use std::io::BufWriter;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::folder::Draft;
use crate::outcome::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Verify,
    Gen,
    Judge,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub command: Command,
    /// `namespaces`, `landlock` or `none`; absent if the command got no further than `error`.
    pub sandbox: Option<&'static str>,
    /// Whether the command exits 0.
    pub ok: bool,
    pub problems: Vec<Outcome>,
    /// What stopped the command as a whole.
    pub error: Option<Diagnostic>,
}

impl Report {
    pub fn new(command: Command, sandbox: &'static str, problems: Vec<Outcome>) -> Self {
        Self {
            command,
            sandbox: Some(sandbox),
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

/// A file to write a report to, in the format that its extension names.
#[derive(Clone, Debug)]
pub struct Destination {
    path: PathBuf,
    format: Format,
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Json,
    Junit,
}

impl Destination {
    /// Tries the place now, so that a slip is not found only after the work is done.
    pub fn new(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let format = match extension.to_str() {
            Some("json") => Format::Json,
            Some("xml") => Format::Junit,
            _ => {
                let message = format!(
                    "cannot tell what kind of report {} should be",
                    crate::text::path(path)
                );
                return Err(Diagnostic::bad_input(message)
                    .file(path)
                    .help("end its name in .json, or in .xml for JUnit"));
            }
        };
        if path.is_dir() {
            return Err(Diagnostic::io(
                "write",
                path,
                &std::io::ErrorKind::IsADirectory.into(),
            ));
        }
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)
                .map_err(|error| Diagnostic::io("create", folder, &error))?;
        }
        Draft::write(path, |_| Ok(()))?;
        Ok(Self {
            path: path.to_owned(),
            format,
        })
    }

    pub fn write(&self, report: &Report) -> Result<()> {
        let draft = Draft::write(&self.path, |file| {
            let mut file = BufWriter::new(file);
            match self.format {
                Format::Json => json::write(&mut file, report)?,
                Format::Junit => junit::write(&mut file, report)?,
            }
            std::io::Write::flush(&mut file)
        });
        draft?.publish()
    }
}
