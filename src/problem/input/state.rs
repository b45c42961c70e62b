//! The values so far in a walk, and what they allow next.

use std::collections::HashSet;

use super::Fault;
use super::bounds::{ValueRange, count, last_good};
use super::edges::{Edge, Edges};
use super::expression::Scope;
use super::model::{Description, ValueKind};
use super::number::Number;

/// The current row of a list, and its number of rows.
#[derive(Clone, Copy, Default)]
pub struct ListPosition {
    pub row: usize,
    pub count: usize,
}

pub struct State<'d> {
    pub description: &'d Description,
    pub values: Vec<i64>,
    pub lists: Vec<ListPosition>,
    pub totals: Vec<Number>,
    /// By variable: its value in the previous row, and (`seen`) its values in all earlier rows.
    previous: Vec<Option<i64>>,
    seen: Vec<HashSet<i64>>,
    edges: Vec<Option<Edges>>,
    /// By variable, all its values so far, if a rule needs them.
    pub(super) history: Vec<Vec<i64>>,
    /// By `Unique`, the values that have occurred.
    pub(super) taken: Vec<HashSet<Vec<i64>>>,
    /// Whether to search harder for a way to complete the input.
    pub is_thorough: bool,
}

impl<'d> State<'d> {
    pub fn new(description: &'d Description) -> Self {
        let variables = description.variables.len();
        let lists = description.lists.len();
        Self {
            description,
            values: vec![0; variables],
            lists: vec![ListPosition::default(); lists],
            totals: vec![Number::whole(0); description.sums.len()],
            previous: vec![None; variables],
            seen: vec![HashSet::new(); variables],
            edges: (0..lists).map(|_| None).collect(),
            history: vec![Vec::new(); variables],
            taken: vec![HashSet::new(); description.uniques.len()],
            is_thorough: description.is_thorough,
        }
    }

    pub fn scope(&self, list: Option<usize>) -> Scope<'_> {
        let list = self.description.counted_list(list);
        Scope {
            values: &self.values,
            position: list.map_or(0, |list| self.lists[list].row + 1),
        }
    }

    /// Starts a list, and returns its number of rows.
    pub fn begin(&mut self, id: usize) -> Result<usize, Fault> {
        let description = self.description;
        let list = &description.lists[id];
        let rows = count(&list.count, self.scope(list.parent))?;
        self.lists[id] = ListPosition {
            row: 0,
            count: rows,
        };
        for column in description.columns(id) {
            self.previous[column] = None;
            if description.variables[column].is_distinct {
                self.seen[column] = HashSet::new();
                description.require_enough_values(column, rows, self.scope(Some(id)))?;
            }
        }
        if let Some(graph) = &list.graph {
            let vertices = graph.vertices_for(rows, self.scope(list.parent))?;
            self.edges[id] = Some(Edges::new(graph.traits, vertices)?);
        }
        self.begin_sums(id);
        self.begin_uniques(id)?;
        Ok(rows)
    }

    pub fn begin_row(&mut self, list: usize, row: usize) {
        self.lists[list].row = row;
        let rows_left = self.lists[list].count - row;
        for &id in &self.description.lists[list].borrowed {
            self.values[id] = self.history[id][self.history[id].len() - rows_left];
        }
    }

    pub fn end(&mut self, id: usize) -> Result<(), Fault> {
        self.end_sums(id)?;
        self.end_string(id)?;
        match (self.edges[id].take(), &self.description.lists[id].graph) {
            (Some(edges), Some(graph)) => edges.finish(graph.first_vertex),
            _ => Ok(()),
        }
    }

    /// A range that contains every value that can come next. [`Self::check`] may refuse some of it.
    pub fn span(&mut self, id: usize) -> Result<ValueRange, Fault> {
        let variable = &self.description.variables[id];
        if let Some(value) = self.matrix_value(id) {
            return Ok(ValueRange {
                low: value,
                high: value,
            });
        }
        let no_value = || format!("no value of {} meets its bounds", variable.name);
        let span = self.description.bounded(id, self.scope(variable.list));
        let span = span.and_then(|span| self.within_sums(id, span));
        let ValueRange { mut low, mut high } = span.ok_or_else(no_value)?;
        high -= i64::from(self.refused_space(id) == Some(high));
        if let Some(previous) = self.previous[id].filter(|_| variable.is_sorted) {
            low = low.max(previous);
        }
        if low > high {
            return Err(no_value());
        }
        if !self.is_below_ceilings(id, high) {
            high = last_good(low, high, |value| self.is_below_ceilings(id, value));
        }
        Ok(ValueRange { low, high })
    }

    fn is_below_ceilings(&mut self, id: usize, value: i64) -> bool {
        self.values[id] = value;
        let variable = &self.description.variables[id];
        let mut ceilings = variable.ceilings();
        ceilings.all(|rule| rule.holds(self.scope(variable.list)))
            && self.broken_sums(id).all(|sum| sum.counted.is_some())
    }

    /// The value of a space, if the next letter may not be one. Spaces stand singly between words.
    fn refused_space(&self, id: usize) -> Option<i64> {
        let variable = &self.description.variables[id];
        let ValueKind::Letter { alphabet } = &variable.kind else {
            return None;
        };
        let space = alphabet
            .ends_with(b" ")
            .then_some(alphabet.len() as i64 - 1)?;
        let ListPosition { row, count } = self.lists[variable.list?];
        (row == 0 || row + 1 == count || self.previous[id] == Some(space)).then_some(space)
    }

    /// The value that a grid's diagonal or its symmetry calls for next.
    pub fn matrix_value(&self, id: usize) -> Option<i64> {
        let variable = &self.description.variables[id];
        let matrix = variable.matrix?;
        let column = self.lists[variable.list?].row;
        let ListPosition { row, count } =
            self.lists[self.description.lists[variable.list?].parent?];
        if column >= row || !matrix.is_symmetric {
            return matrix.diagonal.filter(|_| column == row);
        }
        let history = &self.history[id];
        let first = history.len().checked_sub(row * count + column)?;
        history.get(first + column * count + row).copied()
    }

    /// The edge that this variable's value completes, and its list.
    fn edge(&self, id: usize) -> Option<(usize, Edge)> {
        let graph = self
            .description
            .graph_of(id)
            .filter(|graph| graph.ends[1] == id)?;
        let edge = graph
            .ends
            .map(|end| (self.values[end] - graph.first_vertex) as usize);
        Some((self.description.variables[id].list?, edge))
    }

    /// Checks that `value` can come next.
    pub fn check(&mut self, id: usize, value: i64) -> Result<(), Fault> {
        self.values[id] = value;
        let variable = &self.description.variables[id];
        let scope = self.scope(variable.list);
        let required = self.matrix_value(id);
        let mut rules = variable.rules.iter().filter(|_| required.is_none());
        let reason = if let Some(required) = required.filter(|&required| required != value) {
            format!(
                "where the grid must have {}",
                self.description.shown(id, required)
            )
        } else if let Some(rule) = rules.find(|rule| !rule.holds(scope)) {
            format!("which breaks `{}`", rule.written)
        } else if let Some(sum) = self.broken_sums(id).next() {
            format!("which takes the total past `{}`", sum.written)
        } else if let Some(unique) = self.repeated_row(id) {
            format!(
                "which repeats earlier values and breaks `{}`",
                unique.written
            )
        } else if self.refused_space(id) == Some(value) {
            "but a space must stand alone between two words".to_owned()
        } else if variable.is_sorted && self.previous[id] > Some(value) {
            format!("less than the one before, but {} is sorted", variable.name)
        } else if variable.is_distinct && self.seen[id].contains(&value) {
            format!("like an earlier one, but {} is distinct", variable.name)
        } else if let Some((list, edge)) = self.edge(id)
            && let Some(objection) = self.edges[list]
                .as_mut()
                .and_then(|all| all.objection(edge))
        {
            let from = self
                .description
                .graph_of(id)
                .map_or(id, |graph| graph.ends[0]);
            return Err(format!(
                "the edge {} {value} {objection}",
                self.values[from]
            ));
        } else {
            return Ok(());
        };
        let shown = self.description.shown(id, value);
        Err(format!("{} is {shown}, {reason}", self.title(id)))
    }

    /// Records the value that has just passed [`Self::check`].
    pub fn accept(&mut self, id: usize) {
        let variable = &self.description.variables[id];
        let value = self.values[id];
        self.previous[id] = Some(value);
        if variable.is_distinct {
            self.seen[id].insert(value);
        }
        if let Some((list, edge)) = self.edge(id)
            && let Some(edges) = &mut self.edges[list]
        {
            edges.add(edge);
        }
        if variable.is_kept {
            self.history[id].push(value);
        }
        self.add_to_sums(id);
        self.take_row(id);
    }

    /// The name of the next value in error messages, such as `A (3 of 5)`.
    pub fn title(&self, id: usize) -> String {
        let variable = &self.description.variables[id];
        let name = match self
            .description
            .counted_list(variable.list)
            .map(|list| self.lists[list])
        {
            Some(ListPosition { row, count }) if count > 1 => {
                format!("{} ({} of {count})", variable.name, row + 1)
            }
            _ => variable.name.clone(),
        };
        match variable.kind {
            ValueKind::Length => format!("the length of {name}"),
            _ => name,
        }
    }
}

impl Description {
    /// A variable's value as a message shows it.
    pub(super) fn shown(&self, id: usize, value: i64) -> String {
        let variable = &self.variables[id];
        match &variable.kind {
            ValueKind::Letter { alphabet } => format!("`{}`", char::from(alphabet[value as usize])),
            ValueKind::Word { words } => format!("`{}`", words[value as usize]),
            _ => Number {
                units: value.into(),
                places: variable.places(),
            }
            .to_string(),
        }
    }

    /// Refuses a list that is too long for its values to be distinct, or to be a permutation.
    pub(super) fn require_enough_values(
        &self,
        id: usize,
        rows: usize,
        scope: Scope,
    ) -> Result<(), Fault> {
        let variable = &self.variables[id];
        let name = &self.variables[id].name;
        if let Some(permuted) = &variable.permutes
            && count(permuted, scope)? != rows
        {
            return Err(format!(
                "{name} has {rows} values, so it is no permutation of its range"
            ));
        }
        let width = || self.bounded(id, scope).map_or(0, ValueRange::width);
        if self.has_steady_bounds(id) && width() < rows as u128 {
            Err(format!(
                "{name} cannot have {rows} distinct values within its bounds"
            ))
        } else {
            Ok(())
        }
    }
}
