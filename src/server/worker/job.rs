//! One job, from its start to its result.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::SemaphorePermit;

use super::WorkerLoop;
use crate::commands::hack;
use crate::judge::{StopPolicy, Submission};
use crate::program::{SavedFile, Source, SourceOptions};
use crate::server::Notice;
use crate::server::db::{Job, Task, TaskKind};
use crate::server::results::{Finished, Judged, Searched};
use crate::support::diagnostic::{Diagnostic, Result};

/// All but the first are made alone on their worker.
const MAX_TRIES: i64 = 4;
const SEARCH_BUDGET: Duration = Duration::from_secs(10);

impl WorkerLoop<'_> {
    pub(super) fn carry_out(&self, job: &Job, slots: SemaphorePermit) {
        let worker = self.worker;
        let database = &self.worker.database;
        let Some(task) = worker.retry(|| database.start(job)) else {
            return;
        };
        let attempt = panic::catch_unwind(AssertUnwindSafe(|| self.attempt(job, &task)));
        let result = attempt.unwrap_or_else(|_| {
            Err(Diagnostic::harness_error("the worker panicked")
                .help("report this, with the worker's log"))
        });
        self.heartbeat.unwatch(job.task);
        // The next job need not wait for this one's result to reach the disk.
        drop(slots);
        let result = result.unwrap_or_else(|error| {
            let message = format!("submission {}: {}", task.submission, error.message);
            (worker.log)(Notice::Trouble(&Diagnostic {
                message,
                ..error.clone()
            }));
            let detail = error.detail.as_ref().map(|detail| format!("\n{detail}"));
            let message = error.in_one_line() + &detail.unwrap_or_default();
            match task.kind() {
                TaskKind::Judge => {
                    Finished::Judged(Judged::fault(message, self.runner.sandbox().mode().name()))
                }
                TaskKind::Hack => Finished::Searched(Searched::fault(message)),
            }
        });
        worker.retry(|| database.finish(job, &task, &result));
        if let Some(trouble) = self.runner.cache().take_trouble() {
            (worker.log)(Notice::Trouble(&trouble));
        }
    }

    fn attempt(&self, job: &Job, task: &Task) -> Result<Finished> {
        if task.tries > MAX_TRIES {
            let message =
                format!("its worker died each of the {MAX_TRIES} times that it was tried");
            return Err(Diagnostic::harness_error(message)
                .help("see whether the machine runs out of memory, then rejudge"));
        }
        let runner = &self.runner;
        let ready = self.ready(&task.edition)?;
        let problem = &ready.files.problem;
        let prepared = &ready.prepared;
        let source_options = SourceOptions {
            language: Some(runner.languages().named(&task.language)?),
            ..SourceOptions::none(runner.languages())
        };
        let file = SavedFile::holding(task.filename.clone().into(), task.source.clone());
        let source = Source::of_file(Path::new(&task.filename), file, source_options)?;
        if task.kind() == TaskKind::Hack {
            let request = hack::HackOptions {
                spares_secrets: true,
                budget: Some(SEARCH_BUDGET),
                ..hack::HackOptions::default()
            };
            let hacked = self
                .runner
                .install(|| hack::hack(runner, problem, source, &request))?;
            return Ok(Finished::Searched(hacked.into()));
        }
        let mut submission = Submission::new(runner, problem, task.filename.clone(), source);
        submission.is_fresh = task.is_fresh;
        let judge = prepared.judge(problem, StopPolicy::FirstFailure);
        let case_count = prepared.cases.len();
        self.heartbeat
            .watch(job.task, Arc::clone(&submission.cases_done), case_count);
        let judgement = self.runner.install(|| judge.judge(&submission))?;
        Ok(Finished::Judged(Judged::new(
            judgement,
            case_count,
            runner.sandbox().mode().name(),
        )))
    }
}
