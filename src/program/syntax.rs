//! Just enough lexing to tell a source's code from its comments and strings.
//!
//! The lexer accepts any text, and leaves it to the compiler to report a broken source.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    C,
    Go,
    Java,
    JavaScript,
    Kotlin,
    Python,
    Rust,
    /// Quoted strings, and no comments.
    #[default]
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name, a keyword or a number.
    Word,
    /// A string or a character, with its quotes.
    Quoted,
    Comment,
    /// Any other single character, except ASCII white space.
    Sign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
}

impl Syntax {
    pub fn tokens(self, source: &str) -> impl Iterator<Item = Token<'_>> {
        let mut end = 0;
        std::iter::from_fn(move || {
            let rest = source[end..].trim_ascii_start();
            let start = source.len() - rest.len();
            let (kind, length) = self.first_token(rest, rest.chars().next()?);
            end = start + length;
            let text = &source[start..end];
            Some(Token { kind, text, start })
        })
    }

    /// The source with every token of these kinds turned into spaces.
    pub fn blank(self, source: &str, kinds: &[TokenKind]) -> String {
        let mut bytes = source.as_bytes().to_vec();
        for token in self.tokens(source) {
            if kinds.contains(&token.kind) {
                bytes[token.start..][..token.text.len()].fill(b' ');
            }
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn first_token(self, rest: &str, first: char) -> (TokenKind, usize) {
        if let Some(length) = self.comment(rest) {
            return (TokenKind::Comment, length);
        }
        if let Some(length) = self.raw_string(rest).or_else(|| self.quoted(rest)) {
            return (TokenKind::Quoted, length);
        }
        if !is_in_word(first) {
            return (TokenKind::Sign, first.len_utf8());
        }
        // C writes a million as 1'000'000.
        let has_marks = self == Self::C && first.is_ascii_digit();
        let end = rest.find(|c| !(is_in_word(c) || has_marks && c == '\''));
        (TokenKind::Word, end.unwrap_or(rest.len()))
    }

    fn comment(self, rest: &str) -> Option<usize> {
        let line = || rest.find('\n').unwrap_or(rest.len());
        match self {
            Self::Plain => None,
            Self::Python => rest.starts_with('#').then(line),
            Self::C if rest.starts_with('#') => switched_off(rest),
            _ if rest.starts_with("//") => Some(line()),
            _ if !rest.starts_with("/*") => None,
            Self::Kotlin | Self::Rust => Some(nested_comment(rest.as_bytes())),
            _ => Some(length_through(rest, 2, "*/")),
        }
    }

    /// A string in which a backslash is only a backslash.
    fn raw_string(self, rest: &str) -> Option<usize> {
        match self {
            Self::Go if rest.starts_with('`') => Some(length_through(rest, 1, "`")),
            Self::Kotlin if rest.starts_with("\"\"\"") => {
                let end = length_through(rest, 3, "\"\"\"");
                Some(rest.len() - rest[end..].trim_start_matches('"').len())
            }
            Self::C => {
                let tagged = rest.strip_prefix("R\"")?;
                let tag = &tagged[..tagged.bytes().take(17).position(|byte| byte == b'(')?];
                Some(length_through(rest, 3 + tag.len(), &format!("){tag}\"")))
            }
            Self::Rust => {
                let marked = rest.strip_prefix('r')?;
                let marks = marked.bytes().take(256).position(|byte| byte != b'#')?;
                let closer = format!("\"{}", &marked[..marks]);
                marked[marks..]
                    .starts_with('"')
                    .then(|| length_through(rest, 2 + marks, &closer))
            }
            _ => None,
        }
    }

    fn quoted(self, rest: &str) -> Option<usize> {
        let bytes = rest.as_bytes();
        let is_lifetime = || !rest.starts_with("'\\") && rest.chars().nth(2) != Some('\'');
        let (quote, spans_lines) = match (self, bytes) {
            (Self::Python | Self::Java, [b'"', b'"', b'"', ..])
            | (Self::Python, [b'\'', b'\'', b'\'', ..]) => (&bytes[..3], true),
            (Self::JavaScript, [b'`', ..]) | (Self::Rust, [b'"', ..]) => (&bytes[..1], true),
            (Self::Rust, [b'\'', ..]) if is_lifetime() => return None,
            (_, [b'"' | b'\'', ..]) => (&bytes[..1], false),
            _ => return None,
        };
        // Inside Kotlin's `${…}`, a quote starts another string.
        let mut at = quote.len();
        let mut templates = 0;
        while at < bytes.len() {
            match bytes[at..] {
                [b'\n', ..] if !spans_lines => return Some(at),
                [b'\\', ..] => at += 1,
                [b'$', b'{', ..] if self == Self::Kotlin => templates += 1,
                [b'}', ..] if templates > 0 => templates -= 1,
                _ if templates == 0 && bytes[at..].starts_with(quote) => {
                    return Some(at + quote.len());
                }
                _ => {}
            }
            at += 1;
        }
        Some(bytes.len())
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The length up to and including the first `closer` after `from`, or the whole length if there is
/// none.
fn length_through(rest: &str, from: usize, closer: &str) -> usize {
    let found = rest[from..].find(closer);
    found.map_or(rest.len(), |at| from + at + closer.len())
}

/// The length of an `#if 0` block, up to its `#else` or `#endif`. C programmers use one as a comment.
fn switched_off(rest: &str) -> Option<usize> {
    let after = rest.strip_prefix("#if 0")?.trim_start_matches([' ', '\t']);
    if !after.starts_with(['\r', '\n', '/']) {
        return None;
    }
    let mut depth = 0;
    let inside = rest.split_inclusive('\n').take_while(|line| {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default();
        match directive.trim_start().split(|c| !is_in_word(c)).next() {
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("else" | "elif" | "endif") if depth == 1 => return false,
            Some("endif") => depth -= 1,
            _ => {}
        }
        true
    });
    Some(inside.map(str::len).sum())
}

fn nested_comment(bytes: &[u8]) -> usize {
    let mut at = 2;
    let mut depth = 1;
    while depth > 0 && at < bytes.len() {
        (at, depth) = match bytes[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Syntax::*;
    use super::*;

    #[test]
    fn comments_and_strings_hide_their_words() {
        for (syntax, source) in [
            (C, "a /* x */ 1'0 '\"' R\"y()\" x)y\" \"x\\\"x\" // x\nb"),
            (C, "a\n#if 0 // x\n# ifdef x\nx\n#else\n#endif\nx\n#else\nb"),
            (Go, "a `x\\` '`' b"),
            (Java, "a \"\"\"\n x \" x\n\"\"\" '\\'' /* /* */ b"),
            (JavaScript, "a `x\n${x}` 'x' /'/ x\nb"),
            (
                Kotlin,
                "a /* /* x */ x */ \"${f(\"x\")}\" \"\"\"x\\\"\"\"\" b",
            ),
            (Python, "a # x\n'''x\n'x''' \"x\" // b"),
            (Rust, "a r#\"x\"x\"# &'b 'x' \"x\nx\" b"),
        ] {
            let code = syntax.blank(source, &[TokenKind::Comment, TokenKind::Quoted]);
            assert!(!code.contains('x'), "{syntax:?}: {code}");
            assert!(code.starts_with('a') && code.ends_with('b'), "{code}");
        }
    }

    proptest! {
        #![proptest_config(crate::support::seeded::cases(256))]

        #[test]
        fn tokens_cover_any_text(source in "[a-cRr0한 \n\u{a0}\"'`\\\\/*#${}()]{0,40}") {
            for syntax in [C, Go, Java, JavaScript, Kotlin, Python, Rust, Plain] {
                let blanked = syntax.blank(&source, &[TokenKind::Word, TokenKind::Quoted, TokenKind::Comment, TokenKind::Sign]);
                prop_assert_eq!(blanked.trim_ascii(), "");
            }
        }
    }
}
