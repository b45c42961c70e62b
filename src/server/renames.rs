//! Problems that were renamed after students submitted to them.
//!
//! Submissions belong to a problem's name. A renamed problem would count twice in the gradebook,
//! and a problem that takes over a name would have the other's submissions judged on its cases. A
//! copy made for a retake looks just like a renamed one, so the teacher says which it is.

use std::collections::BTreeMap;

use tokio::runtime::Handle;

use super::app::App;
use super::catalogue::ProblemInfo;
use super::db::Editions;
use super::error::{HttpError, HttpResult};
use super::likeness::{Likenesses, Resemblance};
use super::loading::LoadResult;
use crate::support::text;

/// What the teacher has said about problems that look like earlier ones.
pub struct Renames {
    /// Pairs of an old name and a new one.
    pub renamed: Vec<(String, String)>,
    /// The names of problems that are not an earlier one renamed.
    pub separate: Vec<String>,
}

/// The problems that have just been loaded, beside those that were served before.
struct NameHistory<'a> {
    likenesses: Likenesses<'a>,
    /// The snapshot that was last served under each name.
    earlier: Editions,
    /// The folder or archive that each name was last served from.
    places: BTreeMap<String, String>,
    /// The snapshot that the latest submission to each name was judged on.
    submitted: Editions,
    /// The names that students have submitted to, or have been given points for.
    graded: Vec<String>,
    /// The problems of stored contests whose files are not named. Under a new name, one would lose its times.
    timed: Vec<String>,
    loaded: BTreeMap<&'a str, &'a ProblemInfo>,
    /// The names of all problems to serve, also those that were not loaded this time.
    on_disk: Vec<String>,
}

impl App {
    /// Moves the submissions of each problem in `--renamed` to its new name.
    pub fn apply_renames(&self, runtime: &Handle, loaded: &[LoadResult]) -> HttpResult<()> {
        let renamed = &self.site.renames.renamed;
        if renamed.is_empty() {
            return Ok(());
        }
        let history = self.name_history(runtime, loaded)?;
        let moves = history.pending_moves(renamed)?;
        let mut editions = history.earlier.clone();
        editions.retain(|name, _| moves.iter().all(|(old, _)| old != name));
        for &(_, new) in &moves {
            editions.insert(new.to_owned(), history.loaded[new].edition.clone());
        }
        Ok(runtime.block_on(self.database.rename_problems(&moves, &editions))?)
    }

    /// Refuses problems that seem to have changed names, if students have submitted to either name.
    pub fn refuse_likely_renames(&self, runtime: &Handle, loaded: &[LoadResult]) -> HttpResult<()> {
        let history = self.name_history(runtime, loaded)?;
        if history.graded.is_empty() && history.timed.is_empty() {
            return Ok(());
        }
        let infos = history.loaded.values().copied();
        let changed = Vec::from_iter(infos.filter(|info| !history.is_unchanged(info)));
        let unexplained = changed
            .iter()
            .filter(|info| !self.site.renames.separate.contains(&info.name));
        let mut moves = Vec::from_iter(unexplained.filter_map(|info| history.origin(info)));
        moves.sort_by_key(|found| found.old);
        let is_vacated = |name: &String| moves.iter().any(|found| found.old == name);
        let mut kept = changed.iter().filter(|info| !is_vacated(&info.name));
        match kept.find_map(|info| history.replacement(info)) {
            Some(refusal) => Err(refusal),
            None if moves.is_empty() => Ok(()),
            None => Err(in_doubt(&moves)),
        }
    }

    /// Records the snapshots that are now served, for the next load to compare with.
    pub fn record_editions(&self, runtime: &Handle, problems: &[ProblemInfo]) -> HttpResult<()> {
        let mut editions = runtime.block_on(self.database.served_editions())?;
        let mut places = runtime.block_on(self.database.served_places())?;
        for info in problems {
            editions.insert(info.name.clone(), info.edition.clone());
            places.insert(info.name.clone(), info.place.clone());
        }
        runtime.block_on(self.database.set_served_places(&places))?;
        Ok(runtime.block_on(self.database.set_served_editions(&editions))?)
    }

    fn name_history<'a>(
        &'a self,
        runtime: &'a Handle,
        loaded: &'a [LoadResult],
    ) -> HttpResult<NameHistory<'a>> {
        let submitted = runtime.block_on(self.database.latest_snapshots_of_students())?;
        let submitted = Editions::from_iter(submitted);
        let mut earlier = submitted.clone();
        let mut graded = runtime.block_on(self.database.overridden_problems())?;
        graded.extend(earlier.keys().cloned());
        earlier.extend(runtime.block_on(self.database.served_editions())?);
        let infos = loaded.iter().filter_map(|(_, info)| info.as_ref().ok());
        let named = (self.site.find_problems)()?;
        let mut stored = runtime.block_on(self.database.contests())?;
        stored.retain(|stored| {
            !self.site.forget.contains(&stored.name)
                && named
                    .contests
                    .iter()
                    .all(|(rules, _)| rules.name != stored.name)
        });
        Ok(NameHistory {
            likenesses: Likenesses::new(self, runtime),
            earlier,
            places: runtime.block_on(self.database.served_places())?,
            submitted,
            graded,
            timed: stored
                .into_iter()
                .flat_map(|stored| stored.problems)
                .map(|(name, _)| name)
                .collect(),
            loaded: infos.map(|info| (info.name.as_str(), info)).collect(),
            on_disk: named.problems.iter().map(|found| found.name()).collect(),
        })
    }
}

/// A problem that seems to have had another name.
struct LikelyMove<'a> {
    old: &'a String,
    new: &'a String,
    /// What the new one has of the old one.
    sign: &'static str,
}

impl NameHistory<'_> {
    /// How much the snapshot looks like what was last served as `name`.
    fn resemblance(&self, name: &str, edition: &str) -> Resemblance {
        let earlier = self.earlier.get(name);
        earlier.map_or(Resemblance::None, |earlier| {
            self.likenesses.resemblance(earlier, edition)
        })
    }

    fn is_unchanged(&self, info: &ProblemInfo) -> bool {
        self.earlier.get(&info.name) == Some(&info.edition)
    }

    fn is_served(&self, name: &str) -> bool {
        self.on_disk.iter().any(|served| served == name)
    }

    /// Whether `info` has come to look more like the earlier `other` than like its own past.
    fn took_after(&self, other: &str, info: &ProblemInfo) -> bool {
        let now = self.resemblance(other, &info.edition);
        let past = self.earlier.get(&info.name);
        now > self.resemblance(&info.name, &info.edition)
            && past.is_none_or(|past| now > self.resemblance(other, past))
    }

    /// An earlier problem with another name that `info` has come to look like.
    fn lookalike(&self, info: &ProblemInfo) -> Option<&String> {
        let mut others = self.earlier.keys().filter(|other| **other != info.name);
        others.find(|other| self.took_after(other, info))
    }

    /// Whether `info` looks more like the earlier `old` than the problem with that name now does.
    fn is_better_heir(&self, old: &str, info: &ProblemInfo) -> bool {
        let current = self.loaded.get(old).map(|current| &current.edition);
        let current = current.or(self.earlier.get(old).filter(|_| self.is_served(old)));
        let stayed = current.map_or(Resemblance::None, |current| self.resemblance(old, current));
        self.resemblance(old, &info.edition) > stayed
    }

    /// The problem with submissions that `info` seems to be, under a new name.
    fn origin<'a>(&'a self, info: &'a ProblemInfo) -> Option<LikelyMove<'a>> {
        let new = &info.name;
        let others = || {
            self.graded
                .iter()
                .chain(&self.timed)
                .filter(|old| *old != new)
        };
        let is_alias = |old: &&String| info.aliases.contains(old) && !self.is_served(old);
        if let Some(old) = others().find(is_alias)
            && !self.earlier.contains_key(new)
        {
            let sign = "its name as an alias";
            return Some(LikelyMove { old, new, sign });
        }
        let (resemblance, old) = others()
            .filter(|old| self.took_after(old, info) && self.is_better_heir(old, info))
            .map(|old| (self.resemblance(old, &info.edition), old))
            .max()?;
        let sign = match resemblance {
            Resemblance::Title => "its title",
            _ => "most of its cases",
        };
        Some(LikelyMove { old, new, sign })
    }

    /// The refusal, if `info` seems to be another problem than students submitted to by its name.
    fn replacement(&self, info: &ProblemInfo) -> Option<HttpError> {
        let name = &info.name;
        let past = self
            .earlier
            .get(name)
            .filter(|_| self.graded.contains(name))?;
        if self.likenesses.has_lost_cases(past, &info.edition) {
            return Some(HttpError::bad_request(
                format!(
                    "{name} has lost most of its cases, or all its secret ones, since students submitted to it"
                ),
                format!(
                    "put the cases back; to regrade on those that are left, start the server once with --renamed {name}={name}"
                ),
            ));
        }
        // `week1/tests` and `week2/tests` may share their inputs, and by chance most of their answers.
        let has_moved = self.places.get(name).is_some_and(|old| *old != info.place);
        let is_from_elsewhere = has_moved && self.likenesses.changes_an_answer(past, &info.edition);
        if self.resemblance(name, &info.edition) == Resemblance::TitleAndCases && !is_from_elsewhere
        {
            return None;
        }
        let sign = match self.lookalike(info) {
            Some(other) => format!("looks like the earlier {other}"),
            None if self.is_unrelated_to(past, info) => {
                "has other cases, and another title, statement or samples".to_owned()
            }
            None if is_from_elsewhere => "comes from another folder, and has other answers".into(),
            None => return None,
        };
        Some(HttpError::bad_request(
            format!(
                "cannot tell whether {name} is still the problem that students submitted to: \
                 it now {sign}"
            ),
            format!(
                "if it is, start the server once with --renamed {name}={name}; \
                 if not, give it a name that has no submissions"
            ),
        ))
    }

    /// A new task may come in two reloads, its words and then its cases. So the words that students
    /// last submitted to count as well.
    fn is_unrelated_to(&self, past: &str, info: &ProblemInfo) -> bool {
        let is_unrelated = |earlier: &str| self.likenesses.are_unrelated(earlier, &info.edition);
        is_unrelated(past)
            || self.submitted.get(&info.name).is_some_and(|submitted| {
                self.likenesses.have_same_cases(submitted, past) && is_unrelated(submitted)
            })
    }

    /// The pairs of `--renamed` that have not been applied yet. The option may be left in place,
    /// so a swap must not happen twice.
    fn pending_moves<'a>(
        &self,
        renamed: &'a [(String, String)],
    ) -> HttpResult<Vec<(&'a str, &'a str)>> {
        let mut moves = Vec::new();
        for (index, (old, new)) in renamed.iter().enumerate() {
            let Some(info) = self.loaded.get(new.as_str()) else {
                return Err(cannot_rename(new, "is not served, or did not load", ORDER));
            };
            if renamed[..index].iter().any(|(other, _)| other == old) {
                return Err(cannot_rename(old, "is given twice", "give it one new name"));
            }
            if old == new {
                moves.push((old.as_str(), new.as_str()));
            } else if !self.is_served(old) || self.is_better_heir(old, info) {
                self.refuse_wrong_target(old, info)?;
                moves.push((old.as_str(), new.as_str()));
            } else if !self.is_same_problem(info) {
                let cause = format!("is still served, and {new} does not look more like it");
                return Err(cannot_rename(old, &cause, ORDER));
            }
        }
        for &(_, new) in &moves {
            let stays = moves.iter().all(|&(old, _)| old != new);
            if stays
                && self.graded.iter().any(|name| name == new)
                && !self.is_same_problem(self.loaded[new])
            {
                return Err(cannot_rename(
                    new,
                    "has the submissions of another problem",
                    "move those with a second --renamed, or choose a name that has no submissions",
                ));
            }
        }
        Ok(moves)
    }

    /// Refuses to move submissions to a problem that is clearly not theirs, since a merge cannot be
    /// undone. The option may be mistyped, or left over from an earlier use of the name.
    fn refuse_wrong_target(&self, old: &String, info: &ProblemInfo) -> HttpResult<()> {
        if !self.graded.contains(old) {
            return Ok(());
        }
        let help = "correct the option, or remove it if it has been applied";
        let resemblance = self.resemblance(old, &info.edition);
        let is_closer = |other: &&&ProblemInfo| {
            self.resemblance(old, &other.edition) > resemblance && self.took_after(old, other)
        };
        if let Some(other) = self.loaded.values().find(is_closer) {
            let cause = format!("looks more like {} than like {}", other.name, info.name);
            return Err(cannot_rename(old, &cause, help));
        }
        if resemblance == Resemblance::None
            && self.graded.contains(&info.name)
            && self.is_same_problem(info)
        {
            let cause = format!(
                "and {} are different problems, and both have submissions",
                info.name
            );
            return Err(cannot_rename(old, &cause, help));
        }
        Ok(())
    }

    /// Whether `info` is the problem that was last served under its name, perhaps edited.
    fn is_same_problem(&self, info: &ProblemInfo) -> bool {
        self.is_unchanged(info)
            || self.resemblance(&info.name, &info.edition) > Resemblance::None
                && self.lookalike(info).is_none()
    }
}

const ORDER: &str = "give the old name and then the new one, as in --renamed hw1=sorting";

fn cannot_rename(name: &str, cause: &str, help: &str) -> HttpError {
    let message = format!("cannot apply --renamed: {} {cause}", text::inline(name));
    HttpError::bad_request(message, help)
}

fn in_doubt(moves: &[LikelyMove]) -> HttpError {
    let each = |write: fn(&LikelyMove) -> String| Vec::from_iter(moves.iter().map(write)).join(" ");
    let renamed = each(|found| format!("--renamed {}={}", found.old, found.new));
    let separate = each(|found| format!("--separate {}", found.new));
    let LikelyMove { old, new, sign } = moves[0];
    HttpError::bad_request(
        format!(
            "cannot tell whether {old} was renamed: it has submissions or a deadline, and {new} has {sign}"
        ),
        format!(
            "start the server once with {renamed} to move the submissions, \
             or with {separate} to leave them where they are"
        ),
    )
}
