//! The search options that `hack` and `harden` share.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;

use crate::judge::search::Overrides;
use crate::problem::input::{Description, ParseError};
use crate::problem::{GeneratorCommand, Problem};
use crate::report::JsonFile;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder;

#[derive(Args)]
pub struct SearchArgs {
    /// How long to look for failing inputs [default: 20 for hack, 60 for harden, no limit for
    /// --exhaustive]
    #[arg(long, value_name = "SECONDS", value_parser = budget)]
    pub budget: Option<Duration>,
    /// Try only inputs that also meet these rules, such as 'N <= 8; 0 <= A <= 3'
    #[arg(id = "where", long, value_name = "RULES", allow_hyphen_values = true)]
    pub rules: Option<String>,
    /// Make random inputs with this program and arguments, such as 'gen.py --seed {seed}'
    #[arg(long, value_name = "COMMAND")]
    pub generator: Option<String>,
    /// The solution that answers new inputs [default: the problem's]
    #[arg(long, value_name = "SOURCE")]
    pub reference: Option<PathBuf>,
    /// Also write a .json report (repeatable)
    #[arg(long, value_name = "FILE")]
    pub report: Vec<PathBuf>,
}

fn budget(text: &str) -> Result<Duration, &'static str> {
    const A_MONTH: f64 = 30.0 * 24.0 * 3600.0;
    let seconds = text.trim_end_matches('s').parse().ok();
    let seconds = seconds.filter(|seconds| (0.01..=A_MONTH).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("give a number of seconds, from 0.01 to 30 days' worth")
}

pub fn json_files(searching: &SearchArgs) -> Result<Vec<JsonFile>> {
    searching
        .report
        .iter()
        .map(|path| JsonFile::new(path))
        .collect()
}

pub fn described<'a>(problem: &'a Problem, option: &str) -> Result<&'a Arc<Description>> {
    problem.description().ok_or_else(|| {
        let message = format!(
            "{option} narrows a description of the input, and {} has none",
            problem.name
        );
        Diagnostic::bad_input(message)
            .file(&problem.folder)
            .help(format!(
                "add `input` to its problem.toml, or leave out {option}"
            ))
    })
}

/// The error for a mistake in a description that was given as an option's `value`.
pub fn in_option(option: &str, value: &str, error: ParseError) -> Diagnostic {
    Diagnostic::bad_input(error.message)
        .file(option.as_ref())
        .span(&value.into(), error.at)
        .help(error.help)
}

/// What the options replace in the problem. `within` holds the rules that narrow the search.
pub fn overrides(
    problem: &Problem,
    searching: &SearchArgs,
    within: Option<&str>,
) -> Result<Overrides> {
    let option = match &searching.rules {
        Some(_) => "--where",
        None => "--range",
    };
    let narrow = |rules: &str| {
        described(problem, option)?
            .narrowed(rules)
            .map(Arc::new)
            .map_err(|error| in_option(option, rules, error))
    };
    let generator = searching
        .generator
        .as_deref()
        .map(|command| generator(problem, command));
    Ok(Overrides {
        reference: searching
            .reference
            .as_deref()
            .map(folder::resolve)
            .transpose()?,
        generator: generator.transpose()?,
        narrowed: within.map(narrow).transpose()?,
    })
}

/// Parses `--generator`. The program is looked for in the current folder, then in the problem's.
fn generator(problem: &Problem, command: &str) -> Result<GeneratorCommand> {
    let mut arguments = if Path::new(command).exists() {
        vec![command.to_owned()]
    } else {
        GeneratorCommand::split(command).map_err(|error| error.detail(command))?
    };
    let program = arguments.remove(0);
    let found = folder::resolve(program.as_ref());
    let found =
        found.or_else(|error| folder::resolve(&problem.folder.join(&program)).or(Err(error)));
    let help = "name the generator's source file, then its arguments, like 'generator.py {seed}'";
    let mut command = GeneratorCommand {
        numbers: 1..2,
        ..GeneratorCommand::new(found.map_err(|error| error.help(help))?.into(), arguments)
    };
    if !command.takes_seed() {
        command.arguments.push("{seed}".into());
    }
    Ok(command)
}
