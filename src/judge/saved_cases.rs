//! Failures that come from how a case's files were saved. Each is a hint, and keeps `grade` from giving a
//! mark.

use super::{Judge, Judgement, Submission};
use crate::problem::Case;
use crate::program::Source;
use crate::program::syntax::Syntax;
use crate::support::content::{self, Content, with_last_newline};
#[cfg(feature = "server")]
use crate::support::diagnostic::Diagnostic;
use crate::support::diagnostic::Result;
use crate::support::verdict::Verdict;

const NEEDS_NEWLINE: &str = "the input does not end with a newline, and the program needs one";
const MIXED_LINE_ENDS: &str =
    "only some lines of the input end with CRLF, and the program passes with LF";
const CTRL_Z: &str = "a file of the case ends with Ctrl-Z, and the program passes without it";
const BLANK_LINE: &str = "the input ends with a blank line, and the program passes without it";
const ODD_ANSWER: &str =
    "the answer lacks its final newline or has mixed line ends, and the program passes otherwise";
const MAX_ANSWERS_COMPARED: usize = 10;
const NOT_UTF_8: &str = "the input is not in UTF-8, so the program may have misread it";
/// How much of a file is searched. A longer one keeps its Ctrl-Z.
const MAX_BYTES_READ: u64 = 64 * 1024;

impl Judge<'_> {
    /// Fails if a program lost only to a secret input without a last newline, which no sample warned of.
    #[cfg(feature = "server")]
    pub fn require_samples_show_ending(&self, judgement: &Judgement) -> Result<()> {
        if judgement.obstacle.as_deref() != Some(NEEDS_NEWLINE) {
            return Ok(());
        }
        let mut unended = None;
        for case in self.costly_failures(judgement) {
            if unended.is_none() && lacks_last_newline(&case.input)? {
                unended = Some(case);
            }
        }
        let Some(failed) = unended else {
            return Ok(());
        };
        for sample in self.cases.iter().filter(|case| case.visibility.is_sample()) {
            if lacks_last_newline(&sample.input)? {
                return Ok(());
            }
        }
        let message = format!(
            "the input of {} has no final newline, unlike the samples, and the program passes it with one",
            failed.name
        );
        Err(Diagnostic::harness_error(message)
            .help("add the newline, or else a sample that has none, and rejudge"))
    }

    /// An obstacle, if a failed case passes once it is tidied, or is in an encoding that the program
    /// cannot know.
    pub(super) fn badly_saved_case(
        &self,
        submission: &Submission,
        judgement: &Judgement,
    ) -> Result<Option<String>> {
        if judgement.is_judge_error() || self.problem.function.is_some() {
            return Ok(None);
        }
        let mut flaws = Vec::new();
        let mut tidy_cases = Vec::new();
        for case in self.costly_failures(judgement) {
            let input = head(&case.input)?;
            if is_in_legacy_encoding(&input) && reads_characters(&submission.source) {
                return Ok(Some(NOT_UTF_8.into()));
            }
            if let Some((flaw, tidy)) = self.tidied(&case, &input, judgement.verdict)? {
                flaws.push(flaw);
                tidy_cases.push(tidy);
            }
        }
        if tidy_cases.is_empty() {
            return Ok(None);
        }
        let runs = self.judge_on(submission, &tidy_cases)?.cases;
        let mut results = runs.iter().zip(flaws);
        let passed = results.find(|(run, _)| run.run_result.verdict == Verdict::Accepted);
        Ok(passed.map(|(_, flaw)| flaw.into()))
    }

    /// What is unusual about a case's files, and the case without it. `input` is the head of its input.
    fn tidied(
        &self,
        case: &Case,
        input: &[u8],
        verdict: Verdict,
    ) -> Result<Option<(&'static str, Case)>> {
        let mut tidy = case.clone();
        let answer = head(&case.answer)?;
        tidy.answer = without_ctrl_z(&case.answer, &answer);
        tidy.input = without_ctrl_z(&case.input, input);
        let flaw = if tidy.answer != case.answer || tidy.input != case.input {
            CTRL_Z
        } else if lacks_last_newline(&case.input)? {
            NEEDS_NEWLINE
        } else if has_crlf(input) {
            MIXED_LINE_ENDS
        } else if verdict == Verdict::RunTimeError
            && case.input.len() <= MAX_BYTES_READ
            && input.ends_with(b"\n\n")
        {
            tidy.input = Content::from_bytes(input.trim_ascii_end());
            BLANK_LINE
        } else if self.has_odd_line_ends(&case.answer, &answer)? {
            tidy.answer = with_last_newline(&case.answer)?;
            ODD_ANSWER
        } else {
            return Ok(None);
        };
        tidy.input = with_last_newline(&tidy.input)?;
        Ok(Some((flaw, tidy)))
    }

    /// A problem may ask for no final newline, and then most of its answers have none.
    fn has_odd_line_ends(&self, answer: &Content, head: &[u8]) -> Result<bool> {
        if !lacks_last_newline(answer)? {
            return Ok(has_crlf(head));
        }
        let compared = &self.cases[..self.cases.len().min(MAX_ANSWERS_COMPARED)];
        let mut unended = 0;
        for case in compared {
            unended += usize::from(lacks_last_newline(&case.answer)?);
        }
        Ok(unended * 2 <= compared.len())
    }
}

fn has_crlf(text: &[u8]) -> bool {
    text.windows(2).any(|pair| pair == b"\r\n")
}

fn head(file: &Content) -> Result<Vec<u8>> {
    file.head(MAX_BYTES_READ).map_err(content::unreadable)
}

/// The Windows command `copy` ends a file with Ctrl-Z.
fn without_ctrl_z(file: &Content, head: &[u8]) -> Content {
    match head.trim_ascii_end().strip_suffix(b"\x1a") {
        Some(text) if file.len() <= MAX_BYTES_READ => Content::from_bytes(text),
        _ => file.clone(),
    }
}

fn lacks_last_newline(file: &Content) -> Result<bool> {
    let last = file.tail(1).map_err(content::unreadable)?;
    Ok(!last.is_empty() && last != b"\n")
}

fn is_in_legacy_encoding(head: &[u8]) -> bool {
    !head.contains(&0) && !content::starts_as_utf_8(head)
}

/// C reads bytes, so there the encoding matters only beside the source's own text.
fn reads_characters(source: &Source) -> bool {
    source.language.syntax != Syntax::C || source.files.iter().any(|file| !file.text().is_ascii())
}
