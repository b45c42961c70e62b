//! Measures how long a program has been busy, and how long it has been waiting.

use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::procfs::{self, ProcessStats};
use crate::sandbox::protocol::Activity;

/// CPU time up to this much between samples does not count as work. A runtime's background threads
/// wake briefly even while its program waits.
const MAX_IDLE_CPU: Duration = Duration::from_millis(1);

pub struct IdleDetector {
    idle_since: Instant,
    last_sample: Instant,
    busy: Duration,
    cpu: Duration,
    wanted_to_run: bool,
}

impl IdleDetector {
    pub fn starting_at(idle_since: Instant) -> Self {
        Self {
            idle_since,
            last_sample: idle_since,
            busy: Duration::ZERO,
            cpu: Duration::ZERO,
            wanted_to_run: true,
        }
    }

    pub fn sample(&mut self, stats: &ProcessStats, processes: &[Pid], now: Instant) -> Activity {
        let wants_to_run = procfs::any_wants_to_run(processes);
        let has_worked =
            stats.cpu > self.cpu + MAX_IDLE_CPU || (wants_to_run && self.wanted_to_run);
        if has_worked {
            self.idle_since = now;
        }
        if wants_to_run {
            self.busy += now - self.last_sample;
        }
        self.last_sample = now;
        self.cpu = stats.cpu;
        self.wanted_to_run = wants_to_run;
        Activity {
            busy: self.busy.max(stats.cpu),
            quiet: (!has_worked && !wants_to_run).then(|| now - self.idle_since),
            is_sleeping: !wants_to_run && procfs::is_sleeping(processes),
        }
    }
}
