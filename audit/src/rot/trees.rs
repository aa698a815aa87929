//! Drawings of a project's folders, with `├──` or with indentation alone.

use std::path::{Path, PathBuf};

use super::references;
use crate::outline::{CodeBlock, is_among};
use crate::source::has_text_extension;

const MAX_DEPTH: usize = 32;

/// Lists the lines and paths of the entries that are gone. A drawing counts as this project's only
/// if most of it is there; otherwise it is a plan or a sample.
pub fn lost(block: &CodeBlock, exists: impl Fn(&Path) -> bool) -> Vec<(usize, PathBuf)> {
    if !block.is_shell() && !block.is_plain() {
        return Vec::new();
    }
    let mut entries = entries(block);
    // The first line is often the repository's own name.
    if let Some((_, top)) = entries.first().cloned()
        && !entries.iter().any(|(_, path)| *path != top && path.starts_with(&top) && exists(path))
        && entries.iter().all(|(_, path)| path.starts_with(&top))
    {
        entries.remove(0);
        for (_, path) in &mut entries {
            *path = path.iter().skip(top.iter().count()).collect();
        }
    }
    let (there, mut gone): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|(_, path)| exists(path));
    // What was in a lost folder needs no finding of its own.
    gone.dedup_by(|(_, inner), (_, outer)| inner.starts_with(outer));
    if there.len() < 3.max(2 * gone.len()) {
        gone.clear();
    }
    gone
}

fn entries(block: &CodeBlock) -> Vec<(usize, PathBuf)> {
    let mut open = Vec::<(usize, &str)>::new();
    let mut entries = Vec::new();
    for (line, text) in (block.line..).zip(block.text.lines()) {
        let rest = text.trim_start_matches(|c: char| c.is_whitespace() || "│├└─|`+-".contains(c));
        let Some(name) = rest.split_whitespace().next().filter(|name| !is_among(name, "# //"))
        else {
            continue;
        };
        let column = text[..text.len() - rest.len()].chars().count();
        open.retain(|(outer, _)| *outer < column);
        let is_under_folders = open.iter().all(|(_, outer)| !has_text_extension(Path::new(outer)));
        open.push((column, name));
        open.truncate(MAX_DEPTH);
        let is_entry = name.ends_with('/') || has_text_extension(Path::new(name));
        if is_entry && is_under_folders && !references::has_doubt(&rest[name.len()..]) {
            let path: PathBuf = open.iter().map(|(_, name)| name.trim_start_matches('/')).collect();
            entries.push((line, path));
        }
    }
    entries
}
