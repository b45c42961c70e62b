//! From hand-ins and the roster to rows that only lack their judgements.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::layout::Handin;
use super::matching::{self, Match};
use super::roster::Student;
use super::tree::Contents;
use crate::outcome::{Row, Standing, Status};
use crate::program::{self, Assembly, Guidance, Source, list_names};
use crate::{parallel, text};

const OTHER_ARCHIVES: [&str; 8] = ["7z", "rar", "gz", "tgz", "tar", "xz", "egg", "alz"];

/// One student's work and identity, of which one may be absent.
struct Seat<'a> {
    handin: Option<Handin>,
    student: Option<&'a Student>,
    notes: Vec<String>,
}

pub fn prepare(
    handins: Vec<Handin>,
    roster: Option<&[Student]>,
    guidance: Guidance,
) -> Vec<(Row, Option<Source>)> {
    let seats = match roster {
        Some(roster) => seat_by_roster(handins, roster),
        None => handins
            .into_iter()
            .map(|handin| guest(handin, None))
            .collect(),
    };
    let mut rows = parallel::map(&seats, |seat| row_for(seat, guidance));
    rows.sort_by_cached_key(|(row, _)| row.id.clone());
    rows.sort_by(|(a, _), (b, _)| {
        text::natural_order(&a.title().to_lowercase(), &b.title().to_lowercase())
    });
    rows
}

fn guest<'a>(handin: Handin, note: Option<String>) -> Seat<'a> {
    Seat {
        handin: Some(handin),
        student: None,
        notes: Vec::from_iter(note),
    }
}

fn seat_by_roster(handins: Vec<Handin>, roster: &[Student]) -> Vec<Seat<'_>> {
    let empty = |student| Seat {
        handin: None,
        student: Some(student),
        notes: Vec::new(),
    };
    let mut seats: Vec<_> = roster.iter().map(empty).collect();
    let matches = matching::match_all(&handins, roster);
    for (handin, found) in handins.into_iter().zip(matches) {
        match found {
            Match::Student(place) => match &mut seats[place].handin {
                Some(first) => {
                    first.is_late |= handin.is_late;
                    first.contents.merge(handin.contents, &handin.name);
                }
                empty => *empty = Some(handin),
            },
            Match::Probably(place) => {
                let name = text::inline(&handin.name);
                seats[place]
                    .notes
                    .push(format!("`{name}` is taken to be this student's"));
                seats[place].handin = Some(handin);
            }
            Match::Several(places) => {
                let name = |&place: &usize| PathBuf::from(&roster[place].name);
                let names = list_names(&places.iter().map(name).collect::<Vec<_>>());
                for place in places {
                    let doubt = format!("`{}` may be this student's", text::inline(&handin.name));
                    seats[place].notes.push(doubt);
                }
                seats.push(guest(
                    handin,
                    Some(format!("may be from one of these on the roster: {names}")),
                ));
            }
            Match::Nobody => seats.push(guest(handin, Some("not on the roster".into()))),
        }
    }
    seats
}

fn row_for(seat: &Seat, guidance: Guidance) -> (Row, Option<Source>) {
    let (handin, student) = (seat.handin.as_ref(), seat.student);
    let name = handin
        .map(|handin| &handin.name)
        .or(student.map(|student| &student.name));
    let name = text::inline(name.map_or("", String::as_str));
    let own_id = student.and_then(|student| student.ids.first());
    let mut row = Row::new(Standing::unjudged(
        name,
        Status::Missing,
        "nothing was handed in".into(),
    ));
    row.student = student.map(|student| text::inline(&student.name));
    row.id = own_id
        .or(handin.and_then(|handin| Some(&handin.export.as_ref()?.1)))
        .map(text::inline);
    row.late = handin.is_some_and(|handin| handin.is_late);
    row.notes.extend(seat.notes.iter().take(3).cloned());
    row.notes
        .extend(handin.and_then(|handin| handin.note.map(String::from)));
    let source = handin.and_then(|handin| find_program(handin, guidance, &mut row));
    (row, source)
}

/// Says in the row what became of each file.
fn find_program(handin: &Handin, guidance: Guidance, row: &mut Row) -> Option<Source> {
    let Contents {
        files,
        ignored,
        refusals,
    } = &handin.contents;
    let mut unused: Vec<_> = files
        .iter()
        .map(|file| &file.name)
        .chain(ignored)
        .cloned()
        .collect();
    let mut refusals = refusals.iter().map(|why| why.in_one_line());
    let mut found = None;
    let (status, why) = match Source::assemble(Path::new(&handin.name), files, guidance) {
        Ok(Assembly::Program {
            source,
            passed_over,
        }) => {
            let used: Vec<_> = source
                .files
                .iter()
                .flat_map(|file| &file.real_name)
                .collect();
            if !passed_over.is_empty() {
                let others = list_names(&passed_over);
                row.notes
                    .push(format!("judged {}, and not {others}", text::name(used[0])));
            }
            let entry = text::name(used[0]);
            let is_lacking = |wanted: &&str| !entry.to_lowercase().contains(&wanted.to_lowercase());
            if let Some(wanted) = guidance.entry.filter(is_lacking) {
                row.notes.push(format!(
                    "no program has `{}` in its path; judged {entry}",
                    text::inline(wanted)
                ));
            }
            row.notes.extend(other_versions(&used[1..], &unused));
            unused.retain(|name| !used.contains(&name));
            row.files = used.into_iter().map(text::name).collect();
            found = Some(source);
            (Status::Judged, String::new())
        }
        Ok(Assembly::SeveralPrograms(names)) => (Status::SeveralPrograms, {
            row.notes.push(
                "choose with --entry; if these are several students' programs, see --one-per"
                    .into(),
            );
            format!("{} could each be the program", list_names(&names))
        }),
        Ok(Assembly::NoSource) => match refusals.next() {
            Some(why) => (Status::Refused, why),
            None => (Status::NoSource, why_no_source(&unused)),
        },
        Err(error) => (Status::Refused, error.message),
    };
    row.notes.extend(refusals.take(3));
    row.unused_files = unused.iter().map(text::name).collect();
    row.standing = Standing::unjudged(row.name().to_owned(), status, why);
    found
}

/// A helper that was handed in again gets a number, and the program still names the first.
fn other_versions(helpers: &[&PathBuf], all: &[PathBuf]) -> Option<String> {
    let helpers: HashSet<_> = helpers.iter().copied().collect();
    let is_copy = |name: &&PathBuf| {
        let original = program::original(name);
        original != **name && helpers.contains(&original)
    };
    let copies: Vec<_> = all.iter().filter(is_copy).cloned().collect();
    (!copies.is_empty()).then(|| {
        format!(
            "{} may be a newer version of a file that was judged",
            list_names(&copies)
        )
    })
}

fn why_no_source(names: &[PathBuf]) -> String {
    let is_archive = |name: &PathBuf| {
        let extension = name.extension().unwrap_or_default();
        OTHER_ARCHIVES
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    };
    match names {
        [] => "the folder is empty".into(),
        _ if names.iter().any(is_archive) => {
            format!("only zip archives are opened: {}", list_names(names))
        }
        _ => format!("nothing is in a known language: {}", list_names(names)),
    }
}
