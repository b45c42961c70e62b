//! Parsing rules on totals: `sum of N <= 10^5`, `count of "S" in G = 1 in each test`.

use std::sync::Arc;

use super::comparisons::{RuleText, relation};
use super::tokens::{Lexeme, LexemeKind, Line};
use super::{ParseError, ParseResult};
use crate::problem::input::expression::{Expression, Relation};
use crate::problem::input::model::{Description, Sum, ValueKind};
use crate::problem::input::number::Operator;

const HELP: &str = "write it like `sum of N <= 200000` or `count of \"S\" in G = 1`";

/// The part of the input within which a rule holds.
#[derive(Clone, Copy)]
pub enum RuleScope {
    Input,
    Test,
    Line,
}

impl RuleScope {
    pub fn read(line: &mut Line) -> Option<Self> {
        let phrases = [
            ("in the whole input", Self::Input),
            ("in each test", Self::Test),
            ("per test", Self::Test),
            ("in each line", Self::Line),
            ("in each row", Self::Line),
        ];
        let found = phrases
            .into_iter()
            .find(|(phrase, _)| line.skip_phrase(phrase));
        found.map(|(_, scope)| scope)
    }
}

impl Description {
    /// The list around `id` that occurs once in each such part of the input.
    pub(super) fn list_for(
        &self,
        scope: RuleScope,
        id: usize,
        written: &RuleText,
    ) -> ParseResult<usize> {
        let lists = || self.around(self.variables[id].list);
        let is_in_tests = |&list: &usize| {
            self.lists[list]
                .parent
                .is_some_and(|outer| self.lists[outer].is_tests)
        };
        let is_in_a_line = |&list: &usize| !self.has_line_end(&self.lists[list].body);
        let (list, place) = match scope {
            RuleScope::Input => (lists().last(), ""),
            RuleScope::Test => (lists().find(is_in_tests), " within `T tests:`"),
            RuleScope::Line => (lists().take_while(is_in_a_line).last(), " within a line"),
        };
        let name = &self.variables[id].name;
        list.ok_or_else(|| {
            written.error(
                format!("{name} does not repeat{place}"),
                "say this of a value that does",
            )
        })
    }

    /// Reads a `sum of` or `count of` rule. Returns the sum's index and where it is written, because
    /// its term can be checked only once all bounds are known.
    pub(super) fn total(&mut self, line: &mut Line) -> ParseResult<(usize, RuleText)> {
        let first = line.next;
        let is_count = line.tokens[first].is_any_of(&["count"]);
        line.next += 1;
        line.skip_word(&["of"]);
        let (term, counted) = if is_count {
            let (id, value) = self.counted_value(line)?;
            let term = self
                .reference(id)
                .test(Relation::Equal, Expression::whole(value));
            (term, Some(value))
        } else {
            (self.expression(line)?, None)
        };
        let scope = RuleScope::read(line);
        let [min, max] = self.total_bounds(line, &term)?;
        let scope = scope.or_else(|| RuleScope::read(line));
        let written = RuleText::since(line, first);
        let variable = term
            .variables()
            .max()
            .filter(|&id| self.variables[id].list.is_some())
            .ok_or_else(|| written.error("a sum is of a value that repeats", HELP))?;
        self.require_visible(&term, self.variables[variable].list, written.at.clone())?;
        let bounds = Vec::from_iter(min.iter().chain(&max));
        for expression in bounds.iter().copied().chain([&term]) {
            expression
                .variables()
                .try_for_each(|id| self.require_own_name(id, &written))?;
            self.require_unused_open_count(expression, written.at.clone())?;
        }
        let is_whole = term.is_whole() && bounds.iter().all(|bound| bound.is_whole());
        if (min.is_some() || is_count) && !(is_whole && (is_count || term.variable().is_some())) {
            let message =
                "a count, or a sum with a lower bound, is of one name and of whole numbers";
            return Err(written.error(message, "a validator program can bound any other"));
        }
        let list = self.summed_list(variable, &bounds, scope, is_count, &written)?;
        let sum = Sum {
            term,
            variable,
            counted,
            list,
            min,
            max,
            is_regular: false,
            written: Arc::clone(&written.text),
        };
        Ok((self.add_sum(sum), written))
    }

    /// Reads the relation and the bound, as the least and the greatest total.
    fn total_bounds(
        &self,
        line: &mut Line,
        term: &Expression,
    ) -> ParseResult<[Option<Expression>; 2]> {
        let before = line.clone();
        let (relation, shift) = match relation(line) {
            Some(Relation::Less) if term.is_whole() => (Relation::AtMost, -1),
            Some(Relation::Greater) => (Relation::AtLeast, 1),
            Some(relation @ (Relation::AtMost | Relation::Equal | Relation::AtLeast)) => {
                (relation, 0)
            }
            _ => return Err(before.expected("`<=`, `=` or `>=`", HELP)),
        };
        let mut ahead = line.clone();
        if ahead.skip_phrase("sum of") || ahead.skip_phrase("count of") {
            let at = ahead.since(line.next);
            let message = "a description cannot compare two totals";
            return Err(ParseError::new(at, message, "a validator program can"));
        }
        let bound = self.expression(line)?.plus(shift);
        Ok([relation.bounds_below(), relation.bounds_above()]
            .map(|applies| applies.then(|| bound.clone())))
    }

    /// The list that a total is over. A bound that repeats, such as a test's `K`, implies it.
    fn summed_list(
        &self,
        variable: usize,
        bounds: &[&Expression],
        scope: Option<RuleScope>,
        is_count: bool,
        written: &RuleText,
    ) -> ParseResult<usize> {
        let lists = || self.around(self.variables[variable].list);
        let used = || bounds.iter().flat_map(|bound| bound.variables());
        let home = used().filter_map(|id| self.variables[id].list).max();
        let list = match scope {
            Some(scope) => Some(self.list_for(scope, variable, written)?),
            None if is_count
                && home.is_none()
                && lists().skip(1).any(|list| self.lists[list].is_tests) =>
            {
                let message = "this could count in each test, or in all of them together";
                return Err(written.error(message, "add `in each test` or `in the whole input`"));
            }
            None => lists().find(|&list| self.lists[list].parent == home),
        };
        let has_known_bounds = |&list: &usize| {
            let list = &self.lists[list];
            bounds
                .iter()
                .all(|bound| bound.is_known_before(list.variables.start))
                && used().all(|id| self.encloses(id, list.parent))
        };
        list.filter(has_known_bounds).ok_or_else(|| {
            let message =
                "a sum's bound must be known before its terms, and stay the same for them all";
            written.error(message, "a validator program can say this")
        })
    }

    /// Adds a sum, and returns its index. The generator steers by one pair of bounds for each total,
    /// so rules on the same total are merged.
    fn add_sum(&mut self, new: Sum) -> usize {
        let is_same = |old: &Sum| {
            old.term == new.term && old.list == new.list && !(old.is_ceiling() && new.is_ceiling())
        };
        let Some(index) = self.sums.iter().position(is_same) else {
            self.sums.push(new);
            return self.sums.len() - 1;
        };
        let old = &mut self.sums[index];
        let tighter = |operator, old: Option<Expression>, new: Option<Expression>| {
            old.into_iter()
                .chain(new)
                .reduce(|a, b| a.with(operator, b))
        };
        old.min = tighter(Operator::Greatest, old.min.take(), new.min);
        old.max = tighter(Operator::Least, old.max.take(), new.max);
        old.written = format!("{}; {}", old.written, new.written).into();
        index
    }

    /// Reads `"S" in G`, `0 in A` or `push lines`. Returns the variable, and the value to count.
    fn counted_value(&self, line: &mut Line) -> ParseResult<(usize, i64)> {
        let first = line.next;
        let word = line.literal()?;
        let written = RuleText::since(line, first);
        if line.skip_word(&["lines"]) {
            let keywords = (0..self.variables.len()).filter(|&id| self.is_keyword(id));
            let found = keywords.filter_map(|id| self.value_of(id, &word));
            return match Vec::from_iter(found)[..] {
                [found] => Ok(found),
                _ => Err(written.error(
                    "this is not the first word of exactly one shape of line",
                    HELP,
                )),
            };
        }
        if !line.skip_word(&["in"]) {
            return Err(line.expected("`in` and a name, or `lines`", HELP));
        }
        let name: Lexeme = line
            .take(LexemeKind::Word)
            .ok_or_else(|| line.expected("a name", HELP))?;
        self.written_value(self.named(&name)?, &word, &written)
    }

    /// As [`Self::value_of`], with an error if the variable cannot be `word`.
    pub(super) fn written_value(
        &self,
        id: usize,
        word: &str,
        written: &RuleText,
    ) -> ParseResult<(usize, i64)> {
        self.value_of(id, word).ok_or_else(|| {
            let message = format!("{} cannot hold `{word}`", self.variables[id].name);
            written.error(message, "give an integer, or one of its letters or words")
        })
    }

    /// The value that is written as `word`, and its variable. For a string, that is the letters'.
    fn value_of(&self, id: usize, word: &str) -> Option<(usize, i64)> {
        let id = id + usize::from(self.is_string(id));
        let value = match &self.variables[id].kind {
            ValueKind::Integer => word.parse().ok()?,
            ValueKind::Letter { alphabet } => alphabet
                .chunks(1)
                .position(|letter| letter == word.as_bytes())?
                as i64,
            ValueKind::Word { words } => words.iter().position(|known| known == word)? as i64,
            _ => return None,
        };
        Some((id, value))
    }
}
