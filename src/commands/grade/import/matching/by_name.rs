//! Credits a file or a folder by its name. The name must hold an id or a whole name from the
//! roster, and no word that suggests somebody else.

use std::collections::{HashMap, HashSet};

use super::index::{
    LONG_NUMBER_LEN, Mention, MentionKind, ParsedName, RosterIndex, StudentSet, is_named,
    is_numbered, local_part,
};
use super::{Credit, Doubt, Match};
use crate::commands::grade::import::roster::RosterEntry;
use crate::commands::grade::import::words::{Word, is_number, is_work_word, words};
use crate::support::text;

/// The longest run of letters that is taken for a tag when a number follows it, as in `cs101`.
const MAX_TAG_LEN: usize = 4;
/// The same, where the letters could well be part of a name or a login.
const MAX_SHORT_TAG_LEN: usize = 2;
/// A word that appears beside this many students' names belongs to the class, not to a person.
pub const MIN_SHARERS: usize = 3;

/// The words that uploads have besides a student's name or long id, such as the course's name.
#[derive(Default)]
pub struct SharedWords {
    /// The students that each word was seen beside.
    beside: HashMap<String, HashSet<usize>>,
    /// The students whose uploads have only a short id, and no name.
    known_by_short_id: HashSet<usize>,
    /// The students whose uploads have only a login.
    known_by_login: HashSet<usize>,
    uploads: usize,
}

impl SharedWords {
    pub fn add(&mut self, parsed: &ParsedName) {
        self.uploads += 1;
        let mut mentions = Vec::from_iter(&parsed.mentions);
        if mentions
            .iter()
            .any(|mention| mention.kind != MentionKind::ShortNumber)
        {
            mentions.retain(|mention| mention.kind != MentionKind::ShortNumber);
        }
        let Some(&student) = mentions
            .first()
            .and_then(|mention| mention.students.first())
        else {
            return;
        };
        if mentions[0].kind == MentionKind::ShortNumber {
            self.known_by_short_id.insert(student);
        }
        if mentions[0].kind == MentionKind::Login {
            self.known_by_login.insert(student);
        }
        for index in parsed.words_outside(&mentions) {
            let word = parsed.words[index].text.clone();
            self.beside.entry(word).or_default().insert(student);
        }
    }

    fn is_shared(&self, word: &str, roster: &RosterIndex) -> bool {
        let sharers = self.beside.get(word).map_or(0, HashSet::len);
        let is_in_most = sharers * 2 > self.uploads;
        if roster.with_name_word(word).is_some() || roster.has_id(word) {
            sharers >= MIN_SHARERS && is_in_most
        } else {
            sharers >= MIN_SHARERS || sharers > 1 && is_in_most
        }
    }

    /// What else a login of one word may be, when nothing else points to its student.
    fn doubt_about_login(
        &self,
        word: &str,
        student: usize,
        roster: &RosterIndex,
    ) -> Option<String> {
        if roster.is_problem_word(word) {
            return Some("may stand for the problem".into());
        }
        // `adelta` and `ad` are hardly anything but Alpha Delta's login. `sum` is a word too.
        let name = words(&roster.entries[student].student.name);
        let is_inside = |part: &String| part.len() > MAX_SHORT_TAG_LEN && word.contains(part);
        let is_initial = |letter| name.iter().any(|part| part.starts_with(letter));
        let is_plainly_a_login = roster.with_name_word(word).is_none()
            && match word.len() {
                1 => true,
                MAX_SHORT_TAG_LEN => word.chars().all(is_initial),
                _ => name.iter().any(is_inside),
            };
        (self.is_only_login(student) && !is_plainly_a_login)
            .then(|| "may not be a login, since no other upload is named by one".into())
    }

    fn is_only_login(&self, student: usize) -> bool {
        self.uploads > 1 && self.known_by_login.iter().all(|&other| other == student)
    }

    fn is_beside_another(&self, word: &str, student: usize) -> bool {
        let mut sharers = self.beside.get(word).into_iter().flatten();
        sharers.any(|&other| other != student)
    }
}

pub fn find(parsed: &ParsedName, roster: &RosterIndex, shared: &SharedWords) -> Match {
    let first_word = |mention: &Mention| parsed.words[mention.span.start].text.as_str();
    let is_course_number = |mention: &Mention| {
        mention.kind == MentionKind::ShortNumber
            && parsed.words.len() > 1
            && shared.is_shared(first_word(mention), roster)
    };
    let mut mentions = Vec::from_iter(&parsed.mentions);
    mentions.retain(|mention| !is_course_number(mention));
    let student = only_student(&mentions, parsed, roster)?;
    let evidence = Evidence {
        parsed,
        mentions: &mentions,
        entry: &roster.entries[student],
    };
    let contradicts = |&index: &usize| {
        let word = &parsed.words[index].text;
        !shared.is_shared(word, roster) && evidence.is_contradicted_by(index, roster)
    };
    let others = parsed.words_outside(&mentions);
    let other_words = others.iter().map(|&index| &parsed.words[index].text);
    let holders = other_words
        .filter(|word| !shared.is_shared(word, roster))
        .filter_map(|word| roster.with_name_word(word).filter(|all| all.len() == 1));
    let mut also_named = StudentSet::from_iter(holders.flatten().copied());
    also_named.extend(evidence.shortened_ids(roster, shared));
    also_named.remove(&student);
    if let Some(index) = others.iter().copied().find(contradicts) {
        let word = &parsed.words[index].text;
        let candidates = also_named.into_iter().chain([student]);
        let why = format!(
            "`{}` in its name may mean somebody else",
            text::inline(word)
        );
        return Err(Doubt::new(why, candidates));
    }
    if let Some(namesakes) = evidence.numbered_namesakes(roster) {
        let why = "its number may stand for the end of another student's name";
        return Err(Doubt::new(why, namesakes.into_iter().chain([student])));
    }
    if let Some(namesake) = evidence.namesake_by_initial(roster) {
        let why = "a letter in it may stand for another student's middle name";
        return Err(Doubt::new(why, [student, namesake]));
    }
    let doubt = match mentions[..] {
        [only] if only.kind == MentionKind::ShortNumber => {
            evidence.doubt_about_short_id(only, !others.is_empty(), student, shared)
        }
        [only] if only.kind == MentionKind::Login && evidence.is_one_word(only) => {
            shared.doubt_about_login(first_word(only), student, roster)
        }
        _ => None,
    };
    if let Some(doubt) = doubt {
        let why = format!("`{}` {doubt}", first_word(mentions[0]));
        return Err(Doubt::new(why, [student]));
    }
    let numbers = others.iter().map(|&index| &parsed.words[index].text);
    let mut numbers = numbers.filter(|word| is_number(word) && word.len() > LONG_NUMBER_LEN);
    Ok(Credit {
        is_by_id: mentions
            .iter()
            .any(|mention| mention.kind != MentionKind::Name),
        unlisted_id: numbers
            .find(|word| !shared.is_shared(word, roster))
            .cloned(),
        possible_partners: also_named,
        ..Credit::to(student)
    })
}

/// Whether the word at `index` is the year of a date such as `2026-10-04` or `4.10.2026`.
fn is_year_of_date(words: &[Word], index: usize) -> bool {
    let is_day_or_month = |word: &Word| is_number(&word.text) && word.text.len() <= 2;
    let starts = [index.checked_sub(2), Some(index + 1)]
        .into_iter()
        .flatten();
    let mut pairs = starts.filter_map(|start| words.get(start..start + 2));
    words[index].text.len() == 4 && pairs.any(|pair| pair.iter().all(is_day_or_month))
}

/// The one student whom all the mentions can mean.
pub fn only_student(
    mentions: &[&Mention],
    parsed: &ParsedName,
    roster: &RosterIndex,
) -> Result<usize, Doubt> {
    let Some((first, rest)) = mentions.split_first() else {
        let why = "its name has no id or whole name from the roster";
        return Err(Doubt::new(why, nearest_students(parsed, roster)));
    };
    let is_in_all = |student: &usize| {
        rest.iter()
            .all(|mention| mention.students.contains(student))
    };
    let common: Vec<_> = first.students.iter().copied().filter(is_in_all).collect();
    match common[..] {
        [student] => Ok(student),
        [] => {
            let all = mentions
                .iter()
                .flat_map(|mention| mention.students.iter().copied());
            Err(Doubt::new("its name points to different students", all))
        }
        _ => Err(Doubt::new("its name fits more than one student", common)),
    }
}

/// The students who share the most words with a name.
fn nearest_students(parsed: &ParsedName, roster: &RosterIndex) -> StudentSet {
    let mut shared = HashMap::<usize, usize>::new();
    for word in parsed.words.iter().filter(|word| word.text.len() > 1) {
        for &student in roster.with_name_word(&word.text).into_iter().flatten() {
            *shared.entry(student).or_default() += 1;
        }
    }
    if shared.is_empty() {
        let words = parsed.words.iter();
        return words
            .flat_map(|word| with_initial(&word.text, roster))
            .collect();
    }
    let max_count = shared.values().copied().max();
    shared.retain(|_, count| Some(*count) == max_count);
    shared.into_keys().collect()
}

/// The students whom a word may stand for, as `adelta` and `alphad` do for Alpha Delta.
pub fn with_initial(word: &str, roster: &RosterIndex) -> StudentSet {
    let [mut after_first, mut before_last] = [word.chars(), word.chars()];
    let initials = [after_first.next(), before_last.next_back()];
    let mut found = StudentSet::new();
    for (initial, rest) in initials
        .into_iter()
        .zip([after_first.as_str(), before_last.as_str()])
    {
        let has_initial = |&&student: &&usize| {
            let name = words(&roster.entries[student].student.name);
            name.iter()
                .any(|part| part != rest && part.chars().next() == initial)
        };
        found.extend(
            roster
                .with_name_word(rest)
                .into_iter()
                .flatten()
                .filter(has_initial),
        );
    }
    found
}

/// What in a name points to one student.
struct Evidence<'a> {
    parsed: &'a ParsedName,
    mentions: &'a [&'a Mention],
    entry: &'a RosterEntry,
}

impl Evidence<'_> {
    fn has(&self, kind: MentionKind) -> bool {
        self.mentions.iter().any(|mention| mention.kind == kind)
    }

    /// The students whom `sigma_nu_2` may also mean, such as Sigma Nu II.
    fn numbered_namesakes(&self, roster: &RosterIndex) -> Option<StudentSet> {
        let [only] = self.mentions else { return None };
        let number = self.parsed.words.get(only.span.end)?;
        let suffixes: &[_] = match number.text.as_str() {
            _ if only.kind != MentionKind::Name => return None,
            "2" => &["ii", "jr"],
            "3" => &["iii"],
            "4" => &["iv"],
            _ => return None,
        };
        let name = &self.entry.student.name;
        let mut called = suffixes
            .iter()
            .map(|suffix| roster.called(&format!("{name} {suffix}")));
        called.find(|students| !students.is_empty())
    }

    /// The student whom `delta_alpha_b` may also mean, such as Alpha Bravo Delta. `b` may be a problem's label too.
    fn namesake_by_initial(&self, roster: &RosterIndex) -> Option<usize> {
        if self
            .mentions
            .iter()
            .any(|mention| mention.kind != MentionKind::Name)
        {
            return None;
        }
        let name = words(&self.entry.student.name);
        let typed = &self.parsed.words;
        let is_initial_typed = |word: &String| {
            (0..typed.len()).any(|at| {
                typed[at].text.chars().count() == 1
                    && word.starts_with(&typed[at].text)
                    && !is_numbered(typed, at)
            })
        };
        let mut sharers = roster.with_name_word(name.first()?)?.iter().copied();
        sharers.find(|&other| {
            let longer = words(&roster.entries[other].student.name);
            name.iter().all(|word| longer.contains(word))
                && longer
                    .iter()
                    .any(|word| !name.contains(word) && is_initial_typed(word))
        })
    }

    /// The students whose id differs from a mentioned one only in the digits that follow it, as in `2024003_04`.
    fn shortened_ids(&self, roster: &RosterIndex, shared: &SharedWords) -> StudentSet {
        let words = &self.parsed.words;
        let completed = |mention: &&Mention| {
            let id = &words[mention.span.end - 1].text;
            let end = &words.get(mention.span.end)?.text;
            let is_short_form = mention.kind == MentionKind::LongNumber
                && is_number(end)
                && end.len() > 1
                && !shared.is_shared(end, roster);
            let start = id.get(..id.len().checked_sub(end.len())?)?;
            is_short_form.then(|| roster.named_in(&format!("{start}{end}"), false))
        };
        self.mentions
            .iter()
            .filter_map(completed)
            .flatten()
            .collect()
    }

    /// Whether a login is one word, perhaps with a small number, as `sum` and `ps3` are.
    fn is_one_word(&self, login: &Mention) -> bool {
        match &self.parsed.words[login.span.clone()] {
            [_] => true,
            [_, number] => is_number(&number.text) && number.text.len() <= 2,
            _ => false,
        }
    }

    /// What else a short id may be, when nothing else points to its student.
    fn doubt_about_short_id(
        &self,
        mention: &Mention,
        has_other_words: bool,
        student: usize,
        shared: &SharedWords,
    ) -> Option<String> {
        let id = &self.parsed.words[mention.span.start].text;
        let do_others_use_ids = shared
            .known_by_short_id
            .iter()
            .any(|&other| other != student);
        let is_like_a_year = id.len() == 4 && id.starts_with("20") && self.parsed.words.len() > 1;
        if has_other_words && shared.is_beside_another(id, student) {
            Some("is in other students' file names too".into())
        } else if let Some(work) = self.work_numbered_by(mention)
            && !shared.is_beside_another(work, student)
        {
            Some(format!("may be the number of the {work}"))
        } else if is_year_of_date(&self.parsed.words, mention.span.start) {
            Some("may be the year of a date".into())
        } else {
            (is_like_a_year && !do_others_use_ids).then(|| "may be a year".into())
        }
    }

    /// The word before a short id, if the id may be its number, as in `lab_101`.
    fn work_numbered_by(&self, mention: &Mention) -> Option<&str> {
        let index = mention.span.start.checked_sub(1)?;
        let word = &self.parsed.words[index].text;
        let mut problem_spans = self.parsed.problem_spans.iter();
        let is_work = is_work_word(word)
            && !words(&self.entry.student.name).contains(word)
            && !problem_spans.any(|span| span.contains(&index));
        is_work.then_some(word)
    }

    fn id_words(&self) -> impl Iterator<Item = String> {
        let unnamed = (!is_named(self.entry)).then_some(&self.entry.student.name);
        let ids = self.entry.student.ids.iter().chain(unnamed);
        ids.flat_map(|id| words(local_part(id)))
    }

    /// Whether the word at `index`, which is in no mention, could be another person's name or id.
    fn is_contradicted_by(&self, index: usize, roster: &RosterIndex) -> bool {
        let word = self.parsed.words[index].text.as_str();
        let name = &self.entry.student.name;
        let is_same_word =
            |known: String| known.trim_start_matches('0') == word.trim_start_matches('0');
        let has_number = self.has(MentionKind::LongNumber) || self.has(MentionKind::ShortNumber);
        if self.has(MentionKind::Name) && has_number
            || words(name)
                .into_iter()
                .chain(self.id_words())
                .any(is_same_word)
        {
            return false;
        }
        if is_number(word) {
            return self.extends_login(index) || self.could_be_an_id(index);
        }
        let is_numbered = is_numbered(&self.parsed.words, index);
        if roster.with_name_word(word).is_some() {
            return !is_numbered || word.len() > MAX_SHORT_TAG_LEN;
        }
        // A login may go on, as `alee` does in `alee-dev2`.
        let max_tag_len = if self.follows_login(index) {
            MAX_SHORT_TAG_LEN
        } else {
            MAX_TAG_LEN
        };
        let is_about_the_work = is_numbered && word.len() <= max_tag_len || is_work_word(word);
        // The roster cannot dispute a name if it has none, or has it in another script.
        let may_be_students_name = if is_named(self.entry) {
            self.has(MentionKind::LongNumber)
                && word.is_ascii()
                && !words(name).iter().any(|part| part.is_ascii())
        } else {
            self.has(MentionKind::LongNumber) || has_number && self.mentions[0].span.start == 0
        };
        !is_about_the_work && !may_be_students_name
    }

    /// Whether the number at `index` is joined to the student's login, as a namesake's login has it.
    fn extends_login(&self, index: usize) -> bool {
        self.parsed.words[index].is_attached && self.follows_id(index, |_| true)
    }

    fn follows_login(&self, index: usize) -> bool {
        self.follows_id(index, |id| !is_number(id))
    }

    /// Whether the word at `index` comes right after one of the student's ids of the given kind.
    fn follows_id(&self, index: usize, is_of_kind: impl Fn(&str) -> bool) -> bool {
        let is_login = |mention: &&Mention| {
            let mentioned = &self.parsed.words[mention.span.clone()];
            let mentioned = Vec::from_iter(mentioned.iter().map(|word| word.text.clone()));
            let mut ids = self.entry.student.ids.iter();
            mention.span.end == index
                && ids.any(|id| is_of_kind(id) && words(local_part(id)) == mentioned)
        };
        self.mentions.iter().any(is_login)
    }

    fn could_be_an_id(&self, index: usize) -> bool {
        let word = &self.parsed.words[index];
        let len = word.text.len();
        let follows_mention = self
            .mentions
            .iter()
            .any(|mention| mention.span.end == index);
        let is_in_tag = word.is_attached && !follows_mention && len < LONG_NUMBER_LEN;
        let is_like = |id: String| len == id.len() || len >= LONG_NUMBER_LEN && len + 1 >= id.len();
        len > 1 && !is_in_tag && self.id_words().filter(|id| is_number(id)).any(is_like)
    }
}
