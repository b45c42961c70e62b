//! Giving a program's files the names that its compiler needs them to have.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::classes::Outline;
use super::gather::{Gathered, GatheredFile, spellings};
use super::mentions::Mentions;
use super::{Source, SourceFile, names, packages, survey};
use crate::program::language::Language;
use crate::program::syntax::{Syntax, TokenKind};
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

/// The longest name that file systems accept, with room for the compiler to lengthen it.
const MAX_NAME_LEN: usize = 240;
const MAX_PATH_LEN: usize = 2000;

pub fn stage(path: &Path, language: &Arc<Language>, gathered: &Gathered) -> Result<Source> {
    let (entry, helpers) = gathered
        .parts
        .split_first()
        .expect("a program has an entry");
    require_one_copy(path, language, gathered)?;
    // Folders that contain all of the files are dropped from their paths.
    let is_around_all = |folder: &&Path| helpers.iter().all(|part| part.name.starts_with(folder));
    let root = entry.name.ancestors().skip(1).find(is_around_all);
    let file = |part: &GatheredFile, name: PathBuf| SourceFile {
        name: root
            .and_then(|root| name.strip_prefix(root).ok())
            .unwrap_or(&name)
            .to_owned(),
        real_name: Some(part.name.clone()),
        content: Content::from_bytes(&part.bytes),
    };
    let helper_names: Vec<_> = helpers
        .iter()
        .map(|part| helper_name(part, language, gathered))
        .collect();
    let entry_text = String::from_utf8_lossy(&entry.bytes);
    let outline = Outline::of(&entry_text, language.syntax);
    let entry_name = entry_name(entry, &outline, language, helpers, &helper_names);
    let stems = [&entry_name, &names::original(&entry.name)].map(|name| names::stem(name));
    let main_class = outline.main_class(stems.each_ref().map(String::as_str), language.syntax);
    let mut files = vec![file(entry, entry_name)];
    files.extend(
        helpers
            .iter()
            .zip(helper_names)
            .map(|(part, name)| file(part, name)),
    );

    let staged = |real: &PathBuf| {
        files
            .iter()
            .find(|file| file.real_name.as_ref() == Some(real))
    };
    let with_entry = |linked: &Vec<PathBuf>| {
        let all = files.iter().take(1).chain(linked.iter().filter_map(staged));
        all.map(|file| file.name.clone()).collect()
    };
    let mut link_choices: Vec<Vec<PathBuf>> =
        gathered.link_choices.iter().map(with_entry).collect();
    if language.syntax == Syntax::Python {
        files.extend(packages::copies_beside_entry(&files, language));
    }
    require_usable_names(path, &files)?;
    if language.syntax == Syntax::C {
        files.extend(forwarding_headers(&files, language));
    }
    for implied in &language.implied {
        let code = language
            .syntax
            .blank(&entry_text, &[TokenKind::Comment, TokenKind::Quoted]);
        if implied.when.is_in(&code) && is_free(implied.file.as_ref(), &files) {
            files.push(SourceFile::made(&implied.file, &implied.text));
            if language.owns(implied.file.as_ref()) && language.build.uses("{sources}") {
                link_choices
                    .iter_mut()
                    .for_each(|linked| linked.push(implied.file.clone().into()));
            }
        }
    }
    Ok(Source {
        path: path.to_owned(),
        language: Arc::clone(language),
        main_class,
        link_choices,
        files,
        sees_its_files: false,
    })
}

fn java_name(real: &Path, outline: &Outline) -> Option<PathBuf> {
    let stem = outline
        .file_stem()
        .filter(|stem| stem.len() < MAX_NAME_LEN / 2)?;
    Some(real.with_file_name(format!("{stem}.java")))
}

fn helper_name(part: &GatheredFile, language: &Language, all: &Gathered) -> PathBuf {
    let real = &part.name;
    if !language.owns(real) {
        return real.clone();
    }
    if language.syntax == Syntax::Java {
        let outline = Outline::of(&String::from_utf8_lossy(&part.bytes), Syntax::Java);
        return java_name(real, &outline).unwrap_or_else(|| names::tidied(real));
    }
    let is_imported = |name: &Path| {
        all.mentions.has_module(&names::stem(name), "")
            || all.mentions.has_file(&names::last_part(name))
    };
    let original = names::original(real);
    let is_first_copy = || {
        let copies = all.copies_of(&original);
        copies[0].name == *real && are_same(&copies) && !has_original(&copies, &original)
    };
    if !is_imported(real) && is_imported(&original) && is_first_copy() {
        original
    } else {
        names::tidied(real)
    }
}

fn are_same(copies: &[&GatheredFile]) -> bool {
    copies.iter().all(|copy| copy.bytes == copies[0].bytes)
}

fn has_original(copies: &[&GatheredFile], original: &Path) -> bool {
    let mut names = copies.iter().map(|copy| names::tidied(&copy.name));
    names.any(|name| name == original)
}

/// Refuses an import that could mean either of two different files, such as `util (1).py` and
/// `util (2).py`.
fn require_one_copy(path: &Path, language: &Language, all: &Gathered) -> Result<()> {
    for part in &all.parts[1..] {
        if names::copy_number(&part.name) == 0 || !language.can_use(&part.name) {
            continue;
        }
        let original = names::original(&part.name);
        let copies = all.copies_of(&original);
        let has_entry = copies[0].name == all.parts[0].name;
        if has_entry || are_same(&copies) || has_original(&copies, &original) {
            continue;
        }
        let name = names::last_part(&original);
        let included = all.included_files(language);
        if included.has_file(&name) || included.has_module(&names::stem(&original), "") {
            let copies = Vec::from_iter(copies.iter().map(|copy| copy.name.clone()));
            let message = format!(
                "{} holds {}, which could each be {name}",
                text::path(path),
                names::list_names(&copies)
            );
            return Err(Diagnostic::bad_input(message)
                .file(path)
                .help("remove the older copy"));
        }
    }
    Ok(())
}

/// The entry's name in the build. It is `main` where possible, because the real name may not be a
/// valid crate, class or argument.
fn entry_name(
    entry: &GatheredFile,
    outline: &Outline,
    language: &Language,
    helpers: &[GatheredFile],
    taken: &[PathBuf],
) -> PathBuf {
    let tidied_name = if language.owns(&entry.name) {
        names::tidied(&entry.name)
    } else {
        names::with_extension(&entry.name, language.extensions[0].as_ref())
    };
    if language.syntax == Syntax::Java {
        return java_name(&tidied_name, outline)
            .unwrap_or_else(|| tidied_name.with_file_name("Main.java"));
    }
    let imports_entry = |part: &GatheredFile| {
        let mentions = Mentions::of(&String::from_utf8_lossy(&part.bytes), language.syntax);
        mentions.has_module(&names::stem(&tidied_name), "")
            || mentions.has_file(&names::last_part(&tidied_name))
    };
    if language.is_script && helpers.iter().any(imports_entry) {
        return tidied_name;
    }
    // Kotlin makes one class of `main.kt` and `Main.kt`.
    let is_unused = |stem: &String| {
        taken
            .iter()
            .all(|name| !names::stem(name).eq_ignore_ascii_case(stem))
    };
    let mut stems = (0..=taken.len()).map(|count| format!("main{}", "_".repeat(count)));
    let stem = stems.find(is_unused).unwrap_or_default();
    tidied_name
        .with_file_name(stem)
        .with_extension(tidied_name.extension().unwrap_or_default())
}

fn is_free(name: &Path, files: &[SourceFile]) -> bool {
    files
        .iter()
        .all(|file| !file.name.starts_with(name) && !name.starts_with(&file.name))
}

fn can_exist(name: &Path) -> bool {
    let is_plain = |part| matches!(part, Component::Normal(part) if part.len() <= MAX_NAME_LEN);
    name.as_os_str().len() <= MAX_PATH_LEN && name.components().all(is_plain)
}

/// Refuses names that clash or are too long. An archive can hold names that a folder could not.
fn require_usable_names(path: &Path, files: &[SourceFile]) -> Result<()> {
    let mut numbered = files.iter().enumerate();
    let Some((_, file)) =
        numbered.find(|(at, file)| !can_exist(&file.name) || !is_free(&file.name, &files[..*at]))
    else {
        return Ok(());
    };
    let name = text::shorten(&text::name(&file.name), 60);
    let message = format!(
        "{} holds {name} twice, or under a name that no file can have",
        text::path(path)
    );
    Err(Diagnostic::bad_input(message)
        .file(path)
        .help("rename or remove one"))
}

/// Makes a small header for each `#include` that would not find its file here, which includes the
/// real one. The author's IDE may have had an include path, and Windows ignores case.
fn forwarding_headers(files: &[SourceFile], language: &Language) -> Vec<SourceFile> {
    // Of several files with one name, the last to be inserted counts: the nearest to the entry.
    let nearness = |file: &&SourceFile| {
        let real_names = file.real_name.as_ref().zip(files[0].real_name.as_ref());
        real_names.map_or(0, |(own, entry)| names::shared_parts(own, entry))
    };
    let mut helpers = Vec::from_iter(files[1..].iter().rev());
    helpers.sort_by_key(nearness);
    let mut by_spelling = HashMap::new();
    for file in helpers {
        let written = file.real_name.iter().flat_map(|real| spellings(real));
        by_spelling.extend(written.map(|name| (name.to_lowercase(), &file.name)));
    }
    let mut made = Vec::new();
    let mut seen = HashSet::new();
    for file in files.iter().filter(|_| files.len() > 1) {
        let imports = survey::imports(&file.text(), language);
        for written in imports.iter().filter_map(|line| line.split('"').nth(1)) {
            let last = written.rsplit(['/', '\\']).next().unwrap_or(written);
            let wanted = resolve_include(names::folder(&file.name), written);
            if let Some((wanted, real)) = wanted.zip(by_spelling.get(&last.to_lowercase()))
                && made.len() < files.len() * 4
                && seen.insert(wanted.clone())
                && can_exist(&wanted)
                && is_free(&wanted, files)
                && is_free(&wanted, &made)
            {
                made.push(SourceFile::forwarding(&wanted, real));
            }
        }
    }
    made
}

/// The path that `written` leads to from `folder`. `None` if that is outside the program.
pub(super) fn resolve_include(folder: &Path, written: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in Path::new(written).components() {
        match part {
            Component::Normal(name) if !written.contains('\0') => path.push(name),
            Component::ParentDir if path.pop() => {}
            Component::CurDir => {}
            _ => return None,
        }
    }
    Some(path)
}
