//! Parsing rules on graphs: `U V is a simple connected graph on 1..N`, `U V is acyclic`.

use super::ParseResult;
use super::comparisons::RuleText;
use super::properties::{OF_GRAPHS, unknown_property};
use super::tokens::{Lexeme, Line};
use crate::problem::input::expression::{Expression, Relation};
use crate::problem::input::model::{Description, Graph, Traits};

impl Description {
    pub(super) fn graph(
        &mut self,
        ids: &[usize],
        line: &mut Line,
        first: usize,
    ) -> ParseResult<()> {
        const HELP: &str = "with `M lines: U V`, write `U V is a simple connected graph on 1..N`";
        let mut adjectives = Vec::new();
        while let Some(word) = line.take_if(|token| token.is_any_of(&OF_GRAPHS)) {
            adjectives.push(word);
            let mut ahead = line.clone();
            let is_joined = ahead.skip_sign(',') || ahead.skip_word(&["and"]);
            let goes_on =
                |next: &Lexeme| next.is_any_of(&OF_GRAPHS) || next.is_any_of(&["graph", "tree"]);
            if is_joined && ahead.peek().is_some_and(goes_on) {
                *line = ahead;
            }
        }
        let is_tree = line.skip_word(&["tree"]);
        let has_noun = is_tree || line.skip_word(&["graph"]);
        let earlier = self.graph_of(ids[0]).cloned();
        if !has_noun && (earlier.is_none() || adjectives.is_empty()) {
            return Err(if adjectives.is_empty() {
                unknown_property(line)
            } else {
                line.expected("`graph`", HELP)
            });
        }
        let restates = line.skip_word(&["on"]);
        let [low, high] = match &earlier {
            _ if restates => self.range(line)?,
            Some(graph) => [
                Expression::whole(graph.first_vertex),
                graph.vertices.clone().plus(graph.first_vertex - 1),
            ],
            None => return Err(line.expected("`on` and the vertices", HELP)),
        };
        let narrowed = earlier.filter(|_| !restates);
        let written = RuleText::since(line, first);
        let list_of = |id: usize| self.variables[id].list;
        let (list, ends) = match (list_of(ids[0]), ids) {
            (Some(list), &[from, to])
                if from < to && list_of(to) == Some(list) && self.shape_of(to) != Some(list) =>
            {
                (list, [from, to])
            }
            _ => return Err(written.error("an edge is two values of one row, in order", HELP)),
        };
        let first_vertex = (0..=1).find(|&vertex| low == Expression::whole(vertex));
        let first_vertex =
            first_vertex.ok_or_else(|| written.error("vertices start at 0 or 1", HELP))?;
        for id in ends.into_iter().filter(|_| restates) {
            self.confine(id, list, [&low, &high], &written)?;
        }
        let vertices = narrowed.map_or(high.plus(1 - first_vertex), |graph| graph.vertices);

        // A group of cases can ask more of a graph than the problem does.
        let before = self.lists[list].graph.as_ref();
        let had = before.map(|graph| graph.traits).unwrap_or_default();
        let says = |word| adjectives.iter().any(|token| token.is_any_of(&[word]));
        let traits = Traits {
            is_directed: says("directed") || had.is_directed && !restates && !says("undirected"),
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
