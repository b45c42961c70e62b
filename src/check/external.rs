//! A problem's own checker, on the Kattis protocol:
//! `checker input answer feedback_folder/ < output`, exiting 42 to accept and 43 to reject.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rustix::fs::{Mode, OFlags};

use super::{ACCEPT, Question, REJECT, Ruling};
use crate::cache::Table;
use crate::content::{self, Content};
use crate::diagnostic::Result;
use crate::digest::{Digest, Key};
use crate::harness::Harness;
use crate::limits::Limits;
use crate::problem::Problem;
use crate::program::{Breach, Program};
use crate::sandbox::{Cell, Ending, Execution, Run};
use crate::text;
use crate::verdict::Verdict;

const MESSAGE_BYTES: u64 = 1000;

pub struct External<'h> {
    pub key: Digest,
    program: Program<'h>,
    limits: Limits,
    rulings: Table<'h, Ruling>,
}

impl<'h> External<'h> {
    pub fn build(harness: &'h Harness<'h>, problem: &Problem, path: &Path) -> Result<Self> {
        let program = problem.build_tool(harness, path)?;
        let limits = harness.scaled(problem.limits.checker);
        let mut key = Key::new("checker");
        key.part(program.key).setting(&limits);
        Ok(Self {
            key: key.finish(),
            rulings: harness.results(&mut key),
            program,
            limits,
        })
    }

    pub fn check(&self, input: &Content, answer: &Content, output: &Content) -> Result<Ruling> {
        let mut key = Key::new("ruling");
        let key = key
            .part(input.digest())
            .part(answer.digest())
            .part(output.digest())
            .finish();
        if let Some(ruling) = self.rulings.get(key) {
            return Ok(ruling);
        }
        let ruling = self
            .ask(&[Question {
                input,
                answer,
                output,
            }])?
            .remove(0);
        if ruling.verdict != Verdict::JudgeError {
            self.rulings.insert(key, ruling.clone());
        }
        Ok(ruling)
    }

    /// Rulings on the first of `questions`, and on as many of the rest as come cheaply.
    pub fn ask(&self, questions: &[Question]) -> Result<Vec<Ruling>> {
        let inputs: Vec<_> = questions
            .iter()
            .map(|own| vec![own.output, own.input, own.answer])
            .collect();
        let run = Run {
            arguments: &["/dev/fd/3", "/dev/fd/4", "./"].map(String::from),
            files: &inputs[0][1..],
            usual_exit: ACCEPT,
            ..Run::new(inputs[0][0], self.limits)
        };
        let (executions, mut feedback) =
            self.program
                .run_and_collect(run, &inputs[1..], read_feedback)?;
        // Only the last can have left any.
        let rulings = executions
            .iter()
            .rev()
            .map(|execution| self.ruling(execution, feedback.take()));
        let mut rulings = rulings.collect::<Result<Vec<_>>>()?;
        rulings.reverse();
        Ok(rulings)
    }

    fn ruling(&self, execution: &Execution, feedback: Option<String>) -> Result<Ruling> {
        if let Some(breach) = self
            .program
            .breach(execution, &self.limits, &[ACCEPT, REJECT])
        {
            let said = feedback.map_or_else(|| self.program.last_words(execution), Ok)?;
            let reason = match breach {
                _ if !said.is_empty() => format!(": {said}"),
                Breach::ExitCode(_) => {
                    format!("; it must exit {ACCEPT} to accept or {REJECT} to reject")
                }
                _ => String::new(),
            };
            return Ok(Ruling::new(
                Verdict::JudgeError,
                format!("the checker {breach}{reason}"),
            ));
        }
        let mut message = feedback.unwrap_or_default();
        for stream in [&execution.stderr, &execution.stdout] {
            if message.is_empty() {
                message = tidy(&stream.head(MESSAGE_BYTES).map_err(content::unreadable)?);
            }
        }
        Ok(match execution.ending {
            Ending::Exited(ACCEPT) => Ruling::new(Verdict::Accepted, message),
            _ if message.is_empty() => {
                Ruling::new(Verdict::WrongAnswer, "the checker gave no reason")
            }
            _ => Ruling::new(Verdict::WrongAnswer, message),
        })
    }
}

fn tidy(message: &[u8]) -> String {
    text::printable(message.trim_ascii())
}

fn read_feedback(cell: &Cell) -> Option<String> {
    ["judgemessage.txt", "teammessage.txt"]
        .iter()
        .find_map(|name| {
            // The checker could have left a link to any of the user's files.
            let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
            let file =
                File::from(rustix::fs::open(cell.scratch().join(name), flags, Mode::empty()).ok()?);
            let mut message = Vec::new();
            file.take(MESSAGE_BYTES).read_to_end(&mut message).ok()?;
            Some(tidy(&message)).filter(|message| !message.is_empty())
        })
}
