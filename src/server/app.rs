//! What the API and the pages share while the server runs.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, RwLock};

use axum::http::StatusCode;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};

use tokio::sync::Semaphore;

use super::catalogue::Catalogue;
use super::db::{Database, TEACHER};
use super::error::{HttpError, HttpResult};
use super::reload::JudgingKeys;
use super::{Log, SiteConfig};

const REQUESTS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(1200).unwrap();

pub struct App {
    pub site: SiteConfig,
    pub database: Database,
    /// Set once the problems have loaded, so that a start that fails makes no token.
    pub teacher_token_hash: Option<String>,
    pub log: Log,
    pub requests: Rate,
    pub submissions: Rate,
    /// By caller, the requests that may still wait for news.
    pub watchers: Mutex<HashMap<i64, Arc<Semaphore>>>,
    /// By status.
    pub responses: Mutex<BTreeMap<u16, u64>>,
    /// Held for reading from when a submission looks at the catalogue until it is stored, so that
    /// a rejudging misses none that went to the edition before.
    pub intake: tokio::sync::RwLock<()>,
    /// Held through a reload.
    pub judging_keys: tokio::sync::Mutex<JudgingKeys>,
    pub enrolling: tokio::sync::Mutex<()>,
    pub teacher_forms: tokio::sync::Mutex<()>,
    catalogue: RwLock<Arc<Catalogue>>,
}

/// How often each student may do something. A minute's worth may come at once.
pub struct Rate {
    limiter: DefaultKeyedRateLimiter<i64>,
    complaint: String,
}

impl Rate {
    fn new(per_minute: NonZeroU32, things: &str) -> Self {
        Self {
            limiter: DefaultKeyedRateLimiter::keyed(Quota::per_minute(per_minute)),
            complaint: format!("that is more than {per_minute} {things} a minute"),
        }
    }

    pub fn admit(&self, caller: i64, count: usize) -> HttpResult<()> {
        let Some(count) = NonZeroU32::new(count as u32).filter(|_| caller != TEACHER) else {
            return Ok(());
        };
        let status = StatusCode::TOO_MANY_REQUESTS;
        match self.limiter.check_key_n(&caller, count) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(until)) => {
                let wait = until.wait_time_from(self.limiter.clock().now());
                Err(HttpError::for_now(
                    status,
                    &self.complaint,
                    wait.as_secs() + 1,
                ))
            }
            Err(_) => Err(HttpError::new(
                status,
                &self.complaint,
                "send fewer at once",
            )),
        }
    }
}

impl App {
    /// It offers nothing until its problems are loaded.
    pub fn new(site: SiteConfig, database: Database, log: Log) -> Self {
        Self {
            requests: Rate::new(REQUESTS_PER_MINUTE, "requests"),
            submissions: Rate::new(site.per_minute, "submissions"),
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
        *self.catalogue.write().unwrap() = catalogue.into();
    }
}
