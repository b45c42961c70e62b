//! Splitting a description into lines of tokens.

use std::ops::Range;

use super::{ParseError, ParseResult};
use crate::problem::input::expression::Relation;
use crate::problem::input::number::Number;

const MAX_TOKENS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    Word,
    Number(Number),
    Quoted,
    Relation(Relation),
    /// `..`
    Through,
    Sign(char),
}

#[derive(Clone, Debug)]
pub struct Lexeme<'a> {
    pub kind: LexemeKind,
    pub text: &'a str,
    pub at: Range<usize>,
}

impl Lexeme<'_> {
    pub fn is_any_of(&self, words: &[&str]) -> bool {
        self.kind == LexemeKind::Word
            && words
                .iter()
                .any(|word| self.text.eq_ignore_ascii_case(word))
    }
}

/// A line that is not blank, and how far it has been read.
#[derive(Clone)]
pub struct Line<'a> {
    source: &'a str,
    pub indent: usize,
    pub tokens: Vec<Lexeme<'a>>,
    pub next: usize,
}

pub fn lines(source: &str) -> ParseResult<Vec<Line<'_>>> {
    let mut lines = Vec::new();
    let mut end = 0;
    for text in source.split_inclusive('\n') {
        end += text.len();
        let mut tokens = Vec::new();
        let mut rest = text.trim_start();
        while !rest.is_empty() && !rest.starts_with('#') {
            let start = end - rest.len();
            let (kind, length) = first_token(rest, start)?;
            let text = &rest[..length];
            let at = start..start + length;
            if tokens.len() == MAX_TOKENS {
                let message = format!("this line has more than {MAX_TOKENS} words and signs");
                return Err(ParseError::new(at, message, "split it, or use an array"));
            }
            tokens.push(Lexeme { kind, text, at });
            rest = rest[length..].trim_start();
        }
        let margin = text.chars().take_while(|c| c.is_whitespace());
        let indent = margin.map(|c| if c == '\t' { 4 } else { 1 }).sum();
        add_statements(&mut lines, source, indent, &tokens);
    }
    Ok(lines)
}

/// Adds each part between semicolons as a line of its own. What follows `tests:` on the same line
/// of text is indented below it, and a line that starts with `or` continues the one before.
fn add_statements<'a>(
    lines: &mut Vec<Line<'a>>,
    source: &'a str,
    mut indent: usize,
    tokens: &[Lexeme<'a>],
) {
    let starts_block = |pair: &[Lexeme]| pair[0].is_any_of(&["tests", "cases"]);
    let has_several = tokens
        .iter()
        .any(|token| token.kind == LexemeKind::Sign(';'));
    for mut rest in tokens.split(|token| token.kind == LexemeKind::Sign(';')) {
        while !rest.is_empty() {
            let colon = rest
                .iter()
                .position(|token| token.kind == LexemeKind::Sign(':'));
            let colon =
                colon.filter(|&colon| has_several && rest[..=colon].windows(2).any(starts_block));
            let (tokens, after) = rest.split_at(colon.map_or(rest.len(), |colon| colon + 1));
            match lines.last_mut() {
                Some(last)
                    if tokens[0].is_any_of(&["or"])
                        && last.tokens.len() + tokens.len() <= MAX_TOKENS =>
                {
                    last.tokens.extend_from_slice(tokens)
                }
                _ => lines.push(Line {
                    source,
                    indent,
                    tokens: tokens.to_vec(),
                    next: 0,
                }),
            }
            indent += usize::from(colon.is_some());
            rest = after;
        }
    }
}

fn first_token(rest: &str, start: usize) -> ParseResult<(LexemeKind, usize)> {
    use Relation::*;
    const SIGNS: [(&str, LexemeKind); 23] = [
        ("\\leq", LexemeKind::Relation(AtMost)),
        ("\\le", LexemeKind::Relation(AtMost)),
        ("\\geq", LexemeKind::Relation(AtLeast)),
        ("\\ge", LexemeKind::Relation(AtLeast)),
        ("\\neq", LexemeKind::Relation(Unequal)),
        ("\\ne", LexemeKind::Relation(Unequal)),
        ("\\times", LexemeKind::Sign('*')),
        ("\\cdot", LexemeKind::Sign('*')),
        ("<=", LexemeKind::Relation(AtMost)),
        ("≤", LexemeKind::Relation(AtMost)),
        (">=", LexemeKind::Relation(AtLeast)),
        ("≥", LexemeKind::Relation(AtLeast)),
        ("!=", LexemeKind::Relation(Unequal)),
        ("≠", LexemeKind::Relation(Unequal)),
        ("==", LexemeKind::Relation(Equal)),
        ("=", LexemeKind::Relation(Equal)),
        ("<", LexemeKind::Relation(Less)),
        (">", LexemeKind::Relation(Greater)),
        ("..", LexemeKind::Through),
        ("**", LexemeKind::Sign('^')),
        ("×", LexemeKind::Sign('*')),
        ("·", LexemeKind::Sign('*')),
        ("−", LexemeKind::Sign('-')),
    ];
    if let Some((sign, kind)) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign)) {
        return Ok((*kind, sign.len()));
    }
    let error = |length, message, help| ParseError::new(start..start + length, message, help);
    Ok(match rest.chars().next().unwrap_or_default() {
        quote @ ('"' | '\'') => {
            let unclosed = || error(1, "this quote is not closed", "close it on the same line");
            (
                LexemeKind::Quoted,
                rest[1..].find(quote).ok_or_else(unclosed)? + 2,
            )
        }
        '0'..='9' => {
            let length = number_length(rest.as_bytes());
            let number = Number::parse(&rest[..length].replace(['_', ','], ""));
            let help = "write it like 1000, 1e9 or 0.25, with at most 38 digits and 18 decimals";
            let number = number.ok_or_else(|| error(length, "cannot read this number", help))?;
            (LexemeKind::Number(number), length)
        }
        first if first.is_alphabetic() => {
            let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
            (LexemeKind::Word, end.unwrap_or(rest.len()))
        }
        sign => (LexemeKind::Sign(sign), sign.len_utf8()),
    })
}

fn number_length(bytes: &[u8]) -> usize {
    let digits = |at: usize| {
        bytes[at..]
            .iter()
            .take_while(|b| b.is_ascii_digit())
            .count()
    };
    let mut at = 0;
    loop {
        at += match bytes[at..] {
            [b'0'..=b'9', ..] | [b'_' | b'.' | b'e' | b'E', b'0'..=b'9', ..] => 1,
            [b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] => 2,
            [b',', ..] if digits(at + 1) == 3 => 1,
            _ => return at,
        };
    }
}

impl<'a> Line<'a> {
    pub fn peek(&self) -> Option<&Lexeme<'a>> {
        self.tokens.get(self.next)
    }

    pub fn take_if(&mut self, is_wanted: impl Fn(&Lexeme) -> bool) -> Option<Lexeme<'a>> {
        let token = self.peek().filter(|token| is_wanted(token))?.clone();
        self.next += 1;
        Some(token)
    }

    pub fn take(&mut self, kind: LexemeKind) -> Option<Lexeme<'a>> {
        self.take_if(|token| token.kind == kind)
    }

    pub fn skip_sign(&mut self, sign: char) -> bool {
        self.take(LexemeKind::Sign(sign)).is_some()
    }

    pub fn skip_word(&mut self, words: &[&str]) -> bool {
        self.take_if(|token| token.is_any_of(words)).is_some()
    }

    /// Reads a word as the input has it: `push`, `-1`, `?` or any text in quotes.
    pub fn literal(&mut self) -> ParseResult<String> {
        let help = "write a word, a number or a sign; put it in quotes if it is a mix of them";
        let first = self.next;
        let token = self
            .take_if(|_| true)
            .ok_or_else(|| self.expected("a word", help))?;
        let is_signed = |next: &Lexeme| {
            token.text == "-"
                && next.at.start == token.at.end
                && matches!(next.kind, LexemeKind::Number(_))
        };
        self.take_if(is_signed);
        let word = match token.kind {
            LexemeKind::Quoted => &token.text[1..token.text.len() - 1],
            _ => self.text(self.since(first)),
        };
        if word.is_empty() || !word.bytes().all(|byte| byte.is_ascii_graphic()) {
            let message = "a word is of visible ASCII characters, with no space";
            return Err(ParseError::new(
                self.since(first),
                message,
                "write each word by itself",
            ));
        }
        Ok(word.to_owned())
    }

    /// Skips these words, if they all come next.
    pub fn skip_phrase(&mut self, phrase: &str) -> bool {
        let before = self.next;
        let is_next = phrase.split(' ').all(|word| self.skip_word(&[word]));
        if !is_next {
            self.next = before;
        }
        is_next
    }

    pub fn close(&mut self, sign: char) -> ParseResult<()> {
        if self.skip_sign(sign) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{sign}`"), "close what was opened"))
        }
    }

    /// The bytes from the token at index `first` to the last token that was read.
    pub fn since(&self, first: usize) -> Range<usize> {
        self.tokens[first].at.start..self.tokens[self.next.max(first + 1) - 1].at.end
    }

    pub fn text(&self, at: Range<usize>) -> &'a str {
        &self.source[at]
    }

    pub fn expected(&self, what: &str, help: &str) -> ParseError {
        let last = &self.tokens[self.next.min(self.tokens.len() - 1)];
        let message = match self.peek() {
            Some(token) => format!("expected {what}, not `{}`", token.text),
            None => format!("expected {what} after `{}`", last.text),
        };
        ParseError::new(last.at.clone(), message, help)
    }
}
