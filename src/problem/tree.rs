//! Scoring by nested groups, as in Kattis and Polygon packages.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Objection, rounded};

/// What a checker says that an output is worth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Award {
    Points(f64),
    /// A share of what the case is worth, from 0 to 1.
    Share(f64),
}

#[derive(Debug)]
pub struct ScoreTree {
    pub root: Group,
    pub(super) stakes: HashMap<String, Stake>,
    /// The stake for an input that is not one of the cases.
    pub(super) default_stake: Option<Stake>,
    /// The best possible score. In a problem that minimises, this is the lowest.
    pub best: f64,
}

#[derive(Debug, Default, Serialize)]
pub struct Group {
    pub name: String,
    pub(super) parts: Vec<GroupMember>,
    pub(super) combine: Combine,
    /// The maximum score. Infinite if there is none.
    pub out_of: f64,
    /// Cases that must all pass for the group to earn anything. The lowest share earned on them
    /// caps the share of each of the group's cases.
    pub(super) requires: Vec<String>,
    /// Whether the parts after a failed one count for nothing.
    pub(super) stops_at_failure: bool,
    pub(super) keeps_points_if: Passing,
    /// What the group earns if it fails. With `None`, it still earns what its parts add up to.
    pub(super) if_failed: Option<f64>,
}

#[derive(Debug, Serialize)]
pub enum GroupMember {
    Case(String),
    Group(Group),
}

/// How a group's score follows from the scores of its parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Combine {
    #[default]
    Sum,
    Mean,
    Min,
    Max,
    /// These points, whatever the parts have earned.
    Fixed(f64),
}

/// Which of a group's parts must pass for the group to pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Passing {
    #[default]
    All,
    Any,
    None,
}

/// What one case is worth.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Stake {
    /// What passing earns if the checker gives no award. Infinite if the checker must give one.
    pub worth: f64,
    pub if_failed: f64,
    pub awards: Awards,
}

/// Which awards a checker may give on a case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Awards {
    Refused,
    UpToItsWorth,
    Any,
    /// This many points earn the case's full worth, and zero points is a wrong answer.
    OutOf(f64),
    /// The case is worth nothing, whatever the checker gives.
    Ignored,
}

/// How a submission did on a case.
#[derive(Clone, Copy)]
pub enum CaseOutcome {
    Failed,
    Passed(Option<Award>),
}

#[derive(Clone, Copy)]
pub struct Earned {
    pub points: f64,
    /// Whether the enclosing group counts this part as passed.
    pub is_kept: bool,
    pub passes_all: bool,
}

/// Looks up a case's outcome by name. `None` means that the case was not run.
type Outcomes<'a> = &'a dyn Fn(&str) -> Option<CaseOutcome>;

impl Group {
    pub(super) fn cases(&self) -> Vec<&str> {
        let within = self.parts.iter().flat_map(|part| match part {
            GroupMember::Case(name) => vec![&**name],
            GroupMember::Group(group) => group.cases(),
        });
        within.collect()
    }

    /// This group and all the groups inside it, in order.
    pub fn groups(&self) -> Vec<&Self> {
        let within = self.parts.iter().flat_map(|part| match part {
            GroupMember::Case(_) => Vec::new(),
            GroupMember::Group(group) => group.groups(),
        });
        [self].into_iter().chain(within).collect()
    }

    pub fn has_direct_cases(&self) -> bool {
        self.parts
            .iter()
            .any(|part| matches!(part, GroupMember::Case(_)))
    }

    /// Whether each group that holds groups adds up what they earn.
    pub(super) fn adds_up_groups(&self) -> bool {
        let inner = self.parts.iter().filter_map(|part| match part {
            GroupMember::Group(group) if group.out_of > 0.0 => Some(group),
            _ => None,
        });
        let inner = Vec::from_iter(inner);
        let is_sum = self.combine == Combine::Sum || inner.len() == 1;
        inner.is_empty() || is_sum && inner.into_iter().all(Self::adds_up_groups)
    }

    fn is_settled_by_a_failure(&self) -> bool {
        self.stops_at_failure || self.keeps_points_if == Passing::All && self.if_failed.is_some()
    }
}

impl ScoreTree {
    /// What `group` earns. `None` if a case that was not run could change the score.
    pub fn earned(&self, group: &Group, outcomes: Outcomes) -> Option<Earned> {
        let nothing = Earned {
            points: group.if_failed.unwrap_or(0.0),
            is_kept: false,
            passes_all: false,
        };
        let required = || group.requires.iter().map(|case| outcomes(case));
        if required().any(|outcome| matches!(outcome, Some(CaseOutcome::Failed))) {
            return Some(nothing);
        }
        let share = |case: &String| Some(self.stakes.get(case)?.share(outcomes(case)?));
        let cap = group.requires.iter().filter_map(share).fold(1.0, f64::min);
        let mut parts = Vec::new();
        for part in &group.parts {
            let earned = match part {
                GroupMember::Case(name) => {
                    outcomes(name).map(|outcome| self.stakes[name].earned(outcome, cap))
                }
                GroupMember::Group(inner) => self.earned(inner, outcomes),
            };
            parts.push(earned);
            if earned.is_some_and(|earned| !earned.is_kept) {
                if group.keeps_points_if == Passing::All && group.if_failed.is_some() {
                    return Some(nothing);
                }
                if group.stops_at_failure {
                    break;
                }
            }
        }
        required().try_for_each(|outcome| outcome.map(drop))?;
        let parts: Vec<Earned> = parts.into_iter().collect::<Option<_>>()?;
        let is_kept = match group.keeps_points_if {
            Passing::All => parts.iter().all(|part| part.is_kept),
            Passing::Any => parts.is_empty() || parts.iter().any(|part| part.is_kept),
            Passing::None => true,
        };
        if !is_kept && group.if_failed.is_some() {
            return Some(nothing);
        }
        let points = parts.iter().map(|part| part.points);
        let points = match group.combine {
            Combine::Sum => points.fold(0.0, |sum, points| sum + points),
            Combine::Mean => points.sum::<f64>() / parts.len().max(1) as f64,
            Combine::Min => points.reduce(f64::min).unwrap_or(0.0),
            Combine::Max => points.reduce(f64::max).unwrap_or(0.0),
            Combine::Fixed(points) => points,
        };
        Some(Earned {
            points,
            is_kept,
            passes_all: parts.iter().all(|part| part.passes_all),
        })
    }

    /// Whether, once a case has failed, the others in its folder cannot change the score.
    pub fn is_settled_folder_by_folder(&self) -> bool {
        let mut owners = HashMap::new();
        self.root.groups().iter().all(|group| {
            group.parts.iter().all(|part| {
                let GroupMember::Case(name) = part else {
                    return true;
                };
                let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
                let has_one_group = *owners.entry(folder).or_insert(&group.name) == &group.name;
                has_one_group && group.is_settled_by_a_failure()
            })
        })
    }

    pub(super) fn objection(
        &self,
        case: &str,
        is_accepted: bool,
        award: Option<Award>,
    ) -> Option<Objection> {
        let Stake { worth, awards, .. } = *self.stakes.get(case).or(self.default_stake.as_ref())?;
        let is_within = |points, max_points| (0.0..=rounded(max_points)).contains(&rounded(points));
        let too_many = |points, max_points| {
            format!(
                "the checker gave {points} points, and the case is worth {}",
                rounded(max_points)
            )
        };
        Some(Objection::Invalid(match (award, awards) {
            (None, _) if !is_accepted => return None,
            _ if !is_accepted => "the checker rejected the output, and yet gave it a score".into(),
            (None | Some(Award::Share(_)), _) if worth.is_infinite() => {
                "the checker wrote no score.txt, and the case has no score of its own".into()
            }
            (Some(_), Awards::Refused) => {
                "the checker gave a score, and the case's group is passed or failed as a whole"
                    .into()
            }
            (Some(Award::Points(points)), Awards::UpToItsWorth) if !is_within(points, worth) => {
                too_many(points, worth)
            }
            (Some(Award::Points(points)), Awards::OutOf(max_points))
                if !is_within(points, max_points) =>
            {
                too_many(points, max_points)
            }
            (Some(Award::Points(0.0)), Awards::OutOf(_)) => return Some(Objection::NoPoints),
            _ => return None,
        }))
    }
}

impl Stake {
    /// The share of the case that was earned, from 0 to 1.
    fn share(self, outcome: CaseOutcome) -> f64 {
        match (outcome, self.awards) {
            (CaseOutcome::Failed, _) => 0.0,
            (CaseOutcome::Passed(Some(Award::Points(points))), Awards::OutOf(max_points)) => {
                (points / max_points).min(1.0)
            }
            (CaseOutcome::Passed(_), _) => 1.0,
        }
    }

    /// What the case earns, with its share limited to `cap`.
    fn earned(self, outcome: CaseOutcome, cap: f64) -> Earned {
        let share = self.share(outcome).min(cap);
        let points = match (outcome, self.awards) {
            (CaseOutcome::Failed, _) => self.if_failed,
            (CaseOutcome::Passed(None), _) | (_, Awards::OutOf(_) | Awards::Ignored) => {
                self.worth * share
            }
            (CaseOutcome::Passed(Some(Award::Share(share))), _) => self.worth * share,
            (CaseOutcome::Passed(Some(Award::Points(points))), _) => points,
        };
        Earned {
            points,
            is_kept: matches!(outcome, CaseOutcome::Passed(_)),
            passes_all: share == 1.0,
        }
    }
}
