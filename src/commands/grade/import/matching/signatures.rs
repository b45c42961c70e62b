//! The names and ids that students write at the top of their files. They credit nobody, and can put a credit
//! in doubt.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::by_name::MIN_SHARERS;
use super::index::{MentionKind, RosterIndex, StudentSet};
use super::{Credit, Match};
use crate::commands::grade::import::unreadable::{has_extension_in, is_text};
use crate::commands::grade::import::upload::StudentUpload;
use crate::program::syntax::TokenKind;
use crate::program::{SavedFile, SourceOptions};
use crate::support::{parallel, text};

const MAX_FILES: usize = 30;
const HEADER_LINES: usize = 15;
const MAX_LINE_LEN: usize = 200;

static AUTHOR_VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^[\w #*]*(?:author|student|name|id)_*\b").expect("it is valid")
});

/// A file that names a student who is not credited with it.
pub struct SignedFile {
    pub name: String,
    pub signer: usize,
    /// Whether nothing in it or from a course site confirms the credit, as after a slip in an id.
    pub contradicts_credit: bool,
}

fn first_files(upload: &StudentUpload) -> impl Iterator<Item = &SavedFile> {
    let files = upload.parts.iter().flat_map(|part| &part.contents.files);
    files.take(MAX_FILES)
}

fn header_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().take(HEADER_LINES);
    lines.filter(|line| line.len() <= MAX_LINE_LEN)
}

/// The students whose name or id is in the first lines of an upload's files.
pub fn named_in(upload: &StudentUpload, roster: &RosterIndex) -> StudentSet {
    let mut students = StudentSet::new();
    for text in first_files(upload).map(SavedFile::lossy_text) {
        students.extend(header_lines(&text).flat_map(|line| roster.named_in(line, false)));
    }
    students
}

/// The signed files of each upload.
pub fn of_others(
    uploads: &[StudentUpload],
    matches: &[Match],
    roster: &RosterIndex,
    source_options: SourceOptions,
) -> Vec<Vec<SignedFile>> {
    let matched = Vec::from_iter(uploads.iter().zip(matches));
    let mut all = parallel::map(&matched, |(upload, found)| {
        let credit = found.as_ref().ok().filter(|credit| !credit.is_assigned);
        credit.map_or(Vec::new(), |credit| {
            signed_files(upload, credit, roster, source_options)
        })
    });
    // The author of the starter code may be on the roster.
    let mut signed_for = HashMap::<_, StudentSet>::new();
    for (files, found) in all.iter().zip(matches) {
        let owner = found.iter().find_map(|credit| credit.students.first());
        for file in files {
            signed_for.entry(file.signer).or_default().extend(owner);
        }
    }
    for files in &mut all {
        files.retain(|file| signed_for[&file.signer].len() < MIN_SHARERS);
    }
    all
}

fn signed_files(
    upload: &StudentUpload,
    credit: &Credit,
    roster: &RosterIndex,
    source_options: SourceOptions,
) -> Vec<SignedFile> {
    let mut signed = Vec::new();
    for file in first_files(upload) {
        let mut lines = remarks_in(file, source_options);
        lines.retain(|line| roster.plainly_names_a_student(line));
        let signers =
            StudentSet::from_iter(lines.iter().flat_map(|line| roster.named_in(line, false)));
        let mentions = lines.iter().flat_map(|line| roster.read(line).mentions);
        let names = mentions.filter(|mention| mention.kind == MentionKind::Name);
        let named = StudentSet::from_iter(names.flat_map(|mention| mention.students));
        // A student who has their id wrong writes it wrongly everywhere, so a name weighs more.
        let authors = if named.is_empty() { &signers } else { &named };
        let contradicts_credit = upload.export.is_none()
            && source_options.is_code(&file.name)
            && authors.is_disjoint(&credit.students);
        signed.extend(
            signers
                .difference(&credit.students)
                .map(|&signer| SignedFile {
                    name: text::name(file.name.file_name().unwrap_or_default()),
                    signer,
                    contradicts_credit,
                }),
        );
    }
    signed
}

/// The lines of the comments and docstrings at the top of a source, and those that are about its author.
/// Other code may have a name as data. In a note such as `partner.txt`, every line counts.
fn remarks_in(file: &SavedFile, source_options: SourceOptions) -> Vec<String> {
    let lines = || Vec::from_iter(header_lines(&file.lossy_text()).map(String::from));
    let Some(language) = source_options.language_of(&file.name) else {
        let is_note = is_text(&file.name, source_options) || has_extension_in("md", &file.name);
        return if is_note { lines() } else { Vec::new() };
    };
    let header = lines().join("\n");
    let remarks = language.syntax.tokens(&header).filter(|token| {
        token.kind == TokenKind::Comment
            || ["\"\"\"", "'''"]
                .iter()
                .any(|quote| token.text.starts_with(quote))
    });
    let lines = remarks.flat_map(|token| token.text.lines());
    let about_author = header.lines().filter(|line| AUTHOR_VARIABLE.is_match(line));
    lines.chain(about_author).map(String::from).collect()
}
