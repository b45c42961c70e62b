//! The running totals of `sum of` and `count of` rules during a walk.

use super::Fault;
use super::bounds::ValueRange;
use super::expression::{Expression, Scope};
use super::model::Sum;
use super::number::{Number, Operator};
use super::state::State;

impl Sum {
    /// The total after adding the term `times` more times. `None` if that exceeds the upper bound.
    pub fn grown(&self, total: Number, times: i64, scope: Scope) -> Option<Number> {
        let term = self.term.value(scope)?;
        let more = term.apply(Operator::Multiply, Number::whole(times))?;
        let total = total.apply(Operator::Add, more)?;
        let Some(max) = &self.max else {
            return Some(total);
        };
        total.compare(max.value(scope)?)?.is_le().then_some(total)
    }

    /// The least and the most that may still be added to a whole `total`.
    pub fn remaining(&self, total: Number, scope: Scope) -> [i128; 2] {
        let left = |bound: &Option<Expression>| {
            let bound = bound.as_ref()?.value(scope)?;
            Some(bound.units.saturating_sub(total.units))
        };
        [
            left(&self.min).unwrap_or(0).max(0),
            left(&self.max).unwrap_or(i128::MAX),
        ]
    }
}

impl<'d> State<'d> {
    /// The sums that a variable adds to, with their indices.
    pub fn sums_of(&self, id: usize) -> impl Iterator<Item = (usize, &'d Sum)> + use<'d> {
        let sums = self.description.sums.iter().enumerate();
        sums.filter(move |(_, sum)| sum.variable == id)
    }

    pub(super) fn begin_sums(&mut self, list: usize) {
        for (sum, total) in self.description.sums.iter().zip(&mut self.totals) {
            if sum.list == list {
                *total = Number::whole(0);
            }
        }
    }

    pub(super) fn end_sums(&self, list: usize) -> Result<(), Fault> {
        for (sum, total) in self.description.sums.iter().zip(&self.totals) {
            if sum.list == list && sum.remaining(*total, self.scope(None))[0] > 0 {
                return Err(format!(
                    "the total is {total}, which breaks `{}`",
                    sum.written
                ));
            }
        }
        Ok(())
    }

    /// The sums that the variable's current value would take past their upper bounds.
    pub(super) fn broken_sums(&self, id: usize) -> impl Iterator<Item = &'d Sum> {
        let list = self.description.variables[id].list;
        let is_broken = move |(index, sum): &(usize, &Sum)| {
            sum.grown(self.totals[*index], 1, self.scope(list))
                .is_none()
        };
        self.sums_of(id).filter(is_broken).map(|(_, sum)| sum)
    }

    pub(super) fn add_to_sums(&mut self, id: usize) {
        let list = self.description.variables[id].list;
        for (index, sum) in self.sums_of(id) {
            if let Some(total) = sum.grown(self.totals[index], 1, self.scope(list)) {
                self.totals[index] = total;
            }
        }
    }

    /// How many terms are still to come, with the next. Unless the sum is regular, there may be more.
    pub fn terms_left(&self, sum: &Sum) -> i128 {
        let mut left = 1_i128;
        let mut per_row = 1_i128;
        for list in self
            .description
            .around(self.description.variables[sum.variable].list)
        {
            let position = self.lists[list];
            let later_rows = (position.count - position.row - 1) as i128;
            left = left.saturating_add(later_rows.saturating_mul(per_row));
            per_row = per_row.saturating_mul(position.count as i128);
            if list == sum.list || !sum.is_regular {
                break;
            }
        }
        left
    }

    /// The part of `span` from which each lower bound on a total can still be reached.
    pub(super) fn within_sums(&self, id: usize, span: ValueRange) -> Option<ValueRange> {
        let bounds = [span.low, span.high].map(i128::from);
        let [mut low, mut high] = bounds;
        for (index, sum) in self.sums_of(id) {
            if sum.min.is_none() || !sum.is_regular {
                continue;
            }
            let [least, most] = sum.remaining(self.totals[index], self.scope(None));
            let later = self.terms_left(sum) - 1;
            let [floor, ceiling] = match sum.counted {
                Some(value) if least > later => [value.into(); 2],
                Some(_) => bounds,
                None => [
                    least.saturating_sub(later.saturating_mul(bounds[1])),
                    most.saturating_sub(later.saturating_mul(bounds[0])),
                ],
            };
            low = low.max(floor);
            high = high.min(ceiling);
        }
        (low <= high).then_some(ValueRange {
            low: low as i64,
            high: high as i64,
        })
    }
}
