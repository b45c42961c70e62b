//! Shares out one student's files among the problems of a homework.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use super::misnamed::mention_where_missing;
use super::names::HomeworkNames;
use crate::commands::grade::import::other_problems::ProblemNames;
use crate::commands::grade::import::rows::PendingRow;
use crate::commands::grade::import::selection::Selector;
use crate::commands::grade::import::shape::is_boilerplate;
use crate::commands::grade::import::tree::{Contents, composed};
use crate::commands::grade::import::unreadable::why_no_source;
use crate::commands::grade::import::upload::{StudentUpload, UploadPart};
use crate::commands::grade::import::words::words;
use crate::commands::grade::import::{attempts, spares};
use crate::contest::{Contest, Reference};
use crate::judge::outcome::{GradeRow, RowResult, RowStatus};
use crate::problem::Problem;
use crate::program::{SavedFile, Source, SourceOptions, list_names};
use crate::support::text;

pub struct FileSorter<'a> {
    pub(super) contest: &'a Contest,
    pub(super) problems: &'a [Problem],
    pub(super) names: &'a HomeworkNames,
    pub(super) source_options: SourceOptions<'a>,
    /// The entries of the contest file's `[files]`, and whether a file has matched each.
    settled: HashMap<String, (Option<usize>, AtomicBool)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attribution {
    Problem(usize),
    /// Its name says nothing: it is a helper, or it is misnamed.
    Unknown,
    LeftOut,
}

#[derive(Clone, Copy)]
pub(super) struct SortedFile<'a> {
    pub(super) upload: &'a StudentUpload,
    pub(super) part: &'a UploadPart,
    pub(super) file: &'a SavedFile,
    pub(super) attribution: Attribution,
}

/// The name of a file in `[files]`.
pub(super) fn key_of(upload: &StudentUpload, file: &Path) -> String {
    let name = text::name(file);
    let key = text::inline(upload.key());
    if upload.export.is_none() && key.rsplit('/').next() == Some(&name) {
        key
    } else {
        format!("{key}/{name}")
    }
}

impl<'a> FileSorter<'a> {
    pub fn new(
        contest: &'a Contest,
        problems: &'a [Problem],
        names: &'a HomeworkNames,
        source_options: SourceOptions<'a>,
    ) -> Self {
        let entries = contest.files.iter();
        let settled = entries
            .map(|(file, problem)| (composed(&file.text), (*problem, AtomicBool::default())));
        Self {
            contest,
            problems,
            names,
            source_options,
            settled: settled.collect(),
        }
    }

    pub fn unused_entries(&self) -> impl Iterator<Item = &Reference> {
        let entries = self.contest.files.iter().map(|(file, _)| file);
        entries.filter(|file| {
            !self.settled[&composed(&file.text)]
                .1
                .load(Ordering::Relaxed)
        })
    }

    pub(super) fn is_settled(&self, sorted: &SortedFile) -> bool {
        self.settled
            .contains_key(&key_of(sorted.upload, &sorted.file.name))
    }

    fn attribution(
        &self,
        upload: &StudentUpload,
        file: &Path,
        neighbours: &[&Path],
        student: &[String],
    ) -> Attribution {
        if let Some((problem, is_used)) = self.settled.get(&key_of(upload, file)) {
            is_used.store(true, Ordering::Relaxed);
            return problem.map_or(Attribution::LeftOut, Attribution::Problem);
        }
        let outer = if upload.export.is_none() {
            &upload.owner
        } else {
            ""
        };
        let is_other_work = self
            .names
            .names_other_homework(&format!("{outer}/{}", text::name(file)));
        let named = match upload.problem {
            _ if is_other_work => None,
            Some(problem) if self.names.contradicts(file, problem, student) => None,
            Some(problem) => Some(problem),
            None => self.names.of_file(outer, file, neighbours, student),
        };
        // `a.out` is not the answer to problem A.
        let is_made = file
            .file_name()
            .is_some_and(|name| is_boilerplate(&text::name(name)));
        match named {
            Some(problem) if !is_made || self.source_options.is_code(file) => {
                Attribution::Problem(problem)
            }
            _ => Attribution::Unknown,
        }
    }

    /// The student's row for each problem, with the program to judge if there is one.
    pub fn rows_of(&self, pending: &PendingRow) -> Vec<(GradeRow, Option<Source>)> {
        let mut rows = self.sort(&pending.uploads, pending.row());
        for uploads in attempts::earlier(&pending.uploads) {
            let earlier = self.sort(&Vec::from_iter(&uploads), pending.row());
            let mut parts = uploads.iter().flat_map(|upload| &upload.parts);
            let is_on_time = parts.all(|part| !part.is_late);
            for ((row, _), mut attempt) in rows.iter_mut().zip(earlier) {
                // Late work may be on-time work again, under its right name.
                let may_be_resent = row.late && is_on_time;
                if !may_be_resent {
                    attempt.0.spares.clear();
                }
                if !attempt.0.has_no_program()
                    || !attempt.0.spares.is_empty()
                    || may_be_resent && attempt.0.status() == RowStatus::NoSource
                {
                    row.earlier_attempts.push(attempt);
                }
            }
        }
        rows
    }

    fn sort(&self, uploads: &[&StudentUpload], row: GradeRow) -> Vec<(GradeRow, Option<Source>)> {
        let student = Vec::from_iter(
            row.student
                .iter()
                .chain(&row.id)
                .flat_map(|text| words(text)),
        );
        let mut files = Vec::new();
        for &upload in uploads {
            for part in &upload.parts {
                let neighbours = Vec::from_iter(part.contents.files.iter().map(|file| &*file.name));
                files.extend(part.contents.files.iter().map(|file| SortedFile {
                    upload,
                    part,
                    file,
                    attribution: self.attribution(upload, &file.name, &neighbours, &student),
                }));
            }
        }
        files.retain(|sorted| sorted.attribution != Attribution::LeftOut);
        let find = |problem| {
            let files = self.with_definitions_for(problem, &files);
            self.find_program(problem, uploads, &files, &student, row.clone())
        };
        let mut rows = Vec::from_iter((0..self.problems.len()).map(find));
        self.show_misnamed(&files, &mut rows);
        self.show_hidden_work(&files, &mut rows);
        self.list_spares(&files, &mut rows);
        let parts = uploads.iter().flat_map(|upload| &upload.parts);
        let unread = Vec::from_iter(parts.clone().flat_map(|part| part.contents.ignored.clone()));
        self.show_buried_sources(parts.flat_map(|part| &part.contents.buried), &mut rows);
        self.show_hidden_sources(&unread, &mut rows);
        mention_where_missing(&mut rows, "not read, as hidden or made by a tool:", &unread);
        let has_nothing = |(row, _): &(GradeRow, _)| row.status() == RowStatus::Missing;
        if !uploads.is_empty() && rows.iter().all(has_nothing) {
            let names = Vec::from_iter(files.iter().map(|sorted| sorted.file.name.clone()));
            for (row, _) in &mut rows {
                let name = row.name().to_owned();
                row.outcome = RowResult::unjudged(name, RowStatus::NoSource, why_no_source(&names));
            }
        }
        rows
    }

    /// Gives a problem the files that define its function, since one file may define those of several.
    /// Another problem's file counts only if no other does.
    fn with_definitions_for<'f>(
        &self,
        problem: usize,
        files: &[SortedFile<'f>],
    ) -> Vec<SortedFile<'f>> {
        let own = Attribution::Problem(problem);
        let defines = |sorted: &SortedFile| {
            let function = self.problems[problem].function.as_ref();
            function.is_some_and(|function| {
                self.source_options.is_code(&sorted.file.name)
                    && function.is_defined_in(&sorted.file.lossy_text())
            })
        };
        let is_free =
            |sorted: &SortedFile| [own, Attribution::Unknown].contains(&sorted.attribution);
        let has_its_own = files
            .iter()
            .any(|sorted| is_free(sorted) && defines(sorted));
        let mut files = files.to_vec();
        for sorted in files
            .iter_mut()
            .filter(|sorted| (is_free(sorted) || !has_its_own) && defines(sorted))
        {
            sorted.attribution = own;
        }
        files
    }

    fn find_program(
        &self,
        problem: usize,
        uploads: &[&StudentUpload],
        files: &[SortedFile],
        student: &[String],
        mut row: GradeRow,
    ) -> (GradeRow, Option<Source>) {
        let (mut own, replaced) = self.files_for(problem, files);
        own.retain(|sorted| !replaced.contains(&sorted.file.name));
        let contents_of = |upload: &StudentUpload, part: &UploadPart| {
            let in_part = own.iter().filter(|sorted| std::ptr::eq(sorted.part, part));
            let mut refusals = part.contents.refusals.clone();
            // A zip that cannot be opened may hold any problem that has no other file.
            refusals.retain(|why| {
                let name = Path::new(why.file.as_deref().unwrap_or_default());
                match self.attribution(
                    upload,
                    name.file_name().unwrap_or_default().as_ref(),
                    &[],
                    student,
                ) {
                    Attribution::Unknown => own.is_empty(),
                    named => named == Attribution::Problem(problem),
                }
            });
            Contents {
                files: in_part.map(|sorted| sorted.file.clone()).collect(),
                refusals,
                ..Contents::default()
            }
        };
        let uploads = uploads
            .iter()
            .filter_map(|upload| upload.narrowed(|part| contents_of(upload, part)));
        let uploads = Vec::from_iter(uploads);
        let names = self.problems[problem].names();
        let helpers = own
            .iter()
            .filter(|sorted| sorted.attribution != Attribution::Problem(problem));
        let helpers = Vec::from_iter(helpers.map(|sorted| sorted.file.name.clone()));
        let selector = Selector {
            helpers: &helpers,
            source_options: SourceOptions {
                problem_names: &names,
                function: self.problems[problem].function.as_ref(),
                ..self.source_options
            },
            problems: ProblemNames {
                current: &names,
                others: &[],
            },
        };
        let name = row.name().to_owned();
        let source = selector.find_program(&Vec::from_iter(&uploads), &mut row);
        // Without a roster, the name is all that says whose row this is.
        if let RowResult::Unjudged { name: shown, .. } = &mut row.outcome
            && row.student.is_none()
        {
            *shown = name;
        }
        if !replaced.is_empty() {
            row.notes.push(format!(
                "not judged, as replaced: {}",
                list_names(&replaced)
            ));
            row.unused_files.extend(replaced.iter().map(text::name));
        }
        // A browser also adds `-1` to a second download of the starter code.
        for sorted in files
            .iter()
            .filter(|sorted| replaced.contains(&sorted.file.name))
        {
            let settling = vec!["remove the version that does not count".into()];
            spares::add(
                &mut row,
                sorted.file,
                self.source_options,
                (RowStatus::SeveralPrograms, settling),
            );
        }
        (row, source)
    }

    pub(super) fn starts<'f>(
        &self,
        files: impl Iterator<Item = &'f SortedFile<'f>>,
    ) -> HashSet<PathBuf> {
        let files = Vec::from_iter(files.map(|sorted| sorted.file.clone()));
        let starts = Source::starts(&files, self.source_options).unwrap_or_default();
        starts.into_iter().map(|start| start.name).collect()
    }
}
