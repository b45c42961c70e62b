//! Gives no mark to a program that passes only because the judge hides its fault. The optimiser may make an unset
//! variable a zero, and Python's sets have one fixed order here. On another machine it may pass or fail.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::withhold_doubted;
use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::judge::{Judge, Judgement, Submission, milliseconds};
use crate::problem::Case;
use crate::program::syntax::Syntax;
use crate::support::verdict::Verdict;

/// How many cases are run again. An unset variable shows on most inputs, and a small array on long ones.
const FIRST_CASES: usize = 10;
const LONGEST_CASES: usize = 10;
/// A plain build of a right program may take this many times as long.
const MAX_SLOWDOWN: f64 = 5.0;
const USUAL_CAUSES: &str = "look for an unset variable, an index out of bounds, an overflow or a recursion that does not end";

pub fn withhold(judge: Judge, rows: &mut [GradeRow]) {
    withhold_doubted(rows, |row| {
        let points = row.points().filter(|&points| points > 0.0)?;
        let judgement = row.judgement()?;
        let how = match judgement.source.language.syntax {
            Syntax::C => fault_under_optimiser(judge, judgement)?,
            Syntax::Python => fault_under_hash_seed(judge, judgement)?,
            _ => return None,
        };
        let why = format!("the program passes only by chance, and fails {how}");
        let note = format!("here it earns {points}: decide whether that stands");
        Some(RivalFiles::refusal(why, vec![note]))
    });
}

fn fault_under_hash_seed(judge: Judge, judgement: &Judgement) -> Option<String> {
    let name = judgement.name.clone();
    let submission = Submission::new(judge.runner, judge.problem, name, judgement.source.clone());
    let fails = judge.depends_on_set_order(&submission, judgement).ok()?;
    fails.then(|| "when a set has its strings in another order".into())
}

fn fault_under_optimiser(judge: Judge, judgement: &Judgement) -> Option<String> {
    let plain = judgement.source.built_plainly()?;
    let submission = Submission::new(judge.runner, judge.problem, judgement.name.clone(), plain);
    let cases = cases_to_repeat(judge, judgement);
    let mut plain = judge.judge_on(&submission, &cases).ok()?;
    let cause = judge.find_cause(&submission, &mut plain);
    let crashes = [Verdict::RunTimeError, Verdict::MemoryLimitExceeded];
    // A write outside an array may make a loop endless. Without such a fault, the build is only slow.
    let fails = plain
        .cases
        .iter()
        .any(|case| match case.run_result.verdict {
            Verdict::WrongAnswer => true,
            Verdict::TimeLimitExceeded => cause.is_some(),
            other => crashes.contains(&other),
        });
    let hint = cause.as_deref().unwrap_or(USUAL_CAUSES);
    fails.then(|| format!("in a plain build without optimisation; {hint}"))
}

/// Of the cases that passed quickly, the first and those with the longest input.
fn cases_to_repeat(judge: Judge, judgement: &Judgement) -> Vec<Case> {
    let max_ms = milliseconds(judgement.limits.time) / MAX_SLOWDOWN;
    let passed = judgement.cases.iter().filter(|case| {
        case.run_result.verdict == Verdict::Accepted && case.run_result.cpu_ms <= max_ms
    });
    let names = HashSet::<&str>::from_iter(passed.map(|case| &*case.name));
    let mut cases = Vec::from_iter(
        judge
            .cases
            .iter()
            .filter(|case| names.contains(&*case.name)),
    );
    if let Some(rest) = cases.get_mut(FIRST_CASES..) {
        rest.sort_by_key(|case| Reverse(case.input.len()));
    }
    let chosen = cases.into_iter().take(FIRST_CASES + LONGEST_CASES);
    chosen.cloned().collect()
}
