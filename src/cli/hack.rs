//! The `hack` and `harden` commands: their options into requests, and their reports.

use std::path::Path;
use std::sync::Arc;

use super::arguments::{self, SearchArgs};
use super::context::Context;
use crate::commands::hack::{self, Sweep};
use crate::commands::harden::{self, HardenOutcome, SuspectStatus};
use crate::judge::search::Overrides;
use crate::problem::input::Description;
use crate::problem::{GeneratorCommand, Problem};
use crate::report::{self, JsonFile};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::{folder, text};

impl Context<'_> {
    pub(super) fn hack(&self, arguments: &arguments::HackArgs) -> Result<Severity> {
        let files = json_files(&arguments.searching)?;
        let hacked = self.find_counterexample(arguments);
        let severity = |hacked: &hack::HackOutcome| match hacked.counterexample {
            Some(_) => self
                .console
                .tell_all(&hacked.findings)
                .max(Severity::Failure),
            None => self.console.tell_all(&hacked.findings),
        };
        self.conclude(&hacked, &files, report::text::hacked, severity)
    }

    pub(super) fn harden(&self, arguments: &arguments::HardenArgs) -> Result<Severity> {
        let files = json_files(&arguments.searching)?;
        let hardened = self.find_weaknesses(arguments);
        let severity = |hardened: &HardenOutcome| {
            let is_weak = hardened
                .programs
                .iter()
                .any(|one| one.status == SuspectStatus::ShownWrong);
            if is_weak && hardened.added.is_empty() {
                self.console
                    .tell_all(&hardened.findings)
                    .max(Severity::Failure)
            } else {
                self.console.tell_all(&hardened.findings)
            }
        };
        self.conclude(&hardened, &files, report::text::hardened, severity)
    }

    fn find_weaknesses(&self, arguments: &arguments::HardenArgs) -> Result<HardenOutcome> {
        let mut problem = self.problem_with(&arguments.problem, &arguments.checker)?;
        let write_in = arguments
            .write
            .then(|| arguments.group.as_deref().unwrap_or("harden"));
        problem.growing_group = write_in.map(String::from);
        let searching = &arguments.searching;
        let request = harden::HardenOptions {
            overrides: overrides(&problem, searching, searching.rules.as_deref())?,
            budget: searching.budget,
            against: &arguments.against,
            mutants: arguments.mutants.map(usize::from),
            solutions: &arguments.solution,
            write_in,
        };
        let mut secrets = problem.secrets();
        secrets.extend(arguments.against.iter().cloned());
        self.run(&arguments.machine, &arguments.limits, secrets, |runner| {
            harden::harden(runner, &problem, &request)
        })
    }

    fn find_counterexample(&self, arguments: &arguments::HackArgs) -> Result<hack::HackOutcome> {
        let mut problem = self.problem_with(&arguments.problem, &arguments.checker)?;
        let save_in = arguments
            .save
            .then(|| arguments.group.as_deref().unwrap_or("hack"));
        problem.growing_group = save_in.map(String::from);
        let source = self.workspace.submission(
            &problem,
            &arguments.source,
            arguments.language.as_deref(),
        )?;
        if let Some(path) = &arguments.save_input {
            let is_source =
                |path| folder::resolve(path).ok() == folder::resolve(&arguments.source).ok();
            if is_source(path) {
                let error = Diagnostic::bad_input(format!(
                    "{} is to be both read and written",
                    text::path(path)
                ));
                return Err(error.file(path).help("give the input a name of its own"));
            }
            report::try_writing(path)?;
        }
        let range = arguments
            .range
            .as_deref()
            .map(|range| range_as_rule(&problem, range));
        let rules = [range.transpose()?, arguments.searching.rules.clone()];
        let within = rules
            .into_iter()
            .flatten()
            .reduce(|a, b| format!("{a}; {b}"));
        let request = hack::HackOptions {
            spares_secrets: false,
            overrides: overrides(&problem, &arguments.searching, within.as_deref())?,
            within,
            budget: arguments.searching.budget,
            sweep: arguments.exhaustive.then_some(Sweep {
                counts_all: arguments.all,
            }),
            save_in,
            save_input: arguments.save_input.as_deref(),
        };
        self.run(
            &arguments.machine,
            &arguments.limits,
            problem.secrets(),
            |runner| hack::hack(runner, &problem, source, &request),
        )
    }
}

fn json_files(searching: &SearchArgs) -> Result<Vec<JsonFile>> {
    searching
        .report
        .iter()
        .map(|path| JsonFile::new(path))
        .collect()
}

/// Turns `10..20`, `..20` or `10..` into a rule on the input's first number.
fn range_as_rule(problem: &Problem, range: &str) -> Result<String> {
    let help = "write it like --range 1..1000, or bound any value with --where 'N <= 1000'";
    let refuse = |message: String| Diagnostic::bad_input(message).help(help);
    let name = described(problem, "--range")?.first_number();
    let name = name.ok_or_else(|| {
        refuse(format!(
            "the input of {} does not start with a number",
            problem.name
        ))
    })?;
    let ends = range
        .split_once("..")
        .map(|(low, high)| (low.trim(), high.trim_start_matches('=').trim()));
    Ok(match ends {
        None | Some(("", "")) => return Err(refuse(format!("`{range}` is not a range"))),
        Some(("", high)) => format!("{name} <= {high}"),
        Some((low, "")) => format!("{low} <= {name}"),
        Some((low, high)) => format!("{low} <= {name} <= {high}"),
    })
}

fn described<'a>(problem: &'a Problem, option: &str) -> Result<&'a Arc<Description>> {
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

fn overrides(problem: &Problem, searching: &SearchArgs, within: Option<&str>) -> Result<Overrides> {
    let option = match &searching.rules {
        Some(_) => "--where",
        None => "--range",
    };
    let narrow = |rules: &str| {
        described(problem, option)?
            .narrowed(rules)
            .map(Arc::new)
            .map_err(|mistake| {
                Diagnostic::bad_input(mistake.message)
                    .file(option.as_ref())
                    .span(&rules.into(), mistake.at)
                    .help(mistake.help)
            })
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
        generator: found.map_err(|error| error.help(help))?.into(),
        arguments,
        numbers: 1..2,
    };
    if !command.takes_seed() {
        command.arguments.push("{seed}".into());
    }
    Ok(command)
}
