//! Reads a time as a spreadsheet or Moodle writes it. One that could be two different days is refused.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::contest::time;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

const DATES: [&str; 9] = [
    "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y",
    "%m/%d/%Y",
];
const CLOCKS: [&str; 4] = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"];

pub fn read(cell: &str, zone: Option<&TimeZone>) -> Result<Timestamp> {
    if cell.is_empty() {
        let why = "is missing, so the roster may be older than the work";
        return Err(Diagnostic::bad_input(why));
    }
    // Moodle starts with the day of the week.
    let date = cell.split_once("day, ").map_or(cell, |(_, date)| date);
    // Newer locales put a narrow no-break space before PM.
    let date = date.replace(',', "").replace(char::is_whitespace, " ");
    let formats = DATES
        .iter()
        .flat_map(|date| CLOCKS.map(|clock| format!("{date} {clock}")));
    let readings = formats.filter_map(|format| DateTime::strptime(format, &date).ok());
    // A year of two digits could as well be the day.
    let readings = BTreeSet::from_iter(readings.filter(|local| local.year() >= 1000));
    if readings.len() > 1 {
        let why = format!(
            "`{}` may have the day or the month first",
            text::inline(cell)
        );
        return Err(Diagnostic::bad_input(why));
    }
    let local = readings.first().map(DateTime::to_string);
    time::parse(local.as_deref().unwrap_or(cell), zone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_read_in_any_spelling_that_has_one_meaning() {
        let read = |cell| read(cell, Some(&TimeZone::UTC)).map_err(|error| error.message);
        for cell in [
            "Monday, 15 March 2027, 1:05\u{202f}PM",
            "March 15, 2027, 13:05",
            "15 Mar 2027 13:05",
            "15/03/2027 13:05",
            "3/15/2027 1:05:00 PM",
            "15.03.2027 13:05",
            "2027/03/15 13:05:00",
            "2027-03-15T22:05+09:00",
        ] {
            assert_eq!(
                read(cell),
                Ok("2027-03-15T13:05Z".parse().unwrap()),
                "{cell}"
            );
        }
        assert!(
            read("3/4/2027 10:00")
                .unwrap_err()
                .contains("the day or the month")
        );
        assert!(read("15/3/27 10:00").is_err());
    }
}
