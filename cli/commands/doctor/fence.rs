//! Says what confines the programs that the hook cannot read.

use syntaur_core::hosts::{Host, settings_file};
use syntaur_core::policy::Policy;
use syntaur_core::sys::{paths, platform};

use super::Report;
use crate::app::App;

const HOSTS_SANDBOXES: &str = "turn on the host's own sandbox: `/sandbox` in Claude Code, or \
                               `sandbox_mode = \"workspace-write\"` in Codex";

pub fn check(app: &App, report: &mut Report) {
    let env = &app.env;
    report.begin("The fence");
    let is_off = !Policy::at(env, &paths::resolve(&env.cwd)).wants_fence();
    let absence =
        is_off.then(|| "hooks.yaml turns it off".to_owned()).or(platform::can_confine().err());
    if let Some(cause) = absence {
        return report.note(format!(
            "there is none, since {cause}. What scripts and builds write is not confined; for that, {HOSTS_SANDBOXES}"
        ));
    }
    report.ok("the kernel can confine what an agent's programs write");
    let codex =
        settings_file::read(&Host::Codex.config_dir(env).join("config.toml")).unwrap_or_default();
    let has_plugin = codex["plugins"]
        .as_object()
        .is_some_and(|all| all.keys().any(|id| id.starts_with("syntaur@")));
    let route = codex["shell_environment_policy"]["set"]["BASH_ENV"].as_str();
    let is_led_in = route.is_some_and(|path| path.ends_with(syntaur_install::SHELL_START));
    let has_other_shell = env.var("SHELL").is_some_and(|shell| !shell.ends_with("bash"));
    if has_plugin && (has_other_shell || !is_led_in) {
        report.note(
            "Codex enters it only with bash as your shell, and no `BASH_ENV` of your own; \
             so leave Codex's own sandbox on",
        );
    }
}
