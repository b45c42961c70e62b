//! What a description says, with its names resolved.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::expression::{Expression, Relation};
use super::number::Operator;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Description {
    pub(super) layout: Vec<LayoutNode>,
    /// In the order of the layout. An id is a place here.
    pub(super) variables: Vec<Variable>,
    /// Outer ones before those inside them.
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
    /// All that are inside it, at any depth.
    pub variables: Range<usize>,
    pub graph: Option<Graph>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Variable {
    pub name: String,
    /// Where the layout names it.
    pub at: Range<usize>,
    /// The innermost list around it.
    pub list: Option<usize>,
    pub kind: ValueKind,
    /// Those in which it is the last value to be known.
    pub rules: Vec<Rule>,
    pub is_distinct: bool,
    pub is_sorted: bool,
    /// How many values there are for a permutation to use up.
    pub permutes: Option<Expression>,
    /// Whether anything later depends on it.
    pub is_referred_to: bool,
    /// Whether it decides how long the input can be.
    pub is_size: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum ValueKind {
    Integer,
    Float {
        places: u32,
        may_have_fewer: bool,
    },
    /// Of the string whose letters are the next variable.
    Length,
    Letter {
        alphabet: Vec<u8>,
    },
}

/// `left relation right`, with the variable that it belongs to on the left if that is possible.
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
    /// If one value breaks it, so does every greater one.
    Ceiling,
    /// Each value has to be tried.
    Filter,
}

/// The terms add up to at most `most` over the whole input. None is negative.
#[derive(Clone, Debug, Serialize)]
pub struct Sum {
    pub term: Expression,
    /// A term is added for each value of this variable.
    pub variable: usize,
    pub most: Expression,
    pub written: Arc<str>,
}

/// Each row of a list is an edge.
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
    /// Directions aside.
    pub is_connected: bool,
    pub is_acyclic: bool,
}

impl Traits {
    pub fn is_forest(self) -> bool {
        self.is_acyclic && !self.is_directed
    }

    /// The fewest and the most edges on so many vertices, where there is such a bound.
    pub fn edges(self, vertices: &Expression) -> [Option<Expression>; 2] {
        let less_one = vertices.clone().plus(-1);
        let pairs = vertices.clone().with(Operator::Multiply, less_one.clone());
        let most = match self {
            _ if self.is_forest() => Some(less_one.clone()),
            _ if !self.is_simple => None,
            _ if self.is_directed && !self.is_acyclic => Some(pairs),
            _ => Some(pairs.with(Operator::Divide, Expression::whole(2))),
        };
        [self.is_connected.then_some(less_one), most]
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

    /// What it always equals, if anything.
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

    /// `list` and those around it, innermost first.
    pub(super) fn around(&self, list: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(list, |&list| self.lists[list].parent)
    }

    /// Whether a variable has one value throughout a row of `list`.
    pub(super) fn is_visible(&self, id: usize, list: Option<usize>) -> bool {
        let home = self.variables[id].list;
        home.is_none_or(|home| self.around(list).any(|outer| outer == home))
    }

    /// The variables that are in a list itself, and not in one inside it.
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

    /// Whether any value within a variable's range is as good as any other, for all that follows.
    pub(super) fn is_free(&self, id: usize) -> bool {
        let variable = &self.variables[id];
        let is_joint = variable.is_referred_to || variable.is_distinct || variable.is_sorted;
        !is_joint && !variable.has_filter() && self.graph_of(id).is_none()
    }

    /// Whether a value comes once in the input or in each of its tests, and is not one of many rows.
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

    /// The name of the first value, if it is a number and there is only one of it.
    pub fn first_number(&self) -> Option<&str> {
        let first = &self.variables[0];
        (first.list.is_none() && first.kind != ValueKind::Length).then_some(&first.name)
    }
}
