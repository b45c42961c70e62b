//! The pieces that the report shares with the server's pages.

use askama::Template;

use crate::judge::FailureDetail;
use crate::support::verdict::Verdict;
use crate::support::{excerpt, text};

/// A failing case's input, output and diff.
#[derive(Template)]
#[template(path = "panel.html")]
pub struct FailurePanel<'a> {
    failure: &'a FailureDetail,
    verdict: Verdict,
}

impl<'a> FailurePanel<'a> {
    pub fn new(failure: &'a FailureDetail, &verdict: &Verdict) -> Self {
        Self { failure, verdict }
    }

    /// The diff's lines, each with its CSS class. Empty unless the output reached the checker.
    fn diff(&self) -> Vec<(&'static str, String)> {
        if !matches!(self.verdict, Verdict::WrongAnswer | Verdict::JudgeError) {
            return Vec::new();
        }
        let style = |line: &str| match line.as_bytes().first() {
            Some(b'-') => "expected",
            Some(b'+') => "got",
            _ => "same",
        };
        let diff = excerpt::diff(&self.failure.answer, &self.failure.output);
        diff.lines()
            .map(|line| (style(line), line.to_owned()))
            .collect()
    }
}

/// A source file, with its lines numbered.
#[derive(Template)]
#[template(path = "listing.html")]
pub struct SourceListing {
    name: String,
    numbers: String,
    text: String,
    is_cut: bool,
}

impl SourceListing {
    /// A listing of `start`, the first bytes of a file that has `size` bytes.
    pub fn new(name: String, start: &[u8], size: u64) -> Self {
        let text = text::printable(start.trim_ascii_end());
        Self {
            name,
            numbers: (1..=text.lines().count())
                .map(|line| format!("{line}\n"))
                .collect(),
            is_cut: (start.len() as u64) < size,
            text,
        }
    }
}
