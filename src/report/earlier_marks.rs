//! Protects the marks in a report that a new run is about to replace.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::Report;
use super::csv::{HOMEWORK_HEADINGS, PROBLEM_MARK, escape_formula, is_heading};
use super::stored_json::StoredReport;
use crate::judge::outcome::GradeRow;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};
use crate::support::{folder, text};

/// Starts the line of an HTML report that lists its marks.
const HTML_LIST_START: &str = r#"<meta name="juror-marks" content=""#;
/// The list is in the page's head, and has room here for every student of the largest class.
const MAX_HTML_HEAD_BYTES: u64 = 16 << 20;

/// The scores that each student has for a problem. Namesakes without ids share a key.
#[derive(Default)]
pub struct Marks {
    scores: HashMap<Digest, Vec<String>>,
    /// Whether somebody has added a column to the file.
    has_added_column: bool,
}

/// The key of the cells that say whose row it is: the problem, the student and the id.
fn key(cells: [&str; 3]) -> Digest {
    Key::new("mark").value(&cells).finish()
}

/// As [`key`], for cells that are not yet escaped for a spreadsheet.
fn key_of_text(cells: [&str; 3]) -> Digest {
    let cells = cells.map(|cell| escape_formula(cell.into()));
    key(cells.each_ref().map(String::as_str))
}

/// A place for a mark in the new report.
struct MarkSlot<'a> {
    key: Digest,
    student: &'a str,
    score: Option<f64>,
    has_no_program: bool,
    /// Whether the student has work for another problem, so that this one is 0 even with no program.
    is_left_out: bool,
    /// Whether the score is of late work, and an attempt from an earlier download would count if it earned more.
    is_late_attempt: bool,
}

/// Calls `visit` for each student and problem, and for each total of a homework.
fn each_slot(report: &Report, mut visit: impl FnMut(MarkSlot)) {
    let mut visit_row = |column: &str, row: &GradeRow, score, has_no_program, is_late_attempt| {
        visit(MarkSlot {
            key: key_of_text([column, row.title(), row.id.as_deref().unwrap_or_default()]),
            student: row.title(),
            score,
            has_no_program,
            is_left_out: has_no_program && !row.has_no_program(),
            is_late_attempt,
        });
    };
    if let Some(homework) = &report.homework {
        for student in &homework.students {
            let row = &student.identity;
            for (problem, cell) in homework.problems.iter().zip(&student.problems) {
                visit_row(
                    &problem.name,
                    row,
                    cell.points,
                    cell.status.has_no_program(),
                    cell.late && cell.counts_best_attempt,
                );
            }
            visit_row(
                HOMEWORK_HEADINGS[0],
                row,
                student.total,
                row.has_no_program(),
                false,
            );
        }
        return;
    }
    for outcome in &report.problems {
        for row in outcome.rows().iter() {
            visit_row(
                &outcome.name,
                row,
                row.points(),
                row.has_no_program(),
                false,
            );
        }
    }
}

/// A report's marks, as the HTML page lists them.
pub fn html_list(report: &Report) -> String {
    let mut marks = Vec::new();
    each_slot(report, |MarkSlot { key, score, .. }| {
        marks.extend(score.map(|score| format!("{key}={score}")));
    });
    marks.join(" ")
}

impl<'a> FromIterator<(Digest, &'a str)> for Marks {
    fn from_iter<I: IntoIterator<Item = (Digest, &'a str)>>(all: I) -> Self {
        let mut marks = Self::default();
        for (key, score) in all {
            marks.scores.entry(key).or_default().push(score.to_owned());
        }
        marks
    }
}

impl Marks {
    /// `None` if the file is not a CSV report.
    pub fn of_csv(path: &Path) -> Option<Self> {
        let mut reader = csv::Reader::from_path(path).ok()?;
        let headings = reader.headers().ok()?.clone();
        let column = |name| headings.iter().position(|heading| heading == name);
        let mut records: Vec<_> = reader.records().collect::<Result<_, _>>().ok()?;
        let names = Vec::from_iter(&headings);
        if let Some(["student", "id", problems @ ..]) = names.strip_suffix(&HOMEWORK_HEADINGS[1..])
        {
            let cells = records.iter().flat_map(|record| {
                let scores = problems
                    .iter()
                    .map(|heading| heading.trim_end_matches(PROBLEM_MARK))
                    .zip(record.iter().skip(2));
                scores.map(|(problem, score)| (key([problem, &record[0], &record[1]]), score))
            });
            return Some(cells.filter(|(_, score)| !score.is_empty()).collect());
        }
        let key_columns = [column("problem")?, column("student")?, column("id")?];
        let score = column("score")?;
        records.retain(|record| !record[score].is_empty());
        let marks = records.iter().map(|record| {
            (
                key(key_columns.map(|column| &record[column])),
                &record[score],
            )
        });
        Some(Self {
            has_added_column: !headings.iter().all(is_heading),
            ..marks.collect()
        })
    }

    /// `None` if the file is not an HTML report that lists its marks.
    pub fn of_html(path: &Path) -> Option<Self> {
        let head = folder::read_up_to(path, MAX_HTML_HEAD_BYTES).ok()?;
        let head = String::from_utf8_lossy(&head);
        let (list, _) = head.split_once(HTML_LIST_START)?.1.split_once('"')?;
        list.split_whitespace()
            .map(|written| {
                let (key, score) = written.split_once('=')?;
                Some((Digest::from_hex(key)?, score))
            })
            .collect()
    }

    /// `None` if the file is not one of juror's JSON documents.
    pub fn of_json(path: &Path) -> Option<Self> {
        let file = BufReader::new(File::open(path).ok()?);
        let report: StoredReport = serde_json::from_reader(file).ok()?;
        let mut marks = Self::default();
        for (column, student, id, points) in report.marks() {
            let key = key_of_text([column, student, id.unwrap_or_default()]);
            marks
                .scores
                .entry(key)
                .or_default()
                .push(points.to_string());
        }
        Some(marks)
    }

    /// Takes away one mark for each row of the report that `replaces` it.
    fn without(mut self, report: &Report, replaces: impl Fn(&MarkSlot, &str) -> bool) -> Self {
        each_slot(report, |slot| {
            if let Some(scores) = self.scores.get_mut(&slot.key)
                && let Some(index) = scores.iter().position(|score| replaces(&slot, score))
            {
                scores.swap_remove(index);
            }
        });
        self.scores.retain(|_, scores| !scores.is_empty());
        self
    }

    /// Refuses a run that would replace a mark with a row that has no program, as a run on the late
    /// work alone would.
    pub fn refuse_to_erase(self, path: &Path, report: &Report) -> Result<()> {
        self.refuse_to_lower(path, report)?;
        let left = self.without(report, |slot, old| {
            !slot.has_no_program || slot.is_left_out && old == "0"
        });
        let mut students = Vec::new();
        each_slot(report, |slot| {
            if slot.has_no_program && left.scores.contains_key(&slot.key) {
                students.push(text::inline(slot.student));
            }
        });
        if report.homework.is_some() {
            students.dedup();
        }
        let Some(student) = students.first() else {
            return Ok(());
        };
        let message = format!(
            "{} has a mark for {} with no program in this run, such as {student}",
            text::path(path),
            text::count(students.len(), "student"),
        );
        Err(Diagnostic::bad_input(message).file(path).help(
            "name the earlier work as well as the late work; if those marks no longer hold, \
             remove the file or give the report another name",
        ))
    }

    /// Refuses a run that would replace a mark with a lower one for late work. A new download has only
    /// the newest attempt.
    fn refuse_to_lower(&self, path: &Path, report: &Report) -> Result<()> {
        let mut student = None;
        each_slot(report, |slot| {
            let old = self.scores.get(&slot.key).into_iter().flatten();
            let lowest = old.filter_map(|score| score.parse().ok()).reduce(f64::min);
            if slot.is_late_attempt && slot.score.is_some() && lowest > slot.score {
                student.get_or_insert(text::inline(slot.student));
            }
        });
        let Some(student) = student else {
            return Ok(());
        };
        let message = format!(
            "{} has a higher mark for {student} than their late work earns, so it may be of a better attempt",
            text::path(path),
        );
        Err(Diagnostic::bad_input(message).file(path).help(
            "name the earlier download too; if that mark no longer holds, remove the file or give the report another name",
        ))
    }

    /// Whether the report gives each of these marks again, unchanged.
    pub fn are_all_kept_by(self, report: &Report) -> bool {
        let is_same = |slot: &MarkSlot, old: &str| {
            slot.score
                .is_some_and(|new| new.to_string() == old.trim_start_matches('\''))
        };
        !self.has_added_column && self.without(report, is_same).scores.is_empty()
    }
}

/// Copies a file to the first free name of `FILE.1.bak`, `FILE.2.bak` and so on.
pub fn back_up(path: &Path) -> Result<PathBuf> {
    back_up_as(path, path)
}

/// As [`back_up`], with `name` in place of `FILE`.
pub fn back_up_as(path: &Path, name: &Path) -> Result<PathBuf> {
    let mut number = 1;
    loop {
        let mut backup = name.as_os_str().to_owned();
        backup.push(format!(".{number}.bak"));
        let backup = PathBuf::from(backup);
        if backup.symlink_metadata().is_err() {
            std::fs::copy(path, &backup)
                .map_err(|error| Diagnostic::io("write", &backup, &error))?;
            return Ok(backup);
        }
        number += 1;
    }
}
