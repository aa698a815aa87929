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
    /// From git or a URL at this host.
    Remote(String),
    /// The name is that of a registry.
    Registry,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Entry {
    name: String,
    kind: Kind,
    /// Needed only to develop the package.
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

/// All that is ever shown of a URL, which may hold a password.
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
    let pins = [false, true].map(|with_tools| {
        let counts = |entry: &&Entry| with_tools || !entry.is_tool;
        is_pinning(tally(before.iter().filter(counts)), tally(after.iter().filter(counts)))
    });
    let mut scopes: HashSet<_> = before.iter().filter_map(Entry::scope).chain(["@types"]).collect();
    let mut seen = HashSet::new();
    let added = after.iter().filter(|entry| !before.contains(entry) && seen.insert(*entry));
    let objection = |entry: &'_ Entry| {
        let name = clip(&entry.name);
        match &entry.kind {
            Kind::Remote(host) => Some((
                "remote",
                format!("`{name}` comes from {}, not from a registry.", clip(host)),
                CONFIRM,
            )),
            Kind::Registry => Some((
                "registry",
                format!("`{name}` is a registry that this file did not use."),
                CONFIRM,
            )),
            Kind::Range if pins[usize::from(entry.is_tool)] => Some((
                "range",
                format!("`{name}` takes a range of versions, where the others are pinned."),
                "Pin it to the exact version that you tried.",
            )),
            _ => None,
        }
    };
    let hits = added.filter_map(|entry| {
        let new_scope = entry.scope().filter(|scope| !before.is_empty() && scopes.insert(scope));
        let from_scope = new_scope.map(|scope| {
            (
                "scope",
                format!("`{}` is a scope that this project did not use.", clip(scope)),
                "Check its spelling, and who publishes it.",
            )
        });
        let (rule, problem, advice) = objection(entry).or(from_scope)?;
        Some(Hit::new(place_of(file, &entry.name), rule, problem, advice))
    });
    // Placing a hit takes a pass over the file, so those that a comment allows are limited too.
    let hits = hits.take(10 * MAX_FINDINGS);
    hits.filter_map(|hit| file.finding(Guard::Dependencies, hit)).take(MAX_FINDINGS).collect()
}

/// How many are pinned, and how many take a range.
fn tally<'a>(entries: impl Iterator<Item = &'a Entry>) -> [usize; 2] {
    entries.fold([0, 0], |[pinned, ranges], Entry { kind, .. }| {
        [pinned + usize::from(*kind == Kind::Pinned), ranges + usize::from(*kind == Kind::Range)]
    })
}

/// What the file did before shows its policy best; one pin among ranges is only an exception.
fn is_pinning(before: [usize; 2], [pinned, ranges]: [usize; 2]) -> bool {
    match before {
        [0, 0] => pinned >= 2.max(4 * ranges.saturating_sub(1) + 1),
        [were_pinned, were_ranges] => were_pinned >= 1.max(4 * were_ranges) && pinned > 0,
    }
}

/// The first added line that has `name` as a key, or else as a word of its own.
fn place_of(file: &Written, name: &str) -> usize {
    let (text, is_in_name) =
        (file.changed_text(), |letter: char| letter.is_alphanumeric() || "-_".contains(letter));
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
        "{\"repository\": \"git+https://a.io/b\", \"dependencies\": {\"a\": \"1.0.0\", \"b\": \"2.0.0\", \"c\": \"workspace:*\"},\n\"peerDependencies\": {\"d\": \"*\"}}\n",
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
        "[package]\nrepository = \"https://a.io\"\n[dependencies]\na = \"1\"\nb = { path = \"b\" }\nc.workspace = true\n",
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
        "{\"resolved\": \"https://registry.npmjs.org/a/-/a-1.0.0.tgz\",\n\"funding\": {\n\"url\": \"https://a.io\"}}\n",
        "",
    ),
    ("notes.txt", "-e git+https://git.acme.io/tool.git\n", ""),
    (
        "package.json",
        "{\"dependencies\": {\"a\": \"^1.0.0\"},\n\"devDependencies\": {\"b\": \"1.0.0\", \"c\": \"2.0.0\"}}\n",
        "",
    ),
    ("dev-requirements.txt", "git+https://git.acme.io/tool.git\n", "remote"),
    ("Gemfile.lock", "GIT\n  remote: git@git.acme.io:someone/a.git\n", "remote"),
    ("npm-shrinkwrap.json", "{\"resolved\": \"https://npm.acme.io/a.tgz\"}\n", "registry"),
    (
        "go.mod",
        "go 1.24\nrequire (\n\ta.io/a v1.0.0\n\ta.io/b v0.0.0-2025-1a2b // indirect\n\ta.io/c latest\n)\n",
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
