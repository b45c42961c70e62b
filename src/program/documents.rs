//! Recognises a document that was handed in under a source's name.

use serde_json::Value;

/// How the files of other formats begin.
const SIGNATURES: [(&str, &str); 6] = [
    ("{\\rtf", "rich text"),
    ("%PDF-", "a PDF"),
    ("<!DOCTYPE html", "a web page"),
    ("version https://git-lfs", "a pointer of Git LFS"),
    ("\0\0\0\0", "a damaged or binary file"),
    ("PK\x03\x04", "a zip or a Word document"),
];

/// What kind of document a text is, if it is one.
pub fn format_of(text: &str) -> Option<&'static str> {
    if notebook_code(text).is_some() {
        return Some("a notebook");
    }
    let found = SIGNATURES.iter().find(|(start, _)| text.starts_with(start));
    found.map(|&(_, format)| format)
}

/// The code cells of a Jupyter notebook.
pub fn notebook_code(text: &str) -> Option<String> {
    let notebook: Value = serde_json::from_str(text).ok()?;
    let cells = notebook["cells"].as_array()?.iter();
    let code = cells
        .filter(|cell| cell["cell_type"] == "code")
        .map(|cell| match &cell["source"] {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
            whole => whole.as_str().unwrap_or_default().to_owned(),
        });
    Some(Vec::from_iter(code).join("\n"))
}
