//! What students may see of a case. Each format's loader decides it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const SECRET_WORDS: [&str; 3] = ["secret", "hidden", "private"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    /// Never shown.
    Secret,
    /// Shown to a student who fails it.
    FullFeedback,
    /// In the statement, and shown to a student who fails it.
    Sample,
    /// In the statement, but a failure on it is reported like one on a secret case.
    StatementOnly,
}

impl Visibility {
    pub(super) fn new(is_sample: bool, full_feedback: bool) -> Self {
        match (is_sample, full_feedback) {
            (false, false) => Self::Secret,
            (false, true) => Self::FullFeedback,
            (true, true) => Self::Sample,
            (true, false) => Self::StatementOnly,
        }
    }

    /// The rule of juror's own format and of plain folders. A sample is in the group `sample` or
    /// `samples`, or is a loose file called `sample`, with or without a number. A name that says
    /// that it is secret wins over both.
    pub fn from_name(case: &str) -> Self {
        let name = case.to_ascii_lowercase();
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let is_sample = match name.split_once('/') {
            Some((group, _)) => group == "sample" || group == "samples",
            None => name
                .strip_prefix("sample")
                .is_some_and(|rest| is_number(rest.trim_start_matches(['-', '_', '.', ' ']))),
        };
        let is_shown = is_sample && !Self::is_called_secret(case);
        Self::new(is_shown, is_shown)
    }

    pub(super) fn is_called_secret(name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        SECRET_WORDS.iter().any(|word| name.contains(word))
    }

    /// Whether a folder is called `hidden`, `secret_tests` or the like. `secret-code` may be a problem.
    pub(super) fn is_folder_of_secrets(name: &str) -> bool {
        let name = name
            .to_ascii_lowercase()
            .replace(|c: char| !c.is_alphabetic(), "");
        let rest = ["test", "case", "data"]
            .iter()
            .fold(name, |name, word| name.replace(word, ""));
        SECRET_WORDS.contains(&rest.trim_end_matches('s'))
    }

    pub fn is_sample(self) -> bool {
        matches!(self, Self::Sample | Self::StatementOnly)
    }

    /// Whether a student who fails the case sees its input, its answer and their own output.
    pub fn has_full_feedback(self) -> bool {
        matches!(self, Self::Sample | Self::FullFeedback)
    }
}

#[cfg(test)]
mod tests {
    use super::Visibility;

    #[test]
    fn only_a_name_that_can_mean_nothing_else_makes_a_sample() {
        for name in "sample/1 Samples/a/b sample sample1 SAMPLE-01 sample_2 sample.3".split(' ') {
            assert_eq!(Visibility::from_name(name), Visibility::Sample, "{name}");
        }
        for name in "sample_variance_07 sample_mean/1 sample_100/1 sampler a/sample/1 a/sample1 1 sample/hidden/1 samples/Secret1"
            .split(' ')
        {
            assert_eq!(Visibility::from_name(name), Visibility::Secret, "{name}");
        }
    }
}
