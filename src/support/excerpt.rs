//! The few lines of a possibly huge text that are worth showing.

use std::io::{self, BufRead, Read};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::content::Content;
use crate::support::text;

const MAX_LINES: usize = 12;
const LINES_BEFORE_FOCUS: u64 = 3;
const MAX_LINE_LEN: usize = 300;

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
        Self::around(content, 1)
    }

    pub fn end(text: &[u8]) -> io::Result<Self> {
        let lines = memchr::memchr_iter(b'\n', text).count();
        let first_line = lines.saturating_sub(MAX_LINES) as u64 + 1;
        Self::around(&Content::from_bytes(text), first_line + LINES_BEFORE_FOCUS)
    }

    /// Lines from just before line `focus`, counted from 1.
    pub fn around(content: &Content, focus: u64) -> io::Result<Self> {
        let first_line = focus.saturating_sub(LINES_BEFORE_FOCUS).max(1);
        let mut reader = content.reader()?;
        for _ in 1..first_line {
            reader.skip_until(b'\n')?;
        }
        let mut shown = String::new();
        let mut truncated = first_line > 1;
        for _ in 0..MAX_LINES {
            let mut line = Vec::new();
            let mut capped = reader.by_ref().take(MAX_LINE_LEN as u64);
            capped.read_until(b'\n', &mut line)?;
            shown += &text::printable(&line);
            if !line.ends_with(b"\n") && reader.skip_until(b'\n')? > 0 {
                shown += "…\n";
                truncated = true;
            }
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
    let tail = text::printable(content.tail(4096)?);
    let lines: Vec<_> = tail.trim().lines().collect();
    let shown: Vec<_> = lines[lines.len().saturating_sub(MAX_LINES)..]
        .iter()
        .map(|line| text::shorten(line, MAX_LINE_LEN))
        .collect();
    Ok(shown.join("\n"))
}

/// The number of the first line on which two contents differ.
pub fn first_differing_line(a: &Content, b: &Content) -> io::Result<u64> {
    let mut a = a.reader()?;
    let mut b = b.reader()?;
    let mut line = 1;
    loop {
        let left = a.fill_buf()?;
        let right = b.fill_buf()?;
        let shared = left.iter().zip(right).take_while(|(a, b)| a == b).count();
        if shared == 0 {
            return Ok(line);
        }
        line += memchr::memchr_iter(b'\n', &left[..shared]).count() as u64;
        a.consume(shared);
        b.consume(shared);
    }
}

/// The [`diff`] of two contents, around the first line on which they differ.
pub fn diff_at_first_difference(old: &Content, new: &Content) -> io::Result<String> {
    let line = first_differing_line(old, new)?;
    let old = Excerpt::around(old, line)?;
    let new = Excerpt::around(new, line)?;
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
        let line = first_differing_line(&old, &new).unwrap();
        assert_eq!(line, 500);
        let excerpt = Excerpt::around(&old, line).unwrap();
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
