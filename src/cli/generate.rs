//! `juror gen`: generate the cases of each problem.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{LimitArgs, ReportArgs, RunArgs};
use super::context::Context;
use crate::commands::generate;
use crate::problem::Problem;
use crate::program::runner::Runner;
use crate::report::ReportCommand;
use crate::support::diagnostic::{Result, Severity};

#[derive(Args)]
pub struct GenArgs {
    /// The problems to generate cases for, as names, aliases, folders or packages [default: all in
    /// the workspace]
    #[arg(value_name = "PROBLEM")]
    pub problems: Vec<PathBuf>,
    /// Write nothing; if any file is out of date, show a diff and exit 1
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub reports: ReportArgs,
    #[command(flatten)]
    pub run_options: RunArgs,
}

impl Context<'_> {
    pub(super) fn generate(&self, arguments: &GenArgs) -> Result<Severity> {
        self.report(ReportCommand::Gen, Vec::new(), &arguments.reports, || {
            let found = self.workspace.select(&arguments.problems)?;
            let work = |runner: &Runner, problem: &Problem| {
                generate::generate(runner, problem, arguments.check)
            };
            self.each_problem(
                ReportCommand::Gen,
                &found,
                &arguments.run_options,
                &LimitArgs::default(),
                work,
            )
        })
    }
}
