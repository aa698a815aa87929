//! A denial in words: the path, the rule, and what to do instead.

use std::path::{Path, PathBuf};

use syntaur_core::format::names::{clip, shell_word};
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::store::claims::Binding;
use syntaur_core::sys::git::Checkout;

use super::Rule;
use crate::context::CallContext;
use crate::effects::{Change, Effect, Extent, Operation};
use crate::guards::shown;
use crate::hosts;

/// Returns the problem and the advice for an effect that `rule` denies.
pub fn explain(context: &CallContext, effect: &Effect, rule: &Rule) -> (String, String) {
    let (path, named) = (shown(&effect.path), shown(&effect.named));
    let is_plain = effect.path == path_clean::clean(&effect.named);
    let via = if is_plain { String::new() } else { format!(" (named as {named})") };
    let verb = match (&effect.operation, effect.extent) {
        (Operation::Write(Change::Git), _) => "change the repository".to_owned(),
        (operation, Extent::Within) => format!("{} files in", operation.verb()),
        (operation, Extent::Prefix) => format!("{} a path that starts with", operation.verb()),
        (operation, _) => operation.verb().to_owned(),
    };
    let (why, instead) = reason(context, &effect.path, rule);
    // What is wrong with a damaged claim matters more than the usual advice.
    let damaged = if is_about_place(rule) {
        context.bindings().iter().find_map(Binding::advice)
    } else {
        None
    };
    let instead = damaged.map_or(instead, |advice| clip(&advice));
    (format!("you may not {verb} {path}{via}: {why}."), instead)
}

fn is_about_place(rule: &Rule) -> bool {
    !matches!(rule, Rule::AdapterFile | Rule::HostSettings | Rule::OtherWorktree(_))
}

/// Returns why `path` is closed, and what to do instead.
fn reason(context: &CallContext, path: &Path, rule: &Rule) -> (String, String) {
    let fixed = |why: &str, instead: &str| (why.to_owned(), instead.to_owned());
    let held = |what: &str, other: &AssignmentDir| {
        let instead = "To tell its agent something, use `syntaur memory NAME TEXT`.";
        (format!("it is in the {what} of {other}"), format!("{} {instead}", open_places(context)))
    };
    match rule {
        Rule::MissionFile => fixed(
            "it belongs to the user, and agents only read it",
            "Propose the change with `syntaur ask TEXT`, or keep what you learned with \
             `syntaur memory NAME TEXT`.",
        ),
        Rule::Derived => fixed(
            "Syntaur generates it, like every name here that starts with `_`",
            "Change the file that it is made from, and it follows.",
        ),
        Rule::OtherAssignment(other) => held("folder", other),
        Rule::OtherWorktree(other) => held("worktree", other),
        Rule::Store => (
            "it is part of Syntaur's store".to_owned(),
            format!(
                "{} The rest of the store changes through `syntaur` commands.",
                open_places(context)
            ),
        ),
        Rule::ProjectState => fixed(
            "Syntaur keeps the claim and the user's settings in `.syntaur/`",
            "Leave that folder out (for `git clean`, with `-e .syntaur`). The claim changes \
             through `syntaur grab` and `syntaur release`, and hooks.yaml is the user's.",
        ),
        Rule::AdapterFile => fixed(
            "that would change the part that Syntaur's adapter owns",
            "Leave Syntaur's files and its marked block as they are; the rest of AGENTS.md is \
             open.",
        ),
        Rule::HostSettings => fixed(
            "that change would turn off hooks, or remove Syntaur's",
            "Leave those settings as they are. If a hook is in your way, tell the user.",
        ),
        _ if path.ancestors().any(|dir| dir.ends_with(hosts::CLAUDE_WORKTREES)) => (
            "it is a worktree outside your workspace".to_owned(),
            format!(
                "{} Work there, not in a worktree of Claude Code's; ExitWorktree leaves one.",
                open_places(context)
            ),
        ),
        _ => ("it is outside your workspace".to_owned(), advice_for_outside(context, path)),
    }
}

fn advice_for_outside(context: &CallContext, path: &Path) -> String {
    if let Some(twin) = twin_in_worktree(context, path) {
        return format!("That is the main checkout; your copy is {}.", shown(&twin));
    }
    let has_record = context.bindings().iter().any(|binding| binding.record.is_some());
    let ask = if has_record {
        // `allow` takes no pattern, so a name that is not known yet needs its folder.
        let known = path.ancestors().find(|path| !path.to_string_lossy().contains('*'));
        format!(
            "If the task needs it, `syntaur allow {}` puts that to the user; do not write it \
             another way.",
            shell_word(&shown(known.unwrap_or(path)))
        )
    } else {
        "If the task needs it, ask the user; do not write it another way.".to_owned()
    };
    format!("{} {ask}", open_places(context))
}

fn open_places(context: &CallContext) -> String {
    let place = |binding: &Binding| {
        let (dir, workspace) = (binding.assignment.as_ref().ok()?, shown(&binding.workspace));
        Some(format!("For {dir} you may write in {workspace} and {}.", shown(&dir.path())))
    };
    context.bindings().iter().filter_map(place).take(5).collect::<Vec<_>>().join(" ")
}

/// Finds the same file in the agent's own worktree, if `path` is in the main checkout.
pub fn twin_in_worktree(context: &CallContext, path: &Path) -> Option<PathBuf> {
    context.checkouts().iter().filter(|own| own.is_linked_worktree()).find_map(|checkout| {
        let inside = path.strip_prefix(checkout.repository()).ok()?;
        let is_main = Checkout::containing(path).is_some_and(|found| !found.is_linked_worktree());
        let is_project_file =
            !inside.starts_with(".git") && !inside.starts_with(syntaur_core::PROJECT_DIR);
        (is_main && is_project_file).then(|| checkout.top.join(inside))
    })
}
