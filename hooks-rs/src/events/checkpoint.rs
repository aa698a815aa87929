//! Guard `checkpoint`: a reminder to write things down before the context is lost.

use syntaur_core::format::names;
use syntaur_core::model::layout::{ASSIGNMENT, DECISIONS, HANDOFF, PLAN, SCRATCHPAD};
use syntaur_core::policy::{Guard, Level};
use syntaur_core::store::claims::Standing;
use syntaur_core::sys::files;

use crate::context::CallContext;
use crate::hosts::Reply;

const DEFAULT_CALLS: u64 = 50;
const DEFAULT_BYTES: u64 = 200_000;

pub fn count(context: &CallContext, output_bytes: usize, reply: &mut Reply) {
    let working = context.own_work().filter(|(_, binding)| binding.standing == Standing::Working);
    let stamps_of = |folder: std::path::PathBuf| {
        [ASSIGNMENT, PLAN, SCRATCHPAD, HANDOFF, DECISIONS]
            .map(|name| files::stamp(&folder.join(name)))
    };
    let stamps: String = working.flat_map(|(dir, _)| stamps_of(dir.path())).flatten().collect();
    let session = context
        .session
        .as_ref()
        .filter(|_| !stamps.is_empty() && context.policy().level(Guard::Checkpoint) != Level::Off);
    let Some(session) = session else { return };
    let max_calls =
        context.policy().limit(Guard::Checkpoint, DEFAULT_CALLS, |setting| setting.calls);
    let max_bytes =
        context.policy().limit(Guard::Checkpoint, DEFAULT_BYTES, |setting| setting.bytes);
    let records = names::fingerprint(stamps.as_bytes());
    let mut due = None;
    let counted = session.update_note("checkpoint", |note| {
        // The call that changed the records is not one of those since.
        let Some(counts) = note.strip_prefix(&records).or(note.is_empty().then_some("")) else {
            return records.clone();
        };
        let mut counts = counts.split_whitespace().map(|count| count.parse().unwrap_or(0));
        let mut plus = |more: u64| more.saturating_add(counts.next().unwrap_or(0));
        let (calls, bytes) = (plus(1), plus(output_bytes as u64));
        due = (calls >= max_calls || bytes >= max_bytes).then_some((calls, bytes));
        if due.is_some() { records.clone() } else { format!("{records} {calls} {bytes}") }
    });
    if let (Ok(()), Some((calls, bytes))) = (counted, due) {
        reply.tell_model(&format!(
            "Syntaur (checkpoint/unsaved): {calls} tool calls and {} KB of output have gone by with no update to the assignment's records. \
             Save your state now with `syntaur progress TEXT`: what is done, what you decided and what comes next.",
            bytes / 1000
        ));
    }
}
