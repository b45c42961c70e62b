//! The secret inputs, which a search must never show to a student.

use std::collections::HashSet;
use std::io::{self, BufRead};

use crate::problem::Case;
use crate::program::function::Function;
use crate::support::content::{self, Content};
use crate::support::diagnostic::Result;
use crate::support::digest::{Digest, Key};
use crate::support::limits::KIB;

/// A search does not come upon a longer case of another problem by chance.
const MAX_SHARED_CASE_LEN: u64 = 64 * KIB;

/// The inputs of the secret cases. They are compared by their values, so that spelling does not
/// matter: `0.0` is `0`, and `f("")` is `f('')`.
#[derive(Default)]
pub struct SecretInputs {
    digests: HashSet<Digest>,
    /// The secret cases of other problems, as [`secret_case_digests`] gives them.
    cases_of_others: HashSet<Digest>,
    function: Option<Function>,
}

impl SecretInputs {
    /// Collects the secret inputs of `cases`. An input that also occurs in a sample is not secret.
    pub fn among(
        cases: &[Case],
        function: Option<&Function>,
        cases_of_others: &HashSet<Digest>,
    ) -> Result<Self> {
        let digests = |is_sample: bool| {
            let cases = cases
                .iter()
                .filter(|case| case.visibility.is_sample() == is_sample);
            cases
                .map(|case| digest_of_values(&case.input, function))
                .collect::<io::Result<HashSet<_>>>()
        };
        let secret = digests(false).map_err(content::unreadable)?;
        let public = digests(true).map_err(content::unreadable)?;
        Ok(Self {
            digests: &secret - &public,
            cases_of_others: cases_of_others - &short_cases(cases, true, function)?,
            function: function.cloned(),
        })
    }

    /// Whether the input of `case` is secret, or the whole case is another problem's secret. A case
    /// that cannot be read counts as secret.
    pub fn holds(&self, case: &Case) -> bool {
        let function = self.function.as_ref();
        let is_in = |digests: &HashSet<Digest>, digest: io::Result<Digest>| {
            digest.map_or(true, |digest| digests.contains(&digest))
        };
        !self.digests.is_empty() && is_in(&self.digests, digest_of_values(&case.input, function))
            || !self.cases_of_others.is_empty()
                && is_in(&self.cases_of_others, digest_of_case(case, function))
    }
}

/// The digests of a problem's short secret cases, for the searches of other problems to avoid. Each
/// covers the answer too, since problems that have nothing to do with each other share small inputs.
#[cfg(feature = "server")]
pub fn secret_case_digests(cases: &[Case], function: Option<&Function>) -> Result<HashSet<Digest>> {
    Ok(&short_cases(cases, false, function)? - &short_cases(cases, true, function)?)
}

fn short_cases(
    cases: &[Case],
    are_samples: bool,
    function: Option<&Function>,
) -> Result<HashSet<Digest>> {
    let chosen = cases.iter().filter(|case| {
        case.visibility.is_sample() == are_samples
            && case.input.len() + case.answer.len() <= MAX_SHARED_CASE_LEN
    });
    chosen
        .map(|case| digest_of_case(case, function).map_err(content::unreadable))
        .collect()
}

fn digest_of_case(case: &Case, function: Option<&Function>) -> io::Result<Digest> {
    Ok(Key::new("case")
        .part(digest_of_values(&case.input, function)?)
        .part(digest_of_values(&case.answer, None)?)
        .finish())
}

fn digest_of_values(input: &Content, function: Option<&Function>) -> io::Result<Digest> {
    if let Some(function) = function
        && let Some(call) = function.key_of_call(&io::read_to_string(input.reader()?)?)
    {
        return Ok(Key::new("call").part(call).finish());
    }
    let mut hasher = blake3::Hasher::new();
    let mut words = Vec::new();
    for line in input.reader()?.split(b'\n') {
        for word in line?.split(u8::is_ascii_whitespace) {
            match decimal(word) {
                Some(number) => words.extend(format!("{number} ").bytes()),
                None if word.is_empty() => {}
                None => words.extend(word.iter().chain(b" ")),
            }
        }
        hasher.update(&words);
        words.clear();
    }
    Ok(hasher.finalize().into())
}

/// A number with a point or an exponent. Plain digits stay as written, since `011` may be a string.
fn decimal(word: &[u8]) -> Option<f64> {
    word.iter().find(|byte| b".eE".contains(byte))?;
    let number: f64 = str::from_utf8(word).ok()?.parse().ok()?;
    // Adding zero turns -0.0 into 0.0.
    number.is_finite().then_some(number + 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_is_the_same_however_its_values_are_spelled() {
        let function = Function::new("f").unwrap();
        for (function, a, b, are_same) in [
            (None, "2\r\n0.0  1.50", "2\n0 1.5\n", true),
            (None, "1e-3", "0.001", true),
            (None, "011", "11", false),
            (None, "1 2", "12", false),
            (Some(&function), r#"f(0,"")"#, "f(0, '')\n", true),
            (
                Some(&function),
                "f(a=[{1: 2, 3: 4.0}])",
                "f([{3: 4, 1: 2}])",
                true,
            ),
            (Some(&function), "f([], [1])", "f([1], [])", false),
            (Some(&function), "f('a b')", "f('a  b')", false),
        ] {
            let digest = |text: &str| {
                digest_of_values(&Content::from_bytes(text.as_bytes()), function).unwrap()
            };
            assert_eq!(digest(a) == digest(b), are_same, "{a} and {b}");
        }
    }
}
