//! The points that the staff give in place of a score. They keep their meaning when a contest file is
//! edited.

use std::fmt;

use jiff::Timestamp;

use super::changes::ChangeKind;
use super::{Register, from_millis};
use crate::contest::to_hundredths;
use crate::server::catalogue::Catalogue;
use crate::server::db::ChangeRow;

/// Stored as `35/40`, or as `35` for a problem with no maximum.
#[derive(Clone, Copy)]
pub struct GivenPoints {
    pub points: f64,
    /// The problem's maximum at the time.
    pub out_of: Option<f64>,
}

impl GivenPoints {
    fn parse(stored: &str) -> Option<Self> {
        let mut numbers = stored.split('/').map(|number| number.parse().ok());
        Some(Self {
            points: numbers.next()??,
            out_of: numbers.next().flatten(),
        })
    }

    /// The same share of the problem's maximum now.
    pub fn scaled_to(self, out_of: Option<f64>) -> f64 {
        match self.out_of.zip(out_of) {
            Some((then, now)) if then > 0.0 => to_hundredths(self.points * now / then),
            _ => self.points,
        }
    }
}

impl fmt::Display for GivenPoints {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.points)?;
        self.out_of.map_or(Ok(()), |out_of| write!(f, "/{out_of}"))
    }
}

/// Moves an override with its problem, as the submissions move. One from before a contest opens is
/// for other work, and does not count in it.
pub fn follow_problem(change: &mut ChangeRow, catalogue: &Catalogue) {
    let Some(problem) = &change.problem else {
        return;
    };
    let holder = catalogue
        .contest_of(problem)
        .map(|index| &catalogue.contests[index].rules);
    let holder = holder.filter(|rules| {
        change.contest.as_ref() == Some(&rules.name)
            || rules.opens <= Some(from_millis(change.made))
    });
    change.contest = holder.map(|rules| rules.name.clone());
}

pub fn is_override(change: &ChangeRow) -> bool {
    change.kind == ChangeKind::Override.name()
}

impl Register {
    /// Gives the points that the submissions earn, which return when an override is withdrawn.
    pub(super) fn without_overrides(mut self) -> Self {
        self.changes.retain(|change| !is_override(change));
        self
    }

    /// Each override that was made before `before`, with its problem. No points withdraw an earlier one.
    pub fn overrides(
        &self,
        contest: Option<&str>,
        before: Option<Timestamp>,
    ) -> impl Iterator<Item = (&ChangeRow, &str, Option<GivenPoints>)> {
        let changes = self.changes.iter().filter(move |change| {
            is_override(change)
                && change.contest.as_deref() == contest
                && before.is_none_or(|before| from_millis(change.made) < before)
        });
        changes.filter_map(|change| {
            let points = change.value.as_deref().and_then(GivenPoints::parse);
            Some((change, change.problem.as_deref()?, points))
        })
    }
}
