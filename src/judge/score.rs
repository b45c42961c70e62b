//! The points that a judgement earns.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;

use super::Judgement;
use crate::cases::Case;
use crate::problem::{Scoring, rounded};
use crate::verdict::Verdict;

#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub points: f64,
    pub out_of: f64,
    /// Empty unless the problem is scored by groups.
    pub groups: Vec<GroupScore>,
}

#[derive(Clone, Debug, Serialize)]
pub struct GroupScore {
    pub name: String,
    pub passed: bool,
    pub points: f64,
    pub out_of: f64,
}

impl Score {
    /// `None` if the judge was at fault, or if a case that was not run could change it.
    pub(super) fn of(judgement: &Judgement, scoring: &Scoring, cases: &[Case]) -> Option<Self> {
        if judgement.is_judges_fault() {
            return None;
        }
        let results: HashMap<_, _> = (judgement.cases.iter())
            .map(|case| (case.name.as_str(), case.trial.verdict == Verdict::Accepted))
            .collect();
        let was_built = !results.is_empty();
        let passed = |case: &Case| {
            results
                .get(&*case.name)
                .copied()
                .or((!was_built).then_some(false))
        };
        let mut groups = Vec::new();
        let points = match scoring {
            Scoring::All(points) if judgement.verdict == Verdict::Accepted => *points,
            Scoring::All(_) => 0.0,
            Scoring::Cases(points) => {
                let count: usize = cases
                    .iter()
                    .map(|case| passed(case).map(usize::from))
                    .sum::<Option<_>>()?;
                // Rounding down keeps full marks for a program that passes everything.
                let share = rounded(points * count as f64 / cases.len() as f64 * 100.0);
                if count == cases.len() {
                    *points
                } else {
                    share.floor() / 100.0
                }
            }
            Scoring::Groups(subtasks) => {
                for subtask in subtasks {
                    let own = || {
                        cases
                            .iter()
                            .filter(|case| subtask.holds(&case.name))
                            .map(passed)
                    };
                    let passed = !own().any(|passed| passed == Some(false));
                    if passed && own().any(|passed| passed.is_none()) {
                        return None;
                    }
                    groups.push(GroupScore {
                        name: subtask.group.clone(),
                        passed,
                        points: if passed { subtask.points } else { 0.0 },
                        out_of: subtask.points,
                    });
                }
                rounded(groups.iter().map(|group| group.points).sum())
            }
        };
        Some(Self {
            points,
            out_of: scoring.full_marks(),
            groups,
        })
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.points, self.out_of)
    }
}

impl fmt::Display for GroupScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} of {}", self.name, self.points, self.out_of)
    }
}
