//! The supervisor: a single-threaded process that confines itself, then starts and watches one
//! program at a time.

mod footprint;
mod idle;
mod landlock;
mod launch;
mod namespaces;
mod private_tmp;
mod procfs;
mod seccomp;
mod series;
mod ticker;
mod warm;
mod watch;

use std::convert::Infallible;
use std::ffi::OsString;
use std::fmt::Display;
use std::fs::File;
use std::os::fd::{BorrowedFd, IntoRawFd};
use std::path::PathBuf;
use std::process::exit;

use rustix::process::{DumpableBehavior, Pid, Resource, Rlimit, WaitOptions};
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::protocol::{
    self, Inbox, InstanceConfig, MAX_FILES, Runs, SUPERVISOR, SupervisorCommand, SupervisorEvent,
};
use super::writable::WritableFolders;
use super::{INHERITED_LIMITS, Mode, Role};
use footprint::Footprint;
use launch::Launcher;
use ticker::Ticker;
use warm::WarmLauncher;

/// `Err` says which step failed and why.
type StepResult<T> = Result<T, String>;

trait Step<T> {
    fn step(self, what: impl Display) -> StepResult<T>;
}

impl<T, E: Display> Step<T> for Result<T, E> {
    fn step(self, what: impl Display) -> StepResult<T> {
        self.map_err(|error| format!("{what}: {error}"))
    }
}

/// Acts as a supervisor, and never returns, if this process was started as one.
pub fn supervise_if_asked() {
    if std::env::args_os()
        .next()
        .is_none_or(|name| name != SUPERVISOR)
    {
        return;
    }
    let socket = rustix::stdio::stdin();
    let Err(why) = serve(socket);
    // Sending fails if the cause is that juror has closed the socket.
    let _ = protocol::send(socket, &StepResult::<()>::Err(why), &[]);
    exit(0)
}

fn serve(socket: BorrowedFd) -> StepResult<Infallible> {
    let mut inbox = Inbox::new();
    reset_inherited_state()?;
    let (setup, _) = inbox
        .receive::<InstanceConfig>(socket)
        .step("reading the setup")?;
    let (launcher, folders) = confine(socket, &setup)?;
    let mut launcher = WarmLauncher::new(launcher, setup.profile.warm_modules.clone());
    protocol::send(socket, &StepResult::Ok(()), &[]).step("answering")?;
    loop {
        let (command, files) = inbox
            .receive::<SupervisorCommand>(socket)
            .step("reading a request")?;
        let Some(request) = command else { continue };
        let files: Vec<_> = files.into_iter().map(File::from).collect();
        let ticker = Ticker::start();
        let reply = if request.is_interactive {
            let running = launcher.launch(&request, &files);
            // Closing these copies lets juror notice when the program closes its output.
            drop(files);
            let last = running
                .and_then(|running| watch::watch(running, &request, &setup, socket, &ticker));
            launcher.confirm(last).map(|last| {
                SupervisorEvent::Over(Runs {
                    earlier_runs: Vec::new(),
                    last,
                })
            })
        } else {
            series::run(&request, &files, &folders, || {
                let running = launcher.launch(&request, &files)?;
                launcher.confirm(watch::watch(running, &request, &setup, socket, &ticker))
            })
        };
        drop(ticker);
        protocol::send(socket, &reply, &[]).step("answering")?;
    }
}

/// Confines this process. Returns the launcher for programs, and the folders that they can write to.
fn confine(socket: BorrowedFd, setup: &InstanceConfig) -> StepResult<(Launcher, WritableFolders)> {
    limit_resources(setup.profile.role)?;
    let privilege = (setup.mode == Mode::Namespaces)
        .then(namespaces::unshare)
        .transpose()?;
    continue_in_child()?;
    let footprint = Footprint::prepare();
    let scratch = match privilege {
        Some(privilege) => namespaces::build_root(setup, privilege)?,
        None => {
            rustix::process::set_child_subreaper(Some(Pid::INIT)).step("becoming a subreaper")?;
            PathBuf::from(&setup.folder)
        }
    };
    // Without a controlling terminal, a program cannot reach the user's.
    rustix::process::setsid().step("leaving the terminal")?;
    std::env::set_current_dir(&scratch).step("entering the scratch folder")?;
    let open_folders = || {
        let tmp = privilege.map(|_| File::open(protocol::TMP)).transpose()?;
        WritableFolders::new(File::open(".")?, tmp)
    };
    let folders = open_folders().step("opening the scratch folder")?;
    protocol::send(socket, &StepResult::Ok(()), &folders.handles()).step("answering")?;

    let mut environment = setup.profile.environment.clone();
    for name in ["HOME=", "TMPDIR="] {
        let sets_variable = |pair: &OsString| pair.as_encoded_bytes().starts_with(name.as_bytes());
        if !environment.iter().any(sets_variable) {
            environment.push(OsString::from_iter([name.as_ref(), scratch.as_os_str()]));
        }
    }
    let landlock_rules = match setup.mode {
        Mode::Landlock(version) => Some(landlock::LandlockRules::new(
            version,
            &setup.profile,
            &scratch,
        )?),
        _ => None,
    };
    let password = seccomp::Password::random()?;
    if setup.mode != Mode::Unconfined {
        drop_capabilities()?;
        rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)
            .step("hiding the supervisor's memory")?;
        seccomp::install(setup.profile.role, password)?;
    }
    footprint.shrink();
    Ok((
        Launcher::new(setup.mode, environment, landlock_rules, password)?,
        folders,
    ))
}

/// Resets descriptors, signals and the umask, so that programs start the same way whatever started
/// juror.
fn reset_inherited_state() -> StepResult<()> {
    // SAFETY: nothing in this process owns a descriptor above 2 yet, a default disposition is valid
    // for every signal, and a zeroed `sigset_t` is an empty set.
    unsafe {
        if libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) != 0 {
            for inherited in 3..4096 {
                libc::close(inherited);
            }
        }
        for signal in 1..=libc::SIGRTMAX() {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut());
    }
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    // Occupy the low descriptors, so that `dup2` never overwrites a file that is still to be
    // passed.
    for _ in 3..MAX_FILES {
        let _ = File::open("/dev/null")
            .step("opening /dev/null")?
            .into_raw_fd();
    }
    Ok(())
}

fn limit_resources(role: Role) -> StepResult<()> {
    for (resource, _) in INHERITED_LIMITS {
        // Only root can lift a hard limit.
        let hard = rustix::process::getrlimit(resource).maximum;
        let _ = set_limit(resource, None).or_else(|_| set_limit(resource, hard));
    }
    // A core limit of one byte, unlike zero, also keeps the kernel from calling a crash handler.
    set_limit(Resource::Core, Some(1))
        .or_else(|_| set_limit(Resource::Core, Some(0)))
        .step("turning off core dumps")?;
    // Each pipe or socket can hold memory that is not counted as the program's.
    let open_files = if role == Role::Submission { 128 } else { 1024 };
    let hard_limit = rustix::process::getrlimit(Resource::Nofile).maximum;
    set_limit(Resource::Nofile, hard_limit.min(Some(open_files))).step("limiting open files")
}

fn set_limit(resource: Resource, value: Option<u64>) -> rustix::io::Result<()> {
    let limit = Rlimit {
        current: value,
        maximum: value,
    };
    rustix::process::setrlimit(resource, limit)
}

/// Forks, and returns only in the child; the parent waits for it and exits.
///
/// The child is the first process of a new pid namespace, if there is one.
fn continue_in_child() -> StepResult<()> {
    // SAFETY: this process has one thread, so the child may do whatever the parent could.
    match unsafe { libc::fork() } {
        -1 => Err(std::io::Error::last_os_error()).step("forking"),
        0 => Ok(()),
        _ => {
            let _ = rustix::io::retry_on_intr(|| rustix::process::wait(WaitOptions::empty()));
            exit(0)
        }
    }
}

fn drop_capabilities() -> StepResult<()> {
    let none = CapabilitySets {
        effective: CapabilitySet::empty(),
        permitted: CapabilitySet::empty(),
        inheritable: CapabilitySet::empty(),
    };
    rustix::thread::set_capabilities(None, none).step("dropping capabilities")?;
    // Otherwise root would get them back at the next exec.
    rustix::thread::set_no_new_privs(true).step("giving up new privileges")
}
