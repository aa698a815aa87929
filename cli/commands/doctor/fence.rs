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
    // Codex goes by the account, and runs bash in place of a shell that it does not know.
    let login = platform::login_shell().unwrap_or_default();
    let shell = login.rsplit('/').next().filter(|it| ["zsh", "sh", "pwsh"].contains(it));
    let shell = shell.unwrap_or("bash");
    if has_plugin && !syntaur_install::leads_into_fence(&codex, shell) {
        report.note(format!(
            "Codex's {shell} does not enter it, so leave Codex's own sandbox on. `syntaur setup` \
             leads in bash unless you have a `BASH_ENV`, and zsh unless config.toml sets `ZDOTDIR`"
        ));
    }
}
