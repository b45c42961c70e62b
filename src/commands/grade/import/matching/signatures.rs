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
    pub signer: usize,
    /// The names of the files that may be the signer's alone, as after a slip in an id.
    pub puts_in_doubt: Vec<String>,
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
    let own = &credit.students;
    // An id can be mistyped into a classmate's. Then only the first name counts, since thanks come later.
    let is_by_id_alone = names_in(&upload.owner, roster).is_empty();
    let signatures = Vec::from_iter(first_files(upload).map(|file| {
        let mut lines = remarks_in(file, source_options);
        lines.retain(|line| roster.plainly_names_a_student(line));
        (file, Signature::of(&lines, is_by_id_alone, roster))
    }));
    let is_own = |signature: &Signature| !signature.authors.is_disjoint(own);
    let notes_count = is_by_id_alone && !signatures.iter().any(|(_, signature)| is_own(signature));
    let mut signed = Vec::new();
    for (file, signature) in &signatures {
        let in_doubt = if upload.export.is_some() || is_own(signature) {
            Vec::new()
        } else if source_options.is_code(&file.name) {
            vec![*file]
        } else {
            Vec::from_iter(first_files(upload).filter(|_| notes_count))
        };
        let name = |file: &&SavedFile| text::name(file.name.file_name().unwrap_or_default());
        signed.extend(
            signature
                .everybody
                .difference(own)
                .map(|&signer| SignedFile {
                    signer,
                    puts_in_doubt: in_doubt.iter().map(name).collect(),
                }),
        );
    }
    signed
}

/// The students whom the top of a file names.
struct Signature {
    everybody: StudentSet,
    authors: StudentSet,
}

impl Signature {
    fn of(lines: &[String], takes_first_line: bool, roster: &RosterIndex) -> Self {
        let everybody =
            StudentSet::from_iter(lines.iter().flat_map(|line| roster.named_in(line, false)));
        let names = lines.iter().map(|line| names_in(line, roster));
        let names = names.filter(|students| !students.is_empty());
        let count = if takes_first_line { 1 } else { lines.len() };
        // A student who has their id wrong writes it wrongly everywhere, so a name weighs more.
        let mut authors = StudentSet::from_iter(names.take(count).flatten());
        if authors.is_empty() {
            authors.clone_from(&everybody);
        }
        Self { everybody, authors }
    }
}

fn names_in(line: &str, roster: &RosterIndex) -> StudentSet {
    let mentions = roster.read(line).mentions.into_iter();
    let names = mentions.filter(|mention| mention.kind == MentionKind::Name);
    names.flat_map(|mention| mention.students).collect()
}

/// The lines of the comments and docstrings at the top of a source, and those that are about its author.
/// Other code may have a name as data. In a note such as `partner.txt`, every line counts.
fn remarks_in(file: &SavedFile, source_options: SourceOptions) -> Vec<String> {
    let lines = || Vec::from_iter(header_lines(&file.lossy_text()).map(String::from));
    let Some(language) = source_options.language_of(&file.name) else {
        let is_note = is_text(&file.name, source_options) || has_extension_in("md csv", &file.name);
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
