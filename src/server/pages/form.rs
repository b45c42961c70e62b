//! Forms: reading them, and refusing those that another site had a browser send.

use std::collections::BTreeMap;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::{StatusCode, header};

use super::session::Visitor;
use crate::server::access::Secret;
use crate::server::app::App;
use crate::server::error::{HttpError, HttpResult};
use crate::server::http::{most_bytes_from, read_body};
use crate::support::digest::Key;

const MAX_FIELDS: usize = 32;

#[derive(Default)]
pub struct Form {
    texts: BTreeMap<String, String>,
    /// The name and the bytes of the one that was chosen.
    pub file: Option<(String, Bytes)>,
}

fn forged() -> HttpError {
    let message = "this form did not come from one of the judge's own pages, or is out of date";
    HttpError::new(
        StatusCode::FORBIDDEN,
        message,
        "load the page again, and send it from there",
    )
}

/// Browsers say where a request comes from. This guards signing in too, which has no session yet.
pub fn require_own_site(app: &App, request: &Request) -> HttpResult<()> {
    let said = |name: &str| {
        request
            .headers()
            .get(name)
            .map(|own| own.to_str().unwrap_or_default())
    };
    let is_own = match (said("sec-fetch-site"), said("origin")) {
        _ if request.method().is_safe() => true,
        (Some(site), _) => ["same-origin", "none"].contains(&site),
        (None, Some(origin)) => {
            app.site.public_url.as_deref() == Some(origin)
                || origin
                    .split_once("://")
                    .is_some_and(|(_, host)| Some(host) == said("host"))
        }
        (None, None) => true,
    };
    is_own.then_some(()).ok_or_else(forged)
}

impl Form {
    /// One that carries the visitor's own mark, which no other site can know.
    pub async fn from(visitor: &Visitor, request: Request) -> HttpResult<Self> {
        let form = Self::read(request, most_bytes_from(&visitor.caller)).await?;
        form.require_mark(visitor).map(|()| form)
    }

    pub fn require_mark(&self, visitor: &Visitor) -> HttpResult<()> {
        let is_marked =
            blake3::hash(self.text("mark").as_bytes()) == blake3::hash(visitor.mark.as_bytes());
        is_marked.then_some(()).ok_or_else(forged)
    }

    /// The same whenever one load of a page sends the same values, as on a double click or a reload.
    /// Nobody can work it out without the visitor's cookie.
    pub fn secret(&self, visitor: &Visitor) -> HttpResult<Secret> {
        if self.text("nonce").is_empty() {
            return Ok(Secret::new()?);
        }
        let mut key = Key::new("sent form");
        key.part(&visitor.mark);
        for (name, text) in &self.texts {
            key.part(name).part(text);
        }
        if let Some((name, bytes)) = &self.file {
            key.part(name).part(bytes);
        }
        Ok(Secret(key.finish().to_string()))
    }

    pub async fn read(request: Request, most: u64) -> HttpResult<Self> {
        let (parts, body) = request.into_parts();
        let bytes = read_body(body, most).await?;
        let kind = parts.headers.get(header::CONTENT_TYPE);
        let form = if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
            Self::of_parts(Request::from_parts(parts, Body::from(bytes))).await
        } else {
            serde_urlencoded::from_bytes(&bytes)
                .ok()
                .map(|texts| Self { texts, file: None })
        };
        form.ok_or_else(|| HttpError::bad("the form cannot be read", "load the page again"))
    }

    async fn of_parts(mut request: Request) -> Option<Self> {
        DefaultBodyLimit::disable().apply(&mut request);
        let mut parts = Multipart::from_request(request, &()).await.ok()?;
        let mut form = Self::default();
        for _ in 0..MAX_FIELDS {
            let Some(field) = parts.next_field().await.ok()? else {
                return Some(form);
            };
            let name = field.name()?.to_owned();
            match field.file_name().map(String::from) {
                Some(chosen) if chosen.is_empty() => {}
                Some(chosen) => form.file = Some((chosen, field.bytes().await.ok()?)),
                None => _ = form.texts.insert(name, field.text().await.ok()?),
            }
        }
        None
    }

    /// Empty if it was not sent.
    pub fn text(&self, name: &str) -> &str {
        self.texts.get(name).map_or("", String::as_str)
    }

    pub fn choice(&self, name: &str) -> Option<String> {
        Some(self.text(name).to_owned()).filter(|text| !text.is_empty())
    }
}
