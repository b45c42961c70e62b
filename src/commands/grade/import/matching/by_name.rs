//! Credits a file or a folder by its name: it needs an id or a whole name, and no word against it.

use std::collections::{HashMap, HashSet};

use super::index::{
    LONG_NUMBER_LEN, Mention, MentionKind, ParsedName, RosterIndex, StudentSet, is_named,
    local_part,
};
use super::{Credit, Doubt, Match};
use crate::commands::grade::import::roster::RosterEntry;
use crate::commands::grade::import::words::{is_number, words};
use crate::support::text;

/// Words that describe the work, and so do not suggest another person.
const WORK_WORDS: &str = "hw homework assignment assign lab exercise ex task problem prob project \
    proj week wk quiz exam midterm part question no solution solutions sol solve answer ans program \
    code source src main submission submit submitted resubmission resubmit final late new old latest \
    fix fixed corrected revised updated update copy version ver attempt draft done report of my the master \
    boj dp bfs dfs greedy py python cpp java kotlin rust js zip 과제 숙제 실습 문제 풀이 제출 최종 \
    수정 수정본 복사본 보고서 코드 소스 주차 번 차 분반 백준";
/// The longest run of letters that is taken for a tag when a number follows it, as in `cs101`.
const MAX_TAG_LEN: usize = 4;
/// Beside so many students' names, a word is the class's and not a person's.
const MIN_SHARERS: usize = 3;

/// The words that uploads have besides a student's name or long id, such as the course's name.
#[derive(Default)]
pub struct SharedWords {
    /// The students that each word was seen beside.
    beside: HashMap<String, HashSet<usize>>,
    uploads: usize,
}

impl SharedWords {
    pub fn add(&mut self, reading: &ParsedName) {
        self.uploads += 1;
        let mut mentions = Vec::from_iter(&reading.mentions);
        if mentions
            .iter()
            .any(|own| own.kind != MentionKind::ShortNumber)
        {
            mentions.retain(|own| own.kind != MentionKind::ShortNumber);
        }
        let Some(&student) = mentions.first().and_then(|own| own.students.first()) else {
            return;
        };
        for place in reading.words_outside(&mentions) {
            let word = reading.words[place].text.clone();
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

    fn is_beside_another(&self, word: &str, student: usize) -> bool {
        let mut sharers = self.beside.get(word).into_iter().flatten();
        sharers.any(|&other| other != student)
    }
}

pub fn find(reading: &ParsedName, roster: &RosterIndex, shared: &SharedWords) -> Match {
    let first_word = |own: &Mention| reading.words[own.span.start].text.as_str();
    let is_course_number = |own: &Mention| {
        own.kind == MentionKind::ShortNumber
            && reading.words.len() > 1
            && shared.is_shared(first_word(own), roster)
    };
    let mut mentions = Vec::from_iter(&reading.mentions);
    mentions.retain(|own| !is_course_number(own));
    let student = only_student(&mentions, reading, roster)?;
    let detail = Evidence {
        reading,
        mentions: &mentions,
        entry: &roster.entries[student],
    };
    let contradicts = |&place: &usize| {
        let word = &reading.words[place].text;
        !shared.is_shared(word, roster) && detail.is_contradicted_by(place, roster)
    };
    let others = reading.words_outside(&mentions);
    if let Some(place) = others.iter().copied().find(contradicts) {
        let word = &reading.words[place].text;
        let mut candidates = StudentSet::from([student]);
        candidates.extend(
            roster
                .with_name_word(word)
                .filter(|all| all.len() == 1)
                .into_iter()
                .flatten(),
        );
        let why = format!(
            "`{}` in its name may mean somebody else",
            text::inline(word)
        );
        return Err(Doubt::new(why, candidates));
    }
    if let [only] = mentions[..]
        && only.kind == MentionKind::ShortNumber
        && !others.is_empty()
        && shared.is_beside_another(first_word(only), student)
    {
        let why = format!(
            "`{}` is in other students' file names too",
            first_word(only)
        );
        return Err(Doubt::new(why, [student]));
    }
    let numbers = others.iter().map(|&place| &reading.words[place].text);
    let mut numbers = numbers.filter(|word| is_number(word) && word.len() > LONG_NUMBER_LEN);
    Ok(Credit {
        is_by_id: mentions.iter().any(|own| own.kind != MentionKind::Name),
        unlisted_id: numbers
            .find(|word| !shared.is_shared(word, roster))
            .cloned(),
        ..Credit::to(student)
    })
}

/// The one student whom all the mentions can mean.
pub fn only_student(
    mentions: &[&Mention],
    reading: &ParsedName,
    roster: &RosterIndex,
) -> Result<usize, Doubt> {
    let Some((first, rest)) = mentions.split_first() else {
        let why = "its name has no id or whole name from the roster";
        return Err(Doubt::new(why, nearest_students(reading, roster)));
    };
    let is_in_all = |student: &usize| rest.iter().all(|own| own.students.contains(student));
    let common: Vec<_> = first.students.iter().copied().filter(is_in_all).collect();
    match common[..] {
        [student] => Ok(student),
        [] => {
            let all = mentions.iter().flat_map(|own| own.students.iter().copied());
            Err(Doubt::new("its name points to different students", all))
        }
        _ => Err(Doubt::new("its name fits more than one student", common)),
    }
}

/// The students who share the most words with a name.
fn nearest_students(reading: &ParsedName, roster: &RosterIndex) -> StudentSet {
    let mut shared = HashMap::<usize, usize>::new();
    for word in reading.words.iter().filter(|word| word.text.len() > 1) {
        for &student in roster.with_name_word(&word.text).into_iter().flatten() {
            *shared.entry(student).or_default() += 1;
        }
    }
    let most = shared.values().copied().max();
    shared.retain(|_, count| Some(*count) == most);
    shared.into_keys().collect()
}

/// What in a name points to one student.
struct Evidence<'a> {
    reading: &'a ParsedName,
    mentions: &'a [&'a Mention],
    entry: &'a RosterEntry,
}

impl Evidence<'_> {
    fn has(&self, kind: MentionKind) -> bool {
        self.mentions.iter().any(|own| own.kind == kind)
    }

    fn id_words(&self) -> impl Iterator<Item = String> {
        let unnamed = (!is_named(self.entry)).then_some(&self.entry.student.name);
        let ids = self.entry.student.ids.iter().chain(unnamed);
        ids.flat_map(|id| words(local_part(id)))
    }

    /// Whether the word at `place`, which is in no mention, could be another person's name or id.
    fn is_contradicted_by(&self, place: usize, roster: &RosterIndex) -> bool {
        let word = self.reading.words[place].text.as_str();
        let name = &self.entry.student.name;
        let is_own = |own: String| own.trim_start_matches('0') == word.trim_start_matches('0');
        let has_number = self.has(MentionKind::LongNumber) || self.has(MentionKind::ShortNumber);
        if self.has(MentionKind::Name) && has_number
            || words(name).into_iter().chain(self.id_words()).any(is_own)
        {
            return false;
        }
        if is_number(word) {
            return self.could_be_an_id(place);
        }
        let next = self.reading.words.get(place + 1);
        let is_numbered = next.is_some_and(|next| next.is_attached && is_number(&next.text));
        if roster.with_name_word(word).is_some() {
            return !is_numbered || word.len() > 2;
        }
        let is_about_the_work = is_numbered && word.len() <= MAX_TAG_LEN
            || WORK_WORDS.split_whitespace().any(|known| known == word);
        // The roster cannot dispute a name if it has none, or has it in another script.
        let may_be_own_name = if is_named(self.entry) {
            self.has(MentionKind::LongNumber)
                && word.is_ascii()
                && !words(name).iter().any(|own| own.is_ascii())
        } else {
            self.has(MentionKind::LongNumber) || has_number && self.mentions[0].span.start == 0
        };
        !is_about_the_work && !may_be_own_name
    }

    fn could_be_an_id(&self, place: usize) -> bool {
        let word = &self.reading.words[place];
        let len = word.text.len();
        let follows_mention = self.mentions.iter().any(|own| own.span.end == place);
        let is_in_tag = word.is_attached && !follows_mention && len < LONG_NUMBER_LEN;
        let is_like =
            |own: String| len == own.len() || len >= LONG_NUMBER_LEN && len + 1 >= own.len();
        len > 1 && !is_in_tag && self.id_words().filter(|own| is_number(own)).any(is_like)
    }
}
