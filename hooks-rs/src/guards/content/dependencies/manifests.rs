//! What a manifest asks for. Local paths and workspace members are left out.

use std::path::Path;

use serde_json::Value;
use syntaur_core::hosts::settings_file;

use super::{Entry, Kind, host_of};

/// Lists the dependencies in `text`. Returns `None` if the file is no manifest.
pub fn read(path: &Path, name: &str, text: &str) -> Option<Vec<Entry>> {
    let parsed = || settings_file::parse(path, text).unwrap_or_default();
    let lines = || {
        text.lines()
            .filter_map(|line| line.split(" #").next())
            .map(str::trim)
            .filter(|line| !line.starts_with('#'))
    };
    let is_requirements = name.rsplit('.').next() == Some("txt")
        && (name.contains("requirements")
            || path.parent().is_some_and(|dir| dir.ends_with("requirements")));
    Some(match name {
        "package.json" => npm(&parsed()),
        "cargo.toml" => cargo(&parsed()),
        "pyproject.toml" => pyproject(&parsed()),
        "gemfile" => ruby_statements(lines()).iter().filter_map(|line| gem(line)).collect(),
        "go.mod" => lines()
            .filter_map(|line| go_replacement(line).or_else(|| go_requirement(line)))
            .collect(),
        _ if is_requirements => lines().filter_map(requirement).collect(),
        _ => return None,
    })
}

fn fields(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn versioned(name: &str, is_exact: bool) -> Entry {
    Entry::new(name, if is_exact { Kind::Pinned } else { Kind::Range })
}

fn remote(name: &str, url: &str) -> Entry {
    let is_shorthand = !url.contains("://") && !url.contains('@');
    Entry::new(
        name,
        Kind::Remote(if is_shorthand { "a git repository" } else { host_of(url) }.to_owned()),
    )
}

/// Whether `version` has no operator or wildcard, which npm, Poetry and Bundler take for a pin.
fn is_bare_version(version: &str) -> bool {
    let version = version.trim_start_matches(['=', 'v', ' ']);
    version.starts_with(|first: char| first.is_ascii_digit())
        && version.contains('.')
        && !version.contains([' ', '*', ',', '|'])
        && !version.split('-').next().unwrap_or(version).contains(".x")
}

fn npm(manifest: &Value) -> Vec<Entry> {
    let entry = |(name, version): (&String, &Value)| {
        let version = version.as_str()?;
        let version = version
            .strip_prefix("npm:")
            .map_or(version, |alias| alias.rsplit('@').next().unwrap_or(alias));
        if ["file:", "link:", "workspace:", "catalog:", "portal:", ".", "/", "~/"]
            .iter()
            .any(|local| version.starts_with(local))
        {
            return None;
        }
        Some(if version.contains('/') && !version.contains(' ') {
            remote(name, version)
        } else {
            versioned(name, is_bare_version(version) && version.matches('.').count() > 1)
        })
    };
    let table = |name| fields(&manifest[name]).filter_map(entry);
    let tools = table("devDependencies").map(|entry| Entry { is_tool: true, ..entry });
    let forced = table("overrides")
        .chain(table("resolutions"))
        .filter(|entry| matches!(entry.kind, Kind::Remote(_)));
    table("dependencies").chain(table("optionalDependencies")).chain(tools).chain(forced).collect()
}

/// Reads a dependency of Cargo, Poetry or uv, which is a version or a table that holds one.
fn from_table(name: &str, spec: &Value, is_exact: fn(&str) -> bool) -> Option<Entry> {
    if let Some(url) = spec["git"].as_str().or(spec["url"].as_str()) {
        return Some(remote(name, url));
    }
    let version = spec.as_str().or(spec["version"].as_str()).filter(|_| spec["path"].is_null());
    spec["registry"]
        .as_str()
        .and_then(Entry::registry)
        .or(version.map(|version| versioned(name, is_exact(version))))
}

fn cargo(manifest: &Value) -> Vec<Entry> {
    let owners = [manifest, &manifest["workspace"]]
        .into_iter()
        .chain(fields(&manifest["target"]).map(|(_, target)| target));
    let tables = owners.flat_map(|owner| {
        ["dependencies", "dev-dependencies", "build-dependencies"].map(|table| &owner[table])
    });
    let tables = tables.chain(fields(&manifest["patch"]).map(|(_, patches)| patches));
    tables
        .flat_map(fields)
        .filter_map(|(name, spec)| from_table(name, spec, |version| version.starts_with('=')))
        .collect()
}

fn pyproject(manifest: &Value) -> Vec<Entry> {
    let (project, poetry, uv) =
        (&manifest["project"], &manifest["tool"]["poetry"], &manifest["tool"]["uv"]);
    let groups = fields(&project["optional-dependencies"])
        .chain(fields(&manifest["dependency-groups"]))
        .map(|(_, group)| group);
    let listed = groups
        .chain([&project["dependencies"], &uv["dev-dependencies"]])
        .flat_map(items)
        .filter_map(Value::as_str)
        .filter_map(requirement);
    let tables = fields(&poetry["group"]).map(|(_, group)| &group["dependencies"]).chain([
        &poetry["dependencies"],
        &poetry["dev-dependencies"],
        &uv["sources"],
    ]);
    let keyed = tables
        .flat_map(fields)
        .filter(|(name, _)| *name != "python")
        .filter_map(|(name, spec)| from_table(name, spec, is_bare_version));
    let indexes = items(&poetry["source"])
        .chain(items(&uv["index"]))
        .chain(items(&manifest["tool"]["pdm"]["source"]))
        .map(|index| &index["url"])
        .chain(items(&uv["extra-index-url"]))
        .chain([&uv["index-url"]]);
    listed
        .chain(keyed)
        .chain(indexes.filter_map(Value::as_str).filter_map(Entry::registry))
        .collect()
}

/// Reads one line of a requirements file, or one requirement of pyproject.toml.
fn requirement(line: &str) -> Option<Entry> {
    let line = line.strip_prefix("-e ").or(line.strip_prefix("--editable ")).unwrap_or(line);
    let url = line
        .split([' ', '='])
        .find(|word| word.contains("://"))
        .map(|url| url.trim_start_matches('@'))
        .filter(|url| !url.starts_with("file:"));
    let name_end = line.find(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter));
    let (name, rest) = line.split_at(name_end.unwrap_or(line.len()));
    match url {
        Some(url) if line.starts_with('-') => {
            Entry::registry(url).filter(|_| !line.starts_with("-r") && !line.starts_with("-c"))
        }
        Some(url) => Some(remote(if url.starts_with(name) { host_of(url) } else { name }, url)),
        None if !name.starts_with(char::is_alphanumeric)
            || rest.starts_with('/')
            || rest.contains("file:") =>
        {
            None
        }
        None => {
            let version = rest.split(';').next().unwrap_or_default();
            Some(versioned(name, version.contains("==") && !version.contains('*')))
        }
    }
}

/// A line that ends with a comma goes on in the next.
fn ruby_statements<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let (mut statements, mut is_comment) = (Vec::<String>::new(), false);
    for line in lines {
        is_comment = line.starts_with("=begin") || is_comment && !line.starts_with("=end");
        match statements.last_mut().filter(|last| last.ends_with(',')) {
            _ if is_comment => {}
            Some(last) => last.extend([" ", line]),
            None => statements.push(line.to_owned()),
        }
    }
    statements
}

fn gem(line: &str) -> Option<Entry> {
    let (verb, rest) = line.split_once([' ', '('])?;
    let mut quoted = rest.split(['"', '\'']).skip(1).step_by(2);
    let first = quoted.next()?;
    let option = |key: &str| {
        let (_, value) =
            rest.split_once(&format!(" {key}:")).or(rest.split_once(&format!(":{key} =>")))?;
        value.split(['"', '\'']).nth(1)
    };
    match verb {
        "source" => Entry::registry(first),
        "git" | "github" => Some(remote(host_of(first), first)),
        "gem" if option("path").is_none() => {
            let source = option("git")
                .or(option("github"))
                .map(|url| remote(first, url))
                .or(option("source").and_then(Entry::registry));
            source.or(Some(versioned(first, quoted.next().is_some_and(is_bare_version))))
        }
        _ => None,
    }
}

/// In place of a version, Go takes `latest` or a branch.
fn go_requirement(line: &str) -> Option<Entry> {
    let mut words = line.split("//").next()?.trim_start_matches("require ").split_whitespace();
    let (module, version) = (words.next().filter(|word| word.contains('.'))?, words.next()?);
    let is_commit = version.len() >= 7 && version.bytes().all(|byte| byte.is_ascii_hexdigit());
    words.next().is_none().then(|| versioned(module, is_bare_version(version) || is_commit))
}

fn go_replacement(line: &str) -> Option<Entry> {
    let (old, new) = line.split("//").next()?.trim_start_matches("replace ").split_once("=>")?;
    let (old, new) = (old.split_whitespace().next()?, new.split_whitespace().next()?);
    (old != new && !new.starts_with(['.', '/']))
        .then(|| Entry::new(old, Kind::Remote(new.to_owned())))
}
