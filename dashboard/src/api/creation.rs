//! New missions, assignments and playbooks, from the fields of a form.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;
use syntaur_core::format::document::Document;
use syntaur_core::model::templates::{NewAssignment, NewMission, NewPlaybook};
use syntaur_core::ops;
use syntaur_core::ops::create;
use ts_rs::TS;

use super::common::{given, priority};
use crate::call::{Call, Reply, created, ok};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Form {
    title: String,
    slug: Option<String>,
    /// A mission's overview, an assignment's objective or a playbook's rules.
    text: Option<String>,
    priority: Option<String>,
    depends_on: Vec<String>,
    criteria: Vec<String>,
    description: Option<String>,
    when_to_use: Option<String>,
}

pub fn mission(call: &Call) -> Reply {
    let form: Form = call.body()?;
    let fields = NewMission {
        title: &form.title,
        slug: given(form.slug.as_ref()),
        overview: form.text.as_deref(),
        workspace: None,
    };
    let dir = create::mission(&call.store, &fields)?;
    call.shared.index.forget(&dir.slug);
    created(&json!({"slug": dir.slug}))
}

pub fn assignment(call: &Call) -> Reply {
    let form: Form = call.body()?;
    let mission = call.mission()?;
    let fields = NewAssignment {
        title: &form.title,
        slug: given(form.slug.as_ref()),
        priority: form.priority.as_deref().map(priority).transpose()?.unwrap_or_default(),
        depends_on: &form.depends_on,
        objective: form.text.as_deref(),
        criteria: &form.criteria,
        repository: None,
    };
    let dir = create::assignment(&call.store, &mission, &fields)?;
    created(&json!({"slug": dir.slug, "missionSlug": mission.slug}))
}

pub fn playbook(call: &Call) -> Reply {
    let form: Form = call.body()?;
    let fields = NewPlaybook {
        name: &form.title,
        slug: given(form.slug.as_ref()),
        description: given(form.description.as_ref()),
        when_to_use: given(form.when_to_use.as_ref()),
        rules: given(form.text.as_ref()),
    };
    let (slug, path) = ops::playbooks::create(&call.store, &fields)?;
    created(&json!({"slug": slug, "path": path.to_string_lossy()}))
}

#[derive(Serialize, TS)]
pub struct PlannedMission<'a> {
    slug: &'a str,
    title: &'a str,
    assignments: Vec<PlannedWork<'a>>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct PlannedWork<'a> {
    slug: &'a str,
    title: &'a str,
    depends_on: &'a [String],
}

pub fn mission_from_plan(call: &Call) -> Reply {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Body {
        plan: String,
        slug: Option<String>,
        #[serde(default)]
        dry_run: bool,
    }
    let Body { plan, slug, dry_run } = call.body()?;
    let mission = NewMission { slug: given(slug.as_ref()), ..NewMission::default() };
    let request = create::Planning { mission, dry_run, ..create::Planning::default() };
    let made =
        create::from_plan(&call.store, &Document::parse(Path::new("plan"), plan)?, &request)?;
    call.shared.index.forget(&made.dir.slug);
    let assignments = made.assignments.iter().map(|work| PlannedWork {
        slug: &work.dir.slug,
        title: &work.title,
        depends_on: &work.depends_on,
    });
    let (slug, title) = (&made.dir.slug, &made.head.title);
    let planned = PlannedMission { slug, title, assignments: assignments.collect() };
    if dry_run { ok(&planned) } else { created(&planned) }
}
