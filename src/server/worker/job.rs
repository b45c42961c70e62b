//! One job, from its start to its result.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::SemaphorePermit;

use super::Shift;
use crate::commands::hack;
use crate::judge::{Extent, Submission};
use crate::program::{Guidance, SavedFile, Source};
use crate::server::Notice;
use crate::server::db::{Job, Kind, Task};
use crate::server::results::{Finished, Judged, Searched};
use crate::support::diagnostic::{Diagnostic, Result};

/// All but the first are made alone on their worker.
const MOST_TRIES: i64 = 4;
const SEARCH_BUDGET: Duration = Duration::from_secs(10);

impl Shift<'_, '_> {
    pub(super) fn carry_out(&self, job: &Job, slots: SemaphorePermit) {
        let worker = self.worker;
        let database = &self.worker.database;
        let Some(task) = worker.insist(|| database.start(job)) else {
            return;
        };
        let attempt = panic::catch_unwind(AssertUnwindSafe(|| self.attempt(job, &task)));
        let result = attempt.unwrap_or_else(|_| {
            Err(Diagnostic::harness("the worker panicked")
                .help("report this, with the worker's log"))
        });
        self.pulse.unwatch(job.task);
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
                Kind::Judge => {
                    Finished::Judged(Judged::fault(message, self.harness.sandbox.mode().name()))
                }
                Kind::Hack => Finished::Searched(Searched::fault(message)),
            }
        });
        worker.insist(|| database.finish(job, &task, &result));
        if let Some(trouble) = self.harness.cache.take_trouble() {
            (worker.log)(Notice::Trouble(&trouble));
        }
    }

    fn attempt(&self, job: &Job, task: &Task) -> Result<Finished> {
        if task.tries > MOST_TRIES {
            let message =
                format!("its worker died each of the {MOST_TRIES} times that it was tried");
            return Err(Diagnostic::harness(message)
                .help("see whether the machine runs out of memory, then rejudge"));
        }
        let harness = self.harness;
        let ready = self.ready(&task.edition)?;
        let problem = &ready.files.problem;
        let docket = &ready.docket;
        let guidance = Guidance {
            language: Some(harness.languages.named(&task.language)?),
            ..Guidance::none(harness.languages)
        };
        let file = SavedFile::holding(task.filename.clone().into(), task.source.clone());
        let source = Source::of_file(Path::new(&task.filename), file, guidance)?;
        if task.kind() == Kind::Hack {
            let request = hack::Request {
                spares_secrets: true,
                budget: Some(SEARCH_BUDGET),
                ..hack::Request::default()
            };
            let hacked = self
                .threads
                .install(|| hack::hack(harness, problem, source, &request))?;
            return Ok(Finished::Searched(hacked.into()));
        }
        let mut submission = Submission::new(harness, problem, task.filename.clone(), source);
        submission.is_fresh = task.is_fresh;
        let judge = docket.judge(problem, Extent::FirstFailure);
        let case_count = docket.cases.len();
        self.pulse
            .watch(job.task, Arc::clone(&submission.cases_done), case_count);
        let judgement = self.threads.install(|| judge.judge(&submission))?;
        Ok(Finished::Judged(Judged::new(
            judgement,
            case_count,
            harness.sandbox.mode().name(),
        )))
    }
}
