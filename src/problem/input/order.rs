//! Enumerating every valid input, from the smallest up, in constant memory.

use serde::{Deserialize, Serialize};

use super::bounds::ValueRange;
use super::model::Description;
use super::state::State;
use super::walk::Supplier;
use super::{Fault, Input};

/// A position in the order of [`Input::is_smaller_than`]. It has one wheel for each value of an
/// input.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Odometer {
    wheels: Vec<(i64, ValueRange)>,
    is_finished: bool,
}

/// Supplies the values that an odometer shows. `narrow` picks the part of a value's range that its
/// wheel goes through.
pub(super) struct OdometerReading<'o, F> {
    wheels: &'o mut Vec<(i64, ValueRange)>,
    next: usize,
    narrow: F,
}

impl<F: FnMut(usize, ValueRange) -> ValueRange> Supplier for OdometerReading<'_, F> {
    fn value(&mut self, state: &mut State, id: usize) -> Result<i64, Fault> {
        let span = (self.narrow)(id, state.span(id)?);
        if self.next == self.wheels.len() {
            self.wheels.push((span.nearest(0), span));
        }
        self.next += 1;
        Ok(self.wheels[self.next - 1].0)
    }
}

/// The value after `value` in the order 0, 1, -1, 2, -2 and so on, skipping values outside `span`.
fn after(value: i64, span: ValueRange) -> Option<i64> {
    let following = match value {
        1.. => [Some(-value), value.checked_add(1)],
        _ => [1_i64.checked_sub(value), value.checked_sub(1)],
    };
    let mut following = following.into_iter().flatten();
    following.find(|next| (span.low..=span.high).contains(next))
}

impl Odometer {
    /// Advances by one step, and returns `None` at the end. A step whose values make no valid input
    /// gives `Some(None)`, so that the caller can give up on a long run of such steps.
    pub fn step(&mut self, description: &Description) -> Option<Option<Input>> {
        self.turn(|_, span| span, |reading| description.write(reading).ok())
    }

    pub(super) fn turn<F: FnMut(usize, ValueRange) -> ValueRange, T>(
        &mut self,
        narrow: F,
        read: impl FnOnce(&mut OdometerReading<F>) -> T,
    ) -> Option<T> {
        if self.is_finished {
            return None;
        }
        let result = read(&mut OdometerReading {
            wheels: &mut self.wheels,
            next: 0,
            narrow,
        });
        while let Some((value, span)) = self.wheels.pop() {
            if let Some(next) = after(value, span) {
                self.wheels.push((next, span));
                return Some(result);
            }
        }
        self.is_finished = true;
        Some(result)
    }

    /// An estimate of the work that the next step takes.
    pub fn effort(&self) -> usize {
        self.wheels.len() + 1
    }
}

/// Enumerates the inputs whose values are all within 1 of their simplest, then within 2, and so on.
/// In the plain order, a search would never get past arrays of one element.
#[derive(Default)]
pub struct SmallInputs {
    odometer: Odometer,
    reach: u64,
    earlier_reach: Option<u64>,
    /// Whether this round has left out any value.
    is_partial: bool,
}

impl SmallInputs {
    /// Advances by one step. The result means the same as that of [`Odometer::step`].
    pub fn step(&mut self, description: &Description) -> Option<Option<Input>> {
        let reach = self.reach;
        let mut simplest = Vec::new();
        let narrow = |_, span: ValueRange| {
            self.is_partial |= span.within(reach) != span;
            simplest.push(span.nearest(0));
            span.within(reach)
        };
        let Some(input) = self
            .odometer
            .turn(narrow, |reading| description.write(reading).ok())
        else {
            return self.is_partial.then(|| {
                *self = Self {
                    reach: reach.saturating_add((reach / 2).max(1)),
                    earlier_reach: Some(reach),
                    ..Self::default()
                };
                None
            });
        };
        let is_new = |input: &Input| {
            let distances = input
                .values
                .iter()
                .zip(&simplest)
                .map(|(a, b)| a.abs_diff(*b));
            Some(distances.max().unwrap_or(0)) > self.earlier_reach
        };
        Some(input.filter(is_new))
    }
}
