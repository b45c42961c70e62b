//! Programs that build and run themselves: a folder with a `build` script, a `run` script or both.

use std::path::{Path, PathBuf};

use crate::program::language::{Language, Toolchain};
use crate::program::runner::Runner;
use crate::program::source::saved::{SavedFile, SourceReader};
use crate::program::{Source, SourceFile};
use crate::support::content::{Content, ReadMode, tidy};
use crate::support::diagnostic::Result;
use crate::support::folder;

const SCRIPTS: [&str; 2] = ["build", "run"];
/// The languages that a script can always use, whatever files are beside it.
const DEFAULT_LANGUAGES: [&str; 3] = ["c", "cpp", "python"];
const CHECKTESTDATA: [&str; 2] = ["checktestdata", "pyctd"];
/// Runs checktestdata as a Kattis validator. For a valid input, one implementation exits 0 and the
/// other 42. From a validator, 0 is an error.
const RUN_CHECKTESTDATA: &str = r#""$(command -v checktestdata || command -v pyctd)" "${0%/*}/format.ctd"
case $? in 0 | 42) exit 42 ;; 1 | 43) exit 43 ;; *) exit 0 ;; esac
"#;

pub fn has_scripts(folder: &Path) -> bool {
    SCRIPTS.iter().any(|name| folder.join(name).is_file())
}

pub fn is_checktestdata(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "ctd")
}

pub fn has_checktestdata() -> bool {
    Toolchain::find(&Language::of_command(&CHECKTESTDATA), None).is_ok()
}

impl Source {
    /// Reads a folder with scripts, or a description for checktestdata.
    pub fn read_scripted(path: &Path, boundary: folder::Boundary) -> Result<Self> {
        let mut reader = SourceReader::new(path);
        let mut read = |name: PathBuf, from: PathBuf| -> Result<_> {
            let bytes = reader.bytes(&SavedFile::on_disk(name.clone(), from))?;
            Ok(SourceFile {
                real_name: Some(name.clone()),
                name,
                content: Content::from_bytes(&tidy::bytes(&bytes, ReadMode::Text)),
            })
        };
        let files = if path.is_dir() {
            folder::files(path, boundary)?
                .into_iter()
                .map(|name| read(name.clone(), path.join(name)))
                .collect::<Result<_>>()?
        } else {
            vec![
                SourceFile::made("run", RUN_CHECKTESTDATA),
                read("format.ctd".into(), path.to_owned())?,
            ]
        };
        Ok(Self {
            path: path.to_owned(),
            language: Language::of_scripts().into(),
            main_class: String::new(),
            link_choices: vec![Vec::new()],
            files,
            sees_its_files: false,
        })
    }

    pub fn is_scripted(&self) -> bool {
        self.language.id == "build scripts"
    }
}

/// A toolchain of the shell and of every installed language that the scripts may need.
pub fn toolchain(runner: &Runner, source: &Source) -> Result<Toolchain> {
    let mut shell = Toolchain::find(&source.language, None)?;
    let names = || source.files.iter().map(|file| &*file.name);
    let usual = DEFAULT_LANGUAGES
        .iter()
        .flat_map(|id| runner.languages().named(id));
    let mut wanted =
        Vec::from_iter(usual.chain(names().filter_map(|name| runner.languages().of_file(name))));
    wanted.sort_by_key(|language| &language.id);
    wanted.dedup_by_key(|language| &language.id);
    for toolchain in wanted
        .into_iter()
        .flat_map(|language| runner.toolchain(language))
    {
        shell.absorb(toolchain);
    }
    if names().any(is_checktestdata)
        && let Ok(checktestdata) = Toolchain::find(&Language::of_command(&CHECKTESTDATA), None)
    {
        shell.absorb(&checktestdata);
        // pyctd may belong to another Python than the one on PATH.
        if let Some(interpreter) = interpreter_of(&checktestdata.tool) {
            shell.absorb(&interpreter);
        }
    }
    Ok(shell)
}

/// The program that a script's `#!` line names.
fn interpreter_of(script: &Path) -> Option<Toolchain> {
    let start = folder::read_up_to(script, 256).ok()?;
    let line = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    let program = line.split_whitespace().next()?;
    Toolchain::find(&Language::of_command(&[program]), None).ok()
}
