//! The list of problems, and a problem with its form.

use askama::Template;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};

use super::form::Form;
use super::render;
use super::session::{self, Visitor};
use crate::program::language::Language;
use crate::server::access;
use crate::server::app::App;
use crate::server::catalogue::ProblemInfo;
use crate::server::db::Standing;
use crate::server::error::{HttpError, HttpResult, Reason};
use crate::server::http::{AppState, MAX_STUDENT_BODY, PathParam, max_body_size};
use crate::server::intake::Upload;
use crate::server::view::{Selection, SubmissionView};

const MAX_RECENT: u16 = 5;

#[derive(Template)]
#[template(path = "problems.html")]
struct ProblemListPage<'a> {
    visitor: Option<&'a Visitor>,
    rows: Vec<(&'a ProblemInfo, Standing)>,
}

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    visitor: Option<&'a Visitor>,
    info: &'a ProblemInfo,
    languages: Vec<&'a Language>,
    submissions: Vec<SubmissionView>,
    draft: &'a Form,
    error: Option<&'a Reason>,
}

pub async fn list(State(app): AppState, visitor: Visitor) -> HttpResult {
    let catalogue = app.catalogue();
    let standings = app
        .standings(&catalogue.columns(), &[visitor.caller.number()])
        .await?;
    render(&ProblemListPage {
        visitor: Some(&visitor),
        rows: catalogue
            .problems
            .iter()
            .zip(standings.into_iter().flatten())
            .collect(),
    })
}

pub(super) async fn page(
    app: &App,
    visitor: &Visitor,
    name: &str,
    draft: &Form,
    error: Option<&Reason>,
) -> HttpResult {
    let catalogue = app.catalogue();
    let info = catalogue.find(name)?;
    let recent = Selection {
        problem: Some(info.name.clone()),
        student: Some(visitor.caller.number()),
        limit: Some(MAX_RECENT),
        ..Selection::default()
    };
    let workers = app.database.live_workers().await?;
    let can_be_judged = |language: &&Language| {
        workers.is_empty() || workers.missing_languages([&*language.id]).is_empty()
    };
    let submissions = app.submissions(&visitor.caller, &recent).await?.submissions;
    render(&ProblemPage {
        visitor: Some(visitor),
        info,
        languages: app
            .site
            .languages
            .all()
            .iter()
            .map(|language| &**language)
            .filter(can_be_judged)
            .collect(),
        submissions,
        draft,
        error,
    })
}

pub async fn show(
    State(app): AppState,
    visitor: Visitor,
    PathParam(name): PathParam<String>,
) -> HttpResult {
    page(&app, &visitor, &name, &Form::default(), None).await
}

fn upload(app: &App, visitor: &Visitor, problem: &str, form: &Form) -> HttpResult<Upload> {
    let pasted = form.text("source");
    let language = form.choice("language");
    let (filename, source) = match (&form.file, &language) {
        (Some(_), _) if !pasted.trim().is_empty() => {
            return Err(HttpError::bad_request(
                "there is both a file and pasted text",
                "send one of them",
            ));
        }
        (Some((name, bytes)), _) => (name.clone(), bytes.to_vec()),
        (None, None) if !pasted.trim().is_empty() => {
            return Err(HttpError::bad_request(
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
        // A form that is sent twice makes one submission.
        idempotency_key: Some(access::hash(&format!(
            "{problem} {}",
            form.secret(visitor)?.0
        ))),
    })
}

pub async fn submit(
    State(app): AppState,
    visitor: Result<Visitor, Response>,
    PathParam(name): PathParam<String>,
    request: Request,
) -> HttpResult {
    let visitor = match visitor {
        Ok(visitor) => visitor,
        // The session has ended, or its link was replaced.
        Err(response)
            if [StatusCode::SEE_OTHER, StatusCode::UNAUTHORIZED].contains(&response.status()) =>
        {
            return session::ask_with(&name, &Form::read(request, MAX_STUDENT_BODY).await?);
        }
        Err(response) => return Ok(response),
    };
    let form = Form::read(request, max_body_size(&visitor.caller)).await?;
    let submitted = async {
        form.require_csrf_token(&visitor)?;
        app.submit(&visitor.caller, vec![upload(&app, &visitor, &name, &form)?])
            .await
    };
    match submitted.await {
        // The fragment tells the page's script to delete the saved draft.
        Ok(ids) => Ok(Redirect::to(&format!("/submissions/{}#sent", ids[0])).into_response()),
        // The page shows the error, and keeps what was pasted.
        Err(error) => Ok((
            error.status,
            page(&app, &visitor, &name, &form, Some(&error.reason)).await?,
        )
            .into_response()),
    }
}

impl ProblemPage<'_> {
    fn is_chosen(&self, language: &Language) -> bool {
        self.draft.text("language") == language.id
    }
}
