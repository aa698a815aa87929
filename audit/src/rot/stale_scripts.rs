//! Package scripts, make targets and just recipes that are named, and gone.

use std::collections::BTreeSet;
use std::path::Path;

use syntaur_core::format::names;
use syntaur_core::hosts::settings_file;
use syntaur_core::sys::files;

use super::{Finding, Kind, Subject, references};
use crate::outline::is_among;
use crate::project::Project;

/// A command may be run from any folder, so the names of all the project's manifests are pooled.
/// A field is `None` if there is no manifest, or one can have names that it does not spell out.
pub struct Scripts {
    package: Option<BTreeSet<String>>,
    make: Option<BTreeSet<String>>,
    just: Option<BTreeSet<String>>,
}

impl Scripts {
    pub fn of(project: &Project) -> Self {
        let pooled = |files: &[&str], read: fn(&Path) -> Option<Vec<String>>| {
            let manifests = files.iter().flat_map(|name| project.named(name));
            let lists: Vec<_> = manifests.map(read).collect::<Option<_>>()?;
            (!lists.is_empty()).then(|| lists.into_iter().flatten().collect())
        };
        Self {
            package: pooled(&["package.json"], package_scripts),
            make: pooled(&["Makefile", "makefile", "GNUmakefile"], make_targets),
            just: pooled(&["justfile", "Justfile", ".justfile"], just_recipes),
        }
    }

    pub(super) fn find(&self, subject: &Subject) -> Vec<Finding> {
        let check = |(line, command): (usize, Vec<&str>)| {
            let (name, known, lack) = self.named_by(&command)?;
            let is_file_or_flag = name.contains(['.', '/']) || name.starts_with('-');
            let is_english = is_among(name, "sure it the a an");
            if known.contains(name)
                || is_file_or_flag
                || is_english
                || references::is_placeholder(name)
            {
                return None;
            }
            let near = names::did_you_mean(name, known.iter().map(String::as_str));
            let fix = near.unwrap_or_else(|| "name the command that took its place".to_owned());
            Some(Finding::new(Kind::Stale, subject.source, line, format!("{lack} `{name}`"), fix))
        };
        references::commands(subject).into_iter().filter_map(check).collect()
    }

    fn named_by<'a>(&self, command: &[&'a str]) -> Option<(&'a str, &BTreeSet<String>, &str)> {
        let package = |name| Some((name, self.package.as_ref()?, "no package.json has a script"));
        let is_elsewhere = |word: &&str| is_among(word, "-C -f --prefix --justfile --if-present");
        match *command {
            _ if command.iter().any(is_elsewhere) => None,
            ["npm" | "pnpm", "run" | "run-script", name, ..] | ["npm", name @ "test", ..] => {
                package(name)
            }
            // These also run built-in commands and installed programs, which have no colons.
            ["yarn" | "bun", "run", name, ..] | ["pnpm" | "yarn" | "bun", name, ..]
                if name.contains(':') =>
            {
                package(name)
            }
            ["make", name, ..] => Some((name, self.make.as_ref()?, "no Makefile has a target")),
            ["just", name, ..] => Some((name, self.just.as_ref()?, "no justfile has a recipe")),
            _ => None,
        }
    }
}

/// A broken manifest is someone's test fixture, and has no scripts.
fn package_scripts(path: &Path) -> Option<Vec<String>> {
    let manifest = settings_file::parse(path, &files::read(path).ok()?).unwrap_or_default();
    Some(manifest["scripts"].as_object().into_iter().flat_map(|map| map.keys().cloned()).collect())
}

fn make_targets(path: &Path) -> Option<Vec<String>> {
    let text = files::read(path).ok()?;
    let mut targets = Vec::new();
    for line in
        text.trim_start_matches(files::BOM).lines().filter(|line| !line.starts_with(['\t', '#']))
    {
        let first = line.split_whitespace().next().unwrap_or("");
        if is_among(first, "include -include sinclude $(eval $(foreach .DEFAULT:") {
            return None;
        }
        let Some((names, rest)) = line.split_once(':') else { continue };
        if names.contains('=') || rest.trim_start_matches(':').starts_with('=') {
            continue;
        }
        // A computed name could be any, unless it is plainly a file's.
        let names = names.split_whitespace();
        if names.clone().any(|name| name.contains(['%', '$']) && !name.contains(['.', '/'])) {
            return None;
        }
        targets.extend(names.map(|name| name.replace('\\', "")));
    }
    Some(targets)
}

fn just_recipes(path: &Path) -> Option<Vec<String>> {
    let text = files::read(path).ok()?;
    let mut recipes = Vec::new();
    for line in text.trim_start_matches(files::BOM).lines() {
        let mut words = line.trim_start_matches('@').split([' ', ':']);
        match words.next()? {
            "import" | "import?" | "mod" | "mod?" => return None,
            "alias" => recipes.extend(words.next().map(str::to_owned)),
            name if line.contains(':') => recipes.push(name.to_owned()),
            _ => {}
        }
    }
    Some(recipes)
}
