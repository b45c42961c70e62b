//! `gen`: bringing a problem's case files up to date with its manifest.

use crate::judge::cases;
use crate::judge::outcome::ProblemOutcome;
use crate::problem::Problem;
use crate::program::runner::Runner;
use crate::support::diagnostic::Result;

/// Generates the cases and writes their files. With `check_only`, it writes nothing and reports any
/// drift as a failure.
pub fn generate(runner: &Runner, problem: &Problem, check_only: bool) -> ProblemOutcome {
    let mut outcome = ProblemOutcome::new(problem);
    if let Err(error) = attempt(runner, problem, check_only, &mut outcome) {
        outcome.findings.push(if check_only {
            error
        } else {
            error.into_harness_error()
        });
    }
    outcome
}

fn attempt(
    runner: &Runner,
    problem: &Problem,
    check_only: bool,
    outcome: &mut ProblemOutcome,
) -> Result<()> {
    if !check_only {
        problem.require_own_folder()?;
    }
    let mut plan = cases::provider(runner, problem).for_gen()?;
    outcome.case_count = plan.cases.cases.len();
    outcome.findings.extend(plan.cases.warnings);
    if check_only {
        outcome.record_drift(&plan.changes);
        return Ok(());
    }
    plan.changes.extend(plan.lock_update);
    // The diffs read the old files, so they come first.
    outcome.record_changes(&plan.changes);
    let warnings = cases::apply(runner.cache(), &problem.folder, &plan.changes)
        .inspect_err(|_| outcome.changes.clear())?;
    outcome.findings.extend(warnings);
    Ok(())
}
