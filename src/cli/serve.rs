//! The `serve` and `worker` commands: their options, and their log.

use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::arguments::time_factor;
use super::console::Console;
use super::context::Context;
use crate::contest;
use crate::program::runner::RunOptions;
use crate::server::{self, Location, NodeConfig, Notice, Renames, SiteConfig};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::limits::Override;
use crate::support::{parallel, text};

const DEFAULT_DATABASE: &str = "juror.db";
const MIN_SAFE_TOKEN_LEN: usize = 16;

#[derive(Args)]
pub struct ServeArgs {
    /// Contest files, or problems as names, aliases, folders or packages [default: all problems in
    /// the workspace, else the bundled ones]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<PathBuf>,
    /// The address and port; 0.0.0.0:8080 lets other machines in
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080", value_parser = address)]
    listen: SocketAddr,
    /// The address that people use, if a proxy stands in front
    #[arg(long, value_name = "URL", value_parser = public_url)]
    public_url: Option<String>,
    /// How many submissions to judge at once here; 0 leaves them to `juror worker` [default: the number of cores]
    #[arg(long, short = 'j', alias = "jobs", value_name = "N", value_parser = clap::value_parser!(u16).range(..=256))]
    workers: Option<u16>,
    /// How many submissions a student may send in a minute
    #[arg(long, value_name = "N", default_value = "30")]
    max_rate: NonZeroU32,
    /// How many a student may have waiting
    #[arg(long, value_name = "N", default_value = "10")]
    max_waiting: NonZeroU32,
    /// How many may be waiting from all students, and as many again from the teacher
    #[arg(long, value_name = "N", default_value = "10000")]
    max_queue: NonZeroU32,
    /// Do not offer to find a submission's smallest failing input
    #[arg(long)]
    no_hack: bool,
    /// Move the submissions of a renamed problem to its new name (repeatable)
    #[arg(long, value_name = "OLD=NEW", value_parser = old_and_new_name)]
    renamed: Vec<(String, String)>,
    /// Give this problem its own column, although it looks like an earlier one renamed
    /// (repeatable)
    #[arg(long, value_name = "NAME")]
    separate: Vec<String>,
    /// Drop the times and rules of a contest that was served before (repeatable)
    #[arg(long, value_name = "NAME")]
    forget: Vec<String>,
    /// Start even if an edited contest file changes points that students already have
    #[arg(long)]
    change_grades: bool,
    /// How long to keep the results of Judge0's API
    #[arg(long, value_name = "SECONDS", default_value = "3600")]
    keep_runs: NonZeroU32,
    /// Let Judge0's callbacks go to this host, written as in their URLs (repeatable)
    #[arg(long, value_name = "HOST[:PORT]", value_parser = callback_host)]
    allow_callback: Vec<String>,
    #[command(flatten)]
    common: ServerArgs,
}

#[derive(Args)]
pub struct WorkerArgs {
    /// How many submissions to judge at once [default: the number of cores]
    #[arg(short, long, alias = "workers", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    #[command(flatten)]
    common: ServerArgs,
}

#[derive(Args)]
struct ServerArgs {
    /// An SQLite file, or a postgres:// URL [default: JUROR_DATABASE, else juror.db in the workspace]
    #[arg(long, value_name = "PATH_OR_URL")]
    database: Option<String>,
    /// Multiply the problems' time limits, for a slow machine
    #[arg(long, value_name = "X", default_value = "1", value_parser = time_factor)]
    time_factor: f64,
    /// Reuse no earlier run (builds are still reused)
    #[arg(long)]
    fresh: bool,
    /// Accepted by the parser only so that it can be refused with a reason.
    #[arg(long, hide = true)]
    no_sandbox: bool,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().ok().and_then(|mut all| all.next());
    found.ok_or("give an address and a port, such as 127.0.0.1:8080")
}

fn public_url(text: &str) -> Result<String, &'static str> {
    let url = text.trim_end_matches('/').to_lowercase();
    let host = url.strip_prefix("https://").or(url.strip_prefix("http://"));
    let is_in_host = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
    if host.is_some_and(|host| !host.is_empty() && host.chars().all(is_in_host)) {
        Ok(url)
    } else {
        Err("give a scheme and a host with no path, such as https://judge.example.org")
    }
}

fn callback_host(text: &str) -> Result<String, &'static str> {
    let is_host = !text.contains('/') && public_url(&format!("http://{text}")).is_ok();
    is_host
        .then(|| text.into())
        .ok_or("give a host with no scheme, such as hooks.example.org:8443")
}

fn old_and_new_name(text: &str) -> Result<(String, String), &'static str> {
    let (old, new) = text
        .split_once('=')
        .ok_or("give the old name and the new one, such as hw1=sorting")?;
    Ok((old.into(), new.into()))
}

fn env_variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .filter(|value| !value.trim().is_empty())
}

fn print_notice(console: Console, notice: Notice) {
    match notice {
        Notice::Listening { url, problem_count } => {
            let body = json!({ "url": url, "problem_count": problem_count });
            let problems = text::count(problem_count, "problem");
            let _ = console.succeed(&body, || format!("Serving {problems} at {url}\n"));
        }
        Notice::TeacherToken { token, link } => console.note(&format!(
            "The teacher's token, which is shown only now: {token}\nSign in at {link}"
        )),
        Notice::Working {
            slots,
            languages,
            sandbox,
        } => {
            let languages = languages.join(", ");
            console.note(&format!(
                "Judging {slots} at once, in {languages} (sandbox: {sandbox})"
            ));
        }
        Notice::Rejudging(count) => {
            let count = text::count(count as usize, "submission");
            console.note(&format!("Rejudging {count} to problems that have changed"));
        }
        Notice::Cancelled { submission } => console.note(&format!(
            "Stopped work on submission {submission}: the job was replaced or requeued"
        )),
        Notice::Trouble(diagnostic) => console.print_diagnostic(diagnostic),
    }
}

impl Context<'_> {
    fn node_config(&self, common: &ServerArgs, slots: Option<u16>) -> Result<NodeConfig> {
        let workspace = self.workspace;
        let console = *self.console;
        if common.no_sandbox {
            return Err(Diagnostic::bad_input(
                "a judge for other people's programs never runs unconfined",
            )
            .help("leave out --no-sandbox; `juror doctor` shows what this machine offers"));
        }
        let default_location = || {
            Location::File(
                workspace
                    .root
                    .clone()
                    .unwrap_or_default()
                    .join(DEFAULT_DATABASE),
            )
        };
        let given = common
            .database
            .clone()
            .or_else(|| env_variable("JUROR_DATABASE"));
        Ok(NodeConfig {
            location: given
                .as_deref()
                .map_or_else(|| Ok(default_location()), Location::parse)?,
            cache: Arc::clone(&workspace.cache),
            slots: slots.map_or_else(parallel::cores, usize::from),
            options: RunOptions {
                fresh: common.fresh,
                time_factor: common.time_factor,
                exact: Override::default(),
            },
            log: Arc::new(move |notice| print_notice(console, notice)),
        })
    }

    pub(super) fn work(&self, arguments: &WorkerArgs) -> Result<Severity> {
        server::work(self.node_config(&arguments.common, arguments.jobs)?).map(|()| Severity::FINE)
    }

    pub(super) fn serve(&self, arguments: &ServeArgs) -> Result<Severity> {
        let workspace = self.workspace;
        let console = self.console;
        let node = self.node_config(&arguments.common, arguments.workers)?;
        let teacher_token = env_variable("JUROR_TOKEN");
        if teacher_token
            .as_ref()
            .is_some_and(|token| token.len() < MIN_SAFE_TOKEN_LEN)
        {
            let warning = Diagnostic::warning("JUROR_TOKEN is short enough to be guessed");
            console.print_diagnostic(&warning.help(format!(
                "use {MIN_SAFE_TOKEN_LEN} random characters or more"
            )));
        }
        let workspace = workspace.clone();
        let wanted = arguments.problems.clone();
        contest::select(&workspace, &wanted)?;
        let site = SiteConfig {
            listen: arguments.listen,
            public_url: arguments.public_url.clone(),
            teacher_token,
            workspace: workspace.root.clone(),
            languages_file: workspace.languages_file.clone(),
            cache: Arc::clone(&workspace.cache),
            languages: workspace.languages.clone(),
            options: RunOptions {
                fresh: false,
                ..node.options
            },
            find_problems: Box::new(move || contest::select(&workspace, &wanted)),
            forget: arguments.forget.clone(),
            change_grades: arguments.change_grades,
            renames: Renames {
                renamed: arguments.renamed.clone(),
                separate: arguments.separate.clone(),
            },
            allows_hacks: !arguments.no_hack,
            max_rate: arguments.max_rate,
            max_waiting: arguments.max_waiting.get(),
            max_queued: arguments.max_queue.get(),
            keep_runs: std::time::Duration::from_secs(arguments.keep_runs.get().into()),
            callback_hosts: arguments.allow_callback.clone(),
        };
        server::serve(node, site).map(|()| Severity::FINE)
    }
}
