//! Turning the values of a walk into the text of an input.

use std::io::Write;

use super::Fault;
use super::model::{Description, LayoutNode, List, ListKind, ValueKind};
use super::number::Number;
use super::state::State;
use super::walk::Supplier;

/// A valid input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    pub text: Vec<u8>,
    pub(super) values: Vec<i64>,
}

impl Input {
    /// Compares two inputs by the first value that differs. The value nearer to zero is smaller,
    /// and a positive value is smaller than its negation. Counts come before what they count, so an
    /// input with fewer items is smaller.
    pub fn is_smaller_than(&self, other: &Self) -> bool {
        let rank = |value: &i64| (value.unsigned_abs(), *value < 0);
        self.values
            .iter()
            .map(rank)
            .lt(other.values.iter().map(rank))
    }
}

struct InputWriter<'s, S> {
    supplier: &'s mut S,
    input: Input,
    is_within_line: bool,
}

impl Description {
    /// A label such as "N = 642", if the description's inputs are only a few numbers.
    pub fn label(&self, valid: &[u8]) -> Option<String> {
        const MAX_NAMED: usize = 6;
        let is_literal = |node: &LayoutNode| matches!(node, LayoutNode::Literal(_));
        if !self.lists.is_empty()
            || self.layout.iter().any(is_literal)
            || self.variables.len() > MAX_NAMED
        {
            return None;
        }
        let words = valid
            .split(u8::is_ascii_whitespace)
            .map(crate::support::text::inline);
        let named = self.variables.iter().zip(words);
        Some(
            Vec::from_iter(named.map(|(variable, word)| format!("{} = {word}", variable.name)))
                .join(", "),
        )
    }

    pub(super) fn write(&self, supplier: &mut impl Supplier) -> Result<Input, Fault> {
        let mut writer = InputWriter {
            supplier,
            input: Input::default(),
            is_within_line: false,
        };
        self.walk(&mut writer)?;
        // A row that looks like the terminator would end its list early.
        let has_terminator = |list: &List| matches!(&list.kind, ListKind::Open { terminator } if !terminator.is_empty());
        if self.lists.iter().any(has_terminator) {
            self.objection(&writer.input.text).map_or(Ok(()), Err)?;
        }
        Ok(writer.input)
    }
}

impl<S: Supplier> Supplier for InputWriter<'_, S> {
    fn value(&mut self, state: &mut State, id: usize) -> Result<i64, Fault> {
        let value = self.supplier.value(state, id)?;
        self.input.values.push(value);
        let text = &mut self.input.text;
        let kind = &state.description.variables[id].kind;
        if *kind == ValueKind::Unwritten {
            return Ok(value);
        }
        if self.is_within_line && !matches!(kind, ValueKind::Letter { .. }) {
            text.push(b' ');
        }
        self.is_within_line = true;
        match *kind {
            ValueKind::Integer => _ = write!(text, "{value}"),
            ValueKind::Float {
                mut places,
                may_have_fewer,
            } => {
                let mut units = i128::from(value);
                while may_have_fewer && places > 0 && units % 10 == 0 {
                    units /= 10;
                    places -= 1;
                }
                _ = write!(text, "{}", Number { units, places });
            }
            ValueKind::Length | ValueKind::Unwritten => {}
            ValueKind::Word { ref words } => text.extend(words[value as usize].bytes()),
            ValueKind::Letter { ref alphabet } => text.push(alphabet[value as usize]),
        }
        Ok(value)
    }

    fn begin_list(&mut self, state: &mut State, list: usize) -> Result<(), Fault> {
        self.supplier.begin_list(state, list)
    }

    fn begin_row(&mut self, list: usize) -> Result<(), Fault> {
        self.supplier.begin_row(list)
    }

    fn literal(&mut self, word: &str) -> Result<(), Fault> {
        self.input.text.extend(self.is_within_line.then_some(b' '));
        self.input.text.extend(word.bytes());
        self.is_within_line = true;
        self.supplier.literal(word)
    }

    fn end_line(&mut self) -> Result<(), Fault> {
        self.input.text.push(b'\n');
        self.is_within_line = false;
        self.supplier.end_line()
    }
}
