//! Working out what a problem's cases should be, and how its files differ. Nothing is written.

use std::collections::HashMap;

use super::lock::Lock;
use super::planner::{Answers, Planner, Slot};
use super::tools::CaseTools;
use super::{Cases, PlannedChange, folder};
use crate::problem::{CaseListing, Problem};
use crate::support::content::ReadMode;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::parallel;

/// A problem's up-to-date cases, and how its files differ from them.
pub struct Plan {
    pub cases: Cases,
    /// The files that `gen` would add, update or remove.
    pub changes: Vec<PlannedChange>,
    /// An update that only refreshes the lock's digest of the sources. It does not count as drift.
    pub lock_update: Option<PlannedChange>,
}

impl Plan {
    pub fn unchanged(cases: Cases) -> Self {
        Self {
            cases,
            changes: Vec::new(),
            lock_update: None,
        }
    }
}

/// Generates and validates the cases of a folder, and compares them with its files.
pub fn plan(
    problem: &Problem,
    tools: &CaseTools,
    listing: &CaseListing,
    answers: Answers,
) -> Result<Plan> {
    let planner = Planner {
        problem,
        tools,
        lock: Lock::read(problem)?,
        answers,
    };
    planner.require_manifest(listing)?;
    let recipes = Vec::from_iter(&problem.recipes);
    let inputs = tools.builder.inputs(&recipes, &planner.lock)?;
    let mut on_disk: HashMap<_, _> = listing
        .cases
        .iter()
        .map(|files| (&files.name, files))
        .collect();
    let mut slots: Vec<_> = recipes
        .into_iter()
        .zip(inputs)
        .map(|(recipe, input)| Slot {
            name: &recipe.name,
            files: on_disk.remove(&recipe.name),
            generated: Some((recipe, input)),
        })
        .collect();
    slots.extend(on_disk.into_values().map(|files| Slot {
        name: &files.name,
        generated: None,
        files: Some(files),
    }));
    problem.sort_cases(&mut slots, |slot| slot.name);

    let mut cases = Vec::new();
    let mut changes = Vec::new();
    let mut lock = Lock::default();
    for case_plan in parallel::try_map(&slots, |slot| planner.plan_case(slot))? {
        cases.extend(case_plan.case);
        changes.extend(case_plan.changes);
        for (file, content) in &case_plan.made {
            lock.record(file, content);
        }
    }
    let mut strays = Vec::new();
    for file in listing
        .strays
        .iter()
        .filter(|file| !lock.lists(&file.with_extension("in")))
    {
        match planner.removal(&planner.case_file(file.clone(), ReadMode::Text)?) {
            Some(removal) => changes.push(removal),
            None => strays.push(file),
        }
    }
    let mut cases = super::finish(problem, cases, &strays)?;
    if folder::has_sources(problem, &lock) {
        lock.sources = folder::digest_of_sources(problem, &tools.languages, &cases.cases)?;
    }
    let mut lock_update = None;
    if lock != planner.lock {
        lock_update = Some(PlannedChange::new(
            Lock::path(problem),
            Lock::saved(problem)?,
            Some(lock.to_content()),
        ));
    }
    changes.extend(lock_update.take_if(|_| !lock.has_the_files_of(&planner.lock)));
    let is_there = |slot: &Slot| slot.generated.is_some() && slot.files.is_some();
    if slots.iter().any(is_there) && !Lock::path(problem).exists() {
        let warning = Diagnostic::warning(
            "cases.lock is missing, so `gen` takes every case file for one made by hand",
        );
        cases.warnings.push(
            warning
                .file(&Lock::path(problem))
                .help("restore it, or remove the generated files and run `juror gen`"),
        );
    }
    Ok(Plan {
        cases,
        changes,
        lock_update,
    })
}
