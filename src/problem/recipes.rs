//! Expanding a manifest's `[[cases]]` tables into one recipe per case.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;

use super::manifest::CaseTable;
use super::native::{Loader, with_last_newline};
use super::{InputRecipe, Origin, Recipe};
use crate::diagnostic::{Diagnostic, Result};
use crate::digest::Key;
use crate::limits::{MIB, Size};

const MOST_CASES: usize = 200_000;
const MOST_EXPANDED_BYTES: u64 = 64 * MIB;
const LONGEST_NAME: usize = 100;

/// Refuses a name that would not make the same plain file name on every system.
pub fn check_name(name: &str) -> Result<()> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let starts_well = name.starts_with(char::is_alphanumeric);
    if starts_well && name.len() <= LONGEST_NAME && name.chars().all(is_plain) {
        return Ok(());
    }
    Err(Diagnostic::bad_input(format!("`{name}` cannot be used as a name")).help(format!(
        "use up to {LONGEST_NAME} letters, digits, `-`, `_` and `.`, starting with a letter or digit"
    )))
}

/// Committed cases depend on this, so it never changes. 31 bits fit any language's plain integer.
fn seed(group: &str, name: &str, command: &str, number: usize) -> u32 {
    let mut key = Key::new("seed");
    let digest = key
        .part(group)
        .part(name)
        .part(command)
        .part(number.to_string())
        .finish()
        .0;
    u32::from_le_bytes([digest[0], digest[1], digest[2], digest[3]]) >> 1
}

enum Template<'a> {
    Text(&'a str),
    Run(Arc<Path>, Vec<String>),
}

pub fn expand(
    loader: &Loader,
    folder: &Path,
    tables: &[Spanned<CaseTable>],
) -> Result<Vec<Recipe>> {
    let mut recipes = Vec::new();
    let mut taken = HashSet::new();
    let mut unnamed = HashMap::<&str, usize>::new();
    let mut expanded_bytes = 0;
    for spanned in tables {
        let table = spanned.get_ref();
        for name in [Some(&table.group), table.name.as_ref()]
            .into_iter()
            .flatten()
        {
            check_name(name.get_ref()).map_err(|error| loader.origin(name).locate(error))?;
        }
        let (written, template) = template(loader, folder, spanned)?;
        let origin = loader.origin(written);
        let count = table.count.as_ref().map_or(1, |count| *count.get_ref());
        check_count(loader, table, written.get_ref(), MOST_CASES - recipes.len())?;
        expanded_bytes += (count * written.get_ref().len()) as u64;
        if expanded_bytes > MOST_EXPANDED_BYTES || recipes.len() + count > MOST_CASES {
            let most = Size(MOST_EXPANDED_BYTES);
            let message = format!("the manifest expands to more than {MOST_CASES} cases or {most}");
            return Err(origin
                .error(message)
                .help("lower a count, or use a generator"));
        }

        let group = table.group.get_ref();
        let stem = table.name.as_ref().map(Spanned::get_ref);
        let first = table
            .first
            .as_ref()
            .map_or(1, |first| *first.get_ref() as usize);
        for number in first..first + count {
            let case = match stem {
                Some(stem) if table.count.is_some() => format!("{stem}-{number}"),
                Some(stem) => stem.clone(),
                None => {
                    let last = unnamed.entry(group).or_default();
                    *last += 1;
                    last.to_string()
                }
            };
            let name = format!("{group}/{case}");
            if !taken.insert(name.to_lowercase()) {
                let origin = table
                    .name
                    .as_ref()
                    .map_or(origin, |name| loader.origin(name));
                let error = origin.error(format!("there is already a case called {name}"));
                return Err(error.help("give this one another name"));
            }
            let seed = seed(
                group,
                stem.map_or("", String::as_str),
                written.get_ref(),
                number,
            );
            let fill = |text: &str| {
                text.replace("{n}", &number.to_string())
                    .replace("{seed}", &seed.to_string())
            };
            let input = match &template {
                Template::Text(text) if table.count.is_none() => {
                    InputRecipe::Text((*text).to_owned())
                }
                Template::Text(text) => InputRecipe::Text(fill(text)),
                Template::Run(generator, arguments) => InputRecipe::Run {
                    generator: Arc::clone(generator),
                    arguments: arguments.iter().map(|argument| fill(argument)).collect(),
                },
            };
            recipes.push(Recipe {
                name,
                input,
                answer: table
                    .answer
                    .as_ref()
                    .map(|answer| with_last_newline(answer.get_ref().clone())),
                commit: table.commit.unwrap_or(true),
                origin: origin.clone(),
            });
        }
    }
    Ok(recipes)
}

/// The table's `input` or `run` as written, and what it means.
fn template<'a>(
    loader: &Loader,
    folder: &Path,
    table: &'a Spanned<CaseTable>,
) -> Result<(&'a Spanned<String>, Template<'a>)> {
    match (&table.get_ref().input, &table.get_ref().run) {
        (Some(input), None) => Ok((input, Template::Text(input.get_ref()))),
        (None, Some(run)) => {
            let origin = loader.origin(run);
            let mut words = words(run.get_ref(), &origin)?;
            let generator = loader.existing(folder, &words.remove(0), &origin)?;
            Ok((run, Template::Run(generator.into(), words)))
        }
        _ => Err(loader
            .origin(table)
            .error("a case needs exactly one of `input` and `run`")
            .help("write input = \"10\", or run = \"generator.py --seed {seed}\"")),
    }
}

fn words(command: &str, origin: &Origin) -> Result<Vec<String>> {
    let words = shlex::split(command).filter(|words| !words.is_empty() && !command.contains('\0'));
    words.ok_or_else(|| {
        let help = "name a generator, then its arguments, with every quote closed";
        origin.error("this is not a command").help(help)
    })
}

fn check_count(loader: &Loader, table: &CaseTable, written: &str, room: usize) -> Result<()> {
    let Some(count) = &table.count else {
        let Some(first) = &table.first else {
            return Ok(());
        };
        return Err(loader
            .origin(first)
            .error("`first` numbers the cases of a `count`")
            .help("add `count`"));
    };
    let varies = written.contains("{seed}") || written.contains("{n}");
    let (message, help) = match *count.get_ref() {
        n if n == 0 || n > room => (
            format!("a count is at least 1, and a problem has at most {MOST_CASES} cases"),
            "change the count",
        ),
        2.. if !varies => (
            "these cases would all be the same".to_owned(),
            "put {seed} or {n} in `run` or `input`",
        ),
        2.. if table.answer.is_some() => (
            "one answer cannot serve several cases".to_owned(),
            "remove `answer`, so that the reference solution writes them",
        ),
        _ => return Ok(()),
    };
    Err(loader.origin(count).error(message).help(help))
}
