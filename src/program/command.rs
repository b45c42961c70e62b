//! Filling in a language's command templates. No shell is involved.

use std::ffi::OsString;
use std::path::Path;

use super::Source;
use crate::language::Toolchain;

/// What a build calls the executable that it makes.
const EXECUTABLE: &str = "program.bin";

pub struct Places<'a> {
    toolchain: &'a Toolchain,
    source: &'a Source,
    folder: &'a Path,
}

impl<'a> Places<'a> {
    /// `folder` holds the source's files. Going through it keeps a name from reading as an option.
    pub fn new(toolchain: &'a Toolchain, source: &'a Source, folder: &'a Path) -> Self {
        Self {
            toolchain,
            source,
            folder,
        }
    }

    pub fn fill(&self, template: &[String], flags: &[OsString]) -> Vec<OsString> {
        let mut command = Vec::new();
        for word in template {
            let (prefix, placeholder) = word.split_at(word.find('{').unwrap_or(word.len()));
            let values = match placeholder {
                "{tool}" => vec![self.toolchain.tool.clone()],
                "{linker}" => Vec::from_iter(self.toolchain.linker.clone()),
                "{executable}" => vec![self.folder.join(EXECUTABLE)],
                "{entry}" => vec![self.folder.join(&self.source.entry)],
                "{sources}" => self
                    .source
                    .compiled
                    .iter()
                    .map(|name| self.folder.join(name))
                    .collect(),
                "{flags}" => flags.iter().map(Into::into).collect(),
                _ => vec![placeholder.into()],
            };
            let words = values
                .iter()
                .map(|value| [prefix.as_ref(), value.as_os_str()]);
            command.extend(words.map(OsString::from_iter));
        }
        command
    }
}
