//! Compiling in the sandbox, and telling a fault of the source from a fault of the machine.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::command::Places;
use super::{Breach, Source, TOOL_SCRATCH, header};
use crate::cache::Lease;
use crate::content::{self, Content, Form};
use crate::diagnostic::{Diagnostic, Result};
use crate::digest::{Digest, Key};
use crate::harness::{Event, Harness};
use crate::language::Toolchain;
use crate::limits::{KIB, Limits};
use crate::sandbox::{Cell, Profile, Role, Run};
use crate::{folder, text};

const MESSAGE_BYTES: u64 = 16 * KIB;
const MESSAGE_LINES: usize = 40;
const MESSAGE_LINE_LENGTH: usize = 300;

/// What gcc says, also as Rust's linker, when one of its stages is killed.
const KILLED_FROM_OUTSIDE: &str = ": fatal error: Killed signal terminated program";

/// The source's own fault.
#[derive(Debug)]
pub struct CompileError {
    pub message: String,
    /// Whether the linker found the static arrays too large to address.
    pub has_too_much_data: bool,
    is_over_a_limit: bool,
}

pub fn key(harness: &Harness, toolchain: &Toolchain, source: &Source, limits: Limits) -> Digest {
    let mut key = Key::new("build");
    // An unconfined compiler can include files that the key knows nothing of.
    key.part(harness.sandbox.mode().name());
    key.setting(source.language)
        .setting(&(&toolchain.tool, &toolchain.linker, &toolchain.version))
        .part(toolchain.installed)
        .setting(&limits);
    key.setting(&source.entry).setting(&source.compiled);
    for (name, content) in &source.files {
        key.setting(name).part(content.digest());
    }
    key.finish()
}

pub fn build(
    harness: &Harness,
    toolchain: &Toolchain,
    source: &Source,
    limits: Limits,
) -> Result<Result<(Digest, Lease), CompileError>> {
    let key = key(harness, toolchain, source, limits);
    let lock = harness.lock_for(key);
    let _building = lock.lock().unwrap();
    if let Some(files) = harness.cache.lease(key) {
        return Ok(Ok((key, files)));
    }
    // A bundled problem is unpacked below a numbered folder in the session.
    let unpacked = source.path.strip_prefix(harness.cache.session());
    let name = unpacked.map_or_else(
        |_| text::path(&source.path),
        |path| text::name(PathBuf::from_iter(path.iter().skip(1))),
    );
    (harness.listener)(Event::Building(&name));
    let header = header::precompiled(harness, toolchain, source);
    let mut compiler = Compiler::start(harness, toolchain, limits, header.as_ref())?;
    Ok(match compiler.compile_with_best_flags(source)? {
        Ok(()) => Ok((key, compiler.store(key)?)),
        Err(error) => Err(error),
    })
}

pub struct Compiler<'a> {
    harness: &'a Harness<'a>,
    toolchain: &'a Toolchain,
    limits: Limits,
    header_flag: Option<OsString>,
    cell: Cell<'a>,
}

impl<'a> Compiler<'a> {
    pub fn start(
        harness: &'a Harness<'a>,
        toolchain: &'a Toolchain,
        limits: Limits,
        header: Option<&Lease>,
    ) -> Result<Self> {
        let header = header.map(Lease::folder);
        let mut readable = toolchain.readable.clone();
        readable.extend(header.map(Path::to_owned));
        let profile = Profile {
            role: Role::Tool,
            readable,
            environment: toolchain.environment.clone(),
            scratch_bytes: TOOL_SCRATCH,
        };
        Ok(Self {
            harness,
            toolchain,
            limits: harness.scaled(limits),
            header_flag: header
                .map(|folder| ["-I".as_ref(), folder.as_os_str()].into_iter().collect()),
            cell: harness.sandbox.cell(&profile)?,
        })
    }

    /// Tries the language's sets of flags in order. A failure is held against the source only if a
    /// program that is known to be good builds with the same flags.
    fn compile_with_best_flags(&mut self, source: &Source) -> Result<Result<(), CompileError>> {
        let language = source.language;
        let probe = Content::from_bytes(language.probe.as_bytes());
        let probe = Source::from_content(&source.path, language, probe);
        let mut complaint = String::new();
        for flags in &language.flags {
            let error = match self.compile(source, &language.build, flags)? {
                Err(error) if !error.is_over_a_limit => error,
                settled => return Ok(settled),
            };
            match self.compile(&probe, &language.build, flags)? {
                Ok(()) => return Ok(Err(error)),
                Err(error) => complaint = error.message,
            }
        }
        let tool = self.toolchain.tool.display();
        Err(Diagnostic::harness(format!(
            "{tool} cannot build even a trivial {} program",
            language.name
        ))
        .detail(complaint)
        .help("repair or reinstall the toolchain; `juror doctor` tests it"))
    }

    /// Leaves what was made in the scratch folder.
    pub fn compile(
        &mut self,
        source: &Source,
        template: &[String],
        flags: &[String],
    ) -> Result<Result<(), CompileError>> {
        self.cell.clear()?;
        let cache = self.harness.cache;
        lay_out(source, &self.cell.scratch()).map_err(|error| cache.unwritable(&error))?;
        let flags: Vec<_> = flags
            .iter()
            .map(OsString::from)
            .chain(self.header_flag.clone())
            .collect();
        let command = Places::new(self.toolchain, source, ".".as_ref()).fill(template, &flags);
        let execution = self
            .cell
            .run(&command, Run::new(&Content::from_bytes(b""), self.limits))?;
        let Some(breach) = Breach::find(&execution, &self.limits, &[0]) else {
            return Ok(Ok(()));
        };

        let mut said = execution
            .stderr
            .head(MESSAGE_BYTES)
            .map_err(content::unreadable)?;
        said.extend(
            execution
                .stdout
                .head(MESSAGE_BYTES)
                .map_err(content::unreadable)?,
        );
        let said = text::printable(said);
        if breach.may_be_the_machines_doing() || said.contains(KILLED_FROM_OUTSIDE) {
            let message = format!(
                "the system killed the compiler while it built {}",
                text::path(&source.path)
            );
            return Err(Diagnostic::harness(message)
                .help("the machine is probably out of memory; use fewer jobs with -j"));
        }
        if self.disk_is_full() {
            return Err(cache.unwritable(&io::ErrorKind::StorageFull.into()));
        }
        let mut lines: Vec<_> = (said.trim_end().lines().take(MESSAGE_LINES))
            .map(|line| text::shorten(&source.restore_names(line), MESSAGE_LINE_LENGTH))
            .collect();
        if !matches!(breach, Breach::ExitCode(_)) || lines.is_empty() {
            lines.insert(0, format!("the compiler {breach}"));
        }
        Ok(Err(CompileError {
            message: lines.join("\n"),
            has_too_much_data: (source.language.too_much_data.iter())
                .any(|phrase| said.contains(phrase)),
            is_over_a_limit: !breach.is_crash(),
        }))
    }

    /// Whether the scratch folder is on a disk that may have been too full for the build.
    fn disk_is_full(&self) -> bool {
        const ENOUGH: u64 = 32 << 20;
        let is_on_the_disk = self.harness.sandbox.mode() != crate::sandbox::Mode::Namespaces;
        let disk = rustix::fs::statvfs(self.cell.scratch());
        is_on_the_disk
            && disk.is_ok_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < ENOUGH)
    }

    /// Stores the regular files in the scratch folder. Links are left behind, not followed.
    pub fn store(&self, key: Digest) -> Result<Lease> {
        let scratch = self.cell.scratch();
        let walk = WalkDir::new(&scratch).min_depth(1).into_iter();
        let mut files: Vec<(PathBuf, Content)> = Vec::new();
        for entry in walk.filter_entry(|entry| !folder::is_litter(entry.file_name())) {
            let entry = entry.map_err(|error| content::unreadable(io::Error::other(error)))?;
            if entry.file_type().is_file() {
                files.push((
                    entry.relative_path().to_owned(),
                    Content::load(entry.path(), Form::Raw)?,
                ));
            }
        }
        self.harness.cache.store(key, &files)
    }
}

/// The compiler may run as another user than juror, whatever juror's umask.
fn lay_out(source: &Source, scratch: &Path) -> io::Result<()> {
    for (name, content) in &source.files {
        let folders = name
            .ancestors()
            .skip(1)
            .filter(|folder| *folder != Path::new(""));
        for folder in folders.collect::<Vec<_>>().into_iter().rev() {
            fs::create_dir_all(scratch.join(folder))?;
            fs::set_permissions(scratch.join(folder), Permissions::from_mode(0o777))?;
        }
        let file = File::create_new(scratch.join(name))?;
        file.set_permissions(Permissions::from_mode(0o644))?;
        content.copy_to(&file)?;
    }
    Ok(())
}
