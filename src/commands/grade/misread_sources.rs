//! Gives no mark to a failure that may come from how a source was saved: as a document under a
//! source's name, in an encoding that had to be guessed, or with an obstacle that judging has found.

use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::program::{SavedFile, documents};
use crate::support::text;
use crate::support::verdict::Verdict;

pub fn withhold(rows: &mut [GradeRow]) {
    for row in rows.iter_mut().filter(|row| row.has_lost_points()) {
        // The checker's message quotes where the output and the answer differ.
        let differs_outside_ascii = row.judgement().is_some_and(|judgement| {
            judgement.verdict == Verdict::WrongAnswer
                && judgement
                    .message
                    .contains(|c: char| !c.is_ascii() && c != '…')
        });
        let fault_of = |file: &SavedFile| {
            let name = text::name(&file.name);
            if !row.files.contains(&name) {
                return None;
            }
            let source = file.lossy_text();
            if let Some(format) = documents::format_of(&source) {
                let help = format!("save its code as plain text in {name}");
                return Some((format!("{name} is {format}, and not a source"), help));
            }
            let may_be_misread = file.has_guessed_encoding()
                && (differs_outside_ascii || has_stray_backslash(&source));
            let why = format!("{name} is not in UTF-8, and its text may have been misread");
            may_be_misread.then(|| (why, format!("save {name} as UTF-8")))
        };
        let obstacle = || {
            let why = row.judgement()?.obstacle.clone()?;
            Some((why, "correct that, and grade again".into()))
        };
        if let Some((why, help)) = row.all_files.iter().find_map(fault_of).or_else(obstacle) {
            row.withhold_for(RivalFiles::refusal(why, vec![help]));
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
