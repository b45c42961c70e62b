//! How many inputs a description allows.

use std::fmt;

use super::generate::{Random, Style};
use super::model::Description;
use super::state::{Span, State};
use super::walk::Supplier;
use super::{Fault, Odometer};
use crate::text::grouped;

/// About how many values can be gone through in the time that counts as at once.
const QUICK_EFFORT: usize = 3_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Census {
    Exactly(u64),
    MoreThan(u64),
    /// Ten to this power.
    About(f64),
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exactly(count) => f.write_str(&grouped(count)),
            Self::MoreThan(count) => write!(f, "more than {}", grouped(count)),
            Self::About(digits) => write!(f, "about 10^{}", grouped(digits.round() as u64)),
        }
    }
}

impl Description {
    /// It is exact if there are no more than `most`, and quick if there are far more.
    pub fn census(&self, most: u64) -> Census {
        let (mut odometer, mut count, mut effort) = (Odometer::default(), 0_u64, 0);
        let is_free = Vec::from_iter((0..self.variables.len()).map(|id| self.is_free(id)));
        let mut is_estimated = false;
        loop {
            // One value of a free variable stands for all of them.
            let mut alike = 1_u128;
            let narrow = |id: usize, span: Span| match is_free[id] {
                true => {
                    alike = alike.saturating_mul(span.width());
                    span.within(0)
                }
                false => span,
            };
            effort += odometer.effort();
            match odometer.turn(narrow, |reading| self.walk(reading).is_ok()) {
                None => return Census::Exactly(count),
                Some(false) => {}
                Some(true) => count = count.saturating_add(alike.try_into().unwrap_or(u64::MAX)),
            }
            if !is_estimated && (effort > QUICK_EFFORT || count == u64::MAX) {
                is_estimated = true;
                match self.estimate() {
                    Some(digits) if digits > (most.max(count / 100) as f64).log10() + 1.0 => {
                        return Census::About(digits);
                    }
                    _ => {}
                }
            }
            if is_estimated && count > most {
                return Census::MoreThan(count - 1);
            }
        }
    }

    /// The number of digits in the count of inputs that are shaped like a largest one.
    fn estimate(&self) -> Option<f64> {
        let sample = self
            .generate(&Style::largest_shape(), &mut Random::new(0, 0))
            .ok()?;
        let mut choices = Choices {
            values: sample.values.into_iter(),
            digits: 0.0,
        };
        self.walk(&mut choices).ok().map(|()| choices.digits)
    }
}

struct Choices {
    values: std::vec::IntoIter<i64>,
    digits: f64,
}

impl Supplier for Choices {
    fn value(&mut self, state: &mut State, id: usize) -> Result<i64, Fault> {
        let variable = &state.description.variables[id];
        let span = state.description.bounded(id, state.scope(variable.list));
        let width = span.map_or(1, Span::width) as f64;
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
