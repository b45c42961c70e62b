//! Gives no mark to a function that is right only on its first call. Each case has a process of its own,
//! which hides a global or a default argument that is never reset.

use super::withhold_doubted;
use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::judge::{Judge, Submission};

const WHY: &str = "the function is right only on its first call: look for a global or a default argument that it or its trial code changes";

pub fn withhold(judge: Judge, rows: &mut [GradeRow]) {
    withhold_doubted(rows, |row| {
        let points = row.points().filter(|&points| points > 0.0)?;
        let judgement = row.judgement()?;
        let source = judgement.source.clone();
        let submission = Submission::new(judge.runner, judge.problem, row.name().into(), source);
        let keeps_state = judge.fails_a_second_call(&submission, judgement).ok()?;
        let note =
            format!("with one call in each process it earns {points}: decide whether that stands");
        keeps_state.then(|| RivalFiles::refusal(WHY.into(), vec![note]))
    });
}
