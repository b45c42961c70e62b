//! The list of problems, and a problem with its form.

use askama::Template;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::contests::JuryNews;
use super::form::Form;
use super::session::{self, Visitor};
use super::summary::{ContestSummary, ProblemLine};
use super::{kept_for_back, refused, render};
use crate::program::language::Language;
use crate::report::html::FailurePanel;
use crate::server::access;
use crate::server::app::App;
use crate::server::catalogue::ProblemInfo;
use crate::server::contests::now;
use crate::server::error::{HttpError, HttpResult, Reason};
use crate::server::http::{AppState, MAX_STUDENT_BODY, PathParam, Query, max_body_size};
use crate::server::intake::{MAX_SOURCE_BYTES, Upload};
use crate::server::runs::RunReport;
use crate::server::view::{Selection, SubmissionView};
use crate::support::encoding;
use crate::support::limits::Size;
use crate::support::verdict::Verdict;

const MAX_RECENT: u16 = 5;

#[derive(Template)]
#[template(path = "problems.html")]
struct ProblemListPage<'a> {
    visitor: Option<&'a Visitor>,
    contests: Vec<ContestSummary>,
    /// The problems that are in no contest.
    problems: Vec<ProblemLine>,
}

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    visitor: Option<&'a Visitor>,
    info: &'a ProblemInfo,
    contest: Option<(ContestSummary, JuryNews)>,
    languages: Vec<&'a Language>,
    submissions: Vec<SubmissionView>,
    draft: ProgramDraft,
    /// The language of the visitor's latest submission.
    remembered: String,
    outcome: FormAnswer<'a>,
}

/// What the form is filled with.
#[derive(Default)]
pub(super) struct ProgramDraft {
    pub source: String,
    pub language: String,
    pub input: String,
}

/// What the page says beside the form.
pub(super) enum FormAnswer<'a> {
    Nothing,
    Refusal(&'a Reason),
    Ran(&'a RunReport),
    StillRunning,
}

#[derive(Deserialize)]
pub struct ProblemQuery {
    /// The submission whose source the form starts with.
    edit: Option<i64>,
}

impl ProgramDraft {
    /// A page cannot choose a file again, so a file's text takes its place.
    pub fn of(app: &App, form: &Form) -> Self {
        let mut draft = Self {
            source: form.text("source").into(),
            language: form.text("language").into(),
            input: form.text("input").into(),
        };
        if let Some((name, bytes)) = &form.file
            && draft.source.trim().is_empty()
            && bytes.len() as u64 <= MAX_SOURCE_BYTES
        {
            draft.source = encoding::decode_file(bytes);
            let by_extension = || {
                Some(
                    app.site
                        .languages
                        .of_source(name.as_ref(), &draft.source)?
                        .id
                        .clone(),
                )
            };
            draft.language = chosen_language(app, form)
                .or_else(by_extension)
                .unwrap_or_default();
        }
        draft
    }
}

pub async fn list(State(app): AppState, visitor: Visitor) -> HttpResult {
    let caller = &visitor.caller;
    let register = app.register().await?;
    let mut catalogue = register.catalogue_for(caller, now());
    let mut contests = Vec::new();
    for roll in &register.rolls {
        let summary = ContestSummary::new(&app, &register, roll, caller, &catalogue).await?;
        if roll.contest.is_named || !summary.problems.is_empty() {
            contests.push(summary);
        }
    }
    catalogue
        .problems
        .retain(|info| register.contest_of(&info.name).is_none());
    let standings = app
        .standings(&register, &catalogue.columns(), &[caller.number()])
        .await?;
    let line = |(info, standing): (ProblemInfo, _)| ProblemLine {
        label: String::new(),
        out_of: info.out_of,
        info,
        standing,
    };
    render(&ProblemListPage {
        visitor: Some(&visitor),
        contests,
        problems: catalogue
            .problems
            .into_iter()
            .zip(standings.into_iter().flatten())
            .map(line)
            .collect(),
    })
}

pub(super) async fn page(
    app: &App,
    visitor: &Visitor,
    name: &str,
    draft: ProgramDraft,
    outcome: FormAnswer<'_>,
) -> HttpResult {
    let caller = &visitor.caller;
    let register = app.register().await?;
    let catalogue = register.catalogue_for(caller, now());
    let info = catalogue.find(name)?;
    let latest = async |problem: Option<&str>, limit| {
        let selection = Selection {
            problem: problem.map(String::from),
            student: Some(caller.number()),
            limit: Some(limit),
            ..Selection::default()
        };
        app.submissions(caller, &selection)
            .await
            .map(|list| list.submissions)
    };
    let mut contest = None;
    if let Some(roll) = register.contest_of(&info.name) {
        let summary = ContestSummary::new(app, &register, roll, caller, &catalogue).await?;
        contest = Some((summary, JuryNews::new(app, &register, roll, caller).await?));
    }
    let remembered = latest(None, 1).await?.pop().map(|view| view.language);
    let submissions = latest(Some(&info.name), MAX_RECENT).await?;
    let workers = app.database.live_workers().await?;
    let languages = app.site.languages.all().iter().map(|language| &**language);
    let can_be_judged = |language: &&Language| {
        workers.is_empty() || workers.missing_languages([&*language.id]).is_empty()
    };
    render(&ProblemPage {
        visitor: Some(visitor),
        info,
        contest,
        languages: languages.filter(can_be_judged).collect(),
        submissions,
        draft,
        remembered: remembered.unwrap_or_default(),
        outcome,
    })
}

pub async fn show(
    State(app): AppState,
    visitor: Visitor,
    PathParam(name): PathParam<String>,
    Query(query): Query<ProblemQuery>,
) -> HttpResult {
    let mut draft = ProgramDraft::default();
    if let Some(id) = query.edit {
        let view = app.submission(&visitor.caller, id).await?;
        draft.source = app.source(&view).await?;
        draft.language = view.language;
    }
    page(&app, &visitor, &name, draft, FormAnswer::Nothing).await
}

pub async fn file(
    State(app): AppState,
    visitor: Visitor,
    PathParam((name, path)): PathParam<(String, String)>,
) -> HttpResult {
    app.catalogue_for(&visitor.caller)
        .await?
        .find(&name)?
        .statement
        .file(&path)
}

/// A language that the page or an earlier draft filled in does not override a file's extension.
fn chosen_language(app: &App, form: &Form) -> Option<String> {
    let languages = &app.site.languages;
    let gives_way = |id: &String| {
        form.file.as_ref().is_some_and(|(name, _)| {
            id == form.text("remembered")
                && languages.of_file(name.as_ref()).is_some()
                && !languages
                    .named(id)
                    .is_ok_and(|language| language.owns(name.as_ref()))
        })
    };
    form.choice("language").filter(|id| !gives_way(id))
}

fn upload(app: &App, visitor: &Visitor, problem: &str, form: &Form) -> HttpResult<Upload> {
    let pasted = form.text("source");
    let language = chosen_language(app, form);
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
        is_from_form: true,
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
            let form = Form::read(request, MAX_STUDENT_BODY).await?;
            return session::ask_with(&name, ProgramDraft::of(&app, &form));
        }
        Err(response) => return Ok(response),
    };
    let mut draft = ProgramDraft::default();
    let sent = async {
        let form = Form::read(request, max_body_size(&visitor.caller))
            .await
            .map_err(name_the_limit)?;
        draft = ProgramDraft::of(&app, &form);
        form.require_csrf_token(&visitor)?;
        let upload = upload(&app, &visitor, &name, &form)?;
        if form.choice("run").is_some() {
            // Browsers send a text area's lines with CRLF, and nobody types the last newline.
            let input = form.text("input").replace("\r\n", "\n");
            let input =
                (!input.trim().is_empty()).then(|| format!("{}\n", input.trim_end_matches('\n')));
            return app
                .run(&visitor.caller, upload, input.as_deref())
                .await
                .map(Err);
        }
        app.submit(&visitor.caller, vec![upload]).await.map(Ok)
    };
    match sent.await {
        // The fragment tells the page's script to delete the saved draft.
        Ok(Ok(ids)) => Ok(Redirect::to(&format!("/submissions/{}#sent", ids[0])).into_response()),
        Ok(Err(report)) => {
            let outcome = report
                .as_ref()
                .map_or(FormAnswer::StillRunning, FormAnswer::Ran);
            page(&app, &visitor, &name, draft, outcome)
                .await
                .map(kept_for_back)
        }
        Err(error) => Ok(refused(
            &error,
            page(
                &app,
                &visitor,
                &name,
                draft,
                FormAnswer::Refusal(&error.reason),
            )
            .await?,
        )),
    }
}

/// The limit on a request is far above the one that a student has to keep to.
fn name_the_limit(error: HttpError) -> HttpError {
    if error.status != StatusCode::PAYLOAD_TOO_LARGE {
        return error;
    }
    let message = format!("the program is larger than {}", Size(MAX_SOURCE_BYTES));
    HttpError::new(error.status, message, "send the program's source alone")
}

impl ProblemPage<'_> {
    fn is_chosen(&self, language: &Language) -> bool {
        let has_draft = !self.draft.language.is_empty() || !self.draft.source.is_empty();
        language.id
            == *if has_draft {
                &self.draft.language
            } else {
                &self.remembered
            }
    }

    fn own_line(&self) -> Option<&ProblemLine> {
        let (summary, _) = self.contest.as_ref()?;
        summary
            .problems
            .iter()
            .find(|line| line.info.name == self.info.name)
    }
}

fn run_heading(report: &RunReport) -> String {
    match (report.verdict, report.samples) {
        (Verdict::Accepted, Some([_, 1])) => "It passed the sample".into(),
        (Verdict::Accepted, Some([_, count])) => format!("It passed all {count} samples"),
        (Verdict::Accepted, None) => "It ran to its end".into(),
        (verdict, _) => format!("{verdict} {}", verdict.in_words()),
    }
}
