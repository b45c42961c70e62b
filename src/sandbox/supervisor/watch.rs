//! Watching a program until it ends or must be ended, then reaping all that it started.

use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use super::idle::IdleDetector;
use super::launch::Running;
use super::procfs::{self, ProcessStats};
use super::ticker::Ticker;
use super::{Step, StepResult};
use crate::sandbox::awake_clock::AwakeClock;
use crate::sandbox::execution::Usage;
use crate::sandbox::protocol::{
    self, InstanceConfig, RunRequest, SupervisorEvent, SupervisorReply,
};
use crate::sandbox::{Ending, MAX_TASKS, Mode, Role, Stop};
use crate::support::limits::KIB;

const FIRST_SAMPLE_DELAY: Duration = Duration::from_millis(1);
const MIN_POLL_INTERVAL: Duration = Duration::from_micros(300);
/// On an overloaded machine, a program that is ready to run may take this many times the wall
/// limit.
const STARVED_WALL_FACTOR: u32 = 10;

pub fn watch(
    running: Running,
    request: &RunRequest,
    setup: &InstanceConfig,
    socket: BorrowedFd,
    ticker: &Ticker,
) -> StepResult<(Ending, Usage)> {
    let mut watch = RunMonitor {
        running: &running,
        request,
        setup,
        idle_detector: IdleDetector::starting_at(running.started),
        usage: Usage {
            stack_limit: running.stack_limit,
            // A fork is charged what its interpreter's start cost.
            cpu: running.origin.map_or(Duration::ZERO, |origin| origin.cpu),
            memory: running.origin.map_or(0, |origin| origin.memory),
            warm_memory: running.origin.map(|origin| origin.memory),
            ..Usage::default()
        },
    };
    let stop = watch.wait_for_end(socket, ticker);
    // The clock stops here: cleaning up is not the program's time.
    watch.usage.wall = running.started.elapsed() + watch.usage.cpu;
    let status = watch.reap(stop != Ok(None));
    let usage = watch.usage;
    if let Some(why) = running.failure {
        return Err(why);
    }
    let ending = match (stop?, libc::WTERMSIG(status)) {
        _ if libc::WIFEXITED(status) => Ending::Exited(libc::WEXITSTATUS(status)),
        (Some(stop), libc::SIGKILL) => Ending::Stopped(stop),
        (_, signal) => Ending::Signalled(signal),
    };
    Ok((ending, usage))
}

struct RunMonitor<'a> {
    running: &'a Running,
    request: &'a RunRequest,
    setup: &'a InstanceConfig,
    idle_detector: IdleDetector,
    usage: Usage,
}

impl RunMonitor<'_> {
    fn may_fork(&self) -> bool {
        self.setup.profile.role == Role::Tool || self.setup.mode == Mode::Unconfined
    }

    fn processes(&self) -> Vec<Pid> {
        let interpreter = self.running.origin.map(|origin| origin.pid);
        let all = self.may_fork().then(|| {
            let mut all = procfs::descendants();
            all.retain(|&pid| Some(pid) != interpreter);
            all
        });
        // Some kernels do not list children.
        all.filter(|all| !all.is_empty())
            .unwrap_or_else(|| vec![self.running.pid])
    }

    /// Waits until the program ends, or until there is a reason to stop it, which is returned.
    fn wait_for_end(&mut self, socket: BorrowedFd, ticker: &Ticker) -> StepResult<Option<Stop>> {
        let mut clock = AwakeClock::starting_at(self.running.started);
        loop {
            // The program is not reaped yet, so that its id cannot be reused.
            let ended = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            match rustix::process::waitid(WaitId::Pid(self.running.pid), ended) {
                Err(Errno::INTR) => {}
                result => return result.map(|_| None).step("waiting"),
            }
            if self.running.started.elapsed() < FIRST_SAMPLE_DELAY {
                continue;
            }
            let mut socket_poll = [PollFd::new(&socket, PollFlags::RDHUP | PollFlags::IN)];
            if rustix::event::poll(&mut socket_poll, Some(&Timespec::default())) == Ok(1) {
                return if socket_poll[0].revents() == PollFlags::IN {
                    Ok(Some(Stop::Asked))
                } else {
                    Err("juror has gone".into())
                };
            }

            let processes = self.processes();
            let mut stats = ProcessStats::take(&processes);
            stats.cpu += self.usage.cpu;
            self.usage.memory = self.usage.memory.max(stats.memory);
            self.usage.stack = self.usage.stack.max(stats.stack);
            let now = clock.now();
            if let Some(stop) = self.reason_to_stop(&stats, &processes, now) {
                return Ok(Some(stop));
            }
            if self.request.is_interactive {
                let activity = self.idle_detector.sample(&stats, &processes, now);
                protocol::send(
                    socket,
                    &SupervisorReply::Ok(SupervisorEvent::Tick(activity)),
                    &[],
                )
                .step("answering")?;
            }
            let soonest = (self.request.stop_at_cpu - stats.cpu) / stats.tasks.max(1) as u32;
            ticker.tick_in(soonest.max(MIN_POLL_INTERVAL));
        }
    }

    fn reason_to_stop(
        &self,
        stats: &ProcessStats,
        processes: &[Pid],
        now: Instant,
    ) -> Option<Stop> {
        let request = self.request;
        let wall = now - self.running.started;
        // In namespaces the scratch folder is a file system of the right size.
        let scratch_is_unbounded = self.setup.mode != Mode::Namespaces;
        if stats.memory.max(stats.page_tables) > request.memory {
            Some(Stop::Memory)
        } else if stats.tasks > MAX_TASKS {
            Some(Stop::Tasks)
        } else if stats.cpu >= request.stop_at_cpu {
            Some(Stop::Cpu)
        } else if scratch_is_unbounded && procfs::scratch_exceeds(self.setup.profile.scratch_bytes)
        {
            Some(Stop::Scratch)
        } else if wall > request.wall && !procfs::any_wants_to_run(processes) {
            Some(Stop::Idle)
        } else if wall > request.wall * STARVED_WALL_FACTOR {
            Some(Stop::Starved)
        } else {
            None
        }
    }

    /// Ends and reaps every process of the run, adds up their usage, and returns the first's status.
    fn reap(&mut self, still_running: bool) -> i32 {
        let first = self.running.pid;
        if still_running || self.may_fork() {
            // A fork that has only just begun has no group of its own yet.
            let _ = rustix::process::kill_process(first, Signal::KILL);
            let _ = rustix::process::kill_process_group(first, Signal::KILL);
        }
        let mut first_status = 0;
        let mut target = first.as_raw_pid();
        loop {
            // Only an unconfined program can have left the group.
            if self.setup.mode == Mode::Unconfined {
                for pid in procfs::descendants() {
                    let _ = rustix::process::kill_process(pid, Signal::KILL);
                }
            }
            let mut status = 0;
            // SAFETY: `rusage` is plain numbers, and the call writes to these two variables only.
            let (reaped, used) = unsafe {
                let mut used: libc::rusage = std::mem::zeroed();
                (
                    libc::wait4(target, &raw mut status, libc::__WALL, &raw mut used),
                    used,
                )
            };
            if reaped < 0 {
                match std::io::Error::last_os_error().kind() {
                    std::io::ErrorKind::Interrupted => continue,
                    _ => return first_status,
                }
            }
            for time in [used.ru_utime, used.ru_stime] {
                self.usage.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
            }
            self.usage.memory = self.usage.memory.max(used.ru_maxrss as u64 * KIB);
            if reaped == first.as_raw_pid() {
                first_status = status;
            }
            if !self.may_fork() {
                return first_status;
            }
            // A warm interpreter is a child too, but not one of the run's group.
            target = match self.running.origin {
                Some(_) => -first.as_raw_pid(),
                None => -1,
            };
        }
    }
}
