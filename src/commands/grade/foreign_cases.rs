//! Refuses a problem that has a student's own test files among its cases. Every pair of an input and an
//! output in a problem's folder is a case, so uploads that are kept there could fail the whole class.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::problem::{CaseSource, Problem};
use crate::program::language::Languages;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{folder, text};

/// A folder with a program is a student's, if this many beside it have a program and no case.
const MIN_CLASSMATES: usize = 2;

/// `uploads` are the paths that are being graded.
pub fn refuse(languages: &Languages, problem: &Problem, uploads: &[PathBuf]) -> Result<()> {
    if !matches!(problem.cases, CaseSource::Folder) {
        return Ok(());
    }
    let root = folder::resolve(&problem.folder)?;
    let inside = |path: &PathBuf| {
        let path = folder::resolve(path).ok()?;
        Some(path.strip_prefix(&root).ok()?.to_owned())
    };
    let (whole, graded): (Vec<_>, Vec<_>) = uploads
        .iter()
        .filter_map(inside)
        .partition(|path| is_top(path));
    let cases = problem.list_cases()?.cases;
    let inputs = Vec::from_iter(cases.iter().map(|case| &*case.input));
    let mut sources = folder::files(&problem.folder, &problem.boundary)?;
    sources.retain(|path| languages.of_file(path).is_some());
    let mut theirs = students_folders(&sources, &inputs, !whole.is_empty());
    theirs.extend(graded.iter().map(PathBuf::as_path));
    let is_theirs = |input: &&&Path| input.ancestors().any(|folder| theirs.contains(folder));
    let Some(input) = inputs.iter().find(is_theirs) else {
        return Ok(());
    };
    let path = problem.folder.join(input);
    let message = format!(
        "{} is among students' programs, and would be a case for the whole class",
        text::path(&path)
    );
    Err(Diagnostic::bad_input(message)
        .file(&path)
        .help("move the students' work out of the problem's folder, or the case away from it"))
}

/// The folders that look like uploads. At the top of a problem, its own tools look the same.
fn students_folders<'a>(
    sources: &'a [PathBuf],
    inputs: &[&Path],
    is_top_graded: bool,
) -> HashSet<&'a Path> {
    let with_cases = HashSet::<_>::from_iter(inputs.iter().flat_map(|input| input.ancestors()));
    let folders = sources.iter().flat_map(|source| source.ancestors().skip(1));
    let mut with_programs = HashSet::<_>::from_iter(folders);
    let mut classmates = HashMap::<_, usize>::new();
    for folder in &with_programs {
        *classmates.entry(folder.parent()).or_default() +=
            usize::from(!with_cases.contains(folder));
    }
    with_programs.retain(|folder| match folder.parent() {
        None => false,
        Some(parent) if is_top(parent) => is_top_graded,
        parent => classmates[&parent] >= MIN_CLASSMATES,
    });
    with_programs
}

fn is_top(folder: &Path) -> bool {
    folder.as_os_str().is_empty()
}
