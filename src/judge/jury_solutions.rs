//! Building and judging the jury's solutions.

use super::{Judge, Judgement, StopPolicy, Submission};
use crate::problem::{Bound, Expectation, Problem, Solution};
use crate::program::runner::{Event, Runner};
use crate::support::diagnostic::Result;
use crate::support::parallel;
use crate::support::verdict::Verdict;

/// Each solution with its build, or with the reason why it cannot be run on this machine.
pub struct JurySolutions<'a>(pub Vec<(&'a Solution, Result<Submission, String>)>);

impl<'a> JurySolutions<'a> {
    pub fn build(runner: &Runner, problem: &Problem, solutions: &'a [Solution]) -> Result<Self> {
        let build = |solution: &'a Solution| {
            let source = problem.runnable_solution(runner, solution)?;
            Ok((
                solution,
                match source {
                    Ok(source) => {
                        let mut submission =
                            Submission::build(runner, problem, solution.name.clone(), source)?;
                        submission.explains_failure = solution.permitted == [Verdict::Accepted];
                        Ok(submission)
                    }
                    Err(reason) => Err(reason),
                },
            ))
        };
        parallel::try_map(solutions, build).map(Self)
    }

    /// Judges each solution that can be run. It gets at least the cases that `judge`'s stop policy
    /// allows, and more if its expectations need them.
    pub fn judge(&mut self, judge: Judge<'_>) -> Result<Vec<(&'a Solution, Judgement)>> {
        let early = self.derive_time_limit(judge)?;
        let with_early_judgements = self.0.iter().zip(early);
        let runnable = with_early_judgements.filter_map(|((solution, built), early)| {
            Some((*solution, built.as_ref().ok()?, early))
        });
        let mut runnable = Vec::from_iter(runnable.enumerate());
        let waiting = runnable.iter().filter(|(_, (.., early))| early.is_none());
        judge
            .runner
            .notify(Event::CasesQueued(waiting.count() * judge.cases.len()));
        // Start the solutions that time out first. Started last, they would leave other cores idle.
        runnable.sort_by_key(|(_, (solution, ..))| !solution.has_bound(Bound::Upper));
        let mut judged = parallel::try_map(&runnable, |(index, (solution, submission, early))| {
            let judgement = early
                .clone()
                .map_or_else(|| judge.solution(solution, submission), Ok)?;
            Ok((*index, (*solution, judgement)))
        })?;
        judged.sort_by_key(|(index, _)| *index);
        Ok(judged.into_iter().map(|(_, pair)| pair).collect())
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
        } else if solution
            .expectations
            .iter()
            .any(|expectation| expectation.verdicts.is_some())
        {
            let all_cases = self.stop_policy == StopPolicy::AllCases;
            StopPolicy::EveryGroup
                .or_all(all_cases)
                .enough_for(&self.problem.scoring)
        } else {
            self.stop_policy.enough_for(&self.problem.scoring)
        };
        Judge {
            stop_policy,
            ..*self
        }
        .judge(submission)
    }
}
