//! The wall limit on an interaction as a whole.
//!
//! The clock counts only the time in which neither side is running or ready to run. CPU time has
//! its own limit, and waiting for a core on a busy machine is nobody's fault.

use std::time::{Duration, Instant};

/// An interactor whose replies take longer than this on average is too slow for any program.
const MAX_MEAN_REPLY_TIME: Duration = Duration::from_millis(250);

/// An interaction that reached its wall limit.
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
    pub fn start(limit: Duration, started: Instant) -> Self {
        Self {
            started,
            limit,
            replies: 0,
            reply_time: Duration::ZERO,
        }
    }

    /// Records a reply from the interactor, `delay` after the program last wrote.
    pub fn note_reply(&mut self, delay: Duration) {
        self.replies = self.replies.saturating_add(1);
        self.reply_time += delay;
    }

    /// Whether the limit has passed. `busy` is how long the two sides have been running or ready to
    /// run.
    pub fn is_up(&self, busy: Duration, now: Instant) -> bool {
        (now - self.started).saturating_sub(busy) > self.limit
    }

    /// Describes the overrun. `pending_reply` is how long the interactor has been idle while its
    /// next reply is due.
    pub fn overrun(&self, pending_reply: Option<Duration>) -> IdleOverrun {
        let reply_time = self.reply_time + pending_reply.unwrap_or_default();
        let is_slow = reply_time / self.replies.max(1) > MAX_MEAN_REPLY_TIME;
        IdleOverrun {
            limit: self.limit,
            replies: self.replies,
            is_interactors_fault: is_slow && reply_time > self.limit / 2,
        }
    }
}
