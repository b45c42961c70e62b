//! The system calls that a confined program may make. Any other fails with ENOSYS, as on a kernel
//! that lacks it, and one in a foreign ABI ends the program.
//!
//! The filter is installed once, in the supervisor, because installing it costs as much as a run.

use std::collections::BTreeMap;

use libc::*;
use rustix::process::Pid;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, TargetArch,
};

use super::{Step, StepResult};
use crate::sandbox::{Mode, Role};

/// Older kernels otherwise turn on a speculation defence that slows the program being timed.
pub const FLAGS: u64 = SECCOMP_FILTER_FLAG_SPEC_ALLOW;
/// The calls that the password allows.
const PRIVILEGED: [c_long; 6] = [
    SYS_clone,
    SYS_setpgid,
    SYS_prctl,
    SYS_seccomp,
    SYS_sendmsg,
    SYS_memfd_create,
];

/// Lets the supervisor make the few calls that its programs may not. It goes in a fifth argument
/// that the kernel ignores. A program either cannot learn it, or is under a `seal`.
#[derive(Clone, Copy)]
pub struct Password(pub u64);

impl Password {
    pub fn random() -> StepResult<Self> {
        let mut bytes = [0; 8];
        rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty())
            .step("drawing random bytes")?;
        Ok(Self(u64::from_ne_bytes(bytes)))
    }
}

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Descriptors and files. Which files is for the mounts or Landlock to say.
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_preadv2, SYS_write, SYS_writev, SYS_pwrite64,
    SYS_pwritev, SYS_pwritev2, SYS_lseek, SYS_close, SYS_dup, SYS_dup3,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2,
    SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_unlinkat,
    SYS_renameat2, SYS_linkat, SYS_symlinkat, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_umask,
    SYS_copy_file_range, SYS_pipe2, SYS_eventfd2,
    // Waiting, and talking over a socket pair.
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_epoll_pwait2,
    SYS_sendto, SYS_recvfrom, SYS_recvmsg, SYS_shutdown, SYS_getsockname,
    // Memory.
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore,
    SYS_membarrier,
    // Threads and the process itself.
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_max,
    SYS_sched_get_priority_min, SYS_getcpu, SYS_execve, SYS_exit, SYS_exit_group, SYS_wait4,
    SYS_waitid, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid,
    SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getrusage, SYS_times, SYS_uname,
    SYS_sysinfo, SYS_getrandom,
    // Signals. Whom they reach is for the pid namespace, Landlock or `seal` to say.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_restart_syscall, SYS_kill, SYS_tkill, SYS_tgkill,
    // Clocks and timers.
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday,
    SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime,
    SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime,
    // Restricting itself further.
    SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
];

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
mod native {
    use libc::*;

    pub const ARCHITECTURE: super::TargetArch = super::TargetArch::x86_64;
    pub const ALLOWED: &[c_long] = &[
        SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_mkdir,
        SYS_rmdir, SYS_unlink, SYS_rename, SYS_renameat, SYS_link, SYS_symlink, SYS_dup2, SYS_pipe,
        SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_eventfd, SYS_arch_prctl,
        SYS_time, SYS_alarm, SYS_pause, SYS_getpgrp, SYS_getrlimit, SYS_sendfile, SYS_fadvise64,
    ];
    pub const FORKS: &[c_long] = &[SYS_fork, SYS_vfork];
    pub const FAKED: &[c_long] = &[
        SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat,
    ];
    /// Each call that opens a file, and which of its arguments holds the flags.
    pub const OPENS: &[(c_long, u8)] = &[(SYS_open, 1), (SYS_openat, 2)];
}

#[cfg(target_arch = "aarch64")]
mod native {
    use libc::{SYS_openat, c_long};

    pub const ARCHITECTURE: super::TargetArch = super::TargetArch::aarch64;
    /// renameat, sendfile, getrlimit and fadvise64, which the libc crate does not name here.
    pub const ALLOWED: &[c_long] = &[38, 71, 163, 223];
    pub const FORKS: &[c_long] = &[];
    pub const FAKED: &[c_long] = &[];
    pub const OPENS: &[(c_long, u8)] = &[(SYS_openat, 2)];
}

const NEW_NAMESPACES: c_int = CLONE_NEWNS
    | CLONE_NEWUSER
    | CLONE_NEWPID
    | CLONE_NEWNET
    | CLONE_NEWIPC
    | CLONE_NEWUTS
    | CLONE_NEWCGROUP;

/// A test of one argument.
#[derive(Clone, Copy)]
enum Argument {
    Is(u8, c_int),
    IsNot(u8, c_int),
    /// The whole pointer is null.
    IsNull(u8),
    /// The bits of the mask are as in the value.
    Bits(u8, c_int, c_int),
    Password(Password),
}

use Argument::{Bits, Is, IsNot};

/// A call matches if all the tests of any one of its entries hold.
#[derive(Default)]
struct Calls(BTreeMap<c_long, Vec<Vec<Argument>>>);

impl Calls {
    fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    fn when(&mut self, call: c_long, tests: &[Argument]) {
        self.0.entry(call).or_default().push(tests.to_vec());
    }

    fn one_of(&mut self, call: c_long, argument: u8, values: &[c_int]) {
        for &value in values {
            self.when(call, &[Is(argument, value)]);
        }
    }

    /// Compiles a filter that takes the action `listed` for matching calls, and `other` for the
    /// rest.
    fn compile(self, listed: SeccompAction, other: SeccompAction) -> StepResult<BpfProgram> {
        let rule = |tests: Vec<Argument>| {
            SeccompRule::new(tests.into_iter().map(condition).collect::<Result<_, _>>()?)
        };
        let attempt = || -> Result<BpfProgram, BackendError> {
            let mut rules = BTreeMap::new();
            for (call, entries) in self.0 {
                rules.insert(
                    call,
                    entries.into_iter().map(rule).collect::<Result<_, _>>()?,
                );
            }
            SeccompFilter::new(rules, other, listed, native::ARCHITECTURE)?.try_into()
        };
        attempt().step("compiling the seccomp filter")
    }
}

fn condition(test: Argument) -> Result<SeccompCondition, BackendError> {
    use {SeccompCmpArgLen::*, SeccompCmpOp::*};
    let low = |value: c_int| u64::from(value as u32);
    match test {
        Is(index, value) => SeccompCondition::new(index, Dword, Eq, low(value)),
        IsNot(index, value) => SeccompCondition::new(index, Dword, Ne, low(value)),
        Argument::IsNull(index) => SeccompCondition::new(index, Qword, Eq, 0),
        Bits(index, mask, value) => {
            SeccompCondition::new(index, Dword, MaskedEq(low(mask)), low(value))
        }
        Argument::Password(Password(value)) => SeccompCondition::new(4, Qword, Eq, value),
    }
}

fn allowed(role: Role, password: Password) -> Calls {
    let mut calls = Calls::default();
    calls.always(ALLOWED);
    calls.always(native::ALLOWED);
    calls.always(&faked_calls(role));
    for &(open, flags) in native::OPENS {
        // Before its third version, Landlock lets a read-only open truncate the file.
        calls.when(open, &[Bits(flags, O_TRUNC, 0)]);
        calls.when(open, &[Bits(flags, O_ACCMODE, O_WRONLY)]);
        calls.when(open, &[Bits(flags, O_ACCMODE, O_RDWR)]);
    }
    // No locks or leases, which reach other runs, and no signals by way of a file's owner.
    let flags = [
        F_DUPFD,
        F_DUPFD_CLOEXEC,
        F_GETFD,
        F_SETFD,
        F_GETFL,
        F_SETFL,
        F_GETPIPE_SZ,
    ];
    calls.one_of(SYS_fcntl, 1, &flags);
    let queries = [
        TCGETS, TCGETS2, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX,
    ];
    calls.one_of(SYS_ioctl, 1, &queries.map(|request| request as c_int));
    calls.one_of(
        SYS_prctl,
        0,
        &[PR_SET_NAME, PR_GET_NAME, PR_SET_NO_NEW_PRIVS],
    );
    // A program may change only its own limits, and not the core limit, which keeps crash handlers
    // away. It may read any of them.
    let core = RLIMIT_CORE as c_int;
    calls.when(SYS_prlimit64, &[Is(0, 0), IsNot(1, core)]);
    calls.when(SYS_prlimit64, &[Is(0, 0), Argument::IsNull(2)]);
    // One of a pair of datagram sockets could write to any socket on the machine.
    for kind in [SOCK_STREAM, SOCK_SEQPACKET] {
        calls.when(SYS_socketpair, &[Is(0, AF_UNIX), Bits(1, 0xf, kind)]);
    }

    match role {
        Role::Submission => {
            // Threads share one table of descriptors, so that the limit on it is for them all.
            let shared = CLONE_THREAD | CLONE_FILES;
            let thread = Bits(0, NEW_NAMESPACES | shared, shared);
            calls.when(SYS_clone, &[thread]);
            // Shared anonymous memory can be held without being resident, and so without counting.
            calls.when(SYS_mmap, &[Bits(3, MAP_SHARED, 0)]);
            calls.when(SYS_mmap, &[Bits(3, MAP_ANONYMOUS, 0)]);
        }
        Role::Tool => {
            calls.when(SYS_clone, &[Bits(0, NEW_NAMESPACES, 0)]);
            calls.always(native::FORKS);
            calls.always(&[
                SYS_mmap,
                SYS_close_range,
                SYS_getpriority,
                SYS_getpgid,
                SYS_getsid,
            ]);
            // A named pipe, and no device.
            calls.when(SYS_mknodat, &[Bits(2, S_IFMT as c_int, S_IFIFO as c_int)]);
            // Other modes take disk space without counting against the limit on a file's size.
            calls.when(SYS_fallocate, &[Is(1, 0)]);
        }
    }
    for call in PRIVILEGED {
        calls.when(call, &[Argument::Password(password)]);
    }
    calls
}

/// Calls that succeed and do nothing. .NET does not start unless it can set a thread's affinity. Go
/// and everyday commands such as `touch`, `cp -p` and `nice` fail without the others. But an affinity,
/// a lock or a priority could affect other runs, and Landlock does not confine a change of mode, owner
/// or times.
fn faked_calls(role: Role) -> Vec<c_long> {
    if role == Role::Submission {
        return vec![SYS_sched_setaffinity];
    }
    let common = [
        SYS_sched_setaffinity,
        SYS_flock,
        SYS_fchmod,
        SYS_fchmodat,
        SYS_fchown,
        SYS_fchownat,
        SYS_utimensat,
        SYS_listxattr,
        SYS_llistxattr,
        SYS_flistxattr,
        SYS_setpriority,
        SYS_sync,
        SYS_syncfs,
    ];
    [&common, native::FAKED].concat()
}

pub fn install(role: Role, password: Password) -> StepResult<()> {
    let refusal = SeccompAction::Errno(ENOSYS as u32);
    let filter = allowed(role, password).compile(SeccompAction::Allow, refusal)?;
    apply(&filter, password)?;
    let mut calls = Calls::default();
    calls.always(&faked_calls(role));
    if role == Role::Tool {
        // `timeout` signals its process group, which it believes to be its own and is the whole tool's.
        calls.when(SYS_kill, &[Is(0, 0)]);
    }
    apply(
        &calls.compile(SeccompAction::Errno(0), SeccompAction::Allow)?,
        password,
    )
}

/// The last filter of the run `pid`. It makes the password useless. It also confines signals, where
/// Landlock is too old to, or where they could reach a warm `interpreter`.
pub fn seal(
    mode: Mode,
    password: Password,
    pid: Pid,
    interpreter: Option<Pid>,
) -> StepResult<BpfProgram> {
    let mut calls = Calls::default();
    for call in PRIVILEGED {
        calls.when(call, &[Argument::Password(password)]);
    }
    let mut error = EPERM;
    for call in [SYS_kill, SYS_tkill, SYS_tgkill] {
        if mode.filters_signals() {
            calls.when(call, &[IsNot(0, pid.as_raw_pid())]);
        } else if let (Mode::Namespaces, Some(interpreter)) = (mode, interpreter) {
            let interpreter = interpreter.as_raw_pid();
            calls.one_of(call, 0, &[interpreter, -interpreter, -1]);
            // As after a cold start, there is no such process.
            error = ESRCH;
        }
    }
    calls.compile(SeccompAction::Errno(error as u32), SeccompAction::Allow)
}

pub fn seal_self(mode: Mode, password: Password) -> StepResult<()> {
    apply(
        &seal(mode, password, rustix::process::getpid(), None)?,
        password,
    )
}

/// An instruction as the kernel reads it, on both of the little-endian architectures.
pub fn instruction_bits(instruction: &seccompiler::sock_filter) -> u64 {
    let seccompiler::sock_filter { code, jt, jf, k } = *instruction;
    u64::from(code) | u64::from(jt) << 16 | u64::from(jf) << 24 | u64::from(k) << 32
}

fn apply(filter: &BpfProgram, password: Password) -> StepResult<()> {
    let program = sock_fprog {
        len: filter.len() as u16,
        filter: filter.as_ptr().cast_mut().cast(),
    };
    // SAFETY: seccompiler's instructions have the kernel's layout, and the kernel only copies them.
    match unsafe {
        syscall(
            SYS_seccomp,
            SECCOMP_SET_MODE_FILTER,
            FLAGS,
            &raw const program,
            0_usize,
            password.0,
        )
    } {
        0 => Ok(()),
        _ => Err(std::io::Error::last_os_error()).step("installing the seccomp filter"),
    }
}
