//! One student's line in a gradebook.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::judge::Judgement;
use crate::program::{SavedFile, Source};
use crate::support::text;
use crate::support::verdict::Verdict;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Row")]
pub struct GradeRow {
    #[serde(flatten)]
    #[schemars(with = "RowJson")]
    pub outcome: RowResult,
    /// The name on the roster.
    pub student: Option<String>,
    pub id: Option<String>,
    pub late: bool,
    /// The files of the program that was judged. The upload's other files are in `unused_files`.
    pub files: Vec<String>,
    pub unused_files: Vec<String>,
    /// The name of another row with the same source. `copies` is the number of such rows.
    pub identical_to: Option<String>,
    pub copies: usize,
    pub notes: Vec<String>,
    /// The group whose work this is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// Whether there is a roster and this upload is credited to nobody on it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unmatched: bool,
    /// The students whom an unmatched upload may be from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<CandidateStudent>,
    /// The names of the row's uploads. A name stays the same when the student uploads again.
    #[serde(skip)]
    pub uploads: Vec<String>,
    #[serde(skip)]
    pub roster_line: Option<u64>,
    /// The student's ids on the roster, after the first.
    #[serde(skip)]
    pub other_ids: Vec<String>,
    /// Whether an upload that is credited to nobody may be this student's.
    #[serde(skip)]
    pub may_have_more: bool,
    /// Whether another student's upload has a file or a folder with this student's name.
    #[serde(skip)]
    pub has_misfiled_work: bool,
    /// For an unmatched upload that may hold code, the roster's lines of all whom it may be from.
    #[serde(skip)]
    pub possible_owners: Vec<u64>,
    /// The folders and files in the student's uploads that have another student's name, each with how to settle it.
    #[serde(skip)]
    pub entries_of_others: BTreeMap<String, String>,
    /// When the student handed in, as each of their rows on the roster writes it.
    #[serde(skip)]
    pub handed_in: Vec<String>,
    /// Whether a judged file is from outside any export of Canvas or Moodle.
    #[serde(skip)]
    pub is_outside_export: bool,
    /// Whether such a file has the word `late` in its name, or in that of its upload or a folder.
    #[serde(skip)]
    pub is_called_late: bool,
    /// How all of the student's work arrived, for this problem or another.
    #[serde(skip)]
    pub delivery: Delivery,
    /// The roster's lines of the students who share an upload with this one.
    #[serde(skip)]
    pub partners: Vec<u64>,
    /// In a homework, the row and the program as they were before each resubmission.
    #[serde(skip)]
    pub earlier_attempts: Vec<(GradeRow, Option<Source>)>,
    /// The student's own deadline, as the roster writes it.
    #[serde(skip)]
    pub due: Option<String>,
    /// How late the status in Moodle's worksheet says that the work is. Zero is on time.
    #[serde(skip)]
    pub late_in_moodle: Option<jiff::SignedDuration>,
    /// Canvas's number for the student's newest file. Feedback goes back under it.
    #[serde(skip)]
    pub attachment: Option<u64>,
    /// The same for the oldest file. An earlier mark for a lower number is from another download.
    #[serde(skip)]
    pub first_attachment: Option<u64>,
    /// Moodle's number for the participant, or for the group. Feedback goes back under it.
    #[serde(skip)]
    pub moodle_id: Option<String>,
    /// Files that may be the real answer, if the program that was judged turns out to fail.
    #[serde(skip)]
    pub rivals: Option<RivalFiles>,
    /// The student's other programs, which are tried if the row loses points.
    #[serde(skip)]
    pub spares: Vec<SpareProgram>,
    /// The student's current files, for this problem or another.
    #[serde(skip)]
    pub all_files: Arc<[SavedFile]>,
}

/// The ways in which any of a student's files came.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delivery {
    pub in_export: bool,
    pub outside_export: bool,
    pub marked_late: bool,
    /// Whether files that a time may be needed for came in different downloads of an export.
    pub in_several_exports: bool,
    /// Whether files from outside any export came in different folders of uploads, or only some are called late.
    pub in_several_folders: bool,
}

#[derive(Clone, Debug)]
pub struct SpareProgram {
    pub entry: SavedFile,
    pub names_another_task: bool,
    /// What the row says if this program would earn more.
    pub doubt: RivalFiles,
}

/// A student's files that put a row's mark in doubt.
#[derive(Clone, Debug)]
pub struct RivalFiles {
    /// The status of a row that has no mark because of them.
    pub status: RowStatus,
    /// The student sees this, so it quotes nothing from a run.
    pub why: String,
    pub names: Vec<String>,
    /// How to settle them.
    pub notes: Vec<String>,
}

impl RivalFiles {
    /// A doubt about the judged program itself.
    pub fn refusal(why: String, notes: Vec<String>) -> Self {
        Self {
            status: RowStatus::Refused,
            why,
            names: Vec::new(),
            notes,
        }
    }
}

/// A student whom an unmatched upload may be from.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Candidate")]
pub struct CandidateStudent {
    pub student: String,
    pub id: Option<String>,
    /// The option that credits the upload to this student, quoted for a shell.
    pub option: String,
}

/// Two programs that are alike.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SimilarPair {
    /// The share of their uncommon code that both have.
    pub percent: u8,
    pub programs: [SimilarSide; 2],
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SimilarSide {
    pub student: String,
    pub id: Option<String>,
    /// The source's lines, each with whether the other program has its like.
    #[serde(skip)]
    pub lines: Vec<(String, bool)>,
}

impl SimilarSide {
    pub fn title(&self) -> String {
        with_id(&self.student, self.id.as_deref())
    }
}

/// "Alpha Delta (101)". An id that stands in for the name is given once.
fn with_id(name: &str, id: Option<&str>) -> String {
    match id {
        Some(id) if id != name => format!("{name} ({id})"),
        _ => name.to_owned(),
    }
}

#[derive(Clone, Debug)]
pub enum RowResult {
    Judged(Box<Judgement>),
    Unjudged {
        name: String,
        status: RowStatus,
        why: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Status")]
pub enum RowStatus {
    Judged,
    /// On the roster, with no upload.
    Missing,
    NoSource,
    SeveralPrograms,
    /// An archive or a file that could not be read, or is past a limit.
    Refused,
    /// In a homework, the program may be in a file that is named after no problem.
    Misnamed,
}

impl RowStatus {
    pub fn has_no_program(self) -> bool {
        matches!(self, Self::Missing | Self::NoSource)
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Judged => "judged",
            Self::Missing => "missing",
            Self::NoSource => "no source",
            Self::SeveralPrograms => "several programs",
            Self::Refused => "refused",
            Self::Misnamed => "misnamed",
        }
    }
}

impl RowResult {
    pub fn unjudged(name: String, status: RowStatus, why: String) -> Self {
        Self::Unjudged { name, status, why }
    }
}

/// A row's result in JSON. Judged and unjudged rows have the same fields, so that a reader can
/// treat them alike.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum RowJson<'a> {
    Judged {
        #[serde(flatten)]
        judgement: &'a Judgement,
        status: RowStatus,
    },
    Unjudged {
        name: &'a str,
        language: (),
        verdict: (),
        message: &'a str,
        hints: [(); 0],
        score: (),
        limits: (),
        build_ms: (),
        cases: [(); 0],
        failure: (),
        status: RowStatus,
    },
}

impl Serialize for RowResult {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let shown = match self {
            Self::Judged(judgement) => RowJson::Judged {
                judgement,
                status: RowStatus::Judged,
            },
            Self::Unjudged { name, status, why } => RowJson::Unjudged {
                name,
                language: (),
                verdict: (),
                message: why,
                hints: [],
                score: (),
                limits: (),
                build_ms: (),
                cases: [],
                failure: (),
                status: *status,
            },
        };
        shown.serialize(serializer)
    }
}

impl GradeRow {
    /// Gives the row no mark, since one of these files may be the one that counts.
    pub fn withhold_for(&mut self, rivals: RivalFiles) {
        self.outcome = RowResult::unjudged(self.name().to_owned(), rivals.status, rivals.why);
        self.unused_files.append(&mut self.files);
        for name in rivals.names {
            if !self.unused_files.contains(&name) {
                self.unused_files.push(name);
            }
        }
        self.notes.extend(rivals.notes);
    }

    pub fn new(outcome: RowResult) -> Self {
        Self {
            outcome,
            student: None,
            id: None,
            late: false,
            files: Vec::new(),
            unused_files: Vec::new(),
            identical_to: None,
            copies: 0,
            notes: Vec::new(),
            group: None,
            unmatched: false,
            candidates: Vec::new(),
            uploads: Vec::new(),
            roster_line: None,
            other_ids: Vec::new(),
            may_have_more: false,
            has_misfiled_work: false,
            possible_owners: Vec::new(),
            handed_in: Vec::new(),
            is_outside_export: false,
            is_called_late: false,
            delivery: Delivery::default(),
            partners: Vec::new(),
            earlier_attempts: Vec::new(),
            due: None,
            late_in_moodle: None,
            entries_of_others: BTreeMap::new(),
            attachment: None,
            first_attachment: None,
            moodle_id: None,
            rivals: None,
            spares: Vec::new(),
            all_files: Arc::default(),
        }
    }

    /// The upload's path below the graded folder, or the student's name in an export.
    pub fn name(&self) -> &str {
        match &self.outcome {
            RowResult::Judged(judgement) => &judgement.name,
            RowResult::Unjudged { name, .. } => name,
        }
    }

    /// The student's name on the roster, or else the row's name.
    pub fn title(&self) -> &str {
        self.student.as_deref().unwrap_or(self.name())
    }

    /// Whether the student handed in nothing, or nothing that is a program.
    pub fn has_no_program(&self) -> bool {
        self.status().has_no_program()
    }

    pub fn status(&self) -> RowStatus {
        match self.outcome {
            RowResult::Judged(_) => RowStatus::Judged,
            RowResult::Unjudged { status, .. } => status,
        }
    }

    /// The title with the student's id, to tell namesakes apart.
    pub fn title_with_id(&self) -> String {
        with_id(self.title(), self.id.as_deref())
    }

    pub fn judgement(&self) -> Option<&Judgement> {
        match &self.outcome {
            RowResult::Judged(judgement) => Some(judgement),
            RowResult::Unjudged { .. } => None,
        }
    }

    pub fn points(&self) -> Option<f64> {
        Some(self.judgement()?.score.as_ref()?.points)
    }

    /// Whether the row has a score that another program could better.
    pub fn has_lost_points(&self) -> bool {
        self.judgement().is_some_and(|judgement| {
            judgement.score.as_ref().is_some_and(|score| {
                judgement.verdict != Verdict::Accepted || score.points < score.out_of
            })
        })
    }

    /// The verdict's code, or why there is none.
    pub fn result(&self) -> &'static str {
        match &self.outcome {
            RowResult::Judged(judgement) => judgement.verdict.code(),
            RowResult::Unjudged { status, .. } => status.in_words(),
        }
    }

    /// One line on what went wrong. Empty if nothing did.
    pub fn reason(&self) -> String {
        let message = match &self.outcome {
            RowResult::Judged(judgement) => &judgement.message,
            RowResult::Unjudged { why, .. } => why,
        };
        // A compiler's first lines only give the location, so look for the error itself.
        let is_error = |line: &&str| {
            ["error:", "Error", "undefined", "multiple definition"]
                .iter()
                .any(|sign| line.contains(sign))
        };
        let line = message
            .lines()
            .find(is_error)
            .or(message.lines().find(|line| !line.starts_with('#')));
        text::inline(line.unwrap_or_default().trim())
    }

    /// What a teacher should know, beside the result.
    pub fn remarks(&self) -> Vec<String> {
        let identical = self.identical_to.as_ref().map(|other| match self.copies {
            1 => format!("identical to {other}"),
            copies => format!("identical to {other} and {} more", copies - 1),
        });
        let candidates = self.candidates.iter().map(|candidate| {
            let student = with_id(&candidate.student, candidate.id.as_deref());
            format!("if it is from {student}, pass {}", candidate.option)
        });
        let group = self
            .group
            .iter()
            .map(|name| format!("the work of the group {name}"));
        let notes = self.notes.iter().cloned();
        notes
            .chain(candidates)
            .chain(group)
            .chain(identical)
            .collect()
    }
}
