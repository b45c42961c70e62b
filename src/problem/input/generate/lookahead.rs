//! Checking that a value leaves room for the values after it, so that `N` is not drawn too large
//! for `M`.
//!
//! The check tries a few completions with one row in each list, so it can miss a valid completion.

use crate::problem::input::expression::Scope;
use crate::problem::input::model::{Description, Variable};
use crate::problem::input::state::{self, ListPosition, State};

/// Where in its range to put a later value.
#[derive(Clone, Copy)]
enum Aim {
    Low,
    High,
    Near(i64),
}

/// Whether the input can be completed, given the value that `state` holds for `id`.
pub fn is_promising(state: &State, id: usize) -> bool {
    let aims = [[Aim::Low; 2], [Aim::Low, Aim::High], [Aim::High; 2]];
    aims.into_iter()
        .any(|[sizes, others]| completes(state, id, sizes, others))
}

/// Whether each later size can still be as large as this one, or else reach its maximum.
pub fn leaves_as_much(state: &State, id: usize) -> bool {
    completes(state, id, Aim::Near(state.values[id]), Aim::Low)
}

fn completes(state: &State, id: usize, sizes: Aim, others: Aim) -> bool {
    let mut completion = Completion {
        description: state.description,
        values: state.values.clone(),
        lists: state.lists.clone(),
    };
    let aim = |variable: &Variable| if variable.is_size { sizes } else { others };
    completion.works(state, id, aim).is_some()
}

struct Completion<'d> {
    description: &'d Description,
    values: Vec<i64>,
    lists: Vec<ListPosition>,
}

impl Completion<'_> {
    fn scope(&self, list: Option<usize>) -> Scope<'_> {
        Scope {
            values: &self.values,
            position: list.map_or(0, |list| self.lists[list].row + 1),
        }
    }

    fn works(&mut self, state: &State, id: usize, aim: impl Fn(&Variable) -> Aim) -> Option<()> {
        let description = self.description;
        let home = description.variables[id].list;
        let end = home.map_or(description.variables.len(), |list| {
            description.lists[list].variables.end
        });
        for later in id..end {
            let variable = &description.variables[later];
            if later > id {
                self.begin_lists_at(later)?;
            }
            // Every row that is still to come gets an equal share of a sum.
            let left =
                |list: usize| (self.lists[list].count.saturating_sub(self.lists[list].row)) as i64;
            let rows = description
                .around(variable.list)
                .map(left)
                .fold(1, i64::saturating_mul);
            if rows == 0 {
                continue;
            }
            if later > id {
                self.settle(later, aim(variable))?;
            }
            for (sum, total) in description.sums.iter().zip(&state.totals) {
                if sum.variable == later {
                    sum.grown(*total, rows, self.scope(variable.list))?;
                }
            }
        }
        Some(())
    }

    fn begin_lists_at(&mut self, first: usize) -> Option<()> {
        let lists = self.description.lists.iter().enumerate();
        for (id, list) in lists.filter(|(_, list)| list.variables.start == first) {
            self.lists[id] = ListPosition::default();
            if list
                .parent
                .is_some_and(|parent| self.lists[parent].count == 0)
            {
                continue;
            }
            let count = state::count(&list.count, self.scope(list.parent)).ok()?;
            self.lists[id].count = count;
            if let Some(graph) = &list.graph {
                graph.vertices_for(count, self.scope(list.parent)).ok()?;
            }
            for column in self.description.columns(id) {
                if self.description.variables[column].is_distinct {
                    self.description
                        .require_enough_values(column, count, self.scope(Some(id)))
                        .ok()?;
                }
            }
        }
        Some(())
    }

    /// Gives a later variable a value at or near its aim.
    fn settle(&mut self, id: usize, aim: Aim) -> Option<()> {
        let variable = &self.description.variables[id];
        let mut span = self.description.bounded(id, self.scope(variable.list))?;
        if let Aim::Near(wanted) = aim {
            span.low = span.nearest(wanted);
            span.high = span.nearest(wanted);
        }
        let mut is_below_ceilings = |value| {
            self.values[id] = value;
            variable
                .ceilings()
                .all(|rule| rule.holds(self.scope(variable.list)))
        };
        if !is_below_ceilings(span.high) {
            span.high = state::last_good(span.low, span.high, is_below_ceilings);
        }
        let (near, far, step) = match aim {
            Aim::High => (span.high, span.low, -1),
            Aim::Low | Aim::Near(_) => (span.low, span.high, 1),
        };
        let mut tries = (0..4)
            .map(|steps| near.saturating_add(steps * step))
            .chain([far]);
        let works = tries.any(|value| {
            self.values[id] = value;
            variable
                .rules
                .iter()
                .all(|rule| rule.holds(self.scope(variable.list)))
        });
        works.then_some(())
    }
}
