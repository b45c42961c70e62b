//! Gives no mark to a program that may work on the student's machine, and fails on this one for want
//! of a library, a compiler's feature or something that the sandbox leaves out.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::judge::Judgement;
use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::program::SourceFile;
use crate::program::function::undefined_name;
use crate::program::syntax::Syntax;
use crate::support::verdict::Verdict;

/// How toolchains say that they do not know a module, a header, a function or a piece of syntax. A
/// name in a group may be a mistyped variable, and counts only if the program calls it.
static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"No module named|ImportError:|module '[\w.]+' has no attribute|SyntaxError: f-string",
        r"Cannot find module|error: package \S+ does not exist|symbol: +method|(?:is|are) a preview feature",
        r"fatal error: .*(?:No such file|file not found)",
        r"(?:undefined reference to .|undefined symbol: |implicit declaration of function .)(\w+)",
        r"error: .(\w+). was not declared|undeclared identifier .(\w+)",
        r"is not a member of .std|std::.* has no member named|no member named .*\bstd\b|error: .*\b__int64",
        r"error: .*(?:type name .bool|\b(?:true|false|nullptr|constexpr). undeclared)|symbol: +variable IO\b",
        r"exception types must be parenthesized|'_' is a keyword|TypeError: .*\.\w+ is not a function",
        r"takes no keyword arguments|format string passed to Fraction|error: expected .*\n.*\bconstexpr ",
        r"::main. must return|\b[jy][01n]. redeclared as|call to .std::exception::exception\(const char",
        r"'int' object has no attribute 'is_integer'|unsupported locale setting|ZoneInfoNotFoundError",
        r"did you forget to .#include|is defined in header",
        r"error: (?:expected .* before '.x3\d|missing terminating ').*\n.*\d'\d|unknown type name .errno_t",
        r"call to .m(?:in|ax)\((?:u?int64_t.*long long|long long.*u?int64_t)",
        r"OSError: \[Errno|PermissionError:|getpwuid|name '(?:get_ipython|display)' is not defined",
        r"LookupError: unknown encoding|KeyError: '(?:USER(?:NAME|PROFILE)?|HOME|APPDATA|TEMP)'",
        r"FileNotFoundError: .*: '(?:[A-Za-z]:|/Users/|/home/|/content/)",
        r"unresolved import|use of unstable library feature|is not in (?:GOROOT|std)|undefined: (\w+)",
    ];
    Regex::new(&forms.join("|")).expect("it is valid")
});

/// Code that works elsewhere, and fails here like a plain mistake. In Python: type parameters, a notebook's
/// commands, and an f-string with a line break or its own quote in a field. In Java: the short `main`, a
/// record pattern, and the console.
static FOREIGN_CODE: LazyLock<[(Syntax, Regex); 2]> = LazyLock::new(|| {
    [
        (
            Syntax::Python,
            r#"(?m)^\s*(?:type \w+.*=|(?:def|class) \w+\[|[!%][a-z])|\bf"[^"\n]*\{[^}"\n]*["\n]|\bf'[^'\n]*\{[^}'\n]*['\n]"#,
        ),
        (
            Syntax::Java,
            r"(?m)\bvoid\s+main\s*\(\s*\)|(?:^|[{};])\s*(?:public\s+|static\s+)?void\s+main\b|^import module\b|\b(?:instanceof|case) [\w.]+\(|System\.console\(",
        ),
    ]
    .map(|(syntax, form)| (syntax, Regex::new(form).expect("it is valid")))
});

/// A class that javac cannot find. The course may have handed it out, as with `StdIn`.
static UNKNOWN_CLASS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"symbol: +(?:class|variable) ([A-Z]\w*[a-z]\w*)").expect("it is valid")
});

/// If one of these is unknown, its import is missing, and the program builds nowhere.
const JDK_CLASSES: &str = "Scanner BufferedReader BufferedWriter InputStreamReader OutputStreamWriter \
    PrintWriter IOException StringTokenizer Arrays Collections Comparator List ArrayList LinkedList \
    Map HashMap TreeMap Set HashSet TreeSet Deque ArrayDeque PriorityQueue BigInteger BigDecimal";

/// An error of a Python library's own, such as `sqlite3.OperationalError`. Most come from a file lock, a
/// display, a terminal or the network.
static LIBRARY_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"uncaught ([a-z_]\w*)\.[\w.]*(?:[Ee]rror|Exception)\b").expect("it is valid")
});

/// These only compute, so their errors are the same on every machine.
const PURE_MODULES: &str = "binascii calendar dataclasses graphlib json re statistics struct";

const STARTS_A_PROCESS: &str = "may not start a process";
pub const WHY: &str = "the program uses something that this machine does not know";
/// Java names the symbol, and g++ its header, three lines below the error.
const LINES_OF_AN_ERROR: usize = 4;

pub fn withhold(rows: &mut [GradeRow]) {
    for row in rows.iter_mut().filter(|row| row.has_lost_points()) {
        let Some(judgement) = row
            .judgement()
            .filter(|judgement| may_lack_a_tool(judgement))
        else {
            continue;
        };
        let mut notes = vec!["correct the file or install what it needs, and grade again".into()];
        let why = match judgement.first_failure() {
            None => format!(
                "{WHY}: {}",
                judgement.hints.first().unwrap_or(&row.reason())
            ),
            Some(case) if case.visibility.has_full_feedback() && has_own_message(judgement) => {
                format!("{WHY}: {}", row.reason())
            }
            // The student reads `why`, and a run's error may hold a secret input.
            Some(_) => {
                notes.insert(0, row.reason());
                WHY.into()
            }
        };
        row.withhold_for(RivalFiles::refusal(why, notes));
    }
}

fn has_own_message(judgement: &Judgement) -> bool {
    let detail = judgement.failure.as_ref();
    detail.is_some_and(|detail| detail.message_is_private == Some(false))
}

pub fn may_lack_a_tool(judgement: &Judgement) -> bool {
    [Verdict::CompileError, Verdict::RunTimeError].contains(&judgement.verdict)
        && (uses_unknown_name(judgement)
            || has_foreign_code(judgement)
            || fails_in_a_library(judgement)
            || judgement.message.contains(STARTS_A_PROCESS))
}

fn fails_in_a_library(judgement: &Judgement) -> bool {
    let is_python = judgement.source.language.syntax == Syntax::Python;
    is_python
        && LIBRARY_ERROR
            .captures(&judgement.message)
            .is_some_and(|found| {
                let module = &found[1];
                let is_own =
                    |file: &SourceFile| file.name.file_stem().is_some_and(|stem| stem == module);
                !PURE_MODULES.split(' ').any(|pure| pure == module)
                    && !judgement.source.files.iter().any(is_own)
            })
}

fn uses_unknown_name(judgement: &Judgement) -> bool {
    let is_called = |name: &str| {
        let mut files = judgement.source.files.iter();
        name != "main"
            && files.any(|file| file.text().replace(' ', "").contains(&format!("{name}(")))
    };
    // Later errors often follow from the first. An indented line quotes the source.
    let is_error = |line: &str| {
        !line.starts_with(' ')
            && ["error:", "error[", "Error:", "undefined", " is not in "]
                .iter()
                .any(|sign| line.contains(sign))
    };
    let mut lines = judgement.message.lines().skip_while(|line| !is_error(line));
    let first = lines.next();
    let rest = lines.take_while(|line| !is_error(line));
    let error = Vec::from_iter(first.into_iter().chain(rest).take(LINES_OF_AN_ERROR)).join("\n");
    let class = UNKNOWN_CLASS.captures(&error);
    class.is_some_and(|found| !JDK_CLASSES.split(' ').any(|name| name == &found[1]))
        || UNKNOWN.captures_iter(&error).any(|found| {
            let name = found.iter().skip(1).flatten().next();
            name.is_none_or(|name| is_called(name.as_str()))
        })
}

fn has_foreign_code(judgement: &Judgement) -> bool {
    let source = &judgement.source;
    let is_in = |(syntax, form): &(Syntax, Regex)| {
        *syntax == source.language.syntax
            && source.files.iter().any(|file| form.is_match(&file.text()))
    };
    let has = |code: &str| source.files.iter().any(|file| file.text().contains(code));
    // From Python 3.14, an annotation may name a class that is not defined yet. And `import *` brings
    // more functions with each version.
    let is_known_later =
        |name: &str| has(&format!("class {name}")) || has("import *") && has(&format!("{name}("));
    let name = undefined_name(&judgement.message);
    judgement.passed() == 0 && (FOREIGN_CODE.iter().any(is_in) || name.is_some_and(is_known_later))
}
