//! The other files of a student that keep the chosen program from getting a mark.

use std::path::{Path, PathBuf};

use super::program_names::{
    are_numbered_tasks, is_leftover, is_marked_old, is_named_as_newer, names_no_task,
};
use super::selection::{NoProgram, Selector, several_programs};
use super::student_files::StudentFiles;
use super::unreadable::{
    has_other_code, is_hidden_source, is_online_text, is_program_as_text, may_hold_a_program,
    refused_zips,
};
use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus};
use crate::program::{self, SavedFile, Source, list_names};
use crate::support::text;

/// Gives no mark for a program that has another student's name on it, or on its folder.
pub(super) fn weigh_owner(entry: &Path, row: &mut GradeRow) -> Result<(), NoProgram> {
    let mut parts = entry.iter().map(text::name);
    let Some(help) = parts.find_map(|part| row.entries_of_others.get(&part)) else {
        return Ok(());
    };
    row.notes.push(help.clone());
    let why = "the program or its folder has another student's name";
    Err((RowStatus::SeveralPrograms, why.into()))
}

/// Gives no mark to a program that fails, if another version of its helper may be the one that it needs.
pub(super) fn weigh_replaced_helper(work: &StudentFiles, source: &Source, row: &mut GradeRow) {
    let Some(helper) = work.replaced_helper(source) else {
        return;
    };
    row.rivals.get_or_insert(RivalFiles {
        status: RowStatus::SeveralPrograms,
        why: format!(
            "the program fails, and may need {} in place of its later version",
            text::name(helper)
        ),
        names: Vec::new(),
        notes: vec!["put each program in a folder with its own helper".into()],
    });
}

/// Gives no mark to a program that fails without a helper: a student may finish starter code under its own name.
pub(super) fn weigh_left_out_helper(helper: &Path, row: &mut GradeRow) {
    row.rivals.get_or_insert(RivalFiles {
        status: RowStatus::SeveralPrograms,
        why: format!("the program fails, and may need {}", text::name(helper)),
        names: Vec::new(),
        notes: vec!["remove the version of the helper that does not count".into()],
    });
}

impl Selector<'_> {
    /// Gives no mark if a helper was uploaded apart from the program, and could change its result.
    pub(super) fn weigh_stray_helper(
        &self,
        work: &StudentFiles,
        source: &Source,
        entry: &Path,
        row: &mut GradeRow,
    ) -> Result<(), NoProgram> {
        let Some(helper) = work.stray_helper(source, self.source_options) else {
            return Ok(());
        };
        let help = "put the helper that counts beside the program, and remove any other";
        row.notes.push(help.into());
        let why = format!(
            "{} was uploaded apart from {}, and may belong to it",
            text::name(helper),
            text::name(entry)
        );
        Err((RowStatus::SeveralPrograms, why))
    }

    /// Gives no mark if the newest attempt's program may be something else than a new version, such
    /// as a test script or the answer to another question.
    pub(super) fn weigh_superseded(
        &self,
        work: &StudentFiles,
        entry: &Path,
        row: &mut GradeRow,
    ) -> Result<(), NoProgram> {
        let mut earlier = work.superseded_names();
        earlier.retain(|name| self.source_options.language_of(name).is_some());
        let plain_stem = |name: &Path| program::stem(&program::original(name)).to_lowercase();
        if self.is_certain(entry)
            || earlier
                .iter()
                .any(|name| plain_stem(name) == plain_stem(entry))
        {
            return Ok(());
        }
        let student = row.student.as_deref().unwrap_or_default();
        let is_for_this_problem = |name: &PathBuf| self.problems.other_in(name, student).is_none();
        let is_something_else = is_leftover(entry) || !names_no_task(entry, row);
        let is_rival = |name: &PathBuf| {
            is_something_else
                || self.problems.names_current(name)
                || are_numbered_tasks(&plain_stem(name), &plain_stem(entry))
        };
        earlier.retain(|name| is_for_this_problem(name) && is_rival(name));
        if earlier.is_empty() {
            return Ok(());
        }
        row.notes
            .push("choose it with --entry, or remove its upload".into());
        let why = format!(
            "{} may not be a new version of {}",
            text::name(entry),
            list_names(&earlier)
        );
        Err((RowStatus::SeveralPrograms, why))
    }

    /// Gives no mark if the real program may be in a file that juror cannot read: one that came
    /// later or has the better name, or any beside a program that reads no input or that fails.
    pub(super) fn weigh_unreadable(
        &self,
        work: &StudentFiles,
        source: &Source,
        entry: &Path,
        row: &mut GradeRow,
    ) -> Result<(), NoProgram> {
        if self.is_asked_for(&text::name(entry)) {
            return Ok(());
        }
        let may_be_newer = |rival: &Path| {
            work.may_replace(rival, entry)
                || is_named_as_newer(rival, entry, row)
                || is_online_text(rival)
                || !source.reads_input()
        };
        let is_rival_text = |file: &SavedFile| {
            may_be_newer(&file.name) && is_program_as_text(file, source, self.source_options)
        };
        let files = work.contents.files.iter();
        let rivals = files
            .filter(|file| may_hold_a_program(file, self.source_options) || is_rival_text(file));
        let mut rivals = Vec::from_iter(rivals.map(|file| file.name.clone()));
        rivals.extend(refused_zips(&work.contents));
        let is_in_doubt = |rival: &PathBuf| {
            may_be_newer(rival)
                || is_leftover(entry)
                || self.problems.names_current(rival) && !self.is_certain(entry)
        };
        if rivals.iter().any(is_in_doubt) {
            let names = list_names(&rivals);
            row.notes.push(format!("juror cannot read {names}"));
            rivals.insert(0, entry.to_owned());
            return Err(several_programs(&rivals, row));
        }
        let files = work.contents.files.iter();
        let others = files.filter(|file| has_other_code(file, source, self.source_options));
        let mut others = Vec::from_iter(others.map(|file| file.name.clone()));
        others.extend(refused_zips(&work.contents));
        let unread = work.contents.ignored.iter();
        others.extend(
            unread
                .filter(|name| is_hidden_source(name, self.source_options))
                .cloned(),
        );
        let problem_names = self.source_options.problem_names;
        others.retain(|other| {
            !is_marked_old(other, entry, problem_names, row) || !source.reads_input()
        });
        let rivals = (!others.is_empty()).then(|| RivalFiles {
            status: RowStatus::SeveralPrograms,
            why: format!(
                "{} fails, and juror cannot run {}",
                text::name(entry),
                list_names(&others)
            ),
            names: Vec::new(),
            notes: vec!["choose it with --entry, or put the real program in its place".into()],
        });
        row.rivals = rivals.or(row.rivals.take());
        Ok(())
    }
}
