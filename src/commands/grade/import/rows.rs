//! Turns hand-ins and the roster into rows that only lack their judgements.

use super::handin::Handin;
use super::matching::{Doubt, Match, References, RosterIndex};
use super::roster::RosterEntry;
use super::selection::Selector;
use crate::judge::outcome::{CandidateStudent, GradeRow, RowResult, RowStatus};
use crate::program::Source;
use crate::support::{parallel, text};

/// How many students are listed for a hand-in in doubt, and how many such hand-ins for a student.
const MAX_CANDIDATES: usize = 5;

/// A row, and the hand-ins whose program it is to show.
pub struct Pending<'a> {
    row: GradeRow,
    handins: Vec<&'a Handin>,
}

fn missing(name: &str) -> GradeRow {
    let why = "nothing was handed in".into();
    GradeRow::new(RowResult::unjudged(
        text::inline(name),
        RowStatus::Missing,
        why,
    ))
}

impl<'a> Pending<'a> {
    /// A hand-in in a row of its own.
    pub fn of_handin(handin: &'a Handin) -> Self {
        let mut row = missing(&handin.name);
        row.id = handin.site_id().map(text::inline);
        Self {
            row,
            handins: vec![handin],
        }
    }

    fn of_student(entry: &RosterEntry) -> Self {
        let mut row = missing(&entry.student.name);
        row.student = Some(text::inline(&entry.student.name));
        row.id = entry.student.ids.first().map(text::inline);
        row.roster_line = Some(entry.line);
        Self {
            row,
            handins: Vec::new(),
        }
    }
}

/// A row for each student, and then one for each hand-in that is credited to nobody.
pub fn by_roster<'a>(
    handins: &'a [Handin],
    matches: Vec<Match>,
    roster: &RosterIndex,
    references: &References,
) -> Vec<Pending<'a>> {
    let mut rows: Vec<_> = roster.entries.iter().map(Pending::of_student).collect();
    for (handin, found) in handins.iter().zip(matches) {
        match found {
            Ok(credit) => {
                for student in credit.students {
                    let own = &mut rows[student];
                    own.handins.push(handin);
                    own.row.group = own
                        .row
                        .group
                        .take()
                        .or(credit.group.as_ref().map(text::inline));
                }
            }
            Err(doubt) => {
                let note = format!("`{}` may be this student's", text::inline(handin.key()));
                for &student in doubt.candidates.iter().take(MAX_CANDIDATES) {
                    let notes = &mut rows[student].row.notes;
                    if notes.len() < MAX_CANDIDATES {
                        notes.push(note.clone());
                    }
                }
                rows.push(unmatched(handin, &doubt, roster, references));
            }
        }
    }
    rows
}

fn unmatched<'a>(
    handin: &'a Handin,
    doubt: &Doubt,
    roster: &RosterIndex,
    references: &References,
) -> Pending<'a> {
    let mut pending = Pending::of_handin(handin);
    let row = &mut pending.row;
    row.unmatched = true;
    // A spreadsheet that looks marks up by id must not find this one under a student's.
    row.id.take_if(|id| roster.has_id(id));
    row.notes.push(format!("credited to nobody: {}", doubt.why));
    for &student in doubt.candidates.iter().take(MAX_CANDIDATES) {
        let entry = &roster.entries[student];
        row.candidates.push(CandidateStudent {
            student: text::inline(&entry.student.name),
            id: entry.student.ids.first().map(text::inline),
            option: references.option(handin, Some(entry)),
        });
    }
    if doubt.candidates.is_empty() || doubt.candidates.len() > MAX_CANDIDATES {
        let option = references.option(handin, None);
        row.notes
            .push(format!("to credit it to any student, pass {option}"));
    }
    pending
}

/// The rows in order of name, each with the program to judge if there is one.
pub fn finish(pending: &[Pending], selector: &Selector) -> Vec<(GradeRow, Option<Source>)> {
    let mut rows = parallel::map(pending, |Pending { row, handins }| {
        let mut row = row.clone();
        row.uploads = handins.iter().map(|own| own.stem.clone()).collect();
        row.notes
            .extend(handins.iter().filter_map(|own| own.note.map(String::from)));
        let source = selector.find_program(handins, &mut row);
        (row, source)
    });
    rows.sort_by_cached_key(|(row, _)| row.id.clone());
    rows.sort_by(|(a, _), (b, _)| {
        text::natural_order(&a.title().to_lowercase(), &b.title().to_lowercase())
    });
    rows
}
