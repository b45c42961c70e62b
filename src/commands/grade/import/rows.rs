//! Turns the uploads and the roster into rows that are ready to be judged.

use std::collections::{HashMap, HashSet};

use super::exports::CourseSite;
use super::matching::{Credit, Doubt, Match, MisfiledEntries, References, RosterIndex, signatures};
use super::roster::RosterEntry;
use super::selection::Selector;
use super::unreadable::is_online_text;
use super::upload::StudentUpload;
use super::words::says_late;
use crate::judge::outcome::{CandidateStudent, GradeRow, RivalFiles, RowResult, RowStatus};
use crate::program::{SavedFile, Source, SourceOptions};
use crate::support::{parallel, text};

/// How many students are listed for an upload in doubt, and how many such uploads for a student.
const MAX_CANDIDATES: usize = 5;

/// A row, and the uploads whose program it is to show.
pub struct PendingRow<'a> {
    row: GradeRow,
    pub uploads: Vec<&'a StudentUpload>,
    /// Whether this is an upload that could be any student's, as with a mistyped id.
    pub is_anybodys: bool,
}

fn missing(name: &str) -> GradeRow {
    let why = "nothing was handed in".into();
    GradeRow::new(RowResult::unjudged(
        text::inline(name),
        RowStatus::Missing,
        why,
    ))
}

impl<'a> PendingRow<'a> {
    /// An upload in a row of its own.
    pub fn of_upload(upload: &'a StudentUpload) -> Self {
        Self::named(&upload.name, upload)
    }

    /// The row of a student whose name was worked out from their uploads. It names their feedback file too,
    /// since an upload may be called just `q1`.
    pub fn of_owner(name: &str, upload: &'a StudentUpload) -> Self {
        let mut pending = Self::named(name, upload);
        if upload.export.is_none() {
            pending.row.uploads.push(name.to_owned());
        }
        pending
    }

    fn named(name: &str, upload: &'a StudentUpload) -> Self {
        let mut row = missing(name);
        row.id = upload.site_id().map(text::inline);
        Self {
            row,
            uploads: vec![upload],
            is_anybodys: false,
        }
    }

    fn of_student(entry: &RosterEntry) -> Self {
        let mut row = missing(&entry.student.name);
        row.student = Some(text::inline(&entry.student.name));
        row.id = entry.student.ids.first().map(text::inline);
        row.other_ids = entry.student.ids.iter().skip(1).map(text::inline).collect();
        row.roster_line = Some(entry.line);
        row.handed_in.clone_from(&entry.handed_in);
        row.due.clone_from(&entry.due);
        row.late_in_moodle = entry.late_in_moodle;
        if entry.is_draft_in_moodle {
            row.notes
                .push("Moodle has this as a draft, which was not submitted".into());
        }
        row.moodle_id = entry
            .participant
            .as_ref()
            .map(|participant| participant.number.clone());
        Self {
            row,
            uploads: Vec::new(),
            is_anybodys: false,
        }
    }

    fn may_have_more(&mut self, note: String) {
        self.row.may_have_more = true;
        if self.row.notes.len() < MAX_CANDIDATES {
            self.row.notes.push(note);
        }
    }

    fn add_upload(&mut self, upload: &'a StudentUpload, credit: &Credit, roster: &RosterIndex) {
        let row = &mut self.row;
        let lines = credit.students.iter().map(|&one| roster.entries[one].line);
        let partners = lines.filter(|&line| Some(line) != row.roster_line);
        row.partners.extend(partners);
        row.group = row.group.take().or(credit.group.as_ref().map(text::inline));
        self.uploads.push(upload);
    }

    /// The worksheet may have a text that the export lacks. One that the export has is weighed as a file.
    fn doubt_for_typed_work(&mut self) {
        let parts = self.uploads.iter().flat_map(|upload| &upload.parts);
        let mut files = parts.flat_map(|part| &part.contents.files);
        if files.any(|file| is_online_text(&file.name)) {
            return;
        }
        let note = "the worksheet's \"Online text\" may be a program: save it as a file, or clear the cell";
        self.may_have_more(note.into());
        self.row.rivals = Some(RivalFiles {
            status: RowStatus::SeveralPrograms,
            why: "the text that was typed into Moodle may be the program".into(),
            names: Vec::new(),
            notes: Vec::new(),
        });
    }

    /// Whether the paths of some files say that they are late, and those of others do not.
    fn is_partly_called_late(&self) -> bool {
        let mut are_late = HashSet::new();
        for upload in self.uploads.iter().filter(|upload| upload.export.is_none()) {
            let is_called_late = upload.is_called_late();
            for file in upload.parts.iter().flat_map(|part| &part.contents.files) {
                are_late.insert(is_called_late || says_late(&text::name(&file.name)));
            }
        }
        are_late.len() > 1
    }

    /// Whether one download or folder has a file of this student's that another lacks. Canvas's files
    /// that are on time need no time, and do not count.
    fn came_apart(&self, in_export: bool) -> bool {
        let mut downloads = HashMap::<_, Vec<_>>::new();
        let uploads = self
            .uploads
            .iter()
            .filter(|upload| upload.export.is_some() == in_export);
        let parts = uploads.flat_map(|upload| &upload.parts);
        for part in parts.filter(|part| part.is_late || part.attachment.is_none()) {
            downloads
                .entry(part.download)
                .or_default()
                .extend(&part.contents.files);
        }
        let is_in_all = |file: &SavedFile| {
            downloads
                .values()
                .all(|files| files.iter().any(|other| other.is_same_as(file)))
        };
        downloads.len() > 1 && !downloads.values().flatten().all(|file| is_in_all(file))
    }

    /// The row, with what its uploads say about it.
    pub fn row(&self) -> GradeRow {
        let mut row = self.row.clone();
        row.delivery.in_several_exports = self.came_apart(true);
        row.delivery.in_several_folders = self.came_apart(false) || self.is_partly_called_late();
        let parts = self.uploads.iter().flat_map(|upload| &upload.parts);
        let attachments = parts.filter_map(|part| part.attachment);
        row.first_attachment = attachments.clone().min();
        row.attachment = attachments.max();
        for upload in &self.uploads {
            row.uploads.push(upload.stem.clone());
            row.notes.extend(upload.note.map(String::from));
            row.delivery.in_export |= upload.export.is_some();
            row.delivery.outside_export |= upload.export.is_none();
            row.delivery.marked_late |= upload.parts.iter().any(|part| part.is_late);
            if let Some((CourseSite::Moodle, id)) = &upload.export
                && row.group.is_some()
            {
                row.moodle_id = Some(id.clone());
            }
        }
        row
    }
}

/// A row for each student, and then one for each upload that is credited to nobody.
pub fn by_roster<'a>(
    uploads: &'a [StudentUpload],
    matches: Vec<Match>,
    roster: &RosterIndex,
    references: &References,
    source_options: SourceOptions,
) -> Vec<PendingRow<'a>> {
    let mut rows: Vec<_> = roster.entries.iter().map(PendingRow::of_student).collect();
    let misfiled = MisfiledEntries::new(uploads, roster, source_options);
    let signed = signatures::of_others(uploads, &matches, roster, source_options);
    for ((upload, found), signed) in uploads.iter().zip(matches).zip(signed) {
        match found {
            Ok(credit) => {
                for (entry, owner) in misfiled.of(upload, &credit.students) {
                    let shown = text::inline(format!("{}/{entry}", upload.key()));
                    let help = format!("move or rename {entry}");
                    rows[owner].may_have_more(format!("`{shown}` may be this student's"));
                    mark_misfiled(&mut rows, &credit, owner, entry, help);
                }
                for file in signed {
                    let shown = text::inline(upload.key());
                    rows[file.signer].may_have_more(format!(
                        "`{shown}` has this student's name inside; --assign says whose it is"
                    ));
                    rows[file.signer].row.has_misfiled_work = true;
                    for name in file.puts_in_doubt {
                        let help = format!(
                            "its first lines name {}; to say whose it is, pass {}",
                            text::inline(&roster.entries[file.signer].student.name),
                            references.option(upload, None)
                        );
                        mark_misfiled(&mut rows, &credit, file.signer, name, help);
                    }
                }
                note_other_owners(&mut rows, upload, &credit, roster);
                for &student in &credit.students {
                    rows[student].add_upload(upload, &credit, roster);
                }
            }
            Err(doubt) => {
                let note = format!("`{}` may be this student's", text::inline(upload.key()));
                for &student in doubt.candidates.iter().take(MAX_CANDIDATES) {
                    rows[student].may_have_more(note.clone());
                }
                let mut pending = unmatched(upload, &doubt, roster, references);
                if upload.may_hold_code(source_options) {
                    let owners = doubt.candidates.union(&doubt.near_misses);
                    let lines = owners.map(|&owner| roster.entries[owner].line);
                    pending.row.possible_owners = lines.collect();
                }
                rows.push(pending);
            }
        }
    }
    for (pending, entry) in rows.iter_mut().zip(roster.entries) {
        if entry.has_typed_work {
            pending.doubt_for_typed_work();
        }
    }
    rows
}

/// Records that an entry of a credited upload may be the work of `owner`. `help` says how to settle that.
fn mark_misfiled(
    rows: &mut [PendingRow],
    credit: &Credit,
    owner: usize,
    entry: String,
    help: String,
) {
    rows[owner].row.has_misfiled_work = true;
    for &student in &credit.students {
        let entries = &mut rows[student].row.entries_of_others;
        entries.insert(entry.clone(), help.clone());
    }
}

/// Leaves the total open for each student who may share an upload, and is not credited with it.
fn note_other_owners(
    rows: &mut [PendingRow],
    upload: &StudentUpload,
    credit: &Credit,
    roster: &RosterIndex,
) {
    let name = text::inline(upload.key());
    for &partner in &credit.possible_partners {
        rows[partner].may_have_more(format!(
            "`{name}` may be this student's too; --assign can give it to one or both"
        ));
    }
    let listed = credit
        .group
        .iter()
        .flat_map(|group| roster.in_group_list(group));
    for &student in listed.flat_map(|listed| listed.difference(&credit.students)) {
        rows[student].may_have_more(format!(
            "`{name}` may be this student's: if a cell lists several groups, call the column `groups`"
        ));
    }
}

fn unmatched<'a>(
    upload: &'a StudentUpload,
    doubt: &Doubt,
    roster: &RosterIndex,
    references: &References,
) -> PendingRow<'a> {
    let mut pending = PendingRow::of_upload(upload);
    pending.is_anybodys = (doubt.candidates.is_empty() || doubt.may_name_nobody)
        && !doubt.is_settled
        && upload.export.is_none();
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
            option: references.option(upload, Some(entry)),
        });
    }
    if doubt.candidates.is_empty() || doubt.candidates.len() > MAX_CANDIDATES {
        let option = references.option(upload, None);
        row.notes
            .push(format!("to credit it to any student, pass {option}"));
    }
    pending
}

/// The rows in order of name, each with the program to judge if there is one.
pub fn finish(pending: &[PendingRow], selector: &Selector) -> Vec<(GradeRow, Option<Source>)> {
    let mut rows = parallel::map(pending, |pending| {
        let mut row = pending.row();
        let source = selector.find_program(&pending.uploads, &mut row);
        (row, source)
    });
    sort(&mut rows, |(row, _)| row);
    rows
}

pub fn sort<T>(items: &mut [T], row_of: impl Fn(&T) -> &GradeRow) {
    items.sort_by_cached_key(|item| row_of(item).id.clone());
    items.sort_by(|a, b| {
        let [a, b] = [a, b].map(|item| row_of(item).title().to_lowercase());
        text::natural_order(&a, &b)
    });
}
