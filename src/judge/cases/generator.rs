//! Running generators to make inputs, and reference solutions to make answers.

use std::path::Path;
use std::time::Duration;

use super::generated_cache::GeneratedCache;
use crate::judge::check::Checker;
use crate::problem::{CaseSetup, Problem, Protocol};
use crate::program::runner::Runner;
use crate::program::{self, Program, SourceOptions};
use crate::sandbox::{Execution, Role, Run};
use crate::support::content::{self, Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result, Severity};
use crate::support::digest::{Digest, Key};
use crate::support::limits::Limits;
use crate::support::text;
use crate::support::verdict::Verdict;

/// A generator, or a solution that writes answers.
pub struct Generator {
    pub program: Program,
    limits: Limits,
    answer: AnswerSource,
    /// Whether the output is kept byte for byte.
    keeps_bytes: bool,
}

/// Why a solution gave no answer.
#[derive(Clone)]
pub struct Unanswered {
    pub error: Diagnostic,
    /// Whether it ran out of time or memory, as a brute force does on a large input.
    pub is_over_a_limit: bool,
}

enum AnswerSource {
    Output,
    /// The answer is empty. A Kattis interactor or a multi-pass checker needs none.
    Empty,
    /// The answer is the file that this testlib interactor writes during the interaction.
    Log(Checker),
}

/// Whether the answer to every input is an empty file.
pub fn has_empty_answers(problem: &Problem) -> bool {
    let is_logged = problem
        .interactor
        .as_ref()
        .is_some_and(|tool| tool.protocol == Protocol::Testlib);
    problem.is_interactive_or_multi_pass() && !is_logged
}

impl Generator {
    pub fn for_inputs(runner: &Runner, problem: &Problem, path: &Path) -> Result<Self> {
        Ok(Self {
            program: problem.build_tool_with_data(runner, path)?,
            keeps_bytes: problem.policy.keeps_generated_bytes,
            limits: runner.scaled(problem.limits.generator),
            answer: AnswerSource::Output,
        })
    }

    pub fn for_answers(runner: &Runner, problem: &Problem, path: &Path) -> Result<Self> {
        // A package may answer its cases with a folder of scripts, which no submission could be.
        if program::has_scripts(path) && problem.policy.programs_see_their_folder {
            return Self::for_inputs(runner, problem, path);
        }
        let source = problem.read_program(path, SourceOptions::none(runner.languages()))?;
        let source = problem.admit(&source, runner.languages()).map_err(|why| {
            Diagnostic::bad_input(why)
                .file(path)
                .help("take another solution as the reference")
        })?;
        Ok(Self {
            program: Program::build_needed(
                runner,
                source,
                Role::Submission,
                problem.limits.compiler,
            )?,
            limits: runner.scaled(problem.limits.generator),
            keeps_bytes: problem.policy.keeps_generated_bytes,
            answer: match problem.interactor {
                _ if has_empty_answers(problem) => AnswerSource::Empty,
                Some(_) => AnswerSource::Log(Checker::build(runner, problem)?),
                None => AnswerSource::Output,
            },
        })
    }

    /// A digest of everything that affects the output, except the input, the arguments and the
    /// setup.
    pub fn key(&self) -> Digest {
        let mut key = Key::new("written");
        match &self.answer {
            AnswerSource::Output => &mut key,
            AnswerSource::Empty => key.part("empty"),
            AnswerSource::Log(interactor) => key.part(interactor.key()),
        };
        key.part(self.program.key)
            .value(&(self.limits, self.keeps_bytes))
            .finish()
    }

    /// Generates an input, which is read from `file` if given and otherwise from standard output.
    /// `case` names the input in errors.
    pub fn input(&self, case: &str, arguments: &[String], file: Option<&str>) -> Result<Content> {
        let (printed, mut written) =
            self.files(case, arguments, &Vec::from_iter(file.map(String::from)))?;
        let Some(name) = file else { return Ok(printed) };
        written.remove(0).ok_or_else(|| {
            let message = format!(
                "the generator wrote no file `{}` for {case}",
                text::inline(name)
            );
            Diagnostic::harness_error(message)
                .file(&self.program.source.path)
                .help("correct the generator")
        })
    }

    /// Runs the generator. Returns what it prints, and each of the files `names` if it wrote that.
    pub fn files(
        &self,
        case: &str,
        arguments: &[String],
        names: &[String],
    ) -> Result<(Content, Vec<Option<Content>>)> {
        let nothing = Content::from_bytes(b"");
        let run = Run {
            arguments,
            ..Run::new(&nothing, self.limits)
        };
        let case = match arguments {
            [] => case.to_owned(),
            _ => format!("{case} (with `{}`)", text::inline(arguments.join(" "))),
        };
        self.program.with_work_dir(|work_dir| {
            let printed = self.output(&case, &work_dir.run(run)?, ReadMode::Lines)?;
            let read = |name| {
                let written = work_dir.read(name)?;
                written
                    .map(|written| self.tidied(&written, ReadMode::Lines))
                    .transpose()
            };
            Ok((printed, names.iter().map(read).collect::<Result<_>>()?))
        })
    }

    /// The answer to one input, from `cache` if it is there.
    pub(super) fn cached_answer(
        &self,
        cache: &GeneratedCache,
        case: &str,
        input: &Content,
        setup: &CaseSetup,
    ) -> Result<Content> {
        let mut key = Key::new("answer");
        setup.add_to(key.part(input.digest()));
        // An accepted solution that fails is a failure of the problem, not a harness error.
        let answer = || {
            let answer = self.answers(case, &[input], setup)?.remove(0);
            answer.map_err(|Unanswered { error, .. }| Diagnostic {
                severity: Severity::Failure,
                ..error
            })
        };
        cache.recall_or(key.finish(), answer)
    }

    /// The answers for the first of `inputs`, and for any that follow in the same series of runs.
    pub fn answers(
        &self,
        case: &str,
        inputs: &[&Content],
        setup: &CaseSetup,
    ) -> Result<Vec<Result<Content, Unanswered>>> {
        let run = Run::new(inputs[0], self.limits);
        let nothing = Content::from_bytes(b"");
        let runs = match &self.answer {
            AnswerSource::Empty => return Ok(vec![Ok(nothing); inputs.len()]),
            AnswerSource::Output if setup.is_plain() => {
                self.program.run_series(run, &inputs[1..])?
            }
            AnswerSource::Output => vec![setup.run(&self.program, run)?],
            AnswerSource::Log(interactor) => {
                let interaction = interactor.interact(&self.program, run, &nothing, setup, 1)?;
                if let Some(checker_result) = interaction
                    .result
                    .ok()
                    .filter(|checker_result| checker_result.verdict != Verdict::Accepted)
                {
                    let path = &self.program.source.path;
                    let message = format!(
                        "{} failed on {case}: {}",
                        text::path(path),
                        checker_result.message
                    );
                    let error = Diagnostic::harness_error(message).file(path);
                    return Ok(vec![Err(Unanswered {
                        error: error.help("correct the program, or the interactor"),
                        is_over_a_limit: false,
                    })]);
                }
                vec![Execution {
                    stdout: interaction.log,
                    ..interaction.execution
                }]
            }
        };
        let answer = |run| {
            self.output(case, run, ReadMode::Text).map_err(|error| {
                let failure = self.program.run_failure(run, &self.limits, &[0]);
                let is_over_a_limit = failure.is_some_and(|failure| !failure.is_crash());
                Unanswered {
                    error,
                    is_over_a_limit,
                }
            })
        };
        Ok(runs.iter().map(answer).collect())
    }

    /// Gives each run at most this much CPU time.
    pub fn shorten_time_limit(&mut self, time: Duration) {
        self.limits.time = self.limits.time.min(time);
    }

    fn tidied(&self, content: &Content, mode: ReadMode) -> Result<Content> {
        if self.keeps_bytes {
            return Ok(content.clone());
        }
        content.tidied(mode).map_err(content::unreadable)
    }

    /// The program's output, normalised as if it were read from a file in `mode`.
    fn output(&self, case: &str, execution: &Execution, mode: ReadMode) -> Result<Content> {
        let Some(run_failure) = self.program.run_failure(execution, &self.limits, &[0]) else {
            return self.tidied(&execution.stdout, mode);
        };
        let help = if run_failure.is_crash() {
            "correct the program, or what it is given"
        } else {
            "correct the program, or raise [limits.generator] in problem.toml"
        };
        Err(self
            .program
            .fault(&format!("failed on {case}"), &run_failure, execution)
            .help(help))
    }
}
