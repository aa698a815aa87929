mod chart;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use syntaur_audit::counted;
use syntaur_core::hosts::Host;
use syntaur_core::{Error, Result};

use crate::app::App;
use crate::output::Output;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Where the agent starts
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Exit 1 if there is any finding
    #[arg(long)]
    strict: bool,
    /// Only this host: claude, codex, cursor or opencode
    #[arg(long, value_parser = host_named)]
    host: Option<Host>,
    /// The size of the model's context window
    #[arg(long, value_name = "TOKENS", default_value = "200000")]
    window: NonZeroUsize,
}

fn host_named(id: &str) -> Result<Host, &'static str> {
    Host::from_id(id).ok_or("expected claude, codex, cursor or opencode")
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let hosts = args.host.map_or(Host::ALL.to_vec(), |only| vec![only]);
    let (report, unread) = syntaur_audit::audit(
        &app.env,
        app.missions_dir.as_deref(),
        &args.folder,
        &hosts,
        args.window.get(),
    )?;
    app.out.report(&report, || chart::draw(&report));
    let findings = &report.findings;
    for error in &unread {
        Output::warn(&format!("left out of the audit: {error}"), None);
    }
    if !args.strict || (findings.is_empty() && unread.is_empty()) {
        Ok(())
    } else if findings.is_empty() {
        Err(Error::refused("the audit could not read every file", ""))
    } else {
        Err(Error::refused(format!("the audit has {}", counted(findings.len(), "finding")), ""))
    }
}
