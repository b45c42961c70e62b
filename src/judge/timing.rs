//! Timeouts that hold on a busy machine.
//!
//! Other work makes a program's CPU time longer, never shorter. So a program is let run past its
//! limit, to see whether it nearly made it; if so it is run again alone, and its best run counts.

use std::time::Duration;

use crate::content::Content;
use crate::diagnostic::Result;
use crate::limits::Limits;
use crate::program::{Breach, Program};
use crate::sandbox::{Ending, Execution, Run, Stop, Turn};

const MOST_RUNS: u8 = 3;
const LEAST_GRACE: Duration = Duration::from_millis(100);

pub struct Timed {
    pub execution: Execution,
    pub breach: Option<Breach>,
    pub runs: u8,
    /// False if another run might end differently, so that the result is not worth keeping.
    pub is_beyond_doubt: bool,
}

/// The CPU time at which a program is stopped.
pub fn stop_at(limit: Duration) -> Duration {
    limit + limit.max(LEAST_GRACE)
}

/// Runs the program on the first of `inputs`, and on as many of the rest as come cheaply.
pub fn run<'a>(
    program: &'a Program,
    inputs: &'a [&Content],
    limits: Limits,
) -> Result<impl Iterator<Item = Result<Timed>> + 'a> {
    let run_on = move |input| Run {
        stop_at_cpu: stop_at(limits.time),
        ..Run::new(input, limits)
    };
    let first_runs = program
        .run_series(run_on(inputs[0]), &inputs[1..])?
        .into_iter()
        .zip(inputs);
    Ok(first_runs.map(move |(execution, input)| settle(program, run_on(input), execution)))
}

fn settle(program: &Program, run: Run, mut execution: Execution) -> Result<Timed> {
    let mut breach = program.breach(&execution, &run.limits, &[0]);
    let mut runs = 1;
    let mut is_in_doubt = is_doubtful(&execution, breach.as_ref());
    while is_in_doubt && runs < MOST_RUNS {
        runs += 1;
        let next = program.run(Run {
            turn: Turn::Alone,
            ..run
        })?;
        let next_breach = program.breach(&next, &run.limits, &[0]);
        is_in_doubt = is_doubtful(&next, next_breach.as_ref());
        let is_timeout = matches!(
            next_breach,
            Some(Breach::Time { .. } | Breach::Waiting { .. })
        );
        if !is_timeout || next.usage.cpu < execution.usage.cpu {
            (breach, execution) = (next_breach, next);
        }
    }
    Ok(Timed {
        is_beyond_doubt: !is_doubtful(&execution, breach.as_ref()),
        execution,
        breach,
        runs,
    })
}

fn is_doubtful(execution: &Execution, breach: Option<&Breach>) -> bool {
    let usage = &execution.usage;
    match breach {
        Some(Breach::Time { stopped: false, .. }) => true,
        // Waiting for a core shows that the machine was busy.
        Some(Breach::Time { .. }) => {
            usage.wall > usage.cpu.mul_f64(1.25) + Duration::from_millis(10)
        }
        Some(Breach::Waiting { .. }) => execution.ending == Ending::Stopped(Stop::Starved),
        other => other.is_some_and(Breach::may_be_the_machines_doing),
    }
}
