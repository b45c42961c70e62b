//! Choosing a few inputs that together reject every program that was shown wrong.

use std::cmp::Reverse;
use std::time::Instant;

use crate::judge::BuiltSubmission;
use crate::judge::search::{Failure, Probe, StressTester};
use crate::problem::Case;
use crate::support::content::Content;
use crate::support::diagnostic::Result;
use crate::support::parallel;
use crate::support::verdict::Verdict;

/// A greedy set cover. Returns each chosen case, with the indices in `wrong` of the programs that
/// it was chosen to reject.
pub fn cover<'a>(
    tester: &StressTester<'_>,
    wrong: &[(BuiltSubmission<'_>, &'a Failure)],
) -> Result<Vec<(&'a Case, Vec<usize>)>> {
    let mut cases: Vec<_> = wrong.iter().map(|(_, failure)| &failure.case).collect();
    cases.sort_by_cached_key(|case| {
        (
            case.input.len(),
            case.input.inline().map(Vec::from),
            case.input.digest().0,
        )
    });
    cases.dedup_by_key(|case| case.input.digest());
    let inputs: Vec<_> = cases.iter().map(|case| case.input.clone()).collect();
    let rejects = parallel::try_map(wrong, |&(built_submission, failure)| {
        let mut rejects = rejecting(tester, built_submission, &inputs, None)?;
        for (rejects, input) in rejects.iter_mut().zip(&inputs) {
            *rejects |= *input == failure.case.input;
        }
        Ok(rejects)
    })?;

    let mut left = Vec::from_iter(0..wrong.len());
    let mut chosen = Vec::new();
    while !left.is_empty() {
        let rejected = |case: usize| {
            left.iter()
                .filter(|&&program| rejects[program][case])
                .count()
        };
        let best = (0..cases.len()).max_by_key(|&case| (rejected(case), Reverse(case)));
        let best = best.expect("each program has an input that rejects it");
        chosen.push((
            best,
            left.extract_if(.., |&mut program| rejects[program][best])
                .collect(),
        ));
    }
    chosen.sort_by_key(|(case, _)| *case);
    Ok(chosen
        .into_iter()
        .map(|(case, rejected)| (cases[case], rejected))
        .collect())
}

/// For each input, whether the program fails on it. Inputs after the first timeout, or after the
/// deadline, are not tried.
pub fn rejecting(
    tester: &StressTester<'_>,
    built_submission: BuiltSubmission<'_>,
    inputs: &[Content],
    deadline: Option<Instant>,
) -> Result<Vec<bool>> {
    let is_timeout = |probe: &Probe| matches!(probe, Probe::Failed(failure) if failure.verdict() == Verdict::TimeLimitExceeded);
    let probes = tester.try_all(built_submission, inputs, deadline, is_timeout)?;
    built_submission.release_instances();
    let rejects = |index| {
        probes
            .get(index)
            .is_some_and(|probe: &Probe| probe.is_clear_failure(built_submission))
    };
    Ok((0..inputs.len()).map(rejects).collect())
}
