//! A problem, whatever format it was stored in, and the loaders that make one.

mod bundled;
mod files;
mod manifest;
mod native;
mod recipes;
mod workspace;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use files::{CaseFiles, Listing};
pub use recipes::check_name;
pub use workspace::{Found, Workspace};

use crate::diagnostic::{Diagnostic, Result};
use crate::harness::Harness;
use crate::language::Language;
use crate::limits::{GIB, Limits, MIB, Override};
use crate::program::{Program, Source};
use crate::sandbox::Role;
use crate::toml_file::TomlFile;
use crate::verdict::Verdict;
use crate::{folder, text};

pub const MANIFEST: &str = "problem.toml";
pub const DEFAULT_TOLERANCE: f64 = 1e-6;
const DEFAULT_OUTPUT_LIMIT: u64 = 64 * MIB;

/// The folders of reference solutions, and the verdicts that each permits.
const KINDS: [(&str, &[Verdict]); 6] = {
    use Verdict::*;
    [
        ("accepted", &[Accepted]),
        ("wrong_answer", &[WrongAnswer]),
        ("time_limit_exceeded", &[TimeLimitExceeded]),
        ("run_time_error", &[RunTimeError]),
        ("memory_limit_exceeded", &[MemoryLimitExceeded]),
        (
            "rejected",
            &[
                WrongAnswer,
                TimeLimitExceeded,
                MemoryLimitExceeded,
                OutputLimitExceeded,
                RunTimeError,
            ],
        ),
    ]
};

#[derive(Debug)]
pub struct Problem {
    pub name: String,
    pub title: String,
    pub aliases: Vec<String>,
    pub folder: PathBuf,
    pub solutions: PathBuf,
    /// No link in the problem may lead outside this folder.
    pub boundary: PathBuf,
    /// Whether `folder` is a temporary copy of a problem embedded in the binary.
    pub is_bundled: bool,
    pub limits: ProblemLimits,
    pub checker: CheckerKind,
    pub validator: Option<PathBuf>,
    pub reference: Option<PathBuf>,
    pub recipes: Vec<Recipe>,
    pub examples: Examples,
    /// Verdicts that solutions may get in place of their folder's, by name.
    expectations: BTreeMap<String, Vec<Verdict>>,
}

#[derive(Clone, Debug)]
pub enum CheckerKind {
    Tokens,
    Exact,
    Float { tolerance: f64 },
    Program(PathBuf),
}

#[derive(Clone, Debug)]
pub struct ProblemLimits {
    pub time: Duration,
    pub memory: u64,
    /// `None` leaves room for any answer.
    pub output: Option<u64>,
    languages: BTreeMap<String, Override>,
    pub compiler: Limits,
    pub checker: Limits,
    pub validator: Limits,
    /// Also for the reference solution, when it writes answers.
    pub generator: Limits,
}

/// How one generated case is made.
#[derive(Debug)]
pub struct Recipe {
    /// `group/case`.
    pub name: String,
    pub input: InputRecipe,
    pub answer: Option<String>,
    /// Whether its files go in the problem's folder, or only their digests.
    pub commit: bool,
    pub origin: Origin,
}

#[derive(Debug)]
pub enum InputRecipe {
    Text(String),
    Run {
        generator: Arc<Path>,
        arguments: Vec<String>,
    },
}

/// What the validator and the checker must get right.
#[derive(Debug, Default)]
pub struct Examples {
    pub inputs: Vec<InputExample>,
    pub outputs: Vec<OutputExample>,
}

#[derive(Debug)]
pub struct InputExample {
    pub input: String,
    pub is_valid: bool,
    pub origin: Origin,
}

#[derive(Debug)]
pub struct OutputExample {
    pub input: String,
    pub output: String,
    pub is_right: bool,
    /// Words that the checker's reason must contain.
    pub message: Option<String>,
    pub origin: Origin,
}

/// Where in a manifest something was written.
#[derive(Clone, Debug)]
pub struct Origin(Arc<TomlFile>, Range<usize>);

impl Origin {
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.0.locate(diagnostic, self.1.clone())
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::bad_input(message))
    }
}

pub struct Solution {
    /// Its path below the solutions folder.
    pub name: String,
    pub path: PathBuf,
    pub permitted: Vec<Verdict>,
}

impl CheckerKind {
    pub fn built_in(name: &str, tolerance: f64) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "tokens" => Some(Self::Tokens),
            "exact" => Some(Self::Exact),
            "float" => Some(Self::Float { tolerance }),
            _ => None,
        }
    }
}

impl Default for ProblemLimits {
    fn default() -> Self {
        let tool = |seconds, output| Limits {
            time: Duration::from_secs(seconds),
            memory: 2 * GIB,
            output,
        };
        Self {
            time: Duration::from_secs(2),
            memory: 256 * MIB,
            output: None,
            languages: BTreeMap::new(),
            compiler: tool(30, 256 * MIB),
            checker: tool(10, DEFAULT_OUTPUT_LIMIT),
            validator: tool(10, DEFAULT_OUTPUT_LIMIT),
            generator: tool(30, GIB),
        }
    }
}

impl ProblemLimits {
    /// The limits as the problem states them.
    pub fn base(&self) -> Limits {
        Limits {
            time: self.time,
            memory: self.memory,
            output: self.output.unwrap_or(DEFAULT_OUTPUT_LIMIT),
        }
    }

    /// The limits that a submission in `language` runs under.
    pub fn for_submission(&self, harness: &Harness, language: &Language) -> Limits {
        let mut limits = language.allowance.apply(self.base());
        if let Some(own) = self.languages.get(&language.id) {
            limits = own.apply(limits);
        }
        harness.settings.exact.apply(harness.scaled(limits))
    }
}

impl Problem {
    /// A folder of inputs and answers, with defaults for everything else.
    fn plain(folder: &Path) -> Result<Self> {
        let folder = folder::resolve(folder)?;
        let own_name = folder.file_name().unwrap_or(folder.as_os_str());
        let workspace = folder
            .parent()
            .filter(|parent| parent.ends_with("cases"))
            .and_then(Path::parent);
        // A problem that stands alone keeps its solutions with it.
        let beside = folder.join("solutions");
        let solutions = match workspace {
            Some(root) if !beside.is_dir() => root.join("solutions").join(own_name),
            _ => beside,
        };
        let name = text::name(own_name);
        Ok(Self {
            title: name.clone(),
            name,
            aliases: Vec::new(),
            solutions,
            boundary: workspace.unwrap_or(&folder).to_owned(),
            folder,
            is_bundled: false,
            limits: ProblemLimits::default(),
            checker: CheckerKind::Tokens,
            validator: None,
            reference: None,
            recipes: Vec::new(),
            examples: Examples::default(),
            expectations: BTreeMap::new(),
        })
    }

    /// Builds the problem's checker, validator or one of its generators.
    pub fn build_tool<'h>(&self, harness: &'h Harness<'h>, path: &Path) -> Result<Program<'h>> {
        // One named on the command line may lie anywhere.
        let elsewhere = path.parent().filter(|_| !path.starts_with(&self.boundary));
        let source = Source::read_tool(path, elsewhere.unwrap_or(&self.boundary))?;
        Program::build_needed(harness, source, Role::Tool, self.limits.compiler)
    }

    /// The reference solutions, kind by kind.
    pub fn list_solutions(&self) -> Result<Vec<Solution>> {
        let mut ranked = Vec::new();
        for kind in folder::children(&self.solutions)? {
            let kind_name = kind.file_name().unwrap_or_default();
            let rank = KINDS
                .iter()
                .position(|(name, _)| kind_name.eq_ignore_ascii_case(name));
            let Some(rank) = rank.filter(|_| kind.is_dir()) else {
                // Notes may lie here, but a solution that would never be run may not.
                if kind.is_dir() || crate::language::of_file(&kind).is_some() {
                    return Err(misplaced(&kind));
                }
                continue;
            };
            let is_notes = |path: &PathBuf| {
                path.extension()
                    .is_some_and(|end| end.eq_ignore_ascii_case("md"))
            };
            for path in folder::children(&kind)?
                .into_iter()
                .filter(|path| !is_notes(path))
            {
                folder::require_inside(&path, &self.boundary)?;
                let name =
                    text::name(Path::new(kind_name).join(path.file_name().unwrap_or_default()));
                let own = self.expectations.get(&name).map(Vec::as_slice);
                let permitted = own.unwrap_or(KINDS[rank].1).to_vec();
                ranked.push((
                    rank,
                    Solution {
                        name,
                        path,
                        permitted,
                    },
                ));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        Ok(ranked.into_iter().map(|(_, solution)| solution).collect())
    }
}

fn misplaced(path: &Path) -> Diagnostic {
    let kinds: Vec<_> = KINDS.iter().map(|(name, _)| *name).collect();
    let message = format!("{} does not say which verdict to expect", text::path(path));
    Diagnostic::bad_input(message).file(path).help(format!(
        "keep each solution in a folder called one of: {}",
        kinds.join(", ")
    ))
}
