//! The functions that a source defines for other files to call.

use std::collections::HashSet;

use super::saved::{SavedFile, SourceReader};
use crate::program::language::Language;
use crate::program::syntax::{Syntax, TokenKind};

/// A function with one of these before it is the file's own, or may be defined in several files.
const NOT_SHARED: [&str; 5] = ["static", "inline", "template", "private", "constexpr"];

impl SavedFile {
    /// Its top-level functions other than `main`. Empty if the file cannot be read.
    pub fn functions(&self, language: &Language) -> HashSet<String> {
        let mut functions = self.all_functions(language);
        // A file with a `main` is a program, and no helper.
        if functions.remove("main") && !language.is_script {
            functions.clear();
        }
        functions
    }

    /// As [`Self::functions`], also in a file that has a `main`.
    pub fn all_functions(&self, language: &Language) -> HashSet<String> {
        let text = SourceReader::new(&self.name)
            .text(self, language.syntax)
            .unwrap_or_default();
        let code = language
            .syntax
            .blank(&text, &[TokenKind::Comment, TokenKind::Quoted]);
        match language.syntax {
            Syntax::Python => of_python(&code),
            _ => of_braces(&code, language.syntax),
        }
    }
}

fn of_python(code: &str) -> HashSet<String> {
    let headings = code
        .lines()
        .filter_map(|line| line.strip_prefix("def ")?.split_once('('));
    headings.map(|(name, _)| name.trim().to_owned()).collect()
}

/// Each name is followed by a comma for each one among its parameters, to tell overloads apart.
fn of_braces(code: &str, syntax: Syntax) -> HashSet<String> {
    let code = String::from_iter(
        code.split_inclusive('\n')
            .filter(|line| !line.trim_start().starts_with('#')),
    );
    let mut functions = HashSet::new();
    let mut depth = 0_usize;
    let mut heading = Vec::new();
    for token in syntax.tokens(&code).map(|token| token.text) {
        match token {
            "{" if depth == 0 => {
                functions.extend(function_of(&heading));
                depth = 1;
            }
            "{" => depth += 1,
            "}" | ";" => {
                depth = depth.saturating_sub(usize::from(token == "}"));
                heading.clear();
            }
            _ if depth == 0 => heading.push(token),
            _ => {}
        }
    }
    functions
}

fn function_of(heading: &[&str]) -> Option<String> {
    let (before, parameters) = heading.split_at(heading.iter().position(|&token| token == "(")?);
    let (name, class) = match before {
        [.., class, ":", ":", name] => (name, *class),
        [_, .., name] => (name, ""),
        _ => return None,
    };
    let is_shared = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && !["func", "init"].contains(name)
        && !before.iter().any(|token| NOT_SHARED.contains(token));
    let commas = parameters
        .iter()
        .filter(|&&token| token == "," && *name != "main");
    is_shared.then(|| [class, name].into_iter().chain(commas.copied()).collect())
}
