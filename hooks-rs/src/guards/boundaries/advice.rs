//! A denial in words: the path, the rule, and what to do instead.

use std::path::{Path, PathBuf};

use syntaur_core::format::names::{clip, shell_word};
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::store::claims::Binding;

use super::Rule;
use super::main_checkout::twin_in_worktree;
use crate::context::CallContext;
use crate::effects::{Change, Effect, Extent, Operation};
use crate::guards::shown;
use crate::hosts;

pub const FOR_WORKTREE: &str =
    "For a worktree that is yours to write in, use `syntaur grab ASSIGNMENT --worktree`. ";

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
    let places = match twin_in_worktree(context, path).map(|twin| (way_out(context, &twin), twin)) {
        Some((None, twin)) => {
            return format!("That is the main checkout; your copy is {}.", shown(&twin));
        }
        Some((Some(link), _)) => format!(
            "Your worktree has no copy of its own, since {} is a link that leads out of it. To \
             have one, put a copy in the link's place.",
            shown(&link)
        ),
        None => open_places(context),
    };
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
    format!("{places} {ask}")
}

/// Finds the link by which `path`, in the agent's worktree, leads out of it.
fn way_out(context: &CallContext, path: &Path) -> Option<PathBuf> {
    let is_own = |path: &Path| context.checkouts().iter().any(|own| path.starts_with(&own.top));
    let leaving = path.ancestors().take_while(|at| is_own(at) && !is_own(&context.resolve(at)));
    leaving.last().map(Path::to_owned)
}

fn open_places(context: &CallContext) -> String {
    let place = |binding: &Binding| {
        let (dir, workspace) = (binding.assignment.as_ref().ok()?, shown(&binding.workspace));
        Some(format!("For {dir} you may write in {workspace} and {}.", shown(&dir.path())))
    };
    context.bindings().iter().filter_map(place).take(5).collect::<Vec<_>>().join(" ")
}
