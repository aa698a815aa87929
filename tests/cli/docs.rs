//! The manual, held to the product.
//!
//! An `sh` or `console` block is run, so a command that installs, serves or contacts anything goes
//! in a `text` block. A `yaml` block is a hooks.yaml, unless its first line is a comment naming another file.

mod pages;
mod samples;

use std::path::Path;
use std::time::Duration;

use pulldown_cmark::{Event, Tag, TagEnd};
use serde_json::Value;
use syntaur_core::policy::Launch;
use syntaur_core::policy::automation::Argv;

use self::pages::{AGENT_TEXTS, Code, MANUAL, Page, ROOT, text_until};
use crate::support::{World, assert_has, column};

/// It is there only to end a block that waits for ever.
const DEADLINE: Duration = Duration::from_mins(2);
const HARMLESS: [&str; 7] = ["syntaur", "git", "printf", "echo", "cat", "mkdir", "touch"];
/// Its commands serve, so tests/shell/ runs them.
const DASHBOARD: &str = "docs/dashboard.md";
/// These need agents at work, so `samples` replays them.
const WITH_AGENTS: [&str; 2] = ["docs/merging.md", "docs/runs.md"];

fn blocks(page: &Page, language: &str) -> Vec<Code> {
    page.code().into_iter().filter(|code| code.language.as_deref() == Some(language)).collect()
}

/// Gives the page's commands as one script, and the lines that its `console` blocks show as output.
fn script_of(page: &Page) -> (String, Vec<String>) {
    let (mut script, mut shown) = (String::new(), Vec::new());
    for Code { language, text, .. } in page.code() {
        match language.as_deref() {
            Some("sh") => script += &text,
            Some("console") => {
                for line in text.split_inclusive('\n').filter(|line| *line != "...\n") {
                    match line.strip_prefix("$ ") {
                        Some(command) => script += command,
                        None => shown.push(line.trim_end().to_owned()),
                    }
                }
            }
            _ => {}
        }
    }
    (script, shown)
}

/// Runs the page's commands in one shell, in a new home and a repository with one commit.
fn follow(page: &Page, repository: &str) -> World {
    let world = World::empty();
    world.write(&format!("{repository}/README.md"), "hello\n");
    world.git(repository, "init -q -b main");
    world.commit(repository);
    let (script, shown) = script_of(page);
    let programs = &world.cli("explain --command -").stdin(&*script).json()["programs"];
    let is_harmless = |program: &Value| HARMLESS.iter().any(|known| program == known);
    assert!(
        programs.as_array().unwrap().iter().all(is_harmless)
            && !script.contains("syntaur dashboard"),
        "{}: a command that installs, serves or contacts anything goes in a `text` block: {programs}",
        page.path.display()
    );
    let bash = world.command("bash");
    let variables = bash
        .get_envs()
        .map(|(name, value)| format!("{}={}", name.display(), value.unwrap().display()));
    let mut argv = vec!["env".to_owned(), "-i".to_owned()];
    let script = format!("exec >~/printed\n{script}");
    argv.extend(
        variables
            .chain(["USER=you", "bash", "-euxo", "pipefail", "-c", &script].map(str::to_owned)),
    );
    let outcome = Argv(argv).run(Launch::in_dir(&world.path(repository)), DEADLINE);
    assert_eq!(outcome.failure, None, "{}:\n{}", page.path.display(), outcome.output);
    let printed = world.read("printed").replace(world.home.to_str().unwrap(), "~");
    let mut lines = printed.lines();
    for line in shown {
        let is_printed = lines.any(|it| it == line);
        assert!(is_printed, "{} shows {line:?}, but printed:\n{printed}", page.path.display());
    }
    world
}

#[test]
fn each_pages_commands_run_in_order_in_an_empty_home() {
    let mut pages = Page::all(&MANUAL);
    let is_run_elsewhere =
        |page: &Page| WITH_AGENTS.iter().chain([&DASHBOARD]).any(|it| page.path == Path::new(it));
    pages.retain(|page| !is_run_elsewhere(page) && !script_of(page).0.is_empty());
    assert!(!pages.is_empty());
    std::thread::scope(|threads| {
        for page in &pages {
            threads.spawn(|| drop(follow(page, "shop")));
        }
    });
}

#[test]
fn the_readme_shows_the_denial_that_its_own_steps_lead_to() {
    let readme = Page::read("README.md".as_ref());
    let world = follow(&readme, "shop");
    let agent = world.claude("a").at("shop");
    agent.start("startup");
    // A path in a command is quoted only because the test's home has a space in its name.
    let denial = agent.write("blog/index.md").text.replace('\'', "");
    assert_eq!(denial, samples::block_with("README.md", "boundaries/outside").trim_end());
}

#[test]
fn every_example_of_hooks_yaml_loads() {
    let examples: Vec<_> = Page::all(&MANUAL).iter().flat_map(|it| blocks(it, "yaml")).collect();
    assert!(!examples.is_empty());
    let world = World::new();
    for Code { place, text, .. } in examples {
        let file = text.lines().next().and_then(|line| line.strip_prefix("# "));
        if file.is_some_and(|file| !file.contains(' ') && !file.ends_with("hooks.yaml")) {
            let parsed = serde_yaml::from_str::<serde_yaml::Mapping>(&text);
            assert!(parsed.is_ok(), "{place}: {parsed:?}");
        } else {
            let own_file = file.and_then(|file| file.strip_prefix("~/"));
            let path = own_file.unwrap_or("app/.syntaur/hooks.yaml");
            world.write(path, &text);
            let done = world.cli("guards").finish();
            assert_eq!(done.code, Some(0), "{place}: {}", done.stderr);
            world.write(path, "");
        }
    }
}

#[test]
fn every_guard_is_listed_with_its_default() {
    let guards = World::new().json("guards");
    for (id, level) in column(&guards, "id").into_iter().zip(column(&guards, "level")) {
        assert_has(include_str!("../../docs/guards.md"), &[&format!("| `{id}` | {level} |")]);
    }
}

/// As GitHub makes them from headings.
fn anchors(page: &Page) -> Vec<String> {
    let (mut anchors, mut events) = (Vec::new(), page.events());
    while let Some((event, _)) = events.next() {
        if let Event::Start(Tag::Heading { level, .. }) = event {
            let title = text_until(TagEnd::Heading(level), &mut events).to_lowercase();
            let is_dropped = |letter: char| !letter.is_alphanumeric() && !"-_ ".contains(letter);
            anchors.push(title.replace(is_dropped, "").replace(' ', "-"));
        }
    }
    anchors
}

fn resolves(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    let path = path_clean::clean(path);
    // An installed plugin has the shared skills and references beside its own files.
    let shared = path.strip_prefix("plugin-codex").or(path.strip_prefix("plugin-claude"));
    let found = [&*path].into_iter().chain(shared).find(|it| Path::new(ROOT).join(it).exists());
    found.is_some_and(|it| anchor.is_empty() || anchors(&Page::read(it)).contains(&anchor.into()))
}

#[test]
fn relative_links_and_anchors_resolve() {
    let mut pages = Page::all(&[&MANUAL[..], &AGENT_TEXTS].concat());
    // A template's links lead to the files of a mission.
    pages.retain(|page| !page.path.starts_with("core/templates"));
    let mut broken = Vec::new();
    for page in &pages {
        for (event, offset) in page.events() {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
                && !dest_url.contains(':')
                && !resolves(page, &dest_url)
            {
                broken.push(format!("{}: {dest_url}", page.place(offset)));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));

    let readme = Page::read("README.md".as_ref());
    let is_sound = |link| resolves(&readme, link);
    assert_eq!(["#limits", "#nowhere", "docs/nothing.md"].map(is_sound), [true, false, false]);
}
