//! Signs that a problem which a student seems to lack is inside one of their other files.

use std::path::{Path, PathBuf};

use super::sorting::{Attribution, FileSorter, SortedFile, key_of};
use crate::commands::grade::import::documents;
use crate::commands::grade::import::program_names::is_marked_old;
use crate::commands::grade::import::unreadable::{
    has_code_outside, is_hidden_source, is_other_archive,
};
use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus};
use crate::program::Source;
use crate::program::syntax::TokenKind;
use crate::support::text;

/// A comment such as `# Question 2` names its problem within this many characters.
const MAX_HEADING_LEN: usize = 24;

impl FileSorter<'_> {
    /// Keeps each such problem from counting as 0.
    pub(super) fn show_hidden_work(
        &self,
        files: &[SortedFile],
        rows: &mut [(GradeRow, Option<Source>)],
    ) {
        let rows = rows.iter_mut().map(|(row, _)| row).enumerate();
        for (problem, row) in rows.filter(|(_, row)| row.status() == RowStatus::Missing) {
            let code = self.code_in(files);
            let doubt_about = |sorted: &SortedFile| {
                let (why, note) = self
                    .substitute_for(problem, sorted)
                    .or_else(|| self.part_named_after(problem, sorted))
                    .or_else(|| self.uncalled_program(problem, sorted, &code))
                    .or_else(|| self.unread_code(sorted, &code, row))?;
                let name = text::name(&sorted.file.name);
                Some(RivalFiles {
                    status: RowStatus::Misnamed,
                    why: format!("{name} {why}"),
                    names: vec![name],
                    notes: vec![note],
                })
            };
            let mut open = files.iter().filter(|sorted| !self.is_settled(sorted));
            if let Some(doubt) = open.find_map(doubt_about) {
                row.withhold_for(doubt);
            }
        }
    }

    /// The same for a source whose name starts with a dot. `unread` are the hidden files and folders.
    pub(super) fn show_hidden_sources(
        &self,
        unread: &[PathBuf],
        rows: &mut [(GradeRow, Option<Source>)],
    ) {
        let mut sources = unread
            .iter()
            .filter(|name| is_hidden_source(name, self.source_options));
        let Some(name) = sources.next().map(text::name) else {
            return;
        };
        for (row, _) in rows {
            let doubt = RivalFiles {
                status: RowStatus::Misnamed,
                why: format!("{name} may be the program, and a hidden file is not read"),
                names: vec![name.clone()],
                notes: vec!["rename it or remove it".into()],
            };
            if row.status() == RowStatus::Missing {
                row.withhold_for(doubt);
            } else {
                row.rivals.get_or_insert(doubt);
            }
        }
    }

    /// The same for a source in a tool's folder that is named after the problem. An empty program counts as none.
    pub(super) fn show_buried_sources<'p>(
        &self,
        buried: impl Iterator<Item = &'p PathBuf>,
        rows: &mut [(GradeRow, Option<Source>)],
    ) {
        for path in buried {
            let name = Path::new(path.file_name().unwrap_or_default());
            let named = [name, path].map(|file| self.names.of_file("", file, &[], &[]));
            let Some(problem) = named[0].or(named[1]) else {
                continue;
            };
            let (row, source) = &mut rows[problem];
            let blank = source.take_if(|source| source.entry().text().trim().is_empty());
            if row.status() == RowStatus::Missing || blank.is_some() {
                let name = text::name(path);
                row.withhold_for(RivalFiles {
                    status: RowStatus::Misnamed,
                    why: format!("{name} may be the program, and a tool's folder is not read"),
                    names: vec![name],
                    notes: vec!["move it or remove it".into()],
                });
            }
        }
    }

    pub(super) fn code_in(&self, files: &[SortedFile]) -> Vec<String> {
        let code = files
            .iter()
            .filter(|sorted| self.source_options.is_code(&sorted.file.name));
        code.map(|sorted| sorted.file.lossy_text()).collect()
    }

    /// A function under another name, or inside something else.
    fn substitute_for(&self, problem: usize, sorted: &SortedFile) -> Option<(String, String)> {
        let function = self.problems[problem].function.as_ref()?;
        self.source_options.language_of(&sorted.file.name)?;
        let all = Vec::from_iter(self.problems.iter().flat_map(|problem| &problem.function));
        let why = function.substitute_in(&sorted.file.lossy_text(), &all)?;
        Some((why, "correct the file to grade it".into()))
    }

    /// A class, a function or a heading with the problem's name, in another problem's program.
    fn part_named_after(&self, problem: usize, sorted: &SortedFile) -> Option<(String, String)> {
        let file = sorted.file;
        let language = self.source_options.language_of(&file.name)?;
        // Such a problem is found by its function, and starter code may have a heading for each.
        if self.problems[problem].function.is_some() {
            return None;
        }
        let code = file.lossy_text();
        let tokens = language.syntax.tokens(&code);
        let comments = tokens.filter(|token| token.kind == TokenKind::Comment);
        let headings = comments.map(|token| token.text.chars().take(MAX_HEADING_LEN).collect());
        let mut parts = file
            .all_functions(language)
            .into_iter()
            .chain(self.source_options.classes_in(file))
            .chain(headings);
        parts
            .any(|part| self.names.starts_with_problem(&part, problem))
            .then(|| {
                let note = format!(
                    "give that part a file of its own, or {}",
                    self.settling(sorted)
                );
                ("has a part that is named after this problem".into(), note)
            })
    }

    /// A function that nothing calls, and that may be a whole program: an IDE's project can have only one
    /// `main`. `all_code` has the student's sources.
    fn uncalled_program(
        &self,
        problem: usize,
        sorted: &SortedFile,
        all_code: &[String],
    ) -> Option<(String, String)> {
        let language = self.source_options.language_of(&sorted.file.name)?;
        let code = all_code
            .iter()
            .map(|text| language.syntax.blank(text, &[TokenKind::Comment]));
        let code = String::from_iter(code);
        let tokens = Vec::from_iter(language.syntax.tokens(&code).map(|token| token.text));
        let reads = language.reads.as_ref();
        let reads_input = reads.is_none_or(|reads| reads.is_in(&sorted.file.lossy_text()));
        let may_be_program = |name: &&str| {
            let mut uses = (0..tokens.len()).filter(|&at| tokens[at] == *name);
            let Some(heading) = uses.next() else {
                return false;
            };
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let has_no_parameters = matches!(
                tokens[heading + 1..],
                ["(", ")", ..] | ["(", "void", ")", ..]
            );
            let is_for_problem = self.problems[problem].function.is_none()
                && !name.contains("test")
                && (has_no_parameters && reads_input
                    || self.names.of_folder(name) == Some(problem));
            *name != "main"
                && (is_for_problem || stem.split('_').any(|word| word == "main"))
                && uses.next().is_none()
        };
        let functions = sorted.file.all_functions(language);
        let names = functions.iter().map(|name| name.trim_end_matches(','));
        let name = names.filter(may_be_program).min()?;
        let note = format!(
            "make that a program of its own, or {}",
            self.settling(sorted)
        );
        let why = format!("has `{}`, which may be its program", text::inline(name));
        Some((why, note))
    }

    /// A file that juror cannot run, whatever problem it is named after.
    fn unread_code(
        &self,
        sorted: &SortedFile,
        code: &[String],
        row: &GradeRow,
    ) -> Option<(String, String)> {
        let name = &sorted.file.name;
        let may_have_more = !self.source_options.is_code(name)
            && !is_marked_old(name, Path::new(""), self.source_options.problem_names, row)
            && (sorted.attribution == Attribution::Unknown && documents::is_opaque(sorted.file)
                || is_other_archive(sorted.file, self.source_options)
                || has_code_outside(sorted.file, code, self.source_options));
        may_have_more.then(|| {
            let note = format!("if it does not, {}", self.settling(sorted));
            ("may hold the program, and juror cannot run it".into(), note)
        })
    }

    /// How to say that a file is only for the problem that it names, or for none.
    fn settling(&self, sorted: &SortedFile) -> String {
        let key = toml::Value::from(key_of(sorted.upload, &sorted.file.name));
        let label = match sorted.attribution {
            Attribution::Problem(problem) => &self.contest.problems[problem].label,
            _ => "",
        };
        format!("add under [files]: {key} = \"{label}\"")
    }
}
