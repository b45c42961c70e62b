//! Renumbering the vertices that are in use, or any other items that values point to, without gaps.

use std::collections::BTreeSet;

use super::columns::{ValueIndex, ValueTable};
use crate::problem::input::model::{Description, Variable};

impl Description {
    /// The variables that `id` bounds from above, as `N` bounds the ends of an edge.
    pub(super) fn pointers_into(&self, id: usize) -> Vec<usize> {
        let is_pointer = |variable: &Variable| {
            let mut bounds = variable.upper_bounds();
            !variable.is_size && bounds.any(|bound| matches!(bound.shifted_variable(), Some((other, -1..=0)) if other == id))
        };
        let all = id + 1..self.variables.len();
        all.filter(|&pointer| {
            self.encloses(id, self.variables[pointer].list) && is_pointer(&self.variables[pointer])
        })
        .collect()
    }
}

/// A copy of the table in which the items in use are numbered from `first`, in the same order, and
/// `cell` counts only those.
pub fn renumbered(
    description: &Description,
    table: &ValueTable,
    cell: ValueIndex,
    first: i64,
) -> ValueTable {
    let pointers = description.pointers_into(cell.0);
    let rows = |id: usize| table.rows_under(description, cell, description.variables[id].list);
    let used = pointers.iter().flat_map(|&id| &table.columns[id][rows(id)]);
    let used = Vec::from_iter(BTreeSet::from_iter(used.copied()));
    let mut new = table.clone();
    for &id in &pointers {
        for value in &mut new.columns[id][rows(id)] {
            *value = first + used.partition_point(|other| other < value) as i64;
        }
    }
    new.columns[cell.0][cell.1] = used.len() as i64;
    new
}
