//! `verify`: are the cases current and valid, is the checker sound, and does every reference
//! solution get its expected verdict?

mod examples;
mod warnings;

use crate::cases::{self, Toolkit};
use crate::diagnostic::{Diagnostic, Result};
use crate::harness::{Event, Harness};
use crate::judge::{Extent, Judge, Submission};
use crate::outcome::{self, Entry, Outcome, Skipped};
use crate::parallel;
use crate::problem::{Problem, Solution};
use crate::program::{Guidance, Source};

/// With `strict`, a solution that cannot be run here is a failure.
pub fn verify(harness: &Harness, problem: &Problem, strict: bool) -> Outcome {
    let mut outcome = Outcome::new(problem);
    if let Err(error) = examine(harness, problem, &mut outcome) {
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

fn examine(harness: &Harness, problem: &Problem, outcome: &mut Outcome) -> Result<()> {
    let listing = problem.list_cases()?;
    cases::require_answers(problem, &listing)?;
    let solutions = problem.list_solutions(harness.languages)?;

    // Solutions are built while the cases are made, so that no core waits for the other stage.
    let (prepared, built) = rayon::join(
        || -> Result<_> {
            let toolkit = Toolkit::build(harness, problem)?;
            let plan = cases::plan(problem, &toolkit, &listing)?;
            let mistakes = examples::mistakes(problem, &toolkit)?;
            Ok((toolkit.checker, plan, mistakes))
        },
        || parallel::try_map(&solutions, |solution| build(harness, problem, solution)),
    );
    drop(listing);
    let (checker, plan, mistakes) = prepared?;
    // Judging on the cases as they should be keeps drift from showing up again as wrong verdicts.
    let cases = &plan.cases.cases;
    outcome.record_cases(cases);
    outcome.record_drift(&plan.changes);
    outcome.findings.extend(mistakes);
    outcome.findings.extend(plan.cases.warnings);
    outcome
        .findings
        .extend(warnings::duplicate_cases(problem, cases));

    let mut runnable = Vec::new();
    for (solution, built) in solutions.iter().zip(built?) {
        match built {
            Ok(submission) => runnable.push((solution, submission)),
            Err(skipped) => outcome.skipped.push(skipped),
        }
    }
    (harness.listener)(Event::CasesQueued(runnable.len() * cases.len()));
    let judge = Judge {
        harness,
        problem,
        checker: &checker,
        cases,
        extent: Extent::PastWrongAnswers,
    };
    outcome.submissions = parallel::try_map(&runnable, |(solution, submission)| {
        Ok(Entry {
            judgement: judge.judge(submission)?,
            expected: solution.permitted.clone(),
        })
    })?;

    let entries = &outcome.submissions;
    outcome.findings.extend(
        entries
            .iter()
            .find_map(|entry| outcome::judge_error(&entry.judgement, problem)),
    );
    outcome.findings.extend(
        entries
            .iter()
            .filter_map(|entry| warnings::near_the_limit(problem, entry)),
    );
    outcome
        .findings
        .extend(warnings::nothing_accepted(problem, &solutions));
    Ok(())
}

fn build<'h>(
    harness: &'h Harness<'h>,
    problem: &Problem,
    solution: &Solution,
) -> Result<Result<Submission<'h>, Skipped>> {
    let skip = |reason| {
        let name = solution.name.clone();
        Ok(Err(Skipped { name, reason }))
    };
    if solution.path.is_file() && harness.languages.of_file(&solution.path).is_none() {
        return skip(format!(
            "its language is none of {}",
            harness.languages.ids()
        ));
    }
    let source = Source::read(&solution.path, Guidance::none(harness.languages))?;
    if let Err(missing) = harness.toolchain(&source.language) {
        return skip(missing.message);
    }
    Submission::build(harness, problem, solution.name.clone(), source).map(Ok)
}
