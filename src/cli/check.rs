//! `juror check`: check one output.

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{CheckerArgs, LimitArgs, PROBLEM_HELP, RunArgs};
use super::context::Context;
use crate::commands::check;
use crate::report;
use crate::support::content::{Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::verdict::Verdict;

#[derive(Args)]
pub struct CheckArgs {
    #[arg(help = PROBLEM_HELP)]
    pub problem: PathBuf,
    /// The input file, or - for standard input
    pub input: PathBuf,
    /// The output to check, or - for standard input
    pub output: PathBuf,
    /// A file with a right output [default: the answer of the case with this input, or else the
    /// reference solution's]
    #[arg(long, value_name = "FILE")]
    pub answer: Option<PathBuf>,
    #[command(flatten)]
    pub checker: CheckerArgs,
    #[command(flatten)]
    pub run_options: RunArgs,
}

impl Context<'_> {
    pub(super) fn check(&self, arguments: &CheckArgs) -> Result<Severity> {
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
        let input = read(&arguments.input, ReadMode::Given)?;
        // Byte for byte, as `judge` takes what a program prints.
        let output = read(&arguments.output, ReadMode::Raw)?;
        let answer = arguments
            .answer
            .as_deref()
            .map(|path| Content::load(path, ReadMode::Given))
            .transpose()?;

        let checked = self.run(
            &arguments.run_options,
            &LimitArgs::default(),
            problem.secrets(),
            |runner| check::check(runner, &problem, &arguments.input, input, answer, &output),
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
}
