//! The parsed form of a description, with its names resolved.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::expression::{Expression, Relation};
use super::number::Operator;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Description {
    pub(super) layout: Vec<LayoutNode>,
    /// The variables in layout order. A variable's id is its index here.
    pub(super) variables: Vec<Variable>,
    /// Outer lists come before the lists inside them.
    pub(super) lists: Vec<List>,
    pub(super) sums: Vec<Sum>,
}

#[derive(Clone, Debug, Serialize)]
pub enum LayoutNode {
    Value(usize),
    List(usize),
    EndOfLine,
}

/// Anything that repeats: lines, the values of an array, the letters of a string.
#[derive(Clone, Debug, Serialize)]
pub struct List {
    pub count: Expression,
    pub parent: Option<usize>,
    pub body: Vec<LayoutNode>,
    /// The ids of all the variables inside the list, at any depth.
    pub variables: Range<usize>,
    pub graph: Option<Graph>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Variable {
    pub name: String,
    /// The bytes of the description where the layout names the variable.
    pub at: Range<usize>,
    /// The innermost list around the variable.
    pub list: Option<usize>,
    pub kind: ValueKind,
    /// The rules in which this variable is the last value to be read.
    pub rules: Vec<Rule>,
    pub is_distinct: bool,
    pub is_sorted: bool,
    /// If the variable is a permutation, the number of values in its range.
    pub permutes: Option<Expression>,
    /// Whether a later count, bound or sum uses the variable.
    pub is_referred_to: bool,
    /// Whether the variable affects the length of the input.
    pub is_size: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum ValueKind {
    Integer,
    Float {
        places: u32,
        may_have_fewer: bool,
    },
    /// The length of a string. The next variable holds the letters.
    Length,
    Letter {
        alphabet: Vec<u8>,
    },
}

/// A comparison, `left relation right`. Where possible, the rule's variable is on the left.
#[derive(Clone, Debug, Serialize)]
pub struct Rule {
    pub left: Expression,
    pub relation: Relation,
    pub right: Expression,
    pub form: RuleForm,
    pub written: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum RuleForm {
    /// The left side is the variable alone.
    Bound,
    /// If one value breaks the rule, so does every greater value.
    Ceiling,
    /// Each value has to be tried.
    Filter,
}

/// A bound on the total of a term over the whole input. No term is negative.
#[derive(Clone, Debug, Serialize)]
pub struct Sum {
    pub term: Expression,
    /// A term is added for each value of this variable.
    pub variable: usize,
    pub max: Expression,
    pub written: Arc<str>,
}

/// A graph whose edges are the rows of a list.
#[derive(Clone, Debug, Serialize)]
pub struct Graph {
    pub ends: [usize; 2],
    pub first_vertex: i64,
    pub vertices: Expression,
    pub traits: Traits,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Traits {
    pub is_directed: bool,
    pub is_simple: bool,
    /// Whether the graph is connected when edge directions are ignored.
    pub is_connected: bool,
    pub is_acyclic: bool,
}

impl Traits {
    pub fn is_forest(self) -> bool {
        self.is_acyclic && !self.is_directed
    }

    /// The minimum and maximum number of edges on this many vertices, where there is such a bound.
    pub fn edges(self, vertices: &Expression) -> [Option<Expression>; 2] {
        let less_one = vertices.clone().plus(-1);
        let pairs = vertices.clone().with(Operator::Multiply, less_one.clone());
        let max_edges = match self {
            _ if self.is_forest() => Some(less_one.clone()),
            _ if !self.is_simple => None,
            _ if self.is_directed && !self.is_acyclic => Some(pairs),
            _ => Some(pairs.with(Operator::Divide, Expression::whole(2))),
        };
        [self.is_connected.then_some(less_one), max_edges]
    }
}

impl Variable {
    pub fn places(&self) -> u32 {
        match self.kind {
            ValueKind::Float { places, .. } => places,
            _ => 0,
        }
    }

    pub fn bounds(&self) -> impl Iterator<Item = &Rule> {
        self.rules
            .iter()
            .filter(|rule| rule.form == RuleForm::Bound)
    }

    pub fn ceilings(&self) -> impl Iterator<Item = &Rule> {
        self.rules
            .iter()
            .filter(|rule| rule.form == RuleForm::Ceiling)
    }

    pub fn has_filter(&self) -> bool {
        self.rules.iter().any(|rule| rule.form == RuleForm::Filter)
    }

    pub fn upper_bounds(&self) -> impl Iterator<Item = &Expression> {
        let above = self.bounds().filter(|rule| rule.relation.bounds_above());
        above.map(|rule| &rule.right)
    }

    /// The expression that the variable always equals, if there is one.
    pub fn fixed(&self) -> Option<&Expression> {
        let equal = self.bounds().find(|rule| rule.relation == Relation::Equal);
        equal.map(|rule| &rule.right)
    }
}

impl Description {
    pub(super) fn reference(&self, id: usize) -> Expression {
        let places = self.variables[id].places();
        Expression::Variable { id, places }
    }

    /// `list` and the lists around it, innermost first.
    pub(super) fn around(&self, list: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(list, |&list| self.lists[list].parent)
    }

    /// Whether a variable has one value throughout a row of `list`.
    pub(super) fn is_visible(&self, id: usize, list: Option<usize>) -> bool {
        let parent_list = self.variables[id].list;
        parent_list.is_none_or(|parent_list| self.around(list).any(|outer| outer == parent_list))
    }

    /// The variables directly in a list, without those of nested lists.
    pub(super) fn columns(&self, list: usize) -> impl Iterator<Item = usize> {
        let inside = self.lists[list].variables.clone();
        inside.filter(move |&id| self.variables[id].list == Some(list))
    }

    /// The graph whose vertices a variable names.
    pub(super) fn graph_of(&self, id: usize) -> Option<&Graph> {
        let graph = self.lists[self.variables[id].list?].graph.as_ref();
        graph.filter(|graph| graph.ends.contains(&id))
    }

    /// Whether a variable has the same bounds in every row of its list.
    pub(super) fn has_steady_bounds(&self, id: usize) -> bool {
        let variable = &self.variables[id];
        let is_outside = |other: usize| self.variables[other].list != variable.list;
        variable
            .bounds()
            .all(|rule| !rule.right.uses_position() && rule.right.variables().all(is_outside))
    }

    /// Whether a variable's value has no effect on which values may follow.
    pub(super) fn is_free(&self, id: usize) -> bool {
        let variable = &self.variables[id];
        let is_joint = variable.is_referred_to || variable.is_distinct || variable.is_sorted;
        !is_joint && !variable.has_filter() && self.graph_of(id).is_none()
    }

    /// Whether a value occurs once per input or per test, rather than once per row.
    pub(super) fn is_single(&self, id: usize) -> bool {
        let is_of_letters = |list: &List| {
            matches!(
                self.variables[list.variables.start].kind,
                ValueKind::Letter { .. }
            )
        };
        let holds_lists = |outer| {
            self.lists
                .iter()
                .any(|list| list.parent == Some(outer) && !is_of_letters(list))
        };
        self.variables[id].list.is_none_or(holds_lists)
    }

    /// The name of the input's first value, if that is a single number.
    pub fn first_number(&self) -> Option<&str> {
        let first = &self.variables[0];
        (first.list.is_none() && first.kind != ValueKind::Length).then_some(&first.name)
    }
}
