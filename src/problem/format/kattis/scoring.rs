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
enum Flag {
    Combine(Combine),
    /// Which failure names the verdict. To juror it is always the first.
    OnErrors,
    AlwaysAccept,
    AcceptIfAny,
    IgnoreSample,
}

const FLAGS: [(&str, Flag); 10] = [
    ("sum", Flag::Combine(Combine::Sum)),
    ("avg", Flag::Combine(Combine::Mean)),
    ("min", Flag::Combine(Combine::Min)),
    ("max", Flag::Combine(Combine::Max)),
    ("worst_error", Flag::OnErrors),
    ("no_errors", Flag::OnErrors),
    ("first_error", Flag::OnErrors),
    ("always_accept", Flag::AlwaysAccept),
    ("accept_if_any_accepted", Flag::AcceptIfAny),
    ("ignore_sample", Flag::IgnoreSample),
];

impl Folder {
    fn inner(&self) -> impl Iterator<Item = &Self> {
        self.parts.iter().filter_map(|part| match part {
            data::DataEntry::Folder(folder) => Some(folder),
            data::DataEntry::Case(_) => None,
        })
    }

    /// Itself and all that are inside it.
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

    /// The draft of 2023 has it under `scoring`, by another name.
    fn setting(&self, key: &str, draft_key: &str) -> Option<&Yaml> {
        let settings = self.settings.as_ref()?;
        settings.get(key).or(settings
            .get("scoring")
            .and_then(|scoring| scoring.get(draft_key)))
    }
}

fn flags(value: Option<&Yaml>) -> Result<Vec<Flag>> {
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
            let is_lenient = |flag: &Flag| !matches!(flag, Flag::Combine(_) | Flag::OnErrors);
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
        let mut builder = Builder {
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
            "write the least and the most, like `0 100`",
        )),
    }
}

struct Builder<'a> {
    root: &'a Folder,
    /// The `grading` of `problem.yaml`.
    grading: Option<&'a Yaml>,
    stakes: HashMap<String, Stake>,
}

impl<'a> Builder<'a> {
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

    /// `above` holds the settings of the folders around it, outermost first.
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
            stops_at_failure: get("on_reject").map_or(Ok(true), |own| own.choice(&ON_REJECT))?,
            ..Group::default()
        };
        for flag in &flags {
            match *flag {
                Flag::Combine(combine) => group.combine = combine,
                Flag::OnErrors => group.keeps_points_if = Passing::All,
                Flag::AlwaysAccept => group.keeps_points_if = Passing::None,
                Flag::AcceptIfAny | Flag::IgnoreSample => {}
            }
        }
        if flags.contains(&Flag::AcceptIfAny) && group.keeps_points_if == Passing::All {
            group.keeps_points_if = Passing::Any;
        }
        for part in &folder.parts {
            group.parts.push(match part {
                data::DataEntry::Folder(inner)
                    if inner.name == "sample" && flags.contains(&Flag::IgnoreSample) =>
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

    /// `share` is what it gets if it names no score of its own. `secret` has none.
    fn aggregated(&mut self, folder: &'a Folder, share: Option<f64>) -> Result<Group> {
        let out_of = max_score(folder)?.or(share).unwrap_or(DEFAULT_POINTS);
        let ways = [
            ("pass-fail", Combine::Fixed(out_of)),
            ("sum", Combine::Sum),
            ("min", Combine::Min),
        ];
        let way = folder.setting("score_aggregation", "aggregation");
        let combine = way.map_or(Ok(ways[usize::from(share.is_none())].1), |way| {
            way.choice(&ways)
        })?;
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
                "the groups in {} add up to {named}, and its most is {out_of}",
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

    /// The cases of the groups that it names, and of those that they name.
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
                let is_it = |own: &&&Folder| {
                    name.text().is_ok_and(|name| name == own.name) && own.name < next.name
                };
                let named = all.iter().find(is_it).ok_or_else(|| {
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

/// Its cases and its groups. A folder with no settings is no group, and only holds cases.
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
