//! How a problem turns cases into points.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::format::native::NativeLoader;
use super::format::native::manifest::{GroupTable, GroupTables, ScoreTable, ScoringRule};
use super::{Award, ScoreTree};
use crate::support::diagnostic::Result;
use crate::support::text;
use crate::support::text_file::{Origin, Spanned};

const MAX_POINTS: f64 = 1e6;
const DEFAULT_POINTS: f64 = 100.0;

#[derive(Clone, Debug)]
pub enum Scoring {
    /// All or nothing: these points for passing every case.
    All(f64),
    /// These points, in proportion to the share of cases passed.
    Cases(f64),
    /// Each group earns its points if all of its cases pass.
    Groups(Vec<Subtask>),
    /// Nested groups, as in Kattis and Polygon packages.
    Tree(Arc<ScoreTree>),
}

#[derive(Clone, Debug)]
pub struct Subtask {
    pub group: String,
    pub points: f64,
    /// The other groups whose cases must pass too, directly or through further groups.
    pub needs: Vec<String>,
    origin: Origin,
}

/// Why the scoring does not allow a checker's verdict and award together.
pub enum Objection {
    /// The checker accepted the output with no points, which counts as a wrong answer.
    NoPoints,
    /// The checker is at fault, for this reason.
    Invalid(String),
}

impl Default for Scoring {
    fn default() -> Self {
        Self::All(DEFAULT_POINTS)
    }
}

impl Subtask {
    /// Whether a case is in the group's own folder.
    pub fn holds(&self, case: &str) -> bool {
        is_in_group(case, &self.group)
    }

    /// Whether the group's points depend on a case.
    pub fn needs_case(&self, case: &str) -> bool {
        self.holds(case) || self.needs.iter().any(|group| is_in_group(case, group))
    }
}

pub fn is_in_group(case: &str, group: &str) -> bool {
    case.strip_prefix(group)
        .is_some_and(|rest| rest.starts_with('/'))
}

/// The groups that `links` lead to from `group`, in any number of steps.
pub(super) fn linked_groups<'a, Links: Iterator<Item = &'a Spanned<String>>>(
    group: &str,
    tables: &'a GroupTables,
    links: impl Fn(&'a GroupTable) -> Links,
) -> Vec<String> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![group];
    while let Some(next) = pending.pop() {
        let table = tables.iter().find(|(name, _)| name.get_ref() == next);
        for other in table.into_iter().flat_map(|(_, table)| links(table)) {
            pending.extend(
                reached
                    .insert(other.get_ref())
                    .then_some(other.get_ref().as_str()),
            );
        }
    }
    reached
        .into_iter()
        .filter(|&other| other != group)
        .map(text::inline)
        .collect()
}

impl Scoring {
    pub fn has_partial_credit(&self) -> bool {
        !matches!(self, Self::All(_))
    }

    pub(super) fn read(
        loader: &NativeLoader,
        table: ScoreTable,
        groups: &GroupTables,
    ) -> Result<Self> {
        let points = |value: &Spanned<f64>| match *value.get_ref() {
            points @ 0.0..=MAX_POINTS => Ok(points.abs()),
            _ => Err(loader
                .origin(value)
                .error(format!("points are from 0 to {MAX_POINTS}"))
                .help("write them like 30 or 12.5")),
        };
        let mut subtasks = Vec::new();
        for (group, value) in &table.groups {
            subtasks.push(Subtask {
                group: text::inline(group.get_ref()),
                points: points(value)?,
                needs: linked_groups(group.get_ref(), groups, |table| {
                    table.include.iter().chain(&table.depends_on)
                }),
                origin: loader.origin(group),
            });
        }
        let mut links = groups
            .values()
            .flat_map(|table| table.include.iter().chain(&table.depends_on));
        if let Some(link) = links.next().filter(|_| subtasks.is_empty()) {
            let error = loader
                .origin(link)
                .error("this affects a group's points, and no group has any");
            return Err(error.help("add a [score] table, like groups = { small = 30, large = 70 }"));
        }
        subtasks.sort_by_key(|subtask| subtask.origin.1.start);
        let total = table.points.as_ref().map(points).transpose()?;
        let rule = table
            .by
            .as_ref()
            .map(|rule| (*rule.get_ref(), loader.origin(rule)));
        match (rule, subtasks.first(), &table.points) {
            (Some((ScoringRule::Groups, origin)), None, _) => Err(origin
                .error("no group has points")
                .help("add a line like groups = { small = 30, large = 70 }")),
            (Some((ScoringRule::All | ScoringRule::Cases, origin)), Some(_), _) => Err(origin
                .error("this way of scoring gives groups no points")
                .help("write by = \"groups\", or remove `groups`")),
            (_, Some(_), Some(written)) if total != Some(sum(&subtasks)) => Err(loader
                .origin(written)
                .error(format!("the groups' points add up to {}", sum(&subtasks)))
                .help("correct them, or remove this line")),
            (_, Some(_), _) => Ok(Self::Groups(subtasks)),
            (Some((ScoringRule::Cases, _)), ..) => Ok(Self::Cases(total.unwrap_or(DEFAULT_POINTS))),
            _ => Ok(Self::All(total.unwrap_or(DEFAULT_POINTS))),
        }
    }

    pub fn full_marks(&self) -> f64 {
        match self {
            Self::All(points) | Self::Cases(points) => *points,
            Self::Groups(subtasks) => sum(subtasks),
            Self::Tree(tree) => tree.root.out_of,
        }
    }

    /// Checks a checker's verdict and award on one case. `None` means that the scoring allows them.
    pub fn objection(
        &self,
        case: &str,
        is_accepted: bool,
        award: Option<Award>,
    ) -> Option<Objection> {
        let why = match (self, award) {
            (Self::Tree(tree), _) => return tree.objection(case, is_accepted, award),
            (_, None) => return None,
            (Self::Cases(_), Some(Award::Share(share) | Award::Points(share))) => {
                if (0.0..=1.0).contains(&share) {
                    return None;
                }
                format!("the checker gave {share}, and a share of a case is from 0 to 1")
            }
            (_, Some(_)) => {
                "the checker gave points, and the problem is not scored by cases".into()
            }
        };
        Some(Objection::Invalid(why))
    }

    /// Refuses a scored group with no cases, since every submission would earn its points.
    pub fn require_cases<'a>(&self, cases: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
        let Self::Groups(subtasks) = self else {
            return Ok(());
        };
        let is_empty = |group: &&String| !cases.clone().any(|case| is_in_group(case, group));
        // A group may consist of other groups alone.
        let empty = subtasks.iter().find_map(|subtask| {
            let own = Some(&subtask.group).filter(|_| subtask.needs.is_empty());
            let is_composed = |group: &&String| {
                subtasks
                    .iter()
                    .any(|other| other.group == **group && !other.needs.is_empty())
            };
            let needed = subtask.needs.iter().filter(|group| !is_composed(group));
            let has_none = !cases.clone().any(|case| subtask.needs_case(case));
            let empty = own.into_iter().chain(needed).find(is_empty);
            Some((subtask, empty.or(has_none.then_some(&subtask.group))?))
        });
        let Some((subtask, empty)) = empty else {
            return Ok(());
        };
        let groups = cases.filter_map(|case| Some(case.rsplit_once('/')?.0));
        let help = match text::nearest(empty, groups) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "name a folder of cases".to_owned(),
        };
        let message = format!("the group `{empty}` has no cases");
        Err(subtask.origin.error(message).help(help))
    }
}

fn sum(subtasks: &[Subtask]) -> f64 {
    rounded(subtasks.iter().map(|subtask| subtask.points).sum())
}

/// Rounds to six decimals, to remove floating-point error from a sum.
pub fn rounded(points: f64) -> f64 {
    (points * 1e6).round() / 1e6
}
