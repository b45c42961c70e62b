//! Reading the list of a class's students, as spreadsheets and course sites save it.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::tree::composed;
use crate::content::legacy;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits::{MIB, Size};
use crate::{folder, text};

const MOST_BYTES: u64 = 16 * MIB;
/// How far down a heading may be, below titles and notes.
const MOST_ROWS_ABOVE: usize = 20;

// Headings, without case, spaces and signs. In each list the earlier is preferred.
const WHOLE_NAMES: [&str; 8] = [
    "name",
    "fullname",
    "studentname",
    "student",
    "이름",
    "성명",
    "학생명",
    "학생",
];
const FIRST_NAMES: [&str; 3] = ["firstname", "givenname", "first"];
const LAST_NAMES: [&str; 4] = ["lastname", "surname", "familyname", "last"];
const IDS: [&str; 17] = [
    "학번",
    "studentid",
    "studentnumber",
    "studentno",
    "idnumber",
    "sisuserid",
    "sid",
    "id",
    "userid",
    "identifier",
    "sisloginid",
    "loginid",
    "login",
    "username",
    "githubusername",
    "emailaddress",
    "email",
];
/// A row of signs alone, and those that Canvas's gradebook adds.
const NOT_STUDENTS: [&str; 4] = ["", "pointspossible", "studenttest", "teststudent"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Student {
    pub name: String,
    /// The first is the one to show. A file may be named by any.
    pub ids: Vec<String>,
}

/// The runs of letters and of digits in a name, in lower case and without accents.
pub fn words(name: &str) -> Vec<String> {
    let plain = name.nfkd().filter(|&c| !is_combining_mark(c)).nfc();
    let plain: Vec<_> = plain
        .flat_map(char::to_lowercase)
        .map(without_stroke)
        .collect();
    let kind = |c: &char| {
        (
            c.is_alphanumeric(),
            c.is_numeric(),
            ('가'..='힣').contains(c),
        )
    };
    let runs = plain
        .chunk_by(|a, b| kind(a) == kind(b))
        .filter(|run| run[0].is_alphanumeric());
    runs.map(String::from_iter).collect()
}

/// Unicode does not take these apart into a letter and a mark.
fn without_stroke(letter: char) -> char {
    match letter {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ı' => 'i',
        other => other,
    }
}

pub fn read(path: &Path) -> Result<Vec<Student>> {
    let bytes = folder::read_up_to(path, MOST_BYTES + 1);
    of_bytes(
        path,
        &bytes.map_err(|error| Diagnostic::io("read", path, &error))?,
    )
}

/// `path` names it in messages.
pub fn of_bytes(path: &Path, bytes: &[u8]) -> Result<Vec<Student>> {
    let refuse = |why: &str, help: &str| {
        Diagnostic::bad_input(format!("the roster {} {why}", text::path(path)))
            .file(path)
            .help(help)
    };
    if bytes.len() as u64 > MOST_BYTES {
        let why = format!("is larger than {}", Size(MOST_BYTES));
        return Err(refuse(&why, "keep only the columns of names and ids"));
    }
    let written = legacy::text(bytes);
    if written.contains('\0') {
        return Err(refuse("is not text", "save it from the spreadsheet as CSV"));
    }
    match parse(&composed(&written)) {
        Ok(students) if students.is_empty() => {
            Err(refuse("lists no students", "add a row for each"))
        }
        Ok(students) => Ok(students),
        Err((why, help)) => Err(refuse(&why, help)),
    }
}

/// The cause and the fix.
type Mistake = (String, &'static str);

fn parse(written: &str) -> Result<Vec<Student>, Mistake> {
    let tables = [b',', b';', b'\t', b'|'].map(|delimiter| rows(written, delimiter));
    let headed = tables
        .iter()
        .filter_map(|rows| Some((Columns::by_heading(rows)?, rows)));
    let (columns, rows) = match headed.min_by_key(|(columns, _)| Reverse(columns.found())) {
        Some((columns, _)) if columns.width == 1 => (columns, &rows(written, 0)),
        Some(headed) => headed,
        None => match tables
            .iter()
            .find_map(|rows| Some((Columns::by_content(rows)?, rows)))
        {
            Some(plain) => plain,
            None => {
                let help = "start it with a heading such as `name,id`";
                return Err(("has no column of names or ids".into(), help));
            }
        },
    };
    let heading = columns.first_row.checked_sub(1).map(|place| &rows[place].1);
    let mut seen = HashSet::new();
    let mut students = Vec::new();
    for (line, row) in &rows[columns.first_row..] {
        if row.len() > columns.width
            || row
                .iter()
                .any(|cell| cell.matches('\n').count() > MOST_ROWS_ABOVE)
        {
            let why = format!("has more in line {line} than its heading names");
            return Err((
                why,
                "put double quotes around a cell that holds a comma, and close them",
            ));
        }
        let student = columns.student(row).filter(|_| Some(row) != heading);
        students.extend(
            student.filter(|student| student.ids.is_empty() || seen.insert(student.clone())),
        );
    }
    Ok(students)
}

/// The rows that are not blank, each with its line and without blank cells at its end.
fn rows(written: &str, delimiter: u8) -> Vec<(u64, Vec<String>)> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter);
    let records = reader
        .from_reader(written.as_bytes())
        .into_records()
        .flatten();
    let row = |record: csv::StringRecord| {
        let mut cells: Vec<_> = record.iter().map(|cell| tidy(cell).to_owned()).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let line = record.position().map_or(0, csv::Position::line);
        cells
            .first()
            .is_some_and(|first| !first.starts_with("# "))
            .then_some((line, cells))
    };
    records.filter_map(row).collect()
}

/// Undoes what spreadsheets do to keep a cell from being read as a number, or because it was.
fn tidy(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{200b}' || c == '\u{feff}');
    let quoted = cell.strip_prefix('=').unwrap_or(cell).strip_prefix('"');
    let cell = quoted
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(cell);
    let number = cell.trim_start_matches('\'');
    let number = number.strip_suffix(".0").unwrap_or(number);
    if is_number(number) { number } else { cell }
}

fn is_number(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}

struct Columns {
    names: Vec<usize>,
    ids: Vec<usize>,
    width: usize,
    first_row: usize,
}

impl Columns {
    fn found(&self) -> (usize, usize) {
        (self.names.len() + self.ids.len(), self.width)
    }

    fn by_heading(rows: &[(u64, Vec<String>)]) -> Option<Self> {
        let read = |(place, (_, row)): (usize, &(u64, Vec<String>))| {
            let headings: Vec<_> = row.iter().map(|cell| words(cell).concat()).collect();
            let find = |known: &[&str]| -> Vec<_> {
                let position = |word: &&str| headings.iter().position(|heading| heading == word);
                known.iter().filter_map(position).collect()
            };
            let first_of = |known: &[&str]| find(known).into_iter().take(1);
            // Beside a surname, "name" is the first name.
            let first = first_of(&FIRST_NAMES).chain(first_of(&["name"])).take(1);
            let parts: Vec<_> = first.chain(first_of(&LAST_NAMES)).collect();
            let whole: Vec<_> = first_of(&WHOLE_NAMES).collect();
            let columns = Self {
                names: if parts.len() == 2 || whole.is_empty() {
                    parts
                } else {
                    whole
                },
                ids: find(&IDS),
                width: row.len(),
                first_row: place + 1,
            };
            // In a plain list of names, "Sid" is no heading.
            let is_a_name = place > 0 && row.len() == 1 && columns.names.is_empty();
            Some(columns).filter(|columns| columns.found().0 > 0 && !is_a_name)
        };
        let headed = rows
            .iter()
            .take(MOST_ROWS_ABOVE)
            .enumerate()
            .filter_map(read);
        headed.min_by_key(|columns| Reverse(columns.found().0))
    }

    /// With no heading: a list of names, or numbers and names side by side.
    fn by_content(rows: &[(u64, Vec<String>)]) -> Option<Self> {
        let is_plain = |cell: &String| !cell.contains([',', ';', '\t', '|']);
        let all = |test: &dyn Fn(&[String]) -> bool| rows.iter().all(|(_, row)| test(row));
        let (names, ids) = if all(&|row| matches!(row, [name] if is_plain(name))) {
            (vec![0], vec![])
        } else if all(&|row| matches!(row, [id, _] if is_number(id))) {
            (vec![1], vec![0])
        } else if all(&|row| matches!(row, [_, id] if is_number(id))) {
            (vec![0], vec![1])
        } else {
            return None;
        };
        let width = names.len() + ids.len();
        Some(Self {
            names,
            ids,
            width,
            first_row: 0,
        })
    }

    fn student(&self, row: &[String]) -> Option<Student> {
        let cells = |columns: &[usize]| -> Vec<String> {
            let cells = columns.iter().filter_map(|&column| row.get(column));
            cells.filter(|cell| !cell.is_empty()).cloned().collect()
        };
        let name = cells(&self.names).join(" ");
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        let ids = cells(&self.ids);
        let name = if name.is_empty() {
            ids.first()?.clone()
        } else {
            name
        };
        (!NOT_STUDENTS.contains(&words(&name).concat().as_str())).then_some(Student { name, ids })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
