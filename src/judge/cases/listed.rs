//! The cases that a loader listed. A missing input is generated, and a missing answer is written by
//! the reference solution.

use std::path::Path;

use super::provider::{CaseProvider, VerifiedCases};
use super::{Case, CaseBuilder, Cases, Plan, PlannedChange, generated_cache, tools};
use crate::judge::check::Validator;
use crate::problem::{CaseList, InputRecipe, ListedCase, Problem};
use crate::program::runner::Runner;
use crate::support::content::{Content, ReadMode, with_last_newline};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Key;
use crate::support::{parallel, text};

pub struct ListedCases<'a> {
    pub runner: &'a Runner,
    pub problem: &'a Problem,
    pub list: &'a CaseList,
}

impl CaseProvider for ListedCases<'_> {
    fn for_judging(&self) -> Result<Plan> {
        let (cases, _) = load(self.runner, self.problem, self.list, false)?;
        Ok(Plan::unchanged(cases))
    }

    fn for_gen(&self) -> Result<Plan> {
        let (cases, changes) = load(self.runner, self.problem, self.list, true)?;
        let validator = Validator::build(self.runner, self.problem)?;
        require_valid(self.list, &cases.cases, &validator)?;
        Ok(Plan {
            changes,
            ..Plan::unchanged(cases)
        })
    }

    fn for_verify(&self) -> Result<VerifiedCases> {
        // A file that the format leaves to be generated is not drift, so the plan has no changes.
        let (plan, (checker, validator)) = rayon::join(
            || self.for_judging(),
            || tools::checker_and_validator(self.runner, self.problem),
        );
        let verified = VerifiedCases {
            plan: plan?,
            checker: checker?,
            validator: validator?,
            builder: None,
        };
        require_valid(self.list, &verified.plan.cases.cases, &verified.validator)?;
        Ok(verified)
    }
}

/// Loads the cases, and returns them with the changes that would write the missing files. With
/// `fills_gaps`, a missing answer is generated even if the format requires one.
fn load(
    runner: &Runner,
    problem: &Problem,
    list: &CaseList,
    fills_gaps: bool,
) -> Result<(Cases, Vec<PlannedChange>)> {
    if list.cases.is_empty() {
        let message = format!("{} holds no cases", text::path(&problem.folder));
        let help = "generate them with the tool that the package was made with";
        return Err(Diagnostic::bad_input(message)
            .file(&problem.folder)
            .help(help));
    }
    let unanswered = list.cases.iter().find(|case| !case.answer.exists());
    if let Some(case) = unanswered.filter(|_| !fills_gaps && !list.may_lack_answers) {
        return Err(unanswerable(case, "write it, or have `juror gen` do so"));
    }
    let (generators, builder) = rayon::join(
        || {
            let missing = list.cases.iter().filter(|case| !case.input.exists());
            generated_cache::generators(runner, problem, missing.flat_map(|case| &case.recipe))
        },
        || {
            unanswered
                .map(|_| CaseBuilder::build(runner, problem, &[]))
                .transpose()
        },
    );
    let generators = generators?;
    let builder = builder?;
    let loaded = parallel::try_map(&list.cases, |case| {
        let mut missing = Vec::new();
        let mut record_missing = |path: &Path, content: Content| {
            missing.push(PlannedChange::new(
                path.to_owned(),
                None,
                Some(content.clone()),
            ));
            content
        };
        let input = match &case.recipe {
            Some(InputRecipe::Run {
                generator,
                arguments,
                file,
            }) if !case.input.exists() => {
                let (generator_program, cache) = &generators[&**generator];
                let key = Key::new("command").value(&(arguments, file)).finish();
                record_missing(
                    &case.input,
                    cache.recall_or(key, || {
                        generator_program.input(&case.name, arguments, file.as_deref())
                    })?,
                )
            }
            _ => Content::load(&case.input, ReadMode::Given)?,
        };
        let answer = match builder.as_ref().filter(|_| !case.answer.exists()) {
            Some(builder) => {
                let answer = builder.answer_in(&case.name, &input, &case.setup)?;
                record_missing(
                    &case.answer,
                    answer.ok_or_else(|| {
                        unanswerable(case, "write it, or add an accepted solution")
                    })?,
                )
            }
            None => Content::load(&case.answer, ReadMode::Given)?,
        };
        let name = case.name.clone();
        Ok((
            Case {
                name,
                input,
                answer,
                visibility: case.visibility,
            },
            missing,
        ))
    })?;
    let (cases, missing): (_, Vec<_>) = loaded.into_iter().unzip();
    Ok((
        Cases {
            cases,
            warnings: list.warnings.clone(),
        },
        missing.concat(),
    ))
}

fn unanswerable(case: &ListedCase, help: &str) -> Diagnostic {
    let message = format!(
        "the case {} has no answer {}",
        case.name,
        text::path(&case.answer)
    );
    Diagnostic::bad_input(message).file(&case.input).help(help)
}

/// Runs the validator on `cases`, which were loaded from `list`.
fn require_valid(list: &CaseList, cases: &[Case], validator: &Validator) -> Result<()> {
    let pairs = Vec::from_iter(list.cases.iter().zip(cases));
    let refusal = |(listed, case): &(&ListedCase, &Case)| {
        let input = with_last_newline(&case.input)?;
        let error = validator.refusal(&text::path(&listed.input), &input, None, &listed.setup)?;
        error.map_or(Ok(()), |error| {
            Err(error
                .file(&listed.input)
                .help("correct the case, or the validator"))
        })
    };
    parallel::try_map(&pairs, refusal).map(drop)
}
