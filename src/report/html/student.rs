//! One student's line of the page, and what opens below it.

use super::SourceListing;
use super::strip::{self, CaseColumns};
use crate::judge::Judgement;
use crate::judge::outcome::GradeRow;
use crate::support::limits::{KIB, Size, Time};
use crate::support::text;
use crate::support::verdict::Verdict;

/// The maximum bytes shown of each student's source.
const MAX_BYTES_SHOWN: u64 = 64 * KIB;
const MAX_FAILURES_NAMED: usize = 12;

pub struct StudentSection<'a> {
    pub anchor: String,
    pub row: &'a GradeRow,
    pub judgement: Option<&'a Judgement>,
    pub strip: Vec<(Verdict, String)>,
}

impl<'a> StudentSection<'a> {
    pub fn new(anchor: String, row: &'a GradeRow, columns: &CaseColumns) -> Self {
        let judgement = row.judgement();
        Self {
            anchor,
            row,
            judgement,
            strip: judgement
                .map(|judgement| strip::paths(judgement, columns))
                .unwrap_or_default(),
        }
    }

    /// Whether the row has no grade, so that the teacher must look at it.
    pub fn is_ungraded(&self) -> bool {
        self.judgement.is_none_or(Judgement::is_judge_error)
    }

    pub fn points(&self) -> String {
        let score = self
            .judgement
            .and_then(|judgement| judgement.score.as_ref());
        score
            .map(|score| score.points.to_string())
            .unwrap_or_default()
    }

    /// "12 ms of 0.5 s".
    pub fn time(&self) -> String {
        let Some(judgement) = self.judgement else {
            return String::new();
        };
        let limit = Time(judgement.limits.time);
        match judgement.slowest() {
            Some(case) => format!("{} of {limit}", text::elapsed(case.run_result.cpu())),
            None => format!("limit {limit}"),
        }
    }

    pub fn facts(&self, case_count: &usize) -> String {
        let Some(judgement) = self.judgement else {
            return String::new();
        };
        let language = judgement.built_as();
        let limits = judgement.limits;
        let mut facts = format!(
            "{language}, within {} and {}.",
            Time(limits.time),
            Size(limits.memory)
        );
        if !judgement.cases.is_empty() {
            let passed = judgement.passed();
            let memory = Size(judgement.peak_memory());
            facts += &format!(" Passed {passed} of {case_count}, in at most {memory}.");
        }
        for group in judgement.score.iter().flat_map(|score| &score.groups) {
            facts += &format!(" {group}.");
        }
        facts
    }

    pub fn other_failures(&self) -> String {
        let cases = self
            .judgement
            .into_iter()
            .flat_map(|judgement| &judgement.cases);
        let mut failed = cases
            .filter(|case| case.run_result.verdict != Verdict::Accepted)
            .skip(1);
        let named = failed.by_ref().take(MAX_FAILURES_NAMED);
        let named: Vec<_> = named
            .map(|case| format!("{} ({})", case.name, case.run_result.verdict))
            .collect();
        match failed.count() {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    }

    pub fn listings(&self) -> Vec<SourceListing> {
        let mut room = MAX_BYTES_SHOWN;
        let files = self
            .judgement
            .into_iter()
            .flat_map(|judgement| &judgement.source.files);
        let listing = |file: &crate::program::SourceFile| {
            let name = text::name(file.real_name.as_ref()?);
            let bytes = file.content.head(room).ok()?;
            room -= bytes.len() as u64;
            Some(SourceListing::new(name, &bytes, file.content.len()))
        };
        files.filter_map(listing).collect()
    }
}
