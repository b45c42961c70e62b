//! Shrinking an input that has no description, by lines, words and letters. Only a validator
//! program can tell which candidates are valid.

mod blocks;
mod items;
mod layout;

use std::collections::BTreeSet;
use std::ops::Range;

use super::{FEW_VALUES, LEVELS, Tester, lower, pieces};
use blocks::BlockRemovals;
use items::ItemRemovals;

/// How many numbers on a line are tried as the count of the removed items.
const MAX_COUNTS: usize = 4;
const MAX_LINES_CUT: usize = 8;

type WordLines = Vec<Vec<String>>;
/// The index of a line, and of a word on that line.
type WordIndex = (usize, usize);

#[derive(Clone)]
enum TextRemoval {
    Lines(Range<usize>),
    /// Words from one line, or from every line of the same length, as with two arrays or a grid.
    Words {
        line: usize,
        words: Range<usize>,
        from_all_alike: bool,
    },
    Letters {
        word: WordIndex,
        letters: Range<usize>,
        from_all_alike: bool,
    },
}

struct TextShrinker<'a> {
    tester: &'a mut dyn Tester,
    text: Vec<u8>,
    lines: WordLines,
}

pub fn shrink_text(failing: &[u8], tester: &mut dyn Tester) {
    let mut shrinker = TextShrinker {
        tester,
        text: failing.to_vec(),
        lines: split(failing),
    };
    while !shrinker.tester.is_out_of_time() {
        let before = shrinker.text.clone();
        for level in 1..=LEVELS {
            while shrinker.cut_counted(level) {}
        }
        for level in 1..=LEVELS {
            while shrinker.cut(level) {}
        }
        shrinker.lower_numbers();
        if shrinker.text == before {
            break;
        }
    }
}

fn split(text: &[u8]) -> WordLines {
    let words = |line: &str| line.split(' ').map(String::from).collect();
    String::from_utf8_lossy(text).lines().map(words).collect()
}

fn join(lines: &WordLines) -> Vec<u8> {
    let line = |words: &Vec<String>| words.join(" ") + "\n";
    String::from_iter(lines.iter().map(line)).into_bytes()
}

fn number(lines: &WordLines, index: WordIndex) -> Option<i64> {
    let (line, word) = index;
    lines.get(line)?.get(word)?.parse().ok()
}

fn word_indices(lines: &WordLines) -> impl Iterator<Item = WordIndex> {
    (0..lines.len()).flat_map(|line| (0..lines[line].len()).map(move |word| (line, word)))
}

/// Replaces each number below the first line with its rank, which keeps their order and their ties.
fn by_rank(lines: &WordLines) -> WordLines {
    let indices = || word_indices(lines).filter(|index| index.0 > 0);
    let values = BTreeSet::from_iter(indices().filter_map(|index| number(lines, index)));
    let values = Vec::from_iter(values.into_iter().filter(|&value| value > 0));
    let mut new = lines.clone();
    for index in indices() {
        if let Some(Ok(rank)) = number(lines, index).map(|value| values.binary_search(&value)) {
            new[index.0][index.1] = (rank + 1).to_string();
        }
    }
    new
}

impl TextRemoval {
    /// How many items are removed, and the first word that changes.
    fn size(&self) -> (usize, WordIndex) {
        match self {
            Self::Lines(lines) => (lines.len(), (lines.start, 0)),
            Self::Words { line, words, .. } => (words.len(), (*line, words.start)),
            Self::Letters { word, letters, .. } => (letters.len(), *word),
        }
    }

    /// The numbers that may count the removed items: those on the first line, on the line before
    /// the removal, and on the same line.
    fn counts(&self, lines: &WordLines) -> Vec<WordIndex> {
        let (removed, first) = self.size();
        let near = [0, first.0.saturating_sub(1), first.0].into_iter();
        let near = near
            .flat_map(|line| (0..lines[line].len().min(MAX_COUNTS)).map(move |word| (line, word)));
        let mut counts: Vec<_> = near
            .filter(|&index| index < first && number(lines, index) >= Some(removed as i64))
            .collect();
        counts.sort_unstable();
        counts.dedup();
        counts
    }

    fn apply(&self, old: &WordLines, count: Option<WordIndex>) -> WordLines {
        let mut lines = old.clone();
        if let Some((index, value)) = count.and_then(|index| Some((index, number(old, index)?))) {
            lines[index.0][index.1] = (value - self.size().0 as i64).to_string();
        }
        match self.clone() {
            Self::Lines(removed) => drop(lines.drain(removed)),
            Self::Words {
                line,
                words,
                from_all_alike,
            } => {
                let rest =
                    lines[line..]
                        .iter_mut()
                        .take(if from_all_alike { usize::MAX } else { 1 });
                rest.filter(|other| other.len() == old[line].len())
                    .for_each(|other| drop(other.drain(words.clone())));
            }
            Self::Letters {
                word,
                letters,
                from_all_alike,
            } => {
                let rest = lines[word.0..].iter_mut().flatten().skip(word.1);
                let is_alike = |other: &&mut String| {
                    other.is_ascii() && other.len() == old[word.0][word.1].len()
                };
                let rest = rest.take(if from_all_alike { usize::MAX } else { 1 });
                rest.filter(is_alike)
                    .for_each(|other| drop(other.drain(letters.clone())));
            }
        }
        lines
    }
}

impl TextShrinker<'_> {
    fn attempt<E>(
        &mut self,
        edits: impl IntoIterator<Item = E>,
        apply: impl Fn(&WordLines, E) -> WordLines,
    ) -> bool {
        let mut candidates = edits.into_iter().map(|edit| {
            let mut text = join(&apply(&self.lines, edit));
            // An input without a final newline stays so, or no edit could keep its length.
            text.pop_if(|_| !self.text.ends_with(b"\n"));
            ((text.len(), &text) < (self.text.len(), &self.text)).then_some(text)
        });
        let Some(smaller) = self.tester.first_failing(&mut candidates) else {
            return false;
        };
        self.lines = split(&smaller);
        self.text = smaller;
        true
    }

    /// Removes whole tests, or else items together with their count.
    fn cut_counted(&mut self, level: u32) -> bool {
        if self.tester.is_out_of_time() {
            return false;
        }
        let lines = self.lines.clone();
        let blocks = BlockRemovals::of(&lines);
        let items = ItemRemovals::of(&lines);
        let candidates = blocks
            .candidates(&lines, level)
            .chain(items.candidates(&lines, level));
        self.attempt(candidates, |_, candidate| candidate)
    }

    fn cut(&mut self, level: u32) -> bool {
        let lines = &self.lines;
        // The first line is often a header, so pieces of the rest are tried too.
        let after_first = pieces(lines.len().saturating_sub(1), level)
            .map(|piece| piece.start + 1..piece.end + 1);
        let mut cuts: Vec<_> = after_first
            .chain(pieces(lines.len(), level))
            .map(TextRemoval::Lines)
            .collect();
        let mut longest: Vec<_> = (0..lines.len())
            .filter(|&line| lines[line].len() > 1)
            .collect();
        longest.sort_by_key(|&line| usize::MAX - lines[line].len());
        for &line in longest.iter().take(MAX_LINES_CUT) {
            for words in pieces(lines[line].len(), level) {
                cuts.extend([true, false].map(|from_all_alike| TextRemoval::Words {
                    line,
                    words: words.clone(),
                    from_all_alike,
                }));
            }
        }
        let length = |(line, word): WordIndex| lines[line][word].len();
        // A row of digits such as `0110` is text.
        let is_text = |(line, word): WordIndex| {
            number(lines, (line, word)).is_none() || lines[line][word].starts_with('0')
        };
        let mut longest: Vec<_> = word_indices(lines)
            .filter(|&index| length(index) > 1 && is_text(index))
            .collect();
        longest.sort_by_key(|&index| usize::MAX - length(index));
        for &word in longest.iter().take(MAX_LINES_CUT) {
            for letters in pieces(length(word), level) {
                cuts.extend([true, false].map(|from_all_alike| TextRemoval::Letters {
                    word,
                    letters: letters.clone(),
                    from_all_alike,
                }));
            }
        }
        let with_counts = |cut: &TextRemoval| {
            let counts = cut.counts(lines).into_iter().map(Some).chain([None]);
            Vec::from_iter(counts.map(|count| (cut.clone(), count)))
        };
        let edits: Vec<_> = cuts.iter().flat_map(with_counts).collect();
        self.attempt(edits, |lines, (cut, count)| cut.apply(lines, count))
    }

    fn lower_numbers(&mut self) {
        let below_the_first = |lines: &WordLines, divisor: i64| {
            let mut new = lines.clone();
            for index in word_indices(lines).filter(|index| index.0 > 0) {
                if let Some(value) = number(lines, index).filter(|value| value / divisor != 0) {
                    new[index.0][index.1] = (value / divisor).to_string();
                }
            }
            new
        };
        while self.attempt([1000, 10, 2], below_the_first) {}
        self.attempt([()], |lines, ()| by_rank(lines));
        for index in Vec::from_iter(word_indices(&self.lines).take(FEW_VALUES)) {
            lower(number(&self.lines, index).unwrap_or(0), |values| {
                let has_changed = self.attempt(values, |lines, value| {
                    let mut lines = lines.clone();
                    lines[index.0][index.1] = value.to_string();
                    lines
                });
                number(&self.lines, index).filter(|_| has_changed)
            });
        }
    }
}
