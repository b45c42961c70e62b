//! Which of the files in a folder are sources, and which of those could start a program.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::classes::Outline;
use super::mentions::Mentions;
use super::names::{self, stem, without_copy_number};
use super::saved::{SavedFile, SourceReader};
use crate::program::function::Function;
use crate::program::language::{Language, Languages, Pattern};
use crate::program::syntax::{Syntax, TokenKind};
use crate::support::diagnostic::Result;
use crate::support::text;

/// A script's statement that does something: a call, a loop or a branch.
static ACTION: LazyLock<Pattern> = LazyLock::new(|| {
    r"^((for|while|if|elif|else|except|finally|with)\b|[\w.]+\()"
        .to_owned()
        .into()
});
static DEFINITION: LazyLock<Pattern> = LazyLock::new(|| r"^(def|class)\s.*:\s*$".to_owned().into());
static IMPORT: LazyLock<Pattern> = LazyLock::new(|| r"^(from|import)\s[^;]*$".to_owned().into());
const TEST_FOLDERS: [&str; 2] = ["test", "tests"];
const TEST_WORDS: [&str; 5] = ["unittest", "pytest", "subprocess", "junit", "child_process"];

/// Settings that guide how a submission's files are read.
#[derive(Clone, Copy)]
pub struct SourceOptions<'a> {
    pub languages: &'a Languages,
    /// The language that the user asked for. It applies to files with its extensions, and to a lone
    /// file with no known extension.
    pub language: Option<&'a Arc<Language>>,
    /// Text in the path of the file to start at.
    pub entry: Option<&'a str>,
    /// The problem's names, which a solution's file may be named after.
    pub problem_names: &'a [String],
    /// The function that the problem calls. A program starts at the file that defines it.
    pub function: Option<&'a Function>,
}

/// A file in a known language.
pub struct SurveyedFile<'a> {
    pub file: &'a SavedFile,
    pub language: Arc<Language>,
    pub text: String,
    pub mentions: Mentions,
    imported: OnceCell<HashSet<String>>,
    /// Whether a program could start here.
    pub is_start: bool,
}

impl<'a> SourceOptions<'a> {
    pub fn none(languages: &'a Languages) -> Self {
        Self {
            languages,
            language: None,
            entry: None,
            problem_names: &[],
            function: None,
        }
    }

    /// A Java file's top-level classes, which any file in its package can use with no import.
    pub fn classes_in(&self, file: &SavedFile) -> Vec<String> {
        match self.language_of(&file.name).map(|language| language.syntax) {
            Some(Syntax::Java) => Outline::of(&file.lossy_text(), Syntax::Java).types,
            _ => Vec::new(),
        }
    }

    /// Whether a file is a source or a header.
    pub fn is_code(&self, name: &Path) -> bool {
        let mut languages = self.languages.all().iter();
        languages.any(|language| language.can_use(name)) || self.language_of(name).is_some()
    }

    /// The language of a file that is uploaded alone.
    pub fn language_of(&self, name: &Path) -> Option<&'a Arc<Language>> {
        let extension = name.extension();
        let could_be_any = extension.is_none_or(|end| end.eq_ignore_ascii_case("txt"));
        self.language
            .filter(|asked| asked.owns(name))
            .or(self.languages.of_file(name))
            .or(self.language.filter(|_| could_be_any))
    }
}

pub fn survey<'a>(
    files: &'a [SavedFile],
    source_options: SourceOptions,
    reader: &mut SourceReader,
) -> Result<Vec<SurveyedFile<'a>>> {
    let asked = source_options
        .language
        .filter(|asked| files.iter().any(|file| asked.owns(&file.name)));
    let mut candidates = Vec::new();
    for file in files {
        let language = match asked {
            Some(asked) => Some(asked).filter(|asked| asked.owns(&file.name)),
            None if files.len() == 1 => source_options.language_of(&file.name),
            None => source_options.languages.of_file(&file.name),
        };
        if let Some(language) = language {
            let text = reader.text(file, language.syntax)?;
            let named = asked.or(source_options.languages.of_source(&file.name, &text));
            candidates.push(SurveyedFile::new(file, named.unwrap_or(language), text));
        }
    }
    if candidates.len() > 1 {
        let is_program = |file: &&SurveyedFile| !file.is_named_like_a_test();
        let programs = candidates.iter().filter(is_program);
        let imported: HashSet<_> = programs.flat_map(SurveyedFile::imported).cloned().collect();
        let is_start = |file: &SurveyedFile| {
            (file.can_start(&imported) || file.may_be_tried_out_by(&candidates))
                && !file.is_test_of(&candidates)
        };
        let defines = |file: &SurveyedFile| {
            let function = source_options.function;
            function.is_some_and(|function| function.is_defined_in(&file.code()))
        };
        let mut starts = Vec::from_iter(candidates.iter().map(defines));
        if !starts.contains(&true) {
            starts = Vec::from_iter(candidates.iter().map(is_start));
        }
        for (candidate, is_start) in candidates.iter_mut().zip(starts) {
            candidate.is_start = is_start;
        }
    }
    Ok(candidates)
}

impl<'a> SurveyedFile<'a> {
    pub fn new(file: &'a SavedFile, language: &Arc<Language>, text: String) -> Self {
        Self {
            file,
            language: Arc::clone(language),
            mentions: Mentions::of(&text, language.syntax),
            imported: OnceCell::new(),
            text,
            is_start: true,
        }
    }

    pub fn name(&self) -> &'a Path {
        &self.file.name
    }

    fn code(&self) -> String {
        self.language
            .syntax
            .blank(&self.text, &[TokenKind::Comment, TokenKind::Quoted])
    }

    fn can_start(&self, imported: &HashSet<String>) -> bool {
        let language = &self.language;
        let code = self.code();
        let has_main = language.main.as_ref().is_some_and(|main| main.is_in(&code));
        let is_imported = || {
            self.module_names()
                .iter()
                .any(|name| imported.contains(name))
        };
        has_main
            || language.is_script
                && !code.trim().is_empty()
                && (self.is_called_main() || !is_imported())
    }

    /// Whether a script is a whole program, which the scripts that import it may only be trying out.
    fn may_be_tried_out_by(&self, all: &[SurveyedFile]) -> bool {
        let importers = || all.iter().filter(|other| other.names(self));
        self.language.is_script
            && self.reads_input()
            && self.ends_in_action()
            && importers().any(SurveyedFile::ends_in_action)
            && !importers().any(SurveyedFile::is_called_main)
    }

    fn ends_in_action(&self) -> bool {
        let is_statement = |line: &&str| line.starts_with(char::is_alphabetic);
        let code = self.code();
        let last = code.lines().rfind(is_statement);
        last.is_some_and(|last| ACTION.is_in(last))
    }

    /// Whether a script defines functions or classes, and does nothing with them.
    pub fn only_defines(&self) -> bool {
        let code = self.code();
        let is_statement = |line: &&str| !line.is_empty() && !line.starts_with([' ', '\t']);
        let statements = || code.lines().filter(is_statement);
        self.language.is_script
            && statements().any(|line| DEFINITION.is_in(line))
            && statements().all(|line| DEFINITION.is_in(line) || IMPORT.is_in(line))
    }

    /// Whether the file is called `main`. `main (1).py` counts too, since it may be the newer copy.
    pub fn is_called_main(&self) -> bool {
        let stem = stem(self.name());
        without_copy_number(stem.trim_matches('_')).eq_ignore_ascii_case("main")
    }

    /// Whether the file is named like a test or a build script.
    pub fn is_named_like_a_test(&self) -> bool {
        let name = names::last_part(&names::tidied(self.name()));
        let is_of_tests = |folder| TEST_FOLDERS.iter().any(|known| folder == *known);
        self.language
            .tests
            .as_ref()
            .is_some_and(|tests| tests.is_in(&name))
            || names::folder(self.name()).iter().any(is_of_tests)
    }

    /// Whether the file tests another. A solution may be called `test.py` too, so the name is not
    /// enough.
    fn is_test_of(&self, all: &[SurveyedFile]) -> bool {
        let mut others = all.iter().filter(|other| !other.is_named_like_a_test());
        self.is_named_like_a_test()
            && (TEST_WORDS
                .iter()
                .any(|word| self.mentions.has_module(word, ""))
                || others.any(|other| self.names(other) && self.language.is_script))
    }

    /// Whether it could be importing `other`, or including its header.
    pub fn names(&self, other: &SurveyedFile) -> bool {
        let language = &other.language;
        let extensions = || language.extensions.iter().chain(&language.headers);
        let is_named = |name: &String| {
            if language.is_script {
                self.imported().contains(name)
            } else {
                extensions().any(|end| self.mentions.has_module(name, end))
            }
        };
        other.name() != self.name() && other.module_names().iter().any(is_named)
    }

    pub fn reads_input(&self) -> bool {
        reads_input(&self.text, &self.language)
    }

    /// What another file would call this one.
    pub fn module_names(&self) -> Vec<String> {
        let name = self.name();
        let index = self.language.index_file.as_ref();
        let file_stem = stem(name);
        let mut all = vec![without_copy_number(&file_stem).to_owned(), file_stem];
        if index.is_some_and(|index| name.ends_with(index)) {
            all.extend(names::folder(name).file_name().map(text::name));
        }
        all
    }

    fn imported(&self) -> &HashSet<String> {
        self.imported.get_or_init(|| self.imported_names())
    }

    /// The words in the file's imports, except its own name: `heapq.py` may import `heapq`.
    fn imported_names(&self) -> HashSet<String> {
        let imports = imports(&self.text, &self.language).join("\n");
        let words = imports.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let module_names = self.module_names();
        let pairs = words.windows(2).filter(|pair| pair[0] != "as");
        let names = pairs.map(|pair| pair[1].to_owned());
        names.filter(|name| !module_names.contains(name)).collect()
    }
}

/// The statements of a source that import or include.
pub fn imports(source: &str, language: &Language) -> Vec<String> {
    let Some(pattern) = &language.imports else {
        return Vec::new();
    };
    let code = language.syntax.blank(source, &[TokenKind::Comment]);
    pattern.matches(&code).map(String::from).collect()
}

/// Whether a source seems to read the input. It does if its language has no pattern for that.
pub fn reads_input(text: &str, language: &Language) -> bool {
    let code = language.syntax.blank(text, &[TokenKind::Comment]);
    let reads = language.reads.as_ref();
    reads.is_none_or(|reads| reads.is_in(&code))
}
