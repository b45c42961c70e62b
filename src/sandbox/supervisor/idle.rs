//! For how long a program has been busy, and for how long it has only been waiting.

use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::procfs::{self, ProcessStats};
use crate::sandbox::protocol::Activity;

/// A runtime's own threads wake now and then for less than this, even while its program waits.
const BLIP: Duration = Duration::from_millis(1);

pub struct IdleDetector {
    since: Instant,
    last_look: Instant,
    busy: Duration,
    cpu: Duration,
    wanted_to_run: bool,
}

impl IdleDetector {
    pub fn starting_at(since: Instant) -> Self {
        Self {
            since,
            last_look: since,
            busy: Duration::ZERO,
            cpu: Duration::ZERO,
            wanted_to_run: true,
        }
    }

    pub fn look(&mut self, census: &ProcessStats, processes: &[Pid]) -> Activity {
        let wants_to_run = procfs::any_wants_to_run(processes);
        let has_worked = census.cpu > self.cpu + BLIP || (wants_to_run && self.wanted_to_run);
        let now = Instant::now();
        if has_worked {
            self.since = now;
        }
        if wants_to_run {
            self.busy += now - self.last_look;
        }
        self.last_look = now;
        self.cpu = census.cpu;
        self.wanted_to_run = wants_to_run;
        Activity {
            busy: self.busy.max(census.cpu),
            quiet: (!has_worked && !wants_to_run).then(|| now - self.since),
            is_sleeping: !wants_to_run && procfs::is_sleeping(processes),
        }
    }
}
