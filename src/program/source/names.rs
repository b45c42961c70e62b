//! Undoes what editors, browsers and course sites do to file names.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::program::language;
use crate::support::text;

const MAX_LISTED: usize = 8;

pub fn stem(name: &Path) -> String {
    text::name(language::without_txt(name).file_stem().unwrap_or_default())
}

pub fn last_part(name: &Path) -> String {
    text::name(name.file_name().unwrap_or_default())
}

pub fn folder(name: &Path) -> &Path {
    name.parent().unwrap_or("".as_ref())
}

/// `helper` for the `helper (1)` or `helper-1` that a browser or a course site makes of it.
pub fn without_copy_number(stem: &str) -> &str {
    let digits = |c: char| c.is_ascii_digit();
    let plain = match stem.strip_suffix(')') {
        Some(rest) => rest.trim_end_matches(digits).strip_suffix('('),
        None => stem.trim_end_matches(digits).strip_suffix('-'),
    };
    let plain = plain.map(str::trim_end);
    plain.filter(|plain| !plain.is_empty()).unwrap_or(stem)
}

/// 2 for `helper (2).py` or `helper-2.py`, and 0 for `helper.py`.
pub fn copy_number(name: &Path) -> u32 {
    let stem = stem(name);
    let suffix = &stem[without_copy_number(&stem).len()..];
    let digits = suffix.trim_matches(|c: char| !c.is_ascii_digit());
    digits.parse().unwrap_or_default()
}

/// The name without a final `.txt`, and with its extension in lower case, as compilers want it.
pub fn tidied(name: &Path) -> PathBuf {
    let plain = language::without_txt(name);
    match plain.extension() {
        Some(extension) => with_extension(&plain, &extension.to_ascii_lowercase()),
        None => plain,
    }
}

/// As [`Path::with_extension`], which would turn the file `..py` into the folder `..`.
pub fn with_extension(name: &Path, extension: &OsStr) -> PathBuf {
    name.with_file_name([name.file_stem().unwrap_or_default(), extension].join(OsStr::new(".")))
}

/// How many parts two paths have in common at their start.
pub fn shared_parts(a: &Path, b: &Path) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// As [`tidied`], and with no copy's number.
pub fn original(name: &Path) -> PathBuf {
    let extension = text::name(tidied(name).extension().unwrap_or_default());
    name.with_file_name(format!("{}.{extension}", without_copy_number(&stem(name))))
}

/// "a.py, b.py and 3 more".
pub fn list_names(names: &[PathBuf]) -> String {
    text::some_of(
        &Vec::from_iter(names.iter().map(text::name)),
        MAX_LISTED,
        ", ",
    )
}
