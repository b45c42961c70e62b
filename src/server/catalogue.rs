//! The problems on offer, each as the edition that new submissions are judged on.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Serialize;

use super::db::{JobKind, NewJob, Queue};
use super::error::{HttpError, HttpResult};
use super::loading::Loaded;
use super::statement::Statement;
use super::{SiteConfig, snapshot};
use crate::judge::ReportedLimits;
use crate::problem::Problem;
use crate::program::language::Languages;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

#[derive(Default)]
pub struct Catalogue {
    pub offers: Vec<ProblemInfo>,
    /// The problems that could not be loaded, each with why.
    pub findings: Vec<(String, Diagnostic)>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "Problem")]
pub struct ProblemInfo {
    pub name: String,
    pub title: String,
    pub aliases: Vec<String>,
    /// The digest of its files.
    pub edition: String,
    /// Before any language's allowance. Null where each worker derives the time limit.
    pub limits: Option<ReportedLimits>,
    /// Null if there is no most.
    pub out_of: Option<f64>,
    /// Whether the smallest failing input can be asked for.
    pub can_hack: bool,
    #[serde(skip)]
    pub lower_is_better: bool,
    #[serde(skip)]
    pub statement: Arc<Statement>,
    /// The languages of its own programs, which a worker must have too.
    #[serde(skip)]
    judging_needs: BTreeSet<String>,
    #[serde(skip)]
    searching_needs: BTreeSet<String>,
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
            source
                .files
                .iter()
                .filter_map(|file| languages.of_file(&file.name))
                .for_each(|language| _ = ids.insert(language.id.clone()))
        } else {
            _ = ids.insert(source.language.id.clone())
        }
    }
    Ok(ids)
}

impl ProblemInfo {
    pub fn new(problem: &Problem, edition: String, site: &SiteConfig) -> Result<Self> {
        let has_inputs = problem.description().is_some() || !problem.generators.is_empty();
        let needs = |tools| languages_of(problem, tools, &site.languages);
        Ok(Self {
            name: problem.name.clone(),
            title: problem.title.clone(),
            aliases: problem.aliases.clone(),
            edition,
            limits: (!problem.limits.is_derived()).then(|| problem.limits.base().into()),
            out_of: Some(problem.scoring.full_marks()).filter(|most| most.is_finite()),
            can_hack: site.allows_hacks && has_inputs && problem.reference.is_some(),
            lower_is_better: problem.lower_is_better(),
            statement: Statement::of(problem)?.into(),
            judging_needs: needs(snapshot::judging_tools(problem))?,
            searching_needs: needs(snapshot::searching_tools(problem))?,
        })
    }

    pub fn new_job(&self, kind: JobKind, language: &str) -> NewJob<'_> {
        let own = match kind {
            JobKind::Judge => &self.judging_needs,
            JobKind::Hack => &self.searching_needs,
        };
        NewJob {
            kind,
            edition: &self.edition,
            is_fresh: false,
            queue: Queue::for_languages(own.iter().map(String::as_str).chain([language])),
        }
    }
}

impl Catalogue {
    /// This catalogue with what was loaded, and why some could not be. Such a problem stays as it
    /// was. With `is_whole`, those that are not among `loaded` go.
    pub fn updated(&self, loaded: Vec<Loaded>, is_whole: bool) -> (Self, VecDeque<Diagnostic>) {
        let mut next = Self::default();
        if !is_whole {
            next.offers.clone_from(&self.offers);
            next.findings.clone_from(&self.findings);
            next.findings
                .retain(|(name, _)| loaded.iter().all(|(other, _)| other != name));
        }
        let mut new_findings = VecDeque::new();
        for (name, offer) in loaded {
            let place = next.offers.iter().position(|offer| offer.name == name);
            match (offer, place) {
                (Ok(offer), Some(place)) => next.offers[place] = offer,
                (Ok(offer), None) => next.offers.push(offer),
                (Err(error), _) => {
                    let earlier = self.offers.iter().find(|offer| offer.name == name);
                    let fate = if earlier.is_some() {
                        "stays as it was"
                    } else {
                        "is left out"
                    };
                    next.offers
                        .extend(earlier.filter(|_| place.is_none()).cloned());
                    let finding = Diagnostic {
                        message: format!("{name} {fate}: {}", error.message),
                        ..error
                    };
                    new_findings.push_back(finding.clone());
                    next.findings.push((name, finding));
                }
            }
        }
        (next, new_findings)
    }

    /// By name, else by alias, in any letter case. The error says what may have been meant.
    pub fn find(&self, wanted: &str) -> HttpResult<&ProblemInfo> {
        let is = |name: &String| name.eq_ignore_ascii_case(wanted.trim());
        let find =
            |test: &dyn Fn(&ProblemInfo) -> bool| self.offers.iter().find(|offer| test(offer));
        find(&|offer| offer.name == wanted)
            .or_else(|| find(&|offer| is(&offer.name)))
            .or_else(|| find(&|offer| offer.aliases.iter().any(is)))
            .ok_or_else(|| self.unknown(wanted))
    }

    pub fn unknown(&self, wanted: &str) -> HttpError {
        let wanted = text::inline(text::shorten(wanted, 100));
        let help = text::nearest(&wanted, self.offers.iter().map(|offer| &*offer.name))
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
