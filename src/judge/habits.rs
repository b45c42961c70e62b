//! Ways to read and print that work at a keyboard or on Windows. Each is a hint, and keeps `grade` from
//! giving a mark.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::Judgement;
use crate::program::syntax::{Syntax, TokenKind};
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

/// Code that moves in the input or drops all that is buffered. At a keyboard, that costs one line at most.
static MOVES_IN_INPUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(rewind|fseeko?|fsetpos|fpurge)\(stdin|cin\.(?:rdbuf\(\)->)?(seekg|in_avail)\(")
        .expect("it is valid")
});

/// Code that flushes the input, and then reads a character or a line.
static FLUSHES_INPUT: LazyLock<Regex> = LazyLock::new(|| {
    let flush = r"(fflush|setbuf)\(stdin";
    let read = r"gets(?:_s)?\(|getc(?:har)?\(|getline\(|scanf\([^)]*%\d*[c\[]";
    Regex::new(&format!("(?s){flush}.*(?:{read})")).expect("it is valid")
});

/// Code that asks for a locale by a name other than C's.
static NAMED_LOCALE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(set)?locale\w*[({](?:\w+,)?"(?:[^"C]|C[^".])"#).expect("it is valid")
});

/// The functions and formats whose result depends on the locale.
static USES_LOCALE: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"w(?:printf|scanf|cout|cin|char_t|int_t|string|ctype)|(?:get|put)w(?:c|s|char)\(|(?:mb|wc)\w+\(",
        r"%[-\d.]*(?:l[sc]|['SC])|str(?:coll|xfrm|[fp]time|fmon)\(|localeconv|nl_langinfo",
    ];
    Regex::new(&forms.join("|")).expect("it is valid")
});

/// A command that prints, or that is put together at run time. `system("pause")` is neither.
static PRINTS_BY_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\bsystem\((?:\w|["'](?:echo|printf|expr)\b)"#).expect("it is valid")
});

static DECIMAL_COMMA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d,\d").expect("it is valid"));

/// How the warning ends for a format that mixes up `int` and `long`.
const SAME_SIZE_ON_WINDOWS: &str = "which has that size only on Windows";

/// An obstacle, if a wrong answer may come from printing in a way that works only at a terminal.
pub fn lost_output(judgement: &Judgement) -> Option<String> {
    let detail = judgement.failure.as_ref();
    let detail = detail.filter(|_| judgement.verdict == Verdict::WrongAnswer)?;
    let code = String::from_iter(judgement.source.files.iter().map(|file| file.text()));
    if code.contains("/dev/stdout") {
        return Some(
            "opening `/dev/stdout` erases what was printed before, since it is a file here".into(),
        );
    }
    (detail.output.bytes == 0 && PRINTS_BY_COMMAND.is_match(&code))
        .then(|| "the program may print through `system`, and may not start a process".into())
}

/// An obstacle, if a C program that fails treats its input as a keyboard, or uses a format of Windows or a locale.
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
    if let Some(found) = MOVES_IN_INPUT.captures(&code) {
        let name = found.get(1).or(found.get(2))?.as_str();
        return Some(format!(
            "`{name}` makes the program skip its input or read it again, since that is a file: leave it out"
        ));
    }
    if let Some(found) = FLUSHES_INPUT.captures(&code) {
        return Some(format!(
            "`{}` drops the rest of a line only at some keyboards: read it with `getchar`",
            &found[1]
        ));
    }
    if needs_a_locale(&code, judgement) {
        return Some("the program depends on a locale that the judge may not have".into());
    }
    let is_stuck = judgement.verdict == Verdict::TimeLimitExceeded && judgement.passed() == 0;
    (is_stuck && WAITING_LOOP.is_match(&code))
        .then(|| "a loop waits for a key, and never stops at the end of the input".into())
}

/// Many programs call `setlocale` only for a Windows console, and do the same without it. C++'s
/// `std::locale` throws if its name is unknown.
fn needs_a_locale(code: &str, judgement: &Judgement) -> bool {
    let has_commas = judgement.failure.as_ref().is_some_and(|detail| {
        [&detail.input, &detail.answer]
            .iter()
            .any(|excerpt| DECIMAL_COMMA.is_match(&excerpt.text))
    });
    NAMED_LOCALE
        .captures_iter(code)
        .any(|found| found.get(1).is_none() || has_commas || USES_LOCALE.is_match(code))
}

/// An obstacle, if a warning shows that a C program takes `long` to have 32 bits.
pub fn narrow_long(judgement: &Judgement) -> Option<String> {
    let causes = &judgement.failure.as_ref()?.causes;
    causes
        .iter()
        .any(|cause| cause.message.ends_with(SAME_SIZE_ON_WINDOWS))
        .then(|| "a format mixes up `int` and `long`, which have one size only on Windows".into())
}
