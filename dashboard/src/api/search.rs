//! Finding a mission or an assignment by name.

use serde::{Deserialize, Serialize};
use syntaur_core::views::search::names::{Fit, Found, Query};
use ts_rs::TS;

use super::common::href;
use crate::call::{Call, Reply, ok};

const SHOWN: usize = 20;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SearchResult<'a> {
    href: String,
    title: &'a str,
    /// This is null if the result is the mission itself.
    mission_title: Option<&'a str>,
    status: &'a str,
    archived: bool,
    exact: bool,
}

pub fn find(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Parameters {
        #[serde(default)]
        q: String,
    }
    let (query, snapshot) = (Query::new(&call.query::<Parameters>()?.q), call.snapshot()?);
    let best = query.best(snapshot.entries().map(|entry| &entry.mission), SHOWN);
    ok(&best.into_iter().map(describe).collect::<Vec<_>>())
}

fn describe((fit, (mission, work)): (Fit, Found<'_>)) -> SearchResult<'_> {
    SearchResult {
        href: href(&mission.dir.slug, work.map(|work| work.dir.slug.as_str())),
        title: work.map_or(&mission.head.title, |work| &work.title),
        mission_title: work.map(|_| mission.head.title.as_str()),
        status: work.map_or_else(|| mission.status(), |work| work.status.id()),
        archived: mission.head.is_archived(),
        exact: fit <= Fit::ExactButForCase,
    }
}
