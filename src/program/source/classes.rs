//! The package and the classes that a Java or Kotlin source declares.

use std::collections::HashSet;

use crate::program::syntax::{Syntax, Token, TokenKind};

/// A `main` in a class nested deeper than this is ignored, because each level lengthens its name.
const MAX_MAIN_DEPTH: usize = 8;

#[derive(Debug, Default)]
pub struct Outline {
    /// The package with a dot at the end, or empty.
    pub package: String,
    /// The top-level types.
    pub types: Vec<String>,
    inner_types: HashSet<String>,
    public_type: Option<String>,
    /// Kotlin's `@file:JvmName`.
    file_class: Option<String>,
    /// The class around each `main`, as the JVM names it; empty for one at the top level.
    mains: Vec<String>,
    /// The classes that name `System.in`.
    readers: HashSet<String>,
}

/// What a pair of braces belongs to.
#[derive(Clone, Copy)]
enum BraceScope<'a> {
    Type(&'a str),
    /// A Kotlin companion object, whose `main` is started through the class around it.
    Companion,
    Other,
}

impl Outline {
    pub fn of(source: &str, syntax: Syntax) -> Self {
        let mut outline = Self::default();
        if !matches!(syntax, Syntax::Java | Syntax::Kotlin) {
            return outline;
        }
        let source = match syntax {
            Syntax::Java => &without_unicode_escapes(source),
            _ => source,
        };
        let is_code = |token: &Token| token.kind != TokenKind::Comment && token.text != "`";
        let tokens: Vec<_> = syntax.tokens(source).filter(is_code).collect();
        let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
        let is_name = |at: usize| tokens.get(at).is_some_and(|t| t.kind == TokenKind::Word);
        let mut scopes = Vec::new();
        let mut next_scope = BraceScope::Other;
        let mut is_public = false;
        let mut brackets = 0_usize;
        for at in 0..tokens.len() {
            let before = text(at.wrapping_sub(1));
            match text(at) {
                "(" => brackets += 1,
                ")" => brackets = brackets.saturating_sub(1),
                "System" if text(at + 1) == "." && text(at + 2) == "in" => {
                    let is_type = |scope: &&BraceScope| matches!(scope, BraceScope::Type(_));
                    let types = Vec::from_iter(scopes.iter().take_while(is_type).copied());
                    outline.readers.extend(class_at(&types));
                }
                // Skip what declares nothing, such as an annotation's array or `Main.class`.
                _ if brackets > 0 || before == "." || before == ":" && text(at) == "class" => {}
                "{" => scopes.push(std::mem::replace(&mut next_scope, BraceScope::Other)),
                "}" => _ = scopes.pop(),
                "public" if scopes.is_empty() => is_public = true,
                "package" if outline.package.is_empty() => {
                    let parts = (at + 1..).step_by(2);
                    let parts = parts.take_while(|&part| part == at + 1 || text(part - 1) == ".");
                    outline.package = parts.map(|part| format!("{}.", text(part))).collect();
                }
                "JvmName" if at >= 2 && text(at - 2) == "file" => {
                    outline.file_class = Some(text(at + 2).trim_matches('"').to_owned());
                }
                "object" if before == "companion" => next_scope = BraceScope::Companion,
                "class" | "interface" | "enum" | "record" | "object"
                    if is_name(at + 1) && text(at + 1) != "class" =>
                {
                    let name = text(at + 1);
                    next_scope = BraceScope::Type(name);
                    if scopes.is_empty() {
                        outline.types.push(name.to_owned());
                        if std::mem::take(&mut is_public) {
                            outline.public_type.get_or_insert(name.to_owned());
                        }
                    } else {
                        outline.inner_types.insert(name.to_owned());
                    }
                }
                "void" | "fun" => {
                    // A Kotlin class needs no body.
                    next_scope = BraceScope::Other;
                    let is_main = text(at + 1) == "main" && text(at + 2) == "(";
                    outline
                        .mains
                        .extend(is_main.then(|| class_at(&scopes)).flatten());
                }
                _ => {}
            }
        }
        outline
    }

    pub fn declares(&self, name: &str) -> bool {
        self.inner_types.contains(name) || self.types.iter().any(|declared| declared == name)
    }

    /// The types, each with its package.
    pub fn full_names(&self) -> impl Iterator<Item = String> {
        self.types
            .iter()
            .map(|name| format!("{}{name}", self.package))
    }

    /// The name to give a Java file: that of its public type, or else of its first type.
    pub fn file_stem(&self) -> Option<&str> {
        let has_no_class = self.mains.iter().any(String::is_empty);
        let first = self.types.first().filter(|_| !has_no_class);
        self.public_type.as_ref().or(first).map(String::as_str)
    }

    /// The class to start, for a file called `stem` that was uploaded as `real_stem`.
    pub fn main_class(&self, [stem, real_stem]: [&str; 2], syntax: Syntax) -> String {
        let rank = |class: &&String| {
            let is_public = self.public_type.as_ref() == Some(class);
            (
                !class.is_empty(),
                !is_public,
                *class != real_stem,
                *class != "Main",
                !self.readers.contains(*class),
            )
        };
        let class = match self.mains.iter().min_by_key(rank) {
            Some(class) if !class.is_empty() => class.clone(),
            _ if syntax == Syntax::Kotlin => self.file_class.clone().unwrap_or_else(|| {
                let mut letters = stem.chars();
                let first = letters.next().into_iter().flat_map(char::to_uppercase);
                format!("{}Kt", String::from_iter(first.chain(letters)))
            }),
            _ => stem.to_owned(),
        };
        self.package.clone() + &class
    }
}

/// Replaces each escape such as `\u0053` with its character, as Java does before anything else.
fn without_unicode_escapes(source: &str) -> String {
    let mut units = Vec::<u16>::new();
    let mut rest = source;
    while let Some((before, after)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let digits = after.trim_start_matches('u');
        let escaped = digits.get(..4).filter(|_| after.starts_with('u'));
        rest = match escaped.and_then(|hex| u16::from_str_radix(hex, 16).ok()) {
            Some(unit) => {
                units.push(unit);
                &digits[4..]
            }
            None => {
                // The second of two backslashes starts no escape.
                let second = usize::from(after.starts_with('\\'));
                units.extend(std::iter::repeat_n(u16::from(b'\\'), 1 + second));
                &after[second..]
            }
        };
    }
    String::from_utf16_lossy(&units) + rest
}

fn class_at(scopes: &[BraceScope]) -> Option<String> {
    let mut names = Vec::new();
    for scope in Some(scopes).filter(|scopes| scopes.len() <= MAX_MAIN_DEPTH)? {
        match scope {
            BraceScope::Type(name) => names.push(*name),
            BraceScope::Companion => {}
            BraceScope::Other => return None,
        }
    }
    Some(names.join("$"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAIN: &str = "public static void main(String[] a) {}";

    #[test]
    fn javas_class_is_found_past_comments_and_strings() {
        for (source, stem, class) in [
            ("class Main { MAIN }", "Main", "Main"),
            (
                "package a.b; public final class P1463 { MAIN }",
                "P1463",
                "a.b.P1463",
            ),
            (
                "// public class Old {\n/* package x; */ class A { String s = \"public class B {\"; \
                 char c = '{'; } public class C { Object o = A.class; MAIN }",
                "C",
                "C",
            ),
            ("public class Pair {} class Run { MAIN }", "Pair", "Run"),
            ("class Test { MAIN } class Main { MAIN }", "Test", "Main"),
            (
                "class Node { MAIN } class Solver { void f() { g(System.in); } MAIN }",
                "Node",
                "Solver",
            ),
            ("public class A { static class B { MAIN } }", "A", "A$B"),
            (
                "@S({\"a\"}) public class 일 { record P(int x) {} MAIN }",
                "일",
                "일",
            ),
            ("class Helper {} void main() {}", "Main", "Main"),
            (r"public class \u0053o\uu006c { MAIN }", "Sol", "Sol"),
            (
                r"// \\u000a public class A {} \u000a class B { MAIN }",
                "B",
                "B",
            ),
        ] {
            let outline = Outline::of(&source.replace("MAIN", MAIN), Syntax::Java);
            assert_eq!(outline.file_stem().unwrap_or("Main"), stem, "{source}");
            assert_eq!(
                outline.main_class([stem, ""], Syntax::Java),
                class,
                "{source}"
            );
        }
    }

    #[test]
    fn kotlins_class_follows_the_file_or_the_object() {
        for (source, class) in [
            (
                "data class P(val x: Int)\nfun main() { P::class }",
                "MainKt",
            ),
            (
                "package boj.`1463`\nimport a.b\nfun main() = println()",
                "boj.1463.MainKt",
            ),
            ("@file:JvmName(\"Run\")\npackage a\nfun main() {}", "a.Run"),
            (
                "object App { @JvmStatic fun main(a: Array<String>) {} }",
                "App",
            ),
            (
                "class A { companion object { @JvmStatic fun main(a: Array<String>) {} } }",
                "A",
            ),
        ] {
            let outline = Outline::of(source, Syntax::Kotlin);
            assert_eq!(
                outline.main_class(["main"; 2], Syntax::Kotlin),
                class,
                "{source}"
            );
        }
    }
}
