//! Gives no mark to a program that may work on the student's machine, and fails on this one for want
//! of a library or of a compiler's feature.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus};
use crate::support::verdict::Verdict;

static NOT_INSTALLED: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"No module named|Cannot find module|error: package \S+ does not exist",
        r"\.h(?:pp)?'?:? (?:No such file|file not found)",
        // Visual Studio has these.
        r"(?:undefined reference to|undefined symbol:|error:) .?(?:\w*scanf|\w*printf|gets|f\w*open|str\w+)_s\b",
        // Python 3.12 allows more inside an f-string.
        r"SyntaxError: f-string",
    ];
    Regex::new(&forms.join("|")).expect("it is valid")
});

pub fn withhold(rows: &mut [GradeRow]) {
    for row in rows.iter_mut().filter(|row| row.has_lost_points()) {
        let lacks_a_tool = row.judgement().is_some_and(|judgement| {
            [Verdict::CompileError, Verdict::RunTimeError].contains(&judgement.verdict)
                && NOT_INSTALLED.is_match(&judgement.message)
        });
        if lacks_a_tool {
            row.withhold_for(RivalFiles {
                status: RowStatus::Refused,
                why: "the program may need a library, a header or a compiler that is not installed here".into(),
                names: Vec::new(),
                notes: vec![row.reason(), "install it or correct the file, and grade again".into()],
            });
        }
    }
}
