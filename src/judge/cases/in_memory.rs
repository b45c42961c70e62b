//! Cases that have no files. They keep their order, and there is nothing to generate or write.

use super::provider::{CaseProvider, VerifiedCases};
use super::tools::CaseTools;
use super::{Cases, Plan};
use crate::judge::check::{Checker, CheckerInput, Validator};
use crate::problem::{Case, Problem};
use crate::program::runner::Runner;
use crate::support::content::with_last_newline;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::parallel;
use crate::support::verdict::Verdict;

pub struct InMemoryCases<'a> {
    pub runner: &'a Runner,
    pub problem: &'a Problem,
    pub cases: &'a [Case],
}

impl CaseProvider for InMemoryCases<'_> {
    fn for_judging(&self) -> Result<Plan> {
        if self.cases.is_empty() {
            let message = format!("{} holds no cases", self.problem.name);
            return Err(Diagnostic::bad_input(message).help("give it at least one case"));
        }
        super::require_cases_in_groups(self.problem, self.cases)?;
        Ok(Plan::unchanged(Cases {
            cases: self.cases.to_vec(),
            warnings: Vec::new(),
        }))
    }

    fn for_gen(&self) -> Result<Plan> {
        self.for_verify().map(|verified| verified.plan)
    }

    fn for_verify(&self) -> Result<VerifiedCases> {
        let plan = self.for_judging()?;
        let tools = CaseTools::build(self.runner, self.problem)?;
        parallel::try_map(self.cases, |case| {
            self.require_valid_input(&tools.validator, case)?;
            self.require_accepted_answer(&tools.checker, case)
        })?;
        Ok(VerifiedCases {
            plan,
            checker: tools.checker,
            validator: tools.validator,
            builder: Some(tools.builder),
        })
    }
}

impl InMemoryCases<'_> {
    fn require_valid_input(&self, validator: &Validator, case: &Case) -> Result<()> {
        let input = with_last_newline(&case.input)?;
        let description = self.problem.description_of_case(&case.name);
        let setup = self.problem.setup(&case.name);
        match validator.refusal(&case.name, &input, description, setup)? {
            Some(error) => Err(error.help("correct the case, or the validator")),
            None => Ok(()),
        }
    }

    fn require_accepted_answer(&self, checker: &Checker, case: &Case) -> Result<()> {
        if self.problem.is_interactive_or_multi_pass() || !self.problem.policy.answers_are_outputs {
            return Ok(());
        }
        let checker_result = checker.check(CheckerInput::of_answer(case))?;
        if checker_result.verdict == Verdict::Accepted {
            return Ok(());
        }
        Err(super::rejected_answer(case, &checker_result)
            .help("correct the answer, or the checker"))
    }
}
