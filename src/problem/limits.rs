//! The limits that a problem sets, on submissions and on its own programs.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::harness::Harness;
use crate::language::Language;
use crate::limits::{GIB, Limits, MIB, Override};

const DEFAULT_OUTPUT_LIMIT: u64 = 64 * MIB;

#[derive(Clone, Debug)]
pub struct ProblemLimits {
    pub time: Duration,
    pub memory: u64,
    /// `None` leaves room for any answer.
    pub output: Option<u64>,
    pub(super) languages: BTreeMap<String, Override>,
    pub compiler: Limits,
    pub checker: Limits,
    pub validator: Limits,
    /// Also for the reference solution, when it writes answers.
    pub generator: Limits,
}

impl Default for ProblemLimits {
    fn default() -> Self {
        let tool = |seconds, output| Limits {
            time: Duration::from_secs(seconds),
            memory: 2 * GIB,
            output,
        };
        Self {
            time: Duration::from_secs(2),
            memory: 256 * MIB,
            output: None,
            languages: BTreeMap::new(),
            compiler: tool(30, 256 * MIB),
            checker: tool(10, DEFAULT_OUTPUT_LIMIT),
            validator: tool(10, DEFAULT_OUTPUT_LIMIT),
            generator: tool(30, GIB),
        }
    }
}

impl ProblemLimits {
    /// The limits as the problem states them.
    pub fn base(&self) -> Limits {
        Limits {
            time: self.time,
            memory: self.memory,
            output: self.output.unwrap_or(DEFAULT_OUTPUT_LIMIT),
        }
    }

    /// The limits that a submission in `language` runs under.
    pub fn for_submission(&self, harness: &Harness, language: &Language) -> Limits {
        let mut limits = language.allowance.apply(self.base());
        if let Some(own) = self.languages.get(&language.id) {
            limits = own.apply(limits);
        }
        harness.settings.exact.apply(harness.scaled(limits))
    }
}
