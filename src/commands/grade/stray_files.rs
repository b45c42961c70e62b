//! Gives no mark to a program that earns more without a file that juror put into its build. An exercise
//! called `strlen.c` or `string-1.py` can take the place of the standard library's code.

use std::slice;

use super::spare_programs::earns_more_as;
use super::withhold_doubted;
use crate::judge::Judge;
use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus};
use crate::program::SourceFile;
use crate::support::text;

/// How many files are left out one at a time. Each costs a build.
const MAX_SINGLE_FILES: usize = 8;
const WHY: &str = "the program earns more without a file that may belong to other work";

pub fn withhold(judge: Judge, rows: &mut [GradeRow]) {
    withhold_doubted(rows, |row| doubt_about(judge, row));
}

fn doubt_about(judge: Judge, row: &GradeRow) -> Option<RivalFiles> {
    let source = &row.judgement().filter(|_| row.has_lost_points())?.source;
    let guessed = source.guessed_files();
    let singles = guessed.iter().take(MAX_SINGLE_FILES).map(slice::from_ref);
    let all = (guessed.len() > 1).then_some(&guessed[..]);
    let is_stray = |files: &&[&SourceFile]| earns_more_as(judge, row, source.without(files));
    let strays = singles.chain(all).find(is_stray)?;
    let names = strays.iter().filter_map(|file| file.real_name.as_ref());
    let names = Vec::from_iter(names.map(text::name));
    let note = format!(
        "if {} is no part of this program, remove it and grade again",
        names.join(" or ")
    );
    Some(RivalFiles {
        status: RowStatus::SeveralPrograms,
        why: WHY.into(),
        names,
        notes: vec![note],
    })
}
