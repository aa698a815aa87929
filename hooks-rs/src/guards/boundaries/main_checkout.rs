//! An agent that has a worktree, and strays into the checkout that it was made from.

use std::path::{Path, PathBuf};

use syntaur_core::PROJECT_DIR;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::sys::git::Checkout;

use crate::context::CallContext;
use crate::effects::{Run, holes};
use crate::guards::{Finding, shown};

/// These programs go through the working folder when they are given no path.
const SEARCHERS: [&str; 6] = ["ls", "tree", "find", "fd", "rg", "ag"];
const MAX_ARGUMENTS_TRIED: usize = 16;

/// Warns of a program that works on the main checkout's files, where builds and tests say nothing
/// of the agent's own changes.
pub fn warning(context: &CallContext, run: &Run) -> Option<Finding> {
    let is_inside =
        |dir: &Path| context.bindings().iter().any(|own| dir.starts_with(&own.workspace));
    let is_outside = |dir: &&Path| !is_inside(dir) || dir.iter().any(|name| name == "..");
    let dir = run.dir.as_deref().filter(|_| run.program != "syntaur").filter(is_outside)?;
    let dir = Some(context.resolve(dir)).filter(|dir| !is_inside(dir))?;
    let twin = twin_in_worktree(context, &dir)?;
    if !run.uses_folder && !reads_project_files(context, run, &dir) {
        return None;
    }
    let problem = format!(
        "this command runs in the main checkout, {}, which has none of your changes.",
        shown(&dir)
    );
    let advice = format!("Your own copy is {}; `cd` there.", shown(&twin));
    Some(Finding {
        identity: String::new(),
        ..Finding::new("main-checkout", Verdict::Warn, problem, advice).advisory()
    })
}

/// Whether a program that the tables know is given one of the project's files, as seen from `dir`.
fn reads_project_files(context: &CallContext, run: &Run, dir: &Path) -> bool {
    // Git's arguments may as well name revisions, and these others only print theirs.
    if ["git", "gh", "echo", "printf"].contains(&run.program.as_str()) {
        return false;
    }
    let operands = run.args.iter().filter(|arg| !arg.starts_with('-') && holes::is_known(arg));
    let paths = operands.take(MAX_ARGUMENTS_TRIED).map(|arg| context.resolve(&dir.join(arg)));
    let mut existing = paths.filter(|path| path.exists()).peekable();
    if existing.peek().is_none() {
        return SEARCHERS.contains(&run.program.as_str());
    }
    existing.any(|path| twin_in_worktree(context, &path).is_some())
}

/// Finds the same file in the agent's own worktree, if `path` is in the main checkout.
pub fn twin_in_worktree(context: &CallContext, path: &Path) -> Option<PathBuf> {
    context.checkouts().iter().filter(|own| own.is_linked_worktree()).find_map(|checkout| {
        let inside = path.strip_prefix(checkout.repository()).ok()?;
        let is_main = Checkout::containing(path).is_some_and(|found| !found.is_linked_worktree());
        let is_project_file = !inside.starts_with(".git") && !inside.starts_with(PROJECT_DIR);
        (is_main && is_project_file).then(|| checkout.top.join(inside))
    })
}
