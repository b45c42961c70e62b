//! Uploaded files that may hold a program, and that juror cannot read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::program_names::is_leftover;
use super::shape::is_boilerplate;
use super::tree::Contents;
use super::words::is_in;
use super::{archive, documents};
use crate::program::documents::notebook_code;
use crate::program::{SavedFile, Source, SourceFile, SourceOptions, list_names};
use crate::support::text;

const MAX_TEXT_SEARCHED: usize = 20_000;
const OTHER_ARCHIVES: &str = "7z rar gz tgz tar xz bz2 zst egg alz";
/// How zip, RAR, 7z, gzip, xz, bzip2 and Zstandard files start.
const ARCHIVE_SIGNATURES: [&[u8]; 7] = [
    b"PK\x03\x04",
    b"Rar!",
    b"7z\xBC\xAF",
    b"\x1F\x8B",
    b"\xFD7zXZ",
    b"BZh",
    b"\x28\xB5\x2F\xFD",
];
const ZIPPED_DOCUMENTS: &str =
    "docx docm xlsx xlsm pptx odt ods odp odg pages numbers key hwpx xps vsdx epub jar whl npz";
/// Sources that a workspace may have no language for.
const OTHER_SOURCES: &str = "ipynb php rb hs swift scala ts pas pl lua ml jl dart r";
/// Files that may quote code, and are no program.
const DOCUMENTS: &str = "md rst tex pdf json xml yaml yml toml log diff patch";

/// What may stand before a line of code in a document: a shell's prompt, a question's number or a bullet.
static LINE_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let form = r"(?m)^[ \t]*(?:>>>|\.\.\.|[-*]|In \[\d+\]:|\(?[\w -]{1,20}[:).])[ \t]+";
    Regex::new(form).expect("it is valid")
});

static OUTPUT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)print|put[sc]|cout|write|log\(").expect("it is valid"));

pub fn has_extension_in(list: &str, name: &Path) -> bool {
    let extension = name.extension().unwrap_or_default();
    is_in(list, &extension.to_string_lossy().to_ascii_lowercase())
}

/// Whether a file is an archive that juror does not open, such as a `.rar` or a zip under another name.
pub fn is_other_archive(file: &SavedFile, source_options: SourceOptions) -> bool {
    has_extension_in(OTHER_ARCHIVES, &file.name)
        || !source_options.is_code(&file.name)
            && !has_extension_in(ZIPPED_DOCUMENTS, &file.name)
            && file.starts_with_any(&ARCHIVE_SIGNATURES)
}

/// Whether a file is an archive that juror does not open, or a source in an unknown language.
pub fn may_hold_a_program(file: &SavedFile, source_options: SourceOptions) -> bool {
    let name = &file.name;
    is_other_archive(file, source_options)
        || code_cells(file).is_some()
        || has_extension_in(OTHER_SOURCES, name) && source_options.language_of(name).is_none()
}

/// Whether a file that was not read is a source such as `.q2.py` or `.py`, and no tool's settings.
pub fn is_hidden_source(name: &Path, source_options: SourceOptions) -> bool {
    let name = text::name(name.file_name().unwrap_or_default());
    let shown = format!("_{name}");
    source_options.languages.of_file(shown.as_ref()).is_some()
        && !["rc.", "conf."].iter().any(|ending| name.contains(ending))
}

/// Whether a file is what a student typed into Moodle or Canvas.
pub fn is_online_text(name: &Path) -> bool {
    name.to_string_lossy().ends_with("onlinetext.html") || name == Path::new("text.html")
}

/// Whether a text file, or Moodle's online text, holds what looks like another version of `source`.
pub fn is_program_as_text(
    file: &SavedFile,
    source: &Source,
    source_options: SourceOptions,
) -> bool {
    is_text(&file.name, source_options) && source.is_reworked_in(file)
}

/// Whether a file that juror cannot run may hold code that `source` lacks. A notebook that the program
/// was exported from holds none.
pub fn has_other_code(file: &SavedFile, source: &Source, source_options: SourceOptions) -> bool {
    let texts = Vec::from_iter(source.files.iter().map(SourceFile::text));
    may_hold_a_program(file, source_options) && code_cells(file).is_none()
        || documents::is_opaque(file) && may_be_a_template(source)
        || is_program_as_text(file, source, source_options)
            && has_line_outside(&file.lossy_text(), &texts)
        || has_code_outside(file, &texts, source_options)
}

/// Whether a source is named as starter code, or has no input or no output.
fn may_be_a_template(source: &Source) -> bool {
    let has_output = |file: &SourceFile| OUTPUT.is_match(&file.text());
    !source.reads_input()
        || !source.files.iter().any(has_output)
        || source.entry().real_name.as_deref().is_some_and(is_leftover)
}

/// Whether a notebook, a text file, a header or a document has code that none of `sources` has.
pub fn has_code_outside(
    file: &SavedFile,
    sources: &[String],
    source_options: SourceOptions,
) -> bool {
    let is_code =
        is_code_as_text(file, source_options) || is_header_with_main(file, source_options);
    let as_text = || is_code.then(|| file.lossy_text());
    match code_cells(file).or_else(as_text) {
        Some(code) => has_line_outside(&code, sources),
        None => documents::has_program(file, sources, source_options),
    }
}

/// A browser may save a notebook as `.json`.
fn code_cells(file: &SavedFile) -> Option<String> {
    notebook_code(&has_extension_in("ipynb json", &file.name).then(|| file.lossy_text())?)
}

pub fn trimmed_lines(texts: &[impl AsRef<str>]) -> HashSet<&str> {
    let lines = texts.iter().flat_map(|text| text.as_ref().lines());
    lines.map(str::trim).collect()
}

pub fn has_line_outside(code: &str, texts: &[impl AsRef<str>]) -> bool {
    let known = trimmed_lines(texts);
    // Comments, and a notebook's own commands, are no part of a program.
    let mut lines = code.lines().map(str::trim);
    lines
        .any(|line| !(line.is_empty() || line.starts_with(['#', '%', '!']) || known.contains(line)))
}

/// Whether a file with an extension of no language, such as `.txt` or a mistyped one, looks like a program
/// or is named like a copy of one, as `main.py.save` is.
pub fn is_code_as_text(file: &SavedFile, source_options: SourceOptions) -> bool {
    let mut languages = source_options.languages.all().iter();
    let is_copy = source_options
        .languages
        .of_file(&file.name.with_extension(""))
        .is_some();
    !has_extension_in(DOCUMENTS, &file.name)
        && !languages.any(|language| language.can_use(&file.name))
        && !is_boilerplate(&text::name(file.name.file_name().unwrap_or_default()))
        && (is_copy && !file.bytes().contains(&0)
            || looks_like_code(&file.lossy_text(), source_options))
}

/// Whether a header holds a whole program, as when the wrong template was chosen in an editor.
pub fn is_header_with_main(file: &SavedFile, source_options: SourceOptions) -> bool {
    let languages = source_options.languages.all().iter();
    source_options.language_of(&file.name).is_none()
        && languages
            .filter(|language| language.can_use(&file.name))
            .flat_map(|language| &language.main)
            .any(|main| main.is_in(&file.lossy_text()))
}

pub fn looks_like_code(text: &str, source_options: SourceOptions) -> bool {
    let text = text::shorten(text, MAX_TEXT_SEARCHED);
    let languages = source_options.languages.all().iter();
    let mut patterns = languages.flat_map(|language| &language.looks_like);
    let unlabelled = LINE_LABEL.replace_all(&text, "");
    let has_labels = unlabelled.len() < text.len();
    !text.contains('\0')
        && patterns.any(|pattern| pattern.is_in(&text) || has_labels && pattern.is_in(&unlabelled))
}

pub fn is_text(name: &Path, source_options: SourceOptions) -> bool {
    (name.extension().is_none() || has_extension_in("txt html rtf", name))
        && source_options.languages.of_file(name).is_none()
}

pub fn refused_zips(contents: &Contents) -> impl Iterator<Item = PathBuf> {
    let names = contents.refusals.iter().filter_map(|why| why.file.as_ref());
    names
        .filter(|name| archive::is_archive(name))
        .map(PathBuf::from)
}

pub fn why_no_source(names: &[PathBuf]) -> String {
    match names {
        [] => "the folder is empty".into(),
        _ if names
            .iter()
            .any(|name| has_extension_in(OTHER_ARCHIVES, name)) =>
        {
            format!("only zip archives are opened: {}", list_names(names))
        }
        _ => format!("nothing is in a known language: {}", list_names(names)),
    }
}
