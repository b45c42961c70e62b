//! A package's validators, and the files that it adds to submissions.

use std::path::{Path, PathBuf};

use super::metadata::Metadata;
use super::{KattisLoader, language_of_code};
use crate::problem::format::ignored_warning;
use crate::problem::{CheckerKind, Problem, Protocol, Tool};
use crate::program::{self, MAX_SOURCE_BYTES, SavedFile};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::limits::Size;
use crate::support::{folder, text};

/// The extensions of files that lie among programs but are not programs.
const NOT_PROGRAMS: [&str; 6] = ["h", "hpp", "hh", "md", "txt", "yaml"];

pub fn could_be_a_program(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_readme = path
        .file_name()
        .is_some_and(|name| name.eq_ignore_ascii_case("readme"));
    path.is_dir()
        || !(is_readme
            || NOT_PROGRAMS
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known)))
}

fn tool(path: PathBuf) -> Tool {
    let protocol = Protocol::Kattis;
    Tool { path, protocol }
}

impl KattisLoader<'_> {
    fn programs_in(&mut self, name: &str) -> Result<Vec<PathBuf>> {
        let mut programs = self.children(&self.root.join(name))?;
        programs.retain(|path| could_be_a_program(path));
        Ok(programs)
    }

    fn can_build(&self, program: &Path) -> Result<bool> {
        let files = if program.is_dir() {
            folder::files(program, self.boundary())?
        } else {
            vec![program.to_owned()]
        };
        Ok(program::has_scripts(program)
            || files
                .iter()
                .any(|file| self.languages.of_file(file).is_some()))
    }

    /// Adds the input validators to the problem. Returns whether any had to be left out because it
    /// cannot run here.
    pub(super) fn validators(&mut self, problem: &mut Problem) -> Result<bool> {
        let mut all = self.programs_in("input_validators")?;
        all.extend(self.programs_in("input_format_validators")?);
        for path in &all {
            let is_checktestdata = program::is_checktestdata(path);
            let (why, help) = if is_checktestdata && !program::has_checktestdata() {
                ("checktestdata is not installed", "put it on PATH")
            } else if !is_checktestdata && !self.can_build(path)? {
                (
                    "juror does not know its language",
                    "add a validator in another",
                )
            } else {
                problem.validators.push(tool(path.clone()));
                continue;
            };
            self.warnings
                .push(ignored_warning(path, &format!("was not run: {why}"), help));
        }
        Ok(problem.validators.len() < all.len())
    }

    pub(super) fn checkers(&mut self, metadata: &Metadata, problem: &mut Problem) -> Result<()> {
        let statics = self.root.join("static_validator");
        if statics.exists() {
            let error = Diagnostic::bad_input("juror does not support static validators");
            return Err(error
                .file(&statics)
                .help("remove it from a copy of the package"));
        }
        let mut all = self.programs_in("output_validators")?;
        match &self.programs_in("output_validator")?[..] {
            [] => {}
            [only] if only.is_dir() => all.push(only.clone()),
            _ => all.push(self.root.join("output_validator")),
        }
        if let Some(unused) = all
            .first()
            .filter(|_| self.is_legacy && metadata.wants_own_checker.is_none())
        {
            let help = "write `validation: custom` in problem.yaml, or remove it";
            self.warnings.push(ignored_warning(
                unused,
                "is not used, as validation is the default",
                help,
            ));
            all.clear();
        }
        for path in &all {
            if !self.can_build(path)? {
                let message = format!("juror does not know the language of {}", text::path(path));
                return Err(Diagnostic::bad_input(message)
                    .file(path)
                    .help("add the language to a languages.toml, or give it a build script"));
            }
        }
        let is_interactive_or_multi_pass = metadata.is_interactive || problem.passes > 1;
        if let Some(at) = metadata
            .wants_own_checker
            .filter(|_| all.is_empty() || is_interactive_or_multi_pass && all.len() > 1)
        {
            let message = format!(
                "this needs one output validator, and the package has {}",
                all.len()
            );
            return Err(at.error(message, "put it in output_validator/"));
        }
        let mut all = Vec::from_iter(all.into_iter().map(tool));
        problem.interactor = all.pop_if(|_| metadata.is_interactive);
        problem.checker = if all.is_empty() {
            CheckerKind::Kattis
        } else {
            CheckerKind::Programs(all)
        };
        Ok(())
    }

    pub(super) fn included(&mut self) -> Result<()> {
        for path in self
            .children(&self.root.join("include"))?
            .iter()
            .filter(|path| path.is_dir())
        {
            let mut files = Vec::new();
            let mut bytes_left = MAX_SOURCE_BYTES + 1;
            for name in folder::files(path, self.boundary())? {
                let from = path.join(&name);
                let bytes = folder::read_up_to(&from, bytes_left)
                    .map_err(|error| Diagnostic::io("read", &from, &error))?;
                bytes_left -= bytes.len() as u64;
                files.push(SavedFile::holding(name, self.rules.fill(&bytes)));
            }
            if bytes_left == 0 {
                let message = format!(
                    "{} holds more than {}",
                    text::path(path),
                    Size(MAX_SOURCE_BYTES)
                );
                return Err(Diagnostic::bad_input(message)
                    .file(path)
                    .help("give large files to the cases"));
            }
            let code = text::name(path.file_name().unwrap_or_default());
            self.rules
                .included
                .push(((code != "default").then(|| language_of_code(&code)), files));
        }
        Ok(())
    }
}
