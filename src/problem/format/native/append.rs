//! Adds cases to a manifest, and keeps its comments, order, line ends and encoding.

use std::fs;
use std::io::Write;

use toml_edit::{Array, ArrayOfTables, Document, DocumentMut, Item, RawString, Table, Value};

use super::manifest::{self, Manifest};
use crate::problem::{MANIFEST, Problem};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder::{self, Draft};
use crate::support::text;
use crate::support::text_file::TextFile;

const DEFAULT_INDENT: &str = "    ";

/// A case to add to a manifest.
pub struct Appended<'a> {
    pub group: &'a str,
    pub name: &'a str,
    pub input: &'a str,
    /// Written on one line above the case.
    pub comment: &'a str,
}

impl Problem {
    /// Drafts the manifest with `cases` after the cases that it already has.
    pub fn draft_manifest_with(&self, cases: &[Appended]) -> Result<Draft> {
        let path = folder::resolve(&self.folder.join(MANIFEST))?;
        let saved = fs::read(&path).map_err(|error| Diagnostic::io("read", &path, &error))?;
        let edited = with_cases(&TextFile::new(&path, &saved)?, cases)?;
        let bytes = encode_like(&saved, &edited);
        TextFile::new(&path, &bytes)?.parse::<Manifest>(manifest::FORMAT)?;
        Draft::write(&path, |mut file| file.write_all(&bytes))
    }
}

/// The manifest's text with `cases` added, in the form that it already uses.
///
/// Only the cases are printed again, because printing a whole document regroups its dotted keys.
fn with_cases(file: &TextFile, cases: &[Appended]) -> Result<String> {
    let document = Document::parse(file.text()).map_err(|error| {
        file.error(error.span().unwrap_or(0..0), error.message())
            .help("correct this line")
    })?;
    let mut edited = file.text().to_owned();
    let span = document.get("cases").and_then(Item::span);
    let mut document = document.into_mut();
    match span.zip(document.get_mut("cases").and_then(Item::as_array_mut)) {
        Some((span, array)) => {
            push_inline(array, cases);
            // The space and any comment around the brackets lie outside the span.
            array.decor_mut().clear();
            edited.replace_range(span, &array.to_string());
        }
        None => edited += &as_tables(cases).to_string(),
    }
    Ok(edited)
}

/// A document of `[[cases]]` tables.
fn as_tables(cases: &[Appended]) -> DocumentMut {
    let mut tables = ArrayOfTables::new();
    for case in cases {
        let mut table = case.to_table();
        let comment = text::inline(case.comment);
        table.decor_mut().set_prefix(format!("\n# {comment}\n"));
        tables.push(table);
    }
    let mut document = DocumentMut::new();
    document.insert("cases", Item::ArrayOfTables(tables));
    document
}

/// Adds cases to `cases = [...]`, one to a line and indented like the last case there.
fn push_inline(array: &mut Array, cases: &[Appended]) {
    let text_of = |raw: Option<&RawString>| {
        let text = raw.and_then(RawString::as_str);
        text.unwrap_or_default().to_owned()
    };
    let mut indent = DEFAULT_INDENT.to_owned();
    // The white space and comments between the last case and the closing bracket.
    let mut gap = text_of(Some(array.trailing()));
    let has_trailing_comma = array.trailing_comma();
    if let Some(last) = array.iter_mut().last() {
        if let Some((_, margin)) = text_of(last.decor().prefix()).rsplit_once('\n') {
            indent = margin.to_owned();
        }
        if !has_trailing_comma {
            // The comma that is about to be added must come before a comment.
            gap.insert_str(0, &text_of(last.decor().suffix()));
            last.decor_mut().set_suffix("");
        }
    }
    let bracket_indent = gap.split_off(gap.rfind('\n').map_or(0, |end| end + 1));
    for case in cases {
        let comment = text::inline(case.comment);
        let prefix = format!("{gap}\n{indent}# {comment}\n{indent}");
        gap.clear();
        let value = Value::from(case.to_table().into_inline_table());
        array.push_formatted(value.decorated(prefix, ""));
    }
    array.set_trailing_comma(true);
    array.set_trailing(format!("{gap}\n{bracket_indent}"));
}

impl Appended<'_> {
    fn to_table(&self) -> Table {
        // Reading the manifest puts the final newline back.
        let input = self
            .input
            .strip_suffix('\n')
            .filter(|rest| !rest.is_empty() && !rest.ends_with('\n'));
        Table::from_iter([
            ("group", one_line_string(self.group)),
            ("name", one_line_string(self.name)),
            ("input", one_line_string(input.unwrap_or(self.input))),
        ])
    }
}

/// A string with its newlines escaped, so that no editor or checkout can change its white space.
fn one_line_string(text: &str) -> Value {
    // Every JSON escape is also a TOML escape.
    let quoted = serde_json::Value::from(text).to_string();
    quoted.parse().unwrap_or_else(|_| text.into())
}

/// Encodes `text` with the line ends, encoding and byte order mark of the file `saved`.
fn encode_like(saved: &[u8], text: &str) -> Vec<u8> {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn with_one_case(manifest: &str) -> String {
        let file = TextFile::new(MANIFEST.as_ref(), manifest.as_bytes()).unwrap();
        let case = Appended {
            group: "g",
            name: "n",
            input: "1\n2\n",
            comment: "Why.",
        };
        with_cases(&file, &[case]).unwrap()
    }

    #[test]
    fn a_table_goes_after_everything_else() {
        let manifest = "limits.time = 1\ntitle = 'T'\nlimits.memory = 64\n# The end.\n";
        let table = "\n# Why.\n[[cases]]\ngroup = \"g\"\nname = \"n\"\ninput = \"1\\n2\"\n";
        assert_eq!(with_one_case(manifest), format!("{manifest}{table}"));
    }

    #[test]
    fn an_inline_array_keeps_its_comments_and_indent() {
        let case = r#"{ group = "g", name = "n", input = "1\n2" }"#;
        for comma in ["", ","] {
            assert_eq!(
                with_one_case(&format!("cases = [\n  {{}}{comma} # a\n] # b\n")),
                format!("cases = [\n  {{}}, # a\n\n  # Why.\n  {case},\n] # b\n")
            );
        }
        assert_eq!(
            with_one_case("cases = []\n"),
            format!("cases = [\n    # Why.\n    {case},\n]\n")
        );
    }
}
