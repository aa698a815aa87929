//! The files in a project that belong to an adapter, which agents may not change.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::format::document::markdown;
use crate::sys::files;

pub const CURSOR_PROTOCOL: &str = ".cursor/rules/syntaur-protocol.mdc";
pub const CURSOR_ASSIGNMENT: &str = ".cursor/rules/syntaur-assignment.mdc";
pub const CURSOR_HOOKS: &str = ".cursor/hooks.json";
pub const OPENCODE_SHIM: &str = ".opencode/plugins/syntaur.js";
pub const OPENCODE_ASSIGNMENT: &str = ".opencode/syntaur/assignment.md";
pub const OPENCODE_CONFIG: &str = ".opencode/opencode.json";

/// Files that are wholly an adapter's, relative to the project.
pub const OWNED_FILES: [&str; 4] =
    [CURSOR_PROTOCOL, CURSOR_ASSIGNMENT, OPENCODE_SHIM, OPENCODE_ASSIGNMENT];

pub const AGENTS_FILE: &str = "AGENTS.md";
pub const BLOCK_BEGIN: &str = "<!-- syntaur:begin -->";
pub const BLOCK_END: &str = "<!-- syntaur:end -->";

/// Finds our block in AGENTS.md, markers included.
pub fn block_in(text: &str) -> Option<Range<usize>> {
    let start = marker_lines(text, BLOCK_BEGIN).next()?.start;
    Some(start..marker_lines(text, BLOCK_END).find(|end| end.start > start)?.end)
}

/// Finds where `marker` stands on a line of its own. In a sentence or a code block it is only
/// quoted.
pub fn marker_lines<'a>(text: &'a str, marker: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_marker =
        move |line: &markdown::Line| line.text.trim_start_matches(files::BOM).trim() == marker;
    markdown::structural_lines(text).filter(is_marker).filter_map(move |line| {
        let start = line.start + line.text.find(marker)?;
        Some(start..start + marker.len())
    })
}

/// Lists the files in `project` that an adapter wrote to. 0.1.0 left no markers, only our name.
pub fn files_in(project: &Path) -> Vec<PathBuf> {
    let mentions_us = |file: &PathBuf| {
        files::read(file).is_ok_and(|text| text.to_lowercase().contains("syntaur"))
    };
    let shared = [AGENTS_FILE, "opencode.json", OPENCODE_CONFIG, CURSOR_HOOKS]
        .map(|name| project.join(name));
    let owned = OWNED_FILES.map(|name| project.join(name));
    owned
        .into_iter()
        .filter(|file| file.exists())
        .chain(shared.into_iter().filter(mentions_us))
        .collect()
}
