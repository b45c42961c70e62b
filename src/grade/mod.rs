//! `grade`: from what a class handed in to one row for each student.

mod archive;
mod exports;
mod layout;
mod matching;
mod roster;
mod rows;
mod shape;
mod spool;
mod tree;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use layout::Unit;

use crate::cases::{self, Cases};
use crate::check::Checker;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::digest::Digest;
use crate::harness::{Event, Harness};
use crate::judge::{Extent, Judge, Judgement, Submission};
use crate::language::Language;
use crate::outcome::{self, Outcome, Row, Standing};
use crate::problem::Problem;
use crate::program::{Guidance, Source};
use crate::verdict::Verdict;
use crate::{folder, parallel, text};

pub struct Request<'a> {
    pub paths: &'a [PathBuf],
    pub roster: Option<&'a Path>,
    pub unit: Option<Unit>,
    pub language: Option<&'a Arc<Language>>,
    /// Of a student's several programs, the one with this in its path.
    pub entry: Option<&'a str>,
    pub extent: Extent,
    /// What the command writes, which may lie among the submissions.
    pub outputs: &'a [&'a Path],
}

pub fn grade<'h>(
    harness: &'h Harness<'h>,
    problem: &Problem,
    request: &Request,
) -> Result<Outcome> {
    let mut outcome = Outcome::new(problem);
    let (class, (checker, cases)) = rayon::join(
        || read_class(harness, problem, request, &mut outcome),
        || {
            rayon::join(
                || Checker::build(harness, problem),
                || cases::load(harness, problem),
            )
        },
    );
    let (mut rows, sources): (Vec<_>, Vec<_>) = class?.into_iter().unzip();
    let Cases { cases, warnings } = cases.map_err(Diagnostic::into_obstacle)?;
    outcome.record_cases(&cases);
    outcome.findings.extend(warnings);
    let judge = Judge {
        harness,
        problem,
        checker: &checker?,
        cases: &cases,
        extent: request.extent.enough_for(&problem.scoring),
    };

    let alike = group_identical(&sources);
    (harness.listener)(Event::CasesQueued(alike.len() * cases.len()));
    let results = parallel::map(&alike, |members| {
        let (place, source) = members[0];
        let name = rows[place].name().to_owned();
        let submission = Submission::new(harness, problem, name, source.clone());
        match judge.judge_unattributed(&submission) {
            Ok(judgement) => (outcome::judge_error(&judgement, problem), judgement),
            Err(error) => (Some(error.clone()), submission.unjudged(&error)),
        }
    });
    for (members, (fault, judgement)) in alike.iter().zip(results) {
        // One cause is told once, however many rows it spoils.
        let is_new = |fault: &Diagnostic| {
            let is_same = |told: &Diagnostic| told.file == fault.file && told.help == fault.help;
            !outcome.findings.iter().any(is_same)
        };
        if let Some(fault) = fault.filter(is_new) {
            outcome.findings.push(Diagnostic {
                severity: Severity::HarnessError,
                ..fault
            });
        }
        hand_out(judgement, members, &mut rows);
    }
    outcome.class = Some(rows);
    Ok(outcome)
}

/// A row for each student, in order of name, with the program to judge if there is one.
fn read_class(
    harness: &Harness,
    problem: &Problem,
    request: &Request,
    outcome: &mut Outcome,
) -> Result<Vec<(Row, Option<Source>)>> {
    let students = request.roster.map(roster::read).transpose()?;
    let own_files = request.outputs.iter().copied().chain(request.roster);
    let unwanted: Vec<_> = own_files.flat_map(folder::resolve).collect();
    let opener = archive::Opener::new(harness.cache)?;
    let (mut roots, mut seen) = (Vec::new(), HashSet::new());
    for path in request.paths {
        let real = folder::resolve(path)?;
        if !unwanted.contains(&real) && seen.insert(real) {
            let typed = path.components().as_path().to_string_lossy().into_owned();
            roots.push((typed, tree::read(path, &opener, &unwanted)?));
        }
    }
    let guidance = Guidance {
        languages: harness.languages,
        language: request.language,
        entry: request.entry,
        problem_names: &problem.names(),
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
    outcome.skipped = class.skipped;
    outcome.findings = class.refusals;
    Ok(rows::prepare(class.handins, students.as_deref(), guidance))
}

/// The places of the sources, with those that build alike together.
fn group_identical(sources: &[Option<Source>]) -> Vec<Vec<(usize, &Source)>> {
    let mut places = HashMap::<Digest, usize>::new();
    let mut groups: Vec<Vec<_>> = Vec::new();
    for (place, source) in sources.iter().enumerate() {
        let Some(source) = source else { continue };
        let group = *places.entry(source.digest()).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push((place, source));
    }
    groups
}

fn hand_out(mut judgement: Judgement, members: &[(usize, &Source)], rows: &mut [Row]) {
    for &(place, source) in members {
        let other = members.iter().find(|(other, _)| *other != place);
        let identical_to = other.map(|&(other, _)| rows[other].title().to_owned());
        let row = &mut rows[place];
        let own = (judgement.clone()).attributed_to(row.name().to_owned(), source.clone());
        if own.verdict == Verdict::JudgeError && own.cases.is_empty() {
            row.notes
                .push("not the student's fault: grade again once it is mended".into());
        }
        row.standing = Standing::Judged(Box::new(own));
        row.identical_to = identical_to;
        row.copies = members.len() - 1;
        judgement.build_ms = None;
    }
}
