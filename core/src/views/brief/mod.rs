//! What an agent needs in order to go on with an assignment, most useful first.

pub mod departure;
mod fitting;
pub mod news;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::Result;
use crate::format::document::{Document, markdown};
use crate::hosts::Host;
use crate::model::assignment::Assignment;
use crate::model::layout::{
    ASSIGNMENT, AssignmentDir, DECISIONS, HANDOFF, MEMORIES, MISSION, PLAN, RESOURCES,
};
use crate::model::records::{comments, criteria, logs, plan, progress, questions};
use crate::model::status::Status;
use crate::ops::worktrees::{merging, record};
use crate::store::claims::Claim;
use crate::store::{AssignmentFile, Store, notes_in, playbooks};
use crate::sys::git::TimeForQuestions;

/// How long a brief may be. Hosts put a preview in place of context that is much longer.
pub const MAX_BYTES: usize = 5900;
const RECENT_NOTES: usize = 3;
const MAX_DEPENDENCIES: usize = 12;

#[derive(Debug, Serialize)]
pub struct Brief {
    pub mission: String,
    pub slug: String,
    pub title: String,
    pub status: Status,
    pub sections: Vec<Section>,
    pub boundary: String,
}

#[derive(Debug, Serialize)]
pub struct Section {
    pub title: String,
    pub text: String,
    /// The file or folder that holds all of what the section shows.
    pub path: PathBuf,
}

impl Brief {
    /// Gathers the brief. A file that is a link is named but not read, since the hook reads outside
    /// the sandbox.
    pub fn of(store: &Store, dir: &AssignmentDir, host: Option<Host>) -> Result<Self> {
        dir.require_own(ASSIGNMENT)?;
        let _time = TimeForQuestions::limit_to(TimeForQuestions::BRIEF);
        let file = AssignmentFile::read(dir)?;
        let work = &file.before;
        let mut sections = Vec::new();
        let mut add = |title: &str, path: PathBuf, text: String| {
            if !text.is_empty() {
                sections.push(Section { title: title.to_owned(), text, path });
            }
        };
        let claim = store.state.claim(dir).ok().flatten();
        add("Changes requested", dir.file(ASSIGNMENT), changes_requested(&file));
        let doubt =
            file.document.doubt().map(|doubt| format!("{doubt}. Parts may be missing below."));
        add("Mend the assignment's file first", dir.file(ASSIGNMENT), doubt.unwrap_or_default());
        if let Some(claim) = &claim {
            add("Merge first", claim.workspace.to_path_buf(), missing_code(work, &claim.workspace));
        }
        if let Some(claim) = store.state.last_claim(dir) {
            let left = departure::of_killed_session(&store.state, &claim);
            let left = left.filter(|_| work.status != Status::Completed);
            add("Left unfinished", claim.workspace.into(), left.unwrap_or_default());
        }
        add_own_records(store, &file, &mut add);
        if let Some((claim, port)) =
            claim.as_ref().and_then(|it| Some((it, record::port_of(&it.workspace)?)))
        {
            add(
                "Port",
                claim.workspace.to_path_buf(),
                format!("Serve on {port} (SYNTAUR_PORT), which no other worktree has."),
            );
        }
        add_surroundings(store, work, host, &mut add);
        let (mission, slug) = (dir.mission.slug.clone(), dir.slug.clone());
        let title = markdown::one_line(&work.title);
        let boundary = boundary(dir, claim.as_ref().map(|claim| &*claim.workspace), claim.as_ref());
        Ok(Self { mission, slug, title, status: work.status.clone(), sections, boundary })
    }
}

type Add<'a> = &'a mut dyn FnMut(&str, PathBuf, String);

fn changes_requested(file: &AssignmentFile) -> String {
    let (work, body) = (&file.before, file.document.body());
    if work.status == Status::Review || work.status.is_finished() {
        return String::new();
    }
    let latest = progress::list(body)
        .into_iter()
        .find(|it| work.is_sent_back && it.requested_changes().is_some());
    let reason = latest.map(|note| match note.requested_changes().unwrap_or_default() {
        "" => note.text.clone(),
        reason => reason.to_owned(),
    });
    let comments = comments::open(body).into_iter().map(|comment| format!("- {comment}"));
    lines(reason.into_iter().chain(comments), |line| line)
}

fn dependencies_of(work: &Assignment) -> impl Iterator<Item = AssignmentDir> {
    let all = work.depends_on.iter().map(|slug| work.dir.mission.assignment(slug));
    all.filter(AssignmentDir::exists).take(MAX_DEPENDENCIES)
}

fn missing_code(work: &Assignment, workspace: &Path) -> String {
    let read = |dir: AssignmentDir| {
        dir.require_own(ASSIGNMENT).and_then(|()| AssignmentFile::read(&dir)).ok()
    };
    let dependencies: Vec<_> =
        dependencies_of(work).filter_map(read).map(|file| file.before).collect();
    merging::missing_dependencies(workspace, &dependencies).join("\n")
}

fn add_own_records(store: &Store, file: &AssignmentFile, add: Add) {
    let (work, dir, body) = (&file.before, &file.before.dir, file.document.body());
    let own = || dir.file(ASSIGNMENT);
    add("Blocked because", own(), work.blocked_reason.clone().unwrap_or_default());
    add("Objective", own(), markdown::section_text(body, 2, "Objective"));
    add("Open criteria", own(), open_criteria(body));
    let next_steps = body_of(store, &dir.file(PLAN)).map(|body| plan::next_steps(&body));
    add("Next steps of the plan", dir.file(PLAN), next_steps.unwrap_or_default());
    let asked = lines(questions::list(body).iter().rev(), |asked| {
        let answer = asked.answer.as_deref().unwrap_or("(none yet)");
        format!("Q: {}\nA: {answer}", markdown::one_line(&asked.question))
    });
    add("Your questions, latest first", own(), asked);
    add("Last handoff", dir.file(HANDOFF), last_handoff(store, dir));
    let notes = lines(progress::list(body).iter().take(RECENT_NOTES), |note| {
        format!("{}: {}", note.at, note.text)
    });
    add("Latest progress", own(), notes);
    add("Context", own(), markdown::section_text(body, 2, "Context"));
    add("Decisions so far", dir.file(DECISIONS), decisions(store, dir));
}

/// Criteria that were written without boxes are given as they stand.
fn open_criteria(body: &str) -> String {
    let all = criteria::list(body);
    if all.is_empty() {
        return criteria::prose(body);
    }
    lines(all.iter().filter(|it| !it.done), |it| format!("{}. {}", it.number, it.text))
}

fn add_surroundings(store: &Store, work: &Assignment, host: Option<Host>, add: Add) {
    let dir = &work.dir;
    for dependency in dependencies_of(work) {
        let text = [last_handoff(store, &dependency), decisions(store, &dependency)].join("\n");
        add(
            &format!("From {}, which this builds on", dependency.slug),
            dependency.path(),
            text.trim().to_owned(),
        );
    }
    let mission = |name| dir.mission.file(name);
    let overview =
        body_of(store, &mission(MISSION)).map(|body| markdown::section_text(&body, 2, "Overview"));
    add("The mission", mission(MISSION), overview.unwrap_or_default());
    for name in
        ["agent.md"].into_iter().chain(host.and_then(|it| it.profile().mission_instructions))
    {
        let text = body_of(store, &mission(name)).map(|body| markdown::substance(&body));
        let is_link =
            mission(name).is_symlink().then(|| format!("Read {}.", mission(name).display()));
        add(
            &format!("The mission's instructions ({name})"),
            mission(name),
            text.or(is_link).unwrap_or_default(),
        );
    }
    for (title, folder) in
        [("The mission's memories", MEMORIES), ("The mission's resources", RESOURCES)]
    {
        let folder = mission(folder);
        let notes = notes_in(&folder).unwrap_or_default();
        let names: Vec<_> = notes.into_iter().map(|(slug, _)| slug + ".md").collect();
        if !names.is_empty() {
            let text = format!("In {}: {}", folder.display(), names.join(", "));
            add(title, folder, text);
        }
    }
    let playbooks = lines(store.or_warn(playbooks::list(store)).unwrap_or_default(), |playbook| {
        let when = playbook.when_to_use.or(playbook.description).unwrap_or(playbook.name);
        let when = if playbook.path.is_symlink() { "always" } else { &when };
        format!("- {}.md: {}", playbook.slug, markdown::one_line(when))
    });
    add(
        &format!("Playbooks in {}; read each when it applies", playbooks::dir(store).display()),
        playbooks::dir(store),
        playbooks,
    );
}

/// Words the first message to an agent that is started for the work.
pub fn first_prompt(dir: &AssignmentDir) -> String {
    format!(
        "Work on your Syntaur assignment, {dir}, as its brief says (`syntaur brief` prints it). When it \
         is done, commit, tick its criteria, and hand it in with `syntaur review`."
    )
}

/// Words the message with which a conversation is opened again.
pub fn prompt_to_go_on(dir: &AssignmentDir) -> String {
    format!(
        "Go on with {dir}. Its brief (`syntaur brief`) starts with any changes that were requested. \
         When it is done, commit, and hand it in with `syntaur review`."
    )
}

/// Says where an agent may write, in a sentence or two.
pub fn boundary(dir: &AssignmentDir, workspace: Option<&Path>, claim: Option<&Claim>) -> String {
    let allowed = claim.into_iter().flat_map(|claim| &claim.allowed).map(|path| &**path).take(10);
    let places: Vec<_> = workspace
        .into_iter()
        .chain(allowed)
        .map(|path| path.display().to_string())
        .chain([dir.path().display().to_string()])
        .collect();
    format!(
        "For {dir} you may write in {}, the mission's resources/ and memories/, and /tmp. Write nowhere else, by a tool, the shell or a script.",
        places.join(", ")
    )
}

fn lines<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    items.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

fn body_of(store: &Store, path: &Path) -> Option<String> {
    path.symlink_metadata().ok().filter(std::fs::Metadata::is_file)?;
    store.or_warn(Document::read(path)).map(|document| document.body().to_owned())
}

fn last_handoff(store: &Store, dir: &AssignmentDir) -> String {
    let entries = logs::entries(&body_of(store, &dir.file(HANDOFF)).unwrap_or_default());
    let Some(entry) = logs::last_handoff(&entries) else { return String::new() };
    let is_news = |line: &&str| {
        !line.trim().is_empty()
            && markdown::labelled(line, "To").is_none()
            && *line != "**Reason:** Handoff"
    };
    let as_label = |line: &str| {
        markdown::heading(line).map_or(line.to_owned(), |(_, title)| format!("{title}:"))
    };
    format!("{}\n{}", entry.title, lines(entry.text.lines().filter(is_news), as_label))
}

fn decisions(store: &Store, dir: &AssignmentDir) -> String {
    let entries = logs::entries(&body_of(store, &dir.file(DECISIONS)).unwrap_or_default());
    let stands =
        |entry: &&logs::Entry| !matches!(entry.field("Status"), Some("rejected" | "superseded"));
    lines(entries.iter().rev().filter(stands), |entry| {
        format!(
            "- {}: {}",
            entry.subject(),
            entry.field("Decision").map_or_else(|| markdown::one_line(&entry.text), str::to_owned)
        )
    })
}
