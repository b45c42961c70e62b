//! A problem, whatever format it was stored in, and the loaders that make one.

mod append;
mod bundled;
mod described;
mod files;
mod limits;
mod manifest;
mod native;
mod recipes;
mod scoring;
mod solutions;
mod workspace;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use append::Appended;
pub use described::Described;
pub use files::{CaseFiles, Listing, is_sample};
pub use limits::ProblemLimits;
pub use recipes::{GeneratorCommand, check_name};
pub use scoring::{Scoring, rounded};
pub use solutions::Solution;
pub use workspace::{Found, Workspace};

use crate::diagnostic::{Diagnostic, Result};
use crate::harness::Harness;
use crate::input::{Description, Style};
use crate::program::{Program, Source};
use crate::sandbox::Role;
use crate::toml_file::TomlFile;
use crate::verdict::Verdict;
use crate::{folder, text};

pub const MANIFEST: &str = "problem.toml";
pub const DEFAULT_TOLERANCE: f64 = 1e-6;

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
    pub scoring: Scoring,
    pub checker: CheckerKind,
    pub described: Option<Described>,
    pub validator: Option<PathBuf>,
    pub reference: Option<PathBuf>,
    pub recipes: Vec<Recipe>,
    /// Those among the recipes that take a seed.
    pub generators: Vec<GeneratorCommand>,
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
    Derived {
        description: Arc<Description>,
        style: Style,
        seed: u32,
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
            scoring: Scoring::default(),
            checker: CheckerKind::Tokens,
            described: None,
            validator: None,
            reference: None,
            recipes: Vec::new(),
            generators: Vec::new(),
            examples: Examples::default(),
            expectations: BTreeMap::new(),
        })
    }

    /// All that it answers to.
    pub fn names(&self) -> Vec<String> {
        [std::slice::from_ref(&self.name), &self.aliases].concat()
    }

    /// Builds the problem's checker, validator or one of its generators.
    pub fn build_tool<'h>(&self, harness: &'h Harness<'h>, path: &Path) -> Result<Program<'h>> {
        // One named on the command line may lie anywhere.
        let elsewhere = path.parent().filter(|_| !path.starts_with(&self.boundary));
        let source =
            Source::read_tool(path, elsewhere.unwrap_or(&self.boundary), harness.languages)?;
        Program::build_needed(harness, source, Role::Tool, self.limits.compiler)
    }
}
