//! Checks that each project's adapter is complete and current, and that its hook works.

use std::path::Path;

use syntaur_core::sys::files;
use syntaur_core::sys::process::Program;
use syntaur_install::adapters::{Adapter, Site, registry};
use syntaur_install::{Plan, VERSION};

use super::plugins::{Layers, covers_store};
use super::{Repair, Report, canary};
use crate::app::App;
use crate::installing;

pub fn check(app: &App, report: &mut Report) {
    let env = &app.env;
    let mut sites = registry::around(env);
    for site in registry::registered(env) {
        if site.is_set_up(env) && !sites.contains(&site) {
            sites.push(site);
        }
    }
    for site in sites {
        report.begin(&site.to_string());
        check_files(app, &site, report);
        check_hook(app, &site, report);
        if site.adapter == Adapter::OpenCode && !opens_store_to_opencode(app, &site) {
            let fix = site.command(" --allow-store");
            report.note(format!(
                "it will prompt for each write to the store, which ends a headless run; \
                 to end that, run `{fix}`"
            ));
        }
    }
}

fn opens_store_to_opencode(app: &App, site: &Site) -> bool {
    let folders = [
        site.project.join(".opencode"),
        site.project.clone(),
        site.adapter.host().config_dir(&app.env),
    ];
    let files = folders
        .iter()
        .flat_map(|dir| ["opencode.jsonc", "opencode.json"].map(|name| dir.join(name)));
    let layers = Layers::read(files.collect());
    let rule = "/permission/external_directory";
    let patterns = layers.keys_set_to(rule, "allow").map(|pattern| pattern.trim_end_matches('*'));
    ["/permission", rule].iter().any(|pointer| layers.sets(pointer, "allow").is_some())
        || covers_store(app, patterns.map(|folder| if folder.is_empty() { "/" } else { folder }))
}

fn check_files(app: &App, site: &Site, report: &mut Report) {
    let mut plan = Plan::default();
    let planned = installing::setup(app).and_then(|it| site.install(&it, &mut plan, None, false));
    if let Err(error) = planned {
        return report.error(&error);
    }
    let steps = plan.describe();
    let message = match site.release(&app.env).filter(|release| release != VERSION) {
        Some(release) => {
            format!("it is outdated: it is from Syntaur {release}, and this is {VERSION}")
        }
        None if steps.is_empty() => return report.ok("its files are current"),
        None => format!("it is outdated or incomplete: setting it up would {}", steps.join("; ")),
    };
    report.repairable(message, &site.command(""), Repair::Adapter(site.clone()));
}

/// Runs our own command, never one that the project's files name.
fn check_hook(app: &App, site: &Site, report: &mut Report) {
    let host = site.adapter.host();
    let pointer = files::read(&registry::hook_pointer(&app.env)).unwrap_or_default();
    let program = match site.adapter {
        // Its plugin enforces the boundary, and is checked as such.
        Adapter::Codex => return,
        Adapter::OpenCode if Path::new(pointer.trim()).exists() => pointer.trim(),
        Adapter::OpenCode | Adapter::Cursor => "syntaur-hook",
    };
    match canary::try_hook(host, || Program::new(program).arg(host.id())) {
        Ok(()) => report.ok(canary::PASSED),
        Err(why) => report.problem(
            format!("the hook does not work: {why}"),
            format!(
                "put this release's `syntaur-hook` first on PATH, then run `{}`",
                site.command("")
            ),
        ),
    }
}
