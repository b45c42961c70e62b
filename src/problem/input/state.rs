//! The values so far in a walk, and what they allow next.

use std::collections::HashSet;

use super::Fault;
use super::edges::{Edge, Edges};
use super::expression::{Expression, Relation, Scope};
use super::model::{Description, Graph, Rule, Sum, ValueKind};
use super::number::{Number, Operator};

/// The values from `low` to `high`, of which there is at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ValueRange {
    pub low: i64,
    pub high: i64,
}

impl ValueRange {
    pub fn width(self) -> u128 {
        u128::from(self.high.abs_diff(self.low)) + 1
    }

    pub fn nearest(self, value: i64) -> i64 {
        value.clamp(self.low, self.high)
    }

    /// The part that is within `reach` of the value nearest to zero.
    pub fn within(self, reach: u64) -> Self {
        let simplest = self.nearest(0);
        Self {
            low: self.nearest(simplest.saturating_sub_unsigned(reach)),
            high: self.nearest(simplest.saturating_add_unsigned(reach)),
        }
    }
}

/// Binary search from `good` towards `bad` for the last value that satisfies `holds`.
pub fn last_good(mut good: i64, mut bad: i64, mut holds: impl FnMut(i64) -> bool) -> i64 {
    while good.abs_diff(bad) > 1 {
        let middle = good.midpoint(bad);
        *(if holds(middle) { &mut good } else { &mut bad }) = middle;
    }
    good
}

impl Rule {
    /// The minimum and maximum units that this bound allows when its right side equals `at`.
    pub fn limits(&self, at: Number, places: u32) -> Option<(i128, i128)> {
        let floor = at.floor_at(places)?;
        let ceiling = at.ceiling_at(places)?;
        Some(match self.relation {
            Relation::Less => (i128::MIN, ceiling.checked_sub(1)?),
            Relation::AtMost => (i128::MIN, floor),
            Relation::Equal => (ceiling, floor),
            Relation::Unequal => (i128::MIN, i128::MAX),
            Relation::AtLeast => (ceiling, i128::MAX),
            Relation::Greater => (floor.checked_add(1)?, i128::MAX),
        })
    }

    pub fn holds(&self, scope: Scope) -> bool {
        let ordering = || self.left.value(scope)?.compare(self.right.value(scope)?);
        ordering().is_some_and(|ordering| self.relation.holds(ordering))
    }
}

impl Sum {
    /// The total after adding the term `times` more times. `None` if that exceeds the bound.
    pub fn grown(&self, total: Number, times: i64, scope: Scope) -> Option<Number> {
        let more = self
            .term
            .value(scope)?
            .apply(Operator::Multiply, Number::whole(times))?;
        let total = total.apply(Operator::Add, more)?;
        total
            .compare(self.max.value(scope)?)?
            .is_le()
            .then_some(total)
    }
}

impl Graph {
    /// The number of vertices. It is an error if such a graph cannot have this many edges.
    pub fn vertices_for(&self, edges: usize, scope: Scope) -> Result<usize, Fault> {
        let vertices = count(&self.vertices, scope)?;
        let limits = self.traits.edges(&Expression::whole(vertices as i64));
        let [min, max] = limits.map(|limit| Some(limit?.constant()?.units.max(0)));
        match (min, max, edges as i128) {
            (Some(min), _, edges) if edges < min => {
                Err(format!("{edges} edges cannot connect {vertices} vertices"))
            }
            (_, Some(max), edges) if edges > max => Err(format!(
                "such a graph on {vertices} vertices has at most {max} edges, not {edges}"
            )),
            _ => Ok(vertices),
        }
    }
}

pub fn count(expression: &Expression, scope: Scope) -> Result<usize, Fault> {
    let count = expression.value(scope).map(|count| count.units);
    let fitting = count.and_then(|count| usize::try_from(i64::try_from(count).ok()?).ok());
    fitting.ok_or_else(|| match count {
        Some(count) => format!("a count comes to {count}"),
        None => "a count cannot be worked out".into(),
    })
}

impl Description {
    /// The range of values that a variable's bounds allow. `None` if it is empty.
    pub(super) fn bounded(&self, id: usize, scope: Scope) -> Option<ValueRange> {
        let variable = &self.variables[id];
        let (mut low, mut high) = match &variable.kind {
            ValueKind::Letter { alphabet } => (0, alphabet.len() as i128 - 1),
            ValueKind::Length => (0, i64::MAX.into()),
            _ => (i64::MIN.into(), i64::MAX.into()),
        };
        for rule in variable.bounds() {
            let (min, max) = rule.limits(rule.right.value(scope)?, variable.places())?;
            low = low.max(min);
            high = high.min(max);
        }
        (low <= high).then_some(ValueRange {
            low: low as i64,
            high: high as i64,
        })
    }
}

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
        }
    }

    pub fn scope(&self, list: Option<usize>) -> Scope<'_> {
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
        Ok(rows)
    }

    pub fn end(&mut self, id: usize) -> Result<(), Fault> {
        match (self.edges[id].take(), &self.description.lists[id].graph) {
            (Some(edges), Some(graph)) => edges.finish(graph.first_vertex),
            _ => Ok(()),
        }
    }

    /// A range that contains every value that can come next. [`Self::check`] may refuse some of it.
    pub fn span(&mut self, id: usize) -> Result<ValueRange, Fault> {
        let variable = &self.description.variables[id];
        let no_value = || format!("no value of {} meets its bounds", variable.name);
        let span = self.description.bounded(id, self.scope(variable.list));
        let ValueRange { mut low, mut high } = span.ok_or_else(no_value)?;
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
        ceilings.all(|rule| rule.holds(self.scope(variable.list))) && self.broken_sum(id).is_none()
    }

    fn broken_sum(&self, id: usize) -> Option<&'d Sum> {
        let scope = self.scope(self.description.variables[id].list);
        let mut sums = self.description.sums.iter().zip(&self.totals);
        let broken =
            sums.find(|(sum, total)| sum.variable == id && sum.grown(**total, 1, scope).is_none());
        broken.map(|(sum, _)| sum)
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
        let reason = if let Some(rule) = variable.rules.iter().find(|rule| !rule.holds(scope)) {
            format!("which breaks `{}`", rule.written)
        } else if let Some(sum) = self.broken_sum(id) {
            format!("which takes the total past `{}`", sum.written)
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
        let shown = Number {
            units: value.into(),
            places: variable.places(),
        };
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
        for (index, sum) in self.description.sums.iter().enumerate() {
            if sum.variable == id
                && let Some(total) = sum.grown(self.totals[index], 1, self.scope(variable.list))
            {
                self.totals[index] = total;
            }
        }
    }

    /// The name of the next value in error messages, such as `A (3 of 5)`.
    pub fn title(&self, id: usize) -> String {
        let variable = &self.description.variables[id];
        let name = match variable.list.map(|list| self.lists[list]) {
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
