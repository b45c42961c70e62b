//! One program on a set of cases.

mod built_submission;
pub mod cases;
pub mod check;
mod failure_detail;
mod hints;
mod judgement;
mod jury_solutions;
pub mod outcome;
mod prepared_problem;
mod result_cache;
mod score;
pub mod search;
mod time_limit;
mod timing;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use built_submission::BuiltSubmission;
pub use failure_detail::FailureDetail;
pub use judgement::ReportedLimits;
pub use judgement::{JudgedCase, Judgement, RunResult, milliseconds, serialize_limits};
pub use jury_solutions::JurySolutions;
pub use prepared_problem::{PreparedProblem, settle_time_limit};
pub use result_cache::CheckedRun;
use result_cache::ResultCache;
pub use score::{GroupScore, Score, outcomes, points_of};
pub use timing::stop_at;

use crate::judge::cases::Case;
use crate::judge::check::Checker;
use crate::problem::{Problem, Scoring};
use crate::program::runner::{Event, Runner};
use crate::program::{self, Build, CompileError, Program, Source};
use crate::sandbox::Role;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::{GIB, Limits, Size};
use crate::support::parallel::{self, Slicing};
use crate::support::verdict::Verdict;

const SLICING: Slicing = Slicing {
    longest: 100,
    quick: Duration::from_millis(2),
};
/// How much static data a program can have and still be linked.
const ADDRESSABLE: u64 = 2 * GIB;

/// How far to go once a case has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopPolicy {
    FirstFailure,
    /// On past wrong answers, but not past a crash or a limit: those runs are the slow ones.
    PastWrongAnswers,
    /// The same, in each group.
    EveryGroup,
    AllCases,
}

impl StopPolicy {
    pub fn or_all(self, all_cases: bool) -> Self {
        if all_cases { Self::AllCases } else { self }
    }

    /// This far, or further if the score depends on more.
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

/// It goes through the compiler only if some result is not known from an earlier command.
pub struct Submission<'h> {
    name: String,
    source: Source,
    /// With what the problem adds to it, or why the problem does not take it.
    admitted: Result<Source, String>,
    limits: Limits,
    compiler_limits: Limits,
    build: OnceLock<Build<'h>>,
    /// Counts its cases as they are judged, for another thread to watch.
    pub cases_done: Arc<AtomicUsize>,
    /// Whether to run and check every case, whatever the cache holds.
    pub is_fresh: bool,
}

impl<'h> Submission<'h> {
    pub fn new(runner: &Runner, problem: &Problem, name: String, source: Source) -> Self {
        Self {
            name,
            limits: problem.limits.for_submission(runner, &source.language),
            compiler_limits: problem.limits.compiler,
            admitted: problem.admit(&source, runner.languages),
            source,
            build: OnceLock::new(),
            cases_done: Arc::default(),
            is_fresh: false,
        }
    }

    /// One that is built now, while there is a core to spare.
    pub fn build(
        runner: &'h Runner<'h>,
        problem: &Problem,
        name: String,
        source: Source,
    ) -> Result<Self> {
        let submission = Self::new(runner, problem, name, source);
        submission.built(runner)?;
        Ok(submission)
    }

    /// What stands for a judgement when the harness could not make one.
    pub fn unjudged(&self, error: &Diagnostic) -> Judgement {
        Judgement {
            verdict: Verdict::JudgeError,
            message: error.in_one_line(),
            ..Judgement::blank(self.name.clone(), self.source.clone(), self.limits)
        }
    }

    /// For a program that crashed at once. A runtime that cannot start here fails every program,
    /// and none of them is at fault.
    fn require_working_runtime(&self, runner: &Runner) -> Result<()> {
        let language = &self.source.language;
        if language.run.uses("{executable}") {
            return Ok(());
        }
        let unhurried = Limits {
            time: self.compiler_limits.time,
            ..self.limits
        };
        program::try_language(runner, language, "", (self.compiler_limits, unhurried))
    }

    fn built(&self, runner: &'h Runner<'h>) -> Result<&Build<'h>> {
        if let Some(build) = self.build.get() {
            return Ok(build);
        }
        let build = match self.admitted.clone() {
            Ok(source) => Program::build(
                runner,
                source,
                Role::Submission,
                self.compiler_limits,
                self.is_fresh,
            )?,
            Err(why) => Build {
                program: Err(CompileError::refusal(why)),
                cpu: None,
            },
        };
        Ok(self.build.get_or_init(|| build))
    }
}

#[derive(Clone, Copy)]
pub struct Judge<'a, 'h> {
    pub runner: &'h Runner<'h>,
    pub problem: &'a Problem,
    pub checker: &'a Checker<'h>,
    pub cases: &'a [Case],
    pub stop_policy: StopPolicy,
}

impl<'h> Judge<'_, 'h> {
    pub fn judge(&self, submission: &Submission<'h>) -> Result<Judgement> {
        let judgement = self.judge_unattributed(submission)?;
        Ok(judgement.attributed_to(submission.name.clone(), submission.source.clone()))
    }

    /// The judgement of every source that builds alike. See [`Judgement::attributed_to`].
    pub fn judge_unattributed(&self, submission: &Submission<'h>) -> Result<Judgement> {
        let source = &submission.source;
        let limits = submission.limits;
        let mut judgement = Judgement::blank(submission.name.clone(), source.clone(), limits);
        let found = self.find_verdict(submission, &mut judgement);
        let tell = self.runner.listener;
        tell(Event::CasesSettled(
            self.cases.len() - judgement.cases.len(),
        ));
        found?;
        time_limit::require_sound_timeouts(self.problem, &judgement)?;
        let build = submission.build.get();
        judgement.build_ms = build.and_then(|build| build.cpu).map(milliseconds);
        let first = judgement.cases.first();
        let has_passed_any = first.is_some_and(|case| case.run_result.verdict == Verdict::Accepted);
        judgement.hints = hints::hints(&judgement, source, self.problem, has_passed_any);
        judgement.collect_feedback(self.problem);
        judgement.score = Score::of(&judgement, &self.problem.scoring, self.cases);
        tell(Event::Judged {
            problem: &self.problem.name,
            submission: &judgement.name,
            verdict: judgement.verdict,
        });
        Ok(judgement)
    }

    fn find_verdict(&self, submission: &Submission<'h>, judgement: &mut Judgement) -> Result<()> {
        let Submission {
            admitted,
            limits,
            compiler_limits,
            ..
        } = submission;
        let source = match admitted {
            Ok(source) => source,
            Err(why) => {
                record_compile_error(judgement, &CompileError::refusal(why.clone()));
                return Ok(());
            }
        };
        let key = Program::key_for(self.runner, source, *compiler_limits)?;
        let run_results = ResultCache::new(self, key, *limits, submission.is_fresh);
        let same_group = |a: &Case, b: &Case| {
            let group = |case: &Case| case.name.rfind('/').unwrap_or(0);
            self.stop_policy != StopPolicy::EveryGroup || a.name[..group(a)] == b.name[..group(b)]
        };
        for cases in self.cases.chunk_by(same_group) {
            let results = match run_results.recall_all(cases) {
                Some(results) => {
                    self.count(submission, results.len());
                    results
                }
                None => match &submission.built(self.runner)?.program {
                    Ok(program) => self.run_cases(submission, program, &run_results, cases),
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
        let is_crash = |case: &JudgedCase| case.run_result.verdict == Verdict::RunTimeError;
        if judgement.cases.first().is_some_and(is_crash) {
            submission.require_working_runtime(self.runner)?;
        }
        Ok(())
    }

    fn run_cases(
        &self,
        submission: &Submission,
        program: &Program<'h>,
        run_results: &ResultCache<'_, 'h>,
        cases: &[Case],
    ) -> Vec<result_cache::CheckedRunOrError> {
        let results = parallel::map_slices_until(
            cases,
            SLICING,
            |cases| {
                let results = run_results.run_some(program, cases);
                self.count(submission, results.len());
                results
            },
            |result| run_results.is_last(result),
        );
        program.rest();
        results
    }

    fn count(&self, submission: &Submission, cases: usize) {
        submission.cases_done.fetch_add(cases, Relaxed);
        (self.runner.listener)(Event::CasesSettled(cases));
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
            run_result,
            detail,
            reused,
        } = result.map_err(|error| *error)?;
        if judgement.verdict == Verdict::Accepted && run_result.verdict != Verdict::Accepted {
            judgement.verdict = run_result.verdict;
            judgement.message.clone_from(&run_result.message);
            judgement.failure = detail.map(|detail| *detail);
        }
        judgement.cases.push(JudgedCase {
            name: case.name.clone(),
            visibility: case.visibility,
            run_result,
            reused,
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
