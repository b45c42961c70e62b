//! Gives no mark to a C program that does not compile, and earns points as C++. `g++` and some IDEs build
//! a `.c` file as C++, and so does `gcc` if it is called `.C`.

use std::path::Path;

use super::spare_programs::earns_more_as;
use super::withhold_doubted;
use crate::judge::Judge;
use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::program::Source;
use crate::support::verdict::Verdict;

const WHY: &str = "the program compiles only as C++, and it was sent as C";

pub fn withhold(judge: Judge, rows: &mut [GradeRow]) {
    withhold_doubted(rows, |row| doubt_about(judge, row));
}

fn doubt_about(judge: Judge, row: &GradeRow) -> Option<RivalFiles> {
    let judgement = row.judgement()?;
    let is_c = judgement.source.language.owns(Path::new("main.c"));
    if judgement.verdict != Verdict::CompileError || !is_c {
        return None;
    }
    let source = Source {
        language: judge
            .runner
            .languages()
            .of_file("main.cpp".as_ref())?
            .clone(),
        ..judgement.source.clone()
    };
    let note = "if C++ is allowed, give it the extension .cpp and grade again".into();
    earns_more_as(judge, row, source).then(|| RivalFiles::refusal(WHY.into(), vec![note]))
}
