//! Deciding whether an output is right, and whether an input is valid.

pub mod compare;
mod external;
mod interactive;
mod lines;
mod result;
mod trim;
mod validator;

use std::io;

use serde::{Deserialize, Serialize};

pub use compare::first_difference;
use external::ExternalChecker;
pub use lines::{ONLY_ROUNDING, quoted};
pub use validator::{Validator, ValidatorProgram, objection_of};

use crate::problem::{Award, Case, CheckerKind, Comparison, Objection, Problem, Protocol, Scoring};
use crate::program::function::Equality;
use crate::program::runner::Runner;
use crate::support::content::{self, Content};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::{Digest, Key};
use crate::support::excerpt::TextPosition;
use crate::support::parallel;
use crate::support::verdict::Verdict;

/// The exit codes of the Kattis protocol.
const ACCEPT: i32 = 42;
const REJECT: i32 = 43;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckerResult {
    /// AC, WA, or JE when the checker could not decide.
    pub verdict: Verdict,
    pub message: String,
    /// Whether the message is for the teacher alone, even on a case that students may see.
    pub message_is_private: bool,
    /// What the checker addresses to the student.
    pub team_message: Option<String>,
    /// The places in the output and in the answer that the message is about, if they are known.
    pub difference: Option<[TextPosition; 2]>,
    pub award: Option<Award>,
}

impl CheckerResult {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            message: message.into(),
            message_is_private: false,
            team_message: None,
            difference: None,
            award: None,
        }
    }

    /// Combines this acceptance with the result of the next checker, whose verdict counts.
    fn followed_by(self, next: Self) -> Self {
        let kept_award = self.award.filter(|_| next.verdict == Verdict::Accepted);
        Self {
            award: next.award.or(kept_award),
            team_message: next.team_message.or(self.team_message),
            ..next
        }
    }

    /// Applies the problem's scoring, which may turn the result into a wrong answer or a judge
    /// error.
    pub fn scored(self, scoring: &Scoring, case: &str) -> Self {
        match scoring.objection(case, self.verdict == Verdict::Accepted, self.award) {
            None => self,
            Some(Objection::NoPoints) => Self {
                verdict: Verdict::WrongAnswer,
                ..self
            },
            Some(Objection::Invalid(why)) => Self::new(Verdict::JudgeError, why),
        }
    }
}

/// What a checker needs in order to judge one output.
#[derive(Clone, Copy)]
pub struct CheckerInput<'a> {
    pub input: &'a Content,
    pub answer: &'a Content,
    pub output: &'a Content,
    /// The case's arguments for the checker.
    pub arguments: &'a [String],
}

impl<'a> CheckerInput<'a> {
    /// The case's answer, presented as a program's output.
    pub fn of_answer(case: &'a Case) -> Self {
        Self {
            input: &case.input,
            answer: &case.answer,
            output: &case.answer,
            arguments: &[],
        }
    }
}

pub enum Checker {
    Tokens(Comparison),
    Exact,
    DecimalLines,
    /// The result of a function, as a Python value.
    FunctionResult(Equality),
    /// The default Kattis output validator. Each case's arguments say how to compare.
    Kattis,
    /// Checker programs, all of which must accept.
    External(Vec<ExternalChecker>),
    /// A checker that gets the output and the answer without white space at the ends of their lines.
    Trimmed(Box<Self>),
    /// An interactor, and the checker that reads a testlib interactor's log if there is one.
    Interactive {
        interactor: Box<ExternalChecker>,
        log_checker: Option<Box<Self>>,
    },
}

impl Checker {
    pub fn build(runner: &Runner, problem: &Problem) -> Result<Self> {
        problem.require_chosen_checker(runner.languages())?;
        let external = |tool| ExternalChecker::build(runner, problem, tool);
        let of_outputs = || {
            Ok(match problem.checker {
                CheckerKind::Tokens if problem.function.is_some() => {
                    Self::FunctionResult(Equality::default())
                }
                CheckerKind::Float { tolerance } if problem.function.is_some() => {
                    Self::FunctionResult(Equality {
                        max_errors: Some([tolerance; 2]),
                        ..Equality::default()
                    })
                }
                CheckerKind::Tokens => Self::Tokens(Comparison::default()),
                CheckerKind::Float { tolerance } => Self::Tokens(Comparison::within(tolerance)),
                CheckerKind::TokensBy(how) => Self::Tokens(how),
                CheckerKind::DecimalLines => Self::DecimalLines,
                CheckerKind::Exact => Self::Exact,
                CheckerKind::Kattis => Self::Kattis,
                CheckerKind::Programs(ref tools) => {
                    Self::External(parallel::try_map(tools, external)?)
                }
            })
        };
        if problem.policy.trims_outputs && !problem.is_checker_chosen {
            return of_outputs().map(|checker| Self::Trimmed(Box::new(checker)));
        }
        let Some(tool) = &problem.interactor else {
            return of_outputs();
        };
        let has_second_stage = tool.protocol == Protocol::Testlib
            && matches!(problem.checker, CheckerKind::Programs(_));
        let (interactor, log_checker) = rayon::join(
            || external(tool),
            || has_second_stage.then(of_outputs).transpose(),
        );
        Ok(Self::Interactive {
            interactor: Box::new(interactor?),
            log_checker: log_checker?.map(Box::new),
        })
    }

    pub fn check(&self, checker_input: CheckerInput) -> Result<CheckerResult> {
        let CheckerInput { answer, output, .. } = checker_input;
        match self {
            // A checker program runs even if the output equals the answer, which may itself be
            // wrong.
            Self::External(checkers) => {
                return check_with_all(checkers, |checker| checker.check(checker_input));
            }
            Self::Trimmed(checker) => return checker.on_trimmed(checker_input, Self::check),
            Self::Interactive { .. } => {
                let error = Diagnostic::bad_input(
                    "an output alone cannot be judged in an interactive problem",
                );
                return Err(error.help("pass the program to `juror judge`"));
            }
            Self::FunctionResult(equality) => lines::result(answer, output, *equality),
            _ if output == answer => Ok(CheckerResult::new(Verdict::Accepted, "")),
            Self::Tokens(how) => compare::tokens(answer, output, *how),
            Self::Exact => compare::exact(answer, output),
            Self::DecimalLines => lines::decimal_lines(answer, output),
            Self::Kattis => {
                let how = Comparison::of_kattis(checker_input.arguments, true);
                let how =
                    how.map_err(|why| Diagnostic::bad_input(why).help(Comparison::KATTIS_FLAGS))?;
                compare::tokens(answer, output, how)
            }
        }
        .and_then(|result| unless_encodings_differ(result, answer, output))
        .map_err(content::unreadable)
    }

    fn on_trimmed(
        &self,
        checker_input: CheckerInput,
        check: impl FnOnce(&Self, CheckerInput) -> Result<CheckerResult>,
    ) -> Result<CheckerResult> {
        let CheckerInput { answer, output, .. } = checker_input;
        if output == answer && !self.accepts_many_answers() {
            return Ok(CheckerResult::new(Verdict::Accepted, ""));
        }
        let answer = &trim::trimmed(answer).map_err(content::unreadable)?;
        let output = &trim::trimmed(output).map_err(content::unreadable)?;
        check(
            self,
            CheckerInput {
                answer,
                output,
                ..checker_input
            },
        )
    }

    /// Checks each output without the cache, for inputs that will not come again.
    pub fn check_without_cache(
        &self,
        checker_inputs: &[CheckerInput],
    ) -> Result<Vec<CheckerResult>> {
        let mut checker_results = Vec::with_capacity(checker_inputs.len());
        while let rest @ [next, ..] = &checker_inputs[checker_results.len()..] {
            match self {
                Self::External(checkers) if checkers.len() == 1 => {
                    checker_results.extend(checkers[0].check_uncached(rest)?)
                }
                Self::External(checkers) => checker_results
                    .push(check_with_all(checkers, |checker| {
                        Ok(checker.check_uncached(&[*next])?.remove(0))
                    })?),
                Self::Trimmed(checker) => {
                    checker_results.push(checker.on_trimmed(*next, |checker, trimmed| {
                        Ok(checker.check_without_cache(&[trimmed])?.remove(0))
                    })?)
                }
                _ => checker_results.push(self.check(*next)?),
            }
        }
        Ok(checker_results)
    }

    /// A digest of everything about the checker that can change a result, except a case's
    /// arguments.
    pub fn key(&self) -> Digest {
        let mut key = Key::new("checker");
        match self {
            Self::Tokens(how) => key.value(how),
            Self::Exact => key.part("exact"),
            Self::DecimalLines => key.part("decimal lines"),
            Self::FunctionResult(equality) => key.part("result").value(equality),
            Self::Kattis => key.part("kattis"),
            Self::Trimmed(checker) => key.part("trimmed").part(checker.key()),
            Self::External(checkers) => {
                key.value(&Vec::from_iter(checkers.iter().map(|checker| checker.key)))
            }
            Self::Interactive {
                interactor,
                log_checker,
            } => key
                .part(interactor.key)
                .value(&log_checker.as_deref().map(Self::key)),
        }
        .finish()
    }

    /// Whether the answer file is just one of the right outputs.
    pub fn accepts_many_answers(&self) -> bool {
        match self {
            Self::Trimmed(checker) => checker.accepts_many_answers(),
            _ => matches!(self, Self::External(_) | Self::Interactive { .. }),
        }
    }
}

/// Turns a rejection into JE if the output is UTF-8 text and the answer is in another encoding. Sources
/// are converted to UTF-8, so no program could print that answer as text.
fn unless_encodings_differ(
    result: CheckerResult,
    answer: &Content,
    output: &Content,
) -> io::Result<CheckerResult> {
    const MAX_BYTES_READ: u64 = 64 * 1024;
    let is_utf_8 = content::starts_as_utf_8;
    if result.verdict == Verdict::WrongAnswer {
        let output = output.head(MAX_BYTES_READ)?;
        if !output.is_ascii() && is_utf_8(&output) && !is_utf_8(&answer.head(MAX_BYTES_READ)?) {
            let message = "the output is in UTF-8, and the answer is not: save the cases as UTF-8";
            return Ok(CheckerResult::new(Verdict::JudgeError, message));
        }
    }
    Ok(result)
}

/// Runs each checker in turn. Returns the first result that is not AC, or else the last.
fn check_with_all(
    checkers: &[ExternalChecker],
    check_uncached: impl Fn(&ExternalChecker) -> Result<CheckerResult>,
) -> Result<CheckerResult> {
    let mut checker_result = CheckerResult::new(Verdict::Accepted, "");
    for checker in checkers {
        checker_result = checker_result.followed_by(check_uncached(checker)?);
        if checker_result.verdict != Verdict::Accepted {
            break;
        }
    }
    Ok(checker_result)
}
