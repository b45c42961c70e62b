//! The teacher's pages: the class's grades, and new links.

use askama::Template;
use axum::extract::State;
use serde::Deserialize;

use super::render;
use super::session::Visitor;
use crate::server::app::App;
use crate::server::class::Invitation;
use crate::server::db::Backlog;
use crate::server::error::{HttpResult, Reason};
use crate::server::gradebook::{Gradebook, spreadsheet};
use crate::server::http::{AppState, Query};

const STUDENTS_PER_PAGE: usize = 200;

#[derive(Default, Deserialize)]
pub struct ClassQuery {
    /// Text to look for in names and ids.
    #[serde(default)]
    find: String,
    #[serde(default)]
    from: usize,
}

/// What the page says of the form that led to it.
#[derive(Default)]
pub(super) struct FormOutcome {
    pub note: Option<String>,
    pub error: Option<Reason>,
    /// The roster that was typed in, kept if it was refused.
    pub typed: String,
}

#[derive(Template)]
#[template(path = "class.html")]
struct ClassPage<'a> {
    visitor: Option<&'a Visitor>,
    book: Gradebook,
    served: Vec<String>,
    query: ClassQuery,
    size: usize,
    next: Option<usize>,
    backlog: Backlog,
    workers: usize,
    outcome: FormOutcome,
    findings: Vec<String>,
}

#[derive(Template)]
#[template(path = "links.html")]
struct LinksPage<'a> {
    visitor: Option<&'a Visitor>,
    invited: Vec<Invitation>,
    note: String,
    file: String,
}

pub(super) async fn page(
    app: &App,
    visitor: &Visitor,
    query: ClassQuery,
    outcome: FormOutcome,
) -> HttpResult {
    let mut students = app.class(&visitor.caller).await?;
    let size = students.len();
    let wanted = query.find.trim().to_lowercase();
    students.retain(|student| {
        let mut texts = student.id.iter().chain([&student.name]);
        texts.any(|text| text.to_lowercase().contains(&wanted))
    });
    let next =
        Some(query.from.saturating_add(STUDENTS_PER_PAGE)).filter(|&next| next < students.len());
    let shown = students
        .into_iter()
        .skip(query.from)
        .take(STUDENTS_PER_PAGE);
    let catalogue = app.catalogue();
    render(&ClassPage {
        visitor: Some(visitor),
        book: app.gradebook(shown.collect()).await?,
        served: catalogue
            .problems
            .iter()
            .map(|info| info.name.clone())
            .collect(),
        backlog: app.database.backlog().await?,
        workers: app.database.live_workers().await?.len(),
        findings: catalogue
            .findings
            .iter()
            .map(|(_, finding)| finding.in_one_line())
            .collect(),
        query,
        size,
        next,
        outcome,
    })
}

pub async fn show(
    State(app): AppState,
    visitor: Visitor,
    Query(query): Query<ClassQuery>,
) -> HttpResult {
    page(&app, &visitor, query, FormOutcome::default()).await
}

pub async fn gradebook(State(app): AppState, visitor: Visitor) -> HttpResult {
    app.gradebook_file(&visitor.caller).await
}

pub(super) fn links(visitor: &Visitor, invited: Vec<Invitation>, note: String) -> HttpResult {
    let row = |invitation: &Invitation| {
        let id = invitation.student.id.clone().unwrap_or_default();
        vec![
            invitation.student.label(),
            id,
            invitation.link.clone().unwrap_or_default(),
        ]
    };
    let headings = ["student", "id", "link"].map(String::from).to_vec();
    let file = spreadsheet([headings].into_iter().chain(invited.iter().map(row)))?;
    render(&LinksPage {
        visitor: Some(visitor),
        file: String::from_utf8_lossy(&file).into_owned(),
        invited,
        note,
    })
}
