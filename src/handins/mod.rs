//! From the files, folders and zips that a class handed in to a program for each student.

mod archive;
mod exports;
mod layout;
mod matching;
pub mod roster;
mod rows;
mod shape;
mod spool;
mod tree;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use layout::Unit;

use crate::cache::Cache;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::{Language, Languages};
use crate::outcome::{Row, Skipped};
use crate::program::{Guidance, Source};
use crate::{folder, text};

#[derive(Default)]
pub struct Request<'a> {
    pub paths: &'a [PathBuf],
    pub roster: Option<&'a Path>,
    pub unit: Option<Unit>,
    pub language: Option<&'a Arc<Language>>,
    /// Of a student's several programs, the one with this in its path.
    pub entry: Option<&'a str>,
    /// What the command writes, which may lie among the submissions.
    pub outputs: &'a [&'a Path],
}

pub struct Class {
    /// One for each student, in order of name, with the program to judge if there is one.
    pub rows: Vec<(Row, Option<Source>)>,
    pub skipped: Vec<Skipped>,
    /// Archives that could not be opened.
    pub refusals: Vec<Diagnostic>,
}

pub fn read(
    cache: &Cache,
    languages: &Languages,
    problem_names: &[String],
    request: &Request,
) -> Result<Class> {
    let students = request.roster.map(roster::read).transpose()?;
    let own_files = request.outputs.iter().copied().chain(request.roster);
    // One that is not written yet has only its folder.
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
    let unwanted: Vec<_> = own_files.filter_map(locate).collect();
    let opener = archive::Opener::new(cache)?;
    let (mut roots, mut seen) = (Vec::new(), HashSet::new());
    for path in request.paths {
        let real = folder::resolve(path)?;
        if !unwanted.contains(&real) && seen.insert(real) {
            let typed = path.components().as_path().to_string_lossy().into_owned();
            roots.push((typed, tree::read(path, &opener, &unwanted)?));
        }
    }
    let guidance = Guidance {
        languages,
        language: request.language,
        entry: request.entry,
        problem_names,
    };
    let mut class = layout::recognise(roots, request.unit, guidance);
    if class.handins.is_empty() {
        let nothing = || {
            let path = &request.paths[0];
            Diagnostic::bad_input(format!("{} holds no submissions", text::path(path)))
                .file(path)
                .help("name the students' files, a folder of them, or a zip from the course site")
        };
        return Err(class.refusals.pop().unwrap_or_else(nothing));
    }
    Ok(Class {
        rows: rows::prepare(class.handins, students.as_deref(), guidance),
        skipped: class.skipped,
        refusals: class.refusals,
    })
}
