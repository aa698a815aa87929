//! `syntaur demo`: a small mission, played through the real executables in a throwaway home.

mod audience;
mod dashboard;
mod sandbox;
mod shop;
mod stand_in;
mod story;
mod terminal;

use serde_json::json;
use syntaur_core::Result;

use self::audience::Audience;
use self::sandbox::Sandbox;
use self::terminal::Terminal;
use crate::app::App;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Exit at the end, instead of opening the dashboard
    #[arg(long)]
    no_open: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    // Signals are caught before there is anything to remove.
    let audience = Audience::new(&app.out)?;
    let sandbox = Sandbox::new(&app.env)?;
    story::play(&Terminal::of_user(&sandbox, &audience))?;
    if app.out.is_json() {
        app.out.json(&json!({"steps": audience.steps()}));
    }
    if !args.no_open && app.actor.is_agent {
        // Whoever has a dashboard's address can make it run a repository's checks.
        audience
            .tell("The dashboard is for people: it opens if you run this in your own terminal.");
    } else if !args.no_open {
        dashboard::show(&sandbox, &audience)?;
    }
    drop(sandbox);
    audience.tell("The demo's folder is removed. To begin in your own, run `syntaur setup`.");
    Ok(())
}
