//! YAML, read into a tree in which every value knows where it was written.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::{Location, Spanned};

use super::{Origin, TextFile, unknown_key};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

/// The limit on values, counted with every alias expanded.
const MAX_VALUES: usize = 100_000;
const MAX_DEPTH: usize = 32;

/// A YAML value. It is untyped, because packages give one key several shapes.
#[derive(Debug)]
pub struct Yaml {
    pub origin: Origin,
    pub(super) value: YamlValue,
    /// Where the value is spelled out. For an alias, that is at its anchor.
    defined: Range<usize>,
}

#[derive(Debug, PartialEq)]
pub(super) enum YamlValue {
    Nothing,
    /// The text as it was written, because `010` and `1e-6` may be a program's arguments.
    Scalar(String),
    List(Vec<Yaml>),
    Map(Vec<(Yaml, Yaml)>),
}

enum RawYaml {
    Nothing,
    Text(String),
    /// A number or a truth value.
    Plain,
    List(Vec<Spanned<RawYaml>>),
    Map(Vec<(Spanned<RawYaml>, Spanned<RawYaml>)>),
}

impl<'de> Deserialize<'de> for RawYaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = RawYaml;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<RawYaml, E> {
        Ok(RawYaml::Nothing)
    }

    fn visit_none<E: de::Error>(self) -> Result<RawYaml, E> {
        Ok(RawYaml::Nothing)
    }

    fn visit_bool<E: de::Error>(self, _: bool) -> Result<RawYaml, E> {
        Ok(RawYaml::Plain)
    }

    fn visit_i64<E: de::Error>(self, _: i64) -> Result<RawYaml, E> {
        Ok(RawYaml::Plain)
    }

    fn visit_u64<E: de::Error>(self, _: u64) -> Result<RawYaml, E> {
        Ok(RawYaml::Plain)
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<RawYaml, E> {
        Ok(RawYaml::Plain)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<RawYaml, E> {
        Ok(RawYaml::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<RawYaml, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(RawYaml::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<RawYaml, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(RawYaml::Map)
    }
}

fn byte_range(file: &TextFile, location: Location) -> Range<usize> {
    let span = location.span();
    let start = span.byte_offset().unwrap_or(0) as usize;
    let at = start..start + span.byte_len().unwrap_or(0) as usize;
    file.text.get(at.clone()).map_or(0..0, |_| at)
}

impl Yaml {
    pub fn parse(file: TextFile) -> Result<Self> {
        let options = serde_saphyr::options! {
            with_snippet: false,
            non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::PassThrough,
            budget: serde_saphyr::budget! { max_nodes: MAX_VALUES, max_depth: MAX_DEPTH },
            alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_VALUES },
        };
        let file = Arc::new(file);
        let parsed = serde_saphyr::from_str_with_options::<Option<_>>(&file.text, options);
        let parsed = parsed.map_err(|error| {
            let at = error.location().map_or(0..0, |at| byte_range(&file, at));
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            let help = format!(
                "correct the YAML; a file holds at most {} values, {MAX_DEPTH} deep, aliases included",
                text::grouped(MAX_VALUES as u64)
            );
            file.error(at, text::inline(text::shorten(cause, 200))).help(help)
        })?;
        Ok(match parsed {
            Some(parsed) => Self::of(&file, parsed),
            None => Self {
                origin: Origin(file, 0..0),
                value: YamlValue::Nothing,
                defined: 0..0,
            },
        })
    }

    fn of(file: &Arc<TextFile>, parsed: Spanned<RawYaml>) -> Self {
        let inner = |parsed| Self::of(file, parsed);
        let value = match parsed.value {
            RawYaml::Nothing => YamlValue::Nothing,
            RawYaml::Text(text) => YamlValue::Scalar(text),
            RawYaml::Plain => {
                YamlValue::Scalar(file.text[byte_range(file, parsed.defined)].to_owned())
            }
            RawYaml::List(items) => YamlValue::List(items.into_iter().map(inner).collect()),
            RawYaml::Map(entries) => YamlValue::Map(
                entries
                    .into_iter()
                    .map(|(a, b)| (inner(a), inner(b)))
                    .collect(),
            ),
        };
        let origin = Origin(Arc::clone(file), byte_range(file, parsed.referenced));
        let defined = byte_range(file, parsed.defined);
        Self {
            origin,
            value,
            defined,
        }
    }

    pub(super) fn spelling(&self) -> &str {
        &self.origin.0.text[self.defined.clone()]
    }

    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        self.origin.error(message).help(help)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, YamlValue::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, YamlValue::List(_))
    }

    /// Whether the key is written, even with an empty value.
    pub fn has(&self, key: &str) -> bool {
        let mut entries = self.entries().unwrap_or_default().iter();
        entries.any(|(name, _)| name.text().is_ok_and(|name| name == key))
    }

    /// The value of a key. A key with an empty value counts as missing.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let mut entries = self.entries().ok()?.iter();
        let (_, value) = entries.find(|(name, _)| name.text().is_ok_and(|name| name == key))?;
        (!matches!(value.value, YamlValue::Nothing)).then_some(value)
    }

    /// The value of the first of `keys` that is present.
    pub fn any_of(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter().find_map(|key| self.get(key))
    }

    pub fn entries(&self) -> Result<&[(Self, Self)]> {
        match &self.value {
            YamlValue::Nothing => Ok(&[]),
            YamlValue::Map(entries) => Ok(entries),
            _ => Err(self.error("expected keys and values", "write lines like `key: value`")),
        }
    }

    /// Fails on any key that is not in `known`, a list separated by spaces.
    pub fn require_keys(&self, known: &str) -> Result<()> {
        let known = Vec::from_iter(known.split_whitespace());
        for (key, _) in self.entries()? {
            if !known.contains(&key.text()?) {
                let (message, help) = unknown_key(key.text()?, &known);
                return Err(key.error(message, help));
            }
        }
        Ok(())
    }

    pub fn text(&self) -> Result<&str> {
        match &self.value {
            YamlValue::Scalar(text) if !text.contains('\0') => Ok(text),
            _ => Err(self.error("expected text or a number", "write a single value here")),
        }
    }

    /// The items of a list. Any other value counts as a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            YamlValue::Nothing => &[],
            YamlValue::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// A list's items, or text split at spaces.
    pub fn words(&self) -> Result<Vec<String>> {
        match &self.value {
            YamlValue::List(items) => items.iter().map(|item| Ok(item.text()?.into())).collect(),
            YamlValue::Nothing => Ok(Vec::new()),
            _ => Ok(self.text()?.split_whitespace().map(String::from).collect()),
        }
    }

    pub fn number(&self) -> Result<f64> {
        let number = self.text()?.replace('_', "").parse().ok();
        number
            .filter(|number: &f64| number.is_finite())
            .ok_or_else(|| self.error("expected a number", "write it like 2 or 1.5"))
    }

    /// Looks this value up in `choices`, ignoring case.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        self.meaning_of(self.text()?, choices)
    }

    /// Looks `word` up in `choices`, ignoring case. An error points at this value.
    pub fn meaning_of<T: Copy>(&self, word: &str, choices: &[(&str, T)]) -> Result<T> {
        let found = choices
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(word));
        found.map(|(_, meaning)| *meaning).ok_or_else(|| {
            let names = Vec::from_iter(choices.iter().map(|(name, _)| *name)).join(", ");
            let message = format!("`{}` is not known here", text::inline(word));
            self.error(message, format!("write one of {names}"))
        })
    }
}
