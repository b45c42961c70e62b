//! Programs whose standard output is what is wanted of them.

use std::path::Path;

use crate::judge::check::Checker;
use crate::problem::{Problem, Protocol, Setup};
use crate::program::runner::Harness;
use crate::program::{Guidance, Program};
use crate::sandbox::{Execution, Role, Run};
use crate::support::content::{self, Content, Form};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};
use crate::support::limits::Limits;
use crate::support::text;
use crate::support::verdict::Verdict;

/// A generator, or a solution that writes answers.
pub struct Writer<'h> {
    pub program: Program<'h>,
    limits: Limits,
    answer: Answer<'h>,
}

enum Answer<'h> {
    Output,
    /// A Kattis interactor, or a checker of several passes, has no use for what a solution prints.
    Empty,
    /// What this testlib interactor writes while it talks to the solution.
    Log(Checker<'h>),
}

/// Whether the answer to every input is an empty file.
pub fn has_empty_answers(problem: &Problem) -> bool {
    let is_logged = problem
        .interactor
        .as_ref()
        .is_some_and(|tool| tool.protocol == Protocol::Testlib);
    problem.is_a_dialogue() && !is_logged
}

impl<'h> Writer<'h> {
    pub fn generator(harness: &'h Harness<'h>, problem: &Problem, path: &Path) -> Result<Self> {
        Ok(Self {
            program: problem.build_tool(harness, path)?,
            limits: harness.scaled(problem.limits.generator),
            answer: Answer::Output,
        })
    }

    pub fn solution(harness: &'h Harness<'h>, problem: &Problem, path: &Path) -> Result<Self> {
        let source = problem.read_program(path, Guidance::none(harness.languages))?;
        let source = problem.admit(&source, harness.languages).map_err(|why| {
            Diagnostic::bad_input(why)
                .file(path)
                .help("take another solution as the reference")
        })?;
        Ok(Self {
            program: Program::build_needed(
                harness,
                source,
                Role::Submission,
                problem.limits.compiler,
            )?,
            limits: harness.scaled(problem.limits.generator),
            answer: match problem.interactor {
                _ if has_empty_answers(problem) => Answer::Empty,
                Some(_) => Answer::Log(Checker::build(harness, problem)?),
                None => Answer::Output,
            },
        })
    }

    /// Covers everything but the input, the arguments and the setup.
    pub fn key(&self) -> Digest {
        let mut key = Key::new("written");
        match &self.answer {
            Answer::Output => &mut key,
            Answer::Empty => key.part("empty"),
            Answer::Log(interactor) => key.part(interactor.key()),
        };
        key.part(self.program.key).setting(&self.limits).finish()
    }

    /// `case` names the input in an error. It is on standard output, or else in `file`.
    pub fn input(&self, case: &str, arguments: &[String], file: Option<&str>) -> Result<Content> {
        let nothing = Content::from_bytes(b"");
        let run = Run {
            arguments,
            ..Run::new(&nothing, self.limits)
        };
        let case = match arguments {
            [] => case.to_owned(),
            _ => format!("{case} (with `{}`)", text::inline(arguments.join(" "))),
        };
        self.program.seated(|seat| {
            let printed = self.output(&case, &seat.run(run)?, Form::Lines)?;
            let Some(name) = file else { return Ok(printed) };
            let written = seat.read(name)?.ok_or_else(|| {
                let message = format!(
                    "the generator wrote no file `{}` for {case}",
                    text::inline(name)
                );
                Diagnostic::harness(message)
                    .file(&self.program.source.path)
                    .help("correct the generator")
            })?;
            written.tidied(Form::Lines).map_err(content::unreadable)
        })
    }

    /// The answer for the first of `inputs`, and for as many of the rest as come cheaply.
    pub fn answers(
        &self,
        case: &str,
        inputs: &[&Content],
        setup: &Setup,
    ) -> Result<Vec<Result<Content>>> {
        let run = Run::new(inputs[0], self.limits);
        let nothing = Content::from_bytes(b"");
        let runs = match &self.answer {
            Answer::Empty => return Ok(vec![Ok(nothing); inputs.len()]),
            Answer::Output if setup.is_plain() => self.program.run_series(run, &inputs[1..])?,
            Answer::Output => vec![setup.run(&self.program, run)?],
            Answer::Log(interactor) => {
                let heard = interactor.hear_out(&self.program, run, (&nothing, setup), 1)?;
                if let Some(ruling) = heard
                    .result
                    .ok()
                    .filter(|ruling| ruling.verdict != Verdict::Accepted)
                {
                    let path = &self.program.source.path;
                    let message =
                        format!("{} failed on {case}: {}", text::path(path), ruling.message);
                    let error = Diagnostic::harness(message).file(path);
                    return Ok(vec![Err(
                        error.help("correct the program, or the interactor")
                    )]);
                }
                vec![Execution {
                    stdout: heard.log,
                    ..heard.execution
                }]
            }
        };
        Ok(runs
            .iter()
            .map(|run| self.output(case, run, Form::Text))
            .collect())
    }

    /// What the program wrote, as it would be read back from a file in `form`.
    fn output(&self, case: &str, execution: &Execution, form: Form) -> Result<Content> {
        let Some(breach) = self.program.breach(execution, &self.limits, &[0]) else {
            return execution.stdout.tidied(form).map_err(content::unreadable);
        };
        let help = if breach.is_crash() {
            "correct the program, or what it is given"
        } else {
            "correct the program, or raise [limits.generator] in problem.toml"
        };
        Err(self
            .program
            .fault(&format!("failed on {case}"), &breach, execution)
            .help(help))
    }
}
