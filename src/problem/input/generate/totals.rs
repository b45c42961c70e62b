//! Drawing values so that a count, or a sum with a lower bound, comes out right.

use super::InputGenerator;
use crate::problem::input::bounds::ValueRange;
use crate::problem::input::model::Sum;
use crate::problem::input::state::State;

const MAX_REDRAWS: usize = 20;

impl InputGenerator<'_> {
    /// The next value, if the variable's totals need steering.
    pub(super) fn toward_totals(
        &mut self,
        state: &State,
        id: usize,
        span: ValueRange,
        planned: Option<i64>,
    ) -> Option<i64> {
        let (index, sum) = state.sums_of(id).find(|(_, sum)| !sum.is_ceiling())?;
        Some(match sum.counted {
            Some(_) => self.toward_counts(state, id, span, planned),
            None => planned.unwrap_or_else(|| self.toward_sum(state, index, sum, span)),
        })
    }

    /// Draws around the mean that the remaining terms need.
    fn toward_sum(&mut self, state: &State, index: usize, sum: &Sum, span: ValueRange) -> i64 {
        let terms = state.terms_left(sum);
        let [least, most] = sum.remaining(state.totals[index], state.scope(None));
        let [low, high] = [span.low, span.high].map(i128::from);
        let mean = low
            .midpoint(high)
            .max(least / terms)
            .min(most / terms)
            .clamp(low, high);
        let reach = (mean - low).min(high - mean) + 1;
        let around = ValueRange {
            low: (mean - reach).max(low) as i64,
            high: (mean + reach).min(high) as i64,
        };
        self.draw(state.description, sum.variable, around)
    }

    /// Places the values that are still needed at random, and avoids those that are used up.
    fn toward_counts(
        &mut self,
        state: &State,
        id: usize,
        span: ValueRange,
        planned: Option<i64>,
    ) -> i64 {
        let mut used_up = Vec::new();
        let mut place = None;
        let mut needed = 0_i128;
        for (index, sum) in state.sums_of(id) {
            let Some(value) = sum.counted else { continue };
            let left = state.terms_left(sum);
            let [least, most] = self.quota(state, index, sum, span);
            let total = state.totals[index].units;
            let place = *place.get_or_insert_with(|| self.random.below(left.min(1 << 62) as usize));
            needed = needed.saturating_add((least - total).max(0));
            if (place as i128) < needed {
                return value;
            }
            used_up.extend((total >= most || least == most).then_some(value));
        }
        let mut value = planned.unwrap_or_else(|| self.draw(state.description, id, span));
        for _ in 0..MAX_REDRAWS {
            if used_up.contains(&value) {
                value = self.random.within(span);
            }
        }
        let mut others = (span.low..=span.high).filter(|other| !used_up.contains(other));
        if used_up.contains(&value) {
            others.next().unwrap_or(value)
        } else {
            value
        }
    }

    /// The range that a count is meant to end in. Where chance would miss the count's bounds, it is
    /// one number, so that the occurrences spread over the whole list.
    fn quota(&mut self, state: &State, index: usize, sum: &Sum, span: ValueRange) -> [i128; 2] {
        *self.quotas[index].get_or_insert_with(|| {
            let [least, most] = sum.remaining(state.totals[index], state.scope(None));
            let by_chance = state.terms_left(sum) / span.width() as i128;
            if by_chance > most && most >= least {
                [least + self.random.below((most - least + 1) as usize) as i128; 2]
            } else {
                [least, most]
            }
        })
    }
}
