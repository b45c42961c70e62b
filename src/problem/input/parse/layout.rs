//! Parsing the lines that give the input's layout: `N M`, `A[N]`, `M lines: U V`.

use std::collections::HashMap;
use std::iter::Peekable;
use std::vec::IntoIter;

use super::tokens::{Lexeme, LexemeKind, Line};
use super::{ParseError, ParseResult};
use crate::problem::input::expression::Expression;
use crate::problem::input::model::{self, Description, LayoutNode, List, Variable};

const MAX_DEPTH: usize = 8;
const MAX_VARIABLES: usize = 200;
const REPEATS: [&str; 6] = ["lines", "line", "rows", "times", "tests", "cases"];
const REPEAT_HELP: &str = "repeat a line like `M lines: U V`, or indent several below `T tests:`";

type Lines<'a> = Peekable<IntoIter<Line<'a>>>;

pub struct Layout<'a> {
    pub description: Description,
    /// The kinds that the rules declare, by name. Any other name is an integer.
    pub kinds: HashMap<&'a str, model::ValueKind>,
}

impl Layout<'_> {
    pub fn read(mut self, lines: Vec<Line>) -> ParseResult<Description> {
        let mut lines = lines.into_iter().peekable();
        self.description.layout = self.block(&mut lines, None)?;
        match lines.peek() {
            Some(line) => Err(misaligned(line)),
            None => Ok(self.description),
        }
    }

    /// Reads the lines that are indented like the first.
    fn block(&mut self, lines: &mut Lines, list: Option<usize>) -> ParseResult<Vec<LayoutNode>> {
        let indent = lines.peek().map_or(0, |line| line.indent);
        let mut nodes = Vec::new();
        while let Some(mut line) = lines.next_if(|line| line.indent >= indent) {
            if line.indent > indent {
                return Err(misaligned(&line));
            }
            nodes.extend(self.line(&mut line, lines, list)?);
        }
        Ok(nodes)
    }

    fn line(
        &mut self,
        line: &mut Line,
        rest: &mut Lines,
        list: Option<usize>,
    ) -> ParseResult<Vec<LayoutNode>> {
        let ahead = &line.tokens[line.next..];
        let repeats = ahead
            .iter()
            .any(|token| token.kind == LexemeKind::Sign(':'))
            || ahead
                .iter()
                .skip(1)
                .any(|token| token.is_any_of(&["lines"]));
        if !repeats {
            return self.items(line, list);
        }
        let count = self.count(line, list)?;
        if !(line.skip_word(&REPEATS) && line.skip_sign(':')) {
            return Err(line.expected("`lines:` or `tests:`", REPEAT_HELP));
        }
        let repeated = self.list(count, list, |layout, inner| match line.peek() {
            Some(_) => layout.line(line, rest, inner),
            None if rest.peek().is_some_and(|next| next.indent > line.indent) => {
                layout.block(rest, inner)
            }
            None => Err(line.expected("what repeats", REPEAT_HELP)),
        });
        Ok(vec![repeated?])
    }

    fn items(&mut self, line: &mut Line, list: Option<usize>) -> ParseResult<Vec<LayoutNode>> {
        let mut nodes = Vec::new();
        while line.peek().is_some() {
            let help = "a line is names and arrays, such as `N K A[N]`, or a rule such as `1 <= N`";
            if line
                .peek()
                .is_some_and(|next| next.kind == LexemeKind::Through || next.text == "…")
            {
                return Err(line.expected("a name", "write `A_1 ... A_N` as `A[N]`"));
            }
            let name = line
                .take(LexemeKind::Word)
                .ok_or_else(|| line.expected("a name", help))?;
            if line.skip_sign('[') {
                let count = self.count(line, list)?;
                line.close(']')?;
                if line
                    .peek()
                    .is_some_and(|next| next.kind == LexemeKind::Sign('['))
                {
                    let help = "write a grid like `H lines: A[W]`";
                    return Err(line.expected("one length for an array", help));
                }
                nodes.push(self.list(count, list, |layout, inner| layout.value(&name, inner))?);
            } else {
                nodes.extend(self.value(&name, list)?);
            }
            line.skip_sign(',');
        }
        nodes.push(LayoutNode::EndOfLine);
        Ok(nodes)
    }

    fn count(&self, line: &mut Line, list: Option<usize>) -> ParseResult<Expression> {
        let first = line.next;
        let count = self.description.expression(line)?;
        let at = line.since(first);
        self.description.require_visible(&count, list, at.clone())?;
        if self.description.around(list).count() >= MAX_DEPTH {
            let message = format!("lists are nested more than {MAX_DEPTH} deep");
            return Err(ParseError::new(at, message, "use a validator program"));
        }
        if !count.is_whole() || count.constant().is_some_and(|count| count.units < 0) {
            let message = "a count is a whole number, and not negative";
            return Err(ParseError::new(at, message, "correct the count"));
        }
        Ok(count)
    }

    fn list(
        &mut self,
        count: Expression,
        parent: Option<usize>,
        body: impl FnOnce(&mut Self, Option<usize>) -> ParseResult<Vec<LayoutNode>>,
    ) -> ParseResult<LayoutNode> {
        let id = self.description.lists.len();
        let first = self.description.variables.len();
        self.description.lists.push(List {
            count,
            parent,
            body: Vec::new(),
            variables: first..first,
            graph: None,
        });
        self.description.lists[id].body = body(self, Some(id))?;
        self.description.lists[id].variables.end = self.description.variables.len();
        Ok(LayoutNode::List(id))
    }

    fn value(&mut self, name: &Lexeme, list: Option<usize>) -> ParseResult<Vec<LayoutNode>> {
        let variables = &self.description.variables;
        if variables.iter().any(|variable| variable.name == name.text) {
            let message = format!("there is already a value called `{}`", name.text);
            let help = "give it another name; a rule has a comparison or `is`, like `A is sorted`";
            return Err(ParseError::new(name.at.clone(), message, help));
        }
        if variables.len() >= MAX_VARIABLES {
            let message = format!("there are more than {MAX_VARIABLES} names");
            return Err(ParseError::new(name.at.clone(), message, "use an array"));
        }
        let spellings = [name.text, &format!("{}_i", name.text)];
        let kind = spellings.iter().find_map(|name| self.kinds.get(name));
        Ok(match kind.cloned() {
            Some(letter @ model::ValueKind::Letter { .. }) => {
                let length = self.description.reference_to_next();
                vec![
                    self.variable(name, list, model::ValueKind::Length),
                    self.list(length, list, |layout, inner| {
                        Ok(vec![layout.variable(name, inner, letter)])
                    })?,
                ]
            }
            kind => vec![self.variable(name, list, kind.unwrap_or(model::ValueKind::Integer))],
        })
    }

    fn variable(
        &mut self,
        name: &Lexeme,
        list: Option<usize>,
        kind: model::ValueKind,
    ) -> LayoutNode {
        self.description.variables.push(Variable {
            name: name.text.to_owned(),
            at: name.at.clone(),
            list,
            kind,
            rules: Vec::new(),
            is_distinct: false,
            is_sorted: false,
            permutes: None,
            is_referred_to: false,
            is_size: false,
        });
        LayoutNode::Value(self.description.variables.len() - 1)
    }
}

impl Description {
    fn reference_to_next(&self) -> Expression {
        let id = self.variables.len();
        Expression::Variable { id, places: 0 }
    }
}

fn misaligned(line: &Line) -> ParseError {
    let message = "this line is not indented like the ones above it";
    ParseError::new(line.since(0), message, REPEAT_HELP)
}
