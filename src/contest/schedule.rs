//! One participant's times, and what a submission is worth at each moment.

use std::fmt;

use jiff::{Span, Timestamp};

use super::{Contest, time};
use crate::support::diagnostic::{Diagnostic, Result};

#[derive(Clone, Copy, Debug)]
pub enum Extension {
    Until(Timestamp),
    By(Span),
}

#[derive(Clone, Copy, Debug)]
pub struct LatePolicy {
    pub percent: f64,
    /// Without it, late work loses `percent` once.
    pub per: Option<Span>,
    pub accepted_for: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// When the participant's time began: the opening, or the start of their own window.
    pub start: Option<Timestamp>,
    /// Whether they have a window, and have not started it.
    pub awaits_start: bool,
    /// Work that is received before this instant is on time.
    pub deadline: Option<Timestamp>,
    /// Work that is received from this instant on is practice.
    pub cutoff: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timing {
    OnTime,
    /// It loses this share of its points.
    Late {
        percent: f64,
    },
    /// It does not count.
    Practice,
}

impl Timing {
    /// The share of its points that work loses. `None` if it does not count.
    pub fn percent_lost(self) -> Option<f64> {
        match self {
            Self::OnTime => Some(0.0),
            Self::Late { percent } => Some(percent),
            Self::Practice => None,
        }
    }
}

impl LatePolicy {
    /// "10% for each 1 day begun, for up to 3 days".
    pub fn in_words(&self) -> String {
        let mut words = format!("{}%", self.percent);
        if let Some(per) = self.per {
            words += &format!(" for each {} or part of it", time::show_length(per));
        }
        if let Some(length) = self.accepted_for {
            words += &format!(", and counts for up to {}", time::show_length(length));
        }
        words
    }
}

/// Written so that [`Contest::parse_extension`] reads it back.
impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Until(until) => until.fmt(f),
            Self::By(length) => time::show_length(length).fmt(f),
        }
    }
}

impl Contest {
    /// Reads a new deadline, or how much longer a participant has.
    pub fn parse_extension(&self, written: &str) -> Result<Extension> {
        let Some(closes) = self.closes else {
            let error = Diagnostic::bad_input("an extension needs a deadline to extend");
            return Err(error.help("add `closes` to the file"));
        };
        if !time::is_time(written) {
            return time::parse_length(written).map(Extension::By);
        }
        let until = time::parse(written, self.named_zone())?;
        if until < closes {
            let message = format!("the extension ends before {}", self.show(closes));
            return Err(Diagnostic::bad_input(message).help("give a time after the close"));
        }
        Ok(Extension::Until(until))
    }

    pub fn show(&self, instant: Timestamp) -> String {
        time::show(instant, &self.zone)
    }

    fn after(&self, instant: Timestamp, length: Span) -> Timestamp {
        time::after(instant, length, &self.zone)
    }

    /// `started` is when the participant began their window, if the contest has windows.
    pub fn schedule(&self, started: Option<Timestamp>, extension: Option<Extension>) -> Schedule {
        let (closes, extra) = match extension {
            Some(Extension::Until(until)) => (Some(until), Span::new()),
            Some(Extension::By(extra)) => (self.closes, extra),
            None => (self.closes, Span::new()),
        };
        let window = started.zip(self.window);
        let window_end = window.map(|(started, length)| self.after(started, length));
        let deadline = closes.into_iter().chain(window_end).min();
        let deadline = deadline.map(|deadline| self.after(deadline, extra));
        let awaits_start = self.window.is_some() && started.is_none();
        Schedule {
            start: window.map(|(started, _)| started).or(self.opens),
            awaits_start,
            deadline,
            cutoff: match self.late.filter(|_| !awaits_start) {
                Some(policy) => deadline.and_then(|deadline| self.cutoff(policy, deadline)),
                None => deadline,
            },
        }
    }

    /// The schedule for work that was handed in elsewhere, where nobody started a window.
    pub fn schedule_of_upload(&self, extension: Option<Extension>) -> Schedule {
        let deadline = self.schedule(None, extension).deadline;
        let late = self.late.zip(deadline);
        Schedule {
            start: None,
            awaits_start: false,
            deadline,
            cutoff: late.map_or(deadline, |(policy, deadline)| self.cutoff(policy, deadline)),
        }
    }

    /// Late work counts until `accepted_for` has passed, or it would lose everything.
    fn cutoff(&self, policy: LatePolicy, deadline: Timestamp) -> Option<Timestamp> {
        let steps = (100.0 / policy.percent).ceil() as i64 - 1;
        let until_worthless = match steps {
            0 => Some(Span::new()),
            _ => policy.per.and_then(|per| per.checked_mul(steps).ok()),
        };
        let lengths = policy.accepted_for.into_iter().chain(until_worthless);
        lengths.map(|length| self.after(deadline, length)).min()
    }

    pub fn timing(&self, schedule: &Schedule, received: Timestamp) -> Timing {
        let has_reached = |instant: Option<Timestamp>| instant.is_some_and(|at| received >= at);
        let is_early = schedule.start.is_some_and(|start| received < start);
        if schedule.awaits_start || is_early || has_reached(schedule.cutoff) {
            return Timing::Practice;
        }
        let passed = schedule.deadline.filter(|&deadline| received >= deadline);
        let Some((deadline, policy)) = passed.zip(self.late) else {
            return Timing::OnTime;
        };
        let mut steps = 1;
        // The cutoff bounds this loop, unless nothing is lost.
        while let Some(per) = policy.per.filter(|_| policy.percent > 0.0)
            && has_reached(
                per.checked_mul(steps)
                    .ok()
                    .map(|all| self.after(deadline, all)),
            )
        {
            steps += 1;
        }
        let percent = crate::problem::rounded(policy.percent * steps as f64).min(100.0);
        Timing::Late { percent }
    }

    /// Whether a participant may see the problems.
    pub fn is_open_to(&self, schedule: &Schedule, now: Timestamp) -> bool {
        let has_missed_it = schedule.deadline.is_some_and(|deadline| now >= deadline);
        self.opens.is_none_or(|opens| now >= opens) && (!schedule.awaits_start || has_missed_it)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contest(keys: &str) -> Contest {
        let text = format!(
            "zone = 'UTC'\nopens = 2027-03-01 00:00\ncloses = 2027-03-10 12:00\n{keys}\n[[problem]]\nname = 'a'"
        );
        Contest::parse("c.toml".as_ref(), &text).unwrap()
    }

    fn march(day_and_time: &str) -> Timestamp {
        format!("2027-03-{day_and_time}Z").parse().unwrap()
    }

    #[test]
    fn late_work_loses_a_share_for_each_day_begun_until_it_is_worthless() {
        let contest = contest("late = { percent = 40, per = '1 day' }");
        let lost = |extension, at| {
            let timing = contest.timing(&contest.schedule(None, extension), march(at));
            timing.percent_lost()
        };
        assert_eq!(lost(None, "10T11:59:59.999"), Some(0.0));
        assert_eq!(lost(None, "10T12:00"), Some(40.0));
        assert_eq!(lost(None, "11T11:59"), Some(40.0));
        assert_eq!(lost(None, "11T12:00"), Some(80.0));
        assert_eq!(lost(None, "12T12:00"), None);
        let two_days = Some(Extension::By(Span::new().days(2)));
        assert_eq!(lost(two_days, "12T11:00"), Some(0.0));
        assert_eq!(lost(two_days, "12T12:00"), Some(40.0));
    }

    #[test]
    fn a_window_runs_from_its_start_and_ends_by_the_close() {
        let contest = contest("window = '2 hours'");
        let deadline = |started, extension| {
            let schedule = contest.schedule(Some(march(started)), extension);
            schedule.deadline.unwrap()
        };
        let an_hour = Some(Extension::By(Span::new().hours(1)));
        let next_day = Some(Extension::Until(march("11T12:00")));
        assert_eq!(deadline("05T10:00", None), march("05T12:00"));
        assert_eq!(deadline("05T10:00", an_hour), march("05T13:00"));
        assert_eq!(deadline("10T11:00", None), march("10T12:00"));
        assert_eq!(deadline("10T11:00", next_day), march("10T13:00"));
        let waiting = contest.schedule(None, None);
        assert!(!contest.is_open_to(&waiting, march("05T10:00")));
        assert!(contest.is_open_to(&waiting, march("10T12:00")));
        assert_eq!(
            contest.timing(&waiting, march("05T10:00")),
            Timing::Practice
        );
    }
}
