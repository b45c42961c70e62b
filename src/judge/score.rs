//! The points that a judgement earns.

use std::collections::HashMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::Judgement;
use crate::problem::{Award, Case, CaseOutcome, Scoring, rounded};
use crate::support::verdict::Verdict;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Score {
    pub points: f64,
    /// The maximum score. If there is none, it is infinite, which is null in JSON.
    #[serde(deserialize_with = "or_infinite")]
    #[schemars(with = "Option<f64>")]
    pub out_of: f64,
    /// Empty unless the problem is scored by groups.
    pub groups: Vec<GroupScore>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GroupScore {
    pub name: String,
    pub passed: bool,
    pub points: f64,
    #[serde(deserialize_with = "or_infinite")]
    #[schemars(with = "Option<f64>")]
    pub out_of: f64,
}

fn or_infinite<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::INFINITY))
}

impl Score {
    /// Scores a judgement. `None` after a judge error, or if a case that was not run could change
    /// the score.
    pub(super) fn of(judgement: &Judgement, scoring: &Scoring, cases: &[Case]) -> Option<Self> {
        if judgement.is_judge_error() {
            return None;
        }
        let outcome = outcomes(judgement);
        let passed = |case: &Case| {
            outcome(&case.name).map(|result| matches!(result, CaseOutcome::Passed(_)))
        };
        let mut groups = Vec::new();
        let points = match scoring {
            Scoring::All(points) if judgement.verdict == Verdict::Accepted => *points,
            Scoring::All(_) => 0.0,
            Scoring::Cases(points) => {
                let share = |case: &Case| {
                    Some(match outcome(&case.name)? {
                        CaseOutcome::Failed => 0.0,
                        CaseOutcome::Passed(None) => 1.0,
                        CaseOutcome::Passed(Some(Award::Share(share) | Award::Points(share))) => {
                            share
                        }
                    })
                };
                let count = cases.iter().map(share).sum::<Option<f64>>()?;
                // Rounding down keeps full marks for a program that passes everything.
                if count == cases.len() as f64 {
                    *points
                } else {
                    // A homework may multiply a small maximum, and with it the part that is dropped.
                    let steps = if *points < 10.0 { 1e4 } else { 1e2 };
                    rounded(points * count / cases.len() as f64 * steps).floor() / steps
                }
            }
            Scoring::Tree(tree) => {
                let inner = tree.root.groups().into_iter().skip(1);
                let shown = inner.filter(|group| {
                    group.has_direct_cases() && (group.name != "sample" || group.out_of > 0.0)
                });
                groups.extend(shown.filter_map(|group| {
                    let earned = tree.earned(group, &outcome)?;
                    Some(GroupScore {
                        name: group.name.clone(),
                        passed: earned.passes_all,
                        points: rounded(earned.points),
                        out_of: rounded(group.out_of),
                    })
                }));
                rounded(tree.earned(&tree.root, &outcome)?.points)
            }
            Scoring::Groups(subtasks) => {
                for subtask in subtasks {
                    let results = || {
                        cases
                            .iter()
                            .filter(|case| subtask.needs_case(&case.name))
                            .map(passed)
                    };
                    let passed = !results().any(|passed| passed == Some(false));
                    if passed && results().any(|passed| passed.is_none()) {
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

/// Looks up a case's outcome by name, giving `None` if it was not run. A program that was not built
/// fails every case.
pub fn outcomes(judgement: &Judgement) -> impl Fn(&str) -> Option<CaseOutcome> {
    let results: HashMap<_, _> = judgement
        .cases
        .iter()
        .map(|case| (&*case.name, &case.run_result))
        .collect();
    move |case| match results.get(case) {
        Some(run_result) if run_result.verdict == Verdict::Accepted => {
            Some(CaseOutcome::Passed(run_result.award))
        }
        None if !results.is_empty() => None,
        _ => Some(CaseOutcome::Failed),
    }
}

/// "30 of 100", or "30" if there is no maximum.
pub fn points_of(points: f64, out_of: f64) -> String {
    if out_of.is_finite() {
        format!("{points} of {out_of}")
    } else {
        points.to_string()
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&points_of(self.points, self.out_of))
    }
}

impl fmt::Display for GroupScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, points_of(self.points, self.out_of))
    }
}
