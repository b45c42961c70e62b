//! `juror hack`: find the smallest input on which a submission fails.

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{CheckerArgs, LimitArgs, PROBLEM_HELP, RunArgs, SourceArgs};
use super::context::Context;
use super::search::{SearchArgs, described, in_option, json_files, overrides};
use super::watch;
use crate::commands::hack::{self, Sweep};
use crate::problem::input::Description;
use crate::problem::{CaseSource, DescribedInput, GeneratorCommand, Problem};
use crate::report;
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::{folder, text};

#[derive(Args)]
#[command(
    override_usage = "juror hack [OPTIONS] <PROBLEM> <SOURCE>\n       juror hack [OPTIONS] <SOURCE> --reference <SOURCE> --input <DESCRIPTION>"
)]
pub struct HackArgs {
    #[arg(help = PROBLEM_HELP)]
    pub problem: PathBuf,
    /// A source file, or a folder of them. With --reference, and --input or --generator, it can stand alone
    pub source: Option<PathBuf>,
    /// Describe the input, such as 'N; A[N]; 1 <= N <= 10^5; |A| <= 10^9'
    #[arg(long, value_name = "DESCRIPTION", conflicts_with = "save")]
    pub input: Option<String>,
    /// Try every input in order; an interrupted run resumes where it stopped
    #[arg(long, conflicts_with = "generator")]
    pub exhaustive: bool,
    /// With --exhaustive, count every failure instead of stopping at the first
    #[arg(long, requires = "exhaustive")]
    pub all: bool,
    /// Try only inputs whose first number is in this range, such as 1..50000
    #[arg(long, value_name = "A..B", allow_hyphen_values = true)]
    pub range: Option<String>,
    /// Add the failing input to the problem as a case
    #[arg(long)]
    pub save: bool,
    /// The group that --save adds the case to [default: hack]
    #[arg(long, value_name = "NAME", requires = "save")]
    pub group: Option<String>,
    /// Write the failing input to this file
    #[arg(long, value_name = "FILE")]
    pub save_input: Option<PathBuf>,
    /// Search again whenever one of the programs or the problem is saved
    #[arg(long, conflicts_with = "save")]
    pub watch: bool,
    #[command(flatten)]
    pub building: SourceArgs,
    #[command(flatten)]
    pub searching: SearchArgs,
    #[command(flatten)]
    pub checker: CheckerArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub run_options: RunArgs,
}

impl HackArgs {
    /// The problem, if one is named, and the submission.
    fn subjects(&self) -> (Option<&Path>, &Path) {
        match &self.source {
            Some(source) => (Some(&self.problem), source),
            None => (None, &self.problem),
        }
    }
}

impl Context<'_> {
    pub(super) fn hack(&self, arguments: &HackArgs) -> Result<Severity> {
        if watch::is_wanted(arguments.watch) {
            let searching = &arguments.searching;
            let outputs = Vec::from_iter(
                searching
                    .report
                    .iter()
                    .chain(&arguments.save_input)
                    .cloned(),
            );
            return self.watch(&outputs, || {
                let (problem, source) = arguments.subjects();
                let mut paths = problem.map_or(Vec::new(), |problem| self.files_of_named(problem));
                let generator = searching
                    .generator
                    .iter()
                    .flat_map(|command| GeneratorCommand::split(command));
                paths.extend(generator.map(|words| PathBuf::from(&words[0])));
                paths.extend(
                    searching
                        .reference
                        .iter()
                        .chain(&arguments.checker.checker)
                        .cloned(),
                );
                paths.push(source.to_owned());
                paths
            });
        }
        let files = json_files(&arguments.searching)?;
        let hacked = self.find_counterexample(arguments);
        let severity = |hacked: &hack::HackOutcome| match hacked.counterexample {
            Some(_) => self
                .console
                .print_diagnostics(&hacked.findings)
                .max(Severity::Failure),
            None => self.console.print_diagnostics(&hacked.findings),
        };
        self.conclude(&hacked, &files, report::text::hacked, severity)
    }

    /// The problem that was named, or else one that the options make up.
    fn problem_to_hack(&self, arguments: &HackArgs) -> Result<Problem> {
        let searching = &arguments.searching;
        let mut problem = match (arguments.subjects(), &searching.reference) {
            ((Some(problem), _), _) => self.problem_with(problem, &arguments.checker)?,
            (_, Some(reference)) if arguments.input.is_some() || searching.generator.is_some() => {
                let name = format!("the answers of {}", text::path(reference));
                self.with_checker(
                    Problem::new(name, CaseSource::InMemory(Vec::new())),
                    &arguments.checker,
                )?
            }
            _ => {
                let error = Diagnostic::bad_input(
                    "hack needs a problem and a source, or a source, a right program and the input's form",
                );
                return Err(error.help("write `juror hack PROBLEM main.cpp`, or `juror hack main.cpp --reference brute.py --input 'N; 1 <= N <= 100'`"));
            }
        };
        if let Some(input) = &arguments.input {
            if problem.described.is_some() {
                let error =
                    Diagnostic::bad_input(format!("{} describes its input already", problem.name));
                return Err(error.help("narrow that with --where"));
            }
            let description =
                Description::parse(input).map_err(|error| in_option("--input", input, error))?;
            problem.described = Some(DescribedInput::without_groups(description.thorough()));
        }
        Ok(problem)
    }

    fn find_counterexample(&self, arguments: &HackArgs) -> Result<hack::HackOutcome> {
        let mut problem = self.problem_to_hack(arguments)?;
        let (_, source_path) = arguments.subjects();
        let save_in = arguments
            .save
            .then(|| arguments.group.as_deref().unwrap_or("hack"));
        problem.growing_group = save_in.map(String::from);
        problem.lend_reference(arguments.searching.reference.as_deref());
        let source = self.submission(&problem, source_path, &arguments.building)?;
        if let Some(path) = &arguments.save_input {
            let is_source = |path| folder::resolve(path).ok() == folder::resolve(source_path).ok();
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
        let options = hack::HackOptions {
            spared_secrets: None,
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
            &arguments.run_options,
            &arguments.limits,
            problem.secrets(),
            |runner| hack::hack(runner, &problem, source, &options),
        )
    }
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
