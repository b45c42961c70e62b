//! Keeps a name whose encoding was guessed wrongly from crediting another student.
//!
//! A wrong guess keeps the ASCII letters of a word and changes the others, so what is left can spell
//! somebody else: `Renée` can turn into `Ren‚e`, which has the letters of `René`.

use super::index::RosterIndex;
use super::{Credit, Doubt, Match};
use crate::commands::grade::import::upload::StudentUpload;

/// Withdraws a credit that depends on a guess which the roster does not confirm.
pub fn confirm(upload: &StudentUpload, credit: Credit, roster: &RosterIndex) -> Match {
    let has_site_id = upload.export.is_some() && credit.is_by_id;
    if !upload.is_name_guessed || upload.owner.is_ascii() || has_site_id {
        return Ok(credit);
    }
    let named_in_ascii = roster.named_in(&ascii_words(&upload.owner), true);
    let is_confirmed = |student: &usize| {
        let student_name = &roster.entries[*student].student.name;
        let roster_name = credit.group.as_ref().unwrap_or(student_name);
        named_in_ascii.contains(student) || has_same_non_ascii_letters(&upload.owner, roster_name)
    };
    if credit.students.iter().all(is_confirmed) {
        return Ok(credit);
    }
    let why = "its name is not in UTF-8, and may have been misread";
    Err(Doubt::new(why, credit.students))
}

/// `name` without the words that have a character outside ASCII.
fn ascii_words(name: &str) -> String {
    let is_in_word = |c: &char| c.is_ascii_alphabetic() || !c.is_ascii();
    let characters = Vec::from_iter(name.chars());
    characters
        .chunk_by(|a, b| is_in_word(a) && is_in_word(b))
        .map(String::from_iter)
        .map(|word| if word.is_ascii() { word } else { " ".into() })
        .collect()
}

/// Whether `roster_name` has letters outside ASCII, and the guess produced every one of them.
fn has_same_non_ascii_letters(guessed: &str, roster_name: &str) -> bool {
    let guessed = guessed.to_lowercase();
    let mut letters = roster_name.to_lowercase();
    letters.retain(|c| c.is_alphabetic() && !c.is_ascii());
    !letters.is_empty() && letters.chars().all(|letter| guessed.contains(letter))
}
