//! Where a lockfile's packages come from.

use super::{Entry, Kind, host_of};

/// Each lockfile, with the keys whose values are sources. go.sum names none.
const SOURCES: [(&str, &[&str]); 8] = [
    ("package-lock.json", &["\"resolved\""]),
    ("npm-shrinkwrap.json", &["\"resolved\""]),
    ("yarn.lock", &["resolved", "resolution"]),
    ("pnpm-lock.yaml", &["resolution"]),
    ("cargo.lock", &["source"]),
    ("uv.lock", &["source"]),
    ("poetry.lock", &["url"]),
    ("gemfile.lock", &["remote"]),
];

pub fn read(name: &str, text: &str) -> Option<Vec<Entry>> {
    let (_, keys) = SOURCES.iter().find(|(known, _)| *known == name)?;
    let entry = |line: &str| {
        let value =
            keys.iter().find_map(|key| line.trim_start_matches([' ', '{']).strip_prefix(key))?;
        let (before, after) =
            value.split_once("://").or_else(|| Some(("git", value.split_once(" git@")?.1)))?;
        let url = after.split(['"', '\'', ',', ' ', '}']).next()?;
        let location = url.split(['#', '?']).next()?;
        let is_git = before.contains("git")
            || before.contains("repo")
            || location.rsplit('.').next() == Some("git")
            || host_of(url) == "codeload.github.com";
        if !is_git {
            return Entry::registry(url);
        }
        let repository = location.split('/').nth(2).or(location.rsplit('/').next())?;
        Some(Entry::new(repository.trim_end_matches(".git"), Kind::Remote(host_of(url).to_owned())))
    };
    Some(text.lines().filter_map(entry).collect())
}
