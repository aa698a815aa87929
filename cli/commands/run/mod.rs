mod display;
mod wording;

use std::ffi::OsString;
use std::time::Duration;

use syntaur_core::ops::authority::Effect;
use syntaur_core::ops::runs;
use syntaur_core::store::runs::Limits;
use syntaur_core::store::usage;
use syntaur_core::sys::time::SignedDuration;
use syntaur_core::{Error, Result};
use syntaur_runner::{Halt, Options, Run};

use self::display::Display;
use crate::app::App;
use crate::output::{Output, confirm};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The mission [default: the only one with open work in this repository]
    #[arg(long, value_name = "SLUG")]
    mission: Option<String>,
    /// How many agents work at once
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=64))]
    agents: u8,
    /// How many attempts each assignment gets in all
    #[arg(long, value_name = "K", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100))]
    attempts: u32,
    /// Stop once the run has cost this many dollars, at list prices
    #[arg(long, value_name = "USD", value_parser = usage::parse_dollars)]
    max_cost: Option<f64>,
    /// Stop once the run has used this many tokens, such as 20M
    #[arg(long, value_name = "N", value_parser = usage::parse_tokens)]
    max_tokens: Option<u64>,
    /// End an agent that gives no sign of life for this long
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = parse_time)]
    stall: Duration,
    /// Stay when nothing can move, and go on when you answer, approve or add work
    #[arg(long)]
    watch: bool,
    /// Print the order of the work, and start nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
    /// The agent: claude, codex, opencode or any other program, with its arguments
    #[arg(last = true, value_name = "PROGRAM", required_unless_present = "dry_run")]
    command: Vec<OsString>,
}

fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse::<SignedDuration>().ok().and_then(|it| it.try_into().ok());
    time.filter(|it: &Duration| !it.is_zero()).ok_or("write a time such as 90s, 10m or 1h")
}

pub fn effect(args: &Args) -> Effect {
    if args.dry_run { Effect::Read } else { runs::STARTING }
}

pub fn run(app: &App, args: Args) -> Result<()> {
    let store = app.store()?;
    let mission = syntaur_runner::choose_mission(store, args.mission.as_deref())?;
    let agents = args.agents.into();
    if args.dry_run {
        let steps = syntaur_runner::order(store, &mission, agents)?;
        app.out.report(&steps, || wording::order(&mission, &steps));
        return Ok(());
    }
    let limits = Limits {
        agents,
        attempts: args.attempts,
        max_cost: args.max_cost,
        max_tokens: args.max_tokens,
    };
    let options = Options { limits, stall: args.stall, watch: args.watch, command: args.command };
    let run = Run::prepare(store, &mission, options)?;
    if run.has_nothing_to_do() {
        let report = serde_json::json!({"event": "finished", "mission": mission.slug, "left": []});
        app.out
            .report_line(&report, || format!("There is nothing left to do in {}.", mission.slug));
        return Ok(());
    }
    Output::progress(&wording::terms(&run, &mission, limits));
    if !args.yes && !confirm("Start the run?", false) {
        return Err(Error::refused("nothing was started", "add --yes to agree to that"));
    }
    let summary = run.carry_out(&mut Display::new(app, &mission))?;
    let problem = match (summary.halt, summary.left.len()) {
        (_, 0) => return Ok(()),
        (Some(Halt::Fault { cause, fix }), _) => return Err(Error::refused(cause, fix)),
        (_, 1) => "1 assignment is not merged".to_owned(),
        (_, count) => format!("{count} assignments are not merged"),
    };
    Err(Error::refused(problem, "the same command goes on from here"))
}
