//! A source's code tokens: comments and directives are dropped, and each operator is one token.

use std::ops::Range;

use crate::program::syntax::{Syntax, Token, TokenKind};

const OPERATORS: [&str; 29] = [
    ">>>=", "<<=", ">>=", ">>>", "..=", "<=>", "//=", "**=", "<<", ">>", "<=", ">=", "==", "!=",
    "->", "=>", "::", "..", "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "|=", "^=",
];

pub fn span(token: &Token) -> Range<usize> {
    token.start..token.start + token.text.len()
}

pub fn tokens(syntax: Syntax, source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut end = 0;
    for mut token in syntax.tokens(source) {
        if token.start < end || token.kind == TokenKind::Comment {
            continue;
        }
        let rest = &source[token.start..];
        if syntax == Syntax::C && token.text == "#" {
            let line_end = rest
                .match_indices('\n')
                .find(|(at, _)| !rest[..*at].ends_with('\\'));
            let directive = &rest[..line_end.map_or(rest.len(), |(at, _)| at)];
            // Keep `#define`, since a macro's body may hold a bound.
            if !directive[1..].trim_start().starts_with("define") {
                end = token.start + directive.len();
                continue;
            }
        }
        if token.kind == TokenKind::Sign
            && let Some(operator) = OPERATORS
                .iter()
                .find(|operator| rest.starts_with(**operator))
        {
            token.text = &rest[..operator.len()];
        }
        end = span(&token).end;
        tokens.push(token);
    }
    tokens
}

/// For each opening bracket, the index of its closing bracket, or of the last token if it is
/// unclosed. Any other token maps to itself.
pub fn closers(tokens: &[Token]) -> Vec<usize> {
    let mut closers = Vec::from_iter(0..tokens.len());
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => open.push(index),
            ")" | "]" | "}" => closers[open.pop().unwrap_or(index)] = index,
            _ => {}
        }
    }
    open.into_iter()
        .for_each(|unclosed| closers[unclosed] = tokens.len() - 1);
    closers
}
