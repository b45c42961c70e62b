//! The commands that describe juror to a shell, a reader or an editor: `completions`, `man`, `schema`.

use std::path::Path;

use clap::ValueEnum;
use clap_complete::Shell;
use serde_json::json;

use super::arguments;
use super::console::Console;
use crate::commands::hack::HackOutcome;
use crate::commands::harden::HardenOutcome;
use crate::problem;
use crate::report::Report;
use crate::report::json::{self, CommandDocument};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::text;

#[derive(Clone, Copy, ValueEnum)]
pub enum Subject {
    /// The manifest, problem.toml
    Problem,
    /// The report of verify, gen, judge and grade
    Report,
    /// The report of hack
    Hack,
    /// The report of harden
    Harden,
}

pub fn completions(console: &Console, shell: Shell) -> Result<Severity> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut arguments::command(), "juror", &mut script);
    console.print_as_it_is(&script).map(|()| Severity::FINE)
}

pub fn man(console: &Console, folder: &Path) -> Result<Severity> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(arguments::command(), folder))
        .map_err(|error| Diagnostic::io("write", folder, &error))?;
    let folder = text::path(folder);
    console.succeed(&json!({ "folder": folder }), || {
        format!("Wrote juror.1, and a page for each command, to {folder}.\n")
    })
}

pub fn schema(console: &Console, subject: Subject) -> Result<Severity> {
    let schema = match subject {
        Subject::Problem => problem::manifest_schema(),
        Subject::Report => json::schema::<Report>("A report of juror verify, gen, judge or grade"),
        Subject::Hack => json::schema::<CommandDocument<HackOutcome>>("A report of juror hack"),
        Subject::Harden => {
            json::schema::<CommandDocument<HardenOutcome>>("A report of juror harden")
        }
    };
    let text = serde_json::to_string_pretty(&schema).expect("a schema is JSON") + "\n";
    console
        .print_as_it_is(text.as_bytes())
        .map(|()| Severity::FINE)
}
