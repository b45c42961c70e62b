//! GitHub Actions' workflow commands, which put a report's failures on the files and their lines.

use std::path::Path;
use std::sync::LazyLock;

use super::text::failure;
use super::{Report, location};
use crate::support::diagnostic::Severity;
use crate::support::text;

/// GitHub cuts a longer message.
const MAX_MESSAGE_LEN: usize = 4000;

static IS_IN_ACTIONS: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true"));

/// Text that the runner will not take for commands. It reads `::` at the start of a line and `##[`
/// anywhere, and a program can print both. An invisible character breaks them up.
pub fn inert(text: String) -> String {
    if !*IS_IN_ACTIONS {
        return text;
    }
    let line = |line: &str| {
        let line = line.replace("##[", "#\u{200b}#[");
        if line.trim_start().starts_with("::") {
            line.replacen("::", ":\u{200b}:", 1)
        } else {
            line
        }
    };
    text.split_inclusive('\n').map(line).collect()
}

/// A command for each failure and warning. Empty outside GitHub Actions.
pub fn annotations(report: &Report) -> String {
    let mut commands = String::new();
    if !*IS_IN_ACTIONS {
        return commands;
    }
    for outcome in &report.problems {
        for entry in &outcome.submissions {
            let Some(complaint) = entry.complaint() else {
                continue;
            };
            let judgement = &entry.judgement;
            let (file, line) = location::of_failure(judgement);
            let title = format!("{}: {} {complaint}", outcome.name, judgement.name);
            let why = anstream::adapter::strip_str(&failure(judgement)).to_string();
            let message = if why.trim().is_empty() {
                &complaint
            } else {
                why.trim()
            };
            commands += &command("error", Some(&file), line, &title, message);
        }
    }
    let findings = report.problems.iter().flat_map(|outcome| &outcome.findings);
    for finding in findings.chain(&report.error) {
        let kind = if finding.severity == Severity::Warning {
            "warning"
        } else {
            "error"
        };
        let parts = [
            Some(&finding.message),
            finding.detail.as_ref(),
            finding.help.as_ref(),
        ];
        let message = Vec::from_iter(parts.into_iter().flatten().map(String::as_str)).join("\n");
        let line = finding.span.as_ref().map(|span| span.line);
        commands += &command(
            kind,
            finding.file.as_deref().map(Path::new),
            line,
            "juror",
            &message,
        );
    }
    commands
}

fn command(
    kind: &str,
    file: Option<&Path>,
    line: Option<usize>,
    title: &str,
    message: &str,
) -> String {
    let data = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = file.map(|file| {
        format!(
            "file={},line={},",
            property(&location::in_repository(file)),
            line.unwrap_or(1)
        )
    });
    format!(
        "::{kind} {}title={}::{}\n",
        place.unwrap_or_default(),
        property(title),
        data(&text::shorten(message, MAX_MESSAGE_LEN))
    )
}
