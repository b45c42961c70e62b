//! Mutations within an expression: comparisons, constants, `min` for `max`, and 32 bits for 64.

use std::collections::HashSet;

use super::code::span;
use super::{Mutation, MutationKind};
use crate::program::syntax::{Syntax, Token, TokenKind};

const COMPARISONS: [(&str, &str); 3] = [("<", "<="), (">", ">="), ("==", "!=")];
const EXTREMES: [(&str, &str); 7] = [
    ("min", "max"),
    ("MIN", "MAX"),
    ("fmin", "fmax"),
    ("min_by", "max_by"),
    ("min_by_key", "max_by_key"),
    ("min_element", "max_element"),
    ("chmin", "chmax"),
];
/// The maximum number of tokens in a list of type arguments.
const MAX_TYPE_LEN: usize = 60;

fn counterpart(pairs: &[(&'static str, &'static str)], text: &str) -> Option<&'static str> {
    let mut both_ways = pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    both_ways
        .find(|(from, _)| *from == text)
        .map(|(_, other)| other)
}

pub fn mutations(syntax: Syntax, source: &str, tokens: &[Token]) -> Vec<Mutation> {
    let in_types = angle_brackets(syntax, source, tokens);
    let mut mutations = Vec::from_iter(narrowing(syntax, tokens));
    for (index, token) in tokens.iter().enumerate() {
        let neighbour = |offset| {
            index
                .checked_add_signed(offset)
                .and_then(|at| tokens.get(at))
        };
        let [before, after] =
            [-1, 1].map(|offset| neighbour(offset).map_or("", |token| token.text));
        let mut replace = |kind, new: &str| {
            let summary = format!("`{}` becomes `{new}`", token.text);
            mutations.push(Mutation::new(kind, summary, span(token), new));
        };
        let has_end = !matches!(after, "]" | ")" | "{" | "}" | ",");
        if let Some(other) = counterpart(&COMPARISONS, token.text) {
            if !in_types.contains(&index) && before != "operator" {
                replace(MutationKind::Comparison, other);
            }
        } else if let Some(other) = counterpart(&[("..", "..=")], token.text) {
            if syntax == Syntax::Rust && has_end {
                replace(MutationKind::Comparison, other);
            }
        } else if let Some(other) = counterpart(&EXTREMES, token.text) {
            if after == "(" {
                replace(MutationKind::MinMax, other);
            }
        } else if before != "." && (after != "." || syntax == Syntax::Rust) {
            let is_float = after == "." && neighbour(2).is_some_and(is_number);
            for new in off_by_one(syntax, token).into_iter().filter(|_| !is_float) {
                replace(MutationKind::Constant, &new);
            }
        }
    }
    mutations
}

fn is_number(token: &Token) -> bool {
    token.kind == TokenKind::Word && token.text.starts_with(|c: char| c.is_ascii_digit())
}

/// The neighbours of a decimal integer, with the same suffix. Empty for any other token.
fn off_by_one(syntax: Syntax, token: &Token) -> Vec<String> {
    let end = token
        .text
        .find(|c: char| !c.is_ascii_digit() && !"_'".contains(c));
    let (digits, suffix) = token.text.split_at(end.unwrap_or(token.text.len()));
    let is_plain = suffix.is_empty() || suffix.starts_with(['u', 'U', 'l', 'L', 'i']);
    let digits = digits.replace(['_', '\''], "");
    match digits.parse::<u64>() {
        _ if !is_number(token) || !is_plain || (digits.len() > 1 && digits.starts_with('0')) => {
            Vec::new()
        }
        // Most of Rust's zeros are unsigned.
        Ok(0) if syntax == Syntax::Rust => vec![format!("1{suffix}")],
        Ok(0) => vec![format!("1{suffix}"), format!("(-1{suffix})")],
        Ok(value) => [value.checked_add(1), Some(value - 1)]
            .iter()
            .flatten()
            .map(|new| format!("{new}{suffix}"))
            .collect(),
        Err(_) => Vec::new(),
    }
}

/// The indices of the `<` and `>` tokens that enclose types.
fn angle_brackets(syntax: Syntax, source: &str, tokens: &[Token]) -> HashSet<usize> {
    let mut indices = HashSet::new();
    let is_spaced = |token: &Token| {
        source[..token.start].ends_with(' ') && source[span(token).end..].starts_with(' ')
    };
    let openers = tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| token.text == "<" && !is_spaced(token));
    for (first, _) in openers.filter(|_| syntax != Syntax::Python) {
        let mut angles = 0;
        let mut brackets = 0;
        for (index, token) in tokens.iter().enumerate().skip(first).take(MAX_TYPE_LEN) {
            match token.text {
                "<" => angles += 1,
                ">" | ">>" | ">>>" => angles -= token.text.len() as i32,
                ">=" => {
                    angles -=
                        i32::from(source[span(token).end..].starts_with(' ') && !is_spaced(token))
                }
                "(" | "[" => brackets += 1,
                ")" | "]" if brackets > 0 => brackets -= 1,
                ";" if brackets > 0 => {}
                "::" | "," | "?" | "&" | "*" | "'" | "." => {}
                _ if token.kind == TokenKind::Word => {}
                _ => break,
            }
            if angles <= 0 {
                indices.extend([first, index]);
                break;
            }
        }
    }
    indices
}

/// One mutation that narrows every 64-bit integer to 32 bits.
fn narrowing(syntax: Syntax, tokens: &[Token]) -> Option<Mutation> {
    let mut edits = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).map_or("", |next| next.text);
        let new = match (syntax, token.text) {
            (Syntax::Rust, "i64") => "i32".to_owned(),
            (Syntax::Rust, "u64") => "u32".to_owned(),
            (Syntax::C, "long") if next == "double" => continue,
            (Syntax::C, "long") if matches!(next, "long" | "int") => String::new(),
            (Syntax::C | Syntax::Java, "long") => "int".to_owned(),
            (Syntax::C, "int64_t" | "uint64_t") => token.text.replace("64", "32"),
            (Syntax::C, "LLONG_MIN" | "LLONG_MAX") => token.text.replace("LLONG", "INT"),
            (Syntax::C, format) if token.kind == TokenKind::Quoted && format.contains("%l") => {
                ["%lld", "%ld"]
                    .iter()
                    .fold(format.to_owned(), |text, wide| text.replace(wide, "%d"))
            }
            (Syntax::Java, "Long") => "Integer".to_owned(),
            (Syntax::Java, "parseLong" | "nextLong") => token.text.replace("Long", "Int"),
            _ => continue,
        };
        edits.extend((new != token.text).then(|| (span(token), new)));
    }
    (!edits.is_empty()).then(|| Mutation {
        kind: MutationKind::NarrowIntegers,
        summary: "64-bit integers become 32-bit".into(),
        edits,
    })
}
