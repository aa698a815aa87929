//! New missions, assignments and playbooks: from a form's fields, or from the whole file.

use serde::Deserialize;
use serde_json::json;
use syntaur_core::create::{self, NewAssignment, NewMission};
use syntaur_core::editing::new;
use syntaur_core::playbooks::{self, NewPlaybook};

use super::common::{given, priority};
use crate::call::{Call, Reply, created, ok};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Form {
    /// The whole file. If it is given, the other fields are not read.
    content: Option<String>,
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
    let dir = match &form.content {
        Some(content) => new::mission(&call.store, content)?,
        None => create::mission(&call.store, &fields)?,
    };
    call.shared.index.forget(&dir.slug);
    created(&json!({"slug": dir.slug}))
}

pub fn assignment(call: &Call) -> Reply {
    let (form, mission): (Form, _) = (call.body()?, call.mission()?);
    let fields = NewAssignment {
        title: &form.title,
        slug: given(form.slug.as_ref()),
        priority: form.priority.as_deref().map(priority).transpose()?.unwrap_or_default(),
        depends_on: &form.depends_on,
        objective: form.text.as_deref(),
        criteria: &form.criteria,
    };
    let dir = match &form.content {
        Some(content) => new::assignment(&call.store, &mission, content)?,
        None => create::assignment(&call.store, &mission, &fields)?,
    };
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
    let (slug, path) = match &form.content {
        Some(content) => new::playbook(&call.store, content)?,
        None => playbooks::create(&call.store, &fields)?,
    };
    created(&json!({"slug": slug, "path": path.to_string_lossy()}))
}

pub fn mission_template(_: &Call) -> Reply {
    ok(&json!({"content": new::mission_template()}))
}

pub fn assignment_template(_: &Call) -> Reply {
    ok(&json!({"content": new::assignment_template()}))
}

pub fn playbook_template(_: &Call) -> Reply {
    ok(&json!({"content": new::playbook_template()}))
}
