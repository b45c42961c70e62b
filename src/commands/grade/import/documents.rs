//! The code that a student has pasted into a Markdown or word-processor document.

use std::io::{Cursor, Read};
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex_lite::{Captures, Regex};
use zip::ZipArchive;

use super::unreadable::{has_extension_in, has_line_outside, looks_like_code, trimmed_lines};
use crate::program::{SavedFile, SourceOptions};
use crate::support::limits::MIB;

const MAX_XML_BYTES: u64 = MIB;

/// A tag, or one of XML's five entities.
static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("<(/?[\\w:-]+)[^>]*>|&(\\w+);").expect("it is valid"));

/// Whether a document holds a program, and does not just quote the student's `sources`.
pub fn has_program<'a>(
    file: &SavedFile,
    sources: impl Iterator<Item = &'a SavedFile>,
    source_options: SourceOptions,
) -> bool {
    let is_markdown = has_extension_in("md markdown", &file.name);
    if !is_markdown && !has_extension_in("docx odt", &file.name) {
        return false;
    }
    let sources = Vec::from_iter(sources.map(SavedFile::lossy_text));
    if is_markdown {
        let mut blocks = code_blocks(&file.lossy_text()).into_iter();
        return blocks.any(|code| {
            looks_like_code(&code, source_options) && has_line_outside(&code, &sources)
        });
    }
    // Nothing marks where the code ends and the prose begins, so each line is weighed alone.
    let known = trimmed_lines(&sources);
    let text = paragraphs(file).unwrap_or_default();
    let mut lines = text.lines().map(str::trim);
    lines.any(|line| !known.contains(line) && looks_like_code(line, source_options))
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
