//! The `judge` and `check` commands, and the choice of a checker.

use std::path::Path;

use super::arguments::{self, CheckerArgs, LimitArgs};
use super::context::Context;
use crate::commands::{check, judge};
use crate::judge::StopPolicy;
use crate::problem::{CheckerKind, DEFAULT_TOLERANCE, Problem, Tool};
use crate::report::{self, Report, ReportCommand};
use crate::support::content::{Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::verdict::Verdict;
use crate::support::{folder, text};

impl Context<'_> {
    pub(super) fn judge(&self, arguments: &arguments::JudgeArgs) -> Result<Severity> {
        self.report(ReportCommand::Judge, Vec::new(), &arguments.reports, || {
            let problem = self.problem_with(&arguments.problem, &arguments.checker)?;
            let source = self.workspace.submission(
                &problem,
                &arguments.source,
                arguments.language.as_deref(),
            )?;
            let stop_policy = StopPolicy::FirstFailure.or_all(arguments.all_cases);
            self.run(
                &arguments.machine,
                &arguments.limits,
                problem.secrets(),
                |runner| {
                    let outcome = judge::judge(runner, &problem, source, stop_policy)?;
                    Ok(Report::new(ReportCommand::Judge, runner, vec![outcome]))
                },
            )
        })
    }

    pub(super) fn check(&self, arguments: &arguments::CheckArgs) -> Result<Severity> {
        let problem = self.problem_with(&arguments.problem, &arguments.checker)?;
        let is_piped = |path: &Path| path == Path::new("-");
        if is_piped(&arguments.input) && is_piped(&arguments.output) {
            let error =
                Diagnostic::bad_input("the input and the output cannot both be standard input");
            return Err(error.help("put one of them in a file"));
        }
        let read = |path: &Path, form| {
            if is_piped(path) {
                Content::from_stream(std::io::stdin(), form)
                    .map_err(|error| Diagnostic::io("read", path, &error))
            } else {
                Content::load(path, form)
            }
        };
        let input = (&*arguments.input, read(&arguments.input, ReadMode::Given)?);
        // Byte for byte, as `judge` takes what a program prints.
        let output = read(&arguments.output, ReadMode::Raw)?;
        let answer = arguments
            .answer
            .as_deref()
            .map(|path| Content::load(path, ReadMode::Given))
            .transpose()?;

        let checked = self.run(
            &arguments.machine,
            &LimitArgs::default(),
            problem.secrets(),
            |runner| check::check(runner, &problem, input, answer, &output),
        );
        self.conclude(
            &checked,
            &[],
            report::text::checked,
            |checked| match checked.verdict {
                Verdict::Accepted => Severity::FINE,
                Verdict::JudgeError => Severity::HarnessError,
                _ => Severity::Failure,
            },
        )
    }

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
}
