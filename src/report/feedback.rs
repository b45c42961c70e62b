//! One student's feedback. It shows nothing of other students, and nothing of a secret case unless
//! the teacher asks for that.

use super::Report;
use super::student_view::{FullResult, StudentView, may_describe_case};
use super::text::{SCORE_START, explanation, limits, notes, score};
use crate::commands::grade::homework::{Homework, HomeworkRow};
use crate::judge::outcome::{GradeRow, ProblemOutcome, RowResult};
use crate::judge::{JudgedCase, Judgement};
use crate::problem::Visibility;
use crate::support::text;
use crate::support::verdict::Verdict;

/// Starts the line that names the judged files. Only a page with a mark has it.
const JUDGED: &str = "Judged ";
/// Comes before each problem's label on the page of a homework.
const PART_START: &str = "\n== ";
/// Comes before the number of the newest file, on the page of a homework.
const CANVAS_FILE: &str = "\nCanvas file: ";
const PENALTY_START: &str = ", after ";
/// Points are in hundredths, so two shares of one penalty may differ by this much.
const ROUNDING: f64 = 0.005;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrets {
    Hidden,
    Shown,
}

/// The feedback of a whole class, on one problem or on a homework.
pub struct StudentPages<'a> {
    pub name: &'a str,
    pub title: &'a str,
    pub out_of: f64,
    /// The folder that holds the problem or the contest file.
    pub parent_folder: Option<&'a std::path::Path>,
    pub students: Vec<StudentPage>,
}

pub struct StudentPage {
    /// Says whose page it is.
    pub row: GradeRow,
    pub points: Option<f64>,
    pub page: String,
    /// The labels of a homework's problems for which the student has no program.
    lacking: Vec<String>,
    best_attempts: Vec<BestAttempt>,
}

/// The mark for a homework's problem, where an attempt that this run lacks may have earned more.
struct BestAttempt {
    label: String,
    share: f64,
    /// The student's files in this run.
    files: Vec<String>,
    /// The share that lateness costs, if one time stands for all of the student's work, as in Moodle.
    lost_as_a_whole: Option<f64>,
    /// Whether Canvas marks the attempt as late, and it loses points by that.
    is_marked_late: bool,
}

impl BestAttempt {
    /// Whether a problem's part of an earlier page has a higher mark, for a file that is gone or was less late.
    fn is_outdone_in(&self, part: &str, are_files_gone: bool) -> Option<bool> {
        let heading = part.strip_prefix(&self.label)?.strip_prefix(": ")?;
        let (points, rest) = heading.split_once(" of ")?;
        let out_of = rest.split([',', ' ']).next()?;
        let points = points.parse::<f64>().ok()?;
        let share = points / out_of.parse::<f64>().ok()?;
        let penalty = rest.lines().next()?.split_once(PENALTY_START);
        let penalty =
            penalty.map_or(Some(0.0), |(_, rest)| rest.split(' ').next()?.parse().ok())?;
        let judged = part.lines().find_map(|line| line.strip_prefix(JUDGED))?;
        let is_judged = |file: &String| {
            judged
                .strip_prefix(file)
                .is_some_and(|rest| rest.starts_with([',', ' ']))
        };
        let was_less_late = self.lost_as_a_whole > Some(share_lost(points, penalty) + ROUNDING)
            || self.is_marked_late && penalty == 0.0;
        let is_gone = are_files_gone || !self.files.iter().any(is_judged);
        Some(share > self.share && (was_less_late || is_gone))
    }
}

fn share_lost(points: f64, penalty: f64) -> f64 {
    if points > 0.0 {
        penalty / (points + penalty)
    } else {
        1.0
    }
}

impl StudentPage {
    /// Whether an earlier page has a mark where this one has no program.
    pub fn would_erase_mark_in(&self, earlier: &str) -> bool {
        let is_lacking = |part: &str| {
            let label = part.split([':', ' ']).next();
            self.lacking.iter().any(|one| Some(&**one) == label)
        };
        let mut parts = earlier.split(PART_START).skip(1);
        self.row.has_no_program() && has_mark(earlier)
            || parts.any(|part| is_lacking(part) && has_mark(part))
    }

    /// Whether an earlier page has the mark of a better attempt than any in this run.
    pub fn lacks_attempt_in(&self, earlier: &str) -> bool {
        let newest = earlier.rsplit_once(CANVAS_FILE);
        let newest = newest.and_then(|(_, rest)| rest.lines().next()?.parse().ok());
        let are_files_gone = newest.is_some() && newest < self.row.first_attachment;
        earlier.split(PART_START).skip(1).any(|part| {
            let mut attempts = self.best_attempts.iter();
            attempts.any(|attempt| attempt.is_outdone_in(part, are_files_gone) == Some(true))
        })
    }
}

impl<'a> StudentPages<'a> {
    /// `report` is of `grade`, and has no error.
    pub fn of(report: &'a Report, secrets: Secrets) -> Self {
        if let Some(homework) = &report.homework {
            let student = |(index, student): (usize, &HomeworkRow)| StudentPage {
                row: student.identity.clone(),
                points: student.total,
                page: homework_page(homework, &report.problems, index, secrets),
                lacking: (homework.problems.iter().zip(&student.problems))
                    .filter(|(_, cell)| cell.status.has_no_program())
                    .map(|(problem, _)| problem.label.clone())
                    .collect(),
                best_attempts: best_attempts(homework, &report.problems, index),
            };
            return Self {
                name: &homework.name,
                title: &homework.title,
                out_of: homework.out_of,
                parent_folder: homework.folder.as_deref(),
                students: homework.students.iter().enumerate().map(student).collect(),
            };
        }
        let outcome = &report.problems[0];
        let summary = outcome.summary.as_ref();
        let student = |row: &GradeRow| StudentPage {
            row: row.clone(),
            points: row.points(),
            page: page(outcome, row, secrets),
            lacking: Vec::new(),
            best_attempts: Vec::new(),
        };
        Self {
            name: &outcome.name,
            title: outcome.title(),
            out_of: summary.map_or(0.0, |summary| summary.full_marks),
            parent_folder: summary.and_then(|summary| summary.parent_folder.as_deref()),
            students: outcome.rows().iter().map(student).collect(),
        }
    }
}

fn best_attempts(
    homework: &Homework,
    outcomes: &[ProblemOutcome],
    index: usize,
) -> Vec<BestAttempt> {
    let cells = homework
        .problems
        .iter()
        .zip(&homework.students[index].problems);
    let attempts = cells
        .zip(outcomes)
        .filter_map(|((problem, cell), outcome)| {
            let row = &outcome.rows()[index];
            Some(BestAttempt {
                label: problem.label.clone(),
                share: cell.points.filter(|_| cell.counts_best_attempt)? / problem.out_of,
                lost_as_a_whole: cell
                    .points
                    .map(|points| share_lost(points, cell.penalty))
                    .filter(|_| {
                        cell.late && row.moodle_id.is_some() && !row.delivery.in_several_exports
                    }),
                is_marked_late: row.late && cell.penalty > 0.0,
                files: [&row.files[..], &row.unused_files].concat(),
            })
        });
    attempts.collect()
}

fn homework_page(
    homework: &Homework,
    outcomes: &[ProblemOutcome],
    index: usize,
    secrets: Secrets,
) -> String {
    let student = &homework.students[index];
    let mut text = match student.total {
        Some(total) => format!("{}: {total} of {}\n", homework.title, homework.out_of),
        None => format!("{}: no total yet\n", homework.title),
    };
    for ((problem, cell), outcome) in homework
        .problems
        .iter()
        .zip(&student.problems)
        .zip(outcomes)
    {
        text += &format!("{PART_START}{}", problem.label);
        text.extend(
            cell.points
                .map(|points| format!(": {points} of {}", problem.out_of)),
        );
        if cell.penalty > 0.0 {
            text += &format!("{PENALTY_START}{} off for being late", cell.penalty);
        }
        let row = &outcome.rows()[index];
        let own_score = row
            .judgement()
            .and_then(|judgement| judgement.score.as_ref());
        if cell.points.is_some() && own_score.is_some_and(|score| score.out_of != problem.out_of) {
            text += ", scaled from the score below";
        }
        text += &format!(" ==\n{}", page(outcome, row, secrets));
    }
    let attachment = student.identity.attachment;
    text.extend(attachment.map(|number| format!("{CANVAS_FILE}{number}\n")));
    text
}

pub fn page(outcome: &ProblemOutcome, row: &GradeRow, secrets: Secrets) -> String {
    let title = outcome.title();
    let judgement = match &row.outcome {
        RowResult::Judged(judgement) if judgement.score.is_some() => judgement,
        RowResult::Judged(_) => {
            return format!(
                "{title}: not graded, through a fault of the judge and not of yours.\n"
            );
        }
        RowResult::Unjudged { why, .. } => return format!("{title}: not graded; {why}.\n"),
    };
    let verdict = judgement.verdict;
    let mut page = format!("{title}: {verdict} {}\n", verdict.in_words());
    page.extend(judgement.score.as_ref().map(score));
    let files = row.files.join(", ");
    let language = judgement.built_as();
    page += &format!(
        "{JUDGED}{files} as {language} ({})\n",
        limits(judgement.limits)
    );
    if !judgement.cases.is_empty() {
        let cases = text::count(outcome.case_count, "case");
        page += &format!("Passed {} of {cases}", judgement.passed());
        page += &match outcome.case_count - judgement.cases.len() {
            0 => "\n".into(),
            left => format!("; {left} not run\n"),
        };
    }
    page += &details(outcome, judgement, secrets);
    anstream::adapter::strip_str(&page).to_string()
}

pub fn has_mark(page: &str) -> bool {
    page.lines().any(|line| line.starts_with(JUDGED))
}

/// The lines of a page that say what was graded, and what it earned.
pub fn marks_in(page: &str) -> Vec<&str> {
    let mut lines = page.lines();
    let heading = lines.next();
    Vec::from_iter(
        heading
            .into_iter()
            .chain(lines.filter(|line| line.starts_with(SCORE_START))),
    )
}

/// Why the submission failed, as far as the student may know.
fn details(outcome: &ProblemOutcome, judgement: &Judgement, secrets: Secrets) -> String {
    let verdict = judgement.verdict;
    let failed = judgement.first_failure();
    let view = StudentView::of(FullResult {
        verdict,
        visibility: failed.map(|case| match secrets {
            Secrets::Hidden => case.visibility,
            Secrets::Shown => Visibility::FullFeedback,
        }),
        message: &judgement.message,
        hints: &judgement.hints,
        failure: judgement.failure.as_ref(),
    });
    let reason = match (failed, &view.failure) {
        _ if verdict == Verdict::Accepted => String::new(),
        (Some(case), None) => format!("\n  Case {}: {}\n", label(outcome, case), view.message),
        (_, detail) => format!("\n{}", explanation(verdict, &view.message, detail.as_ref())),
    };
    reason + &notes(&judgement.feedback, &view.hints)
}

/// A case's name if the student may know it, or else its number.
fn label(outcome: &ProblemOutcome, case: &JudgedCase) -> String {
    if may_describe_case(case.visibility, case.run_result.verdict) {
        return case.name.clone();
    }
    let index = outcome
        .case_names
        .iter()
        .position(|name| *name == case.name);
    format!("{}, which is secret", index.map_or(0, |index| index + 1))
}
