//! Reading a Python literal, or JSON, as data.

use num_bigint::BigUint;

use crate::support::text;

/// Python's own parser stops at this depth too.
const MAX_DEPTH: usize = 200;
/// A change of base takes quadratic time, so the driver writes a longer integer in hexadecimal.
const MAX_DIGITS: usize = 4300;

#[derive(Clone, Debug)]
pub enum Literal {
    None,
    Bool(bool),
    /// The digits, with no plus sign or leading zeros. Only a very long one may be in hexadecimal.
    Int(String),
    Float(f64),
    Complex(Vec<Self>),
    Text(String),
    Bytes(String),
    List(Vec<Self>),
    Tuple(Vec<Self>),
    Set(Vec<Self>),
    Dict(Vec<(Self, Self)>),
    /// A result that is no plain value. It equals nothing. A number such as a `Fraction` has the
    /// nearest float.
    Object(Option<f64>),
}

struct LiteralReader<'a> {
    rest: &'a str,
    depth: usize,
}

impl Literal {
    pub fn parse(written: &str) -> Result<Self, String> {
        let mut reader = LiteralReader {
            rest: written,
            depth: 0,
        };
        let value = reader.value()?;
        reader.end().map(|()| value)
    }

    /// The values of a call's arguments, in order.
    pub(super) fn arguments(name: &str, written: &str) -> Result<Vec<Self>, String> {
        let mut reader = LiteralReader {
            rest: written,
            depth: 0,
        };
        reader.expect(name)?;
        reader.expect("(")?;
        let values = reader.items(")", |reader| {
            let start = reader.rest;
            reader.word();
            if !reader.take("=") {
                reader.rest = start;
            }
            reader.value()
        })?;
        reader.end().map(|()| values)
    }

    /// Whether no part of it is an [`Self::Object`].
    pub fn is_plain(&self) -> bool {
        match self {
            Self::Object(_) => false,
            Self::List(items) | Self::Tuple(items) | Self::Set(items) => {
                items.iter().all(Self::is_plain)
            }
            Self::Dict(pairs) => pairs
                .iter()
                .all(|(key, value)| key.is_plain() && value.is_plain()),
            _ => true,
        }
    }
}

impl<'a> LiteralReader<'a> {
    fn take(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn unexpected(&self, wanted: &str) -> String {
        match self.rest.trim() {
            "" => format!("{wanted} is missing at the end"),
            rest => {
                let start = String::from_iter(rest.chars().take(30));
                format!("expected {wanted} at `{}`", text::inline(start))
            }
        }
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        self.take(token)
            .then_some(())
            .ok_or_else(|| self.unexpected(&format!("`{token}`")))
    }

    fn end(&self) -> Result<(), String> {
        self.rest
            .trim()
            .is_empty()
            .then_some(())
            .ok_or_else(|| self.unexpected("nothing more"))
    }

    /// A name or a number.
    fn word(&mut self) -> &'a str {
        let start = self.rest.trim_start();
        self.rest = start.trim_start_matches(|c: char| c.is_alphanumeric() || "_.+-".contains(c));
        &start[..start.len() - self.rest.len()]
    }

    fn items<T>(
        &mut self,
        closer: &str,
        item: impl Fn(&mut Self) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        while !self.take(closer) {
            items.push(item(self)?);
            if !self.take(",") {
                self.expect(closer)?;
                break;
            }
        }
        Ok(items)
    }

    fn value(&mut self) -> Result<Literal, String> {
        if self.depth == MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let value = if self.take("[") {
            self.items("]", Self::value).map(Literal::List)
        } else if self.take("(") {
            self.in_parentheses()
        } else if self.take("{") {
            self.in_braces()
        } else {
            self.scalar()
        };
        self.depth -= 1;
        value
    }

    fn in_parentheses(&mut self) -> Result<Literal, String> {
        if self.take(")") {
            return Ok(Literal::Tuple(Vec::new()));
        }
        let first = self.value()?;
        if !self.take(",") {
            return self.expect(")").map(|()| first);
        }
        let mut items = self.items(")", Self::value)?;
        items.insert(0, first);
        Ok(Literal::Tuple(items))
    }

    fn in_braces(&mut self) -> Result<Literal, String> {
        let items = self.items("}", |reader| {
            let key = reader.value()?;
            Ok((key, reader.take(":").then(|| reader.value()).transpose()?))
        })?;
        if !items.is_empty() && items.iter().all(|(_, value)| value.is_none()) {
            return Ok(Literal::Set(
                items.into_iter().map(|(item, _)| item).collect(),
            ));
        }
        let pairs = items.into_iter().map(|(key, value)| Some((key, value?)));
        pairs
            .collect::<Option<_>>()
            .map(Literal::Dict)
            .ok_or_else(|| "a key has no value".into())
    }

    fn scalar(&mut self) -> Result<Literal, String> {
        let start = self.rest;
        let word = self.word();
        let is_quoted = self.rest.starts_with(['"', '\'']);
        Ok(match word {
            "" if is_quoted => Literal::Text(self.quoted()?),
            "b" if is_quoted => Literal::Bytes(self.quoted()?),
            "None" | "null" => Literal::None,
            "True" | "true" => Literal::Bool(true),
            "False" | "false" => Literal::Bool(false),
            "set" | "complex" | "Object" if self.take("(") => {
                match (word, self.items(")", Self::value)?) {
                    ("set", items) if items.is_empty() => Literal::Set(items),
                    ("set", _) => return Err("a set is written like {1, 2}".into()),
                    ("complex", parts) => Literal::Complex(parts),
                    (_, parts) => Literal::Object(match parts[..] {
                        [_, Literal::Float(nearest)] => Some(nearest),
                        _ => None,
                    }),
                }
            }
            _ => number(word).ok_or_else(|| {
                self.rest = start;
                self.unexpected("a value")
            })?,
        })
    }

    fn quoted(&mut self) -> Result<String, String> {
        let mut chars = self.rest.chars();
        let quote = chars.next();
        // JSON writes a character above U+FFFF as two escapes.
        let mut units = Vec::new();
        loop {
            let next = chars.next().ok_or("a quote is not closed")?;
            let code = match next {
                _ if Some(next) == quote => break,
                '\\' => {
                    let letter = chars.next().ok_or("a quote is not closed")?;
                    let mut hex = |length| {
                        u32::from_str_radix(&String::from_iter(chars.by_ref().take(length)), 16)
                            .ok()
                    };
                    let code = match letter {
                        'x' => hex(2),
                        'u' => hex(4),
                        'U' => hex(8),
                        '\\' | '\'' | '"' | '/' => Some(letter.into()),
                        _ => "btnvfr".find(letter).map(|index| 8 + index as u32),
                    };
                    code.ok_or_else(|| format!("`\\{}` starts no escape", letter.escape_default()))?
                }
                _ => next.into(),
            };
            match char::from_u32(code) {
                Some(whole) => units.extend(whole.encode_utf16(&mut [0; 2]).iter()),
                None => units.push(code as u16),
            }
        }
        self.rest = chars.as_str();
        Ok(String::from_utf16_lossy(&units))
    }
}

fn number(word: &str) -> Option<Literal> {
    let word = word.replace('_', "").to_ascii_lowercase();
    let (sign, unsigned) = word
        .strip_prefix('-')
        .map_or(("", &*word), |unsigned| ("-", unsigned));
    let (radix, digits) = radix_and_digits(unsigned);
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return word.parse().ok().map(Literal::Float);
    }
    Some(Literal::Int(
        match (radix, digits.trim_start_matches('0')) {
            (_, "") => "0".into(),
            (10, digits) => format!("{sign}{digits}"),
            _ => {
                let value = magnitude(unsigned)?;
                if value.bits() <= 4 * MAX_DIGITS as u64 {
                    format!("{sign}{value}")
                } else {
                    format!("{sign}{value:#x}")
                }
            }
        },
    ))
}

fn radix_and_digits(unsigned: &str) -> (u32, &str) {
    let prefixed = |(prefix, radix)| Some((radix, unsigned.strip_prefix(prefix)?));
    let found = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(prefixed);
    found.unwrap_or((10, unsigned))
}

/// The value of an integer, without its sign.
pub(super) fn magnitude(integer: &str) -> Option<BigUint> {
    let (radix, digits) = radix_and_digits(integer.trim_start_matches('-'));
    BigUint::parse_bytes(digits.as_bytes(), radix)
}
