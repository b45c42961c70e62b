//! The HTTP API. One table makes both the routes and their OpenAPI description.

mod extract;
mod handlers;
mod monitor;
mod openapi;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::{any, get};

use super::app::App;
use super::class::{Correction, Invitation};
use super::db::Student;
use super::error::HttpError;
use super::gradebook::Gradebook;
use super::history::Judgings;
use super::intake::Upload;
use super::reload::{Rejudge, Rejudged};
use super::view::{Selection, SubmissionList, SubmissionView};
use handlers::*;
use openapi::{Access::*, Api};

#[rustfmt::skip]
fn table() -> Api {
    let mut api = Api::default();
    api.add("GET /api/problems", problems, Anyone, "List the problems").gives::<Problems>(200);
    api.add("GET /api/problems/{name}", problem, Anyone, "Get a problem, with its statement and samples")
        .gives::<ProblemInFull>(200);
    api.add("POST /api/submissions", submit, Anyone, "Submit a program; the answer comes once it is durable")
        .header("Idempotency-Key").takes::<Upload>().gives::<Taken>(202);
    api.add("POST /api/batches", submit_batch, Anyone, "Submit up to 1,000 programs, all or none")
        .takes::<Batch>().gives::<AllTaken>(202);
    api.add("GET /api/submissions", submissions, Anyone, "List submissions, without their reports")
        .query::<Selection>().gives::<SubmissionList>(200);
    api.add("GET /api/submissions/{id}", submission, Anyone, "Get a submission, with its report once it is done")
        .query::<Patience>().gives::<SubmissionView>(200);
    api.add("GET /api/submissions/{id}/source", source, Anyone, "Get its source").gives_text("text/plain");
    api.add("GET /api/submissions/{id}/events", events, Anyone, "Follow it: `progress` events and then `done`, each a Submission")
        .gives_text("text/event-stream");
    api.add("POST /api/submissions/{id}/hack", hack, Anyone, "Ask for its smallest failing input, which arrives in its `hack`")
        .gives::<Taken>(202);
    api.add("GET /api/submissions/{id}/judgings", judgings, Teacher, "List every result that it has had").gives::<Judgings>(200);
    api.add("POST /api/rejudge", rejudge, Teacher, "Read the problems again, and rejudge what a change bears on or got JE")
        .takes::<Rejudge>().gives::<Rejudged>(202);
    api.add("GET /api/students", students, Teacher, "List the students").gives::<Students>(200);
    api.add("POST /api/students", enrol, Teacher, "Enrol the students of a roster, which is the body")
        .takes_text("text/csv").gives::<Invitations>(200);
    api.add("PATCH /api/students/{number}", correct_student, Teacher, "Correct a student's name or id")
        .takes::<Correction>().gives::<Student>(200);
    api.add("POST /api/tokens", reissue_many, Teacher, "Give each of these students a new token and link, all or none")
        .takes::<Numbers>().gives::<Invitations>(200);
    api.add("POST /api/students/{number}/token", reissue, Teacher, "Give the student of this number a new token and link, and revoke the old")
        .gives::<Invitation>(200);
    api.add("DELETE /api/students/{number}/token", revoke, Teacher, "Revoke their token and link").gives::<Invitation>(200);
    api.add("DELETE /api/students/{number}", remove_student, Teacher, "Remove one whose token is revoked, and who has sent nothing")
        .gives::<Student>(200);
    api.add("GET /api/gradebook", gradebook, Teacher, "Get each student's best points on each problem").gives::<Gradebook>(200);
    api.add("GET /api/gradebook.csv", gradebook_file, Teacher, "Get the same for a spreadsheet").gives_text("text/csv");
    api.add("GET /metrics", monitor::metrics, Teacher, "Get metrics for Prometheus").gives_text("application/openmetrics-text");
    api.add("GET /health", monitor::health, Open, "Learn whether the database answers, and how many workers live")
        .gives::<monitor::Health>(200);
    api
}

pub fn router() -> Router<Arc<App>> {
    let (router, description) = table().finish();
    let help = "/api/openapi.json describes the API";
    let unknown =
        async move || HttpError::new(StatusCode::NOT_FOUND, "there is no such route", help);
    let wrong_method = async move || {
        HttpError::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "this route has no such method",
            help,
        )
    };
    router
        .route(
            "/api/openapi.json",
            get(async move || axum::Json(description)),
        )
        .route("/api/{*rest}", any(unknown))
        .method_not_allowed_fallback(wrong_method)
}
