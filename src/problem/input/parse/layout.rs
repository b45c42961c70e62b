//! Parsing the lines that give the input's layout: `N M`, `A[N]`, `M lines: U V`.

use std::collections::HashMap;
use std::iter::Peekable;
use std::vec::IntoIter;

use super::comparisons::RuleText;
use super::tokens::{Lexeme, LexemeKind, Line};
use super::{ParseError, ParseResult};
use crate::problem::input::expression::{Expression, Relation};
use crate::problem::input::model::{self, Description, LayoutNode, List, ListKind, Variable};
use crate::problem::input::number::Operator;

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
            if self.has_reached_the_end() {
                let message = "this comes after lines that go on to the end of the input";
                return Err(ParseError::new(
                    line.since(0),
                    message,
                    "move it up, or end those lines with `until 0`",
                ));
            }
            nodes.extend(self.line(&mut line, lines, list)?);
        }
        Ok(nodes)
    }

    fn has_reached_the_end(&self) -> bool {
        let runs_to_the_end = |list: &List| {
            !list.body.is_empty()
                && matches!(&list.kind, ListKind::Open { terminator } if terminator.is_empty())
        };
        self.description.lists.iter().any(runs_to_the_end)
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
            let mut nodes = self.shapes(line, list)?;
            nodes.push(LayoutNode::EndOfLine);
            return Ok(nodes);
        }
        let first = line.next;
        let is_open = ahead
            .get(2)
            .is_some_and(|token| token.is_any_of(&["until"]));
        let mut nodes = Vec::new();
        let count = self.count_or_unwritten(line, list, is_open, &mut nodes)?;
        let is_tests = line
            .peek()
            .is_some_and(|token| token.is_any_of(&["tests", "cases"]));
        let has_noun = line.skip_word(&REPEATS);
        let terminator = (has_noun && line.skip_word(&["until"])).then(|| terminator(line, list));
        let terminator = terminator.transpose()?;
        let written = RuleText::since(line, first);
        if !(has_noun && terminator.is_some() == is_open && line.skip_sign(':')) {
            return Err(line.expected("`lines:` or `tests:`", REPEAT_HELP));
        }
        let id = self.description.lists.len();
        let kind = terminator
            .clone()
            .map_or(ListKind::Counted, |terminator| ListKind::Open {
                terminator,
            });
        nodes.push(
            self.list(count, list, kind, |layout, inner| match line.peek() {
                Some(_) => layout.line(line, rest, inner),
                None if rest.peek().is_some_and(|next| next.indent > line.indent) => {
                    layout.block(rest, inner)
                }
                None => Err(line.expected("what repeats", REPEAT_HELP)),
            })?,
        );
        self.description.lists[id].is_tests = is_tests;
        if let Some(words) = terminator.filter(|words| !words.is_empty()) {
            nodes.extend(self.terminate(id, words, &written)?);
            nodes.push(LayoutNode::EndOfLine);
        }
        Ok(nodes)
    }

    /// Reads a count. For an open list that is a new name, whose node is added to `nodes`.
    pub(super) fn count_or_unwritten(
        &mut self,
        line: &mut Line,
        list: Option<usize>,
        is_open: bool,
        nodes: &mut Vec<LayoutNode>,
    ) -> ParseResult<Expression> {
        if !is_open {
            return self.count(line, list);
        }
        let help = "name the number of rows, so that it can have bounds: `T lines until 0: N`";
        let name = line
            .take(LexemeKind::Word)
            .ok_or_else(|| line.expected("a new name", help))?;
        self.require_new_name(&name, list)?;
        self.require_shallow(list, name.at.clone())?;
        let count = self.description.reference_to_next();
        nodes.push(self.variable(&name, list, model::ValueKind::Unwritten));
        Ok(count)
    }

    /// The nodes of an open list's terminator. It also adds a rule that no row starts the same.
    pub(super) fn terminate(
        &mut self,
        list: usize,
        words: Vec<String>,
        written: &RuleText,
    ) -> ParseResult<Vec<LayoutNode>> {
        let description = &mut self.description;
        let body = &description.lists[list].body;
        let differs = |(node, word): (&LayoutNode, &String)| match *node {
            LayoutNode::Value(id)
                if description.variables[id].kind == model::ValueKind::Integer =>
            {
                Some(
                    description
                        .reference(id)
                        .test(Relation::Unequal, Expression::whole(word.parse().ok()?)),
                )
            }
            _ => None,
        };
        let tests: Option<Vec<_>> = body.iter().zip(&words).map(differs).collect();
        let is_longer = matches!(body.get(words.len()), Some(LayoutNode::Value(_)))
            && description.has_line_end(body);
        if let Some(tests) = tests.filter(|tests| tests.len() == words.len() && !is_longer) {
            let differing = Expression::all_joined(Operator::Add, tests);
            description.compare(differing, Relation::AtLeast, Expression::whole(1), written)?;
        }
        Ok(words.into_iter().map(LayoutNode::Literal).collect())
    }

    fn require_shallow(&self, list: Option<usize>, at: std::ops::Range<usize>) -> ParseResult<()> {
        if self.description.around(list).count() >= MAX_DEPTH {
            let message = format!("lists are nested more than {MAX_DEPTH} deep");
            return Err(ParseError::new(at, message, "use a validator program"));
        }
        Ok(())
    }

    fn count(&self, line: &mut Line, list: Option<usize>) -> ParseResult<Expression> {
        let first = line.next;
        let count = self.description.expression(line)?;
        let at = line.since(first);
        self.description.require_visible(&count, list, at.clone())?;
        self.description
            .require_unused_open_count(&count, at.clone())?;
        self.require_shallow(list, at.clone())?;
        if !count.is_whole() || count.constant().is_some_and(|count| count.units < 0) {
            let message = "a count is a whole number, and not negative";
            return Err(ParseError::new(at, message, "correct the count"));
        }
        Ok(count)
    }

    pub(super) fn list(
        &mut self,
        count: Expression,
        parent: Option<usize>,
        kind: ListKind,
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
            kind,
            is_tests: false,
            borrowed: Vec::new(),
        });
        let outer_shape = self.description.current_shape;
        if self.description.lists[id].kind == ListKind::Shape {
            self.description.current_shape = Some(id);
        }
        self.description.lists[id].body = body(self, Some(id))?;
        self.description.current_shape = outer_shape;
        self.description.lists[id].variables.end = self.description.variables.len();
        Ok(LayoutNode::List(id))
    }

    /// Refuses a name that is in use, unless that is only in other shapes of this line.
    fn require_new_name(&self, name: &Lexeme, list: Option<usize>) -> ParseResult<()> {
        let description = &self.description;
        let variables = &description.variables;
        let keyword_of = |shape: usize| description.lists[shape].count.variables().next();
        let shape = description
            .around(list)
            .find(|&list| description.lists[list].kind == ListKind::Shape);
        let is_in_another_shape = |id: usize| {
            let shapes = shape.zip(description.shape_of(id));
            shapes.is_some_and(|(own, other)| own != other && keyword_of(own) == keyword_of(other))
        };
        if (0..variables.len())
            .any(|id| variables[id].name == name.text && !is_in_another_shape(id))
        {
            let message = format!("there is already a value called `{}`", name.text);
            let help = "give it another name; a rule has a comparison or `is`, like `A is sorted`";
            return Err(ParseError::new(name.at.clone(), message, help));
        }
        if variables.len() >= MAX_VARIABLES {
            let message = format!("there are more than {MAX_VARIABLES} names");
            return Err(ParseError::new(name.at.clone(), message, "use an array"));
        }
        Ok(())
    }

    pub(super) fn value(
        &mut self,
        name: &Lexeme,
        list: Option<usize>,
    ) -> ParseResult<Vec<LayoutNode>> {
        self.require_new_name(name, list)?;
        let spellings = [name.text, &format!("{}_i", name.text)];
        let kind = spellings.iter().find_map(|name| self.kinds.get(name));
        Ok(match kind.cloned() {
            Some(letter @ model::ValueKind::Letter { .. }) => {
                let length = self.description.reference_to_next();
                vec![
                    self.variable(name, list, model::ValueKind::Length),
                    self.list(length, list, ListKind::Counted, |layout, inner| {
                        Ok(vec![layout.variable(name, inner, letter)])
                    })?,
                ]
            }
            kind => vec![self.variable(name, list, kind.unwrap_or(model::ValueKind::Integer))],
        })
    }

    pub(super) fn variable(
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
            choices: Vec::new(),
            matrix: None,
            is_kept: false,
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

/// Reads what follows `until` in a repetition of lines. It is empty for the end of the input.
fn terminator(line: &mut Line, list: Option<usize>) -> ParseResult<Vec<String>> {
    let first = line.next;
    let ends = ["end of file", "end of input", "the end", "end", "eof"];
    // `END` may well be a word of the input.
    let is_word = line.peek().is_some_and(|next| next.text == "END");
    if !is_word && ends.into_iter().any(|phrase| line.skip_phrase(phrase)) {
        if list.is_some() {
            let message = "lines inside a repetition cannot go on to the end of the input";
            return Err(ParseError::new(
                line.since(first),
                message,
                "give their count, or the line that ends them",
            ));
        }
        return Ok(Vec::new());
    }
    let mut words = vec![line.literal()?];
    while line
        .peek()
        .is_some_and(|next| next.kind != LexemeKind::Sign(':'))
    {
        words.push(line.literal()?);
    }
    Ok(words)
}

fn misaligned(line: &Line) -> ParseError {
    let message = "this line is not indented like the ones above it";
    ParseError::new(line.since(0), message, REPEAT_HELP)
}
