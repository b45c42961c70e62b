//! Filling in a course site's own gradebook, in the form that its importer takes.
//!
//! A student with no score is left out, since Canvas takes an empty cell as "remove the grade".

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::commands::grade::import::roster::{self, CsvRecord, RosterTable};
use crate::commands::grade::import::{CourseSite, joined};
use crate::contest::to_hundredths;
use crate::report::csv::escape_formula;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

const POINTS_POSSIBLE: &str = "points possible";
/// Canvas's mark for a student who is excused from an assignment.
const EXCUSED: &str = "EX";
const MAX_COLUMNS_LISTED: usize = 12;
const MAX_CHANGES_LISTED: usize = 20;

/// What is to be filled in.
pub struct Assignment<'a> {
    /// The names that Canvas's column may have.
    pub names: [&'a str; 2],
    /// The column's heading, if the teacher gave it.
    pub column: Option<&'a str>,
    pub out_of: f64,
}

pub struct StudentGrade {
    pub student: String,
    pub points: f64,
}

/// What to do where the site already has another grade for a student.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExistingGrades {
    Keep,
    Replace,
}

pub struct Gradesheet {
    pub site: CourseSite,
    path: PathBuf,
    table: RosterTable,
    /// The columns that the importer needs. Any other could overwrite something.
    kept: Vec<usize>,
    grade: usize,
}

/// The cause and the fix.
type SheetError = (String, String);

/// A number as either site writes it, with a point or a comma before the decimals.
fn number(cell: &str) -> Option<f64> {
    let (whole, decimals) = cell.rsplit_once(['.', ',']).unwrap_or((cell, "0"));
    format!("{}.{decimals}", whole.replace(['.', ',', ' '], ""))
        .parse()
        .ok()
        .filter(|_| !whole.is_empty())
}

/// `Week 3` for Canvas's heading `Week 3 (12345)`.
fn assignment_title(heading: &str) -> Option<&str> {
    let (title, id) = heading.strip_suffix(')')?.rsplit_once(" (")?;
    id.parse::<u64>().ok().map(|_| title)
}

impl Gradesheet {
    /// Without `site`, it is recognised from the file.
    pub fn read(
        site: Option<CourseSite>,
        path: &Path,
        bytes: &[u8],
        assignment: &Assignment,
    ) -> Result<Self> {
        let table = roster::table(path, bytes)?;
        let site = site.unwrap_or(
            table
                .participant
                .map_or(CourseSite::Canvas, |_| CourseSite::Moodle),
        );
        let found = match site {
            CourseSite::Canvas => canvas_columns(&table, assignment),
            CourseSite::Moodle => moodle_columns(&table, assignment),
        };
        let refuse = |(why, help): SheetError| {
            Diagnostic::bad_input(format!("{} {why}", text::path(path)))
                .file(path)
                .help(help)
        };
        let (kept, grade, maximum) = found.map_err(refuse)?;
        if let Some(maximum) =
            maximum.filter(|&maximum| maximum != to_hundredths(assignment.out_of))
        {
            let why = format!(
                "has `{}` out of {maximum}, and {} is out of {}",
                text::inline(&table.heading[grade]),
                assignment.names[0],
                assignment.out_of
            );
            let help = "make them equal: change the problems' `points`, or change the assignment and export it again";
            return Err(refuse((why, help.into())));
        }
        Ok(Self {
            site,
            path: path.to_owned(),
            table,
            kept,
            grade,
        })
    }

    /// The file, and the lines that got a grade. `grades` are by the line of the student's row. Without
    /// `existing`, it is an error if the site has another grade for a student, since somebody may have
    /// typed it.
    pub fn filled(
        &self,
        mut grades: HashMap<u64, StudentGrade>,
        existing: Option<ExistingGrades>,
    ) -> Result<(Vec<u8>, HashSet<u64>)> {
        let mut changes = Vec::new();
        for row in &self.table.rows {
            let old = row.cell(self.grade);
            let Some(new) = grades.get(&row.line) else {
                continue;
            };
            let points = to_hundredths(new.points);
            let is_other = !["", "-"].contains(&old) && number(old) != Some(points);
            if old.eq_ignore_ascii_case(EXCUSED)
                || is_other && existing == Some(ExistingGrades::Keep)
            {
                grades.remove(&row.line);
            } else if is_other && existing.is_none() {
                changes.push(format!(
                    "{} from {} to {points}",
                    new.student,
                    text::inline(old)
                ));
            }
        }
        if changes.is_empty() {
            return Ok((self.with(&grades), grades.into_keys().collect()));
        }
        let message = format!(
            "this would change {} that {} already has: {}",
            text::count(changes.len(), "grade"),
            self.site.name(),
            text::some_of(&changes, MAX_CHANGES_LISTED, "; ")
        );
        Err(Diagnostic::bad_input(message).file(&self.path).help(
            "say whether to keep or replace them, with --existing-grades on the command line",
        ))
    }

    fn with(&self, grades: &HashMap<u64, StudentGrade>) -> Vec<u8> {
        let mut records = vec![Vec::from_iter(
            self.kept
                .iter()
                .map(|&column| self.table.heading[column].clone()),
        )];
        for row in &self.table.rows {
            let mut grade = row.cell(self.grade).to_owned();
            match grades.get(&row.line) {
                Some(new) => grade = to_hundredths(new.points).to_string(),
                None if is_points_possible(row) => {
                    grade = number(&grade).map_or(grade, |points| points.to_string())
                }
                None => continue,
            }
            let cell = |&column: &usize| match row.cell(column) {
                _ if column == self.grade => grade.clone(),
                // Moodle writes this where there is no time.
                "-" => "-".into(),
                cell => escape_formula(cell.into()),
            };
            records.push(self.kept.iter().map(cell).collect());
        }
        // Canvas cannot read a byte order mark before a quote, so there is none.
        let mut file = csv::Writer::from_writer(Vec::new());
        for record in records {
            file.write_record(record)
                .expect("the records are in memory and of one length");
        }
        file.into_inner().unwrap_or_default()
    }

    fn row_in(&self, line: u64) -> Option<&CsvRecord> {
        let rows = &self.table.rows;
        let index = rows.binary_search_by_key(&line, |row| row.line).ok()?;
        Some(&rows[index])
    }

    /// Canvas's id of the student in a line.
    pub fn canvas_id(&self, line: u64) -> Option<&str> {
        let column = self
            .table
            .heading
            .iter()
            .position(|heading| heading == "ID")?;
        Some(self.row_in(line)?.cell(column))
    }
}

fn is_points_possible(row: &CsvRecord) -> bool {
    row.cell(0).eq_ignore_ascii_case(POINTS_POSSIBLE)
}

/// The columns to keep, the column of the grade, and its maximum.
type SheetColumns = (Vec<usize>, usize, Option<f64>);

fn canvas_columns(
    table: &RosterTable,
    assignment: &Assignment,
) -> Result<SheetColumns, SheetError> {
    let heading = &table.heading;
    let start = Vec::from_iter(heading.iter().take(3).map(String::as_str));
    let starts_well = matches!(
        start[..],
        ["Student", "ID", _] | ["LastName", "FirstName", "ID"]
    );
    let section = heading.iter().position(|heading| heading == "Section");
    let section = section.filter(|_| starts_well).ok_or_else(|| {
        let why =
            "is not Canvas's gradebook, whose columns run from `Student` and `ID` to `Section`";
        (
            why.to_owned(),
            "export the gradebook from Canvas, and use it as it is".to_owned(),
        )
    })?;
    let titled = || {
        (section + 1..heading.len())
            .filter_map(|column| Some((column, assignment_title(&heading[column])?)))
    };
    let is_wanted = |&(column, title): &(usize, &str)| match assignment.column {
        Some(wanted) => [&*heading[column], title]
            .map(joined)
            .contains(&joined(wanted)),
        None => assignment.names.map(joined).contains(&joined(title)),
    };
    let grade = match Vec::from_iter(titled().filter(is_wanted))[..] {
        [(grade, _)] => grade,
        ref found => {
            let wanted = text::inline(assignment.column.unwrap_or(assignment.names[0]));
            let amount = if found.is_empty() {
                "no"
            } else {
                "more than one"
            };
            let listed = titled().rev().take(MAX_COLUMNS_LISTED);
            let listed = Vec::from_iter(
                listed.map(|(column, _)| format!("`{}`", text::inline(&heading[column]))),
            );
            let help = if listed.is_empty() {
                "publish the assignment in Canvas, and export the gradebook again".into()
            } else {
                format!(
                    "name the column, with --column on the command line: {}",
                    listed.join(", ")
                )
            };
            return Err((format!("has {amount} assignment called `{wanted}`"), help));
        }
    };
    let maximum = table.rows.iter().find(|row| is_points_possible(row));
    let maximum = maximum.and_then(|row| number(row.cell(grade)));
    Ok(((0..=section).chain([grade]).collect(), grade, maximum))
}

fn moodle_columns(
    table: &RosterTable,
    assignment: &Assignment,
) -> Result<SheetColumns, SheetError> {
    let heading = &table.heading;
    let not_a_worksheet = |why: &str| {
        let help = "download the grading worksheet of an assignment that is graded in points, and use it as it is";
        (
            format!("is not Moodle's grading worksheet: it has {why}"),
            help.to_owned(),
        )
    };
    let participant = table
        .participant
        .ok_or_else(|| not_a_worksheet("no column of participants"))?;
    let maximum_in = |column: usize| {
        let mut cells = table.rows.iter().map(|row| number(row.cell(column)));
        cells
            .next()
            .flatten()
            .filter(|&first| cells.all(|cell| cell == Some(first)))
    };
    // In every language the grade comes before its maximum, and a yes or a no after that.
    let precedes_maximum =
        |&column: &usize| maximum_in(column + 1).is_some() && maximum_in(column + 2).is_none();
    let named = heading
        .iter()
        .position(|heading| joined(heading) == joined(assignment.column.unwrap_or("Grade")));
    let by_place = || {
        (participant + 1..heading.len())
            .find(precedes_maximum)
            .filter(|_| assignment.column.is_none())
    };
    let grade = named
        .or_else(by_place)
        .ok_or_else(|| not_a_worksheet("no column for the grade"))?;
    if heading.get(grade + 1).is_some_and(|next| next == "Scale") {
        return Err(not_a_worksheet("a scale in place of points"));
    }
    // The headings of the two times have brackets. Moodle needs the second, to keep newer grades.
    let is_time = |&column: &usize| heading[column].contains(['(', '（']);
    let times = Vec::from_iter((grade + 2..heading.len()).filter(is_time));
    if times.is_empty() {
        return Err(not_a_worksheet("no column `Last modified (grade)`"));
    }
    let kept = (0..=grade + 1).chain(times);
    Ok((kept.collect(), grade, maximum_in(grade + 1)))
}
