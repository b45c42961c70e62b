//! The available languages: the built-in ones, changed and extended by a workspace's
//! `languages.toml`.

use std::path::{Component, Path};
use std::sync::Arc;

use serde::Deserialize;
use toml::{Spanned, Table};

use super::Language;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text_file::TextFile;
use crate::support::{folder, text};

pub const LANGUAGES_FILE: &str = "languages.toml";
const FORMAT: u32 = 2;
/// A workspace may be a stranger's, so the only paths that it may name are those of software.
const SOFTWARE_FOLDERS: [&str; 2] = ["/usr", "/opt"];

/// The languages in order of preference. Of two with the same extension, the earlier is the
/// default.
#[derive(Clone, Debug)]
pub struct Languages(Vec<Arc<Language>>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LanguagesFile<Row> {
    #[serde(rename = "format")]
    _format: Option<u32>,
    #[serde(default = "Vec::new")]
    language: Vec<Row>,
}

/// A language, and the keys that it was made from.
type CatalogueRow = (Language, Table);

impl Languages {
    pub fn of_workspace(root: Option<&Path>) -> Result<Self> {
        let built_in = TextFile::new(LANGUAGES_FILE.as_ref(), include_bytes!("languages.toml"))?;
        let mut known = Vec::new();
        for row in built_in.parse::<LanguagesFile<Table>>(FORMAT)?.language {
            let derived = derive(&known, row).map_err(Diagnostic::harness_error)?;
            known.push(derived);
        }
        if let Some(root) = root.filter(|root| root.join(LANGUAGES_FILE).exists()) {
            folder::require_inside(&root.join(LANGUAGES_FILE), root)?;
            extend(&mut known, &TextFile::read(&root.join(LANGUAGES_FILE))?)?;
        }
        Ok(Self(known.into_iter().map(|row| row.0.into()).collect()))
    }

    pub fn all(&self) -> &[Arc<Language>] {
        &self.0
    }

    /// Finds a language by its id, or else by its name, or else by an extension.
    pub fn named(&self, name: &str) -> Result<&Arc<Language>> {
        let is_name = |known: &String| known.eq_ignore_ascii_case(name);
        let find = |test: &dyn Fn(&Language) -> bool| self.0.iter().find(|row| test(row));
        find(&|language| is_name(&language.id))
            .or_else(|| find(&|language| is_name(&language.name)))
            .or_else(|| find(&|language| language.extensions.iter().any(is_name)))
            .ok_or_else(|| {
                Diagnostic::bad_input(format!("there is no language `{}`", text::inline(name)))
                    .help(format!("the languages are {}", self.ids()))
            })
    }

    pub fn of_file(&self, path: &Path) -> Option<&Arc<Language>> {
        self.0.iter().find(|language| language.owns(path))
    }

    /// As [`Self::of_file`], unless the file's `#!` line names another with the same extension, or
    /// a `.C` file is C++.
    pub fn of_source(&self, path: &Path, source: &str) -> Option<&Arc<Language>> {
        let first_line = source.lines().next().filter(|line| line.starts_with("#!"));
        let is_named = |language: &&Arc<Language>| {
            let word = language.shebang.as_deref().zip(first_line);
            language.owns(path) && word.is_some_and(|(word, line)| line.contains(word))
        };
        // gcc takes `.C` for C++, and Windows does not tell it from `.c`.
        let is_cpp = path.extension().is_some_and(|extension| extension == "C")
            && ["std::", "namespace std"]
                .iter()
                .any(|sign| source.contains(sign));
        let path = if is_cpp { Path::new("main.cpp") } else { path };
        self.0.iter().find(is_named).or_else(|| self.of_file(path))
    }

    pub fn ids(&self) -> String {
        let ids: Vec<_> = self.0.iter().map(|language| language.id.as_str()).collect();
        ids.join(", ")
    }
}

fn text_at<'a>(row: &'a Table, key: &str) -> Option<&'a str> {
    row.get(key)?.as_str()
}

/// The language that `row` changes or is based on, if any.
fn base_of<'a>(known: &'a [CatalogueRow], row: &Table) -> Result<Option<&'a CatalogueRow>, String> {
    let find = |id| known.iter().find(|(language, _)| language.id == id);
    match text_at(row, "based_on") {
        Some(id) => find(id)
            .map(Some)
            .ok_or_else(|| format!("there is no language `{id}`")),
        None => Ok(text_at(row, "id").and_then(find)),
    }
}

/// Makes a language from `row` and its base. Each key of `row` replaces that key of the base.
fn derive(known: &[CatalogueRow], row: Table) -> Result<CatalogueRow, String> {
    let base = base_of(known, &row)?;
    let mut keys = base.map(|(_, keys)| keys.clone()).unwrap_or_default();
    if row.contains_key("based_on") {
        keys.retain(|key, _| !["name", "shebang"].contains(&key));
    }
    // The base's `locate` does not apply to a tool with another runtime.
    if row.contains_key("runtime") {
        keys.remove("locate");
    }
    // A row that gives flags chooses its own standard, and so does one that gives dialects.
    if row.contains_key("flags") || row.contains_key("dialects") {
        keys.remove("standards");
    }
    // These change how an interpreter starts.
    if ["run", "environment"]
        .iter()
        .any(|&key| row.contains_key(key))
    {
        keys.remove("warm");
    }
    keys.extend(row);
    let mut language: Language = keys.clone().try_into().map_err(|error| error.to_string())?;
    if language.name.is_empty() {
        language.name.clone_from(&language.id);
    }
    Ok((language, keys))
}

fn extend(known: &mut Vec<CatalogueRow>, file: &TextFile) -> Result<()> {
    // The file is parsed twice: for the spans of mistakes, and to see which keys were written.
    let declared = file
        .parse::<LanguagesFile<Spanned<Language>>>(FORMAT)?
        .language;
    let rows = file.parse::<LanguagesFile<Table>>(FORMAT)?.language;
    for (declared, row) in declared.iter().zip(rows) {
        let derived = check_and_derive(known, declared.get_ref(), row).map_err(|why| {
            let (cause, fix) = why
                .split_once("; ")
                .unwrap_or((&why, "correct this language"));
            file.error(declared.span(), text::inline(cause)).help(fix)
        })?;
        match known.iter().position(|(other, _)| other.id == derived.0.id) {
            Some(index) => known[index] = derived,
            // A variant of a language does not take over its files unless it lists them.
            None if declared.get_ref().extensions.is_empty() => known.push(derived),
            None => known.insert(0, derived),
        }
    }
    Ok(())
}

/// Checks a workspace's row, and makes its language. `declared` holds only the keys that the row
/// itself sets.
fn check_and_derive(
    known: &[CatalogueRow],
    declared: &Language,
    mut row: Table,
) -> Result<CatalogueRow, String> {
    for key in ["id", "based_on", "runtime"] {
        if let Some(toml::Value::String(id)) = row.get_mut(key) {
            id.make_ascii_lowercase();
        }
    }
    if declared.id.contains(char::is_whitespace) {
        return Err("an id is one word; put the rest in `name`".into());
    }
    if declared.locate.is_some() {
        return Err("`locate` runs unconfined, so a workspace may not set it; \
                    put the real program on PATH, or its path in `commands`"
            .into());
    }
    if declared.warm {
        return Err("a workspace may only turn `warm` off; leave the key out".into());
    }
    let paths = declared
        .commands
        .iter()
        .chain(&declared.linker)
        .filter(|command| command.contains('/'));
    if let Some(path) = paths
        .chain(&declared.readable)
        .find(|path| !is_software(path))
    {
        return Err(format!(
            "a workspace may not show programs `{path}`; name a path below /usr or /opt, or a command on PATH"
        ));
    }
    let base = base_of(known, &row)?.map(|(base, _)| base);
    let (mut language, mut keys) = derive(known, row)?;
    let is_a_version_of = |base: &Language, command: &String| {
        let mut endings = base
            .commands
            .iter()
            .flat_map(|name| command.strip_prefix(name));
        endings.any(|ending| ending.bytes().all(|byte| b"0123456789.-".contains(&byte)))
    };
    let keeps_base_commands = base.is_some_and(|base| {
        language
            .commands
            .iter()
            .all(|command| is_a_version_of(base, command))
    });
    if !keeps_base_commands {
        keys.remove("locate");
        language.locate = None;
    }
    language.is_foreign = !keeps_base_commands
        || declared.version.is_some()
        || declared.runtime.is_some()
        || declared.landmark.is_some()
        || base.is_some_and(|base| base.is_foreign);
    // The folder above a command on PATH may be the user's home.
    if language.is_foreign && !language.commands.iter().all(|path| is_software(path)) {
        language.readable.retain(|path| !path.starts_with("{home}"));
    }
    find_mistake(known, &language).map_or(Ok((language, keys)), Err)
}

fn is_software(path: &str) -> bool {
    let is_below = |path: &Path| SOFTWARE_FOLDERS.iter().any(|top| path.starts_with(top));
    let real = Path::new(path).canonicalize();
    path.strip_prefix('/')
        .is_some_and(|rest| is_plain(rest.as_ref()))
        && is_below(path.as_ref())
        && real.map_or(true, |real| is_below(&real))
}

fn is_plain(path: &Path) -> bool {
    let is_name = |part| matches!(part, Component::Normal(_));
    path.file_name().is_some() && path.components().all(is_name)
}

fn find_mistake(known: &[CatalogueRow], language: &Language) -> Option<String> {
    let required = [
        ("id", language.id.is_empty()),
        ("extensions", language.extensions.is_empty()),
        ("commands", language.commands.is_empty()),
        ("run", language.run.is_empty()),
        ("probe", language.probe.is_empty()),
    ];
    if let Some((key, _)) = required.iter().find(|(_, is_missing)| *is_missing) {
        return Some(format!("the key `{key}` is missing; add it, or `based_on`"));
    }
    let is_word = |word: &&String| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "+-_#".contains(c);
        !word.is_empty() && word.chars().all(is_allowed)
    };
    let mut words = language.extensions.iter().chain([&language.id]);
    if let Some(word) = words.find(|word| !is_word(word)) {
        return Some(format!(
            "`{word}` is no id or extension; use letters and digits, with no dot"
        ));
    }
    let landmarks = language
        .landmark
        .iter()
        .flat_map(|landmark| landmark.also_below.iter().chain([&landmark.file]));
    let mut paths = language
        .implied
        .iter()
        .map(|file| file.file.as_ref())
        .chain(
            language
                .precompiled
                .iter()
                .map(|precompiled| precompiled.header.as_ref()),
        )
        .chain(language.primed.iter().map(|primed| primed.folder.as_path()))
        .chain(landmarks.map(AsRef::as_ref));
    if let Some(path) = paths.find(|path| !is_plain(path)) {
        let path = path.display();
        return Some(format!("`{path}` leaves its folder; give a plain name"));
    }
    // A runtime may not have a runtime of its own, so that looking for one always ends.
    if let Some(id) = &language.runtime {
        let can_be = |(other, _): &CatalogueRow| other.id == *id && other.runtime.is_none();
        let is_one = |(other, _): &CatalogueRow| other.runtime.as_ref() == Some(&language.id);
        if *id == language.id || !known.iter().any(can_be) || known.iter().any(is_one) {
            return Some(format!("`{id}` cannot be its runtime; name one like java"));
        }
    }
    let hints = language
        .crashes
        .iter()
        .chain(&language.hints)
        .chain(&language.source_hints);
    let mut patterns = [
        &language.main,
        &language.reads,
        &language.imports,
        &language.tests,
        &language.starts_process,
        &language.looks_like,
    ]
    .into_iter()
    .flatten()
    .chain(language.implied.iter().map(|file| &file.when))
    .chain(
        language
            .standards
            .iter()
            .flat_map(|standard| &standard.when),
    )
    .chain(hints.map(|hint| &hint.when))
    .chain(language.debug.iter().flat_map(|debug| debug.patterns()));
    let mut commands = [&language.build, &language.run]
        .into_iter()
        .chain(&language.version)
        .chain(
            language
                .precompiled
                .iter()
                .map(|precompiled| &precompiled.build),
        );
    patterns
        .find_map(|pattern| pattern.find_mistake())
        .or_else(|| commands.find_map(|command| command.find_mistake()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_languages_pass_the_checks_on_a_workspaces() {
        let Languages(all) = Languages::of_workspace(None).unwrap();
        let known: Vec<_> = all
            .into_iter()
            .map(|language| (Arc::into_inner(language).unwrap(), Table::new()))
            .collect();
        assert_eq!(known.len(), 10);
        for (language, _) in &known {
            assert_eq!(find_mistake(&known, language), None);
        }
    }
}
