//! What every submission to a problem is judged with: its checker, its cases and its time limit.

use super::{Extent, Judge, time_limit};
use crate::judge::cases::{self, Case, Cases};
use crate::judge::check::Checker;
use crate::problem::Problem;
use crate::program::runner::Harness;
use crate::support::diagnostic::{Diagnostic, Result};

pub struct Docket<'h> {
    harness: &'h Harness<'h>,
    checker: Checker<'h>,
    pub cases: Vec<Case>,
    warnings: Vec<Diagnostic>,
}

impl<'h> Docket<'h> {
    pub fn prepare(harness: &'h Harness<'h>, problem: &Problem) -> Result<Self> {
        let (checker, cases) = rayon::join(
            || Checker::build(harness, problem),
            || cases::load(harness, problem),
        );
        let Cases { cases, warnings } = cases.map_err(Diagnostic::into_obstacle)?;
        let mut docket = Self {
            harness,
            checker: checker?,
            cases,
            warnings,
        };
        if time_limit::needs_solutions(harness, problem) {
            time_limit::settle(docket.judge_exactly(problem, Extent::PastWrongAnswers))?;
        }
        docket.warnings.extend(time_limit::doubt(problem));
        Ok(docket)
    }

    /// Does `other` too: meanwhile if the time limit is known, else once it is.
    pub fn prepare_with<T: Send>(
        harness: &'h Harness<'h>,
        problem: &Problem,
        other: impl FnOnce() -> T + Send,
    ) -> (T, Result<Self>) {
        if !time_limit::needs_solutions(harness, problem) {
            return rayon::join(other, || Self::prepare(harness, problem));
        }
        let docket = Self::prepare(harness, problem);
        (other(), docket)
    }

    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.warnings.iter().cloned()
    }

    /// One that goes as far as `extent`, or further if the score depends on more.
    pub fn judge<'a>(&'a self, problem: &'a Problem, extent: Extent) -> Judge<'a, 'h> {
        self.judge_exactly(problem, extent.enough_for(&problem.scoring))
    }

    fn judge_exactly<'a>(&'a self, problem: &'a Problem, extent: Extent) -> Judge<'a, 'h> {
        Judge {
            harness: self.harness,
            problem,
            checker: &self.checker,
            cases: &self.cases,
            extent,
        }
    }
}

/// For a search, which brings a checker of its own. It warns if the limit may be too low.
pub fn settle_time_limit<'h>(
    harness: &'h Harness<'h>,
    problem: &Problem,
) -> Result<Option<Diagnostic>> {
    if time_limit::needs_solutions(harness, problem) {
        Docket::prepare(harness, problem)?;
    }
    Ok(time_limit::doubt(problem))
}
