//! Randomness that nobody can guess, for tokens and for the seeds of new problems.

use rustix::rand::{GetRandomFlags, getrandom};

use crate::support::diagnostic::{Diagnostic, Result};

/// `N` random bytes in hexadecimal.
pub fn hex<const N: usize>() -> Result<String> {
    let mut bytes = [0_u8; N];
    if getrandom(&mut bytes, GetRandomFlags::empty()) != Ok(N) {
        return Err(
            Diagnostic::harness_error("the system gives no random bytes")
                .help("allow the getrandom call"),
        );
    }
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}
