use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;
use syntaur_core::Result;
use syntaur_core::mission::Mission;
use syntaur_core::worktrees::prune::{self, Finding, Worktree};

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
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outcome<'a> {
    path: &'a Path,
    removed: bool,
    deleted_branch: Option<String>,
    /// Why it was kept.
    reason: Option<String>,
    ignored: Vec<String>,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let wanted = store.missions_matching(args.mission.as_deref())?;
    let missions = Mission::load_matching(store, None)?;
    let all = prune::list(&app.env, &missions);
    let mut seen = HashSet::new();
    let finished = all
        .iter()
        .filter(|tree| tree.work.status.is_finished() && wanted.contains(&tree.work.dir.mission));
    let mut outcomes: Vec<_> = finished
        .filter(|tree| seen.insert(tree.path()))
        .map(|tree| consider(app, args, tree, &all))
        .collect::<Result<_>>()?;
    let chosen = missions.iter().filter(|mission| wanted.contains(&mission.dir));
    let work = chosen.flat_map(|mission| &mission.assignments);
    let stranded: Vec<_> = work.filter_map(|work| prune::stranded(&app.env, work)).collect();
    outcomes.extend(stranded.iter().map(|(path, advice)| Outcome {
        path,
        removed: false,
        deleted_branch: None,
        reason: Some(advice.clone()),
        ignored: Vec::new(),
    }));
    app.out.report(&outcomes, || {
        let mut text = Text::default();
        for Outcome { path, reason, deleted_branch, .. } in &outcomes {
            let branch = deleted_branch.as_ref().map(|name| format!(", and its branch {name}"));
            text.line(&match reason {
                Some(reason) => format!("Kept {}: {reason}", path.display()),
                None if args.dry_run => format!("Would remove {}", path.display()),
                None => format!("Removed {}{}", path.display(), branch.unwrap_or_default()),
            });
        }
        if outcomes.is_empty() {
            text.line("No finished work has a worktree.");
        }
        text
    });
    Ok(())
}

fn consider<'a>(
    app: &App,
    args: &Args,
    tree: &'a Worktree,
    all: &[Worktree],
) -> Result<Outcome<'a>> {
    let (store, path) = (app.store()?, tree.path());
    let kept = |reason: String, ignored| {
        Ok(Outcome { path, removed: false, deleted_branch: None, reason: Some(reason), ignored })
    };
    let ignored = match tree.examine(&app.env, store, all) {
        Ok(Finding::Removable { ignored }) => ignored,
        Ok(Finding::Keep(reason)) => return kept(reason, Vec::new()),
        Err(error) => return kept(error.to_string(), Vec::new()),
    };
    if !ignored.is_empty() {
        let mut text = Text::from(format!("{} holds files that git ignores:", path.display()));
        text.indented(&ignored.join("\n"));
        app.out.say(text);
        if !(args.yes || (!args.dry_run && confirm("Delete them with the worktree?", false))) {
            return kept("it holds ignored files; --yes deletes them too".to_owned(), ignored);
        }
    }
    match (!args.dry_run).then(|| tree.remove(store)) {
        Some(Err(error)) => kept(error.to_string(), ignored),
        removed => Ok(Outcome {
            path,
            removed: removed.is_some(),
            deleted_branch: removed.transpose()?.flatten(),
            reason: None,
            ignored,
        }),
    }
}
