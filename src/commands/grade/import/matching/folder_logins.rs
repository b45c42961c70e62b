//! A short login may also be the name of a course or a section, as `cs` and `cs101` are.

use super::index::{MentionKind, ParsedName, RosterIndex, StudentSet};
use super::{Credit, Doubt, Match};
use crate::commands::grade::import::upload::StudentUpload;
use crate::commands::grade::import::words::joined;
use crate::support::text;

const MAX_LETTERS: usize = 4;

/// Withdraws the credit from a folder that only such a login names, if half of its entries are named
/// after other students.
pub fn confirm(
    upload: &StudentUpload,
    parsed: &ParsedName,
    credit: Credit,
    roster: &RosterIndex,
) -> Match {
    let [login] = &parsed.mentions[..] else {
        return Ok(credit);
    };
    let words = &parsed.words[login.span.clone()];
    let name = String::from_iter(words.iter().map(|word| &*word.text));
    let letters = name.chars().filter(|c| c.is_alphabetic()).count();
    if login.kind != MentionKind::Login || letters > MAX_LETTERS || upload.export.is_some() {
        return Ok(credit);
    }
    let others_in = |entry: &String| {
        let mut named = roster.named_in(entry, true);
        named.extend(roster.with_name_word(&joined(entry)).into_iter().flatten());
        Some(named).filter(|named| !named.is_empty() && named.is_disjoint(&credit.students))
    };
    let others: Vec<StudentSet> = upload.inner_names.iter().filter_map(others_in).collect();
    if others.is_empty() || others.len() * 2 < upload.inner_names.len() {
        return Ok(credit);
    }
    let why = format!(
        "`{}` may be a course or a section, since it holds other students' names",
        text::inline(name)
    );
    let candidates = others.into_iter().flatten().chain(credit.students);
    Err(Doubt::new(why, candidates))
}
