//! The programs that planning a folder's cases needs.

use super::CaseBuilder;
use crate::judge::check::{Checker, Validator};
use crate::problem::Problem;
use crate::program::language::Languages;
use crate::program::runner::Runner;
use crate::support::diagnostic::Result;

/// The built programs that generate, validate and check a problem's cases.
pub struct CaseTools {
    pub checker: Checker,
    pub validator: Validator,
    pub builder: CaseBuilder,
    pub languages: Languages,
}

impl CaseTools {
    pub fn build(runner: &Runner, problem: &Problem) -> Result<Self> {
        let (builder, (checker, validator)) = rayon::join(
            || CaseBuilder::build(runner, problem, &Vec::from_iter(&problem.recipes)),
            || checker_and_validator(runner, problem),
        );
        Ok(Self {
            checker: checker?,
            validator: validator?,
            builder: builder?,
            languages: runner.languages().clone(),
        })
    }
}

/// Builds the checker and the validator in parallel.
pub fn checker_and_validator(
    runner: &Runner,
    problem: &Problem,
) -> (Result<Checker>, Result<Validator>) {
    rayon::join(
        || Checker::build(runner, problem),
        || Validator::build(runner, problem),
    )
}
