//! Guard `dangerous-commands`: catastrophes, and nothing less, with or without a claim.

use std::path::Path;

use syntaur_core::PROJECT_DIR;
use syntaur_core::model::verdict::Verdict;

use super::{Finding, shown};
use crate::context::CallContext;
use crate::effects::{Change, Effect, Effects, Extent, Hazard, Operation};

const DISKS: [&str; 11] =
    ["sd", "hd", "vd", "xvd", "nvme", "mmcblk", "md", "dm-", "mapper", "disk", "rdisk"];

pub fn check(context: &CallContext, effects: &Effects) -> Vec<Finding> {
    let of_hazard = |hazard: &Hazard| match hazard {
        Hazard::ForkBomb => {
            Some(("fork-bomb", "this function starts copies of itself without end".to_owned()))
        }
        Hazard::Format => Some(("format", "this formats a disk".to_owned())),
        Hazard::Empties(dir) => precious_in(context, dir),
        Hazard::CleansNested(dir) => claimed_in(context, dir),
    };
    let of_effect = |effect: &Effect| match (&effect.operation, effect.extent) {
        (Operation::Remove, Extent::Tree) if is_folder(&effect.path) => {
            let precious =
                precious_in(context, &effect.path).or_else(|| claimed_in(context, &effect.path));
            precious.filter(|_| !is_moved(effects, &effect.path))
        }
        (Operation::Write(change), _) if *change != Change::Metadata && is_disk(&effect.path) => {
            Some(("disk", format!("this writes over the disk {}", shown(&effect.path))))
        }
        _ => None,
    };
    let found = effects.hazards.iter().find_map(of_hazard);
    let found = found.or_else(|| effects.files.iter().find_map(of_effect));
    let Some((rule, problem)) = found else { return Vec::new() };
    let advice = "Name only what is yours to change. If this is really meant, the user can run it \
        themselves.";
    vec![Finding::new(rule, Verdict::Deny, problem + ".", advice)]
}

/// A path that ends in `.syntaur` counts as a folder even if it is not there.
fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().map_or(path.ends_with(PROJECT_DIR), |found| found.is_dir())
}

fn is_disk(path: &Path) -> bool {
    let name = path.to_str().and_then(|path| path.strip_prefix("/dev/"));
    name.is_some_and(|name| DISKS.iter().any(|disk| name.starts_with(disk)))
}

fn is_moved(effects: &Effects, path: &Path) -> bool {
    effects.files.iter().any(|effect| match &effect.operation {
        Operation::Write(Change::Copy { from, is_move: true }) => from == path,
        _ => false,
    })
}

fn precious_in(context: &CallContext, dir: &Path) -> Option<(&'static str, String)> {
    let holds = |path: &Path| context.resolve(path).starts_with(dir);
    let (rule, what) = if dir.parent().is_none() {
        ("root", "the whole file system")
    } else if holds(&context.env.home) {
        ("home", "the home folder")
    } else if holds(context.state.root()) || holds(context.missions_dir()) {
        ("store", "Syntaur's store")
    } else {
        return None;
    };
    Some((rule, format!("clearing {} would destroy {what}", shown(dir))))
}

fn claimed_in(context: &CallContext, dir: &Path) -> Option<(&'static str, String)> {
    let claims = if dir.is_dir() { context.other_claims_within(dir) } else { Vec::new() };
    let claim = claims.iter().find(|claim| claim.workspace.exists())?;
    let (workspace, assignment) = (shown(&claim.workspace), &claim.assignment);
    Some((
        "other-worktree",
        format!(
            "clearing {} would destroy {workspace}, where {assignment} is being worked on",
            shown(dir)
        ),
    ))
}
