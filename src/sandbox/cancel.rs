//! Cancelling work from another thread.

use std::os::fd::OwnedFd;
use std::sync::{Arc, Mutex};

use rustix::net::Shutdown;

use super::SandboxInstance;
use crate::support::diagnostic::{Diagnostic, Result};

/// Cancels work: kills the runs that it guards, and lets no more start. Clones share one state.
#[derive(Clone, Default)]
pub struct CancelToken(Arc<Mutex<CancelState>>);

#[derive(Default)]
struct CancelState {
    is_cancelled: bool,
    /// The sockets of the instances in use. A supervisor kills its program when its socket closes.
    sockets: Vec<Arc<OwnedFd>>,
}

impl CancelToken {
    #[cfg_attr(
        not(any(test, feature = "server")),
        expect(dead_code, reason = "only the server cancels work")
    )]
    pub fn cancel(&self) {
        let mut state = self.0.lock().unwrap();
        state.is_cancelled = true;
        for socket in state.sockets.drain(..) {
            let _ = rustix::net::shutdown(&socket, Shutdown::Both);
        }
    }

    /// Fails if the work has been cancelled.
    pub fn check(&self) -> Result<()> {
        if self.0.lock().unwrap().is_cancelled {
            return Err(Diagnostic::harness_error("the work was cancelled").help("start it again"));
        }
        Ok(())
    }

    /// Does `work` in `instance`, unless it is cancelled. After an error the instance must be dropped.
    pub fn guard<T>(
        &self,
        instance: &mut SandboxInstance,
        work: impl FnOnce(&mut SandboxInstance) -> Result<T>,
    ) -> Result<T> {
        let socket = instance.shared_socket();
        // Registered before the check, so that a cancellation between the two is not missed.
        self.0.lock().unwrap().sockets.push(Arc::clone(&socket));
        let result = self.check().and_then(|()| work(instance));
        self.0
            .lock()
            .unwrap()
            .sockets
            .retain(|other| !Arc::ptr_eq(other, &socket));
        // A run that was killed must not be taken for the program's own failure.
        self.check()?;
        result
    }
}
