//! How a set of tests is scored: points, the two policies, dependencies, and a checker's `quitp`.
//!
//! Each test is passed by a share from 0 to 1. An `each-test` group pays each test's points times
//! its share. A `complete-group` one pays its points times the lowest share among its tests.

use std::collections::HashMap;

use super::xml::Element;
use crate::problem::tree::{Awards, Combine, Group, GroupMember, Passing, Stake};
use crate::problem::{ListedCase, ScoreTree, Scoring, rounded};
use crate::support::diagnostic::Result;
use crate::support::text;

const PERCENT: Awards = Awards::OutOf(100.0);

fn points(element: Element) -> Result<f64> {
    let written = element.attribute("points");
    written.map_or(Ok(0.0), |text| element.number(text))
}

/// Reads the scoring of a test set. With `in_percent`, a checker's points are a percentage of what
/// a test is worth.
pub fn read(
    set: Element,
    tests: &[Element],
    cases: &[ListedCase],
    in_percent: bool,
) -> Result<Scoring> {
    let declared = set.all("groups/group");
    let has_points = |element: &Element| element.attribute("points").is_some();
    if !tests.iter().chain(&declared).any(has_points) {
        return Ok(Scoring::default());
    }
    let stake = |worth: f64, out_of: f64| Stake {
        worth,
        if_failed: 0.0,
        awards: match out_of {
            _ if in_percent => PERCENT,
            0.0 => Awards::Ignored,
            _ => Awards::OutOf(out_of),
        },
    };
    let mut groups = Vec::<Group>::new();
    let mut stakes = HashMap::new();
    for (&test, case) in tests.iter().zip(cases) {
        let name = test.attribute("group").unwrap_or("tests");
        let known = groups.iter().position(|group| group.name == name);
        let index = known.unwrap_or_else(|| {
            groups.push(summed(name));
            groups.len() - 1
        });
        let worth = points(test)?;
        groups[index]
            .parts
            .push(GroupMember::Case(case.name.clone()));
        groups[index].out_of = rounded(groups[index].out_of + worth);
        stakes.insert(case.name.clone(), stake(worth, worth));
    }
    for &element in &declared {
        let required = dependencies(element, &declared);
        let required = groups
            .iter()
            .filter(|group| required.contains(&&*group.name));
        let requires = required.flat_map(Group::cases).map(String::from).collect();
        let is_declared = |group: &&mut Group| element.attribute("name") == Some(&group.name);
        let Some(group) = groups.iter_mut().find(is_declared) else {
            continue;
        };
        group.requires = requires;
        if element.attribute("points-policy") != Some("complete-group") {
            continue;
        }
        let given = points(element)?;
        let total = if given > 0.0 { given } else { group.out_of };
        // Unless the tests split the group's points among them, each is marked out of all of them.
        let is_split =
            total == group.out_of && group.cases().iter().all(|case| stakes[*case].worth > 0.0);
        for case in group.cases() {
            let out_of = if is_split { stakes[case].worth } else { total };
            stakes.insert(case.to_owned(), stake(total, out_of));
        }
        group.keeps_points_if = Passing::All;
        group.out_of = total;
        if total > 0.0 {
            group.combine = Combine::Min;
        }
    }
    // With no points of their own, tests get all of theirs from the checker.
    let is_unbounded = !in_percent && groups.iter().all(|group| group.out_of == 0.0);
    if is_unbounded {
        stakes
            .values_mut()
            .for_each(|stake| stake.awards = Awards::Any);
        groups
            .iter_mut()
            .for_each(|group| group.out_of = f64::INFINITY);
    }
    for group in &mut groups {
        group.name = text::inline(&group.name);
    }
    let best = rounded(groups.iter().map(|group| group.out_of).sum());
    let root = Group {
        parts: groups.into_iter().map(GroupMember::Group).collect(),
        out_of: best,
        ..summed("")
    };
    let default_stake = (!is_unbounded).then(|| stake(0.0, f64::INFINITY));
    Ok(Scoring::Tree(
        ScoreTree {
            root,
            stakes,
            default_stake,
            best,
        }
        .into(),
    ))
}

/// An empty group that pays for each of its parts.
fn summed(name: &str) -> Group {
    Group {
        name: name.to_owned(),
        keeps_points_if: Passing::None,
        if_failed: Some(0.0),
        ..Group::default()
    }
}

/// The names of the groups that `group` depends on, directly or indirectly.
fn dependencies<'a>(group: Element<'a>, declared: &[Element<'a>]) -> Vec<&'a str> {
    let mut names = Vec::new();
    let mut waiting = vec![group];
    while let Some(next) = waiting.pop() {
        for name in next
            .all("dependencies/dependency")
            .iter()
            .filter_map(|dependency| dependency.attribute("group"))
        {
            if !names.contains(&name) {
                names.push(name);
                waiting.extend(
                    declared
                        .iter()
                        .filter(|group| group.attribute("name") == Some(name)),
                );
            }
        }
    }
    names
}
