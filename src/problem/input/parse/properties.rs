//! Parsing rules with `is`: the kinds of values, and the properties of whole lists.

use super::comparisons::RuleText;
use super::tokens::{Lexeme, LexemeKind, Line};
use super::{ParseError, ParseResult, alphabet};
use crate::problem::input::expression::{Expression, Relation};
use crate::problem::input::model::{self, Description, Graph, Traits};
use crate::problem::input::number::{MAX_PLACES, Operator};
use crate::support::text;

pub const VERBS: [&str; 3] = ["is", "are", "form"];
const OF_LISTS: [&str; 3] = ["distinct", "sorted", "permutation"];
const OF_GRAPHS: [&str; 6] = [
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
    while names.is_empty() || !ahead.skip_word(&VERBS) {
        names.push(ahead.take(LexemeKind::Word)?);
        if ahead.skip_sign('[') && !(ahead.skip_word(&["i"]) && ahead.skip_sign(']')) {
            return None;
        }
        let _ = ahead.skip_sign(',') || ahead.skip_word(&["and"]);
    }
    ahead.skip_word(&["a", "an"]);
    *line = ahead;
    Some(names)
}

/// Reads what follows `is`, if it is a kind of value: an integer, a float or a string.
pub fn kind(line: &mut Line) -> ParseResult<Option<model::ValueKind>> {
    if line.skip_word(&["integer", "integers"]) {
        return Ok(Some(model::ValueKind::Integer));
    }
    if line.skip_word(&["string", "strings"]) {
        return alphabet::read(line).map(|alphabet| Some(model::ValueKind::Letter { alphabet }));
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
            let written = RuleText::since(line, first);
            if ids.len() > 1 && property.is_any_of(&["distinct"]) {
                let help = "for each list, write `A is distinct`; within a row, `A != B`; \
                            for whole rows, a simple graph or a validator program";
                let message = "several names can be distinct in more than one way";
                return Err(written.error(message, help));
            }
            for &id in &ids {
                self.list_property(id, &property, range.clone(), &written)?;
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

    fn narrow_kind(
        &mut self,
        id: usize,
        kind: &model::ValueKind,
        written: &RuleText,
    ) -> ParseResult<()> {
        let id = id + usize::from(self.is_string(id));
        let variable = &mut self.variables[id];
        match (&mut variable.kind, kind) {
            (current, _) if current == kind => {}
            (
                model::ValueKind::Letter { alphabet: current },
                model::ValueKind::Letter { alphabet },
            ) if alphabet.iter().all(|letter| current.contains(letter)) => {
                current.retain(|letter| alphabet.contains(letter));
            }
            _ => {
                let message = format!(
                    "this contradicts the kind that {} was given earlier",
                    variable.name
                );
                return Err(written.error(message, "only an alphabet can be narrowed"));
            }
        }
        Ok(())
    }

    fn list_property(
        &mut self,
        id: usize,
        property: &Lexeme,
        range: Option<[Expression; 2]>,
        written: &RuleText,
    ) -> ParseResult<()> {
        let variable = &self.variables[id];
        let Some(list) = variable.list.filter(|_| !self.is_string(id)) else {
            let message = format!("{} is not a list of numbers", variable.name);
            let help = "say this of an array, or of a number in repeated lines; \
                        two single values differ with `A != B`";
            return Err(written.error(message, help));
        };
        if property.is_any_of(&["sorted"]) {
            self.variables[id].is_sorted = true;
            return Ok(());
        }
        self.variables[id].is_distinct = true;
        if property.is_any_of(&["permutation"]) {
            let [low, high] =
                range.unwrap_or([Expression::whole(1), self.lists[list].count.clone()]);
            self.confine(id, list, [&low, &high], written)?;
            self.variables[id].permutes = Some(high.with(Operator::Subtract, low).plus(1));
        }
        Ok(())
    }

    /// Bounds an integer variable of `list` by a range that is known before the list starts.
    fn confine(
        &mut self,
        id: usize,
        list: usize,
        range: [&Expression; 2],
        written: &RuleText,
    ) -> ParseResult<()> {
        let start = self.lists[list].variables.start;
        let is_known = |edge: &&Expression| {
            edge.is_whole() && !edge.uses_position() && edge.variables().all(|id| id < start)
        };
        if !range.iter().all(is_known) || self.variables[id].kind != model::ValueKind::Integer {
            let message = "this takes integers, from a range that is known before their list";
            return Err(written.error(message, "use values that come earlier, and not `i`"));
        }
        self.compare(
            self.reference(id),
            Relation::AtLeast,
            range[0].clone(),
            written,
        )?;
        self.compare(
            self.reference(id),
            Relation::AtMost,
            range[1].clone(),
            written,
        )
    }

    fn range(&self, line: &mut Line) -> ParseResult<[Expression; 2]> {
        let low = self.expression(line)?;
        line.take(LexemeKind::Through)
            .ok_or_else(|| line.expected("`..`", "write a range like 1..N"))?;
        Ok([low, self.expression(line)?])
    }

    fn graph(&mut self, ids: &[usize], line: &mut Line, first: usize) -> ParseResult<()> {
        const HELP: &str = "with `M lines: U V`, write `U V is a simple connected graph on 1..N`";
        let mut adjectives = Vec::new();
        while let Some(word) = line.take_if(|token| token.is_any_of(&OF_GRAPHS)) {
            adjectives.push(word);
            line.skip_sign(',');
        }
        let is_tree = line.skip_word(&["tree"]);
        if !is_tree && !line.skip_word(&["graph"]) {
            return Err(unknown_property(line));
        }
        if !line.skip_word(&["on"]) {
            return Err(line.expected("`on` and the vertices", HELP));
        }
        let [low, high] = self.range(line)?;
        let written = RuleText::since(line, first);
        let list_of = |id: usize| self.variables[id].list;
        let (list, ends) = match (list_of(ids[0]), ids) {
            (Some(list), &[from, to]) if from < to && list_of(to) == Some(list) => {
                (list, [from, to])
            }
            _ => return Err(written.error("an edge is two values of one row, in order", HELP)),
        };
        let first_vertex = (0..=1).find(|&vertex| low == Expression::whole(vertex));
        let first_vertex =
            first_vertex.ok_or_else(|| written.error("vertices start at 0 or 1", HELP))?;
        for id in ends {
            self.confine(id, list, [&low, &high], &written)?;
        }
        let vertices = high.plus(1 - first_vertex);

        // A group of cases can ask more of a graph than the problem does.
        let before = self.lists[list].graph.as_ref();
        let had = before.map(|graph| graph.traits).unwrap_or_default();
        let says = |word| adjectives.iter().any(|token| token.is_any_of(&[word]));
        let traits = Traits {
            is_directed: says("directed"),
            is_simple: had.is_simple || is_tree || says("simple"),
            is_connected: had.is_connected || is_tree || says("connected"),
            is_acyclic: had.is_acyclic || is_tree || says("acyclic"),
        };
        if is_tree && traits.is_directed {
            let help = "leave out `directed`, or give parents: `P[N-1]` with `1 <= P <= i`";
            return Err(written.error("a tree's edges have no direction", help));
        }
        let is_same = |graph: &Graph| {
            (graph.ends, &graph.vertices, had.is_directed) == (ends, &vertices, traits.is_directed)
        };
        if !before.is_none_or(is_same) {
            let help = "keep its names, its vertices and whether it is directed";
            return Err(written.error("these lines are already another graph", help));
        }
        let count = self.lists[list].count.clone();
        let limits = [Relation::AtLeast, Relation::AtMost].into_iter();
        for (relation, limit) in limits.zip(traits.edges(&vertices)) {
            // With no vertices there is no bound of this form; the edges are counted later anyway.
            if let Some(limit) = limit.filter(|_| count.variable() > vertices.variables().max())
                && (traits.is_connected || !traits.is_forest())
            {
                self.compare(count.clone(), relation, limit, &written)?;
            }
        }
        self.lists[list].graph = Some(Graph {
            ends,
            first_vertex,
            vertices,
            traits,
        });
        Ok(())
    }
}

fn unknown_property(line: &Line) -> ParseError {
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
