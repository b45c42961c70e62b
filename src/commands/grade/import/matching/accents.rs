//! Keeps a name with other accents from crediting a student: Hùng and Hưng are two people.
//!
//! A name that was typed without its accents still matches.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::index::RosterIndex;
use super::{Credit, Doubt, Match};
use crate::commands::grade::import::tree::composed;
use crate::commands::grade::import::upload::StudentUpload;
use crate::commands::grade::import::words::joined;

/// Withdraws a credit by name alone, if the roster has a word of that name with other accents.
pub fn confirm(upload: &StudentUpload, credit: Credit, roster: &RosterIndex) -> Match {
    if credit.is_by_id || credit.group.is_some() {
        return Ok(credit);
    }
    let written = accented_words(&upload.owner);
    let is_disputed = |student: &usize| {
        let listed = accented_words(&roster.entries[*student].student.name);
        let mut unlisted = written.iter().filter(|word| !listed.contains(word));
        unlisted.any(|word| listed.iter().any(|other| joined(other) == joined(word)))
    };
    if credit.students.iter().any(is_disputed) {
        let why = "its name has other accents than the roster's";
        return Err(Doubt::new(why, credit.students));
    }
    Ok(credit)
}

fn accented_words(name: &str) -> Vec<String> {
    let name = composed(&name.to_lowercase());
    let words = name.split(|c: char| !c.is_alphabetic());
    let accented = words.filter(|word| word.nfd().any(is_combining_mark));
    accented.map(String::from).collect()
}
