//! Tries a student's other programs before the student loses points. A file's name is only a sign of
//! what it is for, so a mark stands only if no other program would earn more.

use std::path::PathBuf;

use super::import::is_leftover;
use super::missing_tools::may_lack_a_tool;
use super::withhold_doubted;
use crate::judge::outcome::{GradeRow, RowStatus, SpareProgram};
use crate::judge::{Judge, Judgement, Score, StopPolicy, Submission};
use crate::problem::Problem;
use crate::program::runner::Event;
use crate::program::{Source, SourceOptions};
use crate::support::verdict::Verdict;

/// Takes the mark from each row that has a better program among its spare ones.
pub fn withhold_outdone(judge: Judge, rows: &mut [GradeRow], source_options: SourceOptions) {
    withhold_doubted(rows, |row| {
        let mut spares = row
            .spares
            .iter()
            .filter(|_| row.has_lost_points() || row.has_no_program());
        let spare = spares.find(|spare| would_earn_more(judge, row, spare, source_options))?;
        Some(spare.doubt.clone())
    });
    for row in rows {
        row.spares.clear();
    }
}

/// The file that starts a row's program, if that program is accepted.
pub fn accepted_file(row: &GradeRow) -> Option<PathBuf> {
    let judgement = row.judgement()?;
    let entry = judgement.source.entry().real_name.clone();
    entry.filter(|_| judgement.verdict == Verdict::Accepted)
}

/// A program that would get no mark of its own might earn more, and so counts as if it did.
fn would_earn_more(
    judge: Judge,
    row: &GradeRow,
    spare: &SpareProgram,
    source_options: SourceOptions,
) -> bool {
    let Some(source) = Source::starting_at(&spare.entry, &row.all_files, source_options) else {
        return false;
    };
    let submission = Submission::new(judge.runner, judge.problem, row.name().into(), source);
    // A test may well need a library, and a misnamed file is in doubt for other reasons.
    let may_be_the_answer =
        spare.doubt.status == RowStatus::SeveralPrograms && !is_leftover(&spare.entry.name);
    let would_get_no_mark = |judgement: &Judgement| {
        judgement.is_judge_error()
            || may_be_the_answer && (judgement.obstacle.is_some() || may_lack_a_tool(judgement))
    };
    let run = |stop_policy| {
        judge.runner.notify(Event::CasesQueued(judge.cases.len()));
        let judge = Judge {
            stop_policy,
            ..judge
        };
        let judgement = judge.judge_unattributed(&submission).ok();
        judgement.filter(|judgement| !would_get_no_mark(judgement))
    };
    // The answer to another task can pass a few cases by chance.
    if spare.names_another_task
        && run(StopPolicy::FirstFailure).is_some_and(|judgement| fails_at_once(&judgement))
    {
        return false;
    }
    run(StopPolicy::FirstFailure.enough_for(&judge.problem.scoring))
        .is_none_or(|other| earns_more(judge.problem, &other, row))
}

/// Whether another build of a row's program earns more than the row.
pub fn earns_more_as(judge: Judge, row: &GradeRow, source: Source) -> bool {
    let runner = &judge.runner.with_listener(|_| {});
    let judge = Judge {
        runner,
        stop_policy: StopPolicy::FirstFailure.enough_for(&judge.problem.scoring),
        ..judge
    };
    let submission = Submission::new(runner, judge.problem, row.name().into(), source);
    let other = judge.judge_unattributed(&submission);
    other.is_ok_and(|other| earns_more(judge.problem, &other, row))
}

fn earns_more(problem: &Problem, other: &Judgement, row: &GradeRow) -> bool {
    let is_accepted = |judgement: &Judgement| judgement.verdict == Verdict::Accepted;
    let has_more_points = |score: &Score| score.points > row.points().unwrap_or(0.0);
    is_accepted(other) && !row.judgement().is_some_and(is_accepted)
        || !problem.lower_is_better() && other.score.as_ref().is_some_and(has_more_points)
}

/// Whether a program fails a sample or the first case, or does not build.
fn fails_at_once(judgement: &Judgement) -> bool {
    let mut cases = judgement.cases.iter().enumerate();
    judgement.cases.is_empty()
        || cases.any(|(index, case)| {
            case.run_result.verdict != Verdict::Accepted
                && (index == 0 || case.visibility.is_sample())
        })
}
