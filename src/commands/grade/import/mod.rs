//! Finds each student's program among the files, folders and zips that a class uploaded.

mod archive;
mod attempts;
mod documents;
mod doubts;
mod export_time;
mod exports;
pub mod homework;
mod layout;
mod matching;
mod other_problems;
mod program_names;
mod rival_helpers;
pub mod roster;
mod rows;
mod selection;
mod shape;
mod spares;
mod student_files;
mod tree;
mod unreadable;
mod upload;
mod words;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use export_time::ExportTimes;
pub use exports::CourseSite;
pub use layout::Unit;
pub use program_names::is_leftover;
pub use unreadable::has_extension_in;
pub use words::{is_in, joined};

use crate::judge::outcome::{GradeRow, Skipped};
use crate::problem::Problem;
use crate::program::language::{Language, Languages};
use crate::program::{Source, SourceOptions};
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{folder, text};
use layout::{ClassLayout, Root};
use matching::{References, RosterIndex};
use other_problems::ProblemNames;
use rows::PendingRow;
use selection::Selector;
use shape::FolderClassifier;
use upload::StudentUpload;

#[derive(Default)]
pub struct ImportOptions<'a> {
    pub paths: &'a [PathBuf],
    pub roster: Option<&'a Path>,
    /// The values of `--assign`, each as `UPLOAD=STUDENT`.
    pub assignments: &'a [String],
    pub unit: Option<Unit>,
    /// The names and aliases of other problems that the students may have solved.
    pub other_problems: &'a [String],
    pub language: Option<&'a Arc<Language>>,
    /// Chooses among a student's programs: the one with this text in its path is judged.
    pub entry: Option<&'a str>,
    /// What the command writes, and the teacher's own files, which may lie among the submissions.
    pub outputs: &'a [&'a Path],
}

#[derive(Default)]
pub struct ImportedClass {
    /// One for each student, in order of name, with the program to judge if there is one.
    pub rows: Vec<(GradeRow, Option<Source>)>,
    pub skipped: Vec<Skipped>,
    /// Archives that could not be opened.
    pub refusals: Vec<Diagnostic>,
}

pub fn read(
    cache: &Cache,
    languages: &Languages,
    problem: &Problem,
    request: &ImportOptions,
) -> Result<ImportedClass> {
    let roster = request.roster.map(roster::read).transpose()?;
    let source_options = SourceOptions {
        languages,
        language: request.language,
        entry: request.entry,
        problem_names: &problem.names(),
        function: problem.function.as_ref(),
    };
    let roots = read_roots(cache, request)?;
    make_rows(&roots, roster.as_deref(), source_options, request)
}

fn read_roots(cache: &Cache, request: &ImportOptions) -> Result<Vec<Root>> {
    // An output that is not written yet has only its folder.
    let locate = |path: &Path| {
        let beside = || {
            Some(
                folder::resolve(path.parent()?)
                    .ok()?
                    .join(path.file_name()?),
            )
        };
        folder::resolve(path).ok().or_else(beside)
    };
    let non_uploads = request.outputs.iter().copied().chain(request.roster);
    let mut left_out: HashSet<_> = non_uploads.filter_map(locate).collect();
    let mut paths = Vec::new();
    for path in request.paths {
        // A path that lies inside another is read once, as a path of its own.
        if left_out.insert(folder::resolve(path)?) {
            paths.push(path);
        }
    }
    let opener = archive::ArchiveOpener::new(cache)?;
    let read = |path: &PathBuf| {
        Ok(Root {
            typed: tree::composed(&path.components().as_path().to_string_lossy()),
            node: tree::read(path, &opener, &left_out)?,
        })
    };
    paths.into_iter().map(read).collect()
}

/// Divides the files into uploads, credits those to students, and finds each row's program.
fn make_rows(
    roots: &[Root],
    roster: Option<&[roster::RosterEntry]>,
    source_options: SourceOptions,
    request: &ImportOptions,
) -> Result<ImportedClass> {
    let problems = ProblemNames {
        current: source_options.problem_names,
        others: request.other_problems,
    };
    // A single letter is as likely an initial.
    let names = problems.current.iter().chain(problems.others);
    let index =
        roster.map(|all| RosterIndex::new(all, names.filter(|name| joined(name).len() > 1)));
    let classifier = FolderClassifier {
        source_options,
        roster: index.as_ref(),
    };
    let mut class = layout::divide(roots, request.unit, &classifier);
    require_uploads(&mut class, request)?;
    let uploads = &class.uploads;
    let pending = match &index {
        Some(index) => credit(uploads, index, request, source_options)?,
        None => uploads.iter().map(PendingRow::of_upload).collect(),
    };
    Ok(ImportedClass {
        rows: rows::finish(
            &pending,
            &Selector {
                source_options,
                problems,
                helpers: &[],
            },
        ),
        skipped: class.skipped,
        refusals: class.refusals,
    })
}

fn require_uploads(class: &mut ClassLayout, request: &ImportOptions) -> Result<()> {
    if !class.uploads.is_empty() {
        return Ok(());
    }
    let nothing = || {
        let path = &request.paths[0];
        Diagnostic::bad_input(format!("{} holds no submissions", text::path(path)))
            .file(path)
            .help("name the students' files, a folder of them, or a zip from the course site")
    };
    Err(class.refusals.pop().unwrap_or_else(nothing))
}

/// A row for each student of the roster, and one for each upload that is credited to nobody.
fn credit<'a>(
    uploads: &'a [StudentUpload],
    index: &RosterIndex,
    request: &ImportOptions,
    source_options: SourceOptions,
) -> Result<Vec<PendingRow<'a>>> {
    let references = References::new(index.entries);
    let assigned = references.resolve(request.assignments, uploads)?;
    let matches = matching::match_all(uploads, index, assigned);
    Ok(rows::by_roster(
        uploads,
        matches,
        index,
        &references,
        source_options,
    ))
}
