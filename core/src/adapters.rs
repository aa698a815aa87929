//! The files in a project that belong to an adapter, which agents may not change.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::files;

/// Files that are wholly an adapter's, relative to the project.
pub const OWNED_FILES: [&str; 3] = [
    ".cursor/rules/syntaur-protocol.mdc",
    ".cursor/rules/syntaur-assignment.mdc",
    ".opencode/plugins/syntaur.js",
];

pub const AGENTS_FILE: &str = "AGENTS.md";
pub const BLOCK_BEGIN: &str = "<!-- syntaur:begin -->";
pub const BLOCK_END: &str = "<!-- syntaur:end -->";

/// Our block in AGENTS.md, markers included.
pub fn block_in(text: &str) -> Option<Range<usize>> {
    let start = text.find(BLOCK_BEGIN)?;
    Some(start..start + text[start..].find(BLOCK_END)? + BLOCK_END.len())
}

/// The files in `project` that an adapter wrote to. 0.1.0 left no markers, only our name.
pub fn files_in(project: &Path) -> Vec<PathBuf> {
    let mentions_us = |file: &PathBuf| {
        files::read(file).is_ok_and(|text| text.to_lowercase().contains("syntaur"))
    };
    let shared =
        [AGENTS_FILE, "opencode.json", ".cursor/hooks.json"].map(|name| project.join(name));
    let owned = OWNED_FILES.map(|name| project.join(name));
    owned
        .into_iter()
        .filter(|file| file.exists())
        .chain(shared.into_iter().filter(mentions_us))
        .collect()
}
