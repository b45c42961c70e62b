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
    pub(super) uniques: Vec<Unique>,
    /// Whether generation searches harder for values that a rule allows. That can change the cases
    /// of a seed, so manifests of format 1 do without it.
    pub(super) is_thorough: bool,
    /// While a rule is parsed, the shape whose variable is meant by a name that shapes share.
    #[serde(skip)]
    pub(super) current_shape: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub enum LayoutNode {
    Value(usize),
    List(usize),
    /// A word that is always there.
    Literal(String),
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
    pub kind: ListKind,
    /// Whether the rows were declared as `tests` or `cases`.
    pub is_tests: bool,
    /// The variables of earlier lists of the same length that this list's rules use, row by row.
    pub borrowed: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum ListKind {
    Counted,
    /// One shape of a line. It has one row if the line starts with its keyword, and else none.
    Shape,
    /// The count is not written. These words end the list, or if there are none, the input does.
    Open {
        terminator: Vec<String>,
    },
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
    /// The only values allowed, in order, if a rule lists them.
    pub choices: Vec<i64>,
    pub matrix: Option<Matrix>,
    /// Whether a rule needs the variable's earlier values.
    pub is_kept: bool,
}

/// What is known of a square grid.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Matrix {
    pub is_symmetric: bool,
    /// The value on the diagonal, to which the variable's other rules do not apply.
    pub diagonal: Option<i64>,
}

/// Values that never occur together twice: the numbers of a row, or the letters of one string.
#[derive(Clone, Debug, Serialize)]
pub struct Unique {
    pub variables: Vec<usize>,
    /// The values are compared within one occurrence of this list.
    pub list: usize,
    pub written: Arc<str>,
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
        /// A space, if there is one, comes last.
        alphabet: Vec<u8>,
    },
    /// One of these words. The value is its index.
    Word {
        words: Vec<String>,
    },
    /// The count of an open list, which starts at the next variable.
    Unwritten,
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

/// Bounds on the total of a term. No term is negative.
#[derive(Clone, Debug, Serialize)]
pub struct Sum {
    pub term: Expression,
    /// A term is added for each value of this variable.
    pub variable: usize,
    /// If the sum counts how often the variable has a value, that value.
    pub counted: Option<i64>,
    /// The total is over one occurrence of this list.
    pub list: usize,
    pub min: Option<Expression>,
    pub max: Option<Expression>,
    /// Whether the number of terms and their bounds are known from the first term on.
    pub is_regular: bool,
    pub written: Arc<str>,
}

impl Sum {
    /// Whether a smaller value never breaks the rule where a greater one keeps it.
    pub fn is_ceiling(&self) -> bool {
        self.min.is_none() && self.counted.is_none()
    }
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

    /// `list`, or for the shape of a line, the list of such lines. `i` is the position in it.
    pub(super) fn counted_list(&self, list: Option<usize>) -> Option<usize> {
        self.around(list)
            .find(|&list| self.lists[list].kind != ListKind::Shape)
    }

    /// The shape of a line that a variable belongs to.
    pub(super) fn shape_of(&self, id: usize) -> Option<usize> {
        self.around(self.variables[id].list)
            .find(|&list| self.lists[list].kind == ListKind::Shape)
    }

    /// Whether a variable is the first word of a line that has several shapes.
    pub(super) fn is_keyword(&self, id: usize) -> bool {
        let mut shapes = self
            .lists
            .iter()
            .filter(|list| list.kind == ListKind::Shape);
        shapes.any(|shape| shape.count.variables().eq([id]))
    }

    /// Whether a variable is in `list`, in a list around it, or in none.
    pub(super) fn encloses(&self, id: usize, list: Option<usize>) -> bool {
        let parent_list = self.variables[id].list;
        parent_list.is_none_or(|parent_list| self.around(list).any(|outer| outer == parent_list))
    }

    /// The list, of `list` and those around it, whose rows pair up with those of the variable's.
    pub(super) fn parallel_list(&self, id: usize, list: Option<usize>) -> Option<usize> {
        let earlier = self.variables[id].list?;
        let source = &self.lists[earlier];
        self.around(list).find(|&later| {
            let target = &self.lists[later];
            later > earlier && target.parent == source.parent && target.count == source.count
        })
    }

    /// Whether a variable has one value throughout a row of `list`.
    pub(super) fn is_visible(&self, id: usize, list: Option<usize>) -> bool {
        self.encloses(id, list) || self.parallel_list(id, list).is_some()
    }

    /// Whether `nodes` take whole lines, and not a part of one.
    pub(super) fn has_line_end(&self, nodes: &[LayoutNode]) -> bool {
        nodes.iter().any(|node| match *node {
            LayoutNode::EndOfLine => true,
            LayoutNode::List(list) => self.has_line_end(&self.lists[list].body),
            _ => false,
        })
    }

    /// Whether a variable is the length of a string that can hold spaces.
    pub(super) fn has_spaces(&self, length: usize) -> bool {
        matches!(self.variables.get(length + 1).map(|next| &next.kind),
            Some(ValueKind::Letter { alphabet }) if alphabet.ends_with(b" "))
    }

    /// The open list that an unwritten variable counts, and the words that end it.
    pub(super) fn open_list(&self, id: usize) -> Option<(usize, &[String])> {
        let mut lists = self.lists.iter().enumerate();
        lists.find_map(|(index, list)| match &list.kind {
            ListKind::Open { terminator } if list.count.variable() == Some(id) => {
                Some((index, &terminator[..]))
            }
            _ => None,
        })
    }

    /// The count of a list, or the expression that its count always equals.
    pub(super) fn fixed_count(&self, list: usize) -> &Expression {
        let count = &self.lists[list].count;
        let fixed = count.variable().and_then(|id| self.variables[id].fixed());
        fixed.unwrap_or(count)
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
        let is_outside = |other: usize| {
            self.variables[other].list != variable.list && self.encloses(other, variable.list)
        };
        variable
            .bounds()
            .all(|rule| !rule.right.uses_position() && rule.right.variables().all(is_outside))
    }

    /// Whether a variable's value has no effect on which values may follow.
    pub(super) fn is_free(&self, id: usize) -> bool {
        let variable = &self.variables[id];
        let is_joint = variable.is_referred_to || variable.is_distinct || variable.is_sorted;
        let is_unique = |unique: &Unique| unique.variables.contains(&id);
        let is_compared = variable.is_kept || self.uniques.iter().any(is_unique);
        !is_joint && !is_compared && !variable.has_filter() && self.graph_of(id).is_none()
    }

    /// Whether a value occurs once per input or per test, rather than once per row.
    pub(super) fn is_single(&self, id: usize) -> bool {
        let is_of_letters = |list: &List| {
            let first = self.variables.get(list.variables.start);
            first.is_some_and(|first| matches!(first.kind, ValueKind::Letter { .. }))
        };
        let holds_lists = |outer| {
            self.lists.iter().any(|list| {
                list.parent == Some(outer) && list.kind != ListKind::Shape && !is_of_letters(list)
            })
        };
        self.variables[id].list.is_none_or(holds_lists)
    }

    /// The name of the input's first value, if that is a single number.
    pub fn first_number(&self) -> Option<&str> {
        let first = &self.variables[0];
        let is_number = matches!(first.kind, ValueKind::Integer | ValueKind::Float { .. });
        (first.list.is_none() && is_number).then_some(&first.name)
    }

    /// The same description, for a manifest whose cases need not be those of format 1.
    pub fn thorough(self) -> Self {
        let is_thorough = true;
        Self {
            is_thorough,
            ..self
        }
    }
}
