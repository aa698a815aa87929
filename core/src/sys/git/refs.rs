//! Looking up refs. Reading git's files takes a hundredth of the time that starting git does.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use super::{Git, Repository};
use crate::error::Result;
use crate::sys::files;

#[derive(Clone, Debug)]
pub struct Ref {
    /// The full name, which starts with `refs/`.
    pub name: String,
    pub commit: String,
}

impl Ref {
    pub fn is_local(&self) -> bool {
        self.name.starts_with("refs/heads/")
    }

    /// Returns the name as people write it, such as `main` or `origin/main`.
    pub fn short_name(&self) -> &str {
        self.name.splitn(3, '/').last().unwrap_or(&self.name)
    }
}

fn is_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|it| it.is_ascii_hexdigit())
}

/// A `*` in the pattern stands for one part of the name.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, end)) = pattern.split_once('*') else { return pattern == name };
    name.strip_prefix(start).and_then(|it| it.strip_suffix(end)).is_some_and(|it| !it.contains('/'))
}

impl Repository {
    /// Lists the refs that match any of the patterns, sorted by name.
    pub(super) fn look_up(&self, patterns: &[String]) -> Result<Vec<Ref>> {
        let found = match self.read_refs(patterns) {
            Some(found) => found,
            None => self.ask_for_refs(patterns)?,
        };
        Ok(found.into_iter().map(|(name, commit)| Ref { name, commit }).collect())
    }

    fn ask_for_refs(&self, patterns: &[String]) -> Result<BTreeMap<String, String>> {
        let listing = ["for-each-ref", "--format=%(objectname) %(refname)"];
        let listed = Git::asking(&self.root).args(listing).args(patterns).text()?;
        Ok(matching_lines(&listed, patterns).collect())
    }

    /// Returns `None` where only git can tell, as with a reftable or a ref that names another.
    fn read_refs(&self, patterns: &[String]) -> Option<BTreeMap<String, String>> {
        if self.common_dir.join("reftable").exists() || patterns.iter().any(|it| it.contains(".."))
        {
            return None;
        }
        let read = |name: &str| match std::fs::read_to_string(self.common_dir.join(name)) {
            Ok(text) => Some(text),
            Err(error) => {
                let absences =
                    [ErrorKind::NotFound, ErrorKind::NotADirectory, ErrorKind::IsADirectory];
                absences.contains(&error.kind()).then(String::new)
            }
        };
        let mut loose = Vec::new();
        for name in patterns.iter().flat_map(|pattern| self.expand(pattern)) {
            match read(&name)?.trim_end() {
                "" => {}
                id if is_id(id) => loose.push((name, id.to_owned())),
                _ => return None,
            }
        }
        // Git packs a ref before it deletes its file, so in this order none is missed.
        Some(matching_lines(&read("packed-refs")?, patterns).chain(loose).collect())
    }

    fn expand(&self, pattern: &str) -> Vec<String> {
        let Some((start, end)) = pattern.split_once('*') else { return vec![pattern.to_owned()] };
        let parts = files::names_in(&self.common_dir.join(start)).unwrap_or_default();
        parts.iter().map(|part| format!("{start}{part}{end}")).collect()
    }
}

/// Picks the names and commits from lines of the form `COMMIT NAME`.
fn matching_lines(text: &str, patterns: &[String]) -> impl Iterator<Item = (String, String)> {
    let refs = text.lines().filter_map(|line| line.split_once(' '));
    refs.filter(|(_, name)| patterns.iter().any(|pattern| matches(pattern, name)))
        .map(|(commit, name)| (name.to_owned(), commit.to_owned()))
}
