//! Reads the list of a class's students, as spreadsheets and course sites save it.

mod columns;
mod records;
mod time_columns;
pub mod unread_times;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use super::words::joined;
#[cfg(feature = "server")]
pub use super::words::{is_number, words};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::encoding;
use crate::support::limits::{MIB, Size};
use crate::support::{folder, text};
#[cfg(feature = "server")]
pub use columns::is_participant_id;
use columns::{Columns, MAX_HEADING_ROW};
pub use records::CsvRecord;
use records::records;

pub const MAX_STUDENTS: usize = 20_000;
const MAX_BYTES: u64 = 16 * MIB;
const DELIMITERS: [u8; 4] = *b",;\t|";
/// No roster has this byte, so each line is one cell.
const NO_DELIMITER: u8 = 0;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RosterStudent {
    pub name: String,
    /// The student's ids. The first is shown, and a file may be named by any.
    pub ids: Vec<String>,
}

/// A student, with what else the roster says that helps to find their work.
#[derive(Debug)]
pub struct RosterEntry {
    pub student: RosterStudent,
    pub line: u64,
    pub groups: Vec<Membership>,
    /// Set only where the headings show that the id is Canvas's.
    pub canvas_id: Option<String>,
    pub participant: Option<Participant>,
    /// When the student handed in, as each of their rows writes it. There are none if the roster has no
    /// such column.
    pub handed_in: Vec<String>,
    /// The student's own deadline, as the roster writes it.
    pub due: Option<String>,
    /// The student's values in columns such as `Roll No`. They credit nobody, and can put an id in doubt.
    pub other_numbers: Vec<String>,
    /// How late the status in Moodle's worksheet says that the work is. Zero is on time.
    pub late_in_moodle: Option<jiff::SignedDuration>,
    pub is_draft_in_moodle: bool,
    /// Whether the worksheet's "Online text" may be code or a link.
    pub has_typed_work: bool,
}

/// A roster's cells, for filling it in.
pub struct RosterTable {
    pub heading: Vec<String>,
    /// The rows below the heading.
    pub rows: Vec<CsvRecord>,
    /// The column of Moodle's `Participant 123`.
    pub participant: Option<usize>,
}

/// A student's membership of a group.
#[derive(Debug, PartialEq, Eq)]
pub struct Membership {
    pub name: String,
    /// The group's id and the student's section, which can tell groups of one name apart.
    pub group_id: Option<String>,
    pub section: Option<String>,
}

/// The `Participant 123` of Moodle's grading worksheet.
#[derive(Debug)]
pub struct Participant {
    /// The word before the number, in lower case.
    pub title: String,
    pub number: String,
}

impl RosterEntry {
    /// Whether the student has a name. If not, the first id stands in for it.
    pub fn has_name(&self) -> bool {
        self.student.ids.first() != Some(&self.student.name)
    }
}

pub fn read(path: &Path) -> Result<Vec<RosterEntry>> {
    entries(path, &read_bytes(path)?)
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    folder::read_up_to(path, MAX_BYTES + 1).map_err(|error| Diagnostic::io("read", path, &error))
}

pub fn table(path: &Path, bytes: &[u8]) -> Result<RosterTable> {
    entries(path, bytes)?;
    let written = encoding::decode_file(bytes);
    let (delimiter, columns) = find_columns(&written).unwrap_or_default();
    let mut rows = records(&written, delimiter);
    let heading = rows.by_ref().take(columns.first_row).last();
    Ok(RosterTable {
        heading: heading.map(|row| row.cells).unwrap_or_default(),
        rows: rows.collect(),
        participant: columns.participant,
    })
}

/// Reads a roster from memory. `path` names it in messages.
#[cfg(feature = "server")]
pub fn of_bytes(path: &Path, bytes: &[u8]) -> Result<Vec<RosterStudent>> {
    let entries = entries(path, bytes)?.into_iter();
    Ok(entries.map(|entry| entry.student).collect())
}

pub fn entries(path: &Path, bytes: &[u8]) -> Result<Vec<RosterEntry>> {
    let refuse = |why: &str, help: &str| {
        Diagnostic::bad_input(format!("the roster {} {why}", text::path(path)))
            .file(path)
            .help(help)
    };
    if bytes.len() as u64 > MAX_BYTES {
        let why = format!("is larger than {}", Size(MAX_BYTES));
        let help = "keep only one class, and only the columns of names and ids";
        return Err(refuse(&why, help));
    }
    let written = encoding::decode_file(bytes);
    if written.contains('\0') {
        return Err(refuse("is not text", "save it from the spreadsheet as CSV"));
    }
    match parse(&written) {
        Ok(entries) if entries.is_empty() => Err(refuse("lists no students", "add a row for each")),
        Ok(entries) => Ok(entries),
        Err((why, help)) => Err(refuse(&why, help)),
    }
}

/// The message and the help of an error.
type RosterError = (String, &'static str);

const ADD_HEADING: &str = "start it with a heading such as `name,id`";

/// The delimiter and the columns, from the start of the file alone.
fn find_columns(written: &str) -> Option<(u8, Columns)> {
    let top = |delimiter| Vec::from_iter(records(written, delimiter).take(2 * MAX_HEADING_ROW));
    let headed = DELIMITERS
        .into_iter()
        .filter_map(|delimiter| Some((delimiter, Columns::by_heading(&top(delimiter))?)));
    match headed.min_by_key(|(_, columns)| Reverse(columns.fit())) {
        Some((_, columns)) if columns.width == 1 => Some((NO_DELIMITER, columns)),
        Some(found) => Some(found),
        None => DELIMITERS
            .into_iter()
            .find_map(|delimiter| Some((delimiter, Columns::by_content(&top(delimiter))?))),
    }
}

fn parse(written: &str) -> Result<Vec<RosterEntry>, RosterError> {
    let no_columns = || ("has no column of names or ids".into(), ADD_HEADING);
    let (delimiter, columns) = find_columns(written).ok_or_else(no_columns)?;
    let mut rows = records(written, delimiter);
    let heading = rows.by_ref().take(columns.first_row).last();
    let mut entries: Vec<RosterEntry> = Vec::new();
    let mut index_by_id = HashMap::new();
    for row in rows {
        check_shape(&row, &columns)?;
        let repeats_heading = heading
            .as_ref()
            .is_some_and(|heading| heading.cells == row.cells);
        let Some(entry) = columns.entry(&row).filter(|_| !repeats_heading) else {
            continue;
        };
        let index = match entry.student.ids.first() {
            Some(id) => *index_by_id
                .entry(id.to_lowercase())
                .or_insert(entries.len()),
            None => entries.len(),
        };
        match entries.get_mut(index) {
            Some(earlier) => merge(earlier, entry)?,
            None => entries.push(entry),
        }
        if entries.len() > MAX_STUDENTS {
            let limit = text::grouped(MAX_STUDENTS as u64);
            let why = format!("lists more than {limit} students");
            return Err((why, "split it into smaller classes"));
        }
    }
    Ok(entries)
}

fn check_shape(row: &CsvRecord, columns: &Columns) -> Result<(), RosterError> {
    let line = row.line;
    if row.has_open_quote {
        let why = format!("has a double quote in line {line} that is not closed");
        Err((why, "close it, or remove it"))
    } else if columns.first_row == 0 && !columns.has_shape_of(row) {
        let why = format!("has no heading, and line {line} is not like the lines above it");
        Err((why, ADD_HEADING))
    } else if row.cells.len() > columns.width {
        let why = format!("has more in line {line} than its heading names");
        Err((why, "put double quotes around a cell that holds a comma"))
    } else if columns.has_second_student(row) {
        let why =
            format!("has one heading twice, and two different students under it in line {line}");
        Err((
            why,
            "put the lists below each other, or rename the column that is not of students",
        ))
    } else {
        Ok(())
    }
}

/// Joins two rows with one id, as for a student who is in two sections or groups.
fn merge(earlier: &mut RosterEntry, later: RosterEntry) -> Result<(), RosterError> {
    if joined(&earlier.student.name) != joined(&later.student.name) {
        let shown = |cell: &str| text::inline(text::shorten(cell, 100));
        let holder =
            |entry: &RosterEntry| format!("`{}` (line {})", shown(&entry.student.name), entry.line);
        let why = format!(
            "gives the id `{}` to both {} and {}",
            shown(&later.student.ids[0]),
            holder(earlier),
            holder(&later)
        );
        return Err((why, "give each student an id of their own"));
    }
    add_new(&mut earlier.student.ids, later.student.ids);
    add_new(&mut earlier.groups, later.groups);
    add_new(&mut earlier.handed_in, later.handed_in);
    Ok(())
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, more: Vec<T>) {
    // Bounds the work on a file that repeats one id a million times.
    const MAX_VALUES: usize = 100;
    for value in more {
        if known.len() < MAX_VALUES && !known.contains(&value) {
            known.push(value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(written: &str) -> Result<Vec<RosterStudent>, RosterError> {
        let entries = super::parse(written)?.into_iter();
        Ok(entries.map(|entry| entry.student).collect())
    }

    #[test]
    fn every_way_of_saving_lists_the_same_students() {
        for written in [
            "name,id\nStudent One,101\n학생 둘,102\n",
            "```\nname,id\nStudent One,101\n학생 둘,102\n```\n",
            "Week 3\n\n학번;성명;;\n101;Student One;;\n;;;\n102;학생  둘\n",
            "sep=\t\n\"Last name\"\tFirst Name\tID number\nOne\tStudent\t101.0\n둘\t학생\t=\"102\"\n",
            "Student,ID,Section\n    Points Possible,,\nStudent One,101,A\n학생 둘,102,A\n\"Student, Test\",,A",
            "Name,Surname,ID\nStudent,One,101\n학생,둘,102\n",
            "Last,First,ID\nOne,Student,101\n둘,학생,102\n",
            "101, Student One\n102, 학생 둘\n101, Student One\n",
        ] {
            let students = parse(written).unwrap();
            let shown: Vec<_> = students
                .iter()
                .map(|s| format!("{} {:?}", s.name, s.ids))
                .collect();
            assert_eq!(
                shown,
                ["Student One [\"101\"]", "학생 둘 [\"102\"]"],
                "{written}"
            );
        }
    }

    #[test]
    fn a_list_of_names_may_have_commas_under_a_heading() {
        assert_eq!(
            parse("Name\nOne, Student\n").unwrap()[0].name,
            "One, Student"
        );
        assert!(
            parse("name,id\nOne, Student,101\n")
                .unwrap_err()
                .0
                .contains("line 2")
        );
        assert_eq!(parse("One\nSid\nOne\n").unwrap().len(), 3);
        assert!(parse("a,b\nc,d\n").unwrap_err().0.contains("no column"));
    }
}
