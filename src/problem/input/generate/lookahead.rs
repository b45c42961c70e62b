//! Checking that a value leaves room for the values after it, so that `N` is not drawn too large
//! for `M`.
//!
//! The check tries a few completions with one row in each list, so it can miss a valid completion.

use crate::problem::input::bounds::{self, ValueRange};
use crate::problem::input::expression::Scope;
use crate::problem::input::model::{Description, Sum, Variable};
use crate::problem::input::number::Number;
use crate::problem::input::state::{ListPosition, State};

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

/// More values to try in a thorough search. A rule that the ends of a range break often holds near
/// zero, or near an `earlier` value.
pub fn landmarks(is_thorough: bool, earlier: &[i64], span: ValueRange) -> Vec<i64> {
    let centres = earlier.iter().rev().chain(&[0]).filter(|_| is_thorough);
    let near = centres.flat_map(|centre| [0, 1, -1].map(|step| centre.saturating_add(step)));
    near.filter(|&value| span.nearest(value) == value).collect()
}

fn completes(state: &State, id: usize, sizes: Aim, others: Aim) -> bool {
    let mut completion = Completion {
        description: state.description,
        values: state.values.clone(),
        lists: state.lists.clone(),
        is_thorough: state.is_thorough,
    };
    let aim = |variable: &Variable| if variable.is_size { sizes } else { others };
    completion.works(state, id, aim).is_some()
}

struct Completion<'d> {
    description: &'d Description,
    values: Vec<i64>,
    lists: Vec<ListPosition>,
    is_thorough: bool,
}

impl Completion<'_> {
    fn scope(&self, list: Option<usize>) -> Scope<'_> {
        let list = self.description.counted_list(list);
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
        let borrowers = description
            .lists
            .iter()
            .filter(|list| list.borrowed.contains(&id));
        let end = borrowers
            .map(|list| list.variables.end)
            .fold(end, usize::max);
        for later in id..end {
            let variable = &description.variables[later];
            if later > id {
                self.begin_lists_at(later)?;
            }
            let has_rows = self.rows_left(later, None) > 0;
            if later > id && has_rows {
                self.settle(later, aim(variable))?;
            }
            let mut needed = 0;
            for (index, sum) in state.sums_of(later) {
                let has_begun = description.lists[sum.list].variables.start <= id;
                let total = if has_begun {
                    state.totals[index]
                } else {
                    Number::whole(0)
                };
                let rows = self.rows_left(later, Some(sum.list));
                if sum.is_ceiling() && has_rows {
                    // Every row that is still to come gets an equal share of a sum.
                    sum.grown(total, rows, self.scope(variable.list))?;
                } else if !sum.is_ceiling() && !has_begun && self.is_reached(sum.list) {
                    self.can_total(sum, rows.into(), &mut needed)?;
                }
            }
        }
        Some(())
    }

    /// How many values of `id` are still to come in `outermost`, or else in the whole input.
    fn rows_left(&self, id: usize, outermost: Option<usize>) -> i64 {
        let lists = self.description.around(self.description.variables[id].list);
        let left = |list: usize| self.lists[list].count.saturating_sub(self.lists[list].row) as i64;
        lists
            .take_while(|&list| Some(list) >= outermost)
            .map(left)
            .fold(1, i64::saturating_mul)
    }

    fn is_reached(&self, list: usize) -> bool {
        let mut around = self.description.around(self.description.lists[list].parent);
        around.all(|outer| self.lists[outer].count > 0)
    }

    /// Whether `rows` values can meet a total's bounds. `needed` adds up the rows that counts take.
    fn can_total(&self, sum: &Sum, rows: i128, needed: &mut i128) -> Option<()> {
        let scope = self.scope(self.description.variables[sum.variable].list);
        let [least, most] = sum.remaining(Number::whole(0), scope);
        let fits = match sum.counted {
            _ if rows == 0 => least == 0,
            Some(_) => {
                *needed = needed.saturating_add(least);
                *needed <= rows
            }
            None => {
                let span = self.description.bounded(sum.variable, scope)?;
                rows * i128::from(span.low) <= most && rows * i128::from(span.high) >= least
            }
        };
        (fits && least <= most).then_some(())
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
            let count = bounds::count(&list.count, self.scope(list.parent)).ok()?;
            self.lists[id].count = count;
            if let Some(graph) = &list.graph {
                graph.vertices_for(count, self.scope(list.parent)).ok()?;
            }
            self.description
                .require_enough_rows(id, count, self.scope(Some(id)))
                .ok()?;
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
            span.high = bounds::last_good(span.low, span.high, is_below_ceilings);
        }
        let (near, far, step) = match aim {
            Aim::High => (span.high, span.low, -1),
            Aim::Low | Aim::Near(_) => (span.low, span.high, 1),
        };
        let mut tries = (0..4)
            .map(|steps| near.saturating_add(steps * step))
            .chain([far])
            .chain(variable.choices.iter().copied())
            .chain(landmarks(self.is_thorough, &self.values[..id], span));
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
