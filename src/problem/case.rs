//! Test cases, and where a problem's cases come from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{CaseSetup, DataPlan, InputRecipe, Problem, Visibility};
use crate::support::content::Content;
use crate::support::diagnostic::{Diagnostic, Result};

/// A case that is ready to be judged.
#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub input: Content,
    pub answer: Content,
    pub visibility: Visibility,
}

#[derive(Debug)]
pub enum CaseSource {
    /// The pairs of files in the problem's folder, and the cases that its recipes generate.
    Folder,
    /// The files that the problem's loader listed.
    Listed(CaseList),
    /// Cases that have no files, in the order that they are judged.
    InMemory(Vec<Case>),
}

#[derive(Debug)]
pub struct CaseList {
    /// In the order that they are judged.
    pub cases: Vec<ListedCase>,
    index_by_name: HashMap<String, usize>,
    /// Warnings that affect every verdict, so every command shows them.
    pub warnings: Vec<Diagnostic>,
    /// Whether a missing answer is made by the reference solution, rather than being an error.
    pub may_lack_answers: bool,
    /// How the files are made, if the package says so for all of them.
    pub plan: Option<DataPlan>,
}

#[derive(Debug)]
pub struct ListedCase {
    pub name: String,
    /// The input file. If it is missing, `recipe` generates the input.
    pub input: PathBuf,
    pub answer: PathBuf,
    pub recipe: Option<InputRecipe>,
    pub setup: Arc<CaseSetup>,
    pub visibility: Visibility,
    /// Shown to a student who fails this case.
    pub hint: Option<Arc<str>>,
    pub checksums: Option<Checksums>,
}

/// The SHA-256 that each file of a case must have, in hexadecimal.
#[derive(Debug)]
pub struct Checksums {
    pub input: String,
    pub answer: String,
}

impl ListedCase {
    /// A secret case that has only its two files.
    pub(super) fn new(name: String, input: PathBuf, answer: PathBuf) -> Self {
        Self {
            name,
            input,
            answer,
            recipe: None,
            setup: Arc::default(),
            visibility: Visibility::Secret,
            hint: None,
            checksums: None,
        }
    }

    /// The checksums of the input and of the answer.
    pub fn checksums(&self) -> [Option<&String>; 2] {
        let both = self.checksums.as_ref();
        [both.map(|both| &both.input), both.map(|both| &both.answer)]
    }
}

impl CaseList {
    pub(super) fn new(cases: Vec<ListedCase>) -> Self {
        let names = cases.iter().map(|case| case.name.clone());
        Self {
            index_by_name: names.zip(0..).collect(),
            cases,
            warnings: Vec::new(),
            may_lack_answers: false,
            plan: None,
        }
    }
}

impl Problem {
    /// The cases that the loader listed. Empty for any other [`CaseSource`].
    pub fn listed_cases(&self) -> &[ListedCase] {
        match &self.cases {
            CaseSource::Listed(list) => &list.cases,
            CaseSource::Folder | CaseSource::InMemory(_) => &[],
        }
    }

    pub(super) fn listed_case(&self, name: &str) -> Option<&ListedCase> {
        let CaseSource::Listed(list) = &self.cases else {
            return None;
        };
        list.index_by_name
            .get(name)
            .map(|&index| &list.cases[index])
    }

    /// Has `solution` answer the listed cases, if the problem has no solution of its own to do so.
    pub fn lend_reference(&mut self, solution: Option<&Path>) {
        if self.reference.is_none() && matches!(self.cases, CaseSource::Listed(_)) {
            self.reference = solution.map(Path::to_owned);
        }
    }

    /// The number of cases, counted without loading or generating them.
    pub fn case_count(&self) -> Result<usize> {
        if let CaseSource::InMemory(cases) = &self.cases {
            return Ok(cases.len());
        }
        let uncommitted = self.recipes.iter().filter(|recipe| !recipe.commit);
        Ok(self.list_cases()?.cases.len() + uncommitted.count())
    }

    /// Whether arguments and files may differ from case to case. See [`Self::setup`].
    pub fn has_setup_per_case(&self) -> bool {
        !self.listed_cases().is_empty()
    }

    /// What the problem's author tells a student who fails this case.
    pub fn hint(&self, case: &str) -> Option<&str> {
        self.listed_case(case)?.hint.as_deref()
    }

    /// The file to point at when this case's answer may be wrong. Empty if there is none.
    pub fn answer_file(&self, case: &str) -> PathBuf {
        match &self.cases {
            CaseSource::Folder => {
                let mut listed = self
                    .list_cases()
                    .into_iter()
                    .flat_map(|listing| listing.cases);
                let answer = listed
                    .find(|files| files.name == case)
                    .and_then(|files| files.answer);
                self.folder
                    .join(answer.unwrap_or_else(|| format!("{case}.ans").into()))
            }
            _ => self
                .listed_case(case)
                .map(|listed| listed.answer.clone())
                .unwrap_or_default(),
        }
    }
}
