//! The regular expressions in a language's row.

use std::sync::OnceLock;

use regex_lite::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

/// A regular expression in which `^` and `$` match at every line. It is compiled on first use,
/// since most commands use none.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    text: String,
    #[serde(skip)]
    compiled: OnceLock<Result<Regex, regex_lite::Error>>,
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        let compiled = OnceLock::new();
        Self { text, compiled }
    }
}

impl Pattern {
    fn regex(&self) -> Result<&Regex, &regex_lite::Error> {
        let compile = || RegexBuilder::new(&self.text).multi_line(true).build();
        self.compiled.get_or_init(compile).as_ref()
    }

    pub(super) fn find_mistake(&self) -> Option<String> {
        let error = self.regex().err()?;
        Some(format!("`{}` is no regular expression: {error}", self.text))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_ok_and(|regex| regex.is_match(text))
    }

    pub fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let all = self.regex().into_iter();
        all.flat_map(|regex| regex.find_iter(text).map(|found| found.as_str()))
    }

    /// For each match, the text from the start of its line on, and `template` filled in from it.
    pub fn quote_each<'a>(
        &'a self,
        text: &'a str,
        template: &'a str,
    ) -> impl Iterator<Item = (&'a str, String)> {
        let all = self
            .regex()
            .into_iter()
            .flat_map(move |regex| regex.captures_iter(text));
        all.map(move |found| {
            let start = found.get(0).map_or(0, |whole| whole.start());
            let line = text[..start].rfind('\n').map_or(0, |end| end + 1);
            let mut filled = String::new();
            found.expand(template, &mut filled);
            (&text[line..], filled)
        })
    }

    /// `template` with `$1` and so on filled in from the last match.
    pub fn quote_last(&self, text: &str, template: &str) -> Option<String> {
        let last = self.regex().ok()?.captures_iter(text).last()?;
        let mut filled = String::new();
        last.expand(template, &mut filled);
        Some(filled)
    }
}
