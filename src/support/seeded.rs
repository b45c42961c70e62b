//! Property tests that try the same values on every run.

use proptest::test_runner::{Config, RngSeed};

pub fn cases(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
