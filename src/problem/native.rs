//! The loader for juror's own format: a folder with a `problem.toml`.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use toml::Spanned;

use super::manifest::{self, ExamplesTable, LimitsTable, Manifest};
use super::{
    CheckerKind, DEFAULT_TOLERANCE, Described, Examples, InputExample, MANIFEST, Origin,
    OutputExample, Problem, ProblemLimits, Scoring, recipes,
};
use crate::diagnostic::Result;
use crate::language::Languages;
use crate::toml_file::TomlFile;
use crate::{folder, text};

pub struct Loader {
    file: Arc<TomlFile>,
    boundary: PathBuf,
    languages: Languages,
}

pub fn load(folder: &Path, languages: &Languages) -> Result<Problem> {
    let problem = Problem::plain(folder)?;
    let path = folder.join(MANIFEST);
    folder::require_inside(&path, &problem.boundary)?;
    let loader = Loader {
        file: Arc::new(TomlFile::read(&path)?),
        boundary: problem.boundary.clone(),
        languages: languages.clone(),
    };
    loader.fill(problem, loader.file.parse(manifest::FORMAT)?)
}

impl Loader {
    pub fn origin<T>(&self, value: &Spanned<T>) -> Origin {
        Origin(Arc::clone(&self.file), value.span())
    }

    fn fill(&self, mut problem: Problem, manifest: Manifest) -> Result<Problem> {
        let limits = manifest.limits.ok_or_else(|| {
            let help = "add a [limits] table with, say, time = \"1s\" and memory = \"256MiB\"";
            self.file
                .error(0..0, "the problem has no limits")
                .help(help)
        })?;
        let in_folder = |folder: &Path, name: &Spanned<String>| {
            self.existing(folder, name.get_ref(), &self.origin(name))
        };
        problem.title = manifest.title.map_or(problem.title, text::inline);
        problem.aliases = manifest.aliases.iter().map(text::inline).collect();
        problem.limits = self.limits(limits)?;
        problem.scoring = Scoring::read(self, manifest.score)?;
        problem.checker = self.checker(&problem.folder, manifest.checker, manifest.tolerance)?;
        if let Some(name) = &manifest.validator {
            problem.validator = Some(in_folder(&problem.folder, name)?);
        }
        if let Some(name) = &manifest.reference {
            problem.reference = Some(in_folder(&problem.solutions, name)?);
        }
        for (name, verdicts) in manifest.expect {
            let path = in_folder(&problem.solutions, &name)?;
            let parts: PathBuf = path.iter().skip(problem.solutions.iter().count()).collect();
            if verdicts.is_empty() || parts.iter().count() != 2 {
                let help = "write it like \"accepted/slow.py\" = [\"AC\", \"TLE\"]";
                return Err(self
                    .origin(&name)
                    .error("this permits no solution any verdict")
                    .help(help));
            }
            problem.expectations.insert(text::name(parts), verdicts);
        }
        problem.described = Described::read(self, manifest.input, manifest.groups)?;
        recipes::expand(self, &mut problem, &manifest.cases)?;
        problem.examples = self.examples(manifest.examples);
        if let Some(example) = problem
            .examples
            .inputs
            .first()
            .filter(|_| problem.validator.is_none() && problem.described.is_none())
        {
            let error = example
                .origin
                .error("there is no validator to try this input on");
            return Err(error.help(
                "describe the input with `input`, name a `validator`, or remove the example",
            ));
        }
        Ok(problem)
    }

    /// A file or folder that the manifest names, which must exist below `folder`.
    pub fn existing(&self, folder: &Path, name: &str, origin: &Origin) -> Result<PathBuf> {
        let relative = PathBuf::from(name.replace('\\', "/"));
        let stays_below = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if relative.file_name().is_none() || !relative.components().all(stays_below) {
            let help = format!("give a path below {}, without `..`", text::path(folder));
            return Err(origin
                .error(format!("`{name}` is not a path inside the problem"))
                .help(help));
        }
        let path: PathBuf = folder.join(relative).components().collect();
        if !path.exists() {
            let neighbours = folder::children(path.parent().unwrap_or(folder)).unwrap_or_default();
            let names: Vec<_> = neighbours
                .iter()
                .filter_map(|path| path.file_name())
                .map(text::name)
                .collect();
            let wanted = text::name(path.file_name().unwrap_or_default());
            let help = match text::nearest(&wanted, names.iter().map(String::as_str)) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => "create it, or correct the name".to_owned(),
            };
            return Err(origin
                .error(format!("{} does not exist", text::path(&path)))
                .help(help));
        }
        folder::require_inside(&path, &self.boundary)?;
        Ok(path)
    }

    fn limits(&self, table: LimitsTable) -> Result<ProblemLimits> {
        let mut languages = BTreeMap::new();
        for (name, own) in table.language {
            let language = self.languages.named(name.get_ref());
            let language = language.map_err(|error| self.origin(&name).locate(error))?;
            languages.insert(language.id.clone(), own);
        }
        let default = ProblemLimits::default();
        Ok(ProblemLimits {
            time: table.time.0,
            memory: table.memory.0,
            output: table.output.map(|size| size.0),
            languages,
            compiler: table.compiler.apply(default.compiler),
            checker: table.checker.apply(default.checker),
            validator: table.validator.apply(default.validator),
            generator: table.generator.apply(default.generator),
        })
    }

    fn checker(
        &self,
        folder: &Path,
        name: Option<Spanned<String>>,
        tolerance: Option<Spanned<f64>>,
    ) -> Result<CheckerKind> {
        let value = tolerance
            .as_ref()
            .map_or(DEFAULT_TOLERANCE, |value| *value.get_ref());
        let kind = match &name {
            None => CheckerKind::Tokens,
            Some(name) => match CheckerKind::built_in(name.get_ref(), value) {
                Some(kind) => kind,
                None if !name.get_ref().contains('.') && !folder.join(name.get_ref()).exists() => {
                    let message = format!("there is no checker `{}`", name.get_ref());
                    let help =
                        "write \"tokens\", \"exact\", \"float\" or the name of a source file";
                    return Err(self.origin(name).error(message).help(help));
                }
                None => CheckerKind::Program(self.existing(
                    folder,
                    name.get_ref(),
                    &self.origin(name),
                )?),
            },
        };
        match tolerance.map(|tolerance| self.origin(&tolerance)) {
            Some(origin) if !matches!(kind, CheckerKind::Float { .. }) => Err(origin
                .error("only the float checker has a tolerance")
                .help("add checker = \"float\", or remove this line")),
            Some(origin) if !(0.0..1.0).contains(&value) => Err(origin
                .error("a tolerance is at least 0 and less than 1")
                .help("write it like tolerance = 1e-6")),
            _ => Ok(kind),
        }
    }

    fn examples(&self, table: ExamplesTable) -> Examples {
        let mut examples = Examples::default();
        for (inputs, is_valid) in [(table.valid_inputs, true), (table.invalid_inputs, false)] {
            examples
                .inputs
                .extend(inputs.into_iter().map(|input| InputExample {
                    origin: self.origin(&input),
                    input: with_last_newline(input.into_inner()),
                    is_valid,
                }));
        }
        for (outputs, is_right) in [(table.right_outputs, true), (table.wrong_outputs, false)] {
            examples.outputs.extend(outputs.into_iter().map(|example| {
                let (origin, example) = (self.origin(&example), example.into_inner());
                OutputExample {
                    input: with_last_newline(example.input),
                    output: with_last_newline(example.output),
                    is_right,
                    message: example.message,
                    origin,
                }
            }));
        }
        examples
    }
}

/// `"10"` in a manifest means the line `10`.
pub fn with_last_newline(mut text: String) -> String {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text
}
