//! Expanding a manifest's `[[cases]]` tables into one recipe per case.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::manifest::CaseTable;
use super::{NativeLoader, with_last_newline};
use crate::problem::described::{narrow, needs_description};
use crate::problem::input::{Description, Style};
use crate::problem::{InputRecipe, Problem, Recipe};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Key;
use crate::support::limits::{MIB, Size};
use crate::support::text_file::{Origin, Spanned};

const MAX_CASES: usize = 200_000;
const MAX_EXPANDED_BYTES: u64 = 64 * MIB;
const MAX_NAME_LEN: usize = 100;

/// A generator and its arguments, with `{seed}` and `{n}` still in them.
#[derive(Clone, Debug)]
pub struct GeneratorCommand {
    pub generator: Arc<Path>,
    pub arguments: Vec<String>,
    /// What `{n}` may be. Empty if `{n}` means nothing in this command.
    pub numbers: Range<usize>,
    /// Whether the generator may crash on a seed that the problem does not give it.
    pub may_fail: bool,
    /// The file that the generator may write the input to, in place of printing it.
    pub may_write: Option<String>,
}

impl GeneratorCommand {
    pub fn new(generator: Arc<Path>, arguments: Vec<String>) -> Self {
        Self {
            generator,
            arguments,
            numbers: 0..0,
            may_fail: false,
            may_write: None,
        }
    }

    /// The words of a command, as a shell would split them.
    pub fn split(command: &str) -> Result<Vec<String>> {
        let words =
            shlex::split(command).filter(|words| !words.is_empty() && !command.contains('\0'));
        words.ok_or_else(|| {
            let help = "name a generator, then its arguments, with every quote closed";
            Diagnostic::bad_input("this is not a command").help(help)
        })
    }

    pub fn takes_seed(&self) -> bool {
        self.arguments.iter().any(|word| word.contains("{seed}"))
    }

    pub fn arguments_for(&self, number: usize, seed: u32) -> Vec<String> {
        let fill = |word: &String| {
            if self.numbers.is_empty() {
                word.replace("{seed}", &seed.to_string())
            } else {
                fill(word, number, seed)
            }
        };
        self.arguments.iter().map(fill).collect()
    }
}

fn fill(text: &str, number: usize, seed: u32) -> String {
    text.replace("{n}", &number.to_string())
        .replace("{seed}", &seed.to_string())
}

/// Refuses a name that would not make the same plain file name on every system.
pub fn check_name(name: &str) -> Result<()> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let starts_well = name.starts_with(char::is_alphanumeric);
    if starts_well && name.len() <= MAX_NAME_LEN && name.chars().all(is_plain) {
        return Ok(());
    }
    Err(Diagnostic::bad_input(format!("`{name}` cannot be used as a name")).help(format!(
        "use up to {MAX_NAME_LEN} letters, digits, `-`, `_` and `.`, starting with a letter or digit"
    )))
}

/// The seed of one case. Committed cases depend on it, so the formula must never change. It has 31
/// bits, to fit any language's plain integer.
fn seed(secret: Option<&str>, group: &str, name: &str, command: &str, number: usize) -> u32 {
    let mut key = Key::new("seed");
    key.part(group)
        .part(name)
        .part(command)
        .part(number.to_string());
    if let Some(secret) = secret {
        key.part(secret);
    }
    let digest = key.finish().0;
    u32::from_le_bytes([digest[0], digest[1], digest[2], digest[3]]) >> 1
}

enum CaseTemplate<'a> {
    Text(&'a str),
    Run(GeneratorCommand),
    Derived(Arc<Description>, Style),
    /// A case for each of these styles, by name.
    Boundaries(Arc<Description>, Vec<&'static str>),
}

/// Gives the problem its recipes, and the commands that can make more inputs. `secret` is the
/// manifest's `seed`.
pub fn expand(
    loader: &NativeLoader,
    problem: &mut Problem,
    tables: &[Spanned<CaseTable>],
    secret: Option<&str>,
) -> Result<()> {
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
        let (written, template) = template(loader, problem, spanned)?;
        let origin = loader.origin(written);
        let cases_left = MAX_CASES - problem.recipes.len();
        check_count(loader, table, &template, written.get_ref(), cases_left)?;
        let numbers = match &template {
            CaseTemplate::Boundaries(_, styles) => 0..styles.len(),
            _ => numbers(table),
        };
        expanded_bytes += (numbers.len() * written.get_ref().len()) as u64;
        if expanded_bytes > MAX_EXPANDED_BYTES || numbers.len() > cases_left {
            let max_size = Size(MAX_EXPANDED_BYTES);
            let message =
                format!("the manifest expands to more than {MAX_CASES} cases or {max_size}");
            return Err(origin
                .error(message)
                .help("lower a count, or use a generator"));
        }

        let group = table.group.get_ref();
        let stem = table.name.as_ref().map(Spanned::get_ref);
        for number in numbers {
            let case = match (&template, stem) {
                (CaseTemplate::Boundaries(_, styles), Some(stem)) => {
                    format!("{stem}-{}", styles[number])
                }
                (CaseTemplate::Boundaries(_, styles), None) => styles[number].to_owned(),
                (_, Some(stem)) if table.count.is_some() => format!("{stem}-{number}"),
                (_, Some(stem)) => stem.clone(),
                (_, None) => {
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
            let seed_of = |command| {
                seed(
                    secret,
                    group,
                    stem.map_or("", String::as_str),
                    command,
                    number,
                )
            };
            let derived = |description: &Arc<Description>, style| InputRecipe::Derived {
                description: Arc::clone(description),
                style,
                seed: seed(secret, group, &case, "", 0),
            };
            let input = match &template {
                CaseTemplate::Text(text) if table.count.is_none() => {
                    InputRecipe::Text((*text).to_owned())
                }
                CaseTemplate::Text(text) => InputRecipe::Text(fill(text, number, seed_of(text))),
                CaseTemplate::Run(command) => InputRecipe::Run {
                    generator: Arc::clone(&command.generator),
                    arguments: command.arguments_for(number, seed_of(written.get_ref())),
                    file: None,
                },
                CaseTemplate::Derived(description, style) => derived(description, *style),
                CaseTemplate::Boundaries(description, styles) => {
                    derived(description, style(styles[number], &origin)?)
                }
            };
            problem.recipes.push(Recipe {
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
        if let CaseTemplate::Run(command) = template
            && command.takes_seed()
        {
            problem.generators.push(command);
        }
    }
    Ok(())
}

fn numbers(table: &CaseTable) -> Range<usize> {
    let first = table
        .first
        .as_ref()
        .map_or(1, |first| *first.get_ref() as usize);
    first..first.saturating_add(table.count.as_ref().map_or(1, |count| *count.get_ref()))
}

/// The table's `input`, `run` or `generate` as written, and what it means.
fn template<'a>(
    loader: &NativeLoader,
    problem: &Problem,
    spanned: &'a Spanned<CaseTable>,
) -> Result<(&'a Spanned<String>, CaseTemplate<'a>)> {
    let table = spanned.get_ref();
    if let (Some(rules), None) = (&table.rules, &table.generate) {
        let error = loader
            .origin(rules)
            .error("`where` narrows what `generate` makes");
        return Err(error.help("to bound every case of a group, put it in [groups.NAME]"));
    }
    match (&table.input, &table.run, &table.generate) {
        (Some(input), None, None) => Ok((input, CaseTemplate::Text(input.get_ref()))),
        (None, Some(run), None) => {
            let origin = loader.origin(run);
            let words = GeneratorCommand::split(run.get_ref());
            let mut arguments = words.map_err(|error| origin.locate(error))?;
            let generator = loader.existing(&problem.folder, &arguments.remove(0), &origin)?;
            let command = GeneratorCommand {
                numbers: numbers(table),
                ..GeneratorCommand::new(generator.into(), arguments)
            };
            Ok((run, CaseTemplate::Run(command)))
        }
        (None, None, Some(words)) => {
            let origin = loader.origin(words);
            let described = problem.described.as_ref();
            let described = described.ok_or_else(|| needs_description(&origin))?;
            let of_group = described.of_group(table.group.get_ref());
            let description = match &table.rules {
                Some(rules) => narrow(loader, of_group, rules)?,
                None => Arc::clone(of_group),
            };
            let template = if words.get_ref().trim().eq_ignore_ascii_case("boundaries") {
                CaseTemplate::Boundaries(Arc::clone(&description), description.boundaries())
            } else {
                match style(words.get_ref(), &origin)? {
                    style if description.can_take(style) => {
                        CaseTemplate::Derived(description, style)
                    }
                    _ => {
                        return Err(origin
                            .error("this names the shape of a graph, and the input has none")
                            .help(
                                "remove the word, or add a rule such as `U V is a tree on 1..N`",
                            ));
                    }
                }
            };
            Ok((words, template))
        }
        _ => Err(loader
            .origin(spanned)
            .error("a case needs exactly one of `input`, `generate` and `run`")
            .help("write input = \"10\", generate = \"random\" or run = \"generator.py {seed}\"")),
    }
}

fn style(words: &str, origin: &Origin) -> Result<Style> {
    Style::parse(words).map_err(|(cause, fix)| origin.error(cause).help(fix))
}

fn check_count(
    loader: &NativeLoader,
    table: &CaseTable,
    template: &CaseTemplate,
    written: &str,
    cases_left: usize,
) -> Result<()> {
    const ONE_ANSWER: (&str, &str) = (
        "one answer cannot serve several cases",
        "remove `answer`, so that the reference solution writes them",
    );
    let is_boundaries = matches!(template, CaseTemplate::Boundaries(..));
    if let Some(answer) = table.answer.as_ref().filter(|_| is_boundaries) {
        return Err(loader.origin(answer).error(ONE_ANSWER.0).help(ONE_ANSWER.1));
    }
    let Some(count) = &table.count else {
        let Some(first) = &table.first else {
            return Ok(());
        };
        return Err(loader
            .origin(first)
            .error("`first` numbers the cases of a `count`")
            .help("add `count`"));
    };
    let varies = table.generate.is_some() || written.contains("{seed}") || written.contains("{n}");
    let too_many = format!("a count is at least 1, and a problem has at most {MAX_CASES} cases");
    let (message, help) = match *count.get_ref() {
        _ if is_boundaries => ("there is one case for each boundary", "remove `count`"),
        n if n == 0 || n > cases_left => (&*too_many, "change the count"),
        2.. if !varies => (
            "these cases would all be the same",
            "put {seed} or {n} in `run` or `input`",
        ),
        2.. if table.answer.is_some() => ONE_ANSWER,
        _ => return Ok(()),
    };
    Err(loader.origin(count).error(message).help(help))
}
