//! `--changed-since`: asking git which files have changed, and keeping the problems that they affect.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::context::Context;
use crate::problem::ProblemSource;
use crate::program::language::LANGUAGES_FILE;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{folder, text};

impl Context<'_> {
    /// The problems that a change since `revision` can affect. One that cannot be read is kept, so
    /// that its error is reported.
    pub(super) fn changed_since(
        &self,
        revision: &str,
        mut problems: Vec<ProblemSource>,
    ) -> Result<Vec<ProblemSource>> {
        let changed = changed_files(revision)?;
        let count = problems.len();
        if !changed.iter().any(|file| file.ends_with(LANGUAGES_FILE)) {
            let is_changed = |path: &PathBuf| {
                changed
                    .iter()
                    .any(|file| file.starts_with(path) || path.starts_with(file))
            };
            problems.retain(|found| {
                let problem = self.workspace.load(found);
                problem.map_or(true, |problem| {
                    problem.dependencies().iter().any(is_changed)
                })
            });
        }
        self.console.note(&format!(
            "Changes since {} can affect {} of {}.",
            text::inline(revision),
            problems.len(),
            text::count(count, "problem")
        ));
        Ok(problems)
    }
}

/// The files that differ from where this branch left `revision`, whether committed or not.
fn changed_files(revision: &str) -> Result<Vec<PathBuf>> {
    let root = git(".".as_ref(), &["rev-parse", "--show-toplevel"])?;
    let root = folder::resolve(OsStr::from_bytes(root.trim_ascii_end()).as_ref())?;
    let base = git(&root, &["merge-base", "--end-of-options", revision, "HEAD"])?;
    let base = String::from_utf8_lossy(base.trim_ascii());
    let differing = git(
        &root,
        &["diff", "--name-only", "--no-renames", "-z", &base, "--"],
    )?;
    let untracked = git(&root, &["ls-files", "--others", "--exclude-standard", "-z"])?;
    let names = [differing, untracked].concat();
    let names = names
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty());
    Ok(names
        .map(|name| root.join(OsStr::from_bytes(name)))
        .collect())
}

fn git(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new("git")
        .args(arguments)
        .current_dir(folder)
        .output()
        .map_err(|error| {
            Diagnostic::harness_error(format!("cannot run git: {error}"))
                .help("install it, or leave out --changed-since")
        })?;
    if !output.status.success() {
        let help = "run this in a git repository that has the revision and its history; with actions/checkout, set fetch-depth: 0";
        return Err(Diagnostic::bad_input("git cannot tell what has changed")
            .detail(text::printable(output.stderr))
            .help(help));
    }
    Ok(output.stdout)
}
