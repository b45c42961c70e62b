//! A problem's cases: loading them, generating them, and keeping their files up to date.

mod add;
mod builder;
mod change;
mod folder;
mod generated_cache;
mod generator;
mod in_memory;
mod listed;
mod lock;
mod plan;
mod planned;
mod planner;
mod provider;
mod rule_runner;
mod stored;
mod tools;

use std::path::Path;

pub use add::{AddedCase, CaseToAdd, TargetGroup};
pub use builder::CaseBuilder;
pub use change::{PlannedChange, apply};
pub use generator::{Generator, has_empty_answers};
pub use plan::Plan;
#[cfg(feature = "server")]
pub use provider::current;
pub use provider::{VerifiedCases, load, provider};

use crate::judge::check::CheckerResult;
use crate::problem::{Case, CaseFiles, CaseListing, Problem};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;
use crate::support::verdict::Verdict;

pub struct Cases {
    /// In the order that they are judged. Never empty.
    pub cases: Vec<Case>,
    pub warnings: Vec<Diagnostic>,
}

/// Sorts a folder's cases, and refuses an incomplete set. `strays` are answers without an input.
fn finish(problem: &Problem, mut cases: Vec<Case>, strays: &[impl AsRef<Path>]) -> Result<Cases> {
    if cases.is_empty() {
        let message = format!("{} holds no cases", text::path(&problem.folder));
        let help = "add pairs of files such as 1.in and 1.ans, or [[cases]] to a problem.toml";
        return Err(Diagnostic::bad_input(message)
            .file(&problem.folder)
            .help(help));
    }
    require_cases_in_groups(problem, &cases)?;
    problem.sort_cases(&mut cases, |case| &case.name);
    // An answer without an input is an error: judging on the rest could accept a wrong program.
    if let Some(stray) = strays.first() {
        let path = problem.folder.join(stray);
        let message = format!("{} is an answer without an input", text::path(&path));
        let help = "add its input, or remove it";
        return Err(Diagnostic::bad_input(message).file(&path).help(help));
    }
    Ok(Cases {
        cases,
        warnings: Vec::new(),
    })
}

/// Refuses a problem that gives points or bounds to a group with no cases.
fn require_cases_in_groups(problem: &Problem, cases: &[Case]) -> Result<()> {
    let future_case = problem
        .growing_group
        .as_ref()
        .map(|group| format!("{group}/new"));
    let names = cases
        .iter()
        .map(|case| case.name.as_str())
        .chain(future_case.as_deref());
    problem.scoring.require_cases(names.clone())?;
    if let Some(described) = &problem.described {
        described.require_cases(names)?;
    }
    Ok(())
}

/// The error for a case whose answer the checker does not accept.
fn rejected_answer(case: &Case, checker_result: &CheckerResult) -> Diagnostic {
    let message = format!(
        "the answer for {} does not pass the checker: {}",
        case.name, checker_result.message
    );
    match checker_result.verdict {
        Verdict::WrongAnswer => Diagnostic::failure(message),
        _ => Diagnostic::harness_error(message),
    }
}

fn require_answers(problem: &Problem, listing: &CaseListing) -> Result<()> {
    let unanswered = listing.cases.iter().find(|case| case.answer.is_none());
    unanswered.map_or(Ok(()), |case| Err(no_answer(problem, case)))
}

fn no_answer(problem: &Problem, case: &CaseFiles) -> Diagnostic {
    let input = problem.folder.join(&case.input);
    let answer = text::path(&input.with_extension("ans"));
    let help = match problem.reference {
        Some(_) => format!("run `juror gen {}` to write {answer}", problem.name),
        None => format!("write {answer}"),
    };
    Diagnostic::bad_input(format!("{} has no answer file", text::path(&input)))
        .file(&input)
        .help(help)
}
