//! Rules that compare: `1 <= L <= R <= N`, `S != T`, `X > 0 or Y > 0`.

use std::ops::Range;
use std::sync::Arc;

use super::tokens::{LexemeKind, Line};
use super::{ParseError, ParseResult};
use crate::problem::input::expression::{Expression, Relation};
use crate::problem::input::model::{Description, Rule, RuleForm};
use crate::problem::input::number::Operator;

/// A rule as its author wrote it.
#[derive(Clone)]
pub struct RuleText {
    pub at: Range<usize>,
    pub text: Arc<str>,
}

impl RuleText {
    pub fn since(line: &Line, first: usize) -> Self {
        let at = line.since(first);
        let text = line.text(at.clone()).into();
        Self { at, text }
    }

    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> ParseError {
        ParseError::new(self.at.clone(), message, help)
    }
}

/// A bound that follows from a chain only if a list has rows: `W >= 1`, from `1 <= A <= W`.
pub struct Fallback {
    variable: usize,
    relation: Relation,
    bound: Expression,
    written: RuleText,
}

/// Terms with a relation between each two. A term can be several names.
struct Chain {
    terms: Vec<Vec<Expression>>,
    relations: Vec<Relation>,
}

impl Chain {
    /// An expression that is 1 if the whole chain holds, and else 0.
    fn as_test(&self) -> Expression {
        let mut tests = Vec::new();
        for (pair, &relation) in self.terms.windows(2).zip(&self.relations) {
            for left in &pair[0] {
                tests.extend(
                    pair[1]
                        .iter()
                        .map(|right| left.clone().test(relation, right.clone())),
                );
            }
        }
        Expression::all_joined(Operator::Multiply, tests)
    }
}

pub fn relation(line: &mut Line) -> Option<Relation> {
    let LexemeKind::Relation(relation) = line.peek()?.kind else {
        return None;
    };
    line.next += 1;
    Some(relation)
}

impl Description {
    /// Reads one chain of comparisons, or several with `or` between them.
    pub(super) fn comparison(&mut self, line: &mut Line) -> ParseResult<Vec<Fallback>> {
        let first = line.next;
        let chain = self.read_chain(line)?;
        if !line.skip_word(&["or"]) {
            return self.add_chain(chain, line, first);
        }
        let mut holding = chain.as_test();
        loop {
            holding = holding.with(Operator::Add, self.read_chain(line)?.as_test());
            if !line.skip_word(&["or"]) {
                break;
            }
        }
        let written = RuleText::since(line, first);
        if line.peek().is_some_and(|next| next.is_any_of(&["and"])) {
            let message = "the `and` after this could belong to it, or start another rule";
            return Err(written.error(message, "put `;` between rules"));
        }
        self.compare(holding, Relation::AtLeast, Expression::whole(1), &written)?;
        Ok(Vec::new())
    }

    fn read_chain(&self, line: &mut Line) -> ParseResult<Chain> {
        let first = line.next;
        let mut terms = vec![self.term(line)?];
        let mut relations = Vec::new();
        while let Some(next) = relation(line) {
            relations.push(next);
            terms.push(self.term(line)?);
        }
        if relations.is_empty() {
            return Err(line.expected("a comparison", "write it like 1 <= N <= 1000"));
        }
        let written = RuleText::since(line, first);
        let has_names = |term: &[Expression]| {
            term.iter()
                .any(|expression| expression.constant().is_none())
        };
        if terms
            .windows(3)
            .any(|three| has_names(&three[0]) && three[1].len() > 1)
        {
            let message = "this comma could end one rule, or join two names in it";
            return Err(written.error(message, "put each rule on a line of its own, or use `;`"));
        }
        let divides = line.tokens[first..line.next]
            .iter()
            .any(|token| token.text == "/");
        if divides && !terms.iter().flatten().all(Expression::is_whole) {
            let message = "`/` divides whole numbers and rounds down, and this compares a float";
            return Err(written.error(message, "write the fraction in decimals, like 0.5"));
        }
        Ok(Chain { terms, relations })
    }

    /// Bounds each term of a chain by every other, not only by its neighbours.
    fn add_chain(&mut self, chain: Chain, line: &Line, first: usize) -> ParseResult<Vec<Fallback>> {
        let Chain { terms, relations } = chain;
        let written = RuleText::since(line, first);
        let mut fallbacks = Vec::new();
        for from in 0..terms.len() {
            let mut between = Some(Relation::Equal);
            for to in from + 1..terms.len() {
                between = between.and_then(|so_far| so_far.then(relations[to - 1]));
                let Some(between) = between else { break };
                fallbacks.extend(self.link(&terms, from..to, between, &written)?);
            }
        }
        Ok(fallbacks)
    }

    /// Adds the fallback's bound, unless its variable already has a bound on that side.
    pub(super) fn fall_back(&mut self, fallback: Fallback) -> ParseResult<()> {
        let Fallback {
            variable,
            relation,
            bound,
            written,
        } = fallback;
        let is_alike = |rule: &Rule| {
            rule.relation == Relation::Equal
                || rule.relation.bounds_above() == relation.bounds_above()
        };
        let is_bounded = self.variables[variable].bounds().any(is_alike);
        if is_bounded {
            Ok(())
        } else {
            self.compare(self.reference(variable), relation, bound, &written)
        }
    }

    /// Compares the terms of a chain that are at the two `ends`.
    fn link(
        &mut self,
        terms: &[Vec<Expression>],
        ends: Range<usize>,
        relation: Relation,
        written: &RuleText,
    ) -> ParseResult<Vec<Fallback>> {
        let mut fallbacks = Vec::new();
        let names_in = |terms: &[Vec<Expression>]| {
            Vec::from_iter(terms.iter().flatten().flat_map(Expression::variables))
        };
        let middle = names_in(&terms[ends.start + 1..ends.end]);
        let is_implied = ends.len() > 1;
        let last = names_in(terms).into_iter().max();
        let rights = &terms[ends.end];
        for (left, right) in terms[ends.start]
            .iter()
            .flat_map(|left| rights.iter().map(move |right| (left, right)))
        {
            let list_of = |id: Option<usize>| id.map(|id| self.variables[id].list);
            let home = list_of(left.variables().chain(right.variables()).max());
            if home.is_some_and(|home| middle.iter().any(|&id| !self.is_visible(id, home))) {
                let both_ways = [(left, relation, right), (right, relation.mirrored(), left)];
                fallbacks.extend(both_ways.into_iter().find_map(|(side, relation, bound)| {
                    Some(Fallback {
                        variable: side.variable().filter(|_| bound.constant().is_some())?,
                        relation,
                        bound: bound.clone(),
                        written: written.clone(),
                    })
                }));
                continue;
            }
            let mut used = left.variables().chain(right.variables());
            // The neighbours' rules cover this, and the cases of a seed depend on its absence.
            if is_implied && home.is_some_and(|home| used.any(|id| !self.encloses(id, home))) {
                continue;
            }
            let counts_other_rows = (left.uses_position() || right.uses_position())
                && home.is_some_and(|home| Some(home) != list_of(last));
            let added = if counts_other_rows {
                Err(written.error(
                    "this compares `i` with a value outside its list",
                    "`i` already runs from 1 to the length of the list, so leave that part out",
                ))
            } else {
                self.compare(left.clone(), relation, right.clone(), written)
            };
            if !is_implied || left.constant().and(right.constant()).is_some() {
                added?;
            }
        }
        Ok(fallbacks)
    }

    /// Reads one expression, or several names separated by commas.
    fn term(&self, line: &mut Line) -> ParseResult<Vec<Expression>> {
        let is_name = |expression: &Expression| match expression {
            Expression::Absolute(inner) => inner.variable().is_some(),
            _ => expression.variable().is_some(),
        };
        let mut term = vec![self.expression(line)?];
        while is_name(&term[0]) {
            let mut ahead = line.clone();
            match ahead.skip_sign(',').then(|| self.expression(&mut ahead)) {
                Some(Ok(next)) if is_name(&next) => term.push(next),
                Some(Err(error)) if !super::starts_sum(&line.tokens[line.next + 1..]) => {
                    return Err(error);
                }
                _ => break,
            }
            line.next = ahead.next;
        }
        Ok(term)
    }

    /// Adds a comparison to the rules of the last variable that it mentions.
    pub(super) fn compare(
        &mut self,
        left: Expression,
        relation: Relation,
        right: Expression,
        written: &RuleText,
    ) -> ParseResult<()> {
        let Some(id) = left.variables().chain(right.variables()).max() else {
            let constants = left.constant().zip(right.constant());
            return match constants.and_then(|(left, right)| left.compare(right)) {
                Some(ordering) if relation.holds(ordering) => Ok(()),
                Some(_) => Err(written.error("this can never hold", "correct the bounds")),
                None => Err(written.error("this bounds no value", "use a name from the layout")),
            };
        };
        let mentions = |side: &Expression| side.variables().any(|other| other == id);
        if !mentions(&left) {
            return self.compare(right, relation.mirrored(), left, written);
        }
        for side in [&left, &right] {
            if self.open_list(id).is_none() {
                self.require_unused_open_count(side, written.at.clone())?;
            }
            self.require_visible(side, self.variables[id].list, written.at.clone())?;
        }
        let is_one_sided = relation != Relation::Unequal && !mentions(&right);
        let variable = self.reference(id);
        if is_one_sided
            && relation.bounds_above()
            && left == Expression::Absolute(variable.clone().into())
        {
            let negated = Expression::whole(0).with(Operator::Subtract, right.clone());
            let within = match relation {
                Relation::Less => Relation::Less,
                _ => Relation::AtMost,
            };
            self.compare(variable.clone(), within, right.clone(), written)?;
            self.compare(variable.clone(), within.mirrored(), negated, written)?;
            if relation != Relation::Equal {
                return Ok(());
            }
        }
        let is_bound = is_one_sided && left == variable;
        self.variables[id].rules.push(Rule {
            left,
            relation,
            right,
            form: if is_bound {
                RuleForm::Bound
            } else {
                RuleForm::Filter
            },
            written: Arc::clone(&written.text),
        });
        if is_bound {
            self.require_room(id, written)
        } else {
            Ok(())
        }
    }

    /// Refuses constant bounds that leave no value, or that allow a value beyond 64 bits.
    fn require_room(&self, id: usize, written: &RuleText) -> ParseResult<()> {
        let variable = &self.variables[id];
        let mut low = i128::MIN;
        let mut high = i128::MAX;
        for rule in variable.bounds() {
            let limits = rule.right.constant();
            if let Some((min, max)) = limits.and_then(|at| rule.limits(at, variable.places())) {
                low = low.max(min);
                high = high.min(max);
            }
        }
        let name = &variable.name;
        if low > high {
            let message = format!("no value of {name} meets this and its other bounds");
            return Err(written.error(message, "correct the bounds"));
        }
        let fits = |edge| [i128::MIN, i128::MAX].contains(&edge) || i64::try_from(edge).is_ok();
        if !(fits(low) && fits(high)) {
            let message = format!("{name} would not fit in 64 bits, decimals included");
            let help = format!("describe a longer number as text: `{name} is a string over 0-9`");
            return Err(written.error(message, help));
        }
        Ok(())
    }
}
