//! Submissions, filtered to what the caller may see. The API and the pages read submissions only
//! through this module.

use std::collections::HashSet;
use std::slice;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::access::Caller;
use super::app::App;
use super::catalogue::Catalogue;
use super::contests::{self, Register};
use super::db::{Filter, SubmissionRow, TEACHER};
use super::error::{HttpError, HttpResult};
use super::results::{Judged, Searched};
use crate::contest::{ScoreRule, Timing, after_penalty};
use crate::support::encoding;
use crate::support::verdict::Verdict;

const DEFAULT_PAGE_LEN: u16 = 50;
const MAX_PAGE_LEN: u16 = 1000;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Status")]
pub enum JobStatus {
    Queued,
    Running,
    Done,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Submission")]
pub struct SubmissionView {
    pub id: i64,
    pub status: JobStatus,
    /// Null until it is first done. While it is rejudged, the earlier result stands.
    pub verdict: Option<Verdict>,
    pub points: Option<f64>,
    pub problem: String,
    /// The digest of the version of the problem that it is judged on.
    pub edition: String,
    /// The file's name.
    pub name: String,
    pub language: String,
    /// Who sent it. Null if the teacher did.
    pub student: Option<Author>,
    pub submitted_at: String,
    pub judged_at: Option<String>,
    /// Null unless its problem is in a contest.
    pub contest: Option<ContestTiming>,
    pub progress: Option<Progress>,
    /// While it is queued and no live worker can judge it, the languages that are missing. A list
    /// of submissions leaves it empty.
    pub waiting_for: Vec<String>,
    pub can_hack: bool,
    /// The search for its smallest failing input. A list of submissions leaves it out.
    pub hack: Option<HackView>,
    /// The report. A list of submissions leaves it out.
    #[serde(flatten)]
    pub judged: Option<Judged>,
}

#[derive(Serialize, JsonSchema)]
pub struct Author {
    pub number: i64,
    pub name: String,
    pub id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ContestTiming {
    pub name: String,
    /// False for practice, and for somebody who does not take part.
    pub counts: bool,
    /// The share of its points that it loses by being late.
    pub percent_lost: f64,
    /// Its points in the contest, after that share is taken off. Null if it has none.
    pub points: Option<f64>,
    pub out_of: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct Progress {
    pub cases_done: i64,
    pub case_count: i64,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Hack")]
pub struct HackView {
    pub status: JobStatus,
    /// Whether the problem or the judge has changed since. Only the teacher sees such a search.
    pub outdated: bool,
    #[serde(flatten)]
    pub searched: Option<Searched>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    pub problem: Option<String>,
    /// A student's number, or 0 for the teacher. A student gets only their own, whatever this is.
    pub student: Option<i64>,
    pub verdict: Option<Verdict>,
    /// The `next` of the page before.
    pub before: Option<i64>,
    /// The size of the page: 50 by default, and at most 1,000.
    #[schemars(range(min = 1, max = MAX_PAGE_LEN))]
    pub limit: Option<u16>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Submissions")]
pub struct SubmissionList {
    /// The newest first.
    pub submissions: Vec<SubmissionView>,
    /// Null on the last page.
    pub next: Option<i64>,
}

impl JobStatus {
    /// `tries` comes from the job's row, which is gone once the job is done.
    fn from_tries(tries: Option<i64>) -> Self {
        match tries {
            None => Self::Done,
            Some(0) => Self::Queued,
            Some(_) => Self::Running,
        }
    }
}

impl HackView {
    pub fn can_be_repeated(&self) -> bool {
        self.outdated
            || self
                .searched
                .as_ref()
                .is_some_and(|searched| searched.error.is_some())
    }
}

impl SubmissionView {
    /// Whether all of the submission's jobs are finished.
    pub fn is_settled(&self) -> bool {
        self.status == JobStatus::Done
            && self
                .hack
                .as_ref()
                .is_none_or(|hack| hack.status == JobStatus::Done)
    }
}

pub fn parse_verdict(code: &str) -> Option<Verdict> {
    Verdict::ALL
        .into_iter()
        .find(|verdict| verdict.code() == code)
}

pub fn format_time(milliseconds: i64) -> String {
    crate::contest::api_format::absolute(contests::from_millis(milliseconds))
}

fn parse_stored<T: DeserializeOwned>(json: Option<&str>) -> HttpResult<Option<T>> {
    json.map(serde_json::from_str)
        .transpose()
        .map_err(HttpError::internal)
}

/// What decides how a caller sees submissions now.
struct Viewer<'a> {
    caller: &'a Caller,
    register: Arc<Register>,
    catalogue: Catalogue,
    /// The ids of the submissions that stay practice, though an extension covers them.
    left_out: HashSet<i64>,
}

impl Viewer<'_> {
    /// Finds which of these rows the gradebook leaves out, whatever their time says.
    async fn find_left_out(&mut self, app: &App, rows: &[SubmissionRow]) -> HttpResult<()> {
        let is_covered = |row: &&SubmissionRow| {
            row.was_practice == 1 && self.timing(row).is_some_and(|timing| timing.counts)
        };
        let covered = Vec::from_iter(rows.iter().filter(is_covered));
        for roll in &self.register.rolls {
            let is_in_contest =
                |row: &&&SubmissionRow| roll.contest.position_of(&row.problem).is_some();
            let own = covered.iter().filter(is_in_contest);
            self.left_out.extend(own.clone().map(|row| row.id));
            let owners = Vec::from_iter(HashSet::<_>::from_iter(own.map(|row| row.owner)));
            if !owners.is_empty() {
                let attempts = app.attempts(roll, Some(&owners)).await?;
                for counted in app.scores(&self.register, roll, attempts, None).submissions {
                    self.left_out.remove(&counted.row.id);
                }
            }
        }
        Ok(())
    }

    fn may_see(&self, row: &SubmissionRow) -> bool {
        self.caller.is_staff()
            || !self.catalogue.hidden.contains(&row.problem)
                && self
                    .register
                    .teammates(self.caller.number(), &row.problem)
                    .contains(&row.owner)
    }

    fn timing(&self, row: &SubmissionRow) -> Option<ContestTiming> {
        let roll = self.register.contest_of(&row.problem)?;
        let received = contests::from_millis(row.submitted);
        let timing = roll
            .contestant(row.owner)
            .map(|own| roll.rules().timing(&own.schedule, received));
        let percent_lost = timing
            .and_then(Timing::percent_lost)
            .filter(|_| !self.left_out.contains(&row.id));
        let (_, weight) = roll.contest.problems[roll.contest.position_of(&row.problem)?];
        let earned = row
            .points
            .zip(percent_lost)
            .filter(|_| roll.rules().rule != ScoreRule::Icpc);
        Some(ContestTiming {
            points: earned.map(|(points, lost)| after_penalty(weight.apply(points), lost)),
            out_of: weight.out_of,
            name: roll.rules().name.clone(),
            counts: percent_lost.is_some(),
            percent_lost: percent_lost.unwrap_or(0.0),
        })
    }

    fn view(&self, mut row: SubmissionRow) -> HttpResult<SubmissionView> {
        let caller = self.caller;
        let info = self.catalogue.find(&row.problem).ok();
        if info.is_some_and(|info| info.hides_hacks) {
            row.hack_report = None;
            row.hack_tries = None;
        }
        let verdict = row.verdict.as_deref().and_then(parse_verdict);
        let judged = parse_stored(row.report.as_deref())?.zip(verdict);
        let mut judged = judged.map(|(judged, verdict)| Judged { verdict, ..judged });
        let mut searched: Option<Searched> = parse_stored(row.hack_report.as_deref())?;
        let is_outdated = row.is_hack_outdated == Some(true);
        if row.hack_tries.is_some() || (is_outdated && !caller.is_staff()) {
            searched = None;
        }
        if !caller.is_staff() {
            judged = judged.map(Judged::for_student);
            searched = searched.map(Searched::for_student);
        }
        let ran_and_failed = verdict.is_some_and(|verdict| {
            verdict != Verdict::Accepted && Verdict::OF_A_RUN.contains(&verdict)
        });
        let progress = row
            .cases_done
            .zip(row.case_count)
            .filter(|&(_, count)| count > 0);
        Ok(SubmissionView {
            id: row.id,
            status: JobStatus::from_tries(row.tries),
            verdict,
            points: row.points,
            can_hack: ran_and_failed && info.is_some_and(|info| info.can_hack),
            contest: self.timing(&row),
            problem: row.problem,
            edition: row.edition,
            name: row.filename,
            language: row.language,
            student: (row.owner != TEACHER).then(|| Author {
                number: row.owner,
                name: row.student_name.unwrap_or_default(),
                id: row.student_id,
            }),
            submitted_at: format_time(row.submitted),
            judged_at: row.judged.map(format_time),
            progress: progress.map(|(cases_done, case_count)| Progress {
                cases_done,
                case_count,
            }),
            waiting_for: Vec::new(),
            hack: (searched.is_some() || row.hack_tries.is_some()).then(|| HackView {
                status: JobStatus::from_tries(row.hack_tries),
                outdated: is_outdated && searched.is_some(),
                searched,
            }),
            judged,
        })
    }
}

impl App {
    async fn viewer<'a>(&self, caller: &'a Caller) -> HttpResult<Viewer<'a>> {
        let register = self.register().await?;
        let catalogue = register.catalogue_for(caller, contests::now());
        Ok(Viewer {
            caller,
            register,
            catalogue,
            left_out: HashSet::new(),
        })
    }

    pub async fn submission(&self, caller: &Caller, id: i64) -> HttpResult<SubmissionView> {
        let mut viewer = self.viewer(caller).await?;
        let row = self.database.submission(id).await?;
        let row = row.filter(|row| viewer.may_see(row));
        let row = row.ok_or_else(|| HttpError::no_such("submission"))?;
        viewer.find_left_out(self, slice::from_ref(&row)).await?;
        let queue = row.queue();
        let mut view = viewer.view(row)?;
        if let Some(queue) = queue.filter(|_| view.status == JobStatus::Queued) {
            let missing = self
                .database
                .live_workers()
                .await?
                .missing_languages(queue.languages());
            view.waiting_for = missing.into_iter().map(String::from).collect();
        }
        Ok(view)
    }

    /// The source as UTF-8, whatever encoding it was sent in.
    pub async fn source(&self, view: &SubmissionView) -> HttpResult<String> {
        Ok(encoding::decode_file(&self.database.source(view.id).await?))
    }

    pub async fn submissions(
        &self,
        caller: &Caller,
        selection: &Selection,
    ) -> HttpResult<SubmissionList> {
        let mut viewer = self.viewer(caller).await?;
        let catalogue = &viewer.catalogue;
        let limit = selection.limit.unwrap_or(DEFAULT_PAGE_LEN);
        if !(1..=MAX_PAGE_LEN).contains(&limit) {
            return Err(HttpError::bad_request(
                format!("the limit cannot be {limit}"),
                format!("give 1 to {MAX_PAGE_LEN}"),
            ));
        }
        // A problem that is no longer served keeps its submissions, so an unknown name is no error.
        let problem = selection.problem.as_deref().map(|name| {
            catalogue
                .find(name)
                .map_or(crate::support::text::inline(name), |info| info.name.clone())
        });
        let filter = Filter {
            owners: if caller.is_staff() {
                selection.student.into_iter().collect()
            } else {
                viewer
                    .register
                    .teammates(caller.number(), problem.as_deref().unwrap_or_default())
            },
            problem: problem.as_deref(),
            verdict: selection.verdict.map(Verdict::code),
            before: selection.before,
            limit: i64::from(limit) + 1,
        };
        let mut rows = self.database.submissions(&filter).await?;
        let has_more = rows.len() > limit.into();
        rows.truncate(limit.into());
        viewer.find_left_out(self, &rows).await?;
        Ok(SubmissionList {
            next: rows.last().map(|last| last.id).filter(|_| has_more),
            submissions: rows
                .into_iter()
                .filter(|row| viewer.may_see(row))
                .map(|row| viewer.view(row))
                .collect::<HttpResult<_>>()?,
        })
    }
}
