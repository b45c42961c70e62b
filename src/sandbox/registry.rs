//! The supervisors that this process has started, so that none outlives it.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustix::net::{AddressFamily, Shutdown, SocketFlags, SocketType};

use super::protocol::SUPERVISOR;

struct Supervisor {
    process: Child,
    /// Dropping the instance closes this socket, which tells the supervisor to exit.
    socket: Weak<OwnedFd>,
}

static SUPERVISORS: Mutex<Vec<Supervisor>> = Mutex::new(Vec::new());

fn supervisors() -> MutexGuard<'static, Vec<Supervisor>> {
    SUPERVISORS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts a supervisor and returns the socket to it.
pub fn spawn_supervisor() -> io::Result<Arc<OwnedFd>> {
    let family = AddressFamily::UNIX;
    let kind = SocketType::SEQPACKET;
    let (ours, theirs) = rustix::net::socketpair(family, kind, SocketFlags::CLOEXEC, None)?;
    let ours = Arc::new(ours);
    let mut running = supervisors();
    running.retain_mut(|supervisor| matches!(supervisor.process.try_wait(), Ok(None)));
    let process = Command::new("/proc/self/exe")
        .arg0(SUPERVISOR)
        .env_clear()
        .current_dir("/")
        // Ctrl-C must reach juror alone: a supervisor that it killed could not clean up.
        .process_group(0)
        .stdin(theirs)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let socket = Arc::downgrade(&ours);
    running.push(Supervisor { process, socket });
    Ok(ours)
}

/// Waits for the supervisors whose instances were dropped. Taking down namespaces is slow, so
/// dropping an instance does not wait.
pub fn reap_supervisors() {
    supervisors().retain_mut(|supervisor| {
        supervisor.socket.strong_count() > 0 || supervisor.process.wait().is_err()
    });
}

/// Blocks forever if the process is exiting, so that a run which was killed for that reason is not
/// reported as a fault.
pub fn block_if_exiting() {
    drop(supervisors());
}

/// Kills every program and supervisor, and blocks new ones. Call it only just before the process
/// exits.
pub fn kill_all() {
    let mut running = supervisors();
    for socket in running.iter().filter_map(|entry| entry.socket.upgrade()) {
        let _ = rustix::net::shutdown(&socket, Shutdown::Both);
    }
    for supervisor in running.iter_mut() {
        let _ = supervisor.process.wait();
    }
    std::mem::forget(running);
}
