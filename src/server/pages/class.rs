//! The staff's pages: grades, people, problems and changes.

use askama::Template;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use serde::Deserialize;

use super::form::Form;
use super::session::Visitor;
use super::{refused, render};
use crate::contest::ScoreRule;
use crate::report::upload::ExistingGrades;
use crate::server::app::App;
use crate::server::class::Invitation;
use crate::server::contests::changes::RecordedChange;
use crate::server::contests::{ContestRoll, Register, now};
use crate::server::db::{Backlog, Student};
use crate::server::error::{HttpError, HttpResult, Reason};
use crate::server::gradebook::{FilledSheet, Gradebook, GradebookQuery, spreadsheet};
use crate::server::http::{AppState, Query};
use crate::support::text;

const STUDENTS_PER_PAGE: usize = 200;
const MAX_CHANGES_SHOWN: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ClassTab {
    Grades,
    People,
    Problems,
    Changes,
}

#[derive(Default, Deserialize)]
pub struct ClassQuery {
    /// Text to look for in names and ids.
    #[serde(default)]
    find: String,
    #[serde(default)]
    from: usize,
    contest: Option<String>,
}

/// What the page says of the form that led to it.
#[derive(Default)]
pub(super) struct FormOutcome {
    pub note: Option<String>,
    pub error: Option<Reason>,
    /// The form, kept if it was refused.
    pub form: Form,
}

/// What all the tabs have.
struct ClassFrame<'a> {
    tab: ClassTab,
    register: &'a Register,
    outcome: FormOutcome,
    findings: Vec<String>,
    query: ClassQuery,
    /// The number of students, and where the next page of them starts.
    size: usize,
    next: Option<usize>,
}

#[derive(Template)]
#[template(path = "grades.html")]
struct GradesPage<'a> {
    visitor: Option<&'a Visitor>,
    class: ClassFrame<'a>,
    book: Gradebook,
}

#[derive(Template)]
#[template(path = "people.html")]
struct PeoplePage<'a> {
    visitor: Option<&'a Visitor>,
    class: ClassFrame<'a>,
    students: Vec<Student>,
}

#[derive(Template)]
#[template(path = "served.html")]
struct ServedPage<'a> {
    visitor: Option<&'a Visitor>,
    class: ClassFrame<'a>,
    backlog: Backlog,
    workers: usize,
}

#[derive(Template)]
#[template(path = "changes.html")]
struct ChangesPage<'a> {
    visitor: Option<&'a Visitor>,
    class: ClassFrame<'a>,
    changes: Vec<RecordedChange>,
}

#[derive(Template)]
#[template(path = "links.html")]
struct LinksPage<'a> {
    visitor: Option<&'a Visitor>,
    invited: Vec<Invitation>,
    note: String,
    file: String,
}

#[derive(Template)]
#[template(path = "filled.html")]
struct FilledPage<'a> {
    visitor: Option<&'a Visitor>,
    contest: &'a str,
    sheet: FilledSheet,
}

impl ClassFrame<'_> {
    fn accounts(&self, are_assistants: bool) -> impl Iterator<Item = &Student> {
        self.register
            .accounts
            .iter()
            .filter(move |account| account.is_assistant == are_assistants)
    }

    fn is_served(&self, problem: &str) -> bool {
        self.register
            .catalogue
            .problems
            .iter()
            .any(|info| info.name == problem)
    }

    fn has_points(&self, problem: &str) -> bool {
        self.register
            .contest_of(problem)
            .is_none_or(|roll| roll.rules().rule != ScoreRule::Icpc)
    }

    fn ended_contests(&self) -> impl Iterator<Item = &ContestRoll> {
        self.register
            .rolls
            .iter()
            .filter(|roll| roll.rules().has_scoreboard && roll.is_over(now()))
    }

    /// A field of the refused form, if that was the form of this `kind`.
    fn kept(&self, kind: &str, field: &str) -> &str {
        let form = &self.outcome.form;
        if form.text("kind") == kind {
            form.text(field)
        } else {
            ""
        }
    }
}

pub(super) async fn page(
    app: &App,
    visitor: &Visitor,
    tab: ClassTab,
    query: ClassQuery,
    outcome: FormOutcome,
) -> HttpResult {
    let caller = &visitor.caller;
    let mut students = app.class(caller).await?;
    let register = app.register().await?;
    let size = students.len();
    let wanted = text::without_case_and_accents(&query.find);
    students.retain(|student| {
        let known = text::without_case_and_accents(&student.title());
        wanted.split([' ', ',']).all(|word| known.contains(word))
    });
    let next =
        Some(query.from.saturating_add(STUDENTS_PER_PAGE)).filter(|&next| next < students.len());
    let students = Vec::from_iter(
        students
            .into_iter()
            .skip(query.from)
            .take(STUDENTS_PER_PAGE),
    );
    let failures = register
        .catalogue
        .findings
        .iter()
        .map(|(_, finding)| finding);
    let findings = failures.chain(
        register
            .rolls
            .iter()
            .filter(|roll| roll.contest.is_named)
            .flat_map(|roll| &roll.findings),
    );
    // A new teacher's first job is to enrol the class.
    let tab = if size == 0 && tab == ClassTab::Grades && caller.is_teacher() {
        ClassTab::People
    } else {
        tab
    };
    let contest = query.contest.clone();
    let class = ClassFrame {
        tab,
        register: &register,
        outcome,
        findings: findings
            .map(|finding| finding.clone().with_place().in_one_line())
            .collect(),
        query,
        size,
        next,
    };
    let visitor = Some(visitor);
    match tab {
        ClassTab::Grades => {
            let book = app.gradebook(students, &GradebookQuery { contest }).await?;
            render(&GradesPage {
                visitor,
                class,
                book,
            })
        }
        ClassTab::People => {
            caller.require_teacher()?;
            render(&PeoplePage {
                visitor,
                class,
                students,
            })
        }
        ClassTab::Problems => {
            let backlog = app.database.backlog().await?;
            let workers = app.database.live_workers().await?.len();
            render(&ServedPage {
                visitor,
                class,
                backlog,
                workers,
            })
        }
        ClassTab::Changes => {
            let mut changes = app.changes(caller).await?;
            changes.truncate(MAX_CHANGES_SHOWN);
            render(&ChangesPage {
                visitor,
                class,
                changes,
            })
        }
    }
}

pub(super) async fn show(
    tab: ClassTab,
    State(app): AppState,
    visitor: Visitor,
    Query(query): Query<ClassQuery>,
) -> HttpResult {
    page(&app, &visitor, tab, query, FormOutcome::default()).await
}

pub async fn gradebook(
    State(app): AppState,
    visitor: Visitor,
    Query(query): Query<GradebookQuery>,
) -> HttpResult {
    app.gradebook_file(&visitor.caller, &query).await
}

/// Takes a course site's gradebook, and offers it back with a contest's totals in it.
pub async fn fill_sheet(State(app): AppState, visitor: Visitor, request: Request) -> HttpResult {
    let form = Form::read_verified(&visitor, request).await?;
    let contest = form.text("contest");
    let existing = match form.text("existing") {
        "keep" => Some(ExistingGrades::Keep),
        "replace" => Some(ExistingGrades::Replace),
        _ => None,
    };
    let filled = match &form.file {
        Some((name, bytes)) => {
            app.fill_sheet(
                &visitor.caller,
                contest,
                (name, bytes),
                form.choice("column").as_deref(),
                existing,
            )
            .await
        }
        None => Err(HttpError::new(
            StatusCode::BAD_REQUEST,
            "no file was chosen",
            "choose the site's gradebook or worksheet",
        )),
    };
    match filled {
        Ok(sheet) => render(&FilledPage {
            visitor: Some(&visitor),
            contest,
            sheet,
        }),
        Err(error) => {
            let query = ClassQuery {
                contest: form.choice("contest"),
                ..ClassQuery::default()
            };
            let outcome = FormOutcome {
                error: Some(error.reason.clone()),
                ..FormOutcome::default()
            };
            Ok(refused(
                &error,
                page(&app, &visitor, ClassTab::Grades, query, outcome).await?,
            ))
        }
    }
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
