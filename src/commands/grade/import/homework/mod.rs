//! Finds each student's program for each problem of a homework.

mod folders;
mod gaps;
mod helpers;
mod hidden_work;
mod misnamed;
mod names;
mod sorting;

use std::collections::HashMap;

use super::matching::RosterIndex;
use super::rows::{self, PendingRow};
use super::shape::FolderClassifier;
use super::upload::StudentUpload;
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
    let roster = request.roster.map(roster::read).transpose()?;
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
    let pending = match &index {
        Some(index) => credit(&class.uploads, index, request)?,
        None => by_name(&class.uploads, &names, &roots[0].typed),
    };
    let sorter = FileSorter::new(contest, problems, &names, source_options);
    let mut students = parallel::map(&pending, |pending| sorter.rows_of(pending));
    gaps::put_in_doubt(&pending, &mut students);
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

/// Without a roster, uploads whose names differ only in the problem are one student's.
fn by_name<'a>(
    uploads: &'a [StudentUpload],
    names: &HomeworkNames,
    root: &str,
) -> Vec<PendingRow<'a>> {
    let mut indices = HashMap::new();
    let mut rows: Vec<PendingRow> = Vec::new();
    for upload in uploads {
        let rest = names.without_problems(&upload.owner);
        // Files that are named after the problems alone are the work of whoever has their folder.
        let is_bare_label = upload.inner_names.is_empty()
            && rest == upload.owner
            && names.of_folder(&rest).is_some();
        let name = match &upload.export {
            Some(_) => upload.name.clone(),
            None if upload.problem.is_none() && (rest.is_empty() || is_bare_label) => {
                format!("{}{root}", upload.section)
            }
            None if rest.is_empty() => upload.stem.clone(),
            None => format!("{}{rest}", upload.section),
        };
        let index = *indices
            .entry((name.clone(), upload.site_id()))
            .or_insert(rows.len());
        match rows.get_mut(index) {
            Some(row) => row.uploads.push(upload),
            None => rows.push(PendingRow::of_owner(&name, upload)),
        }
    }
    rows
}
