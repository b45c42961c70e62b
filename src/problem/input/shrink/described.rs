//! Shrinking an input that has a description: first fewer items, then simpler values.

use std::collections::BTreeMap;

use super::columns::{ValueIndex, ValueTable};
use super::cut::cut;
use super::renumber::renumbered;
use super::{FEW_VALUES, LEVELS, Tester, lower, pieces};
use crate::problem::input::Input;
use crate::problem::input::edges::MAX_VERTICES;
use crate::problem::input::model::{Description, ValueKind};

/// If a count occurs in many tests or lines, one pass cuts only this many of the largest.
const MAX_COUNTS: usize = 16;

struct DescribedShrinker<'a> {
    description: &'a Description,
    tester: &'a mut dyn Tester,
    input: Input,
    table: ValueTable,
}

impl Description {
    /// Shrinks a failing input. Every candidate given to the tester is valid, and smaller than the
    /// last one that failed.
    pub fn shrink(&self, failing: &[u8], tester: &mut dyn Tester) {
        let Some((input, table)) = self.spread(failing) else {
            return;
        };
        let mut shrinker = DescribedShrinker {
            description: self,
            tester,
            input,
            table,
        };
        while !shrinker.tester.is_out_of_time() {
            let before = shrinker.input.clone();
            shrinker.cut_everything();
            shrinker.lower_together();
            shrinker.lower_each();
            if shrinker.input == before {
                break;
            }
        }
    }

    fn spread(&self, text: &[u8]) -> Option<(Input, ValueTable)> {
        let input = self.read(text).ok()?;
        ValueTable::of(self, &input).map(|table| (input, table))
    }
}

impl DescribedShrinker<'_> {
    /// Tries each edit in turn, and keeps the first on which the program still fails. Returns
    /// whether there was one.
    fn attempt<E>(
        &mut self,
        edits: impl IntoIterator<Item = E>,
        apply: impl Fn(&ValueTable, E) -> ValueTable,
    ) -> bool {
        let mut candidates = edits.into_iter().map(|edit| {
            let input = apply(&self.table, edit).to_input(self.description)?;
            input.is_smaller_than(&self.input).then_some(input.text)
        });
        let failing = self.tester.first_failing(&mut candidates);
        let Some(smaller) = failing.and_then(|text| self.description.spread(&text)) else {
            return false;
        };
        (self.input, self.table) = smaller;
        true
    }

    /// Removes items from every list, trying all large pieces before any small ones.
    fn cut_everything(&mut self) {
        let description = self.description;
        for level in 1..=LEVELS {
            // Each cut of the edges frees vertices, and fewer vertices make every later run quicker.
            self.renumber();
            for id in 0..description.variables.len() {
                let removal_modes = description.removal_modes(id);
                while !removal_modes.is_empty() {
                    let counts = self.table.columns[id].iter().copied().enumerate();
                    let mut counts: Vec<_> = counts
                        .filter(|(_, count)| (1..=MAX_VERTICES as i64).contains(count))
                        .collect();
                    counts.sort_by_key(|(_, count)| -count);
                    let edits = counts
                        .into_iter()
                        .take(MAX_COUNTS)
                        .flat_map(|(row, count)| {
                            pieces(count as usize, level).map(move |piece| (row, piece))
                        })
                        .flat_map(|(row, piece)| {
                            removal_modes
                                .iter()
                                .map(move |mode| (row, piece.clone(), *mode))
                        });
                    if !self.attempt(edits, |table, (row, piece, mode)| {
                        cut(description, table, (id, row), piece, mode)
                    }) {
                        break;
                    }
                }
            }
        }
    }

    /// Drops all the items that nothing points to in one step.
    fn renumber(&mut self) {
        let description = self.description;
        for id in 0..description.variables.len() {
            if description.pointers_into(id).is_empty() {
                continue;
            }
            for row in 0..self.table.columns[id].len().min(MAX_COUNTS) {
                self.attempt([1, 0], |table, first| {
                    renumbered(description, table, (id, row), first)
                });
            }
        }
    }

    /// The variables that are neither sizes nor vertices.
    fn plain_variables(&self) -> Vec<usize> {
        let description = self.description;
        let is_plain =
            |&id: &usize| !description.variables[id].is_size && description.graph_of(id).is_none();
        (0..description.variables.len()).filter(is_plain).collect()
    }

    /// Lowers many values at once while keeping their order, which is often all that a bug needs.
    fn lower_together(&mut self) {
        let plain = self.plain_variables();
        let is_number = |id: &usize| {
            !matches!(
                self.description.variables[*id].kind,
                ValueKind::Letter { .. } | ValueKind::Word { .. }
            )
        };
        let numbers: Vec<_> = plain.iter().copied().filter(is_number).collect();
        let groups = [&numbers[..]]
            .into_iter()
            .filter(|all| all.len() > 1)
            .chain(plain.chunks(1));
        for group in groups {
            loop {
                let all = group.iter().flat_map(|&id| &self.table.columns[id]);
                let mut sizes: Vec<_> = all
                    .map(|value| value.unsigned_abs())
                    .filter(|&size| size > 0)
                    .collect();
                sizes.sort_unstable();
                sizes.dedup();
                let Some(&least) = sizes.first() else { break };
                let rank = |size| sizes.partition_point(|&other| other <= size) as u64;
                let changes: [&dyn Fn(u64) -> u64; 8] = [
                    &|_| 0,
                    &|size| size.min(1),
                    &rank,
                    &|size| size / 1000,
                    &|size| size / 10,
                    &|size| size / 2,
                    &|size| size.saturating_sub(least - 1),
                    &|size| size.saturating_sub(least / 2),
                ];
                let has_changed = self.attempt(changes, |table, change| {
                    let mut table = table.clone();
                    for &id in group {
                        for value in &mut table.columns[id] {
                            *value = (i128::from(change(value.unsigned_abs()))
                                * i128::from(value.signum()))
                                as i64;
                        }
                    }
                    table
                });
                if !has_changed {
                    break;
                }
            }
        }
    }

    fn lower_each(&mut self) {
        let has_few = self.input.values.len() <= FEW_VALUES;
        let mut equal = BTreeMap::<i64, Vec<ValueIndex>>::new();
        for id in self.plain_variables().into_iter().filter(|_| has_few) {
            for (row, value) in self.table.columns[id].iter().enumerate() {
                equal.entry(*value).or_default().push((id, row));
            }
        }
        for cells in equal.values().filter(|cells| cells.len() > 1) {
            self.lower_cells(cells);
        }
        for (id, variable) in self.description.variables.iter().enumerate() {
            let mut row = 0;
            while row < self.table.columns[id].len() && (has_few || variable.list.is_none()) {
                self.lower_cells(&[(id, row)]);
                row += 1;
            }
        }
    }

    /// Lowers these equal cells together. A cell may be gone, because lowering a count removes
    /// rows.
    fn lower_cells(&mut self, cells: &[ValueIndex]) {
        let current = |table: &ValueTable| table.columns[cells[0].0].get(cells[0].1).copied();
        lower(current(&self.table).unwrap_or(0), |values| {
            let has_changed = self.attempt(values, |table, value| {
                let mut table = table.clone();
                for &(id, row) in cells {
                    table.columns[id]
                        .get_mut(row)
                        .into_iter()
                        .for_each(|cell| *cell = *value);
                }
                table
            });
            current(&self.table).filter(|_| has_changed)
        });
    }
}
