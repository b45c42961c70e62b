//! The result on each case: taken from the cache if nothing that affects it has changed, and
//! otherwise run and checked.

use std::io::{BufRead, BufReader};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::executor::{CaseBatch, Executor, TimedRun};
use super::{FailureDetail, Judge, RunResult, Submission, milliseconds};
use crate::judge::check::{Checker, CheckerInput, CheckerResult};
use crate::problem::{Case, Problem};
use crate::program::RunFailure;
use crate::sandbox::Scheduling;
use crate::support::cache::Table;
use crate::support::content::{self, Content};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};
use crate::support::limits::{KIB, Limits};
use crate::support::verdict::Verdict;

/// The CPU model. It is part of each result's key, because cached times mean nothing on another
/// machine.
pub static PROCESSOR: LazyLock<String> = LazyLock::new(|| {
    let file = std::fs::File::open("/proc/cpuinfo").into_iter();
    let lines = file.flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
    let names_the_model = |line: &String| {
        ["model", "CPU part"]
            .iter()
            .any(|key| line.starts_with(key))
    };
    lines
        .take_while(|line| !line.is_empty())
        .filter(names_the_model)
        .collect()
});

/// A run that has been checked. The rarely used parts are boxed, to keep 100,000 results small.
#[derive(Clone, Serialize, Deserialize)]
pub struct CheckedRun {
    pub run_result: RunResult,
    pub detail: Option<Box<FailureDetail>>,
    /// Whether the program and the interactor were waiting for each other.
    pub is_deadlock: bool,
    /// Whether the result came from the cache.
    #[serde(skip)]
    pub reused: bool,
    /// The end of standard error, if the submission keeps it for every case.
    #[serde(skip)]
    pub stderr: Option<String>,
}

pub type CheckedRunOrError = Result<CheckedRun, Box<Diagnostic>>;

pub struct ResultCache<'a> {
    judge: &'a Judge<'a>,
    submission: &'a Submission,
    table: Table<CheckedRun>,
}

impl<'a> ResultCache<'a> {
    pub fn new(judge: &'a Judge<'a>, submission: &'a Submission, program: Digest) -> Self {
        let mut key = Key::new("trials");
        key.part(program)
            .part(judge.checker.key())
            .part(&*PROCESSOR);
        key.value(&submission.limits)
            .value(&judge.problem.limits.output);
        Self {
            table: judge
                .runner
                .results_afresh_if(submission.is_fresh, &mut key),
            judge,
            submission,
        }
    }

    /// The cached results for `cases`, up to where judging stops. `None` if any of them needs a
    /// run.
    pub fn recall_all(&self, cases: &[Case]) -> Option<Vec<CheckedRunOrError>> {
        let mut results = Vec::new();
        for case in cases {
            results.push(Ok(self.recall(case)?));
            if results.last().is_some_and(|result| self.is_last(result)) {
                break;
            }
        }
        Some(results)
    }

    /// Results for the first of `cases`, and perhaps for some that follow.
    pub fn run_some(&self, executor: &dyn Executor, cases: &[Case]) -> Vec<CheckedRunOrError> {
        let recalled: Vec<_> = cases
            .iter()
            .map_while(|case| self.recall(case).map(Ok))
            .collect();
        if !recalled.is_empty() {
            return recalled;
        }
        let limits = self.limits_on(&cases[0]);
        let is_alike = |case: &&Case| self.limits_on(case) == limits && self.recall(case).is_none();
        let series = cases[..1]
            .iter()
            .chain(cases[1..].iter().take_while(is_alike));
        let series = Vec::from_iter(series);
        let judge = self.judge;
        let batch = CaseBatch {
            problem: judge.problem,
            checker: judge.checker,
            cases: &series,
            limits,
            scheduling: Scheduling::Shared,
            is_cold: false,
        };
        let runs = match self.submission.retries.run(executor, batch) {
            Ok(runs) => runs,
            Err(error) => return vec![Err(error.into())],
        };
        let mut results = Vec::new();
        for (case, timed) in cases.iter().zip(runs) {
            let checked_run = timed
                .and_then(|timed| self.assess(executor, case, timed))
                .map_err(Box::new);
            let is_last = self.is_last(&checked_run);
            results.push(checked_run);
            if is_last {
                break;
            }
        }
        results
    }

    /// Whether judging ends with this result.
    pub fn is_last(&self, result: &CheckedRunOrError) -> bool {
        result.as_ref().map_or(true, |checked_run| {
            self.judge.stops_at(checked_run.run_result.verdict)
        })
    }

    fn recall(&self, case: &Case) -> Option<CheckedRun> {
        let cached = self.table.get(self.key(case))?;
        let run_result = &cached.run_result;
        // The scoring may have changed since.
        let is_accepted = run_result.verdict == Verdict::Accepted;
        let objection =
            self.judge
                .problem
                .scoring
                .objection(&case.name, is_accepted, run_result.award);
        objection.is_none().then_some(CheckedRun {
            reused: true,
            ..cached
        })
    }

    fn key(&self, case: &Case) -> Digest {
        let mut key = Key::new("trial");
        self.judge.problem.setup(&case.name).add_to(&mut key);
        key.part(&case.name)
            .part(case.input.digest())
            .part(case.answer.digest())
            .finish()
    }

    fn limits_on(&self, case: &Case) -> Limits {
        limits_on(self.judge.problem, self.submission.limits, case)
    }

    fn assess(&self, executor: &dyn Executor, case: &Case, timed: TimedRun) -> Result<CheckedRun> {
        let Judge {
            problem, checker, ..
        } = *self.judge;
        let check = |checker_input: CheckerInput| {
            if self.submission.is_fresh {
                Ok(checker.check_without_cache(&[checker_input])?.remove(0))
            } else {
                checker.check(checker_input)
            }
        };
        let mut checked_run = assess(problem, checker, check, executor, case, &timed)?;
        if timed.is_reliable && checked_run.run_result.verdict != Verdict::JudgeError {
            self.table.insert(self.key(case), checked_run.clone());
        }
        if self.submission.keeps_stderr {
            checked_run.stderr = Some(executor.stderr_tail(&timed.execution)?);
        }
        Ok(checked_run)
    }
}

/// The limits for one case. Unless the problem sets an output limit, there is room for twice the
/// answer.
pub fn limits_on(problem: &Problem, limits: Limits, case: &Case) -> Limits {
    let roomy = limits.output.max(case.answer.len() * 2);
    Limits {
        output: problem.limits.output.unwrap_or(roomy),
        ..limits
    }
}

pub fn checker_input<'a>(
    problem: &'a Problem,
    case: &'a Case,
    output: &'a Content,
) -> CheckerInput<'a> {
    CheckerInput {
        input: &case.input,
        answer: &case.answer,
        output,
        arguments: &problem.setup(&case.name).checker_arguments,
    }
}

/// Turns a run into a case result. `check` is called if the output still has to be checked.
pub fn assess(
    problem: &Problem,
    checker: &Checker,
    check: impl FnOnce(CheckerInput) -> Result<CheckerResult>,
    executor: &dyn Executor,
    case: &Case,
    timed: &TimedRun,
) -> Result<CheckedRun> {
    let execution = &timed.execution;
    let mut checker_result = match &timed.result {
        Err(run_failure) => {
            CheckerResult::new(run_failure.verdict(), format!("the program {run_failure}"))
        }
        Ok(Some(checker_result)) => checker_result.clone(),
        Ok(None) => check(checker_input(problem, case, &execution.stdout))?,
    };
    checker_result = checker_result.scored(&problem.scoring, &case.name);
    let mut detail = None;
    if checker_result.verdict != Verdict::Accepted {
        let stderr = executor.stderr_tail(execution)?;
        let gathered =
            FailureDetail::gather(case, checker, &execution.stdout, &checker_result, stderr);
        let transcript = timed.transcript.as_deref();
        let gathered = gathered.and_then(|detail| detail.with_transcript(transcript));
        detail = Some(Box::new(gathered.map_err(content::unreadable)?));
    }
    Ok(CheckedRun {
        run_result: RunResult {
            verdict: checker_result.verdict,
            cpu_ms: milliseconds(execution.usage.cpu),
            wall_ms: milliseconds(execution.usage.wall),
            memory_kib: execution.usage.memory / KIB,
            message: checker_result.message,
            team_message: checker_result.team_message,
            runs: timed.runs,
            award: checker_result.award,
        },
        detail,
        is_deadlock: timed.transcript.is_some()
            && matches!(timed.result, Err(RunFailure::Waiting { .. })),
        reused: false,
        stderr: None,
    })
}
