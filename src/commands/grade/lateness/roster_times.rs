//! The times in a roster or in Moodle's worksheet, and the signs that they are out of date or in another zone.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::{Deadlines, Lateness};
use crate::contest::time;
use crate::judge::outcome::GradeRow;
use crate::support::diagnostic::{Diagnostic, Result};

/// Moodle's status gives only the two largest units, as in `2 days 3 hours`.
const MOODLE_ROUNDING: SignedDuration = SignedDuration::from_hours(1);

/// A student may confirm a submission in Moodle some time after uploading its files.
const TIME_TO_CONFIRM: SignedDuration = SignedDuration::from_hours(1);

impl Deadlines<'_> {
    /// A roster may list a student once for each time that they handed in.
    pub(super) fn by_roster(&self, student: usize, row: &GradeRow) -> Lateness {
        let of_cell = |cell: &String| {
            let received = self.read_time(cell)?;
            if row.moodle_id.is_some() && self.is_after_export(received) {
                let why = "is after the newest file in the zip, so download the zip again";
                return Err(Diagnostic::bad_input(why));
            }
            if self.has_later_upload(student, row, received) {
                let why = "is before the student's newest file in the zip, so download the worksheet again";
                return Err(Diagnostic::bad_input(why));
            }
            if self.was_downloaded_earlier(student, row, received) {
                let why = "is after an earlier download that has the same files";
                return Err(Diagnostic::bad_input(why));
            }
            if (row.is_called_late || row.late) && Some(received) < self.contest.closes {
                let why = "is on time, but the upload's name or folder says that it is late";
                return Err(Diagnostic::bad_input(why));
            }
            if self.contradicts_moodle(student, row, received) {
                let why = "and its status disagree on how late it is, so check `zone` and `closes`";
                return Err(Diagnostic::bad_input(why));
            }
            if self.misses_earlier_deadline(student, row, received) {
                let why = "is after the deadline in its own row, and before `closes`";
                return Err(Diagnostic::bad_input(why));
            }
            Ok(self.by_time(student, row, received))
        };
        match row
            .handed_in
            .iter()
            .map(of_cell)
            .collect::<Result<Vec<_>>>()
        {
            Ok(all)
                if all
                    .iter()
                    .all(|one| one.percent_lost == all[0].percent_lost) =>
            {
                all[0].clone()
            }
            Ok(_) => Lateness::unknown("the roster's times give different penalties", row),
            Err(error) => Lateness::unknown(&format!("the roster's time {}", error.message), row),
        }
    }

    /// A section may have an earlier deadline, or the roster's may be out of date. Moodle's has its status.
    fn misses_earlier_deadline(&self, student: usize, row: &GradeRow, received: Timestamp) -> bool {
        let due = row.due.as_deref().and_then(|due| self.read_time(due).ok());
        row.late_in_moodle.is_none()
            && !self.extensions.contains_key(&student)
            && due.is_some_and(|due| due < received)
            && Some(received) < self.contest.closes
    }

    /// A zip's time is in the zone of Moodle's server, which is the course's or UTC.
    fn readings(&self, time: Option<DateTime>) -> impl Iterator<Item = Timestamp> {
        let zones = self.contest.named_zone().into_iter().cloned();
        zones
            .chain([TimeZone::UTC])
            .filter_map(move |zone| zone.to_timestamp(time?).ok())
    }

    fn is_after_export(&self, received: Timestamp) -> bool {
        let exported = self.readings(self.export_times.newest).max();
        exported.is_some_and(|exported| received.duration_since(exported) > TIME_TO_CONFIRM)
    }

    /// Whether the zip has an upload from after `received` that would lose more points.
    fn has_later_upload(&self, student: usize, row: &GradeRow, received: Timestamp) -> bool {
        let uploaded = row
            .moodle_id
            .as_ref()
            .and_then(|id| self.export_times.uploads.get(id));
        let lost = |time| self.by_time(student, row, time).percent_lost;
        self.readings(uploaded.copied())
            .min()
            .is_some_and(|uploaded| {
                uploaded.duration_since(received) > TIME_TO_CONFIRM
                    && lost(uploaded) != lost(received)
            })
    }

    /// Whether a zip from before `received` has the same work, which would then lose fewer points.
    fn was_downloaded_earlier(&self, student: usize, row: &GradeRow, received: Timestamp) -> bool {
        // Work that differs between downloads gets a time for each problem.
        let id = row
            .moodle_id
            .as_ref()
            .filter(|_| !row.delivery.in_several_exports);
        let seen = id.and_then(|id| self.export_times.first_seen.get(id));
        let lost = |time| self.by_time(student, row, time).percent_lost;
        let readings = || self.readings(seen.copied());
        readings()
            .max()
            .is_some_and(|seen| received.duration_since(seen) > TIME_TO_CONFIRM)
            && readings().any(|seen| lost(seen) != lost(received))
    }

    /// Moodle writes times in the zone of whoever downloads the worksheet, and its deadline may have been moved.
    fn contradicts_moodle(&self, student: usize, row: &GradeRow, received: Timestamp) -> bool {
        let Some((closes, late_by)) = self.contest.closes.zip(row.late_in_moodle) else {
            return false;
        };
        let has_own_deadline = row
            .due
            .as_deref()
            .is_some_and(|due| self.read_time(due).ok() > Some(closes));
        let lost = |time| self.by_time(student, row, time).percent_lost;
        if late_by.is_zero() {
            // An extension in the contest file settles it.
            return received >= closes && !has_own_deadline && lost(received) != Some(0.0);
        }
        if received < closes {
            // Earlier than that, it is on time in any zone.
            return closes.duration_since(received) < SignedDuration::from_hours(24);
        }
        let by_status = closes.checked_add(late_by).unwrap_or(Timestamp::MAX);
        !has_own_deadline
            && received.duration_since(by_status).abs() > MOODLE_ROUNDING
            && lost(by_status) != lost(received)
    }

    pub(super) fn read_time(&self, cell: &str) -> Result<Timestamp> {
        if cell.is_empty() {
            let why = "is missing, so the roster may be older than the work";
            return Err(Diagnostic::bad_input(why));
        }
        time::parse_recorded(cell, self.contest.named_zone())
    }
}
