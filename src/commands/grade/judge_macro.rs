//! Gives no mark to a program that earns more if `ONLINE_JUDGE` is not defined. Its author's build does not
//! define it, and `#ifdef` in place of `#ifndef` goes unnoticed there.

use super::spare_programs::earns_more_as;
use super::withhold_doubted;
use crate::judge::Judge;
use crate::judge::outcome::{GradeRow, RivalFiles};

const MACRO: &str = "ONLINE_JUDGE";
const WHY: &str = "the program fails only because the judge defines `ONLINE_JUDGE`";

pub fn withhold(judge: Judge, rows: &mut [GradeRow]) {
    withhold_doubted(rows, |row| {
        let source = &row.judgement().filter(|_| row.has_lost_points())?.source;
        let undefined = source.rewritten(|code| code.replace(MACRO, "JUROR_UNDEFINED"))?;
        let note = "decide whether that costs points".into();
        earns_more_as(judge, row, undefined).then(|| RivalFiles::refusal(WHY.into(), vec![note]))
    });
}
