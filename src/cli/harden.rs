//! `juror harden`: find wrong programs that the cases accept.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{CheckerArgs, LimitArgs, PROBLEM_HELP, RunArgs};
use super::context::Context;
use super::search::{SearchArgs, json_files, overrides};
use crate::commands::harden::{self, HardenOutcome, SuspectStatus};
use crate::report;
use crate::support::diagnostic::{Result, Severity};

#[derive(Args)]
pub struct HardenArgs {
    #[arg(help = PROBLEM_HELP)]
    pub problem: PathBuf,
    /// Try these submissions instead of mutants: files, folders or zips, as for `grade`
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub against: Vec<PathBuf>,
    /// Add cases that reject every program that was shown wrong, and varied ones
    #[arg(long)]
    pub write: bool,
    /// With --write, add varied cases until the problem has this many [default: 40]
    #[arg(long, value_name = "N", requires = "write", value_parser = clap::value_parser!(u16).range(..=1000))]
    pub cases: Option<u16>,
    /// The group that --write adds the cases to [default: harden]
    #[arg(long, value_name = "NAME", requires = "write")]
    pub group: Option<String>,
    /// Mutate only the accepted solutions with this text in their names (repeatable)
    #[arg(long, value_name = "TEXT")]
    pub solution: Vec<String>,
    /// The maximum number of mutants of each solution [default: 60, or 0 with --against]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=5000))]
    pub mutants: Option<u16>,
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
    pub(super) fn harden(&self, arguments: &HardenArgs) -> Result<Severity> {
        let files = json_files(&arguments.searching)?;
        let hardened = self.find_weaknesses(arguments);
        let severity = |hardened: &HardenOutcome| {
            let is_weak = hardened
                .programs
                .iter()
                .any(|program| program.status == SuspectStatus::ShownWrong);
            if is_weak && hardened.added.is_empty() {
                self.console
                    .print_diagnostics(&hardened.findings)
                    .max(Severity::Failure)
            } else {
                self.console.print_diagnostics(&hardened.findings)
            }
        };
        self.conclude(&hardened, &files, report::text::hardened, severity)
    }

    fn find_weaknesses(&self, arguments: &HardenArgs) -> Result<HardenOutcome> {
        let mut problem = self.problem_with(&arguments.problem, &arguments.checker)?;
        let write_in = arguments
            .write
            .then(|| arguments.group.as_deref().unwrap_or("harden"));
        problem.growing_group = write_in.map(String::from);
        let searching = &arguments.searching;
        let options = harden::HardenOptions {
            overrides: overrides(&problem, searching, searching.rules.as_deref())?,
            budget: searching.budget,
            against: &arguments.against,
            mutants: arguments.mutants.map(usize::from),
            solutions: &arguments.solution,
            write_in,
            cases: arguments.cases.map(usize::from),
        };
        let mut secrets = problem.secrets();
        secrets.extend(arguments.against.iter().cloned());
        self.run(
            &arguments.run_options,
            &arguments.limits,
            secrets,
            |runner| harden::harden(runner, &problem, &options),
        )
    }
}
