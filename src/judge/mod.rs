//! One program on a set of cases.

mod evidence;
mod timing;
mod trials;

use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

pub use evidence::Evidence;
use trials::{Trials, Tried};

use crate::cases::Case;
use crate::check::Checker;
use crate::diagnostic::Result;
use crate::harness::{Event, Harness};
use crate::limits::{GIB, KIB, Limits, MIB, Size};
use crate::parallel;
use crate::problem::Problem;
use crate::program::{CompileError, Program, Source};
use crate::sandbox::Role;
use crate::verdict::Verdict;

const MOST_CASES_AT_A_TIME: usize = 100;
/// How much static data a program can have and still be linked.
const ADDRESSABLE: u64 = 2 * GIB;

/// How far to go once a case has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    FirstFailure,
    /// On past wrong answers, but not past a crash or a limit: those runs are the slow ones.
    PastWrongAnswers,
    AllCases,
}

#[derive(Debug, Serialize)]
pub struct Judgement {
    pub name: String,
    pub language: &'static str,
    /// That of the first failing case.
    pub verdict: Verdict,
    /// The first failing case's reason, or the compiler's message.
    pub message: String,
    #[serde(serialize_with = "serialize_limits")]
    pub limits: Limits,
    /// The cases that were judged: always the first so many.
    pub cases: Vec<CaseResult>,
    pub failure: Option<Evidence>,
}

#[derive(Debug, Serialize)]
pub struct CaseResult {
    pub name: String,
    #[serde(flatten)]
    pub trial: Trial,
    /// Whether the result is that of an earlier command.
    pub reused: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    pub message: String,
    /// More than one when a timeout was in doubt.
    pub runs: u8,
}

/// A submission that has been through the compiler.
pub struct Submission<'h> {
    name: String,
    language: &'static str,
    limits: Limits,
    program: Result<Program<'h>, CompileError>,
}

impl<'h> Submission<'h> {
    pub fn build(
        harness: &'h Harness<'h>,
        problem: &Problem,
        name: String,
        source: Source,
    ) -> Result<Self> {
        Ok(Self {
            name,
            language: &source.language.id,
            limits: problem.limits.for_submission(harness, source.language),
            program: Program::build(harness, source, Role::Submission, problem.limits.compiler)?,
        })
    }
}

pub struct Judge<'a, 'h> {
    pub harness: &'a Harness<'h>,
    pub problem: &'a Problem,
    pub checker: &'a Checker<'h>,
    pub cases: &'a [Case],
    pub extent: Extent,
}

impl<'h> Judge<'_, 'h> {
    pub fn judge(&self, submission: &Submission<'h>) -> Result<Judgement> {
        let mut judgement = Judgement {
            name: submission.name.clone(),
            language: submission.language,
            verdict: Verdict::Accepted,
            message: String::new(),
            limits: submission.limits,
            cases: Vec::new(),
            failure: None,
        };
        match &submission.program {
            Ok(program) => self.run_cases(program, &mut judgement)?,
            Err(error) if error.has_too_much_data && submission.limits.memory <= ADDRESSABLE => {
                judgement.verdict = Verdict::MemoryLimitExceeded;
                judgement.message = format!(
                    "the program's static arrays take more than {}, too much to link; the memory limit is {}",
                    Size(ADDRESSABLE),
                    Size(submission.limits.memory)
                );
            }
            Err(error) => {
                judgement.verdict = Verdict::CompileError;
                judgement.message.clone_from(&error.message);
            }
        }
        let tell = self.harness.listener;
        tell(Event::CasesSettled(
            self.cases.len() - judgement.cases.len(),
        ));
        tell(Event::Judged {
            problem: &self.problem.name,
            submission: &judgement.name,
            verdict: judgement.verdict,
        });
        Ok(judgement)
    }

    fn run_cases(&self, program: &Program<'h>, judgement: &mut Judgement) -> Result<()> {
        let trials = Trials::new(self, program, judgement.limits);
        let results = parallel::map_slices_until(
            self.cases,
            MOST_CASES_AT_A_TIME,
            |cases| {
                let results = trials.run_some(cases);
                (self.harness.listener)(Event::CasesSettled(results.len()));
                results
            },
            |result| trials.is_last(result),
        );
        program.rest();
        judgement.cases.reserve_exact(results.len());
        for (case, result) in self.cases.iter().zip(results) {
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
                trial,
                reused,
            });
        }
        Ok(())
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

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

pub fn serialize_limits<S: Serializer>(limits: &Limits, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Shown {
        time_ms: f64,
        memory_mib: f64,
    }
    let shown = Shown {
        time_ms: milliseconds(limits.time),
        memory_mib: limits.memory as f64 / MIB as f64,
    };
    shown.serialize(serializer)
}

impl Trial {
    pub fn cpu(&self) -> Duration {
        Duration::from_secs_f64(self.cpu_ms / 1e3)
    }
}

impl Judgement {
    pub fn first_failure(&self) -> Option<&CaseResult> {
        self.cases
            .iter()
            .find(|case| case.trial.verdict != Verdict::Accepted)
    }

    pub fn slowest(&self) -> Option<&CaseResult> {
        self.cases
            .iter()
            .max_by(|a, b| a.trial.cpu_ms.total_cmp(&b.trial.cpu_ms))
    }

    pub fn peak_memory(&self) -> u64 {
        self.cases
            .iter()
            .map(|case| case.trial.memory_kib * KIB)
            .max()
            .unwrap_or(0)
    }

    pub fn reused(&self) -> usize {
        self.cases.iter().filter(|case| case.reused).count()
    }

    /// The case on which the judge or the problem was at fault, even after another failure.
    pub fn judge_error(&self) -> Option<&CaseResult> {
        self.cases
            .last()
            .filter(|case| case.trial.verdict == Verdict::JudgeError)
    }
}
