//! The messages between juror and a supervisor: one packet each, with files attached.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::execution::{Ending, Usage};
use super::{Mode, Profile};

/// The `argv[0]` that makes this executable a supervisor.
pub const SUPERVISOR: &str = "juror-supervisor";
/// Where the scratch folder is, in namespaces.
pub const SCRATCH: &str = "/scratch";
pub const TMP: &str = "/tmp";
/// The most files that a program can be started with, the three standard ones included.
pub const MAX_FILES: usize = 8;
const MAX_BYTES: usize = 128 * 1024;

/// The first message. The answer is a `Result<(), String>`, with the writable folders attached.
#[derive(Serialize, Deserialize)]
pub struct InstanceConfig {
    pub mode: Mode,
    pub profile: Profile,
    /// An empty folder that the instance owns.
    pub folder: OsString,
}

/// `Some` starts a run. `None` stops the current run, and is ignored if that has just ended.
pub type SupervisorCommand = Option<RunRequest>;

/// One run, or a few. The files attached become the program's descriptors 0, 1, 2 and so on.
#[derive(Serialize, Deserialize)]
pub struct RunRequest {
    pub command: Vec<OsString>,
    pub stop_at_cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
    pub file_size: u64,
    /// Inputs for further runs, which continue while runs are quick and succeed. This saves a tiny
    /// case the round trip to juror, which costs a third as much as the run. Each item holds
    /// standard input, and then the files after standard error.
    pub further_inputs: Vec<Vec<Vec<u8>>>,
    /// The exit code after which the next of `further_inputs` is run.
    pub success_exit: i32,
    /// Whether the streams are pipes, and the supervisor reports the program's activity at each
    /// tick.
    pub is_interactive: bool,
    pub is_cold: bool,
}

/// The runs of one request. The last one's output is in the attached files.
#[derive(Serialize, Deserialize)]
pub struct Runs {
    /// The usage and standard output of each run before the last. These runs succeeded and left
    /// nothing else behind.
    pub earlier_runs: Vec<(Usage, Vec<u8>)>,
    pub last: (Ending, Usage),
}

/// What a program in an interaction is doing.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Activity {
    /// The total time for which the program was running or ready to run.
    pub busy: Duration,
    /// How long the program has been waiting, if it is waiting now.
    pub quiet: Option<Duration>,
    /// Whether it is waiting for a timer, and not for input.
    pub is_sleeping: bool,
}

#[derive(Serialize, Deserialize)]
pub enum SupervisorEvent {
    Tick(Activity),
    Over(Runs),
}

/// `Err` says why the program could not be started or watched.
pub type SupervisorReply = Result<SupervisorEvent, String>;

pub fn send(socket: BorrowedFd, message: &impl Serialize, files: &[BorrowedFd]) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    if bytes.len() > MAX_BYTES {
        return Err(io::ErrorKind::ArgumentListTooLong.into());
    }
    // A confined supervisor may not call sendmsg. It sends no files after the setup.
    if files.is_empty() {
        retry_on_intr(|| rustix::net::send(socket, &bytes, SendFlags::NOSIGNAL))?;
        return Ok(());
    }
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FILES))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    if !attached.push(SendAncillaryMessage::ScmRights(files)) {
        return Err(io::ErrorKind::ArgumentListTooLong.into());
    }
    let packet = [IoSlice::new(&bytes)];
    retry_on_intr(|| rustix::net::sendmsg(socket, &packet, &mut attached, SendFlags::NOSIGNAL))?;
    Ok(())
}

pub struct Inbox(Vec<u8>);

impl Inbox {
    pub fn new() -> Self {
        Self(vec![0; MAX_BYTES])
    }

    /// The next message and its files; `UnexpectedEof` once the other side has gone.
    pub fn receive<T: DeserializeOwned>(
        &mut self,
        socket: BorrowedFd,
    ) -> io::Result<(T, Vec<OwnedFd>)> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FILES))];
        let mut attached = RecvAncillaryBuffer::new(&mut space);
        let mut packet = [IoSliceMut::new(&mut self.0)];
        let received = retry_on_intr(|| {
            rustix::net::recvmsg(socket, &mut packet, &mut attached, RecvFlags::CMSG_CLOEXEC)
        })?;
        if received.bytes == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if received.flags.contains(rustix::net::ReturnFlags::CTRUNC) {
            return Err(rustix::io::Errno::MFILE.into());
        }
        let mut files = Vec::new();
        for message in attached.drain() {
            if let RecvAncillaryMessage::ScmRights(rights) = message {
                files.extend(rights);
            }
        }
        let message = postcard::from_bytes(&self.0[..received.bytes]).map_err(io::Error::other)?;
        Ok((message, files))
    }
}

/// Paths as bytes: serde's own form refuses one that is not UTF-8.
pub mod paths {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(paths: &[PathBuf], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(paths.iter().map(|path| path.as_os_str()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
        let paths = Vec::<OsString>::deserialize(from)?;
        Ok(paths.into_iter().map(PathBuf::from).collect())
    }
}
