//! Gives no mark to a program that may work on the student's machine, and fails on this one for want
//! of a library or of a compiler's feature.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::judge::Judgement;
use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus};
use crate::support::verdict::Verdict;

/// How toolchains say that they do not know a module, a header, a function or a piece of syntax. A
/// name in a group may be a mistyped variable, and counts only if the program calls it.
static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"No module named|cannot import name|module '[\w.]+' has no attribute|SyntaxError: f-string",
        r"Cannot find module|error: package \S+ does not exist|symbol: +method|is a preview feature",
        r"fatal error: .*(?:No such file|file not found)",
        r"(?:undefined reference to .|undefined symbol: )(\w+)",
        r"error: .(\w+). was not declared|undeclared identifier .(\w+)",
        r"is not a member of .std|std::.* has no member named|no member named .*\bstd\b|error: .*\b__int64",
        r"unresolved import|use of unstable library feature|is not in (?:GOROOT|std)|undefined: (\w+)",
    ];
    Regex::new(&forms.join("|")).expect("it is valid")
});

pub fn withhold(rows: &mut [GradeRow]) {
    for row in rows.iter_mut().filter(|row| row.has_lost_points()) {
        if row.judgement().is_some_and(may_lack_a_tool) {
            row.withhold_for(RivalFiles {
                status: RowStatus::Refused,
                why: "the program may need a library, a header or a compiler that is not installed here".into(),
                names: Vec::new(),
                notes: vec![row.reason(), "install it or correct the file, and grade again".into()],
            });
        }
    }
}

fn may_lack_a_tool(judgement: &Judgement) -> bool {
    let is_called = |name: &str| {
        let mut files = judgement.source.files.iter();
        name != "main"
            && files.any(|file| file.text().replace(' ', "").contains(&format!("{name}(")))
    };
    [Verdict::CompileError, Verdict::RunTimeError].contains(&judgement.verdict)
        && UNKNOWN.captures_iter(&judgement.message).any(|found| {
            let name = found.iter().skip(1).flatten().next();
            name.is_none_or(|name| is_called(name.as_str()))
        })
}
