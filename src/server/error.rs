//! The error of a request: an HTTP status, a message and how to fix it.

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
    /// The internal cause, which is logged and never sent to the client.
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

    pub fn bad_request(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message, help)
    }

    /// A 404. It is also the answer for something that belongs to another student.
    pub fn no_such(thing: &str) -> Self {
        Self::new(
            StatusCode::NOT_FOUND,
            format!("there is no such {thing}"),
            "check the address",
        )
    }

    /// An error with a `Retry-After` header.
    pub fn retry_later(status: StatusCode, message: impl Into<String>, seconds: u64) -> Self {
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
        if self.status.is_client_error() {
            return Diagnostic::bad_input(message).help(help);
        }
        Diagnostic::harness_error(message)
            .detail(self.cause.unwrap_or_default())
            .help(help)
    }
}

impl From<sqlx::Error> for HttpError {
    fn from(error: sqlx::Error) -> Self {
        Self {
            cause: Some(error.to_string()),
            ..Self::retry_later(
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
            _ => Self::bad_request(error.message, error.help.unwrap_or_default()),
        }
    }
}

/// The error is also attached to the response, so that middleware can log it or show it as a page.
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
