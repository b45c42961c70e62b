//! Gives no mark to a Python program whose own `except` hides an error that would give it none, such
//! as a missing library.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::missing_tools::{self, may_lack_a_tool};
use super::withhold_doubted;
use crate::judge::outcome::{GradeRow, RivalFiles};
use crate::judge::{Judge, Judgement, Submission};
use crate::program::Source;
use crate::program::syntax::Syntax;
use crate::support::verdict::Verdict;

/// The start of a handler for every error, a failed import, or an error of the system or a library.
static HANDLER: LazyLock<Regex> = LazyLock::new(|| {
    let errors =
        r"Exception|BaseException|ImportError|ModuleNotFoundError|OSError|IOError|\w+\.\w+";
    Regex::new(&format!(
        r"(?m)^([ \t]*except)(?: +(?:{errors}))?( *:| +as )"
    ))
    .expect("it is valid")
});

pub fn withhold(judge: Judge, rows: &mut [GradeRow]) {
    withhold_doubted(rows, |row| {
        let why = hidden_obstacle(judge, row.judgement().filter(|_| row.has_lost_points())?)?;
        Some(RivalFiles::refusal(
            format!("{why}, and its `except` hides the error"),
            vec!["run it without that handler to see the error".into()],
        ))
    });
}

/// Runs the first case again without the handlers, if the program fails it. Such an error strikes on every case.
fn hidden_obstacle(judge: Judge, judgement: &Judgement) -> Option<String> {
    let first = judgement.cases.first()?;
    let has_failed =
        [Verdict::WrongAnswer, Verdict::RunTimeError].contains(&first.run_result.verdict);
    let source = has_failed.then(|| without_handlers(&judgement.source))??;
    let runner = &judge.runner.with_listener(|_| {});
    let submission = Submission::new(runner, judge.problem, judgement.name.clone(), source);
    let judge = Judge {
        runner,
        cases: &judge.cases[..1],
        ..judge
    };
    let bare = judge.judge_unattributed(&submission).ok()?;
    let lacks_a_tool = may_lack_a_tool(&bare).then(|| missing_tools::WHY.into());
    lacks_a_tool.or(bare.obstacle)
}

/// `None` if the source has no such handler.
fn without_handlers(source: &Source) -> Option<Source> {
    if source.language.syntax != Syntax::Python {
        return None;
    }
    // An empty tuple of errors catches none.
    source.rewritten(|code| HANDLER.replace_all(code, "$1 ()$2").into_owned())
}
