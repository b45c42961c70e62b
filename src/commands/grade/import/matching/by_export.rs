//! Credits an upload from Canvas or Moodle, by the name and the id that the site gave it.

use unicode_normalization::UnicodeNormalization;

use super::by_name::only_student;
use super::index::{MentionKind, RosterIndex, StudentSet, is_named};
use super::{Credit, Doubt, Match};
use crate::commands::grade::import::exports::CourseSite;
use crate::commands::grade::import::roster::Membership;
use crate::commands::grade::import::upload::StudentUpload;
use crate::commands::grade::import::words::{is_number, joined, words};
use crate::support::text;

/// At least this many students must differ in their ids to show that a roster has its own
/// numbering.
const MIN_DISAGREEMENTS: usize = 3;
/// The signs that Moodle, or unpacking its zip, removes or replaces in a group's name.
const MOODLE_DROPS: &str = "&<>\"`|':\\/_*?";

pub struct Exports<'a> {
    roster: &'a RosterIndex<'a>,
    /// Whether the roster's ids are Canvas's, though its headings do not say so.
    has_canvas_ids: bool,
    /// Whether all the ids from Moodle are on the worksheet, as groups' ids would not be.
    are_all_participants: bool,
}

impl<'a> Exports<'a> {
    pub fn new(uploads: &[StudentUpload], roster: &'a RosterIndex<'a>) -> Self {
        let from = |site: CourseSite| {
            uploads.iter().filter_map(move |upload| {
                let (_, id) = upload
                    .export
                    .as_ref()
                    .filter(|(upload_site, _)| *upload_site == site)?;
                Some((&upload.owner, id))
            })
        };
        let mut named = 0;
        let mut agreeing = 0;
        let mut alike = 0;
        for (name, id) in from(CourseSite::Canvas) {
            let students = roster.called(name);
            let ids = || {
                students
                    .iter()
                    .flat_map(|&student| &roster.entries[student].student.ids)
            };
            named += usize::from(!students.is_empty());
            agreeing += usize::from(ids().any(|roster_id| roster_id == id));
            alike += usize::from(
                ids().any(|roster_id| is_number(roster_id) && roster_id.len() == id.len()),
            );
        }
        Self {
            roster,
            has_canvas_ids: agreeing > 0 && agreeing * 2 >= named
                || alike > 0 && named < MIN_DISAGREEMENTS,
            are_all_participants: !roster.has_groups()
                && from(CourseSite::Moodle)
                    .all(|(_, id)| roster.with_site_id(CourseSite::Moodle, id).is_some()),
        }
    }

    /// Whether the roster gives a student this id on the site. `None` if it gives them none.
    fn has_id(&self, student: usize, site: CourseSite, id: &str) -> Option<bool> {
        let entry = &self.roster.entries[student];
        let ids = &entry.student.ids;
        match (site, &entry.canvas_id) {
            (CourseSite::Moodle, _) => entry
                .participant
                .as_ref()
                .map(|participant| participant.number == id),
            (CourseSite::Canvas, Some(canvas_id)) => Some(canvas_id == id),
            (CourseSite::Canvas, None) => (self.has_canvas_ids
                && ids.iter().any(|roster_id| is_number(roster_id)))
            .then(|| ids.iter().any(|roster_id| roster_id == id)),
        }
    }

    pub fn find(&self, name: &str, site: CourseSite, id: &str) -> Match {
        let holder = self.roster.with_site_id(site, id);
        if let Some(members) = self.roster.in_group(name) {
            let credit =
                self.find_group(name, members, holder.filter(|_| site == CourseSite::Canvas))?;
            return match self.contradiction(&credit, name, site, id) {
                Some(why) => Err(Doubt::new(why, credit.students)),
                None => Ok(credit),
            };
        }
        match holder {
            Some(student) if self.may_be_called(student, name, site) => Ok(Credit::by_id(student)),
            Some(student) => Err(self.under_another_name(student, name, site)),
            None => self.find_by_name(name, site, id),
        }
    }

    /// What shows that an upload is another group's, whose name has the same letters and digits.
    fn contradiction(
        &self,
        credit: &Credit,
        name: &str,
        site: CourseSite,
        id: &str,
    ) -> Option<&'static str> {
        let members = || credit.students.iter().copied();
        match site {
            CourseSite::Moodle => {
                let kept =
                    |name: &str| loose_spelling(name).replace(|c| MOODLE_DROPS.contains(c), "");
                let [written, listed] = [name, credit.group.as_deref()?]
                    .map(|name| String::from_iter(kept(name).nfc()));
                (written != listed).then_some("its name is not quite the group's")
            }
            CourseSite::Canvas => {
                let mut groups = members().flat_map(|student| &self.roster.entries[student].groups);
                let is_another_id = members()
                    .all(|student| self.has_id(student, site, id) == Some(false))
                    && groups.all(|group| group.group_id.as_deref() != Some(id));
                is_another_id.then_some("its id is not that of a member of the group")
            }
        }
    }

    /// Credits a group's upload. `representative` is the member whose id Canvas put in the name.
    fn find_group(&self, name: &str, members: &StudentSet, representative: Option<usize>) -> Match {
        let group_of = |student: usize| {
            let mut groups = self.roster.entries[student].groups.iter();
            groups.find(|group| joined(&group.name) == joined(name))
        };
        let doubt = |why: &str, more: StudentSet| Err(Doubt::new(why, members | &more));
        let groups: Vec<_> = members
            .iter()
            .filter_map(|&member| group_of(member))
            .collect();
        let group = match representative {
            Some(student) => match group_of(student) {
                Some(group) => group,
                None => {
                    return doubt(
                        "its id is not that of a member of the group",
                        [student].into(),
                    );
                }
            },
            None if !self.roster.called(name).is_subset(members) => {
                return doubt(
                    "both a group and a student have its name",
                    self.roster.called(name),
                );
            }
            None if groups.iter().all(|group| is_same_group(group, groups[0])) => groups[0],
            None => return doubt("its name fits more than one group", StudentSet::new()),
        };
        let is_in_another_section = |other: &&Membership| {
            let sections = other.section.as_deref().zip(group.section.as_deref());
            is_same_group(other, group) && sections.is_some_and(|(a, b)| joined(a) != joined(b))
        };
        if group.group_id.is_none() && groups.iter().any(is_in_another_section) {
            let why = "several sections have a group of this name; add a `group id` column";
            return doubt(why, StudentSet::new());
        }
        let is_member =
            |&student: &usize| group_of(student).is_some_and(|other| is_same_group(other, group));
        Ok(Credit {
            students: members.iter().copied().filter(is_member).collect(),
            group: Some(group.name.clone()),
            is_by_id: representative.is_some(),
            ..Credit::default()
        })
    }

    /// Whether `name` fits the holder of the id beside it. If not, it may be a group's.
    fn may_be_called(&self, student: usize, name: &str, site: CourseSite) -> bool {
        let entry = &self.roster.entries[student];
        let letters = joined(name);
        let is_blind = entry
            .participant
            .as_ref()
            .is_some_and(|participant| participant.title == letters);
        if is_blind || !is_named(entry) {
            return is_blind || site == CourseSite::Canvas || self.are_all_participants;
        }
        match site {
            // Moodle may put a login or a group in front.
            CourseSite::Moodle => self.roster.named_in(name, false).contains(&student),
            // Canvas runs the words together, in the order that it sorts by.
            CourseSite::Canvas => {
                let called = self.roster.called(name);
                let has_every_word = words(&entry.student.name)
                    .iter()
                    .all(|word| letters.contains(word));
                called.contains(&student) || called.is_empty() && has_every_word
            }
        }
    }

    fn under_another_name(&self, holder: usize, name: &str, site: CourseSite) -> Doubt {
        let called = self.roster.called(name);
        if !called.is_empty() {
            let candidates = called.into_iter().chain([holder]);
            return Doubt::new(
                "its name and its id point to different students",
                candidates,
            );
        }
        let why = "its name is not on the roster; if it is a group's, add a `group` column";
        // A group's id in Moodle says nothing about its members.
        Doubt::new(why, (site == CourseSite::Canvas).then_some(holder))
    }

    fn find_by_name(&self, name: &str, site: CourseSite, id: &str) -> Match {
        let parsed = self.roster.read(name);
        let mentions = Vec::from_iter(&parsed.mentions);
        let mut holders = self.roster.called(name);
        holders.retain(|&student| self.has_id(student, site, id) == Some(true));
        if let [student] = Vec::from_iter(holders)[..] {
            return Ok(Credit::by_id(student));
        }
        let student = only_student(&mentions, &parsed, self.roster)?;
        // The site wrote this name, so every word of it is a person's or a group's.
        let has = |kind| mentions.iter().any(|mention| mention.kind == kind);
        let is_whole = parsed.words_outside(&mentions).is_empty() && has(MentionKind::Name);
        let is_sure = has(MentionKind::LongNumber)
            && (has(MentionKind::Name) || !is_named(&self.roster.entries[student]));
        if !is_whole && !is_sure {
            return Err(Doubt::new("its name is not quite a student's", [student]));
        }
        if self.has_id(student, site, id) == Some(false) {
            let source = match site {
                CourseSite::Canvas => "the roster",
                CourseSite::Moodle => "the worksheet, which must be this assignment's",
            };
            let why = format!(
                "its id {} is not the student's on {source}",
                text::inline(id)
            );
            return Err(Doubt::new(why, [student]));
        }
        Ok(Credit::to(student))
    }
}

/// Tells apart groups that have one name in an export, such as `Team 1-1` and `Team 11`.
fn is_same_group(a: &Membership, b: &Membership) -> bool {
    loose_spelling(&a.name) == loose_spelling(&b.name) && a.group_id == b.group_id
}

/// A group's name without case or spaces, which people change when they retype it.
fn loose_spelling(name: &str) -> String {
    name.to_lowercase().split_whitespace().collect()
}
