//! The list of problems, and a problem with its form.

use askama::Template;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Redirect};

use super::form::Form;
use super::render;
use super::session::Visitor;
use crate::language::Language;
use crate::server::app::App;
use crate::server::catalogue::Offer;
use crate::server::database::Standing;
use crate::server::http::{Part, Shared};
use crate::server::intake::Upload;
use crate::server::refusal::{Reason, Refusal, Reply};
use crate::server::view::{Selection, View};

const MOST_RECENT: u16 = 5;

#[derive(Template)]
#[template(path = "problems.html")]
struct List<'a> {
    visitor: Option<&'a Visitor>,
    rows: Vec<(&'a Offer, Standing)>,
}

#[derive(Template)]
#[template(path = "problem.html")]
struct Problem<'a> {
    visitor: Option<&'a Visitor>,
    offer: &'a Offer,
    languages: Vec<&'a Language>,
    submissions: Vec<View>,
    draft: &'a Form,
    mistake: Option<&'a Reason>,
}

pub async fn list(State(app): Shared, visitor: Visitor) -> Reply {
    let catalogue = app.catalogue();
    let standings = app
        .standings(&catalogue, &[visitor.caller.number()])
        .await?;
    render(&List {
        visitor: Some(&visitor),
        rows: catalogue
            .offers
            .iter()
            .zip(standings.into_iter().flatten())
            .collect(),
    })
}

async fn page(
    app: &App,
    visitor: &Visitor,
    name: &str,
    draft: &Form,
    mistake: Option<&Reason>,
) -> Reply {
    let catalogue = app.catalogue();
    let offer = catalogue.find(name)?;
    let own = Selection {
        problem: Some(offer.name.clone()),
        student: Some(visitor.caller.number()),
        limit: Some(MOST_RECENT),
        ..Selection::default()
    };
    let census = app.database.census().await?;
    let can_be_judged = |language: &&Language| {
        census.workers.is_empty() || census.lacking([&*language.id].into_iter()).is_empty()
    };
    let submissions = app.submissions(&visitor.caller, &own).await?.submissions;
    render(&Problem {
        visitor: Some(visitor),
        offer,
        languages: app
            .site
            .languages
            .all()
            .iter()
            .map(|own| &**own)
            .filter(can_be_judged)
            .collect(),
        submissions,
        draft,
        mistake,
    })
}

pub async fn show(State(app): Shared, visitor: Visitor, Part(name): Part<String>) -> Reply {
    page(&app, &visitor, &name, &Form::default(), None).await
}

fn upload(app: &App, problem: &str, form: &Form) -> Reply<Upload> {
    let (pasted, language) = (form.text("source"), form.choice("language"));
    let (filename, source) = match (&form.file, &language) {
        (Some(_), _) if !pasted.trim().is_empty() => {
            return Err(Refusal::bad(
                "there is both a file and pasted text",
                "send one of them",
            ));
        }
        (Some((name, bytes)), _) => (name.clone(), bytes.to_vec()),
        (None, None) if !pasted.trim().is_empty() => {
            return Err(Refusal::bad(
                "pasted text has no extension to tell its language",
                "choose the language",
            ));
        }
        (None, None) => ("main".into(), Vec::new()),
        (None, Some(name)) => (
            format!("main.{}", app.site.languages.named(name)?.extensions[0]),
            pasted.into(),
        ),
    };
    Ok(Upload {
        problem: problem.into(),
        filename,
        source,
        language,
        idempotency_key: None,
    })
}

pub async fn submit(
    State(app): Shared,
    visitor: Visitor,
    Part(name): Part<String>,
    request: Request,
) -> Reply {
    let form = Form::from(&visitor, request).await?;
    let submitted = async {
        app.submit(&visitor.caller, vec![upload(&app, &name, &form)?])
            .await
    };
    match submitted.await {
        Ok(ids) => Ok(Redirect::to(&format!("/submissions/{}", ids[0])).into_response()),
        // What was pasted comes back with the mistake.
        Err(refusal) => Ok((
            refusal.status,
            page(&app, &visitor, &name, &form, Some(&refusal.reason)).await?,
        )
            .into_response()),
    }
}

impl Problem<'_> {
    fn is_chosen(&self, language: &Language) -> bool {
        self.draft.text("language") == language.id
    }
}
