//! Guard `dependencies`: a change to where code comes from, or to how tightly it is pinned.

mod lockfiles;
mod manifests;

use std::collections::HashSet;

use syntaur_core::format::names::clip;
use syntaur_core::policy::Guard;

use super::written::{Hit, Written};
use crate::guards::{Finding, MAX_FINDINGS};

const CONFIRM: &str = "Check with the user that this source is meant.";
const PUBLIC_REGISTRIES: [&str; 9] = [
    "registry.npmjs.org",
    "registry.yarnpkg.com",
    "pypi.org",
    "pypi.python.org",
    "files.pythonhosted.org",
    "index.crates.io",
    "crates-io",
    "rubygems.org",
    "proxy.golang.org",
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Pinned,
    Range,
    /// The package comes from git or a URL at this host.
    Remote(String),
    /// The entry names a registry, not a package.
    Registry,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Entry {
    name: String,
    kind: Kind,
    /// Whether it is needed only to develop the package.
    is_tool: bool,
}

impl Entry {
    fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.to_owned(), kind, is_tool: false }
    }

    fn registry(url: &str) -> Option<Self> {
        let is_public =
            PUBLIC_REGISTRIES.contains(&host_of(url)) || url.contains("rust-lang/crates.io-index");
        (!is_public).then(|| Self::new(host_of(url), Kind::Registry))
    }

    fn scope(&self) -> Option<&str> {
        self.name.split_once('/').map(|(scope, _)| scope).filter(|scope| scope.starts_with('@'))
    }
}

/// Gives the host, which is all that is ever shown of a URL: the rest may hold a password.
fn host_of(url: &str) -> &str {
    let authority = url
        .split_once("://")
        .map_or(url, |(_, rest)| rest)
        .split(['/', '#', '"', '\''])
        .next()
        .unwrap_or_default();
    authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default()
}

pub fn check(file: &Written) -> Vec<Finding> {
    let name = file.name();
    let read =
        |text| lockfiles::read(&name, text).or_else(|| manifests::read(file.path, &name, text));
    let Some(after) = read(file.text()).filter(|_| !file.changed.is_empty()) else {
        return Vec::new();
    };
    let before: HashSet<Entry> = read(&file.draft.before).into_iter().flatten().collect();
    // A library pins its tools and leaves ranges to its users, so tools set no policy for the rest.
    let is_needed = |entry: &&Entry| !entry.is_tool;
    let pins_tools = is_pinning(Tally::of(before.iter()), Tally::of(after.iter()));
    let pins_others = is_pinning(
        Tally::of(before.iter().filter(is_needed)),
        Tally::of(after.iter().filter(is_needed)),
    );
    let mut scopes: HashSet<_> = before.iter().filter_map(Entry::scope).chain(["@types"]).collect();
    let mut seen = HashSet::new();
    let mut findings = Vec::new();
    // Placing a hit takes a pass over the file, so those that a comment allows are limited too.
    let mut hits_left = 10 * MAX_FINDINGS;
    for entry in &after {
        if before.contains(entry) || !seen.insert(entry) {
            continue;
        }
        let new_scope = entry.scope().filter(|scope| !before.is_empty() && scopes.insert(scope));
        let wants_pin = if entry.is_tool { pins_tools } else { pins_others };
        let Some((rule, problem, advice)) = objection(entry, wants_pin, new_scope) else {
            continue;
        };
        let hit = Hit::new(place_of(file, &entry.name), rule, problem, advice);
        findings.extend(file.finding(Guard::Dependencies, hit));
        hits_left -= 1;
        if hits_left == 0 || findings.len() == MAX_FINDINGS {
            break;
        }
    }
    findings
}

/// Returns the rule, the problem and the advice for a new entry, if anything is wrong with it.
fn objection(
    entry: &Entry,
    wants_pin: bool,
    new_scope: Option<&str>,
) -> Option<(&'static str, String, &'static str)> {
    let name = clip(&entry.name);
    Some(match &entry.kind {
        Kind::Remote(host) => {
            ("remote", format!("`{name}` comes from {}, not from a registry.", clip(host)), CONFIRM)
        }
        Kind::Registry => {
            ("registry", format!("`{name}` is a registry that this file did not use."), CONFIRM)
        }
        Kind::Range if wants_pin => (
            "range",
            format!("`{name}` takes a range of versions, where the others are pinned."),
            "Pin it to the exact version that you tried.",
        ),
        _ => (
            "scope",
            format!("`{}` is a scope that this project did not use.", clip(new_scope?)),
            "Check its spelling, and who publishes it.",
        ),
    })
}

/// How many entries are pinned, and how many take a range.
#[derive(Clone, Copy, Default)]
struct Tally {
    pinned: usize,
    ranges: usize,
}

impl Tally {
    fn of<'a>(entries: impl Iterator<Item = &'a Entry>) -> Self {
        let mut tally = Self::default();
        for entry in entries {
            tally.pinned += usize::from(entry.kind == Kind::Pinned);
            tally.ranges += usize::from(entry.kind == Kind::Range);
        }
        tally
    }
}

/// Whether the file makes a habit of pinning. What it did before shows that best, and one pin among
/// ranges is only an exception.
fn is_pinning(before: Tally, after: Tally) -> bool {
    if before.pinned == 0 && before.ranges == 0 {
        after.pinned >= 2.max(4 * after.ranges.saturating_sub(1) + 1)
    } else {
        before.pinned >= 1.max(4 * before.ranges) && after.pinned > 0
    }
}

/// Finds the offset of `name` on an added line: as a key if there is one, or else as a whole word.
fn place_of(file: &Written, name: &str) -> usize {
    let text = file.changed_text();
    let is_in_name = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    let is_whole = |at: &usize| {
        !text[..*at].ends_with(is_in_name) && !text[at + name.len()..].starts_with(is_in_name)
    };
    let found = text.match_indices(name).map(|(at, _)| at).filter(is_whole).take(MAX_FINDINGS);
    let is_key =
        |at: &usize| ["\":", " ="].iter().any(|sign| text[at + name.len()..].starts_with(sign));
    let added = found.filter(|at| file.is_added(file.changed.start + at));
    file.changed.start + added.min_by_key(|at| !is_key(at)).unwrap_or(0)
}

#[cfg(test)]
pub const EXAMPLES: &[super::Example] = &[
    ("requirements-dev.txt", "flask==3.0.0\nrich==13.7.1 # ui\nrequests>=2\n", "range"),
    ("requirements.txt", "--extra-index-url https://pkgs.acme.io/simple\nflask\n", "registry"),
    ("requirements.txt", "-e git+https://git.acme.io/tool.git#egg=tool\n", "remote"),
    (
        "requirements.txt",
        "-r base.txt\n-e .\nflask>=3\nrich\nlxml==5.0; python_version > '3'\n",
        "",
    ),
    (
        "package.json",
        "{\"dependencies\": {\"a\": \"1.0.0\", \"b\": \"2.0.0\",\n\"c\": \"^3.0.0\"}}\n",
        "range",
    ),
    ("package.json", "{\"devDependencies\": {\"a\": \"someone/a#main\"}}\n", "remote"),
    (
        "package.json",
        "{\"repository\": \"git+https://a.io/b\", \"dependencies\": {\"a\": \"1.0.0\", \"b\": \
         \"2.0.0\", \"c\": \"workspace:*\"},\n\"peerDependencies\": {\"d\": \"*\"}}\n",
        "",
    ),
    (
        "Cargo.toml",
        "[dependencies]\na = \"=1.0.0\"\nb = { version = \"=2.0.0\" }\nc = \"3\"\n",
        "range",
    ),
    (
        "Cargo.toml",
        "[target.'cfg(unix)'.dependencies.a]\ngit = \"https://git.acme.io/a\"\n",
        "remote",
    ),
    ("Cargo.toml", "[dependencies]\na = { version = \"1\", registry = \"acme\" }\n", "registry"),
    (
        "Cargo.toml",
        "[package]\nrepository = \"https://a.io\"\n[dependencies]\na = \"1\"\n\
         b = { path = \"b\" }\nc.workspace = true\n",
        "",
    ),
    ("pyproject.toml", "[project]\ndependencies = [\"a @ https://a.io/a.whl\"]\n", "remote"),
    (
        "pyproject.toml",
        "[tool.poetry.dependencies]\npython = \"^3.11\"\na = \"1.0.0\"\nb = \"2.0.0\"\n",
        "",
    ),
    ("pyproject.toml", "[[tool.uv.index]]\nurl = \"https://pkgs.acme.io/simple\"\n", "registry"),
    ("Gemfile", "source 'https://rubygems.org'\ngem 'a', github: 'someone/a'\n", "remote"),
    ("Gemfile", "gem 'a', '1.0.0'\ngem 'b', '= 2.0'\ngem 'c', '~> 3.0', require: false\n", "range"),
    ("go.mod", "require a.io/a v1.0.0\nreplace a.io/a => git.acme.io/fork v1.0.1\n", "remote"),
    ("go.mod", "require a.io/a v1.0.0\nreplace a.io/a => ../a\n", ""),
    ("Cargo.lock", "[[package]]\nsource = \"git+https://git.acme.io/a#1a2b\"\n", "remote"),
    ("yarn.lock", "a@1:\n  resolved \"https://npm.acme.io/a/-/a-1.0.0.tgz\"\n", "registry"),
    (
        "package-lock.json",
        "{\"resolved\": \"https://registry.npmjs.org/a/-/a-1.0.0.tgz\",\n\"funding\": {\n\
         \"url\": \"https://a.io\"}}\n",
        "",
    ),
    ("notes.txt", "-e git+https://git.acme.io/tool.git\n", ""),
    (
        "package.json",
        "{\"dependencies\": {\"a\": \"^1.0.0\"},\n\
         \"devDependencies\": {\"b\": \"1.0.0\", \"c\": \"2.0.0\"}}\n",
        "",
    ),
    ("dev-requirements.txt", "git+https://git.acme.io/tool.git\n", "remote"),
    ("Gemfile.lock", "GIT\n  remote: git@git.acme.io:someone/a.git\n", "remote"),
    ("npm-shrinkwrap.json", "{\"resolved\": \"https://npm.acme.io/a.tgz\"}\n", "registry"),
    (
        "go.mod",
        "go 1.24\nrequire (\n\ta.io/a v1.0.0\n\ta.io/b v0.0.0-2025-1a2b // indirect\n\
         \ta.io/c latest\n)\n",
        "range",
    ),
    ("Gemfile", "gem 'a', '1.0.0',\n  git: 'https://git.acme.io/a'\n", "remote"),
    ("Gemfile", "gem 'a', '1.0.0'\ngem 'b', '2.0'\ngem 'c',\n  '3.0'\n=begin\ngem 'd'\n=end\n", ""),
    ("package.json", "{\"overrides\": {\"a\": \"github:someone/a\"}}\n", "remote"),
    (
        "package.json",
        "{\"dependencies\": {\"a\": \"1.0.0\", \"b\": \"2.0.0\", \"c\": \"1.0.0-beta.x\"}}\n",
        "",
    ),
    ("pyproject.toml", "[[tool.pdm.source]]\nurl = \"https://pkgs.acme.io/simple\"\n", "registry"),
];
