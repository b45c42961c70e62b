//! Starting a program: one vfork-like clone, a handful of calls, and exec.

use std::convert::Infallible;
use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Resource, Rlimit};

use super::landlock::LandlockRules;
use super::seccomp::{self, Password};
use super::warm::ForkOrigin;
use super::{Step, StepResult, set_limit};
use crate::sandbox::Mode;
use crate::sandbox::protocol::RunRequest;

const STACK_BYTES: usize = 256 * 1024;
const MAX_BUSY_RETRIES: u32 = 200;

pub struct Launcher {
    pub mode: Mode,
    environment: CStrings,
    pub landlock_rules: Option<LandlockRules>,
    pub password: Password,
    /// Whether a warm interpreter has been started. Its forks can find the password in their memory.
    is_password_known: bool,
    hard_stack_limit: Option<u64>,
    /// The child's stack until it execs. The element type gives the alignment.
    stack: Vec<u128>,
}

pub struct Running {
    /// The process id, which is also the id of its process group.
    pub pid: Pid,
    pub started: Instant,
    pub stack_limit: u64,
    /// Set if the child exited without executing the program.
    pub failure: Option<String>,
    /// Set if the run is a fork of a warm interpreter.
    pub origin: Option<ForkOrigin>,
}

/// Strings in the form that exec takes.
struct CStrings {
    pointers: Vec<*const c_char>,
    strings: Vec<CString>,
}

impl CStrings {
    fn new(strings: Vec<OsString>) -> StepResult<Self> {
        let strings = strings
            .into_iter()
            .map(|text| CString::new(text.into_vec()));
        let strings = strings.collect::<Result<Vec<_>, _>>().step("an argument")?;
        let pointers = strings.iter().map(|text| text.as_ptr());
        Ok(Self {
            pointers: pointers.chain([std::ptr::null()]).collect(),
            strings,
        })
    }
}

/// What the child needs in order to exec. The child shares the supervisor's memory until it execs
/// or exits.
struct ExecArgs<'a> {
    launcher: &'a Launcher,
    command: CStrings,
    /// The environment, if the child is a warm interpreter.
    warm_environment: Option<CStrings>,
    files: &'a [File],
    file_size: u64,
    stack_limit: u64,
    failure: Option<String>,
}

impl Launcher {
    pub fn new(
        mode: Mode,
        environment: Vec<OsString>,
        landlock_rules: Option<LandlockRules>,
        password: Password,
    ) -> StepResult<Self> {
        Ok(Self {
            mode,
            environment: CStrings::new(environment)?,
            landlock_rules,
            password,
            is_password_known: false,
            hard_stack_limit: rustix::process::getrlimit(Resource::Stack).maximum,
            stack: vec![0; STACK_BYTES / size_of::<u128>()],
        })
    }

    pub fn stack_limit(&self, request: &RunRequest) -> u64 {
        request
            .memory
            .min(self.hard_stack_limit.unwrap_or(u64::MAX))
    }

    pub fn launch(&mut self, request: &RunRequest, files: &[File]) -> StepResult<Running> {
        self.start(&request.command, None, request, files)
    }

    /// Starts a warm interpreter, with one more environment variable. Its forks take the steps that
    /// differ from run to run. If it cannot be executed, it has exited.
    pub fn launch_interpreter(
        &mut self,
        command: &[OsString],
        variable: OsString,
        request: &RunRequest,
        files: &[File],
    ) -> StepResult<Pid> {
        self.is_password_known = true;
        let usual = self.environment.strings.iter();
        let usual = usual.map(|pair| OsString::from_vec(pair.as_bytes().to_vec()));
        let environment = CStrings::new(usual.chain([variable]).collect())?;
        Ok(self.start(command, Some(environment), request, files)?.pid)
    }

    fn start(
        &mut self,
        command: &[OsString],
        warm_environment: Option<CStrings>,
        request: &RunRequest,
        files: &[File],
    ) -> StepResult<Running> {
        let stack_top = self.stack.as_mut_ptr_range().end;
        let mut exec_args = ExecArgs {
            launcher: self,
            command: CStrings::new(command.to_vec())?,
            warm_environment,
            files,
            file_size: request.file_size,
            stack_limit: self.stack_limit(request),
            failure: None,
        };
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        let started = Instant::now();
        // SAFETY: the child runs on a stack of its own while this process's only thread is held, so
        // it has `exec_args` and the heap to itself. With these flags the kernel ignores the last
        // three arguments; which is the fifth of the system call depends on the architecture.
        let pid = unsafe {
            libc::clone(
                child_main,
                stack_top.cast(),
                flags,
                (&raw mut exec_args).cast(),
                std::ptr::null_mut::<c_int>(),
                self.password.0,
                self.password.0,
            )
        };
        let Some(pid) = Pid::from_raw(pid.max(0)) else {
            return Err(io::Error::last_os_error()).step("starting a process");
        };
        Ok(Running {
            pid,
            started,
            stack_limit: exec_args.stack_limit,
            failure: exec_args.failure,
            origin: None,
        })
    }
}

extern "C" fn child_main(exec_args: *mut c_void) -> c_int {
    // SAFETY: `launch` passes its `ExecArgs`, and leaves them alone until this process execs or exits.
    let exec_args = unsafe { &mut *exec_args.cast::<ExecArgs>() };
    let Err(why) = exec_args.become_program();
    exec_args.failure = Some(why);
    127
}

impl ExecArgs<'_> {
    /// Sets the child up and execs. Nothing may be allocated at the exec, because that memory would
    /// leak in the supervisor.
    fn become_program(&self) -> StepResult<Infallible> {
        let launcher = self.launcher;
        for (number, file) in (0..).zip(self.files) {
            // SAFETY: this process has its own table of descriptors, and is about to exec.
            succeeded(unsafe { libc::dup2(file.as_raw_fd(), number) }.into())
                .step("passing a file")?;
        }
        self.privileged(libc::SYS_setpgid, 0, 0)
            .step("making a process group")?;
        self.privileged(libc::SYS_prctl, libc::PR_SET_PDEATHSIG, libc::SIGKILL)
            .step("tying the program to its supervisor")?;
        // Programs may raise their stack limit, as many do: it is memory that is watched.
        let stack = Rlimit {
            current: Some(self.stack_limit),
            maximum: launcher.hard_stack_limit,
        };
        rustix::process::setrlimit(Resource::Stack, stack).step("setting the stack limit")?;
        let rules = launcher.landlock_rules.as_ref();
        if self.warm_environment.is_some() {
            // Each fork narrows this to its own folder.
            rules.map(|rules| rules.enforce("/proc")).transpose()?;
        } else {
            set_limit(Resource::Fsize, Some(self.file_size)).step("setting the output limit")?;
            rules.map(|rules| rules.enforce("/proc/self")).transpose()?;
            if launcher.mode.filters_signals() || launcher.is_password_known {
                seccomp::seal_self(launcher.mode, launcher.password)?;
            }
        }

        let command = &self.command.pointers;
        let environment = self
            .warm_environment
            .as_ref()
            .unwrap_or(&launcher.environment);
        let environment = &environment.pointers;
        let mut retries = 0..MAX_BUSY_RETRIES;
        loop {
            // SAFETY: both are null-terminated arrays of C strings that outlive the call.
            unsafe { libc::execve(command[0], command.as_ptr(), environment.as_ptr()) };
            let error = io::Error::last_os_error();
            // A process that juror was starting while it wrote the file may still hold it open.
            if error.kind() != io::ErrorKind::ExecutableFileBusy || retries.next().is_none() {
                return Err(error.to_string());
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// Makes a system call that the seccomp filter allows only with the password.
    fn privileged(&self, call: libc::c_long, first: c_int, second: c_int) -> io::Result<()> {
        let first = first as usize;
        let second = second as usize;
        let password = self.launcher.password.0;
        // SAFETY: the calls made through here take numbers only, and ignore all but the first two.
        succeeded(unsafe { libc::syscall(call, first, second, 0_usize, 0_usize, password) })
    }
}

fn succeeded(result: libc::c_long) -> io::Result<()> {
    match result {
        0.. => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
