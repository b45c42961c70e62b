//! Finds the roster's names and ids in the name of an upload.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::commands::grade::import::exports::CourseSite;
use crate::commands::grade::import::program_names::is_leftover_word;
use crate::commands::grade::import::roster::RosterEntry;
use crate::commands::grade::import::words::{self, Word, is_number, joined};

/// The most words that one name or id can have.
const MAX_WORDS: usize = 12;
/// A shorter id counts only as the whole name: inside one it is more likely a week or a version.
const MIN_ID_LEN: usize = 3;
/// A number this long is unlikely to be in a name by chance.
pub const LONG_NUMBER_LEN: usize = 5;

/// The ending of `Rho's`, which must not make it the name `Rhos`.
static POSSESSIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\S)['’][sS]([^A-Za-z]|$)").expect("it is valid"));

/// A set of students, as indices into the roster.
pub type StudentSet = BTreeSet<usize>;

pub struct RosterIndex<'a> {
    pub entries: &'a [RosterEntry],
    /// The students by name, in each order of its words, with the offsets at which the words end.
    names: HashMap<String, Vec<(usize, BTreeSet<usize>)>>,
    ids: HashMap<String, StudentSet>,
    other_numbers: HashMap<String, StudentSet>,
    name_words: HashMap<String, StudentSet>,
    site_ids: HashMap<(CourseSite, String), usize>,
    groups: HashMap<String, StudentSet>,
    /// By each part of a group's name that has commas, and so may be a list.
    group_parts: HashMap<String, StudentSet>,
    problem_names: HashSet<String>,
    problem_words: HashSet<String>,
}

/// Neighbouring words that spell a whole name or an id.
pub struct Mention {
    pub span: Range<usize>,
    /// The students whom the words could mean.
    pub students: StudentSet,
    pub kind: MentionKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MentionKind {
    Name,
    /// An id that is not only digits.
    Login,
    ShortNumber,
    LongNumber,
}

/// The name of an upload, with all that the roster recognises in it.
pub struct ParsedName {
    pub words: Vec<Word>,
    pub mentions: Vec<Mention>,
    /// The words that spell a problem's name.
    pub problem_spans: Vec<Range<usize>>,
}

/// Joins words into a key, and returns the offset at which each ends. Two numbers stay apart, and a
/// lone number loses its leading zeros, as it does in a spreadsheet.
fn spell<'w>(words: impl IntoIterator<Item = &'w String>) -> (String, BTreeSet<usize>) {
    let mut key = String::new();
    let mut ends = BTreeSet::new();
    for word in words {
        if key.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
            key.push('-');
        }
        key += word;
        ends.insert(key.len());
    }
    if is_number(&key) {
        key = key.trim_start_matches('0').to_owned();
    }
    (key, ends)
}

/// Whether a number is joined to the word at `index`, as in `v2`.
pub fn is_numbered(words: &[Word], index: usize) -> bool {
    let next = words.get(index + 1);
    next.is_some_and(|next| next.is_attached && is_number(&next.text))
}

fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// An id as it would be in a file's name: an address without its domain.
pub fn local_part(id: &str) -> &str {
    id.split('@').next().unwrap_or(id)
}

/// Whether the roster has a name for this student. A list with no heading may hold only ids.
pub fn is_named(entry: &RosterEntry) -> bool {
    let name = &entry.student.name;
    let is_long_number = |word: &String| is_number(word) && word.len() >= LONG_NUMBER_LEN;
    let is_id = is_number(name)
        || name.contains('@')
        || !name.contains(' ') && words::words(name).iter().any(is_long_number);
    entry.has_name() && !is_id
}

impl<'a> RosterIndex<'a> {
    pub fn new<'p>(
        entries: &'a [RosterEntry],
        problem_names: impl Iterator<Item = &'p String>,
    ) -> Self {
        let problem_names = Vec::from_iter(problem_names.map(|name| words::words(name)));
        let mut roster = Self {
            entries,
            names: HashMap::new(),
            ids: HashMap::new(),
            other_numbers: HashMap::new(),
            name_words: HashMap::new(),
            site_ids: HashMap::new(),
            groups: HashMap::new(),
            group_parts: HashMap::new(),
            problem_names: problem_names.iter().map(|name| spell(name).0).collect(),
            problem_words: problem_names.into_iter().flatten().collect(),
        };
        for (index, entry) in entries.iter().enumerate() {
            roster.add(index, entry);
        }
        roster
    }

    fn add(&mut self, index: usize, entry: &RosterEntry) {
        let mut ids = Vec::from_iter(&entry.student.ids);
        if is_named(entry) {
            let mut parts = words::words(&entry.student.name);
            for word in parts.iter().filter(|word| !is_number(word)) {
                self.name_words
                    .entry(word.clone())
                    .or_default()
                    .insert(index);
            }
            // The family name may come first or last.
            for _ in 0..parts.len().min(MAX_WORDS) {
                let (key, ends) = spell(&parts);
                self.names.entry(key).or_default().push((index, ends));
                parts.rotate_left(1);
            }
        } else {
            ids.push(&entry.student.name);
        }
        for id in ids {
            let id = local_part(id);
            for key in [spell(&words::words(id)).0, spell([&joined(id)]).0] {
                self.ids.entry(key).or_default().insert(index);
            }
        }
        for number in &entry.other_numbers {
            let key = spell(&words::words(number)).0;
            self.other_numbers.entry(key).or_default().insert(index);
        }
        let canvas = entry.canvas_id.clone().map(|id| (CourseSite::Canvas, id));
        let moodle = entry
            .participant
            .as_ref()
            .map(|participant| (CourseSite::Moodle, participant.number.clone()));
        for id in canvas.into_iter().chain(moodle) {
            self.site_ids.insert(id, index);
        }
        for group in &entry.groups {
            for part in group
                .name
                .split([',', ';'])
                .filter(|part| *part != group.name)
            {
                self.group_parts
                    .entry(joined(part))
                    .or_default()
                    .insert(index);
            }
            self.groups
                .entry(joined(&group.name))
                .or_default()
                .insert(index);
        }
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.ids.contains_key(&spell(&words::words(id)).0)
    }

    /// The student whom Canvas's gradebook or Moodle's worksheet gives this id.
    pub fn with_site_id(&self, site: CourseSite, id: &str) -> Option<usize> {
        self.site_ids.get(&(site, id.to_owned())).copied()
    }

    pub fn in_group(&self, name: &str) -> Option<&StudentSet> {
        self.groups.get(&joined(name))
    }

    pub fn in_group_list(&self, name: &str) -> Option<&StudentSet> {
        self.group_parts.get(&joined(name))
    }

    pub fn has_groups(&self) -> bool {
        !self.groups.is_empty()
    }

    pub fn with_name_word(&self, word: &str) -> Option<&StudentSet> {
        self.name_words.get(word)
    }

    pub fn is_problem_word(&self, word: &str) -> bool {
        self.problem_words.contains(word)
    }

    /// The students whose whole name this is.
    pub fn called(&self, name: &str) -> StudentSet {
        self.spelled_by(&words::split(name))
    }

    fn spelled_by(&self, words: &[Word]) -> StudentSet {
        let (key, ends) = spell(words.iter().map(|word| &word.text));
        // `annabel` and `ann_a_bel` can be Ann Abel. `anna_bel` is somebody else.
        let fits = |name_ends: &BTreeSet<usize>| {
            name_ends.is_subset(&ends) || name_ends.is_superset(&ends)
        };
        let known = self.names.get(&key).into_iter().flatten();
        known
            .filter(|(_, name_ends)| fits(name_ends))
            .map(|(index, _)| *index)
            .collect()
    }

    /// Everybody whose whole name or id is in `name`, whatever else it holds.
    pub fn named_in(&self, name: &str, with_short_ids: bool) -> StudentSet {
        let mentions = self.read(name).mentions.into_iter();
        mentions
            .filter(|mention| with_short_ids || mention.kind != MentionKind::ShortNumber)
            .flat_map(|mention| mention.students)
            .collect()
    }

    /// Whether a name holds a student's by more than chance. One word may be anything, unless it is
    /// made from a longer name, as `alphadelta` and the login `adelta` are.
    pub fn plainly_names_a_student(&self, name: &str) -> bool {
        let parsed = self.read(name);
        let is_made_from_name = |login: &Mention| {
            let (key, _) = spell(
                parsed.words[login.span.clone()]
                    .iter()
                    .map(|word| &word.text),
            );
            let names = login
                .students
                .iter()
                .map(|&one| &self.entries[one].student.name);
            let mut parts = names.flat_map(|name| words::words(name));
            parts.any(|part| part.len() >= MIN_ID_LEN && key != part && key.contains(&part))
        };
        let has_two_names = |&one: &usize| words::words(&self.entries[one].student.name).len() > 1;
        parsed.mentions.iter().any(|mention| match mention.kind {
            MentionKind::Name => {
                mention.span.len() > 1 || mention.students.iter().any(has_two_names)
            }
            MentionKind::Login => is_made_from_name(mention),
            kind => kind == MentionKind::LongNumber,
        })
    }

    pub fn read(&self, name: &str) -> ParsedName {
        let words = words::split(&POSSESSIVE.replace_all(without_copy_number(name), "$1$2"));
        let mut problem_spans = Vec::new();
        let mut names = Vec::new();
        let mut ids = Vec::new();
        for start in 0..words.len() {
            for end in start + 1..=words.len().min(start + MAX_WORDS) {
                let span = start..end;
                let (key, _) = spell(words[span.clone()].iter().map(|word| &word.text));
                if self.problem_names.contains(&key) {
                    problem_spans.push(span.clone());
                }
                // `main.py` is not from the student whose login is `main`, nor `hw3.py` from `hw3`.
                let word = key.trim_end_matches(|c: char| c.is_ascii_digit());
                let is_work = words::is_work_word(word) || is_leftover_word(word);
                if !is_work || key.len() - word.len() >= MIN_ID_LEN {
                    ids.extend(self.id_mention(&words, span.clone(), &key));
                }
                let mut students = self.spelled_by(&words[span.clone()]);
                if !students.is_empty() {
                    // `Yifan` may be Yi Fan's whole name, or the given name of Yifan Zhang.
                    if words[start + 1..end].iter().all(|word| word.is_attached) {
                        students.extend(self.name_words.get(&key).into_iter().flatten());
                    }
                    let kind = MentionKind::Name;
                    names.push(Mention {
                        span,
                        students,
                        kind,
                    });
                }
            }
        }
        ids.retain(|id| !problem_spans.iter().any(|span| covers(span, &id.span)));
        self.doubt_added_words(&words, &mut names);
        self.doubt_added_words(&words, &mut ids);
        keep_longest(&mut names, &problem_spans);
        keep_longest(&mut ids, &[]);
        ParsedName {
            mentions: combine(names, ids),
            words,
            problem_spans,
        }
    }

    /// `zeta_rho_s` may be from Zeta Rhos, or from Zeta Rho with a letter added. So a mention that has more
    /// words than the roster's spelling may also mean whoever is mentioned inside it. So may one that
    /// ends in the `v` of `v2`, or in a problem's label.
    fn doubt_added_words(&self, words: &[Word], mentions: &mut [Mention]) {
        let all = Vec::from_iter(
            mentions
                .iter()
                .map(|one| (one.span.clone(), one.students.clone())),
        );
        for mention in mentions {
            let is_as_listed = mention.students.iter().any(|&index| {
                let student = &self.entries[index].student;
                let has_as_many = |listed: &str| words::words(listed).len() >= mention.span.len();
                match mention.kind {
                    MentionKind::Name => has_as_many(&student.name),
                    _ => student.ids.iter().any(|id| has_as_many(local_part(id))),
                }
            });
            let may_be_tag = |index: usize| {
                let word = &words[index].text;
                is_numbered(words, index) && mention.kind == MentionKind::Name
                    || self.problem_names.contains(word)
                    || words::is_work_word(word)
            };
            let inner = all.iter().filter(|(span, _)| {
                let mut added = mention.span.clone().filter(|index| !span.contains(index));
                covers(&mention.span, span) && (!is_as_listed || added.all(may_be_tag))
            });
            mention
                .students
                .extend(inner.flat_map(|(_, students)| students));
        }
    }

    fn id_mention(&self, words: &[Word], span: Range<usize>, key: &str) -> Option<Mention> {
        let mut students = self.ids.get(key)?.clone();
        let span_words = &words[span.clone()];
        let len: usize = span_words.iter().map(|word| word.text.len()).sum();
        let is_long = |word: &Word| is_number(&word.text) && word.text.len() >= LONG_NUMBER_LEN;
        let are_digits = span_words.iter().all(|word| is_number(&word.text));
        let kind = if span_words.iter().any(is_long) || are_digits && len >= LONG_NUMBER_LEN {
            MentionKind::LongNumber
        } else if are_digits {
            MentionKind::ShortNumber
        } else {
            MentionKind::Login
        };
        // The 101 of `cs101` is no id, and `alpha2` is not the login `alpha`.
        let stands_alone =
            !span_words[0].is_attached && words.get(span.end).is_none_or(|next| !next.is_attached);
        let counts = kind == MentionKind::LongNumber
            || stands_alone && (len >= MIN_ID_LEN || span.len() == words.len());
        // One student's id may be another's roll number or family name.
        students.extend(self.other_numbers.get(key).into_iter().flatten());
        students.extend(self.name_words.get(key).into_iter().flatten());
        // `alpha_2` may be from the login `alpha2`, or be the second upload of `alpha`.
        if let [before @ .., last] = span_words
            && kind == MentionKind::Login
            && is_number(&last.text)
            && !last.is_attached
        {
            let shorter = spell(before.iter().map(|word| &word.text)).0;
            students.extend(self.ids.get(&shorter).into_iter().flatten());
        }
        counts.then_some(Mention {
            span,
            students,
            kind,
        })
    }
}

/// `alpha` for the `alpha (1)` that a browser makes of it.
fn without_copy_number(name: &str) -> &str {
    let copy = name
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('));
    match copy {
        Some((plain, number)) if is_number(number) && number.len() < MIN_ID_LEN => plain,
        _ => name,
    }
}

/// Drops each mention that is a part of a longer one, or of one of `others`.
fn keep_longest(mentions: &mut Vec<Mention>, others: &[Range<usize>]) {
    let spans = mentions.iter().map(|mention| mention.span.clone());
    let spans: Vec<_> = spans.chain(others.iter().cloned()).collect();
    mentions.retain(|mention| {
        !spans
            .iter()
            .any(|span| *span != mention.span && covers(span, &mention.span))
    });
}

/// An id that is made of a name, such as `alpha.delta2`, cannot tell namesakes apart. It only adds its
/// holder to those whom the name could mean.
fn combine(mut mentions: Vec<Mention>, ids: Vec<Mention>) -> Vec<Mention> {
    for id in ids {
        let overlaps = |mention: &&mut Mention| {
            mention.kind == MentionKind::Name
                && mention.span.start < id.span.end
                && id.span.start < mention.span.end
        };
        match mentions.iter_mut().find(overlaps) {
            Some(name) if covers(&id.span, &name.span) => {
                name.span = id.span;
                name.students.extend(id.students);
            }
            Some(name) if covers(&name.span, &id.span) => {}
            _ => mentions.push(id),
        }
    }
    mentions
}

impl ParsedName {
    /// The indices of the words that are not part of a problem's name or of these mentions.
    pub fn words_outside(&self, mentions: &[&Mention]) -> Vec<usize> {
        let spans = || {
            mentions
                .iter()
                .map(|mention| &mention.span)
                .chain(&self.problem_spans)
        };
        let is_outside = |index: &usize| !spans().any(|span| span.contains(index));
        (0..self.words.len()).filter(is_outside).collect()
    }
}
