//! Reading the faults that a debug build reports, and the lines that they are on.

use std::collections::BTreeSet;

use super::language::FaultPattern;
use super::source::names;
use super::syntax::TokenKind;
use super::{Program, SourceFile, build};
use crate::sandbox::Execution;
use crate::support::text;

/// How much of the end of standard error is searched. A sanitizer's report fits.
const REPORT_BYTES: u64 = 64 * 1024;
const MAX_WORDS_LEN: usize = 200;

/// A fault on a line of a program's source.
#[derive(Clone, PartialEq, Eq)]
pub struct SourceFault {
    /// The file's name in the build.
    pub file: String,
    pub line: usize,
    /// Where the fault is: "line 7", or "line 7 of util.c".
    pub place: String,
    /// The whole sentence, which starts with `place`.
    pub message: String,
    /// The fault in words that tell nothing of the input.
    pub kind: String,
}

impl Program {
    /// The fault at which the checks of a debug build stopped a run.
    pub fn fault_in(&self, execution: &Execution) -> Option<SourceFault> {
        let language = &self.source.language;
        let debug = language.debug.as_ref().filter(|_| language.has_checks)?;
        let report = text::printable(execution.stderr.tail(REPORT_BYTES).ok()?);
        debug.faults.iter().find_map(|pattern| {
            let (from_there, words) = pattern.when.quote_each(&report, &pattern.say).last()?;
            self.locate(from_there, &words, pattern)
        })
    }

    /// The compiler's warnings that match `patterns`, in the order of their lines.
    pub fn warnings(&self, patterns: &[FaultPattern]) -> Vec<SourceFault> {
        let printed = build::warnings(&self.runner, self.key)
            .get(self.key)
            .unwrap_or_default();
        let mut faults = Vec::new();
        for pattern in patterns {
            let found = pattern.when.quote_each(&printed, &pattern.say);
            faults.extend(found.filter_map(|(from_there, words)| {
                self.locate(from_there.lines().next()?, &words, pattern)
            }));
        }
        faults.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        faults.dedup();
        faults
    }

    /// Places a fault at the first of the program's own lines that `report` names.
    fn locate(&self, report: &str, words: &str, pattern: &FaultPattern) -> Option<SourceFault> {
        let files = || {
            self.source
                .files
                .iter()
                .filter(|file| file.real_name.is_some())
        };
        let (file, line) = report.split_whitespace().find_map(|word| {
            let mut parts = word.rsplit('/').next()?.split(':');
            let name = parts.next()?;
            let line: usize = parts.next()?.parse().ok()?;
            Some((
                files().find(|file| names::last_part(&file.name) == name)?,
                line,
            ))
        })?;
        let array = self.only_array_on(file, line)?;
        let name = names::last_part(&file.name);
        let place = match files().count() {
            1 => format!("line {line}"),
            _ => format!("line {line} of {name}"),
        };
        let words = text::shorten(&words.replace("{array}", &array), MAX_WORDS_LEN);
        Some(SourceFault {
            file: name,
            line,
            message: format!("{place}{}", text::inline(words)),
            place,
            kind: pattern.kind.clone(),
        })
    }

    /// The name of the array that a line indexes, or an empty one if that is not clear. `None` if the
    /// file has no such line.
    fn only_array_on(&self, file: &SourceFile, line: usize) -> Option<String> {
        let code = file.text();
        let line = code.lines().nth(line.checked_sub(1)?)?;
        let line = self
            .source
            .language
            .syntax
            .blank(line, &[TokenKind::Comment, TokenKind::Quoted]);
        let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
        let name_before = |(at, _)| {
            let before = line[..at].trim_end();
            &before[before.trim_end_matches(is_in_name).len()..]
        };
        let names = BTreeSet::from_iter(line.match_indices('[').map(name_before));
        Some(
            names
                .first()
                .filter(|_| names.len() == 1)
                .copied()
                .unwrap_or_default()
                .to_owned(),
        )
    }
}
