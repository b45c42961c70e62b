//! From the problems on disk to offers. A problem is offered only if it can judge: its cases can be
//! made, its own programs work, and no submission could read its files.

use std::path::PathBuf;
use std::sync::OnceLock;

use tokio::runtime::Handle;

use super::catalogue::ProblemInfo;
use super::db::Database;
use super::error::HttpError;
use super::{SiteConfig, preflight, snapshot};
use crate::judge::cases;
use crate::problem::{Problem, Storage};
use crate::program::language::Toolchain;
use crate::program::runner::Runner;
use crate::sandbox;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder;

/// A problem's name, and its offer or why it has none.
pub type Loaded = (String, Result<ProblemInfo>);

struct ProblemLoader<'a> {
    site: &'a SiteConfig,
    database: &'a Database,
    runtime: &'a Handle,
    runner: &'a Runner,
    /// All that a program in any installed language can read.
    readable: OnceLock<Vec<PathBuf>>,
}

/// Reads every problem, or only the one that answers to `wanted`, and stores its edition. It blocks
/// while it builds and runs the problems' own programs.
pub fn load(
    site: &SiteConfig,
    database: &Database,
    runtime: &Handle,
    wanted: Option<&str>,
) -> Result<Vec<Loaded>> {
    let found = (site.find_problems)()?;
    let is_wanted =
        |name: &String| wanted.is_none_or(|wanted| name.eq_ignore_ascii_case(wanted.trim()));
    let has_that_name = found.iter().any(|found| is_wanted(&found.name()));
    site.with_runner(|runner| {
        let loader = ProblemLoader {
            site,
            database,
            runtime,
            runner,
            readable: OnceLock::new(),
        };
        let mut loaded = Vec::<Loaded>::new();
        for found in &found {
            let name = found.name();
            if has_that_name && !is_wanted(&name) {
                continue;
            }
            let offer = match found.load(&site.cache, &site.languages) {
                Ok(_) if loaded.iter().any(|(other, _)| *other == name) => Some(Err(
                    Diagnostic::bad_input(format!("two problems are called {name}"))
                        .help("rename one"),
                )),
                Ok(problem) => {
                    let offer = problem
                        .names()
                        .iter()
                        .any(is_wanted)
                        .then(|| loader.offer(&problem));
                    if problem.require_own_folder().is_err() {
                        let _ = folder::remove(&problem.boundary);
                    }
                    offer
                }
                Err(error) => is_wanted(&name).then_some(Err(error)),
            };
            loaded.extend(offer.map(|offer| (name, offer)));
        }
        Ok(loaded)
    })
}

impl ProblemLoader<'_> {
    fn offer(&self, problem: &Problem) -> Result<ProblemInfo> {
        let site = self.site;
        let mut changes = Vec::new();
        // A bundled problem was verified before the release, and cannot have been edited.
        if problem.storage != Storage::Bundled {
            self.require_hidden(problem)?;
            let current = cases::current(self.runner, problem)?;
            preflight::require_sound(self.runner, problem, &current.cases.cases)?;
            changes = current.changes;
        }
        let (digest, file) = snapshot::pack(problem, &changes, &site.cache)?;
        let stored = self
            .runtime
            .block_on(self.database.store_edition(&digest, &file));
        stored.map_err(|error| HttpError::from(error).into_diagnostic())?;
        if changes.is_empty() {
            return ProblemInfo::new(problem, digest, site);
        }
        // The samples on disk are out of date, and those in the edition are not.
        let unpacked = snapshot::unpack(&digest, file, &site.cache, &site.languages)?;
        ProblemInfo::new(&unpacked.problem, digest, site)
    }

    fn require_hidden(&self, problem: &Problem) -> Result<()> {
        let readable = self.readable.get_or_init(|| {
            let toolchains = self
                .site
                .languages
                .all()
                .iter()
                .flat_map(|language| Toolchain::find(language, None));
            toolchains
                .flat_map(|toolchain| toolchain.readable)
                .collect()
        });
        let secrets = Vec::from_iter(
            problem
                .secrets()
                .iter()
                .flat_map(|path| folder::resolve(path)),
        );
        sandbox::refuse_exposure(&secrets, readable)
    }
}
