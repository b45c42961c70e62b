//! Gives no mark that rests on the default checker where that may not suit the problem. It ignores the layout
//! of a drawing, and compares floats to their last digit.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::spare_programs::earns_more_as;
use super::withhold_doubted;
use crate::judge::check::Checker;
use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::judge::{Judge, Submission};
use crate::problem::{Case, CheckerKind, Comparison};
use crate::support::verdict::Verdict;

/// What another order of operations can change in a float.
const ROUNDING_ERROR: f64 = 1e-12;
/// How many cases with a drawing are run again, and how much of an answer is looked at.
const MAX_DRAWINGS: usize = 3;
const MAX_DRAWING_LEN: u64 = 4096;

/// A float that was printed with all of its digits.
static UNROUNDED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\.\d{12}").expect("it is valid"));

pub fn withhold(judge: Judge, rows: &mut [GradeRow]) {
    let problem = judge.problem;
    if problem.is_checker_chosen
        || !matches!(problem.checker, CheckerKind::Tokens)
        || !matches!(judge.checker, Checker::Tokens(_))
    {
        return;
    }
    let drawings = Vec::from_iter(judge.cases.iter().filter(|case| is_drawing(case)));
    withhold_doubted(rows, |row| {
        let (why, checker) = if is_off_by_rounding(judge, row) {
            ("a number is off only by a float's rounding error", "float")
        } else if has_other_layout(judge, &drawings, row)? {
            (
                "the output has the right words, in another layout than the answer's",
                "exact",
            )
        } else {
            return None;
        };
        let note = format!("choose `{checker}` or `tokens`, with --checker or in problem.toml");
        Some(RivalFiles::refusal(why.into(), vec![note]))
    });
}

fn is_off_by_rounding(judge: Judge, row: &GradeRow) -> bool {
    let Some(judgement) = row.judgement().filter(|_| row.has_lost_points()) else {
        return false;
    };
    let checker = &Checker::Tokens(Comparison::within(ROUNDING_ERROR));
    let mut failures = judgement.costly_failures(&judge.problem.scoring);
    failures.any(|case| UNROUNDED.is_match(&case.run_result.message))
        && earns_more_as(Judge { checker, ..judge }, row, judgement.source.clone())
}

/// Whether an answer has several lines, and either indents one or has only signs.
fn is_drawing(case: &Case) -> bool {
    let start = case.answer.head(MAX_DRAWING_LEN).unwrap_or_default();
    let text = String::from_utf8_lossy(&start);
    let lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
    lines.len() > 1
        && (lines.iter().any(|line| line.starts_with(' ')) || !text.contains(char::is_alphanumeric))
}

/// White space at the end of a line cannot be seen, and does not count.
fn has_other_layout(judge: Judge, drawings: &[&Case], row: &GradeRow) -> Option<bool> {
    row.points()
        .filter(|&points| points > 0.0 && !drawings.is_empty())?;
    let judgement = row.judgement()?;
    let names = judgement.case_names(true);
    let passed = drawings.iter().filter(|case| names.contains(&*case.name));
    let cases = Vec::from_iter(passed.take(MAX_DRAWINGS).map(|&case| case.clone()));
    let checker = &Checker::Trimmed(Box::new(Checker::Exact));
    let source = judgement.source.clone();
    let submission = Submission::new(judge.runner, judge.problem, row.name().into(), source);
    let strict = Judge { checker, ..judge }.judge_on(&submission, &cases);
    Some(strict.ok()?.verdict == Verdict::WrongAnswer)
}
