//! `gen`: bringing a problem's case files in step with its manifest.

use crate::cases::{self, Toolkit};
use crate::diagnostic::{Diagnostic, Result};
use crate::harness::Harness;
use crate::outcome::Outcome;
use crate::problem::Problem;

/// With `check_only`, writes nothing and reports any drift as a failure.
pub fn regenerate(harness: &Harness, problem: &Problem, check_only: bool) -> Outcome {
    let mut outcome = Outcome::new(problem);
    if let Err(error) = attempt(harness, problem, check_only, &mut outcome) {
        outcome.findings.push(if check_only {
            error
        } else {
            error.into_obstacle()
        });
    }
    outcome
}

fn attempt(
    harness: &Harness,
    problem: &Problem,
    check_only: bool,
    outcome: &mut Outcome,
) -> Result<()> {
    if problem.is_bundled && !check_only {
        let message = format!(
            "{} is bundled with juror, and has no folder here to write to",
            problem.name
        );
        return Err(Diagnostic::bad_input(message)
            .help("run `juror gen` in a workspace; `juror new NAME` starts one"));
    }
    let listing = problem.list_cases()?;
    let toolkit = Toolkit::build(harness, problem)?;
    let plan = cases::plan(problem, &toolkit, &listing)?;
    outcome.case_count = plan.cases.cases.len();
    outcome.findings.extend(plan.cases.warnings);
    if check_only {
        outcome.record_drift(&plan.changes);
        return Ok(());
    }
    // The diffs read the old files, so they come first.
    outcome.record_changes(&plan.changes);
    let warnings =
        cases::apply(harness.cache, &plan.changes).inspect_err(|_| outcome.changes.clear())?;
    outcome.findings.extend(warnings);
    Ok(())
}
