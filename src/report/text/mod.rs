//! Text for people. It carries colour codes, which the writer drops where they are not wanted.

mod diagnostic;
mod doctor;
mod eval;
mod failure;
mod grade;
mod hack;
mod harden;
mod homework;
mod judge;
mod matrix;
mod run;
mod scoreboard;
mod verify;

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

pub use diagnostic::diagnostic;
pub use doctor::doctor;
pub use eval::evaluated;
pub use failure::{checked, explanation, failure, notes, size_note, transcript_title};
pub use hack::hacked;
pub use harden::hardened;
pub use run::ran;
pub use scoreboard::scoreboard;

use super::{Report, ReportCommand};
use crate::judge::Score;
use crate::judge::outcome::ProblemOutcome;
use crate::support::diagnostic::Severity;
use crate::support::limits::{Limits, Size, Time};
use crate::support::text::count;
use crate::support::verdict::Verdict;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const NOTABLE: Style = AnsiColor::Yellow.on_default();
const MAX_LISTED: usize = 20;
/// Longer cells do not widen a table's column.
const MAX_COLUMN_WIDTH: usize = 36;

fn skipped(all: &[crate::judge::outcome::Skipped]) -> String {
    let dash = paint(NOTABLE, '-');
    String::from_iter(
        all.iter()
            .map(|skipped| format!("{dash} {}  skipped: {}\n", skipped.name, skipped.reason)),
    )
}

fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Accepted => GOOD,
        Verdict::WrongAnswer | Verdict::RunTimeError | Verdict::CompileError => BAD,
        Verdict::JudgeError => AnsiColor::Magenta.on_default(),
        _ => NOTABLE,
    }
}

fn mark(is_good: bool) -> String {
    if is_good {
        paint(GOOD, '✓')
    } else {
        paint(BAD, '✗')
    }
}

fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> usize {
    texts
        .into_iter()
        .map(|text| text.width())
        .max()
        .unwrap_or(0)
}

/// A table's lines, of which the first has the headings. A column that is empty in every row is
/// left out.
fn table<'a>(
    headings: impl IntoIterator<Item = &'a str>,
    rows: impl Iterator<Item = Vec<(String, Style)>>,
) -> Vec<String> {
    let headings = Vec::from_iter(
        headings
            .into_iter()
            .map(|heading| (heading.to_owned(), DIM)),
    );
    let rows = Vec::from_iter(rows);
    let widths = Vec::from_iter(headings.iter().enumerate().map(|(column, (heading, _))| {
        let widest = widest(rows.iter().map(|cells| &cells[column].0)).min(MAX_COLUMN_WIDTH);
        (widest > 0).then(|| widest.max(heading.width()))
    }));
    let line = |cells: &Vec<(String, Style)>| {
        let shown = cells
            .iter()
            .zip(&widths)
            .filter_map(|((cell, style), width)| {
                let padding = " ".repeat((*width)?.saturating_sub(cell.width()));
                Some(if cell.is_empty() {
                    padding
                } else {
                    paint(*style, cell) + &padding
                })
            });
        Vec::from_iter(shown).join("  ").trim_end().to_owned()
    };
    [&headings].into_iter().chain(&rows).map(line).collect()
}

pub fn limits(limits: Limits) -> String {
    format!("{}, {}", Time(limits.time), Size(limits.memory))
}

pub const SCORE_START: &str = "Score: ";

/// The points, then each group's.
pub fn score(score: &Score) -> String {
    let groups = score.groups.iter().map(|group| format!("  {group}\n"));
    format!("{SCORE_START}{score}\n{}", String::from_iter(groups))
}

pub fn sandbox(name: &str) -> String {
    match name {
        "namespaces" => format!("sandbox: {name}"),
        "none" => "sandbox: none, so programs ran unconfined".into(),
        _ => format!("sandbox: {name}, the weaker mode (see `juror doctor`)"),
    }
}

fn reuse(how_many: usize, of_what: &str) -> String {
    match how_many {
        0 => String::new(),
        _ => format!(
            "Reused earlier results for {}; --fresh runs them again.\n",
            count(how_many, of_what)
        ),
    }
}

/// Everything but the errors and warnings, which go to standard error.
pub fn render(report: &Report, width: usize) -> String {
    let Some(mode) = report.sandbox else {
        return String::new();
    };
    if let Some(totals) = &report.homework {
        return homework::page(totals, &report.problems) + &paint(DIM, sandbox(mode)) + "\n";
    }
    let mut page = String::new();
    for outcome in &report.problems {
        page += &match report.command {
            ReportCommand::Verify => verify::problem(outcome, width),
            ReportCommand::Gen => regeneration(outcome),
            ReportCommand::Judge => judge::page(outcome),
            ReportCommand::Grade => grade::page(outcome, width),
        };
    }
    if report.command == ReportCommand::Verify {
        page += &verify::summary(report);
    }
    page + &paint(DIM, sandbox(mode)) + "\n"
}

fn failures(outcome: &ProblemOutcome) -> String {
    let found = outcome
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Failure);
    found
        .map(|finding| format!("\n{}", diagnostic(finding)))
        .collect()
}

fn regeneration(outcome: &ProblemOutcome) -> String {
    let name = paint(BOLD, &outcome.name);
    if outcome.severity() > Severity::Warning {
        return format!(
            "{} {name}: nothing was written\n{}",
            mark(false),
            failures(outcome)
        );
    }
    let state = match outcome.changes.len() {
        0 => "all up to date".to_owned(),
        changed => format!("{} changed", count(changed, "file")),
    };
    let mut page = format!(
        "{} {name}: {}, {state}\n",
        mark(true),
        count(outcome.case_count, "case")
    );
    for change in outcome.changes.iter().take(MAX_LISTED) {
        page += &format!("  {:6} {}\n", change.action, change.file);
    }
    if outcome.changes.len() > MAX_LISTED {
        page += &format!("  and {} more\n", outcome.changes.len() - MAX_LISTED);
    }
    page
}

/// One line per problem.
pub fn list(problems: &[ProblemOutcome]) -> String {
    let cells = |outcome: &ProblemOutcome| match &outcome.summary {
        Some(summary) => [
            outcome.name.clone(),
            summary.aliases.join(", "),
            if summary.time_limit_is_derived {
                format!("derived, {}", Size(summary.limits.memory))
            } else {
                limits(summary.limits)
            },
            count(outcome.case_count, "case"),
            format!(
                "{}{}",
                summary.title,
                if summary.bundled { " (bundled)" } else { "" }
            ),
        ],
        None => [&outcome.name, "", "", "", "(cannot be read)"].map(String::from),
    };
    let heading = ["NAME", "ALIASES", "LIMITS", "CASES", "TITLE"].map(String::from);
    let rows: Vec<_> = [heading]
        .into_iter()
        .chain(problems.iter().map(cells))
        .collect();
    let line = |row: &[String; 5]| {
        let padded = row
            .iter()
            .enumerate()
            .map(|(column, cell)| pad(cell, widest(rows.iter().map(|row| &row[column]))));
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
