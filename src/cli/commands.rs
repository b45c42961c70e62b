//! Each command, from its arguments to its exit status.

use std::path::Path;

use serde_json::json;

use super::arguments::{self, CheckerChoice, Command, ExactLimits, ExportFormat, Machine, Reports};
use super::console::Console;
use super::session::Session;
use crate::content::{Content, Form};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::harness::Harness;
use crate::judge::Extent;
use crate::limits::Size;
use crate::outcome::Outcome;
use crate::problem::{CheckerKind, DEFAULT_TOLERANCE, Found, Problem, Tool, Workspace};
use crate::program::Guidance;
use crate::report::Command::{Gen, Judge, Verify};
use crate::report::{self, Destination, Report};
use crate::sandbox::Sandbox;
use crate::verdict::Verdict;
use crate::{doctor, export, folder, parallel, regenerate, scaffold, submit, text, verify};

/// What a command returns when all is well.
const FINE: Severity = Severity::Warning;

pub fn run(command: Command, console: &Console) -> Result<Severity> {
    let session = Session::open()?;
    let context = Context {
        session: &session,
        console,
    };
    let severity = match command {
        Command::Verify(arguments) => {
            context.reported(Verify, &arguments.reports, || context.verify(&arguments))
        }
        Command::Gen(arguments) => {
            context.reported(Gen, &arguments.reports, || context.regenerate(&arguments))
        }
        Command::Judge(arguments) => {
            context.reported(Judge, &arguments.reports, || context.judge(&arguments))
        }
        Command::Grade(arguments) => context.grade(&arguments),
        Command::Hack(arguments) => context.hack(&arguments),
        Command::Harden(arguments) => context.harden(&arguments),
        Command::Check(arguments) => context.check(&arguments),
        Command::Export(arguments) => context.export(&arguments),
        #[cfg(feature = "server")]
        Command::Serve(arguments) => super::serving::serve(&session, console, arguments),
        #[cfg(feature = "server")]
        Command::Worker(arguments) => super::serving::work(&session, console, &arguments),
        Command::List => context.list(),
        Command::New(arguments) => context.start(&arguments),
        Command::Doctor(machine) => context.doctor(&machine),
        Command::Clean => context.clean(),
    };
    if let Some(trouble) = session.cache.take_trouble() {
        console.tell(&trouble);
    }
    severity
}

pub(super) struct Context<'a> {
    pub(super) session: &'a Session,
    pub(super) console: &'a Console,
}

impl Context<'_> {
    fn reported(
        &self,
        command: report::Command,
        reports: &Reports,
        run: impl FnOnce() -> Result<Report>,
    ) -> Result<Severity> {
        self.reported_also_to(Vec::new(), command, reports, run)
    }

    /// An error is reported too, so that no program takes an earlier run's file for this one's.
    pub(super) fn reported_also_to(
        &self,
        mut files: Vec<Destination>,
        command: report::Command,
        reports: &Reports,
        run: impl FnOnce() -> Result<Report>,
    ) -> Result<Severity> {
        for path in &reports.paths {
            files.push(Destination::new(path)?);
        }
        let report = run().unwrap_or_else(|error| Report::stopped(command, error));
        self.console.report(&report, &files)
    }

    fn verify(&self, arguments: &arguments::Verify) -> Result<Report> {
        let found = self.session.workspace.select(&arguments.problems)?;
        if arguments.problems.is_empty() && matches!(found[..], [Found::Bundled(_), ..]) {
            self.console
                .note("There is no workspace here, so these are the bundled problems.");
        }
        let extent = match arguments.all_cases {
            true => Extent::AllCases,
            false => Extent::PastWrongAnswers,
        };
        self.each_problem(
            Verify,
            &found,
            &arguments.machine,
            &arguments.limits,
            |harness, problem| verify::verify(harness, problem, extent, arguments.strict),
        )
    }

    fn regenerate(&self, arguments: &arguments::Gen) -> Result<Report> {
        let found = self.session.workspace.select(&arguments.problems)?;
        let work = |harness: &Harness, problem: &Problem| {
            regenerate::regenerate(harness, problem, arguments.check)
        };
        self.each_problem(
            Gen,
            &found,
            &arguments.machine,
            &ExactLimits::default(),
            work,
        )
    }

    /// A problem that cannot be read is reported, and does not stop the others.
    fn each_problem(
        &self,
        command: report::Command,
        found: &[Found],
        machine: &Machine,
        limits: &ExactLimits,
        work: impl for<'h> Fn(&'h Harness<'h>, &'h Problem) -> Outcome + Sync,
    ) -> Result<Report> {
        let loaded: Vec<_> = found
            .iter()
            .map(|found| (found, self.session.load(found)))
            .collect();
        let sandbox = self
            .session
            .sandbox_for(machine, loaded.iter().flat_map(|(_, problem)| problem))?;
        self.session.run(sandbox, machine, limits, |harness| {
            let outcomes = parallel::map(&loaded, |(found, problem)| match problem {
                Ok(problem) => work(harness, problem),
                Err(error) => Outcome::unreadable(found.name(), error.clone()),
            });
            Report::new(command, harness.sandbox.mode().name(), outcomes)
        })
    }

    fn judge(&self, arguments: &arguments::Judge) -> Result<Report> {
        let problem = self.problem_with(&arguments.problem, &arguments.checker)?;
        let language = self.session.language(arguments.language.as_deref())?;
        let guidance = Guidance {
            languages: &self.session.workspace.languages,
            language,
            entry: None,
            problem_names: &problem.names(),
        };
        let source = problem.read_program(&arguments.source, guidance)?;
        let extent = if arguments.all_cases {
            Extent::AllCases
        } else {
            Extent::FirstFailure
        };
        let sandbox = self.session.sandbox_for(&arguments.machine, [&problem])?;
        let mode = sandbox.mode().name();
        let outcome =
            self.session
                .run(sandbox, &arguments.machine, &arguments.limits, |harness| {
                    submit::judge(harness, &problem, source, extent)
                })?;
        Ok(Report::new(Judge, mode, vec![outcome?]))
    }

    fn check(&self, arguments: &arguments::Check) -> Result<Severity> {
        let problem = self.problem_with(&arguments.problem, &arguments.checker)?;
        let is_piped = |path: &Path| path == Path::new("-");
        if is_piped(&arguments.input) && is_piped(&arguments.output) {
            let error =
                Diagnostic::bad_input("the input and the output cannot both be standard input");
            return Err(error.help("put one of them in a file"));
        }
        let read = |path: &Path, form| match is_piped(path) {
            true => Content::from_stream(std::io::stdin(), form)
                .map_err(|error| Diagnostic::io("read", path, &error)),
            false => Content::load(path, form),
        };
        let input = (&*arguments.input, read(&arguments.input, Form::Lines)?);
        let is_strict = matches!(problem.checker, CheckerKind::Exact);
        let output = read(
            &arguments.output,
            if is_strict { Form::Raw } else { Form::Text },
        )?;
        let answer = arguments
            .answer
            .as_deref()
            .map(|path| Content::load(path, Form::Text))
            .transpose()?;

        let sandbox = self.session.sandbox_for(&arguments.machine, [&problem])?;
        let checked = self.session.run(
            sandbox,
            &arguments.machine,
            &ExactLimits::default(),
            |harness| submit::check(harness, &problem, input, answer, &output),
        )??;
        self.console
            .print(&checked, || report::text::checked(&checked))?;
        Ok(match checked.verdict {
            Verdict::Accepted => FINE,
            Verdict::JudgeError => Severity::HarnessError,
            _ => Severity::Failure,
        })
    }

    pub(super) fn problem_with(&self, wanted: &Path, choice: &CheckerChoice) -> Result<Problem> {
        let mut problem = self.session.problem(wanted)?;
        let Some(name) = choice
            .checker
            .as_deref()
            .or(choice.tolerance.map(|_| Path::new("float")))
        else {
            return Ok(problem);
        };
        if problem.is_a_dialogue() {
            let error = Diagnostic::bad_input(format!(
                "{} can be judged only by its own program",
                problem.name
            ));
            return Err(error.help("leave out --checker and --tolerance"));
        }
        let built_in = CheckerKind::built_in(
            &text::name(name),
            choice.tolerance.unwrap_or(DEFAULT_TOLERANCE),
        );
        problem.checker = match built_in {
            Some(kind) => kind,
            None => {
                let help = "pass --checker with tokens, exact, float or the path of a source file";
                let path = folder::resolve(name).map_err(|error| error.help(help))?;
                CheckerKind::Programs(vec![Tool::on(None, path)])
            }
        };
        if choice.tolerance.is_some() && !matches!(problem.checker, CheckerKind::Float { .. }) {
            let error = Diagnostic::bad_input("only the float checker has a tolerance");
            return Err(error.help("leave out --checker or --tolerance"));
        }
        Ok(problem)
    }

    fn list(&self) -> Result<Severity> {
        let mut found = self.session.workspace.own_problems()?;
        let own: Vec<_> = found.iter().map(Found::name).collect();
        found.extend(
            Workspace::bundled_problems()
                .into_iter()
                .filter(|bundled| !own.contains(&bundled.name())),
        );
        let describe = |found: &Found| -> Result<_> {
            let problem = self.session.load(found)?;
            let pinned = problem
                .recipes
                .iter()
                .filter(|recipe| !recipe.commit)
                .count();
            Ok(Outcome {
                case_count: problem.list_cases()?.cases.len() + pinned,
                ..Outcome::new(&problem)
            })
        };
        let outcomes: Vec<_> = (found.iter())
            .map(|found| {
                describe(found).unwrap_or_else(|error| Outcome::unreadable(found.name(), error))
            })
            .collect();
        self.console.print(&json!({ "problems": outcomes }), || {
            report::text::list(&outcomes)
        })?;
        Ok(self.tell_all(outcomes.iter().flat_map(|outcome| &outcome.findings)))
    }

    fn start(&self, arguments: &arguments::New) -> Result<Severity> {
        let language = self.session.language(arguments.language.as_deref())?;
        let root = self
            .session
            .workspace
            .root
            .as_deref()
            .unwrap_or(Path::new("."));
        let (root, name) = (folder::resolve(root)?, &arguments.name);
        let sandbox = self.session.sandbox_for(&arguments.machine, [])?;
        let (started, outcome) = self.session.run(
            sandbox,
            &arguments.machine,
            &ExactLimits::default(),
            |harness| -> Result<_> {
                let started = scaffold::start(harness, &root, name, language)?;
                let problem = self.session.load(&Found::Folder(started.folder.clone()))?;
                Ok((started, regenerate::regenerate(harness, &problem, false)))
            },
        )??;
        let files: Vec<_> = started.files.iter().map(|file| text::path(file)).collect();
        self.console.print(
            &json!({ "name": name, "files": files, "case_count": outcome.case_count }),
            || {
                let cases = text::count(outcome.case_count, "case");
                let next = format!(
                    "Make it your own, then run `juror gen {name}` and `juror verify {name}`."
                );
                format!(
                    "Started {name}, with {cases}:\n  {}\n{next}\n",
                    files.join("\n  ")
                )
            },
        )?;
        Ok(self.tell_all(&outcome.findings))
    }

    fn export(&self, arguments: &arguments::Export) -> Result<Severity> {
        let problem = self.session.problem(&arguments.problem)?;
        let version = match arguments.to {
            ExportFormat::Kattis => export::Version::Current,
            ExportFormat::KattisLegacy => export::Version::Legacy,
        };
        let sandbox = self.session.sandbox_for(&arguments.machine, [&problem])?;
        let exported =
            (self.session).run(sandbox, &arguments.machine, &arguments.limits, |harness| {
                export::export(harness, &problem, version, arguments.output.as_deref())
            })??;
        self.console.print(&exported, || {
            let (cases, solutions) = (
                text::count(exported.case_count, "case"),
                text::count(exported.solution_count, "solution"),
            );
            format!(
                "Wrote {} ({}), with {cases} and {solutions}.\n",
                exported.package, exported.format
            )
        })?;
        Ok(self.tell_all(&exported.findings))
    }

    fn doctor(&self, machine: &Machine) -> Result<Severity> {
        let (sandbox, refusal) = match self.session.sandbox(machine) {
            Ok(sandbox) => (sandbox, None),
            Err(refusal) => (
                Sandbox::unconfined(self.session.cache.session()),
                Some(refusal),
            ),
        };
        let diagnosis = self
            .session
            .run(sandbox, machine, &ExactLimits::default(), |harness| {
                doctor::diagnose(harness, refusal)
            })?;
        self.console
            .print(&diagnosis, || report::text::doctor(&diagnosis))?;
        Ok(self.tell_all(&diagnosis.findings))
    }

    fn clean(&self) -> Result<Severity> {
        let cache = &self.session.cache;
        let (freed, folder) = (cache.shrink_to(0), text::path(cache.folder()));
        self.console
            .print(&json!({ "cache": folder, "freed_bytes": freed }), || {
                format!("Freed {} in {folder}.\n", Size(freed))
            })?;
        Ok(FINE)
    }

    /// Returns the gravest.
    pub(super) fn tell_all<'a>(
        &self,
        findings: impl IntoIterator<Item = &'a Diagnostic>,
    ) -> Severity {
        let told = findings
            .into_iter()
            .inspect(|finding| self.console.tell(finding));
        told.map(|finding| finding.severity).max().unwrap_or(FINE)
    }
}
