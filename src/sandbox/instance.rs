//! juror's side of one supervisor.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::{MemfdFlags, SealFlags};

use super::protocol::{
    self, Inbox, InstanceConfig, RunRequest, Runs, SupervisorCommand, SupervisorEvent,
    SupervisorReply,
};
use super::{Ending, Execution, Mode, Profile, Sandbox, registry};
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder;
use crate::support::limits::Limits;

/// One run of a program.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub arguments: &'a [String],
    /// The program gets a copy, so it can neither change the original nor learn its name.
    pub stdin: &'a Content,
    /// Likewise, and found at `/dev/fd/3`, `/dev/fd/4` and so on.
    pub files: &'a [&'a Content],
    pub limits: Limits,
    /// The CPU time at which to stop it: the limit or later.
    pub stop_at_cpu: Duration,
    pub scheduling: Scheduling,
    /// The exit code after which a series goes on.
    pub success_exit: i32,
}

impl<'a> Run<'a> {
    pub fn new(stdin: &'a Content, limits: Limits) -> Self {
        Self {
            arguments: &[],
            stdin,
            files: &[],
            limits,
            stop_at_cpu: limits.time,
            scheduling: Scheduling::Shared,
            success_exit: 0,
        }
    }

    pub(super) fn request(&self, command: &[OsString]) -> RunRequest {
        let arguments = self.arguments.iter().map(OsString::from);
        RunRequest {
            command: command.iter().cloned().chain(arguments).collect(),
            stop_at_cpu: self.stop_at_cpu,
            wall: self.limits.wall(),
            memory: self.limits.memory,
            // One byte more tells a program that went past the limit from one that met it.
            file_size: self.limits.output + 1,
            further_inputs: Vec::new(),
            success_exit: self.success_exit,
            is_interactive: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheduling {
    Shared,
    /// Waits for the sandbox's other runs to end, and holds off new ones.
    Alone,
}

pub struct SandboxInstance {
    pub(super) sandbox: Arc<Sandbox>,
    link: SupervisorLink,
}

/// A cell, apart from the sandbox that may keep it.
pub(super) struct SupervisorLink {
    pub(super) profile: Profile,
    socket: Arc<OwnedFd>,
    inbox: Inbox,
    scratch: File,
    folder: TempFolder,
}

struct TempFolder(PathBuf);

impl Drop for TempFolder {
    fn drop(&mut self) {
        let _ = folder::remove(&self.0);
    }
}

impl SupervisorLink {
    /// The inner `Err` is the supervisor's account of why this mode does not work.
    pub(super) fn start(sandbox: &Sandbox, profile: &Profile) -> Result<Result<Self, String>> {
        let attempt = || -> io::Result<_> {
            let folder = TempFolder(tempfile::tempdir_in(&sandbox.work_root)?.keep());
            let setup = InstanceConfig {
                mode: sandbox.mode,
                profile: profile.clone(),
                folder: folder.0.clone().into(),
            };
            let socket = registry::spawn_supervisor()?;
            let mut inbox = Inbox::new();
            protocol::send(socket.as_fd(), &setup, &[])?;
            let mut scratch = None;
            // Once with the scratch folder, and once more when seccomp is in force.
            for _ in 0..2 {
                let (answer, mut files) = inbox.receive::<Result<(), String>>(socket.as_fd())?;
                if let Err(why) = answer {
                    return Ok(Err(why));
                }
                scratch = scratch.or(files.pop());
            }
            let link = Self {
                profile: setup.profile,
                socket,
                inbox,
                scratch: scratch.ok_or(io::ErrorKind::InvalidData)?.into(),
                folder,
            };
            Ok(Ok(link))
        };
        attempt().map_err(broken)
    }
}

impl SandboxInstance {
    pub(super) fn new(sandbox: Arc<Sandbox>, link: SupervisorLink) -> Self {
        Self { sandbox, link }
    }

    /// Leaves the cell for whoever next asks for its profile, which spares them starting one.
    pub fn release(self) {
        if self.clear().is_ok() {
            self.sandbox.keep(self.link);
        }
    }

    /// The program's working folder, as juror reaches it. A program may have planted links there.
    pub fn scratch(&self) -> PathBuf {
        format!("/proc/self/fd/{}/.", self.link.scratch.as_raw_fd()).into()
    }

    /// The same folder, as the program knows it.
    pub fn scratch_as_seen(&self) -> &Path {
        match self.sandbox.mode {
            Mode::Namespaces => Path::new(protocol::SCRATCH),
            _ => &self.link.folder.0,
        }
    }

    /// `command` starts with the absolute path of the executable.
    pub fn run(&mut self, command: &[OsString], run: Run) -> Result<Execution> {
        Ok(self.run_series(command, run, &[])?.remove(0))
    }

    /// The run, then the same run on as many of `further_inputs` as can be done in one go: perhaps
    /// none. Each has standard input and then the run's `files`, and starts afresh.
    pub fn run_series(
        &mut self,
        command: &[OsString],
        run: Run,
        further_inputs: &[Vec<&Content>],
    ) -> Result<Vec<Execution>> {
        // An earlier run's output is passed on sealed, so the next input cannot take its place.
        let mut own = [&run.stdin].into_iter().chain(run.files);
        let can_go_on = own.all(|content| content.open_file().is_none());
        let tiny = |inputs: &Vec<&Content>| {
            inputs
                .iter()
                .map(|input| input.inline().map(Vec::from))
                .collect()
        };
        let further_inputs = further_inputs.iter().take_while(|_| can_go_on);
        let request = RunRequest {
            further_inputs: further_inputs.map_while(tiny).collect(),
            ..run.request(command)
        };
        self.exchange(request, run)
            .map_err(broken)?
            .map_err(|why| cannot_run(command, &why))
    }

    pub(super) fn socket(&self) -> BorrowedFd<'_> {
        self.link.socket.as_fd()
    }

    pub(super) fn order(&self, order: &SupervisorCommand, files: &[BorrowedFd]) -> io::Result<()> {
        protocol::send(self.socket(), order, files)
    }

    pub(super) fn hear(&mut self) -> io::Result<SupervisorReply> {
        Ok(self.link.inbox.receive(self.link.socket.as_fd())?.0)
    }

    pub(super) fn shared_socket(&self) -> Arc<OwnedFd> {
        Arc::clone(&self.link.socket)
    }

    fn exchange(
        &mut self,
        request: RunRequest,
        run: Run,
    ) -> io::Result<Result<Vec<Execution>, String>> {
        let stdin = copy_of(run.stdin)?;
        let stdout = memory_file()?;
        let stderr = memory_file()?;
        let files = run.files.iter().map(|content| copy_of(content));
        let files = files.collect::<io::Result<Vec<_>>>()?;
        let attached: Vec<_> = [&stdin, &stdout, &stderr]
            .into_iter()
            .chain(&files)
            .map(File::as_fd)
            .collect();

        let sandbox = Arc::clone(&self.sandbox);
        let slot = sandbox.wait_for_slot(run.scheduling);
        self.order(&Some(request), &attached)?;
        let reply = self.hear()?;
        drop(slot);

        let Runs {
            uneventful,
            last: (ending, usage),
        } = match reply {
            Ok(SupervisorEvent::Over(runs)) => runs,
            Ok(SupervisorEvent::Tick(_)) => return Err(io::ErrorKind::InvalidData.into()),
            Err(why) => return Ok(Err(why)),
        };
        let nothing = Content::from_bytes(b"");
        let earlier = uneventful.iter().map(|(usage, stdout)| Execution {
            ending: Ending::Exited(run.success_exit),
            usage: *usage,
            stdout: Content::from_bytes(stdout),
            stderr: nothing.clone(),
        });
        let last = Execution {
            ending,
            usage,
            stdout: Content::from_file(stdout)?,
            stderr: Content::from_file(stderr)?,
        };
        Ok(Ok(earlier.chain([last]).collect()))
    }

    /// Removes whatever the last run left in the scratch folder.
    pub fn clear(&self) -> Result<()> {
        if folder::is_empty(&self.link.scratch).map_err(broken)? {
            return Ok(());
        }
        folder::empty(&self.scratch()).map_err(broken)
    }
}

pub(super) fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create(c"juror", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

fn copy_of(content: &Content) -> io::Result<File> {
    // An earlier run's output can be shared as it is, once nobody can change it.
    let seals = SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK;
    if let Some(output) = content
        .open_file()
        .filter(|file| rustix::fs::fcntl_add_seals(file, seals).is_ok())
    {
        return File::open(format!("/proc/self/fd/{}", output.as_raw_fd()));
    }
    let mut file = memory_file()?;
    content.copy_to(&file)?;
    file.rewind()?;
    Ok(file)
}

pub(super) fn cannot_run(command: &[OsString], why: &str) -> Diagnostic {
    Diagnostic::harness_error(format!("cannot run {}: {why}", command[0].display()))
        .help("run `juror doctor` to see what works on this machine")
}

pub(super) fn broken(error: io::Error) -> Diagnostic {
    registry::block_if_exiting();
    let cause = match error.kind() {
        io::ErrorKind::UnexpectedEof => "its supervisor ended without a word".to_owned(),
        _ => error.to_string(),
    };
    Diagnostic::harness_error(format!("the sandbox failed: {cause}"))
        .help("check that there is free memory and disk space, then run `juror doctor`")
}
