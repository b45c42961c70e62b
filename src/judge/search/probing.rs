//! Trying a program on new inputs. Each goes through the validator, the reference solution, the
//! program and the checker.

use std::time::{Duration, Instant};

use super::StressTester;
use super::shared::SearchCache;
use crate::judge::check::{CheckerInput, CheckerResult, ValidatorProgram};
use crate::judge::{BuiltSubmission, CheckedRun};
use crate::problem::{Case, Visibility};
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::excerpt::Excerpt;
use crate::support::parallel::{self, Slicing};
use crate::support::text;
use crate::support::verdict::Verdict;

/// The case name given to an input that a search found.
const FOUND: &str = "counterexample";
const FOUND_IN_ERRORS: &str = "an input that was tried";
/// Slices are longer than in judging, because an input takes up to four runs.
const SLICING: Slicing = Slicing {
    longest: 100,
    quick: Duration::from_millis(12),
};

/// The result of trying a program on one input.
pub enum Probe {
    /// The validator program gave this reason.
    Invalid(String),
    /// The reference solution is too slow for the input.
    Skipped,
    Passed,
    Failed(Box<Failure>),
}

impl Probe {
    /// Whether the program failed in a way that another run would repeat.
    pub fn is_clear_failure(&self, built_submission: BuiltSubmission) -> bool {
        matches!(self, Self::Failed(failure) if !built_submission.is_near_timeout(&failure.checked_run.run_result))
    }
}

pub struct Failure {
    pub case: Case,
    pub checked_run: CheckedRun,
}

impl Failure {
    pub fn verdict(&self) -> Verdict {
        self.checked_run.run_result.verdict
    }
}

impl StressTester<'_> {
    /// Tries the inputs in parallel. The results end with the first for which `is_last` holds, or
    /// early at the deadline. The inputs must already meet the description, if there is one.
    pub fn try_all(
        &self,
        built_submission: BuiltSubmission<'_>,
        inputs: &[Content],
        deadline: Option<Instant>,
        is_last: impl Fn(&Probe) -> bool + Sync,
    ) -> Result<Vec<Probe>> {
        self.try_all_with(
            self.shared.as_ref(),
            built_submission,
            inputs,
            deadline,
            is_last,
        )
    }

    /// As [`Self::try_all`], with another cache of answers and checker results.
    pub fn try_all_with(
        &self,
        shared: Option<&SearchCache>,
        built_submission: BuiltSubmission<'_>,
        inputs: &[Content],
        deadline: Option<Instant>,
        is_last: impl Fn(&Probe) -> bool + Sync,
    ) -> Result<Vec<Probe>> {
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let ends =
            |probe: &Option<Result<Probe>>| !matches!(probe, Some(Ok(probe)) if !is_last(probe));
        let work = |inputs: &[Content]| {
            let mut probes = Vec::new();
            let goes_on = |probe| {
                probes.push(Some(probe));
                !(probes.last().is_some_and(ends) || is_late())
            };
            if is_late() {
                probes.push(None)
            } else {
                let failed = self
                    .try_some(shared, built_submission, inputs, goes_on)
                    .err();
                probes.extend(failed.map(|error| Some(Err(error))));
            }
            probes
        };
        let probes = parallel::map_slices_until(inputs, SLICING, work, ends);
        probes.into_iter().flatten().collect()
    }

    /// Tries some of the first inputs, and passes each result to `goes_on` until it returns false.
    /// There is always at least one result or an error.
    fn try_some(
        &self,
        shared: Option<&SearchCache>,
        built_submission: BuiltSubmission<'_>,
        inputs: &[Content],
        mut goes_on: impl FnMut(Result<Probe>) -> bool,
    ) -> Result<()> {
        let (cases, last) = self.prepare(shared, inputs)?;
        let mut rest = &cases[..];
        while !rest.is_empty() {
            let check = |checker_inputs: &[CheckerInput]| self.check(shared, checker_inputs);
            for checked_run in
                built_submission.try_some(self.problem, &self.checker, rest, check)?
            {
                if !goes_on(self.probe(&rest[0], checked_run)) {
                    return Ok(());
                }
                rest = &rest[1..];
            }
        }
        last.map(goes_on);
        Ok(())
    }

    /// Validates and answers some of the first inputs. Returns their cases, and the result for the
    /// next input if it was invalid or could not be answered.
    pub(super) fn prepare(
        &self,
        shared: Option<&SearchCache>,
        inputs: &[Content],
    ) -> Result<(Vec<Case>, Option<Result<Probe>>)> {
        let case = |input: &Content, answer| Case {
            name: FOUND.to_owned(),
            input: input.clone(),
            answer,
            visibility: Visibility::Secret,
        };
        let known = |input: &Content| shared?.answer(input);
        let share = |input: &Content, answer: Option<&Content>| {
            shared.inspect(|shared| shared.keep_answer(input, answer));
        };
        let brute_force = self.brute_force.as_ref();
        let is_within_reach =
            |input: &&Content| brute_force.is_none_or(|slow| !slow.rules_out(input));
        let inputs = &inputs[..inputs.iter().take_while(is_within_reach).count()];
        if inputs.is_empty() {
            return Ok((Vec::new(), Some(Ok(Probe::Skipped))));
        }
        if let Some(None) = known(&inputs[0]) {
            return Ok((Vec::new(), Some(Ok(Probe::Invalid(String::new())))));
        }
        let mut cases: Vec<_> = inputs
            .iter()
            .map_while(|input| Some(case(input, known(input)??)))
            .collect();
        if !cases.is_empty() {
            return Ok((cases, None));
        }
        let mut valid = Vec::new();
        let mut last = None;
        for input in inputs {
            let objection = |program: &ValidatorProgram| {
                program.objection(FOUND_IN_ERRORS, input, self.problem.setup(FOUND))
            };
            let objection = self.validator.as_ref().map_or(Ok(None), objection);
            match objection
                .map_err(|error| with_input(error, input))
                .transpose()
            {
                None => valid.push(input),
                Some(objection) => {
                    share(input, None);
                    last = Some(objection.map(Probe::Invalid));
                    break;
                }
            }
        }
        // Answer every validated input, or the validator's work on the rest would be repeated.
        while cases.len() < valid.len() && (cases.is_empty() || self.validator.is_some()) {
            for answer in self.reference.answers(
                FOUND_IN_ERRORS,
                &valid[cases.len()..],
                self.problem.setup(FOUND),
            )? {
                let input = valid[cases.len()];
                match answer {
                    Ok(answer) => {
                        share(input, Some(&answer));
                        cases.push(case(input, answer));
                    }
                    Err(unanswered) => {
                        let probe = match brute_force.filter(|_| unanswered.is_over_a_limit) {
                            Some(brute_force) => {
                                brute_force.note_too_long(input);
                                Ok(Probe::Skipped)
                            }
                            None => Err(with_input(unanswered.error, input)),
                        };
                        return Ok((cases, Some(probe)));
                    }
                }
            }
        }
        Ok((cases, last))
    }

    fn check(
        &self,
        shared: Option<&SearchCache>,
        checker_inputs: &[CheckerInput],
    ) -> Result<Vec<CheckerResult>> {
        let Some(shared) = shared.filter(|_| self.checker.accepts_many_answers()) else {
            return self.checker.check_without_cache(checker_inputs);
        };
        let known: Vec<_> = checker_inputs
            .iter()
            .map(|checker_input| shared.checker_result(checker_input))
            .collect();
        let unchecked = checker_inputs
            .iter()
            .zip(&known)
            .filter(|(_, known)| known.is_none());
        let unchecked: Vec<_> = unchecked.map(|(checker_input, _)| *checker_input).collect();
        let mut new = self
            .checker
            .check_without_cache(&unchecked)?
            .into_iter()
            .zip(&unchecked);
        let mut next = || {
            new.next().map(|(checker_result, checker_input)| {
                shared.keep_checker_result(checker_input, checker_result)
            })
        };
        Ok(known
            .into_iter()
            .filter_map(|known| known.or_else(&mut next))
            .collect())
    }

    fn probe(&self, case: &Case, checked_run: CheckedRun) -> Result<Probe> {
        match checked_run.run_result.verdict {
            Verdict::Accepted => Ok(Probe::Passed),
            Verdict::JudgeError => {
                let error = Diagnostic::harness_error(format!(
                    "on {FOUND_IN_ERRORS}, {}",
                    checked_run.run_result.message
                ));
                let output = checked_run
                    .detail
                    .map(|detail| format!("the output:\n{}", detail.output.text));
                let error = error
                    .detail(output.unwrap_or_default())
                    .file(&self.problem.folder);
                let help = format!("correct the checker, or {}", text::path(self.reference()));
                Err(with_input(error.help(help), &case.input))
            }
            _ => Ok(Probe::Failed(Box::new(Failure {
                case: case.clone(),
                checked_run,
            }))),
        }
    }
}

/// Adds the input to an error, since the input is in no file that the user could open.
fn with_input(error: Diagnostic, input: &Content) -> Diagnostic {
    let shown = Excerpt::start(input)
        .map(|start| start.text)
        .unwrap_or_default();
    let before = error.detail.clone().unwrap_or_default();
    error.detail(format!("the input:\n{shown}{before}"))
}
