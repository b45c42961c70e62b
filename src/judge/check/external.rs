//! Running a problem's own checker or interactor. docs/problem-format.md has the two protocols.

use std::time::Duration;

use super::result::{self, FEEDBACK};
use super::{ACCEPT, Question, Ruling};
use crate::problem::{Problem, Protocol, Scoring, Tool};
use crate::program::runner::Harness;
use crate::program::{Program, Seat};
use crate::sandbox::{Execution, Run};
use crate::support::cache::Table;
use crate::support::diagnostic::Result;
use crate::support::digest::{Digest, Key};
use crate::support::limits::Limits;
use crate::support::verdict::Verdict;

const INPUT: &str = "case/input";
const ANSWER: &str = "case/answer";
pub const OUTPUT: &str = "case/output";

pub struct External<'h> {
    pub key: Digest,
    pub(super) program: Program<'h>,
    pub(super) protocol: Protocol,
    pub(super) limits: Limits,
    /// "checker" or "interactor".
    pub(super) role: &'static str,
    pub(super) reads_scores: bool,
    pub(super) is_in_kattis_package: bool,
    /// Words that the problem expects in some message. They are kept when a long one is cut.
    pub(super) expected_phrases: Vec<String>,
    /// How long it may keep a program waiting without working, as an interactor.
    pub(super) idle_time: Duration,
    /// Descriptors are quicker than files, but a program that starts another may not pass them on.
    takes_descriptors: bool,
    rulings: Table<'h, Ruling>,
}

impl<'h> External<'h> {
    pub fn build(harness: &'h Harness<'h>, problem: &Problem, tool: &Tool) -> Result<Self> {
        let program = problem.build_tool(harness, &tool.path)?;
        let limits = harness.scaled(problem.limits.checker);
        let reads_scores = matches!(problem.scoring, Scoring::Tree(_) | Scoring::Cases(_));
        let takes_descriptors = tool.protocol == Protocol::Kattis
            && problem.package.is_none()
            && !problem.is_a_dialogue()
            && !program.source.is_scripted();
        let is_in_kattis_package = tool.protocol == Protocol::Kattis && problem.package.is_some();
        let expected_phrases = problem.expected_phrases();
        let idle_time = problem.limits.interactor_idle_time.unwrap_or(limits.time);
        let is_interactor = problem
            .interactor
            .as_ref()
            .is_some_and(|own| own.path == tool.path);
        let mut key = Key::new("checker");
        key.part(program.key).setting(&(
            limits,
            tool.protocol,
            reads_scores,
            is_in_kattis_package,
            &expected_phrases,
            idle_time,
            takes_descriptors,
            problem.passes,
        ));
        Ok(Self {
            key: key.finish(),
            rulings: harness.results(&mut key),
            program,
            protocol: tool.protocol,
            limits,
            role: if is_interactor {
                "interactor"
            } else {
                "checker"
            },
            reads_scores,
            is_in_kattis_package,
            expected_phrases,
            idle_time,
            takes_descriptors,
        })
    }

    pub fn check(&self, question: Question) -> Result<Ruling> {
        let mut key = Key::new("ruling");
        for content in [question.input, question.answer, question.output] {
            key.part(content.digest());
        }
        let key = key.setting(&question.arguments).finish();
        if let Some(ruling) = self.rulings.get(key) {
            return Ok(ruling);
        }
        let ruling = self.ask(&[question])?.remove(0);
        if ruling.verdict != Verdict::JudgeError {
            self.rulings.insert(key, ruling.clone());
        }
        Ok(ruling)
    }

    /// Rulings on the first of `questions`, and on as many of the rest as come cheaply.
    pub fn ask(&self, questions: &[Question]) -> Result<Vec<Ruling>> {
        if !self.takes_descriptors {
            return self
                .program
                .seated(|seat| Ok(vec![self.rule(seat, questions[0])?]));
        }
        let inputs = Vec::from_iter(
            questions
                .iter()
                .map(|own| vec![own.output, own.input, own.answer]),
        );
        let run = Run {
            arguments: &["/dev/fd/3", "/dev/fd/4", "./"].map(String::from),
            files: &inputs[0][1..],
            usual_exit: ACCEPT,
            ..Run::new(inputs[0][0], self.limits)
        };
        self.program.seated(|seat| {
            let executions = seat.run_series(run, &inputs[1..])?;
            // Only the last can have left any feedback.
            let ruling = |(place, execution): (usize, &Execution)| {
                let feedback = (place + 1 == executions.len()).then_some((&*seat, ""));
                result::of(self, execution, feedback)
            };
            executions.iter().enumerate().map(ruling).collect()
        })
    }

    /// One run, in a folder that may hold the feedback of earlier passes.
    pub(super) fn rule(&self, seat: &mut Seat, question: Question) -> Result<Ruling> {
        let arguments = self.lay_out(seat, question)?;
        if self.protocol == Protocol::Testlib {
            seat.put(OUTPUT, question.output)?;
        }
        let execution = seat.run(Run {
            arguments: &arguments,
            ..Run::new(question.output, self.limits)
        })?;
        result::of(self, &execution, Some((seat, FEEDBACK)))
    }

    /// Returns its arguments.
    pub(super) fn lay_out(&self, seat: &Seat, question: Question) -> Result<Vec<String>> {
        seat.put(INPUT, question.input)?;
        seat.put(ANSWER, question.answer)?;
        let names = match self.protocol {
            Protocol::Kattis => {
                seat.make_folder(FEEDBACK)?;
                [INPUT, ANSWER, FEEDBACK]
            }
            Protocol::Testlib => [INPUT, OUTPUT, ANSWER],
        };
        let paths = names.into_iter().map(|name| seat.path_of(name));
        Ok(paths.chain(question.arguments.iter().cloned()).collect())
    }
}
