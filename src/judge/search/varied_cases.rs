//! New valid inputs of all sizes with their answers, to choose cases from.

use std::collections::HashSet;
use std::time::Instant;

use super::StressTester;
use super::random_inputs::{self, RandomInputs};
use crate::problem::Case;
use crate::support::content::Content;
use crate::support::diagnostic::Result;
use crate::support::limits::MIB;

const MAX_BYTES: u64 = 128 * MIB;
const DRAWS_PER_CASE: usize = 5;

#[derive(Default)]
pub struct VariedCases {
    pub boundaries: Vec<Case>,
    pub random: Vec<Case>,
}

impl StressTester<'_> {
    /// The boundary inputs and up to `count` random ones, as far as `is_wanted` takes them.
    pub fn varied_cases(
        &self,
        count: usize,
        deadline: Instant,
        is_wanted: impl Fn(&Content) -> bool,
    ) -> Result<VariedCases> {
        let mut seen = HashSet::new();
        let mut bytes = 0;
        let mut answered = |input: Option<Content>| -> Result<Vec<Case>> {
            let is_new = |input: &Content| {
                bytes + input.len() <= MAX_BYTES && seen.insert(input.digest()) && is_wanted(input)
            };
            let Some(input) = input.filter(is_new) else {
                return Ok(Vec::new());
            };
            bytes += input.len();
            // An input that a slow reference solution cannot answer is left out.
            Ok(self.prepare(self.shared.as_ref(), &[input])?.0)
        };
        let mut varied = VariedCases::default();
        let started = Instant::now();
        let halfway = started + deadline.saturating_duration_since(started) / 2;
        for description in self.description.iter().filter(|_| self.draws_inputs) {
            for input in
                random_inputs::boundaries(description, 0).take_while(|_| Instant::now() < halfway)
            {
                varied.boundaries.extend(answered(input)?);
            }
        }
        let mut random = RandomInputs::of_all_sizes();
        for _ in 0..count * DRAWS_PER_CASE {
            if varied.random.len() == count || Instant::now() >= deadline {
                break;
            }
            varied.random.extend(answered(random.draw(self)?)?);
        }
        Ok(varied)
    }
}
