//! Timeouts that hold on a busy machine.
//!
//! Other work makes a program's CPU time longer, never shorter. So a program is let run past its
//! limit, to see whether it nearly made it; if so it is run again, and its best run counts.
//! The last run is made alone, as long as that does not hold up other work for long.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::judge::cases::Case;
use crate::judge::check::{Checker, CheckerResult, InteractiveResult};
use crate::problem::Problem;
use crate::program::runner::PauseBudget;
use crate::program::{Program, RunFailure};
use crate::sandbox::{Ending, Execution, Run, Scheduling, Stop};
use crate::support::diagnostic::Result;
use crate::support::limits::Limits;

const MAX_RUNS: u8 = 3;
const MIN_GRACE: Duration = Duration::from_millis(100);

pub struct TimedRun {
    pub execution: Execution,
    /// A breach, or else the ruling if the run was a dialogue.
    pub result: Result<Option<CheckerResult>, RunFailure>,
    pub transcript: Option<Vec<u8>>,
    pub runs: u8,
    /// False if another run might end differently, so that the result is not worth keeping.
    pub is_beyond_doubt: bool,
}

/// The CPU time at which a program is stopped.
pub fn stop_at(limit: Duration) -> Duration {
    limit + limit.max(MIN_GRACE)
}

/// Runs the program on the first of `cases`, and on as many of the rest as come cheaply.
pub fn run<'a, 'h>(
    program: &'a Program<'h>,
    (problem, checker): (&'a Problem, &'a Checker<'h>),
    cases: &'a [&'a Case],
    limits: Limits,
) -> Result<impl Iterator<Item = Result<TimedRun>> + use<'a, 'h>> {
    let run_on = move |case: &'a Case, turn| Run {
        stop_at_cpu: stop_at(limits.time),
        turn,
        ..Run::new(&case.input, limits)
    };
    let timed = move |execution: Execution| TimedRun {
        result: program
            .run_failure(&execution, &limits, &[0])
            .map_or(Ok(None), Err),
        execution,
        transcript: None,
        runs: 1,
        is_beyond_doubt: true,
    };
    let run_once = move |case: &'a Case, turn| {
        let run = run_on(case, turn);
        let setup = problem.setup(&case.name);
        if !problem.is_interactive_or_multi_pass() {
            return setup.run(program, run).map(timed);
        }
        let InteractiveResult {
            execution,
            result,
            transcript,
            ..
        } = checker.examine(program, run, (&case.answer, setup), problem.passes)?;
        Ok(TimedRun {
            result: result.map(Some),
            transcript: Some(transcript),
            ..timed(execution)
        })
    };
    let is_plain = |case: &&&Case| {
        !problem.is_interactive_or_multi_pass() && problem.setup(&case.name).is_plain()
    };
    let inputs = Vec::from_iter(cases.iter().take_while(is_plain).map(|case| &case.input));
    let first_runs: Vec<_> = match &inputs[..] {
        [] => vec![run_once(cases[0], Scheduling::Shared)?],
        [_, further @ ..] => program
            .run_series(run_on(cases[0], Scheduling::Shared), further)?
            .into_iter()
            .map(timed)
            .collect(),
    };
    let settled = move |(first, &case)| {
        if is_too_late_to_repeat(program, &first) {
            return Ok(TimedRun {
                is_beyond_doubt: !is_doubtful(&first),
                ..first
            });
        }
        settle(
            first,
            &program.runner.pauses,
            &program.is_slow_alone,
            |turn| run_once(case, turn),
        )
    };
    Ok(first_runs.into_iter().zip(cases).map(settled))
}

/// Whether the run was stopped far past its limit, and repeating it would overrun a search's budget.
fn is_too_late_to_repeat(program: &Program, timed: &TimedRun) -> bool {
    let repeats = timed.execution.usage.wall * u32::from(MAX_RUNS - 1);
    matches!(timed.execution.ending, Ending::Stopped(Stop::Cpu))
        && program
            .deadline
            .get()
            .is_some_and(|deadline| Instant::now() + repeats > *deadline)
}

/// A program that times out even alone gets no further pause: it is slow whatever else runs.
fn settle(
    mut best: TimedRun,
    pauses: &PauseBudget,
    is_slow_alone: &AtomicBool,
    run: impl Fn(Scheduling) -> Result<TimedRun>,
) -> Result<TimedRun> {
    let mut runs = 1;
    let mut is_in_doubt = is_doubtful(&best);
    while is_in_doubt && runs < MAX_RUNS {
        runs += 1;
        let wants_pause = runs == MAX_RUNS && !is_slow_alone.load(Relaxed);
        let pause = wants_pause.then(|| pauses.begin()).flatten();
        let next = run(if pause.is_some() {
            Scheduling::Alone
        } else {
            Scheduling::Shared
        })?;
        is_in_doubt = is_doubtful(&next);
        let is_timeout = matches!(
            next.result,
            Err(RunFailure::Time { .. } | RunFailure::Waiting { .. })
        );
        is_slow_alone.fetch_or(is_timeout && pause.is_some(), Relaxed);
        let was_killed = best
            .result
            .as_ref()
            .is_err_and(RunFailure::may_be_host_fault);
        if was_killed || !is_timeout || next.execution.usage.cpu < best.execution.usage.cpu {
            best = next;
        }
    }
    Ok(TimedRun {
        is_beyond_doubt: !is_doubtful(&best),
        runs,
        ..best
    })
}

fn is_doubtful(timed: &TimedRun) -> bool {
    let execution = &timed.execution;
    let usage = &timed.execution.usage;
    match timed.result.as_ref().err() {
        Some(RunFailure::Time { stopped: false, .. }) => true,
        // Waiting for a core shows that the machine was busy.
        Some(RunFailure::Time { .. }) => {
            usage.wall > usage.cpu.mul_f64(1.25) + Duration::from_millis(10)
        }
        Some(RunFailure::Waiting { .. }) => execution.ending == Ending::Stopped(Stop::Starved),
        other => other.is_some_and(RunFailure::may_be_host_fault),
    }
}
