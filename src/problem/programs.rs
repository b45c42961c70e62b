//! Reading and building a problem's programs, and applying its rules to a submission's source.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::{CaseSource, Problem, Solution};
use crate::program::language::{Language, Languages};
use crate::program::runner::Runner;
use crate::program::{Program, SavedFile, Source, SourceOptions};
use crate::sandbox::Role;
use crate::support::diagnostic::{Diagnostic, Result};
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
        // A tool named on the command line may lie outside the problem.
        let elsewhere = path.parent().filter(|_| !path.starts_with(&self.boundary));
        let source = Source::read_tool(path, elsewhere.unwrap_or(&self.boundary), languages)?;
        Ok(self.rules.fill_source(source))
    }

    /// Builds the problem's checker, its interactor or one of its generators.
    pub fn build_tool(&self, runner: &Runner, path: &Path) -> Result<Program> {
        let source = self.read_tool(path, runner.languages())?;
        Program::build_needed(runner, source, Role::Tool, self.limits.compiler)
    }

    pub fn build_validator(&self, runner: &Runner, path: &Path) -> Result<Program> {
        let source = self.with_folder_as_data(self.read_tool(path, runner.languages())?)?;
        Program::build_needed(runner, source, Role::Tool, self.limits.compiler)
    }

    /// Makes all the files of a program's folder readable at run time, if the policy says so.
    fn with_folder_as_data(&self, source: Source) -> Result<Source> {
        if !self.policy.programs_see_their_folder || !source.path.is_dir() {
            return Ok(source);
        }
        let names = folder::files_of_program(&source.path, &self.boundary)?;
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
            folder::files_of_program(path, &self.boundary)?
        } else {
            vec![path.clone()]
        };
        if language.is_none() && files.iter().all(|file| languages.of_file(file).is_none()) {
            return unknown("its language".into());
        }
        let source_options = SourceOptions {
            language,
            entry: solution.entry.as_deref(),
            ..SourceOptions::none(languages)
        };
        let source = Source::read_within(path, &self.boundary, source_options)?;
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
        let jury_solution = self
            .listed_solutions
            .iter()
            .flatten()
            .find(|solution| solution.path == resolved && source_options.language.is_none());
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
