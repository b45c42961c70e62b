//! The built-in checkers that take an output a line at a time: for lines of text, and for a
//! function's result.

use std::io;

use super::CheckerResult;
use crate::program::function::{Equality, Literal};
use crate::support::content::Content;
use crate::support::text;
use crate::support::verdict::Verdict;

const MAX_QUOTE_LEN: usize = 80;
/// The absolute and the relative error that another order of operations can give a float.
const ROUNDING_ERRORS: [f64; 2] = [1e-12, 1e-12];
/// How the message ends for a result that is off by no more than that.
pub const ONLY_ROUNDING: &str = ", which differs only by a rounding error";

fn whole(content: &Content) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&content.head(u64::MAX)?).into_owned())
}

pub fn quoted(line: &str) -> String {
    format!("`{}`", text::inline(text::shorten(line, MAX_QUOTE_LEN)))
}

/// Each line, without the white space around it, must be the same text or the same decimal numbers.
pub fn decimal_lines(answer: &Content, output: &Content) -> io::Result<CheckerResult> {
    let [answer, output] = [whole(answer)?, whole(output)?];
    let [mut expected, mut found] =
        [&answer, &output].map(|text| text.trim().split('\n').map(str::trim));
    let numbers = |line: &str| {
        line.split_whitespace()
            .map(decimal)
            .collect::<Option<Vec<_>>>()
    };
    let mut number = 0;
    let message = loop {
        number += 1;
        break match (expected.next(), found.next()) {
            (None, None) => return Ok(CheckerResult::new(Verdict::Accepted, "")),
            (Some(a), Some(b)) if a == b || numbers(a).is_some_and(|a| Some(a) == numbers(b)) => {
                continue;
            }
            (Some(a), Some(b)) => {
                format!("line {number}: expected {}, found {}", quoted(a), quoted(b))
            }
            (Some(a), None) => format!("the output ends early; expected {} next", quoted(a)),
            (None, Some(b)) => format!("line {number}: extra output {}", quoted(b)),
        };
    };
    Ok(CheckerResult::new(Verdict::WrongAnswer, message))
}

/// A decimal number's exact value: whether it is negative, its digits, and their power of ten.
fn decimal(word: &str) -> Option<(bool, String, i64)> {
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    let (digits, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let kept = digits.trim_end_matches('0');
    let power = i64::from(power.parse::<i32>().ok()?) + (digits.len() - kept.len()) as i64
        - fraction.len() as i64;
    Some(match kept.trim_start_matches('0') {
        "" => (false, String::new(), 0),
        kept => (word.starts_with('-'), kept.into(), power),
    })
}

/// Compares the result that a function's driver printed with the answer.
pub fn result(answer: &Content, output: &Content, equality: Equality) -> io::Result<CheckerResult> {
    let [answer, output] = [whole(answer)?, whole(output)?];
    let [answer, output] = [answer.trim(), output.trim()];
    let Some(expected) = Literal::parse(answer).ok().filter(Literal::is_plain) else {
        let message = format!("the answer {} is not a plain Python value", quoted(answer));
        return Ok(CheckerResult::new(Verdict::JudgeError, message));
    };
    let loose = Equality {
        max_errors: Some(ROUNDING_ERRORS),
        ..equality
    };
    let message = match Literal::parse(output) {
        Ok(found) if equality.holds(&expected, &found) => {
            return Ok(CheckerResult::new(Verdict::Accepted, ""));
        }
        _ if output.is_empty() => "the program ended before the function returned".into(),
        Ok(Literal::None) => format!(
            "expected {}, but it returned `None`: does it print in place of `return`?",
            quoted(answer)
        ),
        Ok(found) if loose.holds(&expected, &found) => format!(
            "expected {}, but it returned {}{ONLY_ROUNDING}",
            quoted(answer),
            quoted(output)
        ),
        _ => format!(
            "expected {}, but it returned {}",
            quoted(answer),
            quoted(output)
        ),
    };
    Ok(CheckerResult::new(Verdict::WrongAnswer, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_equal_as_text_or_as_exact_decimals() {
        for (answer, output, is_right) in [
            ("a b\n1.50 -0 100\n", "\n a b \r\n1.5  0.0 1e2", true),
            ("a b", "a  b", false),
            ("1\n2", "1 2", false),
            ("1\n2", "1\n\n2", false),
            ("50000000000000000", "50000000000000001", false),
            ("0.1", "0.10000001", false),
            ("-1", "1", false),
            ("10", "1", false),
        ] {
            let [a, b] = [answer, output].map(|text| Content::from_bytes(text.as_bytes()));
            assert_eq!(
                decimal_lines(&a, &b).unwrap().verdict == Verdict::Accepted,
                is_right,
                "{answer} {output}"
            );
        }
    }
}
