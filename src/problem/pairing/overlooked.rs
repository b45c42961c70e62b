//! Refuses a folder in which some of the files that were not paired look like tests all the same.
//! Judging on the others alone could accept a wrong program.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use super::is_executable;
use super::names::{Side, TestName};
use crate::problem::{CaseFiles, CaseListing, Visibility};
use crate::support::archive::Archive;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::spool::FileSlice;
use crate::support::{folder, text};

const MAX_ZIP_ENTRIES: usize = 200_000;
/// Files with these extensions are no tests, even when they are called `input` and `output`.
const NOT_DATA: &str = "c cc cpp cs go h hpp java js kt py rs sh class exe md tex html pdf docx pptx \
    xlsx ipynb png jpg svg toml yaml zip";

/// `files` are all the files that could be tests.
pub fn refuse(root: &Path, files: &[PathBuf], listing: &CaseListing) -> Result<()> {
    let paired = listing
        .cases
        .iter()
        .flat_map(|case| [Some(&case.input), case.answer.as_ref()]);
    let paired: HashSet<_> = paired.flatten().collect();
    let left = Vec::from_iter(files.iter().filter(|file| !paired.contains(file)));
    // A case may have notes of its own, such as `1.hint`.
    let stems: HashSet<_> = listing
        .cases
        .iter()
        .map(|case| case.input.with_extension(""))
        .collect();
    let mut unrelated = left.clone();
    unrelated.retain(|file| {
        !stems.contains(&file.with_extension("")) && !is_executable(&root.join(file))
    });
    if let Some([first, second]) = lookalikes(&unrelated) {
        let [first, second] = [first, second].map(|file| root.join(file));
        let message = format!(
            "{} and {} look like a test, but juror cannot tell which is the input",
            text::path(&first),
            text::path(&second)
        );
        let help = "end their names in .in and .out, or move them out of the folder";
        return Err(Diagnostic::bad_input(message).file(&first).help(help));
    }
    for zip in left
        .iter()
        .filter(|file| has_extension(file, "zip"))
        .map(|file| root.join(file))
    {
        if holds_other_tests(&zip, root, listing) {
            let message = format!(
                "{} holds tests that are not in the folder",
                text::path(&zip)
            );
            let help = "unpack it there, or move it out of the folder";
            return Err(Diagnostic::bad_input(message).file(&zip).help(help));
        }
    }
    Ok(())
}

/// Refuses what looks like a test among the `files` beside a manifest that are none of its `cases`.
pub fn refuse_loose_pair(root: &Path, files: &[PathBuf], cases: &[CaseFiles]) -> Result<()> {
    let stems = HashSet::<_>::from_iter(cases.iter().map(|case| case.input.with_extension("")));
    let is_among_secrets = |file: &&PathBuf| {
        let mut folders = file.iter().rev().skip(1);
        folders.any(|folder| Visibility::is_folder_of_secrets(&text::name(folder)))
            && !stems.contains(&file.with_extension(""))
    };
    let secrets = Vec::from_iter(files.iter().filter(is_among_secrets));
    if let Some(archive) = secrets
        .iter()
        .find(|file| has_extension(file, "7z rar tar tgz zip"))
    {
        return Err(unopened(&root.join(archive)));
    }
    let pair = numbered_pair(root, files).or_else(|| lookalikes(&secrets));
    let Some([input, answer]) = pair.map(|pair| pair.map(|file| root.join(file))) else {
        return Ok(());
    };
    let message = format!(
        "{} and {} look like a test, but beside a manifest only .in files are cases",
        text::path(&input),
        text::path(&answer)
    );
    let help = "end their names in .in and .ans, or move them out of the problem's folder";
    Err(Diagnostic::bad_input(message).file(&input).help(help))
}

/// A numbered answer, and a data file that could be its input.
fn numbered_pair<'a>(root: &Path, files: &'a [PathBuf]) -> Option<[&'a PathBuf; 2]> {
    let mut inputs = HashMap::new();
    let mut answers = Vec::new();
    for file in files.iter().filter(|file| !has_extension(file, NOT_DATA)) {
        let path = text::name(file);
        let name = TestName::of(&path).filter(|_| path.contains(|c: char| c.is_ascii_digit()));
        match name.map(|name| (name.side(), name.loose_key())) {
            Some((Some(Side::Answer), key)) => answers.push((key, file)),
            Some((_, key)) => _ = inputs.insert(key, file),
            None => {}
        }
    }
    let mut pairs = answers
        .iter()
        .filter_map(|(key, answer)| Some([*inputs.get(key)?, *answer]));
    pairs.find(|pair| !pair.iter().any(|file| is_executable(&root.join(file))))
}

/// Refuses a hidden folder, or an archive that juror does not open, whose name says that it has
/// secret tests.
pub fn refuse_unopened(root: &Path) -> Result<()> {
    for entry in std::fs::read_dir(root).into_iter().flatten().flatten() {
        let path = entry.path();
        let is_unopened = folder::is_junk(&entry.file_name()) && path.is_dir()
            || has_extension(&path, "7z gz rar tar tgz xz");
        if is_unopened && Visibility::is_called_secret(&text::name(entry.file_name())) {
            return Err(unopened(&path));
        }
    }
    Ok(())
}

fn unopened(path: &Path) -> Diagnostic {
    let message = format!(
        "{} may hold tests, and juror does not look into it",
        text::path(path)
    );
    let help = "put them in a plain folder whose name has no dot in front, or move it out";
    Diagnostic::bad_input(message).file(path).help(help)
}

fn has_extension(file: &Path, known: &str) -> bool {
    let extension = file.extension().unwrap_or_default();
    known
        .split(' ')
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// Two files that differ only by `in` and `out`, or two data files with the same numbers in their names.
fn lookalikes<'a>(files: &[&'a PathBuf]) -> Option<[&'a PathBuf; 2]> {
    let mut by_name = HashMap::new();
    let mut by_numbers = HashMap::new();
    for &file in files.iter().filter(|file| !has_extension(file, NOT_DATA)) {
        let path = text::name(file);
        let mut twin = by_name.insert(path.to_lowercase().replace("out", "in"), file);
        let name = text::name(file.file_name().unwrap_or_default());
        let numbers = name
            .split(|c: char| !c.is_ascii_digit())
            .filter(|part| !part.is_empty());
        let numbers = Vec::from_iter(numbers.map(String::from));
        if !numbers.is_empty() && !has_extension(file, "bak csv json") {
            twin = twin.or(by_numbers.insert(numbers, file));
        }
        if let Some(twin) = twin {
            return Some([twin, file]);
        }
    }
    None
}

/// Whether the zip has answers, and an input that is not in the folder by name and size.
fn holds_other_tests(zip: &Path, root: &Path, listing: &CaseListing) -> bool {
    let read = || -> std::io::Result<_> {
        let file = FileSlice::whole(File::open(zip)?)?;
        Ok(Archive::open(file, MAX_ZIP_ENTRIES)?.entries()?)
    };
    let known = listing.cases.iter().filter_map(|case| {
        let size = root.join(&case.input).metadata().ok()?.len();
        Some((case.input.file_name()?, size))
    });
    let known: HashSet<_> = known.collect();
    let mut entries = read().unwrap_or_default();
    entries.retain(|entry| {
        !entry.is_folder() && !entry.parts().any(|part| folder::is_junk(part.as_ref()))
    });
    let on_side = |side| {
        let entries = entries.iter();
        entries.filter(move |entry| {
            TestName::of(&entry.name).is_some_and(|name| name.side() == Some(side))
        })
    };
    let mut inputs = on_side(Side::Input).map(|entry| {
        (
            Path::new(&entry.name).file_name().unwrap_or_default(),
            entry.size,
        )
    });
    on_side(Side::Answer).next().is_some() && inputs.any(|input| !known.contains(&input))
}
