//! What an agent is told as an attempt starts.

use syntaur_core::Result;
use syntaur_core::model::layout::AssignmentDir;
use syntaur_core::store::Store;
use syntaur_core::views::brief::{self, Brief};

const WAYS_TO_END: &str = "Nobody is watching, and this session ends with your turn. When the work is \
    done, commit it, tick its criteria, write a handoff, and run `syntaur complete`, in place of the \
    brief's `syntaur review`. Use `syntaur review` only if that is refused, or the work needs the \
    user's eyes. If you need a decision, run `syntaur ask TEXT` and end your turn; you will be resumed \
    with the answer.";

pub fn of(work: &AssignmentDir, is_resumed: bool, earlier_failure: Option<&str>) -> String {
    let opening = if is_resumed {
        format!(
            "Go on with {work}. Its brief (`syntaur brief`) has any answers, and starts with any changes that were requested."
        )
    } else {
        format!(
            "Work on your Syntaur assignment, {work}, as its brief says (`syntaur brief` prints it)."
        )
    };
    let history = earlier_failure.map(|cause| {
        format!("\n\nThe attempt before this one did not finish: {cause}\nWhat it did is still in your worktree.")
    });
    format!("{opening} {WAYS_TO_END}{}\n", history.unwrap_or_default())
}

/// A program that is no host has no hook to give it the brief.
pub fn with_brief(store: &Store, work: &AssignmentDir, prompt: &str) -> Result<String> {
    Ok(format!(
        "{}\n\n## This run\n{prompt}",
        Brief::of(store, work, None)?.within(brief::MAX_BYTES).trim_end()
    ))
}
