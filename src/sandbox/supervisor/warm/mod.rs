//! A warm interpreter: Python, started once and stopped just before it opens the program. Each run is
//! a fork of it. `sitecustomize.py` is the interpreter's side.
//!
//! The interpreter runs none of the program's code, and gets none of a run's files or arguments. A
//! fork is the supervisor's child and not the interpreter's, so it is watched and reaped like any run.
//! It holds the password until the last step of its set-up, which seals it.

mod message;
mod start;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::RecvFlags;
use rustix::process::{Pid, Signal, WaitOptions};

use super::launch::{Launcher, Running};
use super::{Step, StepResult, seccomp};
use crate::sandbox::execution::Usage;
use crate::sandbox::protocol::RunRequest;
use crate::sandbox::{Ending, Mode};
use message::WarmMessage;

/// The interpreter and the program's file. The rest of a command are the arguments of one run.
const COMMAND_LEN: usize = 2;
const REPLY_TIMEOUT: Duration = Duration::from_secs(10);
/// The exit code of a fork that could not confine itself. It sends the reason first.
const SETUP_FAILED: i32 = 127;

/// What a run inherits from the interpreter that it is a fork of.
#[derive(Clone, Copy)]
pub struct ForkOrigin {
    pub pid: Pid,
    /// The CPU time that Python's start and the preloaded imports took.
    pub cpu: Duration,
    pub memory: u64,
}

/// Starts runs as forks where it can, and cold where it cannot.
pub struct WarmLauncher {
    launcher: Launcher,
    /// The modules to preload. `None` if every run must start cold.
    modules: Option<Vec<String>>,
    interpreter: Option<WarmInterpreter>,
}

impl WarmLauncher {
    pub fn new(launcher: Launcher, modules: Option<Vec<String>>) -> Self {
        Self {
            modules: modules.filter(|_| launcher.mode != Mode::Unconfined),
            launcher,
            interpreter: None,
        }
    }

    pub fn launch(&mut self, request: &RunRequest, files: &[File]) -> StepResult<Running> {
        self.interpreter
            .take_if(|interpreter| !interpreter.fits(request));
        if let Some(modules) = self.modules.as_ref().filter(|_| !request.is_cold) {
            let interpreter = match self.interpreter.take() {
                Some(interpreter) => Ok(interpreter),
                None => WarmInterpreter::start(&mut self.launcher, request, modules),
            };
            let forked = interpreter.and_then(|interpreter| {
                let started = Instant::now();
                let pid = interpreter.fork(&self.launcher).step("forking")?;
                Ok((interpreter, pid, started))
            });
            match forked {
                Ok((interpreter, pid, started)) => {
                    let interpreter = self.interpreter.insert(interpreter);
                    let failure = interpreter.hand_over(&self.launcher, pid, request, files);
                    if failure.is_err() {
                        let _ = rustix::process::kill_process(pid, Signal::KILL);
                    }
                    return Ok(Running {
                        pid,
                        started,
                        stack_limit: self.launcher.stack_limit(request),
                        failure: failure.err(),
                        origin: Some(interpreter.origin),
                    });
                }
                // A cold start does the same, or shows what is wrong with the toolchain.
                Err(_) => self.modules = None,
            }
        }
        self.launcher.launch(request, files)
    }

    /// Fails if a run ended in its set-up, which is not the program's doing.
    pub fn confirm(&mut self, ended: StepResult<(Ending, Usage)>) -> StepResult<(Ending, Usage)> {
        let is_plain_end = matches!(ended, Ok((Ending::Exited(code), _)) if code != SETUP_FAILED);
        let Some(interpreter) = self.interpreter.as_ref().filter(|_| !is_plain_end) else {
            return ended;
        };
        let mut reason = [0; 256];
        match rustix::net::recv(&interpreter.runs, &mut reason, RecvFlags::DONTWAIT) {
            Ok((length @ 1.., _)) => {
                let reason = String::from_utf8_lossy(&reason[..length]).into_owned();
                self.interpreter = None;
                Err(format!("confining a fork of the interpreter: {reason}"))
            }
            _ => {
                // A fork that was killed early leaves its files behind, and the next must not get them.
                self.interpreter
                    .take_if(|interpreter| interpreter.has_unread_run());
                ended
            }
        }
    }
}

struct WarmInterpreter {
    origin: ForkOrigin,
    /// The socket that the interpreter reads.
    forks: OwnedFd,
    /// The socket that each fork reads once.
    runs: OwnedFd,
    /// The forks' end of `runs`.
    their_runs: File,
    /// The address of the interpreter's buffer for messages.
    address: u64,
    /// The memory limit and the kind of streams that it was started for. Both shape a start.
    started_for: (u64, bool),
}

impl WarmInterpreter {
    fn fits(&self, request: &RunRequest) -> bool {
        !request.is_cold && self.started_for == (request.memory, request.is_interactive)
    }

    fn has_unread_run(&self) -> bool {
        rustix::io::ioctl_fionread(&self.their_runs) != Ok(0)
    }

    fn fork(&self, launcher: &Launcher) -> io::Result<Pid> {
        let mut message = WarmMessage::new(self.address, launcher.password);
        let flags = libc::CLONE_PARENT | libc::SIGCHLD;
        message.call(libc::SYS_clone, &[flags as u64]);
        message.send(self.forks.as_fd(), [], &[])?;
        Pid::from_raw(self.receive_number()? as i32).ok_or(io::ErrorKind::InvalidData.into())
    }

    /// Sends a new fork its files and arguments, and the steps that a cold start takes before exec.
    fn hand_over(
        &self,
        launcher: &Launcher,
        pid: Pid,
        request: &RunRequest,
        files: &[File],
    ) -> StepResult<()> {
        let mut message = WarmMessage::new(self.address, launcher.password);
        let mut attached = Vec::from_iter(files.iter().map(File::as_raw_fd));
        message.call(libc::SYS_setpgid, &[]);
        let death_signal = [libc::PR_SET_PDEATHSIG, libc::SIGKILL];
        message.call(libc::SYS_prctl, &death_signal.map(|value| value as u64));
        message.call(libc::SYS_prctl, &[libc::PR_SET_DUMPABLE as u64, 1]);
        let limit = message.data([request.file_size; 2]);
        let resource = libc::RLIMIT_FSIZE as u64;
        message.call(libc::SYS_prlimit64, &[0, resource, limit]);
        let rules = launcher.landlock_rules.as_ref();
        let ruleset = rules.map(|rules| rules.ruleset_for(pid)).transpose()?;
        if let Some(ruleset) = &ruleset {
            let number = attached.len() as u64;
            attached.push(ruleset.as_raw_fd());
            message.call(libc::SYS_landlock_restrict_self, &[number]);
            message.call(libc::SYS_close, &[number]);
        }
        let seal = seccomp::seal(launcher.mode, launcher.password, pid, Some(self.origin.pid))?;
        let instructions = message.data(seal.iter().map(seccomp::instruction_bits));
        let program = message.data([seal.len() as u64, instructions]);
        let mode = libc::SECCOMP_SET_MODE_FILTER.into();
        message.call(libc::SYS_seccomp, &[mode, seccomp::FLAGS, program]);
        let arguments = request.command[COMMAND_LEN..].iter();
        let arguments = arguments.map(|argument| argument.as_bytes());
        message
            .send(self.runs.as_fd(), arguments, &attached)
            .step("passing the files")
    }

    fn receive_number(&self) -> io::Result<u64> {
        let deadline = Instant::now() + REPLY_TIMEOUT;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let left = Timespec::try_from(left).map_err(io::Error::other)?;
            let mut socket = [PollFd::new(&self.forks, PollFlags::IN)];
            match rustix::event::poll(&mut socket, Some(&left)) {
                Err(Errno::INTR) => {}
                Ok(1) => break,
                _ => return Err(io::ErrorKind::TimedOut.into()),
            }
        }
        let mut digits = [0; 24];
        let length = rustix::io::read(&self.forks, &mut digits)?;
        let digits = String::from_utf8_lossy(&digits[..length]);
        digits.parse().map_err(io::Error::other)
    }
}

impl Drop for WarmInterpreter {
    fn drop(&mut self) {
        let pid = self.origin.pid;
        let _ = rustix::process::kill_process(pid, Signal::KILL);
        let _ = retry_on_intr(|| rustix::process::waitpid(Some(pid), WaitOptions::empty()));
    }
}
