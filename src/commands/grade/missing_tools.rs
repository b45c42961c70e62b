//! Gives no mark to a program that may work on the student's machine, and fails on this one for want
//! of a library, a compiler's feature or something that the sandbox leaves out.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::withhold_doubted;
use crate::judge::Judgement;
use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::problem::Problem;
use crate::program::function::undefined_name;
use crate::program::syntax::Syntax;
use crate::program::{Source, SourceFile};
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
        r"FileNotFoundError: .*: '(?:[A-Za-z]:|/|~|\.?\.?[^.'][^']*[/\\])",
        r"unresolved import|use of unstable library feature|is not in (?:GOROOT|std)|undefined: (\w+)",
    ];
    Regex::new(&forms.join("|")).expect("it is valid")
});

/// Code that works elsewhere, and fails here like a plain mistake. In Python: version 2, type parameters, a
/// notebook's commands, and an f-string with a line break or its own quote in a field. In Java: the short `main`, a
/// record pattern, and the console.
static FOREIGN_CODE: LazyLock<[(Syntax, Regex); 2]> = LazyLock::new(|| {
    [
        (
            Syntax::Python,
            r#"(?m)^#!.*python2|\braw_input\(|^\s*(?:type \w+.*=|(?:def|class) \w+\[|[!%][a-z])|\bf"[^"\n]*\{[^}"\n]*["\n]|\bf'[^'\n]*\{[^}'\n]*['\n]"#,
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

pub fn withhold(problem: &Problem, rows: &mut [GradeRow]) {
    withhold_doubted(rows, |row| doubt_about(problem, row));
}

fn doubt_about(problem: &Problem, row: &GradeRow) -> Option<RivalFiles> {
    let judgement = row.judgement().filter(|_| row.has_lost_points())?;
    let help = "correct the file or install what it needs, and grade again".to_owned();
    // The student reads `why`, and a run's error may hold a secret input.
    let in_private = |error: &str| {
        Some(RivalFiles::refusal(
            WHY.into(),
            vec![error.into(), help.clone()],
        ))
    };
    if !may_lack_a_tool(judgement) {
        if !problem.scoring.has_partial_credit() {
            return None;
        }
        let mut runs = judgement.cases.iter().map(|case| &case.run_result);
        let later = runs.find(|run| {
            run.verdict == Verdict::RunTimeError && names_a_lack(&run.message, &judgement.source)
        })?;
        return in_private(&later.message);
    }
    let reason = match judgement.first_failure() {
        None => judgement
            .hints
            .first()
            .cloned()
            .unwrap_or_else(|| row.reason()),
        Some(case) if case.visibility.has_full_feedback() && has_own_message(judgement) => {
            row.reason()
        }
        Some(_) => return in_private(&row.reason()),
    };
    Some(RivalFiles::refusal(format!("{WHY}: {reason}"), vec![help]))
}

fn has_own_message(judgement: &Judgement) -> bool {
    let detail = judgement.failure.as_ref();
    detail.is_some_and(|detail| detail.message_is_private == Some(false))
}

pub fn may_lack_a_tool(judgement: &Judgement) -> bool {
    [Verdict::CompileError, Verdict::RunTimeError].contains(&judgement.verdict)
        && (names_a_lack(&judgement.message, &judgement.source) || has_foreign_code(judgement))
}

/// Whether a compiler's or a run's message is about something that this machine lacks.
fn names_a_lack(message: &str, source: &Source) -> bool {
    uses_unknown_name(message, source)
        || fails_in_a_library(message, source)
        || message.contains(STARTS_A_PROCESS)
}

fn fails_in_a_library(message: &str, source: &Source) -> bool {
    let is_python = source.language.syntax == Syntax::Python;
    is_python
        && LIBRARY_ERROR.captures(message).is_some_and(|found| {
            let module = &found[1];
            let is_own =
                |file: &SourceFile| file.name.file_stem().is_some_and(|stem| stem == module);
            !PURE_MODULES.split(' ').any(|pure| pure == module) && !source.files.iter().any(is_own)
        })
}

fn uses_unknown_name(message: &str, source: &Source) -> bool {
    let is_called = |name: &str| {
        let mut files = source.files.iter();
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
    let mut lines = message.lines().skip_while(|line| !is_error(line));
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
    // From Python 3.14, an annotation may have a name that is not defined. And `import *` brings more
    // functions with each version.
    let is_in_an_annotation = |name: &str| {
        let annotation = format!(
            r"(?m)^\s*(?:def .*(?:\w: *|-> *)|\w+: *){}(?:[\[,):]| [=|])",
            regex_lite::escape(name)
        );
        Regex::new(&annotation).is_ok_and(|form| form.is_match(&source.entry().text()))
    };
    let is_known_later = |name: &str| {
        has(&format!("class {name}"))
            || is_in_an_annotation(name)
            || has("import *") && has(&format!("{name}("))
    };
    let name = undefined_name(&judgement.message);
    // Until Python 3.9, `math.factorial` took a whole float.
    let took_a_float = judgement
        .message
        .contains("'float' object cannot be interpreted")
        && has("math")
        && has("factorial(");
    took_a_float
        || judgement.passed() == 0
            && (FOREIGN_CODE.iter().any(is_in) || name.is_some_and(is_known_later))
}
