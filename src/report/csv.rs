//! A gradebook for a spreadsheet: one row for each submission.

use std::io::{self, Write};

use super::Report;
use crate::commands::grade::homework::Homework;
use crate::judge::GroupScore;
use crate::judge::outcome::{GradeRow, ProblemOutcome};
use crate::support::limits::MIB;
use crate::support::text;

/// Without this mark, Excel reads the file in the system's code page instead of UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";
#[rustfmt::skip]
const HEADINGS: [&str; 22] = [
    "student", "id", "submission", "late", "language", "verdict", "score", "out_of", "passed",
    "cases", "first_failure", "message", "hint", "cpu_ms", "time_limit_ms", "memory_mib",
    "memory_limit_mib", "notes", "unused_files", "problem", "group", "unmatched",
];
/// Follows a problem's name where another column has that heading.
pub const PROBLEM_MARK: &str = " (problem)";
/// A homework's columns after the student, the id and the problems.
pub const HOMEWORK_HEADINGS: [&str; 8] = [
    "total",
    "out_of",
    "late",
    "penalty",
    "notes",
    "group",
    "unmatched",
    "homework",
];
const GROUP_PREFIX: &str = "score:";

/// A CSV writer whose files open correctly in a spreadsheet. Pass each cell through [`escape_formula`].
pub fn writer<W: Write>(mut to: W) -> io::Result<csv::Writer<W>> {
    to.write_all(BYTE_ORDER_MARK.as_bytes())?;
    Ok(csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(to))
}

pub fn write(to: impl Write, report: &Report) -> io::Result<()> {
    let mut csv = writer(to)?;
    if let Some(homework) = &report.homework {
        return write_homework(csv, homework);
    }
    let rows: Vec<_> = report.problems.iter().map(ProblemOutcome::rows).collect();
    let mut groups: Vec<&str> = Vec::new();
    for row in rows.iter().flat_map(|rows| rows.iter()) {
        for group in score_groups(row) {
            groups.extend(Some(&*group.name).filter(|name| !groups.contains(name)));
        }
    }
    let group_headings = groups.iter().map(|group| format!("{GROUP_PREFIX}{group}"));
    csv.write_record(HEADINGS.map(String::from).into_iter().chain(group_headings))?;
    for (outcome, rows) in report.problems.iter().zip(&rows) {
        for row in rows.iter() {
            let points = groups.iter().map(|name| {
                let group = score_groups(row).iter().find(|group| group.name == *name);
                or_blank(group.map(|group| group.points))
            });
            csv.write_record(
                cells(outcome, row)
                    .into_iter()
                    .chain(points)
                    .map(escape_formula),
            )?;
        }
    }
    csv.flush()
}

/// A problem's heading in a table of totals. It must differ from the other columns' headings.
pub fn problem_heading(name: &str) -> String {
    let mut others = HOMEWORK_HEADINGS
        .iter()
        .chain(&["student", "id", "ungraded"]);
    if others.any(|heading| heading.eq_ignore_ascii_case(name)) {
        format!("{name}{PROBLEM_MARK}")
    } else {
        name.into()
    }
}

fn write_homework(mut csv: csv::Writer<impl Write>, homework: &Homework) -> io::Result<()> {
    let problems = homework
        .problems
        .iter()
        .map(|problem| problem_heading(&problem.name));
    let headings = ["student", "id"]
        .map(String::from)
        .into_iter()
        .chain(problems)
        .chain(HOMEWORK_HEADINGS.map(String::from));
    csv.write_record(headings.map(escape_formula))?;
    for student in &homework.students {
        let mut cells = vec![student.student.clone(), or_blank(student.id.as_ref())];
        cells.extend(student.problems.iter().map(|cell| or_blank(cell.points)));
        cells.extend([
            or_blank(student.total),
            homework.out_of.to_string(),
            or_blank(student.is_late().then_some("late")),
            or_blank((student.penalty > 0.0).then_some(student.penalty)),
            student.notes.join(". "),
            or_blank(student.identity.group.as_ref()),
            or_blank(student.unmatched.then_some("unmatched")),
            homework.name.clone(),
        ]);
        csv.write_record(cells.into_iter().map(escape_formula))?;
    }
    csv.flush()
}

pub fn is_heading(heading: &str) -> bool {
    HEADINGS.contains(&heading) || heading.starts_with(GROUP_PREFIX)
}

fn score_groups(row: &GradeRow) -> &[GroupScore] {
    let score = row
        .judgement()
        .and_then(|judgement| judgement.score.as_ref());
    score.map_or(&[], |score| &score.groups)
}

pub fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn cells(outcome: &ProblemOutcome, row: &GradeRow) -> [String; HEADINGS.len()] {
    let judgement = row.judgement();
    let score = judgement.and_then(|judgement| judgement.score.as_ref());
    let ran = judgement.filter(|judgement| !judgement.cases.is_empty());
    let mebibytes = |bytes: u64| (bytes as f64 * 10.0 / MIB as f64).ceil() / 10.0;
    [
        row.title().to_owned(),
        or_blank(row.id.as_ref()),
        row.name().to_owned(),
        or_blank(row.late.then_some("late")),
        or_blank(judgement.map(|judgement| &judgement.language)),
        row.result().to_owned(),
        or_blank(score.map(|score| score.points)),
        or_blank(
            score
                .map(|score| score.out_of)
                .filter(|max_points| max_points.is_finite()),
        ),
        or_blank(ran.map(|judgement| judgement.passed())),
        outcome.case_count.to_string(),
        or_blank(
            ran.and_then(|judgement| judgement.first_failure())
                .map(|case| &case.name),
        ),
        row.reason(),
        or_blank(judgement.map(|judgement| judgement.hints.join(". "))),
        or_blank(
            ran.and_then(|judgement| judgement.slowest())
                .map(|case| case.run_result.cpu_ms),
        ),
        or_blank(judgement.map(|judgement| judgement.limits.time.as_micros() as f64 / 1e3)),
        or_blank(ran.map(|judgement| mebibytes(judgement.peak_memory()))),
        or_blank(judgement.map(|judgement| mebibytes(judgement.limits.memory))),
        row.remarks().join(". "),
        text::shorten(&row.unused_files.join(", "), 500),
        outcome.name.clone(),
        or_blank(row.group.as_ref()),
        or_blank(row.unmatched.then_some("unmatched")),
    ]
}

/// Keeps a cell from becoming a formula, also where a spreadsheet splits cells at semicolons.
pub fn escape_formula(cell: String) -> String {
    let is_formula = |part: &str| {
        let part = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        part.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let guard = |part: &str| format!("{}{part}", if is_formula(part) { "'" } else { "" });
    cell.split(';').map(guard).collect::<Vec<_>>().join(";")
}
