//! Writing a YAML value as a file of its own.

use super::yaml::{Yaml, YamlValue};

impl Yaml {
    /// The value as a whole file. Lists, maps and scalars keep their style, and comments are lost.
    pub fn to_text(&self) -> String {
        self.block("").trim_start_matches([' ', '\n']).to_owned()
    }

    /// The value as it follows a `key:` or a `-`, when its own lines start with `indent`.
    fn block(&self, indent: &str) -> String {
        let deeper = format!("{indent}  ");
        let is_flow = self.spelling().starts_with(['[', '{']);
        let lines: Vec<_> = match &self.value {
            YamlValue::Map(entries) if !is_flow => entries
                .iter()
                .map(|(key, value)| format!("{indent}{}:{}", key.flow(), value.block(&deeper)))
                .collect(),
            YamlValue::List(items) if !is_flow => items
                .iter()
                .map(|item| format!("{indent}- {}", item.block(&deeper).trim_start()))
                .collect(),
            YamlValue::Scalar(text)
                if text.ends_with('\n')
                    && text.trim() == &text[..text.len() - 1]
                    && !text.trim().is_empty() =>
            {
                let lines = text.lines().map(|line| format!("{indent}{line}\n"));
                return format!(" |\n{}", String::from_iter(lines));
            }
            _ => return format!(" {}\n", self.flow()),
        };
        format!("\n{}", lines.concat())
    }

    fn flow(&self) -> String {
        match &self.value {
            YamlValue::Nothing => "null".into(),
            YamlValue::List(items) => format!(
                "[{}]",
                Vec::from_iter(items.iter().map(Self::flow)).join(", ")
            ),
            YamlValue::Map(entries) => {
                let entry =
                    |(key, value): &(Self, Self)| format!("{}: {}", key.flow(), value.flow());
                format!(
                    "{{{}}}",
                    Vec::from_iter(entries.iter().map(entry)).join(", ")
                )
            }
            YamlValue::Scalar(text) => {
                let spelling = self.spelling();
                let is_quoted =
                    spelling.len() == text.len() + 2 && spelling.starts_with(['"', '\'']);
                if (spelling == text && !text.is_empty() || is_quoted) && !spelling.contains('\n') {
                    spelling.to_owned()
                } else {
                    serde_json::Value::from(text.as_str()).to_string()
                }
            }
        }
    }
}

/// Values are equal if they mean the same, wherever and however they were written.
impl PartialEq for Yaml {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}
