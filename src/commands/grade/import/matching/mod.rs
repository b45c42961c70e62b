//! Decides which students of the roster each hand-in is from. One in doubt is credited to nobody.

mod assignments;
mod by_export;
mod by_name;
mod index;

use std::collections::{HashMap, HashSet};

pub use assignments::References;
pub use index::RosterIndex;

use super::handin::Handin;
use by_export::Exports;
use by_name::SharedWords;
use index::StudentSet;

pub type Match = Result<Credit, Doubt>;

#[derive(Default)]
pub struct Credit {
    /// One student, or the members of a group.
    pub students: StudentSet,
    pub group: Option<String>,
    /// Whether an id on the roster bears it out, so that it cannot be a namesake's.
    is_by_id: bool,
    /// A long number in its name, where the roster has no id to compare it with.
    unlisted_id: Option<String>,
}

pub struct Doubt {
    pub why: String,
    pub candidates: StudentSet,
}

impl Credit {
    fn to(student: usize) -> Self {
        Self {
            students: [student].into(),
            ..Self::default()
        }
    }

    fn by_id(student: usize) -> Self {
        Self {
            is_by_id: true,
            ..Self::to(student)
        }
    }
}

impl Doubt {
    fn new(why: impl Into<String>, candidates: impl IntoIterator<Item = usize>) -> Self {
        Self {
            why: why.into(),
            candidates: candidates.into_iter().collect(),
        }
    }
}

/// Whether a file or a folder of this name would be credited to a student, were it the only one.
pub fn is_students(name: &str, roster: &RosterIndex) -> bool {
    by_name::find(&roster.read(name), roster, &SharedWords::default()).is_ok()
}

/// One match for each hand-in. `assigned` is what the teacher has settled.
pub fn match_all(
    handins: &[Handin],
    roster: &RosterIndex,
    assigned: HashMap<usize, StudentSet>,
) -> Vec<Match> {
    let readings: Vec<_> = handins.iter().map(|own| roster.read(&own.owner)).collect();
    let mut shared = SharedWords::default();
    for (handin, reading) in handins.iter().zip(&readings) {
        if handin.export.is_none() {
            shared.add(reading);
        }
    }
    let exports = Exports::new(handins, roster);
    let find = |(handin, reading): (&Handin, _)| match &handin.export {
        Some((site, id)) => exports.find(&handin.owner, *site, id),
        None => by_name::find(reading, roster, &shared),
    };
    let mut matches: Vec<_> = handins.iter().zip(&readings).map(find).collect();
    withdraw_namesakes(handins, &mut matches);
    for (handin, found) in handins.iter().zip(&mut matches) {
        if let Err(doubt) = found
            && doubt.candidates.is_empty()
        {
            let inner = handin.inner_names.iter();
            doubt
                .candidates
                .extend(inner.flat_map(|name| roster.named_in(name, false)));
        }
    }
    for (place, students) in assigned {
        matches[place] = if students.is_empty() {
            Err(Doubt::new("--assign says so", []))
        } else {
            Ok(Credit {
                students,
                ..Credit::default()
            })
        };
    }
    matches
}

/// Hand-ins with one name and different ids or sections may be from two people, of whom the roster
/// lists one. Only those that an id bears out keep their credit.
fn withdraw_namesakes(handins: &[Handin], matches: &mut [Match]) {
    #[derive(Default)]
    struct Claims<'a> {
        site_ids: HashSet<&'a str>,
        unlisted_ids: HashSet<String>,
        sections: HashSet<&'a str>,
    }
    let mut claims = HashMap::<usize, Claims>::new();
    for (handin, found) in handins.iter().zip(&*matches) {
        let Ok(credit) = found else { continue };
        for &student in &credit.students {
            let own = claims.entry(student).or_default();
            own.site_ids.extend(handin.site_id());
            own.unlisted_ids.extend(credit.unlisted_id.clone());
            own.sections
                .extend(handin.export.is_none().then_some(handin.section.as_str()));
        }
    }
    let is_contested = |student: &usize| {
        let own = &claims[student];
        own.site_ids.len() > 1 || own.unlisted_ids.len() > 1 || own.sections.len() > 1
    };
    for found in matches {
        if let Ok(credit) = found
            && !credit.is_by_id
            && credit.students.iter().any(is_contested)
        {
            let why = "another hand-in has the same name, with a different id or section";
            *found = Err(Doubt::new(why, credit.students.clone()));
        }
    }
}
