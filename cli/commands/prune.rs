use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use syntaur_core::format::names::{shell_path, shell_word};
use syntaur_core::model::layout::repository_of_worktree;
use syntaur_core::model::mission::Mission;
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::snapshots;
use syntaur_core::ops::worktrees::prune::{self, Obstacle, Removal, Worktree};
use syntaur_core::store::repositories;
use syntaur_core::{Error, Result};

use crate::app::App;
use crate::output::{Text, confirm};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Only this mission's
    #[arg(long, value_name = "SLUG")]
    mission: Option<String>,
    /// Also remove worktrees that hold ignored files, such as .env
    #[arg(long)]
    yes: bool,
    /// Say what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,
    /// Remove this finished assignment's worktree and branch, with its unmerged work
    #[arg(long, value_name = "SLUG", conflicts_with = "dry_run")]
    discard: Option<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    path: PathBuf,
    removed: bool,
    deleted_branch: Option<String>,
    /// Why the worktree was kept.
    reason: Option<String>,
    ignored: Vec<String>,
    /// What can still be deleted or brought back, and how.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

pub fn effect(args: &Args) -> Effect {
    if args.dry_run { Effect::Read } else { prune::PRUNING }
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let wanted = store.missions_matching(args.mission.as_deref())?;
    let missions = Mission::load_matching(store, None)?;
    if !args.dry_run {
        prune::finish_interrupted(store, &missions);
    }
    let all = prune::list(&app.env, &missions);
    let outcomes = if let Some(slug) = &args.discard {
        vec![discard(app, args, slug, &all)?]
    } else {
        let mut seen = HashSet::new();
        let mut outcomes = Vec::new();
        for tree in &all {
            let is_due = tree.work.status.is_finished() && wanted.contains(&tree.work.dir.mission);
            if is_due && seen.insert(tree.path()) {
                outcomes.push(consider(app, args, tree, &all)?);
            }
        }
        let chosen = missions.iter().filter(|mission| wanted.contains(&mission.dir));
        outcomes.extend(stranded(app, chosen.clone()));
        if !args.dry_run {
            snapshots::remove_unneeded(store, chosen.flat_map(|mission| &mission.assignments))?;
        }
        outcomes
    };
    app.out.report(&outcomes, || describe(&outcomes, args.dry_run));
    Ok(())
}

fn consider(app: &App, args: &Args, tree: &Worktree, all: &[Worktree]) -> Result<Outcome> {
    let (store, path) = (app.store()?, tree.path());
    let agrees = |ignored: &[String]| {
        let mut text = Text::from(format!("{} holds files that git ignores:", path.display()));
        text.indented(&ignored.join("\n"));
        app.out.say(text);
        args.yes || (!args.dry_run && confirm("Delete them with the worktree?", false))
    };
    let found = if args.dry_run {
        match tree.examine(store, all) {
            Ok(Ok(removal)) if !removal.ignored.is_empty() && !agrees(&removal.ignored) => {
                Ok(Err(Obstacle::IgnoredFiles(removal.ignored)))
            }
            found => found,
        }
    } else {
        tree.prune(store, all, agrees)
    };
    let kept = Outcome { path: path.to_owned(), ..Outcome::default() };
    Ok(match found {
        Ok(Ok(Removal { ignored, deleted_branch, kept_branch, .. })) => {
            let how_to_delete = |name: String| {
                let delete = format!("{} branch -D {}", git_of(tree), shell_word(&name));
                format!(
                    "Its branch stays, since it was squashed or rebased; `{delete}` deletes it."
                )
            };
            Outcome {
                removed: !args.dry_run,
                deleted_branch: deleted_branch.filter(|_| !args.dry_run),
                ignored,
                note: kept_branch.map(how_to_delete),
                ..kept
            }
        }
        Ok(Err(obstacle)) => Outcome {
            reason: Some(format!("{obstacle}{}", remedies(tree, &obstacle))),
            ignored: if let Obstacle::IgnoredFiles(names) = obstacle { names } else { Vec::new() },
            ..kept
        },
        Err(error) => Outcome { reason: Some(error.to_string()), ..kept },
    })
}

fn git_of(tree: &Worktree) -> String {
    format!("git -C {}", shell_path(tree.checkout.repository()))
}

/// Words the commands that clear an obstacle, each after a semicolon.
pub fn remedies(tree: &Worktree, obstacle: &Obstacle) -> String {
    let name = tree.work.dir.to_string();
    let discard = format!("`syntaur prune --discard {}` discards that work", shell_word(&name));
    match obstacle {
        Obstacle::IgnoredFiles(_) => "; `syntaur prune --yes` deletes them too".to_owned(),
        Obstacle::Locked => {
            format!("; `{} worktree unlock {}` frees it", git_of(tree), shell_path(tree.path()))
        }
        Obstacle::NestedWorktree(path) => {
            format!("; `git -C {0} worktree remove --force {0}` discards that", shell_path(path))
        }
        Obstacle::Unmerged { can_be_merged: true, .. } => {
            format!("; `syntaur merge {}` merges them, or {discard}", shell_word(&name))
        }
        _ if obstacle.is_own_work() => format!("; {discard}"),
        _ => String::new(),
    }
}

fn discard(app: &App, args: &Args, slug: &str, all: &[Worktree]) -> Result<Outcome> {
    let dir = app.assignment(Some(slug), args.mission.as_deref())?;
    let tree = all.iter().find(|tree| tree.work.dir == dir).ok_or_else(|| {
        Error::refused(format!("{dir} has no worktree that Syntaur made"), "nothing was removed")
    })?;
    let removal = tree.discard(app.store()?, all)?.map_err(|obstacle| {
        let (path, remedies) = (tree.path().display(), remedies(tree, &obstacle));
        let problem = format!("cannot discard {path}: {obstacle}{remedies}");
        Error::refused(problem, "nothing was removed")
    })?;
    let branch = shell_word(removal.deleted_branch.as_deref().unwrap_or(&dir.slug));
    let undo = format!("{} branch {branch} {}", git_of(tree), removal.commit);
    Ok(Outcome {
        path: tree.path().to_owned(),
        removed: true,
        note: Some(format!("`{undo}` brings its commits back, until git collects them.")),
        deleted_branch: removal.deleted_branch,
        ..Outcome::default()
    })
}

fn stranded<'a>(app: &App, missions: impl Iterator<Item = &'a Mission>) -> Vec<Outcome> {
    let outcome = |work| {
        let path = prune::stranded(&app.env, work)?;
        let former = repository_of_worktree(&path).unwrap_or(Path::new(""));
        let reason = format!(
            "its repository, {}, is gone; {}, or else forget it with `syntaur edit {} --workspace ''`",
            former.display(),
            repositories::if_moved_from(former),
            work.dir.as_args()
        );
        Some(Outcome { path, reason: Some(reason), ..Outcome::default() })
    };
    missions.flat_map(|mission| &mission.assignments).filter_map(outcome).collect()
}

fn describe(outcomes: &[Outcome], is_dry_run: bool) -> Text {
    let mut text = Text::default();
    for Outcome { path, reason, deleted_branch, note, .. } in outcomes {
        let branch = deleted_branch.as_ref().map(|name| format!(", and its branch {name}"));
        text.line(&match reason {
            Some(reason) => format!("Kept {}: {reason}", path.display()),
            None if is_dry_run => format!("Would remove {}", path.display()),
            None => format!("Removed {}{}", path.display(), branch.unwrap_or_default()),
        });
        text.indented(note.as_deref().unwrap_or_default());
    }
    if outcomes.is_empty() {
        text.line("No finished work has a worktree.");
    }
    text
}
