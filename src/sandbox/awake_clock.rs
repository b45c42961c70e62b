//! A clock for wall limits. It leaves out the time in which juror itself was suspended, as by Ctrl-Z or
//! in a paused container.

use std::time::{Duration, Instant};

/// A loop that wakes every few milliseconds was not running during a longer gap than this.
const MAX_GAP: Duration = Duration::from_millis(250);

pub struct AwakeClock {
    last_tick: Instant,
    awake: Instant,
}

impl AwakeClock {
    pub fn starting_at(start: Instant) -> Self {
        Self {
            last_tick: start,
            awake: start,
        }
    }

    /// The time, as if there had been no suspension. The owner must ask each time that it wakes.
    pub fn now(&mut self) -> Instant {
        let earlier = std::mem::replace(&mut self.last_tick, Instant::now());
        self.awake += MAX_GAP.min(self.last_tick - earlier);
        self.awake
    }
}
