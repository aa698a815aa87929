//! New missions, assignments and playbooks, from the fields of a form.

use serde::Deserialize;
use serde_json::json;
use syntaur_core::model::templates::{NewAssignment, NewMission, NewPlaybook};
use syntaur_core::ops;
use syntaur_core::ops::create;

use super::common::{given, priority};
use crate::call::{Call, Reply, created};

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
