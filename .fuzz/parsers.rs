//! Feeds the target that `JUROR_FUZZ` names. docs/architecture.md has the command.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("JUROR_FUZZ").unwrap_or_default();
    let found = juror::fuzzing::TARGETS.iter().find(|own| own.0 == name);
    found.expect("JUROR_FUZZ names a folder of tests/seeds").1
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET(data));
