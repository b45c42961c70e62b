//! Scoring by groups within groups, as packages have it.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rounded;

/// What a checker says that an output is worth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Award {
    Points(f64),
    /// Of what the case is worth.
    Share(f64),
}

#[derive(Debug)]
pub struct Tree {
    pub root: Group,
    pub(super) stakes: HashMap<String, Stake>,
    /// The score that cannot be bettered. It is the lowest, if the aim is to minimise.
    pub best: f64,
}

#[derive(Debug, Default)]
pub struct Group {
    pub name: String,
    pub(super) parts: Vec<Part>,
    pub(super) combine: Combine,
    /// Infinite if it has no bound.
    pub out_of: f64,
    /// Unless all of these cases pass, it earns nothing.
    pub(super) requires: Vec<String>,
    /// Whether the parts after a failed one count for nothing.
    pub(super) stops_at_failure: bool,
    pub(super) keeps_points_if: Passing,
    pub(super) if_failed: f64,
}

#[derive(Debug)]
pub enum Part {
    Case(String),
    Group(Group),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Combine {
    #[default]
    Sum,
    Mean,
    Least,
    Most,
    /// These points, whatever its parts have earned.
    Fixed(f64),
}

/// Which of its parts must pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Passing {
    #[default]
    All,
    Any,
    None,
}

#[derive(Clone, Copy, Debug)]
pub struct Stake {
    /// What passing earns if the checker gives no award. Infinite if it must give one.
    pub worth: f64,
    pub if_failed: f64,
    pub awards: Awards,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awards {
    Refused,
    UpToItsWorth,
    Any,
    /// Points are hundredths of its worth.
    InPercent,
}

/// How a submission did on a case.
#[derive(Clone, Copy)]
pub enum Outcome {
    Failed,
    Passed(Option<Award>),
}

#[derive(Clone, Copy)]
pub struct Earned {
    pub points: f64,
    /// Whether it counts as passed for the group around it.
    pub is_kept: bool,
    pub passes_all: bool,
}

/// `None` for a case that was not run.
type Outcomes<'a> = &'a dyn Fn(&str) -> Option<Outcome>;

impl Group {
    pub(super) fn cases(&self) -> Vec<&str> {
        let within = self.parts.iter().flat_map(|part| match part {
            Part::Case(name) => vec![&**name],
            Part::Group(group) => group.cases(),
        });
        within.collect()
    }

    /// Itself and all that are inside it, in order.
    pub fn groups(&self) -> Vec<&Self> {
        let within = self.parts.iter().flat_map(|part| match part {
            Part::Case(_) => Vec::new(),
            Part::Group(group) => group.groups(),
        });
        [self].into_iter().chain(within).collect()
    }

    pub fn has_own_cases(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Case(_)))
    }

    fn is_settled_by_a_failure(&self) -> bool {
        self.stops_at_failure || self.keeps_points_if == Passing::All
    }
}

impl Tree {
    /// `None` if a case that was not run could change it.
    pub fn earned(&self, group: &Group, outcomes: Outcomes) -> Option<Earned> {
        let nothing = Earned {
            points: group.if_failed,
            is_kept: false,
            passes_all: false,
        };
        let required = || group.requires.iter().map(|case| outcomes(case));
        if required().any(|outcome| matches!(outcome, Some(Outcome::Failed))) {
            return Some(nothing);
        }
        let mut parts = Vec::new();
        for part in &group.parts {
            let earned = match part {
                Part::Case(name) => outcomes(name).map(|outcome| self.stakes[name].earned(outcome)),
                Part::Group(inner) => self.earned(inner, outcomes),
            };
            parts.push(earned);
            match earned.is_some_and(|earned| !earned.is_kept) {
                true if group.keeps_points_if == Passing::All => return Some(nothing),
                true if group.stops_at_failure => break,
                _ => {}
            }
        }
        required().try_for_each(|outcome| outcome.map(drop))?;
        let parts: Vec<Earned> = parts.into_iter().collect::<Option<_>>()?;
        if group.keeps_points_if == Passing::Any
            && !parts.iter().any(|part| part.is_kept)
            && !parts.is_empty()
        {
            return Some(nothing);
        }
        let points = parts.iter().map(|part| part.points);
        let points = match group.combine {
            Combine::Sum => points.fold(0.0, |sum, points| sum + points),
            Combine::Mean => points.sum::<f64>() / parts.len().max(1) as f64,
            Combine::Least => points.reduce(f64::min).unwrap_or(0.0),
            Combine::Most => points.reduce(f64::max).unwrap_or(0.0),
            Combine::Fixed(points) => points,
        };
        Some(Earned {
            points,
            is_kept: true,
            passes_all: parts.iter().all(|part| part.passes_all),
        })
    }

    /// Whether, once a case has failed, the others in its folder cannot change the score.
    pub fn is_settled_folder_by_folder(&self) -> bool {
        let mut owners = HashMap::new();
        self.root.groups().iter().all(|group| {
            group.parts.iter().all(|part| {
                let Part::Case(name) = part else { return true };
                let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
                let is_its_own = *owners.entry(folder).or_insert(&group.name) == &group.name;
                is_its_own && group.is_settled_by_a_failure()
            })
        })
    }

    pub(super) fn objection(
        &self,
        case: &str,
        is_accepted: bool,
        award: Option<Award>,
    ) -> Option<String> {
        let Stake { worth, awards, .. } = *self.stakes.get(case)?;
        Some(match award {
            _ if !is_accepted => return None,
            None | Some(Award::Share(_)) if worth.is_infinite() => {
                "the checker wrote no score.txt, and the case has no score of its own".into()
            }
            Some(_) if awards == Awards::Refused => {
                "the checker gave a score, and the case's group is passed or failed as a whole"
                    .into()
            }
            Some(Award::Points(points))
                if awards == Awards::UpToItsWorth
                    && !(0.0..=rounded(worth)).contains(&rounded(points)) =>
            {
                format!(
                    "the checker gave {points} points, and the case is worth {}",
                    rounded(worth)
                )
            }
            _ => return None,
        })
    }
}

impl Stake {
    fn earned(self, outcome: Outcome) -> Earned {
        let points = match outcome {
            Outcome::Failed => self.if_failed,
            Outcome::Passed(None) => self.worth,
            Outcome::Passed(Some(Award::Share(share))) => self.worth * share,
            Outcome::Passed(Some(Award::Points(points))) => match self.awards {
                Awards::InPercent => self.worth * points / 100.0,
                _ => points,
            },
        };
        let has_passed = matches!(outcome, Outcome::Passed(_));
        Earned {
            points,
            is_kept: has_passed,
            passes_all: has_passed,
        }
    }
}
