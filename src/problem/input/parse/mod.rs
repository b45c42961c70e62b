//! Parsing a description. Each error points at the text that caused it.

mod alphabet;
mod arithmetic;
mod comparisons;
mod layout;
mod properties;
mod tokens;

use std::collections::HashMap;
use std::ops::Range;

use super::expression::{Expression, Relation};
use super::model::{self, Description, RuleForm};
use super::number::Operator;
use crate::support::limits::{KIB, Size};
use comparisons::RuleText;
use layout::Layout;
use tokens::{Lexeme, LexemeKind, Line};

const MAX_BYTES: u64 = 16 * KIB;
const MAX_RULES: usize = 200;

#[derive(Debug)]
pub struct ParseError {
    /// The bytes of the parsed text that the error is about.
    pub at: Range<usize>,
    pub message: String,
    pub help: String,
}

type ParseResult<T> = Result<T, ParseError>;

impl ParseError {
    fn new(at: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            at,
            message: message.into(),
            help: help.into(),
        }
    }
}

fn lines(text: &str) -> ParseResult<Vec<Line<'_>>> {
    if text.len() as u64 > MAX_BYTES {
        let message = format!("this description is longer than {}", Size(MAX_BYTES));
        return Err(ParseError::new(0..0, message, "use a validator program"));
    }
    tokens::lines(text)
}

fn is_rule(line: &Line) -> bool {
    let compares = |token: &Lexeme| matches!(token.kind, LexemeKind::Relation(_));
    let mut after_first = line.tokens.iter().skip(1);
    line.tokens.iter().any(compares) || after_first.any(|token| token.is_any_of(&properties::VERBS))
}

fn starts_sum(tokens: &[Lexeme]) -> bool {
    matches!(tokens, [sum, next, ..]
        if sum.is_any_of(&["sum"]) && (next.is_any_of(&["of"]) || next.kind == LexemeKind::Sign('(')))
}

/// The likely fix for a token that follows a whole rule.
fn help_after_rule(next: &Lexeme) -> &'static str {
    match next.kind {
        LexemeKind::Sign('(' | '[') => "a rule holds for every value of a list, so leave this out",
        _ if next.is_any_of(&["of", "with"]) => "bound a string's length in a rule like `|S| = N`",
        _ if next.is_any_of(&["or", "if", "unless"]) => "a validator program can say this",
        _ => "write numbers like 200000 or 2*10^5, and put `;` or a new line between rules",
    }
}

/// Collects the declared kind of each name. This is a separate first pass, because the layout
/// depends on the kinds and the other rules depend on the layout.
fn kinds<'a>(rules: &[Line<'a>]) -> ParseResult<HashMap<&'a str, model::ValueKind>> {
    let mut kinds = HashMap::new();
    for rule in rules {
        let mut line = rule.clone();
        while line.peek().is_some() {
            match properties::subjects(&mut line) {
                Some(names) => {
                    let kind = properties::kind(&mut line)?;
                    for (name, kind) in names.iter().flat_map(|name| Some(name).zip(kind.clone())) {
                        kinds.entry(name.text).or_insert(kind);
                    }
                }
                None => {
                    let goes_on =
                        |token: &Lexeme| !matches!(token.kind, LexemeKind::Sign(';' | ',' | '.'));
                    while line
                        .take_if(|token| goes_on(token) && !token.is_any_of(&["and"]))
                        .is_some()
                    {}
                    line.next += 1;
                }
            }
        }
    }
    Ok(kinds)
}

impl Description {
    pub fn parse(text: &str) -> ParseResult<Self> {
        let (rules, layout): (Vec<_>, Vec<_>) = lines(text)?.into_iter().partition(is_rule);
        if layout.is_empty() {
            let help =
                "start with the names on each line of the input, such as `N`, then add rules";
            return Err(ParseError::new(
                0..text.len(),
                "this lays out no input",
                help,
            ));
        }
        let empty = Layout {
            description: Self::default(),
            kinds: kinds(&rules)?,
        };
        let mut description = empty.read(layout)?;
        let sums = description.add_rules(rules)?;
        (0..description.variables.len()).try_for_each(|id| description.require_bounds(id))?;
        description.finish(&sums)
    }

    /// A copy of the description with more rules.
    pub fn narrowed(&self, rules: &str) -> ParseResult<Self> {
        let mut description = self.clone();
        let sums = description.add_rules(lines(rules)?)?;
        description.finish(&sums)
    }

    /// Parses and adds rules. Returns where each new sum is written.
    fn add_rules(&mut self, lines: Vec<Line>) -> ParseResult<Vec<RuleText>> {
        let mut sums = Vec::new();
        let mut fallbacks = Vec::new();
        for mut line in lines {
            while line.peek().is_some() {
                let first = line.next;
                if starts_sum(&line.tokens[first..]) {
                    sums.push(self.sum(&mut line)?);
                } else if let Some(names) = properties::subjects(&mut line) {
                    self.property(&names, &mut line, first)?;
                } else {
                    fallbacks.extend(self.chain(&mut line)?);
                }
                if self
                    .variables
                    .iter()
                    .any(|variable| variable.rules.len() > MAX_RULES)
                {
                    let message = format!("a value has more than {MAX_RULES} bounds");
                    return Err(ParseError::new(line.since(first), message, "remove some"));
                }
                let goes_on = [';', ',', '.'].into_iter().any(|sign| line.skip_sign(sign))
                    || line.skip_word(&["and"]);
                if !goes_on && let Some(next) = line.peek() {
                    return Err(line.expected("the end of the rule", help_after_rule(next)));
                }
            }
        }
        fallbacks
            .into_iter()
            .try_for_each(|fallback| self.fall_back(fallback))?;
        Ok(sums)
    }

    fn require_bounds(&mut self, id: usize) -> ParseResult<()> {
        let variable = &self.variables[id];
        let has = |side: fn(Relation) -> bool| variable.bounds().any(|rule| side(rule.relation));
        let has_lower = has(Relation::bounds_below);
        let has_upper = has(Relation::bounds_above);
        let name = match variable.kind {
            model::ValueKind::Letter { .. } => return Ok(()),
            model::ValueKind::Length => format!("|{}|", variable.name),
            _ => variable.name.clone(),
        };
        let at = variable.at.clone();
        let missing = match (has_lower || self.is_string(id), has_upper) {
            (false, false) => "bounds",
            (false, true) => "lower bound",
            (true, false) => "upper bound",
            (true, true) if has_lower => return Ok(()),
            (true, true) => {
                let text = format!("1 <= {name}").into();
                let length = self.reference(id);
                let one = Expression::whole(1);
                return self.compare(length, Relation::AtLeast, one, &RuleText { at, text });
            }
        };
        let help =
            format!("add a line such as `1 <= {name} <= 100`, with numbers or earlier values");
        Err(ParseError::new(
            at,
            format!("{name} has no {missing}"),
            help,
        ))
    }

    /// Works out what follows from all the rules together.
    fn finish(mut self, new_sums: &[RuleText]) -> ParseResult<Self> {
        let mut sums = self.sums.iter().rev().zip(new_sums.iter().rev());
        if let Some((_, written)) = sums.find(|(sum, _)| !self.only_grows(&sum.term)) {
            let message = "a sum is of values that cannot be negative, with + and * alone";
            return Err(written.error(message, "a validator program can bound any other"));
        }
        let vertices = self.lists.iter().flat_map(|list| &list.graph);
        let counts = self
            .lists
            .iter()
            .map(|list| &list.count)
            .chain(vertices.map(|graph| &graph.vertices));
        let mut sizes: Vec<_> = counts.flat_map(Expression::variables).collect();
        let in_sums = self.sums.iter().flat_map(|sum| [&sum.term, &sum.max]);
        let mut referred_to: Vec<_> = in_sums.flat_map(Expression::variables).collect();
        referred_to.extend(&sizes);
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

    /// Whether an expression is never negative, and never falls when a value in it rises.
    fn only_grows(&self, expression: &Expression) -> bool {
        expression.parts().iter().all(|part| match part {
            Expression::Number(number) => number.units >= 0,
            Expression::Variable { id, .. } => self.is_never_negative(*id),
            Expression::Position => true,
            Expression::Absolute(_) => false,
            Expression::Binary(Operator::Power, sides) => sides[1].constant().is_some(),
            Expression::Binary(operator, _) => !matches!(
                operator,
                Operator::Subtract | Operator::Divide | Operator::Remainder
            ),
        })
    }

    fn is_never_negative(&self, id: usize) -> bool {
        let mut known = Vec::new();
        for (earlier, variable) in self.variables[..=id].iter().enumerate() {
            let mut floors = variable
                .bounds()
                .filter(|rule| rule.relation.bounds_below());
            let is_enough = |floor: &Expression| match floor.shifted_variable() {
                Some((other, shift)) => known[other] && shift >= 0,
                None => floor.constant().is_some_and(|floor| floor.units >= 0),
            };
            let is_known = self.is_string(earlier) || floors.any(|rule| is_enough(&rule.right));
            known.push(is_known);
        }
        known[id]
    }
}
