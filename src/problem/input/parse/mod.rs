//! Parsing a description. Each error points at the text that caused it.

mod alphabet;
mod analysis;
mod arithmetic;
mod comparisons;
mod graphs;
mod items;
mod layout;
mod lists;
mod properties;
mod shapes;
mod tokens;
mod totals;

use std::collections::HashMap;
use std::ops::Range;

use super::expression::{Expression, Relation};
use super::model::{self, Description};
use crate::support::limits::{KIB, Size};
use comparisons::{Fallback, RuleText};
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
        if sum.is_any_of(&["sum", "count"]) && next.is_any_of(&["of"])
            || sum.is_any_of(&["sum"]) && next.kind == LexemeKind::Sign('('))
}

/// The likely fix for a token that follows a whole rule.
fn help_after_rule(next: &Lexeme) -> &'static str {
    match next.kind {
        LexemeKind::Sign('(' | '[') => "a rule holds for every value of a list, so leave this out",
        _ if next.is_any_of(&["of", "with"]) => "bound a string's length in a rule like `|S| = N`",
        _ if next.is_any_of(&["if", "unless"]) => "write it with `or`, like `M > 0 or K = 0`",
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
        if description.variables.is_empty() {
            return Err(ParseError::new(
                0..text.len(),
                "this names no value",
                "add a name, such as `N`",
            ));
        }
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

    /// Parses and adds rules. Returns the index of each new sum, and where it is written.
    fn add_rules(&mut self, lines: Vec<Line>) -> ParseResult<Vec<(usize, RuleText)>> {
        let mut sums = Vec::new();
        let mut fallbacks = Vec::new();
        for mut line in lines {
            while line.peek().is_some() {
                let first = line.next;
                if starts_sum(&line.tokens[first..]) {
                    sums.push(self.total(&mut line)?);
                } else {
                    fallbacks.extend(self.in_each_shape(&mut line, Self::rule)?);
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

    fn rule(&mut self, line: &mut Line) -> ParseResult<Vec<Fallback>> {
        let first = line.next;
        match properties::subjects(line) {
            Some(names) => self.property(&names, line, first).map(|()| Vec::new()),
            None => self.comparison(line),
        }
    }

    fn require_bounds(&mut self, id: usize) -> ParseResult<()> {
        let variable = &self.variables[id];
        let has = |side: fn(Relation) -> bool| variable.bounds().any(|rule| side(rule.relation));
        let has_lower = has(Relation::bounds_below);
        let has_upper = has(Relation::bounds_above);
        let name = match variable.kind {
            model::ValueKind::Letter { .. } | model::ValueKind::Word { .. } => return Ok(()),
            model::ValueKind::Length => format!("|{}|", variable.name),
            _ => variable.name.clone(),
        };
        let at = variable.at.clone();
        let is_count = matches!(
            variable.kind,
            model::ValueKind::Length | model::ValueKind::Unwritten
        );
        let missing = match (has_lower || is_count, has_upper) {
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
}
