//! Grading several problems from one export, into a total for each student.

use std::collections::HashSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::import::{self, ImportOptions};
use super::lateness::{Deadlines, Lateness};
use super::{
    GradeOptions, best_attempt, foreign_cases, judge_class, source_options, spare_programs,
    with_right_answers, withhold_doubtful_credit,
};
use crate::contest::{Contest, ScoreRule, Weight, after_penalty, to_hundredths};
use crate::judge::PreparedProblem;
use crate::judge::outcome::{GradeRow, ProblemOutcome, RowStatus};
use crate::problem::Problem;
use crate::program::runner::Runner;
use crate::support::diagnostic::Result;
use crate::support::parallel;
use crate::support::verdict::Verdict;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Homework {
    pub name: String,
    pub title: String,
    pub out_of: f64,
    pub problems: Vec<HomeworkProblem>,
    /// In the order of each problem's `submissions`.
    pub students: Vec<HomeworkRow>,
    /// The folder of the contest file.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct HomeworkProblem {
    pub name: String,
    pub label: String,
    pub out_of: f64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct HomeworkRow {
    /// The name on the roster, or else the upload's.
    pub student: String,
    pub id: Option<String>,
    pub unmatched: bool,
    /// Null if the student handed in nothing, or if a problem's points are in doubt.
    pub total: Option<f64>,
    /// The points that were taken off for lateness.
    pub penalty: f64,
    /// One for each problem.
    pub problems: Vec<HomeworkCell>,
    pub notes: Vec<String>,
    /// The row of a problem that the student handed in, if there is one.
    #[serde(skip)]
    pub identity: GradeRow,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct HomeworkCell {
    pub status: RowStatus,
    pub verdict: Option<Verdict>,
    /// The points after any penalty. Null if they are in doubt.
    pub points: Option<f64>,
    pub late: bool,
    pub penalty: f64,
    /// Whether an attempt from an earlier download would count if it earned more.
    #[serde(skip)]
    pub counts_best_attempt: bool,
}

impl HomeworkCell {
    /// The verdict's code, or why there is none.
    pub fn result(&self) -> &'static str {
        self.verdict.map_or(self.status.in_words(), Verdict::code)
    }
}

impl HomeworkRow {
    pub fn is_late(&self) -> bool {
        self.problems.iter().any(|cell| cell.late)
    }
}

pub fn grade(
    runner: &Runner,
    contest: &Contest,
    problems: &[Problem],
    request: &ImportOptions,
    options: &GradeOptions,
) -> Result<(Vec<ProblemOutcome>, Homework)> {
    contest.require_gradable()?;
    let entries = contest.problems.iter().zip(problems);
    let weights: Vec<_> = entries
        .clone()
        .map(|(entry, problem)| entry.weight_of(problem))
        .collect::<Result<_>>()?;
    for problem in problems {
        foreign_cases::refuse(runner.languages(), problem, request.paths)?;
    }
    let classes = import::homework::read(
        runner.cache(),
        runner.languages(),
        contest,
        problems,
        request,
    )?;
    let students = Vec::from_iter(classes[0].rows.iter().map(|(row, _)| row));
    let deadlines = Deadlines::new(contest, &students, request)?;
    let prepared = parallel::try_map(problems, |problem| {
        with_right_answers(problem, PreparedProblem::prepare(runner, problem)?)
    })?;
    let judged = classes.into_iter().zip(problems.iter().zip(&prepared));
    let mut outcomes = Vec::from_iter(
        judged.map(|(class, (problem, prepared))| judge_class(problem, prepared, class, options)),
    );
    drop_accepted_spares(problems, &mut outcomes);
    for (index, outcome) in outcomes.iter_mut().enumerate() {
        let (problem, prepared) = (&problems[index], &prepared[index]);
        let points = |student, row: &GradeRow| {
            let lost = deadlines.lateness(student, index, row).percent_lost?;
            Some(after_penalty(earned(contest, weights[index], row)?, lost))
        };
        let is_final = |student, row: &GradeRow| {
            let is_built = row
                .judgement()
                .is_some_and(|judgement| judgement.verdict != Verdict::CompileError);
            contest.rule == ScoreRule::Last
                && is_built
                && deadlines.lateness(student, index, row).percent_lost != Some(100.0)
        };
        let has_one_time = |student| deadlines.goes_by_received(student, index);
        best_attempt::withhold_surplus(outcome, contest.max_attempts, has_one_time);
        let judge = prepared.judge(problem, options.stop_policy);
        best_attempt::choose(
            judge,
            source_options(judge, request),
            outcome,
            points,
            is_final,
        );
        withhold_doubtful_credit(
            judge,
            options,
            outcome.class.as_deref_mut().unwrap_or_default(),
        );
    }
    outcomes[0]
        .findings
        .extend(deadlines.warnings.iter().cloned());

    let classes = Vec::from_iter(outcomes.iter().map(ProblemOutcome::rows));
    let students = (0..classes[0].len()).map(|index| {
        let rows = Vec::from_iter(classes.iter().map(|class| &class[index]));
        let lateness = Vec::from_iter(
            (0..)
                .zip(&rows)
                .map(|(problem, row)| deadlines.lateness(index, problem, row)),
        );
        total_of(contest, &weights, &rows, &lateness)
    });
    let students = students.collect();
    let columns = entries
        .zip(&weights)
        .map(|((entry, problem), weight)| HomeworkProblem {
            name: problem.name.clone(),
            label: entry.label.clone(),
            out_of: weight.out_of,
        });
    let homework = Homework {
        name: contest.name.clone(),
        title: contest.title.clone(),
        out_of: to_hundredths(weights.iter().map(|weight| weight.out_of).sum()),
        problems: columns.collect(),
        folder: None,
        students,
    };
    Ok((outcomes, homework))
}

/// A program that is accepted for one problem is not tried on the others. But a file with one
/// problem's function may also hold another's function or program.
fn drop_accepted_spares(problems: &[Problem], outcomes: &mut [ProblemOutcome]) {
    let mut accepted = HashSet::new();
    let judged = problems.iter().zip(&*outcomes);
    for (_, outcome) in judged.filter(|(problem, _)| problem.function.is_none()) {
        let files = outcome
            .class
            .iter()
            .flatten()
            .map(spare_programs::accepted_file);
        accepted.extend(files.enumerate());
    }
    for (problem, outcome) in problems.iter().zip(outcomes) {
        for (student, row) in outcome.class.iter_mut().flatten().enumerate() {
            row.spares.retain(|spare| {
                let namesakes = row
                    .all_files
                    .iter()
                    .filter(|file| file.name == spare.entry.name);
                problem.function.is_some()
                    || namesakes.count() > 1
                    || !accepted.contains(&(student, Some(spare.entry.name.clone())))
            });
        }
    }
}

/// A row's points in the homework, before any late penalty.
fn earned(contest: &Contest, weight: Weight, row: &GradeRow) -> Option<f64> {
    let is_accepted = row.judgement()?.verdict == Verdict::Accepted;
    let points = weight.apply(row.points()?);
    Some(if contest.rule == ScoreRule::Icpc && !is_accepted {
        0.0
    } else {
        points
    })
}

/// `rows` are one student's, and `lateness` has an entry for each.
fn total_of(
    contest: &Contest,
    weights: &[Weight],
    rows: &[&GradeRow],
    lateness: &[Lateness],
) -> HomeworkRow {
    let identity = rows.iter().find(|row| !row.has_no_program());
    // A missing problem is a zero only if it is certain that the student left it out.
    let is_complete = identity.is_some_and(|row| !row.may_have_more);
    let cell = |((row, weight), lateness): ((&&GradeRow, &Weight), &Lateness)| {
        let earned = earned(contest, *weight, row);
        let points = earned
            .zip(lateness.percent_lost)
            .map(|(earned, lost)| after_penalty(earned, lost));
        let is_left_out = is_complete && row.status() == RowStatus::Missing;
        HomeworkCell {
            status: row.status(),
            verdict: row.judgement().map(|judgement| judgement.verdict),
            points: points.or(is_left_out.then_some(0.0)),
            late: lateness.is_late,
            counts_best_attempt: row.delivery.in_export && contest.rule != ScoreRule::Last,
            penalty: earned.zip(points).map_or(0.0, |(earned, points)| {
                to_hundredths(to_hundredths(earned) - points)
            }),
        }
    };
    let cells = Vec::from_iter(rows.iter().zip(weights).zip(lateness).map(cell));
    let identity = *identity.unwrap_or(&rows[0]);
    HomeworkRow {
        student: identity.title().to_owned(),
        id: identity.id.clone(),
        unmatched: identity.unmatched,
        total: cells
            .iter()
            .map(|cell| cell.points)
            .sum::<Option<f64>>()
            .map(to_hundredths),
        penalty: to_hundredths(cells.iter().map(|cell| cell.penalty).sum()),
        problems: cells,
        notes: notes(contest, rows, lateness),
        identity: identity.clone(),
    }
}

/// Each remark once, after the labels of the problems that it is about unless it is about all.
fn notes(contest: &Contest, rows: &[&GradeRow], lateness: &[Lateness]) -> Vec<String> {
    let mut remarks: Vec<(String, Vec<&str>)> = Vec::new();
    for ((row, problem), lateness) in rows.iter().zip(&contest.problems).zip(lateness) {
        let has_no_score = row.points().is_none();
        let reason = (has_no_score && row.status() != RowStatus::Missing).then(|| row.reason());
        for remark in reason
            .into_iter()
            .chain(row.remarks())
            .chain(lateness.note.clone())
        {
            match remarks.iter_mut().find(|(known, _)| *known == remark) {
                Some((_, labels)) => labels.push(&problem.label),
                None => remarks.push((remark, vec![&problem.label])),
            }
        }
    }
    let labelled = |(remark, labels): (String, Vec<&str>)| {
        if labels.len() == rows.len() {
            remark
        } else {
            format!("{}: {remark}", labels.join(", "))
        }
    };
    remarks.into_iter().map(labelled).collect()
}
