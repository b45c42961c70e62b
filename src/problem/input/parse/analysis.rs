//! Working out what follows from all of a description's rules together.

use super::comparisons::RuleText;
use super::{ParseError, ParseResult};
use crate::problem::input::expression::{Expression, Relation};
use crate::problem::input::model::{self, Description, ListKind, RuleForm, Sum, ValueKind};
use crate::problem::input::number::Operator;

impl Description {
    /// `new_sums` are the indices of the sums that were just parsed, and where they are written.
    pub(super) fn finish(mut self, new_sums: &[(usize, RuleText)]) -> ParseResult<Self> {
        for (index, written) in new_sums.iter().rev() {
            let sum = &self.sums[*index];
            if sum.counted.is_none() && !self.only_grows(&sum.term) {
                let message = "a sum is of values that cannot be negative, with + and * alone";
                return Err(written.error(message, "a validator program can bound any other"));
            }
        }
        self.link_lists();
        for index in 0..self.sums.len() {
            self.sums[index].is_regular = self.is_regular(&self.sums[index]);
        }
        let vertices = self.lists.iter().flat_map(|list| &list.graph);
        let counts = self
            .lists
            .iter()
            .filter(|list| list.kind != ListKind::Shape)
            .map(|list| &list.count)
            .chain(vertices.map(|graph| &graph.vertices));
        let mut sizes: Vec<_> = counts.flat_map(Expression::variables).collect();
        let in_sums = self
            .sums
            .iter()
            .flat_map(|sum| sum.min.iter().chain(&sum.max).chain([&sum.term]));
        let mut referred_to: Vec<_> = in_sums.flat_map(Expression::variables).collect();
        referred_to.extend(&sizes);
        referred_to.extend((0..self.variables.len()).filter(|&id| self.is_keyword(id)));
        for id in (0..self.variables.len()).rev() {
            let mut rules = self.variables[id].rules.clone();
            let mut implied = Vec::new();
            for rule in &mut rules {
                let used = rule.left.variables().chain(rule.right.variables());
                referred_to.extend(used.filter(|&other| other != id));
                let is_ceiling = rule.form == RuleForm::Filter
                    && rule.relation.bounds_above()
                    && rule.right.variables().all(|other| other != id)
                    && self.only_grows(&rule.left);
                if is_ceiling {
                    rule.form = RuleForm::Ceiling;
                }
                // `A + B = 100` becomes the ceiling `A + B <= 100` and the filter `A + B >= 100`.
                if is_ceiling && rule.relation == Relation::Equal {
                    rule.relation = Relation::AtMost;
                    implied.push(model::Rule {
                        relation: Relation::AtLeast,
                        form: RuleForm::Filter,
                        ..rule.clone()
                    });
                }
            }
            rules.extend(implied);
            let variable = &mut self.variables[id];
            variable.rules = rules;
            variable.is_size = sizes.contains(&id);
            variable.is_referred_to = referred_to.contains(&id);
            if variable.is_size {
                sizes.extend(variable.upper_bounds().flat_map(Expression::variables));
            }
        }
        Ok(self)
    }

    /// Each expression that is evaluated during a walk, with the list in whose rows that happens.
    fn uses(&self) -> impl Iterator<Item = (&Expression, Option<usize>)> {
        let rules = self.variables.iter().flat_map(|variable| {
            let sides = variable
                .rules
                .iter()
                .flat_map(|rule| [&rule.left, &rule.right]);
            sides.map(|side| (side, variable.list))
        });
        let terms = self
            .sums
            .iter()
            .map(|sum| (&sum.term, self.variables[sum.variable].list));
        let counts = self.lists.iter().map(|list| (&list.count, list.parent));
        rules.chain(terms).chain(counts)
    }

    /// Records which lists use the values of earlier lists, row by row.
    fn link_lists(&mut self) {
        let mut links = Vec::new();
        for (expression, list) in self.uses() {
            let borrowed = expression
                .variables()
                .filter(|&id| !self.encloses(id, list));
            links.extend(borrowed.filter_map(|id| Some((self.parallel_list(id, list)?, id))));
        }
        for (list, id) in links {
            self.variables[id].is_kept = true;
            if !self.lists[list].borrowed.contains(&id) {
                self.lists[list].borrowed.push(id);
            }
        }
    }

    /// Refuses a use of an open list's count by anything else, since a program cannot know it yet.
    pub(super) fn require_unused_open_count(
        &self,
        expression: &Expression,
        at: std::ops::Range<usize>,
    ) -> ParseResult<()> {
        let mut used = expression.variables().map(|id| &self.variables[id]);
        used.find(|variable| variable.kind == ValueKind::Unwritten)
            .map_or(Ok(()), |count| {
                let message = format!(
                    "{} is not in the input, so nothing can depend on it",
                    count.name
                );
                Err(ParseError::new(at, message, "only give it bounds"))
            })
    }

    fn is_regular(&self, sum: &Sum) -> bool {
        let start = self.lists[sum.list].variables.start;
        let variable = &self.variables[sum.variable];
        let mut inner = self
            .around(variable.list)
            .take_while(|&list| list != sum.list);
        let has_steady_terms = sum.counted.is_some()
            || variable.matrix.is_none()
                && variable
                    .bounds()
                    .all(|rule| rule.right.is_known_before(start));
        has_steady_terms && inner.all(|list| self.fixed_count(list).is_known_before(start))
    }

    /// Whether an expression is never negative, and never falls when a value in it rises.
    fn only_grows(&self, expression: &Expression) -> bool {
        expression.parts().iter().all(|part| match part {
            Expression::Number(number) => number.units >= 0,
            Expression::Variable { id, .. } => self.is_never_negative(*id),
            Expression::Position => true,
            Expression::Absolute(_) | Expression::Test(..) => false,
            Expression::Binary(Operator::Power, sides) => sides[1].constant().is_some(),
            Expression::Binary(operator, _) => !matches!(
                operator,
                Operator::Subtract | Operator::Divide | Operator::Remainder
            ),
        })
    }

    fn is_never_negative(&self, id: usize) -> bool {
        let mut known = Vec::new();
        for variable in &self.variables[..=id] {
            let mut floors = variable
                .bounds()
                .filter(|rule| rule.relation.bounds_below());
            let is_enough = |floor: &Expression| match floor.shifted_variable() {
                Some((other, shift)) => known[other] && shift >= 0,
                None => floor.constant().is_some_and(|floor| floor.units >= 0),
            };
            let is_known = matches!(variable.kind, ValueKind::Length | ValueKind::Unwritten)
                || floors.any(|rule| is_enough(&rule.right));
            known.push(is_known);
        }
        known[id]
    }
}
