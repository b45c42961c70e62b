//! Gives no mark to a wrong answer that may come from a wrong guess at the source's encoding.

use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus};
use crate::support::text;
use crate::support::verdict::Verdict;

pub fn withhold(rows: &mut [GradeRow]) {
    for row in rows {
        // The checker's message quotes where the output and the answer differ.
        let differs_outside_ascii = row.judgement().is_some_and(|judgement| {
            judgement.verdict == Verdict::WrongAnswer
                && judgement
                    .message
                    .contains(|c: char| !c.is_ascii() && c != '…')
        });
        let mut judged = row
            .all_files
            .iter()
            .filter(|file| differs_outside_ascii && row.files.contains(&text::name(&file.name)));
        if let Some(file) = judged.find(|file| file.has_guessed_encoding()) {
            let name = text::name(&file.name);
            row.withhold_for(RivalFiles {
                status: RowStatus::Refused,
                why: format!(
                    "{name} is not in UTF-8, and the text that it prints may have been misread"
                ),
                names: Vec::new(),
                notes: vec![format!("save {name} as UTF-8")],
            });
        }
    }
}
