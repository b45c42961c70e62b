//! What a student may be told of a failure on a secret case.

use crate::verdict::Verdict;

/// A program chooses its own last words, and could spell out the input in them. So for a secret
/// case a crash is named only in these.
#[rustfmt::skip]
const KINDS_OF_CRASH: [&str; 24] = [
    "stack overflow", "IndexError", "KeyError", "ValueError", "TypeError", "NameError",
    "ZeroDivisionError", "AttributeError", "ReferenceError", "RangeError", "EOFError",
    "ArrayIndexOutOfBoundsException", "IndexOutOfBoundsException", "NullPointerException",
    "NumberFormatException", "ArithmeticException", "NoSuchElementException", "std::out_of_range",
    "index out of range", "index out of bounds", "SIGSEGV", "SIGFPE", "SIGABRT", "panic",
];

/// In place of the case's message, in which a checker may give the answer away.
pub fn reason(verdict: Verdict, message: &str) -> String {
    let kind = KINDS_OF_CRASH.iter().find(|kind| message.contains(**kind));
    match kind.filter(|_| verdict != Verdict::WrongAnswer) {
        Some(kind) => format!("{} ({kind})", verdict.in_words()),
        None => verdict.in_words().into(),
    }
}

/// Which of its strings a program printed is the program's choice too.
pub fn hint(hint: &str) -> String {
    match hint.split_once('"').zip(hint.rsplit_once('"')) {
        Some(((before, _), (_, after))) => format!("{before}\"…\"{after}"),
        None => hint.into(),
    }
}
