//! Setting up what a command runs programs with.

use std::path::Path;
use std::sync::Arc;

use super::arguments::{ExactLimits, Machine};
use super::progress::Progress;
use crate::cache::Cache;
use crate::diagnostic::Result;
use crate::harness::{Harness, Settings};
use crate::language::Language;
use crate::limits::Override;
use crate::problem::{Found, Problem, Workspace};
use crate::sandbox::Sandbox;
use crate::{folder, parallel};

pub struct Session {
    pub cache: Arc<Cache>,
    pub workspace: Workspace,
}

impl Session {
    pub fn open() -> Result<Self> {
        Ok(Self {
            cache: Cache::open()?.into(),
            workspace: Workspace::around_current_folder()?,
        })
    }

    pub fn problem(&self, wanted: &Path) -> Result<Problem> {
        self.load(&self.workspace.find(wanted)?)
    }

    pub fn load(&self, found: &Found) -> Result<Problem> {
        found.load(&self.cache, &self.workspace.languages)
    }

    pub fn language(&self, name: Option<&str>) -> Result<Option<&Arc<Language>>> {
        name.map(|name| self.workspace.languages.named(name))
            .transpose()
    }

    pub fn sandbox(&self, machine: &Machine) -> Result<Sandbox> {
        match machine.no_sandbox {
            true => Ok(Sandbox::unconfined(self.cache.session())),
            false => Sandbox::probe(self.cache.session()),
        }
    }

    /// A sandbox that will not show programs the cache or these problems.
    pub fn sandbox_for<'a>(
        &self,
        machine: &Machine,
        problems: impl IntoIterator<Item = &'a Problem>,
    ) -> Result<Sandbox> {
        let mut sandbox = self.sandbox(machine)?;
        let folders = problems
            .into_iter()
            .flat_map(|problem| [&*problem.folder, &*problem.solutions]);
        sandbox.protect(
            folders
                .chain([self.cache.folder()])
                .filter_map(|path| folder::resolve(path).ok()),
        );
        Ok(sandbox)
    }

    /// Does `work` on the workers, showing its progress.
    pub fn run<T: Send>(
        &self,
        sandbox: Sandbox,
        machine: &Machine,
        limits: &ExactLimits,
        work: impl FnOnce(&Harness) -> T + Send,
    ) -> Result<T> {
        let workers = parallel::pool(machine.jobs.map_or_else(parallel::cores, usize::from))?;
        let settings = Settings {
            fresh: machine.fresh,
            time_factor: machine.time_factor,
            exact: Override {
                time: limits.time_limit,
                memory: limits.memory_limit,
            },
        };
        let progress = Progress::start();
        let listener = |event: crate::harness::Event| progress.show(event);
        let harness = Harness::new(
            &self.cache,
            &self.workspace.languages,
            sandbox,
            settings,
            &listener,
        );
        Ok(workers.install(|| work(&harness)))
    }
}
