//! An input as columns of values, which can be edited and then turned back into a valid input.

use std::ops::Range;

use crate::problem::input::model::Description;
use crate::problem::input::state::State;
use crate::problem::input::walk::Supplier;
use crate::problem::input::{Fault, Input};

/// One value: a variable, and a row of its list. Rows are numbered through the whole input.
pub type ValueIndex = (usize, usize);

#[derive(Clone)]
pub struct ValueTable {
    /// The values of each variable.
    pub columns: Vec<Vec<i64>>,
    /// By list, its rows within each row of the list around it.
    pub runs: Vec<Vec<Range<usize>>>,
    /// By list, whether each row has been removed.
    pub is_removed: Vec<Vec<bool>>,
}

impl ValueTable {
    pub fn of(description: &Description, input: &Input) -> Option<Self> {
        let mut builder = TableBuilder {
            values: input.values.iter(),
            table: Self {
                columns: vec![Vec::new(); description.variables.len()],
                runs: vec![Vec::new(); description.lists.len()],
                is_removed: vec![Vec::new(); description.lists.len()],
            },
        };
        description.walk(&mut builder).ok().map(|()| builder.table)
    }

    /// Rebuilds an input. Each value is clamped to its bounds, and rows past a count are dropped.
    pub fn to_input(&self, description: &Description) -> Option<Input> {
        let lists = description.lists.len();
        let mut replay = Replay {
            table: self,
            ahead: vec![0..0; lists],
            row: vec![0; lists],
        };
        description.write(&mut replay).ok()
    }

    /// The rows of `list` in which a cell's value applies. `None` stands for the whole input.
    pub fn rows_under(
        &self,
        description: &Description,
        cell: ValueIndex,
        list: Option<usize>,
    ) -> Range<usize> {
        match list.filter(|_| list != description.variables[cell.0].list) {
            None => cell.1..cell.1 + 1,
            Some(list) => {
                let runs = self.runs_under(description, cell, list);
                runs.first()
                    .zip(runs.last())
                    .map_or(0..0, |(first, last)| first.start..last.end)
            }
        }
    }

    /// The rows of [`Self::rows_under`], as one range for each occurrence of the list.
    pub fn runs_under(
        &self,
        description: &Description,
        cell: ValueIndex,
        list: usize,
    ) -> &[Range<usize>] {
        &self.runs[list][self.rows_under(description, cell, description.lists[list].parent)]
    }
}

struct TableBuilder<'i> {
    values: std::slice::Iter<'i, i64>,
    table: ValueTable,
}

impl Supplier for TableBuilder<'_> {
    fn value(&mut self, _: &mut State, id: usize) -> Result<i64, Fault> {
        let value = *self.values.next().ok_or_else(Fault::new)?;
        self.table.columns[id].push(value);
        Ok(value)
    }

    fn begin_list(&mut self, state: &mut State, list: usize) -> Result<(), Fault> {
        let start = self.table.is_removed[list].len();
        let end = start + state.lists[list].count;
        self.table.runs[list].push(start..end);
        self.table.is_removed[list].resize(end, false);
        Ok(())
    }
}

struct Replay<'s> {
    table: &'s ValueTable,
    /// By list: the rows that remain in its current run, and (`row`) the row being replayed.
    ahead: Vec<Range<usize>>,
    row: Vec<usize>,
}

impl Replay<'_> {
    fn row_of(&self, list: Option<usize>) -> usize {
        list.map_or(0, |list| self.row[list])
    }
}

impl Supplier for Replay<'_> {
    fn value(&mut self, state: &mut State, id: usize) -> Result<i64, Fault> {
        let row = self.row_of(state.description.variables[id].list);
        Ok(state.span(id)?.nearest(self.table.columns[id][row]))
    }

    fn begin_list(&mut self, state: &mut State, list: usize) -> Result<(), Fault> {
        let around = self.row_of(state.description.lists[list].parent);
        self.ahead[list] = self.table.runs[list][around].clone();
        Ok(())
    }

    fn begin_row(&mut self, list: usize) -> Result<(), Fault> {
        let kept = self.ahead[list].find(|&row| !self.table.is_removed[list][row]);
        self.row[list] = kept.ok_or_else(Fault::new)?;
        Ok(())
    }
}
