//! Reads the state of running processes from /proc. A process that has just ended counts as zero.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::Pid;

use crate::sandbox::MAX_TASKS;
use crate::support::limits::KIB;

/// Fixed for /proc on both architectures, whatever the kernel's own tick.
const MILLISECONDS_PER_TICK: u64 = 10;

/// What a run's processes use at one moment. Sizes are in bytes.
#[derive(Default)]
pub struct ProcessStats {
    pub cpu: Duration,
    pub memory: u64,
    pub page_tables: u64,
    pub stack: u64,
    pub tasks: u64,
}

impl ProcessStats {
    pub fn take(processes: &[Pid]) -> Self {
        let mut stats = Self::default();
        for &pid in processes {
            let status = status(pid);
            let size = |name| field(&status, name) * KIB;
            stats.cpu += process_cpu(pid) + reaped_cpu(pid);
            stats.memory += size("VmRSS:") + size("VmSwap:");
            stats.page_tables += size("VmPTE:");
            stats.stack += size("VmStk:");
            stats.tasks += field(&status, "Threads:");
        }
        stats
    }
}

fn read(path: impl AsRef<Path>) -> String {
    // A program picks its own name, which need not be UTF-8.
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

fn threads(process: impl std::fmt::Display) -> impl Iterator<Item = PathBuf> {
    let listing = fs::read_dir(format!("/proc/{process}/task"));
    listing
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// A process's `status` file. After the main thread has exited, only another thread's file shows
/// the memory.
fn status(pid: Pid) -> String {
    let shows_memory = |status: &String| status.contains("\nVmRSS:");
    let main = read(format!("/proc/{pid}/status"));
    if shows_memory(&main) {
        return main;
    }
    let mut others = threads(pid).map(|thread| read(thread.join("status")));
    others.find(shows_memory).unwrap_or(main)
}

fn field(status: &str, name: &str) -> u64 {
    let value = status.lines().find_map(|line| line.strip_prefix(name));
    value
        .and_then(|value| value.split_whitespace().next()?.parse().ok())
        .unwrap_or(0)
}

/// The fields of a `stat` file from the state on: the name before them may hold anything.
fn stat_fields(stat: &str) -> impl Iterator<Item = &str> {
    stat.rsplit(')').next().unwrap_or("").split_whitespace()
}

fn process_cpu(pid: Pid) -> Duration {
    let mut clock = 0;
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: each call writes to the one live variable that it is given, or fails and does not.
    unsafe {
        if libc::clock_getcpuclockid(pid.as_raw_pid(), &raw mut clock) == 0 {
            libc::clock_gettime(clock, &raw mut time);
        }
    }
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The CPU time of the children that a process has waited for.
fn reaped_cpu(pid: Pid) -> Duration {
    let stat = read(format!("/proc/{pid}/stat"));
    let ticks: u64 = stat_fields(&stat)
        .skip(13)
        .take(2)
        .flat_map(str::parse::<u64>)
        .sum();
    Duration::from_millis(ticks * MILLISECONDS_PER_TICK)
}

/// Every process below the supervisor, including orphans, which it adopts. The search stops once
/// there are too many, because a program that forks quickly could keep it going forever.
pub fn descendants() -> Vec<Pid> {
    fn children(process: impl std::fmt::Display) -> Vec<Pid> {
        let lists: Vec<_> = threads(process)
            .map(|thread| read(thread.join("children")))
            .collect();
        let ids = lists.iter().flat_map(|list| list.split_whitespace());
        ids.filter_map(|id| Pid::from_raw(id.parse().ok()?))
            .collect()
    }
    let mut found = children("self");
    let mut visited = 0;
    while let Some(&pid) = found
        .get(visited)
        .filter(|_| found.len() as u64 <= MAX_TASKS)
    {
        found.extend(children(pid));
        visited += 1;
    }
    found
}

/// Whether any thread is running, or waiting only for a core or the disk.
pub fn any_wants_to_run(processes: &[Pid]) -> bool {
    let mut all_threads = processes.iter().flat_map(threads);
    all_threads.any(|thread| {
        matches!(
            stat_fields(&read(thread.join("stat"))).next(),
            Some("R" | "D")
        )
    })
}

/// Whether some process waits in a sleep call, and none for a pipe. False where the kernel does not say.
pub fn is_sleeping(processes: &[Pid]) -> bool {
    let wait_channel = |pid: &Pid| read(format!("/proc/{pid}/wchan"));
    let wait_channels: Vec<_> = processes.iter().map(wait_channel).collect();
    let any_in = |call| {
        wait_channels
            .iter()
            .any(|wait_channel| wait_channel.contains(call))
    };
    any_in("nanosleep") && !any_in("pipe")
}

/// Whether the working folder holds more than `max_bytes` bytes, counting every entry as 4 KiB at least.
/// A folder that cannot be listed could hide anything, and counts as too much.
pub fn scratch_exceeds(max_bytes: u64) -> bool {
    let mut used = 0;
    let mut folders = vec![PathBuf::from(".")];
    while let Some(folder) = folders.pop() {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => continue,
            Err(_) => return true,
        };
        for entry in entries.flatten() {
            let Ok(metadata) = entry.metadata() else {
                continue;
            };
            used += (metadata.blocks() * 512).max(4 * KIB);
            if used > max_bytes {
                return true;
            }
            if metadata.is_dir() {
                folders.push(entry.path());
            }
        }
    }
    false
}
