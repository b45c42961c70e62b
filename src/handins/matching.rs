//! Which student of the roster each hand-in is from. Where that is in doubt, none is chosen.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::archive::is_archive;
use super::exports::Site;
use super::layout::Handin;
use super::roster::{Student, words};
use crate::program;

/// The most words of a file's name that are looked at, and that one name or id can take.
const MOST_WORDS: usize = 24;
/// A shorter number in a file's name is more likely a week's or a copy's.
const SHORTEST_ID: usize = 3;

pub enum Match {
    Student(usize),
    /// The likeliest, though the hand-in's name is not quite theirs.
    Probably(usize),
    Several(Vec<usize>),
    Nobody,
}

type Index = HashMap<String, BTreeSet<usize>>;

struct Matcher<'a> {
    roster: &'a [Student],
    names: Index,
    ids: Index,
    /// In how many hand-ins' names each word is. A common one, such as `hw`, is nobody's name.
    uses: HashMap<String, usize>,
}

pub fn match_all(handins: &[Handin], roster: &[Student]) -> Vec<Match> {
    let mut matcher = Matcher {
        roster,
        names: Index::new(),
        ids: Index::new(),
        uses: HashMap::new(),
    };
    for (place, student) in roster.iter().enumerate() {
        // Sites differ on which name comes first.
        let mut parts = words(&student.name);
        parts.truncate(MOST_WORDS);
        for _ in 0..parts.len() {
            matcher
                .names
                .entry(parts.concat())
                .or_default()
                .insert(place);
            parts.rotate_left(1);
        }
        for id in &student.ids {
            let before_domain = id.split('@').next().unwrap_or(id);
            matcher
                .ids
                .entry(words(before_domain).concat())
                .or_default()
                .insert(place);
        }
    }
    for word in handins.iter().flat_map(name_words) {
        *matcher.uses.entry(word).or_default() += 1;
    }
    let mut matches: Vec<_> = handins.iter().map(|own| matcher.find(own)).collect();
    withdraw_contested(handins, roster, &mut matches);
    matches
}

/// Hand-ins are put together only where they are surely one student's. Two ids in an export are two
/// people, of whom the roster lists one.
fn withdraw_contested(handins: &[Handin], roster: &[Student], matches: &mut [Match]) {
    let mut claims = HashMap::<usize, Vec<Option<&String>>>::new();
    let id = |place: usize| handins[place].export.as_ref().map(|(_, id)| id);
    for (own, found) in matches.iter().enumerate() {
        if let Match::Student(place) | Match::Probably(place) = found {
            claims.entry(*place).or_default().push(id(own));
        }
    }
    for (own, found) in matches.iter_mut().enumerate() {
        let is_outclaimed = |place: usize| {
            let is_listed = |id: &String| {
                roster[place]
                    .ids
                    .iter()
                    .any(|listed| words(listed).last() == Some(id))
            };
            let mut rivals = claims[&place].iter().flatten();
            id(own).is_some_and(|id| !is_listed(id) && rivals.any(|rival| *rival != id))
        };
        match *found {
            Match::Student(place) if is_outclaimed(place) => *found = Match::Several(vec![place]),
            Match::Probably(place) if claims[&place].len() > 1 => {
                *found = Match::Several(vec![place])
            }
            _ => {}
        }
    }
}

fn name_words(handin: &Handin) -> Vec<String> {
    let path = Path::new(&handin.name);
    let is_file = matches!(&handin.contents.files[..], [first, ..] if path.ends_with(&first.name));
    let own = match handin.export.is_none() && (is_file || is_archive(&handin.name)) {
        true => path.with_file_name(program::stem(path)),
        false => path.to_owned(),
    };
    let mut parts = words(&own.to_string_lossy());
    parts.truncate(MOST_WORDS);
    parts
}

fn one_of(places: impl IntoIterator<Item = usize>, only: impl Fn(usize) -> Match) -> Match {
    match Vec::from_iter(places)[..] {
        [] => Match::Nobody,
        [place] => only(place),
        ref several => Match::Several(several.to_vec()),
    }
}

impl Matcher<'_> {
    fn find(&self, handin: &Handin) -> Match {
        let parts = name_words(handin);
        let found = match &handin.export {
            Some((site, id)) => self.find_in_export(&parts.concat(), *site, &words(id).concat()),
            None => self.find_by_file_name(&parts),
        };
        match found {
            // Of two students with the same names the other way round, the one with this order.
            Match::Several(places) => {
                let is_exact = |place: &&usize| words(&self.roster[**place].name) == parts;
                match places.iter().filter(is_exact).collect::<Vec<_>>()[..] {
                    [&only] => Match::Student(only),
                    _ => Match::Several(places),
                }
            }
            // Moodle can put a group's name in front.
            Match::Nobody if handin.export.is_some() => {
                let rest = handin
                    .name
                    .split_once('-')
                    .map(|(_, rest)| words(rest).concat());
                let places = rest.and_then(|rest| self.names.get(&rest));
                one_of(places.into_iter().flatten().copied(), Match::Probably)
            }
            found => found,
        }
    }

    /// A site's own numbers can equal a roster's by chance, so the name comes first.
    fn find_in_export(&self, name: &str, site: Site, id: &str) -> Match {
        let lookup = |index: &Index, key: &str| index.get(key).cloned().unwrap_or_default();
        let (by_name, by_id) = (lookup(&self.names, name), lookup(&self.ids, id));
        // As Moodle's grading worksheet has it.
        let by_participant = lookup(&self.ids, &format!("participant{id}"));
        match site {
            Site::Moodle if !by_participant.is_empty() => one_of(by_participant, Match::Student),
            _ if !by_name.is_disjoint(&by_id) => one_of(&by_name & &by_id, Match::Student),
            Site::Canvas if by_name.is_empty() => one_of(by_id, Match::Probably),
            _ => one_of(by_name, Match::Student),
        }
    }

    fn find_by_file_name(&self, parts: &[String]) -> Match {
        let by_name = longest_in(parts, &self.names, 1);
        let by_id = longest_in(parts, &self.ids, SHORTEST_ID);
        if !by_name.is_disjoint(&by_id) {
            return one_of(&by_name & &by_id, Match::Student);
        }
        // A login may well be only a family name, so it is no surer than a name.
        let has_a_number =
            |key: &String| key.contains(char::is_numeric) && self.ids.contains_key(key);
        if !by_id.is_empty()
            && spellings(parts).any(|key| key.len() >= SHORTEST_ID && has_a_number(&key))
        {
            return one_of(&by_name | &by_id, Match::Student);
        }
        one_of(&by_name | &by_id, |place| {
            let Student { name, ids } = &self.roster[place];
            let name = words(name).concat();
            let is_in_an_id = |word| {
                ids.iter()
                    .any(|id| words(id).contains(word) || words(id).concat() == *word)
            };
            let could_be_anothers = |word: &String| match word.starts_with(char::is_numeric) {
                true => word.len() > SHORTEST_ID && ids.iter().any(|id| id.len() == word.len()),
                false => !name.contains(word) && name.len() != word.len(),
            };
            match parts
                .iter()
                .any(|word| self.uses[word] == 1 && !is_in_an_id(word) && could_be_anothers(word))
            {
                true => Match::Probably(place),
                false => Match::Student(place),
            }
        })
    }
}

fn spellings(parts: &[String]) -> impl Iterator<Item = String> {
    (1..=parts.len()).flat_map(|count| parts.windows(count).map(<[String]>::concat))
}

/// The students under the longest keys that some neighbouring words spell.
fn longest_in(parts: &[String], index: &Index, shortest: usize) -> BTreeSet<usize> {
    let whole = parts.concat();
    let known: Vec<_> = spellings(parts)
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
