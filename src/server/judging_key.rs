//! A digest of everything in a problem that can change a verdict, a score or what a student is
//! shown of a case.

use std::collections::HashMap;

use super::snapshot::ProblemSnapshot;
use crate::judge::cases;
use crate::problem::{Case, Problem};
use crate::program::runner::Runner;
use crate::support::diagnostic::Result;
use crate::support::digest::{Digest, Key};

/// The key of each snapshot, by the snapshot's digest.
pub type JudgingKeys = HashMap<String, Digest>;

pub fn of_problem(runner: &Runner, problem: &Problem, cases: &[Case]) -> Result<Digest> {
    let mut key = Key::new("judging");
    problem.add_judging_rules(&mut key, runner.languages())?;
    for case in cases {
        key.part(&case.name)
            .part(case.input.digest())
            .part(case.answer.digest())
            .value(&(case.visibility as u8, problem.hint(&case.name)));
        problem.setup(&case.name).add_to(&mut key);
    }
    Ok(key.finish())
}

pub fn of_snapshot(runner: &Runner, snapshot: &ProblemSnapshot) -> Result<Digest> {
    let problem = &snapshot.problem;
    of_problem(runner, problem, &cases::load(runner, problem)?.cases)
}
