//! The `data` folder: cases, groups and their settings, and examples for the validators.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::data_files::DataChild;
use super::metadata::Metadata;
use super::{KattisLoader, generators};
use crate::problem::format::ignored_warning;
use crate::problem::{
    CaseSetup, CheckerKind, Comparison, InputExample, ListedCase, OutputExample, Problem,
    Visibility,
};
use crate::program::SUBMISSION_SCRATCH;
use crate::support::content::{Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::Size;
use crate::support::text_file::{Origin, Yaml};
use crate::support::{folder, text};

pub const GROUP_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
const CASE_KEYS: &str = "args input_validator_args output_validator_args input_validator_flags \
    output_validator_flags input_visualizer_args output_visualizer_args answer_validator_args \
    full_feedback hint description";
const GROUP_KEYS: &str = "max_score score_aggregation require_pass scoring on_reject grading \
    grader_flags accept_score reject_score range static_validator_args static_validation_score";
/// The folders of examples for the validators, and whether their examples should be accepted.
pub const EXAMPLES: [(&str, bool); 5] = [
    ("invalid_input", false),
    ("invalid_inputs", false),
    ("invalid_output", false),
    ("invalid_outputs", false),
    ("valid_output", true),
];
/// BAPCtools' own folders, which test programs that juror does not run.
const UNJUDGED: [&str; 3] = ["invalid_answer", "testing_tool_test", "fuzz"];
const MAX_HINT_LEN: usize = 2000;

/// A folder below `data`, or `data` itself.
pub struct Folder {
    pub name: String,
    pub settings: Option<Yaml>,
    pub parts: Vec<DataEntry>,
}

pub enum DataEntry {
    Case(String),
    Folder(Folder),
}

/// The settings that pass from a folder to what is in it.
#[derive(Clone, Default)]
struct Inherited {
    setup: Arc<CaseSetup>,
    full_feedback: Option<bool>,
    hint: Option<Arc<str>>,
}

struct DataWalker<'a, 'l> {
    loader: &'a mut KattisLoader<'l>,
    /// The checker flags in `problem.yaml`, which come before those of any case.
    common_flags: Vec<String>,
    has_default_checker: bool,
    cases: Vec<ListedCase>,
}

impl KattisLoader<'_> {
    pub(super) fn data(
        &mut self,
        metadata: &Metadata,
        problem: &mut Problem,
    ) -> Result<Vec<ListedCase>> {
        let data = self.root.join("data");
        let mut walker = DataWalker {
            loader: self,
            common_flags: Vec::new(),
            has_default_checker: matches!(problem.checker, CheckerKind::Kattis)
                && !problem.is_interactive_or_multi_pass(),
            cases: Vec::new(),
        };
        walker.common_flags = metadata
            .checker_flags
            .map_or(Ok(Vec::new()), |flags| walker.checker_flags(flags))?;
        let common = Inherited {
            setup: Arc::new(CaseSetup {
                checker_arguments: walker.common_flags.clone(),
                ..CaseSetup::default()
            }),
            ..Inherited::default()
        };
        let (settings, inherited) = walker.settings(&data, &common)?;
        let mut root = Folder {
            name: String::new(),
            settings,
            parts: Vec::new(),
        };
        let mut cases = Vec::new();
        for DataChild { path, .. } in &walker.loader.data_children(&data)? {
            let name = text::name(path.file_name().unwrap_or_default());
            let example = EXAMPLES.iter().find(|(known, _)| *known == name);
            if let Some((_, is_right)) = example {
                walker.folder(path, &inherited)?;
                for case in walker.cases.drain(..) {
                    add_example(
                        walker.loader,
                        problem,
                        &case,
                        name.contains("output"),
                        *is_right,
                    )?;
                }
            } else if generators::JUDGED.contains(&&*name) {
                root.parts
                    .extend(walker.folder(path, &inherited)?.map(DataEntry::Folder));
                cases.append(&mut walker.cases);
            } else if !UNJUDGED.contains(&&*name) {
                let help = "keep cases in data/sample and data/secret";
                walker
                    .loader
                    .warnings
                    .push(ignored_warning(path, "is not judged", help));
            }
        }
        for case in cases.iter().filter(|case| case.visibility.is_sample()) {
            add_sample(self, problem, case)?;
        }
        let lists_its_cases = self.root.join(generators::FILE).exists();
        if !lists_its_cases && cases.iter().all(|case| case.visibility.is_sample()) {
            self.refuse_signs_of_secret_cases(&data)?;
        }
        problem.scoring = self.scoring(&root, metadata)?;
        Ok(cases)
    }
}

fn hint(written: &str) -> Option<Arc<str>> {
    let hint = text::printable(text::shorten(written.trim(), MAX_HINT_LEN));
    (!hint.is_empty()).then(|| hint.into())
}

fn add_example(
    loader: &mut KattisLoader,
    problem: &mut Problem,
    case: &ListedCase,
    is_output: bool,
    is_right: bool,
) -> Result<()> {
    if !loader.has_data_file(&case.input) {
        let help = "write it out with `in` or `copy`";
        loader.warnings.push(ignored_warning(
            &case.input,
            "is generated, and is not tried as an example",
            help,
        ));
    } else if !is_output {
        problem.examples.inputs.push(InputExample {
            // Read raw, because normalising could remove what makes the input invalid.
            input: loader.data_file(&case.input, ReadMode::Raw)?,
            setup: Arc::clone(&case.setup),
            is_valid: false,
            origin: Origin::of_file(&case.input),
        });
    } else if !problem.is_interactive_or_multi_pass() {
        add_output(
            loader,
            problem,
            case,
            &case.input.with_extension("out"),
            ReadMode::Raw,
            is_right,
        )?;
    }
    Ok(())
}

/// Adds a sample's output as an example that the checker must accept.
fn add_sample(loader: &KattisLoader, problem: &mut Problem, case: &ListedCase) -> Result<()> {
    let file = |extension| {
        Some(case.input.with_extension(extension)).filter(|path| loader.has_data_file(path))
    };
    let is_replaced = file("ans.statement").or(file("interaction")).is_some();
    let shown = file("out").or(file("ans").filter(|_| !is_replaced));
    let can_be_checked =
        !problem.is_interactive_or_multi_pass() && file("in").and(file("ans")).is_some();
    match shown.filter(|_| can_be_checked) {
        Some(output) => add_output(loader, problem, case, &output, ReadMode::Given, true),
        None => Ok(()),
    }
}

fn add_output(
    loader: &KattisLoader,
    problem: &mut Problem,
    case: &ListedCase,
    output: &Path,
    mode: ReadMode,
    is_right: bool,
) -> Result<()> {
    problem.examples.outputs.push(OutputExample {
        input: loader.data_file(&case.input, ReadMode::Given)?,
        answer: Some(loader.data_file(&case.answer, ReadMode::Given)?),
        output: loader.data_file(output, mode)?,
        setup: Arc::clone(&case.setup),
        is_right,
        needs_valid_input: true,
        message: None,
        origin: Origin::of_file(output),
    });
    Ok(())
}

impl DataWalker<'_, '_> {
    /// Reads a folder of cases. `None` if it holds none.
    fn folder(&mut self, path: &Path, outer: &Inherited) -> Result<Option<Folder>> {
        let (settings, inherited) = self.settings(path, outer)?;
        let mut children = self.loader.data_children(path)?;
        children.sort_by_cached_key(|child| self.name_of(&child.path, child.is_folder));
        let mut parts = Vec::new();
        for DataChild { path, is_folder } in children {
            if is_folder {
                parts.extend(self.folder(&path, &inherited)?.map(DataEntry::Folder));
            } else {
                let case = self.case(path, &inherited)?;
                parts.push(DataEntry::Case(case.name.clone()));
                self.cases.push(case);
            }
        }
        let name = self.name_of(path, true);
        Ok((!parts.is_empty()).then_some(Folder {
            name,
            settings,
            parts,
        }))
    }

    fn name_of(&self, path: &Path, is_folder: bool) -> String {
        let name = text::name(
            path.strip_prefix(self.loader.root.join("data"))
                .unwrap_or(path),
        );
        if is_folder {
            name
        } else {
            name.strip_suffix(".in").unwrap_or(&name).to_owned()
        }
    }

    fn case(&mut self, input: PathBuf, inherited: &Inherited) -> Result<ListedCase> {
        let mut case_settings = inherited.clone();
        if let Some(settings) = self.loader.data_yaml(&input.with_extension("yaml"))? {
            settings.require_keys(CASE_KEYS)?;
            case_settings = self.with_settings(&case_settings, &settings)?;
        }
        if let Some(file) = self.loader.data_text(&input.with_extension("hint"))? {
            case_settings.hint = hint(file.text());
        }
        let files = input.with_extension("files");
        if files.is_dir() {
            let names = folder::files(&files, &self.loader.root)?;
            let sizes = names.iter().flat_map(|name| files.join(name).metadata());
            if sizes
                .map(|metadata| metadata.len())
                .fold(0, u64::saturating_add)
                > SUBMISSION_SCRATCH
            {
                let message = format!(
                    "{} holds more than {}",
                    text::path(&files),
                    Size(SUBMISSION_SCRATCH)
                );
                return Err(Diagnostic::bad_input(message)
                    .file(&files)
                    .help("put large data in the case's input"));
            }
            for name in names {
                let content = Content::load(&files.join(&name), ReadMode::Raw)?;
                Arc::make_mut(&mut case_settings.setup)
                    .files
                    .push((name, content));
            }
        }
        let name = self.name_of(&input, false);
        let is_sample = name.starts_with("sample/");
        Ok(ListedCase {
            setup: case_settings.setup,
            visibility: Visibility::new(
                is_sample,
                case_settings.full_feedback.unwrap_or(is_sample),
            ),
            hint: case_settings.hint,
            ..ListedCase::new(name, input.clone(), input.with_extension("ans"))
        })
    }

    fn settings(&self, folder: &Path, inherited: &Inherited) -> Result<(Option<Yaml>, Inherited)> {
        let read = |name: &&str| self.loader.data_yaml(&folder.join(name)).transpose();
        let Some(settings) = GROUP_FILES.iter().find_map(read).transpose()? else {
            return Ok((None, inherited.clone()));
        };
        settings.require_keys(&format!("{CASE_KEYS} {GROUP_KEYS}"))?;
        let with_settings = self.with_settings(inherited, &settings)?;
        Ok((Some(settings), with_settings))
    }

    fn with_settings(&self, inherited: &Inherited, settings: &Yaml) -> Result<Inherited> {
        let mut with_settings = inherited.clone();
        if let Some(given) = settings.get("full_feedback") {
            with_settings.full_feedback = Some(given.choice(&[("true", true), ("false", false)])?);
        }
        if let Some(given) = settings.get("hint") {
            with_settings.hint = hint(given.text()?);
        }
        let setup = Arc::make_mut(&mut with_settings.setup);
        if let Some(arguments) = settings.get("args") {
            setup.arguments = arguments.words()?;
        }
        if let Some(flags) = settings.any_of(&["output_validator_args", "output_validator_flags"]) {
            setup.checker_arguments = self.checker_flags(flags.get("flags").unwrap_or(flags))?;
        }
        if let Some(flags) = settings.any_of(&["input_validator_args", "input_validator_flags"]) {
            let for_one =
                |name: &Yaml, words: &Yaml| Ok((Some(name.text()?.to_owned()), words.words()?));
            setup.validator_arguments = match (flags.get("name"), flags.get("flags")) {
                (Some(name), Some(words)) => vec![for_one(name, words)?],
                _ if flags.is_map() => flags
                    .entries()?
                    .iter()
                    .map(|(name, words)| for_one(name, words))
                    .collect::<Result<_>>()?,
                _ => vec![(None, flags.words()?)],
            };
        }
        Ok(with_settings)
    }

    fn checker_flags(&self, case_flags: &Yaml) -> Result<Vec<String>> {
        let flags = [self.common_flags.clone(), case_flags.words()?].concat();
        match Comparison::of_kattis(&flags, self.loader.is_legacy) {
            Err(why) if self.has_default_checker => {
                Err(case_flags.error(why, Comparison::KATTIS_FLAGS))
            }
            _ => Ok(flags),
        }
    }
}
