//! The contests that are in force: those on the command line, and those that were served before.
//!
//! A contest stays in force when its file is no longer named. Otherwise a restart would drop its
//! late penalties, and could show its problems before they open.

use std::collections::BTreeSet;
use std::sync::Arc;

use tokio::runtime::Handle;

use crate::contest::{Contest, Weight};
use crate::problem::{ProblemSource, Scoring};
use crate::server::app::App;
use crate::server::catalogue::Catalogue;
use crate::server::db::StoredContest;
use crate::server::error::HttpError;
use crate::support::diagnostic::{Diagnostic, Result};

pub struct ServedContest {
    pub rules: Contest,
    /// The name and the weight of each problem.
    pub problems: Vec<(String, Weight)>,
    /// Whether the command line names its file.
    pub is_named: bool,
}

impl ServedContest {
    fn new(rules: Contest, stored: &StoredContest, is_named: bool) -> Result<Self> {
        let entries = rules.problems.iter().zip(&stored.problems);
        let problems = entries.map(|(entry, (name, full_marks))| {
            Ok((name.clone(), entry.weight(*full_marks, false)?))
        });
        Ok(Self {
            problems: problems.collect::<Result<_>>()?,
            rules,
            is_named,
        })
    }

    fn of_stored(stored: &StoredContest) -> Result<Self> {
        let rules = Contest::parse(format!("{}.toml", stored.name).as_ref(), &stored.source)?;
        Self::new(rules, stored, false)
    }

    pub fn position_of(&self, problem: &str) -> Option<usize> {
        self.problems.iter().position(|(name, _)| name == problem)
    }

    /// Refuses a pair of contests that share a problem. One submission could count in both, and an edit
    /// for the later one would change the grades of the earlier.
    fn refuse_clash(&self, earlier: &Self) -> Result<()> {
        let [own, other] = [self, earlier].map(|contest| &contest.rules.name);
        let shared = self
            .problems
            .iter()
            .find(|(name, _)| earlier.position_of(name).is_some());
        let (message, help) = match shared {
            _ if own == other => (
                format!("two contest files are called {own}"),
                "give one another `name`".into(),
            ),
            Some((problem, _)) if earlier.is_named => (
                format!("{problem} is in both {other} and {own}"),
                "copy the problem under another name".into(),
            ),
            Some((problem, _)) => (
                format!("{problem} is in {own} and in {other}, which was served before"),
                format!(
                    "copy the problem under another name; if the file was renamed, add name = \"{other}\" \
                     to it; if {other} no longer counts, start once with --forget {other}"
                ),
            ),
            _ => return Ok(()),
        };
        Err(self.rules.origin.error(message).help(help))
    }
}

impl App {
    /// Stores the named contests, and returns all that are in force with those first. They may change
    /// the students' points only with `change_grades`.
    pub(in crate::server) fn contests_in_force(
        &self,
        runtime: &Handle,
        named: Vec<(Contest, Vec<ProblemSource>)>,
        catalogue: &Catalogue,
        change_grades: bool,
    ) -> Result<Vec<Arc<ServedContest>>> {
        let failed = |error| HttpError::from(error).into_diagnostic();
        let earlier = runtime.block_on(self.database.contests()).map_err(failed)?;
        let mut contests: Vec<ServedContest> = Vec::new();
        let mut to_store = Vec::new();
        for (rules, sources) in named {
            let mut problems = Vec::new();
            for (entry, source) in rules.problems.iter().zip(sources) {
                let name = source.name();
                let full_marks = match catalogue.problems.iter().find(|info| info.name == name) {
                    Some(info) => {
                        entry.require_fit(rules.rule, info.adds_up_groups)?;
                        let full_marks = info.out_of.unwrap_or(f64::INFINITY);
                        entry
                            .weight(full_marks, info.lower_is_better)
                            .map(|_| full_marks)?
                    }
                    // It did not load, and its submissions keep the weight that they had.
                    None => {
                        let mut known = earlier.iter().flat_map(|stored| &stored.problems);
                        let found = known.find(|(known, _)| *known == name);
                        found.map_or(Scoring::default().full_marks(), |(_, full_marks)| {
                            *full_marks
                        })
                    }
                };
                problems.push((name, full_marks));
            }
            let stored = StoredContest {
                name: rules.name.clone(),
                source: rules.origin.0.text().to_owned(),
                problems,
            };
            if !change_grades {
                refuse_stale_names(&rules, &stored, &earlier)?;
            }
            let contest = ServedContest::new(rules, &stored, true)?;
            contests
                .iter()
                .try_for_each(|other| contest.refuse_clash(other))?;
            contests.push(contest);
            to_store.push(stored);
        }
        let mut contests = Vec::from_iter(contests.into_iter().map(Arc::new));
        let mut before = Vec::new();
        let mut rescaled = Vec::new();
        for stored in &earlier {
            before.push(Arc::new(ServedContest::of_stored(stored)?));
            if self.site.forget.contains(&stored.name)
                || to_store.iter().any(|new| new.name == stored.name)
            {
                continue;
            }
            let current = with_current_maxima(stored, catalogue);
            let contest = ServedContest::of_stored(&current)?;
            contests[..to_store.len()]
                .iter()
                .try_for_each(|named| named.refuse_clash(&contest))?;
            contests.push(Arc::new(contest));
            rescaled.extend((current.problems != stored.problems).then_some(current));
        }
        let problems = edited_problems(&earlier, &to_store, &self.site.forget);
        if !change_grades && !problems.is_empty() {
            let check =
                self.refuse_to_change_grades(catalogue, [before, contests.clone()], &problems);
            runtime
                .block_on(check)
                .map_err(HttpError::into_diagnostic)?;
        }
        to_store.extend(rescaled);
        let store = self.database.store_contests(&to_store, &self.site.forget);
        runtime.block_on(store).map_err(failed)?;
        Ok(contests)
    }
}

/// A contest whose file is not named, with the maximum that each of its served problems has now.
fn with_current_maxima(stored: &StoredContest, catalogue: &Catalogue) -> StoredContest {
    let mut current = stored.clone();
    for (name, full_marks) in &mut current.problems {
        if let Some(info) = catalogue.problems.iter().find(|info| info.name == *name) {
            *full_marks = info.out_of.unwrap_or(f64::INFINITY);
        }
    }
    current
}

/// Refuses a file that still has the names from before `--renamed` swapped or renumbered its problems.
/// Each would get the deadline and the points of another.
fn refuse_stale_names(
    rules: &Contest,
    new: &StoredContest,
    earlier: &[StoredContest],
) -> Result<()> {
    let Some(old) = earlier
        .iter()
        .find(|old| old.name == new.name && old.source == new.source)
    else {
        return Ok(());
    };
    let is_known = |name: &String| {
        earlier
            .iter()
            .flat_map(StoredContest::names)
            .any(|known| known == name)
    };
    for ((entry, was), now) in rules.problems.iter().zip(old.names()).zip(new.names()) {
        if was != now && is_known(now) {
            let error = entry
                .name
                .origin
                .error(format!("the problem that stood here is now called {was}"));
            return Err(error.help("write the new name; to give its place to the other problem, start once with --change-grades"));
        }
    }
    Ok(())
}

/// The problems that a new or edited file has, or had before, and those of a contest to `forget`.
fn edited_problems(
    earlier: &[StoredContest],
    named: &[StoredContest],
    forget: &[String],
) -> Vec<String> {
    let mut problems = BTreeSet::new();
    for new in named {
        let old = earlier.iter().find(|old| old.name == new.name);
        if old.is_none_or(|old| old.source != new.source || !old.names().eq(new.names())) {
            problems.extend(
                old.into_iter()
                    .chain([new])
                    .flat_map(StoredContest::names)
                    .cloned(),
            );
        }
    }
    for forgotten in earlier.iter().filter(|old| forget.contains(&old.name)) {
        problems.extend(forgotten.names().cloned());
    }
    Vec::from_iter(problems)
}

impl Catalogue {
    /// A warning for each contest that rules over a served problem although its file is not named.
    pub fn unnamed_contests(&self) -> Vec<Diagnostic> {
        let rules_over_any = |contest: &&Arc<ServedContest>| {
            let mut served = self.problems.iter();
            !contest.is_named && served.any(|info| contest.position_of(&info.name).is_some())
        };
        let warning = |contest: &Arc<ServedContest>| {
            let name = &contest.rules.name;
            Diagnostic::warning(format!(
                "{name} was served before, and its times and rules still apply; edits to its file are not read"
            ))
            .help(format!(
                "name its file to change them, or start once with --forget {name}"
            ))
        };
        self.contests
            .iter()
            .filter(rules_over_any)
            .map(warning)
            .collect()
    }

    /// The index of the contest whose times apply to a problem.
    pub fn contest_of(&self, problem: &str) -> Option<usize> {
        self.contests
            .iter()
            .position(|contest| contest.position_of(problem).is_some())
    }
}
