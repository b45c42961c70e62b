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
mod db;
mod enrolment;
mod error;
mod gradebook;
mod history;
mod http;
mod intake;
mod live;
mod loading;
mod pages;
mod preflight;
mod reload;
mod results;
mod snapshot;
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

pub use db::Location;

use crate::problem::ProblemSource;
use crate::program::language::{LANGUAGES_FILE, Languages};
use crate::program::runner::{RunOptions, Runner, RunnerConfig};
use crate::sandbox::{NO_SANDBOX_HELP, Sandbox};
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text_file::TextFile;
use app::App;
use db::{Database, Setting};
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
    /// So many submissions were queued again at the start, since their problems had changed.
    Rejudging(u64),
    /// A worker stopped a job that it no longer holds.
    Cancelled {
        submission: i64,
    },
    Trouble(&'a Diagnostic),
}

pub type Log = Arc<dyn Fn(Notice) + Send + Sync>;

/// What `serve` and `worker` both need.
pub struct NodeConfig {
    pub location: Location,
    pub cache: Arc<Cache>,
    pub slots: usize,
    pub settings: RunOptions,
    pub log: Log,
}

/// What is served, and on which terms.
pub struct SiteConfig {
    pub listen: SocketAddr,
    /// Without a slash at its end.
    pub public_url: Option<String>,
    pub teacher_token: Option<String>,
    pub workspace: Option<PathBuf>,
    pub cache: Arc<Cache>,
    pub languages: Languages,
    /// For trying the problems' own programs.
    pub settings: RunOptions,
    pub find_problems: Box<dyn Fn() -> Result<Vec<ProblemSource>> + Send + Sync>,
    pub allows_hacks: bool,
    pub per_minute: std::num::NonZeroU32,
    pub most_waiting: u32,
    pub most_queued: u32,
}

fn sandbox(cache: &Cache) -> Result<Sandbox> {
    let help = format!("{NO_SANDBOX_HELP}: a judge for others never runs unconfined");
    Sandbox::probe(cache.temp_folder()).map_err(|error| error.help(help))
}

impl SiteConfig {
    /// Runs a problem's own programs on the server's machine.
    fn with_runner<T: Send>(&self, work: impl FnOnce(&Runner) -> Result<T> + Send) -> Result<T> {
        let runner = Runner::new(RunnerConfig {
            cache: Arc::clone(&self.cache),
            languages: self.languages.clone(),
            sandbox: sandbox(&self.cache)?,
            secrets: Vec::new(),
            jobs: None,
            options: self.settings,
        })?;
        runner.install(|| work(&runner))
    }
}

impl NodeConfig {
    fn worker(self, database: Database, runtime: &Runtime, workspace: Option<PathBuf>) -> Worker {
        let folders = workspace
            .iter()
            .flat_map(|root| [root.join("cases"), root.join("solutions")]);
        let mut secrets = Vec::from_iter(folders);
        if let Location::File(path) = &self.location {
            secrets.push(path.clone());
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
        Diagnostic::harness_error(format!("cannot start the server's threads: {error}"))
            .help("check `ulimit -u`")
    })
}

/// Returns only with the reason why it cannot go on.
pub fn work(machine: NodeConfig) -> Result<()> {
    let runtime = runtime()?;
    let database = runtime.block_on(machine.location.open())?;
    machine.worker(database, &runtime, None).run(|| {})
}

/// Returns only with the reason why it cannot go on.
pub fn serve(machine: NodeConfig, site: SiteConfig) -> Result<()> {
    let runtime = runtime()?;
    let cannot_listen = |error| {
        Diagnostic::bad_input(format!("cannot listen on {}: {error}", site.listen))
            .help("pass --listen with another address, such as 127.0.0.1:8081")
    };
    let listener = runtime
        .block_on(TcpListener::bind(site.listen))
        .map_err(cannot_listen)?;
    let address = listener.local_addr().map_err(cannot_listen)?;
    let location = machine.location.clone();
    let log = Arc::clone(&machine.log);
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
    runtime
        .block_on(database.set(Setting::Languages, &definitions.unwrap_or_default()))
        .map_err(failed)?;

    // The worker says once that it is ready, and later perhaps why it has stopped.
    let (tell, mut told) = mpsc::unbounded_channel();
    if machine.slots > 0 {
        let worker = machine.worker(database.clone(), &runtime, site.workspace.clone());
        let tell = tell.clone();
        std::thread::spawn(move || {
            let run = std::panic::AssertUnwindSafe(|| worker.run(|| _ = tell.send(Ok(()))));
            let panicked = |_| {
                Err(Diagnostic::harness_error("the worker panicked")
                    .help("report this, and start again"))
            };
            tell.send(std::panic::catch_unwind(run).unwrap_or_else(panicked))
        });
        told.blocking_recv().transpose()?;
    }

    let url = format!("http://{address}");
    let mut app = App::new(site, database, Arc::clone(&log));
    match app.load_problems(runtime.handle())? {
        0 => {}
        queued => log(Notice::Rejudging(queued)),
    }
    let problems = app.catalogue().offers.len();
    let teacher = access::teacher(&app.database, app.site.teacher_token.as_deref());
    let (hash, made) = runtime
        .block_on(teacher)
        .map_err(|refusal| refusal.into_diagnostic())?;
    app.teacher_token_hash = Some(hash);
    if let Some(token) = made {
        let link = &access::link(app.site.public_url.as_ref().unwrap_or(&url), &token.0);
        log(Notice::TeacherToken {
            token: &token.0,
            link,
        });
    }
    log(Notice::Listening {
        url: &url,
        problems,
    });
    runtime.block_on(async {
        tokio::select! {
            () = http::serve(listener, Arc::new(app)) => Ok(()),
            Some(stopped) = told.recv() => stopped,
        }
    })
}
