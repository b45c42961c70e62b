//! Signing in and out.

use std::sync::Arc;

use askama::Template;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};

use super::form::Form;
use super::{problems, render};
use crate::server::access::{self, Caller, Secret};
use crate::server::app::App;
use crate::server::db::SESSION_SECONDS;
use crate::server::error::HttpResult;
use crate::server::http::{AppState, MAX_STUDENT_BODY, PathParam};
use crate::support::digest::Key;
use crate::support::random;

/// A caller who has signed in with a browser.
pub struct Visitor {
    pub caller: Caller,
    /// Every form carries this value, which no other site can know.
    pub csrf_token: String,
    /// Every form also carries this value, which is new on each page. It shows when a form is sent
    /// twice.
    pub nonce: String,
    session_hash: String,
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    visitor: Option<&'a Visitor>,
    /// The student's name and token, if the visitor followed a sign-in link.
    invited: Option<(&'a str, &'a str)>,
    /// The problem's name and the form, if the visitor tried to submit while signed out.
    unsent: Option<(&'a str, &'a Form)>,
}

impl Visitor {
    fn new(caller: Caller, cookie: &str) -> HttpResult<Self> {
        Ok(Self {
            caller,
            csrf_token: Key::new("form").part(cookie).finish().to_string(),
            nonce: random::hex::<16>()?,
            session_hash: access::hash(cookie),
        })
    }

    pub fn is_teacher(&self) -> bool {
        self.caller.is_teacher()
    }
}

fn is_secure(app: &App) -> bool {
    app.site
        .public_url
        .as_ref()
        .is_some_and(|url| url.starts_with("https:"))
}

/// The prefix `__Host-` stops other sites of the same domain from setting the cookie.
fn cookie_name(app: &App) -> &'static str {
    if is_secure(app) {
        "__Host-juror"
    } else {
        "juror"
    }
}

fn with_cookie(app: &App, value: &str, seconds: i64, response: impl IntoResponse) -> Response {
    let name = cookie_name(app);
    let secure = if is_secure(app) { "; Secure" } else { "" };
    let cookie =
        format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    ([(header::SET_COOKIE, cookie)], response).into_response()
}

impl FromRequestParts<Arc<App>> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Response> {
        let redirect_to_sign_in = || Redirect::to("/sign-in").into_response();
        let lines = parts.headers.get_all(header::COOKIE).iter();
        let cookies = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
        let secret = cookies
            .filter_map(|cookie| str::from_utf8(cookie).ok()?.trim().split_once('='))
            .find(|(name, _)| *name == cookie_name(app));
        let (_, secret) = secret.ok_or_else(redirect_to_sign_in)?;
        let session_hash = access::hash(secret);
        let find = async || -> HttpResult<_> {
            match app.database.session(&session_hash).await? {
                Some(token_hash) => app.caller(&token_hash).await.map(Some),
                None => Ok(None),
            }
        };
        let caller = find().await.map_err(IntoResponse::into_response)?;
        Self::new(caller.ok_or_else(redirect_to_sign_in)?, secret)
            .map_err(IntoResponse::into_response)
    }
}

/// Shows the sign-in form, and keeps in it the program that could not be submitted.
pub fn ask_with(problem: &str, form: &Form) -> HttpResult {
    let page = render(&SignInPage {
        visitor: None,
        invited: None,
        unsent: Some((problem, form)),
    })?;
    Ok((StatusCode::UNAUTHORIZED, page).into_response())
}

pub async fn ask() -> HttpResult {
    render(&SignInPage {
        visitor: None,
        invited: None,
        unsent: None,
    })
}

/// Asks the visitor to confirm a sign-in link. Following the link changes nothing, so another site
/// cannot sign a visitor in as someone else.
pub async fn confirm(State(app): AppState, PathParam(token): PathParam<String>) -> HttpResult {
    let caller = app.caller(&access::hash(&token)).await?;
    let invited = Some((caller.name(), &*token));
    render(&SignInPage {
        visitor: None,
        invited,
        unsent: None,
    })
}

pub async fn sign_in(State(app): AppState, request: Request) -> HttpResult {
    let form = Form::read(request, MAX_STUDENT_BODY).await?;
    // People paste their whole link.
    let token = form
        .text("token")
        .rsplit("/sign-in/")
        .next()
        .unwrap_or_default();
    let token_hash = access::hash(token);
    let secret = Secret::new()?;
    let problem = form.choice("problem");
    let caller = match (app.caller(&token_hash).await, &problem) {
        (Err(_), Some(problem)) => return ask_with(problem, &form),
        (caller, _) => caller?,
    };
    app.database
        .start_session(&access::hash(&secret.0), &token_hash)
        .await?;
    let response = match problem {
        Some(problem) => {
            problems::page(
                &app,
                &Visitor::new(caller, &secret.0)?,
                &problem,
                &form,
                None,
            )
            .await?
        }
        None => Redirect::to(if caller.is_teacher() { "/class" } else { "/" }).into_response(),
    };
    Ok(with_cookie(&app, &secret.0, SESSION_SECONDS, response))
}

pub async fn sign_out(State(app): AppState, visitor: Visitor, request: Request) -> HttpResult {
    Form::read_verified(&visitor, request).await?;
    app.database.end_session(&visitor.session_hash).await?;
    Ok(with_cookie(&app, "", 0, Redirect::to("/sign-in")))
}
