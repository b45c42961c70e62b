//! A problem, whatever format it was stored in, and the loaders that make one.

mod bundled;
mod case;
mod collections;
mod comparison;
mod data_plan;
mod dependencies;
mod described;
mod expectations;
mod files;
mod format;
pub mod input;
#[cfg(feature = "server")]
mod judging_rules;
mod limits;
mod pairing;
mod policy;
mod programs;
mod scoring;
mod setup;
mod solutions;
mod submission_rules;
mod tree;
mod visibility;
mod workspace;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use case::{Case, CaseList, CaseSource, Checksums, ListedCase};
pub use comparison::{Comparison, Tolerance};
pub use data_plan::{CASE_EXTENSIONS, CaseRule, DataPlan, GeneratorCall, RuleSolution, case_file};
pub use described::DescribedInput;
pub use expectations::{Bound, Expectation};
#[cfg(feature = "server")]
pub use files::ATTACHMENTS;
pub use files::{CaseFiles, CaseListing, group_of};
pub use format::GENERATED_NAME;
#[cfg(feature = "server")]
pub use format::archive::extract;
pub use format::archive::is_archive;
pub use format::native::append::Appended;
pub use format::native::manifest::schema as manifest_schema;
pub use format::native::recipes::{GeneratorCommand, check_name};
#[cfg(feature = "server")]
pub use format::{HIDDEN_FILES, RECIPE_FILES};
pub use limits::{Margins, ProblemLimits};
pub use policy::Policy;
pub use programs::{Protocol, Tool};
pub use scoring::{Objection, Scoring, rounded};
pub use setup::CaseSetup;
pub use solutions::Solution;
use submission_rules::SubmissionRules;
pub use tree::{Award, CaseOutcome, ScoreTree};
pub use visibility::Visibility;
pub use workspace::{ProblemSource, Workspace, is_manifest};

use crate::problem::input::{Description, Style};
use crate::program::IncludePaths;
use crate::program::function::Function;
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Digest;
use crate::support::text_file::Origin;
use crate::support::{folder, text};

pub const MANIFEST: &str = "problem.toml";
const NATIVE_FORMAT: &str = "juror";
const MAX_PASSES: u32 = 1000;
pub const DEFAULT_TOLERANCE: f64 = 1e-6;

#[derive(Debug)]
pub struct Problem {
    pub name: String,
    pub title: String,
    pub aliases: Vec<String>,
    /// The format's name, only for display: `juror`, `kattis-2025-09`, `polygon`. Code that must
    /// behave differently reads `policy`.
    pub format: String,
    pub policy: Policy,
    pub storage: Storage,
    /// Where the problem was read from: its folder or its archive. `None` if it is in memory.
    pub location: Option<PathBuf>,
    /// `folder`, `solutions` and `boundary` are empty for a problem made in memory.
    pub folder: PathBuf,
    pub solutions: PathBuf,
    /// No link in the problem may lead outside this folder.
    pub boundary: PathBuf,
    /// The git repository around a package, whose source files its programs may link to.
    pub repository: Option<PathBuf>,
    /// Where the problem's own C and C++ programs find shared headers.
    pub include_paths: IncludePaths,
    /// The programs that consist of listed files, by the path that stands for each. The first file
    /// is the entry.
    pub composed_programs: BTreeMap<PathBuf, Vec<PathBuf>>,
    pub cases: CaseSource,
    /// Whether the case files are known to be up to date and cannot be edited.
    pub is_frozen: bool,
    /// The digest of the manifest's keys that affect the cases. `None` without a `problem.toml`.
    pub case_settings: Option<Digest>,
    pub limits: ProblemLimits,
    pub scoring: Scoring,
    pub checker: CheckerKind,
    /// Whether the checker was chosen explicitly, in the problem or on the command line.
    pub is_checker_chosen: bool,
    /// Whether the problem has several right answers, and no checker to accept them.
    pub lacks_its_checker: bool,
    /// The interactor. On the Kattis protocol it replaces the checker.
    pub interactor: Option<Tool>,
    /// Set if a submission is a Python function. Each input is then a call, and each answer its result.
    pub function: Option<Function>,
    /// The setup of every case, unless the cases are listed with their own.
    common_setup: Arc<CaseSetup>,
    /// How many times a submission may be run on one case.
    pub passes: u32,
    pub described: Option<DescribedInput>,
    pub validators: Vec<Tool>,
    pub reference: Option<PathBuf>,
    pub recipes: Vec<Recipe>,
    /// The commands that make a new input from a seed.
    pub generators: Vec<GeneratorCommand>,
    pub examples: Examples,
    /// The jury's solutions, if the loader listed them. Otherwise they are found in `solutions`.
    listed_solutions: Option<Vec<Solution>>,
    rules: SubmissionRules,
    /// Warnings about parts of the problem that juror ignores. `verify` shows them.
    pub warnings: Vec<Diagnostic>,
    /// Whether one of the problem's validators cannot be run on this machine.
    pub lacks_a_validator: bool,
    /// A group that is about to get cases, and so may have none yet.
    pub growing_group: Option<String>,
    /// By solution name, what the manifest expects beyond the solution's folder.
    expected: BTreeMap<String, format::native::expect::ExpectedResult>,
}

/// Where a problem's files are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Folder,
    /// Embedded in the binary. `folder` is a temporary copy.
    Bundled,
    /// In a zip. `folder` is a temporary copy.
    Archive,
    /// Made in memory, with no files.
    Memory,
}

#[derive(Clone, Debug)]
pub enum CheckerKind {
    Tokens,
    Exact,
    Float {
        tolerance: f64,
    },
    /// Tokens, by the rule of the archive or the benchmark that the problem is from.
    TokensBy(Comparison),
    /// Lines that are the same as text or as decimal numbers.
    DecimalLines,
    /// The default output validator of Kattis, whose flags come with each case.
    Kattis,
    /// Checker programs, all of which must accept an output. There is at least one.
    Programs(Vec<Tool>),
}

/// How one generated case is made.
#[derive(Debug)]
pub struct Recipe {
    /// `group/case`.
    pub name: String,
    pub input: InputRecipe,
    pub answer: Option<String>,
    /// Whether the case's files are written to the problem's folder. Otherwise the lock records
    /// only their digests.
    pub commit: bool,
    pub origin: Origin,
}

#[derive(Debug)]
pub enum InputRecipe {
    Text(String),
    Run {
        generator: Arc<Path>,
        arguments: Vec<String>,
        /// The file that the generator writes the input to, if not to standard output.
        file: Option<String>,
    },
    Derived {
        description: Arc<Description>,
        style: Style,
        seed: u32,
    },
}

/// Good and bad examples that test the validator and the checker.
#[derive(Debug, Default)]
pub struct Examples {
    pub inputs: Vec<InputExample>,
    pub outputs: Vec<OutputExample>,
}

#[derive(Debug)]
pub struct InputExample {
    pub input: Content,
    pub setup: Arc<CaseSetup>,
    pub is_valid: bool,
    pub origin: Origin,
}

#[derive(Debug)]
pub struct OutputExample {
    pub input: Content,
    /// The answer to check against. `None` means the reference solution's answer.
    pub answer: Option<Content>,
    pub output: Content,
    pub setup: Arc<CaseSetup>,
    pub is_right: bool,
    pub needs_valid_input: bool,
    /// Text that the checker's message must contain.
    pub message: Option<String>,
    pub origin: Origin,
}

impl CheckerKind {
    /// The checker programs. Empty for a built-in checker.
    pub fn programs(&self) -> &[Tool] {
        match self {
            Self::Programs(tools) => tools,
            _ => &[],
        }
    }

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
    fn in_folder(folder: &Path) -> Result<Self> {
        let folder = folder::resolve(folder)?;
        let folder_name = folder.file_name().unwrap_or(folder.as_os_str());
        let workspace = folder
            .parent()
            .filter(|parent| parent.ends_with("cases"))
            .and_then(Path::parent);
        // A problem outside a workspace keeps its solutions in its folder.
        let inside = folder.join("solutions");
        let solutions = match workspace {
            Some(root) if !inside.is_dir() => root.join("solutions").join(folder_name),
            _ => inside,
        };
        let named = Self::new(text::name(folder_name), CaseSource::Folder);
        Ok(Self {
            storage: Storage::Folder,
            location: Some(folder.clone()),
            solutions,
            boundary: workspace.unwrap_or(&folder).to_owned(),
            folder,
            listed_solutions: None,
            ..named
        })
    }

    /// A problem that has no folder, with defaults for everything but its cases.
    pub fn new(name: String, cases: CaseSource) -> Self {
        Self {
            location: None,
            title: name.clone(),
            name,
            aliases: Vec::new(),
            format: NATIVE_FORMAT.into(),
            policy: Policy::NATIVE,
            storage: Storage::Memory,
            folder: PathBuf::new(),
            solutions: PathBuf::new(),
            boundary: PathBuf::new(),
            repository: None,
            include_paths: IncludePaths::default(),
            composed_programs: BTreeMap::new(),
            cases,
            is_frozen: false,
            case_settings: None,
            limits: ProblemLimits::default(),
            scoring: Scoring::default(),
            checker: CheckerKind::Tokens,
            is_checker_chosen: false,
            lacks_its_checker: false,
            interactor: None,
            function: None,
            common_setup: Arc::default(),
            passes: 1,
            described: None,
            validators: Vec::new(),
            reference: None,
            recipes: Vec::new(),
            generators: Vec::new(),
            examples: Examples::default(),
            listed_solutions: Some(Vec::new()),
            rules: SubmissionRules::default(),
            warnings: Vec::new(),
            lacks_a_validator: false,
            growing_group: None,
            expected: BTreeMap::new(),
        }
    }

    /// Refuses a problem that has no permanent folder to write to.
    pub fn require_own_folder(&self) -> Result<()> {
        let (what, help) = match self.storage {
            Storage::Folder => return Ok(()),
            Storage::Bundled => (
                "bundled with juror",
                "work on a problem of your own; `juror new NAME` starts one",
            ),
            Storage::Archive => ("an archive", "unpack it, and name the folder"),
            Storage::Memory => (
                "held in memory",
                "save its cases in a folder, and name that",
            ),
        };
        let message = format!(
            "{} is {what}, and has no folder here to write to",
            self.name
        );
        Err(Diagnostic::bad_input(message).help(help))
    }

    /// The format's name as a heading shows it. `None` for juror's native format.
    pub fn format_label(&self) -> Option<&str> {
        (self.format != NATIVE_FORMAT).then_some(&self.format)
    }

    /// Whether the best score is the lowest.
    pub fn lower_is_better(&self) -> bool {
        matches!(&self.scoring, Scoring::Tree(tree) if tree.best < tree.root.out_of)
    }

    /// False if its score takes the mean, the least or the most of what its groups earn.
    pub fn adds_up_groups(&self) -> bool {
        !matches!(&self.scoring, Scoring::Tree(tree) if !tree.root.adds_up_groups())
    }

    /// The problem's name and its aliases.
    pub fn names(&self) -> Vec<String> {
        [std::slice::from_ref(&self.name), &self.aliases].concat()
    }

    /// Where the links among the problem's programs may lead.
    pub fn boundary_of_programs(&self) -> folder::Boundary<'_> {
        folder::Boundary {
            folder: &self.boundary,
            repository: self.repository.as_deref(),
        }
    }

    /// The folders that no program may see.
    pub fn secrets(&self) -> Vec<PathBuf> {
        vec![self.folder.clone(), self.solutions.clone()]
    }

    /// Whether the checker takes part in the run, so that an output alone cannot be judged.
    pub fn is_interactive_or_multi_pass(&self) -> bool {
        self.interactor.is_some() || self.passes > 1
    }
}
