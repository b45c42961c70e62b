//! Adding inputs that a search has found to the problem as cases.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::lock::Lock;
use super::{Case, PlannedChange, apply};
use crate::problem::{self, Appended, MANIFEST, Problem, Scoring};
use crate::program::runner::Runner;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{content, text};

/// The longest input that is also written into the manifest. A longer one only gets a file.
const MAX_INLINE_INPUT_LEN: u64 = 200;

pub struct CaseToAdd<'a> {
    /// The input and the answer. The case's name is not used.
    pub case: &'a Case,
    /// Why the case was added, for a comment in the manifest.
    pub comment: String,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Added")]
pub struct AddedCase {
    /// `group/case`.
    pub name: String,
    pub file: String,
}

/// The group that new cases go into. It is checked before the search, so that a bad name is
/// reported at once.
pub struct TargetGroup<'a> {
    problem: &'a Problem,
    group: &'a str,
}

impl<'a> TargetGroup<'a> {
    pub fn new(problem: &'a Problem, group: &'a str) -> Result<Self> {
        problem::check_name(group)?;
        problem.require_own_folder()?;
        if !problem.policy.is_editable {
            let error =
                Diagnostic::bad_input("juror adds no cases to a package in another tool's format");
            return Err(
                error.help("write the input to a file with `hack --save-input`, and add that")
            );
        }
        Ok(Self { problem, group })
    }

    /// Adds the cases under the first free names of `stem-1`, `stem-2` and so on, and returns them
    /// with any warnings. `by_reference` says that the answers are the ones that `gen` would write.
    pub fn add(
        &self,
        runner: &Runner,
        stem: &str,
        additions: &[CaseToAdd],
        by_reference: bool,
    ) -> Result<(Vec<AddedCase>, Vec<Diagnostic>)> {
        let problem = self.problem;
        let group = self.group;
        let has_manifest = problem.folder.join(MANIFEST).exists();
        let mut lock = Lock::read(problem)?;
        let mut changes = Vec::new();
        let mut added = Vec::new();
        let mut in_manifest = Vec::new();
        for (addition, short_name) in additions.iter().zip(self.free_names(stem)) {
            let case = addition.case;
            let name = format!("{group}/{short_name}");
            self.require_within_group_bounds(&name, case)?;
            let start = case
                .input
                .head(MAX_INLINE_INPUT_LEN)
                .map_err(content::unreadable)?;
            let is_plain = |byte: &u8| byte.is_ascii_graphic() || b" \n".contains(byte);
            let is_listed = has_manifest
                && case.input.len() <= MAX_INLINE_INPUT_LEN
                && start.iter().all(is_plain);
            let sides = [
                ("in", &case.input, is_listed),
                ("ans", &case.answer, by_reference),
            ];
            for (extension, content, is_generated) in sides {
                let file = PathBuf::from(format!("{name}.{extension}"));
                if is_generated {
                    lock.record(&file, content);
                }
                changes.push(PlannedChange::new(
                    problem.folder.join(file),
                    None,
                    Some(content.clone()),
                ));
            }
            let file = text::path(&problem.folder.join(format!("{name}.in")));
            added.push(AddedCase { name, file });
            let input = String::from_utf8_lossy(&start).into_owned();
            in_manifest.extend(is_listed.then_some((short_name, input, &addition.comment)));
        }
        if lock != Lock::read(problem)? {
            let new = Some(lock.to_content());
            changes.push(PlannedChange::new(
                Lock::path(problem),
                Lock::saved(problem)?,
                new,
            ));
        }
        let appended: Vec<_> = in_manifest
            .iter()
            .map(|(name, input, comment)| Appended {
                group,
                name,
                input,
                comment,
            })
            .collect();
        let manifest = (!appended.is_empty()).then(|| problem.draft_manifest_with(&appended));
        let manifest = manifest.transpose()?;
        let mut warnings = apply(runner.cache(), &problem.folder, &changes)?;
        manifest.map(|draft| draft.publish()).transpose()?;
        warnings.extend(self.unscored_group_warning());
        Ok((added, warnings))
    }

    fn free_names(&self, stem: &str) -> impl Iterator<Item = String> {
        let recipes = self.problem.recipes.iter();
        let taken: HashSet<_> = recipes.map(|recipe| recipe.name.to_lowercase()).collect();
        let names = (1..).map(move |number| format!("{stem}-{number}"));
        names.filter(move |short_name| {
            let name = format!("{}/{short_name}", self.group);
            let exists = |extension| {
                self.problem
                    .folder
                    .join(format!("{name}.{extension}"))
                    .exists()
            };
            !taken.contains(&name.to_lowercase()) && !["in", "ans", "out"].into_iter().any(exists)
        })
    }

    fn require_within_group_bounds(&self, name: &str, case: &Case) -> Result<()> {
        let folder = self.problem.folder.join(self.group);
        if folder.exists() {
            crate::support::folder::require_inside(&folder, &self.problem.boundary)?;
        }
        let Some(description) = self.problem.description_of_case(name) else {
            return Ok(());
        };
        let input = case.input.head(u64::MAX).map_err(content::unreadable)?;
        description.objection(&input).map_or(Ok(()), |reason| {
            let message = format!("the input does not belong in the group `{}`", self.group);
            Err(Diagnostic::bad_input(message)
                .detail(reason)
                .help("choose another with --group, or search within its bounds with --where"))
        })
    }

    fn unscored_group_warning(&self) -> Option<Diagnostic> {
        let Scoring::Groups(groups) = &self.problem.scoring else {
            return None;
        };
        let message = format!(
            "the group `{}` earns no points, so failing it costs none",
            self.group
        );
        let warning =
            Diagnostic::warning(message).file(&self.problem.folder.join(Path::new(MANIFEST)));
        groups
            .iter()
            .all(|subtask| subtask.group != self.group)
            .then(|| warning.help("list it in [score], or choose another with --group"))
    }
}
