//! Deriving a time limit from the jury's solutions, for a problem that gives none.

use std::time::Duration;

use super::{Judge, Judgement, JurySolutions};
use crate::problem::{Bound, Case, Problem, Solution};
use crate::program::runner::{Event, Runner};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::limits::Time;
use crate::support::parallel;
use crate::support::verdict::Verdict;

impl JurySolutions<'_> {
    /// Measures the solutions and sets the time limit. For each solution, returns its judgement if
    /// the measurement covered every case, so that it need not be judged again.
    pub(super) fn derive_time_limit(&mut self, judge: Judge<'_>) -> Result<Vec<Option<Judgement>>> {
        let runner = judge.runner;
        let problem = judge.problem;
        let margins = problem
            .limits
            .margins
            .filter(|_| needs_solutions(runner, problem));
        let Some((factor, step)) =
            margins.and_then(|margins| Some((margins.over_accepted, margins.step?)))
        else {
            return Ok(vec![None; self.0.len()]);
        };
        let mut measured = parallel::try_map(&self.0, |(solution, built)| {
            let is_timed = |case: &&Case| {
                solution.expectations.iter().any(|expectation| {
                    expectation.bound == Some(Bound::Lower) && expectation.covers(&case.name)
                })
            };
            let cases = Vec::from_iter(judge.cases.iter().filter(is_timed).cloned());
            let Some(submission) = built.as_ref().ok().filter(|_| !cases.is_empty()) else {
                return Ok(None);
            };
            runner.notify(Event::CasesQueued(cases.len()));
            let judgement = Judge {
                cases: &cases,
                ..judge
            }
            .solution(solution, submission)?;
            Ok(Some((judgement, cases.len() == judge.cases.len())))
        })?;
        let run_results = measured
            .iter()
            .flatten()
            .flat_map(|(judgement, _)| &judgement.cases)
            .map(|case| &case.run_result);
        let finished =
            run_results.filter(|run_result| run_result.verdict != Verdict::TimeLimitExceeded);
        let slowest = finished
            .map(|run_result| run_result.cpu())
            .max()
            .ok_or_else(|| {
                let message = format!(
                    "{} gives no time limit, and no solution that would set one can be run here",
                    problem.name
                );
                Diagnostic::bad_input(message)
                    .file(&problem.folder)
                    .help("pass --time-limit, or add an accepted solution")
            })?;
        let time = derived(slowest, factor, step);
        problem.limits.set_derived_time(time);
        for submission in self.0.iter_mut().flat_map(|(_, built)| built) {
            submission.limits.time = time;
        }
        let whole = |(mut judgement, is_whole): (Judgement, bool)| {
            judgement.limits.time = time;
            is_whole.then_some(judgement)
        };
        Ok(measured
            .drain(..)
            .map(|measurement| measurement.and_then(whole))
            .collect())
    }
}

fn derived(slowest: Duration, factor: f64, step: Duration) -> Duration {
    let steps = slowest
        .mul_f64(factor)
        .as_nanos()
        .div_ceil(step.as_nanos())
        .max(1);
    step * u32::try_from(steps).unwrap_or(u32::MAX)
}

/// Whether solutions must be run to derive the time limit. If the user gave an exact limit, this
/// sets that limit instead.
pub(super) fn needs_solutions(runner: &Runner, problem: &Problem) -> bool {
    if let Some(exact) = runner
        .options
        .exact
        .time
        .filter(|_| problem.limits.needs_derived_time())
    {
        problem.limits.set_derived_time(exact.0);
    }
    problem.limits.needs_derived_time()
}

/// Derives the limit, and notes any accepted solution that could not be measured for it.
pub(super) fn settle(judge: Judge) -> Result<()> {
    let runner = judge.runner;
    let problem = judge.problem;
    let mut solutions = problem.list_solutions(runner.languages())?;
    solutions.retain(|solution| solution.has_bound(Bound::Lower));
    let mut jury_solutions = JurySolutions::build(runner, problem, &solutions)?;
    let judged = jury_solutions.derive_time_limit(judge)?;
    let is_unmeasured =
        |((solution, built), judged): &(&(&Solution, Result<_, _>), Option<Judgement>)| {
            let has_failed = judged
                .as_ref()
                .is_some_and(|judgement| judgement.verdict != Verdict::Accepted);
            solution.permitted == [Verdict::Accepted] && (built.is_err() || has_failed)
        };
    if let Some(((solution, _), _)) = jury_solutions.0.iter().zip(judged).find(is_unmeasured) {
        problem
            .limits
            .unmeasured
            .get_or_init(|| solution.name.clone());
    }
    Ok(())
}

/// A warning, if the derived limit may be too low.
pub(super) fn low_limit_warning(problem: &Problem) -> Option<Diagnostic> {
    let name = problem.limits.unmeasured.get()?;
    let time = Time(problem.limits.base().time);
    let message = format!(
        "the time limit of {time} may be too low: it was derived without {name}, which is not accepted here"
    );
    let help = "`juror verify` shows why; set a limit with --time-limit, or in a .timelimit file";
    Some(
        Diagnostic::warning(message)
            .file(&problem.folder)
            .help(help),
    )
}

/// Refuses a judgement with a timeout if the derived limit may be too low. Any other verdict would
/// also hold under a higher limit.
pub(super) fn require_trusted_timeouts(problem: &Problem, judgement: &Judgement) -> Result<()> {
    let has_timeout = judgement
        .cases
        .iter()
        .any(|case| case.run_result.verdict == Verdict::TimeLimitExceeded);
    match low_limit_warning(problem).filter(|_| has_timeout) {
        Some(warning) => Err(Diagnostic {
            severity: Severity::HarnessError,
            message: format!("the program timed out, but {}", warning.message),
            ..warning
        }),
        None => Ok(()),
    }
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
