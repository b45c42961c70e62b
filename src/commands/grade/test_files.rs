//! Gives no mark for a function that only a test defines. It may be the reference that the test
//! compares the student's own with.

use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus};
use crate::program;
use crate::support::text;

pub fn withhold(rows: &mut [GradeRow]) {
    for row in rows.iter_mut().filter(|row| row.points() > Some(0.0)) {
        if let Some(test) = judged_test(row) {
            row.withhold_for(RivalFiles {
                status: RowStatus::SeveralPrograms,
                why: format!("the function is defined in {test}, which is a test of another file"),
                names: Vec::new(),
                notes: vec![
                    "rename that file if the function is the student's own, or else remove it"
                        .into(),
                ],
            });
        }
    }
}

/// The name of the judged file, if it is called a test and imports another of the student's files.
fn judged_test(row: &GradeRow) -> Option<String> {
    let source = &row.judgement()?.source;
    let name = source.entry().real_name.as_ref()?;
    let stem = program::stem(name).to_lowercase();
    let mut words = stem.split(|c: char| !c.is_alphabetic());
    words.find(|word| ["test", "tests"].contains(word))?;
    let imports = program::imports(&source.entry().text(), &source.language).join(" ");
    let imported = Vec::from_iter(imports.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let mut stems = row.all_files.iter().map(|file| program::stem(&file.name));
    stems
        .any(|stem| imported.contains(&&*stem))
        .then(|| text::inline(text::name(name)))
}
