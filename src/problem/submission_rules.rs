//! The rules that a problem sets for a submission's source, and the files that it adds.

use std::fmt;

use crate::program::{SavedFile, Source};
use crate::support::content::Content;

#[derive(Default)]
pub struct SubmissionRules {
    pub languages: Option<Vec<String>>,
    pub max_code_bytes: Option<u64>,
    /// Files to add to a submission, by language name. `None` stands for any other language.
    pub included: Vec<(Option<String>, Vec<SavedFile>)>,
    /// Each constant's placeholder, like `{{limit}}`, and its value.
    pub constants: Vec<(String, String)>,
}

impl fmt::Debug for SubmissionRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rules").finish_non_exhaustive()
    }
}

impl SubmissionRules {
    /// Replaces each placeholder with its value. Values are not searched for more placeholders.
    pub fn fill(&self, bytes: &[u8]) -> Vec<u8> {
        let mut filled = Vec::with_capacity(bytes.len());
        let mut rest = bytes;
        while let Some(at) = memchr::memmem::find(rest, b"{{") {
            filled.extend(&rest[..at]);
            let is_here =
                |(written, _): &&(String, String)| rest[at..].starts_with(written.as_bytes());
            let found = self.constants.iter().find(is_here);
            let (length, value) = found.map_or((1, "{"), |(written, value)| (written.len(), value));
            filled.extend(value.bytes());
            rest = &rest[at + length..];
        }
        filled.extend(rest);
        filled
    }

    pub fn fill_source(&self, mut source: Source) -> Source {
        for file in source
            .files
            .iter_mut()
            .filter(|_| !self.constants.is_empty())
        {
            file.content =
                Content::from_bytes(&self.fill(&file.content.head(u64::MAX).unwrap_or_default()));
        }
        source
    }
}
