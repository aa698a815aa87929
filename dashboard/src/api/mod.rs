//! `/api`: what the pages and the user's scripts read and do.

mod actions;
mod assignment;
mod attention;
mod board;
mod cards;
mod common;
mod creation;
mod diff;
mod documents;
mod missions;
mod overview;
mod playbooks;
mod problems;
mod prose;
mod review;
mod runs;
mod search;
mod servers;
mod sessions;
mod snapshots;
mod spending;
mod timeline;
#[cfg(test)]
mod typescript;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::MethodFilter;
pub use missions::MissionSummary;
pub use problems::Problem;

use crate::Shared;
use crate::call::{Handler, route};
use crate::failure::Failure;

const GET: MethodFilter = MethodFilter::GET;
const POST: MethodFilter = MethodFilter::POST;
const PUT: MethodFilter = MethodFilter::PUT;
const PATCH: MethodFilter = MethodFilter::PATCH;
const DELETE: MethodFilter = MethodFilter::DELETE;

/// `M` stands for a mission's path and `A` for an assignment's.
const ROUTES: &[(MethodFilter, &str, Handler)] = &[
    (GET, "/overview", overview::show),
    (GET, "/attention", attention::list),
    (GET, "/attention/branches", attention::of_branches),
    (GET, "/spending", spending::show),
    (GET, "/search", search::find),
    (GET, "/assignments", board::list),
    (GET, "/board", board::columns),
    (POST, "/preview", documents::preview),
    (GET, "/missions", missions::list),
    (POST, "/missions", creation::mission),
    (POST, "/plans", creation::mission_from_plan),
    (GET, "M", missions::show),
    (PATCH, "M", documents::save),
    (GET, "M/spending", spending::show),
    (GET, "M/run", runs::show),
    (POST, "M/run/orders", runs::order),
    (GET, "M/branch", runs::branch),
    (GET, "M/evidence", attention::evidence_in_mission),
    (GET, "M/diff", diff::show),
    (GET, "M/diff/file", diff::file),
    (POST, "M/merge", review::merge),
    (POST, "M/comments", review::comment),
    (DELETE, "M/comments", review::retract),
    (POST, "M/follow-ups", review::follow_up),
    (GET, "M/edit", documents::open),
    (POST, "M/archive", missions::archive),
    (POST, "M/assignments", creation::assignment),
    (GET, "M/notes/{kind}/{note}", missions::note),
    (PATCH, "M/notes/{kind}/{note}", documents::save),
    (GET, "M/notes/{kind}/{note}/edit", documents::open),
    (GET, "A", assignment::show),
    (PATCH, "A", documents::save),
    (GET, "A/timeline", timeline::show),
    (GET, "A/log", runs::log),
    (GET, "A/diff", diff::show),
    (GET, "A/diff/file", diff::file),
    (POST, "A/comments", review::comment),
    (DELETE, "A/comments", review::retract),
    (POST, "A/merge", review::merge),
    (POST, "A/hand-back", review::hand_back),
    (GET, "A/snapshots", snapshots::list),
    (POST, "A/snapshots/{number}/restore", snapshots::restore),
    (GET, "A/edit", documents::open),
    (GET, "A/{record}/edit", documents::open),
    (PATCH, "A/{record}", documents::save),
    (POST, "A/{record}/entries", actions::add_entry),
    (PATCH, "A/acceptance-criteria/{index}", actions::tick),
    (POST, "A/questions/{number}/answer", actions::answer),
    (POST, "A/transitions/{command}", actions::transition),
    (POST, "A/priority", actions::set_priority),
    (POST, "A/release", actions::release),
    (POST, "A/restore", actions::restore),
    (POST, "A/take-over", actions::take_over),
    (GET, "/agent-sessions", sessions::list),
    (GET, "/agent-sessions/{name}", sessions::list),
    (GET, "/servers", servers::list),
    (POST, "/servers", servers::track),
    (GET, "/servers/{name}", servers::show),
    (DELETE, "/servers/{name}", servers::remove),
    (POST, "/servers/{name}", servers::refresh_all),
    (POST, "/servers/{name}/refresh", servers::refresh),
    (PATCH, "/servers/{name}/panes/{window}/{pane}/assignment", servers::link),
    (GET, "/playbooks", playbooks::list),
    (POST, "/playbooks", creation::playbook),
    (GET, "/playbooks/{playbook}", playbooks::show),
    (PUT, "/playbooks/{playbook}", documents::save),
    (DELETE, "/playbooks/{playbook}", playbooks::remove),
    (GET, "/playbooks/{playbook}/edit", documents::open),
];

pub fn routes() -> Router<Arc<Shared>> {
    let add = |router: Router<_>, (method, path, handler): &(MethodFilter, &str, Handler)| {
        let path = path.replace('A', "M/assignments/{assignment}");
        router.route(&path.replace('M', "/missions/{mission}"), route(*method, *handler))
    };
    let unknown = async || Failure::new(StatusCode::NOT_FOUND, "there is no such endpoint");
    ROUTES.iter().fold(Router::new(), add).fallback(unknown).method_not_allowed_fallback(unknown)
}
