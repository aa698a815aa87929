//! Which assignment a pane serves: the one that the user chose, else the one whose worktree it
//! runs in, else the one whose branch it has checked out.

use std::path::Path;

use serde::Serialize;

use crate::model::assignment::Assignment;
use crate::model::mission::Mission;
use crate::model::status::Status;
use crate::sys::env::Env;
use crate::sys::git::Checkout;
use crate::sys::paths;
use crate::views::servers::Pane;

#[derive(Clone, Debug, Serialize)]
pub struct Link {
    pub mission: String,
    pub slug: String,
    pub title: String,
}

/// The variants go from weakest to strongest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Branch,
    Folder { depth: usize },
    Chosen,
}

pub(super) fn find<'a>(
    env: &Env,
    pane: &Pane,
    missions: impl Iterator<Item = &'a Mission>,
) -> Option<Link> {
    let all = missions.flat_map(|mission| &mission.assignments);
    let (_, work) = all
        .filter_map(|work| {
            let is_running = work.status == Status::InProgress;
            // Releasing work clears its assignee, and leaves its status as it is.
            let is_held = work.assignee.is_some() && !work.status.is_finished();
            Some(((evidence(env, pane, work)?, is_held, is_running, work.updated), work))
        })
        .max_by(|a, b| a.0.cmp(&b.0))?;
    let (mission, slug) = (work.dir.mission.slug.clone(), work.dir.slug.clone());
    Some(Link { mission, slug, title: work.title.clone() })
}

fn evidence(env: &Env, pane: &Pane, work: &Assignment) -> Option<Evidence> {
    let is_chosen = |(mission, slug): &(String, String)| {
        *slug == work.dir.slug && *mission == work.dir.mission.slug
    };
    if pane.chosen.as_ref().is_some_and(is_chosen) {
        return Some(Evidence::Chosen);
    }
    // A main checkout goes on to other things; a worktree stays with the work that it was made for.
    if work.status.is_finished() && !pane.worktree {
        return None;
    }
    let path = |recorded: &Option<String>| {
        let path = paths::expand_home(Path::new(recorded.as_ref()?), &env.home);
        path.is_absolute().then_some(path)
    };
    let checkout = pane.checkout.as_ref();
    let holds_pane = |folder: &&Path| {
        pane.cwd.starts_with(folder) && checkout.is_none_or(|git| folder.starts_with(&git.top))
    };
    if let Some(folder) = path(&work.workspace.worktree_path).as_deref().filter(holds_pane) {
        return Some(Evidence::Folder { depth: folder.components().count() });
    }
    // Every repository has a `main`.
    let is_same_repository = || {
        let recorded = path(&work.workspace.repository);
        recorded.is_none_or(|recorded| checkout.map(Checkout::repository) == Some(&recorded))
    };
    (pane.branch.is_some() && pane.branch == work.workspace.branch && is_same_repository())
        .then_some(Evidence::Branch)
}
