//! What a worker found, as it is stored and served, and what a student may see of it.
//!
//! These are read back from databases of earlier releases, so a new field needs a default.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hack::Hacked;
use crate::judge::{CaseResult, Evidence, Judgement, Score, ShownLimits};
use crate::problem::{Award, is_sample};
use crate::report::secrecy;
use crate::search::Counterexample;
use crate::verdict::Verdict;

const JUDGES_FAULT: &str = "a fault of the judge, and not of yours; tell your teacher";
/// A student learns the slowest run to the nearest of so many parts of the limit.
const STEPS_OF_TIME: f64 = 10.0;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Finished {
    Judged(Judged),
    Searched(Searched),
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Judged {
    /// The submission gives it, since it has one even in a list.
    #[serde(skip, default = "unknown")]
    pub verdict: Verdict,
    /// The first failing case's reason, or the compiler's message.
    pub message: String,
    pub hints: Vec<String>,
    pub score: Option<Score>,
    pub limits: Option<ShownLimits>,
    pub sandbox: String,
    pub build_ms: Option<f64>,
    /// The longest CPU time. For a student it is rounded up to a tenth of the limit.
    pub slowest_ms: Option<f64>,
    pub case_count: usize,
    /// Those that were judged, in order.
    pub cases: Vec<JudgedCase>,
    /// For a student, only on a sample.
    pub failure: Option<Evidence>,
}

fn unknown() -> Verdict {
    Verdict::JudgeError
}

/// Of a secret case a student gets the verdict alone, and its place as its name.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct JudgedCase {
    pub name: String,
    pub verdict: Verdict,
    pub cpu_ms: Option<f64>,
    pub wall_ms: Option<f64>,
    pub memory_kib: Option<u64>,
    pub message: String,
    pub runs: Option<u8>,
    pub award: Option<Award>,
    pub reused: Option<bool>,
}

/// The end of a search for the smallest failing input.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Searched {
    pub tried: u64,
    pub counterexample: Option<Counterexample>,
    pub proven_smallest: bool,
    /// Why the search could not be made.
    pub error: Option<String>,
}

impl From<CaseResult> for JudgedCase {
    fn from(
        CaseResult {
            name,
            trial,
            reused,
        }: CaseResult,
    ) -> Self {
        Self {
            name,
            verdict: trial.verdict,
            cpu_ms: Some(trial.cpu_ms),
            wall_ms: Some(trial.wall_ms),
            memory_kib: Some(trial.memory_kib),
            message: trial.message,
            runs: Some(trial.runs),
            award: trial.award,
            reused: Some(reused),
        }
    }
}

impl Judged {
    pub fn new(judgement: Judgement, case_count: usize, sandbox: &str) -> Self {
        // A fault after another failure leaves no score, so it must show as one to be rejudged.
        let (verdict, message) = match judgement.judge_error() {
            Some(case) => (
                Verdict::JudgeError,
                format!("on {}: {}", case.name, case.trial.message),
            ),
            None => (judgement.verdict, judgement.message.clone()),
        };
        Self {
            verdict,
            message,
            slowest_ms: judgement.slowest().map(|case| case.trial.cpu_ms),
            hints: judgement.hints,
            score: judgement.score,
            limits: Some(judgement.limits.into()),
            sandbox: sandbox.into(),
            build_ms: judgement.build_ms,
            case_count,
            cases: judgement.cases.into_iter().map(JudgedCase::from).collect(),
            failure: judgement.failure.filter(|_| verdict == judgement.verdict),
        }
    }

    pub fn fault(message: String, sandbox: &str) -> Self {
        Self {
            verdict: Verdict::JudgeError,
            message,
            hints: Vec::new(),
            score: None,
            limits: None,
            sandbox: sandbox.into(),
            build_ms: None,
            slowest_ms: None,
            case_count: 0,
            cases: Vec::new(),
            failure: None,
        }
    }

    /// The failing case, if there is nothing to show of it.
    pub fn hidden_failure(&self) -> Option<&JudgedCase> {
        (self.first_failure())
            .filter(|_| self.failure.is_none() && self.verdict != Verdict::JudgeError)
    }

    fn first_failure(&self) -> Option<&JudgedCase> {
        (self.cases.iter()).find(|case| case.verdict != Verdict::Accepted)
    }

    /// A program can spell out its input in its time and memory as well as in what it writes.
    pub fn for_a_student(mut self) -> Self {
        if self.verdict == Verdict::JudgeError {
            return Self::fault(JUDGES_FAULT.into(), &self.sandbox);
        }
        if self
            .first_failure()
            .is_some_and(|case| !is_sample(&case.name))
        {
            self.message = secrecy::reason(self.verdict, &self.message);
            self.hints = self.hints.iter().map(|hint| secrecy::hint(hint)).collect();
            self.failure = None;
        }
        for (place, case) in (1..).zip(&mut self.cases) {
            if !is_sample(&case.name) {
                *case = JudgedCase {
                    name: format!("secret case {place}"),
                    verdict: case.verdict,
                    cpu_ms: None,
                    wall_ms: None,
                    memory_kib: None,
                    message: String::new(),
                    runs: None,
                    award: None,
                    reused: None,
                };
            }
        }
        self.slowest_ms = self.slowest_ms.zip(self.limits).map(|(slowest, limits)| {
            let steps = (slowest / limits.time_ms * STEPS_OF_TIME)
                .ceil()
                .min(STEPS_OF_TIME + 1.0);
            steps * limits.time_ms / STEPS_OF_TIME
        });
        self
    }
}

impl From<Hacked> for Searched {
    fn from(hacked: Hacked) -> Self {
        Self {
            tried: hacked.tried,
            proven_smallest: (hacked.counterexample.as_ref())
                .is_some_and(|own| own.proven_smallest),
            counterexample: hacked.counterexample.map(|smallest| smallest.found),
            error: None,
        }
    }
}

impl Searched {
    pub fn fault(message: String) -> Self {
        Self {
            error: Some(message),
            ..Self::default()
        }
    }

    /// What was found owes nothing to a secret case, but an error may quote one.
    pub fn for_a_student(self) -> Self {
        match self.error {
            Some(_) => Self::fault(JUDGES_FAULT.into()),
            None => self,
        }
    }
}
