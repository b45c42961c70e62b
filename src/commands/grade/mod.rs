//! `grade`: judges a class's uploads, and makes one row for each student.

mod best_attempt;
mod caught_errors;
mod cpp_builds;
mod default_checker;
mod foreign_cases;
mod hidden_faults;
pub mod homework;
pub mod import;
mod judge_macro;
mod kept_state;
mod lateness;
mod misread_sources;
mod missing_parts;
mod missing_tools;
mod module_names;
mod plain_builds;
pub mod similarity;
mod spare_programs;
mod starter;
mod stray_files;
mod test_files;
mod unmatched_work;

use std::collections::HashMap;

use crate::judge::outcome::{self, GradeRow, ProblemOutcome, RivalFiles, RowResult};
use crate::judge::{Judge, Judgement, PreparedProblem, StopPolicy, Submission};
use crate::problem::Problem;
use crate::program::runner::{Event, Runner};
use crate::program::{Source, SourceOptions};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::digest::Digest;
use crate::support::parallel;
use crate::support::verdict::Verdict;
use similarity::SimilarityOptions;
pub use starter::Starter;

pub struct GradeOptions {
    pub stop_policy: StopPolicy,
    pub starter: Starter,
    pub similarity: SimilarityOptions,
}

pub fn grade(
    runner: &Runner,
    problem: &Problem,
    request: &import::ImportOptions,
    options: &GradeOptions,
) -> Result<ProblemOutcome> {
    foreign_cases::refuse(runner.languages(), problem, request.paths)?;
    let read = || import::read(runner.cache(), runner.languages(), problem, request);
    let (class, prepared) = PreparedProblem::prepare_with(runner, problem, read);
    let class = class?;
    let prepared = with_right_answers(problem, prepared?)?;
    let mut outcome = judge_class(problem, &prepared, class, options);
    let judge = prepared.judge(problem, options.stop_policy);
    let rows = outcome.class.as_deref_mut().unwrap_or_default();
    withhold_doubtful_failures(judge, rows, source_options(judge, request));
    withhold_doubtful_credit(judge, options, rows);
    Ok(outcome)
}

/// Refuses a problem whose reference solution gets WA.
fn with_right_answers(problem: &Problem, prepared: PreparedProblem) -> Result<PreparedProblem> {
    let judge = prepared.judge(problem, StopPolicy::FirstFailure);
    judge.require_reference_passes(&[Verdict::WrongAnswer])?;
    Ok(prepared)
}

/// Takes the mark from each row whose program may have lost points through no mistake in it.
fn withhold_doubtful_failures(judge: Judge, rows: &mut [GradeRow], source_options: SourceOptions) {
    let judge = Judge {
        stop_policy: StopPolicy::FirstFailure,
        ..judge
    };
    spare_programs::withhold_outdone(judge, rows, source_options);
    stray_files::withhold(judge, rows);
    missing_parts::withhold(rows, source_options);
    misread_sources::withhold(rows);
    missing_tools::withhold(judge.problem, rows);
    caught_errors::withhold(judge, rows);
    judge_macro::withhold(judge, rows);
    plain_builds::withhold(judge, rows);
    cpp_builds::withhold(judge, rows);
}

/// Takes the mark from each row whose points may not be earned, or not all that its student earned.
fn withhold_doubtful_credit(judge: Judge, options: &GradeOptions, rows: &mut [GradeRow]) {
    options.starter.withhold_unchanged(rows);
    if judge.problem.function.is_some() {
        test_files::withhold(rows);
        kept_state::withhold(judge, rows);
    }
    module_names::withhold(rows);
    default_checker::withhold(judge, rows);
    hidden_faults::withhold(judge, rows);
    unmatched_work::withhold_outdone(rows);
    unmatched_work::withhold_misfiled(rows);
}

/// Looks for a doubt about each row, in parallel, and takes the mark from those that have one.
fn withhold_doubted(
    rows: &mut [GradeRow],
    doubt_about: impl Fn(&GradeRow) -> Option<RivalFiles> + Sync,
) {
    let doubts = parallel::map(rows, doubt_about);
    for (row, doubt) in rows.iter_mut().zip(doubts) {
        if let Some(doubt) = doubt {
            row.withhold_for(doubt);
        }
    }
}

fn source_options<'a>(judge: Judge<'a>, request: &import::ImportOptions<'a>) -> SourceOptions<'a> {
    SourceOptions {
        language: request.language,
        function: judge.problem.function.as_ref(),
        ..SourceOptions::none(judge.runner.languages())
    }
}

fn judge_class(
    problem: &Problem,
    prepared: &PreparedProblem,
    class: import::ImportedClass,
    options: &GradeOptions,
) -> ProblemOutcome {
    // Only now is a derived time limit known.
    let mut outcome = ProblemOutcome::new(problem);
    outcome.skipped = class.skipped;
    outcome.findings = class.refusals;
    let (mut rows, sources): (Vec<_>, Vec<_>) = class.rows.into_iter().unzip();
    outcome.record_cases(&prepared.cases);
    outcome.findings.extend(prepared.warnings());
    let judge = prepared.judge(problem, options.stop_policy);
    judge_rows(judge, &mut rows, &sources, &mut outcome.findings);
    outcome.similar = similarity::pairs(&rows, &sources, &options.similarity);
    outcome.class = Some(rows);
    outcome
}

/// Judges the program of each row that has one, and adds the judge's own faults to `findings`.
fn judge_rows(
    judge: Judge,
    rows: &mut [GradeRow],
    sources: &[Option<Source>],
    findings: &mut Vec<Diagnostic>,
) {
    let Judge {
        runner, problem, ..
    } = judge;
    let alike = group_identical(sources);
    runner.notify(Event::CasesQueued(alike.len() * judge.cases.len()));
    let results = parallel::map(&alike, |members| {
        let (index, source) = members[0];
        let name = rows[index].name().to_owned();
        let submission = Submission::new(runner, problem, name, source.clone()).explained();
        match judge.judge_unattributed(&submission) {
            Ok(judgement) => (outcome::judge_error(&judgement, problem), judgement),
            Err(error) => (Some(error.clone()), submission.unjudged(&error)),
        }
    });
    for (members, (fault, judgement)) in alike.iter().zip(results) {
        // A fault is reported once, however many rows it affects.
        let is_new = |fault: &Diagnostic| {
            let is_same = |reported: &Diagnostic| {
                (reported.severity, &reported.file, &reported.help)
                    == (fault.severity, &fault.file, &fault.help)
            };
            !findings.iter().any(is_same)
        };
        if let Some(fault) = fault.filter(is_new) {
            findings.push(Diagnostic {
                severity: Severity::HarnessError,
                ..fault
            });
        }
        fill_rows(judgement, members, rows);
    }
    for row in rows {
        let has_failed = row.judgement().is_some_and(|judgement| {
            judgement.verdict != Verdict::Accepted && !judgement.is_judge_error()
        });
        if let Some(rivals) = row.rivals.take().filter(|_| has_failed) {
            row.withhold_for(rivals);
        }
    }
}

/// Groups the sources that build alike, each with the index of its row.
fn group_identical(sources: &[Option<Source>]) -> Vec<Vec<(usize, &Source)>> {
    let mut indices = HashMap::<Digest, usize>::new();
    let mut groups: Vec<Vec<_>> = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let Some(source) = source else { continue };
        let group = *indices.entry(source.digest()).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push((index, source));
    }
    groups
}

/// Gives one judgement to every row whose source is identical, and marks the copies.
fn fill_rows(mut judgement: Judgement, members: &[(usize, &Source)], rows: &mut [GradeRow]) {
    // The members of a group share one upload, so they do not count as copies of each other.
    let upload = |row: &GradeRow| (row.name().to_owned(), row.uploads.clone());
    let mut rows_per_upload = HashMap::<_, usize>::new();
    for &(index, _) in members {
        *rows_per_upload.entry(upload(&rows[index])).or_default() += 1;
    }
    for &(index, source) in members {
        let this_upload = upload(&rows[index]);
        let other = members
            .iter()
            .find(|(other, _)| upload(&rows[*other]) != this_upload);
        let identical_to = other.map(|&(other, _)| rows[other].title().to_owned());
        let row = &mut rows[index];
        let attributed = judgement
            .clone()
            .attributed_to(row.name().to_owned(), source.clone());
        if attributed.verdict == Verdict::JudgeError && attributed.cases.is_empty() {
            row.notes
                .push("not the student's fault: grade again once it is fixed".into());
        }
        row.outcome = RowResult::Judged(Box::new(attributed));
        row.identical_to = identical_to;
        row.copies = members.len() - rows_per_upload[&this_upload];
        judgement.build_ms = None;
    }
}
