//! The students whom an upload nearly names: with a slip of the keys, in short, or run together with a word.

use super::index::{LONG_NUMBER_LEN, ParsedName, RosterIndex, StudentSet, local_part};
use crate::commands::grade::import::words::{is_number, is_work_word, joined, words};

/// Shorter words are one letter away from too many others.
const MIN_NAME_WORD_LEN: usize = 4;
/// Every word is compared with the whole roster. With more uploads in doubt, it is the wrong roster.
pub const MAX_UPLOADS: usize = 200;

/// Fewer digits are more likely a task's number than the end of an id.
const MIN_ID_END_LEN: usize = 3;

pub struct Spellings(Vec<StudentSpelling>);

struct StudentSpelling {
    /// Only the ids and the words that are long enough to be compared.
    ids: Vec<String>,
    name: Vec<String>,
    /// With the family name first and last.
    initials: Vec<String>,
    /// What a longer word may start or end with, as `adeltafixed` does: the ids, the words of the name, and each of
    /// those words after an initial.
    stems: Vec<String>,
}

impl Spellings {
    pub fn of(roster: &RosterIndex) -> Self {
        let students = roster.entries.iter().map(|entry| &entry.student);
        let spellings = students.map(|student| {
            let ids = student.ids.iter().map(|id| joined(local_part(id)));
            let ids = ids.chain([joined(&student.name)]);
            let mut name = words(&student.name);
            let mut letters = Vec::from_iter(name.iter().filter_map(|word| word.chars().next()));
            let initials = (0..letters.len()).map(|_| {
                letters.rotate_left(1);
                String::from_iter(&letters)
            });
            let ids = Vec::from_iter(ids.filter(|id| id.len() >= LONG_NUMBER_LEN));
            let firsts = name.iter().filter_map(|word| word.chars().next());
            let logins =
                firsts.flat_map(|first| name.iter().map(move |word| format!("{first}{word}")));
            let stems = logins.chain(name.clone()).chain(ids.clone());
            let stems = stems
                .filter(|stem| stem.len() >= MIN_NAME_WORD_LEN)
                .collect();
            name.retain(|word| word.len() >= MIN_NAME_WORD_LEN);
            StudentSpelling {
                ids,
                stems,
                initials: initials.filter(|initials| initials.len() > 1).collect(),
                name,
            }
        });
        Self(spellings.collect())
    }

    /// A slip is a character that is added, left out, wrong, or swapped with the next.
    pub fn nearly_named(&self, parsed: &ParsedName) -> StudentSet {
        let typed = parsed.words.iter().map(|word| word.text.as_str());
        let typed = Vec::from_iter(typed.filter(|word| !is_work_word(word)));
        let is_typed = |word: &String| {
            let mut typed = typed.iter();
            typed.any(|typed| strsim::osa_distance(typed, word) <= 1)
        };
        let is_near = |&index: &usize| {
            let StudentSpelling {
                ids,
                name,
                initials,
                stems,
            } = &self.0[index];
            let is_short_form = |&word: &&str| {
                let is_extended = |stem: &String| {
                    word != stem && (word.starts_with(stem) || word.ends_with(stem))
                };
                initials.iter().any(|initials| initials == word)
                    || stems.iter().any(is_extended)
                    || is_number(word)
                        && word.len() >= MIN_ID_END_LEN
                        && ids.iter().any(|id| id.ends_with(word))
            };
            ids.iter().any(is_typed)
                || !name.is_empty() && name.iter().all(is_typed)
                || typed.iter().any(is_short_form)
        };
        (0..self.0.len()).filter(is_near).collect()
    }
}
