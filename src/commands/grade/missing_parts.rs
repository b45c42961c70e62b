//! Gives no mark to a program that fails for want of a file which the student did hand in. The upload
//! may have lost its folders or changed a name, or the program may need a build of its own.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::import::{has_extension_in, is_in};
use crate::judge::outcome::{GradeRow, RivalFiles, RowStatus};
use crate::program::language::Languages;
use crate::program::syntax::TokenKind;
use crate::program::{self, SavedFile, SourceOptions};
use crate::support::text;
use crate::support::verdict::Verdict;

/// How compilers, linkers and interpreters name the file, module or function that they lack.
static MISSING: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(\w+)\.\w+'?:? (?:No such file|file not found)",
        r"No such file or directory: '(?:\S*/)?(\w+)",
        r"No module named '(?:\w+\.)*(\w+)'",
        r"Cannot find module '(?:\S*/)?(\w+)",
        r"undefined (?:reference to .|symbol: )(\w+)",
        r"attempted relative import",
    ];
    Regex::new(&forms.join("|")).expect("it is valid")
});

static UNDECLARED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"error: .(\w+). (?:undeclared|was not declared)|undeclared identifier .(\w+)")
        .expect("it is valid")
});

/// A program that wants a file with one of these names has taken it for its input or its output.
const STREAM_NAMES: &str = "in input out output test sample";
const STREAM_EXTENSIONS: &str = "txt in inp out ans dat";

pub fn withhold(rows: &mut [GradeRow], source_options: SourceOptions) {
    for row in rows {
        let unreached = unreached_file(row, source_options.languages);
        let needed = unreached.or_else(|| named_data(row, source_options));
        if let Some(file) = needed.or_else(|| defining_build_file(row)) {
            let name = text::name(&file.name);
            // The student reads `why`, and the error may hold a secret input.
            let why = "the program may fail for want of a file that was handed in".into();
            let note = format!("it may need {name}: {}", row.reason());
            row.withhold_for(RivalFiles {
                status: RowStatus::SeveralPrograms,
                why,
                names: vec![name],
                notes: vec![
                    note,
                    "name and place the files as the program expects, or remove that one".into(),
                ],
            });
        }
    }
}

fn unreached_file<'a>(row: &'a GradeRow, languages: &Languages) -> Option<&'a SavedFile> {
    let judgement = row.judgement()?;
    if ![Verdict::CompileError, Verdict::RunTimeError].contains(&judgement.verdict) {
        return None;
    }
    let found = MISSING.captures(&judgement.message)?;
    let wanted = found
        .iter()
        .skip(1)
        .flatten()
        .next()
        .map(|name| name.as_str());
    let source = &judgement.source;
    let supplies = |file: &SavedFile, wanted: &str| {
        let is_named = |part| {
            let part = text::name(part);
            let mut words = part.split(|c: char| !c.is_alphanumeric() && c != '_');
            words
                .next()
                .is_some_and(|first| first.eq_ignore_ascii_case(wanted))
        };
        file.name.iter().any(is_named)
            || languages.of_file(&file.name).is_some_and(|language| {
                let functions = file.all_functions(language);
                functions
                    .iter()
                    .any(|name| name.trim_end_matches(',') == wanted)
            })
    };
    row.all_files.iter().find(|file| {
        Some(&file.name) != source.entry().real_name.as_ref()
            && match wanted {
                Some(wanted) => {
                    wanted != "main" && !is_in(STREAM_NAMES, wanted) && supplies(file, wanted)
                }
                None => source.language.can_use(&file.name),
            }
    })
}

/// A data file that a failing program's code names. No run can open it, and the program may hide the error.
fn named_data<'a>(row: &'a GradeRow, source_options: SourceOptions) -> Option<&'a SavedFile> {
    let judgement = row.judgement().filter(|_| row.has_lost_points())?;
    let source = &judgement.source;
    if judgement.verdict == Verdict::CompileError {
        return None;
    }
    let is_data = |file: &&SavedFile| {
        let stem = program::stem(&file.name).to_lowercase();
        let stem = stem.trim_end_matches(|c: char| !c.is_alphabetic());
        let is_stream =
            is_in(STREAM_NAMES, stem) && has_extension_in(STREAM_EXTENSIONS, &file.name);
        file.name.extension().is_some() && !source_options.is_code(&file.name) && !is_stream
    };
    let sources = source
        .files
        .iter()
        .filter(|part| source.language.can_use(&part.name));
    let syntax = source.language.syntax;
    let code =
        String::from_iter(sources.map(|part| syntax.blank(&part.text(), &[TokenKind::Comment])));
    let pieces = HashSet::<_>::from_iter(code.split(['"', '\'', '`', '/', '\\']));
    let is_named = |file: &&SavedFile| {
        pieces.contains(&*text::name(file.name.file_name().unwrap_or_default()))
    };
    row.all_files.iter().filter(is_data).find(is_named)
}

/// A Makefile or the like that gives the compiler a macro which the program lacks.
fn defining_build_file(row: &GradeRow) -> Option<&SavedFile> {
    let found = UNDECLARED.captures(&row.judgement()?.message)?;
    let option = format!("-D{}", found.get(1).or(found.get(2))?.as_str());
    row.all_files.iter().find(|file| {
        let text = file.lossy_text();
        let mut words = text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        words.any(|word| word == option)
    })
}
