use serde_json::{Value, json};
use syntaur_core::Result;
use syntaur_core::error::Error;
use syntaur_core::format::names::shell_word;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::merge::{self, Landed, Leftover, MergeRequest, Setback, pull_request};
use syntaur_core::sys::git::short_id;

use super::prune;
use crate::app::App;
use crate::output::{DIM, GREEN, Output, Text};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The assignments, which are completed or in review
    #[arg(value_name = "SLUG", required_unless_present_any = ["all", "mission"])]
    slugs: Vec<String>,
    /// All of this repository's that have something to merge, each after its dependencies
    #[arg(long, conflicts_with = "slugs")]
    all: bool,
    /// Their mission. By itself, this merges the branch that a run has made of it
    #[arg(long, value_name = "SLUG")]
    mission: Option<String>,
    /// Make one commit of each
    #[arg(long)]
    squash: bool,
    /// First commit what is uncommitted in the worktree
    #[arg(long)]
    commit: bool,
    /// Hand a conflict, a failed check or uncommitted files to the agent
    #[arg(long)]
    send_back: bool,
    /// Push the branch and open a pull request with `gh`, instead of merging here
    #[arg(long, conflicts_with = "squash")]
    pr: bool,
}

fn chosen(app: &App, args: &Args) -> Result<Vec<AssignmentDir>> {
    if args.all {
        return merge::all_due(app.store()?, args.mission.as_deref());
    }
    if let Some(mission) = args.mission.as_ref().filter(|_| args.slugs.is_empty()) {
        return Ok(vec![app.store()?.mission(mission)?.as_a_whole()]);
    }
    args.slugs.iter().map(|slug| app.assignment(Some(slug), args.mission.as_deref())).collect()
}

pub fn effects(app: &App, args: &Args) -> Result<Vec<Effect>> {
    let each = chosen(app, args)?.into_iter().flat_map(|dir| merge::effects(&dir));
    Ok([Effect::Read].into_iter().chain(each).collect())
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let queue = merge::in_order(&chosen(app, args)?)?;
    let (mut reports, mut failures) = (Vec::new(), Vec::<(&AssignmentDir, Error)>::new());
    for (dir, dependencies) in &queue {
        let mut report = json!({"mission": dir.mission.slug, "slug": (!dir.is_whole_mission()).then_some(&dir.slug), "merged": false});
        let outcome =
            match dependencies.iter().find(|it| failures.iter().any(|(failed, _)| failed == it)) {
                Some(other) => Err(Error::refused(
                    format!("`{}` waits for `{}`, which was not merged", dir.slug, other.slug),
                    "",
                )),
                None => merge_one(app, args, dir, &mut report),
            };
        if let Err(error) = outcome {
            report["error"] = error.to_string().into();
            if queue.len() > 1 {
                Output::error(&error.to_string(), app.hint(&error).as_deref());
            }
            failures.push((dir, error));
        }
        reports.push(report);
    }
    app.out.report(&reports, || {
        if queue.is_empty() {
            Text::from("Nothing is waiting to be merged.".to_owned())
        } else {
            Text::default()
        }
    });
    let slugs: Vec<_> = failures.iter().map(|(dir, _)| &*dir.slug).collect();
    match failures.pop() {
        None => Ok(()),
        Some((_, error)) if queue.len() == 1 => Err(error),
        Some(_) => Err(Error::refused(
            format!("{} of {} were not merged: {}", slugs.len(), queue.len(), slugs.join(", ")),
            "",
        )),
    }
}

fn merge_one(app: &App, args: &Args, dir: &AssignmentDir, report: &mut Value) -> Result<()> {
    let request = MergeRequest {
        squash: args.squash,
        commit: args.commit,
        send_back: args.send_back,
        seen: None,
    };
    let outcome = if args.pr {
        pull_request::open(app.store()?, dir, &request)?.map(|address| {
            app.out.say(format!("The pull request of {} is {address}", name_of(dir)));
            report["pullRequest"] = address.into();
        })
    } else {
        merge::merge(app.store()?, dir, &request)?.map(|landed| {
            app.out.say(describe(dir, &landed));
            report["merged"] = true.into();
            report["into"] = landed.into.into();
            report["commit"] = landed.commit.into();
            report["removedWorktree"] = matches!(landed.worktree, Leftover::Removed(_)).into();
            report["nowReady"] = landed.now_ready.iter().map(ToString::to_string).collect();
        })
    };
    outcome.map_err(|setback| {
        report["setback"] = json!(setback);
        report["sentBack"] = args.send_back.into();
        Error::refused(
            format!(
                "cannot merge `{}`: {setback}",
                if dir.is_whole_mission() { &dir.mission.slug } else { &dir.slug }
            ),
            next_step(dir, &setback, args.send_back),
        )
    })
}

fn next_step(dir: &AssignmentDir, setback: &Setback, was_sent_back: bool) -> String {
    if dir.is_whole_mission() {
        let mission = shell_word(&dir.mission.slug);
        return match setback {
            Setback::Uncommitted { .. } => {
                "nothing was changed; add --commit to take those in".into()
            }
            _ if was_sent_back => format!(
                "an assignment is open to mend that, and `syntaur run --mission {mission} -- AGENT` takes it up"
            ),
            _ => format!(
                "nothing was changed; `syntaur merge --mission {mission} --send-back` assigns this to the next run"
            ),
        };
    }
    let name = dir.as_args();
    if was_sent_back {
        return format!(
            "it is back in progress, with those details; if its agent has ended, `syntaur start {name} --resume` opens that again"
        );
    }
    let hand_over = format!("`syntaur merge {name} --send-back` hands this to the agent");
    match setback {
        Setback::Uncommitted { .. } => {
            format!("nothing was changed; add --commit to take those in, or {hand_over}")
        }
        Setback::Conflict { .. } | Setback::FailedCheck { .. } => {
            format!("nothing was changed; {hand_over}")
        }
    }
}

fn name_of(dir: &AssignmentDir) -> String {
    if dir.is_whole_mission() {
        format!("the mission {}", dir.mission.slug)
    } else {
        dir.to_string()
    }
}

fn describe(dir: &AssignmentDir, landed: &Landed) -> Text {
    let dir = name_of(dir);
    let mut text = Text::default();
    match &landed.commit {
        Some(commit) => text.push(GREEN, "Merged").line(&format!(
            " {dir} into {}, as {}.",
            landed.into,
            short_id(commit)
        )),
        None => text.line(&format!("{} already has all of {dir}.", landed.into)),
    };
    for line in &landed.checks {
        text.push(DIM, &format!("  {}\n", line.trim_start_matches("- ")));
    }
    if let Some(loose_ends) = &landed.loose_ends {
        text.indented(&format!("It was approved with {loose_ends}."));
    }
    text.indented(&match &landed.worktree {
        Leftover::NoWorktree => String::new(),
        Leftover::Removed(path) => format!("Removed {}", path.display()),
        Leftover::Kept(tree, obstacle) => {
            format!("Kept {}: {obstacle}{}", tree.path().display(), prune::remedies(tree, obstacle))
        }
    });
    if !landed.now_ready.is_empty() {
        let slugs: Vec<_> = landed.now_ready.iter().map(|it| &*it.slug).collect();
        text.indented(&format!("Now ready: {}", slugs.join(", ")));
    }
    text
}
