//! Telling an agent that it was the fence which refused a write.

use std::path::Path;

use serde_json::Value;
use syntaur_core::format::secrets::redacted;
use syntaur_core::model::verdict::Verdict;
use syntaur_core::policy::Guard;
use syntaur_core::policy::fencing::may_be_refusal;
use syntaur_core::store::fence::Fence;
use syntaur_core::store::sessions::journal::{self, Entry};
use syntaur_core::sys::paths::{self, ResolvedPath};
use syntaur_core::sys::platform;

use crate::context::CallContext;
use crate::guards::boundaries;
use crate::hosts::Reply;

const MAX_LINES: usize = 20;
const MAX_LINE_BYTES: usize = 2000;
const MAX_PATHS: usize = 3;

/// Picks from a tool's output, which is JSON, the lines that may tell of a refusal.
pub fn lines_in(output: &str) -> Vec<String> {
    let parsed = may_be_refusal(output).then(|| serde_json::from_str(output).ok()).flatten();
    let lines = parsed.iter().flat_map(texts_in).flat_map(str::lines);
    let telling = lines.filter(|line| line.len() < MAX_LINE_BYTES && may_be_refusal(line));
    telling.take(MAX_LINES).map(str::to_owned).collect()
}

fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        other => other.as_str().into_iter().collect(),
    }
}

/// Lists what may be paths in the line, with the likeliest first.
fn named_in(line: &str) -> impl Iterator<Item = &str> {
    // A shell puts its own path first.
    let line = line
        .split_once(": ")
        .filter(|(first, _)| first.ends_with("sh"))
        .map_or(line, |(_, rest)| rest);
    let quoted = line.split(['\'', '"', '`', '‘', '’']).skip(1).step_by(2);
    let clauses = line.rsplit(": ").filter_map(|clause| {
        let start = clause.match_indices(['/', '.']).map(|(at, _)| at);
        start
            .into_iter()
            .find(|at| *at == 0 || clause[..*at].ends_with(' '))
            .map(|at| &clause[at..])
    });
    quoted
        .chain(clauses)
        .map(|name| name.split(" (").next().unwrap_or(name).trim())
        .filter(|name| name.contains('/'))
}

/// A file's own mode refuses in the same words.
fn is_fences_doing(fence: &Fence, path: &Path) -> bool {
    let nearest = path.ancestors().find(|it| it.exists());
    !fence.admits(path) && nearest.is_some_and(platform::may_write)
}

/// Words the refusals that the `lines` show, and notes them in the journal's `entry`.
pub fn report(context: &CallContext, lines: &[String], entry: &mut Entry, reply: &mut Reply) {
    let Some(fence) = super::around(context).filter(|_| !lines.is_empty()) else { return };
    let place = |name: &str| {
        context.resolve(
            &context.origin.cwd.join(paths::expand_home(Path::new(name), &context.env.home)),
        )
    };
    let mut refused: Vec<ResolvedPath> = Vec::new();
    for line in lines {
        let found = named_in(line).map(place).find(|path| is_fences_doing(&fence, path));
        refused.extend(found.filter(|path| !refused.contains(path)));
    }
    let id = Guard::Fence.id();
    for path in refused.iter().take(MAX_PATHS) {
        let (rule, words) = boundaries::explain_refusal(context, path);
        reply.tell_model(&redacted(&format!(
            "Syntaur ({id}/{rule}): the kernel stopped this command, since {words}"
        )));
        entry.rules = journal::bounded(entry.rules.iter().cloned().chain([format!("{id}/{rule}")]));
        entry.verdict = Some(Verdict::Deny);
    }
    entry.refused = journal::bounded(refused.iter().map(|path| redacted(&path.to_string_lossy())));
    let names_no_path =
        lines.iter().all(|line| named_in(line).next().is_none() && !line.contains("publickey"));
    if names_no_path {
        entry.rules.push(format!("{id}/unknown"));
        entry.verdict = Some(Verdict::Warn);
        reply.tell_model(&format!(
            "Syntaur ({id}/unknown): if that refusal was of a write outside your workspace, the kernel \
             stopped it for Syntaur. If the task needs it, `syntaur allow PATH` puts that to the user; \
             do not write it another way."
        ));
    }
}
