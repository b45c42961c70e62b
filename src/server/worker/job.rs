//! Running one job, from its start to its stored result.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::SemaphorePermit;

use super::WorkerLoop;
use super::heartbeat::RunningJob;
use super::problem_cache::CachedProblem;
use crate::commands::{hack, run};
use crate::judge::{Judge, StopPolicy, Submission};
use crate::program::runner::Runner;
use crate::program::{SavedFile, Source, SourceOptions};
use crate::server::Notice;
use crate::server::db::{Claim, Job, JobKind};
use crate::server::execution::{ExecutionRequest, ExecutionResult};
use crate::server::results::{JobResult, Judged, Searched};
use crate::server::runs::RunReport;
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};

/// A job gets JE once this many workers have died while running it.
const MAX_TRIES: i64 = 4;
const SEARCH_BUDGET: Duration = Duration::from_secs(10);

impl WorkerLoop<'_> {
    pub(super) fn run_job(&self, claim: &Claim, slots: SemaphorePermit) {
        let worker = self.worker;
        let database = &worker.database;
        let worker_name = &self.heartbeat.worker_name;
        let Some(job) = worker.retry(|| database.start_job(claim.job_id, worker_name)) else {
            return;
        };
        let running = self.heartbeat.watch(job.id);
        let attempt = panic::catch_unwind(AssertUnwindSafe(|| self.attempt(&job, &running)));
        // The next job need not wait for this one's result to reach the disk.
        drop(slots);
        // A cancelled job ends in an error, which must not become the submission's result.
        if running.cancel_token.check().is_err() {
            return (worker.log)(Notice::Cancelled {
                submission: job.subject,
            });
        }
        let result = attempt
            .unwrap_or_else(|_| {
                Err(Diagnostic::harness_error("the worker panicked")
                    .help("report this, with the worker's log"))
            })
            .unwrap_or_else(|error| self.report_failure(&job, &error));
        worker.retry(|| database.finish_job(&job, &result));
        if let JobResult::Executed(result) = &result
            && let Ok(request) = request_of(&job)
        {
            self.call_back(&request, result);
        }
        if let Some(warning) = self.runner.cache().take_trouble() {
            (worker.log)(Notice::Trouble(&warning));
        }
    }

    /// Logs an error of the judge, and returns the result that stands for it.
    fn report_failure(&self, job: &Job, error: &Diagnostic) -> JobResult {
        let log = &self.worker.log;
        let subject = if job.kind().is_for_a_run() {
            "run"
        } else {
            "submission"
        };
        log(Notice::Trouble(&Diagnostic {
            message: format!("{subject} {}: {}", job.subject, error.message),
            ..error.clone()
        }));
        let detail = error.detail.as_ref().map(|detail| format!("\n{detail}"));
        let message = error.in_one_line() + &detail.unwrap_or_default();
        let sandbox = self.runner.sandbox().mode().name();
        match job.kind() {
            JobKind::Judge => JobResult::Judged(Judged::judge_error(message, sandbox)),
            JobKind::Run => JobResult::Ran(Judged::judge_error(message, sandbox).into()),
            JobKind::Hack => JobResult::Searched(Searched::judge_error(message)),
            JobKind::Execute => {
                JobResult::Executed(ExecutionResult::JudgeError(error.in_one_line()))
            }
        }
    }

    fn attempt(&self, job: &Job, running: &RunningJob) -> Result<JobResult> {
        if job.tries > MAX_TRIES {
            let message =
                format!("its worker died each of the {MAX_TRIES} times that it was tried");
            return Err(Diagnostic::harness_error(message)
                .help("see whether the machine runs out of memory, then rejudge"));
        }
        if job.kind() == JobKind::Execute {
            return self.execute(&request_of(job)?).map(JobResult::Executed);
        }
        let cached = self.prepared_problem(&job.edition)?;
        let problem = &cached.snapshot.problem;
        let runner = &self.runner.with_cancel_token(running.cancel_token.clone());
        let source_options = SourceOptions {
            language: Some(runner.languages().named(&job.language)?),
            ..SourceOptions::none(runner.languages())
        };
        let file = SavedFile::holding(job.filename.clone().into(), job.source.clone());
        let source = Source::of_file(Path::new(&job.filename), file, source_options)?;
        if job.kind() == JobKind::Hack {
            let worker = self.worker;
            let secrets = worker.retry(|| worker.database.secret_cases());
            let options = hack::HackOptions {
                spared_secrets: Some(&secrets),
                budget: Some(SEARCH_BUDGET),
                ..hack::HackOptions::default()
            };
            let outcome = runner.install(|| hack::hack(runner, problem, source, &options))?;
            return Ok(JobResult::Searched(outcome.into()));
        }
        if job.kind() == JobKind::Run {
            return runner
                .install(|| try_out(runner, &cached, job, source))
                .map(JobResult::Ran);
        }
        let mut submission =
            Submission::new(runner, problem, job.filename.clone(), source).explained();
        submission.is_fresh = job.is_fresh;
        let judge = cached.prepared.judge(problem, StopPolicy::FirstFailure);
        let case_count = cached.prepared.cases.len();
        running.track_progress(Arc::clone(&submission.cases_done), case_count);
        let judgement = runner.install(|| judge.judge(&submission))?;
        judge.require_samples_show_ending(&judgement)?;
        let sandbox = runner.sandbox().mode().name();
        Ok(JobResult::Judged(Judged::new(
            judgement, case_count, sandbox,
        )))
    }
}

fn request_of(job: &Job) -> Result<ExecutionRequest> {
    serde_json::from_slice(&job.source).map_err(|error| {
        Diagnostic::harness_error(format!("cannot read the request: {error}"))
            .help("run the same version of juror on every machine")
    })
}

/// Runs a program on its owner's input, or else judges it on the samples.
fn try_out(
    runner: &Runner,
    cached: &CachedProblem,
    job: &Job,
    source: Source,
) -> Result<RunReport> {
    let problem = &cached.snapshot.problem;
    let samples = cached
        .prepared
        .cases
        .iter()
        .filter(|case| case.visibility.is_sample());
    let samples = Vec::from_iter(samples.cloned());
    let submission =
        Submission::new(runner, problem, job.filename.clone(), source.clone()).explained();
    if let Some(input) = &job.input
        && submission.compiles()?
    {
        let input = || Ok(Content::from_bytes(input.as_bytes()));
        return run::run(runner, problem, source, input).map(RunReport::from);
    }
    let judge = Judge {
        cases: &samples,
        stop_policy: StopPolicy::FirstFailure,
        ..cached.prepared.judge(problem, StopPolicy::FirstFailure)
    };
    let sandbox = runner.sandbox().mode().name();
    Ok(Judged::new(judge.judge(&submission)?, samples.len(), sandbox).into())
}
