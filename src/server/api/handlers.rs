//! The API's handlers, and the JSON types that only they use.
//!
//! A handler's name is its OpenAPI operation id, and a type's name is its schema's, so neither may
//! be renamed.

use std::collections::HashSet;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extract::json;
use crate::server::access::{Caller, StudentTokens};
use crate::server::catalogue::ProblemInfo;
use crate::server::class::Invitation;
use crate::server::db::Student;
use crate::server::error::{HttpError, HttpResult};
use crate::server::gradebook::{Gradebook, GradebookQuery};
use crate::server::history::Judgings;
use crate::server::http::{Address, AppState, PathParam, Query, max_body_size, read_body};
use crate::server::intake::Upload;
use crate::server::live;
use crate::server::runs::RunReport;
use crate::server::statement::Statement;
use crate::server::view::{Selection, SubmissionList, SubmissionView};

const MAX_WAIT_SECONDS: u64 = 60;

#[derive(Serialize, JsonSchema)]
pub struct Problems {
    problems: Vec<ProblemInfo>,
}

#[derive(Serialize, JsonSchema)]
pub struct ProblemInFull {
    #[serde(flatten)]
    info: ProblemInfo,
    #[serde(flatten)]
    statement: Statement,
}

/// The id of what was stored.
#[derive(Serialize, JsonSchema)]
pub struct Taken {
    pub id: i64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Batch {
    submissions: Vec<Upload>,
}

#[derive(Serialize, JsonSchema)]
pub struct AllTaken {
    /// The submissions' ids, in the order in which they were sent.
    ids: Vec<i64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WaitQuery {
    /// Wait up to this many seconds (at most 60) for the submission to be done.
    wait: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Students {
    students: Vec<Student>,
}

#[derive(Serialize, JsonSchema)]
pub struct Invitations {
    students: Vec<Invitation>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Numbers {
    /// The students' numbers.
    students: Vec<i64>,
}

fn invitations(students: Vec<Student>, tokens: &StudentTokens, site: &str) -> Json<Invitations> {
    let students = students
        .into_iter()
        .map(|student| Invitation::new(student, tokens, site))
        .collect();
    Json(Invitations { students })
}

pub async fn problems(State(app): AppState, caller: Caller) -> HttpResult<Json<Problems>> {
    let problems = app.catalogue_for(&caller).await?.problems;
    Ok(Json(Problems { problems }))
}

pub async fn problem(
    State(app): AppState,
    caller: Caller,
    PathParam(name): PathParam<String>,
) -> HttpResult<Json<ProblemInFull>> {
    let info = app.catalogue_for(&caller).await?.find(&name)?.clone();
    let statement = Statement::clone(&info.statement);
    Ok(Json(ProblemInFull { info, statement }))
}

pub async fn problem_file(
    State(app): AppState,
    caller: Caller,
    PathParam((name, path)): PathParam<(String, String)>,
) -> HttpResult {
    app.catalogue_for(&caller)
        .await?
        .find(&name)?
        .statement
        .file(&path)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRun {
    problem: String,
    filename: String,
    source: String,
    language: Option<String>,
    /// Without it, the program is judged on the samples.
    input: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct RunAnswer {
    /// Null if the run has not ended after 25 s. Send the same request again to go on waiting.
    result: Option<RunReport>,
}

pub async fn run(State(app): AppState, caller: Caller, body: Body) -> HttpResult<Json<RunAnswer>> {
    let new: NewRun = json(&caller, body).await?;
    let upload = Upload {
        is_from_form: false,
        problem: new.problem,
        filename: new.filename,
        source: new.source.into(),
        language: new.language,
        idempotency_key: None,
    };
    let result = app.run(&caller, upload, new.input.as_deref()).await?;
    Ok(Json(RunAnswer { result }))
}

fn accepted(id: i64) -> HttpResult {
    let location = [(header::LOCATION, format!("/api/submissions/{id}"))];
    Ok((StatusCode::ACCEPTED, location, Json(Taken { id })).into_response())
}

pub async fn submit(
    State(app): AppState,
    caller: Caller,
    headers: HeaderMap,
    body: Body,
) -> HttpResult {
    let mut upload: Upload = json(&caller, body).await?;
    let key = headers
        .get("idempotency-key")
        .map(|key| String::from_utf8_lossy(key.as_bytes()));
    upload.idempotency_key = upload.idempotency_key.or(key.map(String::from));
    accepted(app.submit(&caller, vec![upload]).await?[0])
}

pub async fn submit_batch(
    State(app): AppState,
    caller: Caller,
    headers: HeaderMap,
    body: Body,
) -> HttpResult {
    let batch: Batch = json(&caller, body).await?;
    if headers.contains_key("idempotency-key") {
        return Err(HttpError::bad_request(
            "a batch has no key of its own",
            "give each submission an `idempotency_key`",
        ));
    }
    let ids = app.submit(&caller, batch.submissions).await?;
    Ok((StatusCode::ACCEPTED, Json(AllTaken { ids })).into_response())
}

pub async fn submissions(
    State(app): AppState,
    caller: Caller,
    Query(selection): Query<Selection>,
) -> HttpResult<Json<SubmissionList>> {
    app.submissions(&caller, &selection).await.map(Json)
}

pub async fn submission(
    State(app): AppState,
    caller: Caller,
    PathParam(id): PathParam<i64>,
    Query(query): Query<WaitQuery>,
) -> HttpResult<Json<SubmissionView>> {
    Ok(Json(match query.wait {
        Some(seconds) => {
            live::settled(
                app,
                caller,
                id,
                Duration::from_secs(seconds.min(MAX_WAIT_SECONDS)),
            )
            .await?
        }
        None => app.submission(&caller, id).await?,
    }))
}

pub async fn source(
    State(app): AppState,
    caller: Caller,
    PathParam(id): PathParam<i64>,
) -> HttpResult<String> {
    app.source(&app.submission(&caller, id).await?).await
}

pub async fn events(
    State(app): AppState,
    caller: Caller,
    PathParam(id): PathParam<i64>,
) -> HttpResult {
    live::events(app, caller, id, |view| {
        serde_json::to_string(view).unwrap_or_default()
    })
    .await
}

pub async fn hack(
    State(app): AppState,
    caller: Caller,
    PathParam(id): PathParam<i64>,
) -> HttpResult {
    app.hack(&caller, id).await?;
    accepted(id)
}

pub async fn judgings(
    State(app): AppState,
    caller: Caller,
    PathParam(id): PathParam<i64>,
) -> HttpResult<Json<Judgings>> {
    let judgings = app.judgings(&caller, id).await?;
    if judgings.is_empty() {
        app.submission(&caller, id).await?;
    }
    Ok(Json(Judgings { judgings }))
}

pub async fn rejudge(State(app): AppState, caller: Caller, body: Body) -> HttpResult {
    let rejudged = app.rejudge(&caller, json(&caller, body).await?).await?;
    Ok((StatusCode::ACCEPTED, Json(rejudged)).into_response())
}

pub async fn students(State(app): AppState, caller: Caller) -> HttpResult<Json<Students>> {
    let students = app.class(&caller).await?;
    Ok(Json(Students { students }))
}

pub async fn enrol(
    State(app): AppState,
    caller: Caller,
    Address(site): Address,
    body: Body,
) -> HttpResult<Json<Invitations>> {
    let roster = read_body(body, max_body_size(&caller)).await?;
    let tokens = StudentTokens::random()?;
    let students = app
        .enrol(&caller, &[("in the request", &roster)], &tokens)
        .await?;
    Ok(invitations(students, &tokens, &site))
}

pub async fn correct_student(
    State(app): AppState,
    caller: Caller,
    PathParam(number): PathParam<i64>,
    body: Body,
) -> HttpResult<Json<Student>> {
    let correction = json(&caller, body).await?;
    app.correct_student(&caller, number, &correction)
        .await
        .map(Json)
}

pub async fn reissue_many(
    State(app): AppState,
    caller: Caller,
    Address(site): Address,
    body: Body,
) -> HttpResult<Json<Invitations>> {
    caller.require_teacher()?;
    let mut numbers = json::<Numbers>(&caller, body).await?.students;
    let mut seen = HashSet::new();
    numbers.retain(|&number| seen.insert(number));
    let tokens = StudentTokens::random()?;
    let students = app.replace_tokens(&caller, &numbers, Some(&tokens)).await?;
    Ok(invitations(students, &tokens, &site))
}

pub async fn reissue(
    State(app): AppState,
    caller: Caller,
    Address(site): Address,
    PathParam(number): PathParam<i64>,
) -> HttpResult<Json<Invitation>> {
    let tokens = StudentTokens::random()?;
    let student = app
        .replace_tokens(&caller, &[number], Some(&tokens))
        .await?
        .remove(0);
    Ok(Json(Invitation::new(student, &tokens, &site)))
}

pub async fn revoke(
    State(app): AppState,
    caller: Caller,
    PathParam(number): PathParam<i64>,
) -> HttpResult<Json<Invitation>> {
    let student = app
        .replace_tokens(&caller, &[number], None)
        .await?
        .remove(0);
    Ok(Json(Invitation {
        student,
        token: None,
        link: None,
    }))
}

pub async fn remove_student(
    State(app): AppState,
    caller: Caller,
    PathParam(number): PathParam<i64>,
) -> HttpResult<Json<Student>> {
    app.remove_student(&caller, number).await.map(Json)
}

pub async fn gradebook(
    State(app): AppState,
    caller: Caller,
    Query(query): Query<GradebookQuery>,
) -> HttpResult<Json<Gradebook>> {
    app.gradebook(app.class(&caller).await?, &query)
        .await
        .map(Json)
}

pub async fn gradebook_file(
    State(app): AppState,
    caller: Caller,
    Query(query): Query<GradebookQuery>,
) -> HttpResult {
    app.gradebook_file(&caller, &query).await
}
