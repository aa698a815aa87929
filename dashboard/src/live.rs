//! `/ws`: hints to fetch again, and the progress of slow requests. Nothing that a client sends is used.

use std::sync::Arc;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use serde::Serialize;
use syntaur_core::sys::time::Timestamp;
use tokio::sync::broadcast::Receiver;
use ts_rs::TS;

use crate::Shared;

pub const BACKLOG: usize = 256;
const MAX_MESSAGE_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
#[ts(rename = "LiveEvent")]
pub enum Event {
    /// The first message, and the one for a change that may concern anything.
    Connected,
    MissionUpdated {
        mission_slug: String,
    },
    AssignmentUpdated {
        mission_slug: String,
        assignment_slug: String,
    },
    ServersUpdated,
    PlaybooksUpdated,
    AgentSessionsUpdated,
    /// A slow request has reached another step. `request` is its path under `/api`.
    Progress {
        request: String,
        text: String,
    },
}

#[derive(Serialize)]
struct Stamped {
    #[serde(flatten)]
    event: Event,
    timestamp: Timestamp,
}

pub async fn connect(State(shared): State<Arc<Shared>>, upgrade: WebSocketUpgrade) -> Response {
    let events = shared.events.subscribe();
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(|socket| relay(socket, events))
}

async fn relay(mut socket: WebSocket, mut events: Receiver<Event>) {
    let mut next = Some(Event::Connected);
    loop {
        if let Some(event) = next.take() {
            let json = serde_json::to_string(&Stamped { event, timestamp: Timestamp::now() });
            if socket.send(Message::text(json.unwrap_or_default())).await.is_err() {
                return;
            }
        }
        tokio::select! {
            // A client that fell behind starts afresh.
            event = events.recv() => next = Some(event.unwrap_or(Event::Connected)),
            message = socket.recv() => if !matches!(message, Some(Ok(_))) { return },
        }
    }
}
