//! Languages as data, and the toolchains that this machine has for them.

mod toolchain;

use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

pub use toolchain::Toolchain;

use crate::diagnostic::{Diagnostic, Result};
use crate::limits::Allowance;
use crate::text;
use crate::toml_file::TomlFile;

/// One row of `languages.toml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    pub id: String,
    pub name: String,
    pub extensions: Vec<String>,
    #[serde(default)]
    pub headers: Vec<String>,
    commands: Vec<String>,
    locate: Option<Locate>,
    linker: Option<String>,
    install: String,
    pub build: Vec<String>,
    #[serde(default = "one_empty_choice")]
    pub flags: Vec<Vec<String>>,
    #[serde(default)]
    pub too_much_data: Vec<String>,
    pub precompiled: Option<Precompiled>,
    pub run: Vec<String>,
    #[serde(default)]
    environment: Vec<String>,
    #[serde(default)]
    pub out_of_memory: Vec<String>,
    #[serde(default)]
    pub allowance: Allowance,
    pub probe: String,
}

fn one_empty_choice() -> Vec<Vec<String>> {
    vec![Vec::new()]
}

/// How to ask a command, which may be a version manager's shim, where the real one is.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Locate {
    arguments: Vec<String>,
    then: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Precompiled {
    pub header: String,
    pub build: Vec<String>,
}

pub fn all() -> &'static [Language] {
    #[derive(Deserialize)]
    struct File {
        language: Vec<Language>,
    }
    static ALL: LazyLock<File> = LazyLock::new(|| {
        TomlFile::new("languages.toml".as_ref(), include_bytes!("languages.toml"))
            .and_then(|file| file.parse(1))
            .expect("the embedded languages are valid")
    });
    &ALL.language
}

/// The language with this id, name or extension.
pub fn named(name: &str) -> Result<&'static Language> {
    let answers = |language: &&Language| {
        let mut names = [&language.id, &language.name]
            .into_iter()
            .chain(&language.extensions);
        names.any(|known| known.eq_ignore_ascii_case(name))
    };
    all().iter().find(answers).ok_or_else(|| {
        Diagnostic::bad_input(format!("there is no language `{}`", text::inline(name)))
            .help(format!("the languages are {}", ids()))
    })
}

pub fn of_file(path: &Path) -> Option<&'static Language> {
    // Windows editors and course sites add `.txt` to a name.
    let is_text = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
    let path = if is_text {
        path.with_extension("")
    } else {
        path.to_owned()
    };
    all().iter().find(|language| language.owns(&path))
}

pub fn ids() -> String {
    let ids: Vec<_> = all().iter().map(|language| language.id.as_str()).collect();
    ids.join(", ")
}

fn has_extension(path: &Path, extensions: &[String]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

impl Language {
    /// Whether a file is a source in this language, by its extension in any letter case.
    pub fn owns(&self, path: &Path) -> bool {
        has_extension(path, &self.extensions)
    }

    /// Whether a source in this language could include or import a file.
    pub fn can_use(&self, path: &Path) -> bool {
        self.owns(path) || has_extension(path, &self.headers)
    }
}
