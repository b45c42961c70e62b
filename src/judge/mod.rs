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

pub use built_submission::Contender;
pub use failure_detail::Evidence;
pub use judgement::ShownLimits;
pub use judgement::{CaseResult, Judgement, Trial, milliseconds, serialize_limits};
pub use jury_solutions::Entrants;
pub use prepared_problem::{Docket, settle_time_limit};
use result_cache::Trials;
pub use result_cache::Tried;
pub use score::{GroupScore, Score, outcomes, points_of};
pub use timing::stop_at;

use crate::judge::cases::Case;
use crate::judge::check::Checker;
use crate::problem::{Problem, Scoring};
use crate::program::runner::{Event, Harness};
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
pub enum Extent {
    FirstFailure,
    /// On past wrong answers, but not past a crash or a limit: those runs are the slow ones.
    PastWrongAnswers,
    /// The same, in each group.
    EveryGroup,
    AllCases,
}

impl Extent {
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
    pub fn new(harness: &Harness, problem: &Problem, name: String, source: Source) -> Self {
        Self {
            name,
            limits: problem.limits.for_submission(harness, &source.language),
            compiler_limits: problem.limits.compiler,
            admitted: problem.admit(&source, harness.languages),
            source,
            build: OnceLock::new(),
            cases_done: Arc::default(),
            is_fresh: false,
        }
    }

    /// One that is built now, while there is a core to spare.
    pub fn build(
        harness: &'h Harness<'h>,
        problem: &Problem,
        name: String,
        source: Source,
    ) -> Result<Self> {
        let submission = Self::new(harness, problem, name, source);
        submission.built(harness)?;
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
    fn require_working_runtime(&self, harness: &Harness) -> Result<()> {
        let language = &self.source.language;
        if language.run.uses("{executable}") {
            return Ok(());
        }
        let unhurried = Limits {
            time: self.compiler_limits.time,
            ..self.limits
        };
        program::try_language(harness, language, "", (self.compiler_limits, unhurried))
    }

    fn built(&self, harness: &'h Harness<'h>) -> Result<&Build<'h>> {
        if let Some(build) = self.build.get() {
            return Ok(build);
        }
        let build = match self.admitted.clone() {
            Ok(source) => Program::build(
                harness,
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
    pub harness: &'h Harness<'h>,
    pub problem: &'a Problem,
    pub checker: &'a Checker<'h>,
    pub cases: &'a [Case],
    pub extent: Extent,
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
        let tell = self.harness.listener;
        tell(Event::CasesSettled(
            self.cases.len() - judgement.cases.len(),
        ));
        found?;
        time_limit::require_sound_timeouts(self.problem, &judgement)?;
        let build = submission.build.get();
        judgement.build_ms = build.and_then(|build| build.cpu).map(milliseconds);
        let first = judgement.cases.first();
        let has_passed_any = first.is_some_and(|case| case.trial.verdict == Verdict::Accepted);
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
        let key = Program::key_for(self.harness, source, *compiler_limits)?;
        let trials = Trials::new(self, key, *limits, submission.is_fresh);
        let same_group = |a: &Case, b: &Case| {
            let group = |case: &Case| case.name.rfind('/').unwrap_or(0);
            self.extent != Extent::EveryGroup || a.name[..group(a)] == b.name[..group(b)]
        };
        for cases in self.cases.chunk_by(same_group) {
            let results = match trials.recall_all(cases) {
                Some(results) => {
                    self.count(submission, results.len());
                    results
                }
                None => match &submission.built(self.harness)?.program {
                    Ok(program) => self.run_cases(submission, program, &trials, cases),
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
        let is_crash = |case: &CaseResult| case.trial.verdict == Verdict::RunTimeError;
        if judgement.cases.first().is_some_and(is_crash) {
            submission.require_working_runtime(self.harness)?;
        }
        Ok(())
    }

    fn run_cases(
        &self,
        submission: &Submission,
        program: &Program<'h>,
        trials: &Trials<'_, 'h>,
        cases: &[Case],
    ) -> Vec<result_cache::Attempt> {
        let results = parallel::map_slices_until(
            cases,
            SLICING,
            |cases| {
                let results = trials.run_some(program, cases);
                self.count(submission, results.len());
                results
            },
            |result| trials.is_last(result),
        );
        program.rest();
        results
    }

    fn count(&self, submission: &Submission, cases: usize) {
        submission.cases_done.fetch_add(cases, Relaxed);
        (self.harness.listener)(Event::CasesSettled(cases));
    }

    fn stops_at(&self, verdict: Verdict) -> bool {
        match verdict {
            Verdict::Accepted => false,
            Verdict::JudgeError => true,
            Verdict::WrongAnswer => self.extent == Extent::FirstFailure,
            _ => self.extent != Extent::AllCases,
        }
    }
}

fn record(
    judgement: &mut Judgement,
    cases: &[Case],
    results: Vec<result_cache::Attempt>,
) -> Result<()> {
    judgement.cases.reserve_exact(results.len());
    for (case, result) in cases.iter().zip(results) {
        let Tried {
            trial,
            evidence,
            reused,
        } = result.map_err(|error| *error)?;
        if judgement.verdict == Verdict::Accepted && trial.verdict != Verdict::Accepted {
            judgement.verdict = trial.verdict;
            judgement.message.clone_from(&trial.message);
            judgement.failure = evidence.map(|evidence| *evidence);
        }
        judgement.cases.push(CaseResult {
            name: case.name.clone(),
            visibility: case.visibility,
            trial,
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
