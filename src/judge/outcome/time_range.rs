//! The time limits that would tell a problem's accepted solutions from those that are too slow.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use crate::judge::{self, Judgement, milliseconds};
use crate::problem::{Bound, Problem, Solution};
use crate::program::runner::Runner;
use crate::support::verdict::Verdict;

#[derive(Debug, Serialize, JsonSchema)]
pub struct TimeRange {
    pub slowest_accepted: Option<Extreme>,
    pub fastest_too_slow: Option<Extreme>,
}

/// A solution's slowest run.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Extreme {
    pub name: String,
    pub case: String,
    pub cpu_ms: f64,
    /// The problem's limit that this run would just meet, with its language's allowance on top.
    pub limit_ms: f64,
    /// Whether the solution was stopped or not run on every case, so that it may be slower still.
    pub is_at_least: bool,
    #[serde(skip)]
    pub was_stopped: bool,
}

impl Extreme {
    pub fn cpu(&self) -> Duration {
        Duration::from_secs_f64(self.cpu_ms / 1e3)
    }

    pub fn limit(&self) -> Duration {
        Duration::from_secs_f64(self.limit_ms / 1e3)
    }
}

impl TimeRange {
    pub fn of(
        runner: &Runner,
        problem: &Problem,
        judged: &[(&Solution, Judgement)],
        case_count: usize,
    ) -> Self {
        let extremes = |bound| {
            let expectations = judged.iter().flat_map(|(solution, judgement)| {
                solution
                    .expectations
                    .iter()
                    .map(move |expectation| (expectation, judgement))
            });
            expectations
                .filter(move |(expectation, _)| expectation.bound == Some(bound))
                .filter_map(move |(expectation, judgement)| {
                    let cases = judgement
                        .cases
                        .iter()
                        .filter(|case| expectation.covers(&case.name));
                    // A solution that times out by waiting would fail under any limit.
                    let waits = |run_result: &judge::RunResult| {
                        run_result.verdict == Verdict::TimeLimitExceeded
                            && run_result.cpu() <= judgement.limits.time
                    };
                    let slowest = cases
                        .clone()
                        .max_by(|a, b| a.run_result.cpu_ms.total_cmp(&b.run_result.cpu_ms))?;
                    if cases.clone().any(|case| waits(&case.run_result)) {
                        return None;
                    }
                    let cpu = slowest.run_result.cpu();
                    let was_stopped = cpu >= judge::stop_at(judgement.limits.time);
                    Some(Extreme {
                        name: judgement.name.clone(),
                        case: slowest.name.clone(),
                        cpu_ms: slowest.run_result.cpu_ms,
                        limit_ms: milliseconds(problem.limits.needed_for(
                            runner,
                            &judgement.source.language,
                            cpu,
                        )?),
                        is_at_least: was_stopped || judgement.cases.len() < case_count,
                        was_stopped,
                    })
                })
        };
        let by_limit = |a: &Extreme, b: &Extreme| (a.limit(), a.cpu()).cmp(&(b.limit(), b.cpu()));
        Self {
            slowest_accepted: extremes(Bound::Lower).max_by(by_limit),
            fastest_too_slow: extremes(Bound::Upper).min_by(by_limit),
        }
    }
}
