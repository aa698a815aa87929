//! A session's tool calls, as a person would sum them up.

use serde::Serialize;

use crate::model::verdict::Verdict;
use crate::store::sessions::Session;
use crate::store::sessions::journal::Entry;
use crate::sys::time::Timestamp;

const DENIALS_KEPT: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ToolCall {
    pub at: Timestamp,
    pub tool: String,
    /// The paths that a denial was for, or the file of a tool that takes one. It is empty if no
    /// path stands for the whole call.
    pub paths: Vec<String>,
    pub programs: Vec<String>,
    pub denied: bool,
    /// The `guard/rule` of each finding.
    pub rules: Vec<String>,
}

impl ToolCall {
    pub fn of(entry: Entry) -> Option<Self> {
        let denied = entry.verdict == Some(Verdict::Deny);
        let is_file_tool = entry.programs.is_empty() && (!denied || entry.paths.len() == 1);
        let paths =
            if entry.refused.is_empty() && is_file_tool { entry.paths } else { entry.refused };
        let Entry { at, tool, programs, rules, .. } = entry;
        Some(Self { at, tool: tool?, paths, programs, denied, rules })
    }
}

/// Gives the session's last call, and its latest denials with the newest first.
pub(super) fn latest(session: &Session) -> (Option<ToolCall>, Vec<ToolCall>) {
    let parse = |line: &str| serde_json::from_str::<Entry>(line).ok();
    let (mut last_two, mut denials) = (Vec::new(), Vec::new());
    session.read_back(|line| {
        if last_two.len() < 2 {
            last_two.extend(parse(line).filter(|entry| entry.tool.is_some()));
        }
        // This is asked at every call of every agent, so most lines are not parsed.
        if line.contains("\"verdict\":\"deny\"") {
            denials.extend(parse(line).and_then(ToolCall::of));
        }
        denials.len() < DENIALS_KEPT
    });
    // Only the entry from before a call names its programs. A read has only the one from after it.
    if let [after, before] = &last_two[..]
        && after.verdict.is_none()
        && after.tool == before.tool
        && before.verdict.is_some_and(|verdict| verdict != Verdict::Deny)
    {
        last_two.remove(0);
    }
    (last_two.into_iter().next().and_then(ToolCall::of), denials)
}
