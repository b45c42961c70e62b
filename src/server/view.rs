//! Submissions as their reader may see them. The API and the pages get them in no other way.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::access::Caller;
use super::app::App;
use super::db::{Filter, SubmissionRow, TEACHER};
use super::error::{HttpError, HttpResult};
use super::results::{Judged, Searched};
use crate::support::content::legacy;
use crate::support::verdict::Verdict;

const DEFAULT_PAGE: u16 = 50;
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
    /// The digest of the problem that it is judged on.
    pub edition: String,
    /// The file's name.
    pub name: String,
    pub language: String,
    /// Null for the teacher's own.
    pub student: Option<Author>,
    pub submitted_at: String,
    pub judged_at: Option<String>,
    pub progress: Option<Progress>,
    /// While it is queued, the languages that no live worker has all of. Not in a list.
    pub waiting_for: Vec<String>,
    pub can_hack: bool,
    /// Not in a list.
    pub hack: Option<HackView>,
    /// Not in a list.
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
    /// 50 unless given, and at most 1,000.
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
    fn after(tries: Option<i64>) -> Self {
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
                .is_some_and(|own| own.error.is_some())
    }
}

impl SubmissionView {
    /// Whether nothing more is to come.
    pub fn is_settled(&self) -> bool {
        self.status == JobStatus::Done
            && self
                .hack
                .as_ref()
                .is_none_or(|own| own.status == JobStatus::Done)
    }
}

pub fn verdict_of(code: &str) -> Option<Verdict> {
    Verdict::ALL
        .into_iter()
        .find(|verdict| verdict.code() == code)
}

pub fn moment(milliseconds: i64) -> String {
    format!(
        "{:.3}",
        jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default()
    )
}

fn stored<T: DeserializeOwned>(json: Option<&str>) -> HttpResult<Option<T>> {
    json.map(serde_json::from_str)
        .transpose()
        .map_err(HttpError::internal)
}

impl App {
    fn view(&self, caller: &Caller, record: SubmissionRow) -> HttpResult<SubmissionView> {
        let verdict = record.verdict.as_deref().and_then(verdict_of);
        let judged = stored(record.report.as_deref())?.zip(verdict);
        let mut judged = judged.map(|(judged, verdict)| Judged { verdict, ..judged });
        let mut searched: Option<Searched> = stored(record.hack_report.as_deref())?;
        let is_outdated = record.is_hack_outdated == Some(true);
        if record.hack_tries.is_some() || (is_outdated && !caller.is_teacher()) {
            searched = None;
        }
        if !caller.is_teacher() {
            judged = judged.map(Judged::for_a_student);
            searched = searched.map(Searched::for_a_student);
        }
        let ran_and_failed =
            verdict.is_some_and(|own| own != Verdict::Accepted && Verdict::OF_A_RUN.contains(&own));
        let progress = record
            .cases_done
            .zip(record.case_count)
            .filter(|&(_, count)| count > 0);
        Ok(SubmissionView {
            id: record.id,
            status: JobStatus::after(record.tries),
            verdict,
            points: record.points,
            can_hack: ran_and_failed
                && self
                    .catalogue()
                    .find(&record.problem)
                    .is_ok_and(|own| own.can_hack),
            problem: record.problem,
            edition: record.edition,
            name: record.filename,
            language: record.language,
            student: (record.owner != TEACHER).then(|| Author {
                number: record.owner,
                name: record.student_name.unwrap_or_default(),
                id: record.student_id,
            }),
            submitted_at: moment(record.submitted),
            judged_at: record.judged.map(moment),
            progress: progress.map(|(cases_done, case_count)| Progress {
                cases_done,
                case_count,
            }),
            waiting_for: Vec::new(),
            hack: (searched.is_some() || record.hack_tries.is_some()).then(|| HackView {
                status: JobStatus::after(record.hack_tries),
                outdated: is_outdated && searched.is_some(),
                searched,
            }),
            judged,
        })
    }

    pub async fn submission(&self, caller: &Caller, id: i64) -> HttpResult<SubmissionView> {
        let record = self.database.submission(id).await?;
        let record = record.filter(|own| caller.is_teacher() || own.owner == caller.number());
        let record = record.ok_or_else(|| HttpError::no_such("submission"))?;
        let queue = record.queue();
        let mut view = self.view(caller, record)?;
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

    /// As UTF-8, however it was saved.
    pub async fn source(&self, view: &SubmissionView) -> HttpResult<String> {
        Ok(legacy::text(&self.database.source(view.id).await?))
    }

    pub async fn submissions(
        &self,
        caller: &Caller,
        selection: &Selection,
    ) -> HttpResult<SubmissionList> {
        let catalogue = self.catalogue();
        let limit = selection.limit.unwrap_or(DEFAULT_PAGE);
        if !(1..=MAX_PAGE_LEN).contains(&limit) {
            return Err(HttpError::bad(
                format!("the limit cannot be {limit}"),
                format!("give 1 to {MAX_PAGE_LEN}"),
            ));
        }
        // One that is no longer on offer keeps its submissions.
        let problem = selection.problem.as_deref().map(|name| {
            catalogue
                .find(name)
                .map_or(crate::support::text::inline(name), |own| own.name.clone())
        });
        let filter = Filter {
            owner: if caller.is_teacher() {
                selection.student
            } else {
                Some(caller.number())
            },
            problem: problem.as_deref(),
            verdict: selection.verdict.map(Verdict::code),
            before: selection.before,
            limit: i64::from(limit) + 1,
        };
        let mut records = self.database.submissions(&filter).await?;
        let has_more = records.drain(records.len().min(limit.into())..).count() > 0;
        Ok(SubmissionList {
            next: records.last().map(|last| last.id).filter(|_| has_more),
            submissions: records
                .into_iter()
                .map(|own| self.view(caller, own))
                .collect::<HttpResult<_>>()?,
        })
    }
}
