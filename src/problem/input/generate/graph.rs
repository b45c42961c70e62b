//! Drawing the edges of a graph.

use std::collections::HashSet;

use super::Random;
use super::style::GraphShape;
use crate::problem::input::edges::Edge;
use crate::problem::input::model::Traits;

/// Draws `count` edges on vertices numbered from 0. The traits must allow that many edges.
pub fn edges(
    traits: Traits,
    vertices: usize,
    count: usize,
    shape: GraphShape,
    random: &mut Random,
) -> Vec<Edge> {
    if vertices == 0 || (vertices == 1 && traits.is_acyclic) {
        return Vec::new();
    }
    let has_skeleton = traits.is_connected || traits.is_forest() || shape != GraphShape::Random;
    let mut edges = if has_skeleton {
        tree(vertices.min(count + 1), shape, random)
    } else {
        Vec::new()
    };
    // Until the vertices are renamed, an acyclic graph's edges all lead upward.
    let has_both_ways = traits.is_directed && !traits.is_acyclic;
    let mut taken: HashSet<Edge> = edges.iter().copied().collect();
    let pairs = vertices as u128 * (vertices as u128 - 1) / if has_both_ways { 1 } else { 2 };
    let ways = |[low, high]: Edge| {
        [[low, high], [high, low]]
            .into_iter()
            .take(1 + usize::from(has_both_ways))
    };
    let nearest_first = (1..vertices)
        .flat_map(|gap| (gap..vertices).map(move |high| [high - gap, high]))
        .flat_map(ways)
        .filter(|edge| !taken.contains(edge));
    if shape == GraphShape::Path {
        // Short edges keep distant vertices far apart.
        edges.extend(nearest_first.take(count - edges.len()));
    } else if traits.is_simple && pairs < 2 * count as u128 {
        let mut rest: Vec<_> = nearest_first.collect();
        random.shuffle(&mut rest);
        edges.extend(rest.into_iter().take(count - edges.len()));
    }
    while edges.len() < count {
        let [a, b] = [random.below(vertices), random.below(vertices)];
        let edge = if has_both_ways {
            [a, b]
        } else {
            [a.min(b), a.max(b)]
        };
        let is_refused = (a == b && (traits.is_simple || traits.is_acyclic))
            || (traits.is_simple && !taken.insert(edge));
        edges.extend((!is_refused).then_some(edge));
    }

    // A path runs from the first vertex to the last, and a star has the first at its centre.
    if shape == GraphShape::Random && (traits.is_connected || traits.is_acyclic) {
        let mut names: Vec<_> = (0..vertices).collect();
        random.shuffle(&mut names);
        edges
            .iter_mut()
            .for_each(|edge| *edge = edge.map(|end| names[end]));
    }
    let may_turn =
        !traits.is_directed || (has_both_ways && shape == GraphShape::Random && !traits.is_simple);
    for edge in edges.iter_mut().filter(|_| may_turn) {
        random.shuffle(edge);
    }
    random.shuffle(&mut edges);
    edges
}

fn tree(vertices: usize, shape: GraphShape, random: &mut Random) -> Vec<Edge> {
    // A small window of possible parents gives a deep tree, and a large one a shallow tree.
    let window = random.pick(&[vertices, vertices, vertices.isqrt().max(2), 3]);
    let mut parent = |child: usize| match shape {
        GraphShape::Random => child - 1 - random.below(child.min(window)),
        GraphShape::Path => child - 1,
        GraphShape::Star => 0,
    };
    (1..vertices).map(|child| [parent(child), child]).collect()
}
