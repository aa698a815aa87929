//! The `apply_patch` format, read as leniently as each host reads it.

use std::path::{Path, PathBuf};

use super::{Change, Operation};

/// How many line comparisons may go into fitting hunks to a file.
const MAX_COMPARISONS: usize = 5_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Codex,
    /// A header needs no space after its colon, and is never indented.
    OpenCode,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Section<'a> {
    Add { path: &'a str, text: String },
    Delete { path: &'a str },
    Update { path: &'a str, move_to: Option<&'a str>, hunks: String },
}

/// Finds every section that the text names. A patch that the host would reject never reaches the
/// hook, so nothing is rejected here.
pub fn sections(envelope: &str, dialect: Dialect) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    let mut is_open = false;
    for line in envelope.lines() {
        // Inside an update, an indented header is a line of context.
        let in_update = is_open && matches!(sections.last(), Some(Section::Update { .. }));
        let is_codex = dialect == Dialect::Codex;
        let header = if is_codex && !in_update { line.trim() } else { line.trim_end() };
        let directive = header.strip_prefix("*** ").map(|rest| match rest.split_once(':') {
            Some((name, path)) if is_codex => (name, path.strip_prefix(' ').unwrap_or(path)),
            Some((name, path)) => (name, path.trim_start()),
            None => (rest, ""),
        });
        let opened = match (directive, sections.last_mut().filter(|_| is_open)) {
            (Some(("Add File", path)), _) => Section::Add { path, text: String::new() },
            (Some(("Delete File", path)), _) => Section::Delete { path },
            (Some(("Update File", path)), _) => {
                Section::Update { path, move_to: None, hunks: String::new() }
            }
            (Some(("Move to", path)), Some(Section::Update { move_to, .. })) => {
                *move_to = Some(path);
                continue;
            }
            (Some(("End Patch", _)), _) => {
                is_open = false;
                continue;
            }
            (None, Some(Section::Add { text, .. })) => {
                if let Some(added) = line.strip_prefix('+') {
                    text.extend([added, "\n"]);
                }
                continue;
            }
            (None, Some(Section::Update { hunks, .. })) => {
                hunks.extend([line, "\n"]);
                continue;
            }
            _ => continue,
        };
        sections.push(opened);
        is_open = true;
    }
    sections
}

/// Paths are literal (`~` too), and `..` is folded before any link is followed.
pub fn operations(cwd: &Path, patch: &str, dialect: Dialect) -> Vec<(Operation, PathBuf)> {
    let absolute = |path: &str| path_clean::clean(cwd.join(path));
    let mut operations = Vec::new();
    let mut add = |operation, path| operations.push((operation, absolute(path)));
    for section in sections(patch, dialect) {
        match section {
            Section::Add { path, text } => add(Operation::Write(Change::Whole(text.into())), path),
            Section::Delete { path } => add(Operation::Remove, path),
            Section::Update { path, move_to, hunks } => {
                let moved_from = move_to.map(|_| absolute(path));
                if move_to.is_some() {
                    add(Operation::Remove, path);
                }
                add(Operation::Write(Change::Hunks { hunks, moved_from }), move_to.unwrap_or(path));
            }
        }
    }
    operations
}

#[derive(Default)]
struct Hunk<'a> {
    /// A line to find before looking for `old`.
    anchor: &'a str,
    old: Vec<&'a str>,
    new: Vec<&'a str>,
}

fn hunks(text: &str) -> Vec<Hunk<'_>> {
    let mut hunks = Vec::new();
    let mut hunk = Hunk::default();
    // The blank lines that may surround a patch are not context.
    for line in text.trim_end_matches('\n').lines().filter(|line| line.trim() != "*** End Patch") {
        if let Some(anchor) = line.strip_prefix("@@") {
            hunks.push(std::mem::replace(
                &mut hunk,
                Hunk { anchor: anchor.trim(), ..Hunk::default() },
            ));
            continue;
        }
        let (mark, rest) = line.split_at_checked(1).unwrap_or((" ", line));
        if mark != "+" {
            hunk.old.push(rest);
        }
        if mark != "-" {
            hunk.new.push(rest);
        }
    }
    hunks.push(hunk);
    hunks
}

/// Finds where `wanted` first stands in `lines`, from line `from` on. An exact match wins over one
/// that ignores the space around each line. Each comparison takes one from `budget`.
fn find_lines(lines: &[&str], wanted: &[&str], from: usize, budget: &mut usize) -> Option<usize> {
    let comparisons: [fn(&str, &str) -> bool; 2] = [|a, b| a == b, |a, b| a.trim() == b.trim()];
    for is_same in comparisons {
        'windows: for (offset, window) in lines[from..].windows(wanted.len()).enumerate() {
            for (line, wanted) in window.iter().zip(wanted) {
                *budget = budget.saturating_sub(1);
                if *budget == 0 {
                    return None;
                }
                if !is_same(line, wanted) {
                    continue 'windows;
                }
            }
            return Some(from + offset);
        }
    }
    None
}

/// Applies the hunks in `text` to `before`. Returns `None` if they do not fit.
pub fn apply(before: &str, text: &str) -> Option<String> {
    let lines: Vec<&str> = before.lines().collect();
    let mut budget = MAX_COMPARISONS;
    let (mut after, mut appended) = (Vec::new(), Vec::new());
    let (mut copied, mut cursor) = (0, 0);
    for hunk in hunks(text) {
        if !hunk.anchor.is_empty() {
            cursor = find_lines(&lines, &[hunk.anchor], cursor, &mut budget)? + 1;
        }
        if hunk.old.is_empty() {
            appended.extend(hunk.new);
            continue;
        }
        let at = find_lines(&lines, &hunk.old, cursor, &mut budget)?;
        after.extend(lines[copied..at].iter().chain(&hunk.new).copied());
        copied = at + hunk.old.len();
        cursor = copied;
    }
    after.extend(lines[copied..].iter().chain(&appended).copied());
    Some(after.into_iter().flat_map(|line| [line, "\n"]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hunks_apply_in_order_from_their_anchors() {
        let before = "a\nx\nb\n  x\nc\n";
        for (hunks, after) in [
            ("-x\n+y\n", Some("a\ny\nb\n  x\nc\n")),
            ("@@ b\n-x\n+y\n", Some("a\nx\nb\ny\nc\n")),
            ("@@\n a\n+1\n@@\n+end\n", Some("a\n1\nx\nb\n  x\nc\nend\n")),
            ("@@\n-c\n@@\n-a\n", None),
        ] {
            assert_eq!(apply(before, hunks).as_deref(), after, "{hunks}");
        }
    }

    #[test]
    fn added_text_that_looks_like_a_header_is_text() {
        let patch = "*** Begin Patch\n*** Add File: a\n+*** Delete File: b\n*** End Patch\n";
        assert_eq!(
            sections(patch, Dialect::Codex),
            [Section::Add { path: "a", text: "*** Delete File: b\n".into() }]
        );
    }
}
