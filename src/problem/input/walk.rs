//! The rule checker: it follows a description's layout, takes each value from a [`Supplier`], and
//! checks the value against the rules.

use super::Fault;
use super::model::{Description, LayoutNode};
use super::state::State;

/// Where a walk's values come from.
pub trait Supplier {
    /// The maximum number of rows, in all lists together.
    const MAX_ROWS: usize = 20_000_000;

    fn value(&mut self, state: &mut State, id: usize) -> Result<i64, Fault>;

    fn begin_list(&mut self, _state: &mut State, _list: usize) -> Result<(), Fault> {
        Ok(())
    }

    fn begin_row(&mut self, _list: usize) -> Result<(), Fault> {
        Ok(())
    }

    fn literal(&mut self, _word: &str) -> Result<(), Fault> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), Fault> {
        Ok(())
    }
}

pub const TOO_LONG: &str = "the input has more lines, values and letters than";

struct Walk<'d, 's, S> {
    state: State<'d>,
    supplier: &'s mut S,
    rows: usize,
}

impl Description {
    pub(super) fn walk(&self, supplier: &mut impl Supplier) -> Result<(), Fault> {
        let mut walk = Walk {
            state: State::new(self),
            supplier,
            rows: 0,
        };
        walk.nodes(&self.layout)
    }
}

impl<S: Supplier> Walk<'_, '_, S> {
    fn nodes(&mut self, nodes: &[LayoutNode]) -> Result<(), Fault> {
        nodes.iter().try_for_each(|node| match *node {
            LayoutNode::Value(id) => {
                let value = self.supplier.value(&mut self.state, id)?;
                self.state.check(id, value)?;
                self.state.accept(id);
                Ok(())
            }
            LayoutNode::List(list) => self.list(list),
            LayoutNode::Literal(ref word) => self.supplier.literal(word),
            LayoutNode::EndOfLine => self.supplier.end_line(),
        })
    }

    fn list(&mut self, list: usize) -> Result<(), Fault> {
        let count = self.state.begin(list)?;
        self.rows = self.rows.saturating_add(count);
        if self.rows > S::MAX_ROWS {
            return Err(format!(
                "{TOO_LONG} {}",
                crate::support::text::grouped(S::MAX_ROWS as u64)
            ));
        }
        self.supplier.begin_list(&mut self.state, list)?;
        for row in 0..count {
            self.state.begin_row(list, row);
            self.supplier.begin_row(list)?;
            self.nodes(&self.state.description.lists[list].body)?;
        }
        self.state.end(list)
    }
}
