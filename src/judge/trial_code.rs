//! Tells a function that is wrong from one that the student's own trial code has spoiled.

use std::collections::HashSet;

use super::{Judge, Judgement, StopPolicy, Submission};
use crate::problem::Case;
use crate::program::function::DriverMode;
use crate::support::limits::Limits;
use crate::support::verdict::Verdict;

const FAILS_TO_LOAD: &str =
    "the code outside the function runs too long or crashes before the function is called";
const CHANGES_RESULT: &str =
    "the function does better without the calls at the top level of the program";
const ADVICE: &str = "put trial code under `if __name__ == \"__main__\":`";

impl Judge<'_> {
    /// How the top level of a program's files makes its function fail, if it does.
    pub(super) fn harm_of_trial_code(
        &self,
        submission: &Submission,
        judgement: &Judgement,
    ) -> Option<String> {
        self.problem.function.as_ref()?;
        let failed = judgement
            .cases
            .iter()
            .filter(|case| case.run_result.verdict != Verdict::Accepted);
        let names = HashSet::<_>::from_iter(failed.map(|case| &case.name));
        let failed = Vec::from_iter(
            self.cases
                .iter()
                .filter(|case| names.contains(&case.name))
                .cloned(),
        );
        let first = failed.get(..1)?;
        let half = Limits {
            time: submission.limits.time / 2,
            ..submission.limits
        };
        let is_answer = |verdict| [Verdict::Accepted, Verdict::WrongAnswer].contains(&verdict);
        let in_mode = |mode, cases, limits| self.judge_in_mode(submission, mode, cases, limits);
        let harm = if !is_answer(in_mode(DriverMode::LoadOnly, first, half)?.verdict) {
            FAILS_TO_LOAD
        } else if in_mode(DriverMode::WithoutCalls, &failed, submission.limits)?.passed() > 0 {
            CHANGES_RESULT
        } else {
            return None;
        };
        Some(format!("{harm}: {ADVICE}"))
    }

    fn judge_in_mode(
        &self,
        submission: &Submission,
        mode: DriverMode,
        cases: &[Case],
        limits: Limits,
    ) -> Option<Judgement> {
        let runner = &submission.runner.with_listener(|_| {});
        let source = &submission.source;
        let mut variant = Submission::new(runner, self.problem, String::new(), source.clone());
        variant.admitted = self.problem.function.as_ref()?.with_driver(source, mode);
        variant.is_fresh = submission.is_fresh;
        let judge = Judge {
            runner,
            cases,
            stop_policy: StopPolicy::AllCases,
            ..*self
        };
        let mut judgement = Judgement::blank(String::new(), source.clone(), limits);
        judge
            .find_verdict(&variant.with_limits(limits), &mut judgement)
            .ok()?;
        Some(judgement).filter(|judgement| !judgement.is_judge_error())
    }
}
