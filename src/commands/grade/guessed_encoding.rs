//! Gives no mark to a wrong answer that may come from a wrong guess at the source's encoding.

use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus};
use crate::program::SavedFile;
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
        let is_judged = |file: &&SavedFile| {
            row.has_lost_points() && row.files.contains(&text::name(&file.name))
        };
        let may_be_misread = |file: &&SavedFile| {
            file.has_guessed_encoding()
                && (differs_outside_ascii || has_stray_backslash(&file.lossy_text()))
        };
        if let Some(file) = row.all_files.iter().filter(is_judged).find(may_be_misread) {
            let name = text::name(&file.name);
            row.withhold_for(RivalFiles {
                status: RowStatus::Refused,
                why: format!("{name} is not in UTF-8, and its text may have been misread"),
                names: Vec::new(),
                notes: vec![format!("save {name} as UTF-8")],
            });
        }
    }
}

/// In Shift-JIS and Big5, a character may end in the byte for a backslash. Misread, it joins two lines
/// or hides a closing quote.
fn has_stray_backslash(source: &str) -> bool {
    source.match_indices('\\').any(|(at, _)| {
        source[..at].ends_with(|c: char| !c.is_ascii()) && source[at + 1..].starts_with(['\n', '"'])
    })
}
