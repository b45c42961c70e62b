//! Finds the columns of a roster that say when a student handed in, and by when they had to.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::records::CsvRecord;
use crate::commands::grade::import::words::joined;

// Headings are compared without case, spaces and signs.
pub const MOODLE_HEADING: &str = "lastmodifiedsubmission";
/// A column with such a part counts if it has a date: it may also say `yes`, or hold a link.
pub const HANDED_IN_PARTS: &str =
    "submit submission turnedin handedin received completion timestamp 제출";
pub const DEADLINE_PARTS: &str = "extension extended deadline due grace slipday extraday extratime accommodation \
    extention override deferred alloweduntil 연장";
/// Of several deadlines, the one with the earliest of these parts counts.
const PREFERRED_PARTS: &str = "extension extended new revised deadline due";

/// A heading with any other word may be for other work, another kind of deadline or another zone.
static PLAIN_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let words = "submit(?:ted)?|submission|turned|handed|received|completion|time(?:stamp)?|dates?|days?|\
        extension|extended|new|revised|granted|deadline|due|until|to|at|on|in|of|last|제출|일시|시간|일";
    Regex::new(&format!("^(?:{words})+$")).expect("it is valid")
});

/// A date in digits or with the name of a month or a day, a time of day, or a spreadsheet's number for a date.
pub static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let month = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
    let forms = [
        r"^\d{1,4}[-/.] ?\d\d?(?:[-/.] ?\d|\.?$)",
        &format!(r"^\d\d?(?:st|nd|rd|th|\.)?[-/ ]?{month}\b|^{month}[-/. ]+\d"),
        r"^(?:mon|tues|wednes|thurs|fri|satur|sun)day\b",
        r"\d ?[월月] ?\d",
        r"(?:^| )\d\d?:\d\d",
        r"^4\d{4}(?:\.\d+)?$",
    ];
    Regex::new(&format!("(?i){}", forms.join("|"))).expect("it is valid")
});

#[derive(Default)]
pub struct TimeColumns {
    pub handed_in: Vec<usize>,
    /// The first with a value counts.
    pub due: Vec<usize>,
}

impl TimeColumns {
    pub fn under(row: &[String], below: &[CsvRecord]) -> Self {
        let headings = Vec::from_iter(row.iter().map(|cell| joined(cell)));
        let with_heading = |wanted| Vec::from_iter(headings.iter().position(|one| one == wanted));
        if headings.iter().any(|heading| heading == MOODLE_HEADING) {
            return Self {
                handed_in: with_heading(MOODLE_HEADING),
                due: with_heading("duedate"),
            };
        }
        let plain = (0..row.len()).filter(|&column| PLAIN_HEADING.is_match(&headings[column]));
        let is_deadline = |&column: &usize| rank(DEADLINE_PARTS, &headings[column]).is_some();
        let (mut due, mut handed_in): (Vec<_>, Vec<_>) = plain.partition(is_deadline);
        due.sort_by_key(|&column| rank(PREFERRED_PARTS, &headings[column]));
        handed_in.retain(|&column| {
            let mut cells = below.iter().filter_map(|row| row.cells.get(column));
            ["submittedat", "submissiontime"].contains(&&*headings[column])
                || rank(HANDED_IN_PARTS, &headings[column]).is_some()
                    && cells.any(|cell| DATE.is_match(cell))
        });
        Self { handed_in, due }
    }
}

/// The place of the first of `parts` that a heading has.
pub fn rank(parts: &str, heading: &str) -> Option<usize> {
    let mut parts = parts.split_whitespace();
    parts.position(|part| heading.contains(part))
}
