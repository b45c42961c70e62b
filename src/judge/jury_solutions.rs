//! A problem's own solutions, built and judged.

use super::{Judge, Judgement, StopPolicy, Submission};
use crate::problem::{Bound, Expectation, Problem, Solution};
use crate::program::runner::{Event, Runner};
use crate::support::diagnostic::Result;
use crate::support::parallel;

/// Solutions, built. One that cannot be run here has the reason in its place.
pub struct JurySolutions<'a>(pub Vec<(&'a Solution, Result<Submission, String>)>);

impl<'a> JurySolutions<'a> {
    pub fn build(runner: &Runner, problem: &Problem, solutions: &'a [Solution]) -> Result<Self> {
        let build = |solution: &'a Solution| {
            let source = problem.runnable_solution(runner, solution)?;
            Ok((
                solution,
                match source {
                    Ok(source) => Ok(Submission::build(
                        runner,
                        problem,
                        solution.name.clone(),
                        source,
                    )?),
                    Err(reason) => Err(reason),
                },
            ))
        };
        parallel::try_map(solutions, build).map(Self)
    }

    /// Judges each that can be run, as far as what is demanded of it needs and at least as far as `judge` goes.
    pub fn judge(&mut self, judge: Judge<'_>) -> Result<Vec<(&'a Solution, Judgement)>> {
        let early = self.derive_time_limit(judge)?;
        let both = self.0.iter().zip(early);
        let runnable = both.filter_map(|((solution, built), early)| {
            Some((*solution, built.as_ref().ok()?, early))
        });
        let mut runnable = Vec::from_iter(runnable.enumerate());
        let waiting = runnable.iter().filter(|(_, (.., early))| early.is_none());
        judge
            .runner
            .notify(Event::CasesQueued(waiting.count() * judge.cases.len()));
        // A timeout is the longest run there is. Started last, it would leave the other cores idle.
        runnable.sort_by_key(|(_, (solution, ..))| !solution.has_bound(Bound::Upper));
        let mut judged = parallel::try_map(&runnable, |(place, (solution, submission, early))| {
            let judgement = early
                .clone()
                .map_or_else(|| judge.solution(solution, submission), Ok)?;
            Ok((*place, (*solution, judgement)))
        })?;
        judged.sort_by_key(|(place, _)| *place);
        Ok(judged.into_iter().map(|(_, own)| own).collect())
    }
}

impl Judge<'_> {
    pub(super) fn solution(
        &self,
        solution: &Solution,
        submission: &Submission,
    ) -> Result<Judgement> {
        let stop_policy = if solution
            .expectations
            .iter()
            .any(Expectation::needs_every_case)
        {
            StopPolicy::AllCases
        } else if self.problem.policy.scores_solutions {
            self.stop_policy.enough_for(&self.problem.scoring)
        } else {
            self.stop_policy
        };
        Judge {
            stop_policy,
            ..*self
        }
        .judge(submission)
    }
}
