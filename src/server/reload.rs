//! Reloading problems, and rejudging the submissions that a change affects.
//!
//! The two always go together, so that a column of the gradebook never mixes points from two
//! versions of its problem.

use std::collections::HashSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;

use super::access::Caller;
use super::app::App;
use super::catalogue::ProblemInfo;
use super::db::{JobKind, RejudgeScope};
use super::error::{HttpError, HttpResult};
use super::judging_key::{self, JudgingKeys};
use super::loading::{self, LoadResult};
use super::{Notice, snapshot};
use crate::contest::NamedWork;
use crate::support::diagnostic::{Diagnostic, Result};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rejudge {
    /// The only problem to reload. By default, all are reloaded.
    pub problem: Option<String>,
    /// Also rejudge the submissions that were judged on the current version, and reuse no earlier
    /// run.
    #[serde(default)]
    pub all: bool,
    /// Apply an edited contest file even if it changes points that students already have.
    #[serde(default)]
    pub change_grades: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Rejudged {
    pub queued: u64,
    /// Why some problems could not be loaded, and what an edited contest file leaves out. The
    /// previous version of a problem that did not load is still served.
    pub findings: Vec<String>,
}

impl App {
    /// Reads the problems from disk again, and rejudges.
    pub async fn rejudge(
        self: &Arc<Self>,
        caller: &Caller,
        request: Rejudge,
    ) -> HttpResult<Rejudged> {
        caller.require_teacher()?;
        let app = Arc::clone(self);
        // The task goes on if the client disconnects, so a reload is never left half done.
        let work = tokio::task::spawn_blocking(move || app.reload(&Handle::current(), &request));
        work.await.map_err(HttpError::internal)?
    }

    fn reload(&self, runtime: &Handle, request: &Rejudge) -> HttpResult<Rejudged> {
        let mut keys = self.judging_keys.blocking_lock();
        // The teacher has to correct whatever stopped a file from loading, so they see the cause.
        let to_bad_request = |error: Diagnostic| {
            let error = error.with_place();
            HttpError::bad_request(error.message, error.help.unwrap_or_default())
        };
        let named = (self.site.find_problems)().map_err(to_bad_request)?;
        // A problem whose manifest is broken no longer has its aliases.
        let served = self.catalogue();
        let wanted = request.problem.as_deref();
        let wanted = wanted.map(|wanted| served.find(wanted).map_or(wanted, |info| &info.name));
        let loaded = loading::load(&self.site, &self.database, runtime, &named.problems, wanted)?;
        if let Some(wanted) = wanted.filter(|_| loaded.is_empty()) {
            return Err(self.catalogue().unknown(wanted));
        }
        self.refuse_likely_renames(runtime, &loaded)?;
        let scope = if request.all {
            RejudgeScope::All
        } else {
            RejudgeScope::OutdatedAndJudgeErrors
        };
        let problems = self
            .publish(
                runtime,
                named,
                loaded,
                wanted.is_none(),
                request.change_grades,
            )
            .map_err(to_bad_request)?;
        let queued = self.rejudge_problems(runtime, &mut keys, &problems, scope)?;
        let register = runtime.block_on(self.register())?;
        let of_problems = register
            .catalogue
            .findings
            .iter()
            .map(|(_, finding)| finding);
        let findings = of_problems.chain(register.rolls.iter().flat_map(|roll| &roll.findings));
        let unread = register.catalogue.unnamed_contests();
        let findings = findings
            .chain(&unread)
            .map(|finding| finding.clone().with_place().in_one_line())
            .collect();
        Ok(Rejudged { queued, findings })
    }

    /// Loads the problems when the server starts. Returns how many submissions it queued again.
    pub fn load_problems(&self, runtime: &Handle) -> Result<u64> {
        let mut keys = self.judging_keys.blocking_lock();
        let named = (self.site.find_problems)()?;
        let loaded = loading::load(&self.site, &self.database, runtime, &named.problems, None)?;
        self.apply_renames(runtime, &loaded)
            .and_then(|()| self.refuse_likely_renames(runtime, &loaded))
            .map_err(HttpError::into_diagnostic)?;
        let problems = self.publish(runtime, named, loaded, true, self.site.change_grades)?;
        for warning in self.catalogue().unnamed_contests() {
            (self.log)(Notice::Trouble(&warning));
        }
        let queued = self.rejudge_problems(runtime, &mut keys, &problems, RejudgeScope::Outdated);
        let queued = queued.map_err(HttpError::into_diagnostic)?;
        self.add_missing_columns(runtime)
            .map_err(HttpError::into_diagnostic)?;
        Ok(queued)
    }

    /// Puts the problems that loaded in the catalogue, and returns them. A full reload also removes
    /// the problems that are not in `loaded`. If none loaded, nothing changes.
    ///
    /// The contests change at the same moment, so that no problem is ever served without its times.
    fn publish(
        &self,
        runtime: &Handle,
        named: NamedWork,
        loaded: Vec<LoadResult>,
        is_full_reload: bool,
        change_grades: bool,
    ) -> Result<Vec<ProblemInfo>> {
        let problems = Vec::from_iter(
            loaded
                .iter()
                .filter_map(|(_, info)| info.as_ref().ok().cloned()),
        );
        let (mut catalogue, mut findings) = self.catalogue().updated(loaded, is_full_reload);
        let fatal = problems.is_empty().then(|| {
            let none = || Diagnostic::bad_input("there is no problem to serve").help("name one");
            findings.pop_front().unwrap_or_else(none)
        });
        findings
            .iter()
            .for_each(|finding| (self.log)(Notice::Trouble(finding)));
        if let Some(error) = fatal {
            return Err(error);
        }
        let earlier = self.catalogue();
        catalogue.problems.retain(|info| {
            earlier.contest_of(&info.name).is_none()
                || named
                    .problems
                    .iter()
                    .any(|source| source.name() == info.name)
        });
        self.screen_attachments(runtime, &mut catalogue.problems)?;
        catalogue.contests =
            self.contests_in_force(runtime, named.contests, &catalogue, change_grades)?;
        let secrets = catalogue
            .problems
            .iter()
            .flat_map(|info| &*info.secret_case_digests);
        let stored = runtime.block_on(self.database.set_secret_cases(secrets));
        stored.map_err(|error| HttpError::from(error).into_diagnostic())?;
        runtime.block_on(self.replace_catalogue(catalogue));
        Ok(problems)
    }

    fn rejudge_problems(
        &self,
        runtime: &Handle,
        keys: &mut JudgingKeys,
        problems: &[ProblemInfo],
        scope: RejudgeScope,
    ) -> HttpResult<u64> {
        self.record_editions(runtime, problems)?;
        let database = &self.database;
        let mut queued = 0;
        for info in problems {
            runtime.block_on(database.record_column(
                &info.name,
                &info.edition,
                info.lower_is_better,
                info.out_of,
            ))?;
            let mut outdated = HashSet::new();
            for edition in runtime.block_on(database.snapshots_in_use(&info.name))? {
                if edition != info.edition
                    && !self.give_same_results(runtime, keys, [&edition, &info.edition])
                {
                    outdated.insert(edition);
                }
            }
            if scope != RejudgeScope::Outdated || !outdated.is_empty() {
                let job_for = |language: &str| info.new_job(JobKind::Judge, language);
                queued +=
                    runtime.block_on(database.rejudge(&info.name, &outdated, scope, job_for))?;
            }
        }
        Ok(queued)
    }

    /// Whether two snapshots give every submission the same result. In doubt they count as
    /// different, since rejudging loses nothing.
    fn give_same_results(
        &self,
        runtime: &Handle,
        keys: &mut JudgingKeys,
        editions: [&String; 2],
    ) -> bool {
        let [old, new] = editions.map(|edition| {
            if let Some(&known) = keys.get(edition) {
                return Some(known);
            }
            let unpacked = self.unpack(runtime, edition).ok()?;
            let key = self
                .site
                .with_runner(|runner| judging_key::of_snapshot(runner, &unpacked))
                .ok()?;
            keys.insert(edition.clone(), key);
            Some(key)
        });
        old.is_some() && old == new
    }

    /// Gives a column in the gradebook to each problem that has submissions and none.
    fn add_missing_columns(&self, runtime: &Handle) -> HttpResult<()> {
        for (name, edition) in runtime.block_on(self.database.problems_without_a_column())? {
            let unpacked = self.unpack(runtime, &edition);
            let lower_is_better = unpacked.is_ok_and(|unpacked| unpacked.problem.lower_is_better());
            runtime.block_on(self.database.record_column(
                &name,
                &edition,
                lower_is_better,
                None,
            ))?;
        }
        Ok(())
    }

    pub fn unpack(&self, runtime: &Handle, digest: &str) -> HttpResult<snapshot::ProblemSnapshot> {
        let cache = &self.site.cache;
        let unwritable = |error| cache.unwritable(&error);
        let file = tempfile::tempfile_in(cache.temp_folder()).map_err(unwritable)?;
        runtime
            .block_on(self.database.fetch_snapshot(digest, &file))?
            .map_err(unwritable)?;
        Ok(snapshot::unpack(digest, file, cache, &self.site.languages)?)
    }
}
