//! The page that `verify` prints.

use super::{BAD, BOLD, GOOD, NOTABLE, failure, failures, limits, mark, matrix, paint, reuse};
use crate::diagnostic::Severity;
use crate::outcome::Outcome;
use crate::report::Report;
use crate::text::count;
use crate::verdict::Verdict;

pub fn problem(outcome: &Outcome, width: usize) -> String {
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

pub fn summary(report: &Report) -> String {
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
    line + &reuse(reused, "unchanged solution")
}
