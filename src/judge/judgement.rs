//! What judging one submission found.

use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::{FailureDetail, Score};
use crate::problem::{Award, Problem, Scoring, Visibility};
use crate::program::Source;
use crate::support::limits::{KIB, Limits, MIB, Size, Time};
use crate::support::verdict::Verdict;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Judgement {
    pub name: String,
    pub language: String,
    /// The standard that the program was built in, such as `C++17`, if its language has several.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub standard: Option<String>,
    /// The verdict of the first failing case, or AC if none failed.
    pub verdict: Verdict,
    /// The first failing case's reason, or the compiler's message.
    pub message: String,
    pub hints: Vec<String>,
    /// What the problem addresses to the student: a `teammessage.txt`, and the failing case's `hint`.
    #[schemars(skip_serializing_if = "Vec::is_empty")]
    pub feedback: Vec<String>,
    pub score: Option<Score>,
    #[serde(serialize_with = "serialize_limits")]
    #[schemars(with = "ReportedLimits")]
    pub limits: Limits,
    /// The compiler's CPU time, if it ran.
    pub build_ms: Option<f64>,
    /// The cases that were judged, in order.
    pub cases: Vec<JudgedCase>,
    pub failure: Option<FailureDetail>,
    /// Whether the first failing run ended with the program and the interactor waiting for each other.
    #[serde(skip)]
    pub is_deadlock: bool,
    /// What kept the student's answer from getting a fair try, if anything did. It quotes nothing of a case.
    #[serde(skip)]
    pub obstacle: Option<String>,
    #[serde(skip)]
    pub source: Source,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Case")]
pub struct JudgedCase {
    pub name: String,
    #[schemars(with = "Option<Visibility>", skip_serializing_if = "Option::is_none")]
    pub visibility: Visibility,
    #[serde(flatten)]
    pub run_result: RunResult,
    /// Whether the result came from the cache.
    pub reused: bool,
    /// The end of standard error, with `judge --stderr`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
}

/// The result of a submission on one case.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Trial")]
pub struct RunResult {
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    pub message: String,
    /// The checker's `teammessage.txt`.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub team_message: Option<String>,
    /// How many times the case was run. A doubtful timeout is run more than once.
    pub runs: u8,
    pub award: Option<Award>,
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

/// Limits as reports give them.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Limits")]
pub struct ReportedLimits {
    pub time_ms: f64,
    pub memory_mib: f64,
}

impl From<Limits> for ReportedLimits {
    fn from(limits: Limits) -> Self {
        Self {
            time_ms: milliseconds(limits.time),
            memory_mib: limits.memory as f64 / MIB as f64,
        }
    }
}

impl fmt::Display for ReportedLimits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = Duration::from_micros((self.time_ms * 1e3).round() as u64);
        write!(
            f,
            "{}, {}",
            Time(time),
            Size((self.memory_mib * MIB as f64) as u64)
        )
    }
}

pub fn serialize_limits<S: Serializer>(limits: &Limits, serializer: S) -> Result<S::Ok, S::Error> {
    ReportedLimits::from(*limits).serialize(serializer)
}

impl RunResult {
    pub fn cpu(&self) -> Duration {
        Duration::from_secs_f64(self.cpu_ms / 1e3)
    }
}

impl Judgement {
    /// An empty judgement, to be filled in case by case.
    pub fn blank(name: String, source: Source, limits: Limits) -> Self {
        Self {
            name,
            language: source.language.id.clone(),
            standard: None,
            verdict: Verdict::Accepted,
            message: String::new(),
            hints: Vec::new(),
            feedback: Vec::new(),
            score: None,
            limits,
            build_ms: None,
            cases: Vec::new(),
            failure: None,
            is_deadlock: false,
            obstacle: None,
            source,
        }
    }

    /// The standard that the program was built in, or else its language.
    pub fn built_as(&self) -> &str {
        self.standard.as_ref().unwrap_or(&self.source.language.name)
    }

    /// Gives the judgement to one of the submissions that share a build. File names in messages
    /// change from the build's names to that submission's.
    pub fn attributed_to(mut self, name: String, source: Source) -> Self {
        let names_files =
            |verdict| matches!(verdict, Verdict::CompileError | Verdict::RunTimeError);
        let run_results = self.cases.iter_mut().map(|case| &mut case.run_result);
        let messages = run_results
            .map(|run_result| (run_result.verdict, &mut run_result.message))
            .chain([(self.verdict, &mut self.message)])
            .filter_map(|(verdict, message)| names_files(verdict).then_some(message));
        let in_failure = self.failure.iter_mut().flat_map(|failure| {
            let in_causes = failure.causes.iter_mut().flat_map(|cause| {
                cause
                    .file
                    .iter_mut()
                    .chain([&mut cause.message, &mut cause.public_message])
            });
            in_causes.chain([&mut failure.stderr])
        });
        for text in messages.chain(in_failure).chain(&mut self.hints) {
            *text = source.restore_names(text);
        }
        Self {
            name,
            source,
            ..self
        }
    }

    /// Takes the feedback from the first failing case, or if all passed, from the first that has any.
    pub(super) fn collect_feedback(&mut self, problem: &Problem) {
        let failed = self.first_failure();
        let team_message = |case: &JudgedCase| case.run_result.team_message.clone();
        let message = failed.map_or_else(|| self.cases.iter().find_map(team_message), team_message);
        let hint = failed.and_then(|case| problem.hint(&case.name));
        self.feedback = message.into_iter().chain(hint.map(String::from)).collect();
    }

    /// Whether the judge or the problem was at fault, before any case or on one.
    pub fn is_judge_error(&self) -> bool {
        self.verdict == Verdict::JudgeError || self.judge_error().is_some()
    }

    /// The names of the cases that passed, or of those that failed.
    pub fn case_names(&self, has_passed: bool) -> HashSet<&str> {
        let cases = self.cases.iter();
        let chosen =
            cases.filter(|case| (case.run_result.verdict == Verdict::Accepted) == has_passed);
        chosen.map(|case| &*case.name).collect()
    }

    pub fn passed(&self) -> usize {
        let cases = self.cases.iter();
        cases
            .filter(|case| case.run_result.verdict == Verdict::Accepted)
            .count()
    }

    pub fn first_failure(&self) -> Option<&JudgedCase> {
        self.cases
            .iter()
            .find(|case| case.run_result.verdict != Verdict::Accepted)
    }

    /// The failed cases on which a doubt can change the score: the first, and the later ones if they
    /// have points of their own. Later timeouts are left out, since they are slow to repeat.
    pub fn costly_failures(&self, scoring: &Scoring) -> impl Iterator<Item = &JudgedCase> {
        let has_failed = |case: &&JudgedCase| case.run_result.verdict != Verdict::Accepted;
        let mut failed = self.cases.iter().filter(has_failed);
        let first = failed.next();
        let has_partial_credit = scoring.has_partial_credit();
        first.into_iter().chain(failed.filter(move |case| {
            has_partial_credit && case.run_result.verdict != Verdict::TimeLimitExceeded
        }))
    }

    pub fn slowest(&self) -> Option<&JudgedCase> {
        self.cases
            .iter()
            .max_by(|a, b| a.run_result.cpu_ms.total_cmp(&b.run_result.cpu_ms))
    }

    pub fn peak_memory(&self) -> u64 {
        self.cases
            .iter()
            .map(|case| case.run_result.memory_kib * KIB)
            .max()
            .unwrap_or(0)
    }

    pub fn reused(&self) -> usize {
        self.cases.iter().filter(|case| case.reused).count()
    }

    /// The case on which the judge or the problem was at fault, even after another failure.
    pub fn judge_error(&self) -> Option<&JudgedCase> {
        self.cases
            .last()
            .filter(|case| case.run_result.verdict == Verdict::JudgeError)
    }
}
