//! The page that `judge` prints.

use super::failure::block;
use super::{MAX_LISTED, failure, limits, paint, reuse, score, verdict_style};
use crate::judge::outcome::ProblemOutcome;
use crate::support::limits::Size;
use crate::support::text::{self, count};
use crate::support::verdict::Verdict;

pub fn page(outcome: &ProblemOutcome) -> String {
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
            .filter(|case| case.run_result.verdict != Verdict::Accepted)
            .collect();
        if failed.len() > 1 {
            page += "Also failed:\n";
            for case in failed.iter().skip(1).take(MAX_LISTED) {
                page += &format!(
                    "  {:3} {}: {}\n",
                    case.run_result.verdict,
                    case.name,
                    text::inline(&case.run_result.message)
                );
            }
            if failed.len() > MAX_LISTED + 1 {
                page += &format!("  and {} more\n", failed.len() - MAX_LISTED - 1);
            }
        }
        for case in &judgement.cases {
            let is_shown = judgement
                .failure
                .as_ref()
                .is_some_and(|failure| failure.case == case.name);
            if let Some(stderr) = case
                .stderr
                .as_ref()
                .filter(|stderr| !stderr.is_empty() && !is_shown)
            {
                let title = format!(
                    "End of standard error on {} ({})",
                    case.name, case.run_result.verdict
                );
                page += &(block(&title, stderr.lines().map(String::from)) + "\n");
            }
        }
        let summary = outcome.summary.as_ref();
        let has_points = summary.is_some_and(|summary| summary.gives_partial_credit);
        page.extend(judgement.score.as_ref().filter(|_| has_points).map(score));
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
                text::elapsed(slowest.run_result.cpu()),
                slowest.name,
                Size(judgement.peak_memory())
            ),
            0 => ".\n".into(),
            left if verdict == Verdict::JudgeError => format!("; {left} not run.\n"),
            left => format!("; {left} not run (--all-cases runs them).\n"),
        };
        page.extend(
            judgement
                .standard
                .as_ref()
                .map(|standard| format!("Built as {standard}.\n")),
        );
        page += &reuse(judgement.reused(), "case");
    }
    page
}
