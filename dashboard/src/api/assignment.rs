//! One assignment, with all its records.

use serde::Serialize;
use serde_json::{Value, json};
use syntaur_core::Error;
use syntaur_core::error::Optional;
use syntaur_core::format::document::{Document, value};
use syntaur_core::model::assignment::Assignment;
use syntaur_core::model::layout::{
    ASSIGNMENT, AssignmentDir, DECISIONS, HANDOFF, PLAN, SCRATCHPAD,
};
use syntaur_core::model::records::{criteria, logs, plan, progress, questions};
use syntaur_core::store::Store;
use syntaur_core::store::claims::Hold;
use syntaur_core::sys::time;
use syntaur_core::views::evidence::Evidence;
use ts_rs::TS;

use super::cards::{Card, CardBuilder};
use super::common::Time;
use super::missions::{entry_in, fresh_snapshot};
use super::problems::Problem;
use super::prose;
use super::review::{ReviewComment, open_comments};
use crate::call::{Call, Outcome, Reply, ok};
use crate::markdown::render;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AssignmentDetail<'a> {
    #[serde(flatten)]
    card: Card<'a>,
    created: Option<Time>,
    external_ids: Vec<ExternalId>,
    workspace: Workspace<'a>,
    tags: &'a [String],
    /// The file's prose, less what the next three fields hold.
    html: String,
    criteria: Vec<Criterion>,
    questions: Vec<Question>,
    progress: Vec<LogEntry>,
    /// The comments that have not been addressed yet.
    comments: Vec<ReviewComment>,
    /// The latest handoff or note, unless the work was sent back after it.
    account_html: Option<String>,
    was_sent_back: bool,
    plan: Option<RecordFile>,
    scratchpad: Option<RecordFile>,
    handoff: Option<RecordFile>,
    decision_record: Option<RecordFile>,
    dependencies: Vec<Card<'a>>,
    dependents: Vec<Card<'a>>,
    claim: Option<Claim>,
    problems: Vec<Problem>,
}

#[derive(Serialize, TS)]
struct ExternalId {
    system: Option<String>,
    id: Option<String>,
    url: Option<String>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Workspace<'a> {
    repository: Option<&'a str>,
    worktree_path: Option<&'a str>,
    branch: Option<&'a str>,
    parent_branch: Option<&'a str>,
}

#[derive(Serialize, TS)]
struct Criterion {
    text: String,
    html: String,
    done: bool,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Question {
    number: usize,
    text: String,
    html: String,
    answer_html: Option<String>,
}

#[derive(Serialize, TS)]
struct LogEntry {
    title: String,
    /// The time that the title gives, unless it is some other heading.
    at: Option<Time>,
    html: String,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
struct RecordFile {
    #[ts(optional = false)]
    updated: Option<Time>,
    html: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    handoff_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision_count: Option<usize>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct Claim {
    agent: String,
    /// Null while it is reserved for the next session.
    session_id: Option<String>,
    workspace: String,
    grabbed_at: Time,
}

pub fn show(call: &Call) -> Reply {
    ok(&detail(call)?)
}

pub fn detail(call: &Call) -> Outcome<Value> {
    let (store, dir) = (&call.store, call.assignment()?);
    let snapshot = fresh_snapshot(call)?;
    let entry = entry_in(&snapshot, call)?;
    let file = Document::read(&dir.file(ASSIGNMENT))?;
    let Some(listed) = entry.find(&dir.slug) else {
        // If the file is broken, its own error says best why the index lacks it.
        Assignment::parse(dir.clone(), &file)?;
        return Err(Error::Stale { what: dir.to_string() }.into());
    };
    let (work, body) = (listed.work, file.body());
    let mut builder = CardBuilder::new(&store.config);
    let card = builder.card(listed);
    let mut cards = |is_wanted: &dyn Fn(&Assignment) -> bool| {
        entry.listed().filter(|other| is_wanted(other.work)).map(|it| builder.card(it)).collect()
    };
    let external_ids = store.or_warn(file.frontmatter()?.value("externalIds"));
    let criterion = |found: criteria::Checkbox| Criterion {
        html: render(&found.text),
        text: found.text,
        done: found.done,
    };
    let note = |note: progress::Note| LogEntry {
        html: render(&note.text),
        at: time::parse(&note.at).map(Time),
        title: note.at,
    };
    let (notes, account) =
        (progress::list(body), Evidence::of(&dir).ok().and_then(|it| it.account));
    let own = entry.problems.iter().filter(|it| it.assignment_slug.as_ref() == Some(&dir.slug));
    Ok(json!(AssignmentDetail {
        card,
        created: work.created.map(Time),
        external_ids: external_ids.iter().flat_map(value::Value::items).map(external_id).collect(),
        workspace: Workspace {
            repository: work.workspace.repository.as_deref(),
            worktree_path: work.workspace.worktree_path.as_deref(),
            branch: work.workspace.branch.as_deref(),
            parent_branch: work.workspace.parent_branch.as_deref(),
        },
        tags: &work.tags,
        html: render(&prose::of_assignment(body)),
        criteria: criteria::list(body).into_iter().map(criterion).collect(),
        questions: questions::list(body).into_iter().map(question).collect(),
        was_sent_back: notes.iter().any(progress::Note::is_sent_back),
        progress: notes.into_iter().map(note).collect(),
        comments: open_comments(body),
        account_html: account.map(|account| render(prose::of_handoff(&account.text))),
        plan: record(store, &dir, PLAN),
        scratchpad: record(store, &dir, SCRATCHPAD),
        handoff: record(store, &dir, HANDOFF),
        decision_record: record(store, &dir, DECISIONS),
        dependencies: cards(&|other| work.depends_on.contains(&other.dir.slug)),
        dependents: cards(&|other| other.depends_on.contains(&dir.slug)),
        claim: Hold::of(store, work).claim().map(|claim| Claim {
            agent: claim.agent.clone(),
            session_id: claim.session_id.clone(),
            workspace: claim.workspace.display().to_string(),
            grabbed_at: Time(claim.grabbed_at),
        }),
        problems: own.cloned().chain(Problem::take_from(store)).collect(),
    }))
}

fn external_id(item: &value::Value) -> ExternalId {
    let text = |key| item.get(key).as_text().map(str::to_owned);
    ExternalId { system: text("system"), id: text("id"), url: text("url") }
}

fn question(found: questions::Question) -> Question {
    Question {
        number: found.number,
        html: render(&found.question),
        answer_html: found.answer.as_deref().map(render),
        text: found.question,
    }
}

/// Reads a record file. One that cannot be read is a warning, and hides nothing else.
fn record(store: &Store, dir: &AssignmentDir, name: &str) -> Option<RecordFile> {
    let file = store.or_warn(Document::read(&dir.file(name)).optional())??;
    let count = |wanted| (name == wanted).then(|| logs::entries(file.body()).len());
    let updated = store.or_warn(file.frontmatter().and_then(|front| front.timestamp("updated")));
    Some(RecordFile {
        updated: updated.flatten().map(Time),
        html: render(&prose::with_labels_apart(&prose::filled_in(file.body()))),
        status: (name == PLAN).then(|| store.or_warn(plan::status_of(&file))).flatten(),
        handoff_count: count(HANDOFF),
        decision_count: count(DECISIONS),
    })
}
