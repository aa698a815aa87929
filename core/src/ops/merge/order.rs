//! Which work is due to be merged, and in what order.

use std::collections::HashSet;

use crate::error::Result;
use crate::model::layout::AssignmentDir;
use crate::model::mission::Mission;
use crate::model::status::Status;
use crate::ops::worktrees::merging::Branch;
use crate::store::repositories::{self, Here};
use crate::store::{AssignmentFile, Store};

/// Lists the work in review or completed that has something to merge. Inside a repository, only that
/// repository's counts. Work with a pull request is merged there.
pub fn all_due(store: &Store, mission: Option<&str>) -> Result<Vec<AssignmentDir>> {
    let here = Here::around(store, &store.env.cwd).filter(|_| mission.is_none());
    let missions = Mission::load_matching(store, mission)?;
    let open = missions.iter().filter(|it| mission.is_some() || !it.head.is_archived());
    let mut due = Vec::new();
    for (work, repository) in open.flat_map(repositories::of_each) {
        let is_here = here.as_ref().zip(repository).is_none_or(|(here, it)| here.is(it));
        if !is_here
            || work.pull_request.is_some()
            || !matches!(work.status, Status::Review | Status::Completed)
        {
            continue;
        }
        let Some(branch) = Branch::of(&store.env, work) else { continue };
        let has_uncommitted = || {
            branch.checkout.is_linked_worktree()
                && branch.checkout.uncommitted_files().is_ok_and(|it| !it.is_empty())
        };
        if work.status == Status::Review || branch.is_unmerged()? || has_uncommitted() {
            due.push(work);
        }
    }
    due.sort_by_key(|work| work.updated);
    Ok(due.into_iter().map(|work| work.dir.clone()).collect())
}

/// Puts each piece of work after those that it depends on, and otherwise keeps the order. Each comes
/// with those of its dependencies that are in the list.
pub fn in_order(dirs: &[AssignmentDir]) -> Result<Vec<(AssignmentDir, Vec<AssignmentDir>)>> {
    let mut listed = HashSet::new();
    let mut waiting = Vec::new();
    for dir in dirs.iter().filter(|dir| listed.insert(*dir)) {
        let file = (!dir.is_whole_mission()).then(|| AssignmentFile::read(dir)).transpose()?;
        let depends_on = file.into_iter().flat_map(|it| it.before.depends_on);
        let needs =
            depends_on.map(|slug| dir.mission.assignment(&slug)).filter(|it| dirs.contains(it));
        waiting.push((dir.clone(), needs.collect::<Vec<_>>()));
    }
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_free = |needs: &[AssignmentDir]| needs.iter().all(|it| !listed.contains(it));
        // Work on a cycle goes as it comes.
        let next =
            waiting.remove(waiting.iter().position(|(_, needs)| is_free(needs)).unwrap_or(0));
        listed.remove(&next.0);
        ordered.push(next);
    }
    Ok(ordered)
}
