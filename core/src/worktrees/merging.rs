//! Where an assignment's code is: still uncommitted, on its branch, or merged.

use std::path::Path;

use crate::assignment::Assignment;
use crate::claims::recorded_path;
use crate::env::Env;
use crate::git::Checkout;
use crate::names::{shell_path, shell_word};

/// The work of an assignment that has a worktree, and so a branch, of its own.
#[derive(Debug)]
pub struct Branch {
    pub checkout: Checkout,
    pub name: String,
}

impl Branch {
    pub fn of(env: &Env, work: &Assignment) -> Option<Self> {
        let path = recorded_path(env, work.workspace.worktree_path.as_deref())?;
        let checkout = Checkout::at(&path).filter(Checkout::is_linked_worktree)?;
        Some(Self { name: checkout.branch()?, checkout })
    }

    /// What merges it into the main checkout, unless that has its work already.
    pub fn merge_command(&self) -> Option<String> {
        let main = Checkout::at(self.checkout.repository())?;
        let command = format!("git -C {} merge {}", shell_path(&main.top), shell_word(&self.name));
        (!main.lacking(&[&self.name]).is_empty()).then_some(command)
    }
}

/// For an agent in `workspace`: the finished work that it builds on and does not have.
pub fn missing_dependencies(workspace: &Path, dependencies: &[Assignment]) -> Vec<String> {
    // Only a branch that was made for the work has a parent; any other moves on by itself.
    let branch_of = |work: &'_ Assignment| {
        work.workspace.branch.clone().filter(|_| work.workspace.parent_branch.is_some())
    };
    let branches: Vec<String> = dependencies.iter().filter_map(branch_of).collect();
    let names: Vec<&str> = branches.iter().map(String::as_str).collect();
    let checkout = Checkout::containing(workspace).filter(|_| !names.is_empty());
    let lacking = checkout.map(|git| git.lacking(&names)).unwrap_or_default();
    let advice = |work: &Assignment| {
        let branch = branch_of(work).filter(|branch| lacking.contains(branch))?;
        let (slug, branch) = (&work.dir.slug, shell_word(&branch));
        Some(format!(
            "The workspace lacks the commits of {slug}. `git merge {branch}` brings them in."
        ))
    };
    dependencies.iter().filter_map(advice).collect()
}
