//! The few lines of a possibly huge text that are worth showing.

use std::io::{self, BufRead, Read};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::content::Content;
use crate::support::text;

const MAX_LINES: usize = 12;
const LINES_BEFORE_FOCUS: u64 = 3;
const MAX_LINE_LEN: usize = 300;
/// A focus further into its line than this is shown with only the bytes just before it.
const MAX_FOCUS_COLUMN: u64 = 100;
const BYTES_BEFORE_FOCUS: u64 = 40;

/// A place in a text: its line, from 1, and the number of bytes before it on that line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextPosition {
    pub line: u64,
    pub column: u64,
}

impl TextPosition {
    pub const START: Self = Self { line: 1, column: 0 };

    /// The position that follows `bytes`, which start here.
    pub fn after(self, bytes: &[u8]) -> Self {
        match memchr::memrchr(b'\n', bytes) {
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count() as u64,
                column: (bytes.len() - last - 1) as u64,
            },
            None => Self {
                column: self.column + bytes.len() as u64,
                ..self
            },
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    /// The lines, with control characters escaped.
    pub text: String,
    pub first_line: u64,
    /// The size of the whole text, in bytes.
    pub bytes: u64,
    pub truncated: bool,
}

impl Excerpt {
    pub fn start(content: &Content) -> io::Result<Self> {
        Self::around(content, TextPosition::START)
    }

    pub fn end(text: &[u8]) -> io::Result<Self> {
        let lines = memchr::memchr_iter(b'\n', text).count();
        let first_line = lines.saturating_sub(MAX_LINES) as u64 + 1;
        let line = first_line + LINES_BEFORE_FOCUS;
        Self::around(&Content::from_bytes(text), TextPosition { line, column: 0 })
    }

    /// Lines from just before `focus`. A long line is cut so that the focus shows.
    pub fn around(content: &Content, focus: TextPosition) -> io::Result<Self> {
        let first_line = focus.line.saturating_sub(LINES_BEFORE_FOCUS).max(1);
        let mut reader = content.reader()?;
        for _ in 1..first_line {
            reader.skip_until(b'\n')?;
        }
        let mut shown = String::new();
        let mut truncated = first_line > 1;
        for number in (first_line..).take(MAX_LINES) {
            let starts_within = number == focus.line && focus.column > MAX_FOCUS_COLUMN;
            if starts_within {
                io::copy(
                    &mut reader.by_ref().take(focus.column - BYTES_BEFORE_FOCUS),
                    &mut io::sink(),
                )?;
                shown.push('…');
            }
            let mut line = Vec::new();
            let mut capped = reader.by_ref().take(MAX_LINE_LEN as u64);
            capped.read_until(b'\n', &mut line)?;
            let goes_on = !line.ends_with(b"\n") && reader.skip_until(b'\n')? > 0;
            let mut part = &line[..];
            if starts_within {
                let before_focus = &part[..part.len().min(BYTES_BEFORE_FOCUS as usize)];
                let word = before_focus.iter().position(|&byte| byte == b' ');
                part = text::without_cut_start(&part[word.unwrap_or(0)..]);
            }
            if goes_on {
                shown += &(text::printable(text::without_cut_end(part)) + "…\n");
            } else {
                shown += &text::printable(part);
            }
            truncated |= starts_within || goes_on;
        }
        Ok(Self {
            text: shown,
            first_line,
            bytes: content.len(),
            truncated: truncated || !reader.fill_buf()?.is_empty(),
        })
    }
}

/// The last lines of a program's output, which is where a crash is explained.
pub fn last_lines(content: &Content) -> io::Result<String> {
    let tail = text::printable(text::without_cut_start(&content.tail(4096)?));
    let lines: Vec<_> = tail.trim().lines().collect();
    let shown: Vec<_> = lines[lines.len().saturating_sub(MAX_LINES)..]
        .iter()
        .map(|line| text::shorten(line, MAX_LINE_LEN))
        .collect();
    Ok(shown.join("\n"))
}

/// The first byte at which two contents differ.
pub fn first_differing_byte(a: &Content, b: &Content) -> io::Result<TextPosition> {
    let mut a = a.reader()?;
    let mut b = b.reader()?;
    let mut position = TextPosition::START;
    loop {
        let left = a.fill_buf()?;
        let right = b.fill_buf()?;
        let shared = left.iter().zip(right).take_while(|(a, b)| a == b).count();
        if shared == 0 {
            return Ok(position);
        }
        position = position.after(&left[..shared]);
        a.consume(shared);
        b.consume(shared);
    }
}

/// The [`diff`] of two contents, around the first line on which they differ.
pub fn diff_at_first_difference(old: &Content, new: &Content) -> io::Result<String> {
    let position = first_differing_byte(old, new)?;
    let line = position.line;
    let old = Excerpt::around(old, position)?;
    let new = Excerpt::around(new, position)?;
    let mut shown = diff(&old, &new);
    if old.truncated || new.truncated {
        shown += &format!("(part of the file; the first difference is on line {line})\n");
    }
    Ok(shown)
}

/// A line with its tabs and trailing spaces made visible.
pub fn visible(line: &str) -> String {
    let trimmed = line.trim_end_matches(' ');
    trimmed.replace('\t', "→") + &"·".repeat(line.len() - trimmed.len())
}

/// A diff of two excerpts with `-`, `+` and space in front of its lines, and white space at the
/// ends of changed lines made visible.
pub fn diff(old: &Excerpt, new: &Excerpt) -> String {
    let mut shown = String::new();
    for change in similar::TextDiff::from_lines(&old.text, &new.text).iter_all_changes() {
        let line = change.value().trim_end_matches('\n');
        if change.tag() == similar::ChangeTag::Equal {
            shown += &format!("  {line}\n");
            continue;
        }
        let line = visible(line);
        let end = if change.missing_newline() {
            "  (no newline at the end)"
        } else {
            ""
        };
        shown += &format!("{} {line}{end}\n", change.tag());
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(lines: std::ops::RangeInclusive<u32>) -> String {
        lines.map(|n| format!("{n}\n")).collect()
    }

    #[test]
    fn an_excerpt_follows_the_first_difference() {
        let old = Content::from_bytes(numbers(1..=900).as_bytes());
        let new = Content::from_bytes(numbers(1..=900).replace("500", "x").as_bytes());
        let position = first_differing_byte(&old, &new).unwrap();
        assert_eq!(position.line, 500);
        let excerpt = Excerpt::around(&old, position).unwrap();
        assert_eq!(excerpt.text, numbers(497..=508));
        assert!(excerpt.truncated);
    }

    #[test]
    fn a_diff_shows_white_space() {
        let excerpt = |text: &str| Excerpt::start(&Content::from_bytes(text.as_bytes())).unwrap();
        assert_eq!(
            diff(&excerpt("0\n1\n2\n"), &excerpt("0\n1\r\n2 ")),
            "  0\n- 1\n- 2\n+ 1\\r\n+ 2·  (no newline at the end)\n"
        );
    }
}
