//! Standard output and standard error.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::arguments::Format;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::report::{self, Destination, Report, json};

/// Wide enough for a mark per case on a typical problem.
const LOG_WIDTH: usize = 180;

#[derive(Clone, Copy)]
pub struct Console {
    format: Format,
}

impl Console {
    pub fn new(format: Format) -> Self {
        Self { format }
    }

    /// Prints a command's result in the format that was asked for.
    pub fn print(&self, body: &impl Serialize, as_text: impl FnOnce() -> String) -> Result<()> {
        let written = match self.format {
            Format::Text => {
                let mut out = anstream::stdout();
                out.write_all(as_text().as_bytes())
                    .and_then(|()| out.flush())
            }
            Format::Json => {
                let mut out = BufWriter::new(io::stdout().lock());
                json::write(&mut out, body).and_then(|()| out.flush())
            }
        };
        match written {
            // A reader such as `head` has seen enough.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Diagnostic::io("write", "standard output".as_ref(), &error))
            }
            _ => Ok(()),
        }
    }

    pub fn tell(&self, diagnostic: &Diagnostic) {
        let _ = anstream::stderr().write_all(report::text::diagnostic(diagnostic).as_bytes());
    }

    pub fn note(&self, note: &str) {
        let _ = writeln!(io::stderr(), "{note}");
    }

    pub fn report(&self, report: &Report, files: &[Destination]) -> Result<Severity> {
        let width = rustix::termios::tcgetwinsize(io::stdout())
            .ok()
            .filter(|size| size.ws_col > 0);
        let width = width.map_or(LOG_WIDTH, |size| size.ws_col.into());
        self.print(report, || report::text::render(report, width))?;
        // Failures are part of the text report.
        let findings = report.problems.iter().flat_map(|outcome| &outcome.findings);
        for finding in findings.filter(|finding| finding.severity != Severity::Failure) {
            self.tell(finding);
        }
        report.error.iter().for_each(|error| self.tell(error));
        let mut severity = report.severity();
        for error in files.iter().filter_map(|file| file.write(report).err()) {
            self.tell(&error);
            severity = severity.max(error.severity);
        }
        Ok(severity)
    }

    /// Reports an error that left a command with nothing else to show.
    pub fn fail(&self, error: &Diagnostic) -> Severity {
        #[derive(Serialize)]
        struct Failed<'a> {
            ok: bool,
            error: &'a Diagnostic,
        }
        let _ = self.print(&Failed { ok: false, error }, String::new);
        self.tell(error);
        error.severity
    }
}
