//! What a file's path says about it: whether it is an input or an answer, and of which case.

use std::ops::Range;

const INPUT_WORDS: [&str; 5] = ["in", "inp", "input", "inputs", "stdin"];
const ANSWER_WORDS: [&str; 9] = [
    "out", "oup", "output", "outputs", "stdout", "ans", "answer", "answers", "expected",
];
/// These mean an answer only as an extension. Elsewhere they often mean something else.
const ANSWER_EXTENSIONS: [&str; 8] = ["a", "sol", "ok", "res", "result", "exp", "cor", "correct"];
/// Extensions that inputs and answers can share, and that are no part of a case's name.
const DATA_EXTENSIONS: [&str; 8] = ["txt", "text", "dat", "data", "csv", "tsv", "json", "bin"];
const SEPARATORS: [char; 4] = ['.', '-', '_', ' '];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Input,
    Answer,
}

pub struct TestName {
    /// The word that gives the file its side, in lower case. `None` for a name such as `01`.
    pub marker: Option<(Side, String)>,
    /// The path without that word.
    pub case: String,
    /// The path without any such word.
    pub bare: String,
}

impl TestName {
    /// `None` for a file that is no test, such as `output.py`.
    pub fn of(path: &str) -> Option<Self> {
        let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
        let path = match path[name_start..].rsplit_once('.') {
            Some((_, end)) if is_one_of(&DATA_EXTENSIONS, end) => {
                &path[..path.len() - end.len() - 1]
            }
            Some((_, end)) if side_of(end, true).is_none() => {
                Some(path).filter(|_| end.starts_with(|c: char| c.is_ascii_digit()))?
            }
            _ => path,
        };
        let is_whole = |word: &Range<usize>, delimiter: char| {
            let before = &path[..word.start];
            let after = &path[word.end..];
            match delimiter {
                '.' => before.ends_with('.') && (after.is_empty() || after.starts_with('.')),
                _ => (before.is_empty() || before.ends_with('/')) && after.starts_with('/'),
            }
        };
        let is_extension = |word: &Range<usize>| word.start > name_start && is_whole(word, '.');
        let markers = words(path).into_iter().filter_map(|word| {
            let side = side_of(&path[word.clone()], is_extension(&word))?;
            Some((side, word))
        });
        let markers = Vec::from_iter(markers);
        // An extension says most, then a folder's whole name, then the last word.
        let deciding = markers
            .iter()
            .max_by_key(|(_, word)| (is_extension(word), is_whole(word, '/')));
        let all = markers.iter().map(|(_, word)| word);
        Some(Self {
            marker: deciding.map(|(side, word)| (*side, path[word.clone()].to_lowercase())),
            case: without(path, deciding.map(|(_, word)| word).into_iter()),
            bare: without(path, all),
        })
    }

    pub fn side(&self) -> Option<Side> {
        self.marker.as_ref().map(|(side, _)| *side)
    }

    /// What the two files of a case share, even if they differ in letter case and separators.
    pub fn loose_key(&self) -> String {
        let parts = self.bare.split(|c: char| !c.is_alphanumeric());
        let parts = Vec::from_iter(parts.filter(|part| !part.is_empty()));
        parts.join(" ").to_lowercase()
    }
}

fn is_one_of(known: &[&str], word: &str) -> bool {
    known.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn side_of(word: &str, is_extension: bool) -> Option<Side> {
    if is_one_of(&INPUT_WORDS, word) {
        return Some(Side::Input);
    }
    let is_answer =
        is_one_of(&ANSWER_WORDS, word) || is_extension && is_one_of(&ANSWER_EXTENSIONS, word);
    is_answer.then_some(Side::Answer)
}

/// The runs of ASCII letters. A run is also split inside `camelCase`, and before a final `input` or
/// `output`.
fn words(path: &str) -> Vec<Range<usize>> {
    let mut words = Vec::<Range<usize>>::new();
    let bytes = path.as_bytes();
    for index in (0..bytes.len()).filter(|&index| bytes[index].is_ascii_alphabetic()) {
        let rest = &bytes[index..];
        let starts_marker = ["input", "output"].iter().any(|marker| {
            rest.get(..marker.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(marker.as_bytes()))
                && !rest.get(marker.len()).is_some_and(u8::is_ascii_lowercase)
        });
        let starts_hump = || bytes[index - 1].is_ascii_lowercase() && rest[0].is_ascii_uppercase();
        match words.last_mut().filter(|word| word.end == index) {
            Some(word) if !starts_marker && !starts_hump() => word.end += 1,
            _ => words.push(index..index + 1),
        }
    }
    words
}

/// The path without these words, and without one separator beside each.
fn without<'a>(path: &str, words: impl DoubleEndedIterator<Item = &'a Range<usize>>) -> String {
    let mut shorter = path.to_owned();
    for word in words.rev() {
        let mut word = word.start..word.end.min(shorter.len());
        let starts_part = word.start == 0 || shorter[..word.start].ends_with('/');
        let ends_part = word.end == shorter.len() || shorter[word.end..].starts_with('/');
        let is_followed = shorter[word.end..].starts_with(SEPARATORS);
        if starts_part && is_followed {
            word.end += 1;
        } else if (is_followed || ends_part) && shorter[..word.start].ends_with(SEPARATORS) {
            word.start -= 1;
        }
        shorter.replace_range(word, "");
    }
    let parts = shorter.split('/').filter(|part| !part.is_empty());
    Vec::from_iter(parts).join("/")
}
