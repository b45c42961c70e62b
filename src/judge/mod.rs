//! Judging one program on a set of cases.

mod built_submission;
pub mod cases;
mod causes;
pub mod check;
mod endings;
mod executor;
mod failure_detail;
mod function_doubts;
mod habits;
mod hints;
mod judgement;
mod jury_solutions;
mod mix_ups;
pub mod outcome;
mod prepared_problem;
mod reference_check;
mod result_cache;
mod retries;
mod saved_cases;
mod score;
pub mod search;
mod set_order;
mod submission;
#[cfg(test)]
pub mod tests;
mod time_limit;
mod trial_code;
mod uncached;

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub use built_submission::BuiltSubmission;
pub use causes::{Cause, CauseFinder};
pub use executor::{CaseBatch, Executor, TimedRun};
pub use failure_detail::FailureDetail;
pub use judgement::ReportedLimits;
pub use judgement::{JudgedCase, Judgement, RunResult, milliseconds, serialize_limits};
pub use jury_solutions::JurySolutions;
pub use prepared_problem::{PreparedProblem, settle_time_limit};
pub use result_cache::CheckedRun;
use result_cache::ResultCache;
pub use retries::{Retries, stop_at};
pub use score::{GroupScore, Score, outcomes, points_of};
pub use submission::Submission;

use crate::judge::check::Checker;
use crate::problem::{Case, Problem, Scoring};
use crate::program::runner::{Event, Runner};
use crate::program::{CompileError, Program};
use crate::support::diagnostic::Result;
use crate::support::limits::{GIB, Size};
use crate::support::parallel::{self, Slicing};
use crate::support::verdict::Verdict;

const SLICING: Slicing = Slicing {
    longest: 100,
    quick: Duration::from_millis(6),
};
/// How much static data a program can have and still be linked.
const ADDRESSABLE: u64 = 2 * GIB;

/// When to stop judging after a case has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopPolicy {
    FirstFailure,
    /// Continue after a wrong answer, but stop at a crash or an exceeded limit, as those runs are
    /// slow.
    PastWrongAnswers,
    /// Like `PastWrongAnswers`, but start again with each group.
    EveryGroup,
    AllCases,
}

impl StopPolicy {
    pub fn or_all(self, all_cases: bool) -> Self {
        if all_cases { Self::AllCases } else { self }
    }

    /// This policy, or one that runs more cases if the score needs them.
    pub fn enough_for(self, scoring: &Scoring) -> Self {
        match scoring {
            Scoring::Groups(_) if self != Self::AllCases => Self::EveryGroup,
            Scoring::Tree(tree) if self != Self::AllCases && tree.is_settled_folder_by_folder() => {
                Self::EveryGroup
            }
            Scoring::Cases(_) | Scoring::Tree(_) => Self::AllCases,
            _ => self,
        }
    }
}

/// Judges submissions on a set of cases: it takes results from the cache or runs the cases in
/// parallel, and then adds hints and the score.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub runner: &'a Runner,
    pub problem: &'a Problem,
    pub checker: &'a Checker,
    pub cases: &'a [Case],
    pub stop_policy: StopPolicy,
}

impl Judge<'_> {
    pub fn judge(&self, submission: &Submission) -> Result<Judgement> {
        let judgement = self.judge_unattributed(submission)?;
        Ok(judgement.attributed_to(submission.name.clone(), submission.source.clone()))
    }

    /// Judges a submission, leaving file names as the build has them. The result holds for every
    /// source with the same build. See [`Judgement::attributed_to`].
    pub fn judge_unattributed(&self, submission: &Submission) -> Result<Judgement> {
        let source = &submission.source;
        let limits = submission.limits;
        let mut judgement = Judgement::blank(submission.name.clone(), source.clone(), limits);
        let found = self.find_verdict(submission, &mut judgement);
        self.runner.notify(Event::CasesSettled(
            self.cases.len() - judgement.cases.len(),
        ));
        found?;
        self.discount_trial_code(submission, &mut judgement)?;
        time_limit::require_trusted_timeouts(self.problem, &judgement)?;
        if submission.explains_failure && judgement.obstacle.is_none() {
            let flaw = self.badly_saved_case(submission, &judgement)?;
            judgement.obstacle = flaw
                .or_else(|| habits::console_habit(&judgement))
                .or_else(|| habits::lost_output(&judgement));
        }
        if judgement.obstacle.is_none() {
            judgement.obstacle = self.bad_ending(submission, &judgement)?;
        }
        let build = submission.compiled.get();
        judgement.build_ms = build.and_then(|build| build.cpu).map(milliseconds);
        let first = judgement.cases.first();
        let has_passed_any = first.is_some_and(|case| case.run_result.verdict == Verdict::Accepted);
        let languages = submission.runner.languages();
        judgement.hints = hints::hints(&judgement, source, self.problem, languages, has_passed_any);
        judgement.hints.splice(..0, judgement.obstacle.clone());
        if judgement.obstacle.is_none() && !has_passed_any {
            judgement.obstacle = mix_ups::mix_up(&judgement, source, self.problem, languages);
        }
        if submission.explains_failure {
            self.explain(submission, &mut judgement);
            judgement.obstacle = habits::narrow_long(&judgement).or(judgement.obstacle);
        }
        judgement.collect_feedback(self.problem);
        judgement.score = Score::of(&judgement, &self.problem.scoring, self.cases);
        self.runner.notify(Event::Judged {
            problem: &self.problem.name,
            submission: &judgement.name,
            verdict: judgement.verdict,
        });
        Ok(judgement)
    }

    /// The cases of [`Judgement::costly_failures`].
    pub fn costly_failures(&self, judgement: &Judgement) -> Vec<Case> {
        let failed = judgement.costly_failures(&self.problem.scoring);
        let names = HashSet::<_>::from_iter(failed.map(|case| &case.name));
        Vec::from_iter(
            self.cases
                .iter()
                .filter(|case| names.contains(&case.name))
                .cloned(),
        )
    }

    /// Judges on these cases alone, with no hints, and reports no progress.
    pub fn judge_on(&self, submission: &Submission, cases: &[Case]) -> Result<Judgement> {
        let runner = &submission.runner.with_listener(|_| {});
        let judge = Judge {
            runner,
            ..self.on_all_of(cases)
        };
        let mut other =
            Judgement::blank(String::new(), submission.source.clone(), submission.limits);
        judge.find_verdict(submission, &mut other)?;
        Ok(other)
    }

    /// The fault that a debug build finds on the first case that a judgement fails, in words for a student.
    pub fn find_cause(&self, submission: &Submission, judgement: &mut Judgement) -> Option<String> {
        self.explain(submission, judgement);
        let cause = judgement.failure.as_ref()?.causes.first()?;
        Some(cause.public_message.clone())
    }

    fn on_all_of<'c>(&'c self, cases: &'c [Case]) -> Judge<'c> {
        Judge {
            cases,
            stop_policy: StopPolicy::AllCases,
            ..*self
        }
    }

    fn explain(&self, submission: &Submission, judgement: &mut Judgement) -> Option<()> {
        let name = &judgement.first_failure()?.name;
        let finder = CauseFinder {
            problem: self.problem,
            checker: self.checker,
            failed: self.cases.iter().find(|case| case.name == *name)?,
            others: self.cases,
        };
        finder.explain(submission, judgement);
        Some(())
    }

    fn find_verdict(&self, submission: &Submission, judgement: &mut Judgement) -> Result<()> {
        let key = match submission.program_key()? {
            Ok(key) => key,
            Err(error) => {
                record_compile_error(judgement, &error);
                return Ok(());
            }
        };
        let result_cache = ResultCache::new(self, submission, key);
        let same_group = |a: &Case, b: &Case| {
            let group = |case: &Case| case.name.rfind('/').unwrap_or(0);
            self.stop_policy != StopPolicy::EveryGroup || a.name[..group(a)] == b.name[..group(b)]
        };
        for cases in self.cases.chunk_by(same_group) {
            submission.runner.cancel_token().check()?;
            let results = match result_cache.recall_all(cases) {
                Some(results) => {
                    self.count(submission, results.len());
                    results
                }
                None => match &submission.compile()?.executor {
                    Ok(executor) => self.run_cases(submission, &**executor, &result_cache, cases),
                    Err(error) => {
                        record_compile_error(judgement, error);
                        break;
                    }
                },
            };
            record(judgement, cases, results)?;
            if judgement.judge_error().is_some() {
                break;
            }
        }
        judgement.standard = Program::standard_of(self.runner, &submission.source, key);
        let is_crash = |case: &JudgedCase| case.run_result.verdict == Verdict::RunTimeError;
        if judgement.cases.first().is_some_and(is_crash) {
            submission.require_working_runtime()?;
        }
        Ok(())
    }

    fn run_cases(
        &self,
        submission: &Submission,
        executor: &dyn Executor,
        result_cache: &ResultCache<'_>,
        cases: &[Case],
    ) -> Vec<result_cache::CheckedRunOrError> {
        let results = parallel::map_slices_until(
            cases,
            SLICING,
            |cases| {
                let results = result_cache.run_some(executor, cases);
                self.count(submission, results.len());
                results
            },
            |result| result_cache.is_last(result),
        );
        executor.release();
        results
    }

    fn count(&self, submission: &Submission, cases: usize) {
        submission.cases_done.fetch_add(cases, Relaxed);
        self.runner.notify(Event::CasesSettled(cases));
    }

    fn stops_at(&self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::Accepted => false,
            Verdict::JudgeError => true,
            Verdict::WrongAnswer => self.stop_policy == StopPolicy::FirstFailure,
            _ => self.stop_policy != StopPolicy::AllCases,
        }
    }
}

fn record(
    judgement: &mut Judgement,
    cases: &[Case],
    results: Vec<result_cache::CheckedRunOrError>,
) -> Result<()> {
    judgement.cases.reserve_exact(results.len());
    for (case, result) in cases.iter().zip(results) {
        let CheckedRun {
            is_deadlock,
            run_result,
            detail,
            reused,
            stderr,
        } = result.map_err(|error| *error)?;
        if judgement.verdict == Verdict::Accepted && run_result.verdict != Verdict::Accepted {
            judgement.verdict = run_result.verdict;
            judgement.is_deadlock = is_deadlock;
            judgement.message.clone_from(&run_result.message);
            judgement.failure = detail.map(|detail| *detail);
        }
        judgement.cases.push(JudgedCase {
            name: case.name.clone(),
            visibility: case.visibility,
            run_result,
            reused,
            stderr,
        });
    }
    Ok(())
}

fn record_compile_error(judgement: &mut Judgement, error: &CompileError) {
    let memory = judgement.limits.memory;
    (judgement.verdict, judgement.message) = if error.has_too_much_data && memory <= ADDRESSABLE {
        (
            Verdict::MemoryLimitExceeded,
            format!(
                "the program's static arrays take more than {}, too much to link; the memory limit is {}",
                Size(ADDRESSABLE),
                Size(memory)
            ),
        )
    } else {
        (Verdict::CompileError, error.message.clone())
    };
}
