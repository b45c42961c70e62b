//! Keeping a search to the inputs that a slow reference solution can answer.

use std::sync::Mutex;
use std::time::Duration;

use super::StressTester;
use crate::support::content::Content;
use crate::support::diagnostic::Diagnostic;
use crate::support::limits::{Size, Time};
use crate::support::text;

const MIN_TIME_LIMIT: Duration = Duration::from_secs(2);
/// The reference solution gets one part in this many of the budget for each input.
const BUDGET_PARTS: u32 = 10;

pub struct BruteForce {
    time_limit: Duration,
    /// The lengths of the inputs that were too much for it.
    too_long: Mutex<Vec<u64>>,
}

impl BruteForce {
    pub(super) fn note_too_long(&self, input: &Content) {
        self.too_long.lock().unwrap().push(input.len());
    }

    /// Whether a shorter input was too much already, or two of this length were.
    pub(super) fn rules_out(&self, input: &Content) -> bool {
        let too_long = self.too_long.lock().unwrap();
        let as_long = too_long.iter().filter(|&&length| length == input.len());
        too_long.iter().any(|&length| length < input.len()) || as_long.count() > 1
    }
}

impl StressTester<'_> {
    /// Skips the inputs that the reference solution cannot answer soon, instead of failing on them.
    pub fn allow_slow_reference(&mut self, budget: Duration) {
        let time_limit = MIN_TIME_LIMIT.max(budget / BUDGET_PARTS);
        self.reference.shorten_time_limit(time_limit);
        let too_long = Mutex::default();
        self.brute_force = Some(BruteForce {
            time_limit,
            too_long,
        });
    }

    /// A warning, if any input was skipped.
    pub fn skipped_inputs(&self) -> Option<Diagnostic> {
        let brute_force = self.brute_force.as_ref()?;
        let shortest = *brute_force.too_long.lock().unwrap().iter().min()?;
        let message = format!(
            "longer inputs were not tried: {} needs over {}, or too much memory, for one of {}",
            text::path(self.reference()),
            Time(brute_force.time_limit),
            Size(shortest)
        );
        let help = "a faster --reference can try them; a longer --budget gives this one more time";
        Some(
            Diagnostic::warning(message)
                .file(self.reference())
                .help(help),
        )
    }
}
