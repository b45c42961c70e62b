//! Starting a warm interpreter, and making sure that it started as a cold one would.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::path::Path;
use std::time::Duration;

use rustix::net::{AddressFamily, SocketFlags, SocketType};
use rustix::pipe::PipeFlags;

use super::message::WarmMessage;
use super::{COMMAND_LEN, ForkOrigin, WarmInterpreter};
use crate::sandbox::protocol::RunRequest;
use crate::sandbox::supervisor::launch::Launcher;
use crate::sandbox::supervisor::procfs::ProcessStats;
use crate::sandbox::supervisor::seccomp::Password;
use crate::sandbox::supervisor::{Step, StepResult};

/// A folder in the working folder, which holds our script until Python has read it.
const SCRIPT_FOLDER: &str = ".juror-warm";
/// Python's start runs code that it finds below this folder of `HOME`.
const USER_PACKAGES: &str = ".local";

impl WarmInterpreter {
    pub(super) fn start(
        launcher: &mut Launcher,
        request: &RunRequest,
        modules: &[String],
    ) -> StepResult<Self> {
        if Path::new(USER_PACKAGES).symlink_metadata().is_ok() {
            return Err("the working folder holds packages".into());
        }
        let folder = std::path::absolute(SCRIPT_FOLDER).step("finding the working folder")?;
        fs::create_dir(&folder).step("making the script's folder")?;
        let script = folder.join("sitecustomize.py");
        let started = fs::write(&script, include_str!("sitecustomize.py"))
            .step("writing the script")
            .and_then(|()| Self::start_with_script(launcher, request, modules, &folder));
        let _ = fs::remove_file(script);
        fs::remove_dir(folder).step("removing the script")?;
        started
    }

    fn start_with_script(
        launcher: &mut Launcher,
        request: &RunRequest,
        modules: &[String],
        folder: &Path,
    ) -> StepResult<Self> {
        let (streams, outputs) =
            stand_in_streams(request, launcher.password).step("making streams")?;
        let (forks, their_forks) = socket_pair().step("making a socket")?;
        let (runs, their_runs) = socket_pair().step("making a socket")?;
        let mut files = Vec::from(streams);
        files.extend([their_forks, their_runs].map(File::from));
        let variable = OsString::from_iter(["PYTHONPATH=".as_ref(), folder.as_os_str()]);
        let command = &request.command[..COMMAND_LEN];
        let pid = launcher.launch_interpreter(command, variable, request, &files)?;
        let mut interpreter = Self {
            origin: ForkOrigin {
                pid,
                cpu: Duration::ZERO,
                memory: 0,
            },
            forks,
            runs,
            their_runs: files.pop().expect("the socket is the last file"),
            address: 0,
            started_for: (request.memory, request.is_interactive),
        };
        drop(files);
        interpreter
            .prepare(launcher.password, modules)
            .step("warming the interpreter")?;
        if outputs.iter().any(has_bytes) {
            return Err("the interpreter printed something as it started".into());
        }
        Ok(interpreter)
    }

    fn prepare(&mut self, password: Password, modules: &[String]) -> io::Result<()> {
        self.address = self.receive_number()?;
        let mut message = WarmMessage::new(self.address, password);
        message.call(libc::SYS_prctl, &[libc::PR_SET_DUMPABLE as u64, 0]);
        let thread_id = [libc::PR_GET_TID_ADDRESS as u64, message.result_address()];
        message.call(libc::SYS_prctl, &thread_id);
        let modules = modules.iter().map(String::as_bytes);
        message.send(self.forks.as_fd(), modules, &[])?;
        self.origin.cpu = Duration::from_nanos(self.receive_number()?);
        self.origin.memory = ProcessStats::take(&[self.origin.pid]).memory;
        Ok(())
    }
}

/// Whether anything was written to a file or a pipe.
fn has_bytes(file: &File) -> bool {
    let is_empty = file.metadata().is_ok_and(|metadata| metadata.len() == 0);
    !is_empty || rustix::io::ioctl_fionread(file) != Ok(0)
}

fn socket_pair() -> rustix::io::Result<(OwnedFd, OwnedFd)> {
    let kind = SocketType::SEQPACKET;
    rustix::net::socketpair(AddressFamily::UNIX, kind, SocketFlags::CLOEXEC, None)
}

/// Empty standard streams of the same kind as a run's, since Python notes at its start whether each can
/// seek. Also returns handles on the two outputs.
fn stand_in_streams(
    request: &RunRequest,
    password: Password,
) -> io::Result<([File; 3], [File; 2])> {
    let stderr = memory_file(password)?;
    let [stdin, stdout, printed] = if request.is_interactive {
        let (stdin, _) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        let (printed, stdout) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        [stdin, stdout, printed].map(File::from)
    } else {
        let stdout = memory_file(password)?;
        [memory_file(password)?, stdout.try_clone()?, stdout]
    };
    Ok(([stdin, stdout, stderr.try_clone()?], [printed, stderr]))
}

fn memory_file(password: Password) -> io::Result<File> {
    let name = c"juror".as_ptr();
    let flags = libc::MFD_CLOEXEC;
    // SAFETY: the name is a C string, and the call ignores the arguments after the flags.
    match unsafe {
        libc::syscall(
            libc::SYS_memfd_create,
            name,
            flags,
            0_usize,
            0_usize,
            password.0,
        )
    } {
        // SAFETY: the descriptor is new, so nothing else owns it.
        number @ 0.. => Ok(unsafe { File::from_raw_fd(number as i32) }),
        _ => Err(io::Error::last_os_error()),
    }
}
