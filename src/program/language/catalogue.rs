//! The languages in force: the built-in ones, and what a workspace's `languages.toml` does to them.

use std::path::{Component, Path};
use std::sync::Arc;

use serde::Deserialize;
use toml::{Spanned, Table};

use super::Language;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text_file::TextFile;
use crate::support::{folder, text};

pub const LANGUAGES_FILE: &str = "languages.toml";
const FORMAT: u32 = 1;
/// A workspace may be a stranger's, so the only paths that it may name are those of software.
const SOFTWARE_FOLDERS: [&str; 2] = ["/usr", "/opt"];

/// Of two languages with the same extension, the earlier is the usual one.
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
type Known = (Language, Table);

impl Languages {
    pub fn of_workspace(root: Option<&Path>) -> Result<Self> {
        let built_in = TextFile::new(LANGUAGES_FILE.as_ref(), include_bytes!("languages.toml"))?;
        let mut known = Vec::new();
        for row in built_in.parse::<LanguagesFile<Table>>(FORMAT)?.language {
            let made = derive(&known, row).map_err(Diagnostic::harness_error)?;
            known.push(made);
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

    /// The language with this id, else name, else extension.
    pub fn named(&self, name: &str) -> Result<&Arc<Language>> {
        let is = |known: &String| known.eq_ignore_ascii_case(name);
        let find = |test: &dyn Fn(&Language) -> bool| self.0.iter().find(|row| test(row));
        find(&|language| is(&language.id))
            .or_else(|| find(&|language| is(&language.name)))
            .or_else(|| find(&|language| language.extensions.iter().any(is)))
            .ok_or_else(|| {
                Diagnostic::bad_input(format!("there is no language `{}`", text::inline(name)))
                    .help(format!("the languages are {}", self.ids()))
            })
    }

    pub fn of_file(&self, path: &Path) -> Option<&Arc<Language>> {
        self.0.iter().find(|language| language.owns(path))
    }

    /// As [`Self::of_file`], unless the file's `#!` line names another with the same extension.
    pub fn of_source(&self, path: &Path, source: &str) -> Option<&Arc<Language>> {
        let first_line = source.lines().next().filter(|line| line.starts_with("#!"));
        let is_named = |language: &&Arc<Language>| {
            let word = language.shebang.as_deref().zip(first_line);
            language.owns(path) && word.is_some_and(|(word, line)| line.contains(word))
        };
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
fn base_of<'a>(known: &'a [Known], row: &Table) -> Result<Option<&'a Known>, String> {
    let find = |id| known.iter().find(|(language, _)| language.id == id);
    match text_at(row, "based_on") {
        Some(id) => find(id)
            .map(Some)
            .ok_or_else(|| format!("there is no language `{id}`")),
        None => Ok(text_at(row, "id").and_then(find)),
    }
}

/// Each key of `row` replaces that key of its base.
fn derive(known: &[Known], row: Table) -> Result<Known, String> {
    let base = base_of(known, &row)?;
    let mut keys = base.map(|(_, keys)| keys.clone()).unwrap_or_default();
    if row.contains_key("based_on") {
        keys.retain(|key, _| !["name", "shebang"].contains(&key));
    }
    // Another runtime's tool is not asked in the way that the base's is.
    if row.contains_key("runtime") {
        keys.remove("locate");
    }
    keys.extend(row);
    let mut language: Language = keys.clone().try_into().map_err(|error| error.to_string())?;
    if language.name.is_empty() {
        language.name.clone_from(&language.id);
    }
    Ok((language, keys))
}

fn extend(known: &mut Vec<Known>, file: &TextFile) -> Result<()> {
    // Once for the places of mistakes, and once to see which keys were written.
    let own = file
        .parse::<LanguagesFile<Spanned<Language>>>(FORMAT)?
        .language;
    let rows = file.parse::<LanguagesFile<Table>>(FORMAT)?.language;
    for (own, row) in own.iter().zip(rows) {
        let made = admit(known, own.get_ref(), row).map_err(|why| {
            let (cause, fix) = why
                .split_once("; ")
                .unwrap_or((&why, "correct this language"));
            file.error(own.span(), text::inline(cause)).help(fix)
        })?;
        match known.iter().position(|(other, _)| other.id == made.0.id) {
            Some(place) => known[place] = made,
            // A variant of a language does not take over its files unless it lists them.
            None if own.get_ref().extensions.is_empty() => known.push(made),
            None => known.insert(0, made),
        }
    }
    Ok(())
}

/// A workspace's row, of which `own` holds only what it says itself.
fn admit(known: &[Known], own: &Language, mut row: Table) -> Result<Known, String> {
    for key in ["id", "based_on", "runtime"] {
        if let Some(toml::Value::String(id)) = row.get_mut(key) {
            id.make_ascii_lowercase();
        }
    }
    if own.id.contains(char::is_whitespace) {
        return Err("an id is one word; put the rest in `name`".into());
    }
    if own.locate.is_some() {
        return Err("`locate` runs unconfined, so a workspace may not set it; \
                    put the real program on PATH, or its path in `commands`"
            .into());
    }
    let paths = own
        .commands
        .iter()
        .chain(&own.linker)
        .filter(|command| command.contains('/'));
    if let Some(path) = paths.chain(&own.readable).find(|path| !is_software(path)) {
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
    let keeps_its_commands = base.is_some_and(|base| {
        language
            .commands
            .iter()
            .all(|command| is_a_version_of(base, command))
    });
    if !keeps_its_commands {
        keys.remove("locate");
        language.locate = None;
    }
    language.is_foreign = !keeps_its_commands
        || own.version.is_some()
        || own.runtime.is_some()
        || own.landmark.is_some()
        || base.is_some_and(|base| base.is_foreign);
    // The folder above a command on PATH may be the user's home.
    if language.is_foreign && !language.commands.iter().all(|path| is_software(path)) {
        language.readable.retain(|path| !path.starts_with("{home}"));
    }
    mistake(known, &language).map_or(Ok((language, keys)), Err)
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

fn mistake(known: &[Known], language: &Language) -> Option<String> {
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
        .chain(language.precompiled.iter().map(|own| own.header.as_ref()))
        .chain(language.primed.iter().map(|own| own.folder.as_path()))
        .chain(landmarks.map(AsRef::as_ref));
    if let Some(path) = paths.find(|path| !is_plain(path)) {
        let path = path.display();
        return Some(format!("`{path}` leaves its folder; give a plain name"));
    }
    // A runtime has none of its own, so that looking for one always ends.
    if let Some(id) = &language.runtime {
        let can_be = |(other, _): &Known| other.id == *id && other.runtime.is_none();
        let is_one = |(other, _): &Known| other.runtime.as_ref() == Some(&language.id);
        if *id == language.id || !known.iter().any(can_be) || known.iter().any(is_one) {
            return Some(format!("`{id}` cannot be its runtime; name one like java"));
        }
    }
    let readings = language
        .crashes
        .iter()
        .chain(&language.hints)
        .chain(&language.source_hints);
    let mut patterns = [
        &language.main,
        &language.reads,
        &language.imports,
        &language.tests,
    ]
    .into_iter()
    .flatten()
    .chain(language.implied.iter().map(|file| &file.when))
    .chain(readings.map(|reading| &reading.when));
    let mut commands = [&language.build, &language.run]
        .into_iter()
        .chain(&language.version)
        .chain(language.precompiled.iter().map(|own| &own.build));
    patterns
        .find_map(|pattern| pattern.mistake())
        .or_else(|| commands.find_map(|command| command.mistake()))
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
        assert_eq!(known.len(), 9);
        for (language, _) in &known {
            assert_eq!(mistake(&known, language), None);
        }
    }
}
