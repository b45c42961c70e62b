//! `gen`: bringing a problem's case files in step with its manifest.

use crate::judge::cases::{self, Answers, Plan, Toolkit, packaged};
use crate::judge::check::Validator;
use crate::judge::outcome::Outcome;
use crate::problem::Problem;
use crate::program::runner::Harness;
use crate::support::diagnostic::Result;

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
    if !check_only {
        problem.require_own_folder()?;
    }
    let mut plan = match &problem.package {
        Some(package) => {
            let (cases, changes) = packaged::load(harness, problem, package, true)?;
            packaged::require_valid(package, &cases.cases, &Validator::build(harness, problem)?)?;
            Plan {
                changes,
                ..Plan::unchanged(cases)
            }
        }
        None => {
            let listing = problem.list_cases()?;
            cases::plan(
                problem,
                &Toolkit::build(harness, problem)?,
                &listing,
                Answers::Checked,
            )?
        }
    };
    outcome.case_count = plan.cases.cases.len();
    outcome.findings.extend(plan.cases.warnings);
    if check_only {
        outcome.record_drift(&plan.changes);
        return Ok(());
    }
    plan.changes.extend(plan.lock_update);
    // The diffs read the old files, so they come first.
    outcome.record_changes(&plan.changes);
    let warnings = cases::apply(harness.cache, &problem.folder, &plan.changes)
        .inspect_err(|_| outcome.changes.clear())?;
    outcome.findings.extend(warnings);
    Ok(())
}
