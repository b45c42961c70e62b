//! Rules on lines of several shapes, where one name can stand for a value in each shape.

use super::ParseResult;
use super::comparisons::{Fallback, RuleText};
use super::tokens::Line;
use crate::problem::input::model::Description;

impl Description {
    /// The shapes that have a value of the same name as `id`, if there are several.
    fn shapes_sharing(&self, id: usize) -> Vec<usize> {
        let name = &self.variables[id].name;
        let namesakes =
            (0..self.variables.len()).filter(|&other| self.variables[other].name == *name);
        let mut shapes = Vec::from_iter(namesakes.filter_map(|other| self.shape_of(other)));
        shapes.dedup();
        if shapes.len() < 2 || self.is_keyword(id) {
            shapes.clear();
        }
        shapes
    }

    /// Refuses a name that several shapes share, in a rule about a whole list.
    pub(super) fn require_own_name(&self, id: usize, written: &RuleText) -> ParseResult<()> {
        if self.shapes_sharing(id).is_empty() {
            return Ok(());
        }
        let message = format!(
            "several shapes of line have a value called {}",
            self.variables[id].name
        );
        Err(written.error(message, "give the one that you mean a name of its own"))
    }

    /// Reads one rule, and applies it in each shape that has its names.
    pub(super) fn in_each_shape(
        &mut self,
        line: &mut Line,
        rule: fn(&mut Self, &mut Line) -> ParseResult<Vec<Fallback>>,
    ) -> ParseResult<Vec<Fallback>> {
        let named = line.tokens[line.next..]
            .iter()
            .filter_map(|token| self.named(token).ok());
        let mut shapes = Vec::from_iter(named.flat_map(|id| self.shapes_sharing(id)));
        shapes.sort_unstable();
        shapes.dedup();
        if shapes.is_empty() {
            return rule(self, line);
        }
        let start = line.clone();
        let mut results = Vec::new();
        for shape in shapes {
            let mut attempt = start.clone();
            self.current_shape = Some(shape);
            results.push(rule(self, &mut attempt).inspect(|_| line.next = attempt.next));
        }
        self.current_shape = None;
        if results.iter().all(Result::is_err) {
            return results.remove(0);
        }
        Ok(results.into_iter().flatten().flatten().collect())
    }
}
