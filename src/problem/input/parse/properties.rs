//! Parsing rules with `is`: their subjects, and the kinds of values.

use super::comparisons::RuleText;
use super::tokens::{Lexeme, LexemeKind, Line};
use super::{ParseError, ParseResult, alphabet};
use crate::problem::input::expression::{Expression, Relation};
use crate::problem::input::model::{self, Description};
use crate::problem::input::number::{MAX_PLACES, Operator};
use crate::support::text;

pub const VERBS: [&str; 3] = ["is", "are", "form"];
const OF_LISTS: [&str; 3] = ["distinct", "sorted", "permutation"];
pub const OF_GRAPHS: [&str; 6] = [
    "simple",
    "connected",
    "directed",
    "undirected",
    "acyclic",
    "weighted",
];
const OTHERS: [&str; 5] = ["integer", "float", "string", "tree", "graph"];

/// Reads the names before `is`, if such a rule starts here.
pub fn subjects<'a>(line: &mut Line<'a>) -> Option<Vec<Lexeme<'a>>> {
    let mut ahead = line.clone();
    let mut names = Vec::new();
    ahead.skip_sign('(');
    while names.is_empty() || !ahead.skip_word(&VERBS) {
        names.push(ahead.take(LexemeKind::Word)?);
        if ahead.skip_sign('[') && !(ahead.skip_word(&["i"]) && ahead.skip_sign(']')) {
            return None;
        }
        let _ = ahead.skip_sign(',') || ahead.skip_word(&["and"]) || ahead.skip_sign(')');
    }
    ahead.skip_word(&["a", "an"]);
    *line = ahead;
    Some(names)
}

/// Reads what follows `is`, if it is a kind of value: an integer, a float, a string or a word.
pub fn kind(line: &mut Line) -> ParseResult<Option<model::ValueKind>> {
    if line.skip_word(&["integer", "integers"]) {
        return Ok(Some(model::ValueKind::Integer));
    }
    if line.skip_word(&["string", "strings"]) {
        return alphabet::read(line).map(|alphabet| Some(model::ValueKind::Letter { alphabet }));
    }
    let mut ahead = line.clone();
    if ahead.skip_phrase("one of")
        && ahead
            .peek()
            .is_some_and(|next| next.kind == LexemeKind::Quoted)
    {
        *line = ahead;
        let mut words = Vec::new();
        while line
            .peek()
            .is_some_and(|next| next.kind == LexemeKind::Quoted)
        {
            let word = line.literal()?;
            words.extend((!words.contains(&word)).then_some(word));
            skip_comma_before(line, |next| next.kind == LexemeKind::Quoted);
        }
        return Ok(Some(model::ValueKind::Word { words }));
    }
    if !line.skip_word(&["float", "floats"]) {
        return Ok(None);
    }
    let help = "write `X is a float with 3 decimals`, or `with at most 3 decimals`";
    line.skip_word(&["with"]);
    let may_have_fewer = line.skip_word(&["at", "up"]) && line.skip_word(&["most", "to"]);
    line.skip_word(&["exactly"]);
    let places = line.peek().and_then(|token| token.text.parse().ok());
    let places = places
        .filter(|places| (1..=MAX_PLACES).contains(places))
        .ok_or_else(|| line.expected(&format!("from 1 to {MAX_PLACES} decimals"), help))?;
    line.next += 1;
    line.skip_word(&["decimals", "decimal"]);
    Ok(Some(model::ValueKind::Float {
        places,
        may_have_fewer,
    }))
}

/// Skips a `,` or an `or` within a list of values. A comma can also start the next rule.
fn skip_comma_before(line: &mut Line, is_value: impl Fn(&Lexeme) -> bool) {
    let mut ahead = line.clone();
    ahead.skip_sign(',');
    ahead.skip_word(&["or"]);
    if ahead.peek().is_some_and(is_value) {
        *line = ahead;
    }
}

impl Description {
    /// Reads what follows `is`, and applies it to `names`. `first` is the index of the rule's first
    /// token.
    pub(super) fn property(
        &mut self,
        names: &[Lexeme],
        line: &mut Line,
        first: usize,
    ) -> ParseResult<()> {
        let ids = names.iter().map(|name| self.named(name));
        let ids = ids.collect::<ParseResult<Vec<_>>>()?;
        if let Some(kind) = kind(line)? {
            let written = RuleText::since(line, first);
            return ids
                .iter()
                .try_for_each(|&id| self.narrow_kind(id, &kind, &written));
        }
        if line.skip_phrase("one of") {
            return self.choices(&ids, line, first);
        }
        let is_diagonal = |token: &Lexeme| token.is_any_of(&["diagonal"]);
        let is_matrix = line
            .peek()
            .is_some_and(|next| next.is_any_of(&["symmetric"]))
            || line.tokens[line.next..]
                .iter()
                .skip(3)
                .take(2)
                .any(is_diagonal);
        if is_matrix {
            return self.matrix(&ids, line, first);
        }
        let is_of_graphs = |token: &Lexeme| token.is_any_of(&OF_GRAPHS) || token.is_any_of(&OTHERS);
        if line.peek().is_some_and(is_of_graphs) {
            return self.graph(&ids, line, first);
        }
        let mut word = line.take_if(|token| token.is_any_of(&OF_LISTS));
        if word.is_none() {
            return Err(unknown_property(line));
        }
        while let Some(property) = word {
            let range = (property.is_any_of(&["permutation"]) && line.skip_word(&["of"]))
                .then(|| self.range(line));
            let range = range.transpose()?;
            if property.is_any_of(&["distinct"]) {
                self.distinct(&ids, &property, line, first)?;
            } else {
                let written = RuleText::since(line, first);
                for &id in &ids {
                    self.list_property(id, &property, range.clone(), &written)?;
                }
            }
            let mut ahead = line.clone();
            let _ = ahead.skip_sign(',') || ahead.skip_word(&["and"]);
            word = ahead.take_if(|token| token.is_any_of(&OF_LISTS));
            if word.is_some() {
                *line = ahead;
            }
        }
        Ok(())
    }

    /// Reads the numbers after `is one of`.
    fn choices(&mut self, ids: &[usize], line: &mut Line, first: usize) -> ParseResult<()> {
        const HELP: &str = "write it like `X is one of 1, 2, 5` or `D is one of \"up\", \"down\"`";
        let is_number =
            |next: &Lexeme| matches!(next.kind, LexemeKind::Number(_) | LexemeKind::Sign('-'));
        let mut choices = Vec::new();
        while choices.is_empty() || line.peek().is_some_and(is_number) {
            let error = line.expected("an integer, or a word in quotes", HELP);
            choices.push(line.literal()?.parse::<i64>().or(Err(error))?);
            skip_comma_before(line, is_number);
        }
        choices.sort_unstable();
        choices.dedup();
        let written = RuleText::since(line, first);
        for &id in ids {
            self.narrow_kind(id, &model::ValueKind::Integer, &written)?;
            let value = self.reference(id);
            let equals = |&choice: &i64| {
                value
                    .clone()
                    .test(Relation::Equal, Expression::whole(choice))
            };
            let matches =
                Expression::all_joined(Operator::Add, choices.iter().map(equals).collect());
            for (left, relation, right) in [
                (value.clone(), Relation::AtLeast, choices[0]),
                (value.clone(), Relation::AtMost, choices[choices.len() - 1]),
                (matches, Relation::AtLeast, 1),
            ] {
                self.compare(left, relation, Expression::whole(right), &written)?;
            }
            self.variables[id].choices.clone_from(&choices);
        }
        Ok(())
    }

    fn narrow_kind(
        &mut self,
        id: usize,
        kind: &model::ValueKind,
        written: &RuleText,
    ) -> ParseResult<()> {
        let id = id + usize::from(self.is_string(id));
        let is_counted = self.sums.iter().any(|sum| sum.variable == id);
        let variable = &mut self.variables[id];
        // These rules hold a letter's index, which narrowing would change.
        let is_indexed = is_counted
            || variable
                .matrix
                .is_some_and(|matrix| matrix.diagonal.is_some());
        match (&mut variable.kind, kind) {
            (current, _) if current == kind => {}
            (model::ValueKind::Letter { .. } | model::ValueKind::Word { .. }, _) if is_indexed => {
                let message = format!(
                    "{} cannot be narrowed after a rule has named one of its values",
                    variable.name
                );
                return Err(written.error(
                    message,
                    "rule a value out with `count of`, as in `count of \"#\" in G = 0`",
                ));
            }
            (
                model::ValueKind::Letter { alphabet: current },
                model::ValueKind::Letter { alphabet },
            ) if alphabet.iter().all(|letter| current.contains(letter)) => {
                current.retain(|letter| alphabet.contains(letter));
            }
            (model::ValueKind::Word { words: current }, model::ValueKind::Word { words })
                if words.iter().all(|word| current.contains(word)) =>
            {
                current.retain(|word| words.contains(word));
            }
            _ => {
                let message = format!(
                    "this contradicts the kind that {} was given earlier",
                    variable.name
                );
                return Err(written.error(
                    message,
                    "only an alphabet or a list of words can be narrowed",
                ));
            }
        }
        Ok(())
    }
}

pub fn unknown_property(line: &Line) -> ParseError {
    let known = [&OF_LISTS[..], &OTHERS, &OF_GRAPHS].concat();
    let is_misspelt = |token: &Lexeme| {
        let as_long = |word: &&str| word.len().abs_diff(token.text.len()) <= 1;
        text::nearest(token.text, known.into_iter().filter(as_long))
    };
    let help = match line.peek().and_then(is_misspelt) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "write sorted, distinct (both, for increasing), a permutation, a float, a string, \
                 a tree or a graph; a validator program can say more"
            .into(),
    };
    line.expected("what it is", &help)
}
