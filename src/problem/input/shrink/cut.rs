//! Removing some of the items that a value counts: elements, lines, grid columns, tests, edges or
//! vertices.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use super::columns::{ValueIndex, ValueTable};
use crate::problem::input::edges::{Components, Edge};
use crate::problem::input::model::{Description, Graph};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RemovalMode {
    /// Values that refer to items, such as the ends of a query, keep referring to the same items.
    Renumber,
    /// Values that refer to items stay unchanged, which suits a window's length.
    Leave,
    /// Like `Renumber`, but a removed vertex hands its edges to the nearest remaining vertex.
    Merge,
}

impl Description {
    /// The variable that gives a list's length, and the constant that is added to it.
    fn counter(&self, list: usize) -> Option<(usize, i64)> {
        let (id, shift) = self.lists[list].count.shifted_variable()?;
        // The rows of a grid all have the length W.
        let fixed = self.variables[id]
            .fixed()
            .and_then(|to| to.shifted_variable());
        Some(fixed.map_or((id, shift), |(id, more)| (id, shift + more)))
    }

    fn graphs_on(&self, id: usize) -> impl Iterator<Item = (usize, &Graph)> {
        let graphs = self.lists.iter().enumerate();
        let graphs =
            graphs.filter_map(|(list, definition)| Some((list, definition.graph.as_ref()?)));
        graphs.filter(move |(_, graph)| graph.vertices.shifted_variable() == Some((id, 0)))
    }

    /// If `pointer` refers to one of the items that `id` counts, the number of the first item.
    fn points_from(&self, pointer: usize, id: usize) -> Option<i64> {
        let variable = &self.variables[pointer];
        let is_parent = |list| self.counter(list).is_some_and(|(counter, _)| counter == id);
        let mut bounds = variable
            .bounds()
            .filter(|rule| rule.relation.bounds_above());
        let first = bounds.find_map(|rule| match rule.right.shifted_variable() {
            Some((bound, shift @ -1..=0)) if bound == id => {
                Some(shift + i64::from(rule.relation.holds(std::cmp::Ordering::Equal)))
            }
            _ => (rule.right.uses_position() && variable.list.is_some_and(is_parent)).then_some(1),
        });
        first.filter(|_| {
            !variable.is_size && variable.permutes.is_none() && self.graph_of(pointer).is_none()
        })
    }

    /// The ways to remove items that a variable counts. Empty if it counts nothing.
    pub(super) fn removal_modes(&self, id: usize) -> Vec<RemovalMode> {
        let counts = |list| self.counter(list).is_some_and(|(counter, _)| counter == id);
        let is_pointed_into =
            (0..self.variables.len()).any(|other| self.points_from(other, id).is_some());
        match self.graphs_on(id).next() {
            Some(_) => vec![RemovalMode::Renumber, RemovalMode::Merge],
            None if !is_pointed_into && !(0..self.lists.len()).any(counts) => Vec::new(),
            None if is_pointed_into => vec![RemovalMode::Renumber, RemovalMode::Leave],
            None => vec![RemovalMode::Renumber],
        }
    }
}

/// A copy of the table without the `unwanted` items, of those that the value in `cell` counts.
pub fn cut(
    description: &Description,
    table: &ValueTable,
    cell: ValueIndex,
    unwanted: Range<usize>,
    mode: RemovalMode,
) -> ValueTable {
    let count = table.columns[cell.0][cell.1] as usize;
    let mut cut = RowRemoval {
        description,
        old: table,
        new: table.clone(),
        cell,
        is_removed: (0..count).map(|item| unwanted.contains(&item)).collect(),
    };
    cut.keep_connected(mode);
    // An item's new number is the count of remaining items before it.
    let mut kept = 0;
    let numbers: Vec<_> = cut
        .is_removed
        .iter()
        .map(|&is_removed| {
            kept += usize::from(!is_removed);
            kept - usize::from(!is_removed)
        })
        .collect();
    cut.new.columns[cell.0][cell.1] = kept as i64;
    for list in 0..description.lists.len() {
        match description
            .graphs_on(cell.0)
            .find(|(graph_list, _)| *graph_list == list)
        {
            Some((_, graph)) => cut.reconnect(list, graph, &numbers, mode),
            None => cut.drop_rows(list),
        }
    }
    if mode != RemovalMode::Leave {
        cut.renumber_pointers(&numbers);
    }
    cut.new
}

struct RowRemoval<'a> {
    description: &'a Description,
    old: &'a ValueTable,
    new: ValueTable,
    cell: ValueIndex,
    is_removed: Vec<bool>,
}

impl<'a> RowRemoval<'a> {
    fn runs(&self, list: usize) -> &'a [Range<usize>] {
        self.old.runs_under(self.description, self.cell, list)
    }

    fn edges(&self, graph: &Graph, rows: &Range<usize>) -> Vec<Edge> {
        let end = |id: usize, row: usize| (self.old.columns[id][row] - graph.first_vertex) as usize;
        rows.clone()
            .map(|row| graph.ends.map(|id| end(id, row)))
            .collect()
    }

    /// Adjusts the removal so that a connected graph stays connected. It keeps the edges that are
    /// needed, or also removes the vertices that would be cut off.
    fn keep_connected(&mut self, mode: RemovalMode) {
        for (list, definition) in self.description.lists.iter().enumerate() {
            let Some(graph) = definition
                .graph
                .as_ref()
                .filter(|graph| graph.traits.is_connected)
            else {
                continue;
            };
            let counts_vertices = graph.vertices.shifted_variable() == Some((self.cell.0, 0));
            let counts_edges = self.description.counter(list) == Some((self.cell.0, 0));
            if !(counts_vertices || counts_edges) {
                continue;
            }
            let [rows] = self.runs(list) else { continue };
            let edges = self.edges(graph, rows);
            let mut components = Components::new(edges.len() + 1);
            if !counts_vertices {
                for is_second_choice in [false, true] {
                    for (edge, is_removed) in edges.iter().zip(&mut self.is_removed) {
                        if *is_removed == is_second_choice && components.join(*edge) {
                            *is_removed = false;
                        }
                    }
                }
            } else if mode != RemovalMode::Merge {
                for edge in edges
                    .iter()
                    .filter(|edge| edge.iter().all(|&end| !self.is_removed[end]))
                {
                    components.join(*edge);
                }
                let mut sizes = vec![0; self.is_removed.len()];
                for vertex in (0..sizes.len()).filter(|&vertex| !self.is_removed[vertex]) {
                    sizes[components.root(vertex)] += 1;
                }
                let largest = (0..sizes.len()).rev().max_by_key(|&root| sizes[root]);
                for (vertex, is_removed) in self.is_removed.iter_mut().enumerate() {
                    *is_removed |= Some(components.root(vertex)) != largest;
                }
            }
        }
    }

    fn drop_rows(&mut self, list: usize) {
        let Some((_, shift)) = self
            .description
            .counter(list)
            .filter(|(id, _)| *id == self.cell.0)
        else {
            return;
        };
        for rows in self.runs(list) {
            for (index, row) in rows.clone().enumerate() {
                let item = usize::try_from(index as i64 - shift).ok();
                self.new.is_removed[list][row] =
                    item.is_some_and(|item| self.is_removed.get(item) == Some(&true));
            }
            for id in self.description.columns(list) {
                if self.description.variables[id].permutes.is_some() {
                    self.close_gaps(list, id, rows.clone());
                }
            }
        }
    }

    /// Renumbers what remains of a permutation so that it is a permutation again, in the same
    /// order.
    fn close_gaps(&mut self, list: usize, id: usize, rows: Range<usize>) {
        let old = &self.old.columns[id];
        let least = old[rows.clone()].iter().copied().min().unwrap_or(0);
        let mut kept: Vec<_> = rows
            .filter(|&row| !self.new.is_removed[list][row])
            .collect();
        kept.sort_unstable_by_key(|&row| old[row]);
        for (rank, row) in kept.into_iter().enumerate() {
            self.new.columns[id][row] = least + rank as i64;
        }
    }

    fn reconnect(&mut self, list: usize, graph: &Graph, numbers: &[usize], mode: RemovalMode) {
        for rows in self.runs(list) {
            let edges = self.edges(graph, rows);
            let replacements = self.replacements(&edges, mode);
            let mut seen = HashSet::new();
            let mut kept = 0;
            for (row, edge) in rows.clone().zip(edges) {
                let moved = replacements[edge[0]]
                    .zip(replacements[edge[1]])
                    .map(|(from, to)| [numbers[from], numbers[to]]);
                let stays = |moved: &Edge| {
                    (moved[0] != moved[1] || edge[0] == edge[1])
                        && (!graph.traits.is_simple || seen.insert(graph.traits.identity(*moved)))
                };
                let moved = moved.filter(stays);
                self.new.is_removed[list][row] = moved.is_none();
                kept += i64::from(moved.is_some());
                for (id, end) in graph.ends.into_iter().zip(moved.into_iter().flatten()) {
                    self.new.columns[id][row] = end as i64 + graph.first_vertex;
                }
            }
            let home = |id: usize| self.description.variables[id].list;
            if let Some((id, shift)) = self.description.counter(list)
                && id != self.cell.0
                && home(id) == home(self.cell.0)
            {
                self.new.columns[id][self.cell.1] = kept - shift;
            }
        }
    }

    /// For each vertex, the vertex that replaces it after the removal.
    fn replacements(&self, edges: &[Edge], mode: RemovalMode) -> Vec<Option<usize>> {
        let itself_if_kept = |(vertex, is_removed): (usize, &bool)| (!is_removed).then_some(vertex);
        let mut replacements: Vec<_> = self
            .is_removed
            .iter()
            .enumerate()
            .map(itself_if_kept)
            .collect();
        if mode == RemovalMode::Merge {
            let mut neighbours = HashMap::<usize, Vec<usize>>::new();
            for [from, to] in edges.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
                if self.is_removed[to] {
                    neighbours.entry(from).or_default().push(to);
                }
            }
            let mut queue: VecDeque<_> = replacements.iter().flatten().copied().collect();
            while let Some(vertex) = queue.pop_front() {
                for next in neighbours.remove(&vertex).unwrap_or_default() {
                    if replacements[next].is_none() {
                        replacements[next] = replacements[vertex];
                        queue.push_back(next);
                    }
                }
            }
        }
        replacements
    }

    fn renumber_pointers(&mut self, numbers: &[usize]) {
        for (id, variable) in self.description.variables.iter().enumerate() {
            let Some(first) = self.description.points_from(id, self.cell.0) else {
                continue;
            };
            let rows = self
                .old
                .rows_under(self.description, self.cell, variable.list);
            for value in &mut self.new.columns[id][rows] {
                let item = value
                    .checked_sub(first)
                    .and_then(|item| usize::try_from(item).ok());
                if let Some(number) = item.and_then(|item| numbers.get(item)) {
                    *value = *number as i64 + first;
                }
            }
        }
    }
}
