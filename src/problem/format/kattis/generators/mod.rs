//! BAPCtools' `generators.yaml`, which says how every case of a package is made.

mod case;
mod groups;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::KattisLoader;
use crate::problem::data_plan::case_file;
use crate::problem::format::ignored_warning;
use crate::problem::{DataPlan, GeneratorCommand, Problem};
use crate::support::diagnostic::Result;
use crate::support::folder;
use crate::support::text_file::Yaml;

pub const FILE: &str = "generators/generators.yaml";
/// The folders of `data` whose cases are judged.
pub const JUDGED: [&str; 2] = ["sample", "secret"];
/// What `{name}` stands for. A generator may write files of this name.
pub const GENERATED_NAME: &str = "testcase";

impl KattisLoader<'_> {
    /// Reads the file, if the package has one, and gives the problem its generators.
    pub(super) fn read_generators(&mut self, problem: &mut Problem) -> Result<Option<DataPlan>> {
        let path = self.root.join(FILE);
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        // Constants are filled into commands, but not into the text of a case.
        let listing = Yaml::parse(self.text_file(&path)?)?;
        for (key, _) in listing.entries()? {
            if !groups::is_key_of_the_root(key.text()?) {
                let warning = ignored_warning(&path, "has a key that is not known", "remove it");
                self.warnings.push(key.origin.locate(warning));
            }
        }
        let composed = listing.get("generators").map(Yaml::entries).transpose()?;
        for (name, files) in composed.unwrap_or_default() {
            let files = files
                .items()
                .iter()
                .map(|file| self.in_generators(file.text()?, file));
            let files: Vec<_> = files.collect::<Result<_>>()?;
            if files.is_empty() {
                return Err(name.error("this generator has no files", "list them, the entry first"));
            }
            problem
                .composed_programs
                .insert(self.path_in_generators(name.text()?, name)?, files);
        }
        let mut plan = groups::read(self, problem, &listing)?;
        plan.unlisted = self.unlisted_inputs(&plan)?;
        problem.generators = seeded_commands(&plan);
        Ok(Some(plan))
    }

    /// A path from the `generators` folder, which need not exist.
    fn path_in_generators(&self, name: &str, at: &Yaml) -> Result<PathBuf> {
        let path = folder::normalize(&self.root.join("generators").join(name));
        if path.starts_with(&self.root) && !name.starts_with('/') {
            return Ok(path);
        }
        Err(at.error(
            "this path leaves the package",
            "write it from the `generators` folder",
        ))
    }

    /// A file or folder, by its path from the `generators` folder.
    fn in_generators(&self, name: &str, at: &Yaml) -> Result<PathBuf> {
        let path = self.path_in_generators(name, at)?;
        folder::require_inside(&path, self.boundary()).map_err(|error| at.origin.locate(error))?;
        Ok(path)
    }

    /// Also refuses a link that would make `gen` write outside the package.
    fn unlisted_inputs(&self, plan: &DataPlan) -> Result<Vec<PathBuf>> {
        let data = self.root.join("data");
        let mut unlisted = Vec::new();
        let walk = WalkDir::new(&data)
            .max_depth(folder::MAX_DEPTH)
            .sort_by_file_name();
        for entry in walk.into_iter().flatten().take(folder::MAX_FILES) {
            let path = entry.path();
            if entry.path_is_symlink() && path.exists() {
                folder::require_inside(path, &self.root)?;
            }
            let case = path.with_extension("");
            if JUDGED
                .iter()
                .any(|group| path.starts_with(data.join(group)))
                && *path == case_file(&case, "in")
                && path.is_file()
                && !path.ancestors().any(is_folder_of_a_case)
                && !folder::is_junk(entry.file_name())
                && !plan.has_input(&case)
            {
                unlisted.push(path.to_owned());
            }
        }
        Ok(unlisted)
    }
}

pub fn is_folder_of_a_case(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "files")
}

/// The different commands of the judged cases that take a seed.
fn seeded_commands(plan: &DataPlan) -> Vec<GeneratorCommand> {
    let is_judged = |name: &str| {
        JUDGED
            .iter()
            .any(|group| Path::new(name).starts_with(group))
    };
    let rules = plan.rules.iter().filter(|rule| is_judged(&rule.name));
    let mut seen = BTreeSet::new();
    let calls = rules.flat_map(|rule| &rule.generator);
    let calls = calls.filter(|call| seen.insert((&call.generator, &call.arguments)));
    let commands = calls.map(|call| GeneratorCommand {
        may_fail: call.tries > 1,
        may_write: Some(format!("{GENERATED_NAME}.in")),
        ..GeneratorCommand::new(call.generator.clone(), call.arguments.clone())
    });
    commands.filter(GeneratorCommand::takes_seed).collect()
}
