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

/// Counts the calls and the output since the assignment's records last changed, and reminds the
/// agent once either passes its limit.
pub fn count(context: &CallContext, output_bytes: usize, reply: &mut Reply) {
    let working = context.own_work().filter(|(_, binding)| binding.standing == Standing::Working);
    let stamps_of = |folder: std::path::PathBuf| {
        [ASSIGNMENT, PLAN, SCRATCHPAD, HANDOFF, DECISIONS]
            .map(|name| files::stamp(&folder.join(name)))
    };
    let stamps: String = working.flat_map(|(dir, _)| stamps_of(dir.path())).flatten().collect();
    let Some(session) = &context.session else { return };
    if stamps.is_empty() || context.policy().level(Guard::Checkpoint) == Level::Off {
        return;
    }
    let max_calls =
        context.policy().limit(Guard::Checkpoint, DEFAULT_CALLS, |setting| setting.calls);
    let max_bytes =
        context.policy().limit(Guard::Checkpoint, DEFAULT_BYTES, |setting| setting.bytes);
    let records = names::fingerprint(stamps.as_bytes());
    let mut due = None;
    // The note reads `FINGERPRINT CALLS BYTES`. With the fingerprint alone, the counts start anew.
    let counted = session.update_note("checkpoint", |note| {
        // The call that changed the records does not count.
        let Some(counts) = note.strip_prefix(&records).or(note.is_empty().then_some("")) else {
            return records.clone();
        };
        let mut counts = counts.split_whitespace().map(|count| count.parse().unwrap_or(0));
        let calls = counts.next().unwrap_or(0_u64).saturating_add(1);
        let bytes = counts.next().unwrap_or(0).saturating_add(output_bytes as u64);
        if calls >= max_calls || bytes >= max_bytes {
            due = Some((calls, bytes));
            return records.clone();
        }
        format!("{records} {calls} {bytes}")
    });
    if let (Ok(()), Some((calls, bytes))) = (counted, due) {
        reply.tell_model(&format!(
            "Syntaur (checkpoint/unsaved): {calls} tool calls and {} KB of output have gone by \
             with no update to the assignment's records. Save your state now with \
             `syntaur progress TEXT`: what is done, what you decided and what comes next.",
            bytes / 1000
        ));
    }
}
