//! Finds the functions in Python code that may not parse: which are stubs, which are never used, and which
//! has a syntax error.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::program::syntax::{Syntax, TokenKind};

const TRIPLE_QUOTES: [&str; 2] = ["\"\"\"", "'''"];

/// A whole heading on one line, and the code after it.
static HEADING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*def\s.*?\)\s*(?:->[^:]*)?:(.*)").expect("it is valid"));

/// A line that does no work. Strings and comments are blank by then.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"pass|\.\.\.|raise NotImplemented.*|return\s*(?:None|True|False|-?\d+|\[\])?";
    Regex::new(&format!(r"^\s*(?:{forms})?\s*$")).expect("it is valid")
});

pub struct Definition {
    pub name: String,
    pub indent: usize,
    pub is_stub: bool,
    pub has_parameters: bool,
}

/// The functions of Python code, at any depth.
pub fn definitions(code: &str) -> Vec<Definition> {
    let code = Syntax::Python.blank(code, &[TokenKind::Comment, TokenKind::Quoted]);
    let lines = Vec::from_iter(code.lines().filter(|line| !line.trim().is_empty()));
    let define = |index: usize| {
        let line = lines[index];
        let name = function_named_in(line)?.to_owned();
        let indent = indent_of(line);
        let mut body = lines[index + 1..]
            .iter()
            .take_while(|line| indent_of(line) > indent);
        let heading = HEADING.captures(line);
        Some(Definition {
            name,
            indent,
            has_parameters: !line.contains("()") && !line.contains("(self)"),
            is_stub: heading.is_some_and(|heading| PLACEHOLDER.is_match(&heading[1]))
                && body.all(|line| PLACEHOLDER.is_match(line)),
        })
    };
    (0..lines.len()).filter_map(define).collect()
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The name that a line gives to a function, with `def` or to a lambda.
fn function_named_in(line: &str) -> Option<&str> {
    let words = Syntax::Python.tokens(line).map(|token| token.text);
    match Vec::from_iter(words.take(3))[..] {
        ["def", name, ..] | [name, "=", "lambda"] => Some(name),
        _ => None,
    }
}

/// The top-level functions of Python code that none of its other functions uses, apart from those that try it out.
pub fn unused_functions(code: &str) -> Vec<String> {
    let code = Syntax::Python.blank(code, &[TokenKind::Comment, TokenKind::Quoted]);
    let is_trial = |name: &&str| *name == "main" || name.contains("test");
    let mut defined = Vec::new();
    let mut used = HashSet::new();
    let mut owner = None;
    for line in code.lines() {
        let tokens = Syntax::Python.tokens(line);
        let words = Vec::from_iter(tokens.map(|token| token.text));
        if line.starts_with(|c: char| c.is_alphabetic()) {
            let name = match words[..] {
                ["class", name, ..] => Some(name),
                _ => function_named_in(line),
            };
            owner = name.filter(|name| !is_trial(name));
            defined.extend(owner.filter(|_| words[0] != "class"));
        }
        if owner.is_some() || line.starts_with('@') {
            used.extend(words.into_iter().filter(|&word| Some(word) != owner));
        }
    }
    defined.retain(|name| !used.contains(name));
    defined.into_iter().map(String::from).collect()
}

pub fn has_open_docstring(code: &str) -> bool {
    TRIPLE_QUOTES
        .iter()
        .any(|quote| code.matches(quote).count() % 2 == 1)
}

/// The first line of the top-level statement that causes a syntax `error`.
pub fn faulty_statement<'a>(code: &'a str, error: &str) -> Option<&'a str> {
    // An open docstring ends at the next one, so Python blames a later line.
    if has_open_docstring(code) {
        let headings = code.match_indices("\ndef ").map(|(at, _)| at + 1);
        let bounds = Vec::from_iter([0].into_iter().chain(headings).chain([code.len()]));
        let mut parts = bounds.windows(2).map(|pair| &code[pair[0]..pair[1]]);
        return parts.find(|part| has_open_docstring(part))?.lines().next();
    }
    // For a function without a body, the last number is the line of its heading.
    let (_, rest) = error.rsplit_once(" line ")?;
    let line = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    let is_top_level = |line: &&str| line.starts_with(|c: char| !" \t#)]}".contains(c));
    let lines = code.lines().take(line.parse().ok()?);
    // A heading that is indented by mistake is no part of the function above it.
    let heading = lines
        .clone()
        .last()
        .filter(|line| error.contains("IndentationError") && line.trim_start().starts_with("def "));
    heading.or_else(|| lines.filter(is_top_level).last())
}
