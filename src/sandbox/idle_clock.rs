//! The wall limit on a dialogue as a whole.
//!
//! It counts only the time in which neither side runs or wants to. Work has limits of its own, and
//! waiting for a core on a busy machine is nobody's fault.

use std::time::{Duration, Instant};

/// An interactor whose replies take longer than this on average is too slow for any program.
const MAX_MEAN_REPLY_TIME: Duration = Duration::from_millis(250);

/// A dialogue that reached its limit.
#[derive(Clone, Copy)]
pub struct IdleOverrun {
    pub limit: Duration,
    pub replies: u32,
    /// Whether the time went on a few slow replies, and not on a great many questions.
    pub is_interactors_fault: bool,
}

pub struct IdleClock {
    started: Instant,
    limit: Duration,
    replies: u32,
    reply_time: Duration,
}

impl IdleClock {
    pub fn start(limit: Duration) -> Self {
        Self {
            started: Instant::now(),
            limit,
            replies: 0,
            reply_time: Duration::ZERO,
        }
    }

    /// `delay` is the time since the program last spoke.
    pub fn note_reply(&mut self, delay: Duration) {
        self.replies = self.replies.saturating_add(1);
        self.reply_time += delay;
    }

    /// `busy` is the time for which the two sides have run or wanted to.
    pub fn is_up(&self, busy: Duration) -> bool {
        self.started.elapsed().saturating_sub(busy) > self.limit
    }

    /// `owed_for` is how long the interactor has been sleeping over its next reply, if it is.
    pub fn overrun(&self, owed_for: Option<Duration>) -> IdleOverrun {
        let reply_time = self.reply_time + owed_for.unwrap_or_default();
        let is_slow = reply_time / self.replies.max(1) > MAX_MEAN_REPLY_TIME;
        IdleOverrun {
            limit: self.limit,
            replies: self.replies,
            is_interactors_fault: is_slow && reply_time > self.limit / 2,
        }
    }
}
