//! Gives no mark to a function that is right only on its first call. Each case has a process of its own,
//! which hides a global or a default argument that is never reset.

use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::judge::{Judge, Submission};
use crate::support::parallel;

const WHY: &str = "the function is right only on its first call: look for a global or a default argument that it changes";

pub fn withhold(judge: Judge, rows: &mut [GradeRow]) {
    let keeps_state = parallel::map(rows, |row| {
        let judgement = row.judgement().filter(|_| row.points() > Some(0.0))?;
        let source = judgement.source.clone();
        let submission = Submission::new(judge.runner, judge.problem, row.name().into(), source);
        judge.fails_a_second_call(&submission, judgement).ok()
    });
    for (row, keeps_state) in rows.iter_mut().zip(keeps_state) {
        if keeps_state == Some(true) {
            let note = format!(
                "with one call in each process it earns {}: decide whether that stands",
                row.points().unwrap_or_default()
            );
            row.withhold_for(RivalFiles::refusal(WHY.into(), vec![note]));
        }
    }
}
