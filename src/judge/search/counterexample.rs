//! A failing input, as reports show it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::StressTester;
use crate::judge::{FailureDetail, Judgement};
use crate::problem::Case;
use crate::support::content;
use crate::support::diagnostic::Result;
use crate::support::verdict::Verdict;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Counterexample {
    /// The whole input.
    pub input: String,
    /// "N = 642", for an input that is only a few numbers.
    pub label: Option<String>,
    pub verdict: Verdict,
    pub message: String,
    pub hints: Vec<String>,
    /// What the problem addresses to the student.
    #[serde(default)]
    #[schemars(skip_serializing_if = "Vec::is_empty")]
    pub feedback: Vec<String>,
    pub failure: Option<FailureDetail>,
}

impl Counterexample {
    pub fn of(tester: &StressTester, case: &Case, judgement: &Judgement) -> Result<Self> {
        let input = case.input.head(u64::MAX).map_err(content::unreadable)?;
        Ok(Self {
            label: tester
                .description
                .as_ref()
                .and_then(|description| description.label(&input)),
            input: String::from_utf8_lossy(&input).into_owned(),
            verdict: judgement.verdict,
            message: judgement.message.clone(),
            hints: judgement.hints.clone(),
            feedback: judgement.feedback.clone(),
            failure: judgement.failure.clone(),
        })
    }
}
