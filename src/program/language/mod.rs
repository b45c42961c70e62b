//! Languages as data, and the toolchains that this machine has for them.

mod catalogue;
mod debug;
mod libraries;
mod pattern;
mod template;
mod toolchain;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use catalogue::{LANGUAGES_FILE, Languages};
pub use debug::{DebugBuild, FaultPattern, UnsetMemory};
pub use pattern::Pattern;
pub use template::{CommandTemplate, Placeholders};
pub use toolchain::Toolchain;

use crate::program::syntax::Syntax;
use crate::support::limits::{Allowance, Time};

/// One row of `languages.toml`. docs/languages.md explains the keys.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Language {
    pub id: String,
    based_on: Option<String>,
    pub name: String,

    pub extensions: Vec<String>,
    pub headers: Vec<String>,
    pub shebang: Option<String>,
    pub syntax: Syntax,
    #[serde(rename = "script")]
    pub is_script: bool,
    pub main: Option<Pattern>,
    pub reads: Option<Pattern>,
    pub imports: Option<Pattern>,
    pub tests: Option<Pattern>,
    pub starts_process: Option<Pattern>,
    pub index_file: Option<String>,
    pub project_file: Option<String>,
    pub implied: Vec<ImpliedFile>,

    commands: Vec<String>,
    locate: Option<Locate>,
    linker: Option<String>,
    pub runtime: Option<String>,
    landmark: Option<Landmark>,
    version: Option<CommandTemplate>,
    readable: Vec<String>,
    environment: Vec<String>,
    install: String,

    pub build: CommandTemplate,
    flags: Vec<Vec<String>>,
    dialects: Vec<Vec<String>>,
    standards: Vec<Standard>,
    pub extra_build_time: Option<Time>,
    pub too_much_data: Vec<String>,
    pub precompiled: Option<Precompiled>,
    pub primed: Option<Primed>,

    pub run: CommandTemplate,
    warm: bool,
    pub out_of_memory: Vec<String>,
    pub crashes: Vec<ErrorHint>,
    pub hints: Vec<ErrorHint>,
    pub source_hints: Vec<ErrorHint>,
    /// Matches code that is in this language, and hardly any that is in another.
    pub looks_like: Option<Pattern>,
    pub allowance: Allowance,
    pub probe: String,
    pub debug: Option<DebugBuild>,

    /// Whether this is the language's debug build, made by [`Self::with_checks`].
    #[serde(skip_deserializing)]
    pub has_checks: bool,

    /// Whether a workspace chose the language's commands. If so, they never run unconfined.
    #[serde(skip_deserializing)]
    is_foreign: bool,
}

/// How to ask a command, which may be a version manager's shim, where the real one is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Locate {
    arguments: Vec<String>,
    after: Option<String>,
    then: Option<String>,
}

/// A file that marks a toolchain's home folder, and changes with its version.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Landmark {
    file: PathBuf,
    #[serde(default)]
    also_below: Vec<PathBuf>,
}

/// A version of a language, and the flags that select it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Standard {
    pub name: String,
    pub flags: Vec<String>,
    /// The errors from a newer standard after which this one is worth a try. `None` means any.
    when: Option<Pattern>,
}

impl Standard {
    pub fn may_cure(&self, message: &str) -> bool {
        self.when.as_ref().is_none_or(|when| when.is_in(message))
    }
}

/// A file that juror adds when a source matches `when`, because people do not upload it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImpliedFile {
    pub when: Pattern,
    pub file: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Precompiled {
    pub header: String,
    pub build: CommandTemplate,
}

/// A compiler's own cache, filled once by building `source`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Primed {
    pub folder: PathBuf,
    pub source: String,
}

/// Explains a message from a compiler or a runtime: if `when` matches, juror reports `say`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ErrorHint {
    pub when: Pattern,
    pub say: String,
}

/// The name without the `.txt` that Windows editors and course sites add after an extension.
pub fn without_txt(path: &Path) -> PathBuf {
    let shorter = path.with_extension("");
    let is_text = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
    if is_text && shorter.extension().is_some() {
        shorter
    } else {
        path.to_owned()
    }
}

fn has_extension(path: &Path, extensions: &[String]) -> bool {
    let path = without_txt(path);
    let extension = path.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// The language of a folder with scripts. The shell runs them, so they need no `#!` line. If `run`
/// is a link, it is replaced by a copy, because the cache stores no links.
const SCRIPTS: &str = r#"
id = "build scripts"
name = "a POSIX shell"
extensions = ["sh"]
commands = ["sh"]
build = ["{tool}", "-c", """
if [ -e build ]; then ./build || exit; fi
if [ -L run ]; then cat run >.run && mv .run run; fi"""]
run = ["{tool}", "-c", 'exec "$0" "$@"', "{folder}/run"]
"#;

impl Language {
    /// The language of a folder with `build` and `run` scripts.
    pub fn of_scripts() -> Self {
        toml::from_str(SCRIPTS).expect("it is a language")
    }

    /// A stand-in language for a command with these names, so that it can be found like a
    /// toolchain.
    pub fn of_command(names: &[&str]) -> Self {
        Self {
            commands: names.iter().map(|&name| name.to_owned()).collect(),
            ..Self::default()
        }
    }

    /// The same language, with another command to run its programs.
    pub fn started_by(&self, command: &[&str]) -> Self {
        Self {
            run: CommandTemplate(command.iter().map(|&word| word.into()).collect()),
            ..self.clone()
        }
    }

    /// The same language, with a `NAME=value` that overrules the environment of its runs.
    pub fn with_variable(&self, variable: &str) -> Self {
        let start = ["/usr/bin/env".to_owned(), variable.to_owned()];
        Self {
            run: CommandTemplate([&start, &self.run.0[..]].concat()),
            warm: false,
            ..self.clone()
        }
    }

    /// The same language, with more options at the end of its compiler's command.
    #[cfg(feature = "server")]
    pub fn with_build_options(&self, options: &[String]) -> Self {
        Self {
            build: CommandTemplate([&self.build.0, options].concat()),
            precompiled: None,
            ..self.clone()
        }
    }

    /// Whether even the version command must run in the sandbox, because a workspace may have
    /// chosen the tool or its runtime.
    pub fn is_always_confined(&self) -> bool {
        self.is_foreign || self.runtime.is_some()
    }

    /// Whether runs may be forks of a warm interpreter. That interpreter is trusted, so a workspace
    /// must not have chosen it.
    pub fn is_warm(&self) -> bool {
        self.warm && !self.is_foreign
    }

    pub fn has_landmark(&self) -> bool {
        self.landmark.is_some()
    }

    /// Whether a file is a source in this language, by its extension in any letter case.
    pub fn owns(&self, path: &Path) -> bool {
        has_extension(path, &self.extensions)
    }

    /// Whether a source in this language could include or import a file.
    pub fn can_use(&self, path: &Path) -> bool {
        self.owns(path) || has_extension(path, &self.headers)
    }

    /// The choices for `{flags}` that depend on the toolchain, best first.
    pub fn flag_choices(&self) -> impl Iterator<Item = &[String]> {
        at_least_one(&self.flags)
    }

    /// The choices for `{flags}` that depend on the source, such as Rust's editions.
    pub fn dialects(&self) -> impl Iterator<Item = &[String]> {
        at_least_one(&self.dialects)
    }

    /// The standards that a source can be built in, newest first.
    pub fn standards(&self) -> &[Standard] {
        if self.build.uses("{flags}") {
            &self.standards
        } else {
            &[]
        }
    }
}

fn at_least_one(choices: &[Vec<String>]) -> impl Iterator<Item = &[String]> {
    let empty = choices.is_empty().then_some(&[][..]);
    choices.iter().map(Vec::as_slice).chain(empty)
}
