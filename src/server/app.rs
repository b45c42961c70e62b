//! What the API and the pages share while the server runs.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, RwLock};

use axum::http::StatusCode;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};

use tokio::sync::Semaphore;

use super::access::Caller;
use super::catalogue::Catalogue;
use super::contests::{GroupCache, RegisterCache, StandingsCache};
use super::db::Database;
use super::error::{HttpError, HttpResult};
use super::judging_key::JudgingKeys;
use super::{Log, SiteConfig};

const REQUESTS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(1200).unwrap();

pub struct App {
    pub site: SiteConfig,
    pub database: Database,
    /// It is set after the problems have loaded, so that a failed start makes no token.
    pub teacher_token_hash: Option<String>,
    pub log: Log,
    pub requests: RateLimit,
    pub submissions: RateLimit,
    pub runs: RateLimit,
    pub register: RegisterCache,
    pub boards: StandingsCache,
    pub groups: GroupCache,
    /// Held while code is coloured, so that typing never takes more than one core.
    pub highlighting: Arc<Semaphore>,
    /// For each caller, the permits for requests that wait for a submission to change.
    pub watchers: Mutex<HashMap<i64, Arc<Semaphore>>>,
    /// How many responses were sent with each status.
    pub responses: Mutex<BTreeMap<u16, u64>>,
    /// A submission holds this for reading from when it reads the catalogue until it is stored. So
    /// a rejudging cannot miss a submission to the previous version of a problem.
    pub intake: tokio::sync::RwLock<()>,
    /// Stays locked during a reload, so that reloads run one at a time.
    pub judging_keys: tokio::sync::Mutex<JudgingKeys>,
    /// Held while students are enrolled, so that two rosters are not matched at once.
    pub enrolling: tokio::sync::Mutex<()>,
    /// Held while a teacher's form is processed, so that a double click waits for the first.
    pub teacher_forms: tokio::sync::Mutex<()>,
    catalogue: RwLock<Arc<Catalogue>>,
}

/// Limits how often each student may do something. Bursts are allowed: a limit of 30 a minute
/// permits 30 at once.
pub struct RateLimit {
    limiter: DefaultKeyedRateLimiter<i64>,
    message: String,
}

impl RateLimit {
    fn new(per_minute: NonZeroU32, things: &str) -> Self {
        Self {
            limiter: DefaultKeyedRateLimiter::keyed(Quota::per_minute(per_minute)),
            message: format!("that is more than {per_minute} {things} a minute"),
        }
    }

    /// Counts `count` actions against the caller's limit. The staff have no limit.
    pub fn admit(&self, caller: &Caller, count: usize) -> HttpResult<()> {
        let Some(count) = NonZeroU32::new(count as u32).filter(|_| !caller.is_staff()) else {
            return Ok(());
        };
        let status = StatusCode::TOO_MANY_REQUESTS;
        match self.limiter.check_key_n(&caller.number(), count) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(until)) => {
                let wait = until.wait_time_from(self.limiter.clock().now());
                Err(HttpError::retry_later(
                    status,
                    &self.message,
                    wait.as_secs() + 1,
                ))
            }
            Err(_) => Err(HttpError::new(status, &self.message, "send fewer at once")),
        }
    }
}

impl App {
    /// The catalogue is empty until `load_problems` is called.
    pub fn new(site: SiteConfig, database: Database, log: Log) -> Self {
        Self {
            requests: RateLimit::new(REQUESTS_PER_MINUTE, "requests"),
            submissions: RateLimit::new(site.max_rate, "submissions"),
            runs: RateLimit::new(site.max_rate, "runs and questions"),
            register: Default::default(),
            boards: Default::default(),
            groups: Default::default(),
            highlighting: Semaphore::new(1).into(),
            site,
            database,
            teacher_token_hash: None,
            log,
            watchers: Mutex::default(),
            responses: Mutex::default(),
            intake: Default::default(),
            judging_keys: Default::default(),
            enrolling: Default::default(),
            teacher_forms: Default::default(),
            catalogue: RwLock::default(),
        }
    }

    pub fn catalogue(&self) -> Arc<Catalogue> {
        Arc::clone(&self.catalogue.read().unwrap())
    }

    pub async fn replace_catalogue(&self, catalogue: Catalogue) {
        let _no_intake = self.intake.write().await;
        let _outdates = self.register.outdate_when_dropped();
        *self.catalogue.write().unwrap() = catalogue.into();
    }
}
