//! What a participant's attempts at one problem are worth.

use jiff::SignedDuration;

use super::{ScoreRule, to_hundredths};

/// A submission that counts.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// How long after the participant's start it was received.
    pub contest_time: SignedDuration,
    /// The share of its points that it loses by being late.
    pub percent_lost: f64,
    /// `None` while it is waiting, has a judge error, or is hidden by a freeze.
    pub result: Option<AttemptResult>,
}

#[derive(Clone, Debug, Default)]
pub struct AttemptResult {
    pub is_solved: bool,
    /// Whether it costs nothing, as a compile error does.
    pub is_free: bool,
    /// Whether it is from an earlier version of the problem, whose groups may have been others.
    pub is_outdated: bool,
    pub points: f64,
    /// The name and the points of each group of cases.
    pub groups: Vec<(String, f64)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProblemScore {
    /// Under ICPC rules, these counts end at the first solve.
    pub judged: u32,
    pub pending: u32,
    /// The rejected attempts before the first solve, without the free ones.
    pub rejected: u32,
    pub solved_at: Option<SignedDuration>,
    /// `None` until an attempt is judged.
    pub points: Option<f64>,
    /// The points that there would be on top, had nothing been late.
    pub penalty: f64,
    /// When the points last changed.
    pub scored_at: Option<SignedDuration>,
    pub is_first_solve: bool,
}

/// The points so far, under one rule.
#[derive(Default)]
struct RunningPoints<'a> {
    points: f64,
    /// Of the current results, and of the outdated ones.
    best_of_groups: [Vec<(&'a str, f64)>; 2],
}

impl<'a> RunningPoints<'a> {
    fn add(&mut self, rule: ScoreRule, result: &'a AttemptResult, share: f64) {
        let points = result.points * share;
        self.points = match rule {
            ScoreRule::Icpc if !result.is_solved => self.points,
            ScoreRule::Last => points,
            _ => self.points.max(points),
        };
        // Groups can be mixed only where a score is their sum, and not their minimum or mean.
        let sum: f64 = result.groups.iter().map(|(_, points)| points).sum();
        if rule != ScoreRule::Groups || (sum - result.points).abs() > 1e-4 {
            return;
        }
        let best_of_groups = &mut self.best_of_groups[usize::from(result.is_outdated)];
        for (name, points) in &result.groups {
            match best_of_groups.iter_mut().find(|(known, _)| known == name) {
                Some((_, best)) => *best = best.max(points * share),
                None => best_of_groups.push((name, points * share)),
            }
        }
        let mixed = best_of_groups.iter().map(|(_, points)| points).sum();
        self.points = self.points.max(mixed);
    }
}

impl ProblemScore {
    /// `attempts` are in the order in which they were received.
    pub fn of<'a>(rule: ScoreRule, attempts: impl IntoIterator<Item = &'a Attempt>) -> Self {
        let mut score = Self::default();
        let mut earned = RunningPoints::default();
        let mut if_on_time = RunningPoints::default();
        for attempt in attempts {
            let Some(result) = &attempt.result else {
                score.pending += 1;
                continue;
            };
            score.judged += 1;
            if !result.is_free {
                earned.add(rule, result, 1.0 - attempt.percent_lost / 100.0);
                if_on_time.add(rule, result, 1.0);
            }
            let points = to_hundredths(earned.points);
            if points != score.points.unwrap_or(0.0) {
                score.scored_at = Some(attempt.contest_time);
            }
            score.points = Some(points);
            score.penalty = to_hundredths(to_hundredths(if_on_time.points) - points);
            if score.solved_at.is_none() {
                score.solved_at = result.is_solved.then_some(attempt.contest_time);
                score.rejected += u32::from(!result.is_solved && !result.is_free);
            }
            if rule == ScoreRule::Icpc && result.is_solved {
                break;
            }
        }
        score
    }

    /// The minute of the solve, rounded down.
    pub fn solved_minute(&self) -> Option<i64> {
        self.solved_at.map(|at| at.as_mins())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An attempt at a problem with groups of 30 and 70 points.
    fn attempt(small: f64, large: f64, percent_lost: f64) -> Attempt {
        let result = AttemptResult {
            is_solved: small + large == 100.0,
            is_free: false,
            is_outdated: false,
            points: small + large,
            groups: vec![("small".into(), small), ("large".into(), large)],
        };
        Attempt {
            contest_time: SignedDuration::ZERO,
            percent_lost,
            result: Some(result),
        }
    }

    #[test]
    fn each_rule_takes_its_own_attempts() {
        let mut does_not_compile = attempt(0.0, 0.0, 0.0);
        does_not_compile.result.as_mut().unwrap().is_free = true;
        let attempts = [
            attempt(0.0, 70.0, 0.0),
            attempt(30.0, 0.0, 10.0),
            does_not_compile,
        ];
        for (rule, points, penalty) in [
            (ScoreRule::Best, 70.0, 0.0),
            (ScoreRule::Last, 27.0, 3.0),
            (ScoreRule::Groups, 97.0, 3.0),
            (ScoreRule::Icpc, 0.0, 0.0),
        ] {
            let score = ProblemScore::of(rule, &attempts);
            let got = (score.points, score.penalty, score.rejected);
            assert_eq!(got, (Some(points), penalty, 2), "{rule:?}");
        }
    }

    #[test]
    fn a_renamed_group_does_not_count_under_both_of_its_names() {
        let mut attempts = [attempt(0.0, 70.0, 0.0), attempt(30.0, 70.0, 0.0)];
        let outdated = attempts[0].result.as_mut().unwrap();
        outdated.groups[1].0 = "big".into();
        outdated.is_outdated = true;
        let score = ProblemScore::of(ScoreRule::Groups, &attempts);
        assert_eq!(score.points, Some(100.0));
    }

    #[test]
    fn groups_that_are_not_added_up_are_not_mixed() {
        let mut attempts = [attempt(30.0, 0.0, 0.0), attempt(0.0, 70.0, 0.0)];
        for attempt in &mut attempts {
            attempt.result.as_mut().unwrap().points = 0.0;
        }
        assert_eq!(
            ProblemScore::of(ScoreRule::Groups, &attempts).points,
            Some(0.0)
        );
    }
}
