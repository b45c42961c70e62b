//! Shrinking a failing input, and proving that no smaller input fails.

use std::time::Instant;

use super::random_inputs::RandomInputs;
use super::{Failure, Search, Stage, StageEnd};
use crate::problem::input::{self, Description, Input, Odometer, Tester};
use crate::support::content::{self, Content};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::verdict::Verdict;

/// No proof is attempted if more inputs than this are smaller than the failing one.
const MAX_PROOF_INPUTS: u64 = 1 << 20;
/// About how many values may be enumerated to count the smaller inputs.
const MAX_COUNTING_EFFORT: usize = 4_000_000;
/// When shrinking stalls, this many random inputs are drawn to look for a smaller starting point.
const RESTART_DRAWS: usize = 600;

/// What is known of the inputs that are smaller than a failing one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Proof {
    /// Whether the program passes all of the smaller inputs.
    pub is_complete: bool,
    /// How many of the very smallest inputs the program passes.
    pub passed: u64,
}

struct Shrinking<'s, 'a> {
    search: &'s mut Search<'a>,
    deadline: Instant,
    smallest: Failure,
    error: Option<Diagnostic>,
}

impl Tester for Shrinking<'_, '_> {
    fn first_failing(
        &mut self,
        candidates: &mut dyn Iterator<Item = Option<Vec<u8>>>,
    ) -> Option<Vec<u8>> {
        if self.is_out_of_time() {
            return None;
        }
        let mut inputs = candidates.map(|text| Ok(text.map(|text| Content::from_bytes(&text))));
        match self
            .search
            .try_inputs(&mut inputs, Stage::Random, Some(self.deadline))
        {
            Ok(stage_end) => self.smallest = stage_end.failure()?,
            Err(error) => {
                self.error = Some(error);
                return None;
            }
        }
        self.smallest.case.input.head(u64::MAX).ok()
    }

    fn is_out_of_time(&self) -> bool {
        self.error.is_some() || Instant::now() >= self.deadline
    }
}

fn text_of(failure: &Failure) -> Result<Vec<u8>> {
    let input = &failure.case.input;
    input
        .head(input::MAX_INPUT_BYTES + 1)
        .map_err(content::unreadable)
}

/// The inputs that are smaller than `limit`, with `None` for each step that gave none.
fn smaller_than<'a>(
    description: &'a Description,
    limit: &'a Input,
) -> impl Iterator<Item = (Option<Content>, usize)> {
    let mut odometer = Odometer::default();
    std::iter::from_fn(move || match odometer.step(description)? {
        Some(input) if !input.is_smaller_than(limit) => None,
        input => Some((
            input.map(|input| Content::from_bytes(&input.text)),
            odometer.effort(),
        )),
    })
}

impl Search<'_> {
    pub fn shrink(&mut self, mut failure: Failure, deadline: Instant) -> Result<Failure> {
        let tester = self.tester;
        let mut random = RandomInputs::new();
        while tester.can_tell_valid_inputs() {
            let text = text_of(&failure)?;
            let mut shrinking = Shrinking {
                search: self,
                deadline,
                smallest: failure,
                error: None,
            };
            match &tester.description {
                Some(description) => description.shrink(&text, &mut shrinking),
                None => input::shrink_text(&text, &mut shrinking),
            }
            failure = shrinking.error.map_or(Ok(shrinking.smallest), Err)?;

            // Do not restart for a timeout, which needs a large input, or for an input of a few
            // numbers, which is better enumerated.
            let Some(description) = tester.description.as_ref().filter(|_| tester.draws_inputs)
            else {
                break;
            };
            let Ok(current) = description.read(&text_of(&failure)?) else {
                break;
            };
            if failure.verdict() == Verdict::TimeLimitExceeded
                || description.label(&current.text).is_some()
            {
                break;
            }
            let shorter = std::iter::repeat_with(|| random.draw_shorter(description, &current));
            let mut shorter = shorter.take(RESTART_DRAWS).map(Ok);
            match self
                .try_inputs(&mut shorter, Stage::Random, Some(deadline))?
                .failure()
            {
                Some(smaller) => failure = smaller,
                None => break,
            }
        }
        Ok(failure)
    }

    /// Tries all the smaller inputs in order, if they are few enough. If one fails, it replaces
    /// `failure`.
    pub fn prove(&mut self, mut failure: Failure, deadline: Instant) -> Result<(Failure, Proof)> {
        let Some(description) = &self.tester.description else {
            return Ok((failure, Proof::default()));
        };
        let Ok(mut limit) = description.read(&text_of(&failure)?) else {
            return Ok((failure, Proof::default()));
        };
        let mut count = 0;
        let mut effort = 0;
        let are_few = smaller_than(description, &limit).all(|(input, work)| {
            count += u64::from(input.is_some());
            effort += work;
            count <= MAX_PROOF_INPUTS && effort <= MAX_COUNTING_EFFORT
        });
        // The inputs just below a timeout are slow, and their verdicts a matter of chance.
        if are_few && failure.verdict() != Verdict::TimeLimitExceeded {
            let mut inputs = smaller_than(description, &limit).map(|(input, _)| Ok(input));
            let stage_end = self.try_inputs(&mut inputs, Stage::Small, Some(deadline))?;
            drop(inputs);
            if let StageEnd::Failed(smaller) = stage_end {
                failure = *smaller;
                limit = description.read(&text_of(&failure)?).unwrap_or(limit);
            }
        }
        // The proof counts only inputs that are recorded as passed.
        let mut passed = 0;
        let mut effort = 0;
        let is_complete = smaller_than(description, &limit).all(|(input, work)| {
            effort += work;
            let known = input.map_or(Some(&false), |input| self.not_failing.get(&input.digest()));
            passed += u64::from(known == Some(&true));
            known.is_some() && effort <= MAX_COUNTING_EFFORT
        });
        Ok((
            failure,
            Proof {
                is_complete,
                passed,
            },
        ))
    }
}
