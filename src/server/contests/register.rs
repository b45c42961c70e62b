//! The accounts, the contests' rolls and the staff's changes. Every request needs them, so they are
//! kept in memory until something changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::{ContestRoll, now, overrides};
use crate::server::access::Caller;
use crate::server::app::App;
use crate::server::catalogue::Catalogue;
use crate::server::db::{ChangeRow, Student};
use crate::server::error::{HttpError, HttpResult};

/// Covers a write whose request was dropped before the commit ended.
const MAX_AGE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct RegisterCache {
    version: AtomicU64,
    current: tokio::sync::Mutex<Option<(Instant, Arc<Register>)>>,
}

pub struct Outdating<'a>(&'a RegisterCache);

pub struct Register {
    /// Goes up with every change to the accounts, the contests or the staff's changes.
    pub version: u64,
    pub catalogue: Arc<Catalogue>,
    /// The students in order of name, and then the assistants.
    pub accounts: Vec<Student>,
    /// One for each of the catalogue's contests.
    pub rolls: Vec<ContestRoll>,
    /// The oldest first.
    pub changes: Vec<ChangeRow>,
}

impl RegisterCache {
    /// Hold the result across a write that the register depends on.
    pub fn outdate_when_dropped(&self) -> Outdating<'_> {
        Outdating(self)
    }
}

impl Drop for Outdating<'_> {
    fn drop(&mut self) {
        self.0.version.fetch_add(1, Ordering::SeqCst);
    }
}

impl App {
    pub async fn register(&self) -> HttpResult<Arc<Register>> {
        let mut current = self.register.current.lock().await;
        let version = self.register.version.load(Ordering::SeqCst);
        if let Some((built, register)) = &*current
            && register.version == version
            && built.elapsed() < MAX_AGE
        {
            return Ok(Arc::clone(register));
        }
        let register = Arc::new(self.read_register(self.catalogue(), version).await?);
        *current = Some((Instant::now(), Arc::clone(&register)));
        Ok(register)
    }

    pub(super) async fn read_register(
        &self,
        catalogue: Arc<Catalogue>,
        version: u64,
    ) -> HttpResult<Register> {
        let mut accounts = self.database.students().await?;
        let mut changes = self.database.changes().await?;
        for change in &mut changes {
            overrides::follow_problem(change, &catalogue);
        }
        let starts = self.database.starts().await?;
        let roll = |contest| ContestRoll::new(Arc::clone(contest), &accounts, &changes, &starts);
        let rolls = catalogue.contests.iter().map(roll).collect();
        accounts.extend(self.database.assistants().await?);
        Ok(Register {
            version,
            catalogue,
            accounts,
            rolls,
            changes,
        })
    }

    /// The problems as the caller may know of them now.
    pub async fn catalogue_for(&self, caller: &Caller) -> HttpResult<Catalogue> {
        Ok(self.register().await?.catalogue_for(caller, now()))
    }
}

impl Register {
    pub fn contest(&self, name: &str) -> HttpResult<&ContestRoll> {
        let found = self.rolls.iter().find(|roll| roll.rules().name == name);
        found.ok_or_else(|| HttpError::no_such("contest"))
    }

    /// The contest whose times apply to a problem.
    pub fn contest_of(&self, problem: &str) -> Option<&ContestRoll> {
        self.catalogue
            .contest_of(problem)
            .map(|index| &self.rolls[index])
    }

    pub fn account(&self, number: i64) -> Option<&Student> {
        self.accounts
            .iter()
            .find(|account| account.number == number)
    }

    /// Those whose submissions to a problem a student may see: their team, or themselves.
    pub fn teammates(&self, student: i64, problem: &str) -> Vec<i64> {
        let team = self
            .contest_of(problem)
            .and_then(|roll| roll.contestant(student));
        team.map_or(vec![student], |team| team.members.clone())
    }

    pub fn catalogue_for(&self, caller: &Caller, now: Timestamp) -> Catalogue {
        let mut seen = Catalogue::default();
        for info in &self.catalogue.problems {
            let roll = self.contest_of(&info.name).filter(|_| !caller.is_staff());
            if roll.is_some_and(|roll| !roll.is_open_to(caller, now)) {
                seen.hidden.push(info.name.clone());
                continue;
            }
            let mut info = info.clone();
            if roll.is_some_and(|roll| !roll.rules().allows_hacks && !roll.is_over(now)) {
                info.can_hack = false;
                info.hides_hacks = true;
            }
            seen.problems.push(info);
        }
        seen
    }
}
