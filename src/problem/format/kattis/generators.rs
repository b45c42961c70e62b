//! Checking that a package's cases have been generated, as from BAPCtools' `generators.yaml`.
//!
//! juror runs no generator of a Kattis package, and judging on some of the cases could accept a
//! wrong program.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::KattisLoader;
use super::data::{EXAMPLES, GROUP_FILES};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text_file::Yaml;
use crate::support::{folder, text};

const FILE: &str = "generators/generators.yaml";
/// A map with one of these keys is a case. Any other map is a folder.
const CASE_KEYS: [&str; 10] = [
    "copy",
    "generate",
    "count",
    "input",
    "in",
    "ans",
    "out",
    "interaction",
    "in.statement",
    "in.download",
];
/// A sample may be only for the statement, and have no `.in`.
const SAMPLE_ENDINGS: [&str; 4] = [".in", ".interaction", ".in.statement", ".in.download"];

impl KattisLoader<'_> {
    pub(super) fn require_generated_cases(&self) -> Result<()> {
        let Some(listing) = self.optional_yaml(&self.root.join(FILE))? else {
            return Ok(());
        };
        for (key, group) in entries(&listing)? {
            let endings = match name(key) {
                "sample" => &SAMPLE_ENDINGS[..],
                "secret" => &[".in"],
                _ => continue,
            };
            require_folder(key, group, &self.root.join("data").join(name(key)), endings)?;
        }
        Ok(())
    }

    /// Refuses a package without secret cases if it seems meant to have some: it has another kind
    /// of generator, or unexplained files in `data`.
    pub(super) fn refuse_signs_of_secret_cases(&self, data: &Path) -> Result<()> {
        let secret = data.join("secret");
        let mut signs = Vec::new();
        for folder in [data, &secret].into_iter().filter(|path| path.is_dir()) {
            signs.extend(folder::children(folder)?);
        }
        signs.retain(|path| {
            let examples = EXAMPLES.map(|(name, _)| name);
            let mut known = ["sample", "secret"]
                .iter()
                .chain(&examples)
                .chain(&GROUP_FILES);
            !known.any(|name| path.ends_with(name))
        });
        let generators = self.root.join("generators");
        if generators.exists() && !self.root.join(FILE).exists() {
            signs.push(generators);
        }
        let Some(sign) = signs.first() else {
            return Ok(());
        };
        let message = format!(
            "{} holds no cases, though {} suggests that it should",
            text::path(&secret),
            text::path(sign)
        );
        let help = "generate them with the tool that the package was made with, or move them there";
        Err(Diagnostic::bad_input(message).file(sign).help(help))
    }
}

/// A folder's `data`, which is a map, or a list of maps whose entries get numbers.
fn entries(group: &Yaml) -> Result<Vec<&(Yaml, Yaml)>> {
    let mut entries = Vec::new();
    for map in group.get("data").map_or(&[][..], Yaml::items) {
        entries.extend(map.entries()?);
    }
    Ok(entries)
}

/// The name of an entry. Empty for a numbered entry without one.
fn name(key: &Yaml) -> &str {
    key.text().unwrap_or_default()
}

fn is_case(entry: &Yaml) -> bool {
    !entry.is_map() || entry.any_of(&CASE_KEYS).is_some()
}

/// How many cases an entry makes. Its `count` is a number, a list, or a range like `1..=5`.
fn case_count(entry: &Yaml) -> usize {
    let Some(count) = entry.get("count") else {
        return 1;
    };
    let Ok(written) = count.text() else {
        return count.items().len();
    };
    let range_len = || {
        let (first, last) = written.split_once("..=")?;
        let span = last.parse::<i64>().ok()?.checked_sub(first.parse().ok()?)?;
        usize::try_from(span).ok()?.checked_add(1)
    };
    written.parse().ok().or_else(range_len).unwrap_or(1)
}

/// Whether BAPCtools could have made this name from the key, by adding a number before or after it.
fn comes_from(made: &str, key: &str) -> bool {
    let is_number = |c: char| c.is_ascii_digit() || c == '-';
    if key.is_empty() {
        return made.chars().all(is_number);
    }
    let prefix = made
        .split_once('-')
        .filter(|(number, _)| number.chars().all(is_number));
    let mut stems = prefix.map(|(_, rest)| rest).into_iter().chain([made]);
    stems.any(|stem| {
        stem.strip_prefix(key).is_some_and(|rest| {
            rest.is_empty() || rest.starts_with('-') && rest.chars().all(is_number)
        })
    })
}

fn file_name(path: &Path) -> String {
    text::name(path.file_name().unwrap_or_default())
}

fn require_folder(key: &Yaml, group: &Yaml, path: &Path, endings: &[&str]) -> Result<()> {
    let children = if path.is_dir() {
        folder::children(path)?
    } else {
        Vec::new()
    };
    let includes_cases = group
        .get("include")
        .is_some_and(|included| !included.items().is_empty());
    let (mut folders, files): (Vec<PathBuf>, _) =
        children.into_iter().partition(|path| path.is_dir());
    let stem = |file: &PathBuf| {
        let name = file_name(file);
        let stem = endings.iter().find_map(|ending| name.strip_suffix(ending));
        stem.map(String::from)
    };
    let cases: BTreeSet<_> = files.iter().filter_map(stem).collect();
    if includes_cases && cases.is_empty() {
        return Err(not_generated(key, path));
    }
    let mut listed = HashMap::<&str, usize>::new();
    for (key, entry) in entries(group)? {
        if is_case(entry) {
            let wanted = listed.entry(name(key)).or_default();
            *wanted = wanted.saturating_add(case_count(entry));
            let made = cases.iter().filter(|case| comes_from(case, name(key)));
            if made.take(*wanted).count() < *wanted {
                return Err(not_generated(key, path));
            }
            continue;
        }
        let exact = folders
            .iter()
            .position(|folder| file_name(folder) == name(key));
        let numbered = || {
            folders
                .iter()
                .position(|folder| comes_from(&file_name(folder), name(key)))
        };
        let inner = match exact.or_else(numbered) {
            Some(index) => folders.remove(index),
            None if entries(entry)?.is_empty() && entry.get("include").is_none() => continue,
            None => return Err(not_generated(key, path)),
        };
        require_folder(key, entry, &inner, endings)?;
    }
    Ok(())
}

fn not_generated(key: &Yaml, folder: &Path) -> Diagnostic {
    key.error(
        format!("this has not been generated in {}", text::path(folder)),
        "run BAPCtools' `bt generate` in the package; juror does not run generators.yaml",
    )
}
