//! What `run` prints after the program's own output.

use std::time::Duration;

use super::{DIM, notes, paint, sandbox, verdict_style};
use crate::commands::run::RunOutcome;
use crate::support::limits::{KIB, Size};
use crate::support::text;
use crate::support::verdict::Verdict;

pub fn ran(outcome: &RunOutcome) -> String {
    let verdict = outcome.verdict;
    let mut page = String::new();
    if verdict != Verdict::Accepted {
        let headline = paint(
            verdict_style(verdict).bold(),
            format!("{verdict} {}", verdict.in_words()),
        );
        page += &format!(
            "\n{headline}: {}\n{}",
            outcome.message,
            notes(&[], &outcome.hints)
        );
    }
    let usage = format!(
        "{} used {} of CPU time and {} ({}); {}",
        outcome.name,
        text::elapsed(Duration::from_secs_f64(outcome.cpu_ms / 1e3)),
        Size(outcome.memory_kib * KIB),
        outcome.limits,
        sandbox(outcome.sandbox)
    );
    page + &paint(DIM, usage) + "\n"
}
