//! `juror run`: build a program, and run it on an input of one's own.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{LimitArgs, RunArgs, SourceArgs};
use super::context::Context;
use crate::commands::run::{self, RunOutcome};
use crate::problem::{CaseSource, Problem};
use crate::program::runner::Event;
use crate::report::{self, json::CommandDocument};
use crate::support::content::{Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::verdict::Verdict;

#[derive(Args)]
pub struct RunOnceArgs {
    /// A source file, or a folder of them
    pub source: PathBuf,
    /// The input file, or - for what is typed or piped
    #[arg(default_value = "-")]
    pub input: PathBuf,
    #[command(flatten)]
    pub building: SourceArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub run_options: RunArgs,
}

impl Context<'_> {
    pub(super) fn run_once(&self, arguments: &RunOnceArgs) -> Result<Severity> {
        let problem = Problem::new(String::new(), CaseSource::InMemory(Vec::new()));
        let source = self.submission(&problem, &arguments.source, &arguments.building)?;
        let outcome = self.run(
            &arguments.run_options,
            &arguments.limits,
            Vec::new(),
            |runner| {
                run::run(runner, &problem, source, || {
                    runner.notify(Event::Waiting);
                    self.read_input(&arguments.input)
                })
            },
        )?;
        let severity = match outcome.verdict {
            Verdict::Accepted => Severity::FINE,
            Verdict::JudgeError => Severity::HarnessError,
            _ => Severity::Failure,
        };
        self.show_run(&outcome, severity).map(|()| severity)
    }

    fn read_input(&self, path: &Path) -> Result<Content> {
        if path != Path::new("-") {
            return Content::load(path, ReadMode::Given);
        }
        if io::stdin().is_terminal() {
            self.console
                .note("Type the input, then press Ctrl-D on an empty line.");
        }
        Content::from_stream(io::stdin(), ReadMode::Given)
            .map_err(|error| Diagnostic::io("read", path, &error))
    }

    fn show_run(&self, outcome: &RunOutcome, severity: Severity) -> Result<()> {
        let console = self.console;
        if console.prints_json() {
            return console.print(
                &CommandDocument::new(console.command, severity, Ok(outcome)),
                String::new,
            );
        }
        console.pass_on(io::stdout(), &outcome.stdout)?;
        console.pass_on(io::stderr(), &outcome.stderr)?;
        console.print_aside(&report::text::ran(outcome));
        Ok(())
    }
}
