//! The verdicts that the solutions get under a package's limits.
//!
//! A package has one limit for all languages: the problem's stated limit. Raising it to a slow
//! language's allowance would let a slow program in a fast language pass. So a solution that has
//! other limits here is judged under the package's, and is exported with the verdicts that it gets.

use super::Exporter;
use crate::judge::check::Checker;
use crate::judge::{Judge, Judgement, StopPolicy, Submission, outcome};
use crate::problem::{Case, Solution};
use crate::program::runner::Event;
use crate::support::diagnostic::Result;
use crate::support::limits::{Limits, Size, Time};
use crate::support::parallel;
use crate::support::verdict::Verdict;

/// The format wants the time limit to be this many times an accepted solution's time.
const ACCEPTED_MARGIN: u32 = 2;

impl Exporter<'_> {
    /// The solutions, with any verdict that the package's limits can cause added to the permitted
    /// ones.
    pub(super) fn solutions_under_one_limit(&mut self, cases: &[Case]) -> Result<Vec<Solution>> {
        let mut solutions = self.problem.list_solutions(self.runner.languages())?;
        let is_accepted = |solution: &Solution| solution.permitted == [Verdict::Accepted];
        let had_accepted = solutions.iter().any(is_accepted);
        let stated = self.runner.options.exact.apply(self.problem.limits.base());
        let limits = format!("{} and {}", Time(stated.time), Size(stated.memory));
        let help = "a package has the same limits for all languages; to set others, pass \
                    --time-limit and --memory-limit";
        let judged = self.judge_affected(&solutions, cases)?;
        for (solution, judgement) in solutions.iter_mut().zip(judged) {
            let added =
                judgement.map_or(Vec::new(), |judgement| new_verdicts(solution, &judgement));
            if !added.is_empty() {
                let message = format!(
                    "{} may get {} under the package's limits of {limits}",
                    solution.name,
                    Verdict::either(&added)
                );
                self.warn(message, help);
                solution.permitted.extend(added);
            }
        }
        if had_accepted && !solutions.iter().any(is_accepted) {
            let message = format!("no accepted solution is safely within {limits}");
            return Err(self.refusal(message, help));
        }
        Ok(solutions)
    }

    /// Judges each solution that can be run here, and whose limits the package changes.
    fn judge_affected(
        &self,
        solutions: &[Solution],
        cases: &[Case],
    ) -> Result<Vec<Option<Judgement>>> {
        let runner = self.runner;
        let problem = self.problem;
        let exact = &runner.options.exact;
        let limits: Limits = exact.apply(runner.scaled(problem.limits.base()));
        let is_overridden = exact.time.is_some() || exact.memory.is_some();
        let submissions = parallel::try_map(solutions, |solution| {
            let source = problem.runnable_solution(runner, solution)?.ok();
            let affected = source.filter(|source| {
                let usual_limits = problem.limits.for_submission(runner, &source.language);
                is_overridden || usual_limits != limits
            });
            let name = solution.name.clone();
            Ok(affected
                .map(|source| Submission::new(runner, problem, name, source).with_limits(limits)))
        })?;
        if submissions.iter().all(Option::is_none) {
            return Ok(vec![None; solutions.len()]);
        }
        let judge = Judge {
            runner,
            problem,
            checker: &Checker::build(runner, problem)?,
            cases,
            stop_policy: StopPolicy::PastWrongAnswers,
        };
        let count = submissions.iter().flatten().count();
        runner.notify(Event::CasesQueued(count * cases.len()));
        parallel::try_map(&submissions, |submission| {
            let judgement = submission
                .as_ref()
                .map(|submission| judge.judge(submission))
                .transpose()?;
            let error = judgement
                .as_ref()
                .and_then(|judgement| outcome::judge_error(judgement, problem));
            error.map_or(Ok(judgement), Err)
        })
    }
}

/// The verdicts that other limits can explain, and that the solution is not permitted yet.
fn new_verdicts(solution: &Solution, judgement: &Judgement) -> Vec<Verdict> {
    use Verdict::{Accepted, MemoryLimitExceeded, TimeLimitExceeded};
    let got = |verdict| {
        judgement
            .cases
            .iter()
            .any(|case| case.run_result.verdict == verdict)
    };
    let is_near_the_limit = judgement
        .slowest()
        .is_some_and(|case| case.run_result.cpu() * ACCEPTED_MARGIN > judgement.limits.time);
    let failed_by_a_limit = [TimeLimitExceeded, MemoryLimitExceeded]
        .iter()
        .any(|verdict| solution.permitted.contains(verdict));
    let is_accepted = judgement.verdict == Accepted;
    let candidates = [
        (Accepted, is_accepted && failed_by_a_limit),
        (
            TimeLimitExceeded,
            got(TimeLimitExceeded) || is_accepted && is_near_the_limit,
        ),
        (MemoryLimitExceeded, got(MemoryLimitExceeded)),
    ];
    let is_new =
        |&(verdict, applies): &(Verdict, bool)| applies && !solution.permitted.contains(&verdict);
    candidates
        .into_iter()
        .filter(is_new)
        .map(|(verdict, _)| verdict)
        .collect()
}
