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
mod attachments;
mod catalogue;
mod class;
mod contests;
mod db;
mod enrolment;
mod error;
mod execution;
mod gradebook;
mod history;
mod http;
mod intake;
mod judging_key;
mod likeness;
mod live;
mod loading;
mod pages;
mod preflight;
mod reload;
mod renames;
mod results;
mod runs;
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
pub use renames::Renames;

use crate::contest::NamedWork;
use crate::program::language::Languages;
use crate::program::runner::{RunOptions, Runner, RunnerConfig};
use crate::sandbox::{NO_SANDBOX_HELP, Sandbox};
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text_file::TextFile;
use app::App;
use db::{Database, Setting};
use worker::Worker;

/// An event for the log of the server or worker.
pub enum Notice<'a> {
    Listening {
        url: &'a str,
        problem_count: usize,
    },
    /// A new token for the teacher. Only its hash is stored, so it cannot be shown again.
    TeacherToken {
        token: &'a str,
        link: &'a str,
    },
    Working {
        slots: usize,
        languages: &'a [String],
        sandbox: &'static str,
    },
    /// This many submissions were queued again at the start, because their problems had changed.
    Rejudging(u64),
    /// A worker stopped a job that it no longer holds.
    Cancelled {
        submission: i64,
    },
    Trouble(&'a Diagnostic),
}

pub type Log = Arc<dyn Fn(Notice) + Send + Sync>;

/// The settings that `serve` and `worker` share.
pub struct NodeConfig {
    pub location: Location,
    pub cache: Arc<Cache>,
    pub slots: usize,
    pub options: RunOptions,
    pub log: Log,
}

/// The settings of `serve`: the problems, the address and the limits.
pub struct SiteConfig {
    pub listen: SocketAddr,
    /// The address that people use, without a trailing slash.
    pub public_url: Option<String>,
    pub teacher_token: Option<String>,
    pub workspace: Option<PathBuf>,
    pub languages_file: PathBuf,
    pub cache: Arc<Cache>,
    pub languages: Languages,
    /// The options for running the problems' checkers, generators and other programs.
    pub options: RunOptions,
    pub find_problems: Box<dyn Fn() -> Result<NamedWork> + Send + Sync>,
    /// The contests that were served before, and whose rules are to be dropped.
    pub forget: Vec<String>,
    /// Whether the contest files may, at the start, change points that students already have.
    pub change_grades: bool,
    pub renames: Renames,
    pub allows_hacks: bool,
    /// How many submissions a student may send in a minute.
    pub max_rate: std::num::NonZeroU32,
    /// How many unfinished jobs one student may have.
    pub max_waiting: u32,
    /// How many unfinished jobs all students together may have.
    pub max_queued: u32,
    /// How long the result of a run or an execution is kept.
    pub keep_runs: std::time::Duration,
    /// The hosts, with their ports, that Judge0's callbacks may go to.
    pub callback_hosts: Vec<String>,
}

fn sandbox(cache: &Cache) -> Result<Sandbox> {
    let help = format!("{NO_SANDBOX_HELP}: a judge for others never runs unconfined");
    Sandbox::probe(cache.temp_folder()).map_err(|error| error.help(help))
}

impl SiteConfig {
    /// The text of the workspace's `languages.toml`, which is empty if there is none.
    fn language_definitions(&self) -> Result<String> {
        if self.languages_file.exists() {
            Ok(TextFile::read(&self.languages_file)?.text().to_owned())
        } else {
            Ok(String::new())
        }
    }

    /// Runs a problem's own programs on the server's machine.
    fn with_runner<T: Send>(&self, work: impl FnOnce(&Runner) -> Result<T> + Send) -> Result<T> {
        let runner = Runner::new(RunnerConfig {
            cache: Arc::clone(&self.cache),
            languages: self.languages.clone(),
            sandbox: sandbox(&self.cache)?,
            secrets: Vec::new(),
            jobs: None,
            options: self.options,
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
            options: self.options,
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

/// Runs `juror worker`. It returns only on an error.
pub fn work(node: NodeConfig) -> Result<()> {
    let runtime = runtime()?;
    let database = runtime.block_on(node.location.open())?;
    node.worker(database, &runtime, None).run(|| {})
}

/// Runs `juror serve`. It returns only on an error.
pub fn serve(node: NodeConfig, site: SiteConfig) -> Result<()> {
    let runtime = runtime()?;
    let cannot_listen = |error| {
        Diagnostic::bad_input(format!("cannot listen on {}: {error}", site.listen))
            .help("pass --listen with another address, such as 127.0.0.1:8081")
    };
    let listener = runtime
        .block_on(TcpListener::bind(site.listen))
        .map_err(cannot_listen)?;
    let address = listener.local_addr().map_err(cannot_listen)?;
    let location = node.location.clone();
    let log = Arc::clone(&node.log);
    location.create()?;
    let database = runtime.block_on(location.open())?;
    let failed = |error| location.explain(&error);

    let definitions = site.language_definitions()?;
    runtime
        .block_on(database.set(Setting::Languages, &definitions))
        .map_err(failed)?;
    runtime
        .block_on(database.forget_toolchains_if_no_worker())
        .map_err(failed)?;

    let url = format!("http://{address}");
    let mut app = App::new(site, database, Arc::clone(&log));
    match app.load_problems(runtime.handle())? {
        0 => {}
        queued => log(Notice::Rejudging(queued)),
    }
    let problem_count = app.catalogue().problems.len();
    let teacher = access::set_up_teacher_token(&app.database, app.site.teacher_token.as_deref());
    let (hash, new_token) = runtime
        .block_on(teacher)
        .map_err(error::HttpError::into_diagnostic)?;
    app.teacher_token_hash = Some(hash);
    if let Some(token) = new_token {
        let link = &access::link(app.site.public_url.as_ref().unwrap_or(&url), &token.0);
        log(Notice::TeacherToken {
            token: &token.0,
            link,
        });
    }

    // The worker starts last, since it panics if an early return drops the runtime under it. It
    // sends `Ok` once it is ready, and an error if it stops.
    let (status_sender, mut worker_status) = mpsc::unbounded_channel();
    if node.slots > 0 {
        let worker = node.worker(app.database.clone(), &runtime, app.site.workspace.clone());
        let status_sender = status_sender.clone();
        std::thread::spawn(move || {
            let run =
                std::panic::AssertUnwindSafe(|| worker.run(|| _ = status_sender.send(Ok(()))));
            let panicked = |_| {
                Err(Diagnostic::harness_error("the worker panicked")
                    .help("report this, and start again"))
            };
            status_sender.send(std::panic::catch_unwind(run).unwrap_or_else(panicked))
        });
        worker_status.blocking_recv().transpose()?;
    }

    log(Notice::Listening {
        url: &url,
        problem_count,
    });
    let app = Arc::new(app);
    runtime.spawn(Arc::clone(&app).expire_runs());
    runtime.block_on(async {
        tokio::select! {
            () = http::serve(listener, app) => Ok(()),
            Some(stopped) = worker_status.recv() => stopped,
        }
    })
}
