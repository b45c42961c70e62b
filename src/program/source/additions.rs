//! Adding a problem's own files to a source: drivers, libraries and data.

use super::gather::gather;
use super::saved::{SavedFile, SourceReader};
use super::stage::stage;
use super::survey::{self, SourceOptions, SurveyedFile};
use super::{Source, SourceFile, Start, names};
use crate::program::language::Languages;
use crate::support::content::Content;
use crate::support::diagnostic::Result;

impl Source {
    /// Combines this source with the files that its problem includes. An included file replaces a
    /// file of the same name, and an included driver becomes the entry.
    pub fn with_included(&self, included: &[SavedFile], languages: &Languages) -> Result<Self> {
        let source_options = SourceOptions {
            language: Some(&self.language),
            ..SourceOptions::none(languages)
        };
        // Where a program can be started at any file, a library may have a `main` of its own.
        let has_one_main = !self.language.is_script && !self.language.run.uses("{main_class}");
        let is_driver = |start: &Start| {
            start.is_called_main || has_one_main || names::stem(&start.name) == "grader"
        };
        let driver = Self::starts(
            &[included, &[self.entry().saved()]].concat(),
            source_options,
        )
        .and_then(|starts| {
            let is_included = |start: &Start| included.iter().any(|file| file.name == start.name);
            starts
                .into_iter()
                .find(|start| is_included(start) && is_driver(start))
        });
        let entry = driver.map_or(self.entry().saved().name, |driver| driver.name);
        let submitted = self
            .files
            .iter()
            .filter(|file| file.real_name.is_some())
            .map(SourceFile::saved);
        let submitted =
            submitted.filter(|file| included.iter().all(|other| other.name != file.name));
        let mut files = Vec::from_iter(submitted.chain(included.iter().cloned()));
        files.sort_by_key(|file| file.name != entry);
        let mut reader = SourceReader::new(&self.path);
        let language = &self.language;
        let mut candidates = survey::survey(&files, source_options, &mut reader)?;
        if candidates.first().is_none_or(|first| first.name() != entry) {
            let text = reader.text(&files[0], language.syntax)?;
            candidates.insert(0, SurveyedFile::new(&files[0], language, text));
        }
        // A submission may keep a `main` of its own behind an `#ifdef`.
        candidates[1..]
            .iter_mut()
            .for_each(|other| other.is_start = false);
        let others = Vec::from_iter(&candidates[1..]);
        let gathered = gather(&candidates[0], &others, &files, &mut reader)?;
        stage(&self.path, language, &gathered)?.with_data(included)
    }

    /// Adds the data files among `files`, and makes them appear in the working folder of each run.
    pub fn with_data(mut self, files: &[SavedFile]) -> Result<Self> {
        let mut reader = SourceReader::new(&self.path);
        for file in files {
            let is_taken = |existing: &SourceFile| {
                existing.name == file.name || existing.real_name.as_ref() == Some(&file.name)
            };
            if !self.files.iter().any(is_taken) && !self.language.owns(&file.name) {
                self.files.push(SourceFile {
                    name: file.name.clone(),
                    real_name: None,
                    content: Content::from_bytes(&reader.bytes(file)?),
                });
            }
        }
        self.sees_its_files = self.is_scripted()
            || self
                .files
                .iter()
                .any(|file| !self.language.can_use(&file.name));
        Ok(self)
    }
}
