//! Errors as the API reports them.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use syntaur_core::Error;
use syntaur_core::editing::Revision;
use ts_rs::TS;

#[derive(Debug, Serialize, TS)]
pub struct Failure {
    #[serde(skip)]
    status: StatusCode,
    error: String,
    hint: Option<String>,
    /// After a conflict, what the file holds now.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    current: Option<Current>,
}

#[derive(Debug, Serialize, TS)]
struct Current {
    content: String,
    version: String,
}

impl Failure {
    pub fn new(status: StatusCode, error: impl Into<String>) -> Self {
        Self { status, error: error.into(), hint: None, current: None }
    }

    pub fn bad_request(error: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error)
    }

    /// A refusal to find something.
    pub fn missing(error: Error) -> Self {
        Self::refusal_as(StatusCode::NOT_FOUND, error)
    }

    /// A refusal because of the state that something is in.
    pub fn conflict(error: Error) -> Self {
        Self::refusal_as(StatusCode::CONFLICT, error)
    }

    pub fn stale(Revision { text, version }: Revision) -> Self {
        let hint = "apply your change to `current.content`, and send it with `current.version`";
        Self {
            current: Some(Current { content: text, version }),
            ..Self::conflict(Error::refused("the file changed after it was read", hint))
        }
    }

    fn refusal_as(refused: StatusCode, error: Error) -> Self {
        let message = error.to_string();
        let (status, hint) = match error {
            Error::Refused { hint, .. } if message.contains("already exists") => {
                (StatusCode::CONFLICT, Some(hint))
            }
            Error::Refused { hint, .. } => (refused, Some(hint).filter(|hint| !hint.is_empty())),
            Error::Malformed { .. } => (StatusCode::BAD_REQUEST, None),
            other if other.is_not_found() => (StatusCode::NOT_FOUND, None),
            _ => (StatusCode::INTERNAL_SERVER_ERROR, None),
        };
        Self { hint, ..Self::new(status, message) }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::refusal_as(StatusCode::BAD_REQUEST, error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}
