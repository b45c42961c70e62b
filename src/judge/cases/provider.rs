//! One way to get a problem's cases, wherever they come from.
//!
//! [`provider`] is the only code outside `problem/` that looks at a [`CaseSource`].

use super::folder::FolderCases;
use super::in_memory::InMemoryCases;
use super::listed::ListedCases;
use super::{CaseBuilder, Cases, Plan};
use crate::judge::check::{Checker, Validator};
use crate::problem::{CaseSource, Problem};
use crate::program::runner::Runner;
use crate::support::diagnostic::Result;

/// Gets one problem's up-to-date cases. No method writes to the problem's folder.
pub trait CaseProvider {
    /// The cases to judge on, with as little building and checking as possible.
    fn for_judging(&self) -> Result<Plan>;

    /// The validated cases, with every change that `gen` should make to the files.
    fn for_gen(&self) -> Result<Plan>;

    /// The validated cases. The plan's changes are the drift that `verify` reports.
    fn for_verify(&self) -> Result<VerifiedCases>;
}

/// Validated cases, and the programs that `verify` goes on to test.
pub struct VerifiedCases {
    pub plan: Plan,
    pub checker: Checker,
    pub validator: Validator,
    /// Answers the examples that have no answer. `None` if the loader lists every answer.
    pub builder: Option<CaseBuilder>,
}

pub fn provider<'a>(runner: &'a Runner, problem: &'a Problem) -> Box<dyn CaseProvider + 'a> {
    match &problem.cases {
        CaseSource::Folder => Box::new(FolderCases { runner, problem }),
        CaseSource::Listed(list) => Box::new(ListedCases {
            runner,
            problem,
            list,
        }),
        CaseSource::InMemory(cases) => Box::new(InMemoryCases {
            runner,
            problem,
            cases,
        }),
    }
}

/// The cases to judge on.
pub fn load(runner: &Runner, problem: &Problem) -> Result<Cases> {
    current(runner, problem).map(|plan| plan.cases)
}

/// The cases to judge on, and how the problem's files differ from them.
pub fn current(runner: &Runner, problem: &Problem) -> Result<Plan> {
    provider(runner, problem).for_judging()
}
