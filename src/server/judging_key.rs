//! A digest of everything in a problem that can change a verdict, a score or what a student is
//! shown of a case.

use std::collections::HashMap;

use super::snapshot::ProblemSnapshot;
use crate::judge::cases;
use crate::problem::{Case, Problem};
use crate::program::runner::Runner;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};

/// The key of each snapshot, by the snapshot's digest.
pub type JudgingKeys = HashMap<String, Digest>;

pub fn of_snapshot(runner: &Runner, snapshot: &ProblemSnapshot) -> Result<Digest> {
    let problem = &snapshot.problem;
    let cases = cases::load(runner, problem)?.cases;
    let mut key = Key::new("judging");
    key.part(without_hints(runner, problem, &cases)?);
    for case in &cases {
        key.value(&problem.hint(&case.name));
    }
    Ok(key.finish())
}

/// Refuses a problem that a worker would not judge as `juror judge` does. Hints may differ, since the
/// snapshot also has those that a generator writes.
pub fn require_alike(
    runner: &Runner,
    problem: &Problem,
    cases: &[Case],
    snapshot: &ProblemSnapshot,
) -> Result<()> {
    let copy = &snapshot.problem;
    let copied_cases = cases::load(runner, copy)?.cases;
    if without_hints(runner, problem, cases)? == without_hints(runner, copy, &copied_cases)? {
        return Ok(());
    }
    let message = format!(
        "the workers' copy of {} would be judged differently from its folder",
        problem.name
    );
    Err(Diagnostic::bad_input(message).file(&problem.folder).help(
        "keep the files that its programs use in that folder, under names without a leading dot",
    ))
}

fn without_hints(runner: &Runner, problem: &Problem, cases: &[Case]) -> Result<Digest> {
    let mut key = Key::new("judging rules and cases");
    problem.add_judging_rules(&mut key, runner.languages())?;
    for case in cases {
        key.part(&case.name)
            .part(case.input.digest())
            .part(case.answer.digest())
            .value(&(case.visibility as u8));
        problem.setup(&case.name).add_to(&mut key);
    }
    Ok(key.finish())
}
