//! assignment.md: the only truth about a piece of work.

use serde::Serialize;

use crate::document::{Document, Frontmatter, markdown};
use crate::error::Result;
use crate::files::Batch;
use crate::layout::{ASSIGNMENT, AssignmentDir};
use crate::status::{Priority, Status};
use crate::store::Store;
use crate::time::{self, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Workspace {
    /// A path or a URL.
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
    /// Only while it is blocked: 0.1.0 left old reasons in place.
    pub blocked_reason: Option<String>,
    pub workspace: Workspace,
    pub tags: Vec<String>,
    pub unanswered: usize,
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
            unanswered: crate::records::questions::count_unanswered(document.body()),
            status,
            dir,
        })
    }

    pub fn read_status(dir: &AssignmentDir) -> Result<Status> {
        status_in(&Document::read(&dir.file(ASSIGNMENT))?.required_frontmatter()?)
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

/// What a file without a title is called.
pub(crate) fn first_heading(document: &Document, otherwise: &str) -> String {
    let headings = markdown::sections(document.body(), 1);
    headings.first().map_or(otherwise, |heading| heading.title).to_owned()
}

/// An assignment that is being edited, under its mission's lock.
pub struct AssignmentFile {
    /// As it was when it was read.
    pub before: Assignment,
    pub document: Document,
    original: String,
}

impl AssignmentFile {
    pub fn read(dir: &AssignmentDir) -> Result<Self> {
        let document = Document::read(&dir.file(ASSIGNMENT))?;
        let before = Assignment::parse(dir.clone(), &document)?;
        Ok(Self { before, original: document.text().to_owned(), document })
    }

    pub fn set_status(&mut self, status: &Status) -> Result<()> {
        if self.before.status == *status {
            return Ok(());
        }
        self.document.set_text("status", Some(status.id()))
    }

    pub fn set_workspace(&mut self, workspace: &Workspace) -> Result<()> {
        let Workspace { repository, worktree_path, branch, parent_branch } = workspace;
        [
            ("repository", repository),
            ("worktreePath", worktree_path),
            ("branch", branch),
            ("parentBranch", parent_branch),
        ]
        .into_iter()
        .try_for_each(|(key, text)| self.document.set_nested("workspace", key, text.as_deref()))
    }

    /// Adds the file to `batch`, if it changed and still reads.
    pub fn stage(&mut self, store: &Store, batch: &mut Batch) -> Result<()> {
        if self.document.text() == self.original {
            return Ok(());
        }
        self.document.set_time("updated", time::now())?;
        Assignment::parse(self.before.dir.clone(), &self.document)?;
        store.stage(batch, self.document.path(), self.document.text())
    }

    pub fn save(&mut self, store: &Store) -> Result<()> {
        let mut batch = Batch::default();
        self.stage(store, &mut batch)?;
        batch.commit()
    }
}
