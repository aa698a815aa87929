//! Errors as the API reports them.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use syntaur_core::Error;
use syntaur_core::format::names;
use syntaur_core::ops::editing::Revision;
use ts_rs::TS;

#[derive(Debug, Serialize, TS)]
pub struct Failure {
    #[serde(skip)]
    status: StatusCode,
    /// What a page may act on, as it must not read `error`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    kind: Option<&'static str>,
    error: String,
    hint: Option<String>,
    /// If a text is malformed, where and how.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    flaw: Option<Box<Flaw>>,
    /// After a conflict, what the file holds now.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    current: Option<Box<Current>>,
}

#[derive(Debug, Serialize, TS)]
struct Flaw {
    line: usize,
    cause: String,
}

#[derive(Debug, Serialize, TS)]
struct Current {
    content: String,
    version: String,
}

impl Failure {
    pub fn new(status: StatusCode, error: impl Into<String>) -> Self {
        Self { status, error: error.into(), kind: None, hint: None, flaw: None, current: None }
    }

    pub fn bad_request(error: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error)
    }

    pub fn missing(error: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, error)
    }

    pub fn of_kind(self, kind: &'static str) -> Self {
        Self { kind: Some(kind), ..self }
    }

    pub fn stale(Revision { text, version }: Revision) -> Self {
        let error = Error::Stale { what: "the file".to_owned() };
        Self { current: Some(Box::new(Current { content: text, version })), ..error.into() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let plain = |text: &str| Some(text.to_owned());
        let advice = error.advice().filter(|it| !it.is_for_terminal).map(|it| it.text);
        let (status, kind, hint) = match &error {
            Error::NotFound { similar, .. } => {
                (StatusCode::NOT_FOUND, "not-found", names::suggestion(similar))
            }
            Error::AlreadyExists { .. } => {
                (StatusCode::CONFLICT, "already-exists", plain("choose another name"))
            }
            Error::Ambiguous { .. } => {
                (StatusCode::BAD_REQUEST, "ambiguous", plain("name its mission too"))
            }
            Error::Held { .. } => (StatusCode::CONFLICT, "held", plain("release it first")),
            Error::WrongState { .. } => (StatusCode::CONFLICT, "wrong-state", None),
            Error::Unticked { .. } => {
                (StatusCode::CONFLICT, "unticked", plain("tick each that holds"))
            }
            Error::Stale { .. } => (StatusCode::CONFLICT, "stale", plain("look at it again")),
            Error::NeedsUser { .. } => (StatusCode::FORBIDDEN, "needs-user", None),
            Error::Refused { .. } => (StatusCode::CONFLICT, "refused", advice),
            Error::Invalid { .. } => (StatusCode::BAD_REQUEST, "invalid", advice),
            Error::Malformed { .. } => (StatusCode::BAD_REQUEST, "malformed", None),
            Error::Io { .. } if error.is_not_found() => (StatusCode::NOT_FOUND, "not-found", None),
            Error::Io { .. } | Error::Database { .. } => {
                (StatusCode::INTERNAL_SERVER_ERROR, "system", advice)
            }
        };
        let flaw = match &error {
            Error::Malformed { line, cause, .. } => {
                Some(Flaw { line: *line, cause: cause.clone() })
            }
            _ => None,
        };
        Self {
            kind: Some(kind),
            hint,
            flaw: flaw.map(Box::new),
            ..Self::new(status, error.to_string())
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}
