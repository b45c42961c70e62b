//! `grade`: from what a class handed in to one row for each student.

pub mod import;

use std::collections::HashMap;

use crate::judge::outcome::{self, GradeRow, ProblemOutcome, RowResult};
use crate::judge::{Judgement, PreparedProblem, StopPolicy, Submission};
use crate::problem::Problem;
use crate::program::Source;
use crate::program::runner::{Event, Runner};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::digest::Digest;
use crate::support::parallel;
use crate::support::verdict::Verdict;

pub fn grade(
    runner: &Runner,
    problem: &Problem,
    request: &import::ImportOptions,
    stop_policy: StopPolicy,
) -> Result<ProblemOutcome> {
    let read = || {
        import::read(
            runner.cache(),
            runner.languages(),
            &problem.names(),
            request,
        )
    };
    let (class, prepared) = PreparedProblem::prepare_with(runner, problem, read);
    let class = class?;
    let prepared = prepared?;
    // Only now is a derived time limit known.
    let mut outcome = ProblemOutcome::new(problem);
    outcome.skipped = class.skipped;
    outcome.findings = class.refusals;
    let (mut rows, sources): (Vec<_>, Vec<_>) = class.rows.into_iter().unzip();
    outcome.record_cases(&prepared.cases);
    outcome.findings.extend(prepared.warnings());
    let judge = prepared.judge(problem, stop_policy);

    let alike = group_identical(&sources);
    runner.notify(Event::CasesQueued(alike.len() * prepared.cases.len()));
    let results = parallel::map(&alike, |members| {
        let (place, source) = members[0];
        let name = rows[place].name().to_owned();
        let submission = Submission::new(runner, problem, name, source.clone());
        match judge.judge_unattributed(&submission) {
            Ok(judgement) => (outcome::judge_error(&judgement, problem), judgement),
            Err(error) => (Some(error.clone()), submission.unjudged(&error)),
        }
    });
    for (members, (fault, judgement)) in alike.iter().zip(results) {
        // One cause is told once, however many rows it spoils.
        let is_new = |fault: &Diagnostic| {
            let is_same = |told: &Diagnostic| {
                (told.severity, &told.file, &told.help)
                    == (fault.severity, &fault.file, &fault.help)
            };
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

fn hand_out(mut judgement: Judgement, members: &[(usize, &Source)], rows: &mut [GradeRow]) {
    // The members of a group share one hand-in, which is no copy of itself.
    let handin = |row: &GradeRow| (row.name().to_owned(), row.uploads.clone());
    let mut sharers = HashMap::<_, usize>::new();
    for &(place, _) in members {
        *sharers.entry(handin(&rows[place])).or_default() += 1;
    }
    for &(place, source) in members {
        let own_handin = handin(&rows[place]);
        let other = members
            .iter()
            .find(|(other, _)| handin(&rows[*other]) != own_handin);
        let identical_to = other.map(|&(other, _)| rows[other].title().to_owned());
        let row = &mut rows[place];
        let own = judgement
            .clone()
            .attributed_to(row.name().to_owned(), source.clone());
        if own.verdict == Verdict::JudgeError && own.cases.is_empty() {
            row.notes
                .push("not the student's fault: grade again once it is mended".into());
        }
        row.standing = RowResult::Judged(Box::new(own));
        row.identical_to = identical_to;
        row.copies = members.len() - sharers[&own_handin];
        judgement.build_ms = None;
    }
}
