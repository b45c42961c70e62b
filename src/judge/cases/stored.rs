//! Loading the cases of a folder from its files, as they are on disk.

use std::collections::HashSet;
use std::path::Path;

use super::lock::Lock;
use super::{Case, CaseBuilder, Cases};
use crate::problem::{CaseListing, Problem, Recipe, Visibility};
use crate::program::runner::Runner;
use crate::support::content::{Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::parallel;

/// The modes in which to read a case's input and its answer.
///
/// A hand-written answer was made from the exact input, so neither file gets a final newline added.
/// Files that `gen` makes or answers do get one, in case an editor has dropped it.
pub fn read_modes(
    lock: &Lock,
    input: &Path,
    answer: Option<&Path>,
    is_in_manifest: bool,
) -> (ReadMode, ReadMode) {
    let is_answer_given = answer.is_some_and(|answer| !lock.lists(answer));
    if is_answer_given && !is_in_manifest && !lock.lists(input) {
        (ReadMode::Given, ReadMode::Given)
    } else {
        (ReadMode::Lines, ReadMode::Text)
    }
}

/// Loads the case files, and generates the uncommitted cases that the lock pins. A missing case of
/// the manifest is an error, because judging on the rest could accept a wrong program.
pub fn load(
    runner: &Runner,
    problem: &Problem,
    listing: &CaseListing,
    lock: &Lock,
) -> Result<Cases> {
    let on_disk: HashSet<_> = listing.cases.iter().map(|case| &case.name).collect();
    let (committed, pinned): (Vec<_>, Vec<_>) =
        problem.recipes.iter().partition(|recipe| recipe.commit);
    if let Some(recipe) = committed
        .iter()
        .find(|recipe| !on_disk.contains(&recipe.name))
    {
        return Err(not_generated(problem, recipe));
    }
    let in_manifest: HashSet<_> = committed.iter().map(|recipe| &recipe.name).collect();
    let mut cases = parallel::try_map(&listing.cases, |files| {
        let answer = files
            .answer
            .as_ref()
            .ok_or_else(|| super::no_answer(problem, files))?;
        let (input_mode, answer_mode) = read_modes(
            lock,
            &files.input,
            Some(answer),
            in_manifest.contains(&files.name),
        );
        Ok(Case {
            name: files.name.clone(),
            input: Content::load(&problem.folder.join(&files.input), input_mode)?,
            answer: Content::load(&problem.folder.join(answer), answer_mode)?,
            visibility: files.visibility,
        })
    })?;
    if !pinned.is_empty() {
        cases.extend(remake_pinned(runner, problem, lock, &pinned)?);
    }
    super::finish(problem, cases, &listing.strays)
}

fn remake_pinned(
    runner: &Runner,
    problem: &Problem,
    lock: &Lock,
    recipes: &[&Recipe],
) -> Result<Vec<Case>> {
    let builder = CaseBuilder::build(runner, problem, recipes)?;
    let inputs = builder.inputs(recipes, lock)?;
    let made: Vec<_> = recipes.iter().zip(inputs).collect();
    parallel::try_map(&made, |(recipe, input)| {
        let answer = builder.answer_for(recipe, input)?;
        let name = &recipe.name;
        let is_pinned =
            |extension, content| lock.has_digest(format!("{name}.{extension}").as_ref(), content);
        match &answer {
            Some(answer) if is_pinned("in", input) && is_pinned("ans", answer) => Ok(Case {
                name: name.clone(),
                input: input.clone(),
                answer: answer.clone(),
                visibility: Visibility::from_name(name),
            }),
            _ => Err(not_generated(problem, recipe)),
        }
    })
}

fn not_generated(problem: &Problem, recipe: &Recipe) -> Diagnostic {
    let error = Diagnostic::bad_input(format!(
        "the case {} is missing or out of date",
        recipe.name
    ));
    recipe
        .origin
        .locate(error)
        .help(format!("run `juror gen {}`", problem.name))
}
