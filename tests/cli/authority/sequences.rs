//! Whatever an agent can run unasked, it stays inside its boundary and leaves other agents' work be.
//!
//! The commands are drawn from the reference, which is generated from the parser, so a new command
//! or flag is tried without anyone adding it here.

use std::collections::BTreeMap;
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::World;

const REFERENCE: &str = include_str!("../../../docs/cli.md");
const WORKTREE: &str = "app/.syntaur/worktrees/schema";
/// With this the command would never end.
const ENDLESS: &str = "--follow";

fn values_for(command: &str, argument: &str) -> Vec<&'static str> {
    let has = |names: &[&str]| names.iter().any(|name| argument.contains(name));
    if has(&["--mission", "MISSION"]) {
        vec!["billing"]
    } else if has(&["SLUG"]) {
        vec!["schema", "schema", "api", "docs", "new"]
    } else if has(&["DIR", "PATH", "OLD", "FILE", "--repository"]) {
        vec![".", "../api", "~/app", "~/other", "~/.."]
    } else if has(&["FRAMEWORK"]) {
        vec!["opencode", "cursor"]
    } else if has(&["COMMAND"]) && command == "grab" {
        vec!["-- true"]
    } else {
        vec!["new", "1"]
    }
}

/// Reads a row of the reference, such as "| `--agent <NAME>` | ...".
fn argument(command: &str, row: &str) -> Option<BoxedStrategy<String>> {
    let spelling = row.strip_prefix("| `")?.split('`').next()?.rsplit(", ").next()?;
    let (flag, takes_value) = match spelling.split_once(' ') {
        Some((flag, _)) => (flag.to_owned(), true),
        None if spelling.starts_with('-') => (spelling.to_owned(), false),
        None => (String::new(), true),
    };
    let values = if takes_value { values_for(command, spelling) } else { vec![""] };
    let odds = if flag.is_empty() && !spelling.contains("COMMAND") { 0.9 } else { 0.25 };
    let words = select(values).prop_map(move |value| format!("{flag} {value}"));
    let optional = prop::option::weighted(odds, words).prop_map(Option::unwrap_or_default);
    (spelling != ENDLESS).then(|| optional.boxed())
}

fn command_line() -> impl Strategy<Value = String> {
    let sections = REFERENCE.split("\n##").skip(2).map(|section| {
        let name = section.lines().next().unwrap().trim_matches(['#', ' ']).to_owned();
        let arguments: Vec<_> = section.lines().filter_map(|row| argument(&name, row)).collect();
        // These are the commands that can move a boundary, so they come up more often.
        let weight = if ["grab", "edit", "fail", "complete"].contains(&&*name) { 8 } else { 1 };
        (weight, arguments.prop_map(move |words| format!("{name} {}", words.join(" "))))
    });
    prop::strategy::Union::new_weighted(sections.collect())
}

/// Everything that is the other agent's, or the user's.
fn others_files(world: &World) -> BTreeMap<PathBuf, Vec<u8>> {
    let folders = ["@api", "app/.syntaur/worktrees/api", "other", ".syntaur/playbooks", ".config"];
    let files = folders.into_iter().flat_map(|folder| world.snapshot(folder));
    files.map(|(path, (bytes, _))| (path, bytes)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 200, ..ProptestConfig::with_cases(12) })]

    #[test]
    fn no_sequence_of_unasked_commands_widens_the_boundary_or_touches_a_live_sessions_work(
        lines in prop::collection::vec(command_line(), 40),
    ) {
        let world = World::new();
        world.commit("app");
        world.ok("create-assignment Docs --mission billing");
        let _other = world.codex("b").holding("api --worktree");
        let mut agent = world.claude("a").holding("schema --worktree");
        agent.cwd = world.path(WORKTREE);
        let before = others_files(&world);
        for line in &lines {
            agent.cli(line).stdin("text").finish();
            for closed in ["other/a", "app/a", "app/.syntaur/worktrees/api/a", "@api/plan.md"] {
                prop_assert_eq!(agent.write(closed).decision, "deny", "{} after {}", closed, line);
            }
        }
        prop_assert_eq!(world.holder("api"), "b");
        prop_assert_eq!(others_files(&world), before);
    }
}
