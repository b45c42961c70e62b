//! The commands of a problem setter: `verify`, `gen`, `list`, `new` and `export`.

use std::path::Path;

use serde_json::json;

use super::arguments::{self, ExportFormat, LimitArgs, RunArgs};
use super::context::Context;
use crate::commands::export::{self, ExportOutcome};
use crate::commands::{generate, new, verify};
use crate::judge::StopPolicy;
use crate::judge::outcome::ProblemOutcome;
use crate::problem::{Problem, ProblemSource, Workspace};
use crate::program::runner::Runner;
use crate::report::{self, Report, ReportCommand};
use crate::support::diagnostic::{Result, Severity};
use crate::support::{folder, parallel, text};

impl Context<'_> {
    pub(super) fn verify(&self, arguments: &arguments::VerifyArgs) -> Result<Severity> {
        self.report(
            ReportCommand::Verify,
            Vec::new(),
            &arguments.reports,
            || {
                let found = self.workspace.select(&arguments.problems)?;
                if arguments.problems.is_empty()
                    && matches!(found[..], [ProblemSource::Bundled(_), ..])
                {
                    self.console
                        .note("There is no workspace here, so these are the bundled problems.");
                }
                let stop_policy = StopPolicy::PastWrongAnswers.or_all(arguments.all_cases);
                let work = |runner: &Runner, problem: &Problem| {
                    verify::verify(runner, problem, stop_policy, arguments.strict)
                };
                self.each_problem(
                    ReportCommand::Verify,
                    &found,
                    &arguments.machine,
                    &arguments.limits,
                    work,
                )
            },
        )
    }

    pub(super) fn regenerate(&self, arguments: &arguments::GenArgs) -> Result<Severity> {
        self.report(ReportCommand::Gen, Vec::new(), &arguments.reports, || {
            let found = self.workspace.select(&arguments.problems)?;
            let work = |runner: &Runner, problem: &Problem| {
                generate::generate(runner, problem, arguments.check)
            };
            self.each_problem(
                ReportCommand::Gen,
                &found,
                &arguments.machine,
                &LimitArgs::default(),
                work,
            )
        })
    }

    /// Loads each problem and runs `work` on them in parallel. A problem that cannot be read is
    /// reported, and does not stop the others.
    fn each_problem(
        &self,
        command: ReportCommand,
        found: &[ProblemSource],
        machine: &RunArgs,
        limits: &LimitArgs,
        work: impl Fn(&Runner, &Problem) -> ProblemOutcome + Sync,
    ) -> Result<Report> {
        let loaded = Vec::from_iter(
            found
                .iter()
                .map(|found| (found, self.workspace.load(found))),
        );
        let problems = loaded.iter().flat_map(|(_, problem)| problem);
        self.run(
            machine,
            limits,
            problems.flat_map(Problem::secrets).collect(),
            |runner| {
                let outcomes = parallel::map(&loaded, |(found, problem)| match problem {
                    Ok(problem) => work(runner, problem),
                    Err(error) => ProblemOutcome::unreadable(found.name(), error.clone()),
                });
                Ok(Report::new(command, runner, outcomes))
            },
        )
    }

    pub(super) fn list(&self) -> Result<Severity> {
        let mut found = self.workspace.own_problems()?;
        let own: Vec<_> = found.iter().map(ProblemSource::name).collect();
        let bundled = Workspace::bundled_problems().into_iter();
        found.extend(bundled.filter(|bundled| !own.contains(&bundled.name())));
        let describe = |found: &ProblemSource| -> Result<_> {
            let problem = self.workspace.load(found)?;
            let pinned = problem.recipes.iter().filter(|recipe| !recipe.commit);
            Ok(ProblemOutcome {
                case_count: problem.list_cases()?.cases.len() + pinned.count(),
                ..ProblemOutcome::new(&problem)
            })
        };
        let outcomes = Vec::from_iter(found.iter().map(|found| {
            describe(found).unwrap_or_else(|error| ProblemOutcome::unreadable(found.name(), error))
        }));
        self.conclude(
            &Ok(json!({ "problems": outcomes })),
            &[],
            |_| report::text::list(&outcomes),
            |_| {
                self.console
                    .tell_all(outcomes.iter().flat_map(|outcome| &outcome.findings))
            },
        )
    }

    pub(super) fn start(&self, arguments: &arguments::NewArgs) -> Result<Severity> {
        let workspace = self.workspace;
        let name = &arguments.name;
        let language = workspace.language(arguments.language.as_deref())?;
        let root = folder::resolve(workspace.root.as_deref().unwrap_or(Path::new(".")))?;
        let (started, outcome) = self.run(
            &arguments.machine,
            &LimitArgs::default(),
            Vec::new(),
            |runner| {
                let started = new::create_problem(runner, &root, name, language)?;
                let problem = workspace.load(&ProblemSource::Folder(started.folder.clone()))?;
                Ok((started, generate::generate(runner, &problem, false)))
            },
        )?;
        let files: Vec<_> = started.files.iter().map(|file| text::path(file)).collect();
        let as_text = |_: &_| {
            let cases = text::count(outcome.case_count, "case");
            let files = files.join("\n  ");
            format!(
                "Started {name}, with {cases}:\n  {files}\n\
                 Make it your own, then run `juror gen {name}` and `juror verify {name}`.\n"
            )
        };
        let body = json!({ "problem": name, "files": files, "case_count": outcome.case_count, "findings": outcome.findings });
        self.conclude(&Ok(body), &[], as_text, |_| {
            self.console.tell_all(&outcome.findings)
        })
    }

    pub(super) fn export(&self, arguments: &arguments::ExportArgs) -> Result<Severity> {
        let problem = self.workspace.problem(&arguments.problem)?;
        let version = match arguments.to {
            ExportFormat::Kattis => export::Version::Current,
            ExportFormat::KattisLegacy => export::Version::Legacy,
        };
        let exported = self.run(
            &arguments.machine,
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
            self.console.tell_all(&exported.findings)
        })
    }
}
