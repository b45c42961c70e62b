//! Deciding whether an output is right, and whether an input is valid.

mod compare;
mod external;
mod validator;

use serde::{Deserialize, Serialize};

pub use validator::{Validator, ValidatorProgram, objection_of};

use crate::content::{self, Content};
use crate::diagnostic::Result;
use crate::digest::{Digest, Key};
use crate::harness::Harness;
use crate::problem::{CheckerKind, Problem};
use crate::verdict::Verdict;

/// The exit codes of the Kattis protocol.
const ACCEPT: i32 = 42;
const REJECT: i32 = 43;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    /// AC, WA, or JE when the checker could not decide.
    pub verdict: Verdict,
    pub message: String,
    /// The lines of the output and of the answer that the message is about.
    pub lines: (u64, u64),
}

impl Ruling {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            message: message.into(),
            lines: (1, 1),
        }
    }
}

/// Is this output right?
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub input: &'a Content,
    pub answer: &'a Content,
    pub output: &'a Content,
}

pub enum Checker<'h> {
    Tokens { tolerance: Option<f64> },
    Exact,
    External(Box<external::External<'h>>),
}

impl<'h> Checker<'h> {
    pub fn build(harness: &'h Harness<'h>, problem: &Problem) -> Result<Self> {
        Ok(match problem.checker {
            CheckerKind::Tokens => Self::Tokens { tolerance: None },
            CheckerKind::Float { tolerance } => Self::Tokens {
                tolerance: Some(tolerance),
            },
            CheckerKind::Exact => Self::Exact,
            CheckerKind::Program(ref path) => {
                Self::External(Box::new(external::External::build(harness, problem, path)?))
            }
        })
    }

    pub fn check(&self, input: &Content, answer: &Content, output: &Content) -> Result<Ruling> {
        match self {
            // A program must be asked even so: the answer itself may be wrong.
            Self::External(checker) => return checker.check(input, answer, output),
            _ if output == answer => Ok(Ruling::new(Verdict::Accepted, "")),
            Self::Tokens { tolerance } => compare::tokens(answer, output, *tolerance),
            Self::Exact => compare::exact(answer, output),
        }
        .map_err(content::unreadable)
    }

    /// A ruling on each, with nothing recalled or kept: for inputs that will not come again.
    pub fn check_anew(&self, questions: &[Question]) -> Result<Vec<Ruling>> {
        let mut rulings = Vec::with_capacity(questions.len());
        while let rest @ [next, ..] = &questions[rulings.len()..] {
            match self {
                Self::External(checker) => rulings.extend(checker.ask(rest)?),
                _ => rulings.push(self.check(next.input, next.answer, next.output)?),
            }
        }
        Ok(rulings)
    }

    /// Covers everything about the checker that can change a ruling.
    pub fn key(&self) -> Digest {
        match self {
            Self::Tokens { tolerance } => Key::new("tokens").setting(tolerance).finish(),
            Self::Exact => Key::new("exact").finish(),
            Self::External(checker) => checker.key,
        }
    }

    /// Whether the answer file is just one of the right outputs.
    pub fn accepts_many_answers(&self) -> bool {
        matches!(self, Self::External(_))
    }
}
