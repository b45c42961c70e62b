//! The scoreboard of an event feed of the ICPC Contest API, in any version since 2020.

mod events;

use std::collections::HashMap;
use std::io::BufRead;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::{
    Attempt, AttemptResult, BoardHeading, BoardProblem, ContestState, ProblemScore, ScoreRule,
    Scoreboard, TeamScores,
};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;
use events::{Feed, FeedObject};

/// The most cells that a board may have.
const MAX_CELLS: usize = 5_000_000;
const DEFAULT_PENALTY: SignedDuration = SignedDuration::from_mins(20);

/// With `is_frozen`, the board is the one that the public saw during the freeze.
pub fn scoreboard(path: &Path, reader: impl BufRead, is_frozen: bool) -> Result<Scoreboard> {
    let board = Feed::read(reader).and_then(|feed| feed.scoreboard(is_frozen));
    board.map_err(|why| {
        Diagnostic::bad_input(format!("the feed {} {why}", text::path(path)))
            .file(path)
            .help(
                "give a whole event feed of the ICPC Contest API, with one JSON event on each line",
            )
    })
}

impl Feed {
    fn scoreboard(&self, is_frozen: bool) -> Result<Scoreboard, String> {
        let contest = self.all("contest").pop().ok_or("has no `contest` event")?;
        let duration = contest
            .length("duration")?
            .ok_or("gives the contest no duration")?;
        let freeze = contest.length("scoreboard_freeze_duration")?;
        let freeze = freeze.filter(|freeze| is_frozen && !freeze.is_zero());
        let penalty = match contest.number("penalty_time") {
            _ if contest.text("scoreboard_type") == Some("score") => None,
            Some(minutes) => Some(SignedDuration::from_mins(minutes.clamp(0.0, 1e6) as i64)),
            None => Some(contest.length("penalty_time")?.unwrap_or(DEFAULT_PENALTY)),
        };
        let mut problems = self.all("problems");
        problems.sort_by_key(|problem| problem.number("ordinal").map(|ordinal| ordinal as i64));
        let teams = self.ranked_teams(contest);
        if teams.len() * problems.len() > MAX_CELLS {
            return Err(format!(
                "has more than {MAX_CELLS} pairs of a team and a problem"
            ));
        }
        let attempts = self.attempts(duration, freeze.map(|freeze| duration - freeze))?;
        let rule = penalty.map_or(ScoreRule::Best, |_| ScoreRule::Icpc);
        let scores = teams.iter().map(|team| {
            let score = |problem: &&FeedObject| {
                let own = attempts.get(&(&*team.id, &*problem.id));
                ProblemScore::of(rule, own.into_iter().flatten())
            };
            TeamScores {
                id: team.id.clone(),
                name: team.name(["display_name", "name"]),
                problems: problems.iter().map(score).collect(),
            }
        });
        let state = self.state()?;
        let start = state.started.or(contest.time("start_time")?);
        let latest = attempts
            .values()
            .flatten()
            .map(|attempt| attempt.contest_time)
            .max();
        let contest_time = state.ended.map(|_| duration).or(latest).unwrap_or_default();
        let problem = |problem: &&FeedObject| BoardProblem {
            id: problem.id.clone(),
            label: problem.name(["label", "name"]),
        };
        let heading = BoardHeading {
            title: contest.name(["formal_name", "name"]),
            penalty,
            problems: problems.iter().map(problem).collect(),
            state: ContestState {
                thawed: state.thawed.filter(|_| freeze.is_none()),
                end_of_updates: state.end_of_updates.filter(|_| freeze.is_none()),
                ..state
            },
            is_frozen: freeze.is_some(),
            time: start
                .unwrap_or_default()
                .checked_add(contest_time)
                .unwrap_or(Timestamp::MAX),
            contest_time,
        };
        Ok(Scoreboard::rank(heading, scores.collect()))
    }

    fn state(&self) -> Result<ContestState, String> {
        let Some(state) = self.all("state").pop() else {
            return Ok(ContestState::default());
        };
        Ok(ContestState {
            started: state.time("started")?,
            frozen: state.time("frozen")?,
            ended: state.time("ended")?,
            thawed: state.time("thawed")?,
            finalized: state.time("finalized")?,
            end_of_updates: state.time("end_of_updates")?,
        })
    }

    /// The teams of the main scoreboard. In early versions, hiding all its groups hides a team.
    fn ranked_teams(&self, contest: &FeedObject) -> Vec<&FeedObject> {
        let main_group = contest.text("main_scoreboard_group_id");
        let is_hidden = |id: &&str| {
            self.get("groups", id)
                .is_some_and(|group| group.flag("hidden") == Some(true))
        };
        let mut teams = self.all("teams");
        teams.retain(|team| {
            let groups = team.texts("group_ids");
            team.flag("hidden") != Some(true)
                && (groups.is_empty() || !groups.iter().all(is_hidden))
                && main_group.is_none_or(|main| groups.contains(&main))
        });
        teams
    }

    /// The attempts of each team at each problem, in order of time.
    fn attempts(
        &self,
        duration: SignedDuration,
        hidden_from: Option<SignedDuration>,
    ) -> Result<HashMap<(&str, &str), Vec<Attempt>>, String> {
        // A judgement that is still running does not replace an earlier one.
        let judgements = self.all("judgements").into_iter().filter(|judgement| {
            judgement.flag("current") != Some(false)
                && judgement.text("judgement_type_id").is_some()
        });
        let judgements: HashMap<_, _> = judgements
            .filter_map(|judgement| Some((judgement.text("submission_id")?, judgement)))
            .collect();
        let mut attempts = HashMap::<_, Vec<Attempt>>::new();
        for submission in self.all("submissions") {
            let contest_time = submission.length("contest_time")?;
            let contest_time = contest_time.ok_or_else(|| submission.lacks("contest_time"))?;
            let problem = submission
                .text("problem_id")
                .ok_or_else(|| submission.lacks("problem_id"))?;
            let is_in_contest = (SignedDuration::ZERO..duration).contains(&contest_time);
            let Some(team) = submission.text("team_id").filter(|_| is_in_contest) else {
                continue;
            };
            let is_shown = hidden_from.is_none_or(|from| contest_time < from);
            let judgement = judgements.get(&*submission.id).filter(|_| is_shown);
            attempts.entry((team, problem)).or_default().push(Attempt {
                contest_time,
                percent_lost: 0.0,
                result: judgement
                    .map(|judgement| self.result(judgement))
                    .transpose()?
                    .flatten(),
            });
        }
        for own in attempts.values_mut() {
            own.sort_by_key(|attempt| attempt.contest_time);
        }
        Ok(attempts)
    }

    /// `None` for a judging error, which leaves a submission pending.
    fn result(&self, judgement: &FeedObject) -> Result<Option<AttemptResult>, String> {
        let id = judgement.text("judgement_type_id").unwrap_or_default();
        if id == "JE" {
            return Ok(None);
        }
        let kind = self.get("judgement-types", id).ok_or_else(|| {
            let id = text::inline(text::shorten(id, 40));
            format!(
                "uses the judgement type `{id}` in line {}, and never defines it",
                judgement.line
            )
        })?;
        let is_solved = kind.flag("solved").ok_or_else(|| kind.lacks("solved"))?;
        let points = judgement.number("score").unwrap_or(0.0).clamp(0.0, 1e12);
        Ok(Some(AttemptResult {
            is_outdated: false,
            is_solved,
            is_free: !is_solved && points == 0.0 && kind.flag("penalty") == Some(false),
            points,
            groups: Vec::new(),
        }))
    }
}
