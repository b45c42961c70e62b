//! The files of a student that name no problem, and the marks that they put in doubt.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::sorting::{Attribution, FileSorter, SortedFile, key_of};
use crate::commands::grade::import::program_names::is_leftover;
use crate::commands::grade::import::unreadable::{
    is_code_as_text, is_header_with_main, is_online_text, may_hold_a_program,
};
use crate::commands::grade::import::{documents, spares};
use crate::contest::ScoreRule;
use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus};
use crate::program::{self, Source, list_names};
use crate::support::text;

/// How many misnamed files of one student get a line that settles them.
const MAX_LINES_OFFERED: usize = 5;

/// Names unused files in the row of each problem that the student lacks.
pub(super) fn mention_where_missing(
    rows: &mut [(GradeRow, Option<Source>)],
    remark: &str,
    names: &[PathBuf],
) {
    for (row, _) in rows {
        if row.status() == RowStatus::Missing && !names.is_empty() {
            row.notes.push(format!("{remark} {}", list_names(names)));
            row.unused_files.extend(names.iter().map(text::name));
        }
    }
}

fn settling_line(sorted: &SortedFile, label: &str) -> String {
    let key = toml::Value::from(key_of(sorted.upload, &sorted.file.name));
    format!("if it is for {label}, add under [files]: {key} = \"{label}\"")
}

impl FileSorter<'_> {
    /// Lists for each problem the programs that are not named after it, as when two names are swapped.
    pub(super) fn list_spares(
        &self,
        files: &[SortedFile],
        rows: &mut [(GradeRow, Option<Source>)],
    ) {
        let all = Arc::from_iter(files.iter().map(|sorted| sorted.file.clone()));
        let label = |problem: usize| &self.contest.problems[problem].label;
        for (problem, (row, _)) in rows.iter_mut().enumerate() {
            row.all_files = Arc::clone(&all);
            let has_judged_name = |row: &GradeRow, sorted: &SortedFile| {
                row.files.first() == Some(&text::name(&sorted.file.name))
            };
            // Each problem's own export may have a file of that name.
            let is_judged = |row: &GradeRow, sorted: &SortedFile| {
                sorted.upload.problem.is_none_or(|own| own == problem)
                    && has_judged_name(row, sorted)
            };
            if files
                .iter()
                .any(|sorted| self.is_settled(sorted) && is_judged(row, sorted))
            {
                continue;
            }
            for sorted in files.iter().filter(|sorted| !self.is_settled(sorted)) {
                let named = match sorted.attribution {
                    Attribution::Problem(named) => Some(named),
                    _ => None,
                };
                if named == Some(problem) || is_judged(row, sorted) {
                    continue;
                }
                let meant = [problem].into_iter().chain(named);
                let lines = meant.map(|index| settling_line(sorted, label(index)));
                let lines = if has_judged_name(row, sorted) {
                    vec![
                        "it has one name in two problems' uploads: put each where it belongs"
                            .into(),
                    ]
                } else {
                    lines.collect()
                };
                let settling = (RowStatus::Misnamed, lines);
                spares::add(row, sorted.file, self.source_options, settling);
            }
        }
    }

    /// Gives no mark for a problem that a file which names no problem may be meant for.
    pub(super) fn show_misnamed(
        &self,
        files: &[SortedFile],
        rows: &mut [(GradeRow, Option<Source>)],
    ) {
        let sources = rows.iter().flat_map(|(_, source)| source);
        let used: HashSet<_> = sources
            .flat_map(|source| &source.files)
            .flat_map(|file| &file.real_name)
            .collect();
        let code = LazyCell::new(|| self.code_in(files));
        let is_stray = |sorted: &&SortedFile| {
            let name = &sorted.file.name;
            let may_be_program = self.source_options.language_of(name).is_some()
                || may_hold_a_program(sorted.file, self.source_options)
                || is_online_text(name)
                || is_header_with_main(sorted.file, self.source_options)
                || is_code_as_text(sorted.file, self.source_options)
                || documents::has_program(sorted.file, &code, self.source_options);
            sorted.attribution == Attribution::Unknown && may_be_program && !used.contains(name)
        };
        let strays = Vec::from_iter(files.iter().filter(is_stray));
        if strays.is_empty() {
            let unknown = files.iter().filter(|sorted| {
                sorted.attribution == Attribution::Unknown && !used.contains(&sorted.file.name)
            });
            let names = Vec::from_iter(unknown.map(|sorted| sorted.file.name.clone()));
            mention_where_missing(rows, "no program was found in", &names);
            return;
        }
        let starts = self.starts(files.iter());
        let names = Vec::from_iter(strays.iter().map(|sorted| sorted.file.name.clone()));
        let listed = list_names(&names);
        let verb = if names.len() == 1 { "is" } else { "are" };
        let why = format!("{listed} {verb} not named after one problem");
        let has_stray_program = names.iter().any(|name| starts.contains(name));
        // A module, a test or an old version is no rival of a program that fails.
        let is_rival = |name: &PathBuf| {
            !is_leftover(name)
                && (starts.contains(name) || self.source_options.language_of(name).is_none())
        };
        let has_rival = names.iter().any(is_rival);
        for ((row, source), problem) in rows.iter_mut().zip(&self.contest.problems) {
            let entry = source
                .as_ref()
                .and_then(|source| source.entry().real_name.as_ref());
            // `digits.py` may be a module of `main.py`.
            let is_a_module = entry.is_some_and(|entry| {
                let mentions =
                    |stray: &&SortedFile| stray.file.lossy_text().contains(&program::stem(entry));
                has_stray_program && !starts.contains(entry) && strays.iter().any(mentions)
            });
            let may_be_replaced = self.contest.rule == ScoreRule::Last
                && files.iter().any(|judged| {
                    Some(&judged.file.name) == entry
                        && strays.iter().any(|stray| {
                            is_rival(&stray.file.name)
                                && stray.part.is_of_later_attempt_than(judged.part)
                        })
                });
            let label = &problem.label;
            let settling = strays
                .iter()
                .take(MAX_LINES_OFFERED)
                .map(|stray| settling_line(stray, label));
            let misnamed = RivalFiles {
                status: RowStatus::Misnamed,
                why: why.clone(),
                names: names.iter().map(text::name).collect(),
                notes: settling.collect(),
            };
            if is_a_module || may_be_replaced || row.status() == RowStatus::Missing {
                *source = None;
                row.withhold_for(misnamed);
            } else {
                row.notes.push(format!("not judged: {why}"));
                row.rivals = has_rival.then_some(misnamed).or(row.rivals.take());
            }
        }
    }
}
