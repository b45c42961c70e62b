//! The problems on offer, each as the edition that new submissions are judged on.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Serialize;

use super::database::{Kind, Order, Queue};
use super::refusal::{Refusal, Reply};
use super::statement::Statement;
use super::{Site, edition};
use crate::diagnostic::{Diagnostic, Result};
use crate::judge::ShownLimits;
use crate::language::Languages;
use crate::problem::{Problem, Scoring};
use crate::{folder, text};

pub struct Catalogue {
    pub offers: Vec<Offer>,
    /// Why some problems are not among them.
    pub findings: Vec<Diagnostic>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "Problem")]
pub struct Offer {
    pub name: String,
    pub title: String,
    pub aliases: Vec<String>,
    /// The digest of its files.
    pub edition: String,
    /// Before any language's allowance. Null where each worker derives the time limit.
    pub limits: Option<ShownLimits>,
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
        match source.is_scripted() {
            true => (source
                .files
                .iter()
                .filter_map(|file| languages.of_file(&file.name)))
            .for_each(|language| _ = ids.insert(language.id.clone())),
            false => _ = ids.insert(source.language.id.clone()),
        }
    }
    Ok(ids)
}

impl Offer {
    fn new(problem: &Problem, edition: String, site: &Site) -> Result<Self> {
        if problem.list_cases()?.cases.is_empty()
            && problem.recipes.iter().all(|recipe| recipe.commit)
        {
            return Err(
                Diagnostic::bad_input(format!("{} has no cases", problem.name))
                    .file(&problem.folder)
                    .help(format!("run `juror gen {}`", problem.name)),
            );
        }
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
            lower_is_better: matches!(&problem.scoring, Scoring::Tree(tree) if tree.best < tree.root.out_of),
            statement: Statement::of(problem)?.into(),
            judging_needs: needs(edition::judging_tools(problem))?,
            searching_needs: needs(edition::searching_tools(problem))?,
        })
    }

    pub fn order(&self, kind: Kind, language: &str) -> Order<'_> {
        let own = match kind {
            Kind::Judge => &self.judging_needs,
            Kind::Hack => &self.searching_needs,
        };
        Order {
            kind,
            edition: &self.edition,
            queue: Queue::needing(own.iter().map(String::as_str).chain([language])),
        }
    }
}

impl Catalogue {
    /// Reads the problems from disk. `store` puts an edition's file in the database.
    pub fn read(site: &Site, store: impl Fn(&str, &std::fs::File) -> Result<()>) -> Result<Self> {
        let (mut offers, mut findings) = (Vec::<Offer>::new(), Vec::new());
        for found in (site.find_problems)()? {
            let prepare = |problem: Problem| {
                let packed = edition::pack(&problem, &site.cache);
                let offer = packed
                    .and_then(|(digest, file)| Ok((Offer::new(&problem, digest, site)?, file)));
                if problem.is_bundled || problem.package.is_some_and(|package| package.is_unpacked)
                {
                    let _ = folder::remove(&problem.boundary);
                }
                offer
            };
            match found.load(&site.cache, &site.languages).and_then(prepare) {
                Ok((offer, _)) if offers.iter().any(|other| other.name == offer.name) => {
                    let message = format!("two problems are called {}", offer.name);
                    findings.push(Diagnostic::bad_input(message).help("rename one"));
                }
                Ok((offer, file)) => {
                    store(&offer.edition, &file)?;
                    offers.push(offer);
                }
                Err(error) => findings.push(Diagnostic {
                    message: format!("{} is left out: {}", found.name(), error.message),
                    ..error
                }),
            }
        }
        Ok(Self { offers, findings })
    }

    /// By name, else by alias, in any letter case. The error says what may have been meant.
    pub fn find(&self, wanted: &str) -> Reply<&Offer> {
        let is = |name: &String| name.eq_ignore_ascii_case(wanted.trim());
        let find = |test: &dyn Fn(&Offer) -> bool| self.offers.iter().find(|offer| test(offer));
        find(&|offer| offer.name == wanted)
            .or_else(|| find(&|offer| is(&offer.name)))
            .or_else(|| find(&|offer| offer.aliases.iter().any(is)))
            .ok_or_else(|| {
                let wanted = text::inline(text::shorten(wanted, 100));
                let help = text::nearest(&wanted, self.offers.iter().map(|offer| &*offer.name))
                    .map_or("see the list of problems".into(), |name| {
                        format!("did you mean `{name}`?")
                    });
                Refusal::new(
                    StatusCode::NOT_FOUND,
                    format!("there is no problem called `{wanted}`"),
                    help,
                )
            })
    }
}
