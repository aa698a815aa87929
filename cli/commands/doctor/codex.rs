//! Whether Codex loads the hooks, trusts them and lets agents write to the store.

use serde_json::{Value, json};
use syntaur_core::hosts::Host;
use syntaur_core::sys::env::Env;
use syntaur_core::sys::process::Program;
use syntaur_install as install;
use syntaur_install::VERSION;

use super::plugins::{Layers, covers_store, project_folders};
use super::{Report, TIME_TO_ANSWER, count};
use crate::app::App;

const REVIEW: &str = "start `codex` and accept its hook review, or use /hooks there";

pub fn check(app: &App, report: &mut Report) {
    let env = &app.env;
    let projects = project_folders(env).into_iter().map(|dir| dir.join(".codex"));
    let folders = projects.chain([Host::Codex.config_dir(env)]);
    let layers = Layers::read(folders.map(|dir| dir.join("config.toml")).collect());
    let is_off = |name| Some((name, layers.sets(&format!("/features/{name}"), false)?));
    match ["hooks", "codex_hooks", "plugins"].into_iter().find_map(is_off) {
        Some((name, file)) => report.problem(
            format!("the feature `{name}` is off, so nothing is enforced"),
            format!("remove `{name} = false` from {}", file.display()),
        ),
        None => check_trust(env, &layers, report),
    }
    if let Some(file) = layers
        .sets("/sandbox_mode", "read-only")
        .or(layers.sets("/default_permissions", ":read-only"))
    {
        report.problem(
            "its sandbox is read-only, so agents cannot keep their records",
            format!(
                "let it write in the workspace, in {}, then run `syntaur setup --allow-store`",
                file.display()
            ),
        );
    } else if opens_store(app, &layers) {
        report.ok("its agents may write to the store");
    } else {
        let user_dir = Host::Codex.config_dir(env);
        let fix = match layers.get("/default_permissions") {
            Some((file, _)) if !file.starts_with(&user_dir) => format!(
                "remove `default_permissions` from {}, or let that profile write to the store",
                file.display()
            ),
            _ => "run `syntaur setup --allow-store`".to_owned(),
        };
        report.problem("its sandbox keeps agents from writing to the store", fix);
    }
}

fn opens_store(app: &App, layers: &Layers) -> bool {
    match layers.get("/default_permissions").and_then(|(_, profile)| profile.as_str()) {
        Some(":danger-full-access") => true,
        // Once a profile is chosen, `writable_roots` is ignored.
        Some(profile) => covers_store(
            app,
            layers.keys_set_to(&format!("/permissions/{profile}/filesystem"), "write"),
        ),
        None => {
            layers.sets("/sandbox_mode", "danger-full-access").is_some()
                || covers_store(app, layers.strings("/sandbox_workspace_write/writable_roots"))
        }
    }
}

/// Trust is a hash that only Codex computes, so its records in config.toml prove nothing.
fn check_trust(env: &Env, layers: &Layers, report: &mut Report) {
    let hooks = match our_hooks(env) {
        Ok(hooks) => hooks,
        Err(why) => {
            let states = layers.0.iter().filter_map(|(_, all)| all["hooks"]["state"].as_object());
            return if states.flatten().any(|(key, _)| key.starts_with("syntaur@")) {
                report.note(format!("whether it trusts the hooks is unknown: {why}"));
            } else {
                report.problem("the hooks are untrusted, so nothing is enforced", REVIEW);
            };
        }
    };
    let untrusted = hooks.iter().filter(|hook| hook["trustStatus"] != "trusted").count();
    let disabled = hooks.iter().filter(|hook| hook["enabled"] == false).count();
    let of_all = |number| format!("{number} of {}", count(hooks.len(), "hook"));
    if !hooks.iter().any(|hook| hook["eventName"] == "preToolUse") {
        report.problem(
            "it does not load the plugin's hooks, so nothing is enforced",
            "run `syntaur install-codex-plugin`, and check that no project disables the plugin",
        );
    } else if untrusted > 0 {
        report.problem(
            format!("it skips untrusted hooks without a word: {}", of_all(untrusted)),
            REVIEW,
        );
    } else if disabled > 0 {
        report.problem(
            format!("it has {} disabled", of_all(disabled)),
            "enable them with /hooks in `codex`",
        );
    } else {
        report.ok(format!("it loads and trusts {}", count(hooks.len(), "hook")));
    }
}

fn our_hooks(env: &Env) -> Result<Vec<Value>, String> {
    let codex = install::on_path(env, "codex").ok_or("`codex` is not on PATH")?;
    let client = json!({"name": "syntaur", "version": VERSION});
    let requests = [
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": client}}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "hooks/list", "params": {"cwds": [env.cwd.to_string_lossy()]}}),
    ];
    let input = requests.map(|request| request.to_string() + "\n").concat();
    let server = Program::new(codex).arg("app-server").request(input);
    let reply = reply_of(server, 2).map_err(|error| error.to_string())?;
    let hooks = reply["result"]["data"][0]["hooks"]
        .as_array()
        .ok_or("`codex app-server` did not list them")?;
    let is_ours =
        |hook: &&Value| hook["pluginId"].as_str().is_some_and(|id| id.starts_with("syntaur@"));
    Ok(hooks.iter().filter(is_ours).cloned().collect())
}

/// Waits for the server's reply to the request `id`. It is null if the server ends without one.
fn reply_of(server: Program, id: u32) -> syntaur_core::Result<Value> {
    let mut server = server.start(TIME_TO_ANSWER)?;
    loop {
        let has_ended = server.wait_briefly(std::time::Duration::from_millis(50))?.is_some();
        let lines = server.stdout().split(|byte| *byte == b'\n');
        let mut replies = lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok());
        let reply = replies.find(|reply| reply["id"] == id);
        if reply.is_some() || has_ended {
            return Ok(reply.unwrap_or_default());
        }
    }
}
