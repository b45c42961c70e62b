//! `juror judge`: judge one submission.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{CheckerArgs, LimitArgs, PROBLEM_HELP, ReportArgs, RunArgs, SourceArgs};
use super::context::Context;
use super::watch;
use crate::commands::judge;
use crate::judge::StopPolicy;
use crate::report::{Report, ReportCommand};
use crate::support::diagnostic::{Result, Severity};

#[derive(Args)]
pub struct JudgeArgs {
    #[arg(help = PROBLEM_HELP)]
    pub problem: PathBuf,
    /// A source file, or a folder of them
    pub source: PathBuf,
    #[command(flatten)]
    pub building: SourceArgs,
    /// Continue after the first failing case
    #[arg(long)]
    pub all_cases: bool,
    /// Show the end of standard error for every case, whatever its verdict
    #[arg(long)]
    pub stderr: bool,
    /// Run again whenever the source or the problem is saved
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub checker: CheckerArgs,
    #[command(flatten)]
    pub reports: ReportArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub run_options: RunArgs,
}

impl Context<'_> {
    pub(super) fn judge(&self, arguments: &JudgeArgs) -> Result<Severity> {
        if watch::is_wanted(arguments.watch) {
            return self.watch(&arguments.reports.paths, || {
                let programs = arguments.checker.checker.iter().chain([&arguments.source]);
                programs
                    .cloned()
                    .chain(self.files_of_named(&arguments.problem))
                    .collect()
            });
        }
        self.report(ReportCommand::Judge, Vec::new(), &arguments.reports, || {
            let problem = self.problem_with(&arguments.problem, &arguments.checker)?;
            let source = self.submission(&problem, &arguments.source, &arguments.building)?;
            let stop_policy = StopPolicy::FirstFailure.or_all(arguments.all_cases);
            self.run(
                &arguments.run_options,
                &arguments.limits,
                problem.secrets(),
                |runner| {
                    let outcome =
                        judge::judge(runner, &problem, source, stop_policy, arguments.stderr)?;
                    Ok(Report::new(ReportCommand::Judge, runner, vec![outcome]))
                },
            )
        })
    }
}
