//! How long all other work may be held up so that a run can be timed alone.

use std::sync::Mutex;
use std::time::Instant;

/// In the long run, work is paused for at most this share of the time.
const MAX_SHARE: f64 = 0.1;
/// The seconds of pause that can be saved up.
const MAX_SAVED_SECONDS: f64 = 5.0;

pub struct PauseBudget(Mutex<PauseBalance>);

struct PauseBalance {
    /// Below zero after a pause that was longer than what had been saved.
    seconds: f64,
    updated_at: Instant,
    is_in_use: bool,
}

impl PauseBalance {
    fn begin(&mut self, now: Instant) -> bool {
        if self.is_in_use {
            return false;
        }
        let earned = now.duration_since(self.updated_at).as_secs_f64() * MAX_SHARE;
        self.seconds = (self.seconds + earned).min(MAX_SAVED_SECONDS);
        self.updated_at = now;
        self.is_in_use = self.seconds > 0.0;
        self.is_in_use
    }

    fn end(&mut self, now: Instant) {
        self.seconds -= now.duration_since(self.updated_at).as_secs_f64() * (1.0 - MAX_SHARE);
        self.updated_at = now;
        self.is_in_use = false;
    }
}

/// Permission to run alone. The time until it is dropped is charged to the budget.
pub struct Pause<'a>(&'a PauseBudget);

impl PauseBudget {
    pub fn new() -> Self {
        Self(Mutex::new(PauseBalance {
            seconds: MAX_SAVED_SECONDS,
            updated_at: Instant::now(),
            is_in_use: false,
        }))
    }

    /// Starts a pause. `None` if the budget is used up, or another pause is in progress.
    pub fn begin(&self) -> Option<Pause<'_>> {
        let is_granted = self.0.lock().unwrap().begin(Instant::now());
        is_granted.then(|| Pause(self))
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.0.lock().unwrap().end(Instant::now());
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn endless_requests_get_a_tenth_of_the_time() {
        let start = Instant::now();
        let mut balance = PauseBalance {
            seconds: MAX_SAVED_SECONDS,
            updated_at: start,
            is_in_use: false,
        };
        let mut paused = Vec::new();
        for second in 0..1000 {
            let now = start + Duration::from_secs(second);
            if balance.begin(now) {
                balance.end(now + Duration::from_secs(1));
                paused.push(second);
            }
        }
        assert_eq!(paused[..5], [0, 1, 2, 3, 4]);
        assert!((100..=106).contains(&paused.len()), "{}", paused.len());
    }
}
