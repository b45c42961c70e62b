//! What a person needs in order to see why a case failed.

use std::io;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::judge::check::{Checker, CheckerResult};
use crate::problem::Case;
use crate::support::content::Content;
use crate::support::excerpt::Excerpt;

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
}

impl FailureDetail {
    pub fn gather(
        case: &Case,
        checker: &Checker,
        output: &Content,
        checker_result: &CheckerResult,
        stderr: String,
    ) -> io::Result<Self> {
        let (output_line, answer_line) = checker_result.lines;
        Ok(Self {
            case: case.name.clone(),
            input: Excerpt::start(&case.input)?,
            output: Excerpt::around(output, output_line)?,
            answer: Excerpt::around(&case.answer, answer_line)?,
            answer_is_one_of_many: checker.accepts_many_answers(),
            stderr,
            transcript: None,
            message_is_private: Some(checker_result.message_is_private),
        })
    }

    pub fn with_transcript(self, transcript: Option<&[u8]>) -> io::Result<Self> {
        let transcript = transcript.map(Excerpt::end).transpose()?;
        Ok(Self { transcript, ..self })
    }
}
