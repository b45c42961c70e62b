//! `verify`: checks that the cases are up to date and valid, that the checker handles its examples,
//! and that every solution gets its expected verdict.

mod examples;
#[cfg(test)]
mod tests;
mod warnings;
mod weakness;

use crate::judge::cases::{self, VerifiedCases};
use crate::judge::check::objection_of;
use crate::judge::outcome::{self, ProblemOutcome, Skipped, SubmissionEntry, TimeRange};
use crate::judge::{Judge, JurySolutions, StopPolicy};
use crate::problem::{Case, Problem};
use crate::program::runner::Runner;
use crate::support::content;
use crate::support::diagnostic::{Diagnostic, Result};

/// Verifies one problem. With `strict`, a solution that cannot be run here is a failure.
pub fn verify(
    runner: &Runner,
    problem: &Problem,
    stop_policy: StopPolicy,
    strict: bool,
) -> ProblemOutcome {
    let mut outcome = ProblemOutcome::new(problem);
    if let Err(error) = examine(runner, problem, stop_policy, &mut outcome) {
        outcome.findings.push(error);
    }
    if strict {
        outcome
            .findings
            .extend(outcome.skipped.iter().map(|skipped| {
                Diagnostic::failure(format!("{} was skipped: {}", skipped.name, skipped.reason))
                    .file(&problem.solutions.join(&skipped.name))
                    .help("install what it needs, or leave out --strict")
            }));
    }
    outcome
}

/// The validated cases, and a finding for each example that the validator or the checker misjudges.
fn check_cases_and_examples(
    runner: &Runner,
    problem: &Problem,
) -> Result<(VerifiedCases, Vec<Diagnostic>)> {
    let verified = cases::provider(runner, problem).for_verify()?;
    let mistakes = examples::mistakes(
        problem,
        &verified.validator,
        &verified.checker,
        verified.builder.as_ref(),
    )?;
    Ok((verified, mistakes))
}

/// A failure, if a case breaks the rules of a group that includes it.
fn misfit_inclusion(problem: &Problem, cases: &[Case]) -> Result<Option<Diagnostic>> {
    for case in cases {
        for (description, group, origin) in problem
            .described
            .iter()
            .flat_map(|described| described.including(&case.name))
        {
            if let Some(reason) =
                objection_of(description, &content::with_last_newline(&case.input)?)?
            {
                let message = format!(
                    "the group `{group}` includes {}, which breaks its rules",
                    case.name
                );
                let failure = Diagnostic::failure(message).detail(reason);
                return Ok(Some(
                    origin
                        .locate(failure)
                        .help("narrow the included group, or use `depends_on`"),
                ));
            }
        }
    }
    Ok(None)
}

fn examine(
    runner: &Runner,
    problem: &Problem,
    stop_policy: StopPolicy,
    outcome: &mut ProblemOutcome,
) -> Result<()> {
    outcome.findings.extend(problem.warnings.iter().cloned());
    let solutions = problem.list_solutions(runner.languages())?;
    // Solutions are built while the cases are made, so that no core waits for the other stage.
    let (prepared, jury_solutions) = rayon::join(
        || check_cases_and_examples(runner, problem),
        || JurySolutions::build(runner, problem, &solutions),
    );
    let (VerifiedCases { checker, plan, .. }, mistakes) = prepared?;
    // Judge on the up-to-date cases, so that drift does not also show up as wrong verdicts.
    let cases = &plan.cases.cases;
    outcome
        .findings
        .extend(warnings::unnamed_programs(runner, problem));
    outcome
        .findings
        .extend(warnings::fragile_checker(problem, &checker, &cases[0])?);
    outcome.record_cases(cases);
    outcome.record_drift(&plan.changes);
    outcome.findings.extend(mistakes);
    outcome.findings.extend(plan.cases.warnings);
    outcome
        .findings
        .extend(warnings::duplicate_cases(problem, cases));

    outcome
        .findings
        .extend(weakness::warnings(runner, problem, cases));
    outcome.findings.extend(misfit_inclusion(problem, cases)?);

    let mut jury_solutions = jury_solutions?;
    outcome
        .skipped
        .extend(jury_solutions.0.iter().filter_map(|(solution, built)| {
            let name = solution.name.clone();
            let reason = built.as_ref().err()?.clone();
            Some(Skipped { name, reason })
        }));
    let judged = jury_solutions.judge(Judge {
        runner,
        problem,
        checker: &checker,
        cases,
        stop_policy,
    })?;
    let time_range = TimeRange::of(runner, problem, &judged, cases.len());
    outcome.summary = ProblemOutcome::new(problem).summary;
    let entry = |(solution, judgement)| SubmissionEntry::of_solution(problem, solution, judgement);
    outcome.submissions = judged.into_iter().map(entry).collect();

    let entries = &outcome.submissions;
    let findings = &mut outcome.findings;
    findings.extend(
        entries
            .iter()
            .find_map(|entry| outcome::judge_error(&entry.judgement, problem)),
    );
    findings.extend(
        entries
            .iter()
            .filter_map(|entry| warnings::near_the_limit(problem, entry)),
    );
    findings.extend(warnings::narrow_margins(runner, problem, &time_range));
    findings.extend(warnings::nothing_accepted(problem, &solutions));
    outcome.time_range = Some(time_range);
    Ok(())
}
