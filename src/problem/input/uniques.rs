//! Checking during a walk that rows, or strings, do not repeat.

use super::Fault;
use super::expression::Scope;
use super::model::{Description, Unique, ValueKind};
use super::state::State;

impl Unique {
    /// The variable whose value completes what is compared.
    pub fn last(&self) -> usize {
        self.variables[self.variables.len() - 1]
    }
}

impl Description {
    /// Whether a rule compares the letters of strings, and not numbers.
    pub(super) fn compares_strings(&self, unique: &Unique) -> bool {
        matches!(self.variables[unique.last()].kind, ValueKind::Letter { .. })
    }

    /// Refuses a list with more rows than there are different values for.
    pub(super) fn require_enough_rows(
        &self,
        list: usize,
        rows: usize,
        scope: Scope,
    ) -> Result<(), Fault> {
        for unique in self.uniques.iter().filter(|unique| unique.list == list) {
            if self
                .possible_rows(unique, scope)
                .is_some_and(|possible| possible < rows as u128)
            {
                return Err(format!(
                    "the bounds leave no {rows} values that meet `{}`",
                    unique.written
                ));
            }
        }
        Ok(())
    }

    /// How many different rows the bounds allow, if every row has the same bounds.
    fn possible_rows(&self, unique: &Unique, scope: Scope) -> Option<u128> {
        let span = |id: usize| {
            let is_steady =
                self.variables[id].list == Some(unique.list) && self.has_steady_bounds(id);
            is_steady.then(|| self.bounded(id, scope)).flatten()
        };
        if let ValueKind::Letter { alphabet } = &self.variables[unique.last()].kind {
            let lengths = span(unique.last() - 1)?;
            let strings =
                |length| (alphabet.len() as u128).checked_pow(u32::try_from(length).ok()?);
            return match alphabet.len() {
                1 => Some(lengths.width()),
                _ => (lengths.low..=lengths.high)
                    .try_fold(0_u128, |total, length| total.checked_add(strings(length)?)),
            };
        }
        let mut variables = unique.variables.iter();
        variables.try_fold(1_u128, |product, &id| {
            product.checked_mul(span(id)?.width())
        })
    }
}

impl<'d> State<'d> {
    pub(super) fn begin_uniques(&mut self, list: usize) -> Result<(), Fault> {
        for (unique, taken) in self.description.uniques.iter().zip(&mut self.taken) {
            if unique.list == list {
                *taken = Default::default();
            }
        }
        self.description
            .require_enough_rows(list, self.lists[list].count, self.scope(Some(list)))
    }

    /// The rules on numbers that this variable completes: the index, the rule and its values.
    fn rows_ending_at(&self, id: usize) -> impl Iterator<Item = (usize, &'d Unique, Vec<i64>)> {
        let description = self.description;
        let uniques = description.uniques.iter().enumerate();
        uniques
            .filter(move |(_, unique)| unique.last() == id && !description.compares_strings(unique))
            .map(|(index, unique)| {
                let row = unique.variables.iter().map(|&id| self.values[id]);
                (index, unique, row.collect())
            })
    }

    /// The rule that the variable's current value breaks, by completing a row that was seen before.
    pub(super) fn repeated_row(&self, id: usize) -> Option<&'d Unique> {
        let repeated = self
            .rows_ending_at(id)
            .find(|(index, _, row)| self.taken[*index].contains(row));
        repeated.map(|(_, unique, _)| unique)
    }

    pub(super) fn take_row(&mut self, id: usize) {
        for (index, _, row) in Vec::from_iter(self.rows_ending_at(id)) {
            self.taken[index].insert(row);
        }
    }

    /// If `list` holds the letters of a string that must not repeat, checks and records that string.
    pub(super) fn end_string(&mut self, list: usize) -> Result<(), Fault> {
        let description = self.description;
        for (index, unique) in description.uniques.iter().enumerate() {
            let id = unique.last();
            if description.compares_strings(unique) && description.variables[id].list == Some(list)
            {
                let history = &self.history[id];
                let letters = history[history.len() - self.lists[list].count..].to_vec();
                if !self.taken[index].insert(letters) {
                    return Err(format!(
                        "this string repeats an earlier one, which breaks `{}`",
                        unique.written
                    ));
                }
            }
        }
        Ok(())
    }
}
