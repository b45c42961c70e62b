//! Reading and showing times and lengths of time. What could mean two things is refused.

use std::collections::BTreeSet;

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{Span, Timestamp, Unit};

use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

const YEARS: std::ops::Range<i16> = 1990..2200;
const MAX_DAYS: f64 = 3660.0;
const TIME_HELP: &str =
    "write the year, month, day and time in this order, such as \"2027-03-15 23:59\"";
const DATES: [&str; 9] = [
    "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y",
    "%m/%d/%Y",
];
const CLOCKS: [&str; 4] = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"];

fn refuse(written: &str, why: &str, help: impl Into<String>) -> Diagnostic {
    let written = text::inline(text::shorten(written, 100));
    Diagnostic::bad_input(format!("`{written}` {why}")).help(help)
}

/// An abbreviation is refused: `CST` and `IST` each stand for several zones, and `EST` has no summer.
pub fn zone(name: &str) -> Result<TimeZone> {
    let name = name.trim();
    let is_whole_name = name.contains('/') || name.eq_ignore_ascii_case("UTC");
    let help = "name a region and its city, such as Asia/Seoul or America/New_York, or write UTC";
    let found = TimeZone::get(name).ok().filter(|_| is_whole_name);
    found.ok_or_else(|| refuse(name, "is not the full name of a time zone", help))
}

/// Whether a text is meant as a time, and not as a length of time.
pub fn is_time(written: &str) -> bool {
    written.matches(['-', '/', '.']).count() >= 2
        || written.contains(':') && written.contains(char::is_alphabetic)
}

/// Reads a time that a person typed. One without an offset or a zone of its own is in `default_zone`.
pub fn parse(written: &str, default_zone: Option<&TimeZone>) -> Result<Timestamp> {
    let compact = written.to_lowercase().replace(char::is_whitespace, "");
    if ["12:00am", "12:00pm", "12:00:00am", "12:00:00pm"]
        .iter()
        .any(|clock| compact.contains(clock))
    {
        let help = "use the 24-hour clock: 00:00 starts the day, 12:00 is noon and 23:59 ends it";
        return Err(refuse(
            written,
            "may be meant as noon or as either midnight",
            help,
        ));
    }
    parse_recorded(written, default_zone)
}

/// Reads a time as [`parse`] does, from a program such as Moodle, which means 00:00 by 12:00 AM.
pub fn parse_recorded(written: &str, default_zone: Option<&TimeZone>) -> Result<Timestamp> {
    let is_zone = |word: &str| {
        word.starts_with(char::is_alphabetic) && !["am", "pm"].contains(&&*word.to_lowercase())
    };
    let words = Vec::from_iter(written.split_whitespace());
    let (words, named) = match words.split_last() {
        Some((last, rest)) if !rest.is_empty() && is_zone(last) => (rest, Some(zone(last)?)),
        _ => (&words[..], None),
    };
    let joined = words.join(" ").replace(" +", "+").replace(" -", "-");
    let joined = match Vec::from_iter(readings(&joined))[..] {
        [] => joined,
        [local] => local.to_string(),
        _ => {
            return Err(refuse(
                written,
                "may have the day or the month first",
                TIME_HELP,
            ));
        }
    };
    let pieces = Pieces::parse(&joined)
        .ok()
        .filter(|pieces| YEARS.contains(&pieces.date().year()));
    let pieces = pieces.ok_or_else(|| refuse(written, "is not a date and a time", TIME_HELP))?;
    let Some(time) = pieces.time() else {
        let help = format!("add the time, such as \"{} 23:59\"", pieces.date());
        return Err(refuse(written, "could be the day's start or its end", help));
    };
    let local = pieces.date().to_datetime(time);
    let unusable = |_| refuse(written, "is not a date and a time", TIME_HELP);
    let own_zone = named.or(pieces.to_time_zone().map_err(unusable)?);
    if let Some(offset) = pieces.to_numeric_offset() {
        let instant = offset.to_timestamp(local).map_err(unusable)?;
        if own_zone.is_some_and(|zone| zone.to_offset(instant) != offset) {
            let why = "has an offset that its zone does not have on that day";
            return Err(refuse(written, why, "keep only the offset or the zone"));
        }
        return Ok(instant);
    }
    let Some(zone) = own_zone.as_ref().or(default_zone) else {
        let help = "add a line such as zone = \"Asia/Seoul\" at the top of the file, or end the time in an offset such as +09:00";
        return Err(refuse(written, "has no time zone", help));
    };
    in_zone(written, local, zone)
}

/// Each local time that a text can mean, in the usual spellings of a date.
fn readings(written: &str) -> BTreeSet<DateTime> {
    // Moodle starts with the day of the week.
    let date = written
        .split_once("day, ")
        .map_or(written, |(_, date)| date);
    let date = date.replace(',', "");
    let formats = DATES
        .iter()
        .flat_map(|date| CLOCKS.map(|clock| format!("{date} {clock}")));
    let readings = formats.filter_map(|format| DateTime::strptime(format, &date).ok());
    // A year of two digits could as well be the day.
    readings.filter(|local| local.year() >= 1000).collect()
}

/// The instant of a local time, unless the clocks skip or repeat that time.
fn in_zone(written: &str, local: DateTime, zone: &TimeZone) -> Result<Timestamp> {
    let ambiguous = zone.to_ambiguous_timestamp(local);
    let (why, help) = match ambiguous.offset() {
        AmbiguousOffset::Unambiguous { .. } => {
            let unusable = |_| refuse(written, "is not a date and a time", TIME_HELP);
            return ambiguous.unambiguous().map_err(unusable);
        }
        AmbiguousOffset::Gap { .. } => (
            "never happens, since the clocks skip it",
            "choose a time before or after the change".to_owned(),
        ),
        AmbiguousOffset::Fold { before, after } => (
            "happens twice, since the clocks go back",
            format!("end it in the offset {before} for the first, or {after} for the second"),
        ),
    };
    Err(refuse(written, why, help))
}

/// Reads a length of time, such as `2 days` or `1h 30min`.
pub fn parse_length(written: &str) -> Result<Span> {
    let help = "write a number and its unit, such as \"2 days\", \"3 hours\" or \"20 minutes\"";
    let lower = written.trim().to_lowercase();
    // `1:30` could be hours and minutes, or minutes and seconds.
    let span = lower.parse::<Span>().ok().filter(|_| !lower.contains(':'));
    let span = span.ok_or_else(|| refuse(written, "is not a length of time", help))?;
    let days = span.total(jiff::SpanTotal::from(Unit::Day).days_are_24_hours());
    match days {
        Ok(0.0..=MAX_DAYS) => Ok(span),
        Ok(_) => Err(refuse(written, "is not from 0 to 10 years", help)),
        Err(_) => Err(refuse(written, "is in months or years, which vary", help)),
    }
}

/// A day is a day of the calendar in `zone`, so a deadline keeps its hour when the clocks change.
pub fn after(time: Timestamp, length: Span, zone: &TimeZone) -> Timestamp {
    let zoned = time.to_zoned(zone.clone());
    zoned.saturating_add(length).timestamp()
}

/// "Mon 15 Mar 2027, 23:59 KST".
pub fn show(time: Timestamp, zone: &TimeZone) -> String {
    let zoned = time.to_zoned(zone.clone());
    let seconds = if zoned.second() == 0 { "" } else { ":%S" };
    let format = format!("%a %-d %b %Y, %H:%M{seconds} %Z");
    zoned.strftime(&format).to_string()
}

/// "2 days 3 hours".
pub fn show_length(length: Span) -> String {
    use jiff::fmt::friendly::{Designator, Spacing, SpanPrinter};
    let printer = SpanPrinter::new()
        .designator(Designator::Verbose)
        .spacing(Spacing::BetweenUnitsAndDesignators);
    printer.span_to_string(&length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_time_gives_the_same_instant() {
        let seoul = zone("asia/seoul").unwrap();
        for written in [
            "2027-03-15 23:59",
            " 2027-03-15T23:59:00 ",
            "2027-03-15t14:59z",
            "2027-03-15 23:59 +09:00",
            "2027-03-15 10:59 America/New_York",
            "2027-03-15 14:59 UTC",
            "2027-03-15T15:59[Europe/Berlin]",
            "Monday, 15 March 2027, 11:59\u{202f}PM",
            "March 15, 2027, 23:59",
            "15 Mar 2027 14:59 UTC",
            "15/03/2027 23:59",
            "3/15/2027 11:59:00 PM",
            "15.03.2027 23:59",
            "2027/03/15 23:59:00",
        ] {
            assert!(is_time(written), "{written}");
            let read = parse(written, Some(&seoul)).unwrap();
            assert_eq!(
                show(read, &seoul),
                "Mon 15 Mar 2027, 23:59 KST",
                "{written}"
            );
        }
    }

    #[test]
    fn a_time_that_could_mean_two_things_is_refused() {
        let york = zone("America/New_York").unwrap();
        for (written, why) in [
            ("2027-11-07 01:30", "happens twice"),
            ("2027-03-14 02:30", "never happens"),
            ("2027-03-15", "start or its end"),
            ("03/04/2027 23:59", "the day or the month"),
            ("15/3/27 10:00", "not a date"),
            ("2027-03-15 12:00 AM", "either midnight"),
            ("2027-03-15 23:59 EST", "full name"),
            ("2027-03-15 23:59+01:00 Asia/Seoul", "does not have"),
        ] {
            let message = parse(written, Some(&york)).unwrap_err().message;
            assert!(message.contains(why), "{message}");
        }
        let midnight = parse_recorded("15 March 2027, 12:00 AM", Some(&york)).unwrap();
        assert_eq!(show(midnight, &york), "Mon 15 Mar 2027, 00:00 EDT");
        let message = parse("2027-03-15 23:59", None).unwrap_err().message;
        assert!(message.contains("no time zone"));
        for length in ["20", "1:30", "1:30:00", "1 month", "-1d", "9999 days"] {
            assert!(parse_length(length).is_err(), "{length}");
        }
    }

    #[test]
    fn a_day_later_is_the_same_hour_after_the_clocks_change() {
        let york = zone("America/New_York").unwrap();
        let deadline = parse("2027-03-13 23:59", Some(&york)).unwrap();
        let later = after(deadline, parse_length("1 Day").unwrap(), &york);
        assert_eq!(show(later, &york), "Sun 14 Mar 2027, 23:59 EDT");
    }
}
