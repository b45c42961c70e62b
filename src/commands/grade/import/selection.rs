//! Picks the program to judge among a student's files, and records in their row which files were
//! used.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::doubts::{weigh_left_out_helper, weigh_owner, weigh_replaced_helper};
use super::other_problems::ProblemNames;
use super::program_names::{
    is_in_leftover_place, is_leftover, is_named_as_newer, is_outside, is_revision_of, is_scaffold,
    is_set_aside, names_no_task, qualifies_problem_name,
};
use super::rival_helpers::RivalHelpers;
use super::spares;
use super::student_files::StudentFiles;
use super::unreadable::why_no_source;
use super::upload::StudentUpload;
use super::words::{is_work_word, joined, says_late};
use crate::judge::outcome::{GradeRow, RowResult, RowStatus};
use crate::program::{self, Assembly, SavedFile, Source, SourceOptions, list_names};
use crate::support::text;

const MAX_REFUSALS_SHOWN: usize = 3;
const MAX_LEFTOVER_HELPERS: usize = 20;

pub struct Selector<'a> {
    pub source_options: SourceOptions<'a>,
    pub problems: ProblemNames<'a>,
    /// Files that the program may use, and that are not the program even if they could start one.
    pub helpers: &'a [PathBuf],
}

/// A row's status and reason, where it has no program.
pub(super) type NoProgram = (RowStatus, String);

impl Selector<'_> {
    pub fn find_program(&self, uploads: &[&StudentUpload], row: &mut GradeRow) -> Option<Source> {
        let first = uploads.first()?;
        let student = row.student.as_deref().unwrap_or_default();
        let is_asked_for = |file: &Path| self.is_asked_for(&text::name(file));
        let parts = uploads.iter().flat_map(|upload| &upload.parts);
        let has_asked_file = parts
            .flat_map(|part| &part.contents.files)
            .any(|file| is_asked_for(&file.name));
        let work = StudentFiles::gather(uploads, self.source_options, |upload, file| {
            self.other_problem(upload, file, student).is_some()
                || self.is_helper(file)
                || has_asked_file && !is_asked_for(file)
        });
        let found = if first.looks_like_class && row.student.is_none() {
            let why =
                "it seems to hold several students' work; to grade them, name it as a path too";
            Err((RowStatus::SeveralPrograms, why.into()))
        } else {
            self.assemble(first, &work, row)
        };
        let files = found.iter().flat_map(|source| &source.files);
        let used: Vec<_> = files.flat_map(|file| &file.real_name).collect();
        let all = work.contents.files.iter().map(|file| &file.name);
        let unused = all
            .chain(&work.contents.ignored)
            .filter(|name| !used.contains(name));
        let mut unused: Vec<_> = unused.cloned().collect();
        let superseded = work.superseded_names();
        if !superseded.is_empty() {
            let names = list_names(&superseded);
            row.notes
                .push(format!("not counted, as of another attempt: {names}"));
        }
        unused.extend(superseded);
        let origins: Vec<_> = used
            .iter()
            .filter_map(|name| work.origins.get(*name))
            .collect();
        row.late = match origins[..] {
            [] => work.is_late,
            _ => origins.iter().any(|(_, part)| part.is_late),
        };
        row.is_outside_export = origins.iter().any(|(upload, _)| upload.export.is_none());
        row.is_called_late = origins.iter().any(|(upload, _)| upload.is_called_late())
            || row.is_outside_export && used.iter().any(|file| self.is_called_late(file));
        row.files = used.into_iter().map(text::name).collect();
        row.unused_files = unused.iter().map(text::name).collect();
        if let Ok(source) = &found {
            self.list_spares(&work, source, row);
        }

        let mut refusals = work.contents.refusals.iter().map(|why| why.in_one_line());
        let (status, why) = match &found {
            Ok(_) => (RowStatus::Judged, String::new()),
            Err((RowStatus::NoSource, why)) => match refusals.next() {
                Some(refusal) => (RowStatus::Refused, refusal),
                None => (RowStatus::NoSource, why.clone()),
            },
            Err(reason) => reason.clone(),
        };
        row.notes.extend(refusals.take(MAX_REFUSALS_SHOWN));
        let judged = origins.first().map_or(*first, |(upload, _)| upload);
        row.outcome = RowResult::unjudged(text::inline(&judged.name), status, why);
        found.ok()
    }

    fn assemble(
        &self,
        upload: &StudentUpload,
        work: &StudentFiles,
        row: &mut GradeRow,
    ) -> Result<Source, NoProgram> {
        let (mut files, only_start) = self.without_other_problems(work, row)?;
        let only_start = only_start.or_else(|| self.only_start_beside_helpers(&files));
        let source_options = SourceOptions {
            entry: self.source_options.entry.or(only_start.as_deref()),
            ..self.source_options
        };
        let (assembly, rival_helpers) =
            assemble_without_leftovers(upload, &mut files, source_options, row)?;
        match assembly {
            Assembly::Program {
                source,
                mut other_programs,
                mut runners_up,
                without_problem_name,
            } => {
                let entry = source.entry().real_name.clone().unwrap_or_default();
                // Each rival then defines the problem's function.
                let is_called = source_options.function.is_some();
                // A good name does not show that a program is the newest, or that the others are
                // the same student's. Only a rival that is named after another task is ruled out.
                let could_be_for_this_problem = |rival: &PathBuf| {
                    is_called
                        || is_in_leftover_place(&entry, rival, source_options.problem_names)
                        || is_set_aside(&entry, rival, source_options.problem_names, row)
                        || names_no_task(rival, row)
                };
                runners_up.extend(
                    without_problem_name
                        .into_iter()
                        .filter(could_be_for_this_problem),
                );
                runners_up.retain(|rival| {
                    is_called && !is_leftover(rival)
                        || work.may_replace(rival, &entry)
                        || is_outside(rival, &entry)
                        || !is_called && !source.reads_input()
                        || is_revision_of(rival, &entry)
                        || is_named_as_newer(rival, &entry, row)
                        || is_leftover(&entry)
                        || !is_leftover(rival)
                            && qualifies_problem_name(&entry, source_options.problem_names, row)
                });
                if !runners_up.is_empty() {
                    runners_up.insert(0, entry);
                    return Err(several_programs(&runners_up, row));
                }
                weigh_owner(&entry, row)?;
                self.weigh_stray_helper(work, &source, &entry, row)?;
                if let Some(RivalHelpers { helper, rival }) = rival_helpers {
                    row.notes.push("keep only the version that counts".into());
                    let why = format!(
                        "{} may be a newer version of {}",
                        text::name(rival),
                        text::name(helper)
                    );
                    return Err((RowStatus::SeveralPrograms, why));
                }
                self.weigh_superseded(work, &entry, row)?;
                self.weigh_unreadable(work, &source, &entry, row)?;
                weigh_replaced_helper(work, &source, row);
                other_programs.retain(|name| !self.is_helper(name));
                self.note_choice(&text::name(entry), &other_programs, row);
                Ok(source)
            }
            Assembly::SeveralPrograms(names) => Err(several_programs(&names, row)),
            Assembly::NoSource => {
                let names = files.into_iter().map(|file| file.name);
                let names: Vec<_> = names.chain(work.contents.ignored.iter().cloned()).collect();
                Err((RowStatus::NoSource, why_no_source(&names)))
            }
        }
    }

    /// Lists the student's other programs, unless the teacher chose this one.
    fn list_spares(&self, work: &StudentFiles, source: &Source, row: &mut GradeRow) {
        let entry = source.entry().real_name.clone().unwrap_or_default();
        let files = work.contents.files.iter().chain(work.maybe_current(&entry));
        row.all_files = files.cloned().collect();
        if self.is_asked_for(&text::name(&entry)) {
            return;
        }
        for file in &*Arc::clone(&row.all_files) {
            if file.name != entry && !self.is_helper(&file.name) {
                let settling = (
                    RowStatus::SeveralPrograms,
                    vec!["choose with --entry".into()],
                );
                spares::add(row, file, self.source_options, settling);
            }
        }
    }

    /// The `late` of `late_fees.py` may be the problem's.
    fn is_called_late(&self, file: &Path) -> bool {
        says_late(&text::name(file)) && !self.problems.current.iter().any(|name| says_late(name))
    }

    fn is_helper(&self, file: &Path) -> bool {
        self.helpers.iter().any(|helper| helper == file)
    }

    fn only_start_beside_helpers(&self, files: &[SavedFile]) -> Option<String> {
        self.helpers.first()?;
        let starts = Source::starts(files, self.source_options)?.into_iter();
        let starts = Vec::from_iter(starts.filter(|start| !self.is_helper(&start.name)));
        (starts.len() == 1).then(|| text::name(&starts[0].name))
    }

    fn note_choice(&self, entry: &str, other_programs: &[PathBuf], row: &mut GradeRow) {
        if !other_programs.is_empty() {
            let others = list_names(other_programs);
            row.notes.push(format!("judged {entry}, and not {others}"));
        }
        if let Some(wanted) = self
            .source_options
            .entry
            .filter(|_| !self.is_asked_for(entry))
        {
            let wanted = text::inline(wanted);
            row.notes.push(format!(
                "no program has `{wanted}` in its path; judged {entry}"
            ));
        }
    }

    /// Whether a program's path says that it is the one for this problem.
    pub(super) fn is_certain(&self, file: &Path) -> bool {
        self.is_asked_for(&text::name(file))
            || self.problems.names_current(file) && !is_leftover(file)
    }

    pub(super) fn is_asked_for(&self, path: &str) -> bool {
        let wanted = self.source_options.entry.map(str::to_lowercase);
        wanted.is_some_and(|wanted| path.to_lowercase().contains(&wanted))
    }

    /// The other problem that a file of this upload is named after, unless `--entry` asks for it.
    fn other_problem(&self, upload: &StudentUpload, file: &Path, student: &str) -> Option<&String> {
        let folder = if upload.export.is_none() {
            &upload.owner
        } else {
            ""
        };
        let path = Path::new(folder).join(file.with_file_name(program::stem(file)));
        let is_asked_for = self.is_asked_for(&text::name(Path::new(folder).join(file)));
        self.problems
            .other_in(&path, student)
            .filter(|_| !is_asked_for)
    }

    /// The files without the programs that are named after other problems. If one program is left, its
    /// name comes too, so that a module of a dropped one is not taken for a program.
    fn without_other_problems(
        &self,
        work: &StudentFiles,
        row: &mut GradeRow,
    ) -> Result<(Vec<SavedFile>, Option<String>), NoProgram> {
        let mut files = work.contents.files.clone();
        let student = row.student.clone().unwrap_or_default();
        let other_problem = |file: &Path| {
            let (upload, _) = work.origins.get(file)?;
            self.other_problem(upload, file, &student)
        };
        if self.problems.others.is_empty()
            || !files.iter().any(|file| other_problem(&file.name).is_some())
        {
            return Ok((files, None));
        }
        let starts = Source::starts(&files, self.source_options).unwrap_or_default();
        let starts = starts.into_iter().map(|start| start.name);
        let (foreign, relevant): (Vec<_>, Vec<_>) =
            starts.partition(|name| other_problem(name).is_some());
        let Some(problem) = foreign.first().and_then(|name| other_problem(name)) else {
            return Ok((files, None));
        };
        if relevant.is_empty() {
            let path = text::name(&foreign[0]).replace('\'', r"'\''");
            row.notes
                .push(format!("to judge it all the same, pass --entry '{path}'"));
            let why = format!(
                "nothing was handed in for this problem: {} is named after {problem}",
                text::name(&foreign[0])
            );
            return Err((RowStatus::Missing, why));
        }
        if !relevant.iter().any(|name| self.is_certain(name)) {
            // `final.py` may be the final version of this program, and not the problem `final`.
            let is_ambiguous = |name: &&PathBuf| {
                other_problem(name).is_some_and(|problem| is_work_word(&joined(problem)))
            };
            let rivals = Vec::from_iter(foreign.iter().filter(is_ambiguous).cloned());
            if !rivals.is_empty() {
                return Err(several_programs(&[relevant, rivals].concat(), row));
            }
            let names = list_names(&foreign);
            row.notes.push(format!(
                "not judged, as named after another problem: {names}"
            ));
        }
        // The one program that is left may use a class from another problem's file.
        let own = files.iter().find(|file| relevant == [file.name.clone()]);
        let (code, declared) = own
            .map(|own| (own.lossy_text(), self.source_options.classes_in(own)))
            .unwrap_or_default();
        let is_borrowed = |file: &SavedFile| {
            let classes = self.source_options.classes_in(file);
            classes
                .iter()
                .any(|class| code.contains(class) && !declared.contains(class))
        };
        files.retain(|file| !foreign.contains(&file.name) || is_borrowed(file));
        Ok((
            files,
            (relevant.len() == 1).then(|| text::name(&relevant[0])),
        ))
    }
}

pub(super) fn several_programs(names: &[PathBuf], row: &mut GradeRow) -> NoProgram {
    let help = "choose with --entry; if these are several students' programs, see --one-per";
    row.notes.push(help.into());
    let why = format!("{} could each be the program", list_names(names));
    (RowStatus::SeveralPrograms, why)
}

/// Assembles the program without the old copies of its helpers, which it takes out of `files`. Also
/// returns two versions of a helper of which neither is known to be the old one.
fn assemble_without_leftovers(
    upload: &StudentUpload,
    files: &mut Vec<SavedFile>,
    source_options: SourceOptions,
    row: &mut GradeRow,
) -> Result<(Assembly, Option<RivalHelpers>), NoProgram> {
    let mut removed = 0;
    loop {
        let assembly = Source::assemble(Path::new(&upload.name), files, source_options);
        let assembly = assembly.map_err(|error| (RowStatus::Refused, error.message))?;
        let rivals = match &assembly {
            Assembly::Program { source, .. } => RivalHelpers::find(files, source, source_options),
            _ => None,
        };
        match rivals
            .as_ref()
            .and_then(|rivals| rivals.leftover(files, source_options.problem_names))
        {
            Some(leftover) if removed < MAX_LEFTOVER_HELPERS => {
                if is_scaffold(leftover) {
                    weigh_left_out_helper(leftover, row);
                }
                files.retain(|file| file.name != *leftover)
            }
            _ => return Ok((assembly, rivals)),
        }
        removed += 1;
    }
}
