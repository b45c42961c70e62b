//! `juror verify`: check the cases, the checker and the solutions of each problem.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{LimitArgs, ReportArgs, RunArgs};
use super::context::Context;
use super::watch;
use crate::commands::verify;
use crate::contest::{self, Contest, NamedWork};
use crate::judge::StopPolicy;
use crate::problem::{Problem, ProblemSource};
use crate::program::runner::Runner;
use crate::report::ReportCommand;
use crate::support::diagnostic::{Result, Severity};

#[derive(Args)]
pub struct VerifyArgs {
    /// The problems to verify, as names, aliases, folders, packages or contest files [default: all in the
    /// workspace, or else the bundled ones]
    #[arg(value_name = "PROBLEM")]
    pub problems: Vec<PathBuf>,
    /// Fail if a solution is skipped because its toolchain is missing
    #[arg(long)]
    pub strict: bool,
    /// Run each solution on every case, even after it has crashed or timed out
    #[arg(long)]
    pub all_cases: bool,
    /// Verify only the problems that a change since this git revision can affect
    #[arg(long, value_name = "REV")]
    pub changed_since: Option<String>,
    /// Run again whenever a file of the problems is saved
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub reports: ReportArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub run_options: RunArgs,
}

impl Context<'_> {
    /// Checks a contest's points, and shows how its times were read.
    fn check_contest(&self, contest: &Contest, sources: &[ProblemSource]) -> Result<()> {
        for (entry, source) in contest.problems.iter().zip(sources) {
            // A problem that cannot be read is reported with the others.
            if let Ok(problem) = self.workspace.load(source) {
                entry.weight_of(&problem)?;
                entry.require_fit(contest.rule, problem.adds_up_groups())?;
            }
        }
        let times = [
            ("opens", contest.opens),
            ("freezes", contest.freezes),
            ("closes", contest.closes),
        ];
        let times = times
            .into_iter()
            .filter_map(|(event, time)| Some(format!("; {event} {}", contest.show(time?))));
        let problems = crate::support::text::count(sources.len(), "problem");
        self.console.note(&format!(
            "{}: {problems}{}",
            contest.name,
            String::from_iter(times)
        ));
        Ok(())
    }

    pub(super) fn verify(&self, arguments: &VerifyArgs) -> Result<Severity> {
        if watch::is_wanted(arguments.watch) {
            return self.watch(&arguments.reports.paths, || {
                let found = contest::select(self.workspace, &arguments.problems)
                    .unwrap_or_default()
                    .problems;
                let mut paths = Vec::from_iter(found.iter().flat_map(|found| self.files_of(found)));
                let files = arguments
                    .problems
                    .iter()
                    .filter(|path| contest::is_contest_file(path));
                paths.extend(files.cloned());
                let root = self
                    .workspace
                    .root
                    .as_ref()
                    .filter(|_| arguments.problems.is_empty());
                paths.extend(root.map(|root| root.join("cases")));
                paths
            });
        }
        self.report(
            ReportCommand::Verify,
            Vec::new(),
            &arguments.reports,
            || {
                let NamedWork {
                    contests,
                    problems: found,
                } = contest::select(self.workspace, &arguments.problems)?;
                for (contest, sources) in &contests {
                    self.check_contest(contest, sources)?;
                }
                if arguments.problems.is_empty()
                    && matches!(found[..], [ProblemSource::Bundled(_), ..])
                {
                    self.console
                        .note("There is no workspace here, so these are the bundled problems.");
                }
                let found = match &arguments.changed_since {
                    Some(revision) => self.changed_since(revision, found)?,
                    None => found,
                };
                let stop_policy = StopPolicy::PastWrongAnswers.or_all(arguments.all_cases);
                let work = |runner: &Runner, problem: &Problem| {
                    verify::verify(runner, problem, stop_policy, arguments.strict)
                };
                self.each_problem(
                    ReportCommand::Verify,
                    &found,
                    &arguments.run_options,
                    &arguments.limits,
                    work,
                )
            },
        )
    }
}
