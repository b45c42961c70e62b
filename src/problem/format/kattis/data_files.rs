//! The files of `data`: those that `generators.yaml` plans, or else those on disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::KattisLoader;
use super::data::{EXAMPLES, GROUP_FILES};
use super::generators;
use crate::problem::data_plan::case_file;
use crate::support::content::{self, Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text_file::{TextFile, Yaml};
use crate::support::{folder, text};

/// A case's input or a group's folder.
pub struct DataChild {
    pub path: PathBuf,
    pub is_folder: bool,
}

impl KattisLoader<'_> {
    /// The cases and the groups directly in a folder of `data`.
    pub(super) fn data_children(&mut self, folder: &Path) -> Result<Vec<DataChild>> {
        let Some(plan) = &self.plan else {
            return self.children_on_disk(folder);
        };
        let cases = plan.cases.range(folder.to_owned()..).map(|(path, _)| path);
        let cases = cases.take_while(|path| path.starts_with(folder));
        let children = cases
            .filter(|case| plan.has_input(case))
            .filter_map(|case| {
                let child = folder.join(case.strip_prefix(folder).ok()?.iter().next()?);
                let is_folder = child != *case;
                Some((
                    if is_folder {
                        child
                    } else {
                        case_file(case, "in")
                    },
                    is_folder,
                ))
            });
        let children = BTreeSet::from_iter(children).into_iter();
        Ok(children
            .map(|(path, is_folder)| DataChild { path, is_folder })
            .collect())
    }

    fn children_on_disk(&mut self, folder: &Path) -> Result<Vec<DataChild>> {
        let mut children = Vec::new();
        for path in self.children(folder)? {
            let is_folder = path.is_dir();
            let extension = path.extension().unwrap_or_default();
            if extension == "ans" && !path.with_extension("in").exists() {
                self.note_stray_answer(&path)?;
            } else if is_folder && !generators::is_folder_of_a_case(&path)
                || extension == "in" && path.is_file()
            {
                children.push(DataChild { path, is_folder });
            }
        }
        Ok(children)
    }

    fn note_stray_answer(&mut self, path: &Path) -> Result<()> {
        let message = format!("{} is an answer without an input", text::path(path));
        let help = "add the .in file of the same name, or remove this one";
        // Judging on the other cases could accept a wrong program.
        if path.starts_with(self.root.join("data/secret")) {
            return Err(Diagnostic::bad_input(message).file(path).help(help));
        }
        self.warnings
            .push(Diagnostic::warning(message).file(path).help(help));
        Ok(())
    }

    fn planned(&self, file: &Path) -> Option<&Content> {
        self.plan.as_ref()?.given(file)
    }

    /// Whether a file can be read now, with no generator or solution to run first.
    pub(super) fn has_data_file(&self, file: &Path) -> bool {
        self.planned(file).is_some() || self.plan.is_none() && file.exists()
    }

    pub(super) fn data_file(&self, file: &Path, mode: ReadMode) -> Result<Content> {
        match self.planned(file) {
            Some(content) => content.tidied(mode).map_err(content::unreadable),
            None => Content::load(file, mode),
        }
    }

    /// A file of settings or a hint. If the plan lacks it, it may be on disk all the same: a generator
    /// can write one.
    pub(super) fn data_text(&self, file: &Path) -> Result<Option<TextFile>> {
        match self.planned(file) {
            Some(content) => {
                let bytes = content
                    .head(TextFile::MAX_BYTES)
                    .map_err(content::unreadable)?;
                TextFile::new(file, &bytes).map(Some)
            }
            None if file.symlink_metadata().is_ok() => self.text_file(file).map(Some),
            None => Ok(None),
        }
    }

    pub(super) fn data_yaml(&self, file: &Path) -> Result<Option<Yaml>> {
        self.data_text(file)?
            .map(|file| self.parse_yaml(file))
            .transpose()
    }

    /// Refuses a package without secret cases if it seems meant to have some: it has another kind
    /// of generator, or unexplained files in `data`.
    pub(super) fn refuse_signs_of_secret_cases(&self, data: &Path) -> Result<()> {
        let secret = data.join("secret");
        let mut signs = Vec::new();
        for folder in [data, &secret].into_iter().filter(|path| path.is_dir()) {
            signs.extend(folder::children(folder)?);
        }
        signs.retain(|path| {
            let examples = EXAMPLES.map(|(name, _)| name);
            let mut known = ["sample", "secret"]
                .iter()
                .chain(&examples)
                .chain(&GROUP_FILES);
            !known.any(|name| path.ends_with(name))
        });
        let generators = self.root.join("generators");
        if generators.exists() {
            signs.push(generators);
        }
        let Some(sign) = signs.first() else {
            return Ok(());
        };
        let message = format!(
            "{} holds no cases, though {} suggests that it should",
            text::path(&secret),
            text::path(sign)
        );
        let help = "generate them with the tool that the package was made with, or move them there";
        Err(Diagnostic::bad_input(message).file(sign).help(help))
    }
}
