//! `juror judge`: judge one submission.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{CheckerArgs, LimitArgs, PROBLEM_HELP, ReportArgs, RunArgs};
use super::context::Context;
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
    /// The submission's language [default: from its extension]
    #[arg(long, value_name = "ID")]
    pub language: Option<String>,
    /// Continue after the first failing case
    #[arg(long)]
    pub all_cases: bool,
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
        self.report(ReportCommand::Judge, Vec::new(), &arguments.reports, || {
            let problem = self.problem_with(&arguments.problem, &arguments.checker)?;
            let source = self.workspace.submission(
                &problem,
                &arguments.source,
                arguments.language.as_deref(),
            )?;
            let stop_policy = StopPolicy::FirstFailure.or_all(arguments.all_cases);
            self.run(
                &arguments.run_options,
                &arguments.limits,
                problem.secrets(),
                |runner| {
                    let outcome = judge::judge(runner, &problem, source, stop_policy)?;
                    Ok(Report::new(ReportCommand::Judge, runner, vec![outcome]))
                },
            )
        })
    }
}
