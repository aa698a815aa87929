//! Checks that each project's adapter is complete and current, and that its hook works.

mod opencode;

use std::path::Path;

use syntaur_core::sys::files;
use syntaur_core::sys::process::Program;
use syntaur_install::adapters::{Adapter, Site, registry};
use syntaur_install::{Plan, VERSION};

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
    for site in &sites {
        report.begin(&site.to_string());
        check_files(app, site, report);
        check_hook(app, site, report);
        if site.adapter == Adapter::OpenCode {
            opencode::check_settings(app, site, report);
        }
    }
    if sites.iter().any(|site| site.adapter == Adapter::OpenCode) {
        opencode::check_loading(app, report);
    }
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
