//! Reasons why a right answer may fail. Each is a hint, and keeps `grade` from giving a mark.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Judge, Judgement, StopPolicy, Submission};
use crate::problem::{Case, Problem};
use crate::program::Source;
use crate::program::language::{Language, Languages};
use crate::program::syntax::{Syntax, TokenKind};
use crate::support::content::{self, with_last_newline};
#[cfg(feature = "server")]
use crate::support::diagnostic::Diagnostic;
use crate::support::diagnostic::Result;
use crate::support::verdict::Verdict;

/// A loop that waits for a certain key, or keeps the window open, and does not look for the end of the input.
static WAITING_LOOP: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"while\(\(?(?:\w+=)?(?:getchar|cin\.get)\(\)\)?!='\\?.'\)",
        r"(?:getchar\(\)|%c[^;]*|cin>>\w+);\s*\}\s*while\(\w+[!=]='\\?.'(?:(?:\|\||&&)\w+[!=]='.')*\)",
        r"(?:printf|puts|cout)[^;]*;\s*(?:while\((?:1|true)\)|for\(;;\))(?:;|\{\s*\})",
    ];
    Regex::new(&forms.join("|")).expect("it is valid")
});

/// Code that flushes the input, and then reads a character or a line.
static FLUSHES_INPUT: LazyLock<Regex> = LazyLock::new(|| {
    let flush = r"(fflush|fpurge|setbuf|fseek)\(stdin";
    let read = r"gets(?:_s)?\(|getc(?:har)?\(|getline\(|scanf\([^)]*%\d*[c\[]";
    Regex::new(&format!("(?s){flush}.*(?:{read})")).expect("it is valid")
});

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

/// How the warning ends for a format that mixes up `int` and `long`.
const SAME_SIZE_ON_WINDOWS: &str = "which has that size only on Windows";
const NEEDS_NEWLINE: &str = "the input does not end with a newline, and the program needs one";

impl Judge<'_> {
    /// Fails if a program lost only to a secret input without a last newline, which no sample warned of.
    #[cfg(feature = "server")]
    pub fn require_samples_show_ending(&self, judgement: &Judgement) -> Result<()> {
        let Some(failed) = judgement
            .first_failure()
            .filter(|_| judgement.obstacle.as_deref() == Some(NEEDS_NEWLINE))
        else {
            return Ok(());
        };
        for sample in self.cases.iter().filter(|case| case.visibility.is_sample()) {
            if lacks_last_newline(sample)? {
                return Ok(());
            }
        }
        let message = format!(
            "the input of {} has no final newline, unlike the samples, and the program passes it with one",
            failed.name
        );
        Err(Diagnostic::harness_error(message)
            .help("add the newline, or else a sample that has none, and rejudge"))
    }

    /// An obstacle, if the first case that failed has no last newline, and passes with one.
    pub(super) fn lack_of_newline(
        &self,
        submission: &Submission,
        judgement: &Judgement,
    ) -> Result<Option<String>> {
        let failed = judgement
            .first_failure()
            .filter(|_| !judgement.is_judge_error());
        let Some(case) =
            failed.and_then(|failed| self.cases.iter().find(|case| case.name == failed.name))
        else {
            return Ok(None);
        };
        if !lacks_last_newline(case)? || self.problem.function.is_some() {
            return Ok(None);
        }
        let ended = Case {
            input: with_last_newline(&case.input)?,
            ..case.clone()
        };
        let has_passed = self.judge_alone(submission, ended)?.passed() == 1;
        Ok(has_passed.then(|| NEEDS_NEWLINE.into()))
    }

    /// Judges on one case, and reports no progress.
    pub(super) fn judge_alone(&self, submission: &Submission, case: Case) -> Result<Judgement> {
        let runner = &submission.runner.with_listener(|_| {});
        let judge = Judge {
            runner,
            cases: &[case],
            stop_policy: StopPolicy::FirstFailure,
            ..*self
        };
        let mut other =
            Judgement::blank(String::new(), submission.source.clone(), submission.limits);
        judge.find_verdict(submission, &mut other)?;
        Ok(other)
    }
}

fn lacks_last_newline(case: &Case) -> Result<bool> {
    let last = case.input.tail(1).map_err(content::unreadable)?;
    Ok(!last.is_empty() && last != b"\n")
}

/// An obstacle, if a C program that fails treats its input as a keyboard, or uses a format of Windows.
pub fn console_habit(judgement: &Judgement) -> Option<String> {
    let source = &judgement.source;
    if source.language.syntax != Syntax::C || judgement.first_failure().is_none() {
        return None;
    }
    let texts = source
        .files
        .iter()
        .map(|file| Syntax::C.blank(&file.text(), &[TokenKind::Comment]));
    let code = String::from_iter(texts).replace([' ', '\t'], "");
    if code.contains("%I64") {
        return Some("`%I64` means 64 bits only on Windows: write `%lld` or `%llu`".into());
    }
    if code.contains("rewind(stdin)") {
        return Some("`rewind(stdin)` makes the program read its input again: leave it out".into());
    }
    if let Some(found) = FLUSHES_INPUT.captures(&code) {
        return Some(format!(
            "`{}` drops the rest of a line only at some keyboards: read it with `getchar`",
            &found[1]
        ));
    }
    let is_stuck = judgement.verdict == Verdict::TimeLimitExceeded && judgement.passed() == 0;
    (is_stuck && WAITING_LOOP.is_match(&code))
        .then(|| "a loop waits for a key, and never stops at the end of the input".into())
}

/// An obstacle, if a warning shows that a C program takes `long` to have 32 bits.
pub fn narrow_long(judgement: &Judgement) -> Option<String> {
    let causes = &judgement.failure.as_ref()?.causes;
    causes
        .iter()
        .any(|cause| cause.message.ends_with(SAME_SIZE_ON_WINDOWS))
        .then(|| "a format mixes up `int` and `long`, which have one size only on Windows".into())
}

/// A hint, if a program fails only because its file or its function has the wrong name, or because
/// another function in its file does not compile.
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
        .or_else(|| {
            let function = problem.function.as_ref()?;
            function.default_from_input(&source.entry().text(), &judgement.message)
        })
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

/// Such a name does no harm in a student's own build, which is not linked statically.
fn library_name(judgement: &Judgement, source: &Source) -> Option<String> {
    let may_clash = source.language.syntax == Syntax::C
        && (judgement.verdict == Verdict::RunTimeError
            || judgement.message.contains("multiple definition of"));
    let text = may_clash.then(|| source.entry().text())?;
    let name = &OWN_LIBRARY_NAME.captures(&text)?[1];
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
