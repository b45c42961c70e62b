//! `serve` and `worker`: the online judge. This is the only asynchronous code.
//!
//! ```text
//! browser ─▶ pages ─┐                                  ┌─ worker ─▶ judge
//!                   ├─▶ App ─▶ database and queue ◀────┤
//! script ──▶ api ───┘                                  └─ worker on another machine
//! ```

mod access;
mod api;
mod app;
mod catalogue;
mod class;
mod database;
mod edition;
mod http;
mod intake;
mod live;
mod pages;
mod refusal;
mod results;
mod statement;
mod student_results;
mod view;
mod worker;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::mpsc;

pub use database::Location;

use crate::cache::Cache;
use crate::diagnostic::{Diagnostic, Result};
use crate::folder;
use crate::harness::Settings;
use crate::language::{LANGUAGES_FILE, Languages};
use crate::problem::Found;
use crate::text_file::TextFile;
use app::App;
use database::{Database, Setting};
use worker::Worker;

/// What the person who runs it is told.
pub enum Notice<'a> {
    Listening {
        url: &'a str,
        problems: usize,
    },
    /// Only its hash is kept, so this is the one time that it is known.
    TeacherToken {
        token: &'a str,
        link: &'a str,
    },
    Working {
        slots: usize,
        languages: &'a [String],
        sandbox: &'static str,
    },
    Trouble(&'a Diagnostic),
}

pub type Log = Arc<dyn Fn(Notice) + Send + Sync>;

/// What `serve` and `worker` both need.
pub struct Machine {
    pub location: Location,
    pub cache: Arc<Cache>,
    pub slots: usize,
    pub settings: Settings,
    pub log: Log,
}

/// What is served, and on which terms.
pub struct Site {
    pub listen: SocketAddr,
    /// Without a slash at its end.
    pub public_url: Option<String>,
    pub teacher_token: Option<String>,
    pub workspace: Option<PathBuf>,
    pub cache: Arc<Cache>,
    pub languages: Languages,
    pub find_problems: Box<dyn Fn() -> Result<Vec<Found>> + Send + Sync>,
    pub allows_hacks: bool,
    pub per_minute: std::num::NonZeroU32,
    pub most_waiting: u32,
    pub most_queued: u32,
}

impl Machine {
    fn worker(self, database: Database, runtime: &Runtime, workspace: Option<PathBuf>) -> Worker {
        let mut secrets = Vec::from_iter(workspace.map(|root| root.join("cases")));
        if let Location::File(path) = &self.location {
            secrets.extend(folder::resolve(path));
        }
        Worker {
            database,
            cache: self.cache,
            runtime: runtime.handle().clone(),
            log: self.log,
            slots: self.slots,
            settings: self.settings,
            secrets,
        }
    }
}

fn runtime() -> Result<Runtime> {
    Runtime::new().map_err(|error| {
        Diagnostic::harness(format!("cannot start the server's threads: {error}"))
            .help("check `ulimit -u`")
    })
}

/// Returns only with the reason why it cannot go on.
pub fn work(machine: Machine) -> Result<()> {
    let runtime = runtime()?;
    let database = runtime.block_on(machine.location.open())?;
    machine.worker(database, &runtime, None).run(|| {})
}

/// Returns only with the reason why it cannot go on.
pub fn serve(machine: Machine, site: Site) -> Result<()> {
    let runtime = runtime()?;
    let cannot_listen = |error| {
        Diagnostic::bad_input(format!("cannot listen on {}: {error}", site.listen))
            .help("pass --listen with another address, such as 127.0.0.1:8081")
    };
    let listener = (runtime.block_on(TcpListener::bind(site.listen))).map_err(cannot_listen)?;
    let address = listener.local_addr().map_err(cannot_listen)?;
    let (location, log) = (machine.location.clone(), Arc::clone(&machine.log));
    location.create()?;
    let database = runtime.block_on(location.open())?;
    let failed = |error| location.explain(&error);

    let own_languages = site
        .workspace
        .as_ref()
        .map(|root| root.join(LANGUAGES_FILE));
    let own_languages = own_languages
        .filter(|path| path.exists())
        .map(|path| TextFile::read(&path));
    let definitions = own_languages
        .transpose()?
        .map(|file| file.text().to_owned());
    (runtime.block_on(database.set(Setting::Languages, &definitions.unwrap_or_default())))
        .map_err(failed)?;

    // The worker says once that it is ready, and later perhaps why it has stopped.
    let (tell, mut told) = mpsc::unbounded_channel();
    if machine.slots > 0 {
        let (worker, tell) = (
            machine.worker(database.clone(), &runtime, site.workspace.clone()),
            tell.clone(),
        );
        std::thread::spawn(move || {
            let run = std::panic::AssertUnwindSafe(|| worker.run(|| _ = tell.send(Ok(()))));
            let panicked = |_| {
                Err(Diagnostic::harness("the worker panicked").help("report this, and start again"))
            };
            tell.send(std::panic::catch_unwind(run).unwrap_or_else(panicked))
        });
        told.blocking_recv().transpose()?;
    }

    let url = format!("http://{address}");
    let catalogue = app::read_catalogue(&site, &database, runtime.handle(), &log)?;
    let problems = catalogue.offers.len();
    let (teacher, made) = (runtime
        .block_on(access::teacher(&database, site.teacher_token.as_deref())))
    .map_err(|refusal| refusal.into_diagnostic())?;
    if let Some(token) = made {
        let link = &access::link(site.public_url.as_ref().unwrap_or(&url), &token.0);
        log(Notice::TeacherToken {
            token: &token.0,
            link,
        });
    }
    let app = Arc::new(App::new(
        site,
        database,
        catalogue,
        teacher,
        Arc::clone(&log),
    ));
    log(Notice::Listening {
        url: &url,
        problems,
    });
    runtime.block_on(async {
        tokio::select! {
            () = http::serve(listener, app) => Ok(()),
            Some(stopped) = told.recv() => stopped,
        }
    })
}
