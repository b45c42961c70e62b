//! What a command found out about one problem.

mod expectations;
mod row;
mod time_range;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

pub use row::{
    CandidateStudent, GradeRow, RivalFiles, RowResult, RowStatus, SimilarPair, SimilarSide,
    SpareProgram,
};
pub use time_range::{Extreme, TimeRange};

use crate::judge::Judgement;
use crate::judge::cases::PlannedChange;
use crate::problem::{Case, Problem, Storage};
use crate::support::diagnostic::{Diagnostic, Severity};
use crate::support::limits::Limits;
use crate::support::text;
use crate::support::verdict::Verdict;

/// Past this many, changes are listed without their diffs.
const MAX_DIFFS: usize = 20;

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(remote = "Self")]
#[schemars(!remote, rename = "Problem")]
pub struct ProblemOutcome {
    pub name: String,
    /// Absent if the problem could not be read.
    #[serde(flatten)]
    pub summary: Option<Summary>,
    pub case_count: usize,
    #[serde(skip)]
    pub case_names: Vec<String>,
    /// The first number of each input, if all start with one.
    #[serde(skip)]
    pub first_numbers: Option<Vec<u64>>,
    #[serde(skip)]
    pub input_sizes: Vec<u64>,
    #[serde(skip)]
    #[schemars(!skip, with = "Submissions")]
    pub submissions: Vec<SubmissionEntry>,
    /// The gradebook's rows, which `grade` reports in place of `submissions`.
    #[serde(skip)]
    pub class: Option<Vec<GradeRow>>,
    pub skipped: Vec<Skipped>,
    /// The pairs of programs that are alike, most alike first. Only `grade` looks for them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<SimilarPair>,
    /// The range of suitable time limits. Only `verify` sets it.
    pub time_range: Option<TimeRange>,
    /// What `gen` did to the files, or would do.
    pub changes: Vec<FileChange>,
    pub findings: Vec<Diagnostic>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Submissions<'a> {
    Judged(&'a [SubmissionEntry]),
    Graded(&'a [GradeRow]),
}

impl Serialize for ProblemOutcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten, with = "ProblemOutcome")]
            rest: &'a ProblemOutcome,
            submissions: Submissions<'a>,
        }
        let submissions = self
            .class
            .as_deref()
            .map_or(Submissions::Judged(&self.submissions), Submissions::Graded);
        Whole {
            rest: self,
            submissions,
        }
        .serialize(serializer)
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Summary {
    pub title: String,
    pub aliases: Vec<String>,
    pub bundled: bool,
    /// `juror`, `polygon`, or `kattis-` and its version.
    pub format: String,
    #[serde(skip)]
    pub format_label: Option<String>,
    /// The folder that holds the problem's folder or archive.
    #[serde(skip)]
    pub parent_folder: Option<PathBuf>,
    pub time_limit_is_derived: bool,
    /// The limits that the problem states, before any language allowance or option.
    #[serde(serialize_with = "crate::judge::serialize_limits")]
    #[schemars(with = "crate::judge::ReportedLimits")]
    pub limits: Limits,
    /// Whether a submission can earn some of the points.
    #[serde(skip)]
    pub gives_partial_credit: bool,
    #[serde(skip)]
    pub full_marks: f64,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Submission")]
pub struct SubmissionEntry {
    #[serde(flatten)]
    pub judgement: Judgement,
    pub expected: Vec<Verdict>,
    /// The solution's other expectations that were not met.
    pub unmet: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FileChange {
    pub file: String,
    pub action: &'static str,
    pub diff: Option<String>,
}

impl SubmissionEntry {
    pub fn is_as_expected(&self) -> bool {
        self.complaint().is_none()
    }

    pub fn complaint(&self) -> Option<String> {
        complaint(self.judgement.verdict, &self.expected, &self.unmet)
    }
}

/// How a solution missed its expectations, as words to follow its name. `None` if it met them.
pub fn complaint(verdict: Verdict, expected: &[Verdict], unmet: &[String]) -> Option<String> {
    if expected.contains(&verdict) {
        (!unmet.is_empty()).then(|| unmet.join(", and "))
    } else {
        Some(format!(
            "should get {}, but got {verdict}",
            Verdict::either(expected)
        ))
    }
}

/// A finding if the judge or the problem was at fault on one of the cases.
pub fn judge_error(judgement: &Judgement, problem: &Problem) -> Option<Diagnostic> {
    let case = judgement.judge_error()?;
    let message = format!(
        "cannot judge {} on {}: {}",
        judgement.name, case.name, case.run_result.message
    );
    let help = "this is no fault of the submission; correct the checker or that case's answer";
    let answer = problem.answer_file(&case.name);
    Some(Diagnostic::harness_error(message).file(&answer).help(help))
}

fn first_number(case: &Case) -> Option<u64> {
    let start = String::from_utf8(case.input.head(32).ok()?).ok()?;
    start.split_ascii_whitespace().next()?.parse().ok()
}

impl ProblemOutcome {
    pub fn new(problem: &Problem) -> Self {
        let location = problem.location.as_deref();
        let location = location.filter(|_| problem.storage != Storage::Bundled);
        Self {
            name: problem.name.clone(),
            summary: Some(Summary {
                title: problem.title.clone(),
                aliases: problem.aliases.clone(),
                bundled: problem.storage == Storage::Bundled,
                format: problem.format.clone(),
                format_label: problem.format_label().map(String::from),
                parent_folder: location.and_then(Path::parent).map(Path::to_owned),
                time_limit_is_derived: problem.limits.is_derived(),
                limits: problem.limits.base(),
                gives_partial_credit: problem.scoring.has_partial_credit(),
                full_marks: problem.scoring.full_marks(),
            }),
            ..Self::default()
        }
    }

    pub fn unreadable(name: String, error: Diagnostic) -> Self {
        Self {
            name,
            findings: vec![error],
            ..Self::default()
        }
    }

    pub fn record_cases(&mut self, cases: &[Case]) {
        self.case_count = cases.len();
        self.case_names = cases.iter().map(|case| case.name.clone()).collect();
        self.input_sizes = cases.iter().map(|case| case.input.len()).collect();
        self.first_numbers = cases.iter().map(first_number).collect();
    }

    pub fn title(&self) -> &str {
        self.summary
            .as_ref()
            .map_or(&self.name, |summary| &summary.title)
    }

    /// The submissions, as a gradebook shows them.
    pub fn rows(&self) -> Cow<'_, [GradeRow]> {
        let row = |entry: &SubmissionEntry| {
            GradeRow::new(RowResult::Judged(entry.judgement.clone().into()))
        };
        match &self.class {
            Some(rows) => rows.into(),
            None => self.submissions.iter().map(row).collect(),
        }
    }

    pub fn record_changes(&mut self, changes: &[PlannedChange]) {
        let describe = |(index, change): (usize, &PlannedChange)| FileChange {
            file: text::path(&change.path),
            action: change.action(),
            diff: (index < MAX_DIFFS).then(|| change.diff()),
        };
        self.changes = changes.iter().enumerate().map(describe).collect();
    }

    /// Records, as a failure, changes that are needed but were not made.
    pub fn record_drift(&mut self, changes: &[PlannedChange]) {
        self.record_changes(changes);
        let Some(first) = changes.first() else {
            return;
        };
        let mut diff: String = self
            .changes
            .iter()
            .filter_map(|change| change.diff.as_deref())
            .collect();
        if changes.len() > MAX_DIFFS {
            diff += &format!("and {} more", changes.len() - MAX_DIFFS);
        }
        let files = text::count(changes.len(), "file");
        let drift = Diagnostic::failure(format!(
            "the cases of {} have drifted: {files} to change",
            self.name
        ));
        self.findings.push(
            drift
                .file(&first.path)
                .detail(diff)
                .help(format!("run `juror gen {}`", self.name)),
        );
    }

    /// The highest severity among the findings and the unexpected verdicts.
    pub fn severity(&self) -> Severity {
        let unexpected = self.submissions.iter().any(|entry| !entry.is_as_expected());
        let found = self.findings.iter().map(|finding| finding.severity);
        found
            .chain(unexpected.then_some(Severity::Failure))
            .max()
            .unwrap_or(Severity::Warning)
    }
}
