//! Removes whole tests from an input that holds several, each of one or more lines.

use std::ops::Range;

use super::super::{FEW_VALUES, pieces};
use super::{WordLines, number};

/// How many lines a test may have besides those that its first line counts.
const MAX_FIXED_LINES: usize = 5;
/// How many of the numbers on a test's first line may count lines.
const MAX_COUNTS: usize = 3;

pub struct BlockRemovals {
    /// The number of tests, if the first line gives it.
    total: Option<usize>,
    /// Each way to split the input into tests: the line at which each starts, and the last one ends.
    splits: Vec<Vec<usize>>,
}

impl BlockRemovals {
    pub fn of(lines: &WordLines) -> Self {
        let total = number(lines, (0, 0)).and_then(|total| usize::try_from(total).ok());
        let total = total.filter(|total| lines[0].len() == 1 && (2..lines.len()).contains(total));
        let mut splits = Vec::new();
        for fixed in 0..=MAX_FIXED_LINES {
            for counts in 0..1 << MAX_COUNTS {
                let is_counted = |starts: &Vec<usize>| {
                    total == Some(starts.len() - 1) && starts.last() == Some(&lines.len())
                };
                // Without a number of tests, the last line may be a sign that they have ended.
                let is_open_ended = |starts: &Vec<usize>| {
                    counts != 0 && starts.len() > 2 && starts[starts.len() - 1] + 1 >= lines.len()
                };
                let counted = Some(split(lines, 1, fixed, counts)).filter(is_counted);
                let open_ended = Some(split(lines, 0, fixed, counts)).filter(is_open_ended);
                for starts in counted.into_iter().chain(open_ended) {
                    if !splits.contains(&starts) {
                        splits.push(starts);
                    }
                }
            }
        }
        Self { total, splits }
    }

    /// The input without each piece of this level, under each split.
    pub fn candidates<'a>(
        &'a self,
        lines: &'a WordLines,
        level: u32,
    ) -> impl Iterator<Item = WordLines> + 'a {
        let of_splits = self.splits.iter().flat_map(move |starts| {
            let total = starts.len() - 1;
            pieces(total, level).map(move |piece| {
                let left = (starts[0] == 1).then_some(total - piece.len());
                without(lines, starts[piece.start]..starts[piece.end], left)
            })
        });
        // Where no split is known, the first test may end at any line, and the last may start at any.
        let is_unsplit = self.splits.iter().all(|starts| starts[0] == 0);
        let total = self
            .total
            .filter(|_| level == 1 && is_unsplit && lines.len() <= FEW_VALUES);
        let guessed = total.into_iter().flat_map(move |total| {
            let end = lines.len();
            let cuts = (3..end).flat_map(move |at| {
                [
                    (at..end, 1),
                    (1..at, 1),
                    (1..at, total - 1),
                    (at..end, total - 1),
                ]
            });
            cuts.map(|(removed, left)| without(lines, removed, Some(left)))
        });
        of_splits.chain(guessed)
    }
}

/// Splits from the line `first`, for as long as whole tests fit. A test has `fixed` lines, and as
/// many more as the words of its first line say that are set in the mask `counts`.
fn split(lines: &WordLines, first: usize, fixed: usize, counts: u32) -> Vec<usize> {
    let next = |&start: &usize| {
        let mut words = (0..MAX_COUNTS).filter(|word| counts & 1 << word != 0);
        let end = words.try_fold(start + fixed, |end, word| {
            end.checked_add(usize::try_from(number(lines, (start, word))?).ok()?)
        })?;
        (start < end && end <= lines.len()).then_some(end)
    };
    std::iter::successors(Some(first), next).collect()
}

fn without(lines: &WordLines, removed: Range<usize>, tests_left: Option<usize>) -> WordLines {
    let mut shorter = [&lines[..removed.start], &lines[removed.end..]].concat();
    if let Some(left) = tests_left {
        shorter[0][0] = left.to_string();
    }
    shorter
}
