//! Gives a student the mark of an earlier Canvas attempt, if that earns more after any late penalty, or is
//! the last one that counts.

use std::collections::HashSet;
use std::mem::take;

use super::{judge_rows, withhold_doubtful_failures};
use crate::judge::Judge;
use crate::judge::outcome::{GradeRow, ProblemOutcome, RivalFiles, RowStatus};
use crate::program::{Source, SourceOptions};

type EarlierAttempt = (GradeRow, Option<Source>);

/// Withholds the doubtful failures among all attempts, and then chooses.
///
/// `points` gives what a row earns for the student with an index, unless that is in doubt.
/// `is_final` says whether an attempt stands, whatever the earlier ones earn.
pub fn choose(
    judge: Judge,
    source_options: SourceOptions,
    outcome: &mut ProblemOutcome,
    points: impl Fn(usize, &GradeRow) -> Option<f64>,
    is_final: impl Fn(usize, &GradeRow) -> bool,
) {
    let mut rows = outcome.class.take().unwrap_or_default();
    // Each attempt's student, and whether their newest attempt is final.
    let mut owners = Vec::new();
    let mut attempts = Vec::new();
    for (student, row) in rows.iter_mut().enumerate() {
        let mut earlier = take(&mut row.earlier_attempts);
        let stands = is_final(student, row);
        if stands {
            earlier = with_same_main(row, earlier);
        }
        if points(student, row).is_some() {
            owners.extend(earlier.iter().map(|_| (student, stands)));
            attempts.extend(earlier);
        }
    }
    let (mut earlier, sources): (Vec<_>, Vec<_>) = attempts.into_iter().unzip();
    judge_rows(judge, &mut earlier, &sources, &mut outcome.findings);
    withhold_doubtful_failures(judge, &mut rows, source_options);
    withhold_doubtful_failures(judge, &mut earlier, source_options);
    for ((student, stands), attempt) in owners.into_iter().zip(earlier) {
        // None of that attempt's other programs is for this problem.
        if attempt.status() == RowStatus::Missing {
            continue;
        }
        let rule = AttemptRule {
            points: &|row| points(student, row),
            is_final: &|row| is_final(student, row),
        };
        if stands {
            rule.weigh_same_main(&mut rows[student], attempt);
        } else {
            rule.weigh_earlier(&mut rows[student], attempt);
        }
    }
    outcome.class = Some(rows);
}

/// The functions of [`choose`], for one student.
struct AttemptRule<'a> {
    points: &'a dyn Fn(&GradeRow) -> Option<f64>,
    is_final: &'a dyn Fn(&GradeRow) -> bool,
}

impl AttemptRule<'_> {
    /// A final attempt gives way only to the same program, which may have been on time.
    fn weigh_same_main(&self, row: &mut GradeRow, attempt: GradeRow) {
        if (self.points)(row).is_none() {
            return;
        }
        // A helper that changes the result makes the program a new one, if the two were sent together.
        if attempt.points().is_none() || attempt.points() == row.points() {
            self.keep_better(row, attempt);
        } else if attempt.points() > row.points() && attempt.files.first() == row.files.first() {
            row.withhold_for(helper_doubt());
        }
    }

    fn weigh_earlier(&self, row: &mut GradeRow, attempt: GradeRow) {
        let has_points = (self.points)(&attempt).is_some();
        if (self.points)(row).is_none() {
            // No doubt matters beside full points, unless the last attempt is the one that counts.
            let is_perfect = has_points && !attempt.late && !attempt.has_lost_points();
            if is_perfect && !(self.is_final)(&attempt) {
                replace(row, attempt);
            }
        } else if !(self.is_final)(row) {
            if has_points && (self.is_final)(&attempt) {
                replace(row, attempt);
            } else {
                self.keep_better(row, attempt);
            }
        }
    }

    fn keep_better(&self, row: &mut GradeRow, attempt: GradeRow) {
        let older = (self.points)(&attempt);
        let may_earn_more = row.has_lost_points() || row.late && !attempt.late;
        if older > (self.points)(row) {
            replace(row, attempt);
        } else if older.is_none() && may_earn_more {
            let mut notes = vec![attempt.reason()];
            notes.extend(
                attempt
                    .notes
                    .into_iter()
                    .filter(|note| !row.notes.contains(note)),
            );
            notes.push("or remove the attempt that does not count".into());
            row.withhold_for(RivalFiles {
                status: RowStatus::SeveralPrograms,
                why: "an earlier attempt may earn more, and has no score".into(),
                notes,
                names: attempt.unused_files,
            });
        }
    }
}

/// The latest attempts that have a row's main file. Canvas makes a student upload every file again to
/// add one, and a later helper may be for another problem.
fn with_same_main(row: &GradeRow, earlier: Vec<EarlierAttempt>) -> Vec<EarlierAttempt> {
    let code = row.judgement().map(|one| one.source.entry().text());
    let is_same =
        |(_, source): &EarlierAttempt| source.as_ref().map(|one| one.entry().text()) == code;
    earlier.into_iter().take_while(is_same).collect()
}

fn helper_doubt() -> RivalFiles {
    RivalFiles {
        status: RowStatus::SeveralPrograms,
        why: "the program earns more without a later helper, which may be for another problem"
            .into(),
        names: Vec::new(),
        notes: vec!["remove the upload that does not count".into()],
    }
}

/// Takes the mark from each row that has more attempts than `max_attempts`, or more late ones than
/// times. `has_one_time` says whether one time decides what a student's late work loses.
pub fn withhold_surplus(
    outcome: &mut ProblemOutcome,
    max_attempts: Option<u32>,
    has_one_time: impl Fn(usize) -> bool,
) {
    for (student, row) in outcome.class.iter_mut().flatten().enumerate() {
        let (why, note) = if let Some(max) = max_attempts
            && let count = count_programs(row, |_| true)
            && count > max as usize
        {
            (
                format!("there are {count} attempts, and the limit is {max}"),
                "remove the attempts that do not count, or raise `attempts`",
            )
        } else if has_one_time(student) && count_programs(row, |attempt| attempt.late) > 1 {
            (
                "there are several late attempts, and only one time".into(),
                "keep the late attempt that counts, and give its time under [received]",
            )
        } else {
            continue;
        };
        row.withhold_for(RivalFiles {
            status: RowStatus::SeveralPrograms,
            why,
            names: Vec::new(),
            notes: vec![note.into()],
        });
    }
}

/// How many different programs the chosen attempts of a judged row have.
fn count_programs(row: &GradeRow, is_chosen: fn(&GradeRow) -> bool) -> usize {
    let Some(newest) = row.judgement() else {
        return 0;
    };
    let earlier = row
        .earlier_attempts
        .iter()
        .filter_map(|(attempt, source)| Some((attempt, source.as_ref()?)));
    let chosen = earlier
        .chain([(row, &newest.source)])
        .filter(|(attempt, _)| is_chosen(attempt));
    HashSet::<_>::from_iter(chosen.map(|(_, source)| source.digest())).len()
}

fn replace(row: &mut GradeRow, attempt: GradeRow) {
    // A withheld row lists its program among the unused files.
    let newer = if row.files.is_empty() {
        &row.unused_files
    } else {
        &row.files
    };
    let note = format!(
        "judged an earlier attempt, which counts in place of {}",
        newer.join(", ")
    );
    let mut unused = [take(&mut row.files), take(&mut row.unused_files)].concat();
    unused.retain(|name| !attempt.files.contains(name));
    *row = GradeRow {
        unused_files: unused,
        identical_to: None,
        copies: 0,
        may_have_more: row.may_have_more,
        ..attempt
    };
    row.notes.push(note);
}
