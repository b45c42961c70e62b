//! Sharing a budget among the programs that passed the cases, to find an input against each.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::judge::BuiltSubmission;
use crate::judge::search::{Failure, Search, StressTester};
use crate::problem::Case;
use crate::program::runner::Event;
use crate::support::content::Content;
use crate::support::diagnostic::Result;
use crate::support::parallel;

/// Each round takes the remaining time divided by its number here. Most wrong programs fail in the
/// short first round, which leaves more time for the others.
const ROUNDS: [u32; 4] = [6, 3, 2, 1];
const MIN_SHRINK_TIME: Duration = Duration::from_secs(4);

pub struct Hunted<'a> {
    pub search: Search<'a>,
    pub failure: Option<Failure>,
}

/// Searches against each survivor within the budget. The results are in the order of `survivors`.
pub fn hunt<'a>(
    tester: &'a StressTester<'a>,
    survivors: &[BuiltSubmission<'a>],
    cases: &[Case],
    budget: Duration,
) -> Result<Vec<Hunted<'a>>> {
    let start = |&built_submission| {
        Mutex::new(Hunted {
            search: Search::new(tester, built_submission).beyond(cases),
            failure: None,
        })
    };
    let all: Vec<_> = survivors.iter().map(start).collect();
    let hunt = Hunt {
        tester,
        known: Mutex::default(),
        started: Instant::now(),
        budget,
    };
    // A last round with no time only tries each program on the inputs that broke the others.
    for share in ROUNDS.map(Some).into_iter().chain([None]) {
        let is_open = |one: &&Mutex<Hunted>| one.lock().unwrap().failure.is_none();
        let open: Vec<_> = all.iter().filter(is_open).collect();
        let at_once = rayon::current_num_threads().min(open.len());
        let turn =
            share.map(|share| hunt.left() / share * at_once as u32 / open.len().max(1) as u32);
        parallel::try_map(&open, |one| {
            hunt.take_turn(&mut one.lock().unwrap(), turn.unwrap_or_default())
        })?;
    }
    Ok(all
        .into_iter()
        .map(|one| one.into_inner().unwrap())
        .collect())
}

struct Hunt<'a> {
    tester: &'a StressTester<'a>,
    /// Inputs that have broken some program, the shortest first.
    known: Mutex<Vec<Content>>,
    started: Instant,
    budget: Duration,
}

impl Hunt<'_> {
    fn left(&self) -> Duration {
        self.budget.saturating_sub(self.started.elapsed())
    }

    fn take_turn(&self, hunted: &mut Hunted, turn: Duration) -> Result<()> {
        let known = self.known.lock().unwrap().clone();
        hunted.failure = hunted.search.these(&known)?;
        let turn = turn.min(self.left());
        if hunted.failure.is_none() && !turn.is_zero() {
            hunted.failure = self.look(&mut hunted.search, turn)?;
        }
        hunted.search.built_submission.release_instances();
        self.tester.runner.notify(Event::Advanced {
            done: (self.budget - self.left()).as_secs(),
            total: self.budget.as_secs(),
            unit: "seconds of searching",
            left: None,
        });
        Ok(())
    }

    fn look(&self, search: &mut Search, turn: Duration) -> Result<Option<Failure>> {
        let started = Instant::now();
        let found = match search.first_small_inputs(started + turn / 3)? {
            None => search.onward(started + turn)?.map(|(failure, _)| failure),
            small => small,
        };
        let Some(failure) = found else {
            return Ok(None);
        };
        let deadline = Instant::now() + turn.max(MIN_SHRINK_TIME.min(self.budget));
        let failure = search.shrink(failure, deadline)?;
        let (failure, _) = search.prove(failure, deadline)?;
        let mut known = self.known.lock().unwrap();
        if !known.contains(&failure.case.input) {
            known.push(failure.case.input.clone());
            known.sort_by_cached_key(|input| (input.len(), input.inline().map(Vec::from)));
        }
        Ok(Some(failure))
    }
}
