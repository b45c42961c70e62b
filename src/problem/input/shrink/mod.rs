//! Shrinking an input on which a program fails, to a smaller one on which it still fails.

mod columns;
mod cut;
mod described;
mod renumber;
mod text;

use std::ops::Range;

pub use text::shrink_text;

/// Tries candidates for a shrinker, and keeps the latest that failed.
pub trait Tester {
    /// The first candidate on which the program fails. An edit that gave no candidate appears as
    /// `None`, so that the tester can still check its deadline.
    fn first_failing(
        &mut self,
        candidates: &mut dyn Iterator<Item = Option<Vec<u8>>>,
    ) -> Option<Vec<u8>>;

    fn is_out_of_time(&self) -> bool;
}

/// Enough halvings to reduce any count to 1.
const LEVELS: u32 = 25;
/// An input with more values than this has them lowered together, not one by one.
const FEW_VALUES: usize = 300;

/// The ranges of `count` items to try removing: halves at level 1, quarters at level 2 and so on,
/// the last range first. If there are very many, only a sample is given.
fn pieces(count: usize, level: u32) -> impl Iterator<Item = Range<usize>> {
    const MAX_PIECES: usize = 16;
    let length = count.div_ceil(1 << level).max(1);
    let is_new = level == 1 || count.div_ceil(1 << (level - 1)) > length;
    let pieces = if is_new { count.div_ceil(length) } else { 0 };
    let stride = if count <= FEW_VALUES {
        1
    } else {
        pieces.div_ceil(MAX_PIECES)
    };
    let chosen = (0..pieces).rev().step_by(stride.max(1));
    chosen.map(move |piece| piece * length..count.min((piece + 1) * length))
}

/// Moves a number towards zero in few tries. `fails_with` tries candidate values, and returns the
/// resulting value if the program still fails on one.
fn lower(mut value: i64, mut fails_with: impl FnMut(&[i64]) -> Option<i64>) {
    let sign = value.signum();
    let simple = [0, 1, sign, 2, 2 * sign, 3, 3 * sign, value.saturating_abs()];
    let is_simpler =
        |other: &i64| (other.unsigned_abs(), *other < 0) < (value.unsigned_abs(), value < 0);
    value = fails_with(&Vec::from_iter(simple.into_iter().filter(is_simpler))).unwrap_or(value);
    // A value that is already at a threshold costs only these tries.
    let scales = (1..19).rev().map(|digits| 10_i64.pow(digits));
    let scales = Vec::from_iter(scales.filter(|&scale| value / scale != 0));
    let shorter = scales.iter().map(|scale| value / scale);
    let rounder = scales.iter().map(|scale| value - value % scale);
    let nearer = shorter
        .chain([value / 2])
        .chain(rounder)
        .chain([value - value.signum(), value - 2 * (value / 2).signum()]);
    let Some(mut failing) = fails_with(&Vec::from_iter(nearer.filter(|&other| other != value)))
    else {
        return;
    };
    let mut passing = 0_i64;
    while failing.abs_diff(passing) > 1 {
        let middle = failing.midpoint(passing);
        match fails_with(&[middle]) {
            Some(reached) if reached == middle => failing = middle,
            // The value was clamped to its bounds, so it can go no lower.
            Some(_) => return,
            None => passing = middle,
        }
    }
}
