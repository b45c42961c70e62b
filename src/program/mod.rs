//! Programs: read from source, built once, and run many times.

mod build;
pub mod documents;
mod failure;
mod faults;
pub mod function;
pub mod language;
mod probe;
pub mod runner;
mod source;
pub mod syntax;
mod warm;
mod work_dir;

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use build::compiler::CompileError;
pub use build::scripted::{has_checktestdata, has_scripts, is_checktestdata};
pub use failure::RunFailure;
pub use faults::SourceFault;
pub use probe::try_language;
pub use source::includes::IncludePaths;
pub use source::names::{
    copy_number, list_names, original, shared_parts, stem, without_copy_number,
};
#[cfg(feature = "server")]
pub use source::saved::SourceReader;
pub use source::saved::{MAX_SOURCE_BYTES, SavedFile};
pub use source::survey::{SourceOptions, imports};
pub use source::{Assembly, Source, SourceFile, Start};
pub use warm::could_tell;
pub use work_dir::WorkDir;

use crate::program::language::Toolchain;
use crate::program::runner::Runner;
use crate::sandbox::{Execution, Profile, Role, Run, SandboxInstance};
use crate::support::cache::Lease;
use crate::support::content::{self, Content};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Digest;
use crate::support::limits::{GIB, Limits, MIB};
use crate::support::{excerpt, text};

pub const SUBMISSION_SCRATCH: u64 = 64 * MIB;
const TOOL_SCRATCH: u64 = GIB;

pub struct Program {
    pub source: Source,
    /// The build's cache key, which covers everything that went into the build.
    pub key: Digest,
    toolchain: Arc<Toolchain>,
    profile: Profile,
    /// Instances that are not in use. Declared before `files`, so that they are dropped first.
    idle: Mutex<Vec<SandboxInstance>>,
    files: Lease,
    runner: Runner,
}

/// The result of a build.
pub struct Build {
    pub program: Result<Program, CompileError>,
    /// The compiler's CPU time, unless an earlier build was reused.
    pub cpu: Option<Duration>,
}

impl Program {
    /// The key that the program will have, without building it.
    pub fn key_for(runner: &Runner, source: &Source, limits: Limits) -> Result<Digest> {
        let toolchain = runner.toolchain(&source.language)?;
        Ok(build::key(runner, toolchain, source, limits))
    }

    /// The standard that the program with this key was built in, if its language has several.
    pub fn standard_of(runner: &Runner, source: &Source, key: Digest) -> Option<String> {
        source.language.standards().first()?;
        build::standards::recall(runner, key)
    }

    /// Builds a program, or takes it from the cache. `limits` are the compiler's. With `is_fresh`,
    /// a cached compile error is ignored.
    pub fn build(
        runner: &Runner,
        source: Source,
        role: Role,
        limits: Limits,
        is_fresh: bool,
    ) -> Result<Build> {
        let toolchain = if source.is_scripted() {
            Arc::new(build::scripted::toolchain(runner, &source)?)
        } else {
            Arc::clone(runner.toolchain(&source.language)?)
        };
        let build::Built { key, result, cpu } =
            build::build(runner, &toolchain, &source, limits, is_fresh)?;
        let warm_modules = match result {
            Ok(_) => warm::plan(runner, &toolchain, &source)?,
            Err(_) => None,
        };
        let program = result.map(|files| Self {
            runner: runner.clone(),
            key,
            profile: Profile {
                role,
                readable: [&toolchain.readable[..], &[files.folder().to_owned()]].concat(),
                environment: toolchain.environment.clone(),
                scratch_bytes: match role {
                    Role::Submission => SUBMISSION_SCRATCH,
                    Role::Tool => TOOL_SCRATCH,
                },
                warm_modules,
            },
            toolchain,
            idle: Mutex::default(),
            files,
            source,
        });
        Ok(Build { program, cpu })
    }

    /// Builds one of a problem's own programs. A compile error is then a harness error.
    pub fn build_needed(
        runner: &Runner,
        source: Source,
        role: Role,
        limits: Limits,
    ) -> Result<Self> {
        let path = &source.path;
        let built = Self::build(runner, source.clone(), role, limits, false);
        let program = built
            .map_err(|error| error.file(path))?
            .program
            .map_err(|error| {
                Diagnostic::harness_error(format!("{} does not compile", text::path(path)))
                    .file(path)
                    .detail(source.restore_names(&error.message))
                    .help("correct what the compiler reports")
            })?;
        if source.is_scripted() && !program.files.folder().join("run").is_file() {
            let message = format!("the build script of {} made no `run`", text::path(path));
            return Err(Diagnostic::harness_error(message)
                .file(path)
                .help("have it write a file called run, or add a run script"));
        }
        Ok(program)
    }

    /// Has the warm interpreter import one of the program's own modules before it forks. That module is
    /// trusted as the interpreter is, so this is only for juror's own drivers.
    pub fn preloading(mut self, module: &str) -> Result<Self> {
        let is_warm = warm::is_possible(&self.runner, &self.toolchain, &self.source.language)?;
        self.profile.warm_modules = is_warm.then(|| vec![format!(".{module}")]);
        Ok(self)
    }

    /// The command that starts the program. It depends on `limits`, because a runtime is told how
    /// much memory it may use.
    fn command(&self, limits: Limits) -> Vec<OsString> {
        let placeholders =
            self.source
                .placeholders(&self.toolchain, self.files.folder(), &[], limits);
        self.source.language.run.fill(&placeholders)
    }

    pub fn run(&self, run: Run) -> Result<Execution> {
        self.with_work_dir(|work_dir| work_dir.run(run))
    }

    /// Does `run`, and repeats it on as many of `further_inputs` as fit in one request.
    pub fn run_series(&self, run: Run, further_inputs: &[&Content]) -> Result<Vec<Execution>> {
        let further: Vec<_> = further_inputs.iter().map(|&input| vec![input]).collect();
        self.with_work_dir(|work_dir| work_dir.run_series(run, &further))
    }

    pub fn with_work_dir<T>(&self, work: impl FnOnce(&mut WorkDir<'_>) -> Result<T>) -> Result<T> {
        let idle = self.idle.lock().unwrap().pop();
        let mut instance =
            idle.map_or_else(|| self.runner.sandbox().instance(&self.profile), Ok)?;
        let result = self
            .runner
            .cancel_token()
            .guard(&mut instance, |instance| {
                let mut work_dir = WorkDir {
                    program: self,
                    instance,
                };
                if self.source.sees_its_files {
                    work_dir.link_program_files()?;
                }
                work(&mut work_dir)
            })?;
        // An instance that cannot be cleared is not used again.
        if instance.clear().is_ok() {
            self.idle.lock().unwrap().push(instance);
        }
        Ok(result)
    }

    /// Ends the program's idle supervisors. The next run starts a new one.
    pub fn release_instances(&self) {
        self.idle.lock().unwrap().clear();
    }

    /// What went wrong in a run, if anything, given the exit codes that mean success.
    pub fn run_failure(
        &self,
        execution: &Execution,
        limits: &Limits,
        success_codes: &[i32],
    ) -> Option<RunFailure> {
        let run_failure = RunFailure::find(execution, limits, success_codes)?;
        if run_failure.is_crash()
            && let Some(fault) = self.fault_in(execution)
        {
            return Some(RunFailure::Check(fault.message));
        }
        let language = &self.source.language;
        let folder = self.files.folder();
        let executable = &self.command(*limits)[0];
        Some(run_failure.explain(execution, limits, language, Path::new(executable), folder))
    }

    /// The end of a run's standard error, naming the files as their author does.
    pub fn stderr_tail(&self, execution: &Execution) -> Result<String> {
        Ok(self.source.restore_names(&self.raw_stderr_tail(execution)?))
    }

    /// The end of a run's standard error, with the file names that the build uses.
    pub fn raw_stderr_tail(&self, execution: &Execution) -> Result<String> {
        let tail = excerpt::last_lines(&execution.stderr).map_err(content::unreadable)?;
        Ok(self.without_build_folder(&tail))
    }

    pub fn without_build_folder(&self, text: &str) -> String {
        let folder = format!("{}/", text::name(self.files.folder()));
        text.replace(&format!("file://{folder}"), "")
            .replace(&folder, "")
    }

    /// The error for one of a problem's own programs that did not do its job.
    pub fn fault(&self, what: &str, run_failure: &RunFailure, execution: &Execution) -> Diagnostic {
        let path = &self.source.path;
        Diagnostic::harness_error(format!("{} {what}: {run_failure}", text::path(path)))
            .file(path)
            .detail(self.stderr_tail(execution).unwrap_or_default())
    }
}
