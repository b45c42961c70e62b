//! Tells the stubs of starter code from the Python functions that a student has written.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::program::syntax::{Syntax, TokenKind};

/// A heading on one line: its indent, its name, and the code after it.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(\s*)def\s+(\w+)\s*\(.*?\)\s*(?:->[^:]*)?:(.*)").expect("it is valid")
});

/// A line that does no work. Strings and comments are blank by then.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"pass|\.\.\.|raise NotImplemented.*|return\s*(?:None|True|False|-?\d+|\[\])?";
    Regex::new(&format!(r"^\s*(?:{forms})?\s*$")).expect("it is valid")
});

pub struct Definition {
    pub name: String,
    pub indent: usize,
    pub is_stub: bool,
}

/// The functions of Python code, at any depth.
pub fn definitions(code: &str) -> Vec<Definition> {
    let code = Syntax::Python.blank(code, &[TokenKind::Comment, TokenKind::Quoted]);
    let lines = Vec::from_iter(code.lines().filter(|line| !line.trim().is_empty()));
    let define = |index: usize| {
        let heading = HEADING.captures(lines[index])?;
        let indent = heading[1].len();
        let mut body = lines[index + 1..]
            .iter()
            .take_while(|line| line.len() - line.trim_start().len() > indent);
        Some(Definition {
            name: heading[2].to_owned(),
            indent,
            is_stub: PLACEHOLDER.is_match(&heading[3])
                && body.all(|line| PLACEHOLDER.is_match(line)),
        })
    };
    (0..lines.len()).filter_map(define).collect()
}
