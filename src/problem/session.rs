//! The cache and the workspace that a command, or a program that embeds juror, works in.

use std::path::Path;
use std::sync::Arc;

use crate::problem::{Problem, ProblemSource, Workspace};
use crate::program::language::Language;
use crate::program::runner::{Listener, RunOptions, Runner};
use crate::program::{Source, SourceOptions};
use crate::sandbox::Sandbox;
use crate::support::cache::Cache;
use crate::support::diagnostic::Result;
use crate::support::{folder, parallel};

pub struct Session {
    pub cache: Arc<Cache>,
    pub workspace: Workspace,
}

/// How programs are to be run.
pub struct Terms<'a> {
    pub sandbox: Sandbox,
    /// What programs must not see, besides the cache.
    pub secrets: Vec<&'a Path>,
    /// By default, the number of cores.
    pub jobs: Option<usize>,
    pub settings: RunOptions,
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

    pub fn load(&self, found: &ProblemSource) -> Result<Problem> {
        found.load(&self.cache, &self.workspace.languages)
    }

    pub fn language(&self, name: Option<&str>) -> Result<Option<&Arc<Language>>> {
        name.map(|name| self.workspace.languages.named(name))
            .transpose()
    }

    pub fn submission(
        &self,
        problem: &Problem,
        path: &Path,
        language: Option<&str>,
    ) -> Result<Source> {
        let source_options = SourceOptions {
            languages: &self.workspace.languages,
            language: self.language(language)?,
            entry: None,
            problem_names: &problem.names(),
        };
        problem.read_program(path, source_options)
    }

    /// Does `work` on a pool of threads of its own.
    pub fn run<T: Send>(
        &self,
        terms: Terms,
        listener: Listener,
        work: impl FnOnce(&Runner) -> Result<T> + Send,
    ) -> Result<T> {
        let threads = parallel::pool(terms.jobs.unwrap_or_else(parallel::cores))?;
        let mut sandbox = terms.sandbox;
        let secrets = terms.secrets.into_iter();
        sandbox.protect(
            secrets
                .chain([self.cache.folder()])
                .flat_map(folder::resolve),
        );
        let languages = &self.workspace.languages;
        let runner = Runner::new(&self.cache, languages, sandbox, terms.settings, listener);
        threads.install(|| work(&runner))
    }
}
