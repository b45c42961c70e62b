//! A built submission, to be tried on inputs that are not among the problem's cases.

use std::time::Instant;

use super::result_cache::{self, PROCESSOR, Tried};
use super::{CaseResult, Judgement, Submission, Trial, hints, timing};
use crate::judge::cases::Case;
use crate::judge::check::{Checker, Question, Ruling};
use crate::problem::Problem;
use crate::program::Program;
use crate::program::runner::Harness;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};
use crate::support::text;
use crate::support::verdict::Verdict;

#[derive(Clone, Copy)]
pub struct Contender<'a, 'h> {
    harness: &'h Harness<'h>,
    pub submission: &'a Submission<'h>,
    program: &'a Program<'h>,
}

impl<'a, 'h> Contender<'a, 'h> {
    pub fn new(harness: &'h Harness<'h>, submission: &'a Submission<'h>) -> Result<Self> {
        let program = submission
            .built(harness)?
            .program
            .as_ref()
            .map_err(|error| {
                let source = &submission.source;
                Diagnostic::bad_input(format!("{} does not compile", text::path(&source.path)))
                    .file(&source.path)
                    .detail(source.restore_names(&error.message))
                    .help("correct what the compiler reports")
            })?;
        Ok(Self {
            harness,
            submission,
            program,
        })
    }

    /// Covers all that can change its result on a case, but for the checker.
    pub fn key(&self) -> Digest {
        let mut key = Key::new("contender");
        key.part(self.program.key)
            .part(&*PROCESSOR)
            .setting(&self.submission.limits)
            .finish()
    }

    /// Results for the first of `cases`, and for as many of the rest as come cheaply.
    pub fn try_some(
        &self,
        (problem, checker): (&Problem, &Checker<'h>),
        cases: &[Case],
        check_all: impl FnOnce(&[Question]) -> Result<Vec<Ruling>>,
    ) -> Result<Vec<Tried>> {
        let limits_on = |case| result_cache::limits_on(problem, self.submission.limits, case);
        let limits = limits_on(&cases[0]);
        let alike = cases.iter().take_while(|case| limits_on(case) == limits);
        let alike = Vec::from_iter(alike);
        let runs = timing::run(self.program, (problem, checker), &alike, limits)?;
        let runs = runs.collect::<Result<Vec<_>>>()?;
        let open = runs
            .iter()
            .zip(cases)
            .filter(|(timed, _)| matches!(timed.result, Ok(None)));
        let questions = open
            .map(|(timed, case)| result_cache::question(problem, case, &timed.execution.stdout));
        let mut rulings = check_all(&Vec::from_iter(questions))?.into_iter();
        let assess = |(timed, case)| {
            let next_ruling = |_: Question| Ok(rulings.next().expect("each question gets one"));
            result_cache::assess((problem, checker), next_ruling, self.program, case, timed)
        };
        runs.iter().zip(cases).map(assess).collect()
    }

    /// Whether it went past its time limit by so little that it might not on another day.
    pub fn nearly_made_it(&self, trial: &Trial) -> bool {
        let limit = self.submission.limits.time;
        trial.verdict == Verdict::TimeLimitExceeded
            && (limit..timing::stop_at(limit)).contains(&trial.cpu())
    }

    /// From now on, a clear timeout is not run again if that would take it past `deadline`.
    pub fn finish_by(&self, deadline: Instant) {
        self.program.deadline.get_or_init(|| deadline);
    }

    /// Lets its supervisors go until it is next tried.
    pub fn rest(&self) {
        self.program.rest();
    }

    /// What `judge` would say if the case that it failed were the only one.
    pub fn judgement(
        &self,
        problem: &Problem,
        case: &Case,
        failed: &Tried,
        has_passed_any: bool,
    ) -> Result<Judgement> {
        let Submission {
            name,
            source,
            limits,
            ..
        } = self.submission;
        if failed.trial.verdict == Verdict::RunTimeError && !has_passed_any {
            self.submission.require_working_runtime(self.harness)?;
        }
        let mut judgement = Judgement {
            verdict: failed.trial.verdict,
            message: failed.trial.message.clone(),
            failure: failed.evidence.as_deref().cloned(),
            cases: vec![CaseResult {
                name: case.name.clone(),
                visibility: case.visibility,
                trial: failed.trial.clone(),
                reused: failed.reused,
            }],
            ..Judgement::blank(name.clone(), source.clone(), *limits)
        };
        judgement.hints = hints::hints(&judgement, source, problem, has_passed_any);
        judgement.collect_feedback(problem);
        Ok(judgement.attributed_to(name.clone(), source.clone()))
    }
}
