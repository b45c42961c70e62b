//! Making inputs from a description.
//!
//! Committed cases depend on every draw here, so what a style and a seed give must never change.
//! New behaviour takes a new word in `Style`.

mod graph;
mod lookahead;
mod random;
mod style;
mod totals;
mod unique;

use std::collections::HashSet;

pub use random::Random;
pub use style::Style;

use super::bounds::{ValueRange, last_good, last_good_nearby};
use super::model::{Description, ValueKind};
use super::state::State;
use super::walk::{Supplier, TOO_LONG};
use super::{Fault, Input};
use style::{SizeStyle, Values};

const ATTEMPTS: usize = 10;
/// How far from a wanted value to look for one that a rule such as `N % 7 = 0` lets through.
const NEIGHBOURS: i64 = 1000;

impl Description {
    /// Generates an input in the given style. The error says why the last attempt failed.
    pub fn generate(&self, style: &Style, random: &mut Random) -> Result<Input, String> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            let planned = vec![Vec::new(); self.variables.len()];
            match self.write(&mut InputGenerator {
                style: *style,
                random,
                planned,
                letters: Vec::new(),
                quotas: vec![None; self.sums.len()],
            }) {
                Err(fault) if attempts < ATTEMPTS && !fault.starts_with(TOO_LONG) => {}
                settled => return settled,
            }
        }
    }
}

struct InputGenerator<'r> {
    style: Style,
    random: &'r mut Random,
    /// By variable, the planned values for the rest of its list, in reverse order.
    planned: Vec<Vec<i64>>,
    /// The letters that are planned for the next string.
    letters: Vec<i64>,
    /// By sum, the least and the most that a count is meant to come to.
    quotas: Vec<Option<[i128; 2]>>,
}

fn admits(state: &mut State, id: usize, value: i64) -> bool {
    let variable = &state.description.variables[id];
    let matters_later =
        variable.is_referred_to && !matches!(variable.kind, ValueKind::Letter { .. });
    state.check(id, value).is_ok() && (!matters_later || lookahead::is_promising(state, id))
}

/// The admissible value nearest to `wanted`, if there is one within `reach`.
fn neighbour(
    state: &mut State,
    id: usize,
    wanted: i64,
    span: ValueRange,
    reach: i64,
) -> Option<i64> {
    let offsets = (0..=reach)
        .flat_map(|distance| [-distance, distance])
        .skip(1);
    let mut values = offsets.filter_map(|offset| wanted.checked_add(offset));
    values.find(|&value| span.nearest(value) == value && admits(state, id, value))
}

/// The admissible part of a range, assuming that the part is contiguous apart from small gaps.
fn admitted(state: &mut State, id: usize, span: ValueRange) -> Option<ValueRange> {
    let landmarks = lookahead::landmarks(state.is_thorough, &state.values[..id], span);
    let is_thorough = state.is_thorough;
    let mut is_near = |value| neighbour(state, id, value, span, 2).is_some();
    let distances = [0].into_iter().chain((0..63).map(|bits| 1_i64 << bits));
    let from_both_ends = |distance| {
        [
            span.low.saturating_add(distance),
            span.high.saturating_sub(distance),
        ]
    };
    let mut probes = distances
        .take_while(|&distance| (distance as u128) < span.width())
        .flat_map(from_both_ends)
        .chain(landmarks);
    let inside = probes.find(|&value| is_near(value))?;
    let [low, high] = [span.low, span.high].map(|end| {
        if is_near(end) {
            end
        } else if is_thorough {
            last_good_nearby(inside, end, &mut is_near)
        } else {
            last_good(inside, end, &mut is_near)
        }
    });
    Some(ValueRange { low, high })
}

/// The greatest size in the range that lets the later sizes be as large.
fn fair_share(state: &mut State, id: usize, span: ValueRange) -> i64 {
    let mut is_fair = |value| {
        state.values[id] = value;
        lookahead::leaves_as_much(state, id)
    };
    if is_fair(span.high) || !is_fair(span.low) {
        span.high
    } else {
        last_good(span.low, span.high, is_fair)
    }
}

impl InputGenerator<'_> {
    fn draw(&mut self, description: &Description, id: usize, span: ValueRange) -> i64 {
        let variable = &description.variables[id];
        if description.is_keyword(id) {
            return self.random.within(span);
        }
        let choices = &variable.choices;
        let first = choices.partition_point(|&choice| choice < span.low);
        let end = choices.partition_point(|&choice| choice <= span.high);
        if first >= end {
            return self.draw_within(description, id, span);
        }
        let indices = ValueRange {
            low: first as i64,
            high: end as i64 - 1,
        };
        choices[self.draw_within(description, id, indices) as usize]
    }

    fn draw_within(&mut self, description: &Description, id: usize, span: ValueRange) -> i64 {
        let variable = &description.variables[id];
        if variable.is_size {
            let span = self
                .style
                .size_reach
                .map_or(span, |reach| span.within(reach));
            let is_first = || {
                !description.variables[..id]
                    .iter()
                    .any(|earlier| earlier.is_size)
            };
            return match self.style.size {
                SizeStyle::Random => self.random.within(span),
                SizeStyle::Smallest => span.low,
                SizeStyle::Lopsided if is_first() => span.low,
                SizeStyle::Largest | SizeStyle::Lopsided | SizeStyle::Balanced => span.high,
            };
        }
        let span = self
            .style
            .value_reach
            .map_or(span, |reach| span.within(reach));
        let follows_size = !self.style.is_about_sizes_alone && description.is_single(id);
        match self.style.values {
            _ if self.style.is_mostly && self.random.below(5) < 2 => self.random.within(span),
            Values::Low => span.low,
            Values::High => span.high,
            Values::Extremes => self.random.pick(&[span.low, span.high]),
            _ if follows_size && self.style.size == SizeStyle::Smallest => span.low,
            _ if follows_size && self.style.size != SizeStyle::Random => span.high,
            _ => self.random.within(span),
        }
    }

    /// Draws a whole column at once, if its values depend on each other.
    fn column(&mut self, state: &State, id: usize, count: usize) -> Option<Vec<i64>> {
        let description = state.description;
        let variable = &description.variables[id];
        if description.is_keyword(id) {
            return self.keywords(state, id, count);
        }
        let style = self.style.values;
        let is_ordered =
            matches!(style, Values::Ascending | Values::Descending) && !variable.is_size;
        let is_equal = style == Values::Equal && !variable.is_size;
        let is_joint = variable.is_distinct || variable.is_sorted || is_ordered || is_equal;
        if count == 0 || !is_joint || !description.has_steady_bounds(id) {
            return None;
        }
        let span = description.bounded(id, state.scope(variable.list))?;
        let mut values = if variable.is_distinct && variable.choices.len() >= count {
            let mut choices = variable.choices.clone();
            self.random.shuffle(&mut choices);
            choices[..count].to_vec()
        } else if variable.is_distinct {
            self.distinct(span, count)
        } else if is_equal {
            vec![self.draw(description, id, span); count]
        } else {
            (0..count)
                .map(|_| self.draw(description, id, span))
                .collect()
        };
        if variable.is_sorted || is_ordered {
            values.sort_unstable();
        }
        if style == Values::Descending && !variable.is_sorted {
            values.reverse();
        }
        Some(values)
    }

    /// Draws the first words of `count` lines, so that a list with room for it has every shape.
    fn keywords(&mut self, state: &State, id: usize, count: usize) -> Option<Vec<i64>> {
        let span = state.description.bounded(id, state.scope(None))?;
        let mut values = Vec::from_iter((0..count).map(|_| self.random.within(span)));
        if count as u128 >= 2 * span.width() {
            values.splice(..span.width() as usize, span.low..=span.high);
            self.random.shuffle(&mut values);
        }
        Some(values)
    }

    /// Draws `count` distinct values. The range must have at least that many.
    fn distinct(&mut self, span: ValueRange, count: usize) -> Vec<i64> {
        let reach = self.style.value_reach.map(|reach| reach.max(count as u64));
        let span = reach.map_or(span, |reach| span.within(reach));
        let lowest = |count: usize| (0..count as i64).map(move |offset| span.low + offset);
        let highest = |count: usize| {
            (0..count as i64)
                .rev()
                .map(move |offset| span.high - offset)
        };
        let mut values: Vec<_> = match self.style.values {
            Values::Low => lowest(count).collect(),
            Values::High => highest(count).collect(),
            Values::Extremes => lowest(count / 2)
                .chain(highest(count - count / 2))
                .collect(),
            // Floyd's algorithm for a uniform random subset.
            _ => {
                let mut taken = HashSet::new();
                let mut take = |high| {
                    let drawn = self.random.within(ValueRange { high, ..span });
                    let value = if taken.contains(&drawn) { high } else { drawn };
                    taken.insert(value);
                    value
                };
                highest(count).map(&mut take).collect()
            }
        };
        self.random.shuffle(&mut values);
        values
    }
}

impl Supplier for InputGenerator<'_> {
    fn begin_list(&mut self, state: &mut State, id: usize) -> Result<(), Fault> {
        let description = state.description;
        let count = state.lists[id].count;
        for column in description.columns(id) {
            self.planned[column] = self.column(state, column, count).unwrap_or_default();
        }
        let list = &description.lists[id];
        if !self.letters.is_empty() {
            self.planned[list.variables.start] = std::mem::take(&mut self.letters);
        }
        for (sum, quota) in description.sums.iter().zip(&mut self.quotas) {
            quota.take_if(|_| sum.list == id);
        }
        if let Some(graph) = &list.graph {
            let vertices = graph.vertices_for(count, state.scope(list.parent))?;
            let mut edges =
                graph::edges(graph.traits, vertices, count, self.style.shape, self.random);
            // With a rule such as `U < V`, each edge has to be turned the right way.
            let mut bounds = description.variables[graph.ends[1]].bounds();
            if let Some(rule) = bounds.find(|rule| rule.right.variable() == Some(graph.ends[0])) {
                for edge in &mut edges {
                    edge.sort_unstable();
                    edge.rotate_left(rule.relation.bounds_above().into());
                }
            }
            for (end, column) in graph.ends.into_iter().enumerate() {
                let vertex = |edge: &[usize; 2]| edge[end] as i64 + graph.first_vertex;
                self.planned[column] = edges.iter().map(vertex).collect();
            }
        }
        description
            .columns(id)
            .for_each(|column| self.planned[column].reverse());
        Ok(())
    }

    fn value(&mut self, state: &mut State, id: usize) -> Result<i64, Fault> {
        state.is_thorough |= self.style.is_thorough;
        self.plan_unique(state, id);
        let mut span = state.span(id)?;
        let planned = self.planned[id].pop();
        let planned = self.toward_totals(state, id, span, planned).or(planned);
        if self.style.size == SizeStyle::Balanced && state.description.variables[id].is_size {
            span.high = fair_share(state, id, span);
        }
        let wanted = match planned {
            Some(value) => span.nearest(value),
            None => self.draw(state.description, id, span),
        };
        if state.description.is_free(id) || admits(state, id, wanted) {
            return Ok(wanted);
        }
        if let Some(value) = neighbour(state, id, wanted, span, 2) {
            return Ok(value);
        }
        let room = admitted(state, id, span).unwrap_or(span);
        let wanted = match planned {
            Some(value) => room.nearest(value),
            None => self.draw(state.description, id, room),
        };
        // If no value is admissible, the walk checks `wanted` and reports the rule that it breaks.
        Ok(neighbour(state, id, wanted, span, NEIGHBOURS).unwrap_or(wanted))
    }
}
