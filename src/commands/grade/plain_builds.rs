//! Gives no mark to a program that earns more without the judge's own compiler flags. Its behaviour is
//! undefined, and its author has seen it work.

use super::spare_programs::earns_more_as;
use super::withhold_doubted;
use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::judge::{Judge, Judgement, Submission};
use crate::program::Source;
use crate::support::limits::Limits;
use crate::support::verdict::Verdict;

const WHY: &str = "the program works only by chance: it fails here, and not in a plain build without optimisation";
const USUAL_CAUSES: &str =
    "look for a missing `return`, an unset variable or an index out of bounds";

pub fn withhold(judge: Judge, rows: &mut [GradeRow]) {
    let runner = &judge.runner.with_listener(|_| {});
    withhold_doubted(rows, |row| doubt_about(Judge { runner, ..judge }, row));
}

fn doubt_about(judge: Judge, row: &GradeRow) -> Option<RivalFiles> {
    let judgement = row.judgement().filter(|_| row.has_lost_points())?;
    let source = judgement.source.built_plainly()?;
    if !passes_a_failed_case(judge, judgement, &source)? {
        return None;
    }
    let cause = judgement
        .failure
        .as_ref()
        .and_then(|detail| detail.causes.first());
    let hint = cause.map_or(USUAL_CAUSES, |cause| &cause.public_message);
    earns_more_as(judge, row, source).then(|| {
        let notes = vec![
            format!("{}: {}", judgement.verdict.code(), row.reason()),
            "decide whether that costs points".into(),
        ];
        RivalFiles::refusal(format!("{WHY}; {hint}"), notes)
    })
}

/// The failed cases come first, since most failures are plain mistakes, and a plain build is slow.
fn passes_a_failed_case(judge: Judge, judgement: &Judgement, plain: &Source) -> Option<bool> {
    let failed = Some(judge.costly_failures(judgement)).filter(|cases| !cases.is_empty())?;
    let name = judgement.name.clone();
    let mut submission = Submission::new(judge.runner, judge.problem, name, plain.clone());
    // A program that is close to the limit in either build is only slow.
    if judgement.verdict == Verdict::TimeLimitExceeded {
        submission = submission.with_limits(Limits {
            time: judgement.limits.time / 2,
            ..judgement.limits
        });
    }
    Some(judge.judge_on(&submission, &failed).ok()?.passed() > 0)
}
