//! The loader for Kattis packages, in every version. Packages mix the versions' keys and folders, so
//! each is read wherever it means only one thing.

mod data;
mod data_files;
pub(super) mod generators;
mod metadata;
mod programs;
mod scoring;
mod submissions;

use std::path::{Path, PathBuf};

pub use generators::GENERATED_NAME;

use crate::problem::format::{LoadOptions, ignored_warning, new_package};
use crate::problem::{CaseList, CaseSource, DataPlan, Problem, Solution, SubmissionRules};
use crate::program::language::Languages;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder::Boundary;
use crate::support::text_file::{TextFile, Yaml};
use crate::support::{folder, text};

pub const MANIFEST: &str = "problem.yaml";
pub const TIME_LIMIT_FILE: &str = ".timelimit";

struct KattisLoader<'a> {
    root: PathBuf,
    repository: Option<PathBuf>,
    /// What `data` should hold. `None` if its files are taken as they are.
    plan: Option<DataPlan>,
    languages: &'a Languages,
    is_legacy: bool,
    is_scored: bool,
    rules: SubmissionRules,
    warnings: Vec<Diagnostic>,
    /// How many files and folders have been listed.
    listed_count: usize,
}

pub fn load(folder: &Path, options: LoadOptions) -> Result<Problem> {
    let languages = options.languages;
    let mut problem = new_package(folder)?;
    let mut loader = KattisLoader {
        root: problem.folder.clone(),
        repository: problem.repository.clone(),
        plan: None,
        languages,
        is_legacy: true,
        is_scored: false,
        rules: SubmissionRules::default(),
        warnings: Vec::new(),
        listed_count: 0,
    };
    let manifest = loader.yaml(&loader.root.join(MANIFEST))?;
    let metadata = loader.metadata(&manifest, &mut problem)?;
    let lacks_a_validator = loader.validators(&mut problem)?;
    loader.checkers(&metadata, &mut problem)?;
    loader.included()?;
    let plan = loader.read_generators(&mut problem);
    // A snapshot has its cases on disk, and needs the file only to search for new ones.
    if !options.is_frozen {
        loader.plan = plan?;
    }
    let earlier_warnings = loader.warnings.len();
    let cases = loader.data(&metadata, &mut problem)?;
    let case_warnings = loader.warnings.split_off(earlier_warnings);
    let solutions = loader.submissions(&cases)?;

    problem.solutions = loader.root.join("submissions");
    problem.reference = Solution::quickest_accepted(&solutions, languages);
    problem.format = format!("kattis-{}", metadata.version);
    let mut cases = CaseList::new(cases);
    cases.warnings = case_warnings;
    problem.policy.keeps_generated_bytes = loader.plan.is_some();
    cases.plan = loader.plan;
    problem.cases = CaseSource::Listed(cases);
    problem.listed_solutions = Some(solutions);
    problem.rules = loader.rules;
    problem.warnings = loader.warnings;
    problem.lacks_a_validator = lacks_a_validator;
    Ok(problem)
}

impl KattisLoader<'_> {
    fn boundary(&self) -> Boundary<'_> {
        Boundary {
            folder: &self.root,
            repository: self.repository.as_deref(),
        }
    }

    fn text_file(&self, path: &Path) -> Result<TextFile> {
        folder::require_inside(path, &self.root)?;
        TextFile::read(path)
    }

    /// Reads a YAML file, with the package's constants filled in if they have been read.
    fn yaml(&self, path: &Path) -> Result<Yaml> {
        self.parse_yaml(self.text_file(path)?)
    }

    fn parse_yaml(&self, file: TextFile) -> Result<Yaml> {
        let filled = self.rules.fill(file.text().as_bytes());
        Yaml::parse(file.with_text(&String::from_utf8_lossy(&filled)))
    }

    fn optional_yaml(&self, path: &Path) -> Result<Option<Yaml>> {
        path.symlink_metadata()
            .is_ok()
            .then(|| self.yaml(path))
            .transpose()
    }

    /// Lists a folder in the format's order, without the names that the format ignores.
    fn children(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        if folder.symlink_metadata().is_err() {
            return Ok(Vec::new());
        }
        folder::require_inside(folder, &self.root)?;
        let depth = folder
            .strip_prefix(&self.root)
            .map_or(0, |below| below.iter().count());
        if depth > folder::MAX_DEPTH || self.listed_count > folder::MAX_FILES {
            let message = format!(
                "the package holds more than {} files or {} levels of folders",
                folder::MAX_FILES,
                folder::MAX_DEPTH
            );
            return Err(Diagnostic::bad_input(message)
                .file(folder)
                .help("remove some, or the links to them"));
        }
        let mut children = Vec::new();
        for path in folder::children(folder)? {
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
            // The table of languages has this extension, though the rule for names forbids it.
            let is_plain = name
                .strip_suffix(b"++")
                .unwrap_or(name)
                .iter()
                .all(is_allowed);
            // Only the later versions say that such a file is to be ignored.
            if !self.is_legacy && (name.starts_with(b"-") || !is_plain) {
                let help = "rename it with letters, digits, `_`, `.` and `-` alone";
                self.warnings.push(ignored_warning(
                    &path,
                    "is ignored, as the format does not allow its name",
                    help,
                ));
                continue;
            }
            if path.is_symlink() {
                self.require_safe_link(&path)?;
            }
            children.push(path);
            self.listed_count += 1;
        }
        Ok(children)
    }

    /// Refuses a link that leaves the package, or that leads to a folder above itself and so forms
    /// a loop.
    fn require_safe_link(&self, link: &Path) -> Result<()> {
        folder::require_inside(link, self.boundary())?;
        let target = folder::resolve(link)?;
        let mut above = link.ancestors().skip(1);
        if above
            .any(|folder| folder::resolve(folder).is_ok_and(|folder| folder.starts_with(&target)))
        {
            Err(
                Diagnostic::bad_input(format!("the link {} forms a loop", text::path(link)))
                    .file(link)
                    .help("remove it"),
            )
        } else {
            Ok(())
        }
    }
}

/// juror's name for one of the format's codes, where the two differ.
fn language_of_code(code: &str) -> String {
    match code {
        "python3" | "python3numpy" => "python",
        "javaalgs4" => "java",
        "cgmp" => "c",
        "cppgmp" => "cpp",
        other => other,
    }
    .to_owned()
}
