//! Looks through C or C++ code for the local variables and the operations whose misuse an optimiser can hide.

use std::collections::HashMap;

use crate::program::syntax::{Syntax, TokenKind};

const MAX_INDEX_TOKENS: usize = 100;
const NUMBER_TYPES: [&str; 9] = [
    "int", "long", "short", "char", "float", "double", "unsigned", "bool", "size_t",
];

#[derive(Default)]
pub struct Locals<'a> {
    /// A number or an array that has no first value, and that the code next mentions without giving it one.
    pub read_before_set: Option<&'a str>,
    /// Whether there is an array, a division by a variable, memory that is freed, or a recursion.
    pub may_be_removed: bool,
}

impl<'a> Locals<'a> {
    pub fn of(code: &'a str) -> Self {
        let mut locals = Self::default();
        let tokens = Syntax::C.tokens(code);
        let tokens = tokens.filter(|token| token.kind != TokenKind::Comment);
        let tokens = Vec::from_iter(tokens.map(|token| token.text));
        // Whether each variable that has no value yet is an array.
        let mut unset = HashMap::new();
        let mut depth = 0_usize;
        // The depth of the declaration that is being read.
        let mut declaration = None;
        let mut function = None;
        for (at, &token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            let starts_declarator = before.last().is_some_and(|last| {
                NUMBER_TYPES.contains(last) || *last == "," && declaration == Some(depth)
            });
            if matches!(after, ["(", ..]) {
                if depth == 0 {
                    function = Some(token);
                }
                locals.may_be_removed |= depth > 0 && function == Some(token);
            }
            match token {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                ";" => declaration = None,
                "free" | "delete" => locals.may_be_removed = true,
                "/" | "%" => {
                    let divisor = after.iter().find(|token| **token != "=");
                    locals.may_be_removed |= divisor
                        .is_some_and(|token| !token.starts_with(|c: char| c.is_ascii_digit()));
                }
                _ if NUMBER_TYPES.contains(&token) => {
                    let starts_statement =
                        matches!(before, [.., "{" | "}" | ";"] | [.., "for", "("]);
                    if starts_statement && depth > 0 {
                        declaration = Some(depth);
                    }
                }
                _ if starts_declarator => {
                    unset.remove(token);
                    locals.may_be_removed |=
                        declaration == Some(depth) && matches!(after, ["[", ..]);
                    if declaration == Some(depth) && matches!(past_indices(after), [";" | ",", ..])
                    {
                        unset.insert(token, after[0] == "[");
                    }
                }
                _ => {
                    let is_array = unset.remove(token);
                    if is_array.is_some_and(|is_array| !may_set(before, after, is_array)) {
                        locals.read_before_set.get_or_insert(token);
                    }
                }
            }
        }
        locals
    }
}

/// Whether a mention assigns to a variable, reads input into it, or hands its address to a function.
fn may_set(before: &[&str], after: &[&str], is_array: bool) -> bool {
    let is_address = match before {
        [.., "(" | ",", "&"] | [.., ">", ">"] => true,
        _ => is_array && after.first() != Some(&"["),
    };
    is_address || matches!(past_indices(after), ["=", next, ..] if *next != "=")
}

/// The tokens that follow any indices at their start, such as `[i][j]`.
fn past_indices<'a>(tokens: &'a [&'a str]) -> &'a [&'a str] {
    let mut open = 0_usize;
    let is_past = |token: &&str| {
        open += usize::from(*token == "[");
        let is_past = open == 0;
        open = open.saturating_sub(usize::from(*token == "]"));
        is_past
    };
    let mut first = tokens.iter().take(MAX_INDEX_TOKENS);
    first.position(is_past).map_or(&[], |at| &tokens[at..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_found_if_its_first_mention_reads_it() {
        for (body, expected) in [
            (
                "int n, i, s = 0; scanf(\"%d\", &n); while (i < n) i++;",
                Some("i"),
            ),
            ("int n; int a[n]; scanf(\"%d\", &n);", Some("n")),
            (
                "long long x = f(1, 2), best; if (x > best) best = x;",
                Some("best"),
            ),
            ("int seen[26][2]; seen[a[0]][1]++;", Some("seen")),
            ("for (int i; i == 0;) {}", Some("i")),
            ("int n, a[9]; cin >> n >> a[0]; return n + a[0];", None),
            ("char s[9]; int i; gets(s); for (i = 0; s[i]; i++);", None),
            ("static int calls; calls++; total++;", None),
            ("int spare; } int g(int spare) { return spare;", None),
        ] {
            let code = format!("int total; int f(int a, int b) {{ {body} }}");
            assert_eq!(Locals::of(&code).read_before_set, expected, "{body}");
        }
    }
}
