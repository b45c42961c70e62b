//! `hack --exhaustive`: every input in order, in batches, with a bookmark after each.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FoundFailure, SearchEnd};
use crate::judge::BuiltSubmission;
use crate::judge::search::{AnswerBlock, Failure, Overrides, Probe, Proof, Stage, StressTester};
use crate::problem::Problem;
use crate::problem::input::{Description, InputCount, Odometer};
use crate::program::runner::Event;
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Key;
use crate::support::text::grouped;

const MAX_INPUTS: u64 = 100_000_000;
const MAX_BATCH_BYTES: usize = 16 << 20;
/// The target time for one batch, which is about how much work an interruption loses.
const TIME_FOR_A_BATCH: Duration = Duration::from_secs(2);
const MAX_LISTED: usize = 20;

/// The options of an exhaustive search.
#[derive(Clone, Copy)]
pub struct Sweep {
    /// Whether to go on after a failure.
    pub counts_all: bool,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    /// How many inputs the description allows.
    pub domain: u64,
    pub passed: u64,
    pub failed: u64,
    /// How many inputs the validator program refused.
    pub invalid: u64,
    /// How many of the passed, failed and invalid inputs an earlier run had already counted.
    pub resumed: u64,
    /// The number of failures with each verdict.
    pub failures: BTreeMap<String, u64>,
    pub first_failing_inputs: Vec<String>,
    pub counts_all: bool,
}

impl Tally {
    pub fn settled(&self) -> u64 {
        self.passed + self.failed + self.invalid
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Bookmark {
    odometer: Odometer,
    tally: Tally,
    /// How many inputs passed before the first that failed.
    passed_at_first: u64,
}

/// Counts the inputs. It is an error if there are none, or too many to try.
pub fn domain(problem: &Problem, overrides: &Overrides) -> Result<u64> {
    let Some(description) = overrides.narrowed.as_ref().or(problem.description()) else {
        let message = format!(
            "{} does not describe its input, so it cannot be enumerated",
            problem.name
        );
        return Err(Diagnostic::bad_input(message)
            .file(&problem.folder)
            .help("add `input` to its problem.toml, or leave out --exhaustive"));
    };
    let (message, help) = match description.count_inputs(MAX_INPUTS) {
        InputCount::Exactly(count @ 1..=MAX_INPUTS) => return Ok(count),
        InputCount::Exactly(0) => (
            format!("no input of {} is within these bounds", problem.name),
            "widen them",
        ),
        InputCount::Unknown => (
            format!(
                "the rules of {} refuse nearly all values within its bounds, so its inputs take too long to find",
                problem.name
            ),
            "tighten the bounds, like --where 'A <= 100', or leave out --exhaustive",
        ),
        size => (
            format!(
                "{} has {size} inputs here, and --exhaustive takes at most {}",
                problem.name,
                grouped(MAX_INPUTS)
            ),
            "narrow them, like --where 'N <= 5; 0 <= A <= 3', or leave out --exhaustive",
        ),
    };
    Err(Diagnostic::bad_input(message).help(help))
}

impl Sweep {
    pub(super) fn run(
        self,
        tester: &StressTester<'_>,
        built_submission: BuiltSubmission<'_>,
        domain: u64,
        budget: Option<Duration>,
    ) -> Result<(SearchEnd, Tally)> {
        let description = tester.description.as_deref().expect("it has a domain");
        let key = Key::new("sweep")
            .part(tester.key())
            .part(built_submission.key())
            .finish();
        // The table is opened for each use, because it is only written when dropped.
        let bookmarks = || {
            tester
                .runner
                .results::<Bookmark>(Key::new("bookmark").part(key))
        };
        let is_of_use = |earlier: &Bookmark| self.counts_all || earlier.tally.failed == 0;
        let earlier = bookmarks().get(key);
        // A run without --all must not overwrite the counts of a run with --all.
        let may_replace = earlier.as_ref().is_none_or(is_of_use);
        let mut bookmark = earlier.filter(is_of_use).unwrap_or_default();
        bookmark.tally.domain = domain;
        bookmark.tally.counts_all = self.counts_all;
        bookmark.tally.resumed = bookmark.tally.settled();
        let mut first = None;
        if let Some(input) = bookmark.tally.first_failing_inputs.first() {
            let again = tester.try_all(
                built_submission,
                &[Content::from_bytes(input.as_bytes())],
                None,
                |_| true,
            )?;
            match again.into_iter().next() {
                Some(Probe::Failed(failure)) => first = Some(*failure),
                // The recorded failure did not recur, so start again.
                _ => {
                    bookmark = Bookmark {
                        tally: Tally {
                            domain,
                            counts_all: true,
                            ..Tally::default()
                        },
                        ..Bookmark::default()
                    }
                }
            }
        }

        let started = Instant::now();
        let deadline = budget.map(|budget| started + budget);
        if let Some(deadline) = deadline {
            built_submission.finish_by(deadline);
        }
        let mut length = rayon::current_num_threads();
        let mut pace = None::<f64>;
        let mut open_block = None;
        while bookmark.tally.settled() < domain && (self.counts_all || first.is_none()) {
            let before = bookmark.odometer.clone();
            let batch_started = Instant::now();
            let mut block =
                open_block.unwrap_or_else(|| AnswerBlock::open(tester, bookmark.tally.settled()));
            let inputs = take(
                &mut bookmark.odometer,
                description,
                length.min(block.room()),
            );
            let is_last = |probe: &Probe| !self.counts_all && matches!(probe, Probe::Failed(_));
            let known = block.recall(&inputs);
            let probes =
                tester.try_all_with(Some(&known), built_submission, &inputs, deadline, is_last)?;
            let done = probes.len();
            block.keep(&inputs, &known);
            open_block = block.advance(done);
            if done < inputs.len() {
                bookmark.odometer = before;
                take(&mut bookmark.odometer, description, done);
            }
            if done == 0 {
                break;
            }
            probes
                .into_iter()
                .for_each(|probe| bookmark.record(probe, &mut first));
            // Without --all, the bookmark stays before the failure, so the next run finds it again.
            if may_replace && (self.counts_all || first.is_none()) {
                bookmarks().insert(key, bookmark.clone());
            }
            let latest = batch_started.elapsed().as_secs_f64() / done as f64;
            let smoothed = pace.map_or(latest, |pace| (pace + latest) / 2.0);
            pace = Some(smoothed);
            let fitting = (TIME_FOR_A_BATCH.as_secs_f64() / latest) as usize;
            length = fitting.min(length * 8).max(rayon::current_num_threads());
            let done = bookmark.tally.settled();
            tester.runner.notify(Event::Advanced {
                done,
                total: domain,
                unit: "inputs",
                left: Duration::try_from_secs_f64(smoothed * domain.saturating_sub(done) as f64)
                    .ok(),
            });
        }
        let Bookmark {
            tally,
            passed_at_first,
            ..
        } = bookmark;
        if tally.invalid == domain {
            let message = format!(
                "the validator refused every one of the {} inputs",
                grouped(domain)
            );
            return Err(Diagnostic::bad_input(message)
                .file(&tester.problem.folder)
                .help("correct the validator, or widen the bounds"));
        }
        let search_end = SearchEnd {
            warning: None,
            tried: tally.passed + tally.failed,
            passed: passed_at_first,
            is_complete: tally.settled() == domain,
            found: first.map(|failure| FoundFailure {
                original_bytes: failure.case.input.len(),
                proof: Proof {
                    is_complete: !built_submission.is_near_timeout(&failure.checked_run.run_result),
                    passed: passed_at_first,
                },
                failure,
                stage: Stage::Exhaustive,
                ran_out_of_time: false,
            }),
        };
        Ok((search_end, tally))
    }
}

fn take(odometer: &mut Odometer, description: &Description, limit: usize) -> Vec<Content> {
    let mut inputs = Vec::with_capacity(limit);
    let mut bytes = 0;
    while inputs.len() < limit && bytes < MAX_BATCH_BYTES {
        let Some(step) = odometer.step(description) else {
            break;
        };
        if let Some(input) = step {
            bytes += input.text.len();
            inputs.push(Content::from_bytes(&input.text));
        }
    }
    inputs
}

impl Bookmark {
    fn record(&mut self, probe: Probe, first: &mut Option<Failure>) {
        let tally = &mut self.tally;
        match probe {
            Probe::Passed => tally.passed += 1,
            Probe::Invalid(_) | Probe::Skipped => tally.invalid += 1,
            Probe::Failed(failure) => {
                tally.failed += 1;
                *tally
                    .failures
                    .entry(failure.verdict().to_string())
                    .or_default() += 1;
                if tally.first_failing_inputs.len() < MAX_LISTED {
                    let input = failure.case.input.head(u64::MAX).unwrap_or_default();
                    tally
                        .first_failing_inputs
                        .push(String::from_utf8_lossy(&input).into_owned());
                }
                if first.is_none() {
                    *first = Some(*failure);
                    self.passed_at_first = tally.passed;
                }
            }
        }
    }
}
