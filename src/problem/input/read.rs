//! The strict validator: one space between values, one newline after each line, plain numbers.

use super::bounds;
use super::expression::Scope;
use super::model::{Description, LayoutNode, ValueKind};
use super::number::Number;
use super::state::State;
use super::walk::Supplier;
use super::{Fault, Input};
use crate::support::limits::MIB;
use crate::support::text;

/// The largest input that can be validated, since validation holds it in memory.
pub const MAX_INPUT_BYTES: u64 = 256 * MIB;

#[derive(Clone)]
struct InputReader<'t> {
    rest: &'t [u8],
    line: usize,
    is_within_line: bool,
    /// Whether a line has just ended. An error about a whole list is then reported on that line.
    is_between_lines: bool,
}

impl Description {
    /// Why `text` is not a valid input, if it is not.
    pub fn objection(&self, text: &[u8]) -> Option<String> {
        let mut reader = InputReader::new(text);
        let walked = self.walk(&mut reader);
        reader.finish(walked).err()
    }

    pub fn read(&self, text: &[u8]) -> Result<Input, String> {
        let mut reader = InputReader::new(text);
        let written = self.write(&mut reader);
        reader.finish(written)
    }
}

impl<'t> InputReader<'t> {
    fn new(text: &'t [u8]) -> Self {
        Self {
            rest: text,
            line: 1,
            is_within_line: false,
            is_between_lines: false,
        }
    }

    fn finish<T>(&self, walked: Result<T, Fault>) -> Result<T, String> {
        let (line, fault) = match walked {
            Ok(result) if self.rest.is_empty() => return Ok(result),
            Ok(_) => (self.line, self.expected("the end of the input")),
            Err(fault) => (self.line - usize::from(self.is_between_lines), fault),
        };
        Err(format!("line {line}: {fault}"))
    }

    fn word(&self) -> &'t [u8] {
        let end = self
            .rest
            .iter()
            .position(|byte| matches!(byte, b' ' | b'\n'));
        &self.rest[..end.unwrap_or(self.rest.len())]
    }

    fn expected(&self, what: &str) -> Fault {
        let found = match self.rest {
            [] => "the end of the input".to_owned(),
            [b'\n', ..] if self.is_within_line => "the end of the line".to_owned(),
            [b'\n', ..] => "an empty line".to_owned(),
            [b' ', b' ' | b'\n', ..] | [b' '] => "a space".to_owned(),
            [b' ', more @ ..] if self.is_within_line => format!("a space and {}", quoted(more)),
            [b' ', ..] => "a space".to_owned(),
            _ => quoted(self.word()),
        };
        format!("expected {what}, found {found}")
    }

    fn skip(&mut self, byte: u8) -> bool {
        self.rest
            .strip_prefix(&[byte])
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn number(&mut self, places: u32, may_have_fewer: bool) -> Option<i64> {
        let word = self.word();
        let digits = word.strip_prefix(b"-").unwrap_or(word);
        let point = digits.iter().position(|&byte| byte == b'.');
        let whole = &digits[..point.unwrap_or(digits.len())];
        let decimals = point.map_or(0, |point| digits.len() - point - 1);
        let has_right_decimals = match point {
            Some(_) if decimals == 0 => false,
            _ if may_have_fewer => decimals <= places as usize,
            _ => decimals == places as usize,
        };
        if !has_right_decimals || matches!(whole, [] | [b'0', _, ..]) {
            return None;
        }
        let mut units = 0_i128;
        for byte in whole.iter().chain(&digits[digits.len() - decimals..]) {
            let digit = char::from(*byte).to_digit(10)?;
            units = units.checked_mul(10)?.checked_add(digit.into())?;
        }
        if digits.len() < word.len() {
            units = Some(-units).filter(|&units| units != 0)?;
        }
        let written = Number {
            units,
            places: decimals as u32,
        };
        let value = i64::try_from(written.floor_at(places)?).ok()?;
        self.rest = &self.rest[word.len()..];
        Some(value)
    }

    fn skip_separator(&mut self) -> bool {
        !self.is_within_line || self.skip(b' ')
    }

    fn skip_word(&mut self, word: &str) -> bool {
        let is_next = self.word() == word.as_bytes();
        if is_next {
            self.rest = &self.rest[word.len()..];
        }
        is_next
    }

    /// Reads a variable's text, after the space before it.
    fn written_value(&mut self, description: &Description, id: usize) -> Option<i64> {
        let index = |found: Option<usize>| found.map(|index| index as i64);
        let value = match description.variables[id].kind {
            ValueKind::Integer => self.number(0, false),
            ValueKind::Float {
                places,
                may_have_fewer,
            } => self.number(places, may_have_fewer),
            ValueKind::Length if self.rest.is_empty() => None,
            ValueKind::Length if description.has_spaces(id) => {
                index(memchr::memchr(b'\n', self.rest).or(Some(self.rest.len())))
            }
            ValueKind::Length => Some(self.word().len() as i64),
            ValueKind::Letter { ref alphabet } => {
                index(alphabet.iter().position(|&letter| self.skip(letter)))
            }
            ValueKind::Word { ref words } => {
                index(words.iter().position(|word| self.skip_word(word)))
            }
            ValueKind::Unwritten => None,
        };
        self.is_within_line |= value.is_some();
        value
    }

    /// Reads ahead through the open list that `id` counts, and returns its number of rows. It checks
    /// no rule, and counts a row that it cannot read, so that the walk reports that row.
    fn count_rows(&self, description: &Description, id: usize, values: &mut [i64]) -> i64 {
        let Some((list, terminator)) = description.open_list(id) else {
            return 0;
        };
        let body = &description.lists[list].body;
        let has_lines = description.has_line_end(body);
        let mut ahead = self.clone();
        let mut rows = 0;
        while !ahead.is_at_terminator(terminator, has_lines) {
            rows += 1;
            let before = ahead.rest.len();
            if ahead.skim(description, body, values, rows).is_none() || ahead.rest.len() == before {
                break;
            }
        }
        rows as i64
    }

    fn is_at_terminator(&self, terminator: &[String], has_lines: bool) -> bool {
        if self.rest.is_empty() || !has_lines && self.rest[0] == b'\n' {
            return true;
        }
        let mut ahead = self.clone();
        let has_words = terminator.iter().all(|word| ahead.skip_literal(word));
        has_words && !terminator.is_empty() && (!has_lines || ahead.rest.starts_with(b"\n"))
    }

    fn skip_literal(&mut self, word: &str) -> bool {
        let is_next = self.skip_separator() && self.skip_word(word);
        self.is_within_line |= is_next;
        is_next
    }

    /// Reads past `nodes`, and keeps the values that counts may need.
    fn skim(
        &mut self,
        description: &Description,
        nodes: &[LayoutNode],
        values: &mut [i64],
        position: usize,
    ) -> Option<()> {
        for node in nodes {
            match *node {
                LayoutNode::Value(id) => {
                    values[id] = match description.variables[id].kind {
                        ValueKind::Unwritten => self.count_rows(description, id, values),
                        ValueKind::Letter { .. } => self.written_value(description, id)?,
                        _ => self
                            .skip_separator()
                            .then(|| self.written_value(description, id))??,
                    }
                }
                LayoutNode::List(id) => {
                    let list = &description.lists[id];
                    let is_shape = description.counted_list(Some(id)) != Some(id);
                    for row in 1..=bounds::count(&list.count, Scope { values, position }).ok()? {
                        let before = self.rest.len();
                        self.skim(
                            description,
                            &list.body,
                            values,
                            if is_shape { position } else { row },
                        )?;
                        if self.rest.len() == before {
                            break;
                        }
                    }
                }
                LayoutNode::Literal(ref word) => self.skip_literal(word).then_some(())?,
                LayoutNode::EndOfLine => self.end_line().ok()?,
            }
        }
        Some(())
    }
}

fn quoted(rest: &[u8]) -> String {
    let line = rest[..rest.len().min(100)]
        .split(|&byte| byte == b'\n')
        .next();
    format!(
        "`{}`",
        text::shorten(&text::inline(line.unwrap_or_default()), 24)
    )
}

impl Supplier for InputReader<'_> {
    const MAX_ROWS: usize = 2 * MAX_INPUT_BYTES as usize;

    fn value(&mut self, state: &mut State, id: usize) -> Result<i64, Fault> {
        self.is_between_lines = false;
        let variable = &state.description.variables[id];
        if variable.kind == ValueKind::Unwritten {
            return Ok(self.count_rows(state.description, id, &mut state.values.clone()));
        }
        let starts_word = !matches!(variable.kind, ValueKind::Letter { .. });
        if starts_word && !self.skip_separator() {
            return Err(self.expected(&format!("a space and {}", state.title(id))));
        }
        let Some(value) = self.written_value(state.description, id) else {
            let title = state.title(id);
            return Err(self.expected(&match variable.kind {
                _ if self.word().is_empty() && variable.kind != ValueKind::Length => title,
                ValueKind::Integer => format!("{title} as a plain integer of at most 64 bits"),
                ValueKind::Float {
                    places,
                    may_have_fewer,
                } => {
                    let how = if may_have_fewer { "at most" } else { "exactly" };
                    format!("{title} as a number with {how} {places} decimals")
                }
                ValueKind::Length | ValueKind::Unwritten => variable.name.clone(),
                ValueKind::Word { ref words } => format!("`{}` as {title}", words.join("` or `")),
                ValueKind::Letter { .. } => format!("a letter of its alphabet in {title}"),
            }));
        };
        Ok(value)
    }

    fn literal(&mut self, word: &str) -> Result<(), Fault> {
        self.is_between_lines = false;
        if self.skip_literal(word) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{word}`")))
        }
    }

    fn end_line(&mut self) -> Result<(), Fault> {
        self.is_between_lines = false;
        if !self.skip(b'\n') {
            return Err(self.expected("the end of the line"));
        }
        self.is_within_line = false;
        self.is_between_lines = true;
        self.line += 1;
        Ok(())
    }
}
