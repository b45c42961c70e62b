//! A timer that interrupts the supervisor's wait for a program.
//!
//! Waiting on a pidfd with a timeout would be plainer, but adds a twentieth to a trivial run. This
//! costs nothing per run, and as it repeats, a tick that comes just before the wait is no loss.

use std::ffi::c_int;
use std::ptr::null_mut;
use std::time::Duration;

pub const PERIOD: Duration = Duration::from_millis(5);

/// Ticks until it is dropped. Programs inherit neither the timer nor the handler.
pub struct Ticker(());

extern "C" fn interrupt(_: c_int) {}

impl Ticker {
    pub fn start() -> Self {
        // SAFETY: a zeroed `sigaction` has no flags and an empty mask, and the handler does nothing.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = interrupt as extern "C" fn(c_int) as usize;
            libc::sigaction(libc::SIGALRM, &raw const action, null_mut());
        }
        set_timer(PERIOD);
        Self(())
    }

    /// Brings the next tick forward.
    pub fn tick_in(&self, delay: Duration) {
        if delay < PERIOD {
            set_timer(delay);
        }
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        set_timer(Duration::ZERO);
    }
}

/// Sets the time until the next tick. A delay of zero stops the timer.
fn set_timer(delay: Duration) {
    let time = |span: Duration| libc::timeval {
        tv_sec: 0,
        tv_usec: span.subsec_micros().into(),
    };
    let timer = libc::itimerval {
        it_interval: time(PERIOD),
        it_value: time(delay),
    };
    // SAFETY: the call only reads the value, and the pointer for the old one may be null.
    unsafe {
        libc::syscall(
            libc::SYS_setitimer,
            libc::ITIMER_REAL,
            &raw const timer,
            0_usize,
        )
    };
}
