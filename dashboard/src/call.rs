//! One API request. Handlers are plain functions that run on the blocking pool, because core waits
//! for locks and for the user's own commands.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::{self, Bytes};
use axum::extract::{Path, Query, Request, State};
use axum::http::{Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use axum::{Json, RequestExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use syntaur_core::model::layout::{AssignmentDir, MissionDir};
use syntaur_core::ops::recovery;
use syntaur_core::store::Store;
use syntaur_core::sys::env::Env;

use crate::Shared;
use crate::failure::Failure;
use crate::index::Snapshot;
use crate::live::Event;

const MAX_BODY_BYTES: usize = 4 << 20;

pub type Outcome<T> = Result<T, Failure>;
pub type Reply = Outcome<Response>;
pub type Handler = fn(&Call) -> Reply;

pub struct Call {
    pub shared: Arc<Shared>,
    pub store: Store,
    params: HashMap<String, String>,
    uri: Uri,
    body: Bytes,
}

pub fn route(method: MethodFilter, handler: Handler) -> MethodRouter<Arc<Shared>> {
    on(method, move |State(shared), request| dispatch(handler, shared, request))
}

async fn dispatch(handler: Handler, shared: Arc<Shared>, mut request: Request) -> Reply {
    let params = request.extract_parts::<Path<HashMap<String, String>>>().await;
    let Path(params) = params.map_err(|why| Failure::bad_request(why.body_text()))?;
    let (head, body) = request.into_parts();
    let body = body::to_bytes(body, MAX_BODY_BYTES).await.map_err(|_| {
        let message =
            format!("the request is larger than the limit of {} MiB", MAX_BODY_BYTES >> 20);
        Failure::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    })?;
    let work = tokio::task::spawn_blocking(move || {
        let (mut store, events) = (shared.store()?, shared.events.clone());
        let request = head.uri.path().to_owned();
        store.on_progress = Box::new(move |text| {
            let _ = events.send(Event::Progress { request: request.clone(), text: text.into() });
        });
        let call = Call { store, shared, params, uri: head.uri, body };
        let is_change = head.method != Method::GET;
        if is_change {
            recovery::finish_interrupted(&call.store);
        }
        let reply = handler(&call);
        if is_change {
            call.note_change();
        }
        reply
    });
    work.await.map_err(|why| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, why.to_string()))?
}

impl Call {
    pub fn env(&self) -> &Env {
        &self.shared.env
    }

    /// Returns a named part of the path, if the route has it.
    pub fn param(&self, name: &str) -> Option<&str> {
        self.params.get(name).map(String::as_str)
    }

    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Outcome<T> {
        let text = self.param(name).unwrap_or_default();
        text.parse().map_err(|_| Failure::bad_request(format!("`{text}` is not a number")))
    }

    pub fn query<T: DeserializeOwned>(&self) -> Outcome<T> {
        let Query(query) =
            Query::try_from_uri(&self.uri).map_err(|why| Failure::bad_request(why.body_text()))?;
        Ok(query)
    }

    /// Parses the request's JSON. An empty body counts as an empty object.
    pub fn body<T: DeserializeOwned>(&self) -> Outcome<T> {
        let bytes = if self.body.is_empty() { b"{}" } else { &self.body[..] };
        serde_json::from_slice(bytes)
            .map_err(|why| Failure::bad_request(format!("cannot use the request's JSON: {why}")))
    }

    pub fn mission(&self) -> Outcome<MissionDir> {
        Ok(self.store.mission(self.param("mission").unwrap_or_default())?)
    }

    pub fn assignment(&self) -> Outcome<AssignmentDir> {
        let slug = self.param("assignment").unwrap_or_default();
        Ok(self.store.assignment(slug, Some(&self.mission()?.slug))?)
    }

    /// Gives the request's assignment or, where it names none, its mission as a whole.
    pub fn subject(&self) -> Outcome<AssignmentDir> {
        match self.param("assignment") {
            Some(_) => self.assignment(),
            None => Ok(self.mission()?.as_a_whole()),
        }
    }

    pub fn snapshot(&self) -> Outcome<Snapshot> {
        Ok(self.shared.index.snapshot(&self.shared)?)
    }

    /// Drops the request's mission from the index, so that the next read sees a change without
    /// waiting for the watcher.
    pub fn note_change(&self) {
        if let Some(slug) = self.param("mission") {
            self.shared.index.forget(slug);
        }
    }
}

#[expect(clippy::unnecessary_wraps, reason = "it is a handler's last expression")]
pub fn ok(value: &impl Serialize) -> Reply {
    Ok(Json(value).into_response())
}

pub fn created(value: &impl Serialize) -> Reply {
    ok(value).map(|response| (StatusCode::CREATED, response).into_response())
}
