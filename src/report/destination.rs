//! Where a report is written, and in which format.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::earlier_marks::{self, Marks};
use super::feedback::StudentPages;
use super::{
    Report, ReportCommand, Secrets, csv, feedback_folder, gradescope, html, json, junit, markdown,
    typed_cells,
};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder::Draft;
use crate::support::text;

/// A place to write a report. Each constructor tests that the place is writable, so that a bad path
/// is reported before the work is done.
#[derive(Clone, Debug)]
pub enum Destination {
    File(PathBuf, ReportFormat),
    Feedback(PathBuf, Secrets),
}

#[derive(Clone, Copy, Debug)]
pub enum ReportFormat {
    Json,
    Junit,
    Markdown,
    Csv,
    Html,
    Gradescope(Secrets),
}

impl ReportFormat {
    /// Whether the file is written even if the command stopped with an error. Programs must not take
    /// an earlier file for this run's, but a mistyped command must not erase a teacher's grades.
    fn reports_errors(self) -> bool {
        match self {
            Self::Json | Self::Junit | Self::Markdown | Self::Gradescope(_) => true,
            Self::Csv | Self::Html => false,
        }
    }
}

impl Destination {
    /// A file in the format that its extension names.
    pub fn new(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let format = match extension.to_str() {
            Some("json") => ReportFormat::Json,
            Some("xml") => ReportFormat::Junit,
            Some("md") => ReportFormat::Markdown,
            Some("csv") => ReportFormat::Csv,
            Some("html" | "htm") => ReportFormat::Html,
            _ => {
                let name = text::path(path);
                let message = format!("cannot tell what kind of report {name} should be");
                return Err(Diagnostic::bad_input(message)
                    .file(path)
                    .help("end its name in .csv, .html, .json, .md, or .xml for JUnit"));
            }
        };
        Self::file(path, format)
    }

    pub fn gradescope(path: &Path, secrets: Secrets) -> Result<Self> {
        Self::file(path, ReportFormat::Gradescope(secrets))
    }

    pub fn feedback(folder: &Path, secrets: Secrets) -> Result<Self> {
        try_writing(&folder.join("feedback.txt"))?;
        Ok(Self::Feedback(folder.to_owned(), secrets))
    }

    fn file(path: &Path, format: ReportFormat) -> Result<Self> {
        try_writing(path)?;
        Ok(Self::File(path.to_owned(), format))
    }

    /// Refuses a report whose writing would lose an earlier run's marks.
    pub fn refuse_to_erase_marks(&self, report: &Report) -> Result<()> {
        match self {
            Self::Feedback(folder, secrets) => {
                feedback_folder::refuse_to_erase_marks(folder, &StudentPages::of(report, *secrets))
            }
            Self::File(path, _) => {
                let marks = match self.earlier_file() {
                    Some((_, ReportFormat::Csv)) => Marks::of_csv(path),
                    Some((_, ReportFormat::Html)) => Marks::of_html(path),
                    _ => None,
                };
                marks.map_or(Ok(()), |marks| marks.refuse_to_erase(path, report))
            }
        }
    }

    /// The file that would be replaced, if it holds anything.
    fn earlier_file(&self) -> Option<(&Path, ReportFormat)> {
        let Self::File(path, format) = self else {
            return None;
        };
        // Opening a pipe would wait for a writer.
        let metadata = path.metadata().ok()?;
        (metadata.is_file() && metadata.len() > 0).then_some((path, *format))
    }

    /// Keeps a copy of a file that holds something which a class's new report would lose. Returns
    /// a warning that names the copy.
    fn back_up_if_needed(&self, report: &Report) -> Result<Option<Diagnostic>> {
        let is_class = report.command == ReportCommand::Grade;
        let Some((path, format)) = self.earlier_file().filter(|_| is_class) else {
            return Ok(None);
        };
        let are_kept = |marks: Marks| marks.are_all_kept_by(report);
        let keeps_all = match format {
            ReportFormat::Csv => Marks::of_csv(path)
                .map(|marks| are_kept(marks) && typed_cells::are_all_kept(path, report)),
            ReportFormat::Html => Marks::of_html(path).map(are_kept),
            ReportFormat::Json => Marks::of_json(path).map(are_kept),
            ReportFormat::Markdown => markdown::keeps_scores_of(path, report),
            ReportFormat::Junit | ReportFormat::Gradescope(_) => return Ok(None),
        };
        let why = match keeps_all {
            Some(true) => return Ok(None),
            Some(false) => "had marks or notes that this run does not give again",
            None => "was not a report as juror writes it",
        };
        let backup = earlier_marks::back_up(path)?;
        let message = format!(
            "{} {why}, so it is kept as {}",
            text::path(path),
            text::path(&backup)
        );
        Ok(Some(Diagnostic::warning(message).file(path)))
    }

    /// Writes the report. Returns a warning if the file that it replaces was backed up.
    pub fn write(&self, report: &Report) -> Result<Option<Diagnostic>> {
        let (path, format) = match self {
            Self::Feedback(..) if report.error.is_some() => return Ok(None),
            Self::Feedback(folder, secrets) => {
                let pages = StudentPages::of(report, *secrets);
                return feedback_folder::write_all(folder, &pages);
            }
            Self::File(_, format) if report.error.is_some() && !format.reports_errors() => {
                return Ok(None);
            }
            Self::File(path, format) => (path, format),
        };
        let draft = Draft::write_through(path, |file| {
            let mut file = BufWriter::new(file);
            match format {
                ReportFormat::Json => json::write(&mut file, report)?,
                ReportFormat::Junit => junit::write(&mut file, report)?,
                ReportFormat::Markdown => markdown::write(&mut file, report)?,
                ReportFormat::Csv => csv::write(&mut file, report)?,
                ReportFormat::Html => html::write(&mut file, report)?,
                ReportFormat::Gradescope(secrets) => {
                    gradescope::write(&mut file, report, *secrets)?
                }
            }
            file.flush()
        })?;
        let warning = self.back_up_if_needed(report)?;
        draft.publish().map(|()| warning)
    }
}

/// A JSON report file, for a command that has no other report format.
pub struct JsonFile(PathBuf);

impl JsonFile {
    pub fn new(path: &Path) -> Result<Self> {
        if !path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("json"))
        {
            let message = format!(
                "this command cannot write a report such as {}",
                text::path(path)
            );
            return Err(Diagnostic::bad_input(message)
                .file(path)
                .help("end its name in .json"));
        }
        try_writing(path).map(|()| Self(path.to_owned()))
    }

    pub fn write(&self, body: &impl serde::Serialize) -> Result<()> {
        let draft = Draft::write_through(&self.0, |file| {
            let mut file = BufWriter::new(file);
            json::write(&mut file, body).and_then(|()| file.flush())
        });
        draft?.publish()
    }
}

pub fn try_writing(path: &Path) -> Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)
            .map_err(|error| Diagnostic::io("create", folder, &error))?;
    }
    Draft::write_through(path, |_| Ok(())).map(drop)
}
