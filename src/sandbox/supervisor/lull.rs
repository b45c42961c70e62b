//! For how long a program has only been waiting.

use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::census::{self, Census};

/// A runtime's own threads wake now and then for less than this, even while its program waits.
const BLIP: Duration = Duration::from_millis(1);

pub struct Lull {
    since: Instant,
    cpu: Duration,
    wanted_to_run: bool,
}

impl Lull {
    pub fn starting_at(since: Instant) -> Self {
        Self {
            since,
            cpu: Duration::ZERO,
            wanted_to_run: true,
        }
    }

    /// `None` if it may be at work right now.
    pub fn look(&mut self, census: &Census, processes: &[Pid]) -> Option<Duration> {
        let wants_to_run = census::any_wants_to_run(processes);
        let has_worked = census.cpu > self.cpu + BLIP || (wants_to_run && self.wanted_to_run);
        (self.cpu, self.wanted_to_run) = (census.cpu, wants_to_run);
        if has_worked {
            self.since = Instant::now();
        }
        (!has_worked && !wants_to_run).then(|| self.since.elapsed())
    }
}
