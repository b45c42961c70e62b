//! Looking for an input on which one program fails, and then for a smaller one.

mod brute_force;
mod counterexample;
mod probing;
mod random_inputs;
mod secrets;
mod shared;
mod shrinking;
mod stored_answers;
mod stress_tester;
mod varied_cases;

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;

pub use counterexample::Counterexample;
pub use probing::{Failure, Probe};
use secrets::SecretInputs;
#[cfg(feature = "server")]
pub use secrets::secret_case_digests;
pub use shrinking::Proof;
pub use stored_answers::AnswerBlock;
pub use stress_tester::{Overrides, StressTester};
pub use varied_cases::VariedCases;

use crate::judge::BuiltSubmission;
use crate::problem::Case;
use crate::problem::input::SmallInputs;
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};
use crate::support::limits::MIB;
use crate::support::text::grouped;
use random_inputs::RandomInputs;

const MAX_BATCH_LEN: usize = 512;
const MAX_BATCH_BYTES: u64 = 16 * MIB;
const MAX_REMEMBERED: usize = 2_000_000;
/// How many small inputs are tried before anything else is.
const FIRST_SMALL_INPUTS: usize = 2000;
/// After that, small inputs and random inputs take turns of this length.
const TURN: Duration = Duration::from_millis(400);
/// If a generator makes no valid input in this many runs, it is reported as broken.
const MAX_FAILED_DRAWS: u64 = 200;
const MAX_REFUSED_PER_TRIED: u64 = 10;

/// The part of a search that found an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Small,
    Cases,
    Boundaries,
    Random,
    Exhaustive,
}

/// A search against one program. It can stop at a deadline and be resumed later.
pub struct Search<'a> {
    tester: &'a StressTester<'a>,
    pub built_submission: BuiltSubmission<'a>,
    /// How many different inputs the program has been run on.
    pub tried: u64,
    pub passed: u64,
    /// The first timeout that was too close to the limit to be reliable.
    pub near_miss: Option<(Failure, Stage)>,
    /// A failure on one of these inputs is ignored.
    secrets: SecretInputs,
    /// The inputs on which the program did not fail, and whether each was valid.
    not_failing: HashMap<Digest, bool>,
    refused: u64,
    last_objection: String,
    small: SmallInputs,
    /// Small inputs that the deadline kept from being tried.
    postponed: VecDeque<Content>,
    are_small_inputs_exhausted: bool,
    boundaries_tried: usize,
    /// How much longer the other stages run before the boundaries get another turn.
    time_until_boundaries: Duration,
    random: RandomInputs,
    random_draws: u64,
    random_tried: u64,
}

/// The result of trying a sequence of inputs.
enum StageEnd {
    Failed(Box<Failure>),
    Finished,
    /// The deadline passed. Holds the inputs that were taken from the sequence but not tried.
    Late(Vec<Content>),
}

impl StageEnd {
    fn failure(self) -> Option<Failure> {
        match self {
            Self::Failed(failure) => Some(*failure),
            _ => None,
        }
    }
}

impl<'a> Search<'a> {
    pub fn new(tester: &'a StressTester<'a>, built_submission: BuiltSubmission<'a>) -> Self {
        Self {
            tester,
            built_submission,
            tried: 0,
            passed: 0,
            near_miss: None,
            secrets: SecretInputs::default(),
            not_failing: HashMap::new(),
            refused: 0,
            last_objection: String::new(),
            small: SmallInputs::default(),
            postponed: VecDeque::new(),
            are_small_inputs_exhausted: false,
            boundaries_tried: 0,
            time_until_boundaries: Duration::ZERO,
            random: RandomInputs::new(),
            random_draws: 0,
            random_tried: 0,
        }
    }

    /// Makes a search whose result may be shown to a student. `cases` are the problem's.
    pub fn spare_secrets(
        &mut self,
        cases: &[Case],
        cases_of_others: &HashSet<Digest>,
    ) -> Result<()> {
        let function = self.tester.problem.function.as_ref();
        self.secrets = SecretInputs::among(cases, function, cases_of_others)?;
        let mut key = Key::new("seeds of a search");
        for case in cases {
            key.part(case.input.digest());
        }
        self.random = RandomInputs::from_large_seed(key.finish());
        Ok(())
    }

    /// Whether there is no input left that has not been tried.
    pub fn is_complete(&self) -> bool {
        self.are_small_inputs_exhausted
            && self.postponed.is_empty()
            && self.tester.skipped_inputs().is_none()
    }

    /// A warning, if few of the inputs that were made could be used.
    pub fn weakness(&self) -> Option<Diagnostic> {
        let is_weak = !self.is_complete() && self.refused > MAX_REFUSED_PER_TRIED * self.tried;
        is_weak.then(|| {
            let message = format!(
                "the validator refused {} new inputs, and only {} could be tried",
                grouped(self.refused),
                grouped(self.tried)
            );
            Diagnostic::warning(message)
                .detail(&self.last_objection)
                .file(&self.tester.problem.folder)
                .help("pass --generator with a program that makes valid inputs")
        })
    }

    /// Records that the program passed an input.
    pub fn note_pass(&mut self, input: &Content) {
        if self.not_failing.len() >= MAX_REMEMBERED
            || self.not_failing.insert(input.digest(), true).is_none()
        {
            self.tried += 1;
            self.passed += 1;
        }
    }

    /// Skips the inputs of cases that the program has already passed. They do not count as tried.
    pub fn skipping(mut self, cases: &[Case]) -> Self {
        self.not_failing
            .extend(cases.iter().map(|case| (case.input.digest(), true)));
        self
    }

    /// Records a failure, and returns it if it is reliable and not secret. A near timeout is kept
    /// as `near_miss` instead.
    pub fn note_failure(&mut self, failure: Failure, stage: Stage) -> Option<Failure> {
        self.tried += 1;
        if self.secrets.holds(&failure.case) {
            return None;
        }
        if !self
            .built_submission
            .is_near_timeout(&failure.checked_run.run_result)
        {
            return Some(failure);
        }
        self.near_miss.get_or_insert((failure, stage));
        None
    }

    pub fn first_small_inputs(&mut self, deadline: Instant) -> Result<Option<Failure>> {
        self.small_inputs(
            FIRST_SMALL_INPUTS.saturating_sub(self.tried as usize),
            deadline,
        )
    }

    /// Tries inputs that are known to be worth trying.
    pub fn try_known_inputs(&mut self, inputs: &[Content]) -> Result<Option<Failure>> {
        let mut inputs = inputs.iter().cloned().map(|input| Ok(Some(input)));
        Ok(self.try_inputs(&mut inputs, Stage::Cases, None)?.failure())
    }

    /// Tries boundary inputs, then alternates between random inputs and more small ones. Boundary
    /// inputs are large, so they get at most a third of the time.
    pub fn explore(&mut self, deadline: Instant) -> Result<Option<(Failure, Stage)>> {
        while Instant::now() < deadline && !self.is_complete() {
            let started = Instant::now();
            let left = deadline.saturating_duration_since(started);
            if self.time_until_boundaries.is_zero() {
                if let Some(failure) = self.boundaries(started + left / 3)? {
                    return Ok(Some((failure, Stage::Boundaries)));
                }
                self.time_until_boundaries = 2 * started.elapsed();
            }
            let started = Instant::now();
            let turn = TURN.min(left / 2);
            let end_of = |turn: Duration| deadline.min(Instant::now() + turn.max(TURN / 10));
            if let Some(failure) = self.random_inputs(end_of(turn))? {
                return Ok(Some((failure, Stage::Random)));
            }
            if let Some(failure) = self.small_inputs(usize::MAX, end_of(turn / 2))? {
                return Ok(Some((failure, Stage::Small)));
            }
            self.time_until_boundaries =
                self.time_until_boundaries.saturating_sub(started.elapsed());
        }
        Ok(None)
    }

    fn small_inputs(&mut self, limit: usize, deadline: Instant) -> Result<Option<Failure>> {
        let Some(description) = &self.tester.description else {
            return Ok(None);
        };
        let mut small = std::mem::take(&mut self.small);
        let mut postponed = std::mem::take(&mut self.postponed);
        let mut taken = 0;
        let mut is_out = self.are_small_inputs_exhausted;
        let mut inputs = std::iter::from_fn(|| {
            let input = match postponed.pop_front() {
                Some(input) => Some(input),
                None if taken >= limit || is_out => return None,
                None => {
                    let step = small.step(description);
                    is_out = step.is_none();
                    step?.map(|input| Content::from_bytes(&input.text))
                }
            };
            taken += usize::from(input.is_some());
            Some(Ok(input))
        });
        let stage_end = self.try_inputs(&mut inputs, Stage::Small, Some(deadline))?;
        if let StageEnd::Late(untried) = &stage_end {
            postponed.extend(untried.iter().cloned());
        }
        // After a failure, the rest of its batch has not been tried.
        self.are_small_inputs_exhausted = is_out && !matches!(stage_end, StageEnd::Failed(_));
        self.small = small;
        self.postponed = postponed;
        Ok(stage_end.failure())
    }

    fn boundaries(&mut self, deadline: Instant) -> Result<Option<Failure>> {
        let Some(description) = self
            .tester
            .description
            .as_ref()
            .filter(|_| self.tester.draws_inputs)
        else {
            return Ok(None);
        };
        let mut taken = self.boundaries_tried;
        let mut inputs = random_inputs::boundaries(description, taken)
            .inspect(|_| taken += 1)
            .map(Ok);
        let stage_end = self.try_inputs(&mut inputs, Stage::Boundaries, Some(deadline))?;
        drop(inputs);
        self.boundaries_tried = match &stage_end {
            StageEnd::Late(untried) => taken - untried.len(),
            _ => taken,
        };
        Ok(stage_end.failure())
    }

    fn random_inputs(&mut self, deadline: Instant) -> Result<Option<Failure>> {
        let tester = self.tester;
        let before = self.tried;
        let mut random = std::mem::replace(&mut self.random, RandomInputs::new());
        let mut draws = 0;
        let mut drawn = HashSet::new();
        let mut inputs = std::iter::repeat_with(|| random.draw(tester)).inspect(|input| {
            draws += 1;
            drawn.extend(input.iter().flatten().map(Content::digest));
        });
        let stage_end = self.try_inputs(&mut inputs, Stage::Random, Some(deadline))?;
        self.random = random;
        self.random_draws += draws;
        self.random_tried += self.tried - before;
        // A generator with few inputs works, even if the cases already have them all.
        drawn.retain(|input| self.not_failing.get(input) == Some(&true));
        self.random_tried += u64::from(drawn.len() > 1);
        let is_broken = !tester.draws_inputs
            && tester
                .generators
                .iter()
                .any(|(_, command)| !command.may_fail)
            && self.random_tried == 0
            && tester.skipped_inputs().is_none()
            && self.random_draws >= MAX_FAILED_DRAWS;
        if is_broken {
            let message = format!(
                "the generator made no new, valid input in {} runs",
                self.random_draws
            );
            return Err(Diagnostic::bad_input(message)
                .detail(&self.last_objection)
                .file(&tester.generators[0].1.generator)
                .help("have it print a valid input that depends on {seed}"));
        }
        Ok(stage_end.failure())
    }

    /// Tries inputs in order, in growing batches, up to the first reliable failure. A `None` in the
    /// sequence only lets the deadline be checked.
    fn try_inputs(
        &mut self,
        inputs: &mut dyn Iterator<Item = Result<Option<Content>>>,
        stage: Stage,
        deadline: Option<Instant>,
    ) -> Result<StageEnd> {
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let mut length = rayon::current_num_threads();
        let mut is_finished = false;
        while !is_finished {
            let mut batch = Vec::<Content>::new();
            let mut bytes = 0;
            let started = Instant::now();
            // If inputs are slow to make, try a short batch before making more.
            while batch.is_empty()
                || (batch.len() < length && bytes < MAX_BATCH_BYTES && started.elapsed() < TURN / 8)
            {
                if is_late() {
                    if batch.is_empty() {
                        return Ok(StageEnd::Late(batch));
                    } else {
                        break;
                    }
                }
                let Some(input) = inputs.next().transpose()? else {
                    is_finished = true;
                    break;
                };
                let is_new = |input: &Content| {
                    !self.not_failing.contains_key(&input.digest()) && !batch.contains(input)
                };
                if let Some(input) = input.filter(is_new) {
                    bytes += input.len();
                    batch.push(input);
                }
            }
            let built_submission = self.built_submission;
            // A batch that stopped at a secret failure would leave its other inputs untried.
            let is_last = |probe: &Probe| match probe {
                Probe::Failed(failure) if self.secrets.holds(&failure.case) => false,
                _ => probe.is_clear_failure(built_submission),
            };
            // Allow a moment past the deadline, or an input that is slow to make would never be
            // tried.
            let grace =
                deadline.map(|deadline| deadline.max(Instant::now() + Duration::from_millis(2)));
            let probes = self
                .tester
                .try_all(built_submission, &batch, grace, is_last)?;
            let untried = batch.split_off(probes.len());
            for (input, probe) in batch.iter().zip(probes) {
                match probe {
                    Probe::Passed => self.note_pass(input),
                    Probe::Skipped => {}
                    Probe::Invalid(reason) => {
                        self.refused += 1;
                        self.last_objection = reason;
                        if self.not_failing.len() < MAX_REMEMBERED {
                            self.not_failing.insert(input.digest(), false);
                        }
                    }
                    Probe::Failed(failure) => {
                        if let Some(failure) = self.note_failure(*failure, stage) {
                            return Ok(StageEnd::Failed(Box::new(failure)));
                        }
                    }
                }
            }
            if !untried.is_empty() {
                return Ok(StageEnd::Late(untried));
            }
            length = (length * 2).min(MAX_BATCH_LEN);
        }
        Ok(StageEnd::Finished)
    }
}
