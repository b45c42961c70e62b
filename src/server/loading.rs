//! Reading problems from disk, checking them and storing their snapshots.
//!
//! A problem is served only if its cases can be made, its checker or interactor works, no
//! submission could read its files, and its snapshot is judged as it is.

use std::path::PathBuf;
use std::sync::OnceLock;

use tokio::runtime::Handle;

use super::catalogue::ProblemInfo;
use super::db::Database;
use super::error::HttpError;
use super::{SiteConfig, judging_key, preflight, snapshot};
use crate::judge::cases;
use crate::problem::{Problem, ProblemSource, Storage};
use crate::program::language::Toolchain;
use crate::program::runner::Runner;
use crate::sandbox;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder;

/// A problem's name, and the loaded problem or the reason why it failed to load.
pub type LoadResult = (String, Result<ProblemInfo>);

struct ProblemLoader<'a> {
    site: &'a SiteConfig,
    database: &'a Database,
    runtime: &'a Handle,
    runner: &'a Runner,
    /// Every path that a program in any installed language can read.
    readable: OnceLock<Vec<PathBuf>>,
}

/// Loads every problem, or only the one whose name or alias is `wanted`. It blocks while it builds
/// and runs the problems' programs.
pub fn load(
    site: &SiteConfig,
    database: &Database,
    runtime: &Handle,
    found: &[ProblemSource],
    wanted: Option<&str>,
) -> Result<Vec<LoadResult>> {
    let is_wanted =
        |name: &String| wanted.is_none_or(|wanted| name.eq_ignore_ascii_case(wanted.trim()));
    let has_exact_match = found.iter().any(|found| is_wanted(&found.name()));
    site.with_runner(|runner| {
        let loader = ProblemLoader {
            site,
            database,
            runtime,
            runner,
            readable: OnceLock::new(),
        };
        let mut loaded = Vec::<LoadResult>::new();
        for found in found {
            let name = found.name();
            if has_exact_match && !is_wanted(&name) {
                continue;
            }
            let info = match found.load(&site.cache, &site.languages) {
                Ok(_) if loaded.iter().any(|(other, _)| *other == name) => Some(Err(
                    Diagnostic::bad_input(format!("two problems are called {name}"))
                        .help("rename one"),
                )),
                Ok(problem) => {
                    let info = problem
                        .names()
                        .iter()
                        .any(is_wanted)
                        .then(|| loader.check_and_store(&problem));
                    if problem.require_own_folder().is_err() {
                        let _ = folder::remove(&problem.boundary);
                    }
                    info
                }
                Err(error) => is_wanted(&name).then_some(Err(error)),
            };
            loaded.extend(info.map(|info| (name, info)));
        }
        Ok(loaded)
    })
}

impl ProblemLoader<'_> {
    fn check_and_store(&self, problem: &Problem) -> Result<ProblemInfo> {
        let site = self.site;
        let mut changes = Vec::new();
        let mut judged = Vec::new();
        // A bundled problem was verified before the release, and cannot have been edited.
        if problem.storage != Storage::Bundled {
            self.require_hidden(problem)?;
            let current = cases::current(self.runner, problem)?;
            preflight::require_working_checker(self.runner, problem, &current.cases.cases)?;
            changes = current.changes;
            judged = current.cases.cases;
        }
        let (digest, file) = snapshot::pack(problem, &changes, &site.cache)?;
        let stored = self
            .runtime
            .block_on(self.database.store_snapshot(&digest, &file));
        stored.map_err(|error| HttpError::from(error).into_diagnostic())?;
        if problem.storage == Storage::Bundled {
            return ProblemInfo::new(problem, &judged, digest, site);
        }
        let unpacked = snapshot::unpack(&digest, file, &site.cache, &site.languages)?;
        judging_key::require_alike(self.runner, problem, &judged, &unpacked)?;
        // If the samples on disk are out of date, the statement takes them from the snapshot.
        let current = if changes.is_empty() {
            problem
        } else {
            &unpacked.problem
        };
        let mut info = ProblemInfo::new(current, &judged, digest, site)?;
        let place = folder::resolve(problem.location.as_ref().unwrap_or(&problem.folder))?;
        info.place = place.to_string_lossy().into_owned();
        Ok(info)
    }

    /// Refuses a problem whose secret files lie in a folder that a toolchain needs to read.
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
