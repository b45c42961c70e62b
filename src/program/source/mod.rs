//! A program's source: all that its build will see, from one file or a folder of them.

mod additions;
pub mod choice;
pub mod classes;
mod functions;
pub mod gather;
mod guesses;
pub mod includes;
pub mod mentions;
pub mod names;
mod packages;
pub mod saved;
pub mod stage;
pub mod survey;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::scripted;
use crate::program::language::{Language, Languages, Placeholders, Toolchain, UnsetMemory};
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};
use crate::support::folder::Boundary;
use crate::support::limits::Limits;
use crate::support::{folder, text};
use choice::choose;
use gather::gather;
use names::list_names;
use saved::{SavedFile, SourceReader};
use stage::stage;
use survey::{SourceOptions, SurveyedFile};

#[derive(Clone, Debug)]
pub struct Source {
    /// The path as the user gave it.
    pub path: PathBuf,
    pub language: Arc<Language>,
    /// The class to start, in a language that starts at a class.
    pub main_class: String,
    /// The files to name to a compiler that wants them all. Each choice is tried until one builds.
    pub link_choices: Vec<Vec<PathBuf>>,
    /// The files. The first is the entry.
    pub files: Vec<SourceFile>,
    /// Whether the files also appear in the working folder of each run.
    pub sees_its_files: bool,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The path in the build's folder.
    pub name: PathBuf,
    /// The path in the upload. `None` for a file that juror made.
    pub real_name: Option<PathBuf>,
    pub content: Content,
}

impl SourceFile {
    pub fn made(name: &str, text: &str) -> Self {
        Self {
            name: name.into(),
            real_name: None,
            content: Content::from_bytes(text.as_bytes()),
        }
    }

    /// A header at `name` that only includes the one at `real`.
    fn forwarding(name: &Path, real: &Path) -> Self {
        let up = "../".repeat(names::folder(name).iter().count());
        let text = format!("#include \"{up}{}\"\n", real.display());
        Self::made(&name.to_string_lossy(), &text)
    }

    /// The file under the name that it was uploaded with.
    fn saved(&self) -> SavedFile {
        let name = self.real_name.as_ref().unwrap_or(&self.name);
        let content = self.content.clone();
        SavedFile::new(name.clone(), move |max_bytes| content.head(max_bytes))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.content.head(u64::MAX).unwrap_or_default()).into_owned()
    }
}

/// What a set of files turns out to be.
pub enum Assembly {
    Program {
        source: Source,
        /// The other programs among the files.
        other_programs: Vec<PathBuf>,
        /// The other programs that lost only by not being called `main`.
        runners_up: Vec<PathBuf>,
        /// The other programs that lost only by not being named after the problem.
        without_problem_name: Vec<PathBuf>,
    },
    NoSource,
    SeveralPrograms(Vec<PathBuf>),
}

/// A file that a program could start at.
pub struct Start {
    pub name: PathBuf,
    pub is_called_main: bool,
    /// Whether there are other sources, and it names them all.
    pub names_the_rest: bool,
}

impl Source {
    /// Reads a submission. A single file is built alone, because its neighbours may be other
    /// people's.
    pub fn read(path: &Path, source_options: SourceOptions) -> Result<Self> {
        Self::read_within(path, path.into(), source_options)
    }

    /// As [`Self::read`], for a folder whose links may lead anywhere in `boundary`.
    pub fn read_within(
        path: &Path,
        boundary: Boundary,
        source_options: SourceOptions,
    ) -> Result<Self> {
        let metadata = path.metadata();
        if !metadata
            .map_err(|error| Diagnostic::io("read", path, &error))?
            .is_dir()
        {
            return Self::of_file(path, single_file(path), source_options);
        }
        let names = folder::files_of_program(path, boundary)?;
        let saved = |name: PathBuf| SavedFile::on_disk(name.clone(), path.join(name));
        Self::of_files(
            path,
            &Vec::from_iter(names.into_iter().map(saved)),
            source_options,
        )
    }

    /// Reads the one program among `files`. `path` names them in messages.
    pub fn of_files(
        path: &Path,
        files: &[SavedFile],
        source_options: SourceOptions,
    ) -> Result<Self> {
        let (cause, help) = match Self::assemble(path, files, source_options)? {
            Assembly::Program { source, .. } => return Ok(source),
            Assembly::NoSource => (
                "no source file in a known language".to_owned(),
                language_help(source_options.languages),
            ),
            Assembly::SeveralPrograms(names) => (
                format!("several programs: {}", list_names(&names)),
                "name one file, or call the one that starts the program `main`".to_owned(),
            ),
        };
        let error = Diagnostic::bad_input(format!("{} holds {cause}", text::path(path)));
        Err(error.file(path).help(help))
    }

    /// Whether any of its files seems to read the input.
    pub fn reads_input(&self) -> bool {
        let mut texts = self.files.iter().map(SourceFile::text);
        texts.any(|text| survey::reads_input(&text, &self.language))
    }

    /// Whether a file holds other code that reads the input as this language does.
    pub fn is_reworked_in(&self, file: &SavedFile) -> bool {
        let text = SourceReader::new(&file.name)
            .text(file, self.language.syntax)
            .unwrap_or_default();
        let is_code =
            |line: &str| line.contains(['(', ';']) && survey::reads_input(line, &self.language);
        text.lines().any(is_code) && text.trim() != self.entry().text().trim()
    }

    /// Reads a submission of one file, which need not be on disk. `path` names it in messages.
    pub fn of_file(path: &Path, file: SavedFile, source_options: SourceOptions) -> Result<Self> {
        Self::read_file(path, file, source_options, |_| Ok(Vec::new()))
    }

    /// As [`Self::of_file`], with those of the `others` that it includes or imports.
    #[cfg(feature = "server")]
    pub fn of_file_among(
        path: &Path,
        file: SavedFile,
        others: Vec<SavedFile>,
        source_options: SourceOptions,
    ) -> Result<Self> {
        Self::read_file(path, file, source_options, |_| Ok(others))
    }

    /// Reads a checker, validator or generator. A single file brings along the headers and modules
    /// beside it that it names.
    pub fn read_tool(path: &Path, boundary: Boundary, languages: &Languages) -> Result<Self> {
        if scripted::has_scripts(path) || scripted::is_checktestdata(path) {
            return Self::read_scripted(path, boundary);
        }
        let source_options = SourceOptions::none(languages);
        let Some(parent) = path.parent().filter(|_| path.is_file()) else {
            return Self::read_within(path, boundary, source_options);
        };
        Self::read_file(path, single_file(path), source_options, |language| {
            let mut neighbours = folder::children(parent)?;
            neighbours.retain(|neighbour| {
                language.can_use(neighbour)
                    && names::stem(neighbour) != "main"
                    && folder::require_inside(neighbour, boundary).is_ok()
            });
            Ok(neighbours.iter().map(|path| single_file(path)).collect())
        })
    }

    fn read_file(
        path: &Path,
        file: SavedFile,
        source_options: SourceOptions,
        neighbours: impl FnOnce(&Language) -> Result<Vec<SavedFile>>,
    ) -> Result<Self> {
        let asked = source_options.language;
        let languages = source_options.languages;
        let default_language = asked.or(languages.of_file(path)).ok_or_else(|| {
            Diagnostic::bad_input(format!("cannot tell the language of {}", text::path(path)))
                .file(path)
                .help(language_help(languages))
        })?;
        let mut reader = SourceReader::new(path);
        let text = reader.text(&file, default_language.syntax)?;
        let language = asked
            .or(languages.of_source(path, &text))
            .unwrap_or(default_language);
        let entry = SurveyedFile::new(&file, language, text);
        stage(
            path,
            language,
            &gather(&entry, &[], &neighbours(default_language)?, &mut reader)?,
        )
    }

    /// Finds the program among files that were uploaded together. `path` names them in messages.
    pub fn assemble(
        path: &Path,
        files: &[SavedFile],
        source_options: SourceOptions,
    ) -> Result<Assembly> {
        let mut reader = SourceReader::new(path);
        let candidates = survey::survey(files, source_options, &mut reader)?;
        let name = |candidate: &SurveyedFile| candidate.file.name.clone();
        let choice = match choose(&candidates, source_options) {
            Ok(choice) => choice,
            Err(starts) if starts.is_empty() => return Ok(Assembly::NoSource),
            Err(starts) => {
                let names = starts.into_iter().map(|at| name(&candidates[at]));
                return Ok(Assembly::SeveralPrograms(names.collect()));
            }
        };
        let mut others: Vec<_> = candidates.iter().collect();
        let entry = others.remove(choice.entry);
        let gathered = gather(entry, &others, files, &mut reader)?;
        let mut rivals = Vec::from_iter(choice.twins.iter().map(|&at| name(&candidates[at])));
        rivals.retain(|twin| gathered.differs_at(twin, &entry.language, files));
        if !rivals.is_empty() {
            rivals.insert(0, name(entry));
            return Ok(Assembly::SeveralPrograms(rivals));
        }
        let source = stage(path, &entry.language, &gathered)?;
        let is_copy = |other: &SurveyedFile| {
            other.text == entry.text && other.name().file_name() == entry.name().file_name()
        };
        others.retain(|other| other.is_start && !is_copy(other));
        let names = |indices: &[usize]| indices.iter().map(|&at| name(&candidates[at])).collect();
        Ok(Assembly::Program {
            source,
            other_programs: others.into_iter().map(name).collect(),
            runners_up: names(&choice.runners_up),
            without_problem_name: names(&choice.without_problem_name),
        })
    }

    /// The program that starts at `entry`, with what it needs of `files`. `None` if `entry` is a
    /// compiled language's helper, or cannot be read.
    pub fn starting_at(
        entry: &SavedFile,
        files: &[SavedFile],
        source_options: SourceOptions,
    ) -> Option<Self> {
        let others = files.iter().filter(|file| file.name != entry.name);
        let files = Vec::from_iter([entry].into_iter().chain(others).cloned());
        let mut reader = SourceReader::new(&entry.name);
        let candidates = survey::survey(&files, source_options, &mut reader).ok()?;
        let (first, others) = candidates.split_first()?;
        if first.name() != entry.name || !first.is_start && !first.language.is_script {
            return None;
        }
        let gathered = gather(first, &Vec::from_iter(others), &files, &mut reader).ok()?;
        stage(&entry.name, &first.language, &gathered).ok()
    }

    /// The files that a program could start at. `None` if they are too many to be one program's.
    pub fn starts(files: &[SavedFile], source_options: SourceOptions) -> Option<Vec<Start>> {
        let all =
            survey::survey(files, source_options, &mut SourceReader::new("".as_ref())).ok()?;
        let start = |file: &SurveyedFile| Start {
            name: file.name().to_owned(),
            is_called_main: file.is_called_main(),
            names_the_rest: all.len() > 1
                && all
                    .iter()
                    .filter(|other| !file.names(other))
                    .take(2)
                    .count()
                    == 1,
        };
        Some(all.iter().filter(|file| file.is_start).map(start).collect())
    }

    /// A program of one file that juror wrote. `path` names it in messages.
    pub fn from_text(path: &Path, language: &Arc<Language>, text: &str) -> Result<Self> {
        let name = Path::new("main").with_extension(&language.extensions[0]);
        let file = SavedFile::new(name, |_| Ok(Vec::new()));
        let entry = SurveyedFile::new(&file, language, text.to_owned());
        stage(
            path,
            language,
            &gather(&entry, &[], &[], &mut SourceReader::new(path))?,
        )
    }

    /// A digest that is equal for sources that build alike, however they were named and saved.
    pub fn digest(&self) -> Digest {
        let mut key = Key::new("source");
        key.part(&self.language.id)
            .part(&self.main_class)
            .value(&(self.sees_its_files, self.link_choices.len()));
        for linked in &self.link_choices {
            key.value(&Vec::from_iter(linked.iter().map(|path| path.as_os_str())));
        }
        for file in &self.files {
            key.value(file.name.as_os_str()).part(file.content.digest());
        }
        key.finish()
    }

    /// The same source, for its language's debug build. `None` if the language has none.
    pub fn with_checks(&self, languages: &Languages, unset_memory: UnsetMemory) -> Option<Self> {
        let language = languages
            .named(&self.language.id)
            .ok()?
            .with_checks(unset_memory)?;
        Some(Self {
            language: language.into(),
            ..self.clone()
        })
    }

    /// The same source, without optimisation and the like. `None` if its language has no such flags.
    pub fn built_plainly(&self) -> Option<Self> {
        Some(Self {
            language: self.language.built_plainly()?.into(),
            ..self.clone()
        })
    }

    /// This source with the text of its author's files changed. `None` if `rewrite` changes none.
    pub fn rewritten(&self, rewrite: impl Fn(&str) -> String) -> Option<Self> {
        let mut other = self.clone();
        let mut has_changed = false;
        for file in other
            .files
            .iter_mut()
            .filter(|file| file.real_name.is_some())
        {
            let old = file.text();
            let new = rewrite(&old);
            if new != old {
                file.content = Content::from_bytes(new.as_bytes());
                has_changed = true;
            }
        }
        has_changed.then_some(other)
    }

    pub fn entry(&self) -> &SourceFile {
        &self.files[0]
    }

    pub fn placeholders<'a>(
        &'a self,
        toolchain: &'a Toolchain,
        folder: &'a Path,
        flags: &'a [OsString],
        limits: Limits,
    ) -> Placeholders<'a> {
        Placeholders {
            toolchain,
            folder,
            entry: &self.entry().name,
            sources: &self.link_choices[0],
            main_class: &self.main_class,
            flags,
            memory: limits.memory,
        }
    }

    /// Puts the files' real names back into a compiler's or a runtime's message.
    pub fn restore_names(&self, message: &str) -> String {
        let mut message = message.to_owned();
        for file in &self.files {
            let built = names::last_part(&file.name);
            let real = file.real_name.as_deref().map(names::last_part);
            let Some(real) = real else { continue };
            message = message.replace(&format!("./{built}"), &built);
            let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
            let mut restored = String::new();
            let mut copied = 0;
            for (at, _) in message.match_indices(&built) {
                let end = at + built.len();
                if !message[..at].ends_with(is_in_name) && !message[end..].starts_with(is_in_name) {
                    restored.extend([&message[copied..at], &real]);
                    copied = end;
                }
            }
            message = restored + &message[copied..];
        }
        message
    }
}

fn single_file(path: &Path) -> SavedFile {
    SavedFile::on_disk(path.file_name().unwrap_or_default().into(), path.to_owned())
}

fn language_help(languages: &Languages) -> String {
    format!(
        "give it the usual extension, or pass --language with one of {}",
        languages.ids()
    )
}
