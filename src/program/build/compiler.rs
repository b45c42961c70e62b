//! Compiling in the sandbox, and telling a fault of the source from a fault of the machine.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::compiler_cache;
use crate::program::language::{CommandTemplate, Toolchain};
use crate::program::runner::Runner;
use crate::program::{RunFailure, Source, SourceFile, TOOL_SCRATCH};
use crate::sandbox::{Profile, Role, Run, SandboxInstance};
use crate::support::cache::Lease;
use crate::support::content::{self, Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Digest;
use crate::support::limits::{GIB, KIB, Limits, Size};
use crate::support::{folder, text};

const MAX_MESSAGE_BYTES: u64 = 16 * KIB;
const MAX_MESSAGE_LINES: usize = 40;
const MAX_MESSAGE_LINE_LEN: usize = 300;

/// The limits for building a precompiled header or priming a compiler's cache.
pub const PREPARING_LIMITS: Limits = Limits {
    time: Duration::from_secs(120),
    memory: 4 * GIB,
    output: GIB,
};

/// What gcc prints when one of its stages is killed. Rust's linker is gcc too.
const KILLED_FROM_OUTSIDE: &str = ": fatal error: Killed signal terminated program";
/// How the C library describes SIGXFSZ. Compilers quote it when that signal ends one of their stages.
const FILE_TOO_LARGE: &str = "File size limit exceeded";

/// A failed build for which the source is to blame.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompileError {
    /// The compiler's message, with the file names that the build uses.
    pub message: String,
    /// Whether the linker found the static arrays too large to address.
    pub has_too_much_data: bool,
    pub is_over_a_limit: bool,
    /// What the compiler printed, before it was shortened to make the message.
    #[serde(skip)]
    pub(super) output: String,
}

impl CompileError {
    /// The error for a source that the problem does not accept.
    pub fn refusal(message: String) -> Self {
        Self {
            message,
            has_too_much_data: false,
            is_over_a_limit: false,
            output: String::new(),
        }
    }
}

pub struct Compiler<'a> {
    runner: &'a Runner,
    toolchain: &'a Toolchain,
    limits: Limits,
    header_flag: Option<OsString>,
    primed: Option<&'a Lease>,
    pub instance: SandboxInstance,
    /// The CPU time spent on the source, without the time spent on probes.
    pub cpu: Duration,
    /// The standard that was tried last, if the language has several.
    pub standard: Option<String>,
    /// What the last successful build printed.
    pub warnings: String,
}

impl<'a> Compiler<'a> {
    pub fn start(
        runner: &'a Runner,
        toolchain: &'a Toolchain,
        limits: Limits,
        header: Option<&Lease>,
        primed: Option<&'a Lease>,
    ) -> Result<Self> {
        let header = header.map(Lease::folder);
        let mut readable = toolchain.readable.clone();
        readable.extend(header.map(Path::to_owned));
        readable.extend(primed.map(|cache| cache.folder().to_owned()));
        let profile = Profile {
            role: Role::Tool,
            readable,
            environment: toolchain.environment.clone(),
            scratch_bytes: TOOL_SCRATCH,
            warm_modules: None,
        };
        Ok(Self {
            runner,
            toolchain,
            limits: runner.scaled(limits),
            header_flag: header
                .map(|folder| ["-I".as_ref(), folder.as_os_str()].into_iter().collect()),
            primed,
            instance: runner.sandbox().instance(&profile)?,
            cpu: Duration::ZERO,
            standard: None,
            warnings: String::new(),
        })
    }

    /// Tries the language's sets of flags in order. A failure is held against the source only if a
    /// program that is known to be good builds with the same flags.
    pub fn compile_with_best_flags(&mut self, source: &Source) -> Result<Result<(), CompileError>> {
        let language = &source.language;
        let mut probe_error = String::new();
        for flags in language.flag_choices() {
            let error = match self.compile_variants(source, flags)? {
                Err(error) if !error.is_over_a_limit => error,
                result => return Ok(result),
            };
            let probe = Source::from_text(&source.path, language, &language.probe)?;
            let spent = self.cpu;
            let tried = self.compile_variants(&probe, flags)?;
            self.cpu = spent;
            match tried {
                Ok(()) => return Ok(Err(error)),
                Err(error) => probe_error = error.message,
            }
        }
        let tool = self.toolchain.tool.display();
        Err(Diagnostic::harness_error(format!(
            "{tool} cannot build even a trivial {} program",
            language.name
        ))
        .detail(probe_error)
        .help("repair or reinstall the toolchain; `juror doctor` tests it"))
    }

    /// Tries each choice of files in each of the language's dialects. If none builds, returns the
    /// first error.
    fn compile_variants(
        &mut self,
        source: &Source,
        flags: &[String],
    ) -> Result<Result<(), CompileError>> {
        let language = &source.language;
        let mut first_error = None;
        for linked in &source.link_choices {
            let link_choices = vec![linked.clone()];
            let source = Source {
                link_choices,
                ..source.clone()
            };
            for dialect in language.dialects() {
                match self.compile_in_newest_standard(&source, &[dialect, flags].concat())? {
                    Err(error) if !error.is_over_a_limit => _ = first_error.get_or_insert(error),
                    result => return Ok(result),
                }
            }
        }
        Ok(first_error.map_or(Ok(()), Err))
    }

    /// Runs one build command, and leaves its products in the scratch folder.
    pub fn compile(
        &mut self,
        source: &Source,
        template: &CommandTemplate,
        flags: &[String],
    ) -> Result<Result<(), CompileError>> {
        self.instance.clear()?;
        let cache = self.runner.cache();
        write_files(source, &self.instance.scratch()).map_err(|error| cache.unwritable(&error))?;
        if let Some((files, recipe)) = self.primed.zip(source.language.primed.as_ref()) {
            compiler_cache::write_files(files, &self.instance.scratch(), &recipe.folder)
                .map_err(|error| cache.unwritable(&error))?;
        }
        if template.is_empty() {
            return Ok(Ok(()));
        }
        let flags: Vec<_> = flags
            .iter()
            .map(OsString::from)
            .chain(self.header_flag.clone())
            .collect();
        let command =
            template.fill(&source.placeholders(self.toolchain, ".".as_ref(), &flags, self.limits));
        let no_input = Content::from_bytes(b"");
        let execution = self
            .runner
            .cancel_token()
            .guard(&mut self.instance, |instance| {
                instance.run(&command, Run::new(&no_input, self.limits))
            })?;
        self.cpu += execution.usage.cpu;
        let mut output = execution
            .stderr
            .head(MAX_MESSAGE_BYTES)
            .map_err(content::unreadable)?;
        output.extend(
            execution
                .stdout
                .head(MAX_MESSAGE_BYTES)
                .map_err(content::unreadable)?,
        );
        let scratch = format!("{}/", text::name(self.instance.scratch_as_seen()));
        let output = text::printable(output).replace(&scratch, "");
        let Some(run_failure) = RunFailure::find(&execution, &self.limits, &[0]) else {
            self.warnings = output;
            return Ok(Ok(()));
        };
        if run_failure.may_be_host_fault() || output.contains(KILLED_FROM_OUTSIDE) {
            let message = format!(
                "the system killed the compiler while it built {}",
                text::path(&source.path)
            );
            return Err(Diagnostic::harness_error(message)
                .help("the machine is probably out of memory; use fewer jobs with -j"));
        }
        if self.disk_is_full() {
            return Err(cache.unwritable(&io::ErrorKind::StorageFull.into()));
        }
        let is_own_report = |line: &str| line.contains(FILE_TOO_LARGE) && line.contains("signal");
        if output.lines().any(is_own_report) {
            return Ok(Err(CompileError {
                message: format!(
                    "the program would be larger than juror's limit of {} for a compiler's files. An \
                     array with a starting value, as in `= {{1}}`, is stored whole in the program: \
                     leave that out, and set the values in `main`",
                    Size(self.limits.output)
                ),
                has_too_much_data: false,
                is_over_a_limit: true,
                output,
            }));
        }
        let mut lines: Vec<_> = output
            .trim_end()
            .lines()
            .take(MAX_MESSAGE_LINES)
            .map(|line| text::shorten(line, MAX_MESSAGE_LINE_LEN))
            .collect();
        if !matches!(run_failure, RunFailure::ExitCode(_)) || lines.is_empty() {
            lines.insert(0, format!("the compiler {run_failure}"));
        }
        Ok(Err(CompileError {
            message: lines.join("\n"),
            has_too_much_data: source
                .language
                .too_much_data
                .iter()
                .any(|phrase| output.contains(phrase)),
            is_over_a_limit: !run_failure.is_crash(),
            output,
        }))
    }

    /// Whether the scratch folder is on a disk that may have been too full for the build.
    fn disk_is_full(&self) -> bool {
        const MIN_FREE_BYTES: u64 = 32 << 20;
        let is_on_the_disk = self.runner.sandbox().mode() != crate::sandbox::Mode::Namespaces;
        let disk = rustix::fs::statvfs(self.instance.scratch());
        is_on_the_disk
            && disk.is_ok_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < MIN_FREE_BYTES)
    }

    /// Stores the regular files in a part of the scratch folder. Links are left behind, not followed.
    pub fn store(&self, key: Digest, part: &Path) -> Result<Lease> {
        let scratch = self.instance.scratch().join(part);
        if part
            .ancestors()
            .any(|folder| self.instance.scratch().join(folder).is_symlink())
        {
            return Err(content::unreadable(io::ErrorKind::NotADirectory.into()));
        }
        let walk = WalkDir::new(&scratch).min_depth(1).into_iter();
        let mut files: Vec<(PathBuf, Content)> = Vec::new();
        for entry in walk.filter_entry(|entry| !folder::is_junk(entry.file_name())) {
            let entry = entry.map_err(|error| content::unreadable(io::Error::other(error)))?;
            if entry.file_type().is_file() {
                files.push((
                    entry.relative_path().to_owned(),
                    Content::load(entry.path(), ReadMode::Raw)?,
                ));
            }
        }
        self.runner.cache().store(key, &files)
    }
}

/// Creates folders that anyone can write to, because the compiler may run as another user than
/// juror.
pub fn make_folders(scratch: &Path, path: &Path) -> io::Result<()> {
    let mut folder = scratch.to_owned();
    for name in path {
        folder.push(name);
        fs::create_dir_all(&folder)?;
        fs::set_permissions(&folder, Permissions::from_mode(0o777))?;
    }
    Ok(())
}

fn write_files(source: &Source, scratch: &Path) -> io::Result<()> {
    for SourceFile { name, content, .. } in &source.files {
        make_folders(scratch, name.parent().unwrap_or("".as_ref()))?;
        let file = File::create_new(scratch.join(name))?;
        let mode = if source.is_scripted() { 0o777 } else { 0o644 };
        file.set_permissions(Permissions::from_mode(mode))?;
        content.copy_to(&file)?;
    }
    Ok(())
}
