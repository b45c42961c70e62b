//! Problems that were renamed after students submitted to them.
//!
//! The gradebook keeps the column of a problem that is no longer served, so a renamed problem would
//! count twice. A copy made for a retake looks just like a renamed one, so the teacher says which it is.

use std::collections::HashSet;

use tokio::runtime::Handle;

use super::app::App;
use super::catalogue::ProblemInfo;
use super::error::{HttpError, HttpResult};
use super::loading::LoadResult;
use crate::judge::cases;
use crate::support::digest::Digest;
use crate::support::text;

/// What the teacher has said about problems that look like earlier ones.
pub struct Renames {
    /// Pairs of an old name and a new one.
    pub renamed: Vec<(String, String)>,
    /// The names of problems that are not an earlier one renamed.
    pub separate: Vec<String>,
}

/// The parts of a problem that stay when it is renamed.
struct Likeness {
    title: String,
    /// The digests of each case's input and answer.
    cases: HashSet<[Digest; 2]>,
}

impl Likeness {
    /// Why `other` may be this problem.
    fn resemblance(&self, other: &Self) -> Option<&'static str> {
        let shared = self.cases.intersection(&other.cases).count();
        if shared * 2 > self.cases.len() {
            Some("most of its cases")
        } else {
            (self.title == other.title).then_some("its title")
        }
    }
}

impl App {
    /// Moves the submissions of each problem in `--renamed` to its new name.
    pub fn apply_renames(&self, runtime: &Handle, loaded: &[LoadResult]) -> HttpResult<()> {
        let is_served = |wanted: &String| loaded.iter().any(|(name, _)| name == wanted);
        let renamed = &self.site.renames.renamed;
        for (old, new) in renamed {
            let cause = match (is_served(old), is_served(new)) {
                (false, true) => continue,
                (true, _) => format!("{} is still served", text::inline(old)),
                (_, false) => format!("{} is not served", text::inline(new)),
            };
            return Err(HttpError::bad_request(
                format!("cannot apply --renamed: {cause}"),
                "give the old name and then the new one, as in --renamed hw1=sorting",
            ));
        }
        for (old, new) in renamed {
            runtime.block_on(self.database.rename_problem(old, new))?;
        }
        Ok(())
    }

    /// Refuses a problem that is served for the first time, if it looks like one that has students'
    /// submissions and is no longer served.
    pub fn refuse_likely_renames(&self, runtime: &Handle, loaded: &[LoadResult]) -> HttpResult<()> {
        let known = runtime.block_on(self.database.column_names())?;
        let separate = &self.site.renames.separate;
        let infos = loaded.iter().filter_map(|(_, info)| info.as_ref().ok());
        let added = Vec::from_iter(
            infos.filter(|info| !known.contains(&info.name) && !separate.contains(&info.name)),
        );
        if added.is_empty() {
            return Ok(());
        }
        let served = Vec::from_iter(
            (self.site.find_problems)()?
                .iter()
                .map(|found| found.name()),
        );
        let mut gone = runtime.block_on(self.database.latest_snapshots_of_students())?;
        gone.retain(|(name, _)| !served.contains(name));
        if gone.is_empty() {
            return Ok(());
        }
        let likeness = |edition: &str| self.likeness(runtime, edition);
        let gone = Vec::from_iter(gone.iter().map(|(name, edition)| (name, likeness(edition))));
        for info in added {
            let new = likeness(&info.edition);
            for (old_name, old) in &gone {
                let shared = match (old, &new) {
                    _ if info.aliases.contains(old_name) => Some("its name as an alias"),
                    (Some(old), Some(new)) => old.resemblance(new),
                    _ => None,
                };
                if let Some(shared) = shared {
                    return Err(in_doubt(old_name, info, shared));
                }
            }
        }
        Ok(())
    }

    /// `None` if the snapshot's cases cannot be made here.
    fn likeness(&self, runtime: &Handle, edition: &str) -> Option<Likeness> {
        let unpacked = self.unpack(runtime, edition).ok()?;
        let problem = &unpacked.problem;
        let loaded = self.site.with_runner(|runner| cases::load(runner, problem));
        let cases = loaded.ok()?.cases.into_iter();
        Some(Likeness {
            title: problem.title.clone(),
            cases: cases
                .map(|case| [case.input.digest(), case.answer.digest()])
                .collect(),
        })
    }
}

fn in_doubt(old: &str, info: &ProblemInfo, shared: &str) -> HttpError {
    let new = &info.name;
    HttpError::bad_request(
        format!(
            "cannot tell whether {old} was renamed: it has submissions and is no longer served, \
             and {new} has {shared}"
        ),
        format!(
            "start the server once with --renamed {old}={new} to move the submissions, \
             or with --separate {new} to count both problems"
        ),
    )
}
