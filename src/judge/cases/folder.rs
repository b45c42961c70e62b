//! The up-to-date cases of a folder, whether or not `gen` has run since the problem last changed.
//!
//! `gen` records in the lock a digest of the cases and of everything that they were made from.
//! While that digest matches, the files are used, and no generator or reference solution is needed.
//! Otherwise the cases are generated again, as `verify` does.

use std::collections::BTreeSet;

use super::lock::Lock;
use super::planner::Answers;
use super::provider::{CaseProvider, VerifiedCases};
use super::tools::CaseTools;
use super::{Case, Plan, plan, stored};
use crate::problem::{InputRecipe, Problem};
use crate::program::SourceOptions;
use crate::program::language::Languages;
use crate::program::runner::Runner;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};
use crate::support::text;

pub struct FolderCases<'a> {
    pub runner: &'a Runner,
    pub problem: &'a Problem,
}

impl CaseProvider for FolderCases<'_> {
    fn for_judging(&self) -> Result<Plan> {
        stored_or_regenerated(self.runner, self.problem)
    }

    fn for_gen(&self) -> Result<Plan> {
        let listing = self.problem.list_cases()?;
        let tools = CaseTools::build(self.runner, self.problem)?;
        plan::plan(self.problem, &tools, &listing, Answers::Checked)
    }

    fn for_verify(&self) -> Result<VerifiedCases> {
        let listing = self.problem.list_cases()?;
        super::require_answers(self.problem, &listing)?;
        let tools = CaseTools::build(self.runner, self.problem)?;
        Ok(VerifiedCases {
            plan: plan::plan(self.problem, &tools, &listing, Answers::Checked)?,
            checker: tools.checker,
            validator: tools.validator,
            builder: Some(tools.builder),
        })
    }
}

fn stored_or_regenerated(runner: &Runner, problem: &Problem) -> Result<Plan> {
    let listing = problem.list_cases()?;
    super::require_answers(problem, &listing)?;
    let lock = Lock::read(problem)?;
    let stored = || stored::load(runner, problem, &listing, &lock);
    if problem.is_frozen || !has_sources(problem, &lock) {
        return stored().map(Plan::unchanged);
    }
    // An error is ignored here. If it is not due to stale files, planning reports it again below.
    if lock.sources.is_some()
        && let Ok(cases) = stored()
        && digest_of_sources(problem, runner.languages(), &cases.cases)? == lock.sources
    {
        return Ok(Plan::unchanged(cases));
    }
    let tools = CaseTools::build(runner, problem).map_err(|error| {
        let message = format!(
            "cannot tell whether the cases of {} are up to date: {}",
            problem.name, error.message
        );
        let help = format!(
            "{}; or run `juror gen` where it works",
            error.help.as_deref().unwrap_or_default()
        );
        Diagnostic { message, ..error }.help(help)
    })?;
    let mut plan = plan::plan(problem, &tools, &listing, Answers::Unchecked)?;
    // Either the person or the reference solution may be right.
    if let Some(edited) = plan.changes.iter().find(|change| change.undoes_an_edit) {
        let message = format!(
            "{} is generated, and has been edited",
            text::path(&edited.path)
        );
        let help = format!(
            "make the change in problem.toml, the generator or the reference solution; \
             `juror gen {}` then writes the file again",
            problem.name
        );
        return Err(Diagnostic::bad_input(message).file(&edited.path).help(help));
    }
    if let Some(first) = plan.changes.first() {
        let message = format!(
            "{} is not as `gen` would make it, so the cases of {} were made again",
            text::path(&first.path),
            problem.name
        );
        let help = format!("run `juror gen {}` to write them", problem.name);
        plan.cases
            .warnings
            .push(Diagnostic::warning(message).file(&first.path).help(help));
    }
    Ok(plan)
}

/// Whether anything but the files themselves decides what the cases should be.
pub(super) fn has_sources(problem: &Problem, lock: &Lock) -> bool {
    let validates = problem.described.is_some() || !problem.validators.is_empty();
    problem.case_settings.is_some()
        && (validates || !problem.recipes.is_empty() || !lock.is_empty())
}

/// The digest of these cases, of the manifest's keys that affect them, and of the programs that
/// generate and validate them. It is the same on every machine. `None` without a manifest.
pub(super) fn digest_of_sources(
    problem: &Problem,
    languages: &Languages,
    cases: &[Case],
) -> Result<Option<Digest>> {
    let Some(settings) = problem.case_settings else {
        return Ok(None);
    };
    let mut key = Key::new("sources of cases");
    key.part(settings);
    let generators = problem
        .recipes
        .iter()
        .filter_map(|recipe| match &recipe.input {
            InputRecipe::Run { generator, .. } => Some(&**generator),
            _ => None,
        });
    let others = problem
        .validators
        .iter()
        .chain(&problem.interactor)
        .map(|tool| &*tool.path);
    for path in BTreeSet::from_iter(generators.chain(others)) {
        key.part(problem.read_tool(path, languages)?.digest());
    }
    if let Some(path) = &problem.reference {
        key.part(
            problem
                .read_program(path, SourceOptions::none(languages))?
                .digest(),
        );
    }
    for case in cases {
        key.part(&case.name)
            .part(case.input.digest())
            .part(case.answer.digest());
    }
    Ok(Some(key.finish()))
}
