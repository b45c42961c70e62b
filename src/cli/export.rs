//! `juror export`: write a problem as a package.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::arguments::{LimitArgs, PROBLEM_HELP, RunArgs};
use super::context::Context;
use crate::commands::export::{self, ExportOutcome};
use crate::support::diagnostic::{Result, Severity};
use crate::support::text;

#[derive(Args)]
pub struct ExportArgs {
    #[arg(help = PROBLEM_HELP)]
    pub problem: PathBuf,
    /// The format to write
    #[arg(long, value_enum, ignore_case = true, value_name = "FORMAT")]
    pub to: ExportFormat,
    /// The folder, .zip or .kpp file to create [default: the letters and digits of the problem's
    /// name]
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub run_options: RunArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ExportFormat {
    /// The Kattis problem package format, version 2025-09
    #[value(alias = "kattis-2025-09")]
    Kattis,
    /// The legacy version of the Kattis format
    KattisLegacy,
}

impl Context<'_> {
    pub(super) fn export(&self, arguments: &ExportArgs) -> Result<Severity> {
        let problem = self.workspace.problem(&arguments.problem)?;
        let version = match arguments.to {
            ExportFormat::Kattis => export::Version::Current,
            ExportFormat::KattisLegacy => export::Version::Legacy,
        };
        let exported = self.run(
            &arguments.run_options,
            &arguments.limits,
            problem.secrets(),
            |runner| export::export(runner, &problem, version, arguments.output.as_deref()),
        );
        let as_text = |exported: &ExportOutcome| {
            format!(
                "Wrote {} ({}), with {} and {}.\n",
                exported.package,
                exported.format,
                text::count(exported.case_count, "case"),
                text::count(exported.solution_count, "solution"),
            )
        };
        self.conclude(&exported, &[], as_text, |exported| {
            self.console.print_diagnostics(&exported.findings)
        })
    }
}
