//! Programs: read from source, built once, and run many times.

mod breach;
mod build;
mod command;
mod header;
mod source;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Mutex;

pub use breach::Breach;
pub use build::CompileError;
pub use source::Source;

use crate::cache::Lease;
use crate::content;
use crate::diagnostic::{Diagnostic, Result};
use crate::digest::Digest;
use crate::harness::Harness;
use crate::limits::{GIB, Limits, MIB};
use crate::sandbox::{Cell, Execution, Profile, Role, Run};
use crate::{excerpt, text};

const SUBMISSION_SCRATCH: u64 = 64 * MIB;
const TOOL_SCRATCH: u64 = GIB;

pub struct Program<'h> {
    harness: &'h Harness<'h>,
    pub source: Source,
    /// Covers everything that went into the build.
    pub key: Digest,
    command: Vec<OsString>,
    profile: Profile,
    /// Cells that no worker is using. They go before the files that they show.
    idle: Mutex<Vec<Cell<'h>>>,
    files: Lease,
}

impl<'h> Program<'h> {
    /// Builds a program, or takes it from the cache. `limits` are the compiler's.
    pub fn build(
        harness: &'h Harness<'h>,
        source: Source,
        role: Role,
        limits: Limits,
    ) -> Result<Result<Self, CompileError>> {
        let toolchain = harness.toolchain(source.language)?;
        let (key, files) = match build::build(harness, toolchain, &source, limits)? {
            Ok(built) => built,
            Err(error) => return Ok(Err(error)),
        };
        let mut readable = toolchain.readable.clone();
        readable.push(files.folder().to_owned());
        let places = command::Places::new(toolchain, &source, files.folder());
        Ok(Ok(Self {
            harness,
            key,
            command: places.fill(&source.language.run, &[]),
            profile: Profile {
                role,
                readable,
                environment: toolchain.environment.clone(),
                scratch_bytes: match role {
                    Role::Submission => SUBMISSION_SCRATCH,
                    Role::Tool => TOOL_SCRATCH,
                },
            },
            idle: Mutex::default(),
            files,
            source,
        }))
    }

    /// Builds one of a problem's own programs, without which there is no going on.
    pub fn build_needed(
        harness: &'h Harness<'h>,
        source: Source,
        role: Role,
        limits: Limits,
    ) -> Result<Self> {
        let path = source.path.clone();
        let built = Self::build(harness, source, role, limits);
        built.map_err(|error| error.file(&path))?.map_err(|error| {
            Diagnostic::harness(format!("{} does not compile", text::path(&path)))
                .file(&path)
                .detail(error.message)
                .help("correct what the compiler reports")
        })
    }

    pub fn run(&self, run: Run) -> Result<Execution> {
        self.in_cell(|cell| cell.run(&self.command, run))
    }

    /// See [`Cell::run_series`].
    pub fn run_series(&self, run: Run, further_inputs: &[&[u8]]) -> Result<Vec<Execution>> {
        self.in_cell(|cell| cell.run_series(&self.command, run, further_inputs))
    }

    /// Runs the program, then lets `collect` look in the scratch folder before it is cleared.
    pub fn run_and_collect<T>(
        &self,
        run: Run,
        collect: impl FnOnce(&Cell) -> T,
    ) -> Result<(Execution, T)> {
        self.in_cell(|cell| Ok((cell.run(&self.command, run)?, collect(cell))))
    }

    fn in_cell<T>(&self, work: impl FnOnce(&mut Cell) -> Result<T>) -> Result<T> {
        let idle = self.idle.lock().unwrap().pop();
        let mut cell = idle.map_or_else(|| self.harness.sandbox.cell(&self.profile), Ok)?;
        let result = work(&mut cell)?;
        // A cell that cannot be cleared is not used again.
        if cell.clear().is_ok() {
            self.idle.lock().unwrap().push(cell);
        }
        Ok(result)
    }

    /// Lets the program's supervisors go until it is next run.
    pub fn rest(&self) {
        self.idle.lock().unwrap().clear();
    }

    /// What went wrong in a run, if anything, given the exit codes that mean success.
    pub fn breach(&self, execution: &Execution, limits: &Limits, fine: &[i32]) -> Option<Breach> {
        let breach = Breach::find(execution, limits, fine)?;
        let executable = Path::new(&self.command[0]);
        Some(breach.recognise_lack_of_memory(execution, limits, self.source.language, executable))
    }

    /// The end of a run's standard error, naming the source as its author does.
    pub fn last_words(&self, execution: &Execution) -> Result<String> {
        let words = excerpt::last_lines(&execution.stderr).map_err(content::unreadable)?;
        let folder = format!("{}/", text::name(self.files.folder()));
        Ok(self.source.restore_names(&words.replace(&folder, "")))
    }

    /// The error for one of a problem's own programs that did not do its job.
    pub fn fault(&self, what: &str, breach: &Breach, execution: &Execution) -> Diagnostic {
        let path = &self.source.path;
        Diagnostic::harness(format!("{} {what}: {breach}", text::path(path)))
            .file(path)
            .detail(self.last_words(execution).unwrap_or_default())
    }
}
