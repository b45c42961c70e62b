//! The two ways in which a package's groups make a score: the graders of the legacy version, and the
//! aggregation of the later ones.

use std::collections::HashMap;

use super::KattisLoader;
use super::data::{self, Folder};
use super::metadata::Metadata;
use crate::problem::tree::{Awards, Combine, Group, GroupMember, Passing, Stake};
use crate::problem::{ScoreTree, Scoring, rounded};
use crate::support::diagnostic::Result;
use crate::support::text_file::Yaml;

const GRADER_KEYS: [&str; 6] = [
    "on_reject",
    "grading",
    "grader_flags",
    "accept_score",
    "reject_score",
    "range",
];
/// Whether a group stops at a failure. The last two are `problem.yaml`'s words for it.
const ON_REJECT: [(&str, bool); 4] = [
    ("break", true),
    ("continue", false),
    ("first_error", true),
    ("grade", false),
];
const DEFAULT_POINTS: f64 = 100.0;

#[derive(Clone, Copy, PartialEq)]
enum GraderFlag {
    Combine(Combine),
    /// Chooses which failure gives the verdict. juror always takes the first.
    OnErrors,
    AlwaysAccept,
    AcceptIfAny,
    IgnoreSample,
}

const FLAGS: [(&str, GraderFlag); 10] = [
    ("sum", GraderFlag::Combine(Combine::Sum)),
    ("avg", GraderFlag::Combine(Combine::Mean)),
    ("min", GraderFlag::Combine(Combine::Min)),
    ("max", GraderFlag::Combine(Combine::Max)),
    ("worst_error", GraderFlag::OnErrors),
    ("no_errors", GraderFlag::OnErrors),
    ("first_error", GraderFlag::OnErrors),
    ("always_accept", GraderFlag::AlwaysAccept),
    ("accept_if_any_accepted", GraderFlag::AcceptIfAny),
    ("ignore_sample", GraderFlag::IgnoreSample),
];

impl Folder {
    fn inner(&self) -> impl Iterator<Item = &Self> {
        self.parts.iter().filter_map(|part| match part {
            data::DataEntry::Folder(folder) => Some(folder),
            data::DataEntry::Case(_) => None,
        })
    }

    /// This folder and all the folders inside it.
    fn folders(&self) -> Vec<&Self> {
        [self]
            .into_iter()
            .chain(self.inner().flat_map(Self::folders))
            .collect()
    }

    fn cases(&self) -> impl Iterator<Item = &String> {
        let parts = self.folders().into_iter().flat_map(|folder| &folder.parts);
        parts.filter_map(|part| match part {
            data::DataEntry::Case(name) => Some(name),
            data::DataEntry::Folder(_) => None,
        })
    }

    /// A setting of this folder. The 2023 draft keeps it under `scoring`, as `draft_key`.
    fn setting(&self, key: &str, draft_key: &str) -> Option<&Yaml> {
        let settings = self.settings.as_ref()?;
        settings.get(key).or(settings
            .get("scoring")
            .and_then(|scoring| scoring.get(draft_key)))
    }
}

fn flags(value: Option<&Yaml>) -> Result<Vec<GraderFlag>> {
    let Some(value) = value else {
        return Ok(Vec::new());
    };
    value
        .words()?
        .iter()
        .map(|word| value.meaning_of(word, &FLAGS))
        .collect()
}

impl KattisLoader<'_> {
    pub(super) fn scoring(&self, root: &Folder, metadata: &Metadata) -> Result<Scoring> {
        let all = Vec::from_iter(
            root.folders()
                .into_iter()
                .flat_map(|folder| &folder.settings),
        );
        for settings in &all {
            if let Some(grading) = settings.get("grading")
                && grading.choice(&[("default", false), ("custom", true)])?
            {
                return Err(grading.error(
                    "juror does not support custom graders",
                    "use the default grader",
                ));
            }
            let is_lenient =
                |flag: &GraderFlag| !matches!(flag, GraderFlag::Combine(_) | GraderFlag::OnErrors);
            if let Some(given) = settings.get("grader_flags").filter(|_| !self.is_scored)
                && flags(Some(given))?.iter().any(is_lenient)
            {
                let message =
                    "these flags would pass a failed case, in a problem that is not scored";
                return Err(given.error(
                    message,
                    "write `type: scoring` in problem.yaml, or remove them",
                ));
            }
        }
        if !self.is_scored {
            return Ok(Scoring::default());
        }
        let mut builder = ScoreTreeBuilder {
            root,
            grading: metadata.grading,
            stakes: HashMap::new(),
        };
        let has_graders = self.is_legacy
            || all
                .iter()
                .any(|settings| settings.any_of(&GRADER_KEYS).is_some());
        let secret = root.inner().find(|folder| folder.name == "secret");
        let (root, lowest) = match secret.filter(|_| !has_graders) {
            Some(secret) => (builder.aggregated(secret, None)?, 0.0),
            None => {
                let settings = Vec::from_iter(&root.settings);
                let lowest = range(builder.setting(&settings, "range"))?[0];
                (builder.graded(root, &[])?, lowest)
            }
        };
        let tree = ScoreTree {
            best: if metadata.minimises {
                lowest
            } else {
                root.out_of
            },
            root,
            stakes: builder.stakes,
            default_stake: None,
        };
        Ok(Scoring::Tree(tree.into()))
    }
}

fn range(value: Option<&Yaml>) -> Result<[f64; 2]> {
    let Some(value) = value else {
        return Ok([f64::NEG_INFINITY, f64::INFINITY]);
    };
    match Vec::from_iter(value.words()?.iter().map(|word| word.parse::<f64>()))[..] {
        [Ok(low), Ok(high)] if low <= high => Ok([low, high]),
        _ => Err(value.error(
            "this is not a range",
            "write the minimum and the maximum, like `0 100`",
        )),
    }
}

struct ScoreTreeBuilder<'a> {
    root: &'a Folder,
    /// The `grading` of `problem.yaml`.
    grading: Option<&'a Yaml>,
    stakes: HashMap<String, Stake>,
}

impl<'a> ScoreTreeBuilder<'a> {
    /// A grader's setting from the innermost folder that has it. As in problemtools, one in
    /// `problem.yaml` overrides them all.
    fn setting(&self, folders: &[&'a Yaml], key: &str) -> Option<&'a Yaml> {
        let mut all = self
            .grading
            .into_iter()
            .chain(folders.iter().rev().copied());
        // That value only chooses which failure names the verdict.
        let has_effect =
            |value: &&Yaml| value.text().ok() != Some("worst_error") || key != "on_reject";
        all.find_map(|settings| settings.get(key).filter(has_effect))
    }

    /// Builds a group as the legacy grader scores it. `above` holds the settings of the enclosing
    /// folders, outermost first.
    fn graded(&mut self, folder: &'a Folder, above: &[&'a Yaml]) -> Result<Group> {
        let all = Vec::from_iter(above.iter().copied().chain(&folder.settings));
        let get = |key| self.setting(&all, key);
        let flags = flags(get("grader_flags"))?;
        let stake = Stake {
            worth: get("accept_score").map_or(Ok(1.0), Yaml::number)?,
            if_failed: get("reject_score").map_or(Ok(0.0), Yaml::number)?,
            awards: Awards::Any,
        };
        let mut group = Group {
            name: folder.name.clone(),
            out_of: range(get("range"))?[1],
            // A rejected group still hands its score to the one around it. A rejected submission has none.
            if_failed: folder.name.is_empty().then_some(stake.if_failed),
            stops_at_failure: get("on_reject")
                .map_or(Ok(true), |value| value.choice(&ON_REJECT))?,
            ..Group::default()
        };
        for flag in &flags {
            match *flag {
                GraderFlag::Combine(combine) => group.combine = combine,
                GraderFlag::OnErrors => group.keeps_points_if = Passing::All,
                GraderFlag::AlwaysAccept => group.keeps_points_if = Passing::None,
                GraderFlag::AcceptIfAny | GraderFlag::IgnoreSample => {}
            }
        }
        if flags.contains(&GraderFlag::AcceptIfAny) && group.keeps_points_if == Passing::All {
            group.keeps_points_if = Passing::Any;
        }
        for part in &folder.parts {
            group.parts.push(match part {
                data::DataEntry::Folder(inner)
                    if inner.name == "sample" && flags.contains(&GraderFlag::IgnoreSample) =>
                {
                    continue;
                }
                data::DataEntry::Folder(inner) => GroupMember::Group(self.graded(inner, &all)?),
                data::DataEntry::Case(name) => self.case(name, stake),
            });
        }
        Ok(group)
    }

    fn case(&mut self, name: &str, stake: Stake) -> GroupMember {
        self.stakes.insert(name.to_owned(), stake);
        GroupMember::Case(name.to_owned())
    }

    /// Builds a group as the later versions score it. `share` is its score if it sets none, and is
    /// `None` for `secret`.
    fn aggregated(&mut self, folder: &'a Folder, share: Option<f64>) -> Result<Group> {
        let out_of = max_score(folder)?.or(share).unwrap_or(DEFAULT_POINTS);
        let aggregations = [
            ("pass-fail", Combine::Fixed(out_of)),
            ("sum", Combine::Sum),
            ("min", Combine::Min),
        ];
        let aggregation = folder.setting("score_aggregation", "aggregation");
        let combine = aggregation.map_or(
            Ok(aggregations[usize::from(share.is_none())].1),
            |aggregation| aggregation.choice(&aggregations),
        )?;
        let is_pass_fail = matches!(combine, Combine::Fixed(_));
        let at = folder
            .setting("max_score", "score")
            .or(folder.settings.as_ref());
        if let Some(at) = at.filter(|_| is_pass_fail && out_of.is_infinite()) {
            return Err(at.error(
                "a group that is passed or failed has no score",
                "give it a `max_score`",
            ));
        }

        let (cases, groups) = members(folder);
        let given = groups
            .iter()
            .map(|inner| max_score(inner))
            .collect::<Result<Vec<_>>>()?;
        let named: f64 = given.iter().flatten().sum();
        if let Some(at) = at.or(groups.iter().find_map(|inner| inner.settings.as_ref()))
            && combine == Combine::Sum
            && rounded(named) > out_of
        {
            let message = format!(
                "the groups in {} add up to {named}, and its maximum is {out_of}",
                folder.name
            );
            return Err(at.error(message, "correct a `max_score`"));
        }
        let sharing = cases.len() + given.iter().filter(|score| score.is_none()).count();
        let worth = match combine {
            Combine::Sum if out_of.is_finite() => (out_of - named) / sharing.max(1) as f64,
            _ => out_of,
        };
        let stake = Stake {
            worth,
            if_failed: 0.0,
            awards: if is_pass_fail {
                Awards::Refused
            } else {
                Awards::UpToItsWorth
            },
        };
        let mut parts = Vec::from_iter(cases.into_iter().map(|name| self.case(name, stake)));
        for inner in groups {
            parts.push(GroupMember::Group(self.aggregated(inner, Some(worth))?));
        }
        let are_all_needed = is_pass_fail
            || combine == Combine::Min
                && parts
                    .iter()
                    .all(|part| matches!(part, GroupMember::Case(_)));
        Ok(Group {
            name: folder.name.clone(),
            parts,
            combine,
            out_of,
            requires: self.required_by(folder)?,
            stops_at_failure: false,
            if_failed: Some(0.0),
            keeps_points_if: if are_all_needed {
                Passing::All
            } else {
                Passing::None
            },
        })
    }

    /// The cases that must pass before this folder counts, following `require_pass` from group to
    /// group.
    fn required_by(&self, folder: &Folder) -> Result<Vec<String>> {
        let all = self.root.folders();
        let mut required = vec![folder];
        let mut done = 0;
        while let Some(&next) = required.get(done) {
            done += 1;
            for name in next
                .setting("require_pass", "require_pass")
                .map_or(&[][..], Yaml::items)
            {
                let is_named = |group: &&&Folder| {
                    name.text().is_ok_and(|name| name == group.name) && group.name < next.name
                };
                let named = all.iter().find(is_named).ok_or_else(|| {
                    name.error(
                        "there is no such group before this one",
                        "name one like `sample` or `secret/group1`",
                    )
                })?;
                if required.iter().all(|known| known.name != named.name) {
                    required.push(named);
                }
            }
        }
        Ok(required[1..]
            .iter()
            .flat_map(|folder| folder.cases())
            .cloned()
            .collect())
    }
}

fn max_score(folder: &Folder) -> Result<Option<f64>> {
    let read = |value: &Yaml| match value.text()? {
        "unbounded" => Ok(f64::INFINITY),
        _ if value.number()? < 0.0 => Err(value.error("a score is not negative", "correct it")),
        _ => value.number(),
    };
    folder.setting("max_score", "score").map(read).transpose()
}

/// A folder's cases and groups. A subfolder without settings is not a group, so its members count
/// as this folder's.
fn members(folder: &Folder) -> (Vec<&String>, Vec<&Folder>) {
    let mut cases = Vec::new();
    let mut groups = Vec::new();
    for part in &folder.parts {
        match part {
            data::DataEntry::Case(name) => cases.push(name),
            data::DataEntry::Folder(inner) if inner.settings.is_some() => groups.push(inner),
            data::DataEntry::Folder(inner) => {
                let within = members(inner);
                cases.extend(within.0);
                groups.extend(within.1);
            }
        }
    }
    (cases, groups)
}
