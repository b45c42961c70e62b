//! What a student may be told of a failure. The server, feedback files and Gradescope all get it
//! from here.
//!
//! The view starts with the verdict alone, and gains only what the case's visibility allows.

use crate::judge::FailureDetail;
use crate::problem::Visibility;
use crate::support::verdict::Verdict;

/// A program writes its own error messages, and could spell out the input in them. So a crash on a
/// secret case is described only in these words.
#[rustfmt::skip]
const KINDS_OF_CRASH: [&str; 24] = [
    "stack overflow", "IndexError", "KeyError", "ValueError", "TypeError", "NameError",
    "ZeroDivisionError", "AttributeError", "ReferenceError", "RangeError", "EOFError",
    "ArrayIndexOutOfBoundsException", "IndexOutOfBoundsException", "NullPointerException",
    "NumberFormatException", "ArithmeticException", "NoSuchElementException", "std::out_of_range",
    "index out of range", "index out of bounds", "SIGSEGV", "SIGFPE", "SIGABRT", "panic",
];

/// A submission's result as the teacher sees it.
pub struct FullResult<'a> {
    pub verdict: Verdict,
    /// The visibility of the first failing case. `None` if no case failed.
    pub visibility: Option<Visibility>,
    pub message: &'a str,
    pub hints: &'a [String],
    pub failure: Option<&'a FailureDetail>,
}

pub struct StudentView {
    pub message: String,
    pub hints: Vec<String>,
    pub failure: Option<FailureDetail>,
}

impl StudentView {
    pub fn of(full: FullResult) -> Self {
        let causes = full.failure.map_or(&[][..], |failure| &failure.causes);
        let other_hints = full
            .hints
            .iter()
            .skip(causes.len())
            .map(|hint| without_quote(hint));
        let mut view = Self {
            message: reason(full.verdict, full.message),
            hints: causes
                .iter()
                .map(|cause| cause.public_message.clone())
                .chain(other_hints)
                .collect(),
            failure: None,
        };
        let may_show_all = match full.visibility {
            Some(visibility) => visibility.has_full_feedback(),
            // No case failed, so this is about the student's source alone.
            None => full.verdict != Verdict::JudgeError,
        };
        if may_show_all {
            view.hints = full.hints.to_vec();
            view.failure = full.failure.cloned();
            let is_private = |failure| has_private_message(full.verdict, failure);
            if !full.failure.is_some_and(is_private) {
                view.message = full.message.to_owned();
            }
        }
        view
    }
}

/// Whether a student may learn a case's name, time and memory. Each can give its input away.
pub fn may_describe_case(visibility: Visibility, verdict: Verdict) -> bool {
    visibility.is_sample() || visibility.has_full_feedback() && verdict != Verdict::Accepted
}

fn has_private_message(verdict: Verdict, failure: &FailureDetail) -> bool {
    // If a stored result does not say, any checker program's message may be a judgemessage.txt.
    let is_from_a_program = verdict == Verdict::WrongAnswer && failure.answer_is_one_of_many;
    failure.message_is_private.unwrap_or(is_from_a_program)
}

/// The verdict in words, and the kind of crash if the message names one.
fn reason(verdict: Verdict, message: &str) -> String {
    let kind = KINDS_OF_CRASH.iter().find(|kind| message.contains(**kind));
    match kind.filter(|_| verdict != Verdict::WrongAnswer) {
        Some(kind) => format!("{} ({kind})", verdict.in_words()),
        None => verdict.in_words().into(),
    }
}

/// Drops the string that a hint quotes, since the program can choose it by its input.
fn without_quote(hint: &str) -> String {
    match hint.split_once('"').zip(hint.rsplit_once('"')) {
        Some(((before, _), (_, after))) => format!("{before}\"…\"{after}"),
        None => hint.into(),
    }
}
