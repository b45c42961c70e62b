//! The page that `hack` prints.

use std::time::Duration;

use super::{BOLD, DIM, GOOD, NOTABLE, failure, limits, paint, sandbox, verdict_style};
use crate::commands::hack::{HackOutcome, Smallest, Tally};
use crate::judge::search::Stage;
use crate::support::limits::Size;
use crate::support::text::{self, grouped};
use crate::support::verdict::Verdict;

fn inputs(count: u64) -> String {
    format!(
        "{} input{}",
        grouped(count),
        if count == 1 { "" } else { "s" }
    )
}

pub fn hacked(hacked: &HackOutcome) -> String {
    let within = hacked.within.as_ref().map_or(String::new(), |rules| {
        format!(" where {}", text::inline(rules))
    });
    let took = text::duration(Duration::from_secs_f64(hacked.seconds));
    let name = &hacked.submission;
    let problem = &hacked.problem;
    let mut page = match &hacked.counterexample {
        Some(smallest) => {
            let verdict = smallest.found.verdict;
            let headline = paint(
                verdict_style(verdict).bold(),
                format!("{verdict} {}", verdict.in_words()),
            );
            let judgement = &smallest.judgement;
            format!(
                "{headline}: {name} on {problem} ({})\n{}\n\n{}\n{}",
                limits(judgement.limits),
                claim(smallest, &within),
                failure(judgement),
                history(smallest, hacked.tried, &took),
            )
        }
        None if hacked.complete => {
            let headline = paint(
                GOOD.bold(),
                format!("Right on all {}{within}", inputs(hacked.tried)),
            );
            format!("{headline}: {name} on {problem}, in {took}.\n")
        }
        None => format!(
            "{}: {name} on {problem} is right on the {}{within} tried in {took}.\n{}",
            paint(BOLD, "No failing input found"),
            inputs(hacked.tried),
            match hacked.exhaustive {
                Some(_) => "",
                None =>
                    "That is no proof: --budget searches longer, and --exhaustive tries every input.\n",
            }
        ),
    };
    page.extend(
        hacked
            .exhaustive
            .as_ref()
            .map(|tally| sweep(tally, hacked.counterexample.is_some())),
    );
    if let Some(saved) = &hacked.saved {
        page += &format!("Saved as the case {} ({}).\n", saved.name, saved.file);
    }
    page + &paint(DIM, sandbox(hacked.sandbox)) + "\n"
}

/// A sentence that says where the program fails, and whether that input is proven smallest.
fn claim(smallest: &Smallest, within: &str) -> String {
    let location = match &smallest.found.label {
        Some(label) => format!("at {}", paint(BOLD, label)),
        None => "on this input".to_owned(),
    };
    let passed = smallest.smaller_passed;
    let (certainty, grounds) = match (smallest.proven_smallest, passed) {
        (true, 0) => (
            paint(GOOD, "proven smallest"),
            format!("there is no smaller input{within}"),
        ),
        (true, _) => (
            paint(GOOD, "proven smallest"),
            format!(
                "it is right on every smaller input{within} ({} tried)",
                grouped(passed)
            ),
        ),
        (false, _) => (
            paint(NOTABLE, "the smallest found"),
            match smallest.found.verdict {
                _ if smallest.is_near_the_limit => {
                    "it is so near the limit that another run may pass".into()
                }
                _ if !smallest.could_shrink => {
                    "with no description or validator, it cannot be shrunk".into()
                }
                _ if smallest.ran_out_of_time && smallest.found.label.is_none() => {
                    "the budget ran out, and a longer --budget may shrink it further".into()
                }
                Verdict::TimeLimitExceeded => "a smaller one may time out too".into(),
                _ if smallest.found.label.is_some() => format!(
                    "it is right on the first {}, and --exhaustive tries the rest",
                    inputs(passed)
                ),
                _ => "a smaller one may exist".into(),
            },
        ),
    };
    format!("It fails {location}, {certainty}: {grounds}.")
}

fn history(smallest: &Smallest, tried: u64, took: &str) -> String {
    let source = match smallest.found_by {
        Stage::Small => "going through small inputs",
        Stage::Exhaustive => "going through inputs in order",
        Stage::Cases => "one of the cases",
        Stage::Boundaries => "a boundary input",
        Stage::Random => "a random input",
    };
    let shrunk = match smallest.found.input.len() as u64 {
        bytes if bytes < smallest.shrunk_from_bytes => {
            format!(
                ", and shrunk from {} to {}",
                Size(smallest.shrunk_from_bytes),
                Size(bytes)
            )
        }
        _ => String::new(),
    };
    let is_cut = smallest
        .found
        .failure
        .as_ref()
        .is_some_and(|detail| detail.input.truncated);
    let whole = if is_cut {
        "--save-input FILE writes the whole input.\n"
    } else {
        ""
    };
    format!(
        "Found by {source}{shrunk}. Tried {} in {took}.\n{whole}",
        inputs(tried)
    )
}

fn sweep(tally: &Tally, has_failed: bool) -> String {
    let mut lines = String::new();
    if tally.counts_all && has_failed {
        let verdicts = tally
            .failures
            .iter()
            .map(|(verdict, count)| format!("{} {verdict}", grouped(*count)));
        let first = &tally.first_failing_inputs;
        let shown = |input: &String| {
            let lines = Vec::from_iter(input.lines()).join(" ↵ ");
            text::shorten(&text::inline(&lines), 76)
        };
        let more = (tally.failed > first.len() as u64).then(|| "…".to_owned());
        let are_numbers = first
            .iter()
            .all(|input| !input.trim_end().contains([' ', '\n']));
        lines += &format!(
            "It fails on {} of {} ({}):\n  {}\n",
            grouped(tally.failed),
            inputs(tally.passed + tally.failed),
            Vec::from_iter(verdicts).join(", "),
            Vec::from_iter(first.iter().map(shown).chain(more)).join(if are_numbers {
                ", "
            } else {
                "\n  "
            }),
        );
    }
    if tally.invalid > 0 {
        lines += &format!("The validator refused {} more.\n", grouped(tally.invalid));
    }
    if tally.resumed > 0 {
        lines += &format!(
            "Went on from an earlier run, after {}; --fresh starts again.\n",
            inputs(tally.resumed)
        );
    }
    if tally.settled() < tally.domain && (tally.counts_all || !has_failed) {
        let left = inputs(tally.domain - tally.settled());
        lines += &format!(
            "The budget ran out with {left} to go. The same command goes on from there.\n"
        );
    }
    lines
}
