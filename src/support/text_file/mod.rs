//! Reading settings that people wrote, with errors that point at the line.

mod toml_text;
mod yaml;
mod yaml_text;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use toml_text::Spanned;
pub use yaml::Yaml;

use crate::support::content::{ReadMode, tidy};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::{MIB, Size};
use crate::support::{folder, text};

#[derive(Debug)]
pub struct TextFile {
    path: PathBuf,
    text: Arc<str>,
}

impl TextFile {
    pub const MAX_BYTES: u64 = 4 * MIB;

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = folder::read_up_to(path, Self::MAX_BYTES + 1)
            .map_err(|error| Diagnostic::io("read", path, &error))?;
        if bytes.len() as u64 > Self::MAX_BYTES {
            let message = format!(
                "{} is larger than {}",
                text::path(path),
                Size(Self::MAX_BYTES)
            );
            let help = "move long inputs to files of their own, or to a generator";
            return Err(Diagnostic::bad_input(message).file(path).help(help));
        }
        Self::new(path, &bytes)
    }

    pub fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        let bytes = tidy::bytes(bytes, ReadMode::Lines);
        let file = Self {
            path: path.to_owned(),
            text: String::from_utf8_lossy(&bytes).into(),
        };
        match str::from_utf8(&bytes) {
            Ok(_) => Ok(file),
            Err(error) => {
                let at = error.valid_up_to();
                let error = file.error(at..at, "this file is not UTF-8");
                Err(error.help("save it again as UTF-8"))
            }
        }
    }

    /// The same file, after its text has been rewritten.
    pub fn with_text(self, text: &str) -> Self {
        let text = text.into();
        Self { text, ..self }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn error(&self, at: Range<usize>, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::bad_input(message), at)
    }

    /// Points a diagnostic at a place in this file.
    pub fn locate(&self, diagnostic: Diagnostic, at: Range<usize>) -> Diagnostic {
        if self.text.is_empty() {
            diagnostic.file(&self.path)
        } else {
            diagnostic.file(&self.path).span(&self.text, at)
        }
    }
}

/// The message and the help for a key that is not among `known`.
fn unknown_key(key: &str, known: &[&str]) -> (String, String) {
    let help = match text::nearest(key, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("the keys here are {}", known.join(", ")),
    };
    (format!("unknown key `{}`", text::inline(key)), help)
}

/// Where something was written: a place in a text file, or a whole file.
#[derive(Clone, Debug)]
pub struct Origin(pub Arc<TextFile>, pub Range<usize>);

impl Origin {
    pub fn of_file(path: &Path) -> Self {
        let path = path.to_owned();
        let text = "".into();
        Self(Arc::new(TextFile { path, text }), 0..0)
    }

    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.0.locate(diagnostic, self.1.clone())
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::bad_input(message))
    }
}
