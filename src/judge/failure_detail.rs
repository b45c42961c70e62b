//! What a person needs in order to see why a case failed.

use std::io;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Cause;
use crate::judge::check::{self, Checker, CheckerResult};
use crate::problem::Case;
use crate::support::content::Content;
use crate::support::excerpt::{Excerpt, TextPosition};
use crate::support::verdict::Verdict;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Evidence")]
pub struct FailureDetail {
    pub case: String,
    pub input: Excerpt,
    pub output: Excerpt,
    pub answer: Excerpt,
    /// Whether outputs other than the answer can be right too.
    pub answer_is_one_of_many: bool,
    /// The end of standard error.
    pub stderr: String,
    /// The end of the interaction, shown in place of a diff.
    pub transcript: Option<Excerpt>,
    /// Whether the checker's message is for the teacher alone, as `judgemessage.txt` is.
    #[schemars(skip_serializing_if = "Option::is_none")]
    pub message_is_private: Option<bool>,
    /// The faults that a debug build shows. Their messages are also the first of the hints.
    #[serde(default)]
    #[schemars(skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
}

impl FailureDetail {
    pub fn gather(
        case: &Case,
        checker: &Checker,
        output: &Content,
        checker_result: &CheckerResult,
        stderr: String,
    ) -> io::Result<Self> {
        let [in_output, in_answer] = match checker_result.difference {
            Some(positions) => positions,
            None if checker_result.verdict == Verdict::WrongAnswer => {
                check::first_difference(&case.answer, output)?
            }
            None => [TextPosition::START; 2],
        };
        Ok(Self {
            case: case.name.clone(),
            input: Excerpt::start(&case.input)?,
            output: Excerpt::around(output, in_output)?,
            answer: Excerpt::around(&case.answer, in_answer)?,
            answer_is_one_of_many: checker.accepts_many_answers(),
            stderr,
            transcript: None,
            message_is_private: Some(checker_result.message_is_private),
            causes: Vec::new(),
        })
    }

    pub fn with_transcript(self, transcript: Option<&[u8]>) -> io::Result<Self> {
        let transcript = transcript.map(Excerpt::end).transpose()?;
        Ok(Self { transcript, ..self })
    }
}
