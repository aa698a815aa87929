//! The user's standing rules for agents.

use serde::Serialize;
use serde_json::json;
use syntaur_core::format::document::Document;
use syntaur_core::ops::editing::Target;
use syntaur_core::store::playbooks;
use syntaur_core::{Error, ops};
use ts_rs::TS;

use super::common::Time;
use super::problems::Problem;
use crate::call::{Call, Reply, ok};
use crate::markdown;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Playbooks {
    #[serde(rename = "playbooks")]
    all: Vec<Playbook>,
    problems: Vec<Problem>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Playbook {
    slug: String,
    name: String,
    description: String,
    when_to_use: Option<String>,
    tags: Vec<String>,
    created: Option<Time>,
    updated: Option<Time>,
    html: String,
}

impl From<playbooks::Playbook> for Playbook {
    fn from(found: playbooks::Playbook) -> Self {
        let file = Document::read(&found.path).ok();
        let time = |key| file.as_ref()?.frontmatter().ok()?.timestamp(key).ok()?.map(Time);
        let body = file.as_ref().map_or("", Document::body);
        Self {
            slug: found.slug,
            name: found.name,
            description: found.description.unwrap_or_default(),
            when_to_use: found.when_to_use,
            tags: found.tags,
            created: time("created"),
            updated: time("updated"),
            html: markdown::render_body(body),
        }
    }
}

pub fn list(call: &Call) -> Reply {
    let all = playbooks::list(&call.store)?.into_iter().map(Playbook::from).collect();
    ok(&Playbooks { all, problems: Problem::take_from(&call.store) })
}

pub fn show(call: &Call) -> Reply {
    let slug = call.param("playbook").unwrap_or_default();
    Target::playbook(&call.store, slug)?;
    let found = playbooks::list(&call.store)?.into_iter().find(|found| found.slug == slug);
    let unreadable = || Error::refused(format!("the playbook `{slug}` cannot be read"), "edit it");
    ok(&Playbook::from(found.ok_or_else(unreadable)?))
}

pub fn remove(call: &Call) -> Reply {
    let slug = call.param("playbook").unwrap_or_default();
    ops::playbooks::remove(&call.store, slug)?;
    ok(&json!({"deleted": slug}))
}
