//! A summary in Markdown, for a CI job's page or a pull request.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use super::Report;
use super::text::{diagnostic, failure};
use crate::judge::Judgement;
use crate::judge::outcome::ProblemOutcome;
use crate::support::diagnostic::Severity;
use crate::support::verdict::Verdict;
use crate::support::{folder, text};

/// GitHub refuses a step's summary of more than 1 MiB.
const MAX_BYTES: usize = 1_000_000;

pub fn write(mut to: impl Write, report: &Report) -> io::Result<()> {
    let is_failed = |outcome: &&ProblemOutcome| outcome.severity() > Severity::Warning;
    let (failed, passed): (Vec<_>, Vec<_>) = report.problems.iter().partition(is_failed);
    let problems = text::count(report.problems.len(), "problem");
    let mut parts = vec![match (&report.error, failed.len()) {
        (Some(error), _) => format!("## ❌ juror stopped\n\n{}", code_block(&diagnostic(error))),
        (None, 0) => format!("## ✅ {problems} passed\n"),
        (None, failed) => format!("## ❌ {failed} of {problems} failed\n"),
    }];
    parts.extend(failed.into_iter().chain(passed).flat_map(problem));
    let mut written = 0;
    for part in parts {
        written += part.len();
        if written > MAX_BYTES {
            return writeln!(to, "\nThe rest is left out; the job's log has it.");
        }
        to.write_all(part.as_bytes())?;
    }
    Ok(())
}

/// Whether the report gives every score of an earlier summary again. `None` if the file is no summary.
pub fn keeps_scores_of(path: &Path, report: &Report) -> Option<bool> {
    let earlier = folder::read_up_to(path, 2 * MAX_BYTES as u64).ok()?;
    let mut new = Vec::new();
    write(&mut new, report).ok()?;
    let [earlier, new] = [&earlier, &new].map(|bytes| String::from_utf8_lossy(bytes));
    let is_summary = earlier.starts_with("## ✅") || earlier.starts_with("## ❌");
    is_summary.then(|| scores_in(&earlier).is_subset(&scores_in(&new)))
}

/// The problem, the name and the score of each row that has one.
fn scores_in(summary: &str) -> HashSet<[&str; 3]> {
    let mut problem = "";
    let mut scores = HashSet::new();
    for line in summary.lines() {
        if let Some(heading) = line.strip_prefix("### ") {
            let heading = heading.trim_start_matches(['✅', '❌']);
            problem = heading.rsplit_once(" (").map_or(heading, |(name, _)| name);
        } else if let ["| ✅" | "| ❌", name, _, score, ..] = Vec::from_iter(line.split(" | "))[..]
            && !score.is_empty()
        {
            scores.insert([problem, name, score]);
        }
    }
    scores
}

/// The parts of one problem's section. The summary can end after any of them.
fn problem(outcome: &ProblemOutcome) -> Vec<String> {
    let mark = |is_good| if is_good { "✅" } else { "❌" };
    let cases = text::count(outcome.case_count, "case");
    let mut parts = vec![format!(
        "\n### {} {} ({cases})\n\n",
        mark(outcome.severity() == Severity::FINE),
        escaped(&outcome.name)
    )];
    let mut rows = Vec::from_iter(outcome.submissions.iter().map(|entry| {
        row(
            mark(entry.is_as_expected()),
            &entry.judgement.name,
            Ok(&entry.judgement),
        )
    }));
    rows.extend(outcome.class.iter().flatten().map(|student| {
        let is_accepted = student
            .judgement()
            .is_some_and(|judgement| judgement.verdict == Verdict::Accepted);
        row(
            mark(is_accepted),
            &student.title_with_id(),
            student.judgement().ok_or(&student.reason()),
        )
    }));
    rows.extend(
        outcome
            .skipped
            .iter()
            .map(|skipped| row("➖", &skipped.name, Err(&skipped.reason))),
    );
    if !rows.is_empty() {
        parts.push(
            "| | program | verdict | score | slowest | note |\n|---|---|---|---|---|---|\n".into(),
        );
    }
    parts.extend(rows);
    for entry in &outcome.submissions {
        if let Some(complaint) = entry.complaint() {
            let title = escaped(&format!("{} {complaint}", entry.judgement.name));
            parts.push(format!(
                "\n**{title}**\n\n{}",
                code_block(&failure(&entry.judgement))
            ));
        }
    }
    parts.extend(
        outcome
            .findings
            .iter()
            .map(|finding| format!("\n{}", code_block(&diagnostic(finding)))),
    );
    parts
}

/// A table's row for a judgement, or for the reason why there is none.
fn row(mark: &str, name: &str, judgement: Result<&Judgement, &String>) -> String {
    let cells = match judgement {
        Ok(judgement) => [
            judgement.verdict.to_string(),
            judgement
                .score
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default(),
            judgement
                .slowest()
                .map(|case| text::elapsed(case.run_result.cpu()))
                .unwrap_or_default(),
            judgement
                .first_failure()
                .map(|case| format!("first fails {}", case.name))
                .unwrap_or_default(),
        ],
        Err(reason) => [String::new(), String::new(), String::new(), reason.clone()],
    };
    format!(
        "| {mark} | {} | {} |\n",
        escaped(name),
        cells.map(|cell| escaped(&cell)).join(" | ")
    )
}

/// Text that Markdown shows as it is, on one line.
fn escaped(text: &str) -> String {
    let escape = |c: char| {
        "\\`*_[]<>|&#!~$:@"
            .contains(c)
            .then_some('\\')
            .into_iter()
            .chain([c])
    };
    text::inline(text).chars().flat_map(escape).collect()
}

/// An indented block, which no text inside it can close.
fn code_block(text: &str) -> String {
    let plain = anstream::adapter::strip_str(text).to_string();
    plain
        .trim_matches('\n')
        .lines()
        .map(|line| format!("    {line}\n"))
        .collect()
}
