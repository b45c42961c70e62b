//! Loading the problems that a command names.

use std::path::Path;

use super::arguments::{CheckerArgs, LimitArgs, RunArgs};
use super::context::Context;
use crate::judge::outcome::ProblemOutcome;
use crate::problem::{CheckerKind, DEFAULT_TOLERANCE, Problem, ProblemSource, Tool};
use crate::program::runner::Runner;
use crate::report::{Report, ReportCommand};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::{folder, parallel, text};

impl Context<'_> {
    /// Loads the problem that the user named, and applies `--checker` and `--tolerance`.
    pub(super) fn problem_with(&self, wanted: &Path, choice: &CheckerArgs) -> Result<Problem> {
        let mut problem = self.workspace.problem(wanted)?;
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
