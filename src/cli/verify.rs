//! The commands of a problem setter: `verify`, `gen`, `list`, `new` and `export`.

use std::path::Path;

use serde_json::json;

use super::arguments::{self, ExactLimits, ExportFormat, Machine};
use super::context::Context;
use crate::commands::export::{self, Exported};
use crate::commands::{generate, new, verify};
use crate::judge::Extent;
use crate::judge::outcome::Outcome;
use crate::problem::{Found, Problem, Workspace};
use crate::program::runner::Harness;
use crate::report::{self, Command, Report};
use crate::support::diagnostic::{Result, Severity};
use crate::support::{folder, parallel, text};

impl Context<'_> {
    pub(super) fn verify(&self, arguments: &arguments::Verify) -> Result<Severity> {
        self.report(Command::Verify, Vec::new(), &arguments.reports, || {
            let found = self.session.workspace.select(&arguments.problems)?;
            if arguments.problems.is_empty() && matches!(found[..], [Found::Bundled(_), ..]) {
                self.console
                    .note("There is no workspace here, so these are the bundled problems.");
            }
            let extent = Extent::PastWrongAnswers.or_all(arguments.all_cases);
            let work = |harness: &Harness, problem: &Problem| {
                verify::verify(harness, problem, extent, arguments.strict)
            };
            self.each_problem(
                Command::Verify,
                &found,
                &arguments.machine,
                &arguments.limits,
                work,
            )
        })
    }

    pub(super) fn regenerate(&self, arguments: &arguments::Gen) -> Result<Severity> {
        self.report(Command::Gen, Vec::new(), &arguments.reports, || {
            let found = self.session.workspace.select(&arguments.problems)?;
            let work = |harness: &Harness, problem: &Problem| {
                generate::regenerate(harness, problem, arguments.check)
            };
            self.each_problem(
                Command::Gen,
                &found,
                &arguments.machine,
                &ExactLimits::default(),
                work,
            )
        })
    }

    /// A problem that cannot be read is reported, and does not stop the others.
    fn each_problem(
        &self,
        command: Command,
        found: &[Found],
        machine: &Machine,
        limits: &ExactLimits,
        work: impl for<'h> Fn(&'h Harness<'h>, &'h Problem) -> Outcome + Sync,
    ) -> Result<Report> {
        let loaded = Vec::from_iter(found.iter().map(|found| (found, self.session.load(found))));
        let problems = loaded.iter().flat_map(|(_, problem)| problem);
        self.run(
            machine,
            limits,
            problems.flat_map(Problem::secrets).collect(),
            |harness| {
                let outcomes = parallel::map(&loaded, |(found, problem)| match problem {
                    Ok(problem) => work(harness, problem),
                    Err(error) => Outcome::unreadable(found.name(), error.clone()),
                });
                Ok(Report::new(command, harness, outcomes))
            },
        )
    }

    pub(super) fn list(&self) -> Result<Severity> {
        let mut found = self.session.workspace.own_problems()?;
        let own: Vec<_> = found.iter().map(Found::name).collect();
        let bundled = Workspace::bundled_problems().into_iter();
        found.extend(bundled.filter(|bundled| !own.contains(&bundled.name())));
        let describe = |found: &Found| -> Result<_> {
            let problem = self.session.load(found)?;
            let pinned = problem.recipes.iter().filter(|recipe| !recipe.commit);
            Ok(Outcome {
                case_count: problem.list_cases()?.cases.len() + pinned.count(),
                ..Outcome::new(&problem)
            })
        };
        let outcomes = Vec::from_iter(found.iter().map(|found| {
            describe(found).unwrap_or_else(|error| Outcome::unreadable(found.name(), error))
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

    pub(super) fn start(&self, arguments: &arguments::New) -> Result<Severity> {
        let session = self.session;
        let name = &arguments.name;
        let language = session.language(arguments.language.as_deref())?;
        let root = folder::resolve(session.workspace.root.as_deref().unwrap_or(Path::new(".")))?;
        let (started, outcome) = self.run(
            &arguments.machine,
            &ExactLimits::default(),
            Vec::new(),
            |harness| {
                let started = new::start(harness, &root, name, language)?;
                let problem = session.load(&Found::Folder(started.folder.clone()))?;
                Ok((started, generate::regenerate(harness, &problem, false)))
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

    pub(super) fn export(&self, arguments: &arguments::Export) -> Result<Severity> {
        let problem = self.session.problem(&arguments.problem)?;
        let version = match arguments.to {
            ExportFormat::Kattis => export::Version::Current,
            ExportFormat::KattisLegacy => export::Version::Legacy,
        };
        let exported = self.run(
            &arguments.machine,
            &arguments.limits,
            problem.secrets(),
            |harness| export::export(harness, &problem, version, arguments.output.as_deref()),
        );
        let as_text = |exported: &Exported| {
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
