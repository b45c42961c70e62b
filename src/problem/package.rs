//! What a problem has when it comes in another tool's format, where nothing is found by convention.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{CaseSetup, InputRecipe, Problem, Solution, Visibility};
use crate::program::{SavedFile, Source};
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

#[derive(Debug)]
pub struct Package {
    /// As reports name it: `kattis-2025-09`, `polygon`.
    pub format: String,
    /// In the order that they are judged.
    pub cases: Vec<ListedCase>,
    pub(super) places: HashMap<String, usize>,
    pub solutions: Vec<Solution>,
    pub rules: SubmissionRules,
    /// Warnings: what it has that juror leaves aside.
    pub notes: Vec<Diagnostic>,
    /// Those about cases, which bear on every verdict.
    pub case_notes: Vec<Diagnostic>,
    /// Whether some validator cannot be run here.
    pub lacks_a_validator: bool,
    /// Whether its format leaves answers to be made.
    pub may_lack_answers: bool,
    /// Whether its folder is a temporary copy of an archive.
    pub is_unpacked: bool,
}

#[derive(Debug)]
pub struct ListedCase {
    pub name: String,
    /// Either file may be missing, and is then made.
    pub input: PathBuf,
    pub answer: PathBuf,
    pub recipe: Option<InputRecipe>,
    pub setup: Arc<CaseSetup>,
    pub visibility: Visibility,
    /// For a student who fails it.
    pub hint: Option<Arc<str>>,
}

/// What holds for every submission.
#[derive(Default)]
pub struct SubmissionRules {
    pub languages: Option<Vec<String>>,
    pub max_code_bytes: Option<u64>,
    /// For the language of that name, or for any other.
    pub included: Vec<(Option<String>, Vec<SavedFile>)>,
    /// Each as it is written in a file, like `{{limit}}`, and its value.
    pub constants: Vec<(String, String)>,
}

impl fmt::Debug for SubmissionRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rules").finish_non_exhaustive()
    }
}

impl SubmissionRules {
    /// In one pass, so that a value is never searched for more constants.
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

impl Package {
    pub(super) fn new(format: String, cases: Vec<ListedCase>) -> Self {
        let names = cases.iter().map(|case| case.name.clone());
        Self {
            format,
            places: names.zip(0..).collect(),
            cases,
            solutions: Vec::new(),
            rules: SubmissionRules::default(),
            notes: Vec::new(),
            case_notes: Vec::new(),
            lacks_a_validator: false,
            may_lack_answers: false,
            is_unpacked: false,
        }
    }

    pub fn case(&self, name: &str) -> Option<&ListedCase> {
        self.places.get(name).map(|&place| &self.cases[place])
    }
}

impl Problem {
    /// A package's folder is all there is of it, wherever it lies.
    pub(super) fn packaged(folder: &Path) -> Result<Self> {
        let mut problem = Self::plain(folder)?;
        problem.boundary = problem.folder.clone();
        problem.limits.are_exact = true;
        Ok(problem)
    }

    /// What the problem's author tells a student who fails this case.
    pub fn hint(&self, case: &str) -> Option<&str> {
        self.package.as_ref()?.case(case)?.hint.as_deref()
    }

    /// Refuses a problem whose folder is only a temporary copy.
    pub fn require_own_folder(&self) -> Result<()> {
        let is_unpacked = self
            .package
            .as_ref()
            .is_some_and(|package| package.is_unpacked);
        let (what, help) = match (self.is_bundled, is_unpacked) {
            (true, _) => (
                "bundled with juror",
                "work on a problem of your own; `juror new NAME` starts one",
            ),
            (_, true) => ("an archive", "unpack it, and name the folder"),
            _ => return Ok(()),
        };
        let message = format!(
            "{} is {what}, and has no folder here to write to",
            self.name
        );
        Err(Diagnostic::bad_input(message).help(help))
    }
}

/// The warning for a part of a package that cannot change a verdict.
pub(super) fn left_aside(path: &Path, what_happens: &str, help: &str) -> Diagnostic {
    Diagnostic::warning(format!("{} {what_happens}", text::path(path)))
        .file(path)
        .help(help)
}
