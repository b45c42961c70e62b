//! The kinds of confinement.

use serde::{Deserialize, Serialize};

use crate::support::diagnostic::{Diagnostic, Result};

/// How many threads and processes one run may have at a time.
pub const MAX_TASKS: u64 = 128;

/// The first version of Landlock that keeps signals inside the sandbox (Linux 6.12).
const LANDLOCK_WITH_SIGNAL_SCOPE: u8 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// Namespaces and seccomp.
    Namespaces,
    /// Landlock, at this version of its interface, and seccomp.
    Landlock(u8),
    Unconfined,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock(_) => "landlock",
            Self::Unconfined => "none",
        }
    }

    /// Whether seccomp must confine signals, because Landlock is too old to. This costs a filter
    /// for each run.
    pub fn filters_signals(self) -> bool {
        matches!(self, Self::Landlock(version) if version < LANDLOCK_WITH_SIGNAL_SCOPE)
    }

    /// The modes to try, strongest first.
    pub(super) fn candidates() -> Result<Vec<Self>> {
        let landlock = |max_version: u8| Self::Landlock(landlock_version().min(max_version));
        let newest = landlock(LANDLOCK_WITH_SIGNAL_SCOPE);
        let requested = std::env::var_os("JUROR_SANDBOX").unwrap_or_default();
        let requested = requested.to_string_lossy().to_lowercase();
        let version = requested
            .strip_prefix("landlock-")
            .and_then(|n| n.parse().ok());
        match (requested.as_str(), version) {
            ("", _) => Ok(vec![Self::Namespaces, newest]),
            ("namespaces", _) => Ok(vec![Self::Namespaces]),
            ("landlock", _) => Ok(vec![newest]),
            (_, Some(version @ 1..=LANDLOCK_WITH_SIGNAL_SCOPE)) => Ok(vec![landlock(version)]),
            _ => Err(Diagnostic::bad_input(format!(
                "JUROR_SANDBOX is `{requested}`, which is not a sandbox"
            ))
            .help("set it to `namespaces` or `landlock`, or unset it")),
        }
    }
}

/// The version of the kernel's Landlock interface, or zero if it has none.
fn landlock_version() -> u8 {
    const ASK_FOR_VERSION: usize = 1;
    // SAFETY: with this flag the call reads no memory and only returns a number.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0_usize,
            0_usize,
            ASK_FOR_VERSION,
        )
    };
    version.clamp(0, u8::MAX.into()) as u8
}
