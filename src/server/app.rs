//! What the API and the pages share while the server runs.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, RwLock};

use axum::http::StatusCode;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::catalogue::Catalogue;
use super::database::{Database, TEACHER};
use super::refusal::{Refusal, Reply};
use super::{Log, Notice, Site};
use crate::diagnostic::{Diagnostic, Result};

const REQUESTS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(1200).unwrap();

pub struct App {
    pub site: Site,
    pub database: Database,
    pub teacher_token_hash: String,
    pub log: Log,
    pub requests: Rate,
    pub submissions: Rate,
    /// By caller, the requests that may still wait for news.
    pub watchers: Mutex<HashMap<i64, Arc<Semaphore>>>,
    /// By status.
    pub responses: Mutex<BTreeMap<u16, u64>>,
    catalogue: RwLock<Arc<Catalogue>>,
    reloading: Mutex<()>,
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

    pub fn admit(&self, caller: i64, count: usize) -> Reply<()> {
        let Some(count) = NonZeroU32::new(count as u32).filter(|_| caller != TEACHER) else {
            return Ok(());
        };
        let status = StatusCode::TOO_MANY_REQUESTS;
        match self.limiter.check_key_n(&caller, count) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(until)) => {
                let wait = until.wait_time_from(self.limiter.clock().now());
                Err(Refusal::for_now(
                    status,
                    &self.complaint,
                    wait.as_secs() + 1,
                ))
            }
            Err(_) => Err(Refusal::new(status, &self.complaint, "send fewer at once")),
        }
    }
}

/// It blocks.
pub fn read_catalogue(
    site: &Site,
    database: &Database,
    runtime: &Handle,
    log: &Log,
) -> Result<Catalogue> {
    let catalogue = Catalogue::read(site, |digest, file| {
        (runtime.block_on(database.store_edition(digest, file)))
            .map_err(|error| Refusal::from(error).into_diagnostic())
    })?;
    let mut findings = catalogue.findings.iter();
    let fatal = catalogue.offers.is_empty().then(|| {
        let none = || Diagnostic::bad_input("there is no problem to serve").help("name one");
        findings.next().cloned().unwrap_or_else(none)
    });
    findings.for_each(|finding| log(Notice::Trouble(finding)));
    fatal.map_or(Ok(catalogue), Err)
}

impl App {
    pub fn new(
        site: Site,
        database: Database,
        catalogue: Catalogue,
        teacher_token_hash: String,
        log: Log,
    ) -> Self {
        Self {
            requests: Rate::new(REQUESTS_PER_MINUTE, "requests"),
            submissions: Rate::new(site.per_minute, "submissions"),
            site,
            database,
            teacher_token_hash,
            log,
            watchers: Mutex::default(),
            responses: Mutex::default(),
            catalogue: RwLock::new(catalogue.into()),
            reloading: Mutex::default(),
        }
    }

    pub fn catalogue(&self) -> Arc<Catalogue> {
        Arc::clone(&self.catalogue.read().unwrap())
    }

    /// Reads the problems from disk again.
    pub async fn reload(self: &Arc<Self>) -> Reply<Arc<Catalogue>> {
        let app = Arc::clone(self);
        let reload = tokio::task::spawn_blocking(move || {
            let _one_at_a_time = app.reloading.lock();
            let catalogue = read_catalogue(&app.site, &app.database, &Handle::current(), &app.log)?;
            *app.catalogue.write().unwrap() = catalogue.into();
            Ok(app.catalogue())
        });
        reload.await.map_err(Refusal::internal)?
    }
}
