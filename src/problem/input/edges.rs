//! Checking a list of edges against the description of its graph.

use std::collections::HashSet;

use super::Fault;
use super::model::Traits;

/// A graph that must be connected or acyclic is refused if it has more vertices than this.
pub const MAX_VERTICES: usize = 20_000_000;

pub type Edge = [usize; 2];

/// A union-find structure: which vertices are connected so far.
#[derive(Default)]
pub struct Components(Vec<usize>);

impl Components {
    pub fn new(vertices: usize) -> Self {
        Self((0..vertices).collect())
    }

    pub fn root(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] != vertex {
            self.0[vertex] = self.0[self.0[vertex]];
            vertex = self.0[vertex];
        }
        vertex
    }

    /// Joins the two ends of an edge. Returns whether they were in different components.
    pub fn join(&mut self, edge: Edge) -> bool {
        let [a, b] = edge.map(|end| self.root(end));
        self.0[a.max(b)] = a.min(b);
        a != b
    }
}

impl Traits {
    /// An edge in canonical form, so that edges that count as the same compare equal.
    pub fn identity(self, edge: Edge) -> Edge {
        let [from, to] = edge;
        if self.is_directed {
            [from, to]
        } else {
            [from.min(to), from.max(to)]
        }
    }
}

/// The edges so far. Vertices are counted from 0.
pub struct Edges {
    traits: Traits,
    vertices: usize,
    seen: HashSet<Edge>,
    components: Components,
}

impl Edges {
    pub fn new(traits: Traits, vertices: usize) -> Result<Self, Fault> {
        let needs_every_vertex = traits.is_connected || traits.is_acyclic;
        if needs_every_vertex && vertices > MAX_VERTICES {
            return Err(format!("the graph has more than {MAX_VERTICES} vertices"));
        }
        Ok(Self {
            traits,
            vertices,
            seen: HashSet::new(),
            components: Components::new(if needs_every_vertex { vertices } else { 0 }),
        })
    }

    /// Why this edge cannot be added, if it cannot.
    pub fn objection(&mut self, edge: Edge) -> Option<&'static str> {
        let traits = self.traits;
        if edge[0] == edge[1] && (traits.is_simple || traits.is_acyclic) {
            Some("is a loop")
        } else if traits.is_simple && self.seen.contains(&traits.identity(edge)) {
            Some("is given twice")
        } else {
            let mut root = |end| self.components.root(edge[end]);
            (traits.is_forest() && root(0) == root(1)).then_some("closes a cycle")
        }
    }

    pub fn add(&mut self, edge: Edge) {
        if !self.traits.is_forest() && (self.traits.is_simple || self.traits.is_acyclic) {
            self.seen.insert(self.traits.identity(edge));
        }
        if self.traits.is_connected || self.traits.is_forest() {
            self.components.join(edge);
        }
    }

    pub fn finish(mut self, first_vertex: i64) -> Result<(), Fault> {
        if self.traits.is_connected
            && let Some(apart) =
                (0..self.vertices).find(|&vertex| self.components.root(vertex) != 0)
        {
            let apart = apart as i64 + first_vertex;
            return Err(format!(
                "the graph is not connected: nothing joins {first_vertex} and {apart}"
            ));
        }
        if self.traits.is_acyclic && self.traits.is_directed && self.has_directed_cycle() {
            Err("the graph has a cycle".into())
        } else {
            Ok(())
        }
    }

    fn has_directed_cycle(&self) -> bool {
        let mut edges = Vec::from_iter(self.seen.iter().copied());
        edges.sort_unstable();
        let mut entering = vec![0_u32; self.vertices];
        edges.iter().for_each(|&[_, to]| entering[to] += 1);
        let mut free = Vec::from_iter((0..self.vertices).filter(|&vertex| entering[vertex] == 0));
        while let Some(vertex) = free.pop() {
            let leaving = &edges[edges.partition_point(|edge| edge[0] < vertex)..];
            for &[_, to] in leaving.iter().take_while(|edge| edge[0] == vertex) {
                entering[to] -= 1;
                free.extend((entering[to] == 0).then_some(to));
            }
        }
        entering.iter().any(|&left| left > 0)
    }
}
