//! Drawing rows and strings that have not occurred yet.

use super::InputGenerator;
use crate::problem::input::bounds::ValueRange;
use crate::problem::input::model::{Description, ListKind, Unique, ValueKind};
use crate::problem::input::state::State;

/// The first tries follow the style. Later ones draw from ever wider ranges.
const TRIES_IN_STYLE: usize = 3;
const MIN_TRIES: usize = 200;
/// Enough to find the last free row nearly always, since there are as many others as were taken.
const TRIES_PER_TAKEN: usize = 20;

impl InputGenerator<'_> {
    /// If `id` starts a row or a string that must be new, plans all of it.
    pub(super) fn plan_unique(&mut self, state: &mut State, id: usize) {
        let description = state.description;
        if description.variables[id].kind == ValueKind::Length {
            self.plan_string(state, id);
            return;
        }
        for (index, unique) in description.uniques.iter().enumerate() {
            if unique.variables[0] == id && !description.compares_strings(unique) {
                self.plan_row(state, unique, state.taken[index].len());
            }
        }
    }

    fn widening_draw(
        &mut self,
        description: &Description,
        id: usize,
        span: ValueRange,
        attempt: usize,
    ) -> i64 {
        if attempt < TRIES_IN_STYLE || !description.variables[id].choices.is_empty() {
            return self.draw(description, id, span);
        }
        self.random.within(span.within(1 << attempt.min(63)))
    }

    fn plan_row(&mut self, state: &mut State, unique: &Unique, taken: usize) {
        let description = state.description;
        let list = description.variables[unique.last()].list;
        let ids = (unique.variables[0]..=unique.last())
            .filter(|&id| description.variables[id].list == list);
        let row = Vec::from_iter(ids.map(|id| (id, self.planned[id].pop())));
        for attempt in 0..MIN_TRIES + TRIES_PER_TAKEN * taken {
            let is_new = row.iter().all(|&(id, planned)| {
                let Ok(span) = state.span(id) else {
                    return false;
                };
                let value =
                    match planned.filter(|_| attempt == 0 || description.variables[id].is_sorted) {
                        Some(value) => span.nearest(value),
                        None => self.widening_draw(description, id, span, attempt),
                    };
                state.check(id, value).is_ok()
            });
            if is_new {
                break;
            }
        }
        for (id, _) in row {
            self.planned[id].push(state.values[id]);
        }
    }

    /// Plans a string that is neither an earlier one nor the word that would end its list.
    fn plan_string(&mut self, state: &mut State, length: usize) -> Option<()> {
        let description = state.description;
        let ValueKind::Letter { alphabet } = &description.variables[length + 1].kind else {
            return None;
        };
        let rule = description
            .uniques
            .iter()
            .position(|unique| unique.last() == length + 1);
        let list = &description.lists[description.variables[length].list?];
        let terminator = match &list.kind {
            ListKind::Open { terminator } if list.variables.start == length => terminator.join(" "),
            _ => String::new(),
        };
        if rule.is_none() && terminator.is_empty() {
            return None;
        }
        let lengths = state.span(length).ok()?;
        let letters = ValueRange {
            low: 0,
            high: alphabet.len() as i64 - 1,
        };
        let taken = rule.map(|index| &state.taken[index]);
        for attempt in 0..MIN_TRIES + TRIES_PER_TAKEN * taken.map_or(0, |taken| taken.len()) {
            let count = match attempt {
                ..TRIES_IN_STYLE => self.draw(description, length, lengths),
                _ => self.random.within(lengths.within(attempt as u64)),
            };
            // The walk refuses so long a string.
            if count as usize > <Self as super::Supplier>::MAX_ROWS {
                return None;
            }
            let word = Vec::from_iter(
                (0..count)
                    .map(|_| self.widening_draw(description, length + 1, letters, 2 * attempt)),
            );
            let text = word.iter().map(|&letter| alphabet[letter as usize]);
            if !text.eq(terminator.bytes()) && taken.is_none_or(|taken| !taken.contains(&word)) {
                self.planned[length] = vec![count];
                self.letters = word;
                break;
            }
        }
        Some(())
    }
}
