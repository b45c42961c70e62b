//! Finding a problem by its name in the checkouts that `JUROR_PROBLEMS` lists.

use std::path::{Component, Path, PathBuf};

use super::format::{self, testcase_ac};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{folder, text};

pub const VARIABLE: &str = "JUROR_PROBLEMS";

/// The folder of the problem called `name`, from the first checkout that has one.
///
/// A problem lies at the top of a checkout, in one of its folders, or in one of testcase-ac's types.
pub fn find(name: &Path) -> Result<Option<PathBuf>> {
    let is_name = |part| matches!(part, Component::Normal(_));
    if !name.components().all(is_name) {
        return Ok(None);
    }
    let listed = std::env::var_os(VARIABLE).unwrap_or_default();
    for checkout in std::env::split_paths(&listed).filter(|path| !path.as_os_str().is_empty()) {
        if !checkout.is_dir() {
            let message = format!(
                "{VARIABLE} names {}, which is no folder",
                text::path(&checkout)
            );
            return Err(Diagnostic::bad_input(message)
                .help("set it to the folders of your checkouts, with `:` between them"));
        }
        let checkout = folder::resolve(&checkout)?;
        let mut places = folder::children(&checkout)?;
        places.extend(folder::children(&checkout.join(testcase_ac::PROBLEMS))?);
        places.push(checkout.clone());
        let mut found = Vec::from_iter(places.iter().map(|place| place.join(name)));
        found.retain(|path| format::detect(path).is_some());
        match &found[..] {
            [] => {}
            [only] => {
                folder::require_inside(only, &checkout)?;
                return folder::resolve(only).map(Some);
            }
            [first, second, ..] => {
                let message = format!(
                    "`{}` could be {} or {}",
                    text::name(name),
                    text::path(first),
                    text::path(second)
                );
                return Err(Diagnostic::bad_input(message).help("name the problem's folder"));
            }
        }
    }
    Ok(None)
}
