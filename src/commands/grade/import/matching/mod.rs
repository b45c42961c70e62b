//! Decides which students of the roster each upload is from. An upload in doubt is credited to
//! nobody.

mod accents;
mod assignments;
mod by_export;
mod by_name;
mod folder_logins;
mod guessed_names;
mod index;
mod misfiled;
pub mod signatures;
mod task_numbers;
mod typos;

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

pub use assignments::References;
pub use index::RosterIndex;
pub use misfiled::MisfiledEntries;

use super::upload::StudentUpload;
use super::words::{is_in, joined};
use by_export::Exports;
use by_name::SharedWords;
use index::StudentSet;

/// A longer name, such as `section_b_late`, may be that of another section.
const LATER_FOLDERS: &str = "late latework latesubmissions resubmitted resubmissions";

pub type Match = Result<Credit, Doubt>;

#[derive(Default)]
pub struct Credit {
    /// One student, or the members of a group.
    pub students: StudentSet,
    pub group: Option<String>,
    /// The other students of whose names it has a word.
    pub possible_partners: StudentSet,
    /// Whether an id on the roster confirms the credit, so that the upload cannot be a namesake's.
    is_by_id: bool,
    is_assigned: bool,
    /// A long number in the upload's name, where the roster has no id to compare it with.
    unlisted_id: Option<String>,
}

/// Why an upload is credited to nobody, and whose it might be.
pub struct Doubt {
    pub why: String,
    pub candidates: StudentSet,
    /// The students whom it names if it has a typo. They may be many, so they are not listed.
    pub near_misses: StudentSet,
    /// Whether its name may stand for no person at all, though it has candidates.
    pub may_name_nobody: bool,
    /// Whether the teacher has said that it is nobody's.
    pub is_settled: bool,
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
            near_misses: StudentSet::new(),
            may_name_nobody: false,
            is_settled: false,
        }
    }
}

/// Whether a file or a folder of this name would be credited to a student, were it the only one.
pub fn belongs_to_a_student(name: &str, roster: &RosterIndex) -> bool {
    by_name::find(&roster.read(name), roster, &SharedWords::default()).is_ok()
}

/// Matches each upload to students. `assigned` holds what the teacher decided with `--assign`.
pub fn match_all(
    uploads: &[StudentUpload],
    roster: &RosterIndex,
    assigned: HashMap<usize, StudentSet>,
) -> Vec<Match> {
    let parsed_names: Vec<_> = uploads
        .iter()
        .map(|upload| roster.read(&upload.owner))
        .collect();
    let mut shared = SharedWords::default();
    for (upload, parsed) in uploads.iter().zip(&parsed_names) {
        if upload.export.is_none() {
            shared.add(parsed);
        }
    }
    let exports = Exports::new(uploads, roster);
    let find = |(upload, parsed): (&StudentUpload, _)| {
        let credit = match &upload.export {
            Some((site, id)) => exports.find(&upload.owner, *site, id)?,
            None => by_name::find(parsed, roster, &shared)?,
        };
        let credit = folder_logins::confirm(upload, parsed, credit, roster)?;
        let credit = guessed_names::confirm(upload, credit, roster)?;
        accents::confirm(upload, credit, roster)
    };
    let mut matches: Vec<_> = uploads.iter().zip(&parsed_names).map(find).collect();
    task_numbers::withdraw(uploads, roster, &mut matches);
    withdraw_namesakes(uploads, &mut matches);
    for (upload, found) in uploads.iter().zip(&mut matches) {
        if let Err(doubt) = found
            && doubt.candidates.is_empty()
        {
            let inner = upload.inner_names.iter();
            doubt
                .candidates
                .extend(inner.flat_map(|name| roster.named_in(name, false)));
        }
    }
    let doubts = uploads.iter().zip(&parsed_names).zip(&mut matches);
    let doubts = doubts.filter_map(|((upload, parsed), found)| {
        let doubt = found.as_mut().err()?;
        (upload.export.is_none() && parsed.mentions.is_empty()).then_some((upload, parsed, doubt))
    });
    let spellings = LazyCell::new(|| typos::Spellings::of(roster));
    for (upload, parsed, doubt) in doubts.take(typos::MAX_UPLOADS) {
        doubt.near_misses = spellings.nearly_named(parsed);
        doubt
            .near_misses
            .extend(signatures::named_in(upload, roster));
    }
    for (index, students) in assigned {
        matches[index] = if students.is_empty() {
            Err(Doubt {
                is_settled: true,
                ..Doubt::new("--assign says so", [])
            })
        } else {
            Ok(Credit {
                students,
                is_assigned: true,
                ..Credit::default()
            })
        };
    }
    matches
}

/// Withdraws the credit from uploads with one name but different ids or sections, unless an id
/// confirms it. They may be from two people, of whom the roster lists only one.
fn withdraw_namesakes(uploads: &[StudentUpload], matches: &mut [Match]) {
    #[derive(Default)]
    struct Claims<'a> {
        site_ids: HashSet<&'a str>,
        unlisted_ids: HashSet<String>,
        sections: HashSet<&'a str>,
    }
    let mut claims = HashMap::<usize, Claims>::new();
    for (upload, found) in uploads.iter().zip(&*matches) {
        let Ok(credit) = found else { continue };
        for &student in &credit.students {
            let claim = claims.entry(student).or_default();
            claim.site_ids.extend(upload.site_id());
            claim.unlisted_ids.extend(credit.unlisted_id.clone());
            claim
                .sections
                .extend(upload.export.is_none().then_some(upload.section.as_str()));
        }
    }
    let is_contested = |student: &usize| {
        let claim = &claims[student];
        let differs_from_another = |a: &&str| {
            claim
                .sections
                .iter()
                .any(|b| a != b && !has_late_work_of(a, b) && !has_late_work_of(b, a))
        };
        claim.site_ids.len() > 1
            || claim.unlisted_ids.len() > 1
            || claim.sections.iter().any(differs_from_another)
    };
    for found in matches {
        if let Ok(credit) = found
            && !credit.is_by_id
            && credit.students.iter().any(is_contested)
        {
            let why = "another upload has the same name, with a different id or section";
            *found = Err(Doubt::new(why, credit.students.clone()));
        }
    }
}

/// Whether a section is a folder such as `late`, which holds more work of the section `other`.
fn has_late_work_of(section: &str, other: &str) -> bool {
    let is_late = |folder: &str| is_in(LATER_FOLDERS, &joined(folder));
    let mut folders = section.split('/');
    folders.clone().any(is_late)
        && folders.all(|folder| is_late(folder) || other.split('/').any(|own| own == folder))
}
