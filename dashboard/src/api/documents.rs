//! Opening, previewing and saving a whole document.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use serde_json::json;
use syntaur_core::Error;
use syntaur_core::document::Document;
use syntaur_core::editing::{self, Base, Revision, Target};
use syntaur_core::layout::{DECISIONS, HANDOFF, PLAN, SCRATCHPAD};
use ts_rs::TS;

use super::{assignment, missions};
use crate::call::{Call, Outcome, Reply, ok};
use crate::failure::Failure;
use crate::index::locked;
use crate::markdown;

const REMEMBERED_BYTES: usize = 4 << 20;

/// The texts that were last opened, oldest first, by which to judge a save that names no version.
#[derive(Default)]
pub struct Opened(Mutex<VecDeque<(PathBuf, String)>>);

impl Opened {
    fn get(&self, path: &Path) -> Option<String> {
        locked(&self.0).iter().find(|(known, _)| known == path).map(|(_, text)| text.clone())
    }

    fn set(&self, path: PathBuf, text: Option<&str>) {
        let mut all = locked(&self.0);
        all.retain(|(known, _)| *known != path);
        all.extend(text.map(|text| (path, text.to_owned())));
        while all.iter().map(|(_, text)| text.len()).sum::<usize>() > REMEMBERED_BYTES {
            all.pop_front();
        }
    }
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Editable<'a> {
    document_type: &'a str,
    title: String,
    content: String,
    /// To send back with a save, which is refused if the file no longer has it.
    version: String,
    mission_slug: Option<&'a str>,
    assignment_slug: Option<&'a str>,
    slug: Option<&'a str>,
    append_only: bool,
}

#[derive(Serialize, TS)]
pub struct Rendered {
    pub html: String,
}

#[derive(Deserialize)]
struct Draft {
    content: String,
    version: Option<String>,
}

/// The file that the path's `{record}` names, if it is one of `allowed`.
pub fn record_name(call: &Call, allowed: &[&'static str]) -> Outcome<&'static str> {
    let wanted = format!("{}.md", call.param("record").unwrap_or_default());
    allowed.iter().copied().find(|name| *name == wanted).ok_or_else(|| {
        let hint = format!("this endpoint is for {}", allowed.join(", "));
        Failure::missing(Error::refused(format!("there is no such endpoint for {wanted}"), hint))
    })
}

fn target(call: &Call, records: &[&'static str]) -> Outcome<Target> {
    Ok(if let Some(slug) = call.param("playbook") {
        Target::playbook(&call.store, slug).map_err(Failure::missing)?
    } else if call.param("record").is_some() {
        Target::Record(call.assignment()?, record_name(call, records)?)
    } else if call.param("assignment").is_some() {
        Target::Assignment(call.assignment()?)
    } else {
        Target::Mission(call.mission()?)
    })
}

pub fn open(call: &Call) -> Reply {
    let target = target(call, &[PLAN, SCRATCHPAD, HANDOFF, DECISIONS])?;
    let Revision { text, version } = target.read()?;
    call.shared.opened.set(target.path(), Some(&text));
    let (document_type, slug) = match &target {
        Target::Mission(dir) => ("mission", &dir.slug),
        Target::Assignment(dir) => ("assignment", &dir.slug),
        Target::Record(dir, name) => (name.trim_end_matches(".md"), &dir.slug),
        Target::Playbook { slug, .. } => ("playbook", slug),
    };
    ok(&Editable {
        document_type,
        title: format!("Edit {document_type}: {slug}"),
        content: text,
        version,
        mission_slug: call.param("mission"),
        assignment_slug: call.param("assignment"),
        slug: call.param("playbook"),
        append_only: matches!(target, Target::Record(_, HANDOFF | DECISIONS)),
    })
}

pub fn save(call: &Call) -> Reply {
    let target = target(call, &[PLAN, SCRATCHPAD])?;
    let Draft { content, version } = call.body()?;
    if content.trim().is_empty() {
        return Err(Failure::bad_request("`content` is empty"));
    }
    let handed_out = call.shared.opened.get(&target.path());
    let base = version.as_deref().map_or(Base::Unnamed(handed_out.as_deref()), Base::Version);
    let outcome = target.save(&call.store, &content, base);
    let Revision { text, version } = match outcome.map_err(Failure::conflict)? {
        editing::Outcome::Saved(saved) => saved,
        editing::Outcome::Conflict(current) => return Err(Failure::stale(current)),
    };
    if matches!(base, Base::Unnamed(_)) {
        call.shared.opened.set(target.path(), None);
    }
    let mut reply = match &target {
        Target::Mission(_) => json!({"mission": missions::detail(call)?}),
        Target::Playbook { slug, path } => json!({"slug": slug, "path": path.to_string_lossy()}),
        // The save stands even if assignment.md beside it cannot be read.
        _ => json!({"assignment": assignment::detail(call).ok()}),
    };
    reply["content"] = text.into();
    reply["version"] = version.into();
    ok(&reply)
}

pub fn preview(call: &Call) -> Reply {
    let Draft { content, .. } = call.body()?;
    let document = Document::parse(Path::new("the text"), content.clone());
    ok(&Rendered { html: markdown::render(document.as_ref().map_or(&content, Document::body)) })
}
