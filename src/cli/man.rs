//! `juror man`: write the manual pages.

use std::path::Path;

use serde_json::json;

use super::arguments;
use super::console::Console;
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::text;

pub fn man(console: &Console, folder: &Path) -> Result<Severity> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(arguments::command(), folder))
        .map_err(|error| Diagnostic::io("write", folder, &error))?;
    let folder = text::path(folder);
    console.succeed(&json!({ "folder": folder }), || {
        format!("Wrote juror.1, and a page for each command, to {folder}.\n")
    })
}
