//! Parsing the properties of whole lists and grids: distinct, sorted, a permutation, symmetric.

use super::comparisons::RuleText;
use super::tokens::{Lexeme, LexemeKind, Line};
use super::totals::RuleScope;
use super::{ParseError, ParseResult};
use crate::problem::input::expression::{Expression, Relation};
use crate::problem::input::model::{self, Description, Unique};
use crate::problem::input::number::Operator;

impl Description {
    /// Reads the rest of a `distinct` rule, on one list, on whole rows or on strings.
    pub(super) fn distinct(
        &mut self,
        ids: &[usize],
        property: &Lexeme,
        line: &mut Line,
        first: usize,
    ) -> ParseResult<()> {
        let is_of_rows = line.skip_word(&["pairs", "points", "triples", "rows"])
            || line.tokens[first].kind == LexemeKind::Sign('(');
        let scope = RuleScope::read(line);
        let written = RuleText::since(line, first);
        if ids.len() > 1 && !is_of_rows {
            let help = "for each list, write `A is distinct`; within a row, `A != B`; \
                        for whole rows, `X Y are distinct pairs`";
            return Err(written.error("several names can be distinct in more than one way", help));
        }
        let home = self.variables[ids[0]].list;
        let Some(own_list) = self.counted_list(home) else {
            return Err(self.not_a_list(ids[0], &written));
        };
        let is_string = self.is_string(ids[0]);
        if ids.len() == 1 && !is_string && scope.is_none() && home == Some(own_list) {
            return self.list_property(ids[0], property, None, &written);
        }
        let fits = |&id: &usize| self.variables[id].list == home && !self.is_string(id);
        if ids.len() > 1 && !ids.iter().all(fits) {
            let message = "distinct rows are numbers that stand on one line";
            return Err(written.error(message, "a validator program can compare others"));
        }
        ids.iter()
            .try_for_each(|&id| self.require_own_name(id, &written))?;
        let list = scope.map_or(Ok(own_list), |scope| self.list_for(scope, ids[0], &written))?;
        let mut variables = Vec::from_iter(ids.iter().map(|id| id + usize::from(is_string)));
        variables.sort_unstable();
        self.variables[variables[0]].is_kept |= is_string;
        self.uniques.push(Unique {
            variables,
            list,
            written: written.text,
        });
        Ok(())
    }

    /// Reads `symmetric`, or `0 on the diagonal`.
    pub(super) fn matrix(
        &mut self,
        ids: &[usize],
        line: &mut Line,
        first: usize,
    ) -> ParseResult<()> {
        const HELP: &str = "with `N lines: A[N]`, write `A is symmetric; A is 0 on the diagonal`";
        let diagonal = (!line.skip_word(&["symmetric"]))
            .then(|| line.literal())
            .transpose()?;
        if diagonal.is_some() && !line.skip_phrase("on the diagonal") {
            return Err(line.expected("`on the diagonal`", HELP));
        }
        let written = RuleText::since(line, first);
        for &named in ids {
            let id = named + usize::from(self.is_string(named));
            let lists = Vec::from_iter(self.around(self.variables[id].list));
            if !matches!(lists[..], [columns, rows, ..] if *self.fixed_count(columns) == self.lists[rows].count || self.lists[columns].count == self.lists[rows].count)
            {
                let message = format!(
                    "{} is not a square grid, by the rules above this one",
                    self.variables[id].name
                );
                return Err(written.error(message, HELP));
            }
            let value = diagonal
                .as_ref()
                .map(|word| self.written_value(named, word, &written));
            let value = value.transpose()?;
            let variable = &mut self.variables[id];
            variable.is_kept = true;
            let matrix = variable.matrix.get_or_insert_default();
            match value {
                Some((_, value)) => matrix.diagonal = Some(value),
                None => matrix.is_symmetric = true,
            }
        }
        Ok(())
    }

    fn not_a_list(&self, id: usize, written: &RuleText) -> ParseError {
        let message = format!("{} is not a list of numbers", self.variables[id].name);
        let help = "say this of an array, or of a number in repeated lines; \
                    two single values differ with `A != B`";
        written.error(message, help)
    }

    pub(super) fn list_property(
        &mut self,
        id: usize,
        property: &Lexeme,
        range: Option<[Expression; 2]>,
        written: &RuleText,
    ) -> ParseResult<()> {
        let list = self.variables[id].list;
        let Some(list) = list.filter(|_| !self.is_string(id) && self.counted_list(list) == list)
        else {
            return Err(self.not_a_list(id, written));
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
    pub(super) fn confine(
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

    pub(super) fn range(&self, line: &mut Line) -> ParseResult<[Expression; 2]> {
        let low = self.expression(line)?;
        line.take(LexemeKind::Through)
            .ok_or_else(|| line.expected("`..`", "write a range like 1..N"))?;
        Ok([low, self.expression(line)?])
    }
}
