//! Gives an action to the hook's readers and guards. Nothing is run and nothing is written.

use std::fs;
use std::sync::LazyLock;

use syntaur_core::hosts::Host;
use syntaur_core::store::state::StateDir;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::paths::Resolver;
use syntaur_hooks::context::{CallContext, Origin};
use syntaur_hooks::effects::{Action, Effects};
use syntaur_hooks::guards::Judgement;

const FILES: [(&str, &str); 5] = [
    ("app/.git/HEAD", ""),
    ("app/src/a.py", "one\ntwo é\n"),
    // It names no assignment, which draws a boundary around the folder.
    ("app/.syntaur/context.json", "{"),
    (
        "app/.syntaur/hooks.yaml",
        "guards: {license-header: warn, attribution: warn, plan-location: warn, rule-budget: warn}\n\
         rules: [{use: hedging}, {target: command, pattern: a+b}]",
    ),
    ("old/a.txt", "one\n"),
];

static HOME: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let home = tempfile::tempdir().unwrap();
    for (name, text) in FILES {
        let path = home.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    home
});

/// The fuzzer aborts on any panic, even one that the hook would survive.
pub fn judge(action: &Action) {
    judge_in("bash", action);
}

pub fn judge_in(shell: &str, action: &Action) {
    let vars = vec![("SHELL".into(), shell.into())];
    let env = Env::new(HOME.path().into(), HOME.path().join("app"), vars);
    let (state, resolver) = (StateDir::new(&env), Resolver::default());
    let origin = Origin::new(Host::OpenCode, env.cwd.clone());
    let context = CallContext::new(&env, &state, &resolver, &origin);
    Judgement::of(&context, &Effects::of(&context, action)).message();
}
