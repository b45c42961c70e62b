//! Reading TOML that people wrote, with errors that point at the line.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::content::{Form, tidy};
use crate::diagnostic::{Diagnostic, Result};
use crate::limits::{MIB, Size};
use crate::{folder, text};

const MOST_BYTES: u64 = 4 * MIB;

#[derive(Debug)]
pub struct TomlFile {
    path: PathBuf,
    text: Arc<str>,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = folder::read_up_to(path, MOST_BYTES + 1)
            .map_err(|error| Diagnostic::io("read", path, &error))?;
        if bytes.len() as u64 > MOST_BYTES {
            let message = format!("{} is larger than {}", text::path(path), Size(MOST_BYTES));
            let help = "move long inputs to files of their own, or to a generator";
            return Err(Diagnostic::bad_input(message).file(path).help(help));
        }
        Self::new(path, &bytes)
    }

    pub fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        let bytes = tidy::bytes(bytes, Form::Lines);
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

    /// Parses a file whose `format` key, if it has one, is at most `newest`.
    pub fn parse<T: DeserializeOwned>(&self, newest: u32) -> Result<T> {
        #[derive(Deserialize)]
        struct Versioned {
            format: Option<Spanned<u32>>,
        }
        let Versioned { format } = self.deserialize()?;
        match format {
            Some(format) if !(1..=newest).contains(format.get_ref()) => {
                let message = format!("this juror does not know format {}", format.get_ref());
                let help = format!("the newest that it reads is {newest}; upgrade juror");
                Err(self.error(format.span(), message).help(help))
            }
            _ => self.deserialize(),
        }
    }

    fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let (message, help) = explain(error.message());
            let at = error.span().unwrap_or(0..0);
            let before = self.text.get(..at.start).unwrap_or_default();
            let line = self.text[before.rfind('\n').map_or(0, |end| end + 1)..]
                .lines()
                .next();
            match line.is_some_and(|line| line.contains('\u{a0}')) {
                true => (self.error(at, format!("{message}, and this line has a no-break space")))
                    .help("type the line's spaces again"),
                false => self.error(at, message).help(help),
            }
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where some bytes of a string's value are, given where the string is. With escapes before them,
    /// that is taken to be all of it.
    pub fn place_in_string(
        &self,
        string: Range<usize>,
        value: &str,
        at: Range<usize>,
    ) -> Range<usize> {
        let written = &self.text[string.clone()];
        let is_long = written.starts_with("\"\"\"") || written.starts_with("'''");
        let quotes = match is_long {
            true => 3 + usize::from(written[3..].starts_with('\n')),
            false => 1,
        };
        let start = string.start + quotes;
        match written[quotes..].starts_with(&value[..at.end]) {
            true => start + at.start..start + at.end,
            false => string,
        }
    }

    pub fn error(&self, at: Range<usize>, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::bad_input(message), at)
    }

    /// Points a diagnostic at a place in this file.
    pub fn locate(&self, diagnostic: Diagnostic, at: Range<usize>) -> Diagnostic {
        diagnostic.file(&self.path).span(&self.text, at)
    }
}

/// Splits the parser's message into a cause and a fix.
fn explain(message: &str) -> (String, String) {
    let mut quoted = message.split('`').skip(1).step_by(2);
    if message.starts_with("unknown field")
        && let Some(key) = quoted.next()
    {
        let known: Vec<_> = quoted.collect();
        let help = match text::nearest(key, known.iter().copied()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("the keys here are {}", known.join(", ")),
        };
        return (format!("unknown key `{key}`"), help);
    }
    if message.starts_with("missing field")
        && let Some(key) = quoted.next()
    {
        return (
            format!("the key `{key}` is missing"),
            format!("add `{key}`"),
        );
    }
    let (cause, fix) = message
        .split_once("; ")
        .unwrap_or((message, "correct this line; text goes in double quotes"));
    (cause.to_owned(), fix.to_owned())
}
