//! Text for people. It carries colour codes, which the writer drops where they are not wanted.

mod diagnostic;
mod doctor;
mod failure;
mod matrix;

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

pub use diagnostic::diagnostic;
pub use doctor::doctor;
pub use failure::{checked, failure};

use super::{Command, Report};
use crate::diagnostic::Severity;
use crate::limits::{Limits, Size, Time};
use crate::outcome::Outcome;
use crate::text::{self, count};
use crate::verdict::Verdict;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const NOTABLE: Style = AnsiColor::Yellow.on_default();
const MOST_LISTED: usize = 20;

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

fn limits(limits: Limits) -> String {
    format!("{}, {}", Time(limits.time), Size(limits.memory))
}

fn sandbox(name: &str) -> String {
    match name {
        "namespaces" => format!("sandbox: {name}"),
        "none" => "sandbox: none, so programs ran unconfined".into(),
        _ => format!("sandbox: {name}, the weaker mode (see `juror doctor`)"),
    }
}

/// Everything but the errors and warnings, which go to standard error.
pub fn render(report: &Report, width: usize) -> String {
    let Some(mode) = report.sandbox else {
        return String::new();
    };
    let mut page = String::new();
    for outcome in &report.problems {
        page += &match report.command {
            Command::Verify => verification(outcome, width),
            Command::Gen => regeneration(outcome),
            Command::Judge => judging(outcome),
        };
    }
    if report.command == Command::Verify {
        page += &verification_summary(report);
    }
    page + &paint(DIM, sandbox(mode)) + "\n"
}

fn failures(outcome: &Outcome) -> String {
    let found = outcome
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Failure);
    found
        .map(|finding| format!("\n{}", diagnostic(finding)))
        .collect()
}

fn verification(outcome: &Outcome, width: usize) -> String {
    let mut page = paint(BOLD, &outcome.name);
    if let Some(summary) = &outcome.summary {
        page += &format!(": {} ({})", summary.title, limits(summary.limits));
    }
    page += &match outcome.case_count {
        0 => ", not verified\n".into(),
        cases => format!(", {}\n", count(cases, "case")),
    };
    page += &matrix::render(outcome, width);
    for skipped in &outcome.skipped {
        page += &format!(
            "{} {}  skipped: {}\n",
            paint(NOTABLE, '-'),
            skipped.name,
            skipped.reason
        );
    }
    for entry in outcome
        .submissions
        .iter()
        .filter(|entry| !entry.is_as_expected())
    {
        let judgement = &entry.judgement;
        let (name, expected) = (
            paint(BOLD, &judgement.name),
            Verdict::either(&entry.expected),
        );
        page += &format!(
            "\n{} {name} should get {expected}, but got {}\n",
            mark(false),
            judgement.verdict
        );
        page += &match judgement.verdict {
            Verdict::Accepted => "  Add a case that it fails, or move it to accepted/.\n".into(),
            _ => failure(judgement),
        };
    }
    page + &failures(outcome) + "\n"
}

fn verification_summary(report: &Report) -> String {
    let entries = || {
        report
            .problems
            .iter()
            .flat_map(|outcome| &outcome.submissions)
    };
    let (total, expected) = (
        entries().count(),
        entries().filter(|entry| entry.is_as_expected()).count(),
    );
    let problems = count(report.problems.len(), "problem");
    let failed = report
        .problems
        .iter()
        .filter(|outcome| outcome.severity() > Severity::Warning)
        .count();
    let mut line = match failed {
        0 => paint(GOOD.bold(), format!("Verified {problems}")),
        _ => paint(BAD.bold(), format!("{failed} of {problems} failed")),
    };
    line += &format!(": {expected} of {} as expected", count(total, "solution"));
    let skipped: usize = report
        .problems
        .iter()
        .map(|outcome| outcome.skipped.len())
        .sum();
    if skipped > 0 {
        line += &format!(", {skipped} skipped");
    }
    line += ".\n";
    let reused = entries()
        .filter(|entry| entry.judgement.reused() > 0)
        .count();
    if reused > 0 {
        line += &format!(
            "Reused earlier results for {}; --fresh runs them again.\n",
            count(reused, "unchanged solution")
        );
    }
    line
}

fn regeneration(outcome: &Outcome) -> String {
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
    for change in outcome.changes.iter().take(MOST_LISTED) {
        page += &format!("  {:6} {}\n", change.action, change.file);
    }
    if outcome.changes.len() > MOST_LISTED {
        page += &format!("  and {} more\n", outcome.changes.len() - MOST_LISTED);
    }
    page
}

fn judging(outcome: &Outcome) -> String {
    let mut page = String::new();
    for entry in &outcome.submissions {
        let judgement = &entry.judgement;
        let verdict = judgement.verdict;
        let headline = paint(
            verdict_style(verdict).bold(),
            format!("{verdict} {}", verdict.in_words()),
        );
        page += &format!(
            "{headline}: {} on {} ({})\n",
            judgement.name,
            outcome.name,
            limits(judgement.limits)
        );
        if verdict != Verdict::Accepted {
            page += &format!("\n{}\n", failure(judgement));
        }
        let failed: Vec<_> = judgement
            .cases
            .iter()
            .filter(|case| case.trial.verdict != Verdict::Accepted)
            .collect();
        if failed.len() > 1 {
            page += "Also failed:\n";
            for case in failed.iter().skip(1).take(MOST_LISTED) {
                page += &format!(
                    "  {:3} {}: {}\n",
                    case.trial.verdict,
                    case.name,
                    text::inline(&case.trial.message)
                );
            }
            if failed.len() > MOST_LISTED + 1 {
                page += &format!("  and {} more\n", failed.len() - MOST_LISTED - 1);
            }
        }
        let Some(slowest) = judgement.slowest() else {
            continue;
        };
        page += &format!(
            "Passed {} of {}",
            judgement.cases.len() - failed.len(),
            count(outcome.case_count, "case")
        );
        page += &match outcome.case_count - judgement.cases.len() {
            0 if failed.is_empty() => format!(
                ". Slowest: {} on {}. Most memory: {}.\n",
                text::elapsed(slowest.trial.cpu()),
                slowest.name,
                Size(judgement.peak_memory())
            ),
            0 => ".\n".into(),
            left => format!("; {left} not run (--all-cases runs them).\n"),
        };
        if judgement.reused() > 0 {
            page += &format!(
                "Reused earlier results for {}; --fresh runs them again.\n",
                count(judgement.reused(), "case")
            );
        }
    }
    page
}

/// One line per problem.
pub fn list(problems: &[Outcome]) -> String {
    let cells = |outcome: &Outcome| match &outcome.summary {
        Some(summary) => [
            outcome.name.clone(),
            summary.aliases.join(", "),
            limits(summary.limits),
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
