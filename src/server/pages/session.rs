//! Signing in and out.

use std::sync::Arc;

use askama::Template;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};

use super::form::Form;
use super::render;
use crate::digest::Key;
use crate::limits::KIB;
use crate::server::access::{self, Caller, Secret};
use crate::server::app::App;
use crate::server::database::SESSION_SECONDS;
use crate::server::http::{Part, Shared};
use crate::server::refusal::Reply;

pub struct Visitor {
    pub caller: Caller,
    /// Goes into each of their forms.
    pub mark: String,
    session_hash: String,
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    visitor: Option<&'a Visitor>,
    /// The name and the token of a link.
    invited: Option<(&'a str, &'a str)>,
}

impl Visitor {
    pub fn is_teacher(&self) -> bool {
        self.caller.is_teacher()
    }
}

fn is_secure(app: &App) -> bool {
    (app.site.public_url.as_ref()).is_some_and(|url| url.starts_with("https:"))
}

/// With this prefix, no neighbouring site can set it.
fn cookie_name(app: &App) -> &'static str {
    if is_secure(app) {
        "__Host-juror"
    } else {
        "juror"
    }
}

fn with_cookie(app: &App, value: &str, seconds: i64, onward: &str) -> Response {
    let (name, secure) = (
        cookie_name(app),
        if is_secure(app) { "; Secure" } else { "" },
    );
    let cookie =
        format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    ([(header::SET_COOKIE, cookie)], Redirect::to(onward)).into_response()
}

impl FromRequestParts<Arc<App>> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Response> {
        let stranger = || Redirect::to("/sign-in").into_response();
        let lines = parts.headers.get_all(header::COOKIE).iter();
        let cookies = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
        let secret = cookies
            .filter_map(|cookie| str::from_utf8(cookie).ok()?.trim().split_once('='))
            .find(|(name, _)| *name == cookie_name(app));
        let (_, secret) = secret.ok_or_else(stranger)?;
        let session_hash = access::hash(secret);
        let find = async || -> Reply<_> {
            match app.database.session(&session_hash).await? {
                Some(token_hash) => app.caller(&token_hash).await.map(Some),
                None => Ok(None),
            }
        };
        Ok(Self {
            caller: (find().await.map_err(IntoResponse::into_response)?).ok_or_else(stranger)?,
            mark: Key::new("form").part(secret).finish().to_string(),
            session_hash,
        })
    }
}

pub async fn ask() -> Reply {
    render(&SignIn {
        visitor: None,
        invited: None,
    })
}

/// Following a link changes nothing, so that no other site can sign a visitor in as someone else.
pub async fn confirm(State(app): Shared, Part(token): Part<String>) -> Reply {
    let caller = app.caller(&access::hash(&token)).await?;
    let invited = Some((caller.name(), &*token));
    render(&SignIn {
        visitor: None,
        invited,
    })
}

pub async fn sign_in(State(app): Shared, request: Request) -> Reply {
    let form = Form::read(request, 16 * KIB).await?;
    // People paste their whole link.
    let token = form
        .text("token")
        .rsplit("/sign-in/")
        .next()
        .unwrap_or_default();
    let (token_hash, secret) = (access::hash(token), Secret::new()?);
    let caller = app.caller(&token_hash).await?;
    app.database
        .start_session(&access::hash(&secret.0), &token_hash)
        .await?;
    Ok(with_cookie(
        &app,
        &secret.0,
        SESSION_SECONDS,
        if caller.is_teacher() { "/class" } else { "/" },
    ))
}

pub async fn sign_out(State(app): Shared, visitor: Visitor, request: Request) -> Reply {
    Form::from(&visitor, request).await?;
    app.database.end_session(&visitor.session_hash).await?;
    Ok(with_cookie(&app, "", 0, "/sign-in"))
}
