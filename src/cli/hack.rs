//! `juror hack`: find the smallest input on which a submission fails.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{CheckerArgs, LimitArgs, PROBLEM_HELP, RunArgs};
use super::context::Context;
use super::search::{SearchArgs, described, json_files, overrides};
use crate::commands::hack::{self, Sweep};
use crate::problem::Problem;
use crate::report;
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::{folder, text};

#[derive(Args)]
pub struct HackArgs {
    #[arg(help = PROBLEM_HELP)]
    pub problem: PathBuf,
    /// A source file, or a folder of them
    pub source: PathBuf,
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
    /// The submission's language [default: from its extension]
    #[arg(long, value_name = "ID")]
    pub language: Option<String>,
    #[command(flatten)]
    pub searching: SearchArgs,
    #[command(flatten)]
    pub checker: CheckerArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub run_options: RunArgs,
}

impl Context<'_> {
    pub(super) fn hack(&self, arguments: &HackArgs) -> Result<Severity> {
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

    fn find_counterexample(&self, arguments: &HackArgs) -> Result<hack::HackOutcome> {
        let mut problem = self.problem_with(&arguments.problem, &arguments.checker)?;
        let save_in = arguments
            .save
            .then(|| arguments.group.as_deref().unwrap_or("hack"));
        problem.growing_group = save_in.map(String::from);
        problem.lend_reference(arguments.searching.reference.as_deref());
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
        let options = hack::HackOptions {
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
