//! The page that `verify` prints.

use super::{BAD, BOLD, GOOD, failure, failures, limits, mark, matrix, paint, reuse};
use crate::judge::outcome::{Extreme, ProblemOutcome, TimeRange};
use crate::report::Report;
use crate::support::diagnostic::Severity;
use crate::support::text::{count, elapsed};
use crate::support::verdict::Verdict;

pub fn problem(outcome: &ProblemOutcome, width: usize) -> String {
    let mut page = paint(BOLD, &outcome.name);
    if let Some(summary) = &outcome.summary {
        page += &format!(": {}", summary.title);
        if !summary.time_limit_is_derived {
            page += &format!(" ({})", limits(summary.limits));
        } else if outcome.time_range.is_some() {
            page += &format!(" ({}; the time is derived)", limits(summary.limits));
        }
        if let Some(label) = &summary.format_label {
            page += &format!(", {label}");
        }
    }
    page += &match outcome.case_count {
        0 => ", not verified\n".into(),
        cases => format!(", {}\n", count(cases, "case")),
    };
    page += &matrix::render(outcome, width);
    page += &super::skipped(&outcome.skipped);
    page.extend(outcome.time_range.as_ref().map(time_range));
    for entry in &outcome.submissions {
        let judgement = &entry.judgement;
        let Some(complaint) = entry.complaint() else {
            continue;
        };
        page += &format!(
            "\n{} {} {complaint}\n",
            mark(false),
            paint(BOLD, &judgement.name)
        );
        page += &match judgement.verdict {
            Verdict::Accepted if entry.expected.contains(&Verdict::Accepted) => String::new(),
            Verdict::Accepted => "  Add a case that it fails, or move it to accepted/.\n".into(),
            _ => failure(judgement),
        };
    }
    page + &failures(outcome) + "\n"
}

fn time_range(range: &TimeRange) -> String {
    let line = |title, extreme: &Extreme| {
        let how = if extreme.was_stopped {
            "stopped after "
        } else {
            ""
        };
        format!(
            "  {title} {}, {how}{} on {}.\n",
            extreme.name,
            elapsed(extreme.cpu()),
            extreme.case
        )
    };
    let slowest = range.slowest_accepted.as_ref();
    let fastest = range.fastest_too_slow.as_ref();
    let mut lines =
        String::from_iter(slowest.map(|extreme| line("Slowest that must be in time:", extreme)));
    lines.extend(fastest.map(|extreme| line("Fastest that must be too slow:", extreme)));
    let Some((slowest, fastest)) = slowest.zip(fastest) else {
        return lines;
    };
    let [low, high] = [slowest, fastest].map(|extreme| elapsed(extreme.limit()));
    lines
        + &match (slowest.limit() < fastest.limit(), fastest.is_at_least) {
            (true, true) => format!("  Time limits from {low} to at least {high} separate them.\n"),
            (true, false) => format!("  Time limits from {low} to {high} separate them.\n"),
            (false, _) => "  No time limit is known to separate them.\n".into(),
        }
}

pub fn summary(report: &Report) -> String {
    let entries = || {
        report
            .problems
            .iter()
            .flat_map(|outcome| &outcome.submissions)
    };
    let total = entries().count();
    let expected = entries().filter(|entry| entry.is_as_expected()).count();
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
