//! Putting changed problems on offer, and rejudging what the change bears on.
//!
//! The two always go together, so that one column of the gradebook is not left with marks from
//! two versions of its problem.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;

use super::access::Caller;
use super::app::App;
use super::catalogue::ProblemInfo;
use super::db::{JobKind, RejudgeScope};
use super::error::{HttpError, HttpResult};
use super::loading::{self, Loaded};
use super::{Notice, snapshot};
use crate::judge::cases;
use crate::problem::Problem;
use crate::program::runner::Runner;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rejudge {
    /// By default, every problem. No other problem is read again.
    pub problem: Option<String>,
    /// Also those that were judged on the problem as it is now, and reuse no earlier run.
    #[serde(default)]
    pub all: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Rejudged {
    pub queued: u64,
    /// Why some problems could not be loaded. Each stays on offer as it was.
    pub findings: Vec<String>,
}

/// By edition, the digest of all in it that can change a verdict or a score.
pub type JudgingKeys = HashMap<String, Digest>;

fn judging_key(runner: &Runner, problem: &Problem) -> Result<Digest> {
    let mut key = Key::new("judging");
    problem.add_judging_rules(&mut key, runner.languages())?;
    for case in cases::load(runner, problem)?.cases {
        key.part(&case.name)
            .part(case.input.digest())
            .part(case.answer.digest());
        problem.setup(&case.name).add_to(&mut key);
    }
    Ok(key.finish())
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
        // It goes on if the client hangs up, which could otherwise leave it half done.
        let work = tokio::task::spawn_blocking(move || app.reload(&Handle::current(), &request));
        work.await.map_err(HttpError::internal)?
    }

    fn reload(&self, runtime: &Handle, request: &Rejudge) -> HttpResult<Rejudged> {
        let mut keys = self.judging_keys.blocking_lock();
        let wanted = request.problem.as_deref();
        let loaded = loading::load(&self.site, &self.database, runtime, wanted)?;
        if let Some(wanted) = wanted.filter(|_| loaded.is_empty()) {
            return Err(self.catalogue().unknown(wanted));
        }
        let scope = if request.all {
            RejudgeScope::All
        } else {
            RejudgeScope::OutdatedAndJudgeErrors
        };
        // Whatever stopped the problem is the teacher's to mend, so they are told.
        let refuse =
            |error: Diagnostic| HttpError::bad(error.message, error.help.unwrap_or_default());
        let offers = self
            .publish(runtime, loaded, wanted.is_none())
            .map_err(refuse)?;
        let queued = self.rejudge_offers(runtime, &mut keys, &offers, scope)?;
        let findings = self
            .catalogue()
            .findings
            .iter()
            .map(|(_, finding)| finding.in_one_line())
            .collect();
        Ok(Rejudged { queued, findings })
    }

    /// Loads the problems when the server starts. Returns how many submissions it queued again.
    pub fn load_problems(&self, runtime: &Handle) -> Result<u64> {
        let mut keys = self.judging_keys.blocking_lock();
        let loaded = loading::load(&self.site, &self.database, runtime, None)?;
        let offers = self.publish(runtime, loaded, true)?;
        let queued = self.rejudge_offers(runtime, &mut keys, &offers, RejudgeScope::Outdated);
        let queued = queued.map_err(HttpError::into_diagnostic)?;
        self.fill_in_columns(runtime)
            .map_err(HttpError::into_diagnostic)?;
        Ok(queued)
    }

    /// Puts those that loaded on offer, and returns them. With `is_whole`, a problem that is not
    /// among `loaded` is no longer offered. If none loaded, nothing changes.
    fn publish(
        &self,
        runtime: &Handle,
        loaded: Vec<Loaded>,
        is_whole: bool,
    ) -> Result<Vec<ProblemInfo>> {
        let offers = Vec::from_iter(
            loaded
                .iter()
                .filter_map(|(_, offer)| offer.as_ref().ok().cloned()),
        );
        let (catalogue, mut findings) = self.catalogue().updated(loaded, is_whole);
        let fatal = offers.is_empty().then(|| {
            let none = || Diagnostic::bad_input("there is no problem to serve").help("name one");
            findings.pop_front().unwrap_or_else(none)
        });
        findings
            .iter()
            .for_each(|finding| (self.log)(Notice::Trouble(finding)));
        if let Some(error) = fatal {
            return Err(error);
        }
        runtime.block_on(self.replace_catalogue(catalogue));
        Ok(offers)
    }

    fn rejudge_offers(
        &self,
        runtime: &Handle,
        keys: &mut JudgingKeys,
        offers: &[ProblemInfo],
        scope: RejudgeScope,
    ) -> HttpResult<u64> {
        let database = &self.database;
        let mut queued = 0;
        for offer in offers {
            runtime.block_on(database.record_column(&offer.name, offer.lower_is_better))?;
            let mut outdated = HashSet::new();
            for edition in runtime.block_on(database.editions_in_use(&offer.name))? {
                if edition != offer.edition
                    && !self.judge_alike(runtime, keys, [&edition, &offer.edition])
                {
                    outdated.insert(edition);
                }
            }
            if scope != RejudgeScope::Outdated || !outdated.is_empty() {
                let job_for = |language: &str| offer.new_job(JobKind::Judge, language);
                queued +=
                    runtime.block_on(database.rejudge(&offer.name, &outdated, scope, job_for))?;
            }
        }
        Ok(queued)
    }

    /// Whether two editions give every submission the same result. If that cannot be told, they
    /// count as different: rejudging loses nothing.
    fn judge_alike(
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
                .with_runner(|runner| judging_key(runner, &unpacked.problem))
                .ok()?;
            keys.insert(edition.clone(), key);
            Some(key)
        });
        old.is_some() && old == new
    }

    /// Gives a column in the gradebook to each problem that has submissions and none.
    fn fill_in_columns(&self, runtime: &Handle) -> HttpResult<()> {
        for (name, edition) in runtime.block_on(self.database.problems_without_a_column())? {
            let unpacked = self.unpack(runtime, &edition);
            let lower_is_better = unpacked.is_ok_and(|unpacked| unpacked.problem.lower_is_better());
            runtime.block_on(self.database.record_column(&name, lower_is_better))?;
        }
        Ok(())
    }

    fn unpack(&self, runtime: &Handle, digest: &str) -> HttpResult<snapshot::ProblemSnapshot> {
        let cache = &self.site.cache;
        let unwritable = |error| cache.unwritable(&error);
        let file = tempfile::tempfile_in(cache.temp_folder()).map_err(unwritable)?;
        runtime
            .block_on(self.database.fetch_edition(digest, &file))?
            .map_err(unwritable)?;
        Ok(snapshot::unpack(digest, file, cache, &self.site.languages)?)
    }
}
