use syntaur_core::Result;
use syntaur_core::views::search;

use crate::app::App;
use crate::args;
use crate::output::{CYAN, DIM, Text};

const MAX_LINE_BYTES: usize = 300;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A word or phrase, matched literally in any letter case
    #[arg(allow_hyphen_values = true, value_parser = args::text)]
    text: String,
    /// Only in this mission
    #[arg(long, value_name = "SLUG")]
    mission: Option<String>,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let store = app.store()?;
    let matches = search::search(store, args.mission.as_deref(), &args.text)?;
    app.out.report(&matches, || {
        let mut text = Text::default();
        for group in matches.chunk_by(|a, b| a.path == b.path) {
            text.push(CYAN, &group[0].path.to_string_lossy()).line("");
            for found in group {
                let shown = &found.text[..found.text.floor_char_boundary(MAX_LINE_BYTES)];
                let more = if shown.len() < found.text.len() { "…" } else { "" };
                text.push(DIM, &format!("{:5}: ", found.line)).line(&format!("{shown}{more}"));
            }
        }
        if matches.is_empty() {
            text.line("Nothing matches.");
        }
        text
    });
    Ok(())
}
