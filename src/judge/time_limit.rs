//! A problem's own solutions, and the time limit that they set if the problem gives none.

use std::time::Duration;

use super::{Extent, Judge, Judgement, Submission};
use crate::cases::{self, Case};
use crate::check::Checker;
use crate::diagnostic::{Diagnostic, Result};
use crate::harness::{Event, Harness};
use crate::limits::Time;
use crate::parallel;
use crate::problem::{Bound, Demand, Problem, Solution};
use crate::verdict::Verdict;

/// Solutions, built. One that cannot be run here has the reason in its place.
pub struct Entrants<'a, 'h>(pub Vec<(&'a Solution, Result<Submission<'h>, String>)>);

impl<'a, 'h> Entrants<'a, 'h> {
    pub fn build(
        harness: &'h Harness<'h>,
        problem: &Problem,
        solutions: &'a [Solution],
    ) -> Result<Self> {
        let build = |solution: &'a Solution| {
            let source = problem
                .read_solution(solution, harness.languages)?
                .and_then(|source| {
                    let installed = harness.toolchain(&source.language);
                    installed.map(|_| source).map_err(|missing| missing.message)
                });
            Ok((
                solution,
                match source {
                    Ok(source) => Ok(Submission::build(
                        harness,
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
    pub fn judge(&mut self, judge: Judge<'_, 'h>) -> Result<Vec<(&'a Solution, Judgement)>> {
        let early = self.derive_time_limit(judge)?;
        let both = self.0.iter().zip(early);
        let runnable = both.filter_map(|((solution, built), early)| {
            Some((*solution, built.as_ref().ok()?, early))
        });
        let runnable = Vec::from_iter(runnable);
        let waiting = runnable
            .iter()
            .filter(|(.., early)| early.is_none())
            .count();
        (judge.harness.listener)(Event::CasesQueued(waiting * judge.cases.len()));
        parallel::try_map(&runnable, |(solution, submission, early)| {
            let judgement = early
                .clone()
                .map_or_else(|| judge.solution(solution, submission), Ok)?;
            Ok((*solution, judgement))
        })
    }

    /// Returns the judgements made on the way that hold under the limit too.
    fn derive_time_limit(&mut self, judge: Judge<'_, 'h>) -> Result<Vec<Option<Judgement>>> {
        let (harness, problem) = (judge.harness, judge.problem);
        let margins = problem
            .limits
            .margins
            .filter(|_| needs_solutions(harness, problem));
        let Some((factor, step)) =
            margins.and_then(|margins| Some((margins.over_accepted, margins.step?)))
        else {
            return Ok(vec![None; self.0.len()]);
        };
        let mut measured = parallel::try_map(&self.0, |(solution, built)| {
            let is_timed = |case: &&Case| {
                solution
                    .demands
                    .iter()
                    .any(|own| is_lower(own) && own.covers(&case.name))
            };
            let cases = Vec::from_iter(judge.cases.iter().filter(is_timed).cloned());
            let Some(submission) = built.as_ref().ok().filter(|_| !cases.is_empty()) else {
                return Ok(None);
            };
            (harness.listener)(Event::CasesQueued(cases.len()));
            let judgement = Judge {
                cases: &cases,
                ..judge
            }
            .solution(solution, submission)?;
            Ok(Some((judgement, cases.len() == judge.cases.len())))
        })?;
        let trials = measured
            .iter()
            .flatten()
            .flat_map(|(judgement, _)| &judgement.cases)
            .map(|case| &case.trial);
        let finished = trials.filter(|trial| trial.verdict != Verdict::TimeLimitExceeded);
        let slowest = finished.map(|trial| trial.cpu()).max().ok_or_else(|| {
            let message = format!(
                "{} gives no time limit, and no solution that would set one can be run here",
                problem.name
            );
            (Diagnostic::bad_input(message).file(&problem.folder))
                .help("pass --time-limit, or add an accepted solution")
        })?;
        let time = derived(slowest, factor, step);
        problem.limits.settle_time(time);
        for submission in self.0.iter_mut().flat_map(|(_, built)| built) {
            submission.limits.time = time;
        }
        let whole = |(mut judgement, is_whole): (Judgement, bool)| {
            judgement.limits.time = time;
            is_whole.then_some(judgement)
        };
        Ok(measured.drain(..).map(|own| own.and_then(whole)).collect())
    }
}

impl<'h> Judge<'_, 'h> {
    fn solution(&self, solution: &Solution, submission: &Submission<'h>) -> Result<Judgement> {
        let extent = match self.problem.package {
            _ if solution.demands.iter().any(Demand::needs_every_case) => Extent::AllCases,
            Some(_) => self.extent.enough_for(&self.problem.scoring),
            None => self.extent,
        };
        Judge { extent, ..*self }.judge(submission)
    }
}

fn is_lower(demand: &Demand) -> bool {
    demand.bound == Some(Bound::Lower)
}

fn derived(slowest: Duration, factor: f64, step: Duration) -> Duration {
    let steps = slowest
        .mul_f64(factor)
        .as_nanos()
        .div_ceil(step.as_nanos())
        .max(1);
    step * u32::try_from(steps).unwrap_or(u32::MAX)
}

/// An exact limit settles it at once.
fn needs_solutions(harness: &Harness, problem: &Problem) -> bool {
    if let Some(exact) = harness
        .settings
        .exact
        .time
        .filter(|_| problem.limits.awaits_time())
    {
        problem.limits.settle_time(exact.0);
    }
    problem.limits.awaits_time()
}

/// To be called before any submission is judged. It warns if the limit may be too low.
pub fn settle_time_limit<'h>(
    harness: &'h Harness<'h>,
    problem: &Problem,
) -> Result<Option<Diagnostic>> {
    if !needs_solutions(harness, problem) {
        return Ok(None);
    }
    let mut solutions = problem.list_solutions(harness.languages)?;
    solutions.retain(|solution| solution.demands.iter().any(is_lower));
    let (entrants, (checker, cases)) = rayon::join(
        || Entrants::build(harness, problem, &solutions),
        || {
            rayon::join(
                || Checker::build(harness, problem),
                || cases::load(harness, problem),
            )
        },
    );
    let judge = Judge {
        harness,
        problem,
        cases: &cases.map_err(Diagnostic::into_obstacle)?.cases,
        checker: &checker?,
        extent: Extent::PastWrongAnswers,
    };
    let mut entrants = entrants?;
    let judged = entrants.derive_time_limit(judge)?;
    let is_unmeasured =
        |((solution, built), judged): &(&(&Solution, Result<_, _>), Option<Judgement>)| {
            let has_failed = judged
                .as_ref()
                .is_some_and(|own| own.verdict != Verdict::Accepted);
            solution.permitted == [Verdict::Accepted] && (built.is_err() || has_failed)
        };
    let unmeasured = entrants.0.iter().zip(judged).find(is_unmeasured);
    Ok(unmeasured.map(|((solution, _), _)| {
        let (time, name) = (Time(problem.limits.base().time), &solution.name);
        let message = format!("the time limit of {time} may be too low: it was derived without {name}, which is not accepted here");
        (Diagnostic::warning(message).file(&solution.path)).help("`juror verify` shows why; --time-limit sets another")
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_derived_limit_is_the_least_multiple_that_leaves_the_margin() {
        for (slowest, factor, step, limit) in [
            (0, 2.0, 1000, 1000),
            (500, 2.0, 1000, 1000),
            (501, 2.0, 1000, 2000),
            (130, 5.0, 250, 750),
        ] {
            let [slowest, step, limit] = [slowest, step, limit].map(Duration::from_millis);
            assert_eq!(derived(slowest, factor, step), limit);
        }
    }
}
