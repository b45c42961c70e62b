//! Which of the files in a folder are sources, and which of those starts the program.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::saved::{Intake, SavedFile};
use crate::diagnostic::Result;
use crate::language::{self, Language, Languages};
use crate::syntax::Kind;
use crate::text;

/// What is said about a submission from outside it.
#[derive(Clone, Copy)]
pub struct Guidance<'a> {
    pub languages: &'a Languages,
    /// The language of the files that it could own, and of a lone file with no known extension.
    pub language: Option<&'a Arc<Language>>,
    /// Of several programs, one with one of these in its path is taken. Earlier ones count first.
    pub preferred: &'a [String],
}

/// A file in a known language.
pub struct Candidate<'a> {
    pub file: &'a SavedFile,
    pub language: Arc<Language>,
    pub text: String,
    /// Whether a program could start here.
    pub is_start: bool,
}

impl<'a> Guidance<'a> {
    pub fn none(languages: &'a Languages) -> Self {
        Self {
            languages,
            language: None,
            preferred: &[],
        }
    }

    /// Whether a file is source by its name, and no test or build script.
    pub fn is_source(&self, name: &Path) -> bool {
        let language = self.languages.of_file(name);
        language.is_some_and(|language| !is_test(language, name))
    }
}

fn is_test(language: &Language, name: &Path) -> bool {
    let name = text::name(language::without_txt(name).file_name().unwrap_or_default());
    (language.tests.as_ref()).is_some_and(|tests| tests.is_in(&name))
}

pub fn survey<'a>(
    files: &'a [SavedFile],
    guidance: Guidance,
    intake: &mut Intake,
) -> Result<Vec<Candidate<'a>>> {
    let is_asked = |file: &SavedFile| guidance.language.is_some_and(|own| own.owns(&file.name));
    let any_is_asked = files.iter().any(is_asked);
    let mut candidates = Vec::new();
    for file in files.iter().filter(|file| !any_is_asked || is_asked(file)) {
        let asked = guidance.language.filter(|_| any_is_asked);
        let could_be_text = |_: &_| {
            let extension = file.name.extension();
            files.len() == 1 && extension.is_none_or(|end| end.eq_ignore_ascii_case("txt"))
        };
        let usual = guidance.languages.of_file(&file.name);
        let Some(language) = asked.or(usual).or(guidance.language.filter(could_be_text)) else {
            continue;
        };
        let text = intake.text(file, language.syntax)?;
        let language = asked
            .or(guidance.languages.of_source(&file.name, &text))
            .unwrap_or(language);
        candidates.push(Candidate {
            file,
            language: Arc::clone(language),
            text,
            is_start: true,
        });
    }
    if candidates.len() > 1 {
        mark_starts(&mut candidates);
    }
    Ok(candidates)
}

fn mark_starts(candidates: &mut [Candidate]) {
    let imported: HashSet<_> = candidates
        .iter()
        .flat_map(Candidate::imported_names)
        .collect();
    for candidate in candidates.iter_mut() {
        let (language, name) = (&candidate.language, &candidate.file.name);
        let code = (language.syntax).blank(&candidate.text, &[Kind::Comment, Kind::Quoted]);
        candidate.is_start = match &language.main {
            Some(main) => main.is_in(&code),
            None => {
                let is_nested = name.components().count() > 1;
                let is_imported = |name: &String| imported.contains(name);
                !code.trim().is_empty()
                    && !candidate.module_names().iter().any(is_imported)
                    && !(is_nested && stem(name).starts_with("__i"))
            }
        };
    }
    // A file that is called like a test is one only if something else can be the program.
    let is_program = |own: &Candidate| own.is_start && !is_test(&own.language, &own.file.name);
    if candidates.iter().any(is_program) {
        for candidate in candidates {
            candidate.is_start = is_program(candidate);
        }
    }
}

pub fn stem(name: &Path) -> String {
    text::name(language::without_txt(name).file_stem().unwrap_or_default())
}

/// `helper` for the `helper (1)` or `helper-1` that a browser or a course site makes of it.
pub fn without_copy_number(stem: &str) -> &str {
    let digits = |c: char| c.is_ascii_digit();
    let plain = match stem.strip_suffix(')') {
        Some(rest) => rest.trim_end_matches(digits).strip_suffix('('),
        None => stem.trim_end_matches(digits).strip_suffix('-'),
    };
    plain
        .map(str::trim_end)
        .filter(|plain| !plain.is_empty())
        .unwrap_or(stem)
}

impl Candidate<'_> {
    pub fn is_test(&self) -> bool {
        !self.is_start && is_test(&self.language, &self.file.name)
    }

    /// What another file would call this one.
    pub fn module_names(&self) -> Vec<String> {
        let name = &self.file.name;
        let own = stem(name);
        let mut names = vec![without_copy_number(&own).to_owned(), own];
        let index = self.language.index_file.as_ref();
        if index.is_some_and(|index| name.ends_with(index)) {
            names.extend(name.parent().and_then(Path::file_name).map(text::name));
        }
        names
    }

    /// The lines that import or include, one after another.
    pub fn imports(&self) -> String {
        let Some(imports) = &self.language.imports else {
            return String::new();
        };
        let code = self.language.syntax.blank(&self.text, &[Kind::Comment]);
        imports.matches(&code).collect::<Vec<_>>().join("\n")
    }

    /// A test imports the program itself, and `heapq.py` may import `heapq`.
    fn imported_names(&self) -> Vec<String> {
        if is_test(&self.language, &self.file.name) {
            return Vec::new();
        }
        let (imports, own) = (self.imports(), self.module_names());
        let words = imports.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
        (words.map(String::from))
            .filter(|word| !own.contains(word))
            .collect()
    }
}

/// The candidate that starts the program, or else all that might.
pub fn choose(candidates: &[Candidate], preferred: &[String]) -> Result<usize, Vec<usize>> {
    let all = || 0..candidates.len();
    let mut left: Vec<_> = all().filter(|&at| candidates[at].is_start).collect();
    if left.is_empty() {
        // The compiler will say what is missing.
        let language = |at: usize| &candidates[at].language;
        let is_one =
            all().all(|at| language(at).id == language(0).id && language(at).main.is_some());
        left = all().take(if is_one { 1 } else { usize::MAX }).collect();
    }
    let name = |at: usize| &candidates[at].file.name;
    let mut narrow = |keeps: &dyn Fn(usize) -> bool| {
        if left.iter().any(|&at| keeps(at)) {
            left.retain(|&at| keeps(at));
        }
    };
    for word in preferred {
        narrow(&|at| {
            text::name(name(at))
                .to_lowercase()
                .contains(&word.to_lowercase())
        });
    }
    // `main (1).py` may well be newer than `main.py`, so it stays in.
    narrow(&|at| {
        without_copy_number(stem(name(at)).trim_matches('_')).eq_ignore_ascii_case("main")
    });
    left.sort_by_key(|&at| name(at).as_os_str().len());
    match left[..] {
        [first, ..]
            if left
                .iter()
                .all(|&at| candidates[at].text == candidates[first].text) =>
        {
            Ok(first)
        }
        _ => Err(left),
    }
}
