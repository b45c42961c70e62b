//! `new`: starting a problem from the template in `templates/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use crate::problem;
use crate::program::language::Language;
use crate::program::runner::Runner;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{random, text};

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
/// The languages that have a template, in order of preference.
const LANGUAGES: [&str; 3] = ["python", "cpp", "rust"];

pub const STATEMENT: &str = "statement.md";

/// Whether a statement still has the template's description of the task.
pub fn is_template_statement(statement: &str) -> bool {
    let template = TEMPLATES.get_file(Path::new("cases").join(STATEMENT));
    let mut lines = template
        .and_then(|file| file.contents_utf8())
        .unwrap_or_default()
        .lines();
    let task = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    statement.lines().any(|line| Some(line.trim()) == task)
}

pub struct NewProblem {
    pub folder: PathBuf,
    pub files: Vec<PathBuf>,
}

/// Writes `cases/NAME` and `solutions/NAME` below `root`. Its cases are still to be generated.
pub fn create_problem(
    runner: &Runner,
    root: &Path,
    name: &str,
    language: Option<&Arc<Language>>,
) -> Result<NewProblem> {
    problem::check_name(name)?;
    let language = choose(runner, language)?;
    let [cases, solutions] = ["cases", "solutions"].map(|part| root.join(part).join(name));
    if let Some(taken) = [&cases, &solutions]
        .into_iter()
        .find(|folder| folder.symlink_metadata().is_ok())
    {
        let error = Diagnostic::bad_input(format!("{} already exists", text::path(taken)));
        return Err(error
            .file(taken)
            .help("choose another name, or remove it first"));
    }
    let seed = random::hex::<16>()?;
    let mut files = Vec::new();
    for (part, folder) in [("cases", &cases), ("solutions", &solutions)] {
        let mut pending = Vec::from_iter(TEMPLATES.get_dir(part));
        while let Some(template) = pending.pop() {
            pending.extend(template.dirs());
            let is_wanted =
                |path: &Path| runner.languages().of_file(path).is_none() || language.owns(path);
            for file in template.files().filter(|file| is_wanted(file.path())) {
                let path = folder.join(file.path().strip_prefix(part).unwrap_or(file.path()));
                let text = String::from_utf8_lossy(file.contents());
                let text = text
                    .replace("{name}", name)
                    .replace("{secret}", &seed)
                    .replace("{extension}", &language.extensions[0]);
                fs::create_dir_all(path.parent().unwrap_or(folder))
                    .and_then(|()| fs::write(&path, text))
                    .map_err(|error| Diagnostic::io("write", &path, &error))?;
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(NewProblem {
        folder: cases,
        files,
    })
}

fn choose<'a>(runner: &'a Runner, wanted: Option<&'a Arc<Language>>) -> Result<&'a Arc<Language>> {
    let offered = LANGUAGES
        .into_iter()
        .flat_map(|id| runner.languages().named(id));
    let installed = || {
        offered
            .clone()
            .find(|language| runner.toolchain(language).is_ok())
    };
    let language = wanted
        .or_else(installed)
        .map_or_else(|| runner.languages().named(LANGUAGES[0]), Ok)?;
    if !LANGUAGES.contains(&language.id.as_str()) {
        let error = Diagnostic::bad_input(format!("there is no template in {}", language.name));
        return Err(error.help(format!(
            "pass --language with one of {}",
            LANGUAGES.join(", ")
        )));
    }
    runner.toolchain(language).map(|_| language)
}
