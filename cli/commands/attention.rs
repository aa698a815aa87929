use syntaur_core::Result;
use syntaur_core::attention::{self, Kind};
use syntaur_core::document::markdown::flattened;
use syntaur_core::mission::Mission;

use crate::app::App;
use crate::output::{BOLD, CYAN, DIM, PLAIN, RED, Text, YELLOW};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Only this mission's
    #[arg(long, value_name = "SLUG")]
    mission: Option<String>,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let items = attention::collect(store, &Mission::load_matching(store, args.mission.as_deref())?);
    app.out.report(&items, || {
        let mut text = Text::default();
        for item in &items {
            let style = match item.kind {
                Kind::Failed => RED,
                Kind::Dropped | Kind::Blocked | Kind::Question | Kind::Abandoned => YELLOW,
                Kind::Review => CYAN,
                Kind::Quiet => PLAIN,
            };
            text.push(style, &format!("{:10}", item.kind.name()));
            text.push(BOLD, &format!("{}/{}", item.mission, item.slug));
            text.line(&format!(": {}", flattened(&item.reason)));
            text.push(DIM, &format!("{:10}{}", "", item.command)).line("");
        }
        if items.is_empty() {
            text.line("Nothing needs you.");
        }
        text
    });
    Ok(())
}
