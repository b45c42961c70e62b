//! Finds each student's program for each problem of a homework.

mod folders;
mod gaps;
mod helpers;
mod hidden_work;
mod misnamed;
mod names;
mod sorting;
mod split_students;
mod without_roster;

use super::matching::RosterIndex;
use super::rows;
use super::shape::FolderClassifier;
use super::words::is_number;
use super::{ImportOptions, ImportedClass, credit, read_roots, require_uploads, roster};
use crate::contest::Contest;
use crate::problem::Problem;
use crate::program::SourceOptions;
use crate::program::language::Languages;
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::parallel;
use names::HomeworkNames;
use sorting::FileSorter;

/// One class for each problem. Each has the same students in the same order.
pub fn read(
    cache: &Cache,
    languages: &Languages,
    contest: &Contest,
    problems: &[Problem],
    request: &ImportOptions,
) -> Result<Vec<ImportedClass>> {
    let read_roster = |path| {
        let bytes = roster::read_bytes(path)?;
        let entries = roster::entries(path, &bytes)?;
        if let Some(deadline) = contest.closes {
            roster::unread_times::refuse(path, &bytes, deadline)?;
        }
        Ok::<_, Diagnostic>(entries)
    };
    let roster = request.roster.map(read_roster).transpose()?;
    let names = HomeworkNames::new(contest, problems);
    let all_names = names.all();
    let source_options = SourceOptions {
        languages,
        language: request.language,
        entry: request.entry,
        problem_names: &all_names,
        function: None,
    };
    let roots = read_roots(cache, request)?;
    let index = roster
        .as_deref()
        .map(|all| RosterIndex::new(all, all_names.iter().filter(|name| !is_number(name))));
    let classifier = FolderClassifier {
        source_options,
        roster: index.as_ref(),
    };
    let mut class = folders::divide(&roots, &names, &classifier, request)?;
    require_uploads(&mut class, request)?;
    if index.is_none() && request.unit.is_none() {
        without_roster::refuse_batches(&class.uploads, &names)?;
    }
    let pending = match &index {
        Some(index) => credit(&class.uploads, index, request, source_options)?,
        None => without_roster::rows(&class.uploads, &names, &roots[0].typed)?,
    };
    let sorter = FileSorter::new(contest, problems, &names, source_options);
    let mut students = parallel::map(&pending, |pending| sorter.rows_of(pending));
    gaps::put_in_doubt(&pending, &mut students, source_options);
    if index.is_none() {
        split_students::put_in_doubt(&pending, &mut students, &names);
    }
    rows::sort(&mut students, |rows| &rows[0].0);

    let mut classes = Vec::from_iter(problems.iter().map(|_| ImportedClass::default()));
    for student in students {
        for (class, row) in classes.iter_mut().zip(student) {
            class.rows.push(row);
        }
    }
    let unused = sorter.unused_entries().map(|entry| {
        let warning = Diagnostic::warning(format!("no upload has the file {entry}"));
        entry
            .origin
            .locate(warning)
            .help("copy the line that juror prints for a misnamed file")
    });
    classes[0].refusals = class.refusals.into_iter().chain(unused).collect();
    classes[0].skipped = class.skipped;
    Ok(classes)
}
