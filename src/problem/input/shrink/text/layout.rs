//! Guesses which numbers of an input count which of its lines. A wrong guess costs only a candidate
//! that the validator refuses.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{WordIndex, WordLines, number};

/// A longer line is data, though its first word may count the rest.
const MAX_HEADER_WORDS: usize = 6;
/// How many lines after the start, or after a run, may hold counts or start another run.
const MAX_HEADER_LINES: usize = 4;
const MAX_PLACES: usize = 32;
const MAX_RUNS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Count {
    pub at: WordIndex,
    pub value: usize,
}

/// Consecutive lines, as many as a count says or one fewer, like the edges of a tree.
#[derive(Clone, PartialEq, Eq)]
pub struct CountedRun {
    pub count: Count,
    pub lines: Range<usize>,
}

pub struct TextLayout {
    pub counts: Vec<Count>,
    /// The likeliest first. They may overlap.
    pub runs: Vec<CountedRun>,
}

impl TextLayout {
    pub fn guess(lines: &WordLines) -> Self {
        let mut places = BTreeSet::from_iter(0..MAX_HEADER_LINES);
        let mut counts = Vec::<Count>::new();
        let mut runs = Vec::new();
        for _ in 0..MAX_PLACES {
            let Some(place) = places.pop_first().filter(|&place| place < lines.len()) else {
                break;
            };
            for &count in &counts {
                for length in [count.value, count.value - 1] {
                    let run = CountedRun {
                        count,
                        lines: place..place.saturating_add(length),
                    };
                    let Some(doubt) = run.doubt(lines) else {
                        continue;
                    };
                    places.extend(run.lines.end..run.lines.end + MAX_HEADER_LINES - 1);
                    runs.push((doubt, run));
                }
            }
            counts.extend(counts_on(lines, place));
        }
        runs.sort_by_key(|(doubt, _)| *doubt);
        let runs = runs.into_iter().map(|(_, run)| run).take(MAX_RUNS);
        let mut layout = Self {
            counts,
            runs: runs.collect(),
        };
        let likeliest = layout.likeliest_runs();
        let is_data = |count: &Count| {
            let is_among_data = likeliest.iter().any(|run| run.lines.contains(&count.at.0));
            is_among_data && !count.counts_its_line(lines)
        };
        layout.counts.sort_by_key(is_data);
        layout
    }

    /// The runs that overlap no likelier one.
    pub fn likeliest_runs(&self) -> Vec<CountedRun> {
        let mut chosen = Vec::<CountedRun>::new();
        for run in &self.runs {
            let is_apart = |other: &CountedRun| {
                (other.lines.end <= run.lines.start || run.lines.end <= other.lines.start)
                    && !other.lines.contains(&run.count.at.0)
                    && !run.lines.contains(&other.count.at.0)
            };
            if chosen.iter().all(is_apart) {
                chosen.push(run.clone());
            }
        }
        chosen
    }
}

fn counts_on(lines: &WordLines, line: usize) -> impl Iterator<Item = Count> {
    let counts = (0..lines[line].len().min(MAX_HEADER_WORDS)).filter_map(move |word| {
        let at = (line, word);
        let value = usize::try_from(number(lines, at)?)
            .ok()
            .filter(|&value| value > 0)?;
        Some(Count { at, value })
    });
    counts
        .filter(move |count| lines[line].len() <= MAX_HEADER_WORDS || count.counts_its_line(lines))
}

impl Count {
    /// Whether exactly that many words follow it on its line.
    pub fn counts_its_line(&self, lines: &WordLines) -> bool {
        lines[self.at.0].len() - self.at.1 - 1 == self.value
    }
}

impl CountedRun {
    /// How many signs speak against this run. `None` if it cannot be one.
    fn doubt(&self, lines: &WordLines) -> Option<usize> {
        let Range { start, end } = self.lines;
        let own = lines.get(start..end).filter(|own| !own.is_empty())?;
        let is_even = own.iter().all(|line| line.len() == own[0].len());
        let changes_at = |line: usize| {
            lines
                .get(line)
                .is_none_or(|next| next.len() != lines[line - 1].len())
        };
        let signs = [
            !is_even,
            !changes_at(end),
            !changes_at(start) && start != self.count.at.0 + 1,
            own.len() != self.count.value,
            own.len() == 1,
            self.count.at.0 > 0 && start != self.count.at.0 + 1,
        ];
        (is_even || changes_at(end)).then(|| signs.iter().filter(|&&sign| sign).count())
    }
}
