//! A language's commands, and filling in their placeholders. No shell is involved.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Toolchain;
use crate::support::limits::{GIB, KIB, MIB};

/// What a build calls the executable that it makes.
const EXECUTABLE: &str = "program.bin";
/// What a runtime needs besides its heap.
const RUNTIME_RESERVE: u64 = 64 * MIB;
/// The largest stack that a runtime is given. Overflowing a larger one would take longer than most
/// time limits.
const MAX_STACK_BYTES: u64 = 256 * MIB;
const PLACEHOLDERS: [&str; 13] = [
    "{tool}",
    "{linker}",
    "{runtime}",
    "{home}",
    "{folder}",
    "{entry}",
    "{sources}",
    "{executable}",
    "{main_class}",
    "{flags}",
    "{heap_mib}",
    "{heap_hex}",
    "{stack_kib}",
];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CommandTemplate(pub(super) Vec<String>);

pub struct Placeholders<'a> {
    pub toolchain: &'a Toolchain,
    /// The folder of the source's files. It is put before each name, so that no name reads as an
    /// option.
    pub folder: &'a Path,
    pub entry: &'a Path,
    pub sources: &'a [PathBuf],
    pub main_class: &'a str,
    pub flags: &'a [OsString],
    /// The memory limit of the run.
    pub memory: u64,
}

impl<'a> Placeholders<'a> {
    /// The placeholders for a command that involves no source.
    pub fn of_toolchain(toolchain: &'a Toolchain) -> Self {
        Self {
            toolchain,
            folder: Path::new("."),
            entry: Path::new(""),
            sources: &[],
            main_class: "",
            flags: &[],
            memory: 2 * GIB,
        }
    }

    fn value(&self, piece: &str) -> OsString {
        let toolchain = self.toolchain;
        let heap = || {
            self.memory
                .saturating_sub(RUNTIME_RESERVE)
                .max(self.memory / 2)
        };
        match piece {
            "{tool}" => toolchain.tool.clone().into(),
            "{linker}" => toolchain.linker.clone().unwrap_or_default().into(),
            "{runtime}" => toolchain.runtime.clone().unwrap_or_default().into(),
            "{home}" => toolchain.home.clone().into(),
            "{folder}" => self.folder.into(),
            "{entry}" => self.folder.join(self.entry).into(),
            "{executable}" => self.folder.join(EXECUTABLE).into(),
            "{main_class}" => self.main_class.into(),
            // With less than these a JVM does not start.
            "{heap_mib}" => (heap() / MIB).max(8).to_string().into(),
            "{heap_hex}" => format!("{:x}", heap().max(8 * MIB)).into(),
            "{stack_kib}" => (heap().clamp(MIB, MAX_STACK_BYTES) / KIB)
                .to_string()
                .into(),
            _ => piece.into(),
        }
    }
}

/// Splits a word into plain text and `{name}` placeholders.
fn pieces(word: &str) -> impl Iterator<Item = &str> {
    word.split_inclusive('}').flat_map(|part| {
        let (text, placeholder) = part.split_at(part.rfind('{').unwrap_or(0));
        [text, placeholder]
    })
}

impl CommandTemplate {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn uses(&self, placeholder: &str) -> bool {
        self.0.iter().any(|word| word.contains(placeholder))
    }

    pub(super) fn find_mistake(&self) -> Option<String> {
        let is_unknown = |piece: &&str| {
            let name = piece
                .strip_prefix('{')
                .and_then(|rest| rest.strip_suffix('}'));
            let is_name = |name: &str| name.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
            name.is_some_and(|name| !name.is_empty() && is_name(name))
                && !PLACEHOLDERS.contains(piece)
        };
        if let Some(unknown) = self.0.iter().flat_map(|word| pieces(word)).find(is_unknown) {
            return Some(format!(
                "there is no placeholder {unknown}; there are {}",
                PLACEHOLDERS.join(" ")
            ));
        }
        let program = self
            .0
            .first()
            .filter(|word| !word.starts_with(['{', '/']))?;
        Some(format!(
            "a command starts with a placeholder such as {{tool}}, not with `{program}`"
        ))
    }

    pub fn fill(&self, placeholders: &Placeholders) -> Vec<OsString> {
        let mut command = Vec::new();
        for word in &self.0 {
            match word.as_str() {
                "{flags}" => command.extend_from_slice(placeholders.flags),
                "{sources}" => {
                    let paths = placeholders
                        .sources
                        .iter()
                        .map(|name| placeholders.folder.join(name));
                    command.extend(paths.map(OsString::from));
                }
                _ => {
                    let values: Vec<_> = pieces(word)
                        .map(|piece| placeholders.value(piece))
                        .collect();
                    command.push(values.join(OsStr::new("")));
                }
            }
        }
        command
    }
}
