use serde_json::json;
use syntaur_core::store::derived::{self, Mode};
use syntaur_core::{Error, Result};

use crate::app::App;
use crate::output::Text;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Only this mission
    #[arg(long, value_name = "SLUG")]
    mission: Option<String>,
    /// Change nothing, and exit 1 if a file is out of date
    #[arg(long)]
    check: bool,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let (mode, key, label) = if args.check {
        (Mode::Check, "stale", "Out of date:")
    } else {
        (Mode::Write, "rebuilt", "Rebuilt")
    };
    let stale = derived::rebuild(app.store()?, args.mission.as_deref(), mode)?;
    app.out.report(&json!({key: stale}), || {
        let mut text = Text::default();
        for path in &stale {
            text.line(&format!("{label} {}", path.display()));
        }
        if stale.is_empty() {
            text.line("All derived files are up to date.");
        }
        text
    });
    if args.check && !stale.is_empty() {
        return Err(Error::refused("some derived files are out of date", "run `syntaur rebuild`"));
    }
    Ok(())
}
