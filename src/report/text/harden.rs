//! The page that `harden` prints.

use std::time::Duration;

use super::failure::{block, coloured_diff};
use super::{BAD, BOLD, DIM, GOOD, MAX_LISTED, NOTABLE, mark, paint, sandbox};
use crate::commands::harden::{ExaminedProgram, HardenOutcome, SuspectKind, SuspectStatus};
use crate::support::text::{self, count, grouped};

pub fn hardened(hardened: &HardenOutcome) -> String {
    let with = |status| {
        Vec::from_iter(
            hardened
                .programs
                .iter()
                .filter(|program| program.status == status),
        )
    };
    let wrong = with(SuspectStatus::ShownWrong);
    let mut not_told_apart = with(SuspectStatus::NotToldApart);
    // List an accepted solution only if it turns out wrong.
    not_told_apart.retain(|program| program.suspect.kind != SuspectKind::Solution);
    let mut page = String::new();
    for program in wrong.iter().take(MAX_LISTED) {
        page += &shown_wrong(program);
    }
    page += &more(wrong.len(), "shown wrong");
    if !not_told_apart.is_empty() {
        page += &paint(
            BOLD,
            "Not told apart from the reference solution, so perhaps right:",
        );
        page += "\n";
        // The programs that were tried on the fewest inputs are the most in doubt.
        not_told_apart.sort_by_key(|program| program.tried);
        for program in not_told_apart.iter().take(MAX_LISTED) {
            let tried = paint(DIM, format!("inputs tried: {}", grouped(program.tried)));
            page += &format!("  {}  {tried}\n", program.suspect.title());
        }
        page += &more(not_told_apart.len(), "not told apart");
        page += "\n";
    }
    page += &super::skipped(&hardened.skipped);

    let kinds = [
        (SuspectKind::Mutant, "mutant"),
        (SuspectKind::Submission, "submission"),
    ]
    .map(|(kind, noun)| {
        let all = hardened
            .programs
            .iter()
            .filter(|program| program.suspect.kind == kind)
            .count();
        (all > 0).then(|| count(all, noun))
    });
    page += &format!(
        "{} {}: {} on {}\n",
        mark(wrong.is_empty() || !hardened.added.is_empty()),
        paint(BOLD, &hardened.problem),
        Vec::from_iter(kinds.into_iter().flatten()).join(" and "),
        count(hardened.case_count, "case"),
    );
    let budget = text::duration(Duration::from_secs_f64(hardened.budget_seconds));
    for (number, style, meaning) in [
        (
            with(SuspectStatus::Killed).len(),
            GOOD,
            "killed: the cases reject them".to_owned(),
        ),
        (
            wrong.len(),
            if wrong.is_empty() { GOOD } else { BAD },
            "shown wrong, though the cases accept them".into(),
        ),
        (
            not_told_apart.len(),
            NOTABLE,
            format!("not told apart within {budget}"),
        ),
        (
            with(SuspectStatus::NotCompiled).len(),
            DIM,
            "did not compile".into(),
        ),
    ] {
        page += &format!("  {} {meaning}\n", paint(style, format!("{number:5}")));
    }
    if hardened.mutants_left_out > 0 {
        page += &format!(
            "{} more could be made; --mutants raises the number.\n",
            hardened.mutants_left_out
        );
    }
    let (varied, against_programs): (Vec<_>, Vec<_>) =
        hardened.added.iter().partition(|case| case.is_for_variety);
    for case in against_programs {
        let added = &case.added;
        let rejects = count(case.rejects, "program");
        page += &format!(
            "Added {} ({}), which rejects {rejects}.\n",
            added.name, added.file
        );
    }
    if let Some(first) = varied.first() {
        page += &format!(
            "Added {} for variety, from {} on: boundaries, and inputs of all sizes.\n",
            count(varied.len(), "case"),
            first.added.name
        );
    }
    if hardened.added.is_empty() && !wrong.is_empty() {
        page += "--write adds cases that reject those that were shown wrong.\n";
    }
    page + &paint(DIM, sandbox(hardened.sandbox)) + "\n"
}

fn more(all: usize, what: &str) -> String {
    match all.saturating_sub(MAX_LISTED) {
        0 => String::new(),
        rest => format!("  and {rest} more {what}; --report FILE.json lists all\n"),
    }
}

fn shown_wrong(program: &ExaminedProgram) -> String {
    let mut page = format!(
        "{} {}\n",
        paint(BAD.bold(), "Shown wrong:"),
        program.suspect.title()
    );
    if let Some(change) = &program.suspect.mutation {
        page += &block("Change", coloured_diff(&change.diff));
    }
    if let Some(found) = &program.counterexample {
        let input = found.failure.as_ref().map(|detail| &detail.input);
        page.extend(input.map(|input| super::failure::part("Input", input)));
        page += &format!(
            "\n  {}: {}\n\n",
            found.verdict,
            found.message.replace('\n', "\n    ")
        );
    }
    page
}
