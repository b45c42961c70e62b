//! The code that a student has pasted into a README, or a Markdown, TeX or word-processor document.

use std::cell::LazyCell;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex_lite::{Captures, Regex};
use zip::ZipArchive;

use super::unreadable::{
    has_extension_in, has_line_outside, is_text, looks_like_code, trimmed_lines,
};
use super::words::{is_in, words};
use crate::program::{self, SavedFile, SourceOptions};
use crate::support::limits::MIB;

const MAX_XML_BYTES: u64 = MIB;
const PROSE_WORDS: &str = "report readme writeup write written notes analysis reflection essay \
    instructions handout statement spec slides 보고서";
/// Documents, slides, links and built programs.
const OPAQUE_FORMATS: &str =
    "pdf doc docm pages hwp hwpx wps xps one ppt pptx odp key lnk url webloc gdoc jar";
const PICTURES: &str = "png jpg jpeg heic webp bmp";
/// A picture with such a word shows no code. A document may have the code beside it.
const FIGURE_WORDS: &str = "output result results plot graph diagram flowchart";

/// A tag, or one of XML's five entities.
static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("<(/?[\\w:-]+)[^>]*>|&(\\w+);").expect("it is valid"));

/// A control word of rich text, an escaped sign, or a brace.
static CONTROL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)\\([a-z]+)-?\d* ?|\\(.)|[{}\r\n]").expect("it is valid"));

/// Whether a file is or holds something that juror cannot look into, and its name does not say that it is prose.
pub fn is_opaque(file: &SavedFile) -> bool {
    let name = &file.name;
    let is_picture = has_extension_in(PICTURES, name);
    let is_prose =
        |word: &String| is_in(PROSE_WORDS, word) || is_picture && is_in(FIGURE_WORDS, word);
    // Canvas saves a web address that was handed in as `link.html`.
    !words(&program::stem(name)).iter().any(is_prose)
        && (is_picture
            || has_extension_in(OPAQUE_FORMATS, name)
            || name == Path::new("link.html")
            || has_link_or_picture(file))
}

fn has_link_or_picture(file: &SavedFile) -> bool {
    let has_link = |text: String| text.contains("https://");
    if !has_extension_in("docx odt", &file.name) {
        return has_extension_in("txt", &file.name) && has_link(file.lossy_text());
    }
    // One that is too large to read is large for its pictures.
    let bytes = file.bytes();
    let is_picture =
        |entry: &str| entry.starts_with("word/media/") || entry.starts_with("Pictures/");
    bytes.is_empty()
        || ZipArchive::new(Cursor::new(bytes))
            .is_ok_and(|zip| zip.file_names().flatten().any(|entry| is_picture(&entry)))
        || paragraphs(file).is_some_and(has_link)
}

/// Whether a document holds a program, and does not just quote the student's `sources`.
pub fn has_program(file: &SavedFile, sources: &[String], source_options: SourceOptions) -> bool {
    // Where nothing marks the code off from the prose, each line is weighed alone.
    let known = LazyCell::new(|| trimmed_lines(sources));
    let is_new_line =
        |line: &str| !known.contains(line.trim()) && looks_like_code(line.trim(), source_options);
    if has_extension_in("docx odt rtf", &file.name) {
        let text = paragraphs(file).unwrap_or_else(|| rich_text(file));
        return text.lines().any(is_new_line);
    }
    let is_readme = program::stem(&file.name).eq_ignore_ascii_case("readme")
        && is_text(&file.name, source_options);
    if !is_readme && !has_extension_in("md markdown rst tex", &file.name) {
        return false;
    }
    let text = file.lossy_text();
    let is_new_code =
        |code: &String| looks_like_code(code, source_options) && has_line_outside(code, sources);
    // Backticks mark code that a sentence only quotes.
    let mut unquoted = text.lines().filter(|line| !line.contains('`'));
    unquoted.any(is_new_line) || code_blocks(&text).iter().any(is_new_code)
}

fn code_blocks(markdown: &str) -> Vec<String> {
    let mut is_in_block = false;
    let blocks = Parser::new(markdown).filter_map(|event| match event {
        Event::Text(code) => is_in_block.then(|| code.into_string()),
        other => {
            is_in_block = matches!(other, Event::Start(Tag::CodeBlock(_)));
            None
        }
    });
    blocks.collect()
}

/// The text of a `.docx` or an `.odt` file, with a line for each paragraph.
fn paragraphs(file: &SavedFile) -> Option<String> {
    let mut zip = ZipArchive::new(Cursor::new(file.bytes())).ok()?;
    let body = zip.index_for_name("word/document.xml");
    let body = body.or(zip.index_for_name("content.xml"))?;
    let mut xml = Vec::new();
    let mut entry = zip.by_index(body).ok()?.take(MAX_XML_BYTES);
    entry.read_to_end(&mut xml).ok()?;
    let plain = |markup: &Captures| match markup.get(1).or(markup.get(2)).map(|name| name.as_str())
    {
        Some("/w:p" | "w:br" | "/text:p" | "text:line-break") => "\n",
        Some("lt") => "<",
        Some("gt") => ">",
        Some("amp") => "&",
        Some("quot") => "\"",
        Some("apos") => "'",
        _ => "",
    };
    Some(
        MARKUP
            .replace_all(&String::from_utf8_lossy(&xml), plain)
            .into_owned(),
    )
}

fn rich_text(file: &SavedFile) -> String {
    let plain = |control: &Captures| match (control.get(1), control.get(2)) {
        (Some(word), _) if ["par", "line"].contains(&word.as_str()) => "\n".into(),
        (_, sign) => sign.map_or("", |sign| sign.as_str()).to_owned(),
    };
    CONTROL.replace_all(&file.lossy_text(), plain).into_owned()
}
