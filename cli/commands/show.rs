use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;
use syntaur_core::Result;
use syntaur_core::error::Optional;
use syntaur_core::format::document::value::Value;
use syntaur_core::format::document::{Document, markdown};
use syntaur_core::model::assignment::{Merged, Workspace};
use syntaur_core::model::layout::{DECISIONS, HANDOFF, PLAN};
use syntaur_core::model::mission::Mission;
use syntaur_core::model::records::{comments, criteria, logs, plan, progress, questions};
use syntaur_core::store::claims::{Claim, Hold, Roster};
use syntaur_core::store::sessions::Liveness;
use syntaur_core::store::{AssignmentFile, Store, read_log};
use syntaur_core::sys::git;
use syntaur_core::sys::time::Timestamp;
use syntaur_core::views::activity;

use super::list::Summary;
use crate::app::App;
use crate::args::Subject;
use crate::output::{BOLD, DIM, Text, style_of};

const RECENT_NOTES: usize = 5;

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Detail<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    id: Option<&'a str>,
    created: Option<Timestamp>,
    blocked_reason: Option<&'a str>,
    workspace: &'a Workspace,
    merged: Option<&'a Merged>,
    pull_request: Option<&'a str>,
    comments: Vec<comments::Comment>,
    external_ids: Vec<Value>,
    path: PathBuf,
    claim: Option<Holder>,
    objective: String,
    context: String,
    criteria: Vec<criteria::Checkbox>,
    questions: Vec<questions::Question>,
    progress: Vec<progress::Note>,
    plan_status: Option<String>,
    handoffs: Vec<logs::Entry>,
    decisions: Vec<logs::Entry>,
    touched_files: BTreeSet<PathBuf>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Holder {
    agent: String,
    session_id: Option<String>,
    workspace: PathBuf,
    liveness: Liveness,
    #[serde(skip)]
    description: String,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let dir = args.subject.find(app)?;
    let file = AssignmentFile::read(&dir)?;
    let (work, body) = (&file.before, file.document.body());
    let roster = Roster::load(store);
    let plan = Document::read(&dir.file(PLAN)).and_then(|plan| plan::status_of(&plan)).optional();
    let external_ids = store.or_warn(file.document.frontmatter()?.value("externalIds"));
    let mission = Mission::load_around(store, &dir.mission, std::slice::from_ref(&dir.slug));
    let detail = Detail {
        summary: Summary::new(&roster, &mission, work),
        id: work.id.as_deref(),
        created: work.created,
        blocked_reason: work.blocked_reason.as_deref(),
        workspace: &work.workspace,
        merged: work.merged.as_ref(),
        pull_request: work.pull_request.as_deref(),
        comments: comments::list(body),
        external_ids: external_ids.map(|ids| ids.items().to_vec()).unwrap_or_default(),
        path: dir.path(),
        claim: match roster.hold(work) {
            Hold::Claimed(claim, liveness) => Some(Holder {
                description: describe_holder(store, &claim),
                agent: claim.agent,
                session_id: claim.session_id,
                workspace: claim.workspace.into(),
                liveness,
            }),
            _ => None,
        },
        objective: markdown::section_text(body, 2, "Objective"),
        context: markdown::section_text(body, 2, "Context"),
        criteria: criteria::list(body),
        questions: questions::list(body),
        progress: progress::list(body),
        plan_status: store.or_warn(plan).flatten(),
        handoffs: store.or_warn(read_log(&dir, HANDOFF)).unwrap_or_default(),
        decisions: store.or_warn(read_log(&dir, DECISIONS)).unwrap_or_default(),
        touched_files: activity::stints(&store.state, &dir)
            .into_iter()
            .flat_map(|stint| stint.touched)
            .collect(),
    };
    app.out.report(&detail, || {
        let mut text = Text::default();
        facts(&mut text, &file, &detail);
        records(&mut text, &detail);
        text
    });
    Ok(())
}

/// Names the holder, and its host too unless the agent is named after that host.
fn describe_holder(store: &Store, claim: &Claim) -> String {
    let host = claim.session_id.as_ref().and_then(|id| store.state.session(id).presence()?.host);
    match host {
        Some(host) if host.id() != claim.agent => format!("{} in {}", claim.holder(), host.title()),
        _ => claim.holder(),
    }
}

fn facts(text: &mut Text, file: &AssignmentFile, detail: &Detail) {
    let work = &file.before;
    text.push(BOLD, &markdown::flattened(&work.title))
        .push(DIM, &format!(" ({})", work.dir))
        .line("");
    text.push(DIM, "  Status      ").push(style_of(&work.status), work.status.id());
    text.line(if detail.summary.ready { ", ready" } else { "" });
    let holder = detail.claim.as_ref().map(|claim| match claim.liveness {
        Liveness::Live => claim.description.clone(),
        Liveness::Quiet => format!("{}, quiet", claim.description),
        Liveness::Ended => format!("{}, ended", claim.description),
    });
    let claimed = detail.claim.as_ref().map(|claim| claim.workspace.display().to_string());
    let links = detail.external_ids.iter().map(|link| {
        let parts = ["system", "id", "url"].into_iter().filter_map(|key| link.get(key).as_text());
        parts.collect::<Vec<_>>().join(" ")
    });
    for (label, value) in [
        ("Reason", work.blocked_reason.clone()),
        ("Priority", Some(work.priority.id().to_owned())),
        ("Assignee", work.assignee.clone()),
        ("Held by", holder),
        ("Depends on", Some(work.depends_on.join(", "))),
        ("Waiting on", Some(detail.summary.waiting_on.join(", "))),
        ("Repository", work.workspace.repository.clone()),
        ("Workspace", claimed.or_else(|| work.workspace.worktree_path.clone())),
        ("Branch", work.workspace.branch.clone()),
        (
            "Merged",
            work.merged
                .as_ref()
                .map(|it| format!("into {}, as {}", it.into, git::short_id(&it.commit))),
        ),
        ("Pull request", work.pull_request.clone()),
        ("Tags", Some(work.tags.join(", "))),
        ("Links", Some(links.collect::<Vec<_>>().join(", "))),
        ("Plan", detail.plan_status.clone()),
        ("Folder", Some(detail.path.display().to_string())),
    ] {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            text.push(DIM, &format!("  {label:11} "))
                .line(&value.replace('\n', "\n              "));
        }
    }
}

fn records(text: &mut Text, detail: &Detail) {
    let question = |asked: &questions::Question| {
        format!(
            "{}. {}\n   {}",
            asked.number,
            asked.question,
            asked.answer.as_deref().unwrap_or("(no answer yet)")
        )
    };
    let note = |note: &progress::Note| format!("{}\n{}", note.at, note.text);
    let handoff = |entry: &logs::Entry| format!("{}\n{}", entry.title, entry.text);
    for (title, parts) in [
        ("Objective", vec![detail.objective.clone()]),
        ("Acceptance criteria", detail.criteria.iter().map(super::criteria::line).collect()),
        ("Context", vec![detail.context.clone()]),
        ("Questions", detail.questions.iter().map(question).collect()),
        (
            "Open comments",
            detail.comments.iter().filter(|it| !it.addressed).map(ToString::to_string).collect(),
        ),
        ("Recent progress", detail.progress.iter().take(RECENT_NOTES).map(note).collect()),
        (
            "Files touched",
            detail.touched_files.iter().map(|path| path.display().to_string()).collect(),
        ),
        ("Decisions", detail.decisions.iter().map(|entry| entry.title.clone()).collect()),
        ("Last handoff", logs::last_handoff(&detail.handoffs).map(handoff).into_iter().collect()),
        ("Last checks", logs::last_checks(&detail.handoffs).into_iter().collect()),
    ] {
        let content = parts.join("\n");
        if !content.is_empty() {
            text.heading(title).indented(&content);
        }
    }
}
