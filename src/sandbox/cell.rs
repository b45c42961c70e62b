//! juror's side of one supervisor.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::{MemfdFlags, RawDir, SeekFrom};

use super::protocol::{self, Inbox, Reply, Request, Setup};
use super::{Execution, Profile, Sandbox, roster};
use crate::content::Content;
use crate::diagnostic::{Diagnostic, Result};
use crate::folder;
use crate::limits::Limits;

/// One run of a program.
pub struct Launch<'a> {
    /// The absolute path of the executable, then its arguments.
    pub command: Vec<OsString>,
    /// Standard input, then files that the program finds at `/dev/fd/3`, `/dev/fd/4` and so on.
    /// It gets copies, so it can neither change the originals nor learn their names.
    pub stdin: &'a Content,
    pub files: &'a [&'a Content],
    pub limits: Limits,
    /// The CPU time at which to stop it: the limit or later.
    pub stop_at_cpu: Duration,
    pub turn: Turn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Shared,
    /// Waits for the sandbox's other runs to end, and holds off new ones.
    Alone,
}

pub struct Cell<'s> {
    sandbox: &'s Sandbox,
    socket: Arc<OwnedFd>,
    inbox: Inbox,
    scratch: OwnedFd,
    _folder: OwnFolder,
}

struct OwnFolder(PathBuf);

impl Drop for OwnFolder {
    fn drop(&mut self) {
        let _ = folder::remove(&self.0);
    }
}

impl<'s> Cell<'s> {
    /// The inner `Err` is the supervisor's account of why this mode does not work.
    pub(super) fn start(sandbox: &'s Sandbox, profile: &Profile) -> Result<Result<Self, String>> {
        let attempt = || -> io::Result<_> {
            let folder = OwnFolder(tempfile::tempdir_in(&sandbox.workshop)?.keep());
            let setup = Setup {
                mode: sandbox.mode,
                profile: profile.clone(),
                folder: folder.0.clone().into(),
            };
            let socket = roster::hire()?;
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
            Ok(Ok(Self {
                sandbox,
                socket,
                inbox,
                scratch: scratch.ok_or(io::ErrorKind::InvalidData)?,
                _folder: folder,
            }))
        };
        attempt().map_err(broken)
    }

    /// The program's working folder, as juror reaches it. A program may have planted links there.
    pub fn scratch(&self) -> PathBuf {
        format!("/proc/self/fd/{}/.", self.scratch.as_raw_fd()).into()
    }

    pub fn run(&mut self, launch: Launch) -> Result<Execution> {
        let program = PathBuf::from(&launch.command[0]);
        self.exchange(launch).map_err(broken)?.map_err(|why| {
            Diagnostic::harness(format!("cannot run {}: {why}", program.display()))
                .help("run `juror doctor` to see what works on this machine")
        })
    }

    fn exchange(&mut self, launch: Launch) -> io::Result<Result<Execution, String>> {
        let (stdin, stdout, stderr) = (copy_of(launch.stdin)?, memory_file()?, memory_file()?);
        let files = launch.files.iter().map(|content| copy_of(content));
        let files = files.collect::<io::Result<Vec<_>>>()?;
        let attached: Vec<_> = [&stdin, &stdout, &stderr]
            .into_iter()
            .chain(&files)
            .map(File::as_fd)
            .collect();
        let request = Request {
            command: launch.command,
            stop_at_cpu: launch.stop_at_cpu,
            wall: launch.limits.wall(),
            memory: launch.limits.memory,
            // One byte more shows a program that went past the limit from one that met it.
            file_size: launch.limits.output + 1,
        };

        let floor = &self.sandbox.floor;
        let turn = match launch.turn {
            Turn::Shared => (Some(floor.read()), None),
            Turn::Alone => (None, Some(floor.write())),
        };
        protocol::send(self.socket.as_fd(), &request, &attached)?;
        let (reply, _) = self.inbox.receive::<Reply>(self.socket.as_fd())?;
        drop(turn);

        Ok(match reply {
            Ok((ending, usage)) => Ok(Execution {
                ending,
                usage,
                stdout: Content::from_file(stdout)?,
                stderr: Content::from_file(stderr)?,
            }),
            Err(why) => Err(why),
        })
    }

    /// Removes whatever the last run left in the scratch folder.
    pub fn clear(&self) -> Result<()> {
        let attempt = || {
            rustix::fs::seek(&self.scratch, SeekFrom::Start(0))?;
            let mut buffer = [MaybeUninit::uninit(); 1024];
            let mut entries = RawDir::new(&self.scratch, &mut buffer);
            while let Some(entry) = entries.next() {
                if !matches!(entry?.file_name().to_bytes(), b"." | b"..") {
                    return folder::empty(&self.scratch());
                }
            }
            Ok(())
        };
        attempt().map_err(broken)
    }
}

fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create(c"juror", MemfdFlags::CLOEXEC)?.into())
}

fn copy_of(content: &Content) -> io::Result<File> {
    let mut file = memory_file()?;
    content.copy_to(&file)?;
    file.rewind()?;
    Ok(file)
}

fn broken(error: io::Error) -> Diagnostic {
    roster::yield_to_ending();
    let cause = match error.kind() {
        io::ErrorKind::UnexpectedEof => "its supervisor ended without a word".to_owned(),
        _ => error.to_string(),
    };
    Diagnostic::harness(format!("the sandbox failed: {cause}"))
        .help("check that there is free memory and disk space, then run `juror doctor`")
}
