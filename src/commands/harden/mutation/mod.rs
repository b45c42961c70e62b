//! Mutations: small changes to a source that imitate common bugs. They are made on tokens, so some
//! do not compile and some change nothing.

mod code;
mod operators;
mod statements;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use crate::program::syntax::Syntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Slip")]
pub enum MutationKind {
    JoinedIfs,
    NarrowIntegers,
    Comparison,
    MinMax,
    Constant,
    DroppedStatement,
}

#[derive(Clone, Debug)]
pub struct Mutation {
    pub kind: MutationKind,
    /// A short description, such as "`<=` becomes `<`".
    pub summary: String,
    /// The byte ranges to replace and their new text, in order and not overlapping.
    edits: Vec<(Range<usize>, String)>,
}

impl Mutation {
    fn new(
        kind: MutationKind,
        summary: impl Into<String>,
        at: Range<usize>,
        new: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            summary: summary.into(),
            edits: vec![(at, new.into())],
        }
    }

    /// The line and the column where the mutation starts, from 1.
    pub fn line_and_column(&self, source: &str) -> (usize, usize) {
        let rest = source[self.edits[0].0.start..].trim_start_matches([' ', '\t']);
        let before = &source[..source.len() - rest.len()];
        let in_line = before.chars().rev().take_while(|&c| c != '\n');
        (before.matches('\n').count() + 1, in_line.count() + 1)
    }

    pub fn apply(&self, source: &str) -> String {
        let mut mutant = String::new();
        let mut copied = 0;
        for (at, new) in &self.edits {
            mutant.extend([&source[copied..at.start], new]);
            copied = at.end;
        }
        mutant + &source[copied..]
    }
}

pub fn is_mutable(syntax: Syntax) -> bool {
    matches!(
        syntax,
        Syntax::C | Syntax::Java | Syntax::Python | Syntax::Rust
    )
}

/// All the mutations of a source, in source order.
pub fn mutations(syntax: Syntax, source: &str) -> Vec<Mutation> {
    let tokens = code::tokens(syntax, source);
    let mut all = operators::mutations(syntax, source, &tokens);
    all.extend(statements::mutations(syntax, source, &tokens));
    all.sort_by_key(|mutation| mutation.edits[0].0.start);
    let mut seen = HashSet::new();
    all.retain(|mutation| seen.insert(mutation.edits.clone()));
    all
}

/// Picks at most `limit` items, keeping their order. They are spread evenly over the kinds of
/// mutation and over the source.
pub fn sample<T>(all: Vec<T>, kind: impl Fn(&T) -> MutationKind, limit: usize) -> Vec<T> {
    let mut so_far = std::collections::HashMap::new();
    let mut turns: Vec<_> = all
        .iter()
        .enumerate()
        .map(|(index, item)| {
            let count = so_far
                .entry(kind(item))
                .and_modify(|count| *count += 1)
                .or_insert(0_u32);
            (kind(item), count.reverse_bits(), index)
        })
        .collect();
    // With its bits reversed, a count visits the start, the middle, the quarters and so on.
    turns.sort_by_key(|&(kind, spread, _)| (kind as u8, spread));
    let by_kind = turns.chunk_by(|a, b| a.0 == b.0);
    let mut ranked: Vec<_> = by_kind
        .flat_map(|same| same.iter().map(|turn| turn.2).enumerate())
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let chosen: HashSet<_> = ranked
        .into_iter()
        .take(limit)
        .map(|(_, index)| index)
        .collect();
    let kept = all
        .into_iter()
        .enumerate()
        .filter(|(index, _)| chosen.contains(index));
    kept.map(|(_, item)| item).collect()
}
