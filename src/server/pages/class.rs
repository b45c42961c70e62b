//! The teacher's pages: the class's grades, and new links.

use askama::Template;
use axum::extract::State;
use serde::Deserialize;

use super::render;
use super::session::Visitor;
use crate::server::app::App;
use crate::server::class::Invitation;
use crate::server::db::Backlog;
use crate::server::error::{Reason, Reply};
use crate::server::gradebook::{Gradebook, spreadsheet};
use crate::server::http::{Query, Shared};

const STUDENTS_PER_PAGE: usize = 200;

#[derive(Default, Deserialize)]
pub struct Place {
    /// Text in a name or an id.
    #[serde(default)]
    find: String,
    #[serde(default)]
    from: usize,
}

/// What the page says of the form that led to it.
#[derive(Default)]
pub(super) struct Answer {
    pub note: Option<String>,
    pub mistake: Option<Reason>,
    /// The students who were typed in, if they were refused.
    pub typed: String,
}

#[derive(Template)]
#[template(path = "class.html")]
struct Class<'a> {
    visitor: Option<&'a Visitor>,
    book: Gradebook,
    offered: Vec<String>,
    place: Place,
    size: usize,
    next: Option<usize>,
    backlog: Backlog,
    workers: usize,
    answer: Answer,
    findings: Vec<String>,
}

#[derive(Template)]
#[template(path = "links.html")]
struct Links<'a> {
    visitor: Option<&'a Visitor>,
    invited: Vec<Invitation>,
    note: String,
    file: String,
}

pub(super) async fn page(app: &App, visitor: &Visitor, place: Place, answer: Answer) -> Reply {
    let mut students = app.class(&visitor.caller).await?;
    let size = students.len();
    let wanted = place.find.trim().to_lowercase();
    students.retain(|student| {
        let mut texts = student.id.iter().chain([&student.name]);
        texts.any(|text| text.to_lowercase().contains(&wanted))
    });
    let next =
        Some(place.from.saturating_add(STUDENTS_PER_PAGE)).filter(|&next| next < students.len());
    let shown = students
        .into_iter()
        .skip(place.from)
        .take(STUDENTS_PER_PAGE);
    let catalogue = app.catalogue();
    render(&Class {
        visitor: Some(visitor),
        book: app.gradebook(shown.collect()).await?,
        offered: catalogue
            .offers
            .iter()
            .map(|offer| offer.name.clone())
            .collect(),
        backlog: app.database.backlog().await?,
        workers: app.database.census().await?.workers.len(),
        findings: catalogue
            .findings
            .iter()
            .map(|(_, finding)| finding.in_one_line())
            .collect(),
        place,
        size,
        next,
        answer,
    })
}

pub async fn show(State(app): Shared, visitor: Visitor, Query(place): Query<Place>) -> Reply {
    page(&app, &visitor, place, Answer::default()).await
}

pub async fn gradebook(State(app): Shared, visitor: Visitor) -> Reply {
    app.gradebook_file(&visitor.caller).await
}

pub(super) fn links(visitor: &Visitor, invited: Vec<Invitation>, note: String) -> Reply {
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
    render(&Links {
        visitor: Some(visitor),
        file: String::from_utf8_lossy(&file).into_owned(),
        invited,
        note,
    })
}
