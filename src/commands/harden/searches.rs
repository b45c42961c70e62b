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

pub struct ProgramSearch<'a> {
    pub search: Search<'a>,
    pub failure: Option<Failure>,
}

/// Searches against each survivor within the budget. The results are in the order of `survivors`.
pub fn search_all<'a>(
    tester: &'a StressTester<'a>,
    survivors: &[BuiltSubmission<'a>],
    cases: &[Case],
    budget: Duration,
) -> Result<Vec<ProgramSearch<'a>>> {
    let start = |&built_submission| {
        Mutex::new(ProgramSearch {
            search: Search::new(tester, built_submission).skipping(cases),
            failure: None,
        })
    };
    let all: Vec<_> = survivors.iter().map(start).collect();
    let shared = SharedSearch {
        tester,
        known: Mutex::default(),
        started: Instant::now(),
        budget,
    };
    // A last round with no time only tries each program on the inputs that broke the others.
    for share in ROUNDS.map(Some).into_iter().chain([None]) {
        let is_undecided =
            |program: &&Mutex<ProgramSearch>| program.lock().unwrap().failure.is_none();
        let undecided: Vec<_> = all.iter().filter(is_undecided).collect();
        let at_once = rayon::current_num_threads().min(undecided.len());
        let turn = share
            .map(|share| shared.left() / share * at_once as u32 / undecided.len().max(1) as u32);
        parallel::try_map(&undecided, |program| {
            shared.take_turn(&mut program.lock().unwrap(), turn.unwrap_or_default())
        })?;
    }
    Ok(all
        .into_iter()
        .map(|program| program.into_inner().unwrap())
        .collect())
}

struct SharedSearch<'a> {
    tester: &'a StressTester<'a>,
    /// Inputs that have broken some program, the shortest first.
    known: Mutex<Vec<Content>>,
    started: Instant,
    budget: Duration,
}

impl SharedSearch<'_> {
    fn left(&self) -> Duration {
        self.budget.saturating_sub(self.started.elapsed())
    }

    fn take_turn(&self, program_search: &mut ProgramSearch, turn: Duration) -> Result<()> {
        let known = self.known.lock().unwrap().clone();
        program_search.failure = program_search.search.try_known_inputs(&known)?;
        let turn = turn.min(self.left());
        if program_search.failure.is_none() && !turn.is_zero() {
            program_search.failure = self.find_and_shrink(&mut program_search.search, turn)?;
        }
        program_search.search.built_submission.release_instances();
        self.tester.runner.notify(Event::Advanced {
            done: (self.budget - self.left()).as_secs(),
            total: self.budget.as_secs(),
            unit: "seconds of searching",
            left: None,
        });
        Ok(())
    }

    fn find_and_shrink(&self, search: &mut Search, turn: Duration) -> Result<Option<Failure>> {
        let started = Instant::now();
        let found = match search.first_small_inputs(started + turn / 3)? {
            None => search.explore(started + turn)?.map(|(failure, _)| failure),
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
