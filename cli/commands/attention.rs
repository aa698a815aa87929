use serde::Serialize;
use syntaur_core::Result;
use syntaur_core::format::document::markdown::flattened;
use syntaur_core::model::mission::Mission;
use syntaur_core::views::attention::{self, Action, Item, Kind};

use crate::app::App;
use crate::output::{BOLD, CYAN, DIM, PLAIN, RED, Text, YELLOW};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Only this mission's
    #[arg(long, value_name = "SLUG")]
    mission: Option<String>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    item: &'a Item,
    command: String,
}

fn command(Item { action, dir, .. }: &Item) -> String {
    let verb = match action {
        Action::Grab { resumption } => return resumption.command(dir),
        Action::Answer { question } => {
            return format!("syntaur answer {} --question {question} ANSWER", dir.as_flags());
        }
        Action::Reopen => "reopen",
        Action::Unblock => "unblock",
        Action::Approve => "complete",
        Action::Release => "release",
        Action::Restore => "restore",
    };
    format!("syntaur {verb} {}", dir.as_args())
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let items = attention::collect(store, &Mission::load_matching(store, args.mission.as_deref())?);
    let rows: Vec<_> = items.iter().map(|item| Row { item, command: command(item) }).collect();
    app.out.report(&rows, || {
        let mut text = Text::default();
        for Row { item, command } in &rows {
            let style = match item.kind {
                Kind::Failed => RED,
                Kind::Dropped | Kind::Blocked | Kind::Question | Kind::Abandoned => YELLOW,
                Kind::Review => CYAN,
                Kind::Quiet => PLAIN,
            };
            text.push(style, &format!("{:10}", item.kind.name()));
            text.push(BOLD, &format!("{}/{}", item.mission, item.slug));
            text.line(&format!(": {}", flattened(&item.reason)));
            text.push(DIM, &format!("{:10}{}", "", command)).line("");
        }
        if items.is_empty() {
            text.line("Nothing needs you.");
        }
        text
    });
    Ok(())
}
