//! Mutations of statements: one left out, and two `if`s joined by an `else`.

use std::ops::Range;

use super::code::{closers, span};
use super::{Mutation, MutationKind};
use crate::program::syntax::{Syntax, Token, TokenKind};

/// Past this depth of braceless bodies, the rest is taken as one statement.
const MAX_DEPTH: usize = 64;
/// Statements that start with these words are never dropped, since the mutant would not compile or
/// would fail at once.
const NEEDED: [&str; 24] = [
    "let", "use", "mod", "return", "import", "from", "package", "using", "typedef", "static",
    "const", "case", "default", "goto", "throw", "raise", "global", "nonlocal", "assert", "pass",
    "def", "class", "cin", "scanf",
];

struct SourceStatement {
    tokens: Range<usize>,
    shape: StatementKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum StatementKind {
    If { has_else: bool },
    Simple,
    Other,
}

const LONE_IF: StatementKind = StatementKind::If { has_else: false };

/// Extends a range to whole lines if nothing else is on them, so that removing it leaves no blank
/// line.
fn whole_lines(source: &str, range: Range<usize>) -> Range<usize> {
    let before = source[..range.start].trim_end_matches([' ', '\t']);
    if before.ends_with('\n') && source[range.end..].starts_with('\n') {
        before.len()..range.end + 1
    } else {
        range
    }
}

pub fn mutations(syntax: Syntax, source: &str, tokens: &[Token]) -> Vec<Mutation> {
    let is_python = syntax == Syntax::Python;
    let blocks = if is_python {
        indented_blocks(source, tokens)
    } else {
        Braces {
            syntax,
            tokens,
            closers: closers(tokens),
        }
        .blocks()
    };
    let bytes = |statement: &SourceStatement| {
        tokens[statement.tokens.start].start..span(&tokens[statement.tokens.end - 1]).end
    };
    let mut mutations = Vec::new();
    let lone_ifs = blocks
        .iter()
        .flatten()
        .filter(|statement| statement.shape == LONE_IF);
    let if_ends: std::collections::HashSet<_> =
        lone_ifs.map(|statement| statement.tokens.end).collect();
    for block in &blocks {
        for statement in block {
            // Dropping an `if`'s only statement would duplicate the mutant that drops the `if`.
            let is_whole_body = block.len() == 1
                && if_ends.contains(&(statement.tokens.end + usize::from(!is_python)));
            let summary = match statement.shape {
                LONE_IF => "the `if` is left out",
                StatementKind::Simple
                    if !is_whole_body && has_only_an_effect(syntax, tokens, &statement.tokens) =>
                {
                    "the statement is left out"
                }
                _ => continue,
            };
            let (range, nothing) = if is_python {
                (bytes(statement), "pass")
            } else {
                (whole_lines(source, bytes(statement)), "")
            };
            mutations.push(Mutation::new(
                MutationKind::DroppedStatement,
                summary,
                range,
                nothing,
            ));
        }
        for pair in block.windows(2) {
            let (LONE_IF, StatementKind::If { has_else }) = (pair[0].shape, pair[1].shape) else {
                continue;
            };
            let first = bytes(&pair[0]);
            let second = bytes(&pair[1]);
            let gap = &source[first.end..second.start];
            let joint = if is_python {
                format!("{gap}el")
            } else if source[first.clone()].ends_with('}') && gap.trim().is_empty() {
                " else ".to_owned()
            } else {
                format!("{gap}else ")
            };
            let summary = "two `if`s are joined by an `else`";
            mutations.push(Mutation::new(
                MutationKind::JoinedIfs,
                summary,
                first.end..second.start,
                &joint,
            ));
            if !has_else {
                let turned = [&source[second.clone()], &joint, &source[first.clone()]].concat();
                let summary = format!("{summary}, the second first");
                mutations.push(Mutation::new(
                    MutationKind::JoinedIfs,
                    summary,
                    first.start..second.end,
                    turned,
                ));
            }
        }
    }
    mutations
}

/// Whether a simple statement introduces nothing that the rest of the program needs.
fn has_only_an_effect(syntax: Syntax, all: &[Token], at: &Range<usize>) -> bool {
    let tokens = &all[at.clone()];
    let first = tokens[0];
    let is_needed = |token: &Token| NEEDED.contains(&token.text);
    if first.kind == TokenKind::Quoted
        || first.text == ";"
        || is_needed(&first)
        || tokens.get(2).is_some_and(is_needed)
    {
        return false;
    }
    let head = tokens
        .iter()
        .position(|token| matches!(token.text, "=" | "(" | ";"));
    let (head, rest) = tokens.split_at(head.unwrap_or(tokens.len()));
    match syntax {
        Syntax::Rust => true,
        Syntax::Python => {
            let is_assignment = rest.first().is_some_and(|token| token.text == "=");
            let is_new = |name: &Token| {
                name.kind == TokenKind::Word
                    && all[..at.start]
                        .iter()
                        .all(|earlier| earlier.text != name.text)
            };
            !(is_assignment && head.iter().any(is_new))
        }
        _ => {
            let ends_type = |token: &Token| {
                token.kind == TokenKind::Word || matches!(token.text, ">" | ">>" | "]" | "*" | "&")
            };
            let declares =
                |pair: &[Token]| ends_type(&pair[0]) && (pair[1].kind == TokenKind::Word);
            let is_compound = |token: &Token| {
                token.text.len() > 1 && token.text.ends_with('=') || token.text == "<<"
            };
            first.text != "auto"
                && (first.text == "*"
                    || !head
                        .split(is_compound)
                        .next()
                        .unwrap_or(head)
                        .windows(2)
                        .any(declares))
        }
    }
}

struct Braces<'a> {
    syntax: Syntax,
    tokens: &'a [Token<'a>],
    closers: Vec<usize>,
}

impl Braces<'_> {
    fn text(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    fn blocks(&self) -> Vec<Vec<SourceStatement>> {
        let block = |open: usize| {
            let mut statements = Vec::new();
            let mut start = open + 1;
            let end = self.closers[open];
            while start < end {
                let (after, shape) = self.statement(start, end, 0);
                statements.push(SourceStatement {
                    tokens: start..after.min(end),
                    shape,
                });
                start = after;
            }
            statements
        };
        (0..self.tokens.len())
            .filter(|&index| self.text(index) == "{")
            .map(block)
            .collect()
    }

    /// Where the statement that starts here ends, and its shape.
    fn statement(&self, start: usize, end: usize, depth: usize) -> (usize, StatementKind) {
        let body = |from: usize| self.statement(from, end, depth + 1).0;
        let after_condition = || match self.syntax {
            Syntax::Rust => self.find(start, end, &["{"]),
            _ => self.closers[self.find(start, end, &["("])] + 1,
        };
        match self.text(start) {
            _ if start >= end || depth > MAX_DEPTH => (end, StatementKind::Other),
            "{" => (self.closers[start] + 1, StatementKind::Other),
            "if" => match body(after_condition()) {
                after if after < end && self.text(after) == "else" => {
                    (body(after + 1), StatementKind::If { has_else: true })
                }
                after => (after, LONE_IF),
            },
            "for" | "while" | "switch" | "match" | "loop" => {
                (body(after_condition()), StatementKind::Other)
            }
            _ => {
                // A definition, or a block with a keyword, ends at its brace. A value goes on to the `;`.
                let stop = self.find(start, end, &[";", "=", "{", "return", "let", "new"]);
                let is_last_argument =
                    self.text(stop) == "{" && self.text(self.closers[stop] + 1) == ";";
                if self.text(stop) == "{" && !is_last_argument {
                    return (self.closers[stop] + 1, StatementKind::Other);
                }
                let stop = self.find(start, end, &[";"]);
                (
                    stop + 1,
                    if stop < end {
                        StatementKind::Simple
                    } else {
                        StatementKind::Other
                    },
                )
            }
        }
    }

    /// The index of the first `wanted` token that is outside all brackets, or else `end`.
    fn find(&self, mut index: usize, end: usize, wanted: &[&str]) -> usize {
        while index < end && !wanted.contains(&self.text(index)) {
            index = self.closers[index] + 1;
        }
        index.min(end)
    }
}

fn indented_blocks(source: &str, tokens: &[Token]) -> Vec<Vec<SourceStatement>> {
    let closers = closers(tokens);
    let mut lines = Vec::<(usize, Range<usize>)>::new();
    let mut index = 0;
    while index < tokens.len() {
        let start = tokens[index].start;
        let before = index.checked_sub(1).map(|before| &tokens[before]);
        let gap = &source[before.map_or(0, |before| span(before).end)..start];
        let after = closers[index] + 1;
        match (gap.rfind('\n'), lines.last_mut()) {
            (newline, Some(line))
                if newline.is_none() || before.is_some_and(|before| before.text == "\\") =>
            {
                line.1.end = after
            }
            (newline, _) => lines.push((gap.len() - newline.map_or(0, |at| at + 1), index..after)),
        }
        index = after;
    }
    let mut open = Vec::<(usize, Vec<SourceStatement>)>::new();
    let mut blocks = Vec::new();
    for (indent, line) in lines {
        let deeper = open
            .iter()
            .position(|(block_indent, _)| *block_indent > indent)
            .unwrap_or(open.len());
        blocks.extend(open.drain(deeper..).map(|(_, block)| block));
        if open
            .last()
            .is_none_or(|(block_indent, _)| *block_indent < indent)
        {
            open.push((indent, Vec::new()));
        }
        let block = &mut open.last_mut().expect("one was just opened").1;
        match (tokens[line.start].text, block.last_mut()) {
            ("elif" | "else", Some(last)) if last.shape == LONE_IF => {
                last.shape = StatementKind::If { has_else: true }
            }
            ("elif" | "else" | "except" | "finally", Some(_)) => {}
            (word, _) => block.push(SourceStatement {
                tokens: line.clone(),
                shape: match word {
                    "if" => LONE_IF,
                    "for" | "while" | "try" | "with" | "@" => StatementKind::Other,
                    _ if tokens[line.end - 1].text == ":" => StatementKind::Other,
                    _ => StatementKind::Simple,
                },
            }),
        }
        // A line belongs to the statement that is open at each depth.
        for statement in open.iter_mut().filter_map(|(_, block)| block.last_mut()) {
            statement.tokens.end = line.end;
        }
    }
    blocks.extend(open.into_iter().map(|(_, block)| block));
    blocks
}
