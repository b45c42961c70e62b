//! Parsing what stands on one line of the layout: names, arrays, fixed words and shapes.

use super::comparisons::RuleText;
use super::layout::Layout;
use super::tokens::{Lexeme, LexemeKind, Line};
use super::{ParseError, ParseResult};
use crate::problem::input::expression::{Expression, Relation};
use crate::problem::input::model::{self, LayoutNode, ListKind};

const KEYWORD_NAME: &str = "the first word";

impl Layout<'_> {
    /// Reads the rest of a line, which may be several shapes with `or` between them.
    pub(super) fn shapes(
        &mut self,
        line: &mut Line,
        list: Option<usize>,
    ) -> ParseResult<Vec<LayoutNode>> {
        if !line.tokens[line.next..]
            .iter()
            .any(|token| token.is_any_of(&["or"]))
        {
            return self.whole_items(line, list);
        }
        let keyword = Lexeme {
            text: KEYWORD_NAME,
            ..line.tokens[line.next].clone()
        };
        let id = self.description.variables.len();
        let mut nodes = vec![self.variable(&keyword, list, model::ValueKind::Integer)];
        let mut words = Vec::new();
        while words.is_empty() || line.skip_word(&["or"]) {
            let first = line.next;
            let word = line.literal()?;
            if words.contains(&word) {
                let message = format!("two shapes start with `{word}`");
                let help = "start each with a word of its own, like `1 I V or 2 L R`";
                return Err(ParseError::new(line.since(first), message, help));
            }
            let index = Expression::whole(words.len() as i64);
            let count = self.description.reference(id).test(Relation::Equal, index);
            words.push(word);
            nodes.push(self.list(count, list, ListKind::Shape, |layout, inner| {
                layout.whole_items(line, inner)
            })?);
        }
        self.description.variables[id].kind = model::ValueKind::Word { words };
        Ok(nodes)
    }

    /// As [`Self::items`], for items that end their line.
    fn whole_items(
        &mut self,
        line: &mut Line,
        list: Option<usize>,
    ) -> ParseResult<Vec<LayoutNode>> {
        let start = self.description.variables.len();
        let nodes = self.items(line, list)?;
        if line.peek().is_some_and(|next| !next.is_any_of(&["or"])) {
            return Err(line.expected("a name", "open what is closed here"));
        }
        let description = &self.description;
        let end = description.variables.len();
        let is_last = |id: usize| {
            id + 2 == end
                && description.variables[id].list == list
                && matches!(nodes.last(), Some(LayoutNode::List(_)))
        };
        if let Some(id) = (start..end).find(|&id| description.has_spaces(id) && !is_last(id)) {
            let message = "a string with spaces takes the rest of its line";
            let help = "put it last, or describe its words as an array";
            return Err(ParseError::new(
                description.variables[id].at.clone(),
                message,
                help,
            ));
        }
        Ok(nodes)
    }

    /// Reads names, arrays and fixed words, up to the end of the line, an `or` or a `)`.
    fn items(&mut self, line: &mut Line, list: Option<usize>) -> ParseResult<Vec<LayoutNode>> {
        let mut nodes = Vec::new();
        while let Some(next) = line.peek() {
            match next.kind {
                LexemeKind::Sign(')') => break,
                _ if next.is_any_of(&["or"]) => break,
                LexemeKind::Through | LexemeKind::Sign('…') => {
                    return Err(line.expected("a name", "write `A_1 ... A_N` as `A[N]`"));
                }
                LexemeKind::Quoted => nodes.push(LayoutNode::Literal(line.literal()?)),
                _ => nodes.extend(self.item(line, list)?),
            }
            line.skip_sign(',');
        }
        Ok(nodes)
    }

    /// Reads a name, an array such as `A[N]`, or an array of groups such as `(X Y)[N]`.
    fn item(&mut self, line: &mut Line, list: Option<usize>) -> ParseResult<Vec<LayoutNode>> {
        let help = "a line is names and arrays, such as `N K A[N]`, or a rule such as `1 <= N`";
        let first = line.next;
        let mut names = Vec::new();
        let is_group = line.skip_sign('(');
        while names.is_empty() || is_group && !line.skip_sign(')') {
            names.push(
                line.take(LexemeKind::Word)
                    .ok_or_else(|| line.expected("a name", help))?,
            );
            if is_group {
                line.skip_sign(',');
            }
        }
        if !line.skip_sign('[') {
            if is_group {
                return Err(
                    line.expected("`[` and a count", "repeat several values like `(X Y)[N]`")
                );
            }
            return self.value(&names[0], list);
        }
        let is_open = line
            .tokens
            .get(line.next + 2)
            .is_some_and(|token| token.is_any_of(&["until"]));
        let mut nodes = Vec::new();
        let count = self.count_or_unwritten(line, list, is_open, &mut nodes)?;
        line.close(']')?;
        if line
            .peek()
            .is_some_and(|next| next.kind == LexemeKind::Sign('['))
        {
            let help = "write a grid like `H lines: A[W]`";
            return Err(line.expected("one length for an array", help));
        }
        let terminator = (is_open && line.skip_word(&["until"])).then(|| line.literal());
        let terminator = terminator.transpose()?.map(|word| vec![word]);
        let kind = terminator
            .clone()
            .map_or(ListKind::Counted, |terminator| ListKind::Open {
                terminator,
            });
        let id = self.description.lists.len();
        nodes.push(self.list(count, list, kind, |layout, inner| {
            let values = names.iter().map(|name| layout.value(name, inner));
            Ok(values.collect::<ParseResult<Vec<_>>>()?.concat())
        })?);
        if let Some(words) = terminator {
            nodes.extend(self.terminate(id, words, &RuleText::since(line, first))?);
        }
        Ok(nodes)
    }
}
