//! Running a checker program or an interactor. docs/problem-format.md has the two protocols.

use std::time::Duration;

use super::result::{self, FEEDBACK};
use super::{ACCEPT, CheckerInput, CheckerResult};
use crate::problem::{Problem, Protocol, Scoring, Tool};
use crate::program::runner::Runner;
use crate::program::{Program, WorkDir};
use crate::sandbox::{Execution, Run};
use crate::support::cache::Table;
use crate::support::diagnostic::Result;
use crate::support::digest::{Digest, Key};
use crate::support::limits::Limits;
use crate::support::verdict::Verdict;

const INPUT: &str = "case/input";
const ANSWER: &str = "case/answer";
pub const OUTPUT: &str = "case/output";

pub struct ExternalChecker {
    pub key: Digest,
    pub(super) program: Program,
    pub(super) protocol: Protocol,
    pub(super) limits: Limits,
    /// "checker" or "interactor".
    pub(super) role: &'static str,
    pub(super) reads_scores: bool,
    pub(super) output_is_private: bool,
    pub(super) forbids_score_on_rejection: bool,
    /// Phrases that the problem expects in some message. They are kept when a long message is cut.
    pub(super) expected_phrases: Vec<String>,
    /// How long an interactor may keep the program waiting without doing any work.
    pub(super) idle_time: Duration,
    /// Whether the files are passed as descriptors. That is quicker, but a program that starts
    /// another may not pass them on.
    takes_descriptors: bool,
    checker_results: Table<CheckerResult>,
}

impl ExternalChecker {
    pub fn build(runner: &Runner, problem: &Problem, tool: &Tool) -> Result<Self> {
        let program = problem.build_tool(runner, &tool.path)?;
        let limits = runner.scaled(problem.limits.checker);
        let reads_scores = matches!(problem.scoring, Scoring::Tree(_) | Scoring::Cases(_));
        let takes_descriptors = tool.protocol == Protocol::Kattis
            && problem.policy.checker_takes_descriptors
            && !problem.is_interactive_or_multi_pass()
            && !program.source.is_scripted();
        let output_is_private =
            tool.protocol == Protocol::Kattis && problem.policy.checker_output_is_private;
        let forbids_score_on_rejection = problem.policy.forbids_score_on_rejection;
        let expected_phrases = problem.expected_phrases();
        let idle_time = problem.limits.interactor_idle_time.unwrap_or(limits.time);
        let is_interactor = problem
            .interactor
            .as_ref()
            .is_some_and(|interactor| interactor.path == tool.path);
        let mut key = Key::new("checker");
        key.part(program.key).value(&(
            limits,
            tool.protocol,
            reads_scores,
            output_is_private,
            forbids_score_on_rejection,
            &expected_phrases,
            idle_time,
            takes_descriptors,
            problem.passes,
        ));
        Ok(Self {
            key: key.finish(),
            checker_results: runner.results(&mut key),
            program,
            protocol: tool.protocol,
            limits,
            role: if is_interactor {
                "interactor"
            } else {
                "checker"
            },
            reads_scores,
            output_is_private,
            forbids_score_on_rejection,
            expected_phrases,
            idle_time,
            takes_descriptors,
        })
    }

    pub fn check(&self, checker_input: CheckerInput) -> Result<CheckerResult> {
        let mut key = Key::new("ruling");
        for content in [
            checker_input.input,
            checker_input.answer,
            checker_input.output,
        ] {
            key.part(content.digest());
        }
        let key = key.value(&checker_input.arguments).finish();
        if let Some(checker_result) = self.checker_results.get(key) {
            return Ok(checker_result);
        }
        let checker_result = self.check_uncached(&[checker_input])?.remove(0);
        if checker_result.verdict != Verdict::JudgeError {
            self.checker_results.insert(key, checker_result.clone());
        }
        Ok(checker_result)
    }

    /// Checks the first of `checker_inputs`, and any that follow in the same series of runs.
    /// Nothing is cached.
    pub fn check_uncached(&self, checker_inputs: &[CheckerInput]) -> Result<Vec<CheckerResult>> {
        if !self.takes_descriptors {
            return self
                .program
                .with_work_dir(|work_dir| Ok(vec![self.check_in(work_dir, checker_inputs[0])?]));
        }
        let inputs = Vec::from_iter(checker_inputs.iter().map(|checker_input| {
            vec![
                checker_input.output,
                checker_input.input,
                checker_input.answer,
            ]
        }));
        let run = Run {
            arguments: &["/dev/fd/3", "/dev/fd/4", "./"].map(String::from),
            files: &inputs[0][1..],
            success_exit: ACCEPT,
            ..Run::new(inputs[0][0], self.limits)
        };
        self.program.with_work_dir(|work_dir| {
            let executions = work_dir.run_series(run, &inputs[1..])?;
            // A series ends when a run leaves a file, so only the last run can have left feedback.
            let checker_result = |(index, execution): (usize, &Execution)| {
                let feedback = (index + 1 == executions.len()).then_some((&*work_dir, ""));
                result::of(self, execution, feedback)
            };
            executions.iter().enumerate().map(checker_result).collect()
        })
    }

    /// Runs the checker once, in a folder that may hold the feedback of earlier passes.
    pub(super) fn check_in(
        &self,
        work_dir: &mut WorkDir,
        checker_input: CheckerInput,
    ) -> Result<CheckerResult> {
        let arguments = self.lay_out(work_dir, checker_input)?;
        if self.protocol == Protocol::Testlib {
            work_dir.put(OUTPUT, checker_input.output)?;
        }
        let execution = work_dir.run(Run {
            arguments: &arguments,
            ..Run::new(checker_input.output, self.limits)
        })?;
        result::of(self, &execution, Some((work_dir, FEEDBACK)))
    }

    /// Puts the case's files in the working folder, and returns the checker's arguments.
    pub(super) fn lay_out(
        &self,
        work_dir: &WorkDir,
        checker_input: CheckerInput,
    ) -> Result<Vec<String>> {
        work_dir.put(INPUT, checker_input.input)?;
        work_dir.put(ANSWER, checker_input.answer)?;
        let names = match self.protocol {
            Protocol::Kattis => {
                work_dir.make_folder(FEEDBACK)?;
                [INPUT, ANSWER, FEEDBACK]
            }
            Protocol::Testlib => [INPUT, OUTPUT, ANSWER],
        };
        let paths = names.into_iter().map(|name| work_dir.path_of(name));
        Ok(paths
            .chain(checker_input.arguments.iter().cloned())
            .collect())
    }
}
