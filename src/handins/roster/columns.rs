//! Finds which columns of a roster hold the names, the ids and the groups.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::records::Record;
use super::{Entry, Participant, Student};
use crate::handins::words::{is_number, joined};

/// How far down a heading may be, below titles and notes.
pub const MAX_HEADING_ROW: usize = 20;

// Headings, compared without case, spaces and signs. In each list the earlier is preferred.
const WHOLE_NAMES: &str = "name fullname studentname student 이름 성명 학생명 학생";
const FIRST_NAMES: &str = "firstname givenname first";
const LAST_NAMES: &str = "lastname surname familyname last";
const IDS: &str = "학번 studentid studentnumber studentno idnumber sisuserid sid id userid \
    canvasuserid identifier sisloginid loginid login username githubusername emailaddress email";
const GROUPS: &str = "group groupname team teamname groups gruppe groupe grupo gruppo groep grupp \
    grup grupa skupina ryhma csoport группа група 그룹 팀 모둠 조 群组 群組 小组 グループ";
/// Canvas's gradebook has one of these, and its own user id under `ID`.
const CANVAS_HEADINGS: &str = "sisuserid sisloginid";
/// The second heading of a Moodle worksheet that has no names, as under blind marking.
const STATUSES: &str = "status statut estado stato статус 상태 状态 ステータス";
/// What Moodle writes before a participant's number. Other languages are known by their shape.
const PARTICIPANTS: &str = "participant participante partecipante teilnehmerin участник";
/// Rows that Canvas's gradebook adds.
const NOT_STUDENTS: &str = "pointspossible studenttest teststudent";
/// What people type where they have no id or group.
const PLACEHOLDERS: [&str; 5] = ["n/a", "#n/a", "none", "null", "tbd"];

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

#[derive(Default)]
pub struct Columns {
    names: Vec<usize>,
    ids: Vec<usize>,
    group: Option<usize>,
    canvas_id: Option<usize>,
    /// Whether the first column holds Moodle's `Participant 123`.
    is_worksheet: bool,
    pub width: usize,
    /// The place of the first student among the records. 0 if there is no heading.
    pub first_row: usize,
}

impl Columns {
    /// How well a reading of the file fits: the greater, the better.
    pub fn fit(&self) -> (usize, usize) {
        (self.names.len() + self.ids.len(), self.width)
    }

    /// `top` is the start of the file.
    pub fn by_heading(top: &[Record]) -> Option<Self> {
        let rows = 0..top.len().min(MAX_HEADING_ROW);
        rows.filter_map(|place| Self::under(top, place))
            .min_by_key(|columns| Reverse(columns.fit().0))
    }

    /// The columns, if the row at `place` is a heading.
    fn under(top: &[Record], place: usize) -> Option<Self> {
        let row = &top[place].cells;
        let headings: Vec<_> = row.iter().map(|cell| joined(cell)).collect();
        let find = |known: &str| -> Vec<_> {
            let position = |word| headings.iter().position(|heading| heading == word);
            known.split_whitespace().filter_map(position).collect()
        };
        let first_of = |known: &str| find(known).first().copied();
        // Beside a surname, "name" is the first name.
        let given = first_of(FIRST_NAMES).or(first_of("name"));
        let names = match (given, first_of(LAST_NAMES), first_of(WHOLE_NAMES)) {
            (Some(given), Some(family), _) => vec![given, family],
            (given, family, whole) => Vec::from_iter(whole.or(given).or(family)),
        };
        let is_gradebook = first_of(CANVAS_HEADINGS).is_some()
            || first_of("student") == Some(0) && first_of("section").is_some();
        let mut columns = Self {
            names,
            ids: find(IDS),
            group: first_of(GROUPS),
            canvas_id: first_of("canvasuserid").or(first_of("id").filter(|_| is_gradebook)),
            is_worksheet: false,
            width: row.len(),
            first_row: place + 1,
        };
        let below = &top[place + 1..];
        if participant(&row[0]).is_none() && columns.has_participants(below) {
            columns.read_as_worksheet(&headings, below);
        }
        // In a plain list of names, "Sid" is no heading.
        let is_a_name = place > 0 && row.len() == 1 && columns.names.is_empty();
        (columns.fit().0 > 0 && !is_a_name).then_some(columns)
    }

    fn has_participants(&self, rows: &[Record]) -> bool {
        let first_cells = rows.iter().filter_map(|row| participant(&row.cells[0]));
        let titles: Vec<_> = first_cells.map(|cell| cell.title).collect();
        let Some(title) = titles.first() else {
            return false;
        };
        let first = &rows[0].cells;
        let is_labelled = self.names.contains(&0) || self.ids.contains(&0);
        // An id such as `AB1234` has the same shape, but no word in it.
        let is_word = title.chars().count() >= 3
            && (!title.is_ascii() || first[0].contains(char::is_lowercase));
        let is_foreign_worksheet =
            !is_labelled && is_word && (self.width >= 5 || self.width > 1 && self.fit().0 == 0);
        participant(&first[0]).is_some()
            && first.len() <= self.width
            && titles.iter().filter(|own| *own == title).count() * 2 > rows.len()
            && (is_in(PARTICIPANTS, title) && !self.names.contains(&0) || is_foreign_worksheet)
    }

    /// In every language, a worksheet starts with the participant and then, unless blind, the name.
    fn read_as_worksheet(&mut self, headings: &[String], rows: &[Record]) {
        self.is_worksheet = true;
        let column = |place: usize| rows.iter().filter_map(move |row| row.cells.get(place));
        let is_address = |cell: &String| cell.contains('@') && !cell.contains(' ');
        let addresses = (1..self.width.min(5)).find(|&place| column(place).any(is_address));
        for place in [Some(0), addresses].into_iter().flatten() {
            if !self.ids.contains(&place) {
                self.ids.push(place);
            }
        }
        let varies = HashSet::<_>::from_iter(column(1)).len() * 2 > rows.len();
        let could_be_names = headings.get(1).is_some_and(|own| !is_in(STATUSES, own))
            && !self.ids.contains(&1)
            && self.group != Some(1);
        if self.names.is_empty() && could_be_names && (varies || addresses.is_some()) {
            self.names.push(1);
        }
    }

    /// With no heading: a list of names, or numbers and names side by side.
    pub fn by_content(top: &[Record]) -> Option<Self> {
        let shapes = [(0, None), (1, Some(0)), (0, Some(1))];
        let mut all = shapes.into_iter().map(|(name, id)| Self {
            names: vec![name],
            ids: Vec::from_iter(id),
            width: 1 + usize::from(id.is_some()),
            ..Self::default()
        });
        all.find(|columns| top.iter().all(|row| columns.has_shape_of(row)))
    }

    /// Whether a row of a file with no heading is like the others.
    pub fn has_shape_of(&self, row: &Record) -> bool {
        row.cells.len() == self.width
            && match self.ids.first() {
                Some(&id) => is_number(&row.cells[id]),
                None => !row.cells[0].contains([',', ';', '\t', '|']),
            }
    }

    pub fn entry(&self, row: &Record) -> Option<Entry> {
        let cell = |column: usize| row.cells.get(column);
        let value = |column: usize| {
            cell(column).filter(|cell| {
                cell.contains(char::is_alphanumeric)
                    && !PLACEHOLDERS.contains(&cell.to_lowercase().as_str())
            })
        };
        let names = self.names.iter().filter_map(|&column| cell(column));
        let names: Vec<_> = names.flat_map(|name| name.split_whitespace()).collect();
        let ids = self.ids.iter().filter_map(|&column| value(column));
        let ids: Vec<_> = ids.cloned().collect();
        let name = if names.is_empty() {
            ids.first()?.clone()
        } else {
            names.join(" ")
        };
        let letters = joined(&name);
        if letters.is_empty() || is_in(NOT_STUDENTS, &letters) {
            return None;
        }
        Some(Entry {
            student: Student { name, ids },
            line: row.line,
            groups: Vec::from_iter(self.group.and_then(value).cloned()),
            canvas_id: self.canvas_id.and_then(value).cloned(),
            participant: participant(&row.cells[0]).filter(|_| self.is_worksheet),
        })
    }
}

fn participant(cell: &str) -> Option<Participant> {
    let title = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = &cell[title.len()..];
    let is_one = is_number(number) && !number.starts_with('0') && !title.contains(char::is_numeric);
    let title = joined(title);
    (is_one && !title.is_empty()).then(|| Participant {
        title,
        number: number.to_owned(),
    })
}
