//! Programs that fail for a wrong name. Each finding is a hint, and keeps `grade` from giving a mark.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Judgement;
use crate::problem::Problem;
use crate::program::Source;
use crate::program::language::{Language, Languages};
use crate::program::syntax::{Syntax, TokenKind};
use crate::support::verdict::Verdict;

/// The linker's error for a program without `main`.
static LACKS_MAIN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"undefined (?:reference to .|symbol: )main\b").expect("it is valid")
});

/// The heading of `_tmain`, or of a `main` that was renamed so that one project can hold several.
static RENAMED_MAIN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?:int|void)\s+(?:WINAPI\s+)?(\w*[mM]ain\w*)\s*\(").expect("it is valid")
});

/// A global or a function with the name of one that the C library's own code calls.
static OWN_LIBRARY_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let types = "int|long|char|float|double|bool|void|unsigned";
    let names = "free|exit|abort|malloc|calloc|realloc|strlen|strcpy|strcmp|memcpy|memset";
    Regex::new(&format!(
        r"(?m)^(?:{types})\b[^;({{]*\b({names})\s*[,;=\[(]"
    ))
    .expect("it is valid")
});

/// The linker's error for a name that a static library has too.
static LIBRARY_CLASH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)\blib[\w.+-]+\.a\(.*?multiple definition of .(\w+)").expect("it is valid")
});

/// A hint, if a program fails only because its file or its function has the wrong name, or because
/// other code in its function's file does not compile.
pub fn mix_up(
    judgement: &Judgement,
    source: &Source,
    problem: &Problem,
    languages: &Languages,
) -> Option<String> {
    let beside_stub = || {
        let function = problem.function.as_ref()?;
        let mistake = function.written_beside_stub(&source.entry().text())?;
        Some(format!("the program {mistake}"))
    };
    if judgement.verdict == Verdict::WrongAnswer {
        return beside_stub();
    }
    if ![Verdict::CompileError, Verdict::RunTimeError].contains(&judgement.verdict) {
        return None;
    }
    other_language(source, languages)
        .or_else(|| renamed_main(judgement, source))
        .or_else(|| library_name(judgement, source))
        .or_else(beside_stub)
        .or_else(|| library_function(judgement, source, problem))
        .or_else(|| {
            let function = problem.function.as_ref()?;
            let other = function.unrelated_fault(&source.entry().text(), &judgement.message)?;
            (judgement.verdict == Verdict::CompileError).then(|| format!("the program {other}"))
        })
        .or_else(|| {
            let function = problem.function.as_ref()?;
            let code = source.entry().text();
            let substitute = function.substitute_in(&code, &[])?;
            (!function.is_defined_in(&code)).then(|| format!("the program {substitute}"))
        })
}

/// Whether a library's function is an answer is for the teacher to say.
fn library_function(judgement: &Judgement, source: &Source, problem: &Problem) -> Option<String> {
    let function = problem.function.as_ref()?;
    let name = function.name();
    let is_undefined = judgement.message.contains("does not define");
    (is_undefined && function.is_imported_in(&source.entry().text()))
        .then(|| format!("the program imports `{name}` from a library, and does not write it"))
}

/// Such a name does no harm in a student's own build, which is not linked statically.
fn library_name(judgement: &Judgement, source: &Source) -> Option<String> {
    let text = (source.language.syntax == Syntax::C).then(|| source.entry().text())?;
    let found = if judgement.verdict == Verdict::RunTimeError {
        OWN_LIBRARY_NAME.captures(&text)
    } else {
        LIBRARY_CLASH.captures(&judgement.message)
    };
    let name = &found?[1];
    Some(format!(
        "the program has its own `{name}`, which the C library needs too: rename it"
    ))
}

fn renamed_main(judgement: &Judgement, source: &Source) -> Option<String> {
    LACKS_MAIN.find(&judgement.message)?;
    let text = source.entry().text();
    let name = &RENAMED_MAIN.captures(&text)?[1];
    (name != "main")
        .then(|| format!("the program has `{name}`, and needs a function called `main`"))
}

/// A hint, if the source has the signs of another language and none of its own.
fn other_language(source: &Source, languages: &Languages) -> Option<String> {
    let text = source.entry().text();
    let fits = |language: &Language| {
        let code = language
            .syntax
            .blank(&text, &[TokenKind::Comment, TokenKind::Quoted]);
        language
            .looks_like
            .as_ref()
            .map(|pattern| pattern.is_in(&code))
    };
    let own = &source.language;
    fits(own).filter(|fits| !fits)?;
    let other = languages
        .all()
        .iter()
        .find(|other| fits(other) == Some(true))?;
    Some(format!(
        "this looks like {}, and it was sent as {}",
        other.name, own.name
    ))
}
