//! Why a request is not served: a status, the cause and the fix.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::support::diagnostic::{Diagnostic, Severity};

pub type HttpResult<T = Response> = Result<T, HttpError>;

#[derive(Clone)]
pub struct HttpError {
    pub status: StatusCode,
    pub reason: Reason,
    retry_after: Option<u64>,
    /// For the log alone.
    pub cause: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Reason {
    pub message: String,
    pub help: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Refused {
    ok: bool,
    error: Reason,
}

impl HttpError {
    pub fn new(status: StatusCode, message: impl Into<String>, help: impl Into<String>) -> Self {
        let message = message.into();
        let help = help.into();
        Self {
            status,
            reason: Reason { message, help },
            retry_after: None,
            cause: None,
        }
    }

    pub fn bad(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message, help)
    }

    /// Also for what is there and is someone else's.
    pub fn no_such(thing: &str) -> Self {
        Self::new(
            StatusCode::NOT_FOUND,
            format!("there is no such {thing}"),
            "check the address",
        )
    }

    pub fn for_now(status: StatusCode, message: impl Into<String>, seconds: u64) -> Self {
        Self {
            retry_after: Some(seconds),
            ..Self::new(status, message, format!("try again in {seconds} s"))
        }
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self {
            cause: Some(cause.to_string()),
            ..Self::new(
                StatusCode::INTERNAL_SERVER_ERROR,
                "the server failed",
                "its log has the cause",
            )
        }
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        let Reason { message, help } = self.reason;
        Diagnostic::harness_error(message)
            .detail(self.cause.unwrap_or_default())
            .help(help)
    }
}

impl From<sqlx::Error> for HttpError {
    fn from(error: sqlx::Error) -> Self {
        Self {
            cause: Some(error.to_string()),
            ..Self::for_now(
                StatusCode::SERVICE_UNAVAILABLE,
                "the database did not answer",
                2,
            )
        }
    }
}

impl From<Diagnostic> for HttpError {
    fn from(error: Diagnostic) -> Self {
        match error.severity {
            Severity::HarnessError => Self::internal(error.in_one_line()),
            _ => Self::bad(error.message, error.help.unwrap_or_default()),
        }
    }
}

/// It travels with the response, so that it can be logged, or shown as a page.
impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let error = self.reason.clone();
        let mut response = (self.status, Json(Refused { ok: false, error })).into_response();
        let headers = response.headers_mut();
        headers.extend(
            self.retry_after
                .map(|seconds| (header::RETRY_AFTER, seconds.into())),
        );
        if self.status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.extensions_mut().insert(self);
        response
    }
}
