//! A problem's statement and samples, ready for a page.

mod files;
mod latex;
mod markdown;
mod math;
mod secrets;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use axum::body::Bytes;
use axum::http::header;
use axum::response::IntoResponse;
use schemars::JsonSchema;
use serde::Serialize;

use super::error::{HttpError, HttpResult};
use super::pages::escaped;
use crate::problem::{Case, Problem};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::encoding;
use crate::support::limits::{KIB, MIB};
use crate::support::{folder, text};
use files::StatementFiles;
use secrets::AttachmentDigests;
pub use secrets::SecretCases;

/// The folders that hold `problem.md`, `problem.en.tex`, `problem.pdf` and the like.
const STATEMENT_FOLDERS: [&str; 5] = [
    "statement",
    "problem_statement",
    "statements/english",
    "statements/.pdf/english",
    "",
];
const TEXT_FORMATS: [&str; 2] = ["md", "tex"];
const MAX_BYTES: u64 = MIB;
const MAX_SAMPLES: usize = 20;
const MAX_SAMPLE_BYTES: u64 = 64 * KIB;

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Statement {
    /// The statement's source text. It is empty if the problem has none.
    pub statement: String,
    pub samples: Vec<Sample>,
    /// The names of the statement's PDF, its pictures and the attachments.
    pub files: Vec<String>,
    #[serde(skip)]
    contents: BTreeMap<String, Bytes>,
    #[serde(skip)]
    attachments: BTreeMap<String, AttachmentDigests>,
    /// Why each file that is not offered is left out.
    #[serde(skip)]
    pub left_out: Vec<String>,
    #[serde(skip)]
    pub html: String,
    /// Whether the statement has a section of samples, so that the page need not add one.
    #[serde(skip)]
    pub shows_samples: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Sample {
    pub input: String,
    pub answer: String,
}

impl Statement {
    /// `judged` are the cases that submissions are judged on, also those that have no files.
    pub fn of(problem: &Problem, judged: &[Case]) -> Result<Self> {
        let mut statement = Self::default();
        let mut cases = problem.list_cases()?.cases;
        let mut files = StatementFiles::new(problem, judged);
        if let Some(pdf) = find(problem, &["pdf"]) {
            files.add(files::PDF.into(), &pdf);
        }
        if let Some(path) = find(problem, &TEXT_FORMATS) {
            statement.statement = read_source(problem, &path)?;
            files.home = path.with_file_name("");
            if is_markdown(&path) {
                (statement.html, statement.shows_samples) =
                    markdown::render(&statement.statement, &mut files);
            } else {
                statement.html = latex::render(&statement.statement, &mut files);
            }
        }
        statement.files = files.served.keys().cloned().collect();
        statement.contents = files.served;
        statement.attachments = files.attachments;
        statement.left_out = files.left_out;
        // An interactive problem's case files are for the interactor, and hold what the program
        // must find out.
        cases.retain(|case| case.visibility.is_sample() && !problem.is_interactive_or_multi_pass());
        cases.sort_by(|a, b| text::natural_order(&a.name, &b.name));
        for case in cases.iter().take(MAX_SAMPLES) {
            let answer = case
                .answer
                .as_ref()
                .filter(|answer| problem.folder.join(answer).exists());
            if let Some(answer) = answer.filter(|_| problem.folder.join(&case.input).exists()) {
                statement.samples.push(Sample {
                    input: read(problem, &case.input, MAX_SAMPLE_BYTES)?,
                    answer: read(problem, answer, MAX_SAMPLE_BYTES)?,
                });
            }
        }
        Ok(statement)
    }

    /// The source text alone, without reading the attachments or the samples.
    pub fn text_of(problem: &Problem) -> Result<String> {
        find(problem, &TEXT_FORMATS).map_or(Ok(String::new()), |path| read_source(problem, &path))
    }

    pub fn has_attachments(&self) -> bool {
        !self.attachments.is_empty()
    }

    /// Leaves out the attachments that hold a secret case of another problem.
    pub fn withhold(&mut self, secrets: &SecretCases) {
        for (name, _) in self
            .attachments
            .extract_if(.., |_, digests| secrets.are_plainly_in(digests))
        {
            self.contents.remove(&name);
            self.files.retain(|file| *file != name);
            self.left_out.push(files::not_offered(
                &name,
                "it holds a secret case of another problem",
            ));
        }
    }

    /// The name and the address of the PDF and of each attachment.
    pub fn downloads(&self, problem: &str) -> Vec<(&str, String)> {
        let names = self
            .files
            .iter()
            .filter(|name| *name == files::PDF || files::is_attachment(name));
        let shown = |name| {
            Path::new(name)
                .strip_prefix("attachments")
                .ok()
                .and_then(Path::to_str)
        };
        names
            .map(|name| (shown(name).unwrap_or(name), files::address(problem, name)))
            .collect()
    }

    pub fn file(&self, name: &str) -> HttpResult {
        let bytes = self
            .contents
            .get(name)
            .ok_or_else(|| HttpError::no_such("file"))?;
        let media_type = files::media_type(name);
        let disposition = if media_type.is_some() {
            "inline"
        } else {
            "attachment"
        };
        // An SVG file can hold scripts. Browsers show no PDF in a sandbox.
        let policy = match media_type {
            Some("application/pdf") => "frame-ancestors 'none'",
            _ => "default-src 'none'; style-src 'unsafe-inline'; sandbox allow-downloads",
        };
        let headers = [
            (
                header::CONTENT_TYPE,
                media_type.unwrap_or("application/octet-stream"),
            ),
            (header::CONTENT_DISPOSITION, disposition),
            (header::CONTENT_SECURITY_POLICY, policy),
        ];
        Ok((headers, bytes.clone()).into_response())
    }
}

/// The start of one of the problem's text files.
fn read(problem: &Problem, name: &Path, max_size: u64) -> Result<String> {
    let path = problem.folder.join(name);
    folder::require_inside(&path, &problem.boundary)?;
    let mut bytes = folder::read_up_to(&path, max_size)
        .map_err(|error| Diagnostic::io("read", &path, &error))?;
    let ellipsis = if bytes.len() as u64 == max_size {
        // Half a character at the end would spoil the guess at the encoding.
        if let Err(error) = str::from_utf8(&bytes)
            && error.error_len().is_none()
        {
            bytes.truncate(error.valid_up_to());
        }
        "…"
    } else {
        ""
    };
    Ok(encoding::decode_file(&bytes).replace("\r\n", "\n") + ellipsis)
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

/// A statement's source without its comments, which may give the solution away.
fn read_source(problem: &Problem, path: &Path) -> Result<String> {
    let source = read(problem, path, MAX_BYTES)?;
    Ok(if is_markdown(path) {
        markdown::without_comments(&source)
    } else {
        latex::without_comments(&source)
    })
}

/// The statement's file in one of these formats: in English, or else in the first language.
fn find(problem: &Problem, extensions: &[&str]) -> Option<PathBuf> {
    let native = extensions
        .iter()
        .map(|extension| problem.folder.join(format!("statement.{extension}")));
    let packaged = STATEMENT_FOLDERS
        .iter()
        .flat_map(|name| folder::children(&problem.folder.join(name)).unwrap_or_default());
    let rank = |path: &PathBuf| {
        let name = text::name(path.file_name()?);
        let parts = Vec::from_iter(name.split('.'));
        let is_foreign = match parts[..] {
            ["statement" | "problem", _] | ["problem", "en", _] => false,
            ["problem", _, _] => true,
            _ => return None,
        };
        let format = extensions
            .iter()
            .position(|extension| parts.last() == Some(extension))?;
        path.is_file().then_some((is_foreign, format))
    };
    let ranked = native
        .chain(packaged)
        .filter_map(|path| Some((rank(&path)?, path)));
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, path)| path)
}

fn announces_samples(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    ["sample", "example"]
        .iter()
        .any(|word| heading.starts_with(word))
}

fn is_web_address(address: &str) -> bool {
    address.starts_with("https://") || address.starts_with("http://")
}
