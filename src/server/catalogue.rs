//! The problems that are served, each in the version that new submissions are judged on.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Serialize;

use super::contests::ServedContest;
use super::db::{Column, JobKind, NewJob, Queue};
use super::error::{HttpError, HttpResult};
use super::loading::LoadResult;
use super::statement::{SecretCases, Statement};
use super::{SiteConfig, snapshot};
use crate::judge::{ReportedLimits, search};
use crate::problem::{Case, Problem, Storage};
use crate::program::language::Languages;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Digest;
use crate::support::text;

#[derive(Default)]
pub struct Catalogue {
    pub problems: Vec<ProblemInfo>,
    /// The names of the problems that could not be loaded, each with the reason.
    pub findings: Vec<(String, Diagnostic)>,
    pub contests: Vec<Arc<ServedContest>>,
    /// In a student's catalogue, the names of the problems that are not open to them.
    pub hidden: Vec<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "Problem")]
pub struct ProblemInfo {
    pub name: String,
    pub title: String,
    pub aliases: Vec<String>,
    /// The digest of this version of the problem's files.
    pub edition: String,
    /// Before any language's allowance. Null where each worker derives the time limit.
    pub limits: Option<ReportedLimits>,
    /// The maximum score. Null if there is none.
    pub out_of: Option<f64>,
    /// Whether the smallest failing input can be asked for.
    pub can_hack: bool,
    /// Whether a contest keeps the caller from seeing any search, also one that the staff made.
    #[serde(skip)]
    pub hides_hacks: bool,
    #[serde(skip)]
    pub case_count: usize,
    #[serde(skip)]
    pub has_samples: bool,
    #[serde(skip)]
    pub is_interactive: bool,
    #[serde(skip)]
    pub lower_is_better: bool,
    #[serde(skip)]
    pub adds_up_groups: bool,
    /// The full path of its folder or archive. Empty for a bundled problem.
    #[serde(skip)]
    pub place: String,
    #[serde(skip)]
    pub statement: Arc<Statement>,
    /// Read only once another problem has attachments.
    #[serde(skip)]
    pub secrets: Arc<OnceLock<SecretCases>>,
    /// The cases that the searches of other problems must not show.
    #[serde(skip)]
    pub secret_case_digests: Arc<HashSet<Digest>>,
    /// The languages of the programs that judging runs, which a worker must have too.
    #[serde(skip)]
    judging_languages: BTreeSet<String>,
    /// The same for a search for a failing input.
    #[serde(skip)]
    searching_languages: BTreeSet<String>,
}

fn languages_of(
    problem: &Problem,
    tools: Vec<&Path>,
    languages: &Languages,
) -> Result<BTreeSet<String>> {
    let mut ids = BTreeSet::new();
    for path in BTreeSet::from_iter(tools) {
        let source = problem.read_tool(path, languages)?;
        if source.is_scripted() {
            let used = source
                .files
                .iter()
                .filter_map(|file| languages.of_file(&file.name));
            ids.extend(used.map(|language| language.id.clone()));
        } else {
            ids.insert(source.language.id.clone());
        }
    }
    Ok(ids)
}

impl ProblemInfo {
    pub fn new(
        problem: &Problem,
        cases: &[Case],
        edition: String,
        site: &SiteConfig,
    ) -> Result<Self> {
        let has_inputs = problem.description().is_some() || !problem.generators.is_empty();
        let languages_for = |tools| languages_of(problem, tools, &site.languages);
        Ok(Self {
            name: problem.name.clone(),
            title: problem.title.clone(),
            aliases: problem.aliases.clone(),
            edition,
            limits: (!problem.limits.is_derived()).then(|| problem.limits.base().into()),
            out_of: Some(problem.scoring.full_marks()).filter(|points| points.is_finite()),
            can_hack: site.allows_hacks && has_inputs && problem.reference.is_some(),
            hides_hacks: false,
            case_count: problem.case_count()?,
            has_samples: problem
                .list_cases()?
                .cases
                .iter()
                .any(|case| case.visibility.is_sample()),
            is_interactive: problem.is_interactive_or_multi_pass(),
            lower_is_better: problem.lower_is_better(),
            adds_up_groups: problem.adds_up_groups(),
            place: String::new(),
            statement: Statement::of(problem, cases)?.into(),
            secrets: match problem.storage {
                Storage::Bundled => OnceLock::from(SecretCases::default()).into(),
                _ => Arc::default(),
            },
            secret_case_digests: search::secret_case_digests(cases, problem.function.as_ref())?
                .into(),
            judging_languages: languages_for(snapshot::judging_tools(problem))?,
            searching_languages: languages_for(snapshot::searching_tools(problem))?,
        })
    }

    /// A job on this version of the problem, for a submission in `language`.
    pub fn new_job(&self, kind: JobKind, language: &str) -> NewJob<'_> {
        let tool_languages = match kind {
            JobKind::Judge | JobKind::Run | JobKind::Execute => &self.judging_languages,
            JobKind::Hack => &self.searching_languages,
        };
        NewJob {
            kind,
            edition: &self.edition,
            is_fresh: false,
            queue: Queue::for_languages(
                tool_languages.iter().map(String::as_str).chain([language]),
            ),
        }
    }
}

impl Catalogue {
    pub fn columns(&self) -> Vec<Column> {
        let column = |info: &ProblemInfo| Column {
            out_of: info.out_of,
            name: info.name.clone(),
            lower_is_better: info.lower_is_better,
        };
        self.problems.iter().map(column).collect()
    }

    /// Returns this catalogue with the `loaded` problems in it, and the errors of those that
    /// failed. A problem that failed keeps its previous version. A full reload removes the problems
    /// that are not in `loaded`.
    pub fn updated(
        &self,
        loaded: Vec<LoadResult>,
        is_full_reload: bool,
    ) -> (Self, VecDeque<Diagnostic>) {
        let mut next = Self::default();
        if !is_full_reload {
            next.problems.clone_from(&self.problems);
            next.findings.clone_from(&self.findings);
            next.findings
                .retain(|(name, _)| loaded.iter().all(|(other, _)| other != name));
        }
        let mut new_findings = VecDeque::new();
        for (name, info) in loaded {
            let index = next.problems.iter().position(|info| info.name == name);
            match (info, index) {
                (Ok(info), Some(index)) => next.problems[index] = info,
                (Ok(info), None) => next.problems.push(info),
                (Err(error), _) => {
                    let earlier = self.problems.iter().find(|info| info.name == name);
                    let consequence = if earlier.is_some() {
                        "stays as it was"
                    } else {
                        "is left out"
                    };
                    next.problems
                        .extend(earlier.filter(|_| index.is_none()).cloned());
                    let finding = Diagnostic {
                        message: format!("{name} {consequence}: {}", error.message),
                        ..error
                    };
                    new_findings.push_back(finding.clone());
                    next.findings.push((name, finding));
                }
            }
        }
        (next, new_findings)
    }

    /// Finds a problem by name, or else by alias, in any letter case. The error suggests a near
    /// name.
    pub fn find(&self, wanted: &str) -> HttpResult<&ProblemInfo> {
        let matches_wanted = |name: &String| name.eq_ignore_ascii_case(wanted.trim());
        let find =
            |test: &dyn Fn(&ProblemInfo) -> bool| self.problems.iter().find(|info| test(info));
        find(&|info| info.name == wanted)
            .or_else(|| find(&|info| matches_wanted(&info.name)))
            .or_else(|| find(&|info| info.aliases.iter().any(matches_wanted)))
            .ok_or_else(|| self.unknown(wanted))
    }

    pub fn unknown(&self, wanted: &str) -> HttpError {
        let wanted = text::inline(text::shorten(wanted, 100));
        let help = text::nearest(&wanted, self.problems.iter().map(|info| &*info.name))
            .map_or("see the list of problems".into(), |name| {
                format!("did you mean `{name}`?")
            });
        HttpError::new(
            StatusCode::NOT_FOUND,
            format!("there is no problem called `{wanted}`"),
            help,
        )
    }
}
