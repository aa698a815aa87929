//! Every command that the parser knows has a decision.

use std::collections::BTreeSet;

use clap::Parser;
use syntaur_core::hosts::Host;
use syntaur_core::model::templates::{NewAssignment, NewMission};
use syntaur_core::ops::authority::Authority;
use syntaur_core::ops::claims::{self, GrabRequest};
use syntaur_core::ops::create;
use syntaur_core::store::sessions::Actor;
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;

use crate::app::App;
use crate::commands::Cli;
use crate::output::Output;

/// The holder of `own` may run these unasked, while another live session holds `theirs`.
const UNASKED: &str = "
    allow --list; ask Why; attention; audit-context; block --reason x; brief theirs; check --fix;
    complete; completions bash; create-assignment New; create-mission New; criteria add x;
    criteria list; criteria tick 1; criteria untick 1; decision --title T; deliver; doctor;
    edit free --title T; explain x; fail; grab free; guards; guards schema; handoff; init; judge;
    list; list-playbooks; log; memory M; plan -; plan --assignment theirs; progress x;
    prune --dry-run; rebuild; resource R; restore; review; search x; sessions; setup --dry-run;
    show theirs; status; track-server --list; track-session; usage; diff theirs; undo theirs --list;
    edit free --objective O --slug s; criteria remove 1 --assignment free; run --dry-run; demo";

const ASKED: &str = "
    allow x; answer Yes; archive; assign --agent x; block theirs --reason x; check --fix ..;
    complete --force; create-mission New --dir ../elsewhere; create-playbook P;
    criteria tick 1 --assignment theirs; dashboard; doctor --fix; edit --workspace ..;
    grab free -- true; grab theirs --force; guards init; init --force; install-codex-plugin;
    install-plugin; plan - --assignment theirs; prune; release; relocate; reopen done;
    restore --dismiss; setup; setup-adapter opencode --remove; start free;
    track-session --session-id b; trust; unarchive; unblock stuck; uninstall;
    cancel free --reason x; comment own a.txt No; merge done; undo --to 1; criteria remove 1;
    edit --objective O; grab own --worktree --fresh; start --resume; run --yes -- true";

fn lines(table: &str) -> impl Iterator<Item = &str> {
    table.split(';').map(str::trim)
}

fn session_in(env: &Env, id: &str) -> App {
    let actor = Actor::agent(Some(StateDir::new(env).session(id)), Some(Host::Claude));
    App::new(env.clone(), Output::new(false), None, actor)
}

#[test]
fn every_command_is_in_one_of_the_tables() {
    let mut missing = BTreeSet::new();
    let is_ours = |command: &&clap::Command| command.get_name() != "help";
    for command in Cli::whole_parser().get_subcommands().filter(is_ours) {
        let name = command.get_name();
        missing.insert(name.to_owned());
        missing.extend(
            command
                .get_subcommands()
                .filter(is_ours)
                .map(|sub| format!("{name} {}", sub.get_name())),
        );
    }
    let is_about = |line: &str, name: &str| format!("{line} ").starts_with(&format!("{name} "));
    missing.retain(|name| !lines(UNASKED).chain(lines(ASKED)).any(|line| is_about(line, name)));
    assert_eq!(missing, BTreeSet::new());
}

#[test]
fn each_command_is_decided_as_the_tables_say() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path().canonicalize().unwrap();
    std::fs::create_dir(home.join("app")).unwrap();
    let env = Env::new(home.clone(), home.join("app"), Vec::new());
    let (own, other) = (session_in(&env, "a"), session_in(&env, "b"));
    let store = own.store().unwrap();
    let mission =
        create::mission(store, &NewMission { title: "M", ..NewMission::default() }).unwrap();
    for (title, status) in [
        ("own", "pending"),
        ("theirs", "pending"),
        ("free", "pending"),
        ("stuck", "blocked"),
        ("done", "completed"),
    ] {
        let new = NewAssignment { title, ..NewAssignment::default() };
        let file = create::assignment(store, &mission, &new).unwrap().file("assignment.md");
        std::fs::write(file, format!("---\nstatus: {status}\n---\n")).unwrap();
    }
    for (app, slug) in [(&own, "own"), (&other, "theirs")] {
        claims::grab(app.store().unwrap(), &mission.assignment(slug), &GrabRequest::default())
            .unwrap();
    }

    for (table, is_asked) in [(UNASKED, false), (ASKED, true)] {
        for line in lines(table) {
            let cli = Cli::try_parse_from(format!("syntaur {line}").split(' ')).unwrap();
            let app = App::new(env.clone(), Output::new(false), cli.dir, own.actor.clone());
            let effects = super::of(&app, &cli.command.unwrap());
            assert!(!effects.is_empty(), "{line} has no effect");
            let objects = |effect| Authority::of(store).objection(effect).is_some();
            assert_eq!(effects.iter().any(objects), is_asked, "{line}: {effects:?}");
        }
    }
}
