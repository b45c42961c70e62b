//! What every submission to a problem is judged with: its checker, its cases and its time limit.

use super::{Judge, StopPolicy, time_limit};
use crate::judge::cases::{self, Cases};
use crate::judge::check::Checker;
use crate::problem::{Case, Problem};
use crate::program::runner::Runner;
use crate::support::diagnostic::{Diagnostic, Result};

pub struct PreparedProblem {
    runner: Runner,
    checker: Checker,
    pub cases: Vec<Case>,
    warnings: Vec<Diagnostic>,
}

impl PreparedProblem {
    pub fn prepare(runner: &Runner, problem: &Problem) -> Result<Self> {
        let (checker, cases) = rayon::join(
            || Checker::build(runner, problem),
            || cases::load(runner, problem),
        );
        let Cases { cases, warnings } = cases.map_err(Diagnostic::into_harness_error)?;
        let mut prepared = Self {
            runner: runner.clone(),
            checker: checker?,
            cases,
            warnings,
        };
        if time_limit::needs_solutions(runner, problem) {
            time_limit::settle(prepared.judge_with_policy(problem, StopPolicy::PastWrongAnswers))?;
        }
        prepared
            .warnings
            .extend(time_limit::low_limit_warning(problem));
        Ok(prepared)
    }

    /// Prepares the problem and also runs `other`. The two run in parallel, unless the time limit
    /// must be derived first.
    pub fn prepare_with<T: Send>(
        runner: &Runner,
        problem: &Problem,
        other: impl FnOnce() -> T + Send,
    ) -> (T, Result<Self>) {
        if !time_limit::needs_solutions(runner, problem) {
            return rayon::join(other, || Self::prepare(runner, problem));
        }
        let prepared = Self::prepare(runner, problem);
        (other(), prepared)
    }

    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.warnings.iter().cloned()
    }

    /// A judge that follows `stop_policy`, or runs more cases if the score needs them.
    pub fn judge<'a>(&'a self, problem: &'a Problem, stop_policy: StopPolicy) -> Judge<'a> {
        self.judge_with_policy(problem, stop_policy.enough_for(&problem.scoring))
    }

    fn judge_with_policy<'a>(&'a self, problem: &'a Problem, stop_policy: StopPolicy) -> Judge<'a> {
        Judge {
            runner: &self.runner,
            problem,
            checker: &self.checker,
            cases: &self.cases,
            stop_policy,
        }
    }
}

/// Derives the time limit if need be, for a search that builds its checker separately. Returns a
/// warning if the limit may be too low.
pub fn settle_time_limit(runner: &Runner, problem: &Problem) -> Result<Option<Diagnostic>> {
    if time_limit::needs_solutions(runner, problem) {
        PreparedProblem::prepare(runner, problem)?;
    }
    Ok(time_limit::low_limit_warning(problem))
}
