//! Loading the problems and the submission that a command names.

use std::path::Path;

use super::arguments::{CheckerArgs, LimitArgs, RunArgs, SourceArgs};
use super::context::Context;
use crate::judge::outcome::ProblemOutcome;
use crate::problem::{CheckerKind, DEFAULT_TOLERANCE, Problem, ProblemSource, Tool};
use crate::program::Source;
use crate::program::language::UnsetMemory;
use crate::program::runner::Runner;
use crate::report::{Report, ReportCommand};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{folder, parallel, text};

impl Context<'_> {
    /// Loads the problem that the user named, and applies `--checker` and `--tolerance`.
    pub(super) fn problem_with(&self, wanted: &Path, choice: &CheckerArgs) -> Result<Problem> {
        let problem = self.workspace.problem(wanted)?;
        self.warn_of_ignored_languages([&*problem.folder, &problem.boundary]);
        self.with_checker(problem, choice)
    }

    /// Warns of a `languages.toml` in these folders. The current folder has had its own warning.
    pub(super) fn warn_of_ignored_languages<'a>(
        &self,
        folders: impl IntoIterator<Item = &'a Path>,
    ) {
        let current = std::env::current_dir().ok();
        let others = folders.into_iter().filter(|folder| {
            folder
                .canonicalize()
                .is_ok_and(|folder| Some(folder) != current)
        });
        self.console
            .print_diagnostics(&self.workspace.ignored_languages(others));
    }

    /// Reads a submission. With `debug`, it is for its language's debug build.
    pub(super) fn submission(
        &self,
        problem: &Problem,
        path: &Path,
        choice: &SourceArgs,
    ) -> Result<Source> {
        self.warn_of_ignored_languages(path.parent().into_iter().chain([path]));
        let source = self
            .workspace
            .submission(problem, path, choice.language.as_deref())?;
        if !choice.debug {
            return Ok(source);
        }
        Ok(source
            .with_checks(&self.workspace.languages, UnsetMemory::Garbage)
            .unwrap_or_else(|| {
                self.console.note(&format!(
                    "{} has no debug build, so the program runs as usual.",
                    source.language.name
                ));
                source
            }))
    }

    pub(super) fn with_checker(
        &self,
        mut problem: Problem,
        choice: &CheckerArgs,
    ) -> Result<Problem> {
        let Some(name) = choice
            .checker
            .as_deref()
            .or(choice.tolerance.map(|_| Path::new("float")))
        else {
            return Ok(problem);
        };
        if problem.is_interactive_or_multi_pass() {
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
        problem.is_checker_chosen = true;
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

    /// Loads each problem and runs `work` on them in parallel. A problem that cannot be read is
    /// reported, and does not stop the others.
    pub(super) fn each_problem(
        &self,
        command: ReportCommand,
        found: &[ProblemSource],
        run_options: &RunArgs,
        limits: &LimitArgs,
        work: impl Fn(&Runner, &Problem) -> ProblemOutcome + Sync,
    ) -> Result<Report> {
        let loaded = Vec::from_iter(
            found
                .iter()
                .map(|found| (found, self.workspace.load(found))),
        );
        let problems = loaded.iter().flat_map(|(_, problem)| problem);
        let folders = problems
            .clone()
            .flat_map(|problem| [&*problem.folder, &problem.boundary]);
        self.warn_of_ignored_languages(folders);
        self.run(
            run_options,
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
}
