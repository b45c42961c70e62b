//! Reading and building a problem's programs, and applying its rules to a submission's source.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::{CaseSource, Problem, Solution};
use crate::program::documents;
use crate::program::function::CallMode;
use crate::program::language::{Language, Languages};
use crate::program::runner::Runner;
use crate::program::syntax::Syntax;
use crate::program::{Program, SavedFile, Source, SourceOptions};
use crate::sandbox::Role;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder::Boundary;
use crate::support::limits::{MIB, Size};
use crate::support::{folder, text};

/// A checker, an interactor or a validator.
#[derive(Clone, Debug)]
pub struct Tool {
    /// A file or a folder.
    pub path: PathBuf,
    pub protocol: Protocol,
}

/// Which arguments a tool takes, and what its exit codes mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Protocol {
    Kattis,
    Testlib,
}

impl Tool {
    /// Describes the tool at `path`. With no protocol given, a program that includes `testlib.h`
    /// uses the testlib protocol, and any other uses the Kattis one.
    pub fn on(protocol: Option<Protocol>, path: PathBuf) -> Self {
        let has_header = || {
            let source = folder::read_up_to(&path, MIB).unwrap_or_default();
            let includes_it =
                |line: &str| line.trim_start().starts_with('#') && line.contains("testlib.h");
            String::from_utf8_lossy(&source).lines().any(includes_it)
                || path.join("testlib.h").exists()
        };
        let protocol = protocol.unwrap_or_else(|| {
            if has_header() {
                Protocol::Testlib
            } else {
                Protocol::Kattis
            }
        });
        Self { path, protocol }
    }

    /// Whether `name` is this tool's file name, with or without the extension.
    pub fn has_name(&self, name: &str) -> bool {
        [self.path.file_stem(), self.path.file_name()].contains(&Some(name.as_ref()))
    }
}

impl Problem {
    /// The sources in the problem's folder that are named after these roles, such as `checker.cpp`.
    /// The folder is listed once, because it may also hold thousands of cases.
    pub fn programs_named_after<'a>(
        &self,
        roles: &[&'a str],
        languages: &Languages,
    ) -> Vec<(&'a str, PathBuf)> {
        if !matches!(self.cases, CaseSource::Folder) {
            return Vec::new();
        }
        let files = folder::children(&self.folder).unwrap_or_default();
        let find = |&role: &&'a str| {
            let path = files.iter().find(|path| {
                path.file_stem() == Some(role.as_ref()) && languages.of_file(path).is_some()
            })?;
            Some((role, path.clone()))
        };
        roles.iter().filter_map(find).collect()
    }

    /// Refuses a problem whose folder holds a checker or an interactor that the manifest does not
    /// name. Falling back to the token checker would fail right programs.
    pub fn require_chosen_checker(&self, languages: &Languages) -> Result<()> {
        if self.is_checker_chosen || self.is_frozen {
            return Ok(());
        }
        if self.lacks_its_checker {
            let message = format!("{} has several right answers, and no checker", self.name);
            return Err(Diagnostic::bad_input(message)
                .file(&self.folder)
                .help("add one, or pass --checker"));
        }
        let found = self.programs_named_after(&["checker", "interactor"], languages);
        let Some((role, path)) = found.first() else {
            return Ok(());
        };
        let name = text::name(path.file_name().unwrap_or_default());
        let message = format!(
            "cannot tell whether {} is meant to judge {}",
            text::path(path),
            self.name
        );
        let help = format!(
            "write {role} = \"{name}\" at the top of problem.toml, or checker = \"tokens\" to compare words; \
             for one command, pass --checker"
        );
        Err(Diagnostic::bad_input(message).file(path).help(help))
    }

    pub fn read_tool(&self, path: &Path, languages: &Languages) -> Result<Source> {
        let is_own = path.starts_with(&self.boundary);
        let source = if let Some(files) = self.composed_programs.get(path) {
            read_composed(path, files, languages)?
        } else if let Some(source) = self.read_with_includes(&[path], languages) {
            source?
        } else {
            // A tool named on the command line may lie outside the problem.
            let elsewhere = path.parent().filter(|_| !is_own).map(Boundary::from);
            Source::read_tool(
                path,
                elsewhere.unwrap_or(self.boundary_of_programs()),
                languages,
            )?
        };
        Ok(self.rules.fill_source(source))
    }

    /// Reads one of the problem's C or C++ programs with its shared headers. `None` for any other
    /// program, and for a problem that has no such headers.
    fn read_with_includes(
        &self,
        sources: &[&Path],
        languages: &Languages,
    ) -> Option<Result<Source>> {
        let language = languages.of_file(sources[0])?;
        let applies = !self.include_paths.folders.is_empty()
            && language.syntax == Syntax::C
            && language.imports.is_some()
            && sources[0].starts_with(&self.boundary);
        applies.then(|| {
            Source::read_with_includes(sources, language, &self.boundary, &self.include_paths)
        })
    }

    /// Builds the problem's checker or its interactor.
    pub fn build_tool(&self, runner: &Runner, path: &Path) -> Result<Program> {
        let source = self.read_tool(path, runner.languages())?;
        Program::build_needed(runner, source, Role::Tool, self.limits.compiler)
    }

    /// Builds a validator or a generator, which may have data files of its own.
    pub fn build_tool_with_data(&self, runner: &Runner, path: &Path) -> Result<Program> {
        let source = self.with_folder_as_data(self.read_tool(path, runner.languages())?)?;
        Program::build_needed(runner, source, Role::Tool, self.limits.compiler)
    }

    /// Makes all the files of a program's folder readable at run time, if the policy says so.
    fn with_folder_as_data(&self, source: Source) -> Result<Source> {
        if !self.policy.programs_see_their_folder || !source.path.is_dir() {
            return Ok(source);
        }
        let names = folder::files_of_program(&source.path, self.boundary_of_programs())?;
        let saved = |name: PathBuf| SavedFile::on_disk(name.clone(), source.path.join(name));
        let files = Vec::from_iter(names.into_iter().map(saved));
        source.with_data(&files)
    }

    /// Reads a jury solution. The inner `Err` says why juror cannot run it.
    pub fn read_solution(
        &self,
        solution: &Solution,
        languages: &Languages,
    ) -> Result<Result<Source, String>> {
        let unknown = |what: String| Ok(Err(format!("{what} is none of {}", languages.ids())));
        let language = match solution
            .language
            .as_deref()
            .map(|name| (name, languages.named(name)))
        {
            Some((name, Err(_))) => {
                return unknown(format!("its language, {},", text::inline(name)));
            }
            named => named.and_then(|(_, language)| language.ok()),
        };
        let path = &solution.path;
        let files = if path.is_dir() {
            folder::files_of_program(path, self.boundary_of_programs())?
        } else {
            vec![path.clone()]
        };
        if language.is_none() && files.iter().all(|file| languages.of_file(file).is_none()) {
            return unknown("its language".into());
        }
        let sources = Vec::from_iter(
            [path]
                .into_iter()
                .chain(&solution.driver)
                .map(PathBuf::as_path),
        );
        if let Some(source) = self.read_with_includes(&sources, languages) {
            return source.map(Ok);
        }
        let source_options = SourceOptions {
            language,
            entry: solution.entry.as_deref(),
            function: self.function.as_ref(),
            ..SourceOptions::none(languages)
        };
        let source = Source::read_within(path, self.boundary_of_programs(), source_options)?;
        self.with_folder_as_data(self.rules.fill_source(source))
            .map(Ok)
    }

    /// Like [`Self::read_solution`], but a missing toolchain also gives an inner `Err`.
    pub fn runnable_solution(
        &self,
        runner: &Runner,
        solution: &Solution,
    ) -> Result<Result<Source, String>> {
        let installed = |source: Source| match runner.toolchain(&source.language) {
            Ok(_) => Ok(source),
            Err(missing) => Err(missing.message),
        };
        Ok(self
            .read_solution(solution, runner.languages())?
            .and_then(installed))
    }

    /// Reads any program that is to solve the problem. A jury solution is read with the language
    /// and entry point that the problem gives it.
    pub fn read_program(&self, path: &Path, source_options: SourceOptions) -> Result<Source> {
        let resolved = folder::resolve(path)?;
        let is_this = |solution: &&Solution| solution.path == resolved || solution.path == path;
        let mut solutions = self.listed_solutions.iter().flatten();
        let jury_solution = solutions
            .find(is_this)
            .filter(|_| source_options.language.is_none());
        match jury_solution
            .map(|solution| self.read_solution(solution, source_options.languages))
            .transpose()?
        {
            Some(Ok(source)) => Ok(source),
            _ => Source::read(path, source_options),
        }
    }

    /// Applies the submission rules, and returns the source to build with any included files added.
    /// `Err` says why the problem refuses the submission.
    pub fn admit(&self, source: &Source, languages: &Languages) -> Result<Source, String> {
        let rules = &self.rules;
        // A variant of a language, as PyPy is of Python, counts as that language.
        let is_source_language = |name: &str| {
            let has_same_extensions =
                |named: &Arc<Language>| named.extensions == source.language.extensions;
            languages.named(name).is_ok_and(has_same_extensions)
        };
        if let Some(allowed) = &rules.languages
            && !allowed.iter().any(|name| is_source_language(name))
        {
            let allowed = text::inline(allowed.join(", "));
            return Err(format!(
                "this problem takes only these languages: {allowed}"
            ));
        }
        let submitted = source.files.iter().filter(|file| file.real_name.is_some());
        let size = submitted.map(|file| file.content.len()).sum();
        if let Some(max_bytes) = rules.max_code_bytes.filter(|&max_bytes| size > max_bytes) {
            return Err(format!(
                "the source is {}; the limit is {}",
                Size(size),
                Size(max_bytes)
            ));
        }
        // A notebook's JSON compiles as Python, and would use up an attempt.
        if let Some(format) = documents::format_of(&source.entry().text()) {
            return Err(format!(
                "this is {format}, and not a source: save its code as plain text"
            ));
        }
        if let Some(function) = &self.function {
            return function.with_driver(source, CallMode::Call);
        }
        let included = rules.included.iter();
        let for_language = included
            .clone()
            .find(|(name, _)| name.as_deref().is_some_and(is_source_language));
        match for_language.or(included.clone().find(|(name, _)| name.is_none())) {
            Some((_, files)) => source
                .with_included(files, languages)
                .map_err(|error| error.in_one_line()),
            None => Ok(source.clone()),
        }
    }
}

/// Reads a program whose files are listed, the entry first. They are built in one folder.
fn read_composed(path: &Path, files: &[PathBuf], languages: &Languages) -> Result<Source> {
    let saved = |file: &PathBuf| {
        SavedFile::on_disk(file.file_name().unwrap_or_default().into(), file.clone())
    };
    let files = Vec::from_iter(files.iter().map(saved));
    let entry = text::name(&files[0].name);
    let source_options = SourceOptions {
        entry: Some(&entry),
        ..SourceOptions::none(languages)
    };
    Source::of_files(path, &files, source_options)?.with_data(&files)
}
