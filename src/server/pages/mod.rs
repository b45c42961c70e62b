//! The web pages. The templates escape every value, and the pages work without JavaScript.

mod class;
mod class_forms;
mod form;
mod problems;
mod session;
mod submissions;

use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};

use super::app::App;
use super::error::{HttpError, HttpResult, Reason};
use super::http::AppState;
use session::Visitor;

const STYLE: &str = concat!(
    include_str!("../../report/html/style.css"),
    include_str!("site.css")
);

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    visitor: Option<&'a Visitor>,
    reason: &'a Reason,
    asks_for_a_token: bool,
}

pub fn router(app: &Arc<App>) -> Router<Arc<App>> {
    let asset = |media_type: &'static str, text: &'static str| {
        get(async move || {
            (
                [
                    (header::CONTENT_TYPE, media_type),
                    (header::CACHE_CONTROL, "max-age=600"),
                ],
                text,
            )
        })
    };
    Router::new()
        .route("/", get(problems::list))
        .route(
            "/problems/{name}",
            get(problems::show).post(problems::submit),
        )
        .route("/submissions", get(submissions::list))
        .route("/submissions/{id}", get(submissions::show))
        .route("/submissions/{id}/events", get(submissions::events))
        .route("/submissions/{id}/hack", post(submissions::hack))
        .route("/class", get(class::show))
        .route("/class/gradebook.csv", get(class::gradebook))
        .route("/class/{form}", post(class_forms::send))
        .route("/sign-in", get(session::ask).post(session::sign_in))
        .route("/sign-in/{token}", get(session::confirm))
        .route("/sign-out", post(session::sign_out))
        .route("/site.css", asset("text/css; charset=utf-8", STYLE))
        .route(
            "/site.js",
            asset("text/javascript; charset=utf-8", include_str!("site.js")),
        )
        .fallback(async || HttpError::no_such("page"))
        .layer(middleware::from_fn_with_state(
            Arc::clone(app),
            guard_and_render_errors,
        ))
}

fn render(page: &impl Template) -> HttpResult {
    Ok(Html(page.render().map_err(HttpError::internal)?).into_response())
}

/// Refuses forms from other sites, and shows any error as a page instead of JSON.
async fn guard_and_render_errors(State(app): AppState, request: Request, next: Next) -> Response {
    let response = match form::require_same_origin(&app, &request) {
        Ok(()) => next.run(request).await,
        Err(error) => error.into_response(),
    };
    let Some(error) = response.extensions().get::<HttpError>() else {
        return response;
    };
    let page = ErrorPage {
        visitor: None,
        reason: &error.reason,
        asks_for_a_token: error.status == StatusCode::UNAUTHORIZED,
    };
    let page = Html(page.render().unwrap_or_default());
    let (mut parts, _) = response.into_parts();
    parts.headers.remove(header::CONTENT_TYPE);
    parts.headers.remove(header::CONTENT_LENGTH);
    (parts, page).into_response()
}

/// Turns a message into a sentence, with a capital letter and a full stop.
fn sentence(message: &str) -> String {
    let first_word = message.split(' ').next().unwrap_or_default();
    // A file's name keeps its case.
    if first_word.contains('.') {
        return format!("{message}.");
    }
    let mut letters = message.chars();
    let capital = String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase));
    format!("{capital}{}.", letters.as_str())
}
