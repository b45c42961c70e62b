//! Adding cases to a manifest as text, so that every byte that was there stays.

use std::fs;
use std::io::Write;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::manifest::{self, Manifest};
use crate::problem::{MANIFEST, Problem};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder::{self, Draft};
use crate::support::text_file::{Spanned, TextFile};

/// Its input is ASCII, and its comment one line.
pub struct Appended<'a> {
    pub group: &'a str,
    pub name: &'a str,
    pub input: &'a str,
    pub comment: &'a str,
}

impl Problem {
    /// The manifest with these cases after its others.
    pub fn draft_manifest_with(&self, cases: &[Appended]) -> Result<Draft> {
        let path = folder::resolve(&self.folder.join(MANIFEST))?;
        let unreadable = |error| Diagnostic::io("read", &path, &error);
        let saved = fs::read(&path).map_err(unreadable)?;
        let new = saved_like(&saved, &extended(&TextFile::new(&path, &saved)?, cases)?);
        TextFile::new(&path, &new)?.parse::<Manifest>(manifest::FORMAT)?;
        Draft::write(&path, |mut file| file.write_all(&new))
    }
}

fn extended(file: &TextFile, cases: &[Appended]) -> Result<String> {
    #[derive(Deserialize)]
    struct Places {
        cases: Option<Spanned<Vec<Spanned<IgnoredAny>>>>,
    }
    let mut text = file.text().to_owned();
    let places = file.parse::<Places>(manifest::FORMAT)?;
    let fields = |case: &Appended| {
        // JSON's escapes are all TOML's too.
        let field =
            |(key, value): (&str, &str)| format!("{key} = {}", serde_json::Value::from(value));
        let input = case
            .input
            .strip_suffix('\n')
            .filter(|rest| !rest.is_empty() && !rest.ends_with('\n'));
        [
            ("group", case.group),
            ("name", case.name),
            ("input", input.unwrap_or(case.input)),
        ]
        .map(field)
    };
    let is_inline = |array: &Spanned<_>| !text[array.span()].starts_with("[[");
    let Some(array) = places.cases.filter(is_inline) else {
        let table = |case| {
            format!(
                "\n# {}\n[[cases]]\n{}\n",
                Appended::comment(case),
                fields(case).join("\n")
            )
        };
        return Ok(text + &String::from_iter(cases.iter().map(table)));
    };

    let close = array.span().end - 1;
    let last = array.get_ref().last().map(Spanned::span);
    let margin = |at: usize| {
        let before = &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        before.trim().is_empty().then(|| before.to_owned())
    };
    let indent = last
        .as_ref()
        .and_then(|last| margin(last.start))
        .unwrap_or("    ".into());
    let row = |case| {
        format!(
            "{indent}# {}\n{indent}{{ {} }},\n",
            Appended::comment(case),
            fields(case).join(", ")
        )
    };
    let rows = String::from_iter(cases.iter().map(row));
    match margin(close) {
        Some(before) => text.insert_str(close - before.len(), &format!("\n{rows}")),
        None => text.insert_str(close, &format!("\n{rows}")),
    }
    let has_comma = |gap: &str| gap.lines().any(|line| line.trim_start().starts_with(','));
    if let Some(last) = last.filter(|last| !has_comma(&file.text()[last.end..close])) {
        text.insert(last.end, ',');
    }
    Ok(text)
}

impl Appended<'_> {
    fn comment(&self) -> String {
        crate::support::text::inline(self.comment)
    }
}

/// Clean text, with the line ends, encoding and byte order mark of a file as it was saved.
fn saved_like(saved: &[u8], text: &str) -> Vec<u8> {
    let text = if saved.contains(&b'\r') {
        text.replace('\n', "\r\n")
    } else {
        text.to_owned()
    };
    let marked = format!("\u{feff}{text}");
    match saved {
        [0xef, 0xbb, 0xbf, ..] => marked.into_bytes(),
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    }
}
