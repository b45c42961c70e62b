//! Programs that print the right answer, and fail only by how they end.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Judge, JudgedCase, Judgement, Submission};
use crate::program::syntax::Syntax;
use crate::support::diagnostic::Result;
use crate::support::verdict::Verdict;

/// How many failed cases are looked at. A bad ending strikes on nearly all of them.
const MAX_ENDINGS: usize = 10;

const NO_BUFFER: &str = "
#include <stdio.h>
__attribute__((constructor)) static void juror_unbuffer(void) { setvbuf(stdout, 0, _IONBF, 0); }
";

/// Code that prints, and then sleeps or idles for ever.
static PAUSES_AFTER_PRINTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)\b(?:print\w*|puts|cout)\b.*\b(?:[Ss]leep\s*\(|while (?:True|1):\s*pass\b)")
        .expect("it is valid")
});

impl Judge<'_> {
    /// An obstacle, if such an ending is the first failure, or if a later one costs points.
    pub(super) fn bad_ending(
        &self,
        submission: &Submission,
        judgement: &Judgement,
    ) -> Result<Option<String>> {
        let first = after_the_answer(judgement)
            .or_else(|| pause(judgement))
            .or_else(|| {
                self.problem
                    .function
                    .as_ref()
                    .and_then(|_| key_in_function(judgement))
            });
        let first = first.or_else(|| self.buffered_answer(submission, judgement));
        if first.is_some()
            || !self.problem.scoring.has_partial_credit()
            || !submission.explains_failure
        {
            return Ok(first);
        }
        // A program that has passed a case and times out on another is only slow.
        let may_end_badly = |case: &&JudgedCase| match case.run_result.verdict {
            Verdict::RunTimeError => {
                let message = &case.run_result.message;
                only_exits(message) || reads_past_end(message)
            }
            Verdict::Accepted | Verdict::JudgeError => false,
            _ => judgement.passed() == 0,
        };
        for failed in judgement
            .cases
            .iter()
            .filter(may_end_badly)
            .take(MAX_ENDINGS)
        {
            let Some(case) = self.cases.iter().find(|case| case.name == failed.name) else {
                continue;
            };
            // The cache has this run's output.
            let alone = self.judge_on(submission, std::slice::from_ref(case))?;
            if let Some(ending) = after_the_answer(&alone) {
                return Ok(Some(ending));
            }
        }
        Ok(None)
    }

    /// A C program that is stopped has its output still in a buffer. So its first case is run without one.
    fn buffered_answer(&self, submission: &Submission, judgement: &Judgement) -> Option<String> {
        let source = &submission.source;
        let applies = submission.explains_failure && source.language.syntax == Syntax::C;
        if !applies || !is_stuck_in_silence(judgement) {
            return None;
        }
        let entry = source.entry().text();
        let unbuffered = source.rewritten(|code| {
            let addition = if code == entry { NO_BUFFER } else { "" };
            [code, addition].concat()
        })?;
        let name = submission.name.clone();
        let other = Submission::new(&submission.runner, self.problem, name, unbuffered);
        let other = other.with_limits(submission.limits);
        after_the_answer(&self.judge_on(&other, &self.cases[..1]).ok()?)
    }
}

fn is_stuck_in_silence(judgement: &Judgement) -> bool {
    let detail = judgement.failure.as_ref();
    judgement.verdict == Verdict::TimeLimitExceeded
        && judgement.passed() == 0
        && detail.is_some_and(|detail| detail.output.bytes == 0)
        && !judgement.is_deadlock
}

/// A program that is stopped in a pause has its answer still in a buffer, so only its code can show that.
fn pause(judgement: &Judgement) -> Option<String> {
    let is_stuck = is_stuck_in_silence(judgement);
    (is_stuck && PAUSES_AFTER_PRINTING.is_match(&judgement.source.entry().text())).then(|| {
        "the program pauses after it prints, and is stopped before its output arrives".into()
    })
}

/// A function has no answer until it returns. A bare `input()` in the traceback shows that it only waits.
fn key_in_function(judgement: &Judgement) -> Option<String> {
    let stderr = &judgement.failure.as_ref()?.stderr;
    let waits = stderr
        .lines()
        .any(|line| line.trim_start().starts_with("input("));
    (waits && reads_past_end(stderr))
        .then(|| "the function waits for a key, and a function gets no input".into())
}

/// Whether a run's message names an exit code, and no crash.
fn only_exits(message: &str) -> bool {
    let split = message.rsplit_once("exited with code ");
    split.is_some_and(|(_, rest)| rest.parse::<u8>().is_ok())
}

fn reads_past_end(error: &str) -> bool {
    ["EOFError", "NoSuchElementException"]
        .iter()
        .any(|sign| error.contains(sign))
}

/// Whether the words are like "Press any key to exit".
fn asks_for_a_key(words: &[&str]) -> bool {
    words
        .first()
        .is_some_and(|word| word.eq_ignore_ascii_case("press"))
}

fn after_the_answer(judgement: &Judgement) -> Option<String> {
    let detail = judgement.failure.as_ref()?;
    let [output, answer] = [&detail.output, &detail.answer]
        .map(|excerpt| Vec::from_iter(excerpt.text.split_whitespace()));
    if answer.is_empty() || !output.starts_with(&answer) {
        return None;
    }
    // A loop that asks "again?" repeats the answer. The excerpt may cut its last word.
    let only_repeats = output[..output.len() - 1]
        .iter()
        .zip(answer.iter().cycle())
        .all(|(printed, right)| printed == right);
    // A program that is only slow has passed a case, ends by itself, or is still printing its answer.
    let may_be_slow =
        judgement.passed() > 0 || judgement.message.contains("took ") || detail.answer.truncated;
    let then = match judgement.verdict {
        Verdict::RunTimeError if reads_past_end(&detail.stderr) => {
            "fails on waiting for more input"
        }
        Verdict::RunTimeError if only_exits(&judgement.message) && output == answer => {
            "exits with a code other than 0"
        }
        Verdict::WrongAnswer if asks_for_a_key(&output[answer.len()..]) => "asks for a key",
        Verdict::TimeLimitExceeded | Verdict::OutputLimitExceeded
            if only_repeats && !may_be_slow =>
        {
            "does not stop"
        }
        _ => return None,
    };
    Some(format!("the program prints its answer, and then {then}"))
}
