//! The teacher's pages: the class's grades, its links, and rejudging.

use askama::Template;
use axum::extract::{Request, State};
use serde::Deserialize;

use super::form::Form;
use super::render;
use super::session::Visitor;
use crate::server::app::App;
use crate::server::class::{Gradebook, Invitation, spreadsheet};
use crate::server::database::Backlog;
use crate::server::http::{Address, Query, Shared};
use crate::server::intake::Rejudge;
use crate::server::refusal::{Refusal, Reply};
use crate::text;

const STUDENTS_PER_PAGE: usize = 200;

#[derive(Default, Deserialize)]
pub struct Place {
    /// Text in a name or an id.
    #[serde(default)]
    find: String,
    #[serde(default)]
    from: usize,
}

#[derive(Template)]
#[template(path = "class.html")]
struct Class<'a> {
    visitor: Option<&'a Visitor>,
    book: Gradebook,
    place: Place,
    size: usize,
    next: Option<usize>,
    backlog: Backlog,
    workers: usize,
    notes: Vec<String>,
}

#[derive(Template)]
#[template(path = "links.html")]
struct Links<'a> {
    visitor: Option<&'a Visitor>,
    invited: Vec<Invitation>,
    enrolled_before: usize,
    file: String,
}

async fn page(app: &App, visitor: &Visitor, place: Place, mut notes: Vec<String>) -> Reply {
    let mut students = app.class(&visitor.caller).await?;
    let (size, wanted) = (students.len(), place.find.trim().to_lowercase());
    students.retain(|own| {
        own.id
            .iter()
            .chain([&own.name])
            .any(|text| text.to_lowercase().contains(&wanted))
    });
    let next =
        Some(place.from.saturating_add(STUDENTS_PER_PAGE)).filter(|&next| next < students.len());
    let shown = students
        .into_iter()
        .skip(place.from)
        .take(STUDENTS_PER_PAGE);
    notes.extend(
        app.catalogue()
            .findings
            .iter()
            .map(|finding| finding.in_one_line()),
    );
    render(&Class {
        visitor: Some(visitor),
        book: app.gradebook(shown.collect()).await?,
        backlog: app.database.backlog().await?,
        workers: app.database.census().await?.workers.len(),
        place,
        size,
        next,
        notes,
    })
}

pub async fn show(State(app): Shared, visitor: Visitor, Query(place): Query<Place>) -> Reply {
    page(&app, &visitor, place, Vec::new()).await
}

pub async fn gradebook(State(app): Shared, visitor: Visitor) -> Reply {
    app.gradebook_file(&visitor.caller).await
}

fn links(visitor: &Visitor, all: Vec<Invitation>) -> Reply {
    let (invited, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|own| own.link.is_some());
    let row = |own: &Invitation| {
        [
            Some(&own.student.name),
            own.student.id.as_ref(),
            own.link.as_ref(),
        ]
        .map(|cell| cell.cloned().unwrap_or_default())
    };
    let rows = [["student", "id", "link"].map(String::from)]
        .into_iter()
        .chain(invited.iter().map(row));
    render(&Links {
        visitor: Some(visitor),
        file: String::from_utf8_lossy(&spreadsheet(rows.map(Vec::from))?).into_owned(),
        enrolled_before: others.len(),
        invited,
    })
}

pub async fn enrol(
    State(app): Shared,
    visitor: Visitor,
    Address(site): Address,
    request: Request,
) -> Reply {
    let form = Form::from(&visitor, request).await?;
    let (name, roster) = match &form.file {
        Some((name, bytes)) => (&**name, &bytes[..]),
        None => ("that was typed", form.text("roster").as_bytes()),
    };
    links(
        &visitor,
        app.enrol(&visitor.caller, name, roster, &site).await?,
    )
}

pub async fn replace_link(
    State(app): Shared,
    visitor: Visitor,
    Address(site): Address,
    request: Request,
) -> Reply {
    let form = Form::from(&visitor, request).await?;
    if let Ok(number) = form.text("remove").parse() {
        let removed = app.remove_student(&visitor.caller, number).await?;
        let note = format!("the class no longer has {}", removed.name);
        return page(&app, &visitor, Place::default(), vec![note]).await;
    }
    let site = Some(&*site).filter(|_| form.text("revoke").is_empty());
    let number = form
        .text(if site.is_some() { "reissue" } else { "revoke" })
        .parse();
    let number = number.map_err(|_| Refusal::no_such("student"))?;
    let replaced = app.replace_token(&visitor.caller, number, site).await?;
    match site {
        Some(_) => links(&visitor, vec![replaced]),
        None => {
            let note = format!("the link of {} is revoked", replaced.student.name);
            page(&app, &visitor, Place::default(), vec![note]).await
        }
    }
}

pub async fn rejudge(State(app): Shared, visitor: Visitor, request: Request) -> Reply {
    let form = Form::from(&visitor, request).await?;
    let request = Rejudge {
        problem: form.choice("problem"),
        all: form.choice("all").is_some(),
    };
    let queued = app.rejudge(&visitor.caller, &request).await?.queued as usize;
    let note = format!(
        "the problems were read again, and {} will be rejudged",
        text::count(queued, "submission")
    );
    page(&app, &visitor, Place::default(), vec![note]).await
}
