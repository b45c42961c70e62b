//! Standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, Write};

use serde::Serialize;

use super::arguments::OutputFormat;
use crate::report::{self, Destination, Report, github, json};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::text;

/// Wide enough for a mark per case on a typical problem.
const LOG_WIDTH: usize = 180;

#[derive(Clone, Copy)]
pub struct Console {
    format: OutputFormat,
    pub command: &'static str,
}

/// Reports a failed write, but not a broken pipe: a reader such as `head` may have seen enough.
fn printed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::io("write", "standard output".as_ref(), &error))
        }
        _ => Ok(()),
    }
}

impl Console {
    pub fn new(format: OutputFormat, command: &str) -> Self {
        let command = String::leak(command.into());
        Self { format, command }
    }

    /// Prints a command's result in the format that was asked for.
    pub fn print(&self, body: &impl Serialize, as_text: impl FnOnce() -> String) -> Result<()> {
        match self.format {
            OutputFormat::Text => self.print_raw(github::inert(as_text()).as_bytes()),
            OutputFormat::Json => {
                let mut out = BufWriter::new(io::stdout().lock());
                printed(json::write(&mut out, body).and_then(|()| out.flush()))
            }
        }
    }

    /// Prints the result of a command that succeeded with no findings.
    pub fn succeed(
        &self,
        body: &impl Serialize,
        as_text: impl FnOnce() -> String,
    ) -> Result<Severity> {
        let document = json::CommandDocument::new(self.command, Severity::FINE, Ok(body));
        self.print(&document, as_text).map(|()| Severity::FINE)
    }

    pub fn print_raw(&self, text: &[u8]) -> Result<()> {
        let mut out = anstream::stdout();
        printed(out.write_all(text).and_then(|()| out.flush()))
    }

    pub fn print_diagnostic(&self, diagnostic: &Diagnostic) {
        self.print_aside(&report::text::diagnostic(diagnostic));
    }

    /// Prints text for people to standard error.
    pub fn print_aside(&self, text: &str) {
        let _ = anstream::stderr().write_all(github::inert(text.into()).as_bytes());
    }

    pub fn prints_json(&self) -> bool {
        self.format == OutputFormat::Json
    }

    /// Prints what a program wrote: as it is into a file or a pipe, and as plain text to a terminal.
    pub fn pass_on(&self, mut stream: impl Write + IsTerminal, bytes: &[u8]) -> Result<()> {
        let shown = stream.is_terminal().then(|| {
            let needs_newline = !bytes.is_empty() && !bytes.ends_with(b"\n");
            text::printable(bytes) + if needs_newline { "\n" } else { "" }
        });
        let bytes = shown.as_ref().map_or(bytes, String::as_bytes);
        printed(stream.write_all(bytes).and_then(|()| stream.flush()))
    }

    /// Under GitHub Actions, prints the report's annotations. They stay out of a JSON document.
    fn annotate(&self, report: &Report) -> Result<()> {
        let annotations = github::annotations(report);
        match self.format {
            OutputFormat::Text => self.print_raw(annotations.as_bytes()),
            OutputFormat::Json => printed(io::stderr().write_all(annotations.as_bytes())),
        }
    }

    /// Prints each finding to standard error, and returns the highest severity.
    pub fn print_diagnostics<'a>(
        &self,
        findings: impl IntoIterator<Item = &'a Diagnostic>,
    ) -> Severity {
        let printed_findings = findings
            .into_iter()
            .inspect(|finding| self.print_diagnostic(finding));
        printed_findings
            .map(|finding| finding.severity)
            .max()
            .unwrap_or(Severity::FINE)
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
        self.print_diagnostics(findings.filter(|finding| finding.severity != Severity::Failure));
        self.print_diagnostics(&report.error);
        self.annotate(report)?;
        let remarks = files
            .iter()
            .filter_map(|file| file.write(report).unwrap_or_else(Some));
        Ok(report
            .severity()
            .max(self.print_diagnostics(&Vec::from_iter(remarks))))
    }

    /// Reports an error that left a command with nothing else to show.
    pub fn fail(&self, error: &Diagnostic) -> Severity {
        let _ = match report::ReportCommand::named(self.command) {
            Some(command) => self.print(&Report::stopped(command, error.clone()), String::new),
            None => self.print(
                &json::CommandDocument::<()>::new(self.command, error.severity, Err(error)),
                String::new,
            ),
        };
        self.print_diagnostics([error])
    }
}
