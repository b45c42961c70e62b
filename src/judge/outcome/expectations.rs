//! Checking a jury solution's judgement against the problem's expectations.

use super::SubmissionEntry;
use crate::judge::{self, Judgement};
use crate::problem::{Expectation, Problem, ScoreTree, Scoring, Solution, rounded};
use crate::support::text;
use crate::support::verdict::Verdict;

/// Scores are given to a few decimals.
const SCORE_TOLERANCE: f64 = 1e-6;

impl SubmissionEntry {
    pub fn of_solution(problem: &Problem, solution: &Solution, judgement: Judgement) -> Self {
        let mut unmet = Vec::new();
        for expectation in &solution.expectations {
            unmet.extend(on_cases(expectation, &judgement));
            match &problem.scoring {
                Scoring::Tree(tree) => unmet.extend(on_score(expectation, tree, &judgement)),
                _ => unmet.extend(
                    judgement
                        .score
                        .iter()
                        .flat_map(|score| missed_score(expectation, score.points, "")),
                ),
            }
        }
        let expected = solution.permitted.clone();
        Self {
            judgement,
            expected,
            unmet,
        }
    }
}

fn on_cases(expectation: &Expectation, judgement: &Judgement) -> Vec<String> {
    let cases = || {
        judgement
            .cases
            .iter()
            .filter(|case| expectation.covers(&case.name))
    };
    let scope = expectation
        .cases
        .as_ref()
        .map_or(String::new(), |glob| format!(" of {}", glob.written));
    let mut unmet = Vec::new();
    if let Some(permitted) = &expectation.permitted
        && let Some(case) = cases().find(|case| !permitted.contains(&case.run_result.verdict))
    {
        let permitted = Verdict::either(permitted);
        let verdict = case.run_result.verdict;
        unmet.push(format!(
            "should get {permitted} on every case{scope}, but got {verdict} on {}",
            case.name
        ));
    }
    if let Some(required) = &expectation.required
        && !cases().any(|case| required.contains(&case.run_result.verdict))
    {
        unmet.push(format!(
            "should get {} on some case{scope}",
            Verdict::either(required)
        ));
    }
    if let Some(verdicts) = &expectation.verdicts
        && let Some(group) = &expectation.cases
        && !judgement.cases.is_empty()
    {
        let failed = cases().find(|case| case.run_result.verdict != Verdict::Accepted);
        let got = match failed {
            Some(case) if verdicts.contains(&case.run_result.verdict) => None,
            Some(case) => Some(format!("got {} on {}", case.run_result.verdict, case.name)),
            None if cases().next().is_none() => Some("no case of such a group was run".into()),
            None => (!verdicts.contains(&Verdict::Accepted)).then(|| "passed it".into()),
        };
        unmet.extend(got.map(|got| {
            format!(
                "should get {} in {}, but {got}",
                Verdict::either(verdicts),
                group.written
            )
        }));
    }
    if let Some(message) = expectation.message.as_ref().map(text::printable)
        && !cases().any(|case| case.run_result.message.contains(message.trim()))
    {
        unmet.push(format!(
            "should make the checker say `{}` on some case{scope}",
            text::inline(message)
        ));
    }
    unmet
}

fn on_score(expectation: &Expectation, tree: &ScoreTree, judgement: &Judgement) -> Vec<String> {
    let outcomes = judge::outcomes(judgement);
    let mut groups = tree.root.groups();
    match &expectation.cases {
        Some(glob) => groups.retain(|group| glob.names(&group.name)),
        None => groups.truncate(1),
    }
    let mut unmet = Vec::new();
    for group in groups {
        let Some(points) = tree
            .earned(group, &outcomes)
            .map(|earned| rounded(earned.points))
        else {
            continue;
        };
        let in_group = expectation
            .cases
            .as_ref()
            .map_or(String::new(), |_| format!(" in {}", group.name));
        unmet.extend(missed_score(expectation, points, &in_group));
        if expectation.is_partial
            && (points == rounded(tree.best)
                || points == 0.0 && judgement.verdict != Verdict::Accepted)
        {
            unmet.push(format!(
                "should earn some of the points, but scored {points}"
            ));
        }
    }
    unmet
}

fn missed_score(expectation: &Expectation, points: f64, in_group: &str) -> Option<String> {
    let (min, max) = expectation.score.clone()?.into_inner();
    let wanted = if min == max {
        min.to_string()
    } else {
        format!("from {min} to {max}")
    };
    let is_met = (min - SCORE_TOLERANCE..=max + SCORE_TOLERANCE).contains(&points);
    (!is_met).then(|| format!("should score {wanted}{in_group}, but scored {points}"))
}
