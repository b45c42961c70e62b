//! Refuses a roster with a column that juror does not read, and that may change a late penalty.

use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::{TimeZone, offset};
use regex_lite::Regex;

use super::find_columns;
use super::records::records;
use super::time_columns::{DATE, DEADLINE_PARTS, HANDED_IN_PARTS, MOODLE_HEADING, rank};
use crate::commands::grade::import::words::{is_in, is_number, joined, says_late, words};
use crate::contest::time;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{encoding, text};

/// Words in a heading or a remark that say that work was late, or was allowed to be.
const DELAY_WORDS: &str = "ext extension extended delay delayed penalty deadline until granted permission \
    excuse excused waive waived waiver exempt exempted exemption sick illness medical token tokens";
/// More that may stand for the time of handing in, or for that of something else.
const UPLOAD_PARTS: &str = "upload modified delivered";
const TIME_HEADINGS: &str = "date time day datetime when sent";
const ZONE_HEADINGS: &str = "timezone zone tz";
/// What a cell says where there is no delay.
const DENIALS: &str = "no n na none false";

/// A length of time in a remark, such as `+48h` or `2 extra days`.
static DURATION: LazyLock<Regex> = LazyLock::new(|| {
    let form = r"(?i)(?:\b\d+|\b(?:one|two|three|extra|more)\b) ?(?:h|hrs?|hours?|days?|weeks?)\b";
    Regex::new(form).expect("it is valid")
});

/// The heading of an assignment or of a sum in Canvas's gradebook, whose name may have any word.
static GRADES_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:\(\d+\)|(?:Current|Final) (?:Score|Points|Grade))$").expect("it is valid")
});

pub fn refuse(path: &Path, bytes: &[u8], deadline: Timestamp) -> Result<()> {
    let Some(heading) = first_unclear_heading(&encoding::decode_file(bytes), deadline) else {
        return Ok(());
    };
    let message = format!(
        "it is not clear how the column `{}` bears on this work's deadline",
        text::inline(heading)
    );
    Err(Diagnostic::bad_input(message).file(path).help(
        "remove it, or give times under `submitted at` or `extension`; a time in another zone needs that zone in its cell",
    ))
}

fn first_unclear_heading(written: &str, deadline: Timestamp) -> Option<String> {
    let (delimiter, columns) = find_columns(written)?;
    let mut rows = records(written, delimiter);
    let headings = rows.by_ref().take(columns.first_row).last()?.cells;
    // Moodle's worksheet has times of its own, such as that of the grade.
    if columns.participant.is_some() || headings.iter().any(|one| joined(one) == MOODLE_HEADING) {
        return None;
    }
    let has_times = !columns.times.handed_in.is_empty();
    let unread = headings
        .iter()
        .enumerate()
        .filter(|&(column, heading)| !columns.is_read(column) && !GRADES_HEADING.is_match(heading));
    let unread = unread.map(|(column, heading)| (column, ColumnTopic::of(heading, has_times)));
    let unread = Vec::from_iter(unread);
    let column = rows.filter(|row| row.cells != headings).find_map(|row| {
        let is_unclear = |(column, topic): &&(usize, ColumnTopic)| {
            let cell = row.cells.get(*column);
            cell.is_some_and(|cell| topic.may_change_penalty(cell, deadline))
        };
        Some(unread.iter().find(is_unclear)?.0)
    })?;
    Some(headings[column].clone())
}

/// What a column's heading is about.
enum ColumnTopic {
    Delay,
    /// Both `yes` and `no` say something here.
    Punctuality,
    HandingIn,
    Other,
}

impl ColumnTopic {
    fn of(heading: &str, has_times: bool) -> Self {
        let letters = joined(heading);
        // Gradescope gives `Lateness` beside the time.
        let is_about_delay = mentions_delay(heading)
            || rank(DEADLINE_PARTS, &letters).is_some()
            || has_times && is_in(ZONE_HEADINGS, &letters)
            || !has_times && letters.contains("lateness");
        if format!(" {} ", words(heading).join(" ")).contains(" on time ") {
            Self::Punctuality
        } else if is_about_delay {
            Self::Delay
        } else if rank(HANDED_IN_PARTS, &letters)
            .or(rank(UPLOAD_PARTS, &letters))
            .is_some()
            || is_in(TIME_HEADINGS, &letters)
        {
            Self::HandingIn
        } else {
            Self::Other
        }
    }

    fn may_change_penalty(&self, cell: &str, deadline: Timestamp) -> bool {
        match self {
            Self::Delay => {
                let letters = joined(cell);
                !(letters.trim_matches('0').is_empty() || is_in(DENIALS, &letters))
            }
            Self::Punctuality => !cell.is_empty(),
            Self::HandingIn => mentions_delay(cell) || DATE.is_match(cell),
            Self::Other => mentions_delay(cell) || may_be_after(cell, deadline),
        }
    }
}

fn mentions_delay(text: &str) -> bool {
    let mut words = words(text).into_iter();
    says_late(text) || DURATION.is_match(text) || words.any(|word| is_in(DELAY_WORDS, &word))
}

/// A time well before the deadline, such as a birthday, changes nothing whatever it stands for.
fn may_be_after(cell: &str, deadline: Timestamp) -> bool {
    let last_zone = TimeZone::fixed(offset(-12));
    let read = |cell: &str| time::parse_recorded(cell, Some(&last_zone));
    let year = deadline.to_zoned(TimeZone::UTC).year().to_string();
    if !cell.contains(&year) && !DATE.is_match(cell) {
        return false;
    }
    let is_of_another_year =
        || !cell.contains(&year) && words(cell).iter().any(|word| is_year(word));
    match read(cell).or_else(|_| read(&format!("{cell} 23:59"))) {
        Ok(time) => time >= deadline,
        Err(_) => DATE.is_match(cell) && !may_be_a_mark(cell) && !is_of_another_year(),
    }
}

fn is_year(word: &str) -> bool {
    word.len() == 4 && is_number(word)
}

/// `8/10`, `7.5` and `45000` look like dates too.
fn may_be_a_mark(cell: &str) -> bool {
    let parts = words(cell);
    parts.len() <= 2 && parts.iter().all(|part| is_number(part))
}
