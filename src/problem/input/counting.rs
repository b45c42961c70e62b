//! How many inputs a description allows.

use std::fmt;

use super::bounds::ValueRange;
use super::generate::{Random, Style};
use super::model::{Description, Variable};
use super::state::State;
use super::walk::Supplier;
use super::{Fault, Odometer};
use crate::support::text::grouped;

/// About how many values can be enumerated without a noticeable delay.
const QUICK_EFFORT: usize = 3_000_000;
/// With more effort than this for each input, finding inputs would cost more than running them.
const MAX_EFFORT_PER_INPUT: usize = 5000;
/// The count is estimated by sampling only if inputs have at most this many values.
const MAX_SAMPLED_VALUES: usize = 16;
const SAMPLES: u32 = 100_000;
const MIN_VALID_SAMPLES: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputCount {
    Exactly(u64),
    MoreThan(u64),
    /// About ten to this power.
    About(f64),
    /// At most about ten to this power. The estimate ignores rules that filter values.
    UpToAbout(f64),
    /// The rules refuse so much of what the bounds allow that counting would take too long.
    Unknown,
}

impl fmt::Display for InputCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exactly(count) => f.write_str(&grouped(count)),
            Self::MoreThan(count) => write!(f, "more than {}", grouped(count)),
            Self::About(digits) if digits < 12.0 => {
                let unit = 10_u64.pow((digits as u32).saturating_sub(1));
                let count = (10_f64.powf(digits) / unit as f64).round() as u64 * unit;
                write!(f, "about {}", grouped(count))
            }
            Self::About(digits) => write!(f, "about 10^{}", grouped(digits.round() as u64)),
            Self::UpToAbout(digits) => write!(f, "up to {}", Self::About(digits)),
            Self::Unknown => f.write_str("an unknown number of"),
        }
    }
}

impl Description {
    /// Counts the valid inputs. The count is exact up to `limit`, and a quick estimate far above
    /// it.
    pub fn count_inputs(&self, limit: u64) -> InputCount {
        let mut odometer = Odometer::default();
        let mut count = 0_u64;
        let mut effort = 0;
        let is_free = Vec::from_iter((0..self.variables.len()).map(|id| self.is_free(id)));
        let mut is_estimated = false;
        loop {
            // One value of a free variable stands for all of them.
            let mut alike = 1_u128;
            let narrow = |id: usize, span: ValueRange| {
                if is_free[id] {
                    alike = alike.saturating_mul(span.width());
                    span.within(0)
                } else {
                    span
                }
            };
            effort += odometer.effort();
            match odometer.turn(narrow, |reading| self.walk(reading).is_ok()) {
                None => return InputCount::Exactly(count),
                Some(false) => {}
                Some(true) => count = count.saturating_add(alike.try_into().unwrap_or(u64::MAX)),
            }
            if !is_estimated && (effort > QUICK_EFFORT || count == u64::MAX) {
                is_estimated = true;
                if let Some(estimate) = self.estimate_above(limit.max(count / 100)) {
                    return estimate;
                }
            }
            if is_estimated && count > limit {
                return InputCount::MoreThan(count - 1);
            }
            if effort > QUICK_EFFORT && effort / MAX_EFFORT_PER_INPUT > count as usize {
                return InputCount::Unknown;
            }
        }
    }

    /// Estimates the count. Returns `None` unless the count is clearly above `floor`.
    fn estimate_above(&self, floor: u64) -> Option<InputCount> {
        let floor = (floor as f64).log10();
        let largest = self
            .generate(&Style::largest_shape(), &mut Random::new(0, 0))
            .ok()?;
        let is_short = largest.values.len() <= MAX_SAMPLED_VALUES;
        let sampled = is_short.then(|| self.sampled_digits()).flatten();
        let sampled = sampled
            .filter(|&digits| digits > floor + 0.1)
            .map(InputCount::About);
        let has_filter = self.variables.iter().any(Variable::has_filter);
        if is_short && has_filter {
            return sampled;
        }
        // Inputs with the shape of a largest one make up most of the count.
        let mut choices = Choices {
            values: largest.values.into_iter(),
            digits: 0.0,
        };
        self.walk(&mut choices).ok()?;
        match choices.digits {
            digits if digits <= floor + 1.0 => sampled,
            digits if has_filter => Some(InputCount::UpToAbout(digits)),
            digits => Some(InputCount::About(digits)),
        }
    }

    /// Estimates the count's base-10 logarithm by Knuth's method: random descents of the choice
    /// tree.
    fn sampled_digits(&self) -> Option<f64> {
        let mut descent = Descent {
            random: Random::new(0, 0),
            ways: 1.0,
        };
        let mut total = 0.0;
        let mut valid = 0;
        for _ in 0..SAMPLES {
            descent.ways = 1.0;
            if self.walk(&mut descent).is_ok() {
                total += descent.ways;
                valid += 1;
            }
        }
        let digits = (total / f64::from(SAMPLES)).log10();
        (valid >= MIN_VALID_SAMPLES && digits.is_finite()).then_some(digits)
    }
}

struct Descent {
    random: Random,
    /// The product of the numbers of choices so far.
    ways: f64,
}

impl Supplier for Descent {
    const MAX_ROWS: usize = 4 * MAX_SAMPLED_VALUES;

    fn value(&mut self, state: &mut State, id: usize) -> Result<i64, Fault> {
        let span = state.span(id)?;
        self.ways *= span.width() as f64;
        Ok(self.random.within(span))
    }
}

struct Choices {
    values: std::vec::IntoIter<i64>,
    digits: f64,
}

impl Supplier for Choices {
    fn value(&mut self, state: &mut State, id: usize) -> Result<i64, Fault> {
        let variable = &state.description.variables[id];
        let span = if variable.is_sorted {
            state.description.bounded(id, state.scope(variable.list))
        } else {
            state.span(id).ok()
        };
        let width = span.map_or(1, ValueRange::width) as f64;
        let earlier = variable.list.map_or(0, |list| state.lists[list].row) as f64;
        let ways = match (variable.is_distinct, variable.is_sorted) {
            _ if variable.is_size => 1.0,
            (false, false) => width,
            (true, false) => width - earlier,
            (false, true) => (width + earlier) / (earlier + 1.0),
            (true, true) => (width - earlier) / (earlier + 1.0),
        };
        self.digits += if ways > 0.0 { ways.log10() } else { 0.0 };
        self.values.next().ok_or_else(Fault::new)
    }
}
