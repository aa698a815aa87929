//! assignment.md: the only truth about a piece of work.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::format::document::{Document, Frontmatter, markdown};
use crate::model::layout::AssignmentDir;
use crate::model::status::{Priority, Status};
use crate::sys::time::Timestamp;

pub const CANCELLED_FROM: &str = "cancelledFrom";
pub const SENT_BACK_AT: &str = "sentBack";
pub const PULL_REQUEST: &str = "pullRequest";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Workspace {
    /// The repository's path or URL.
    pub repository: Option<String>,
    pub worktree_path: Option<String>,
    pub branch: Option<String>,
    pub parent_branch: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub dir: AssignmentDir,
    pub id: Option<String>,
    pub title: String,
    pub status: Status,
    pub priority: Priority,
    pub created: Option<Timestamp>,
    pub updated: Option<Timestamp>,
    pub assignee: Option<String>,
    pub depends_on: Vec<String>,
    /// This is set only while the work is blocked, since 0.1.0 left old reasons in place.
    pub blocked_reason: Option<String>,
    pub workspace: Workspace,
    pub tags: Vec<String>,
    pub unanswered: usize,
    /// The status that the work had before it was cancelled.
    pub cancelled_from: Option<Status>,
    /// Whether it was sent back, and has not been handed in since.
    pub is_sent_back: bool,
    pub merged: Option<Merged>,
    /// The address of its pull request.
    pub pull_request: Option<String>,
}

/// The record of a merge by the queue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Merged {
    /// The branch that took the work in.
    pub into: String,
    /// The commit that this branch moved to.
    pub commit: String,
    /// The last commit of the work itself.
    pub tip: String,
}

impl Merged {
    pub const KEY: &str = "merged";

    fn recorded_in(front: &Frontmatter) -> Option<Self> {
        let record = front.value(Self::KEY).ok()?;
        let field = |key| record.get(key).as_text().map(str::to_owned);
        let id = |key| field(key).filter(|text| text.bytes().all(|byte| byte.is_ascii_hexdigit()));
        Some(Self { into: field("into")?, commit: id("commit")?, tip: id("tip")? })
    }

    pub fn write(&self, document: &mut Document) -> Result<()> {
        let fields = [("into", &self.into), ("commit", &self.commit), ("tip", &self.tip)];
        fields
            .into_iter()
            .try_for_each(|(key, text)| document.set_nested(Self::KEY, key, Some(text)))
    }
}

impl Assignment {
    pub fn parse(dir: AssignmentDir, document: &Document) -> Result<Self> {
        let front = document.required_frontmatter()?;
        let status = status_in(&front)?;
        Ok(Self {
            id: front.text("id")?,
            title: front.text("title")?.unwrap_or_else(|| first_heading(document, &dir.slug)),
            priority: front
                .parsed("priority", Priority::CHOICES, Priority::parse)?
                .unwrap_or_default(),
            created: front.timestamp("created")?,
            updated: front.timestamp("updated")?,
            assignee: front.text("assignee")?,
            depends_on: front.list("dependsOn")?,
            blocked_reason: front.text("blockedReason")?.filter(|_| status == Status::Blocked),
            workspace: workspace_in(&front)?,
            tags: front.list("tags")?,
            unanswered: crate::model::records::questions::count_unanswered(document.body()),
            cancelled_from: front.text(CANCELLED_FROM)?.map(|text| Status::parse(&text)),
            is_sent_back: front.text(SENT_BACK_AT)?.is_some(),
            merged: Merged::recorded_in(&front),
            pull_request: front.text(PULL_REQUEST)?,
            status,
            dir,
        })
    }

    /// Gives the number of open questions that it adds to its mission's.
    pub fn counted_questions(&self) -> usize {
        if self.status.counts() { self.unanswered } else { 0 }
    }
}

pub fn status_in(front: &Frontmatter) -> Result<Status> {
    Ok(front.text("status")?.map_or(Status::Pending, |text| Status::parse(&text)))
}

fn workspace_in(front: &Frontmatter) -> Result<Workspace> {
    let workspace = front.value("workspace")?;
    if workspace.as_text().is_some() || !workspace.items().is_empty() {
        return Err(front.invalid("workspace", "must hold keys such as `repository` and `branch`"));
    }
    let field = |key| workspace.get(key).as_text().map(str::to_owned);
    Ok(Workspace {
        repository: field("repository"),
        worktree_path: field("worktreePath"),
        branch: field("branch"),
        parent_branch: field("parentBranch"),
    })
}

/// Returns the first heading, or else `otherwise`, as the name of a file that has no title.
pub(crate) fn first_heading(document: &Document, otherwise: &str) -> String {
    let headings = markdown::sections(document.body(), 1);
    headings.first().map_or(otherwise, |heading| heading.title).to_owned()
}
