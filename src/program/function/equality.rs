//! Comparing two values as Python's `==` does, or more loosely.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::Serialize;

use super::Literal;
use super::literal::magnitude;

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Equality {
    /// Two numbers may differ by the sum of an absolute and a relative error, unless both are integers.
    pub max_errors: Option<[f64; 2]>,
    /// Whether a tuple equals a list, and the key `1` the key `'1'`, as they do once stored as JSON.
    pub is_as_json: bool,
}

impl Equality {
    pub fn holds(self, expected: &Literal, found: &Literal) -> bool {
        use Literal::*;
        let all_hold = |a: &[Literal], b: &[Literal]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.holds(a, b))
        };
        match (expected, found) {
            (List(a), List(b)) | (Tuple(a), Tuple(b)) | (Complex(a), Complex(b)) => all_hold(a, b),
            (List(a), Tuple(b)) | (Tuple(a), List(b)) => self.is_as_json && all_hold(a, b),
            (Dict(a), Dict(b)) => {
                let [a, b] = [a, b].map(|pairs| {
                    BTreeMap::from_iter(pairs.iter().map(|pair| (self.dict_key(&pair.0), pair)))
                });
                if a.keys().eq(b.keys()) {
                    return a
                        .values()
                        .zip(b.values())
                        .all(|(a, b)| self.holds(&a.1, &b.1));
                }
                let [a, b] = [a, b].map(|pairs| {
                    let as_tuple =
                        |pair: &(Literal, Literal)| Tuple(<[_; 2]>::from(pair.clone()).into());
                    Vec::from_iter(pairs.into_values().map(as_tuple))
                });
                self.can_be_paired(&a, &b)
            }
            (Set(a), Set(b)) => self.can_be_paired(a, b),
            (Int(a), Int(b)) => are_same_integer(a, b),
            _ => found.is_plain() && key(expected) == key(found) || self.are_close(expected, found),
        }
    }

    /// Whether each item of one set has an equal of its own in the other.
    fn can_be_paired(self, expected: &[Literal], found: &[Literal]) -> bool {
        let [expected, mut found] = [expected, found].map(sorted_without_repeats);
        // Both are sorted, so an item's equal is at the front or close to it.
        expected.len() == found.len()
            && expected.into_iter().all(|item| {
                let index = found.iter().position(|other| self.holds(item, other));
                index.and_then(|index| found.remove(index)).is_some()
            })
    }

    fn dict_key(self, value: &Literal) -> String {
        match value {
            Literal::Int(digits) if self.is_as_json => format!("{digits:?}"),
            _ => key(value),
        }
    }

    fn are_close(self, expected: &Literal, found: &Literal) -> bool {
        match (self.max_errors, finite_float(expected), finite_float(found)) {
            (Some([absolute, relative]), Some(a), Some(b)) => {
                (a - b).abs() <= absolute + relative * a.abs()
            }
            _ => false,
        }
    }
}

fn finite_float(value: &Literal) -> Option<f64> {
    let number = match value {
        Literal::Float(number) => Some(*number),
        Literal::Int(digits) => digits.parse().ok(),
        Literal::Object(nearest) => *nearest,
        _ => None,
    };
    number.filter(|number| number.is_finite())
}

/// The bases differ only for very long integers. Their lengths are compared first, so that the answer
/// bounds the time that this takes.
fn are_same_integer(expected: &str, found: &str) -> bool {
    expected == found
        || expected.contains('x') != found.contains('x')
            && expected.starts_with('-') == found.starts_with('-')
            && found.len() < 2 * expected.len()
            && magnitude(expected) == magnitude(found)
}

/// A set's items, in an order in which numbers that are close stand together.
fn sorted_without_repeats(items: &[Literal]) -> VecDeque<&Literal> {
    let distinct = BTreeMap::from_iter(items.iter().map(|item| (key(item), item)));
    let mut sorted = Vec::from_iter(distinct.into_values().map(|item| (numbers_in(item), item)));
    sorted.sort_by(|(a, _), (b, _)| a.partial_cmp(b).expect("they are finite"));
    sorted.into_iter().map(|(_, item)| item).collect()
}

fn numbers_in(value: &Literal) -> Vec<f64> {
    match value {
        Literal::Tuple(items) | Literal::Complex(items) => {
            items.iter().flat_map(numbers_in).collect()
        }
        _ => Vec::from_iter(finite_float(value)),
    }
}

/// A text that is the same for values that are equal in Python, such as `1`, `1.0` and `True`.
pub(super) fn key(value: &Literal) -> String {
    let keys = |items: &[Literal]| Vec::from_iter(items.iter().map(key)).join(",");
    match value {
        Literal::Bool(truth) => u8::from(*truth).to_string(),
        Literal::Int(digits) => digits.clone(),
        // Adding zero turns -0.0 into 0.0.
        Literal::Float(number) if number.fract() == 0.0 => format!("{:.0}", number + 0.0),
        Literal::Text(text) => format!("{text:?}"),
        Literal::Bytes(bytes) => format!("b{bytes:?}"),
        Literal::Tuple(items) => format!("({})", keys(items)),
        Literal::List(items) => format!("[{}]", keys(items)),
        Literal::Dict(pairs) => {
            let pairs = pairs.iter().map(|(name, item)| (key(name), key(item)));
            let pairs = BTreeMap::from_iter(pairs).into_iter();
            let pairs = Vec::from_iter(pairs.map(|(name, item)| format!("{name}:{item}")));
            format!("dict({})", pairs.join(","))
        }
        Literal::Complex(parts) => format!("complex({})", keys(parts)),
        Literal::Set(items) => format!(
            "{{{}}}",
            Vec::from_iter(BTreeSet::from_iter(items.iter().map(key))).join(",")
        ),
        other => format!("{other:?}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(equality: Equality, expected: &str, found: &str) -> bool {
        let [expected, found] = [expected, found].map(|text| Literal::parse(text).unwrap());
        equality.holds(&expected, &found)
    }

    #[test]
    fn values_are_equal_when_python_says_so() {
        for (a, b, are_equal) in [
            ("[1, 0, -0.0]", "[True,0.0,0,]", true),
            ("9007199254740993", "9007199254740992.0", false),
            ("1e22", "10000000000000000000000", true),
            ("{'a': [1], 2: None}", r#"{2.0: null, "a": [1]}"#, true),
            ("{1, (2, 'x')}", "{(2, 'x'), 1}", true),
            ("{}", "set()", false),
            ("(1)", "1", true),
            ("(1,)", "[1]", false),
            ("'1'", "1", false),
            ("b'a'", "'a'", false),
            (r#""\ud83d\ude00\n\u00e9""#, r"'😀\x0aé'", true),
            ("0.1", "0.10000001", false),
            ("-inf", "-Infinity", true),
            ("Object('A')", "Object('A')", false),
            ("{1: 2}", "{'1': 2}", false),
            ("[0xFF, -0b11, 0o17, 0X0]", "[255, -3, 15, 0]", true),
            ("{0x10: {0x1}}", "{16: {True}}", true),
            ("0x10", "10", false),
            ("{1, 1.0}", "{1}", true),
            ("{1, 2}", "{1}", false),
            ("1.2", "Object('Decimal', 1.2)", false),
        ] {
            assert_eq!(holds(Equality::default(), a, b), are_equal, "{a} {b}");
        }
    }

    #[test]
    fn a_tolerance_reaches_nested_floats_and_no_integer() {
        let close = Equality {
            max_errors: Some([1e-6, 1e-6]),
            is_as_json: true,
        };
        assert!(holds(
            close,
            "{'1': [0.1, 2]}",
            "{1: (0.1000001, 2.0000001)}"
        ));
        for (a, b, are_close) in [
            ("{0.1, 2.5}", "{2.5000001, 0.0999999}", true),
            ("{0.1, 2.5}", "{0.1, 0.1000001}", false),
            ("{(1.0, 2), (1.0, 3)}", "{(1.0000001, 2), (1.0, 3)}", true),
            ("{0.1: 'a', 0.2: 'b'}", "{0.2: 'b', 0.1000001: 'a'}", true),
            ("{0.1: 'a', 0.2: 'b'}", "{0.2: 'a', 0.1000001: 'b'}", false),
            ("[1.2]", "[Object('Decimal', 1.2)]", true),
            ("1.2", "Object('Decimal')", false),
        ] {
            assert_eq!(holds(close, a, b), are_close, "{a} {b}");
        }
        assert!(!holds(close, "1000000000", "1000000001"));
        assert!(!holds(close, "inf", "1e308"));
    }

    #[test]
    fn what_is_no_literal_is_refused() {
        for text in [
            "",
            "hello",
            "[1",
            "'a",
            "1 2",
            "{1: 2, 3}",
            "f(1)",
            &"[".repeat(1000),
        ] {
            assert!(Literal::parse(text).is_err(), "{text}");
        }
    }
}
