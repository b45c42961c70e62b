//! What a problem expects of one of its solutions, beyond the verdict as a whole.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use regex_lite::Regex;

use super::Problem;
use crate::support::text;
use crate::support::verdict::Verdict;

#[derive(Clone, Debug, Default)]
pub struct Expectation {
    /// The cases that the expectation applies to. `None` means all cases.
    pub cases: Option<Glob>,
    /// Every case must get one of these verdicts.
    pub permitted: Option<Vec<Verdict>>,
    /// At least one case must get one of these verdicts.
    pub required: Option<Vec<Verdict>>,
    /// The first of the cases that fails must get one of these verdicts. AC means that none fails.
    pub verdicts: Option<Vec<Verdict>>,
    /// The checker's message must contain this text on at least one case.
    pub message: Option<String>,
    pub score: Option<RangeInclusive<f64>>,
    /// Whether the solution must earn some points, but not the best score.
    pub is_partial: bool,
    pub bound: Option<Bound>,
}

/// Whether a solution's running time is a lower or an upper bound on the time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Lower,
    Upper,
}

/// A pattern for case and group names. It supports `*` within a name, and `{a,b}`.
#[derive(Clone, Debug)]
pub struct Glob {
    pub written: String,
    whole: Regex,
}

impl Glob {
    /// Parses a pattern. Returns `None` if its braces do not pair up.
    pub fn new(written: &str) -> Option<Self> {
        let mut pattern = String::from("^(?:");
        let mut depth = 0_u32;
        for c in written.trim_end_matches('/').chars() {
            match c {
                // As in `{a, b}`. No name in a package has a space.
                ' ' if depth > 0 => {}
                '*' => pattern += "[^/]*",
                '{' => (pattern, depth) = (pattern + "(?:", depth + 1),
                '}' => (pattern, depth) = (pattern + ")", depth.checked_sub(1)?),
                ',' if depth > 0 => pattern += "|",
                _ => pattern += &regex_lite::escape(c.encode_utf8(&mut [0; 4])),
            }
        }
        let whole = Regex::new(&(pattern + ")$")).ok()?;
        let written = text::inline(written);
        Some(Self { written, whole })
    }

    pub fn names(&self, path: &str) -> bool {
        self.whole.is_match(path)
    }

    /// Whether the pattern matches `path` or any folder above it.
    pub fn covers(&self, path: &str) -> bool {
        self.names(path)
            || path
                .match_indices('/')
                .any(|(end, _)| self.names(&path[..end]))
    }
}

impl Problem {
    /// The phrases that the solutions and examples expect in the checker's messages.
    pub fn expected_phrases(&self) -> Vec<String> {
        let solutions = self.listed_solutions.iter().flatten();
        let expectations = solutions.flat_map(|solution| &solution.expectations);
        let of_examples = self
            .examples
            .outputs
            .iter()
            .flat_map(|example| &example.message);
        let all = expectations
            .flat_map(|expectation| &expectation.message)
            .chain(of_examples);
        let unique: BTreeSet<_> = all.map(|phrase| text::printable(phrase.trim())).collect();
        unique.into_iter().collect()
    }
}

impl Expectation {
    pub fn covers(&self, case: &str) -> bool {
        self.cases.as_ref().is_none_or(|glob| glob.covers(case))
    }

    /// Whether judging must continue after the first crash or timeout to check this expectation.
    pub fn needs_every_case(&self) -> bool {
        let is_permitted = |verdict: &Verdict| {
            self.permitted
                .as_ref()
                .is_none_or(|all| all.contains(verdict))
        };
        let may_stop_short = |required: &Vec<Verdict>| {
            let stopping = [Verdict::TimeLimitExceeded, Verdict::RunTimeError];
            stopping
                .iter()
                .any(|verdict| is_permitted(verdict) && !required.contains(verdict))
        };
        // Going on past crashes costs little, unlike going on past timeouts.
        let only_crashes =
            is_permitted(&Verdict::RunTimeError) && !is_permitted(&Verdict::TimeLimitExceeded);
        only_crashes
            || self.cases.is_some() && self.verdicts.is_none()
            || self.message.is_some()
            || self.required.as_ref().is_some_and(may_stop_short)
    }
}
