//! Finds the columns of a roster that say when a student handed in, and by when they had to.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::records::CsvRecord;
use crate::commands::grade::import::words::joined;

// Headings are compared without case, spaces and signs.
const MOODLE_HEADING: &str = "lastmodifiedsubmission";
/// A column with such a part counts if it has a date: it may also say `yes`, or hold a link.
const HANDED_IN_PARTS: &str =
    "submit submission turnedin handedin received completion timestamp 제출";
const DEADLINE_PARTS: &str =
    "extension extended deadline due grace slipday extraday extratime accommodation";
/// Of several deadlines, the one with the earliest of these parts counts.
const PREFERRED_PARTS: &str = "extension extended new revised deadline due";

/// A heading with any other word may be for other work, another kind of deadline or another zone.
static PLAIN_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let words = "submit(?:ted)?|submission|turned|handed|received|completion|time(?:stamp)?|dates?|days?|\
        extension|extended|new|revised|granted|deadline|due|until|to|at|on|in|of|last|제출|일시|시간|일";
    Regex::new(&format!("^(?:{words})+$")).expect("it is valid")
});

/// The heading of an assignment or of a sum in Canvas's gradebook, whose name may have any word.
static GRADES_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:\(\d+\)|(?:Current|Final) (?:Score|Points|Grade))$").expect("it is valid")
});

/// A date in digits, a time of day, or a spreadsheet's number for a date.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\d{1,4}[-/.] ?\d\d?(?:[-/.] ?\d|$)| \d\d?:\d\d|^4\d{4}(?:\.\d+)?$")
        .expect("it is valid")
});

#[derive(Default)]
pub struct TimeColumns {
    pub handed_in: Vec<usize>,
    /// The first with a value counts.
    pub due: Vec<usize>,
    /// The heading of a column that may be of either kind, or be about something else.
    pub unclear: Option<String>,
}

impl TimeColumns {
    pub fn under(row: &[String], below: &[CsvRecord]) -> Self {
        let heading = |cell: &String| {
            joined(if GRADES_HEADING.is_match(cell) {
                ""
            } else {
                cell
            })
        };
        let headings = Vec::from_iter(row.iter().map(heading));
        let with_heading = |wanted| Vec::from_iter(headings.iter().position(|one| one == wanted));
        if headings.iter().any(|heading| heading == MOODLE_HEADING) {
            return Self {
                handed_in: with_heading(MOODLE_HEADING),
                due: with_heading("duedate"),
                unclear: None,
            };
        }
        let cells = |column: usize| below.iter().filter_map(move |row| row.cells.get(column));
        let rank = |parts: &str, column: usize| {
            let mut parts = parts.split_whitespace();
            parts.position(|part| headings[column].contains(part))
        };
        let is_plain = |&column: &usize| PLAIN_HEADING.is_match(&headings[column]);
        let is_deadline = |&column: &usize| rank(DEADLINE_PARTS, column).is_some();
        let (deadlines, others): (Vec<_>, Vec<_>) = (0..row.len()).partition(is_deadline);
        let (mut due, mut unclear): (Vec<_>, Vec<_>) = deadlines.into_iter().partition(is_plain);
        due.sort_by_key(|&column| rank(PREFERRED_PARTS, column));
        unclear.retain(|&column| cells(column).any(|cell| cell.contains(char::is_numeric)));
        let has_times = |&column: &usize| {
            let is_usual = ["submittedat", "submissiontime"].contains(&&*headings[column]);
            is_usual
                || rank(HANDED_IN_PARTS, column).is_some()
                    && cells(column).any(|cell| DATE.is_match(cell))
        };
        let times = others.into_iter().filter(has_times);
        let (handed_in, other_times): (Vec<_>, Vec<_>) = times.partition(is_plain);
        if handed_in.is_empty() {
            unclear.extend(other_times);
        } else {
            let is_zone = |heading: &String| ["timezone", "zone", "tz"].contains(&&**heading);
            unclear.extend(headings.iter().position(is_zone));
        }
        Self {
            handed_in,
            due,
            unclear: unclear.iter().min().map(|&column| row[column].clone()),
        }
    }
}
