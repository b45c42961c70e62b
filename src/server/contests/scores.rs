//! Each contestant's score on each problem, from their submissions and the staff's overrides.

use std::collections::HashMap;
use std::sync::Mutex;

use jiff::Timestamp;
use serde::Deserialize;

use super::{ContestRoll, Register, from_millis};
use crate::contest::{Attempt, AttemptResult, ProblemScore, ScoreRule, Weight, after_penalty};
use crate::judge::Score;
use crate::server::app::App;
use crate::server::db::AttemptRow;
use crate::server::error::HttpResult;
use crate::server::view::parse_verdict;
use crate::support::verdict::Verdict;

/// A judging's points, and the name and the points of each group.
#[derive(Default)]
struct GroupPoints {
    total: f64,
    groups: Vec<(String, f64)>,
}

/// The groups of each judging that has been read, by its id. A judging never changes.
#[derive(Default)]
pub struct GroupCache(Mutex<HashMap<i64, GroupPoints>>);

/// A submission that counts.
pub struct CountedSubmission {
    pub row: AttemptRow,
    pub contestant: usize,
    pub problem: usize,
    pub attempt: Attempt,
}

#[derive(Clone, Default)]
pub struct ContestScore {
    pub score: ProblemScore,
    /// All the submissions, with those that do not count.
    pub submissions: i64,
    pub accepted: i64,
    pub ungraded: i64,
    /// How many of the allowed attempts are used.
    pub attempts: u32,
    pub is_overridden: bool,
}

pub struct ContestScores {
    /// By the contestant's index. One with no submission and no override has no entry.
    pub by_contestant: HashMap<usize, Vec<ContestScore>>,
    pub submissions: Vec<CountedSubmission>,
}

impl App {
    /// The submissions to a contest's problems: of everybody, or of the teams of some students.
    pub async fn attempts(
        &self,
        roll: &ContestRoll,
        students: Option<&[i64]>,
    ) -> HttpResult<Vec<AttemptRow>> {
        let teams = students.map(|students| {
            students
                .iter()
                .filter_map(|&student| roll.contestant(student))
        });
        let owners =
            teams.map(|teams| Vec::from_iter(teams.flat_map(|team| team.members.iter().copied())));
        if owners.as_ref().is_some_and(Vec::is_empty) {
            return Ok(Vec::new());
        }
        let problems = Vec::from_iter(roll.contest.problems.iter().map(|(name, _)| name.as_str()));
        let rows = self
            .database
            .attempts(
                &problems,
                owners.as_deref(),
                roll.rules().max_attempts.is_some(),
            )
            .await?;
        if roll.rules().rule == ScoreRule::Groups {
            self.read_groups(&rows).await?;
        }
        Ok(rows)
    }

    async fn read_groups(&self, rows: &[AttemptRow]) -> HttpResult<()> {
        #[derive(Deserialize)]
        struct Scored {
            score: Option<Score>,
        }
        let unread = {
            let known = self.groups.0.lock().unwrap();
            Vec::from_iter(
                rows.iter()
                    .filter_map(|row| row.judging)
                    .filter(|id| !known.contains_key(id)),
            )
        };
        for (id, json) in self.database.reports(&unread).await? {
            let score = serde_json::from_str(&json)
                .ok()
                .and_then(|Scored { score }| score);
            let points = score.map(|score| GroupPoints {
                total: score.points,
                groups: score
                    .groups
                    .into_iter()
                    .map(|group| (group.name, group.points))
                    .collect(),
            });
            self.groups
                .0
                .lock()
                .unwrap()
                .insert(id, points.unwrap_or_default());
        }
        Ok(())
    }

    fn result_of(&self, row: &AttemptRow, weight: Weight) -> Option<AttemptResult> {
        let verdict = row.verdict.as_deref().and_then(parse_verdict);
        let verdict = verdict.filter(|&verdict| verdict != Verdict::JudgeError)?;
        let known = self.groups.0.lock().unwrap();
        let points = row.points.unwrap_or(0.0);
        let judged = row.judging.and_then(|id| known.get(&id));
        let groups = judged.into_iter().flat_map(|judged| &judged.groups);
        // A result that waits to be rejudged has been scaled to the problem's new maximum.
        let scale = judged
            .filter(|judged| judged.total > 0.0)
            .map_or(1.0, |judged| points / judged.total);
        Some(AttemptResult {
            is_solved: verdict == Verdict::Accepted,
            is_free: verdict == Verdict::CompileError,
            is_outdated: row.is_outdated == 1,
            points: weight.apply(points),
            groups: groups
                .map(|(name, points)| (name.clone(), weight.apply(points * scale)))
                .collect(),
        })
    }

    /// Scores the rows that [`Self::attempts`] gave. Nothing from `hidden_from` on has a result.
    pub fn scores(
        &self,
        register: &Register,
        roll: &ContestRoll,
        rows: Vec<AttemptRow>,
        hidden_from: Option<Timestamp>,
    ) -> ContestScores {
        let contest = &roll.contest;
        let rules = &contest.rules;
        let blank = || vec![ContestScore::default(); contest.problems.len()];
        let mut by_contestant = HashMap::new();
        let mut submissions = Vec::new();
        let mut last_points = HashMap::new();
        let mut practice_tries = HashMap::new();
        for row in rows {
            let Some((contestant, problem)) = roll
                .index_of(row.owner)
                .zip(contest.position_of(&row.problem))
            else {
                continue;
            };
            let cell = &mut by_contestant.entry(contestant).or_insert_with(blank)[problem];
            cell.submissions += 1;
            let schedule = &roll.contestants[contestant].schedule;
            let received = from_millis(row.submitted);
            // Practice that an extension makes count is never held against its sender. It uses no
            // attempts, but no more of it counts than there were attempts left.
            let was_practice = row.was_practice == 1;
            let tries = practice_tries.entry((contestant, problem)).or_insert(0);
            let used = cell.attempts + if was_practice { *tries } else { 0 };
            let has_attempts = rules.max_attempts.is_none_or(|max| used < max);
            let Some(percent_lost) = rules
                .timing(schedule, received)
                .percent_lost()
                .filter(|_| has_attempts)
            else {
                continue;
            };
            let result = self.result_of(&row, contest.problems[problem].1);
            let is_free = result.as_ref().is_some_and(|result| result.is_free);
            *tries += u32::from(!is_free && was_practice);
            if let Some(result) = result.as_ref().filter(|_| !is_free) {
                let points = after_penalty(result.points, percent_lost);
                let last = last_points.entry((contestant, problem)).or_insert(0.0);
                let would_cost = match rules.rule {
                    ScoreRule::Last => points < *last,
                    ScoreRule::Icpc => !result.is_solved,
                    _ => false,
                };
                if was_practice && would_cost {
                    continue;
                }
                *last = points;
            }
            cell.attempts += u32::from(!is_free && !was_practice && !row.was_free);
            cell.accepted += i64::from(result.as_ref().is_some_and(|result| result.is_solved));
            cell.ungraded += i64::from(result.is_none() || row.is_outdated == 1);
            let attempt = Attempt {
                contest_time: schedule
                    .start
                    .map(|start| received.duration_since(start))
                    .unwrap_or_default(),
                percent_lost,
                result: result.filter(|_| hidden_from.is_none_or(|from| received < from)),
            };
            submissions.push(CountedSubmission {
                row,
                contestant,
                problem,
                attempt,
            });
        }

        let mut attempts = HashMap::<_, Vec<_>>::new();
        for counted in &submissions {
            attempts
                .entry((counted.contestant, counted.problem))
                .or_default()
                .push(&counted.attempt);
        }
        for ((contestant, problem), attempts) in attempts {
            by_contestant.entry(contestant).or_insert_with(blank)[problem].score =
                ProblemScore::of(rules.rule, attempts);
        }
        let overrides = register.overrides(Some(&rules.name), hidden_from);
        let latest: HashMap<_, _> = overrides
            .filter_map(|(change, problem, points)| {
                Some((
                    (roll.subject_of(change)?, contest.position_of(problem)?),
                    points,
                ))
            })
            .collect();
        for ((contestant, problem), points) in latest {
            if points.is_some() && rules.rule != ScoreRule::Icpc {
                let cell = &mut by_contestant.entry(contestant).or_insert_with(blank)[problem];
                let out_of = Some(contest.problems[problem].1.out_of);
                cell.score.points = points.map(|given| given.scaled_to(out_of));
                cell.score.penalty = 0.0;
                cell.is_overridden = true;
            }
        }
        ContestScores {
            by_contestant,
            submissions,
        }
    }
}
