//! Which student of the roster each hand-in is from. Where that is in doubt, none is chosen.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::layout::Handin;
use super::roster::{Student, words};
use crate::program;

/// The most words of a file's name that are looked at, and that one name or id can take.
const MOST_WORDS: usize = 24;
/// A shorter number in a file's name is more likely a week's or a copy's.
const SHORTEST_ID: usize = 3;

pub enum Match {
    Student(usize),
    Several(Vec<usize>),
    Nobody,
}

type Index = HashMap<String, BTreeSet<usize>>;

pub fn match_all(handins: &[Handin], roster: &[Student]) -> Vec<Match> {
    let (mut names, mut ids) = (Index::new(), Index::new());
    for (place, student) in roster.iter().enumerate() {
        // Sites differ on which name comes first.
        let mut parts = words(&student.name);
        parts.truncate(MOST_WORDS);
        for _ in 0..parts.len() {
            names.entry(parts.concat()).or_default().insert(place);
            parts.rotate_left(1);
        }
        for id in &student.ids {
            let before_domain = id.split('@').next().unwrap_or(id);
            ids.entry(words(before_domain).concat())
                .or_default()
                .insert(place);
        }
    }
    let mut matches: Vec<_> = handins
        .iter()
        .map(|own| match_one(own, &names, &ids))
        .collect();

    // Two ids in an export are two people, of whom the roster lists one.
    let mut claims = HashMap::<usize, BTreeSet<&String>>::new();
    for (handin, found) in handins.iter().zip(&matches) {
        if let Match::Student(place) = found {
            claims.entry(*place).or_default().extend(&handin.id);
        }
    }
    for (handin, found) in handins.iter().zip(&mut matches) {
        if let Match::Student(place) = *found
            && claims[&place].len() > 1
            && !handin
                .id
                .as_ref()
                .is_some_and(|id| roster[place].ids.contains(id))
        {
            *found = Match::Several(vec![place]);
        }
    }
    matches
}

fn match_one(handin: &Handin, names: &Index, ids: &Index) -> Match {
    let lookup = |index: &Index, key: String| index.get(&key).cloned().unwrap_or_default();
    let (by_name, by_id) = match &handin.id {
        Some(id) => {
            let name = words(&handin.name).concat();
            (lookup(names, name), lookup(ids, words(id).concat()))
        }
        None => {
            let path = Path::new(&handin.name);
            let is_file =
                matches!(&handin.contents.files[..], [first, ..] if path.ends_with(&first.name));
            let own = match is_file {
                true => path.with_file_name(program::stem(path)),
                false => path.to_owned(),
            };
            let mut parts = words(&own.to_string_lossy());
            parts.truncate(MOST_WORDS);
            (
                longest_in(&parts, names, 1),
                longest_in(&parts, ids, SHORTEST_ID),
            )
        }
    };
    let both: Vec<_> = by_name.intersection(&by_id).copied().collect();
    // An export's own numbers can equal a roster's by chance, so the name comes first there.
    let found = match (both.is_empty(), by_name.is_empty()) {
        (false, _) => both,
        (_, true) => Vec::from_iter(by_id),
        _ if handin.id.is_some() => Vec::from_iter(by_name),
        _ => by_name.union(&by_id).copied().collect(),
    };
    match found[..] {
        [] => Match::Nobody,
        [only] => Match::Student(only),
        _ => Match::Several(found),
    }
}

/// The students under the longest keys that some neighbouring words spell.
fn longest_in(parts: &[String], index: &Index, shortest: usize) -> BTreeSet<usize> {
    let spelled = (1..=parts.len()).flat_map(|count| parts.windows(count).map(<[String]>::concat));
    let whole = parts.concat();
    let known: Vec<_> = spelled
        .filter(|key| (key.len() >= shortest || *key == whole) && index.contains_key(key))
        .collect();
    let is_part_of_another = |key: &String| {
        known
            .iter()
            .any(|other| other != key && other.contains(key))
    };
    let kept = known.iter().filter(|key| !is_part_of_another(key));
    kept.flat_map(|key| &index[key]).copied().collect()
}
