//! Lowers a count, and removes the same items from everything that it counts: lines, the words of
//! arrays, the letters of a grid, and the vertices that edges name.

use std::ops::Range;

use super::super::pieces;
use super::layout::{Count, CountedRun, TextLayout};
use super::{WordLines, number};

const MAX_COUNTS: usize = 10;
const MAX_RUNS_OF_A_COUNT: usize = 3;
/// How many of a line's first words may be the numbers of items.
const MAX_ID_WORDS: usize = 4;

/// What becomes of the numbers that name items, such as the ends of an edge.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ids {
    Kept,
    /// A line that names a removed item goes too.
    Dropped,
    /// A removed item's number becomes that of a neighbour.
    Merged,
}

/// One guess at all that a count counts.
struct Counted {
    count: Count,
    runs: Vec<CountedRun>,
    /// The lines whose words or letters it counts.
    arrays: Vec<usize>,
    ids: Ids,
}

pub struct ItemRemovals {
    guesses: Vec<Counted>,
    likeliest_runs: Vec<CountedRun>,
}

impl ItemRemovals {
    pub fn of(lines: &WordLines) -> Self {
        let layout = TextLayout::guess(lines);
        let mut guesses = Vec::new();
        for &count in layout.counts.iter().take(MAX_COUNTS) {
            let array_choices = array_choices(lines, count);
            for runs in run_choices(&layout, count) {
                for arrays in &array_choices {
                    let counts_nothing = runs.is_empty() && arrays.is_empty();
                    let ids = [Ids::Kept, Ids::Dropped, Ids::Merged];
                    guesses.extend(
                        ids[usize::from(counts_nothing)..]
                            .iter()
                            .map(|&ids| Counted {
                                count,
                                runs: runs.clone(),
                                arrays: arrays.clone(),
                                ids,
                            }),
                    );
                }
            }
        }
        Self {
            guesses,
            likeliest_runs: layout.likeliest_runs(),
        }
    }

    /// The input without each piece of this level, under each guess.
    pub fn candidates<'a>(
        &'a self,
        lines: &'a WordLines,
        level: u32,
    ) -> impl Iterator<Item = WordLines> + 'a {
        self.guesses.iter().flat_map(move |guess| {
            let pieces = pieces(guess.count.value, level);
            pieces.map(move |piece| guess.without(lines, &piece, &self.likeliest_runs))
        })
    }
}

/// One run, two that follow each other, or none.
fn run_choices(layout: &TextLayout, count: Count) -> Vec<Vec<CountedRun>> {
    let own = layout.runs.iter().filter(|run| run.count == count);
    let own = Vec::from_iter(own.take(MAX_RUNS_OF_A_COUNT));
    let mut choices = Vec::from_iter(own.iter().map(|&run| vec![run.clone()]));
    for &first in &own {
        let is_next =
            |run: &&&CountedRun| (first.lines.end..first.lines.end + 2).contains(&run.lines.start);
        choices.extend(
            own.iter()
                .find(is_next)
                .map(|&next| vec![first.clone(), next.clone()]),
        );
    }
    choices.push(Vec::new());
    choices
}

/// All the lines of the right length, the first or the last of them, or none.
fn array_choices(lines: &WordLines, count: Count) -> Vec<Vec<usize>> {
    if count.counts_its_line(lines) && count.value > 2 {
        return vec![vec![count.at.0], Vec::new()];
    }
    let after = count.at.0 + 1..lines.len();
    let with_length = |length: usize| {
        Vec::from_iter(
            after
                .clone()
                .filter(|&line| item_count(&lines[line], count.value) == length),
        )
    };
    let exact = with_length(count.value);
    let mut both = [exact.clone(), with_length(count.value - 1)].concat();
    both.sort_unstable();
    let first = Vec::from_iter(exact.first().copied());
    let last = Vec::from_iter(exact.last().copied());
    let own = Vec::from_iter(count.counts_its_line(lines).then_some(count.at.0));
    let mut choices = Vec::new();
    for choice in [Vec::new(), exact, both, first, last, own] {
        if !choices.contains(&choice) {
            choices.push(choice);
        }
    }
    choices
}

/// A line's words, or the letters of its only word if those are as many as `wanted`.
fn item_count(line: &[String], wanted: usize) -> usize {
    match line {
        [word] if word.is_ascii() && word.len() == wanted => wanted,
        _ => line.len(),
    }
}

/// The piece, moved down if it ends past `len`, and cut if that is not enough.
fn within(piece: &Range<usize>, len: usize) -> Range<usize> {
    let end = piece.end.min(len);
    end.saturating_sub(piece.len())..end
}

/// Gives the items that stay new numbers without gaps.
struct Renumbering<'a> {
    removed: &'a Range<usize>,
    total: usize,
    /// The number of the first item: 0 or 1.
    base: i64,
}

impl Renumbering<'_> {
    fn index(&self, word: &str) -> Option<usize> {
        let index = word.parse::<i64>().ok()?.checked_sub(self.base)?;
        usize::try_from(index)
            .ok()
            .filter(|&index| index < self.total)
    }

    fn is_removed(&self, word: &str) -> bool {
        self.index(word)
            .is_some_and(|index| self.removed.contains(&index))
    }

    fn renumber(&self, word: &mut String) {
        let new = match self.index(word) {
            Some(index) if index >= self.removed.end => index - self.removed.len(),
            Some(index) if index >= self.removed.start => self.removed.start.saturating_sub(1),
            _ => return,
        };
        *word = (new as i64 + self.base).to_string();
    }
}

impl Counted {
    fn without(
        &self,
        old: &WordLines,
        piece: &Range<usize>,
        likeliest_runs: &[CountedRun],
    ) -> WordLines {
        let mut lines = old.clone();
        let mut is_removed = vec![false; lines.len()];
        for &index in &self.arrays {
            self.cut_array(&mut lines[index], index, piece);
        }
        if self.ids != Ids::Kept {
            self.renumber_lines(&mut lines, &mut is_removed, piece, likeliest_runs);
        }
        for run in &self.runs {
            is_removed[run.lines.clone()][within(piece, run.lines.len())].fill(true);
        }
        let (line, word) = self.count.at;
        lines[line][word] = (self.count.value - piece.len()).to_string();
        let kept = lines.into_iter().zip(is_removed);
        kept.filter(|(_, is_removed)| !is_removed)
            .map(|(line, _)| line)
            .collect()
    }

    fn cut_array(&self, line: &mut Vec<String>, index: usize, piece: &Range<usize>) {
        let total = self.count.value;
        if let [word] = &mut line[..]
            && word.is_ascii()
            && word.len() == total
        {
            word.drain(piece.clone());
            return;
        }
        let skipped = if index == self.count.at.0 {
            self.count.at.1 + 1
        } else {
            0
        };
        let mut items = line.split_off(skipped);
        let renumbering = Renumbering {
            removed: piece,
            total,
            base: i64::from(items.iter().all(|word| word != "0")),
        };
        if self.ids == Ids::Dropped {
            // This is how a permutation stays one.
            items.retain(|word| !renumbering.is_removed(word));
        } else {
            items.drain(within(piece, items.len()));
        }
        if self.ids != Ids::Kept {
            items.iter_mut().for_each(|word| renumbering.renumber(word));
        }
        line.extend(items);
    }

    /// Renumbers the items in the other runs, and in the short lines outside any run.
    fn renumber_lines(
        &self,
        lines: &mut WordLines,
        is_removed: &mut [bool],
        piece: &Range<usize>,
        runs: &[CountedRun],
    ) {
        let renumbering = |base| Renumbering {
            removed: piece,
            total: self.count.value,
            base,
        };
        let mut is_done = vec![false; lines.len()];
        self.arrays.iter().for_each(|&line| is_done[line] = true);
        self.runs
            .iter()
            .for_each(|run| is_done[run.lines.clone()].fill(true));
        for run in runs {
            if is_done[run.lines.clone()].contains(&true) {
                continue;
            }
            is_done[run.lines.clone()].fill(true);
            let own = &mut lines[run.lines.clone()];
            let has_zero = own
                .iter()
                .flat_map(|line| line.iter().take(2))
                .any(|word| word == "0");
            let renumbering = renumbering(i64::from(!has_zero));
            let holds_ids = |&column: &usize| {
                let mut words = own.iter().filter_map(|line| line.get(column)).peekable();
                words.peek().is_some() && words.all(|word| renumbering.index(word).is_some())
            };
            let mut columns = Vec::from_iter((0..MAX_ID_WORDS).filter(holds_ids));
            // An edge's third number is its weight.
            if self.ids == Ids::Dropped {
                columns.truncate(2);
            }
            let mut dropped = 0;
            for (line, is_removed) in own.iter_mut().zip(&mut is_removed[run.lines.clone()]) {
                let words = line.iter_mut().enumerate();
                for (_, word) in words.filter(|(column, _)| columns.contains(column)) {
                    *is_removed |= self.ids == Ids::Dropped && renumbering.is_removed(word);
                    renumbering.renumber(word);
                }
                dropped += usize::from(*is_removed);
            }
            let (line, word) = run.count.at;
            if let Some(value) = number(lines, run.count.at) {
                lines[line][word] = value.saturating_sub(dropped as i64).to_string();
            }
        }
        for line in (self.count.at.0..lines.len()).filter(|&line| !is_done[line]) {
            for word in 0..lines[line].len().min(MAX_ID_WORDS) {
                if (line, word) > self.count.at
                    && runs.iter().all(|run| run.count.at != (line, word))
                {
                    renumbering(1).renumber(&mut lines[line][word]);
                }
            }
        }
    }
}
