//! Finds which columns of a roster hold the names, the ids and the groups.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::{SignedDuration, Span, SpanRelativeTo};

use super::records::CsvRecord;
use super::time_columns::TimeColumns;
use super::{Membership, Participant, RosterEntry, RosterStudent};
use crate::commands::grade::import::words::{is_in, is_number, joined};

/// How far down a heading may be, below titles and notes.
pub const MAX_HEADING_ROW: usize = 20;
/// A worksheet as Moodle writes it has at least this many columns.
const MIN_WORKSHEET_WIDTH: usize = 5;
/// More digits than a year has.
const MIN_ID_DIGITS: usize = 5;

// Headings, compared without case, spaces and signs. In each list the earlier is preferred.
const WHOLE_NAMES: &str = "name fullname studentname student 이름 성명 학생명 학생 \
    vollstandigername nomcomplet nombrecompleto nomecompleto";
const FIRST_NAMES: &str = "firstname givenname first vorname";
const LAST_NAMES: &str = "lastname surname familyname last nachname";
const IDS: &str = "학번 studentid studentnumber studentno matrikelnummer idnumber sisuserid sid id \
    userid canvasuserid identifier sisloginid loginid login username githubusername emailaddress email";
/// How the heading of another way to number students ends, as in `Roll No`.
const NUMBERING_ENDINGS: &str = "no nr num number id roll seat 번호";
const GROUPS: &str = "group groupname team teamname groups gruppe groupe grupo gruppo groep grupp \
    grup grupa skupina ryhma csoport группа група 그룹 팀 모둠 조 群组 群組 小组 グループ";
const GROUP_IDS: &str = "canvasgroupid groupid teamid";
const SECTIONS: &str = "section sections 분반";
/// Comes before a time in the status of a Moodle worksheet in English.
const EXTENSION: &str = "Extension granted until: ";
/// Starts that status for work that was handed in. For late work, it goes on with `- 2 hours late`.
const DRAFT: &str = "Draft (not submitted)";
const SUBMITTED: &str = "Submitted for grading";
/// Canvas's gradebook has one of these, and its own user id under `ID`.
const CANVAS_HEADINGS: &str = "sisuserid sisloginid";
/// The second heading of a Moodle worksheet that has no names, as under blind marking.
const STATUSES: &str = "status statut estado stato статус 상태 状态 ステータス";
/// What Moodle writes before a participant's number. Other languages are known by their shape.
const PARTICIPANTS: &str = "participant participante partecipante teilnehmerin участник";
/// Rows that Canvas's gradebook or a spreadsheet's user adds.
const NOT_STUDENTS: &str = "pointspossible studenttest teststudent total average 합계 평균";
/// What people type where they have no id or group.
const PLACEHOLDERS: [&str; 5] = ["n/a", "#n/a", "none", "null", "tbd"];

#[derive(Default)]
pub struct Columns {
    names: Vec<usize>,
    ids: Vec<usize>,
    other_numberings: Vec<usize>,
    /// Each column that says who a row is, with a later one that has the same heading.
    repeated: Vec<(usize, usize)>,
    group: Option<usize>,
    /// Whether a cell of `group` can list several, as in Moodle's list of participants.
    lists_groups: bool,
    group_id: Option<usize>,
    section: Option<usize>,
    canvas_id: Option<usize>,
    /// The column of Moodle's `Participant 123`.
    pub participant: Option<usize>,
    pub times: TimeColumns,
    status: Option<usize>,
    online_text: Option<usize>,
    pub width: usize,
    /// The index of the first student among the records. 0 if there is no heading.
    pub first_row: usize,
}

impl Columns {
    /// How well a reading of the file fits: the greater, the better.
    pub fn fit(&self) -> (usize, usize) {
        (self.names.len() + self.ids.len(), self.width)
    }

    /// Whether a column says who a student is, or gives a time that juror goes by.
    pub fn is_read(&self, column: usize) -> bool {
        let lists = [
            &self.names,
            &self.ids,
            &self.times.handed_in,
            &self.times.due,
        ];
        lists.iter().any(|list| list.contains(&column))
            || [self.group, self.section].contains(&Some(column))
    }

    /// Finds the columns from a heading among `top`, the first rows of the file.
    pub fn by_heading(top: &[CsvRecord]) -> Option<Self> {
        let rows = 0..top.len().min(MAX_HEADING_ROW);
        rows.filter_map(|index| Self::under(top, index))
            .min_by_key(|columns| Reverse(columns.fit().0))
    }

    /// The columns, if the row at `index` is a heading.
    fn under(top: &[CsvRecord], index: usize) -> Option<Self> {
        let row = &top[index].cells;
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
        let below = &top[index + 1..];
        let mut columns = Self {
            names,
            ids: find(IDS),
            other_numberings: Vec::new(),
            repeated: Vec::new(),
            group: first_of(GROUPS),
            lists_groups: first_of(GROUPS) == first_of("groups"),
            group_id: first_of(GROUP_IDS),
            section: first_of(SECTIONS),
            canvas_id: first_of("canvasuserid").or(first_of("id").filter(|_| is_gradebook)),
            participant: None,
            times: TimeColumns::under(row, below),
            status: first_of("status"),
            online_text: first_of("onlinetext"),
            width: row.len(),
            first_row: index + 1,
        };
        let is_other_numbering = |column: &usize| {
            let mut endings = NUMBERING_ENDINGS.split(' ');
            let cells = below.iter().filter_map(|row| row.cells.get(*column));
            let cells = Vec::from_iter(cells.filter(|cell| !cell.is_empty()));
            (row[*column].contains('#') || endings.any(|end| headings[*column].ends_with(end)))
                && !columns.ids.contains(column)
                && HashSet::<_>::from_iter(&cells).len() * 4 > cells.len() * 3
        };
        columns.other_numberings = (0..row.len()).filter(is_other_numbering).collect();
        let is_participants = |&column: &usize| {
            participant(&row[column]).is_none() && columns.has_participants(column, below)
        };
        if let Some(column) = (0..row.len()).find(is_participants) {
            columns.read_as_worksheet(column, &headings, below);
        }
        let identifying = if columns.names.is_empty() {
            &columns.ids
        } else {
            &columns.names
        };
        let repeat = |&first: &usize| {
            let later = (first + 1..row.len()).filter(|&later| headings[later] == headings[first]);
            Vec::from_iter(later.map(|later| (first, later)))
        };
        columns.repeated = identifying.iter().flat_map(repeat).collect();
        // In a plain list of names, "Sid" is no heading.
        let is_a_name = index > 0 && row.len() == 1 && columns.names.is_empty();
        let is_a_student = row.len() == 2 && row.iter().any(|cell| is_clearly_an_id(cell));
        (columns.fit().0 > 0 && !is_a_name && !is_a_student).then_some(columns)
    }

    fn has_participants(&self, column: usize, rows: &[CsvRecord]) -> bool {
        let cells = || rows.iter().filter_map(|row| row.cells.get(column));
        let Some((cell, first)) = cells()
            .next()
            .and_then(|cell| Some((cell, participant(cell)?)))
        else {
            return false;
        };
        let alike = cells().filter_map(|cell| participant(cell));
        if alike.filter(|other| other.title == first.title).count() * 2 <= rows.len()
            || rows[0].cells.len() > self.width
            || self.names.contains(&column)
        {
            return false;
        }
        // An id such as `AB1234` has the same shape, but no word in it.
        let is_word = first.title.chars().count() >= 3
            && (!first.title.is_ascii() || cell.contains(char::is_lowercase));
        let is_shaped_like_worksheet = column == 0
            && !self.ids.contains(&column)
            && self.group != Some(column)
            && (self.width >= MIN_WORKSHEET_WIDTH || self.width > 1 && self.fit().0 == 0);
        is_in(PARTICIPANTS, &first.title) || is_word && is_shaped_like_worksheet
    }

    /// Finds the columns of a Moodle worksheet. In every language the name comes after the
    /// participant, unless marking is blind.
    fn read_as_worksheet(&mut self, participant: usize, headings: &[String], rows: &[CsvRecord]) {
        self.participant = Some(participant);
        let column = |index: usize| rows.iter().filter_map(move |row| row.cells.get(index));
        let is_address = |cell: &String| cell.contains('@') && !cell.contains(' ');
        let addresses = (0..MIN_WORKSHEET_WIDTH).find(|&index| column(index).any(is_address));
        for index in [Some(participant), addresses].into_iter().flatten() {
            if !self.ids.contains(&index) {
                self.ids.push(index);
            }
        }
        let next = participant + 1;
        let varies = HashSet::<_>::from_iter(column(next)).len() * 2 > rows.len();
        let could_be_names = headings
            .get(next)
            .is_some_and(|heading| !is_in(STATUSES, heading))
            && !self.ids.contains(&next)
            && self.group != Some(next);
        if self.names.is_empty() && could_be_names && (varies || addresses.is_some()) {
            self.names.push(next);
        }
    }

    /// Finds the columns of a file with no heading: a list of names, or numbers and names side by
    /// side.
    pub fn by_content(top: &[CsvRecord]) -> Option<Self> {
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
    pub fn has_shape_of(&self, row: &CsvRecord) -> bool {
        row.cells.len() == self.width
            && match self.ids.first() {
                Some(&id) => is_number(&row.cells[id]) || is_clearly_an_id(&row.cells[id]),
                None => !row.cells[0].contains([',', ';', '\t', '|']),
            }
    }

    /// Whether a row holds a second student, as when two lists stand side by side.
    pub fn has_second_student(&self, row: &CsvRecord) -> bool {
        let cell = |column: usize| {
            row.cells
                .get(column)
                .map_or(String::new(), |cell| joined(cell))
        };
        let differs = |&(first, later): &(usize, usize)| {
            !cell(later).is_empty() && cell(later) != cell(first)
        };
        self.repeated.iter().any(differs)
    }

    pub fn entry(&self, row: &CsvRecord) -> Option<RosterEntry> {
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
        let mut groups = Vec::from_iter(self.group.and_then(value).map(String::as_str));
        if let [list] = groups[..]
            && self.lists_groups
            && list.contains(", ")
        {
            groups.extend(list.split(", "));
        }
        let membership = |name: &str| Membership {
            name: name.to_owned(),
            group_id: self.group_id.and_then(value).cloned(),
            section: self.section.and_then(value).cloned(),
        };
        let status = self.status.and_then(value);
        let extension = status.and_then(|status| status.split_once(EXTENSION));
        let extension = extension.and_then(|(_, rest)| rest.split(" -").next().map(String::from));
        Some(RosterEntry {
            student: RosterStudent { name, ids },
            other_numbers: Vec::from_iter(
                self.other_numberings
                    .iter()
                    .copied()
                    .filter_map(value)
                    .cloned(),
            ),
            line: row.line,
            handed_in: Vec::from_iter(
                self.times
                    .handed_in
                    .iter()
                    .map(|&column| value(column).cloned().unwrap_or_default()),
            ),
            due: extension.or_else(|| self.times.due.iter().copied().find_map(value).cloned()),
            late_in_moodle: status
                .filter(|status| status.starts_with(SUBMITTED))
                .and_then(|status| lateness_in(status)),
            is_draft_in_moodle: status.is_some_and(|status| status.starts_with(DRAFT)),
            has_typed_work: self
                .online_text
                .and_then(cell)
                .is_some_and(|text| text.contains('(') || text.contains("://")),
            groups: groups.into_iter().map(membership).collect(),
            canvas_id: self.canvas_id.and_then(value).cloned(),
            participant: self
                .participant
                .and_then(cell)
                .and_then(|cell| participant(cell)),
        })
    }
}

/// Whether a cell is an address, or an id such as `s2026015`, and so neither a name nor a group.
fn is_clearly_an_id(cell: &str) -> bool {
    let digits = cell.bytes().filter(u8::is_ascii_digit).count();
    let is_one_word = cell.bytes().all(|byte| byte.is_ascii_graphic());
    is_one_word && (digits >= MIN_ID_DIGITS || cell.contains('@'))
}

/// Whether an id is Moodle's `Participant 123`, and not a login such as `ab123`.
#[cfg(feature = "server")]
pub fn is_participant_id(id: &str) -> bool {
    participant(id).is_some_and(|found| {
        is_in(PARTICIPANTS, &found.title) || id.contains([' ', '/']) || !id.is_ascii()
    })
}

fn participant(cell: &str) -> Option<Participant> {
    let title = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = &cell[title.len()..];
    let is_participant =
        is_number(number) && !number.starts_with('0') && !title.contains(char::is_numeric);
    let title = joined(title);
    (is_participant && !title.is_empty()).then(|| Participant {
        title,
        number: number.to_owned(),
    })
}

/// Reads a status such as `Submitted for grading - 2 days 3 hours late`.
fn lateness_in(status: &str) -> Option<SignedDuration> {
    let mut parts = status.split(" - ");
    let Some(length) = parts.find_map(|part| part.trim().strip_suffix(" late")) else {
        return Some(SignedDuration::ZERO);
    };
    let length: Span = length.parse().ok()?;
    length.to_duration(SpanRelativeTo::days_are_24_hours()).ok()
}
